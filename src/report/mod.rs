//! Answers as text, data, tables for print, figures and exported chains. It computes no odds.
//!
//! [`write()`] and [`stream`] take what [`study`](crate::study) found, and a [`Document`] that says
//! in which [`Format`].

pub(crate) mod cell;
pub(crate) mod export;
pub(crate) mod figure;
mod formula;
pub(crate) mod grid;
pub(crate) mod markup;
mod phrases;
mod prism;
pub(crate) mod prose;
mod record;
mod shortest;
mod stored;
mod summary;
pub(crate) mod whole_file;

pub use self::export::{Export, Language};
pub use self::figure::{Figure, Picture};
pub use self::markup::Document;
pub use self::prose::rules;
#[cfg(feature = "cli")]
pub(crate) use self::record::stream_new_notes;
pub use self::record::{stream, write};
pub use self::stored::{restore, store};
pub use crate::format::Format;
use crate::number::decimal;
use crate::number::decimal::grouped;
use crate::number::fraction::Fraction;

/// The program and its version, for the comment at the top of a file.
const MAKER: &str = concat!("chipgame ", env!("CARGO_PKG_VERSION"));

/// A count with its noun, as `1 game` or `1,000 games`.
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A confidence as it was typed, such as `95%`.
pub(crate) fn percent(share: &Fraction) -> String {
    decimal::as_typed(&share.0, true).unwrap_or_else(|| share.to_string())
}
