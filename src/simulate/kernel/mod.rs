//! Plays one chunk of a built-in game on vector lanes.
//!
//! `general` plays any game: `positions` moves the players and `counter` counts. `coin` reads the
//! same tosses, and is three times as fast, but neither cuts games off nor counts each length.

pub mod coin;
mod counter;
pub mod general;
mod positions;
mod totals;
