//! A table as text that later releases can read back, with nothing rounded.

use serde_json::{Value as Json, json};

use super::{prose, record, summary};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::expr::{Piece, symbol_named};
use crate::format::Format;
use crate::number::estimate::Estimate;
use crate::study::column::Title;
use crate::study::field::Shape;
use crate::study::story::{Phrase, Story, Summary, Told};
use crate::study::{Column, Note, Table};

const VERSION: u64 = 1;
/// Stored tables hold these names, so none may change.
const SHAPES: [(&str, Shape); 13] = [
    ("whole", Shape::Whole),
    ("rational", Shape::Rational),
    ("fraction", Shape::Fraction),
    ("typed", Shape::Typed),
    ("percentage", Shape::Percentage),
    ("decimal", Shape::Decimal),
    ("setting", Shape::Setting),
    ("mean", Shape::Mean),
    ("lower", Shape::LowerBound),
    ("upper", Shape::UpperBound),
    ("truth", Shape::Truth),
    ("text", Shape::Text),
    ("formula", Shape::Formula),
];

/// The table as text for [`restore`], of this release or of any later one.
/// The copy is written as the original is, in every format.
pub fn store(table: &Table) -> String {
    let text = prose::tell(table, record::style(table, Format::Text).digits);
    let summary = summary::of_table(table).map(|summary| json!([summary.about, summary.columns]));
    let formulas = table.story.formulas().iter().map(|(given, formulas)| {
        let named = formulas.iter().map(|(name, formula)| json!([name, formula.to_string()]));
        json!([given, named.collect::<Json>()])
    });
    let rows = table.values.iter().map(|values| values.iter().map(store_value).collect::<Json>());
    let stored = json!({
        "version": VERSION,
        "columns": table.columns.iter().map(store_column).collect::<Json>(),
        "rows": rows.collect::<Json>(),
        "is_record": table.is_record,
        "passed": table.passed,
        "notes": table.notes.iter().map(Note::to_string).collect::<Json>(),
        "places": table.places,
        "about": table.about,
        "text": text.unwrap_or_default(),
        "preface": record::preface(table),
        "summary": summary,
        "phrases": table.story.phrases().iter().filter_map(store_phrase).collect::<Json>(),
        "formulas": formulas.collect::<Json>(),
    });
    stored.to_string()
}

/// The table that was [stored](store).
pub fn restore(stored: &str) -> Result<Table> {
    let stored: Json = serde_json::from_str(stored).unwrap_or_default();
    if stored["version"].as_u64() > Some(VERSION) {
        return Err(Error::invalid("this table was stored by a later release; upgrade to read it"));
    }
    restore_table(&stored).ok_or_else(|| Error::invalid("this is not a stored table"))
}

fn each<T>(list: &Json, restore: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    list.as_array()?.iter().map(restore).collect()
}

fn restore_table(stored: &Json) -> Option<Table> {
    let columns = each(&stored["columns"], restore_column).filter(|columns| !columns.is_empty())?;
    let row = |row: &Json| each(row, restore_value).filter(|values| values.len() == columns.len());
    let values = each(&stored["rows"], row)?;
    Some(Table {
        is_record: stored["is_record"]
            .as_bool()
            .filter(|&is_record| !is_record || values.len() == 1)?,
        passed: stored["passed"].as_bool()?,
        notes: each(&stored["notes"], |note| note.as_str().map(Note::new))?,
        places: stored["places"]
            .as_u64()
            .map(|places| crate::study::digits::places(&places.to_string()))
            .transpose()
            .ok()?,
        about: stored["about"].as_str()?.into(),
        story: Story::Told(Box::new(restore_story(stored)?)),
        ..Table::new(columns, values)
    })
}

/// The first releases stored only the text.
fn restore_story(stored: &Json) -> Option<Told> {
    let string = |text: &Json| text.as_str().map(String::from);
    let column = |column: &Json| string(&column[0]).zip(each(&column[1], string));
    let summary = string(&stored["summary"][0]).zip(each(&stored["summary"][1], column));
    let formula = |named: &Json| string(&named[0]).zip(named[1].as_str()?.parse().ok());
    let group = |group: &Json| string(&group[0]).zip(each(&group[1], formula));
    let text = string(&stored["text"])?;
    Some(Told {
        has_rows: text.is_empty(),
        text: string(&stored["preface"]).unwrap_or(text),
        summary: summary.map(|(about, columns)| Summary { about, columns }),
        phrases: each(&stored["phrases"], restore_phrase).unwrap_or_default(),
        formulas: each(&stored["formulas"], group).unwrap_or_default(),
    })
}

