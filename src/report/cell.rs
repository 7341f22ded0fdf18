//! Values as cells. Cells are built once; each markup format supplies only its syntax.

use dashu_base::Abs;
use dashu_ratio::RBig;

use super::decimal::{self, Known, Rounding};
use crate::error::Result;
use crate::study::column::Column;
use crate::study::facts::{Effort, Facts};
use crate::study::field::{Shape, Source};
use crate::study::value::Value;

/// The significant digits shown of a mean length from floating point.
const MEAN_DIGITS: isize = 9;
/// Asking for more places than this is asking for fractions, even for a mean length.
const FLOAT_PLACES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Null,
    Truth(bool),
    /// A whole number or a decimal, perhaps with an exponent, or a limit such as `<1e-12`.
    Number(String),
    Fraction(String),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digits {
    /// The nearest double.
    Double,
    /// Up to this many places, as far as they are known.
    Known(usize),
    /// This many places where that is cheap to settle.
    Usual(usize),
    /// This many places, or a refusal.
    Asked(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub digits: Digits,
    /// Whether exact values of expressions are written as fractions.
    pub fractions: bool,
}

impl Cell {
    pub fn whole(number: u64) -> Self {
        Self::Number(number.to_string())
    }

    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// The cell without markup.
    pub fn plain(&self) -> &str {
        match self {
            Self::Null => "",
            Self::Truth(truth) => ["false", "true"][usize::from(*truth)],
            Self::Number(text) | Self::Fraction(text) | Self::Text(text) => text,
        }
    }

    /// The cell for a value, and how far to go for the digits that it lacks.
    pub fn of(value: &Value, shape: Shape, digits: Digits) -> (Self, Option<Effort>) {
        let cell = match (value, shape) {
            (Value::Null, _) => Self::Null,
            (Value::Truth(truth), _) => Self::Truth(*truth),
            (Value::Text(text), _) => Self::text(text),
            (Value::Exact(number), Shape::Fraction) => Self::Fraction(number.to_string()),
            (Value::Exact(number), Shape::Setting) => Self::double(value, number),
            (Value::Exact(number), Shape::Whole) if number.is_int() => {
                Self::Number(number.to_string())
            }
            _ => return Self::decimal(value, shape, digits),
        };
        (cell, None)
    }

    fn decimal(value: &Value, shape: Shape, digits: Digits) -> (Self, Option<Effort>) {
        let (lower, upper) = value.ends().expect("only numbers are decimals");
        let may_be_zero = lower != upper && *lower <= RBig::ZERO && *upper >= RBig::ZERO;
        let if_maybe_zero = may_be_zero.then_some(Effort::SharperBounds);
        let (Digits::Known(asked) | Digits::Usual(asked) | Digits::Asked(asked)) = digits else {
            return (Self::double(value, lower), if_maybe_zero);
        };
        let is_float_mean = shape == Shape::Mean && lower != upper;
        let mean_places = || (MEAN_DIGITS - 1 - decimal::exponent(upper)).max(0) as usize;
        let places = if is_float_mean { asked.min(mean_places()) } else { asked };
        // A lone number has room to show the leading digits of anything small.
        let visible = if digits == Digits::Known(asked) { places.min(4) } else { places };
        let rounding = match shape {
            Shape::LowerBound => Rounding::Down,
            Shape::UpperBound => Rounding::Up,
            _ => Rounding::Nearest,
        };
        let (text, known) = if is_float_mean && decimal::exponent(upper) >= MEAN_DIGITS {
            decimal::write_large((lower, upper), MEAN_DIGITS as usize - 1)
        } else {
            decimal::write((lower, upper), places, visible, rounding)
        };
        let effort = match (digits, known) {
            (Digits::Known(_), _) => if_maybe_zero,
            (Digits::Asked(_), _) if is_float_mean && asked > FLOAT_PLACES => {
                Some(Effort::Fractions)
            }
            (Digits::Asked(_), Known::Less) if !is_float_mean => Some(Effort::Fractions),
            (Digits::Asked(_), Known::All) if places < asked => Some(Effort::FractionsIfSmall),
            (_, Known::All) => None,
            _ => Some(Effort::FractionsIfSmall),
        };
        (text.map_or(Self::Null, Self::Number), effort)
    }

    fn double(value: &Value, lower: &RBig) -> Self {
        let double = value.to_f64().unwrap_or_default();
        let is_lost = !double.is_finite() || double == 0.0 && lower.clone().abs() > RBig::ZERO;
        Self::Number(match value {
            // Beyond a double's range the digits are written out, so a tiny chance is never 0.
            Value::Exact(_) if is_lost => decimal::scientific(lower, 16, Rounding::Nearest),
            _ if !double.is_finite() => return Self::Null,
            _ => format!("{double:?}"),
        })
    }
}

/// One game's cells. Its solution is refined, as far as the style allows, until they are settled.
pub fn row(facts: &mut Facts, columns: &[Column], style: Style) -> Result<Vec<Cell>> {
    let remedy = "ask for fewer --digits, or leave it out to get those that are known";
    loop {
        let (mut cells, mut wanted, before) =
            (Vec::with_capacity(columns.len()), None, facts.revision());
        for Column { expression, shape, .. } in columns {
            let value = expression.value(facts)?;
            let is_whole =
                *shape == Shape::Whole && value.ends().is_some_and(|(end, _)| end.is_int());
            let is_fraction =
                expression.as_field().is_none() && !expression.is_sampled() && !is_whole;
            let shape = if style.fractions && is_fraction { Shape::Fraction } else { *shape };
            let (cell, effort) = Cell::of(&value, shape, style.digits);
            wanted = wanted.max(effort.filter(|_| expression.uses(Source::Solver)));
            cells.push(cell);
        }
        // If a later column refined the solution, the earlier ones are out of date.
        if facts.revision() == before
            && !wanted.map_or(Ok(false), |effort| facts.refine(effort, remedy))?
        {
            return Ok(cells);
        }
    }
}
