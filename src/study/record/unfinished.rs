//! Whether a proportion still means something when games were cut off.

use super::values::per_game;
use super::{Record, unless_cancelled};
use crate::error::Result;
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
        let is_default_limit = self.query.simulator.max_rounds.is_none();
        let is_undefined = could_move && is_default_limit && !self.cut_games_never_end()?;
        Ok(if is_undefined { Value::Null } else { per_game(count, &simulation) })
    }

    pub(super) fn cut_games_never_end(&mut self) -> Result<bool> {
        let simulation = self.simulation()?.clone();
        if self.cut_games_are_endless.is_none() {
            let late = FEW_GAMES / simulation.games as f64;
            let proven = self.seldom_ends_after(simulation.max_rounds.unwrap_or(0), late);
            self.cut_games_are_endless = Some(unless_cancelled(proven)? == Some(true));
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
        let never = solution.never.bounds.lower;
        if never == 0.0 || solution.unexplored.is_some_and(|rest| rest.chance.upper > late) {
            return Ok(false);
        }
        for round in game.lengths(rounds, &LengthOptions::default().float().context(context))? {
            if 1.0 - never - round?.ended.bounds.lower < late {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
