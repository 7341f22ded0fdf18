//! A table as text that later releases can read back, with nothing rounded.

use serde_json::{Value as Json, json};

use super::{Cell, Column, ColumnType, Description, FormulaGroup};
use super::{MAX_PLACES, Note, Phrase, Role, Table, Title};
use crate::error::{Error, Result};
use crate::lexer::{Piece, symbol_named};
use crate::number::estimate::Estimate;
use crate::number::value::Value;

const VERSION: u64 = 2;

/// The table as text for [`restore`], of this release or of any later one.
/// The copy is written as the original is, in every format.
pub fn store(table: &Table) -> String {
    let Description { caption, preface, words, summary, phrases, formulas } = &table.description;
    let plain = |cells: &[Cell]| cells.iter().map(Cell::plain).collect::<Json>();
    let summary = summary.iter().map(|(title, cells)| json!([title, plain(cells)]));
    let rows = table.values.iter().map(|values| values.iter().map(store_value).collect::<Json>());
    let stored = json!({
        "version": VERSION,
        "columns": table.columns.iter().map(store_column).collect::<Json>(),
        "rows": rows.collect::<Json>(),
        "is_record": table.is_record,
        "passed": table.passed,
        "notes": table.notes.iter().map(Note::to_string).collect::<Json>(),
        "places": table.places,
        "about": caption,
        "text": words,
        "preface": preface,
        "summary": ["", summary.collect::<Json>()],
        "phrases": phrases.iter().map(store_phrase).collect::<Json>(),
        "formulas": formulas.iter().map(store_formulas).collect::<Json>(),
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
    let row = |row: &Json| {
        let row = row.as_array().filter(|row| row.len() == columns.len())?;
        row.iter().zip(&columns).map(|(value, column)| restore_value(value, column.kind)).collect()
    };
    let values = each(&stored["rows"], row)?;
    let is_record = stored["is_record"].as_bool()?;
    Some(Table {
        is_record: (!is_record || values.len() == 1).then_some(is_record)?,
        passed: stored["passed"].as_bool()?,
        notes: each(&stored["notes"], |note| note.as_str().map(Note::new))?,
        places: stored["places"].as_u64().map(|places| MAX_PLACES.min(places as usize)),
        description: restore_description(stored)?,
        ..Table::new(columns, values)
    })
}

fn string(stored: &Json) -> Option<String> {
    stored.as_str().map(String::from)
}

/// Version 1 may lack all but the caption and the text, and continues its caption in the summary.
fn restore_description(stored: &Json) -> Option<Description> {
    let cell = |title: &str, text: String| match title {
        _ if text.is_empty() => Cell::Null,
        _ if title.is_empty() || text.starts_with(char::is_alphabetic) => Cell::Text(text),
        "Fraction" => Cell::Fraction(text),
        _ => Cell::Number(text),
    };
    let column = |column: &Json| {
        let title = column[0].as_str()?;
        Some((title.into(), each(&column[1], |text| Some(cell(title, string(text)?)))?))
    };
    Some(Description {
        caption: string(&stored["about"])? + stored["summary"][0].as_str().unwrap_or_default(),
        preface: string(&stored["preface"]).unwrap_or_default(),
        words: string(&stored["text"])?,
        summary: each(&stored["summary"][1], column).unwrap_or_default(),
        phrases: each(&stored["phrases"], restore_phrase).unwrap_or_default(),
        formulas: each(&stored["formulas"], restore_formulas).unwrap_or_default(),
    })
}

fn store_formulas(FormulaGroup { given, domain, formulas }: &FormulaGroup) -> Json {
    let formulas = formulas.iter().map(|(name, formula)| json!([name, formula.to_string()]));
    let domain = domain.iter().map(|ends| json!(ends.each_ref().map(ToString::to_string)));
    json!([given, formulas.collect::<Json>(), domain.collect::<Json>()])
}

/// The formulas of version 1 were all stated for 0 < p < 1.
fn restore_formulas(stored: &Json) -> Option<FormulaGroup> {
    let formula = |named: &Json| string(&named[0]).zip(named[1].as_str()?.parse().ok());
    let interval = |ends: &Json| each(ends, |end| end.as_str()?.parse().ok())?.try_into().ok();
    let domain = each(&stored[2], interval).unwrap_or_else(|| vec![[0.into(), 1.into()]]);
    Some(FormulaGroup { given: string(&stored[0])?, domain, formulas: each(&stored[1], formula)? })
}

fn store_phrase(phrase: &Phrase) -> Json {
    match phrase {
        Phrase::Words(text) => json!(["words", text]),
        Phrase::Marked(text) => json!(["marked", text]),
        Phrase::Math(text) => json!(["math", text]),
        Phrase::Equation(text) => json!(["equation", text]),
        Phrase::Aside(text) => json!(["aside", text]),
        Phrase::Data(text) => json!(["data", text]),
        Phrase::Break => json!(["break", ""]),
    }
}

fn restore_phrase(stored: &Json) -> Option<Phrase> {
    use Phrase::{Aside, Break, Data, Equation, Marked, Math, Words};
    let (kind, text) = (stored[0].as_str()?, string(&stored[1])?);
    let phrases = [Words, Marked, Math, Equation, Aside, Data].map(|phrase| phrase(text.clone()));
    Some(phrases.into_iter().find(|phrase| store_phrase(phrase)[0] == kind).unwrap_or(Break))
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
        Title::Number(..) => json!({ "number": Cell::title(column, false).plain() }),
    };
    json!([column.name, title, column.kind.to_string(), column.role.to_string()])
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
        Json::Object(_) => {
            let typed = stored[1]["number"].as_str()?;
            let kind = match typed {
                _ if typed.ends_with('%') => ColumnType::Percentage,
                _ if typed.contains(['.', 'e']) => ColumnType::Typed,
                _ => ColumnType::Rational,
            };
            Title::Number(typed.parse::<crate::Fraction>().ok()?.0, kind)
        }
        pieces => Title::Math(each(pieces, piece)?),
    };
    let kind = stored[2].as_str()?.parse().ok()?;
    let role = match &stored[3] {
        // Version 1 says only whether the column is a parameter.
        Json::Bool(true) => Role::Parameter,
        Json::Bool(false) => Role::Result,
        role => role.as_str()?.parse().ok()?,
    };
    Some(Column { name: string(&stored[0])?, title, kind, role })
}

