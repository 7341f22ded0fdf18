//! How much room a cell takes in print, in ems of Computer Modern. Typst's fonts are no wider.

use super::cells::{self, Numeral};
use super::{Alignment, Cell, Column, Document, Piece, Title, typesetter};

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

/// The width of a formula as it is typed, or a little more.
pub(super) fn formula(text: &str) -> f64 {
    let character = |c| match c {
        '+' | '-' => 1.25,
        ' ' | '*' | '^' | '{' | '}' => 0.0,
        _ => 0.52,
    };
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
            Piece::ExponentStart | Piece::ExponentEnd => (0.0, false),
        };
        // Typst breaks no line within brackets, and neither program within an exponent.
        depth += i32::from(matches!(piece, Piece::ExponentStart | Piece::Symbol("(")));
        depth -= i32::from(matches!(piece, Piece::ExponentEnd | Piece::Symbol(")")));
        (span.whole, run) = (span.whole + width, run + width);
        span.rigid = span.rigid.max(run);
        run = if may_break { 0.0 } else { run };
    }
    span
}

/// The user's markup is never wrapped. A command in it counts as one wide character.
fn markup(markup: &str) -> f64 {
    let part = |(k, part): (usize, &str)| {
        let rest = part.trim_start_matches(|c: char| k > 0 && c.is_ascii_alphabetic());
        let wide = rest.matches(['+', '-', '=', '<', '>']).count() + k.min(1);
        text(&rest.replace(['$', '{', '}', '^', '_'], "")) + 0.8 * wide as f64
    };
    markup.split('\\').enumerate().map(part).sum()
}

/// A column in print: its title as markup, the room which that takes, and how its cells are set.
pub(super) struct Heading {
    pub title: String,
    pub span: Span,
    pub alignment: Alignment,
    has_notes: bool,
}

impl Heading {
    pub fn new(document: &Document, column: &Column, alignment: Alignment) -> Self {
        let (syntax, cell) = (typesetter(document.format), Cell::title(column, false));
        let set = cells::set(syntax, &cell, usize::MAX);
        let rigid = |whole| Span { whole, rigid: whole };
        let (title, span) = match &column.title {
            Title::Math(pieces) => (format!("${}$", syntax.math(pieces)), math(pieces)),
            Title::Given if document.raw => (column.name.clone(), rigid(markup(&column.name))),
            Title::Number(..) => (set, rigid(number(cell.plain(), f64::MAX).0.width)),
            _ => (set, words(cell.plain())),
        };
        Self { title, span, alignment, has_notes: !document.bare }
    }

    /// The size of a cell in so much room, with any space that brings its decimal point into line.
    pub fn size_of(&self, cell: &Cell, room: f64) -> Size {
        let (mut size, is_too_long) = match cell {
            Cell::Number(text) | Cell::Fraction(text) => number(text, room),
            Cell::Formula(text) => {
                let width = formula(text);
                (Size { form: Form::Whole, width, height: LINE }, width > room.max(STAND_IN))
            }
            _ => paragraph(cell.plain(), room),
        };
        if let Form::Whole = size.form {
            size.width += text(&self.alignment.padding(cell, [".", "0"]));
        }
        let stand_in = Size { form: Form::Noted, width: STAND_IN, height: LINE };
        if is_too_long && self.has_notes { stand_in } else { size }
    }
}

/// The size of some words, and whether they are too long for a cell.
fn paragraph(text: &str, room: f64) -> (Size, bool) {
    let Span { whole, rigid } = words(text);
    if whole <= room || text.len() <= UNBROKEN {
        return (Size { form: Form::Whole, width: whole, height: LINE }, false);
    }
    let width = room.max(rigid);
    // Each line may end a word short.
    let lines = (whole / (width - rigid).max(width / 2.0)).ceil();
    let is_too_long = rigid > room || lines > MOST_WRAPPED;
    (Size { form: Form::Wrapped, width, height: lines * LINE }, is_too_long)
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
