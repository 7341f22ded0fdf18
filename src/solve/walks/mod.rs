//! Methods for games that are walks: one shared coin, or independent players.
//!
//! Independent players are never put on a joint chain. Each walk says when its player finishes,
//! and a set of players ends the game in a round if they finish in it and all the others later.

pub mod count;
mod cycles;
pub mod front;
mod laps;
pub mod offers;
mod recurrence;
mod repeating;
mod spread;
mod waiting;

use crate::model::Finishers;

/// Sets `sets` to each set of independent players with the chance that just they finish in a
/// round, and the rest later. The empty set comes first. A player is given with the chance of
/// finishing in that round, unless that is 0, and of finishing later.
fn finishing_sets<'a, T: Clone + 'a>(
    sets: &mut Vec<(Finishers, T)>,
    one: T,
    players: impl Iterator<Item = (usize, Option<&'a T>, &'a T)>,
    times: impl Fn(&T, &T) -> T,
) {
    sets.clear();
    sets.push((Finishers(0), one));
    for (player, now, later) in players {
        for index in 0..sets.len() {
            let (Finishers(others), chance) = &sets[index];
            let with =
                now.map(|now| (Finishers(others | Finishers::only(player).0), times(chance, now)));
            sets[index].1 = times(chance, later);
            sets.extend(with);
        }
    }
}
