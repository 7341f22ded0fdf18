//! Odds of probabilistic chip-collecting games: exact, bounded and simulated.
//!
//! A coin decides whether Alice collects `a` chips and Bob `b`, or the reverse. Alice wins on a
//! multiple of `m`, and Bob on a multiple of `n`. A [`Game`] also covers the relatives with a coin
//! each, and with a race to the targets.
//!
//! ```
//! use chipgame::{Game, SimulateOptions, SolveOptions, simulate, solve};
//!
//! let game = Game::new(2, 5, 11, 11)?;
//! let solved = solve(&game, &SolveOptions::default())?;
//! let played = simulate(&game, &SimulateOptions::default().seed(1))?;
//! assert!((played.alice.value - solved.alice.value).abs() < 0.002);
//! assert_eq!(solved.exact.unwrap().alice.to_string(), "263147325727/524679394454");
//! # Ok::<(), chipgame::Error>(())
//! ```
//!
//! | function | answers |
//! | --- | --- |
//! | [`solve`] | the odds from the Markov chain, as fractions or with proven bounds |
//! | [`simulate`] | the odds from played games |
//! | [`compare`] | whether those two and the paper's theorem agree |
//! | [`lengths`] | who wins in which round |
//! | [`formula`] | the odds as rational functions of the coin's bias |
//! | [`reach`], [`route`] | which positions can occur, and how |
//! | [`verify`] | whether the paper's statements hold up to a size |
//!
//! For more than a coin:
//!
//! | item | is |
//! | --- | --- |
//! | [`Model`] | a game with dice or joint moves, for one to six players, with those questions as methods |
//! | [`Rules`], [`Process`] | any game of pure chance, as text or as a type of your own; each gives a [`CustomGame`] |
//! | [`study`] | every command of the command line, from options by name to typed rows |
//! | [`report`] | those rows as text, JSON, CSV, LaTeX or Typst; figures; chains for other tools |
//!
//! The library prints nothing; long work reports to a [`Progress`] callback. With
//! `default-features = false` it builds without the command line and its dependencies.

mod any_game;
mod compare;
mod context;
mod error;
mod expr;
mod format;
mod graph;
mod laws;
mod model;
mod number;
mod plot;
mod process;
mod progress;
mod rules;
mod shard;
mod simd;
mod simulate;
mod solve;
#[cfg(test)]
mod testing;
mod theory;

// Public only so that the binary and the Python package can call it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod report;
pub mod study;

pub use compare::*;
pub use context::Context;
pub use error::{Error, ErrorKind, Result};
pub use graph::Matrix;
pub use model::*;
pub use model::{CoinGame as Game, CoinGameBuilder as GameBuilder};
pub use number::estimate::Estimate;
pub use number::fraction::Fraction;
pub use process::{CustomGame, Moves, Process};
pub use progress::Progress;
pub use rules::Rules;
pub use simulate::*;
pub use solve::*;
pub use theory::*;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
