//! Aligned text and Markdown.

use super::{Opening, Outline, Syntax};
use crate::report::cell::Cell;

/// One very long cell does not widen its column beyond this.
const WIDEST: usize = 200;

struct Aligned {
    widths: Vec<usize>,
    flush_left: Vec<bool>,
    /// What comes before, between and after the cells.
    rules: [&'static str; 3],
    write: fn(&Cell) -> String,
}

impl Aligned {
    fn open(
        outline: &Outline,
        rules: [&'static str; 3],
        write: fn(&Cell) -> String,
    ) -> (String, Self) {
        let names: Vec<_> =
            outline.headings.iter().map(|heading| Cell::text(&heading.name)).collect();
        let width = |cell: &Cell| write(cell).chars().count().min(WIDEST);
        let widest =
            |k: usize| outline.first_rows.iter().map(|row| width(&row[k])).fold(0, usize::max);
        let widths = (0..names.len()).map(widest).collect();
        let mut aligned = Self { widths, flush_left: outline.flush_left().collect(), rules, write };
        let caption =
            outline.document.caption.iter().map(|caption| write(&Cell::text(caption)) + "\n\n");
        (caption.collect::<String>() + &aligned.row(&names), aligned)
    }
}

impl Syntax for Aligned {
    fn row(&mut self, cells: &[Cell]) -> String {
        let columns = cells.iter().zip(&mut self.widths).zip(&self.flush_left);
        let padded = columns.map(|((cell, width), &flush_left)| {
            let text = (self.write)(cell);
            *width = text.chars().count().min(WIDEST).max(*width);
            if flush_left { format!("{text:<width$}") } else { format!("{text:>width$}") }
        });
        let [before, between, after] = self.rules;
        let line = format!("{before}{}{after}", padded.collect::<Vec<_>>().join(between));
        format!("{}\n", line.trim_end())
    }
}

pub fn open_text(outline: &Outline) -> Opening {
    let write = |cell: &Cell| if *cell == Cell::Null { "-" } else { cell.plain() }.into();
    let (head, aligned) = Aligned::open(outline, ["", "  ", ""], write);
    (head, Box::new(aligned))
}

pub fn open_markdown(outline: &Outline) -> Opening {
    let (head, aligned) = Aligned::open(outline, ["| ", " | ", " |"], markdown);
    let rule = |(&width, &flush_left): (&usize, &bool)| match "-".repeat(width + 1) {
        dashes if flush_left => format!("|:{dashes}"),
        dashes => format!("|{dashes}:"),
    };
    let rules: String = aligned.widths.iter().zip(&aligned.flush_left).map(rule).collect();
    (format!("{head}{rules}|\n"), Box::new(aligned))
}

fn markdown(cell: &Cell) -> String {
    let (text, mut escaped) = (cell.plain(), String::new());
    for (at, c) in text.char_indices() {
        // An underscore inside a word is plain, which keeps the names of fields readable.
        let in_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        if "\\`*[]<>|&#~$".contains(c) || c == '_' && !in_word {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
