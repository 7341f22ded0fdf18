//! The formats of tables, and how a format is chosen by its name.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::table::Medium;

/// The program and its version, for the comment at the top of a file.
pub(crate) const MAKER: &str = concat!("chipgame ", env!("CARGO_PKG_VERSION"));

/// A text format for tables and single results.
///
/// It is read from its name or from a file ending, in either case: `latex`, `tex` or `TEX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns for a terminal.
    Text,
    /// An array of objects, or one object.
    Json,
    /// Comma-separated values under a line of names.
    Csv,
    /// A table as GitHub and Pandoc read it.
    Markdown,
    /// A table that needs `booktabs`, and `longtable` if it fills more than a page.
    Latex,
    /// A table that needs no package.
    Typst,
}

/// A small set of choices, each with a name and perhaps other spellings, such as file endings.
pub(crate) trait Choice: Copy + 'static {
    /// The setting that makes the choice.
    const SETTING: &str;
    const CHOICES: &[Self];

    /// The name, and then the other spellings.
    fn spellings(self) -> &'static [&'static str];

    fn named(text: &str) -> Result<Self> {
        let is_meant = |choice: &Self| {
            choice.spellings().iter().any(|name| name.eq_ignore_ascii_case(text.trim()))
        };
        Self::CHOICES.iter().copied().find(is_meant).ok_or_else(|| {
            let names: Vec<_> = Self::CHOICES.iter().map(|choice| choice.spellings()[0]).collect();
            Error::invalid(format!("`{}` must be one of {}", Self::SETTING, names.join(", ")))
        })
    }

    fn by_ending(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?).ok()
    }
}

impl Choice for Format {
    const SETTING: &str = "format";
    const CHOICES: &[Self] = Self::ALL;

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["text", "txt"],
            Self::Json => &["json"],
            Self::Csv => &["csv"],
            Self::Markdown => &["markdown", "md"],
            Self::Latex => &["latex", "tex"],
            Self::Typst => &["typst", "typ"],
        }
    }
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] =
        &[Self::Text, Self::Json, Self::Csv, Self::Markdown, Self::Latex, Self::Typst];

    /// The format that a file's ending names, if any.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        Self::by_ending(path.as_ref())
    }

    pub(crate) fn medium(self) -> Medium {
        match self {
            Self::Json => Medium::Doubles,
            Self::Csv => Medium::Data,
            Self::Text | Self::Markdown | Self::Latex | Self::Typst => Medium::Print,
        }
    }

    /// Whether programs read it, so that a name must always mean the same.
    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Csv)
    }

    /// Whether it is typeset on a page.
    pub(crate) fn is_print(self) -> bool {
        matches!(self, Self::Latex | Self::Typst)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::named(text)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spellings()[0])
    }
}
