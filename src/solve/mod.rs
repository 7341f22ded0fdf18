//! Odds from the absorbing Markov chain: exact fractions, or proven bounds.
//!
//! Each folder imports only from those after it here.
//!
//! | folder | job |
//! | --- | --- |
//! | `queries` | the questions: odds, lengths, endings, positions and formulas |
//! | `walks` | methods for one coin and for independent players, which need no joint chain |
//! | `problem` | a built-in game's features, and its joint chain |
//! | `chain` | methods for any chain |
//! | `choose` | offers, their order, and the loop that runs them |
//! | `numeric` | pairs of doubles, residuals and primes |

mod aim;
mod chain;
mod choose;
mod formula;
mod method;
pub(crate) mod numeric;
mod odds;
mod options;
mod problem;
mod queries;
mod refusal;
mod solution;
#[cfg(test)]
mod tests;
mod walks;

pub use self::choose::Plan;
pub use self::formula::Formula;
pub use self::method::Method;
pub use self::odds::{Odds, Quantity, Unexplored};
pub use self::options::SolveOptions;
pub use self::queries::{
    Formulas, LastPosition, LengthOptions, OddsFormulas, Positions, Round, RoundOdds, formula,
    lengths,
};
pub use self::solution::{Fractions, Solution};
use crate::error::Result;
use crate::model::CoinGame;
use crate::model::Model;

/// Solves a coin game's absorbing Markov chain.
///
/// ```
/// use chipgame::{Game, SolveOptions, solve};
///
/// let small = solve(&Game::new(1, 2, 7, 7)?, &SolveOptions::default())?;
/// assert_eq!(small.exact.unwrap().alice.to_string(), "127/250");
///
/// let large = solve(&Game::new(2, 5, 1009, 1009)?, &SolveOptions::default())?;
/// assert!(large.exact.is_none() && large.alice.width() < 2e-12);
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn solve(game: &CoinGame, options: &SolveOptions) -> Result<Solution> {
    Model::from(game).solve(options).map(Solution::of)
}
