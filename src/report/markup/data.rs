//! JSON and CSV.

use super::{Cell, Heading, Syntax, Title};

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub struct Json {
    keys: Vec<String>,
    /// What comes before the next row.
    separator: &'static str,
}

impl Json {
    pub fn new(headings: &[Heading], out: &mut String) -> Self {
        out.push('[');
        let keys = headings.iter().map(|heading| json_string(&heading.name)).collect();
        Self { keys, separator: "" }
    }

    /// A lone object, with a line for each member.
    pub fn record(headings: &[Heading], cells: &[Cell]) -> String {
        let mut object = String::from("{\n  ");
        Self::new(headings, &mut String::new()).members(cells, ",\n  ", &mut object);
        object + "\n}\n"
    }

    fn members(&self, cells: &[Cell], separator: &str, out: &mut String) {
        for (k, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            out.extend([if k > 0 { separator } else { "" }, key, ": "]);
            match cell {
                Cell::Null => *out += "null",
                Cell::Truth(_) | Cell::Number(_) | Cell::List(_) => *out += cell.plain(),
                Cell::Fraction(text) | Cell::Formula(text) => out.extend(["\"", text, "\""]),
                Cell::Text(text) => *out += &json_string(text),
            }
        }
    }
}

impl Syntax for Json {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        out.extend([std::mem::replace(&mut self.separator, ","), "\n  {"]);
        self.members(&cells, ", ", out);
        out.push('}');
    }

    fn foot(&mut self) -> (String, Option<String>) {
        ("\n]\n".into(), None)
    }
}

pub struct Csv;

impl Csv {
    pub fn new(headings: &[Heading], out: &mut String) -> Self {
        let name = |heading: &Heading| match &heading.title {
            // The columns of a pivot are named by numbers.
            Title::Cell(number @ (Cell::Number(_) | Cell::Fraction(_))) => number.clone(),
            _ => Cell::text(&heading.name),
        };
        Self.row(headings.iter().map(name).collect(), out);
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
