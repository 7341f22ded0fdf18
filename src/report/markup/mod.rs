//! Rows of cells in each format, written as they come.

mod alignment;
mod data;
mod document;
mod plain;
pub(crate) mod print;

use std::io::{self, Write};
use std::time::Duration;

use self::alignment::Alignment;
use self::data::{Csv, Json};
pub use self::document::Document;
use self::plain::Aligned;
use self::print::Printer;
use crate::clock::{Instant, now};
use crate::format::Format;
use crate::table::{Cell, Column, Note, Title};

/// The first rows are held back until there are this many. They set the widths of a text table,
/// and a command that fails early has then written nothing.
const HOLD_ROWS: usize = 5_000;
/// Data has no widths to set, so fewer of its rows are held if they have more cells than this.
const HOLD_CELLS: usize = 100_000;
/// They wait no longer than this where the bytes do not depend on it, or someone is watching.
const HOLD_TIME: Duration = Duration::from_millis(500);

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
    columns: Vec<Column>,
    begun: Instant,
    held: Vec<Vec<Cell>>,
    syntax: Option<Box<dyn Syntax + 'a>>,
    line: String,
}

impl<'a> Sheet<'a> {
    pub fn new(out: &'a mut dyn Write, document: &'a Document, columns: Vec<Column>) -> Self {
        let (begun, line) = (now(), String::new());
        Self { out, document, columns, begun, held: Vec::new(), syntax: None, line }
    }

    pub fn push(&mut self, cells: Vec<Cell>) -> io::Result<()> {
        if let Some(syntax) = &mut self.syntax {
            self.line.clear();
            syntax.row(cells, &mut self.line);
            return self.out.write_all(self.line.as_bytes());
        }
        self.held.push(cells);
        let is_large = self.held.len() * self.columns.len() >= HOLD_CELLS;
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
        let mut head = String::new();
        self.syntax = Some(match self.document.format {
            Format::Text | Format::Markdown => Box::new(Aligned::new(self, &mut head)),
            Format::Json => Box::new(Json::new(self, &mut head)),
            Format::Csv => Box::new(Csv::new(self, &mut head)),
            Format::Latex | Format::Typst => Box::new(Printer::new(self)),
        });
        self.out.write_all(head.as_bytes())?;
        std::mem::take(&mut self.held).into_iter().try_for_each(|cells| self.push(cells))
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
                let column = Column::new("n", "n", crate::table::ColumnType::Whole);
                let mut sheet = Sheet::new(&mut out, &document, vec![column]);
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
