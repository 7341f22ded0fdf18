//! Confidence intervals: Wilson's for a proportion, and the normal one for a mean.

use dashu_ratio::RBig;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::error::{Error, Result};
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;

/// A smaller probability of error would underflow a double on its way to the quantile.
const SMALLEST_RISK: f64 = 1e-300;
/// A mean is taken to be normal from `FEWEST_GAMES + GAMES_A_SQUARED_SKEWNESS * skewness^2` games
/// on. Cochran's rule has 25 for the true skewness, but a sample that lacks the longest games has
/// too low a mean and too low a skewness together. A smaller sample than the first number often has
/// no game at all of a kind that decides the mean. `tests/coverage.rs` measures the outcome.
const FEWEST_GAMES: f64 = 200.0;
const GAMES_A_SQUARED_SKEWNESS: f64 = 50.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Confidence {
    pub level: Fraction,
    /// 1 minus the level.
    risk: f64,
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
        Ok(Self { level: level.clone(), risk, z: -Normal::standard().inverse_cdf(risk / 2.0) })
    }

    /// The proportion of `count` in `games`. Any of `undecided` more might have counted too.
    pub fn proportion(&self, count: u64, undecided: u64, games: u64) -> Estimate {
        let (Estimate { value, lower, .. }, most) = (self.wilson(count, games), count + undecided);
        let lower = lower.min(self.poisson_bound(count, games));
        let upper =
            self.wilson(most, games).upper.max(1.0 - self.poisson_bound(games - most, games));
        Estimate { value, lower, upper }
    }

    /// Brown, Cai and DasGupta's lower end for the smallest counts, where Wilson's is too high: the
    /// rate at which a Poisson count is at least so large with probability `risk`. It is 1 for
    /// other counts.
    fn poisson_bound(&self, count: u64, games: u64) -> f64 {
        if count == 0 || count > if games <= 50 { 2 } else { 3 } {
            return 1.0;
        }
        // The tail is mean^count times a factor that falls, so this rises to the solution.
        let mut mean = 0.0f64;
        loop {
            let (mut term, mut series) = (1.0, 0.0);
            for k in 1..40 {
                term *= if k > count { mean } else { 1.0 } / k as f64;
                series += if k >= count { term } else { 0.0 };
            }
            let next = (self.risk * mean.exp() / series).powf(1.0 / count as f64);
            if next <= mean || mean >= count as f64 {
                return mean / games as f64;
            }
            mean = next;
        }
    }

    fn wilson(&self, wins: u64, games: u64) -> Estimate {
        let (z_squared, total) = (self.z.powi(2), games as f64);
        // The ends are the roots of a quadratic. Taking the lower one from their product avoids a
        // subtraction, so that it is exactly 0 without wins.
        let ends = |count: f64| {
            let root = (z_squared * (count * (total - count) / total + z_squared / 4.0)).sqrt();
            let scaled_upper = count + z_squared / 2.0 + root;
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

    /// The interval of a mean, if that is near to normal. The skewness of values that are all equal is no number, and so gives none.
    pub fn mean(&self, mean: f64, sd: f64, skewness: f64, games: f64) -> Option<Estimate> {
        let margin = self.z * sd / games.sqrt();
        let (lower, upper) = (mean - margin, mean + margin);
        let needed = FEWEST_GAMES + GAMES_A_SQUARED_SKEWNESS * skewness * skewness;
        (games >= needed).then_some(Estimate { value: mean, lower, upper })
    }

    /// The games that keep half a proportion's interval within `margin`, whatever the odds.
    pub fn games_for_margin(&self, margin: f64) -> u64 {
        // At even odds, the worst case, the half width is z / (2 sqrt(games + z^2)). Leaving out
        // the z^2 costs a few games and gives the textbook count.
        (self.z / (2.0 * margin)).powi(2).ceil().max(1.0) as u64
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

    /// The means are SciPy's `gamma.ppf(risk, count)`.
    #[test]
    fn the_smallest_counts_get_the_poisson_bound() {
        for (level, count, mean) in [
            ("95%", 1, 0.05129329438755053),
            ("95%", 2, 0.35536151069866206),
            ("95%", 3, 0.8176914471639534),
            ("0.999999999999", 2, 1.4142142290401937e-6),
        ] {
            let [few, most] = [count, 100 - count].map(|x| confidence(level).proportion(x, 0, 100));
            assert!((100.0 * few.lower / mean - 1.0).abs() < 1e-12, "{few:?}");
            assert_eq!(most.upper, 1.0 - few.lower);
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
