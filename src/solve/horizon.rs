//! How long play can go on. It bounds what leftover mass can add to the mean length, and
//! predicts the work.
//!
//! A game ends no later than either player alone would end it. A player's chips are a walk on a
//! cyclic group, whose mean time from `x` to 0 is the sum over the characters k != 0 of
//! `(1 - chi_k(x)) / (1 - lambda_k)`, with `lambda_k` the mean of `chi_k` over one step.
//! Time: linear in the smaller target.

use std::f64::consts::PI;

use super::double::Double;
use crate::arithmetic::gcd;
use crate::game::{Bias, Finish, Game, Goal};

/// What is in play shrinks by e^26, about 10^11, before the front may stop.
const DECAYS_NEEDED: f64 = 26.0;
/// Measured time for one character.
const SECONDS_A_TERM: f64 = 3e-9;

#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    /// A proven bound on the mean number of further rounds, from any position.
    pub longest: f64,
    /// An estimate of the rounds after which next to nothing is in play.
    pub rounds: f64,
}

impl Horizon {
    /// Spends at most about `seconds`, and gives a cruder horizon where that is too little.
    pub fn of(game: &Game, seconds: f64) -> Self {
        let chances = Double::chances(game.p()).map(|chance| chance.high);
        let mut finishes: Vec<_> =
            game.walks().into_iter().flat_map(|walk| walk.finishes).collect();
        finishes.sort_by_key(|finish| finish.target);
        let (first, second) = (finishes[0], finishes[1]);
        if game.goal() == Goal::AtLeast {
            let [x, y] = [first, second].map(|finish| Self::of_race(&finish, chances));
            return Self {
                longest: x.longest.min(y.longest) * 1.001,
                rounds: x.rounds.min(y.rounds),
            };
        }
        let most_terms = seconds / SECONDS_A_TERM;
        let x = Self::of_laps(&first, chances, most_terms);
        let same_steps = first.on_heads == second.on_heads || game.p() == Bias::FAIR;
        let y = match same_steps && first.target == second.target {
            true => x,
            // A much larger group can neither shorten the game much nor repay its sum.
            false => Self::of_laps(&second, chances, most_terms.min(x.rounds)),
        };
        Self {
            longest: x.longest.min(y.longest) * 1.001,
            rounds: 1.0 / (1.0 / x.rounds + 1.0 / y.rounds),
        }
    }

    fn of_race(finish: &Finish, [heads, tails]: [f64; 2]) -> Self {
        let target = finish.target as f64;
        let (on_heads, on_tails) = (finish.on_heads as f64, finish.on_tails as f64);
        let pace = heads * on_heads + tails * on_tails;
        // Wald's identity, with the most by which the last step can overshoot.
        let longest = (target + on_heads.max(on_tails)) / pace;
        let spread = (longest * heads * tails).sqrt() * (on_heads - on_tails).abs() / pace;
        let at_worst = (target / on_heads.min(on_tails)).ceil();
        Self { longest: longest.min(at_worst), rounds: (longest + 12.0 * spread).min(at_worst) }
    }

    fn of_laps(finish: &Finish, chances: [f64; 2], most_terms: f64) -> Self {
        let amounts = [(finish.on_heads, chances[0]), (finish.on_tails, chances[1])];
        let amounts = amounts.map(|(amount, chance)| if chance > 0.0 { amount } else { 0 });
        let unit = amounts.into_iter().fold(finish.target, gcd);
        let order = finish.target / unit;
        let size = order as f64;
        if size > most_terms {
            // Crossing an edge takes at most order / chance rounds, and a path has under `order`.
            let rarest = chances.into_iter().filter(|&chance| chance > 0.0).fold(1.0, f64::min);
            return Self { longest: size * size / rarest, rounds: DECAYS_NEEDED * size };
        }
        let (steps, angles) = (amounts.map(|amount| amount / unit), HalfAngles::new(order));
        let (mut residues, mut absolute, mut real) = ([0; 2], 0.0, 0.0);
        for _ in 0..order / 2 {
            // Half of 1 - lambda_k, as sin^2 and sin cos of half angles, which cancel less.
            let (mut across, mut along, mut doubt) = (0.0, 0.0, 0.0);
            for side in 0..2 {
                let residue = residues[side] + steps[side];
                residues[side] = residue.min(residue.wrapping_sub(order));
                let (sin, cos) = angles.sin_cos(residues[side]);
                across += chances[side] * sin * sin;
                along += chances[side] * sin * cos;
                doubt += chances[side] * sin * 1e-14;
            }
            let inverse_square = 1.0 / (across * across + (along.abs() - doubt).max(0.0).powi(2));
            // Each term stands for k and -k, which cancels the half.
            absolute += inverse_square.sqrt();
            real += across * inverse_square;
        }
        Self { longest: 2.0 * absolute + 1.0, rounds: DECAYS_NEEDED * real }
    }
}

/// Sines and cosines of `pi * r / order` from two short tables.
struct HalfAngles {
    order: u64,
    shift: u32,
    coarse: Vec<(f64, f64)>,
    fine: Vec<(f64, f64)>,
}

impl HalfAngles {
    fn new(order: u64) -> Self {
        let shift = order.ilog2() / 2;
        let at = |residue: u64| (PI * residue as f64 / order as f64).sin_cos();
        let coarse = (0..=order / 2).step_by(1 << shift).map(at).collect();
        Self { order, shift, coarse, fine: (0..1 << shift).map(at).collect() }
    }

    /// Folding into the first quadrant keeps the sine's relative error near rounding.
    #[inline(always)]
    fn sin_cos(&self, residue: u64) -> (f64, f64) {
        let folded = residue.min(self.order - residue) as usize;
        let (sin, cos) = self.coarse[folded >> self.shift];
        let (fine_sin, fine_cos) = self.fine[folded & ((1 << self.shift) - 1)];
        let sign = if folded as u64 == residue { 1.0 } else { -1.0 };
        (sin * fine_cos + cos * fine_sin, sign * (cos * fine_cos - sin * fine_sin))
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;
    use crate::chain::Chain;
    use crate::solve::dense::identity_minus_moves;
    use crate::testing::small_games;

    #[test]
    fn no_position_outlasts_the_horizon() {
        for game in small_games(9, &["1/2", "1/1000", "9/10", "0", "1"]) {
            let chain = Chain::up_to(&game, 100).unwrap();
            let matrix = identity_minus_moves(&chain, &Double::chances_of(&chain.moves, game.p()));
            let means = matrix.lu().solve(&DVector::repeat(chain.len(), 1.0)).unwrap();
            for seconds in [0.0, 1.0] {
                assert!(means.max() <= Horizon::of(&game, seconds).longest, "{game}");
            }
        }
    }
}
