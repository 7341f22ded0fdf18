//! An answer on its way to a writer: as rows, as one record, or in words.

use std::io::{self, Write};

use super::cell::{Cell, Style};
use super::formula::{self, Group};
use super::markup::{Document, Heading, Sheet, Title, write_record};
use super::{phrases, prose, summary};
use crate::error::{ErrorKind, spelled};
use crate::expr::value::Value;
use crate::format::Format;
use crate::study::digits::{Digits, Reader};
use crate::study::facts::field::Shape;
use crate::study::story::Story;
use crate::study::table::enough;
use crate::study::{Column, Note, Rows, Table, column};

/// How a front end writes a setting, and any value of it, in a sentence.
pub(crate) type Spelling = fn(&str, Option<&str>) -> String;

/// Writes a whole answer. As text, it is what the command line prints.
///
/// Only the digits that the table's bounds settle are written. The result may be a note for the
/// user, such as that the table is too wide for a page.
///
/// ```
/// use chipgame::report::{self, Document, Format};
/// use chipgame::study::{self, Command, Request};
///
/// let request = Request::new().set("n", 4)?.set("columns", "a, b, alice_exact")?;
/// let table = study::run(Command::Table, &request, &Default::default())?;
/// let mut csv = Vec::new();
/// report::write(&table, &Document::new(Format::Csv), &mut csv)?;
/// assert_eq!(csv, b"a,b,alice_exact\n1,2,1/2\n1,3,1\n2,3,1/2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(table: &Table, document: &Document, out: &mut dyn Write) -> io::Result<Option<Note>> {
    write_spelled(table, document, out, in_backticks)
}

/// Writes rows as they are found, and returns the notes that arose on the way.
///
/// If finding them fails, the `io::Error` wraps that [`Error`](crate::Error). After a
/// cancellation, any rows so far are kept and their table is closed.
pub fn stream(rows: Rows, document: &Document, out: &mut dyn Write) -> io::Result<Vec<Note>> {
    let notes = rows.table.notes.clone();
    Ok([notes, stream_new_notes(rows, document, out, in_backticks)?].concat())
}

fn in_backticks(name: &str, value: Option<&str>) -> String {
    value.map_or_else(|| format!("`{name}`"), |value| format!("`{name}={value}`"))
}

pub(super) fn heading(column: &Column) -> Heading {
    let title = match &column.title {
        column::Title::Words(words) => Title::Cell(Cell::text(words)),
        column::Title::Given => Title::Given(column.name.clone()),
        column::Title::Math(pieces) => Title::Math(pieces.clone()),
        column::Title::Number(text) if text.contains('/') => {
            Title::Cell(Cell::Fraction(text.clone()))
        }
        column::Title::Number(text) => Title::Cell(Cell::Number(text.clone())),
    };
    let heading = Heading::new(&column.name, title);
    if column.is_setting { heading.setting() } else { heading }
}

pub(super) fn style(table: &Table, format: Format) -> Style {
    let reader = Reader::reading(format);
    let is_alone = table.is_record || matches!(table.story, Story::Findings(..));
    let digits = if is_alone {
        reader.digits_alone(table.places)
    } else {
        reader.digits_in_table(table.places)
    };
    Style { digits, keeps_typing: format.is_print(), is_for_people: !format.is_data() }
}

/// Makes the cells of each row, and notices where one has fewer places than were asked for.
struct Scribe<'a> {
    columns: &'a [Column],
    style: Style,
    shortfall: Option<Note>,
}

impl Scribe<'_> {
    fn cells(&mut self, values: &[Value]) -> Vec<Cell> {
        let cell = |(value, column): (&Value, &Column)| {
            let cell = Cell::of(value, column.shape, self.style);
            if let (Digits::Asked(asked), Shape::Mean, Cell::Number(text), None) =
                (self.style.digits, column.shape, &cell, &self.shortfall)
                && matches!(value, Value::Bounded(_) | Value::Between(_))
                && (text.contains('e')
                    || text.split_once('.').map_or(0, |parts| parts.1.len()) < asked)
            {
                self.shortfall = Some(Note::new(format!(
                    "{} has fewer than {asked} places where its proven bounds settle no more; \
                     `exact` gives every digit",
                    column.name
                )));
            }
            cell
        };
        values.iter().zip(self.columns).map(cell).collect()
    }
}

