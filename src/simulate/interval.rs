//! Confidence intervals: Wilson's for a share, and the normal one for a mean.

use dashu_ratio::RBig;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::error::{Error, Result};
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;

/// A smaller chance of error would underflow a double on its way to the quantile.
const SMALLEST_RISK: f64 = 1e-300;
/// The customary size below which the mean of a sample is not taken to be normal.
const FEWEST_FOR_A_MEAN: u64 = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Confidence {
    pub level: Fraction,
    /// The two-sided normal quantile.
    z: f64,
}

impl Confidence {
    pub fn new(level: Option<&Fraction>) -> Result<Self> {
        let Some(level) = level.filter(|level| RBig::ZERO < level.0 && level.0 < RBig::ONE) else {
            let message = "`confidence` must lie strictly between 0 and 1, such as 0.95 or 95%";
            return Err(Error::invalid(message));
        };
        // The subtraction is exact, and the quantile is taken in the lower tail, where a double is fine.
        let risk = Fraction(RBig::ONE - &level.0).to_f64();
        if risk < SMALLEST_RISK {
            return Err(Error::invalid("`confidence` must be at most 1 - 10^-300"));
        }
        Ok(Self { level: level.clone(), z: -Normal::standard().inverse_cdf(risk / 2.0) })
    }

    /// The share of `count` in `games`. Any of `undecided` more might have counted too.
    pub fn share(&self, count: u64, undecided: u64, games: u64) -> Estimate {
        Estimate { upper: self.wilson(count + undecided, games).upper, ..self.wilson(count, games) }
    }

    fn wilson(&self, wins: u64, games: u64) -> Estimate {
        let (z_squared, total) = (self.z.powi(2), games as f64);
        // The ends are the roots of a quadratic. Taking the lower one from their product avoids a
        // subtraction, so that it is exactly 0 without wins.
        let ends = |count: f64| {
            let spread = (z_squared * (count * (total - count) / total + z_squared / 4.0)).sqrt();
            let scaled_upper = count + z_squared / 2.0 + spread;
            let lower = if count == 0.0 { 0.0 } else { count * count / total / scaled_upper };
            (lower, scaled_upper / (total + z_squared))
        };
        let (lower, upper) = if wins <= games - wins {
            ends(wins as f64)
        } else {
            let (lower, upper) = ends((games - wins) as f64);
            (1.0 - upper, 1.0 - lower)
        };
        let value = wins as f64 / total;
        Estimate { value, lower: lower.min(value), upper: upper.max(value) }
    }

    /// The interval of a mean length, which is at least one round.
    pub fn mean_length(&self, mean: f64, deviation: f64, games: u64) -> Option<Estimate> {
        let margin = self.z * deviation / (games as f64).sqrt();
        let interval =
            Estimate { value: mean, lower: (mean - margin).max(1.0), upper: mean + margin };
        (games >= FEWEST_FOR_A_MEAN).then_some(interval)
    }

    /// The games that keep half a share's interval within `margin`, whatever the odds.
    pub fn games_for_margin(&self, margin: f64) -> f64 {
        // At even odds, the worst case, the half width is z / (2 sqrt(games + z^2)). Leaving out
        // the z^2 costs a few games and gives the textbook count.
        (self.z / (2.0 * margin)).powi(2).ceil().max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn confidence(level: &str) -> Confidence {
        Confidence::new(Some(&level.parse().unwrap())).unwrap()
    }

    #[test]
    fn ends_are_exact_when_one_player_never_wins() {
        let [bob, alice] = [0, 38].map(|wins| confidence("95%").wilson(wins, 38));
        assert_eq!((bob.lower, alice.upper), (0.0, 1.0));
        assert!((bob.upper - 0.0918099).abs() < 5e-8);
        assert!((confidence("0.999998").wilson(0, 500).upper - 0.0432362).abs() < 5e-8);
    }

    #[test]
    fn ends_solve_the_score_equation_from_one_game_to_a_trillion() {
        let z = 1.959963984540054;
        for games in [1, 2, 38, 1_000_000, 1_000_000_000_000] {
            for wins in [0, 1, games / 3, games / 2] {
                let Estimate { value, lower, upper } = confidence("95%").wilson(wins, games);
                for end in [lower, upper] {
                    let expected = z * (end * (1.0 - end) / games as f64).sqrt();
                    assert!(((end - value).abs() - expected).abs() <= 1e-8 * expected);
                }
                assert!(0.0 <= lower && lower < upper && upper <= 1.0);
            }
        }
    }

    /// The quantiles are SciPy's `norm.isf`.
    #[test]
    fn a_confidence_near_one_is_not_rounded() {
        for (nines, z) in
            [(16, 8.304785425194112), (40, 13.362606636108751), (299, 37.00365943130962)]
        {
            let found = confidence(&format!("0.{}", "9".repeat(nines))).z;
            assert!((found / z - 1.0).abs() < 1e-12, "{nines} nines: {found}");
        }
    }
}
