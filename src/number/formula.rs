//! A rational function of `p`, and how it is written.

use std::fmt;
use std::str::FromStr;

use dashu_int::IBig;

use crate::error::{Error, Result};
use crate::number::fraction::Fraction;
use crate::number::polynomial::Quotient;
use crate::number::terms::{monomials, sum_in_order};

/// A rational function of `p` in lowest terms, with integer coefficients.
///
/// It prints in the form that SymPy's `sympify` and Sage read, such as `(p + 1)/(p^2 - 2*p + 2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula(Quotient);

impl Formula {
    pub(crate) fn new(top: &[IBig], bottom: &[IBig]) -> Self {
        Self(Quotient::new(top.into(), bottom.into()))
    }

    pub(crate) fn quotient(&self) -> Quotient {
        self.0.clone()
    }

    /// The value at `p`, or `None` at a pole.
    ///
    /// It is the game's value for `0 < p < 1`. At 0 and 1 it is the limit, which can differ from
    /// the game with that coin.
    pub fn at(&self, p: impl Into<Fraction>) -> Option<Fraction> {
        self.0.at(&p.into().0).map(Fraction)
    }

    /// Those of the numerator and of the denominator, from the lowest power.
    pub(crate) fn coefficients(&self) -> [&[IBig]; 2] {
        [&self.0.top, &self.0.bottom]
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped =
            |part: String| if part.contains([' ', '*']) { format!("({part})") } else { part };
        match self.coefficients().map(|part| sum_in_order(&monomials(part, "p"), "*")) {
            [top, bottom] if bottom == "1" => f.write_str(&top),
            [top, bottom] => write!(f, "{}/{}", grouped(top), grouped(bottom)),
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
        let formula = parts.map(|(top, bottom)| Self(Quotient { top, bottom }));
        let formula = formula.filter(|formula| formula.to_string() == text);
        formula.ok_or_else(|| Error::invalid("this is not a formula as chipgame prints it"))
    }
}
