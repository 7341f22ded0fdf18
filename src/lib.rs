//! x
mod arithmetic;
mod chain;
mod compare;
mod error;
mod estimate;
mod fraction;
mod game;
mod progress;
mod shard;
mod simd;
mod simulate;
mod solve;
#[cfg(feature = "cli")]
mod study;
#[cfg(test)]
mod testing;
mod theory;

pub use compare::{Comparison, compare};
pub use error::{Error, ErrorKind, Result};
pub use estimate::Estimate;
pub use fraction::Fraction;
pub use game::{Bias, Coins, Game, GameBuilder, Goal};
pub use progress::Progress;
pub use simulate::{SimulateOptions, Simulation, simulate};
pub use solve::{
    Formula, Formulas, Fractions, LengthOptions, Method, Round, Solution, SolveOptions, formula,
    lengths, solve,
};
pub use theory::{Reach, Route, Statement, Verdict, VerifyOptions, reach, route, verify};
