//! A rigorous test of a simulated mean, of the length or of a running total.
//!
//! Lengths can be far from normal: one game in a million may last a million times as long as the
//! rest. So the test uses a bound that holds for any distribution. For every real y,
//! exp(y - y^2/6) <= 1 + y + y^2/3. Put y = k (T - mean) for a length T and a constant k, and take
//! expectations over n independent games. With S the sum of the deviations T - mean, and Q that of
//! their squares,
//!
//! ```text
//! E exp(k S - k^2 (Q + 2 n variance) / 6) <= 1.
//! ```
//!
//! By Markov's inequality the reciprocal of that exponential is a valid p-value. It is doubled for
//! the two signs of k. A huge error makes Q huge too and blunts this bound, so Chebyshev's
//! inequality stands beside it, and the smaller of the two is doubled again.

use crate::number::estimate::Estimate;

/// What the roundings of the sample's mean and variance can amount to, relative to them.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// The lengths or the totals of some games.
#[derive(Clone, Copy)]
pub struct Sample {
    pub games: u64,
    pub mean: f64,
    /// The sample's standard deviation, with `games - 1` as the divisor.
    pub deviation: f64,
}

/// A p-value for the sample, given bounds on the true mean and an upper one on the variance. It is
/// sharpest near `level`, which must not depend on the sample.
pub fn p_value(sample: Sample, mean: Estimate, variance: f64, level: f64) -> f64 {
    let (games, slack) = (sample.games as f64, ROUNDING * sample.mean.abs());
    let nearest = (mean.lower - sample.mean).max(sample.mean - mean.upper) - slack;
    if nearest <= 0.0 {
        return 1.0;
    }
    let furthest = nearest + mean.width() + 2.0 * slack;
    let squares =
        (games - 1.0) * sample.deviation.powi(2) * (1.0 + ROUNDING) + games * furthest.powi(2);
    let k = (2.0 * (4.0 / level).ln() / (games * variance)).sqrt();
    let exponential =
        2.0 * (k * k * (squares + 2.0 * games * variance) / 6.0 - k * games * nearest).exp();
    let chebyshev = variance / (games * nearest.powi(2));
    // Without variance the first bound is no number, and `min` passes over it.
    (2.0 * exponential.min(chebyshev)).min(1.0)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;

    #[test]
    fn the_inequality_holds() {
        for y in (-30_000..=30_000).map(|step| f64::from(step) / 1000.0) {
            assert!((y - y * y / 6.0).exp() <= (1.0 + y + y * y / 3.0) * (1.0 + 1e-15), "{y}");
        }
    }

    /// Games last one round, or rarely 1,001. A normal test fails these far too often.
    #[test]
    fn skewed_lengths_fail_no_more_often_than_the_level() {
        for (games, rare) in [(1000, 1e-6), (1000, 1e-4), (1000, 0.01), (30, 0.001), (2000, 0.5)] {
            let (mean, variance) = (Estimate::certain(1.0 + 1e3 * rare), 1e6 * rare * (1.0 - rare));
            let fails = |&long: &u64| {
                let proportion = long as f64 / games as f64;
                let deviation =
                    1e3 * (proportion * (1.0 - proportion) / (1.0 - 1.0 / games as f64)).sqrt();
                p_value(
                    Sample { games, mean: 1.0 + 1e3 * proportion, deviation },
                    mean,
                    variance,
                    1e-6,
                ) < 1e-6
            };
            let distribution = Binomial::new(rare, games).unwrap();
            let probability: f64 =
                (0..=games).filter(fails).map(|long| distribution.pmf(long)).sum();
            assert!(probability <= 1e-6, "{games} games at {rare}: {probability}");
        }
    }

    #[test]
    fn seven_standard_errors_fail_and_so_does_any_error_without_variance() {
        let p = |mean, deviation: f64| {
            let sample = Sample { games: 1_000_000, mean, deviation };
            p_value(sample, Estimate::certain(10.0), deviation.powi(2), 1e-9)
        };
        assert!(p(10.007, 1.0) < 1e-9 && p(9.993, 1.0) < 1e-9 && p(1e3, 1.0) < 1e-9);
        assert!(p(10.006, 1.0) > 1e-9);
        assert_eq!([p(10.0, 0.0), p(10.000001, 0.0)], [1.0, 0.0]);
    }
}
