//! One walk's distribution over its cells, as forward propagation sees it.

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
    /// The relative error of `mass`.
    pub error_of_mass: f64,
    /// The modelled time so far.
    pub seconds: f64,
}

/// Rounds to play at once: up to round `end`, by when up to `may_trim` in all may have been dropped.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub end: u64,
    pub may_trim: f64,
}

pub trait Window: Send {
    fn advance(&mut self, to: Stretch, wins: &mut Vec<Win>, context: &Context) -> Result<Status>;

    /// The first cell in play, and the mass in each from there on.
    fn cells(&self) -> (u64, Box<dyn Iterator<Item = f64> + '_>);

    /// The rounds ahead that are best taken in one stretch, as nobody can finish in them, and
    /// that take at most about these seconds.
    fn quiet_rounds(&self, _seconds: f64) -> u64 {
        0
    }
}

/// Drops up to `allowance` from the two tails, but keeps a cell. Gives the number of cells that were
/// dropped from the front, and the mass that was dropped in all.
pub fn trim<M: Real>(cells: &mut Vec<M>, allowance: f64) -> (u64, f64) {
    let droppable = |cells: &mut dyn Iterator<Item = &M>| {
        let (mut dropped, mut count) = (0.0, 0);
        for &cell in cells {
            if dropped + cell.into() > allowance / 2.0 {
                break;
            }
            (dropped, count) = (dropped + cell.into(), count + 1);
        }
        (count, dropped)
    };
    let (above, high) = droppable(&mut cells[1..].iter().rev());
    cells.truncate(cells.len() - above);
    let (below, low) = droppable(&mut cells[..cells.len() - 1].iter());
    cells.drain(..below);
    (below as u64, low + high)
}
