//! The values of a game's parameters, each known by its place.

use crate::number::exact::Number;

pub const A: usize = 0;
pub const B: usize = 1;
pub const M: usize = 2;
pub const N: usize = 3;
pub const P: usize = 4;
pub const PLAYERS: usize = 5;
pub const GAMES: usize = 6;
pub const SEED: usize = 7;
/// The names of those above, which are also those of their options. The user's own come after them.
pub const BUILT_IN: [&str; 8] = ["a", "b", "m", "n", "p", "players", "games", "seed"];

/// A value for each parameter that the game has.
pub type Point = Vec<Option<Number>>;
