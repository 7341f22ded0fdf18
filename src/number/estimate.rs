//! A number with an interval around it.

use dashu_base::Sign;

use crate::number::fraction::Fraction;

/// A value with its interval: proven bounds from a solver, or a confidence interval from play.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The best single figure. It lies within the interval.
    pub value: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Estimate {
    /// `upper - lower`.
    pub fn width(&self) -> f64 {
        self.upper - self.lower
    }

    /// Whether `number` lies in the interval, ends included.
    pub fn contains(&self, number: f64) -> bool {
        (self.lower..=self.upper).contains(&number)
    }

    pub(crate) const fn certain(value: f64) -> Self {
        Self { value, lower: value, upper: value }
    }

    /// The nearest double, between the doubles on either side of the fraction.
    pub(crate) fn of(fraction: &Fraction) -> Self {
        let nearest = fraction.0.to_f64();
        let (excess, value) = (nearest.error_ref().copied(), nearest.value());
        match excess {
            None => Self::certain(value),
            Some(Sign::Positive) => Self { value, lower: value.next_down(), upper: value },
            Some(Sign::Negative) => Self { value, lower: value, upper: value.next_up() },
        }
    }

    /// Bounds on a quantity that is never negative, widened for the last few roundings.
    pub(crate) fn between(lower: f64, value: f64, upper: f64) -> Self {
        let lower = lower.next_down().next_down().max(0.0);
        let upper = upper.next_up().next_up();
        Self { value: value.max(lower).min(upper), lower, upper }
    }

    /// Bounds on the sum of two quantities that are never negative.
    pub(crate) fn plus(self, other: Self) -> Self {
        if other.upper == 0.0 {
            return self;
        }
        let lower = (self.lower + other.lower).next_down().max(0.0);
        Self { value: self.value + other.value, lower, upper: (self.upper + other.upper).next_up() }
    }

    /// Bounds on a probability that may be off by `error` more.
    pub(crate) fn widened(self, error: f64) -> Self {
        let (lower, upper) = ((self.lower - error).max(0.0), (self.upper + error).min(1.0));
        Self { value: self.value.min(1.0), lower, upper }
    }

    /// Bounds on a probability to which up to `more` may be added.
    pub(crate) fn raised_by(self, more: f64) -> Self {
        Self { upper: (self.upper + more).next_up().min(1.0), ..self }
    }

    pub(crate) fn around(value: f64, error: f64) -> Self {
        Self::between(value - error, value, value + error)
    }
}
