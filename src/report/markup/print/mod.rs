//! Tables for a page. They are laid out once, here; LaTeX and Typst supply only their syntax.
//!
//! Neither program stops when a table leaves the page, so nothing is left to chance: a table is
//! measured, then wrapped or split until it fits, and the longest numbers follow it as running text.

pub(crate) mod caption;
pub(crate) mod fit;
mod latex;
pub(crate) mod latex_text;
mod measure;
mod typst;

use dashu_ratio::RBig;

use self::fit::{Fit, Page};
use self::measure::Form;
use super::points::Places;
use super::{Document, Heading, Opening, Outline, Syntax, Title, holds_words};
use crate::expr::Piece;
use crate::format::Format;
use crate::number::fraction::parse_decimal;
use crate::report::MAKER;
use crate::report::cell::Cell;
use crate::report::decimal::{self, Rounding};

/// A longer table is set in parts of this many rows, which bounds the memory.
const ROWS_A_PART: usize = 20_000;
/// LaTeX holds few floats at a time, so a table of more panels than this does not float.
const MOST_FLOATS: usize = 8;
/// The places of the decimal that stands in for a number in a note.
const ROUGH_PLACES: usize = 6;
/// Running text may break after this many digits.
const DIGITS_A_RUN: usize = 10;

/// The syntax of a typesetting program. Arguments are its own markup unless they are called `text`.
pub(crate) trait Typesetter {
    /// The comment that says where a file came from, and the start of a standalone document.
    fn head(&self, document: &Document, packages: &str) -> String;
    fn foot(&self, document: &Document) -> &'static str;
    /// Text that reads as typed.
    fn text(&self, text: &str) -> String;
    /// Text that may break between any two of its parts.
    fn breakable(&self, texts: &[&str]) -> String;
    /// As much blank space as these digits would take.
    fn blank(&self, digits: &str) -> String;
    /// Mathematics, without the dollar signs that both programs put around it.
    fn math(&self, pieces: &[Piece]) -> String;
    /// In mathematics: a fraction, and small lines of digits one above the other.
    fn fraction(&self, top: &str, bottom: &str) -> String;
    fn stack(&self, lines: &[&str]) -> String;
    /// A block that is so many ems wide, in which lines break.
    fn wrapped(&self, markup: &str, width: f64, flush_left: bool, is_title: bool) -> String;
    fn table(&self, document: &Document, panel: &Panel) -> String;
    /// Small paragraphs of running text, which break across columns and pages.
    fn paragraphs(&self, paragraphs: &[String]) -> String;
    /// A displayed formula if the line is so many ems wide, and otherwise the fallback.
    fn displayed(&self, math: &str, width: f64, fallback: &str) -> String;
    /// The number of the last table that had a caption.
    fn last_table(&self) -> &'static str;
}

pub(crate) fn typesetter(format: Format) -> &'static dyn Typesetter {
    if format == Format::Typst { &typst::Typst } else { &latex::Latex }
}

/// Where a file came from, on one line.
pub(crate) fn origin(command: &str) -> String {
    let command = command.replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ");
    if command.is_empty() { MAKER.into() } else { format!("{MAKER}: {command}") }
}

/// As many columns of a table as fit side by side, in markup.
pub(crate) struct Panel {
    caption: Option<String>,
    /// Whether it goes on from an earlier panel, whose number it shares.
    is_continued: bool,
    titles: Vec<String>,
    flush_left: Vec<bool>,
    /// The cells of each row, and how tall they are.
    rows: Vec<(Vec<String>, Height)>,
    /// The widest cell of each column.
    widest: Vec<String>,
    is_small: bool,
    /// The space on each side of a column, in ems.
    gap: f64,
    /// Whether it needs both columns of a two-column page, and whether it needs several pages.
    is_wide: bool,
    is_long: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Height {
    Line,
    Fraction,
    Lines,
}

struct Printer {
    document: Document,
    headings: Vec<Heading>,
    rows: Vec<Vec<Cell>>,
    is_begun: bool,
    marks: usize,
    warning: Option<String>,
}

pub(super) fn open(outline: &Outline) -> Opening {
    let (document, headings) = (outline.document.clone(), outline.headings.to_vec());
    let printer =
        Printer { document, headings, rows: Vec::new(), is_begun: false, marks: 0, warning: None };
    (String::new(), Box::new(printer))
}

impl Syntax for Printer {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        if self.rows.len() == ROWS_A_PART {
            *out += &self.part(false);
        }
        self.rows.push(cells);
    }

    fn foot(&mut self) -> (String, Option<String>) {
        let foot = typesetter(self.document.format).foot(&self.document);
        (self.part(true) + foot, self.warning.take())
    }
}

