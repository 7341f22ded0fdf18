//! Guesses from nalgebra's LU decomposition of `I - Q`.
//!
//! A large matrix is factored a block of states at a time, so that the work can be stopped. The
//! diagonal outweighs the rest of its row, so no pivot need come from outside a block.
//! Time: cubic in the states. Memory: quadratic.

use std::ops::Range;

use nalgebra::{DMatrix, DVector, Dyn, LU};

use super::{Direction, Guesser, probabilities};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Chain, Successor};

/// LU takes about a second here, and other methods are far faster.
pub const MAX_STATES: usize = 3_000;
/// A block takes some tens of milliseconds in the largest matrix.
const BLOCK: usize = 64;
/// Measured times for the cube of the states, and for one state and move.
const SECONDS_A_CUBE: f64 = 1e-10;
const SECONDS_A_MOVE: f64 = 3e-8;

/// The seconds and the bytes.
pub fn cost(states: f64, moves: f64) -> (f64, f64) {
    let seconds = SECONDS_A_CUBE * states.powi(3) + SECONDS_A_MOVE * states * moves;
    (seconds, 8.0 * states * (states + moves))
}

pub struct Lu<'a> {
    chain: &'a Chain,
    /// The factors for the direction that was last asked for.
    factors: Option<(Direction, Factors)>,
}

struct Factors {
    /// Each block of the diagonal, less what the earlier ones pass through it.
    blocks: Vec<(Range<usize>, LU<f64, Dyn, Dyn>)>,
    /// The multipliers below those blocks, and to their right the rows divided by them.
    rest: DMatrix<f64>,
}

impl<'a> Lu<'a> {
    pub fn new(chain: &'a Chain) -> Self {
        Self { chain, factors: None }
    }
}

impl Factors {
    fn of(chain: &Chain, direction: Direction, context: &Context) -> Result<Self> {
        let (len, probabilities) = (chain.len(), probabilities(chain));
        let (mut rest, mut blocks) = (DMatrix::<f64>::identity(len, len), Vec::new());
        for state in 0..len {
            for (successor, p) in chain.moves_with(state, &probabilities) {
                let Successor::Transient(next) = successor else { continue };
                let entry =
                    if direction == Direction::Forward { (next, state) } else { (state, next) };
                rest[entry] -= p.high;
            }
        }
        for first in (0..len).step_by(BLOCK) {
            let (own, later) = (first..len.min(first + BLOCK), len.min(first + BLOCK)..len);
            let lu = rest.view_range(own.clone(), own.clone()).into_owned().lu();
            if !later.is_empty() {
                let mut right = rest.view_range(own.clone(), later.clone()).into_owned();
                // A pivot that rounds to 0 spoils the guess, and the residual will say so.
                lu.solve_mut(&mut right);
                let below = rest.view_range(later.clone(), own.clone()).into_owned();
                rest.view_range_mut(later.clone(), later.clone()).gemm(-1.0, &below, &right, 1.0);
                rest.view_range_mut(own.clone(), later).copy_from(&right);
            }
            blocks.push((own, lu));
            context.report(1.0 - (1.0 - first as f64 / len as f64).powi(3))?;
        }
        Ok(Self { blocks, rest })
    }

    fn solve(&self, source: &[f64]) -> Vec<f64> {
        let (mut x, len) = (DVector::from_column_slice(source), source.len());
        for (own, lu) in &self.blocks {
            let (mut here, mut later) = x.rows_range_pair_mut(own.clone(), own.end..len);
            lu.solve_mut(&mut here);
            later.gemv(-1.0, &self.rest.view_range(own.end..len, own.clone()), &here, 1.0);
        }
        for (own, _) in self.blocks.iter().rev() {
            let (mut here, later) = x.rows_range_pair_mut(own.clone(), own.end..len);
            here.gemv(-1.0, &self.rest.view_range(own.clone(), own.end..len), &later, 1.0);
        }
        x.data.into()
    }
}

impl Guesser for Lu<'_> {
    fn guess(
        &mut self,
        direction: Direction,
        source: &[f64],
        _: f64,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let kept = self.factors.take().filter(|(own, _)| *own == direction);
        let factors =
            kept.map_or_else(|| Factors::of(self.chain, direction, context), |kept| Ok(kept.1))?;
        Ok(self.factors.insert((direction, factors)).1.solve(source))
    }
}
