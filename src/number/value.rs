//! What a field or an expression is worth for one game.

use std::sync::Arc;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::exact::Number;
use crate::number::estimate::Estimate;
use crate::number::formula::Formula;
use crate::number::fraction::Fraction;

#[derive(Clone, Debug, PartialEq, derive_more::From)]
pub enum Value {
    /// Undefined, or not computed.
    Null,
    #[from]
    Truth(bool),
    /// A whole number, in a form that is quicker than `Exact`, which may hold it too.
    Small(i64),
    #[from]
    Exact(RBig),
    /// A number between two doubles, as the solvers give it.
    Bounded(Estimate),
    /// A number between two fractions, as arithmetic gives it.
    Between(Box<Interval>),
    /// Greater than any number, as the mean length of some games is.
    Infinite,
    Text(String),
    #[from(Formula)]
    Formula(Box<Formula>),
    List(Arc<[Value]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    pub lower: RBig,
    pub upper: RBig,
    /// There is none after a step, as of `floor`, that lies between the ends.
    pub estimate: Option<f64>,
}

fn exactly(double: f64) -> RBig {
    RBig::try_from(double).expect("a value's ends are finite")
}

impl Value {
    pub fn whole(number: impl Into<RBig> + TryInto<i64> + Copy) -> Self {
        number.try_into().map_or_else(|_| Self::Exact(number.into()), Self::Small)
    }

    /// The number, if it is exact.
    pub fn into_number(self) -> Option<Number> {
        match self {
            Self::Small(number) => Some(Number::Small(number)),
            Self::Exact(number) => Some(number.into()),
            _ => None,
        }
    }

    /// The entries of a list, or the value alone.
    pub fn entries(&self) -> &[Self] {
        if let Self::List(entries) = self { entries } else { std::slice::from_ref(self) }
    }

    /// An exact number, a truth or a list of those, for a message or a label.
    pub fn in_words(&self) -> String {
        match self {
            Self::List(entries) => format!("[{}]", entries.iter().map(Self::in_words).join(", ")),
            Self::Truth(truth) => truth.to_string(),
            _ => self.clone().into_number().map_or("?".into(), |number| number.to_string()),
        }
    }

    /// A formula, or an exact number as a constant one.
    pub fn formula(&self) -> Option<Formula> {
        match self {
            Self::Formula(formula) => Some(Formula::clone(formula)),
            _ => Some(Formula::constant(&self.clone().into_number()?.ratio())),
        }
    }

    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// An estimate that is NaN is none.
    pub fn between(lower: RBig, upper: RBig, estimate: f64) -> Self {
        if lower == upper {
            return Self::Exact(lower);
        }
        let estimate = Some(estimate).filter(|estimate| !estimate.is_nan());
        Self::Between(Box::new(Interval { lower, upper, estimate }))
    }

    /// A number within proven bounds. Without two finite ends nothing is known of it.
    pub fn bounded(bounds: Estimate) -> Self {
        match bounds.width() {
            0.0 => Self::double(bounds.lower),
            width if width.is_finite() => Self::Bounded(bounds),
            _ => Self::Null,
        }
    }

    /// A double that is the value by definition, such as a bound.
    pub fn double(double: f64) -> Self {
        if double.is_finite() { Self::Exact(exactly(double)) } else { Self::Null }
    }

    /// A result of a floating-point formula with this relative error. 0 and 1 are exact.
    pub fn computed(value: f64, error: f64) -> Self {
        let error = if value == 1.0 { 0.0 } else { value.abs() * error };
        Self::bounded(Estimate { value, lower: value - error, upper: value + error })
    }

    /// The same value, with fractions for ends, so that it has [`ends`](Self::ends).
    pub fn with_rational_ends(self) -> Self {
        match self {
            Self::Bounded(Estimate { value, lower, upper }) => {
                Self::between(exactly(lower), exactly(upper), value)
            }
            Self::Small(number) => Self::Exact(number.into()),
            other => other,
        }
    }

    /// The lower and the upper end of a number that is in fractions.
    pub fn ends(&self) -> Option<(&RBig, &RBig)> {
        match self {
            Self::Exact(number) => Some((number, number)),
            Self::Between(interval) => Some((&interval.lower, &interval.upper)),
            _ => None,
        }
    }

    /// Bounds that are far apart give only their digits, as a double would be taken for the truth.
    pub fn without_a_loose_estimate(mut self) -> Self {
        /// As a proportion of the number, or of 1 if that is more.
        const WIDEST: f64 = 1e-6;
        if let Self::Between(ends) = &mut self {
            let [lower, upper] = [&ends.lower, &ends.upper].map(|end| end.to_f64().value());
            ends.estimate.take_if(|_| upper - lower > WIDEST * lower.abs().max(1.0));
        }
        self
    }

    /// Doubles on either side of a number.
    pub fn bounds(&self) -> Option<Estimate> {
        let (value, exact) = (self.to_f64()?, self.clone().with_rational_ends());
        let [lower, upper] =
            <[_; 2]>::from(exact.ends()?).map(|end| Estimate::of(&Fraction(end.clone())));
        Some(Estimate { value, lower: lower.lower, upper: upper.upper })
    }

    /// The nearest double to an exact number, or the estimate of a bounded one.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Exact(number) => Some(number.to_f64().value()),
            Self::Small(number) => Some(*number as f64),
            Self::Bounded(bounds) => Some(bounds.value),
            Self::Between(interval) => interval.estimate,
            _ => None,
        }
    }
}

impl From<&Number> for Value {
    #[inline]
    fn from(number: &Number) -> Self {
        match number {
            Number::Small(number) => Self::Small(*number),
            Number::Other(number) => Self::Exact(RBig::clone(number)),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
