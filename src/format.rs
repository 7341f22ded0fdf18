//! The formats of tables, and how a format is chosen by its name.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::error::Error;
use crate::table::Medium;

/// The program and its version, for the comment at the top of a file.
pub(crate) const MAKER: &str = concat!("chipgame ", env!("CARGO_PKG_VERSION"));

/// A text format for tables and single results.
///
/// It is read from its name or from a file ending, in either case: `latex`, `tex` or `TEX`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumMessage, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Self::unknown)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns for a terminal.
    #[default]
    #[strum(to_string = "text", serialize = "txt")]
    Text,
    /// An array of objects, or one object.
    Json,
    /// Comma-separated values under a line of names.
    Csv,
    /// A table as GitHub and Pandoc read it.
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    /// A table that needs `booktabs`, and `longtable` if it fills more than a page.
    #[strum(to_string = "latex", serialize = "tex")]
    Latex,
    /// A table that needs no package.
    #[strum(to_string = "typst", serialize = "typ")]
    Typst,
}

/// A small set of choices. Each has a name, and perhaps other spellings that come before it. The
/// first spelling is the usual ending of its files.
pub(crate) trait Choice:
    Copy + PartialEq + fmt::Display + FromStr<Err = Error> + EnumMessage + VariantArray
{
    /// The setting that makes the choice.
    const SETTING: &str = "format";

    fn unknown(_name: &str) -> Error {
        let names = Self::VARIANTS.iter().join(", ");
        Error::invalid(format!("`{}` must be one of {names}", Self::SETTING))
    }

    fn by_ending(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

impl Choice for Format {}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = Self::VARIANTS;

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
