//! The three kinds of answer: a table to show, a figure, and a table as a file.

use std::io;

use chipgame::Context;
use chipgame::report::{self, Document, Format, Picture};
use chipgame::study::{self, Note, Plot, Table};
use serde_json::{Value as Json, json};

use crate::Outcome;
use crate::question::Question;

/// A page lays out this many cells with no pause to notice. A saved file has all the rows.
const MOST_CELLS: usize = 4000;

pub fn table(question: &Question, context: &Context) -> Outcome {
    let table = run(Format::Text, question, context)?;
    let shown = table.len().min((MOST_CELLS / table.columns().len().max(1)).max(1));
    let head = table.part(0..shown);
    // The stored form is the one that has the description, and later releases keep to it.
    let described = if shown == table.len() { &table } else { &head };
    let stored: Json = serde_json::from_str(&report::store(described))?;
    let has_words =
        !table.formulas().is_empty() || stored["text"] != "" || stored["phrases"] != json!([]);
    let words = has_words.then(|| written(described, &Document::new(Format::Text))).transpose()?;
    let last = (shown < table.len()).then(|| table.part(table.len() - 1..table.len()));
    let columns = table.columns().iter().map(|column| [column.name(), column.title()]);
    Ok(json!({
        "kind": "table",
        "caption": stored["about"],
        "summary": stored["summary"][1],
        "words": words.map(|(text, _)| text),
        "columns": columns.collect::<Vec<_>>(),
        "rows": report::cells(&head),
        "lastRow": last.and_then(|last| report::cells(&last).pop()),
        "rowCount": table.len(),
        "isRecord": table.is_record(),
        "passed": table.passed(),
        "notes": texts(table.notes()),
        "drawnSeed": table.drawn_seed.map(|seed| seed.to_string()),
    }))
}

pub fn file(format: Format, question: &Question, context: &Context) -> Outcome {
    let mut document = Document::new(format);
    document.command = question.command_line.clone();
    let (text, note) = written(&run(format, question, context)?, &document)?;
    Ok(json!({ "kind": "file", "text": text, "notes": texts(note.as_slice()) }))
}

pub fn figure(kind: Plot, question: &Question, context: &Context) -> Outcome {
    let mut figure = study::plot(kind, &question.request, context)?;
    figure.command = question.command_line.clone();
    let [svg, tikz] = [Picture::Svg, Picture::Tikz].map(|picture| figure.render(picture));
    Ok(json!({
        "kind": "figure",
        "svg": String::from_utf8(svg?)?,
        "tikz": String::from_utf8(tikz?)?,
        "notes": texts(figure.notes()),
    }))
}

/// The format is part of the request, since it says how many digits must be settled.
fn run(format: Format, question: &Question, context: &Context) -> chipgame::Result<Table> {
    study::run(question.command, &question.request.clone().set("format", format)?, context)
}

fn written(table: &Table, document: &Document) -> io::Result<(String, Option<Note>)> {
    let mut bytes = Vec::new();
    let note = report::write(table, document, &mut bytes)?;
    Ok((String::from_utf8(bytes).map_err(io::Error::other)?, note))
}

fn texts(notes: &[Note]) -> Vec<String> {
    notes.iter().map(Note::to_string).collect()
}
