//! One walk's distribution over its cells, as forward propagation sees it.

use std::ops::Range;

use crate::context::Context;
use crate::error::Result;
use crate::model::Finishers;
use crate::solve::numeric::double_double::Real;

/// Mass that lands on winning cells in one round.
#[derive(Clone, Copy, Debug)]
pub struct Win {
    pub round: u64,
    pub finishers: Finishers,
    pub mass: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    /// The mass in play.
    pub mass: f64,
    /// The mass dropped from the tails.
    pub trimmed: f64,
    /// The sum of the absolute errors, which only k-step convolutions make.
    pub absolute_error: f64,
    /// The relative error of every cell and every `Win` so far.
    pub error_of_wins: f64,
    /// The further relative error of `mass`.
    pub error_of_sum: f64,
    /// The modelled time so far.
    pub seconds: f64,
}

pub trait Window: Send {
    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    fn advance(
        &mut self,
        end: u64,
        may_trim: f64,
        wins: &mut Vec<Win>,
        context: &Context,
    ) -> Result<()>;

    fn status(&self) -> Status;

    /// The first cell in play, and the mass in each from there on.
    fn cells(&self) -> (u64, Box<dyn Iterator<Item = f64> + '_>);

    /// The rounds ahead that are best taken in one stretch, as nobody can finish in them, and
    /// that take at most about these seconds.
    fn quiet_rounds(&self, _seconds: f64) -> u64 {
        0
    }
}

/// The cells that stay, at least one, when up to `allowance` is dropped from the two tails; and
/// the mass that is dropped.
pub fn kept<M: Real>(cells: &[M], allowance: f64) -> (Range<usize>, f64) {
    let droppable = |cells: &mut dyn Iterator<Item = &M>| {
        let (mut dropped, mut count) = (0.0, 0);
        for cell in cells {
            if dropped + cell.nearest() > allowance / 2.0 {
                break;
            }
            (dropped, count) = (dropped + cell.nearest(), count + 1);
        }
        (count, dropped)
    };
    let (above, high) = droppable(&mut cells[1..].iter().rev());
    let (below, low) = droppable(&mut cells[..cells.len() - above - 1].iter());
    (below..cells.len() - above, low + high)
}