impl Printer {
    /// The rows so far as tables, and then their notes.
    fn part(&mut self, is_last: bool) -> String {
        let (document, syntax) = (&self.document, typesetter(self.document.format));
        let (mut headings, mut rows) = (self.headings.clone(), std::mem::take(&mut self.rows));
        let is_whole = is_last && !self.is_begun;
        let settings = match is_whole && !document.bare {
            true => caption::take_constants(syntax, &mut headings, &mut rows),
            false => Vec::new(),
        };
        let caption = caption::write(syntax, document, &settings);
        let page = Page::of(document, caption.as_ref().map_or(0, String::len));
        let fits = fit::panels(&headings, &rows, &page);
        let many = fits.len() > MOST_FLOATS || !is_whole;

        let mut setter = Setter { syntax, document, notes: Vec::new(), marks: self.marks };
        let (mut tables, mut packages) = (String::new(), "booktabs");
        for (k, fit) in fits.iter().enumerate() {
            let mut panel = setter.panel(&headings, &rows, fit);
            (panel.caption, panel.is_continued) = (caption.clone(), self.is_begun || k > 0);
            panel.is_wide = page.needs_both_columns(fit);
            panel.is_long = !document.bare && (many || fit.height > page.height);
            packages = if panel.is_long { "booktabs,longtable" } else { packages };
            tables += &syntax.table(document, &panel);
            self.warning = self.warning.take().or(page.complaint(fit));
        }
        if !setter.notes.is_empty() {
            let table = if caption.is_some() { syntax.last_table() } else { "the table" };
            setter.notes.insert(0, format!("The long entries of {table}, in full:"));
            tables += &syntax.paragraphs(&setter.notes);
        }
        self.marks = setter.marks;
        self.warning = self.warning.take().or_else(|| latex_text::complaint(&tables));
        let is_first = !std::mem::replace(&mut self.is_begun, true);
        if is_first { syntax.head(document, packages) + &tables } else { tables }
    }
}

/// Turns cells into markup, and collects the notes for those that are too long.
struct Setter<'a> {
    syntax: &'static dyn Typesetter,
    document: &'a Document,
    notes: Vec<String>,
    marks: usize,
}

impl Setter<'_> {
    fn panel(&mut self, headings: &[Heading], rows: &[Vec<Cell>], fit: &Fit) -> Panel {
        let flush_left: Vec<_> = fit.columns.iter().map(|&k| holds_words(rows, k)).collect();
        let titles = fit.columns.iter().zip(&fit.widths).zip(&flush_left);
        let titles = titles.map(|((&k, &width), &flush_left)| {
            let title = self.title(&headings[k].title);
            match measure::title(&headings[k].title, self.document.raw).whole > width {
                true => self.syntax.wrapped(&title, width, flush_left, true),
                false => title,
            }
        });
        let titles = titles.collect();
        let mut widest = vec![(0.0, String::new()); fit.columns.len()];
        let places = places(headings.len(), rows);
        let rows = rows.iter().filter(|row| fit.shows(row)).map(|row| {
            let (mut cells, mut height) = (Vec::new(), Height::Line);
            for (&k, widest) in fit.columns.iter().zip(&mut widest) {
                let size = measure::padded(&row[k], &fit.room, places[k]);
                height = height.max(match (size.form, &row[k]) {
                    (Form::Stacked(_) | Form::Wrapped, _) => Height::Lines,
                    (Form::Whole, Cell::Fraction(text)) if text.contains('/') => Height::Fraction,
                    _ => Height::Line,
                });
                let markup = match size.form {
                    Form::Whole => match places[k].padding_in_print(&row[k]).as_str() {
                        "" => cell(self.syntax, &row[k], usize::MAX),
                        lacking => {
                            cell(self.syntax, &row[k], usize::MAX) + &self.syntax.blank(lacking)
                        }
                    },
                    Form::Stacked(digits) => cell(self.syntax, &row[k], digits),
                    Form::Wrapped => self.syntax.wrapped(
                        &self.syntax.text(row[k].plain()),
                        size.width,
                        true,
                        false,
                    ),
                    Form::Noted => self.note(headings, row, k),
                };
                if size.width > widest.0 {
                    *widest = (size.width, markup.clone());
                }
                cells.push(markup);
            }
            (cells, height)
        });
        Panel {
            rows: rows.collect(),
            widest: widest.into_iter().map(|(_, markup)| markup).collect(),
            titles,
            flush_left,
            is_small: fit.style.is_small,
            gap: fit.style.gap,
            is_wide: false,
            caption: None,
            is_continued: false,
            is_long: false,
        }
    }

    fn title(&self, title: &Title) -> String {
        match title {
            Title::Cell(title) => cell(self.syntax, title, usize::MAX),
            Title::Math(pieces) => format!("${}$", self.syntax.math(pieces)),
            Title::Given(markup) if self.document.raw => markup.clone(),
            Title::Given(text) => self.syntax.text(text),
        }
    }

    /// Writes the note for a cell, and returns what stands in its place.
    fn note(&mut self, headings: &[Heading], row: &[Cell], column: usize) -> String {
        self.marks += 1;
        let (syntax, mark) = (self.syntax, format!("({})", self.marks));
        let place = match &row[0] {
            first if column == 0 || first.plain().len() > caption::LONGEST_VALUE => String::new(),
            Cell::Text(name) => format!(" for {}", syntax.text(name)),
            first => {
                let value = cell(syntax, first, usize::MAX);
                format!(" for {} = {value}", self.title(&headings[0].title))
            }
        };
        self.notes.push(format!("{mark} {}{place}:", self.title(&headings[column].title)));
        match (&row[column], row[column].plain().split_once('/')) {
            (Cell::Fraction(_), Some((top, bottom))) => {
                self.notes.extend([running(syntax, top), "over".into(), running(syntax, bottom)]);
            }
            (other, _) => self.notes.push(running(syntax, other.plain())),
        }
        match roughly(&row[column]) {
            Some(rough) => {
                let about = syntax.math(&[Piece::Symbol("about")]);
                format!("${about} {}$ {mark}", number(syntax, &rough, usize::MAX))
            }
            None => format!("see {mark}"),
        }
    }
}

