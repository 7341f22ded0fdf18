//! Values as cells. Cells are built once; each markup format supplies only its syntax.

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{Column, ColumnType, Digits, Title};
use crate::number::decimal::{self, Rounding};
use crate::number::fraction::power_of_ten;
use crate::number::value::Value;

/// The decimals that tell any two doubles apart, in scientific notation.
const DOUBLE_PLACES: usize = 16;
/// A fraction with more decimals than about this many is written as the nearest double.
const LONGEST_IN_FULL: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Null,
    Truth(bool),
    /// A whole number or a decimal, perhaps with an exponent, or a limit such as `<1e-12`.
    Number(String),
    Fraction(String),
    /// A function of `p`, as SymPy reads it.
    Formula(String),
    Text(String),
    /// As JSON has it.
    List(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub digits: Digits,
    /// Whether a parameter that was typed as a decimal stays one.
    pub keeps_typing: bool,
    /// Whether a formula takes its shortest form, and an infinite mean is said to be that.
    pub is_for_people: bool,
    /// Whether a fraction is written as a decimal, and a limit such as `<2e-250` as a number.
    pub is_numeric: bool,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// A column's heading for people. Those of a pivot are numbers, which stay as they were typed.
    pub fn title(column: &Column, is_numeric: bool) -> Self {
        let Title::Number(number, kind) = &column.title else { return Self::text(column.title()) };
        let style = Style { keeps_typing: true, is_numeric, ..Style::default() };
        Self::of(&number.clone().into(), *kind, style)
    }

    /// Whether it is words, other than those that stand for a number.
    pub fn is_words(&self) -> bool {
        match self {
            Self::Text(text) => text != "infinite" && !text.starts_with("at least "),
            other => matches!(other, Self::Truth(_) | Self::List(_)),
        }
    }

    /// The cell without markup.
    pub fn plain(&self) -> &str {
        match self {
            Self::Null => "",
            Self::Truth(truth) => ["false", "true"][usize::from(*truth)],
            Self::Number(text)
            | Self::Fraction(text)
            | Self::Formula(text)
            | Self::Text(text)
            | Self::List(text) => text,
        }
    }

    pub fn for_people(value: &Value, kind: ColumnType, digits: Digits) -> Self {
        Self::of(value, kind, Style { digits, is_for_people: true, ..Style::default() })
    }

    /// The cell for a value, with only the digits that are known.
    pub fn of(value: &Value, kind: ColumnType, style: Style) -> Self {
        match (value, kind) {
            (Value::Infinite, _) if style.is_for_people => Self::text("infinite"),
            // Programs get null, and read `rounds_infinite`.
            (Value::Null | Value::Infinite, _) => Self::Null,
            (Value::Small(number), ColumnType::Whole | ColumnType::Rational) => {
                Self::Number(number.to_string())
            }
            (Value::Small(number), ColumnType::Fraction) if !style.is_numeric => {
                Self::Fraction(number.to_string())
            }
            (Value::List(entries), _) => {
                let entry = |entry| match Self::of(entry, ColumnType::Whole, style) {
                    Self::Null => "null".into(),
                    cell => cell.plain().to_owned(),
                };
                Self::List(format!("[{}]", entries.iter().map(entry).join(", ")))
            }
            (Value::Small(_), _) => Self::of(&value.clone().with_rational_ends(), kind, style),
            (Value::Truth(truth), _) => Self::Truth(*truth),
            (Value::Formula(formula), _) if style.is_for_people => {
                Self::Formula(formula.short(false))
            }
            (Value::Formula(formula), _) => Self::Formula(formula.to_string()),
            (Value::Text(text), ColumnType::Formula) => Self::Formula(text.clone()),
            (Value::Text(text), _) => Self::Text(text.clone()),
            (Value::Exact(number), ColumnType::Whole | ColumnType::Rational) if number.is_int() => {
                Self::Number(in_digits(number))
            }
            (Value::Exact(number), _) if style.is_numeric && kind.is_fractional() => {
                decimal::terminating(number)
                    .filter(|text| text.len() <= LONGEST_IN_FULL)
                    .map_or_else(|| Self::double(value, kind), Self::Number)
            }
            (Value::Exact(number), ColumnType::Typed | ColumnType::Percentage)
                if style.keeps_typing =>
            {
                let typed = decimal::as_typed(number, kind == ColumnType::Percentage);
                typed.map_or_else(|| Self::Fraction(in_digits(number)), Self::Number)
            }
            (Value::Exact(number), _) if kind.is_fractional() => Self::Fraction(in_digits(number)),
            (Value::Exact(number), ColumnType::Unrounded) => decimal::as_typed(number, false)
                .map_or_else(|| Self::double(value, kind), Self::Number),
            _ if style.digits == Digits::Double => Self::double(value, kind),
            _ => match style.digits.write(value, kind) {
                Some(limit) if style.is_numeric && limit.starts_with(['<', '+']) => {
                    Self::rounded_to_zero(value, style.digits)
                }
                digits => digits.map_or(Self::Null, Self::Number),
            },
        }
    }

    /// A value of which only a limit is known: 0 to the places that are known, if there are enough.
    fn rounded_to_zero(value: &Value, digits: Digits) -> Self {
        let (value, places) = (value.clone().with_rational_ends(), digits.places().unwrap_or(0));
        let half_unit = power_of_ten(-(places as isize)) / RBig::from(2);
        let is_zero =
            value.ends().is_some_and(|(lower, upper)| -lower < half_unit && *upper < half_unit);
        let zero = decimal::with_point(false, "0".into(), places);
        if is_zero { Self::Number(zero) } else { Self::Null }
    }

    fn double(value: &Value, kind: ColumnType) -> Self {
        let Some(double) = value.to_f64() else { return Self::Null };
        let is_lost = !double.is_finite() || double == 0.0;
        match (value, kind) {
            // Beyond a double's range the digits are written out, so a tiny probability is never 0.
            (Value::Exact(number), _) if is_lost && !number.is_zero() => {
                Self::Number(decimal::scientific(number, DOUBLE_PLACES, Rounding::Nearest))
            }
            (Value::Between(ends), _)
                if is_lost && (ends.lower > RBig::ZERO || ends.upper < RBig::ZERO) =>
            {
                let (digits, _) = decimal::write_large((&ends.lower, &ends.upper), DOUBLE_PLACES);
                digits.map_or(Self::Null, Self::Number)
            }
            _ if !double.is_finite() => Self::Null,
            (_, ColumnType::LowerBound) => Self::Number(decimal::outward(double, Rounding::Down)),
            (_, ColumnType::UpperBound) => Self::Number(decimal::outward(double, Rounding::Up)),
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