/// The document, with what the table is about.
fn described(table: &Table, document: &Document) -> Document {
    let parts = [&document.about, &table.about].into_iter().filter(|part| !part.is_empty());
    Document { about: parts.cloned().collect::<Vec<_>>().join(" "), ..document.clone() }
}

/// The rules that come before the rows in text, if any do.
pub(super) fn preface(table: &Table) -> Option<String> {
    match &table.story {
        Story::RowsOf(subject) => Some(prose::game(subject) + "\n"),
        Story::Told(told) if told.has_rows => Some(told.text.clone()),
        _ => None,
    }
}

fn write_preface(table: &Table, document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let preface = (document.format == Format::Text).then(|| preface(table)).flatten();
    out.write_all(preface.unwrap_or_default().as_bytes())
}

fn write_spelled(
    table: &Table,
    document: &Document,
    out: &mut dyn Write,
    spell: Spelling,
) -> io::Result<Option<Note>> {
    document.check().map_err(io::Error::other)?;
    let (document, style) = (described(table, document), style(table, document.format));
    if let Some(text) =
        (document.format == Format::Text).then(|| prose::tell(table, style.digits)).flatten()
    {
        return out.write_all(spelled(&text, spell).as_bytes()).map(|()| None);
    }
    write_preface(table, &document, out)?;
    if let (phrases @ [_, ..], true) = (table.story.phrases(), document.format.is_print()) {
        return out.write_all(phrases::page(&document, phrases).as_bytes()).map(|()| None);
    }
    let headings = table.columns.iter().map(heading).collect();
    let mut scribe = Scribe { columns: &table.columns, style, shortfall: None };
    let mut rows = table.values.iter().map(|values| scribe.cells(values));
    let is_print = document.format.is_print();
    let summary = is_print.then(|| summary::of_table(table)).flatten();
    let note = match (summary, table.story.formulas()) {
        (Some(summary), _) => summary::write(&summary, document, out)?,
        (_, groups @ [_, ..]) if is_print => {
            let group = |(given, formulas): &(String, Vec<_>)| {
                let about = if table.is_record { table.about.clone() } else { given.clone() };
                Group { about, formulas: formulas.clone() }
            };
            let groups: Vec<_> = groups.iter().map(group).collect();
            let about = if table.is_record { String::new() } else { document.about.clone() };
            let page =
                formula::write(&Document { about, ..document }, &groups, formula::rest_in(table));
            out.write_all(page.as_bytes()).map(|()| None)?
        }
        _ if table.is_record => {
            let are_chosen = preface(table).is_some();
            write_record(out, &document, headings, rows.next().unwrap_or_default(), are_chosen)?
        }
        _ => Sheet::new(out, &document, headings, Some(table.len() as u64)).finish(rows)?,
    };
    Ok(note.map(Note::new).or(scribe.shortfall))
}

/// As [`stream`], but the table's own notes are left for the caller to give when it sees fit.
pub(crate) fn stream_new_notes(
    Rows { table, most_rows, finder }: Rows,
    document: &Document,
    out: &mut dyn Write,
    spell: Spelling,
) -> io::Result<Vec<Note>> {
    let Some(finder) = finder else {
        return Ok(write_spelled(&table, document, out, spell)?.into_iter().collect());
    };
    document.check().map_err(io::Error::other)?;
    let (document, style) = (described(&table, document), style(&table, document.format));
    write_preface(&table, &document, out)?;
    let mut sheet =
        Sheet::new(out, &document, table.columns.iter().map(heading).collect(), most_rows);
    let mut scribe = Scribe { columns: &table.columns, style, shortfall: None };
    let mut written = Ok(());
    let found = finder(&mut |values| {
        written = match values {
            Some(values) => sheet.push(scribe.cells(&values)),
            None => sheet.catch_up(),
        };
        if written.is_ok() { Ok(()) } else { Err(enough()) }
    });
    written?;
    match found {
        Ok(notes) => Ok(notes
            .into_iter()
            .chain(scribe.shortfall)
            .chain(sheet.finish([])?.map(Note::new))
            .collect()),
        Err(error)
            if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut)
                && sheet.has_rows() =>
        {
            sheet.finish([]).and(Err(io::Error::other(error)))
        }
        Err(error) => sheet.abandon().and(Err(io::Error::other(error))),
    }
}
