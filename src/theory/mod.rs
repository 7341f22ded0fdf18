//! Which positions can occur, and what the paper says about them.

mod grid;
mod reach;
mod search;
mod statements;
mod survey;
mod verify;

pub use reach::{Reach, Route};
pub use statements::Statement;
pub(crate) use statements::{Condition, conditions_for_all_reachable, conditions_for_bob_to_lose};
pub(crate) use survey::Survey;
pub use verify::{Verdict, VerifyOptions, verify};
