//! Polynomials on [-1, 1] with a proven error, and their sums over evenly spaced points.

use std::ops::Mul;

use crate::solve::numeric::ball::TERMS;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING};

/// It covers the roundings in an error term.
pub const MARGIN: f64 = 1.0 + 1e-12;

/// A function that is within `error` of the polynomial with these terms, the constant first.
#[derive(Clone, Debug)]
pub struct Series {
    pub terms: Vec<f64>,
    pub error: f64,
}

impl Series {
    /// A polynomial whose terms have each been rounded at most twice.
    pub fn rounded(terms: Vec<f64>) -> Self {
        let exact = Self { terms, error: 0.0 };
        Self { error: 2.0 * ROUNDING * exact.size(), ..exact }
    }

    pub fn one() -> Self {
        Self { terms: vec![1.0], error: 0.0 }
    }

    pub fn widened(self, more: f64) -> Self {
        Self { error: self.error + more, ..self }
    }

    /// A bound on the function.
    pub fn size(&self) -> f64 {
        (self.terms.iter().map(|term| term.abs()).sum::<f64>() + self.error) * MARGIN
    }

    pub fn plus(&self, other: &Self) -> Self {
        let term = |series: &Self, k: usize| series.terms.get(k).copied().unwrap_or(0.0);
        let sums =
            (0..self.terms.len().max(other.terms.len())).map(|k| term(self, k) + term(other, k));
        Self::rounded(sums.collect()).widened(self.error + other.error)
    }
}

impl Mul for &Series {
    type Output = Series;

    fn mul(self, other: Self) -> Series {
        let len = self.terms.len() + other.terms.len() - 1;
        let (mut terms, mut sizes) = (vec![0.0; len], [0.0; 2 * TERMS]);
        for (shift, &x) in self.terms.iter().enumerate() {
            let sums = terms[shift..].iter_mut().zip(&mut sizes[shift..]);
            for ((term, size), &y) in sums.zip(&other.terms) {
                (*term, *size) = (*term + x * y, *size + (x * y).abs());
            }
        }
        // The term of degree k is a sum of k + 1 products, and those of high degree are dropped.
        let share = |k: usize| if k < TERMS { (k + 1) as f64 * ROUNDING } else { 1.0 };
        let lost: f64 = (0..len).map(|k| sizes[k] * share(k)).sum();
        terms.truncate(TERMS);
        let error = (lost + self.error * other.size() + other.error * self.size()) * MARGIN;
        Series { terms, error }
    }
}

/// Points within [-1, 1], known by their number and the means of their powers.
#[derive(Clone, Copy)]
pub struct Points {
    count: f64,
    moments: [f64; TERMS],
}

impl Points {
    /// The middles of 2^doublings equal parts.
    pub fn even(doublings: u32) -> Self {
        let middle = Self { count: 1.0, moments: std::array::from_fn(|k| f64::from(k == 0)) };
        // Twice as many are the former ones, moved by 1 either way and halved. After 64 doublings
        // the moments no longer change.
        let doubled = (0..doublings.min(64)).fold(middle, |points, _| {
            let moved = points.moved(1.0).moments;
            let halved =
                |k: usize| if k.is_multiple_of(2) { moved[k] * 0.5f64.powi(k as i32) } else { 0.0 };
            Self { moments: std::array::from_fn(halved), ..points }
        });
        Self { count: 2f64.powi(doublings as i32), ..doubled }
    }

    pub fn moved(&self, shift: f64) -> Self {
        let mut moments = self.moments;
        // Pascal's triangle. Each pass gives a moment one more factor of x + shift.
        for pass in 1..TERMS {
            for k in (pass..TERMS).rev() {
                moments[k] += shift * moments[k - 1];
            }
        }
        Self { moments, ..*self }
    }
}

/// A running sum with a bound on its error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    sum: DoubleDouble,
    pub error: f64,
}

impl Total {
    pub fn value(&self) -> f64 {
        self.sum.high
    }

    /// Adds a function's values at the points.
    pub fn add(&mut self, series: &Series, points: &Points) {
        let mut error = series.error;
        for (k, (term, moment)) in series.terms.iter().zip(points.moments).enumerate() {
            self.sum += (term * moment * points.count).into();
            // A doubling halves the error that a moment had, and it or a move adds 3k roundings.
            error += (10 * k + 3) as f64 * ROUNDING * term.abs();
        }
        self.error += error * points.count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_sums_to_its_values_at_the_points() {
        let falling = Series::rounded((0..TERMS).map(|k| (-0.3f64).powi(k as i32)).collect());
        let mut total = Total::default();
        total.add(&(&falling * &falling), &Points::even(5).moved(-1.0 / 64.0));
        let points = (0..32).map(|j| f64::from(2 * j - 31) / 32.0 - 1.0 / 64.0);
        let plain: f64 = points.map(|x| (1.0 + 0.3 * x).powi(-2)).sum();
        assert!((total.value() - plain).abs() <= total.error && total.error < 1e-12, "{total:?}");
    }
}
