//! A rational function of `p`, and how it is written.

use std::fmt;
use std::str::FromStr;

use dashu_base::UnsignedAbs;
use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::model::Bias;
use crate::number::fraction::Fraction;
use crate::number::polynomial::{Polynomial, Quotient};
use crate::{Error, Result};

/// A rational function of `p` in lowest terms, with integer coefficients.
///
/// It prints in the form that SymPy's `sympify` and Sage read, such as `(p + 1)/(p^2 - 2*p + 2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    pub(super) numerator: Polynomial,
    pub(super) denominator: Polynomial,
}

impl Formula {
    pub(crate) fn quotient(&self) -> Quotient {
        Quotient { top: self.numerator.clone(), bottom: self.denominator.clone() }
    }

    /// The value for a coin, or `None` at a pole.
    ///
    /// It is the game's value for `0 < p < 1`. At 0 and 1 it is the limit, which can differ from
    /// the game with that coin.
    pub fn at(&self, p: Bias) -> Option<Fraction> {
        let p = p.ratio();
        let value = |of: &[IBig]| of.iter().rev().fold(RBig::ZERO, |sum, c| sum * &p + c);
        let bottom = Some(value(&self.denominator)).filter(|bottom| !bottom.is_zero())?;
        Some(Fraction(value(&self.numerator) / bottom))
    }

    /// The formula for LaTeX's math mode.
    pub fn to_latex(&self) -> String {
        match self.parts("", |power| format!("p^{{{power}}}")) {
            (top, None) => top,
            (top, Some(bottom)) => format!("\\frac{{{top}}}{{{bottom}}}"),
        }
    }

    /// Those of the numerator and of the denominator, from the lowest power.
    pub(crate) fn coefficients(&self) -> [&[IBig]; 2] {
        [&self.numerator, &self.denominator]
    }

    /// The numerator, and the denominator unless it is 1, with the highest power first.
    fn parts(&self, times: &str, power: fn(usize) -> String) -> (String, Option<String>) {
        let write = |polynomial: &[IBig]| {
            let mut text = String::new();
            for (exponent, c) in polynomial.iter().enumerate().rev().filter(|(_, c)| !c.is_zero()) {
                let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
                text += signs[usize::from(*c < IBig::ZERO)];
                let (size, p) =
                    (c.unsigned_abs(), if exponent == 1 { "p".into() } else { power(exponent) });
                text += &match exponent {
                    0 => size.to_string(),
                    _ if size.is_one() => p,
                    _ => format!("{size}{times}{p}"),
                };
            }
            if text.is_empty() { "0".into() } else { text }
        };
        (
            write(&self.numerator),
            (self.denominator != [IBig::ONE]).then(|| write(&self.denominator)),
        )
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped =
            |part: String| if part.contains([' ', '*']) { format!("({part})") } else { part };
        match self.parts("*", |power| format!("p^{power}")) {
            (top, None) => f.write_str(&top),
            (top, Some(bottom)) => write!(f, "{}/{}", grouped(top), grouped(bottom)),
        }
    }
}

impl FromStr for Formula {
    type Err = Error;

    /// Reads a formula just as it was printed.
    fn from_str(text: &str) -> Result<Self> {
        /// Far above the degree of any formula that can be found.
        const MAX_DEGREE: usize = 1 << 20;
        let polynomial = |text: &str| {
            let mut coefficients = Vec::new();
            for term in text.trim_matches(['(', ')']).replace(" - ", " + -").split(" + ") {
                let (factor, power) = match term.split_once('p') {
                    None => (term, 0),
                    Some((factor, "")) => (factor, 1),
                    Some((factor, power)) => (factor, power.strip_prefix('^')?.parse().ok()?),
                };
                coefficients.resize(coefficients.len().max(power.min(MAX_DEGREE) + 1), IBig::ZERO);
                *coefficients.get_mut(power)? = match factor.trim_end_matches('*') {
                    "" => IBig::ONE,
                    "-" => IBig::NEG_ONE,
                    digits => digits.parse().ok()?,
                };
            }
            coefficients.pop_if(|last| last.is_zero());
            Some(coefficients)
        };
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        let parts = polynomial(top).zip(polynomial(bottom).filter(|bottom| !bottom.is_empty()));
        let formula = parts.map(|(numerator, denominator)| Self { numerator, denominator });
        let formula = formula.filter(|formula| formula.to_string() == text);
        formula.ok_or_else(|| Error::invalid("this is not a formula as chipgame prints it"))
    }
}
