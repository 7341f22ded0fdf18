//! Breadth-first search of the positions, at one bit for each member of the subgroup.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;

use super::grid::{Grid, Position, START, Subgroup, winner};
use super::survey::Survey;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{CoinGame, Model, Outcome, Player};

/// A set of this many bits takes 250 MB, and a search of it about a minute.
const MAX_POSITIONS: u64 = 2_000_000_000;
/// Positions between two reports of progress.
const REPORT_EVERY: u64 = 1 << 18;

/// A set of members of a game's subgroup.
#[derive(Clone)]
pub struct Positions {
    group: Subgroup,
    members: FixedBitSet,
}

impl Positions {
    /// An empty set, if there is memory for this many `sets` of its size.
    pub fn new(grid: &Grid, sets: u64, context: &Context) -> Result<Self> {
        let group = Subgroup::of(grid);
        if group.size() > MAX_POSITIONS {
            return Err(Error::too_large(format!(
                "a search holds 2*10^9 positions, and this game has {}; choose smaller `m` and `n`",
                group.size()
            )));
        }
        context.reserve(group.size() / 8 * sets)?;
        Ok(Self { group, members: FixedBitSet::with_capacity(group.size() as usize) })
    }

    /// Adds a member of the subgroup, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, position: Position) -> bool {
        !self.members.put(self.group.index(position))
    }

    pub fn contains(&self, position: Position) -> bool {
        self.group.contains(position) && self.members[self.group.index(position)]
    }

    /// The members, in order of x and then y.
    pub fn iter(&self) -> impl Iterator<Item = Position> {
        self.members.ones().map(|index| self.group.member(index))
    }
}

/// Calls `visit` with each position that play can land on, nearest first, and the index of the
/// move that lands there. Gives those found by the time that `visit` breaks off.
pub fn search(
    grid: &Grid,
    context: &Context,
    mut visit: impl FnMut(Position, usize) -> ControlFlow<()>,
) -> Result<Positions> {
    let mut landed = Positions::new(grid, 1, context)?;
    let (mut level, mut next_level) = (vec![START], Vec::new());
    let (mut done, mut reported) = (0, 0);
    while !level.is_empty() {
        done += level.len() as u64;
        for from in level.drain(..) {
            for (index, &step) in grid.moves.iter().enumerate() {
                let position = grid.after(from, step);
                if landed.insert(position) {
                    if visit(position, index).is_break() {
                        return Ok(landed);
                    }
                    if winner(position).is_none() {
                        next_level.push(position);
                    }
                }
            }
        }
        std::mem::swap(&mut level, &mut next_level);
        if done >= reported + REPORT_EVERY {
            context.report(done as f64 / landed.group.size() as f64)?;
            reported = done;
        }
    }
    Ok(landed)
}

impl CoinGame {
    /// Whether some sequence of tosses wins for `player`, under any rules.
    pub(crate) fn can_win(&self, player: Player, context: &Context) -> Result<bool> {
        if Survey::is_quick(self) {
            let survey = self.survey(context)?;
            return Ok([survey.alice_can_win, survey.bob_can_win][player.index()]);
        }
        let (model, grid) = (Model::from(*self), Grid::of(self));
        if model.tracks[0].modulus.is_none() || self.p.is_certain() {
            // The player's best move, or the only one, is repeated to the end.
            let end = |&(x, y): &Position| model.outcome(model.repeating(&[x.into(), y.into()])?.1);
            return Ok(grid.moves.iter().any(|step| end(step) == Some(Outcome::Win(player))));
        }
        let mut found = false;
        search(&grid, context, |position, _| {
            found = winner(position) == Some(player);
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SolveOptions;
    use crate::testing::small_games;

    #[test]
    fn a_player_can_win_exactly_when_the_fraction_is_positive() {
        for game in small_games(9, &["1/2", "0", "1"]) {
            let odds = Model::from(game).solve(&SolveOptions::default().exact()).unwrap();
            for (&player, probability) in Player::ALL.iter().zip(odds.wins) {
                let found = game.can_win(player, &Context::default()).unwrap();
                assert_eq!(found, !probability.exact.unwrap().is_zero(), "{game}");
            }
        }
    }
}
