//! JSON and CSV.

use dashu_ratio::RBig;

use super::{Cell, Heading, Syntax, Title};
use crate::number::decimal::{self, Rounding};

/// A number below this limit is 0 to the ten places of CSV.
const ROUNDS_TO_ZERO: f64 = 5e-11;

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
        Self {
            keys: headings.iter().map(|heading| json_string(&heading.name)).collect(),
            separator: "",
        }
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
                Cell::Truth(_) | Cell::Number(_) => *out += cell.plain(),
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

pub struct Csv {
    numeric: bool,
}

impl Csv {
    pub fn new(headings: &[Heading], numeric: bool, out: &mut String) -> Self {
        let name = |heading: &Heading| match &heading.title {
            // The columns of a pivot are named by numbers.
            Title::Cell(number @ (Cell::Number(_) | Cell::Fraction(_))) => number.clone(),
            _ => Cell::text(&heading.name),
        };
        let mut csv = Self { numeric };
        csv.row(headings.iter().map(name).collect(), out);
        csv
    }
}

impl Syntax for Csv {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        let start = out.len();
        for (k, cell) in cells.iter().enumerate() {
            *out += if k > 0 { "," } else { "" };
            match cell {
                Cell::Text(text) => *out += &csv_text(text),
                Cell::Number(text) | Cell::Fraction(text) if self.numeric => {
                    *out += &plain_decimal(text);
                }
                Cell::Number(limit) if limit.starts_with("+-") => *out += &csv_text(limit),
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

/// A fraction as the nearest double, and a limit such as `<2e-250` as 0, or as nothing if it is wide.
fn plain_decimal(number: &str) -> String {
    if let Some(limit) = number.strip_prefix('<').or(number.strip_prefix("+-")) {
        let is_zero = limit.parse().is_ok_and(|limit: f64| limit <= ROUNDS_TO_ZERO);
        return if is_zero { "0" } else { "" }.into();
    }
    match number.contains('/').then(|| number.parse::<RBig>()) {
        Some(Ok(fraction)) => match fraction.to_f64().value() {
            double if double.is_normal() => format!("{double:?}"),
            _ => decimal::scientific(&fraction, 16, Rounding::Nearest),
        },
        _ => number.into(),
    }
}
