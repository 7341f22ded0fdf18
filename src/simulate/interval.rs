//! Wilson's score interval, and the number of games that makes it narrow enough.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::estimate::Estimate;

/// The two-sided normal quantile, taken in the lower tail, where a double is finer.
fn quantile(confidence: f64) -> f64 {
    -Normal::standard().inverse_cdf((1.0 - confidence) / 2.0)
}

pub fn wilson(wins: u64, games: u64, confidence: f64) -> Estimate {
    let z_squared = quantile(confidence).powi(2);
    let total = games as f64;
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

/// The games that keep half the interval's width within `margin`, whatever the odds.
pub fn games_for_margin(margin: f64, confidence: f64) -> f64 {
    // At even odds, the worst case, the half width is z / (2 sqrt(games + z^2)). Leaving out the
    // z^2 costs a few games and gives the textbook count.
    (quantile(confidence) / (2.0 * margin)).powi(2).ceil().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_are_exact_when_one_player_never_wins() {
        let (bob, alice) = (wilson(0, 38, 0.95), wilson(38, 38, 0.95));
        assert_eq!((bob.lower, alice.upper), (0.0, 1.0));
        assert!((bob.upper - 0.0918099).abs() < 5e-8);
        assert!((wilson(0, 500, 0.999998).upper - 0.0432362).abs() < 5e-8);
    }

    #[test]
    fn ends_solve_the_score_equation_from_one_game_to_a_trillion() {
        let z = 1.959963984540054;
        for games in [1, 2, 38, 1_000_000, 1_000_000_000_000] {
            for wins in [0, 1, games / 3, games / 2] {
                let Estimate { value, lower, upper } = wilson(wins, games, 0.95);
                for end in [lower, upper] {
                    let expected = z * (end * (1.0 - end) / games as f64).sqrt();
                    assert!(((end - value).abs() - expected).abs() <= 1e-8 * expected);
                }
                assert!(0.0 <= lower && lower < upper && upper <= 1.0);
            }
        }
    }
}
