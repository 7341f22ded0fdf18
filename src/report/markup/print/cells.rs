//! Cells and numbers in a typesetter's markup.

use dashu_ratio::RBig;
use itertools::Itertools;

use super::math::times_ten_to;
use super::{Cell, Typesetter};
use crate::number::decimal::{self, Rounding};
use crate::number::fraction::parse_decimal;

/// The places of the decimal that stands in for a number in a note.
const ROUGH_PLACES: usize = 6;
/// Running text may break after this many digits.
const DIGITS_A_RUN: usize = 10;

/// The parts of a number as it is written. Any but the digits may be empty.
pub struct Numeral<'a> {
    /// A minus sign, or the `<` or `+-` of a limit.
    pub sign: &'a str,
    pub digits: &'a str,
    pub denominator: &'a str,
    pub exponent: &'a str,
}

impl<'a> Numeral<'a> {
    pub fn of(text: &'a str) -> Self {
        let size = text.trim_start_matches(['<', '+', '-']);
        let (digits, exponent) = size.split_once('e').unwrap_or((size, ""));
        let (digits, denominator) = digits.split_once('/').unwrap_or((digits, ""));
        Self { sign: &text[..text.len() - size.len()], digits, denominator, exponent }
    }
}

pub fn is_decimal(text: &str) -> bool {
    text.bytes().all(|c| c.is_ascii_digit() || c == b'.')
}

/// A cell whose numbers have up to `digits` on a line.
pub fn set(syntax: &dyn Typesetter, cell: &Cell, digits: usize) -> String {
    match cell {
        Cell::Null => String::new(),
        Cell::Truth(truth) => ["no", "yes"][usize::from(*truth)].into(),
        Cell::Text(text) | Cell::List(text) => syntax.text(text),
        Cell::Formula(text) => format!("${}$", syntax.typed(text)),
        Cell::Number(text) if text.len() <= digits && is_decimal(text) => text.clone(),
        Cell::Number(text) | Cell::Fraction(text) => format!("${}$", number(syntax, text, digits)),
    }
}

/// In mathematics: a fraction, or a decimal with any sign, limit, exponent or percent sign.
pub fn number(syntax: &dyn Typesetter, text: &str, digits_a_line: usize) -> String {
    let lines = |part: &str| match part.len() > digits_a_line {
        true => syntax.stack(&in_parts(part, digits_a_line)),
        false => part.to_owned(),
    };
    let Numeral { sign, digits, denominator, exponent } = Numeral::of(text);
    let sign = match sign {
        "+-" => syntax.symbol("plus or minus"),
        "<" => syntax.symbol("below"),
        sign => sign.into(),
    };
    sign + &match (digits.strip_suffix('%'), denominator, exponent) {
        (Some(percentage), ..) => lines(percentage) + &syntax.symbol("percent"),
        (_, "", "") => lines(digits),
        (_, _, "") => syntax.fraction(&lines(digits), &lines(denominator)),
        _ => lines(digits) + &syntax.math(&times_ten_to(exponent)),
    }
}

/// Text whose long words and numbers may break.
pub fn running(syntax: &dyn Typesetter, text: &str) -> String {
    let word = |word: &str| match word.len() > 2 * DIGITS_A_RUN {
        true => syntax.breakable(&in_parts(word, DIGITS_A_RUN)),
        false => syntax.text(word),
    };
    text.split(' ').map(word).join(" ")
}

fn in_parts(text: &str, characters: usize) -> Vec<&str> {
    let starts = text.char_indices().map(|(at, _)| at).step_by(characters);
    starts.chain([text.len()]).tuple_windows().map(|(start, end)| &text[start..end]).collect()
}

/// The short decimal that stands in for a long number.
pub fn roughly(cell: &Cell) -> Option<String> {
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
