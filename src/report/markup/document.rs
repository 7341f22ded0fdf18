//! What surrounds a table.

use crate::error::{Error, Result};
use crate::format::Format;
use crate::table::Medium;

/// How a table is written. Start from [`Document::new`], and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The format.
    pub format: Format,
    /// The caption. JSON and CSV have none.
    pub caption: Option<String>,
    /// The name by which LaTeX or Typst refers to the table, such as `tab:odds`.
    pub label: Option<String>,
    /// Whether LaTeX and Typst get a whole document, and not a part to include.
    pub standalone: bool,
    /// Whether the caption and the names given with `as` are markup, and not plain text. Nothing is
    /// added to such a caption.
    pub raw: bool,
    /// Whether LaTeX and Typst get only the table, with no float or caption around it.
    pub bare: bool,
    /// Whether CSV has decimals in place of fractions and limits.
    pub numeric: bool,
    /// What made the table, for the comment at the top of LaTeX and Typst.
    pub command: String,
    /// A sentence that follows the caption in print. Variables stand between dollar signs.
    pub(crate) about: String,
    /// Whether the one row stands by itself, and not in a list.
    pub(crate) is_record: bool,
    /// Whether someone watches the rows arrive, so that they must not wait for later ones.
    pub(crate) is_watched: bool,
    /// How the front end writes a setting in a sentence, if not in backticks.
    pub(crate) spell: Option<fn(&str, Option<&str>) -> String>,
}

impl Document {
    /// A table in this format, with no caption.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// Refuses settings that contradict each other, or that the format cannot follow.
    pub(crate) fn check(&self) -> Result<()> {
        // A label is a name in LaTeX and Typst, where it cannot be escaped.
        let is_name = |label: &String| {
            label.starts_with(|c: char| c.is_ascii_alphanumeric())
                && label.chars().all(|c| c.is_ascii_alphanumeric() || ":.-_".contains(c))
        };
        let fault = if !self.label.as_ref().is_none_or(is_name) {
            "`label`: use letters, digits and : . - _ as in tab:odds"
        } else if self.numeric && self.format.medium() != Medium::Spreadsheet {
            "`numeric` is for CSV; add `format=csv`, or leave it out"
        } else if self.bare && !self.format.is_typeset() {
            "`bare` is for LaTeX and Typst; add `format=latex`, or leave it out"
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}
