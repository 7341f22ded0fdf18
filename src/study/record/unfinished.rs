//! Whether a proportion still means something when games were cut off.

use super::Record;
use super::values::per_game;
use crate::error::{ErrorKind, Result};
use crate::number::value::Value;
use crate::solve::{LengthOptions, SolveOptions};

/// The search of `rules` for a proof that play never ends goes no further, so that it stays quick.
const MOST_POSITIONS: u64 = 20_000;
/// Cut-off games are taken never to end if fewer than this many of them are expected to.
const FEW_GAMES: f64 = 0.1;

impl Record<'_> {
    /// The proportion of all games that `count` is. It is undefined if games that the default limit
    /// cut off could move it by more than its sampling error.
    pub fn proportion(&mut self, count: u64) -> Result<Value> {
        let simulation = self.simulation()?.clone();
        let sampling_error = simulation.proportion_of(count).width() / 2.0;
        let could_move = simulation.unfinished as f64 > sampling_error * simulation.games as f64;
        let is_undefined = could_move
            && self.session.query.simulator.max_rounds.is_none()
            && !self.cut_games_never_end()?;
        Ok(if is_undefined { Value::Null } else { per_game(count, &simulation) })
    }

    pub(super) fn cut_games_never_end(&mut self) -> Result<bool> {
        let simulation = self.simulation()?.clone();
        if self.cut_games_are_endless.is_none() {
            let late = FEW_GAMES / simulation.games as f64;
            self.cut_games_are_endless =
                Some(match self.seldom_ends_after(simulation.max_rounds.unwrap_or(0), late) {
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    proven => proven.unwrap_or(false),
                });
        }
        Ok(self.cut_games_are_endless == Some(true))
    }

    /// Whether the probability of an end after these rounds is proven to be below `late`. The solver
    /// thus decides whether a proportion is shown, and never what it is.
    fn seldom_ends_after(&self, rounds: u64, late: f64) -> Result<bool> {
        let (game, context) = (self.case.game()?, self.session.context.quiet());
        if game.model().is_some_and(|model| !model.may_never_end()) {
            return Ok(false);
        }
        let options = SolveOptions::default().float().max_positions(MOST_POSITIONS);
        let solution = game.solve(&options.context(context.clone()))?;
        if solution.never.bounds.lower == 0.0
            || solution.unexplored.is_some_and(|rest| rest.chance.upper > late)
        {
            return Ok(false);
        }
        for round in game.lengths(rounds, &LengthOptions::default().float().context(context))? {
            if 1.0 - solution.never.bounds.lower - round?.ended.bounds.lower < late {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
