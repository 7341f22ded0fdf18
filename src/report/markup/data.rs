//! JSON and CSV.

use super::{Cell, Column, Sheet, Syntax, Title};

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// An array with a line for each object, or a record's lone object with a line for each member.
pub struct Json {
    keys: Vec<String>,
    is_record: bool,
    /// What comes before the next row.
    separator: &'static str,
}

impl Json {
    pub fn new(Sheet { document, columns, .. }: &Sheet, out: &mut String) -> Self {
        *out += if document.is_record { "" } else { "[" };
        let keys = columns.iter().map(|column| json_string(&column.name)).collect();
        Self { keys, is_record: document.is_record, separator: "" }
    }
}

impl Syntax for Json {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        let [open, comma, close] =
            if self.is_record { ["{\n  ", ",\n  ", "\n}"] } else { ["\n  {", ", ", "}"] };
        *out += std::mem::replace(&mut self.separator, ",");
        for (k, (key, cell)) in self.keys.iter().zip(&cells).enumerate() {
            out.extend([if k > 0 { comma } else { open }, key, ": "]);
            match cell {
                Cell::Null => *out += "null",
                Cell::Truth(_) | Cell::Number(_) | Cell::List(_) => *out += cell.plain(),
                Cell::Fraction(text) | Cell::Formula(text) => out.extend(["\"", text, "\""]),
                Cell::Text(text) => *out += &json_string(text),
            }
        }
        *out += close;
    }

    fn foot(&mut self) -> (String, Option<String>) {
        (if self.is_record { "\n" } else { "\n]\n" }.into(), None)
    }
}

pub struct Csv;

impl Csv {
    pub fn new(Sheet { columns, .. }: &Sheet, out: &mut String) -> Self {
        let name = |column: &Column| match column.title {
            Title::Number(..) => Cell::title(column, true),
            _ => Cell::text(&column.name),
        };
        Self.row(columns.iter().map(name).collect(), out);
        Self
    }
}

impl Syntax for Csv {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        let start = out.len();
        for (k, cell) in cells.iter().enumerate() {
            *out += if k > 0 { "," } else { "" };
            match cell {
                Cell::Text(text) | Cell::List(text) => *out += &csv_text(text),
                // Brackets keep it from a spreadsheet, and leave it readable by SymPy.
                Cell::Formula(formula) if formula.starts_with('-') => {
                    out.extend(["(", formula, ")"]);
                }
                _ => *out += cell.plain(),
            }
        }
        // Readers skip a blank line, and would lose the row.
        *out += if out.len() == start { "\"\"\n" } else { "\n" };
    }
}

fn csv_text(text: &str) -> String {
    // A spreadsheet would run text that begins like a formula.
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    match text.contains([',', '"', '\n', '\r']) {
        true => format!("\"{guard}{}\"", text.replace('"', "\"\"")),
        false => format!("{guard}{text}"),
    }
}
