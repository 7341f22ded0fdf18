//! Methods for any finite chain. They know no rules and no players, and give a value for each
//! ending or for each state.

mod border;
pub mod dense;
pub mod eliminate;
pub mod exact;
mod float;
mod iterate;
mod offers;
mod searched;
#[cfg(test)]
mod tests;

pub use self::float::{Solver, flows};
pub use self::offers::{Chained, Detail, Shape, Technique, offers};
pub use self::searched::Searched;
use super::numeric::pair::Pair;
use super::numeric::residual::Pass;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Chain, Landing};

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

/// A number for each state, each right to a share of itself and a little more.
pub struct Solved {
    pub values: Vec<Pair>,
    pub relative: f64,
    pub absolute: f64,
}

/// A source of guesses for the residual to check.
pub trait Guesser {
    /// Any answer is safe. A good one leaves the share `reduction` of the source as its residual.
    fn guess(
        &mut self,
        direction: Direction,
        source: &[f64],
        reduction: f64,
        context: &Context,
    ) -> Result<Vec<f64>>;
}

/// The chance that each weight of the palette stands for.
pub fn chances(chain: &Chain) -> Vec<Pair> {
    let kinds = chain.kinds.iter();
    kinds
        .flat_map(|kind| Pair::chances(&chain.weights[kind.weights.clone()], &kind.total))
        .collect()
}

/// A sum has at most a term for each move, and a term is a product of a rounded chance.
pub fn roundings_a_pass(chain: &Chain) -> f64 {
    chain.size() as f64 + 2.0
}

/// The mass of 1 on the start.
pub fn at_start(chain: &Chain) -> Vec<Pair> {
    (0..chain.len()).map(|state| Pair::from(f64::from(state == chain.start))).collect()
}

/// One round, in pairs of doubles.
pub fn pass(chain: &Chain, direction: Direction, mass: &[Pair], context: &Context) -> Result<Pass> {
    let chances = chances(chain);
    let (mut onward, mut endings) =
        (vec![Pair::ZERO; chain.len()], vec![Pair::ZERO; chain.endings]);
    for states in batches(chain) {
        fearless_simd::dispatch!(crate::simd::level(), _ => for state in states {
            for (landing, &chance) in chain.moves_with(state, &chances) {
                match (landing, direction) {
                    (Landing::State(next), Direction::Forward) => onward[next] += mass[state] * chance,
                    (Landing::State(next), Direction::Backward) => onward[state] += mass[next] * chance,
                    (Landing::Ending(ending), _) => endings[ending] += mass[state] * chance,
                }
            }
        });
        context.check()?;
    }
    let rounds = mass.iter().copied().sum();
    Ok(Pass { onward, endings, rounds, squares: rounds })
}

/// The states, in runs that take some milliseconds each.
fn batches(chain: &Chain) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> + use<> {
    let len = chain.len();
    let batch = BETWEEN_CHECKS.div_ceil(chain.size().div_ceil(len));
    (0..len).step_by(batch).map(move |first| first..len.min(first + batch))
}
