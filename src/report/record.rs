//! A table on its way to a writer: as rows, as one record, or in words.

use std::io::{self, Write};

use super::markup::{Document, Heading, Sheet, Title, write_record};
use super::{formula, phrases, words};
use crate::error::{ErrorKind, spelled};
use crate::format::Format;
use crate::number::value::Value;
use crate::table::{
    self, Cell, Column, ColumnType, Description, Digits, Medium, Note, Role, Rows, Style, Table,
    enough,
};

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

/// The cells of each row as plain text, with only the digits that are known.
pub fn cells(table: &Table) -> Vec<Vec<String>> {
    let document = Document::new(Format::Text);
    let mut formatter = Formatter::new(table, &document);
    let row =
        |values: &Vec<_>| formatter.cells(values).iter().map(|cell| cell.plain().into()).collect();
    table.values.iter().map(row).collect()
}

fn in_backticks(name: &str, value: Option<&str>) -> String {
    value.map_or_else(|| format!("`{name}`"), |value| format!("`{name}={value}`"))
}

/// Makes the headings and the cells of the columns that a document has.
struct Formatter {
    /// Each with its place in a row.
    columns: Vec<(usize, Column, Style)>,
    is_spreadsheet: bool,
    /// Where a value has fewer places than were asked for.
    shortfall: Option<Note>,
}

impl Formatter {
    fn new(table: &Table, document: &Document) -> Self {
        let (format, is_spreadsheet) =
            (document.format, document.format.medium() == Medium::Spreadsheet);
        // A spreadsheet takes 1/2 for a date, so it gets fractions only where they were asked for.
        let mut columns = Vec::new();
        for (place, column) in table.columns.iter().enumerate() {
            let keeps_fractions =
                matches!(column.role, Role::Result | Role::Twofold) && column.kind.is_fractional();
            let style = Style {
                digits: Digits::new(format.medium(), table.places, table.is_record),
                keeps_typing: format.is_typeset(),
                is_for_people: !format.is_data(),
                is_numeric: is_spreadsheet && (document.numeric || !keeps_fractions),
            };
            match (column.role, format.medium()) {
                (Role::Extra, Medium::Spreadsheet) => {}
                (Role::Twofold, Medium::Doubles) => {
                    let exact = Some(column.exact())
                        .filter(|exact| table.columns.iter().all(|other| other.name != exact.name));
                    columns.push((
                        place,
                        Column { kind: ColumnType::Decimal, ..column.clone() },
                        style,
                    ));
                    columns.extend(
                        exact.map(|exact| (place, Column { role: Role::Extra, ..exact }, style)),
                    );
                }
                _ => columns.push((place, column.clone(), style)),
            }
        }
        Self { columns, is_spreadsheet, shortfall: None }
    }

    fn headings(&self) -> Vec<Heading> {
        let heading = |&(_, ref column, style): &(_, Column, _)| {
            let title = match &column.title {
                table::Title::Words(words) => Title::Cell(Cell::text(words)),
                table::Title::Given => Title::Given(column.name.clone()),
                table::Title::Math(pieces) => Title::Math(pieces.clone()),
                table::Title::Number(number, kind) => {
                    let style =
                        Style { keeps_typing: true, is_numeric: self.is_spreadsheet, ..style };
                    Title::Cell(Cell::of(&number.clone().into(), *kind, style))
                }
            };
            Heading { name: column.name.clone(), title, is_setting: column.role == Role::Parameter }
        };
        self.columns.iter().map(heading).collect()
    }

