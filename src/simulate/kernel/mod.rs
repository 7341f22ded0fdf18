//! Plays one chunk of a built-in game on vector lanes.
//!
//! `general` plays any game: `positions` moves the players and `counter` counts. `coin` reads the
//! same tosses, and is several times as fast, but neither cuts games off nor counts each length.

pub mod coin;
mod counter;
pub mod general;
mod positions;
mod totals;

use super::random::Stream;
use super::run::Report;

/// Some games, and where they get their draws.
pub struct Chunk<'a> {
    pub games: u64,
    pub stream: Stream,
    pub report: Report<'a>,
}
