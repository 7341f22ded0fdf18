//! Tables for a page. They are laid out once, here; LaTeX and Typst supply only their syntax.
//!
//! Neither program stops when a table leaves the page, so nothing is assumed: a table is
//! measured, then wrapped or split until it fits, and the longest numbers follow it as running text.

pub(crate) mod caption;
mod cells;
mod fit;
mod latex;
pub(crate) mod latex_text;
mod math;
mod measure;
pub(crate) mod prose;
mod table;
mod typst;

pub(super) use self::table::Printer;
use super::{Alignment, Cell, Column, Document, Title};
use crate::format::{Format, MAKER};
use crate::lexer::Piece;

/// The syntax of a typesetting program. Arguments are its own markup unless they are called `text`.
pub(crate) trait Typesetter {
    /// The comment that says where a file came from, and the start of a standalone document.
    fn head(&self, document: &Document, packages: &str) -> String;
    fn foot(&self, document: &Document) -> &'static str;
    /// Text that reads as typed.
    fn text(&self, text: &str) -> String;
    /// Text that may break between any two of its parts.
    fn breakable(&self, texts: &[&str]) -> String;
    /// As much blank space as these digits would take.
    fn blank(&self, digits: &str) -> String;
    /// Mathematics, without the dollar signs that both programs put around it.
    fn math(&self, pieces: &[Piece]) -> String;
    /// In mathematics: a fraction, and small lines of digits one above the other.
    fn fraction(&self, top: &str, bottom: &str) -> String;
    fn stack(&self, lines: &[&str]) -> String;
    /// A block that is so many ems wide, in which lines break.
    fn wrapped(&self, markup: &str, width: f64, flush_left: bool, is_title: bool) -> String;
    fn table(&self, document: &Document, panel: &Panel) -> String;
    /// Small paragraphs of running text, which break across columns and pages.
    fn paragraphs(&self, paragraphs: &[String]) -> String;
    /// A displayed formula if the line is so many ems wide, and otherwise the fallback.
    fn displayed(&self, math: &str, width: f64, fallback: &str) -> String;
    /// The number of the last table that had a caption.
    fn last_table(&self) -> &'static str;

    /// Mathematics that is typed as in a claim.
    fn typed(&self, text: &str) -> String {
        self.math(&math::pieces(text))
    }

    fn symbol(&self, symbol: &'static str) -> String {
        self.math(&[Piece::Symbol(symbol)])
    }
}

pub(crate) fn typesetter(format: Format) -> &'static dyn Typesetter {
    if format == Format::Typst { &typst::Typst } else { &latex::Latex }
}

/// Where a file came from, on one line.
pub(crate) fn origin(command: &str) -> String {
    let command = command.replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ");
    if command.is_empty() { MAKER.into() } else { format!("{MAKER}: {command}") }
}

/// As many columns of a table as fit side by side, in markup.
#[derive(Default)]
pub(crate) struct Panel {
    caption: Option<String>,
    /// Whether it goes on from an earlier panel, whose number it shares.
    is_continued: bool,
    titles: Vec<String>,
    flush_left: Vec<bool>,
    /// The cells of each row, and its height.
    rows: Vec<(Vec<String>, f64)>,
    /// The widest cell of each column.
    widest: Vec<String>,
    /// The space on each side of a column. Less than the usual goes with small type.
    gap: f64,
    height: f64,
    /// Whether it needs both columns of a two-column page, and whether it needs several pages.
    is_wide: bool,
    is_long: bool,
}
