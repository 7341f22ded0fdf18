//! A table on its way to a writer: as rows, as one record, or in words.

use std::io::{self, Write};

use super::markup::{Document, Sheet};
use super::words;
use crate::error::{ErrorKind, spelled};
use crate::format::Format;
use crate::number::value::Value;
use crate::table::{Cell, Column, ColumnType, Description, Digits, Medium, Note, Role, Style};
use crate::table::{Finder, Rows, Table, enough};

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
    Ok(write_rows(table, None, document, out)?.pop())
}

/// Writes rows as they are found, and returns the notes that arose on the way.
///
/// If finding them fails, the `io::Error` wraps that [`Error`](crate::Error). After a
/// cancellation, any rows so far are kept and their table is closed.
pub fn stream(rows: Rows, document: &Document, out: &mut dyn Write) -> io::Result<Vec<Note>> {
    let later = write_rows(&rows.table, rows.finder, document, out)?;
    Ok([rows.table.notes, later].concat())
}

/// The cells of each row as plain text, with only the digits that are known.
pub fn cells(table: &Table) -> Vec<Vec<String>> {
    let mut formatter = Formatter::new(table, &Document::new(Format::Text));
    let rows = table.values.iter().map(|values| formatter.cells(values));
    rows.map(|cells| cells.iter().map(|cell| cell.plain().into()).collect()).collect()
}

/// Writes a table and then any rows that are yet to be found, and returns the notes that arise.
fn write_rows(
    table: &Table,
    finder: Option<Finder>,
    document: &Document,
    out: &mut dyn Write,
) -> io::Result<Vec<Note>> {
    document.check().map_err(io::Error::other)?;
    let Description { caption, preface, words, .. } = &table.description;
    let (about, is_record) = (caption.clone(), table.is_record);
    let document = &Document { about, is_record, ..document.clone() };
    if document.format == Format::Text && words.is_empty() {
        out.write_all(preface.as_bytes())?;
    }
    if let Some(text) = words::in_place_of_rows(table, document) {
        let spell = document.spell.filter(|_| document.format == Format::Text);
        let text = spell.map(|spell| spelled(&text, spell)).unwrap_or(text);
        return out.write_all(text.as_bytes()).map(|()| Vec::new());
    }
    let mut formatter = Formatter::new(table, document);
    if let Some((columns, rows)) = upright(table, document, &mut formatter) {
        let note = Sheet::new(out, document, columns).finish(rows)?;
        return Ok(formatter.shortfall.into_iter().chain(note).collect());
    }
    let (mut sheet, mut written) = (Sheet::new(out, document, formatter.columns.clone()), Ok(()));
    table.values.iter().try_for_each(|values| sheet.push(formatter.cells(values)))?;
    let mut deliver = |values: Option<Vec<Value>>| {
        written = match values {
            Some(values) => sheet.push(formatter.cells(&values)),
            None => sheet.catch_up(),
        };
        if written.is_ok() { Ok(()) } else { Err(enough()) }
    };
    let found = finder.map_or(Ok(Vec::new()), |find| find(&mut deliver));
    match written.map(|()| found)? {
        Ok(notes) => {
            Ok(notes.into_iter().chain(formatter.shortfall).chain(sheet.finish([])?).collect())
        }
        Err(error) => {
            sheet.break_off(matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut))?;
            Err(io::Error::other(error))
        }
    }
}

/// For people, a record is turned upright: as its summary on a page, or as a line for each field.
fn upright(
    table: &Table,
    document: &Document,
    formatter: &mut Formatter,
) -> Option<(Vec<Column>, Vec<Vec<Cell>>)> {
    let Description { summary, preface, .. } = &table.description;
    let (is_typeset, text) = (document.format.is_typeset(), ColumnType::Text);
    if let Some((_, labels)) = summary.first().filter(|_| is_typeset) {
        let columns = summary.iter().map(|(title, _)| Column::new(title, title, text)).collect();
        let cell = |cells: &[Cell], row: usize| cells.get(row).cloned().unwrap_or(Cell::Null);
        let row = |row| summary.iter().map(|(_, cells)| cell(cells, row)).collect();
        return Some((columns, (0..labels.len()).map(row).collect()));
    }
    let values = table.values.first().filter(|_| table.is_record && !document.format.is_data())?;
    let fields = formatter.cells(values).into_iter().zip(&formatter.columns);
    // An undefined field has a line only if the user chose it. Only then do the rules come first.
    let rows = fields.filter(|(cell, _)| !preface.is_empty() || *cell != Cell::Null);
    let rows = rows.map(|(cell, column)| {
        vec![Cell::text(if is_typeset { column.title() } else { column.name() }), cell]
    });
    let columns = vec![Column::new("field", "Field", text), Column::new("value", "Value", text)];
    Some((columns, rows.collect()))
}

/// Makes the cells of the columns that a document has.
#[derive(Default)]
struct Formatter {
    columns: Vec<Column>,
    /// For each column, the place of its values in a row, and their style.
    sources: Vec<(usize, Style)>,
    /// Where a value has fewer places than were asked for.
    shortfall: Option<Note>,
}

impl Formatter {
    fn new(table: &Table, document: &Document) -> Self {
        let (format, medium) = (document.format, document.format.medium());
        let mut formatter = Self::default();
        for (place, column) in table.columns.iter().enumerate() {
            // A spreadsheet takes 1/2 for a date, so it gets fractions only where they were asked for.
            let keeps_fractions =
                matches!(column.role, Role::Result | Role::Twofold) && column.kind.is_fractional();
            let style = Style {
                digits: Digits::new(medium, table.places, table.is_record),
                keeps_typing: format.is_typeset(),
                is_for_people: !format.is_data(),
                is_numeric: medium == Medium::Spreadsheet && (document.numeric || !keeps_fractions),
            };
            match (column.role, medium) {
                (Role::Extra, Medium::Spreadsheet) => {}
                (Role::Twofold, Medium::Doubles) => {
                    let exact = Column { role: Role::Extra, ..column.exact() };
                    let is_new = table.columns.iter().all(|other| other.name != exact.name);
                    formatter.columns.push(Column { kind: ColumnType::Decimal, ..column.clone() });
                    formatter.columns.extend(is_new.then_some(exact));
                }
                _ => formatter.columns.push(column.clone()),
            }
            formatter.sources.resize(formatter.columns.len(), (place, style));
        }
        formatter
    }

    fn cells(&mut self, values: &[Value]) -> Vec<Cell> {
        let cell = |(column, &(place, style)): (&Column, &(usize, Style))| {
            let is_inexact = matches!(values[place], Value::Bounded(_) | Value::Between(_));
            if is_inexact && column.role == Role::Extra {
                return Cell::Null;
            }
            let cell = Cell::of(&values[place], column.kind, style);
            let places = |text: &str| text.split_once('.').map_or(0, |(_, places)| places.len());
            if let (Digits::Asked(asked), ColumnType::Mean, Cell::Number(text), None) =
                (style.digits, column.kind, &cell, &self.shortfall)
                && (is_inexact && (text.contains('e') || places(text) < asked))
            {
                self.shortfall = Some(Note::new(format!(
                    "{} has fewer than {asked} places where its proven bounds settle no more; \
                     `exact` gives every digit",
                    column.name
                )));
            }
            cell
        };
        self.columns.iter().zip(&self.sources).map(cell).collect()
    }
}