/// Doubles are kept as their bits, since not every reader of JSON gives them back exactly.
fn store_value(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Infinite => json!("infinite"),
        Value::Truth(truth) => json!(truth),
        Value::Text(text) => json!([text]),
        Value::List(entries) => json!({ "list": Json::from_iter(entries.iter().map(store_value)) }),
        Value::Formula(formula) => json!([formula.to_string()]),
        Value::Small(number) => json!(number.to_string()),
        Value::Exact(number) => json!(number.to_string()),
        Value::Bounded(ends) => json!([ends.lower, ends.upper, ends.value].map(f64::to_bits)),
        Value::Between(ends) => {
            let estimate = ends.estimate.unwrap_or(f64::NAN);
            json!([ends.lower.to_string(), ends.upper.to_string(), estimate.to_bits()])
        }
    }
}

fn restore_value(stored: &Json, kind: ColumnType) -> Option<Value> {
    let double = |stored: &Json| stored.as_u64().map(f64::from_bits);
    let exact = |stored: &Json| {
        let text = stored.as_str()?;
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        let bottom = bottom.parse().ok().filter(|bottom: &dashu_int::UBig| !bottom.is_zero())?;
        Some(dashu_ratio::RBig::from_parts(top.parse().ok()?, bottom))
    };
    let entry = |entry: &Json| restore_value(entry, kind);
    Some(match (stored, stored.as_array().map_or(&[][..], Vec::as_slice)) {
        (Json::Null, _) => Value::Null,
        _ if stored == "infinite" => Value::Infinite,
        (Json::Bool(truth), _) => Value::Truth(*truth),
        (Json::Object(_), _) => Value::List(each(&stored["list"], entry)?.into()),
        (_, [Json::String(text)]) => match (kind == ColumnType::Formula).then(|| text.parse()) {
            Some(Ok(formula)) => Value::Formula(Box::new(formula)),
            _ => Value::Text(text.clone()),
        },
        (_, [lower @ Json::String(_), upper, value]) => {
            Value::between(exact(lower)?, exact(upper)?, double(value)?)
        }
        (_, [lower, upper, value]) => {
            let [lower, upper, value] = [double(lower)?, double(upper)?, double(value)?];
            Value::bounded(Estimate { value, lower, upper })
        }
        _ => Value::Exact(exact(stored)?),
    })
}
