//! Aligned text and Markdown.

use std::borrow::Cow;

use super::{Alignment, Cell, Sheet, Syntax, Title};
use crate::format::Format;

/// One very long cell does not widen its column beyond this.
const WIDEST: usize = 200;
/// Ordinary spaces would vanish from a page of Markdown, so these are the punctuation and figure
/// spaces, which stand for a decimal point and for a digit.
const MARKDOWN_BLANKS: [&str; 2] = ["\u{2008}", "\u{2007}"];

pub struct Aligned {
    columns: Vec<Alignment>,
    widths: Vec<usize>,
    is_markdown: bool,
}

impl Aligned {
    /// Takes the widths from the first rows, and adds the caption and the headings to `out`.
    pub fn new(sheet: &Sheet, out: &mut String) -> Self {
        let Sheet { document, columns: titles, held: rows, .. } = sheet;
        let (is_markdown, raw) = (document.format == Format::Markdown, document.raw);
        let columns = Alignment::all(titles.len(), rows, false);
        let mut table = Self { columns, widths: Vec::new(), is_markdown };
        let width = |row: &[Cell], k: usize| table.padded(&row[k], k).chars().count().min(WIDEST);
        let widest = |k| rows.iter().map(|row| width(row, k)).fold(0, usize::max);
        table.widths = (0..titles.len()).map(widest).collect();

        if let Some(caption) = &document.caption {
            *out += &if is_markdown && !raw { paragraph(caption) } else { caption.clone() };
            *out += "\n\n";
        }
        table.line(out, |_, k| match &titles[k].title {
            _ if !is_markdown => titles[k].name.as_str().into(),
            Title::Given if raw => titles[k].name.replace('|', "\\|").into(),
            _ => markdown(&titles[k].name).into(),
        });
        if is_markdown {
            for (width, column) in table.widths.iter().zip(&table.columns) {
                let [left, right] = if column.flush_left { [":", ""] } else { ["", ":"] };
                out.extend(["|", left, &"-".repeat(width + 1), right]);
            }
            *out += "|\n";
        }
        table
    }

    fn padded<'a>(&self, cell: &'a Cell, column: usize) -> Cow<'a, str> {
        let (text, blanks): (Cow<str>, _) = match cell {
            _ if self.is_markdown => (markdown(cell.plain()).into(), MARKDOWN_BLANKS),
            Cell::Null => ("-".into(), [" "; 2]),
            _ => (cell.plain().into(), [" "; 2]),
        };
        text + Cow::from(self.columns[column].padding(cell, blanks))
    }

    fn line<'a>(&mut self, line: &mut String, text: impl Fn(&Self, usize) -> Cow<'a, str>) {
        let [before, between, after] =
            if self.is_markdown { ["| ", " | ", " |"] } else { ["", "  ", ""] };
        for k in 0..self.columns.len() {
            let text = text(self, k);
            let length = text.chars().count();
            self.widths[k] = length.min(WIDEST).max(self.widths[k]);
            let spaces = self.widths[k].saturating_sub(length);
            let left = if self.columns[k].flush_left { 0 } else { spaces };
            *line += if k > 0 { between } else { before };
            line.extend(std::iter::repeat_n(' ', left));
            *line += &text;
            line.extend(std::iter::repeat_n(' ', spaces - left));
        }
        *line += after;
        line.truncate(line.trim_end_matches(' ').len());
        line.push('\n');
    }
}

impl Syntax for Aligned {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        self.line(out, |table, k| table.padded(&cells[k], k));
    }
}

/// Text on a line of its own, where its start could also open a list, a rule or a block of code.
fn paragraph(text: &str) -> String {
    let mut text = markdown(text).trim().to_owned();
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let opens_list = after_number.len() < text.len()
        && after_number.split(' ').next().is_some_and(|mark| mark == "." || mark == ")");
    if opens_list {
        text.insert(text.len() - after_number.len(), '\\');
    } else if text.starts_with(['-', '+', '=', ':', '%']) {
        text.insert(0, '\\');
    }
    text
}

fn markdown(text: &str) -> String {
    let mut escaped = String::new();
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
