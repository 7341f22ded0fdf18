//! Aligned text and Markdown.

use std::borrow::Cow;

use super::points::Places;
use super::{Opening, Outline, Syntax, Title, holds_words};
use crate::report::cell::Cell;

/// One very long cell does not widen its column beyond this.
const WIDEST: usize = 200;
const SPACES: &str = match str::from_utf8(&[b' '; WIDEST]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

/// How a format writes its cells.
#[derive(Clone, Copy)]
struct Manner {
    /// What comes before, between and after the cells.
    rules: [&'static str; 3],
    /// The spaces that stand for a decimal point and for a digit.
    blanks: [&'static str; 2],
    write: fn(&Cell) -> Cow<str>,
}

const TEXT: Manner = Manner {
    rules: ["", "  ", ""],
    blanks: [" ", " "],
    write: |cell| if *cell == Cell::Null { "-" } else { cell.plain() }.into(),
};
/// Ordinary spaces would vanish from the page, so these are the punctuation and figure spaces.
const MARKDOWN: Manner = Manner {
    rules: ["| ", " | ", " |"],
    blanks: ["\u{2008}", "\u{2007}"],
    write: |cell| markdown(cell.plain()).into(),
};

impl Manner {
    fn padded(self, cell: &Cell, places: Places) -> Cow<'_, str> {
        let (text, [point, digit]) = ((self.write)(cell), self.blanks);
        match places.lacking(cell) {
            (false, 0) => text,
            (is_whole, digits) => {
                [&text, &*point.repeat(is_whole.into()), &digit.repeat(digits)].concat().into()
            }
        }
    }
}

struct Aligned {
    widths: Vec<usize>,
    flush_left: Vec<bool>,
    places: Vec<Places>,
    manner: Manner,
}

impl Aligned {
    fn new(outline: &Outline, manner: Manner) -> Self {
        let (columns, rows) = (0..outline.headings.len(), outline.first_rows);
        let flush_left: Vec<_> = columns.clone().map(|k| holds_words(rows, k)).collect();
        let numbers =
            |k: usize| Places::of(rows.iter().filter(|_| !flush_left[k]).map(|row| &row[k]));
        let places: Vec<_> = columns.clone().map(numbers).collect();
        let width = |row: &[Cell], k: usize| manner.padded(&row[k], places[k]).chars().count();
        let widest = |k| rows.iter().map(|row| width(row, k).min(WIDEST)).fold(0, usize::max);
        Self { widths: columns.map(widest).collect(), flush_left, places, manner }
    }

    fn line(&mut self, texts: impl Iterator<Item = impl AsRef<str>>, line: &mut String) {
        let [before, between, after] = self.manner.rules;
        *line += before;
        for (k, text) in texts.enumerate() {
            let text = text.as_ref();
            let length = text.chars().count();
            self.widths[k] = length.min(WIDEST).max(self.widths[k]);
            let padding = &SPACES[..self.widths[k].saturating_sub(length)];
            *line += if k > 0 { between } else { "" };
            line.extend(if self.flush_left[k] { [text, padding] } else { [padding, text] });
        }
        *line += after;
        line.truncate(line.trim_end_matches(' ').len());
        line.push('\n');
    }
}

impl Syntax for Aligned {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        let (manner, places) = (self.manner, std::mem::take(&mut self.places));
        self.line(
            cells.iter().zip(&places).map(|(cell, &places)| manner.padded(cell, places)),
            out,
        );
        self.places = places;
    }
}

pub(super) fn open_text(outline: &Outline) -> Opening {
    let mut aligned = Aligned::new(outline, TEXT);
    let caption = outline.document.caption.iter().map(|caption| format!("{caption}\n\n"));
    let mut head = caption.collect();
    aligned.line(outline.headings.iter().map(|heading| &heading.name), &mut head);
    (head, Box::new(aligned))
}

pub(super) fn open_markdown(outline: &Outline) -> Opening {
    let raw = outline.document.raw;
    let mut aligned = Aligned::new(outline, MARKDOWN);
    let caption = outline.document.caption.iter();
    let caption = caption.map(|text| if raw { text.clone() } else { paragraph(text) } + "\n\n");
    let names = outline.headings.iter().map(|heading| match &heading.title {
        Title::Given(markup) if raw => markup.replace('|', "\\|"),
        _ => markdown(&heading.name),
    });
    let mut head: String = caption.collect();
    aligned.line(names, &mut head);
    let rule = |(&width, &flush_left): (&usize, &bool)| match "-".repeat(width + 1) {
        dashes if flush_left => format!("|:{dashes}"),
        dashes => format!("|{dashes}:"),
    };
    let rules: String = aligned.widths.iter().zip(&aligned.flush_left).map(rule).collect();
    (format!("{head}{rules}|\n"), Box::new(aligned))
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
