//! What a table says in words, beside its rows. Settings are named in backticks, as in an error.

use super::Cell;
use crate::number::formula::Formula;
use crate::number::fraction::Fraction;

/// Text is wrapped to fit a terminal of 80 columns.
pub const WIDTH: usize = 79;

#[derive(Clone, Debug, Default)]
pub struct Description {
    /// What the rows are about, in sentences. A variable stands between dollar signs.
    pub caption: String,
    /// The game's rules, which come before the rows in text.
    pub preface: String,
    /// The whole answer, if it reads better in words than in rows.
    pub words: String,
    /// A small table that stands in for the rows on a page: each column's title and cells.
    pub summary: Vec<(String, Vec<Cell>)>,
    /// Sentences with mathematics, which stand in for the rows in text and on a page.
    pub phrases: Vec<Phrase>,
    /// The formulas of each game, which do so too.
    pub formulas: Vec<FormulaGroup>,
}

/// The formulas of one game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FormulaGroup {
    /// The values that tell the game from the others, such as `n = 5`.
    pub given: String,
    /// The open intervals of `p` in which the formulas hold.
    pub domain: Vec<[Fraction; 2]>,
    /// Each formula with its name, such as `alice`.
    pub formulas: Vec<(String, Formula)>,
}

/// Mathematics is written as in a claim.
#[derive(Clone, Debug)]
pub enum Phrase {
    Words(String),
    /// Words with `$x$` for a variable.
    Marked(String),
    Math(String),
    /// On a line of its own.
    Equation(String),
    /// A remark that a page leaves out.
    Aside(String),
    /// A line to be pasted, which a page also leaves out.
    Data(String),
    /// The end of a paragraph.
    Break,
}

/// A paragraph, wrapped, with `indent` spaces before each line.
pub fn paragraph(indent: usize, text: &str) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(WIDTH).initial_indent(&indent).subsequent_indent(&indent);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}
