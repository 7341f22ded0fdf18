//! Odds of probabilistic chip-collecting games: exact, bounded and simulated.
//!
//! A [`Game`] is any game of pure chance: a coin, dice, joint moves, [`Rules`] as text, or a
//! [`Process`] of your own. In the paper's game a coin decides whether Alice collects `a` chips and
//! Bob `b`, or the reverse. Alice wins on a multiple of `m`, and Bob on a multiple of `n`.
//!
//! ```
//! use chipgame::{Game, SimulateOptions, SolveOptions};
//!
//! let game = Game::new(2, 5, 11, 11)?;
//! let alice = &game.solve(&SolveOptions::default())?.wins[0];
//! assert_eq!(alice.exact, Some("263147325727/524679394454".parse()?));
//! let played = game.simulate(&SimulateOptions::default().seed(1))?;
//! assert!((played.wins[0].games as f64 / 1e6 - alice.bounds.value).abs() < 0.002);
//! # Ok::<(), chipgame::Error>(())
//! ```
//!
//! The questions are its methods. Each list in a result follows the order of [`Game::outcomes`].
//!
//! | method | answers |
//! | --- | --- |
//! | [`Game::solve`] | the odds from the Markov chain, as fractions or with proven bounds |
//! | [`Game::simulate`], [`Game::play`] | the odds from played games, and one game round by round |
//! | [`Game::compare`] | whether those two and the paper's theorem agree |
//! | [`Game::lengths`] | who wins in which round |
//! | [`Game::endings`], [`Game::positions`] | where play ends, and the odds from each position |
//! | [`Game::matrix`] | the transition matrix |
//! | [`Game::formulas`] | the odds as rational functions of the coin's bias |
//! | [`Game::reach`], [`Game::route`] | which positions of the paper's game can occur, and how |
//!
//! | module | holds |
//! | --- | --- |
//! | [`results`] | the parts of those answers |
//! | [`theory`] | the paper's statements, checked up to a size |
//! | [`study`] | every command of the command line, from options by name to typed rows |
//! | [`report`] | those rows as text, JSON, CSV, LaTeX or Typst; figures; chains for other tools |
//!
//! The library prints nothing; long work reports to a [`Progress`] callback. With
//! `default-features = false` it builds without the command line and its dependencies.

mod clock;
mod compare;
mod context;
mod error;
mod export;
mod expr;
mod format;
mod game;
mod graph;
mod lexer;
mod model;
mod number;
mod process;
mod progress;
mod query;
mod rules;
mod sequences;
mod shard;
mod simd;
mod simulate;
mod solve;
mod table;
#[cfg(test)]
mod testing;

// Public only so that the binary and the Python package can call it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod report;
pub mod study;
pub mod theory;

#[cfg(target_family = "wasm")]
pub use clock::CLOCK;
pub use compare::Comparison;
pub use context::Context;
pub use error::{Error, ErrorKind, Result};
pub use game::Game;
pub use model::{Bias, Coins, DiceBuilder, Die, GameBuilder, Goal, Outcome, Player, Ties};
pub use number::fraction::Fraction;
pub use process::{Moves, Process};
pub use progress::Progress;
pub use rules::Rules;
pub use simulate::{SimulateOptions, Simulation};
pub use solve::{LengthOptions, Method, Solution, SolveOptions};

/// The types that are only met within answers.
pub mod results {
    pub use crate::graph::Matrix;
    pub use crate::number::estimate::Estimate;
    pub use crate::number::formula::Formula;
    pub use crate::simulate::{Count, Turn};
    pub use crate::solve::{
        Formulas, LastPosition, Plan, Positions, Quantity, Round, Stop, Unexplored,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
