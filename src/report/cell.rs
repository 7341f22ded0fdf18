//! Values as cells. Cells are built once; each markup format supplies only its syntax.

use dashu_ratio::RBig;

use super::shortest::{Rest, Short};
use crate::expr::value::Value;
use crate::number::decimal::{self, Rounding};
use crate::solve::Formula;
use crate::study::digits::Digits;
use crate::study::field::Shape;

/// The decimals that tell any two doubles apart, in scientific notation.
const DOUBLE_PLACES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Null,
    Truth(bool),
    /// A whole number or a decimal, perhaps with an exponent, or a limit such as `<1e-12`.
    Number(String),
    Fraction(String),
    /// A function of `p`, as SymPy reads it.
    Formula(String),
    Text(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub digits: Digits,
    /// Whether a parameter that was typed as a decimal stays one.
    pub keeps_typing: bool,
    /// Whether a formula takes its shortest form, and an infinite mean is said to be that.
    pub is_for_people: bool,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// Whether it is words, other than those that stand for a number.
    pub fn is_words(&self) -> bool {
        match self {
            Self::Text(text) => text != "infinite" && !text.starts_with("at least "),
            other => matches!(other, Self::Truth(_)),
        }
    }

    /// The cell without markup.
    pub fn plain(&self) -> &str {
        match self {
            Self::Null => "",
            Self::Truth(truth) => ["false", "true"][usize::from(*truth)],
            Self::Number(text) | Self::Fraction(text) | Self::Formula(text) | Self::Text(text) => {
                text
            }
        }
    }

    /// The cell for a value, with only the digits that are known.
    pub fn of(value: &Value, shape: Shape, style: Style) -> Self {
        match (value, shape) {
            (Value::Infinite, _) if style.is_for_people => Self::text("infinite"),
            // Programs get null, and read `rounds_infinite`.
            (Value::Null | Value::Infinite, _) => Self::Null,
            (Value::Small(number), Shape::Whole | Shape::Rational) => {
                Self::Number(number.to_string())
            }
            (Value::Small(number), Shape::Fraction) => Self::Fraction(number.to_string()),
            (Value::Small(_), _) => Self::of(&value.clone().in_fractions(), shape, style),
            (Value::Truth(truth), _) => Self::Truth(*truth),
            (Value::Text(text), Shape::Formula) => {
                let formula = style.is_for_people.then(|| text.parse::<Formula>().ok()).flatten();
                Self::Formula(
                    formula.map_or_else(|| text.clone(), |f| Short::of(&f, Rest::InFull).text()),
                )
            }
            (Value::Text(text), _) => Self::Text(text.clone()),
            (Value::Exact(number), Shape::Whole | Shape::Rational) if number.is_int() => {
                Self::Number(in_digits(number))
            }
            (Value::Exact(number), Shape::Typed | Shape::Percentage) if style.keeps_typing => {
                let typed = decimal::as_typed(number, shape == Shape::Percentage);
                typed.map_or_else(|| Self::Fraction(in_digits(number)), Self::Number)
            }
            (
                Value::Exact(number),
                Shape::Fraction | Shape::Rational | Shape::Typed | Shape::Percentage,
            ) => Self::Fraction(in_digits(number)),
            (Value::Exact(number), Shape::Setting) => decimal::as_typed(number, false)
                .map_or_else(|| Self::double(value, shape), Self::Number),
            _ if style.digits == Digits::Double => Self::double(value, shape),
            _ => style.digits.write(value, shape).map_or(Self::Null, Self::Number),
        }
    }

    fn double(value: &Value, shape: Shape) -> Self {
        let Some(double) = value.to_f64() else { return Self::Null };
        let is_lost = !double.is_finite() || double == 0.0;
        match (value, shape) {
            // Beyond a double's range the digits are written out, so a tiny chance is never 0.
            (Value::Exact(number), _) if is_lost && !number.is_zero() => {
                Self::Number(decimal::scientific(number, DOUBLE_PLACES, Rounding::Nearest))
            }
            (Value::Between(ends), _)
                if is_lost && (ends.lower > RBig::ZERO || ends.upper < RBig::ZERO) =>
            {
                decimal::write_large((&ends.lower, &ends.upper), DOUBLE_PLACES)
                    .0
                    .map_or(Self::Null, Self::Number)
            }
            _ if !double.is_finite() => Self::Null,
            (_, Shape::LowerBound) => Self::Number(decimal::outward(double, Rounding::Down)),
            (_, Shape::UpperBound) => Self::Number(decimal::outward(double, Rounding::Up)),
            _ => Self::Number(format!("{double:?}")),
        }
    }
}

/// A fraction as text. Machine words are written several times as fast as big numbers are.
fn in_digits(number: &RBig) -> String {
    match (i64::try_from(number.numerator()), u64::try_from(number.denominator())) {
        (Ok(whole), Ok(1)) => whole.to_string(),
        (Ok(top), Ok(bottom)) => [top.to_string(), bottom.to_string()].join("/"),
        _ => number.to_string(),
    }
}
