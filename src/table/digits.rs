//! Which digits of a value are known, and how far to go for those that are not.

use dashu_ratio::RBig;

use super::ColumnType;
use crate::number::decimal::{self, Known, Rounding};
use crate::number::estimate::Estimate;
use crate::number::value::Value;

pub const MAX_PLACES: usize = 10_000;
/// Places in a table for people, and in CSV or a lone result, unless `digits` is given.
const TABLE_PLACES: usize = 6;
const DATA_PLACES: usize = 10;
/// The significant digits shown of a mean length from floating point, unless places are asked for.
const MEAN_DIGITS: isize = 9;
/// Asking for more places than this is asking for fractions, even for a mean length.
const FLOAT_PLACES: usize = 12;
/// A lone number has room to show the leading digits of anything that is 0 to this many places.
const LONE_PLACES: usize = 4;

/// How far to go for a digit or a comparison that the bounds leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    SharperBounds,
    FractionsIfSmall,
    Fractions,
}

/// In what form the numbers of a table are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Doubles,
    /// Decimals for a spreadsheet, which takes a fraction for a date.
    Spreadsheet,
    /// Decimals for people.
    People,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Digits {
    /// The nearest double.
    #[default]
    Double,
    /// Up to this many places, as far as they are known.
    Known(usize),
    /// This many places where that is cheap to settle.
    Usual(usize),
    /// This many places, or a refusal.
    Asked(usize),
}

impl Digits {
    /// The digits of a table, or of a lone record, with any places that were asked for.
    pub fn new(medium: Medium, asked: Option<usize>, is_record: bool) -> Self {
        match (medium, asked) {
            (Medium::Doubles, _) => Self::Double,
            (_, Some(places)) => Self::Asked(places),
            _ if is_record => Self::Known(DATA_PLACES),
            (Medium::Spreadsheet, None) => Self::Usual(DATA_PLACES),
            (Medium::People, None) => Self::Usual(TABLE_PLACES),
        }
    }

    pub fn places(self) -> Option<usize> {
        match self {
            Self::Double => None,
            Self::Known(places) | Self::Usual(places) | Self::Asked(places) => Some(places),
        }
    }

    fn visible(self, places: usize) -> usize {
        if matches!(self, Self::Known(_)) { places.min(LONE_PLACES) } else { places }
    }

    /// How far to go for the digits of a value that are not known yet.
    pub fn effort_for(self, value: &Value, kind: ColumnType) -> Option<Effort> {
        match (value, self) {
            (Value::Bounded(bounds), Self::Double | Self::Known(_)) => {
                bounds.contains(0.0).then_some(Effort::SharperBounds)
            }
            (Value::Bounded(bounds), _) if self.quickly(bounds, kind).is_some() => None,
            (Value::Between(ends), Self::Double | Self::Known(_)) if ends.estimate.is_none() => {
                Some(Effort::FractionsIfSmall)
            }
            (Value::Bounded(_) | Value::Between(_), _) => self.slowly(value, kind).1,
            _ => None,
        }
    }

    /// A number as a decimal, if any of its digits is known. These must be places, not `Double`.
    pub fn write(self, value: &Value, kind: ColumnType) -> Option<String> {
        if let Value::Bounded(bounds) = value
            && let Some((scaled, places)) = self.quickly(bounds, kind)
        {
            return Some(decimal::with_point(false, scaled.to_string(), places));
        }
        self.slowly(value, kind).0
    }

    /// The usual case, in machine words: bounds of an ordinary size that settle every place.
    fn quickly(self, bounds: &Estimate, kind: ColumnType) -> Option<(u128, usize)> {
        let asked = self.places()?;
        let places = match self {
            _ if kind != ColumnType::Mean => asked,
            _ if !(1.0..1e8).contains(&bounds.upper) => return None,
            Self::Asked(_) if asked > FLOAT_PLACES => return None,
            Self::Asked(_) => asked,
            _ => asked.min((MEAN_DIGITS - 1) as usize - (bounds.upper as u64).ilog10() as usize),
        };
        let scaled = decimal::scaled_double(bounds.lower, places)?;
        let shows = decimal::scaled_double(bounds.lower, self.visible(places))? > 0;
        (shows && decimal::scaled_double(bounds.upper, places)? == scaled)
            .then_some((scaled, places))
    }

    fn slowly(self, value: &Value, kind: ColumnType) -> (Option<String>, Option<Effort>) {
        let value = value.clone().with_rational_ends();
        let Some((lower, upper)) = value.ends() else { return (None, None) };
        let may_be_zero = lower != upper && *lower <= RBig::ZERO && *upper >= RBig::ZERO;
        let if_maybe_zero = may_be_zero.then_some(Effort::SharperBounds);
        let Some(asked) = self.places() else { return (None, if_maybe_zero) };
        let is_float_mean = kind == ColumnType::Mean && lower != upper;
        let mean_places = || (MEAN_DIGITS - 1 - decimal::exponent(upper)).max(0) as usize;
        let is_capped = is_float_mean && !matches!(self, Self::Asked(_));
        let places = if is_capped { asked.min(mean_places()) } else { asked };
        let rounding = match kind {
            ColumnType::LowerBound => Rounding::Down,
            ColumnType::UpperBound => Rounding::Up,
            _ => Rounding::Nearest,
        };
        // A mean goes in scientific notation if its whole part has more digits than are known.
        let is_long = is_float_mean && decimal::exponent(upper) >= MEAN_DIGITS;
        let (text, known) = (!is_long)
            .then(|| decimal::write((lower, upper), places, self.visible(places), rounding))
            .filter(|(text, _)| text.is_some() || !is_float_mean)
            .unwrap_or_else(|| decimal::write_large((lower, upper), MEAN_DIGITS as usize - 1));
        let effort = match (self, known) {
            (Self::Known(_), _) => if_maybe_zero,
            (Self::Asked(_), _) if is_float_mean && asked > FLOAT_PLACES => Some(Effort::Fractions),
            (Self::Asked(_), Known::Less) if !is_float_mean => Some(Effort::Fractions),
            (_, Known::All) => None,
            _ => Some(Effort::FractionsIfSmall),
        };
        (text, effort)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn machine_words_agree_with_fractions() {
        let (mut random, mut quick) = (rand_pcg::Pcg64Mcg::seed_from_u64(17), 0);
        for _ in 0..20_000 {
            let lower = f64::from(random.random_range(1..1 << 12))
                * 2f64.powi(random.random_range(-40..20));
            let upper = lower * (1.0 + 2f64.powi(random.random_range(-52..-10)));
            let bounds = Estimate { value: lower, lower, upper };
            let digits = [Digits::Known, Digits::Usual, Digits::Asked][random.random_range(0..3)];
            let digits = digits(random.random_range(0..22));
            let kind = if random.random() { ColumnType::Mean } else { ColumnType::Decimal };
            let value = Value::Bounded(bounds);
            let found = (digits.write(&value, kind), digits.effort_for(&value, kind));
            assert_eq!(found, digits.slowly(&value, kind), "{bounds:?} {digits:?} {kind:?}");
            quick += usize::from(digits.quickly(&bounds, kind).is_some());
        }
        assert!(quick > 3000);
    }
}
