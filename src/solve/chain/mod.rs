//! Methods for any finite chain. They know no rules and no players, and give a value for each
//! absorbing or each transient state.

mod candidates;
pub mod exact;
mod float;
mod frontal;
mod gauss_seidel;
pub mod gth;
pub mod lu;
mod searched;
#[cfg(test)]
mod tests;

pub use self::candidates::{Chained, Detail, Structure, Task, Technique, candidates};
pub use self::float::{Solver, flows};
pub use self::searched::Searched;
use super::numeric::double_double::DoubleDouble;
use super::numeric::residual::Pass;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Chain, Successor};

/// Moves between two checks of the context: some milliseconds.
const BETWEEN_CHECKS: usize = 1 << 20;

/// Which of a chain's two systems is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// `x = source + x Q`: the visits to each state from a start.
    Forward,
    /// `x = source + Q x`: the reward that is collected from each state on.
    Backward,
}

/// A number for each state, each right to a proportion of itself and a little more. Going forward,
/// that little is for all states together.
pub struct Solved {
    pub values: Vec<DoubleDouble>,
    pub relative: f64,
    pub absolute: f64,
}

/// A source of guesses for the residual to check.
pub trait Guesser {
    /// Any answer is safe. A good one leaves the proportion `reduction` of the source as its residual.
    fn guess(
        &mut self,
        direction: Direction,
        source: &[f64],
        reduction: f64,
        context: &Context,
    ) -> Result<Vec<f64>>;
}

/// The probability that each weight of the weight table stands for.
pub fn probabilities(chain: &Chain) -> Vec<DoubleDouble> {
    let kinds = chain.kinds.iter();
    kinds
        .flat_map(|kind| {
            DoubleDouble::probabilities(&chain.weights[kind.weights.clone()], &kind.total)
        })
        .collect()
}

/// A sum has at most a term for each move, and a term is a product of a rounded probability.
pub fn roundings_a_pass(chain: &Chain) -> f64 {
    chain.size() as f64 + 2.0
}

/// The mass of 1 on the start.
pub fn at_start(chain: &Chain) -> Vec<DoubleDouble> {
    (0..chain.len()).map(|state| DoubleDouble::from(f64::from(state == chain.start))).collect()
}

/// One round, in double-doubles.
pub fn pass(
    chain: &Chain,
    direction: Direction,
    mass: &[DoubleDouble],
    context: &Context,
) -> Result<Pass> {
    let probabilities = probabilities(chain);
    let (mut onward, mut absorbing) =
        (vec![DoubleDouble::ZERO; chain.len()], vec![DoubleDouble::ZERO; chain.absorbing]);
    for states in batches(chain) {
        fearless_simd::dispatch!(crate::simd::level(), _ => for state in states {
            for (successor, &p) in chain.moves_with(state, &probabilities) {
                match (successor, direction) {
                    (Successor::Transient(next), Direction::Forward) => onward[next] += mass[state] * p,
                    (Successor::Transient(next), Direction::Backward) => onward[state] += mass[next] * p,
                    (Successor::Absorbing(sink), _) => absorbing[sink] += mass[state] * p,
                }
            }
        });
        context.check()?;
    }
    let rounds = (0..)
        .zip(mass)
        .filter(|(state, _)| chain.begins_round(*state))
        .map(|(_, mass)| *mass)
        .sum();
    Ok(Pass { onward, absorbing, rounds, squares: rounds })
}

/// The states, in runs that take some milliseconds each.
fn batches(chain: &Chain) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> + use<> {
    let len = chain.len();
    let batch = BETWEEN_CHECKS.div_ceil(chain.size().div_ceil(len));
    (0..len).step_by(batch).map(move |first| first..len.min(first + batch))
}
