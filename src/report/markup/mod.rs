//! Rows of cells in each format, written as they come.

mod data;
pub mod latex;
mod plain;
pub mod typst;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::cell::Cell;
use crate::study::column::Column;
use crate::study::expression::Piece;

/// The first rows are held back this long, or until there are this many. They set the widths of
/// a text table, and a command that fails early has then written nothing.
const HOLD_TIME: Duration = Duration::from_millis(500);
const HOLD_ROWS: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
    #[value(alias = "typ")]
    Typst,
}

impl Format {
    /// Whether programs read it, so that a name must always mean the same.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Csv)
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub format: Format,
    pub caption: Option<String>,
    pub label: Option<String>,
    pub standalone: bool,
    /// The command that makes it, on one line.
    pub command: String,
}

/// A column's name for programs, and its title for a paper.
#[derive(Clone, Debug)]
pub struct Heading {
    pub name: String,
    pub title: Title,
}

#[derive(Clone, Debug)]
pub enum Title {
    Cell(Cell),
    Math(Vec<Piece>),
}

impl Heading {
    pub fn titled(name: &str, title: &str) -> Self {
        Self { name: name.into(), title: Title::Cell(Cell::text(title)) }
    }

    pub fn of(column: &Column) -> Self {
        let name = column.name();
        match column.expression.as_field() {
            _ if column.alias.is_some() => Self::titled(name, name),
            Some(field) if field.title.len() > 1 => Self::titled(name, field.title),
            _ => Self { name: name.into(), title: Title::Math(column.expression.pieces.clone()) },
        }
    }
}

/// What a format knows when it starts to write.
struct Outline<'a> {
    document: &'a Document,
    headings: &'a [Heading],
    first_rows: &'a [Vec<Cell>],
    most_rows: Option<u64>,
}

impl Outline<'_> {
    /// For each column, whether it holds words, which are set flush left.
    fn flush_left(&self) -> impl Iterator<Item = bool> {
        let is_words = |cell: &Cell| matches!(cell, Cell::Text(_) | Cell::Truth(_));
        (0..self.headings.len()).map(move |k| self.first_rows.iter().any(|row| is_words(&row[k])))
    }

    /// The cell of each column, among the first rows, that is widest in print.
    fn widest_cells(&self) -> impl Iterator<Item = &Cell> {
        let widest = |k: usize| self.first_rows.iter().map(|row| &row[k]).max_by_key(|c| points(c));
        (0..self.headings.len()).map(move |k| widest(k).unwrap_or(&Cell::Null))
    }

    /// The width in points that a typeset table needs, roughly.
    fn points(&self) -> usize {
        let titles = self.headings.iter().map(|heading| match &heading.title {
            Title::Cell(cell) => points(cell),
            Title::Math(_) => 6 * heading.name.len(),
        });
        self.widest_cells().zip(titles).map(|(cell, title)| 12 + points(cell).max(title)).sum()
    }
}

fn points(cell: &Cell) -> usize {
    match cell {
        Cell::Fraction(text) => {
            let longest = text.split('/').map(str::len).fold(0, usize::max);
            longest.min(DIGITS_A_LINE) * if text.contains('/') { 4 } else { 5 } + 10
        }
        Cell::Number(text) if text.contains('e') => 5 * text.len() + 20,
        other => 5 * other.plain().len(),
    }
}

/// In print, a longer number is broken into lines of this many digits.
const DIGITS_A_LINE: usize = 30;

fn lines_of_digits(digits: &str) -> Vec<&str> {
    (0..digits.len())
        .step_by(DIGITS_A_LINE)
        .map(|at| &digits[at..digits.len().min(at + DIGITS_A_LINE)])
        .collect()
}

/// One format's syntax. Each is made together with the text that comes before its rows.
trait Syntax {
    fn row(&mut self, cells: &[Cell]) -> String;

    fn foot(&self) -> String {
        String::new()
    }
}

type Opening = (String, Box<dyn Syntax>);

pub struct Sheet<'a> {
    out: &'a mut dyn Write,
    document: &'a Document,
    headings: Vec<Heading>,
    most_rows: Option<u64>,
    begun: Instant,
    held: Vec<Vec<Cell>>,
    syntax: Option<Box<dyn Syntax>>,
}

impl<'a> Sheet<'a> {
    pub fn new(
        out: &'a mut dyn Write,
        document: &'a Document,
        headings: Vec<Heading>,
        most_rows: Option<u64>,
    ) -> Self {
        Self {
            out,
            document,
            headings,
            most_rows,
            begun: Instant::now(),
            held: Vec::new(),
            syntax: None,
        }
    }

    pub fn push(&mut self, cells: Vec<Cell>) -> io::Result<()> {
        if let Some(syntax) = &mut self.syntax {
            return self.out.write_all(syntax.row(&cells).as_bytes());
        }
        self.held.push(cells);
        if self.held.len() < HOLD_ROWS { Ok(()) } else { self.open() }
    }

    /// Gets the finished rows out, so that an interrupted run keeps them.
    pub fn catch_up(&mut self) -> io::Result<()> {
        if !self.held.is_empty() && self.begun.elapsed() >= HOLD_TIME {
            self.open()?;
        }
        self.out.flush()
    }

    pub fn finish(mut self, last_rows: impl IntoIterator<Item = Vec<Cell>>) -> io::Result<()> {
        last_rows.into_iter().try_for_each(|cells| self.push(cells))?;
        if self.syntax.is_none() {
            self.open()?;
        }
        self.syntax.iter().try_for_each(|syntax| self.out.write_all(syntax.foot().as_bytes()))
    }

    fn open(&mut self) -> io::Result<()> {
        let Self { document, most_rows, .. } = *self;
        let outline =
            Outline { document, headings: &self.headings, first_rows: &self.held, most_rows };
        let (head, syntax) = match document.format {
            Format::Text => plain::open_text(&outline),
            Format::Markdown => plain::open_markdown(&outline),
            Format::Json => data::open_json(&outline),
            Format::Csv => data::open_csv(&outline),
            Format::Latex => latex::open(&outline),
            Format::Typst => typst::open(&outline),
        };
        self.out.write_all(head.as_bytes())?;
        self.syntax = Some(syntax);
        std::mem::take(&mut self.held).into_iter().try_for_each(|cells| self.push(cells))
    }
}

/// Writes one record: an object, a CSV row, or a table with a line for each field.
pub fn write_record(
    out: &mut dyn Write,
    document: &Document,
    headings: Vec<Heading>,
    cells: Vec<Cell>,
) -> io::Result<()> {
    match document.format {
        Format::Json => out.write_all(data::json_object(&headings, &cells).as_bytes()),
        Format::Csv => Sheet::new(out, document, headings, Some(1)).finish([cells]),
        _ => {
            let fields = headings.iter().zip(cells).filter(|(_, cell)| *cell != Cell::Null);
            let rows: Vec<_> =
                fields.map(|(heading, cell)| vec![Cell::text(&heading.name), cell]).collect();
            let headings =
                vec![Heading::titled("field", "Field"), Heading::titled("value", "Value")];
            Sheet::new(out, document, headings, Some(rows.len() as u64)).finish(rows)
        }
    }
}
