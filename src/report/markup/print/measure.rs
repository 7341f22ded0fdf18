//! How much room a cell takes in print, in ems of Computer Modern. Typst's fonts are no wider.

use super::cells::Numeral;
use super::math::pieces;
use super::{Alignment, Cell, Column, Piece, Title};

/// The width of a digit, and of one in a fraction.
const DIGIT: f64 = 0.5;
const SMALL_DIGIT: f64 = 0.4;
/// The space that a fraction adds, and that around a sign such as `+` or `=`.
const AROUND_FRACTION: f64 = 0.25;
const AROUND_SIGN: f64 = 0.56;
/// The height of a line of text, of a fraction, and of a line of stacked digits.
pub(super) const LINE: f64 = 1.2;
pub(super) const FRACTION: f64 = 1.5;
const SMALL_LINE: f64 = 0.8;
/// A cell of this many characters is never broken. A double in full has 24.
const UNBROKEN: usize = 24;
/// More lines than these make a table hard to read, so the cell goes into a note.
const MOST_STACKED: f64 = 4.0;
const MOST_WRAPPED: f64 = 8.0;
/// The width of what stands in for such a cell, as in `≈ 123.456789 (12)`.
const STAND_IN: f64 = 8.2;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Whole,
    /// A number in lines of this many digits.
    Stacked(usize),
    Wrapped,
    /// In a note after the table.
    Noted,
}

pub(super) struct Size {
    pub form: Form,
    pub width: f64,
    pub height: f64,
}

/// The width of some words on one line, and of the widest part that cannot break.
pub(super) struct Span {
    pub whole: f64,
    pub rigid: f64,
}

fn character(c: char) -> f64 {
    match c {
        '0'..='9' | 'a' | 'g' | 'o' | '/' | '*' => DIGIT,
        '.' | ',' | ':' | ';' | '\'' | '!' | 'i' | 'l' | '[' | ']' | '|' => 0.28,
        ' ' | '-' | 'f' | 'j' => 0.34,
        '(' | ')' | 'r' | 's' | 't' | 'I' => 0.4,
        'c' | 'e' | 'z' => 0.45,
        'm' | 'w' | '%' => 0.84,
        'M' | 'W' => 1.0,
        'a'..='z' | '_' | '\u{c0}'..='\u{24f}' => 0.56,
        _ if c.is_ascii() => 0.78,
        _ => 1.0,
    }
}

fn text(text: &str) -> f64 {
    text.chars().map(character).sum()
}

fn words(words: &str) -> Span {
    Span { whole: text(words), rigid: words.split(' ').map(text).fold(0.0, f64::max) }
}

fn math(pieces: &[Piece]) -> Span {
    let (mut span, mut run, mut depth) = (Span { whole: 0.0, rigid: 0.0 }, 0.0, 0);
    for piece in pieces {
        let (width, may_break) = match piece {
            // Italic letters are a little wider.
            Piece::Word(word) => (text(word) + 0.1, false),
            Piece::Symbol("(" | ")") => (0.4, false),
            Piece::Symbol("/" | ",") => (0.58, false),
            Piece::Symbol("percent") => (0.86, false),
            Piece::Symbol("%" | "not") => (2.0 + AROUND_SIGN, false),
            Piece::Symbol("implies" | "iff") => (1.0 + AROUND_SIGN, depth == 0),
            Piece::Symbol(_) => (0.78 + AROUND_SIGN, depth == 0),
            Piece::ExponentStart | Piece::ExponentEnd => {
                depth += if *piece == Piece::ExponentStart { 1 } else { -1 };
                (0.0, false)
            }
        };
        (span.whole, run) = (span.whole + width, run + width);
        span.rigid = span.rigid.max(run);
        run = if may_break { 0.0 } else { run };
    }
    span
}

pub(super) fn title(column: &Column, raw: bool) -> Span {
    let whole = match (&column.title, Cell::title(column, false)) {
        (Title::Math(pieces), _) => return math(pieces),
        // The user's markup is never wrapped. A command in it counts as one wide character.
        (Title::Given, markup) if raw => {
            let part = |(k, part): (usize, &str)| {
                let rest = part.trim_start_matches(|c: char| k > 0 && c.is_ascii_alphabetic());
                let wide = rest.matches(['+', '-', '=', '<', '>']).count() + k.min(1);
                text(&rest.replace(['$', '{', '}', '^', '_'], "")) + 0.8 * wide as f64
            };
            markup.plain().split('\\').enumerate().map(part).sum()
        }
        (Title::Number(..), title) => number(title.plain(), f64::MAX).0.width,
        (_, title) => return words(title.plain()),
    };
    Span { whole, rigid: whole }
}

/// The size of a cell in so much room, with any space that brings its decimal point into line.
pub(super) fn cell(cell: &Cell, room: f64, alignment: Alignment, has_notes: bool) -> Size {
    let on_a_line = |width| Size { form: Form::Whole, width, height: LINE };
    let (size, is_too_long) = match cell {
        Cell::Number(text) | Cell::Fraction(text) => number(text, room),
        Cell::Formula(text) => {
            let width = math(&pieces(text)).whole;
            (on_a_line(width), width > room.max(STAND_IN))
        }
        _ => match words(cell.plain()) {
            span if span.whole <= room || cell.plain().len() <= UNBROKEN => {
                (on_a_line(span.whole), false)
            }
            Span { whole, rigid } => {
                let width = room.max(rigid);
                // Each line may end a word short.
                let lines = (whole / (width - rigid).max(width / 2.0)).ceil();
                let size = Size { form: Form::Wrapped, width, height: lines * LINE };
                (size, rigid > room || lines > MOST_WRAPPED)
            }
        },
    };
    match size.form {
        _ if is_too_long && has_notes => Size { form: Form::Noted, ..on_a_line(STAND_IN) },
        Form::Whole => {
            Size { width: size.width + text(&alignment.padding(cell, [".", "0"])), ..size }
        }
        _ => size,
    }
}

/// The size of a number, and whether it takes too many lines.
fn number(number: &str, room: f64) -> (Size, bool) {
    let Numeral { sign, digits: top, denominator: bottom, exponent } = Numeral::of(number);
    let sign = if sign.is_empty() { 0.0 } else { 0.78 };
    let power = if exponent.is_empty() { 0.0 } else { 2.5 + SMALL_DIGIT * exponent.len() as f64 };
    let longest = top.len().max(bottom.len()) as f64;
    let (width, height) = match bottom {
        "" => (text(top), LINE),
        _ => (SMALL_DIGIT * longest + AROUND_FRACTION, FRACTION),
    };
    if sign + width + power <= room || longest <= UNBROKEN as f64 {
        return (Size { form: Form::Whole, width: sign + width + power, height }, false);
    }
    let around = sign + power + AROUND_FRACTION;
    let lines = (longest / ((room - around) / SMALL_DIGIT).floor().max(1.0)).ceil().max(2.0);
    let each = (longest / lines).ceil();
    let height = lines * SMALL_LINE * if bottom.is_empty() { 1.0 } else { 2.0 } + LINE;
    let width = around + each * SMALL_DIGIT;
    (Size { form: Form::Stacked(each as usize), width, height }, lines > MOST_STACKED)
}