    fn cells(&mut self, values: &[Value]) -> Vec<Cell> {
        let cell = |&(place, ref column, style): &(usize, Column, Style)| {
            if column.role == Role::Extra
                && matches!(values[place], Value::Bounded(_) | Value::Between(_))
            {
                return Cell::Null;
            }
            let cell = Cell::of(&values[place], column.kind, style);
            if let (Digits::Asked(asked), ColumnType::Mean, Cell::Number(text), None) =
                (style.digits, column.kind, &cell, &self.shortfall)
                && matches!(values[place], Value::Bounded(_) | Value::Between(_))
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
        self.columns.iter().map(cell).collect()
    }
}

/// Checks the document, and gives it the table's caption. In text, the rules come first.
fn begin(table: &Table, document: &Document, out: &mut dyn Write) -> io::Result<Document> {
    document.check().map_err(io::Error::other)?;
    if document.format == Format::Text && table.description.words.is_empty() {
        out.write_all(table.description.preface.as_bytes())?;
    }
    Ok(Document { about: table.description.caption.clone(), ..document.clone() })
}

/// The answer in words or in mathematics, if this format prefers that to its rows.
fn in_words(table: &Table, document: &Document) -> Option<String> {
    let Description { words, phrases, formulas, .. } = &table.description;
    let (is_text, is_typeset) = (document.format == Format::Text, document.format.is_typeset());
    Some(match (phrases.is_empty(), formulas.is_empty()) {
        _ if is_text && !words.is_empty() => words.clone(),
        (false, _) if is_text => words::of_phrases(phrases),
        (false, _) if is_typeset => phrases::page(document, phrases),
        (_, false) if is_text => words::of_formulas(table),
        (_, false) if is_typeset => formula::page(table, document),
        _ => return None,
    })
}

fn write_spelled(
    table: &Table,
    document: &Document,
    out: &mut dyn Write,
    spell: Spelling,
) -> io::Result<Option<Note>> {
    let document = begin(table, document, out)?;
    let Description { summary, preface, .. } = &table.description;
    if let Some(text) = in_words(table, &document) {
        let text = if document.format == Format::Text { spelled(&text, spell) } else { text };
        return out.write_all(text.as_bytes()).map(|()| None);
    }
    let mut formatter = Formatter::new(table, &document);
    let (headings, mut rows) =
        (formatter.headings(), table.values.iter().map(|values| formatter.cells(values)));
    let note = match summary.first().filter(|_| document.format.is_typeset()) {
        Some((_, labels)) => {
            let headings = summary.iter().map(|(title, _)| Heading::titled(title, title)).collect();
            let cell = |cells: &[Cell], row: usize| cells.get(row).cloned().unwrap_or(Cell::Null);
            let row = |row| summary.iter().map(|(_, cells)| cell(cells, row)).collect();
            Sheet::new(out, &document, headings).finish((0..labels.len()).map(row))?
        }
        None if table.is_record => {
            // Only a record of chosen fields has the rules before it.
            let cells = rows.next().unwrap_or_default();
            write_record(out, &document, headings, cells, !preface.is_empty())?
        }
        None => Sheet::new(out, &document, headings).finish(rows)?,
    };
    Ok(note.or(formatter.shortfall))
}

/// As [`stream`], but the table's own notes are left for the caller to give when it sees fit.
pub(crate) fn stream_new_notes(
    Rows { table, finder }: Rows,
    document: &Document,
    out: &mut dyn Write,
    spell: Spelling,
) -> io::Result<Vec<Note>> {
    let Some(finder) = finder else {
        return Ok(write_spelled(&table, document, out, spell)?.into_iter().collect());
    };
    let document = begin(&table, document, out)?;
    let mut formatter = Formatter::new(&table, &document);
    let (mut sheet, mut written) = (Sheet::new(out, &document, formatter.headings()), Ok(()));
    let found = finder(&mut |values| {
        written = match values {
            Some(values) => sheet.push(formatter.cells(&values)),
            None => sheet.catch_up(),
        };
        if written.is_ok() { Ok(()) } else { Err(enough()) }
    });
    written?;
    let error = match found {
        Ok(mut notes) => {
            notes.extend(formatter.shortfall);
            notes.extend(sheet.finish([])?);
            return Ok(notes);
        }
        Err(error) => error,
    };
    sheet.break_off(matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut))?;
    Err(io::Error::other(error))
}
