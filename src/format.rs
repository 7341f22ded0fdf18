//! The formats of tables, and how a format is chosen by its name.

use std::path::Path;

use crate::error::{Error, Result};
use crate::table::Medium;

/// The program and its version, for the comment at the top of a file.
pub(crate) const MAKER: &str = concat!("chipgame ", env!("CARGO_PKG_VERSION"));

/// A text format for tables and single results.
///
/// It is read from its name or from a file ending, in either case: `latex`, `tex` or `TEX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns for a terminal.
    #[default]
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

/// Makes an enum a [`Choice`] of this setting, which is parsed and printed by its spellings.
macro_rules! choice {
    ($name:ident, $setting:literal, $($variant:ident => $spellings:expr,)*) => {
        impl $crate::format::Choice for $name {
            const SETTING: &str = $setting;
            const CHOICES: &[Self] = &[$(Self::$variant),*];

            fn spellings(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &$spellings,)*
                }
            }
        }

        impl $name {
            /// The one that a file's ending names, if any.
            pub fn of_file(path: impl AsRef<std::path::Path>) -> Option<Self> {
                $crate::format::Choice::by_ending(path.as_ref())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::format::Choice::named(text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::format::Choice::spellings(*self)[0])
            }
        }
    };
}
pub(crate) use choice;

choice! { Format, "format",
    Text => ["text", "txt"],
    Json => ["json"],
    Csv => ["csv"],
    Markdown => ["markdown", "md"],
    Latex => ["latex", "tex"],
    Typst => ["typst", "typ"],
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = Self::CHOICES;

    pub(crate) fn medium(self) -> Medium {
        match self {
            Self::Json => Medium::Doubles,
            Self::Csv => Medium::Spreadsheet,
            Self::Text | Self::Markdown | Self::Latex | Self::Typst => Medium::People,
        }
    }

    /// Whether programs read it, so that a name must always mean the same.
    pub(crate) fn is_data(self) -> bool {
        self.medium() != Medium::People
    }

    /// Whether it is typeset on a page.
    pub(crate) fn is_typeset(self) -> bool {
        matches!(self, Self::Latex | Self::Typst)
    }
}