/// How the numbers of each column line up.
fn places(columns: usize, rows: &[Vec<Cell>]) -> Vec<Places> {
    let places = |k| Places::in_print(rows.iter().map(|row| &row[k]));
    (0..columns).map(|k| if holds_words(rows, k) { Places::default() } else { places(k) }).collect()
}

/// Text whose long words and numbers may break.
pub(crate) fn running(syntax: &dyn Typesetter, text: &str) -> String {
    let word = |word: &str| match word.len() > 2 * DIGITS_A_RUN {
        true => syntax.breakable(&in_parts(word, DIGITS_A_RUN)),
        false => syntax.text(word),
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn in_parts(text: &str, characters: usize) -> Vec<&str> {
    let starts: Vec<_> = text.char_indices().map(|(at, _)| at).step_by(characters).collect();
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &text[start..end]).collect()
}

fn roughly(cell: &Cell) -> Option<String> {
    let number: RBig = match cell {
        Cell::Fraction(text) => text.parse().ok()?,
        Cell::Number(text) => parse_decimal(text).ok()?,
        _ => return None,
    };
    if number.is_zero() || (-3..3).contains(&decimal::exponent(&number)) {
        decimal::write((&number, &number), ROUGH_PLACES, ROUGH_PLACES, Rounding::Nearest).0
    } else {
        Some(decimal::scientific(&number, 2, Rounding::Nearest))
    }
}

/// A cell whose numbers have up to `digits` on a line.
fn cell(syntax: &dyn Typesetter, cell: &Cell, digits: usize) -> String {
    let is_plain = |text: &str| text.bytes().all(|c| c.is_ascii_digit() || c == b'.');
    match cell {
        Cell::Null => String::new(),
        Cell::Truth(truth) => ["no", "yes"][usize::from(*truth)].into(),
        Cell::Text(text) => syntax.text(text),
        Cell::Formula(text) => format!("${}$", syntax.math(&pieces(text))),
        Cell::Number(text) if text.len() <= digits && is_plain(text) => text.clone(),
        Cell::Number(text) | Cell::Fraction(text) => format!("${}$", number(syntax, text, digits)),
    }
}

/// A formula as mathematics, in which factors stand side by side.
fn pieces(formula: &str) -> Vec<Piece> {
    let (mut pieces, mut is_raised) = (Vec::new(), false);
    for run in formula.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit()) {
        let run = String::from_utf8_lossy(run);
        pieces.extend(match &*run {
            "*" | " " => None,
            "^" => Some(Piece::ExponentStart),
            run => Some(
                (["+", "-", "/", "(", ")"].into_iter().find(|symbol| *symbol == run))
                    .map_or_else(|| Piece::Word(run.into()), Piece::Symbol),
            ),
        });
        pieces.extend(std::mem::replace(&mut is_raised, run == "^").then_some(Piece::ExponentEnd));
    }
    pieces
}

/// In mathematics: a fraction, or a decimal with any sign, limit, exponent or percent sign.
pub(crate) fn number(syntax: &dyn Typesetter, text: &str, digits: usize) -> String {
    let lines = |part: &str| match part.len() > digits {
        true => syntax.stack(&in_parts(part, digits)),
        false => part.to_owned(),
    };
    let symbol = |symbol| syntax.math(&[Piece::Symbol(symbol)]);
    let size = text.trim_start_matches(['<', '+', '-']);
    let sign = match &text[..text.len() - size.len()] {
        "+-" => symbol("plus or minus"),
        "<" => symbol("below"),
        sign => sign.into(),
    };
    if let Some((top, bottom)) = size.split_once('/') {
        return sign + &syntax.fraction(&lines(top), &lines(bottom));
    }
    match (size.split_once('e'), size.strip_suffix('%')) {
        (_, Some(percentage)) => sign + &lines(percentage) + &symbol("percent"),
        (Some((digits, exponent)), _) => {
            let (negative, size) = exponent.split_at(usize::from(exponent.starts_with('-')));
            let mut power = vec![Piece::Symbol("times"), Piece::Word("10".into())];
            power.push(Piece::ExponentStart);
            power.extend((!negative.is_empty()).then_some(Piece::Symbol("-")));
            power.extend([Piece::Word(size.into()), Piece::ExponentEnd]);
            sign + &lines(digits) + &syntax.math(&power)
        }
        _ => sign + &lines(size),
    }
}
