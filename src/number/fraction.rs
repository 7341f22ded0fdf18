//! Exact fractions, and how people type them.

use std::fmt;
use std::str::FromStr;

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::error::{Error, Result};

/// A typed exponent beyond this is refused before the power is computed.
const MAX_EXPONENT: isize = 10_000;
const MIN_EXPONENT: isize = -MAX_EXPONENT;

/// An exact fraction of any size, in lowest terms.
///
/// It prints as `41/50`, or as `1` when whole, and parses from `1/3`, `0.1`, `1e-20` or `30%`
/// without passing through a float.
///
/// ```
/// let tenth: chipgame::Fraction = "10%".parse()?;
/// assert_eq!(tenth.to_string(), "1/10");
/// assert!(tenth < "0.1000000000000000000001".parse()?);
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Debug)]
#[debug("{_0}")]
pub struct Fraction(pub(crate) RBig);

impl Fraction {
    /// The nearest double, however large the numerator and the denominator are.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The numerator's decimal digits, for any big-integer type to read.
    pub fn numerator(&self) -> String {
        self.0.numerator().to_string()
    }

    /// The denominator's decimal digits.
    pub fn denominator(&self) -> String {
        self.0.denominator().to_string()
    }

    /// Whether it is negative, and the sizes of its numerator and denominator as little-endian
    /// bytes. A big-integer type reads those far more quickly than decimal digits.
    pub fn to_le_bytes(&self) -> (bool, Vec<u8>, Vec<u8>) {
        let top = self.0.numerator().unsigned_abs().to_le_bytes();
        (self.0 < RBig::ZERO, top.into(), self.0.denominator().to_le_bytes().into())
    }

    /// The reverse of [`to_le_bytes`](Self::to_le_bytes). The parts need not be in lowest terms.
    pub fn from_le_bytes(is_negative: bool, numerator: &[u8], denominator: &[u8]) -> Result<Self> {
        let [top, bottom] = [numerator, denominator].map(UBig::from_le_bytes);
        if bottom.is_zero() {
            return Err(Error::invalid("the denominator is 0"));
        }
        Ok(Self(RBig::from_parts(IBig::from_parts(Sign::from(is_negative), top), bottom)))
    }

    /// Whether this is exactly 0, and not merely too small for a double.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

macro_rules! from_whole_numbers {
    ($($whole:ty),*) => {$(
        impl From<$whole> for Fraction {
            fn from(number: $whole) -> Self {
                Self(number.into())
            }
        }
    )*};
}
from_whole_numbers!(i32, u32, i64, u64, usize);

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let value = match (text.strip_suffix('%'), text.split_once('/')) {
            (Some(percent), _) => parse_decimal(percent.trim_end())? / RBig::from(100),
            (None, Some((top, bottom))) => {
                let (top, bottom) = (parse_decimal(top.trim())?, parse_decimal(bottom.trim())?);
                if bottom.is_zero() {
                    return Err(Error::invalid("the denominator is 0"));
                }
                top / bottom
            }
            (None, None) => parse_decimal(text)?,
        };
        Ok(Self(value))
    }
}

/// The length of the longer of the numerator and the denominator.
pub(crate) fn bits(number: &RBig) -> usize {
    number.numerator().unsigned_abs().bit_len().max(number.denominator().bit_len())
}

pub(crate) fn power_of_ten(exponent: isize) -> RBig {
    let power = UBig::from(10u8).pow(exponent.unsigned_abs());
    if exponent < 0 { RBig::from_parts(IBig::ONE, power) } else { power.into() }
}

/// Reads `12`, `-0.25`, `.5`, `1_000` or `1e-20`.
pub(crate) fn parse_decimal(text: &str) -> Result<RBig> {
    let malformed = || {
        let hint = if text.contains(',') { "use a point for decimals, as in" } else { "write" };
        Error::invalid(format!("'{text}' is not a number; {hint} 12, 0.25, 1/3, 1e6 or 30%"))
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: IBig = exponent.parse().map_err(|_| malformed())?;
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa).replace('_', "");
    let (whole, decimals) = unsigned.split_once('.').unwrap_or((&unsigned, ""));
    let digits = format!("{whole}{decimals}");
    if !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(malformed());
    }
    let digits: IBig = digits.parse().map_err(|_| malformed())?;
    let Ok(exponent @ MIN_EXPONENT..=MAX_EXPONENT) = isize::try_from(&exponent) else {
        let limit = format!("the exponent of '{text}' must be within ±{MAX_EXPONENT}");
        return Err(Error::invalid(limit));
    };
    let value = power_of_ten(exponent - decimals.len() as isize) * digits;
    Ok(if mantissa.starts_with('-') { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_as_typed() {
        for (typed, value) in [
            ("0.1", "1/10"),
            (" 2 / 6 ", "1/3"),
            (".5", "1/2"),
            ("5.", "5"),
            ("+1_000", "1000"),
            ("-2.5E+2", "-250"),
            ("12.5 %", "1/8"),
            ("1/1e3", "1/1000"),
            ("1e-20", "1/100000000000000000000"),
        ] {
            assert_eq!(typed.parse::<Fraction>().unwrap().to_string(), value);
        }
    }

    #[test]
    fn goes_to_bytes_and_back() {
        let fraction: Fraction = "-258/7".parse().unwrap();
        assert_eq!(fraction.to_le_bytes(), (true, vec![2, 1], vec![7]));
        assert_eq!(Fraction::from_le_bytes(true, &[4, 2, 0], &[14]), Ok(fraction));
        assert!(Fraction::from_le_bytes(false, &[1], &[0]).is_err());
    }

    #[test]
    fn refuses_what_is_no_number() {
        let huge = "1e99999999999999999999999";
        for typed in ["", ".", "e5", "1e", "--1", "1/0", "1/2/3", "0,5", "nan", "0x1", "½", huge] {
            assert!(typed.parse::<Fraction>().is_err(), "{typed}");
        }
    }
}
