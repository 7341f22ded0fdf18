//! Answers in words, which become part of a table's description.

mod findings;
mod game;
pub mod grid;
mod record;
mod rules;
mod shortfall;
mod subject;
mod summary;
mod theory;

pub use self::findings::{Counterexample, Finding, findings};
pub use self::game::{about_play, as_typed, caption, caption_of_constants};
pub use self::game::{clauses, constants, heading, sentences, shortened};
pub use self::record::{moments, record};
pub use self::rules::{outcomes, rules};
pub use self::shortfall::shortfall;
pub use self::subject::Subject;
pub use self::summary::summarize;
pub use self::theory::{reach, why_no_path};
use crate::number::decimal::{self, grouped};
use crate::number::fraction::Fraction;

/// A count with its noun, as `1 game` or `1,000 games`.
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A confidence as it was typed, such as `95%`.
pub fn percent(level: &Fraction) -> String {
    decimal::as_typed(&level.0, true).unwrap_or_else(|| level.to_string())
}

fn can_win(player: &str, can: bool) -> String {
    format!("{player} {} win", if can { "can" } else { "cannot" })
}
