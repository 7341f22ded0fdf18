//! What a field or an expression is worth for one game.

use dashu_ratio::RBig;

use crate::estimate::Estimate;
use crate::fraction::Fraction;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Undefined, or not computed.
    Null,
    Truth(bool),
    Exact(RBig),
    Bounded(Box<Interval>),
    Text(String),
}

/// A number that is known to lie between two fractions.
#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    pub lower: RBig,
    pub upper: RBig,
    pub estimate: f64,
}

fn exactly(double: f64) -> RBig {
    RBig::try_from(double).expect("results are finite")
}

impl Value {
    pub fn whole(number: impl Into<RBig>) -> Self {
        Self::Exact(number.into())
    }

    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn between(lower: RBig, upper: RBig, estimate: f64) -> Self {
        if lower == upper {
            return Self::Exact(lower);
        }
        Self::Bounded(Box::new(Interval { lower, upper, estimate }))
    }

    /// The fraction if there is one, and otherwise the proven bounds.
    pub fn solved(fraction: Option<&Fraction>, bounds: Option<Estimate>) -> Self {
        match (fraction, bounds) {
            (Some(fraction), _) => Self::Exact(fraction.0.clone()),
            (None, Some(Estimate { value, lower, upper })) => {
                Self::between(exactly(lower), exactly(upper), value)
            }
            (None, None) => Self::Null,
        }
    }

    /// A double that is the value by definition, such as a bound.
    pub fn double(double: f64) -> Self {
        Self::Exact(exactly(double))
    }

    /// A probability from a floating-point formula with this relative error. 0 and 1 are exact.
    pub fn computed(chance: f64, error: f64) -> Self {
        let error = if chance == 1.0 { 0.0 } else { chance * error };
        Self::between(exactly(chance - error), exactly(chance + error), chance)
    }

    /// The lower and the upper end of a number.
    pub fn ends(&self) -> Option<(&RBig, &RBig)> {
        match self {
            Self::Exact(number) => Some((number, number)),
            Self::Bounded(interval) => Some((&interval.lower, &interval.upper)),
            _ => None,
        }
    }

    /// The nearest double to an exact number, or the estimate of a bounded one.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Exact(number) => Some(number.to_f64().value()),
            Self::Bounded(interval) => Some(interval.estimate),
            _ => None,
        }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Null, Self::Truth)
    }
}
