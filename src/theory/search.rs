//! Breadth-first search of the positions, at one bit for each member of the subgroup.

use std::ops::ControlFlow;

use crate::error::{Error, Result};
use crate::game::{Game, Goal, Player, Position, START, Subgroup};
use crate::progress::Progress;

/// A set of this many bits takes 250 MB, and a search of it about a minute.
pub const MAX_POSITIONS: u64 = 2_000_000_000;
/// Positions between two reports of progress.
const REPORT_EVERY: u64 = 1 << 20;

/// A set of members of a game's subgroup.
#[derive(Clone)]
pub struct Positions {
    pub group: Subgroup,
    words: Vec<u64>,
}

impl Positions {
    pub fn new(game: &Game) -> Result<Self> {
        let group = Subgroup::of(game);
        if group.size() > MAX_POSITIONS {
            return Err(Error::too_large(format!(
                "a search holds 2*10^9 positions, and this game has {}; choose smaller -m and -n",
                group.size()
            )));
        }
        Ok(Self { group, words: vec![0; group.size().div_ceil(64) as usize] })
    }

    /// Adds a member of the subgroup, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, position: Position) -> bool {
        let index = self.group.index(position);
        let (word, bit) = (&mut self.words[index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn contains(&self, position: Position) -> bool {
        let index = self.group.index(position);
        self.group.contains(position) && self.words[index / 64] >> (index % 64) & 1 == 1
    }
}

/// Calls `visit` with each position that play can land on, nearest first, and the index of the
/// move that lands there. Gives those found by the time that `visit` breaks off.
pub fn search(
    game: &Game,
    progress: &Progress,
    mut visit: impl FnMut(Position, usize) -> ControlFlow<()>,
) -> Result<Positions> {
    let (mut landed, moves) = (Positions::new(game)?, game.moves());
    let (mut level, mut next_level) = (vec![START], Vec::new());
    let (mut done, mut reported) = (0, 0);
    while !level.is_empty() {
        done += level.len() as u64;
        for from in level.drain(..) {
            for (index, &step) in moves.iter().enumerate() {
                let position = game.after(from, step);
                if landed.insert(position) {
                    if visit(position, index).is_break() {
                        return Ok(landed);
                    }
                    if game.winner(position).is_none() {
                        next_level.push(position);
                    }
                }
            }
        }
        std::mem::swap(&mut level, &mut next_level);
        if done >= reported + REPORT_EVERY {
            progress.report(done as f64 / landed.group.size() as f64)?;
            reported = done;
        }
    }
    Ok(landed)
}

/// Whether some sequence of tosses wins for `player`, under any rules.
pub fn can_win(game: &Game, player: Player, progress: &Progress) -> Result<bool> {
    if game.goal() == Goal::AtLeast || game.p().is_certain() {
        // The player's best move, or the only one, is repeated to the end.
        let outcomes = game.moves().into_iter().filter_map(|step| game.outcome_repeating(step));
        return Ok(outcomes.into_iter().any(|(winner, _)| winner == player));
    }
    let mut found = false;
    search(game, progress, |position, _| {
        found = game.winner(position) == Some(player);
        if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::small_games;
    use crate::{SolveOptions, solve};

    #[test]
    fn a_player_can_win_exactly_when_the_fraction_is_positive() {
        for game in small_games(9, &["1/2", "0", "1"]) {
            let odds = solve(&game, &SolveOptions::default().exact()).unwrap().exact.unwrap();
            for (player, chance) in [(Player::Alice, odds.alice), (Player::Bob, odds.bob)] {
                let found = can_win(&game, player, &Progress::default()).unwrap();
                assert_eq!(found, !chance.is_zero(), "{game}");
            }
        }
    }
}
