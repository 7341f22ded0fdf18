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
pub mod tests;

pub use self::candidates::Structure;
pub use self::float::{Solver, flows};
pub use self::searched::Searched;
use super::accuracy::Accuracy;
use super::choose::Budget;
use super::numeric::double_double::DoubleDouble;
use super::numeric::residual::Pass;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Chain, Graph, RowKind, Successor};

/// Moves between two checks of the context: some milliseconds.
const BETWEEN_CHECKS: usize = 1 << 20;

/// Which of a chain's two systems is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// `x = source + x Q`: the visits to each state from a start.
    #[default]
    Forward,
    /// `x = source + Q x`: the reward that is collected from each state on.
    Backward,
}

/// A method's turn on a game's graph.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub graph: &'a Graph,
    pub accuracy: &'a Accuracy,
    pub budget: Budget<'a>,
}

/// A number for each state.
pub type Mass = Vec<DoubleDouble>;

/// A number for each state, each right to a proportion of itself and a little more. Going forward,
/// that little is for all states together.
pub struct Solved {
    pub values: Mass,
    pub relative: f64,
    pub absolute: f64,
}

/// The probability that each weight of the weight table stands for.
pub fn probabilities(chain: &Chain) -> Vec<DoubleDouble> {
    let weights = |kind: &RowKind| &chain.weights[kind.weights.clone()];
    let of_kind = |kind| DoubleDouble::probabilities(weights(kind), &kind.total);
    chain.kinds.iter().flat_map(of_kind).collect()
}

/// A sum has at most a term for each move, and a term is a product of a rounded probability.
pub fn roundings_a_pass(chain: &Chain) -> f64 {
    chain.size() as f64 + 2.0
}

/// The mass of 1 on the start.
pub fn at_start(chain: &Chain) -> Mass {
    (0..chain.len()).map(|state| f64::from(state == chain.start).into()).collect()
}

/// One round, in double-doubles.
pub fn pass(
    chain: &Chain,
    direction: Direction,
    mass: &[DoubleDouble],
    context: &Context,
) -> Result<Pass> {
    let probabilities = probabilities(chain);
    let mut onward = vec![DoubleDouble::ZERO; chain.len()];
    let mut absorbing = vec![DoubleDouble::ZERO; chain.absorbing];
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
    let beginning = (0..chain.len()).filter(|&state| chain.begins_round(state));
    let rounds = beginning.map(|state| mass[state]).sum();
    let roundings = roundings_a_pass(chain);
    Ok(Pass { onward, absorbing, rounds, squares: rounds, length: 1.0, roundings })
}

/// The states, in runs that take some milliseconds each.
fn batches(chain: &Chain) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> + use<> {
    let len = chain.len();
    let batch = BETWEEN_CHECKS.div_ceil(chain.size().div_ceil(len));
    (0..len).step_by(batch).map(move |first| first..len.min(first + batch))
}
