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
//! | `choose` | candidates, their order, and the loop that runs them |
//! | `numeric` | double-doubles, residuals and primes |

mod accuracy;
mod chain;
mod choose;
mod method;
pub(crate) mod numeric;

mod options;
mod problem;
mod queries;
mod refusal;
mod solution;
#[cfg(test)]
mod tests;
mod walks;

pub use self::choose::Plan;
pub use self::method::Method;
pub use self::options::SolveOptions;
pub use self::queries::{FormulaRows, Formulas, LastPosition, LengthOptions, Positions, Round};
pub(crate) use self::queries::{GameInP, Moments, monomials};
pub use self::solution::{Quantity, Solution, Stop, Unexplored};
