//! JSON and CSV.

use super::{Heading, Opening, Outline, Syntax};
use crate::report::cell::Cell;

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn json_members(keys: &[String], cells: &[Cell]) -> Vec<String> {
    let member = |(key, cell): (&String, &Cell)| match cell {
        Cell::Null => format!("{key}: null"),
        Cell::Truth(_) | Cell::Number(_) => format!("{key}: {}", cell.plain()),
        Cell::Fraction(text) | Cell::Text(text) => format!("{key}: {}", json_string(text)),
    };
    keys.iter().zip(cells).map(member).collect()
}

fn json_keys(headings: &[Heading]) -> Vec<String> {
    headings.iter().map(|heading| json_string(&heading.name)).collect()
}

pub fn json_object(headings: &[Heading], cells: &[Cell]) -> String {
    format!("{{\n  {}\n}}\n", json_members(&json_keys(headings), cells).join(",\n  "))
}

struct Json {
    keys: Vec<String>,
    separator: &'static str,
}

pub fn open_json(outline: &Outline) -> Opening {
    ("[".into(), Box::new(Json { keys: json_keys(outline.headings), separator: "" }))
}

impl Syntax for Json {
    fn row(&mut self, cells: &[Cell]) -> String {
        let separator = std::mem::replace(&mut self.separator, ",");
        format!("{separator}\n  {{{}}}", json_members(&self.keys, cells).join(", "))
    }

    fn foot(&self) -> String {
        "\n]\n".into()
    }
}

struct Csv;

pub fn open_csv(outline: &Outline) -> Opening {
    let names: Vec<_> = outline.headings.iter().map(|heading| Cell::text(&heading.name)).collect();
    (Csv.row(&names), Box::new(Csv))
}

impl Syntax for Csv {
    fn row(&mut self, cells: &[Cell]) -> String {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        let fields = cells.iter().map(|cell| match cell {
            // A spreadsheet would run text that begins like a formula.
            Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{text}")
            }
            _ => cell.plain().into(),
        });
        writer.write_record(fields).expect("memory takes any write");
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any write")).into()
    }
}