/// Only a page needs them, since the text is stored whole.
fn store_phrase(phrase: &Phrase) -> Option<Json> {
    Some(match phrase {
        Phrase::Words(text) => json!(["words", text]),
        Phrase::Marked(text) => json!(["marked", text]),
        Phrase::Math(text) => json!(["math", text]),
        Phrase::Equation(text) => json!(["equation", text]),
        Phrase::Break => json!(["break", ""]),
        Phrase::Aside(_) | Phrase::Data(_) => return None,
    })
}

fn restore_phrase(stored: &Json) -> Option<Phrase> {
    let text = stored[1].as_str()?.into();
    Some(match stored[0].as_str()? {
        "words" => Phrase::Words(text),
        "marked" => Phrase::Marked(text),
        "math" => Phrase::Math(text),
        "equation" => Phrase::Equation(text),
        _ => Phrase::Break,
    })
}

fn store_column(column: &Column) -> Json {
    let piece = |piece: &Piece| match piece {
        Piece::Word(word) => json!(word),
        Piece::Symbol(symbol) => json!([symbol]),
        Piece::ExponentStart => json!(true),
        Piece::ExponentEnd => json!(false),
    };
    let title = match &column.title {
        Title::Words(words) => json!(words),
        Title::Given => Json::Null,
        Title::Math(pieces) => pieces.iter().map(piece).collect(),
        Title::Number(number) => json!({ "number": number }),
    };
    let shape = SHAPES.iter().find(|(_, shape)| *shape == column.shape).map(|(name, _)| name);
    json!([column.name, title, shape, column.is_setting])
}

fn restore_column(stored: &Json) -> Option<Column> {
    let piece = |piece: &Json| match piece {
        Json::String(word) => Some(Piece::Word(word.clone())),
        Json::Bool(starts) => Some(if *starts { Piece::ExponentStart } else { Piece::ExponentEnd }),
        symbol => symbol_named(symbol[0].as_str()?).map(Piece::Symbol),
    };
    let title = match &stored[1] {
        Json::String(words) => Title::Words(words.clone()),
        Json::Null => Title::Given,
        Json::Object(_) => Title::Number(stored[1]["number"].as_str()?.into()),
        pieces => Title::Math(each(pieces, piece)?),
    };
    let shape = SHAPES.iter().find(|(name, _)| stored[2] == *name)?.1;
    Some(Column {
        name: stored[0].as_str()?.into(),
        title,
        shape,
        is_setting: stored[3].as_bool()?,
    })
}

/// Doubles are kept as their bits, since not every reader of JSON gives them back exactly.
fn store_value(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Infinite => json!("infinite"),
        Value::Truth(truth) => json!(truth),
        Value::Text(text) => json!([text]),
        Value::Small(number) => json!(number.to_string()),
        Value::Exact(number) => json!(number.to_string()),
        Value::Bounded(bounds) => {
            json!([bounds.lower, bounds.upper, bounds.value].map(f64::to_bits))
        }
        Value::Between(ends) => {
            let estimate = ends.estimate.unwrap_or(f64::NAN);
            json!([ends.lower.to_string(), ends.upper.to_string(), estimate.to_bits()])
        }
    }
}

fn restore_value(stored: &Json) -> Option<Value> {
    let double = |stored: &Json| stored.as_u64().map(f64::from_bits);
    let exact = |stored: &Json| {
        let (top, bottom) =
            stored.as_str().map(|text| text.split_once('/').unwrap_or((text, "1")))?;
        let bottom = bottom.parse().ok().filter(|bottom: &dashu_int::UBig| !bottom.is_zero())?;
        Some(dashu_ratio::RBig::from_parts(top.parse().ok()?, bottom))
    };
    Some(match (stored, stored.as_array().map_or(&[][..], Vec::as_slice)) {
        (Json::Null, _) => Value::Null,
        _ if stored == "infinite" => Value::Infinite,
        (Json::Bool(truth), _) => Value::Truth(*truth),
        (_, [Json::String(text)]) => Value::Text(text.clone()),
        (_, [lower @ Json::String(_), upper, value]) => {
            Value::between(exact(lower)?, exact(upper)?, double(value)?)
        }
        (_, [lower, upper, value]) => Value::bounded(Estimate {
            value: double(value)?,
            lower: double(lower)?,
            upper: double(upper)?,
        }),
        _ => Value::Exact(exact(stored)?),
    })
}
