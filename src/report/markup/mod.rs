//! Rows of cells in each format, written as they come.

mod column;
mod data;
mod document;
mod plain;
pub(crate) mod print;

use std::io::{self, Write};
use std::time::Duration;

use self::column::Column;
use self::data::{Csv, Json};
pub use self::document::Document;
use self::plain::Aligned;
use self::print::Printer;
use crate::clock::{Instant, now};
use crate::format::Format;
use crate::lexer::Piece;
use crate::table::{Cell, Medium, Note};

/// The first rows are held back until there are this many. They set the widths of a text table,
/// and a command that fails early has then written nothing.
const HOLD_ROWS: usize = 5_000;
/// Data has no widths to set, so fewer of its rows are held if they have more cells than this.
const HOLD_CELLS: usize = 100_000;
/// They wait no longer than this where the bytes do not depend on it, or someone is watching.
const HOLD_TIME: Duration = Duration::from_millis(500);

/// A column's name for programs, and its title for a paper.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub name: String,
    pub title: Title,
    /// Whether a caption in print may stand in for the column, if that is constant.
    pub is_setting: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Title {
    Cell(Cell),
    Math(Vec<Piece>),
    /// The user's own words, which are markup in a raw document.
    Given(String),
}

impl Heading {
    pub fn titled(name: &str, title: &str) -> Self {
        Self { name: name.into(), title: Title::Cell(Cell::text(title)), is_setting: false }
    }
}

/// One format's syntax. Its constructor writes the text that comes before the rows.
trait Syntax {
    /// Adds a row to `out`.
    fn row(&mut self, cells: Vec<Cell>, out: &mut String);

    /// The text after the rows, and anything that its reader should know.
    fn foot(&mut self) -> (String, Option<String>) {
        (String::new(), None)
    }
}

/// A table on its way to a writer.
pub(crate) struct Sheet<'a> {
    out: &'a mut dyn Write,
    document: &'a Document,
    headings: Vec<Heading>,
    begun: Instant,
    held: Vec<Vec<Cell>>,
    syntax: Option<Box<dyn Syntax + 'a>>,
    line: String,
}

impl<'a> Sheet<'a> {
    pub fn new(out: &'a mut dyn Write, document: &'a Document, headings: Vec<Heading>) -> Self {
        let (begun, line) = (now(), String::new());
        Self { out, document, headings, begun, held: Vec::new(), syntax: None, line }
    }

    pub fn push(&mut self, cells: Vec<Cell>) -> io::Result<()> {
        if let Some(syntax) = &mut self.syntax {
            self.line.clear();
            syntax.row(cells, &mut self.line);
            return self.out.write_all(self.line.as_bytes());
        }
        self.held.push(cells);
        let is_large = self.held.len() * self.headings.len() >= HOLD_CELLS;
        let is_enough = self.held.len() >= HOLD_ROWS || is_large && self.document.format.is_data();
        if is_enough { self.open() } else { Ok(()) }
    }

    /// Gets the finished rows out, as far as that cannot change the layout of a file.
    pub fn catch_up(&mut self) -> io::Result<()> {
        let is_urgent = self.document.format.is_data() || self.document.is_watched;
        if is_urgent && !self.held.is_empty() && now() - self.begun >= HOLD_TIME {
            self.open()?;
        }
        self.out.flush()
    }

    /// Adds the rest of the rows, and closes the table. The note may say that it is too wide.
    pub fn finish(mut self, rest: impl IntoIterator<Item = Vec<Cell>>) -> io::Result<Option<Note>> {
        rest.into_iter().try_for_each(|cells| self.push(cells))?;
        if self.syntax.is_none() {
            self.open()?;
        }
        let (foot, note) = self.syntax.map(|mut syntax| syntax.foot()).unwrap_or_default();
        self.out.write_all(foot.as_bytes())?;
        Ok(note.map(Note::new))
    }

    /// Ends a table whose rows have failed. Those already written are kept, and those still held
    /// back only if the work `was_stopped`.
    pub fn break_off(self, was_stopped: bool) -> io::Result<()> {
        let keeps_rows = self.syntax.is_some() || was_stopped && !self.held.is_empty();
        if keeps_rows { self.finish([]).map(drop) } else { Ok(()) }
    }

    fn open(&mut self) -> io::Result<()> {
        let (document, headings, head) = (self.document, &self.headings, &mut self.line);
        self.syntax = Some(match document.format {
            Format::Text | Format::Markdown => {
                Box::new(Aligned::new(document, headings, &self.held, head))
            }
            Format::Json => Box::new(Json::new(headings, head)),
            Format::Csv => Box::new(Csv::new(headings, head)),
            Format::Latex | Format::Typst => Box::new(Printer::new(document, headings.clone())),
        });
        self.out.write_all(head.as_bytes())?;
        std::mem::take(&mut self.held).into_iter().try_for_each(|cells| self.push(cells))
    }
}

/// Writes one record: an object, a CSV row, or a table with a line for each field. An undefined
/// field has a line only if the fields `are_chosen` by the user.
pub(crate) fn write_record(
    out: &mut dyn Write,
    document: &Document,
    headings: Vec<Heading>,
    cells: Vec<Cell>,
    are_chosen: bool,
) -> io::Result<Option<Note>> {
    let name = |heading: &Heading| match &heading.title {
        Title::Cell(title) if document.format.is_typeset() => title.clone(),
        _ => Cell::text(&heading.name),
    };
    match document.format.medium() {
        Medium::Doubles => out.write_all(Json::record(&headings, &cells).as_bytes()).map(|()| None),
        Medium::Spreadsheet => Sheet::new(out, document, headings).finish([cells]),
        Medium::People => {
            let fields =
                headings.iter().zip(cells).filter(|(_, cell)| are_chosen || *cell != Cell::Null);
            let rows = fields.map(|(heading, cell)| vec![name(heading), cell]);
            let titles = vec![Heading::titled("field", "Field"), Heading::titled("value", "Value")];
            Sheet::new(out, document, titles).finish(rows)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_row_changes_no_byte() {
        for &format in Format::ALL {
            let [quick, slow] = [Duration::ZERO, HOLD_TIME].map(|delay| {
                let (mut out, document) = (Vec::new(), Document::new(format));
                let mut sheet = Sheet::new(&mut out, &document, vec![Heading::titled("n", "n")]);
                sheet.push(vec![Cell::Number("7".into())]).unwrap();
                sheet.begun -= delay;
                sheet.catch_up().unwrap();
                sheet.finish([vec![Cell::Number("7000".into())]]).unwrap();
                out
            });
            assert_eq!(quick, slow, "{format}");
        }
    }
}
