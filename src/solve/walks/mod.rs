//! Methods for games that are walks: one shared coin, or independent players.
//!
//! Independent players are never put on a joint chain. Each walk says when its player finishes,
//! and a set of players ends the game in a round if they finish in it and all the others later.

pub mod candidates;
mod circulant;
mod convolution;
pub mod count;
mod cycles;
pub mod forward;
pub mod lists;
mod recurrence;
mod repeating;
pub mod spectral;
mod waiting;

use super::numeric::double_double::DoubleDouble;
use super::problem::absorption::mean_growth;
use crate::model::Finishers;

/// Nearly the largest rate at which `exp(rate * chips)` is proven not to grow on average, or 0.
fn downward_rate(faces: &[(i64, DoubleDouble)]) -> f64 {
    let serves = |rate: f64| mean_growth(faces, rate)[1] <= 0.0;
    // Rates that serve form an interval from just above 0. At 700, `exp` is about to overflow.
    let mut trials = std::iter::successors(Some(700.0), |rate| Some(rate / 2.0)).take(100);
    let Some(mut rate) = trials.find(|&rate| serves(rate)) else { return 0.0 };
    for digit in 1..8 {
        rate = Some(rate * (1.0 + 0.5f64.powi(digit))).filter(|&rate| serves(rate)).unwrap_or(rate);
    }
    rate
}

/// The sum without its largest term. It bounds a tie, which takes somebody besides the likeliest
/// player.
fn all_but_largest(terms: &[f64]) -> f64 {
    let mut terms = terms.to_vec();
    terms.sort_by(f64::total_cmp);
    terms[..terms.len() - 1].iter().sum()
}

/// How far a sum of steps strays from its mean path at any time, except with the probability
/// `2 exp(-exponent)`, by Freedman's form of Bernstein's inequality. No step strays by over `span`.
#[inline(always)]
fn bernstein_reach(exponent: f64, span: f64, variance_of_sum: f64) -> f64 {
    let third = exponent * span / 3.0;
    third + (third * third + 2.0 * exponent * variance_of_sum).sqrt()
}

/// Sets `sets` to each set of independent players with the probability that just they finish in a
/// round, and the rest later. The empty set comes first. A player is given with the probability of
/// finishing in that round, unless that is 0, and of finishing later.
fn finishing_sets<'a, T: Clone + From<u8> + 'a>(
    sets: &mut Vec<(Finishers, T)>,
    players: impl Iterator<Item = (usize, Option<&'a T>, &'a T)>,
    times: impl Fn(&T, &T) -> T,
) {
    sets.clear();
    sets.push((Finishers(0), 1.into()));
    for (player, now, later) in players {
        for index in 0..sets.len() {
            let (Finishers(others), probability) = &sets[index];
            let joined = Finishers(others | Finishers::only(player).0);
            let with = now.map(|now| (joined, times(probability, now)));
            sets[index].1 = times(probability, later);
            sets.extend(with);
        }
    }
}
