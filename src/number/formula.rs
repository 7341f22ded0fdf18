//! A rational function of `p`, and how it is written.

use std::fmt;
use std::str::FromStr;

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::number::fraction::Fraction;
use crate::number::polynomial::{
    Polynomial, divide, lowest_terms, product, sum, trimmed, value_at,
};
use crate::number::terms::{monomials, sum_in_order};

/// A rational function of `p` in lowest terms, with integer coefficients.
///
/// It prints in the form that SymPy's `sympify` and Sage read, such as `(p + 1)/(p^2 - 2*p + 2)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub(crate) top: Polynomial,
    pub(crate) bottom: Polynomial,
}

impl Formula {
    /// The denominator must not be 0.
    pub(crate) fn new(top: Polynomial, bottom: Polynomial) -> Self {
        let (top, bottom) = lowest_terms(&trimmed(top), &bottom);
        Self { top, bottom }
    }

    pub(crate) fn constant(number: &RBig) -> Self {
        let (top, bottom) = number.clone().into_parts();
        Self { top: trimmed(vec![top]), bottom: vec![bottom.into()] }
    }

    pub(crate) fn variable() -> Self {
        Self { top: vec![IBig::ZERO, IBig::ONE], bottom: vec![IBig::ONE] }
    }

    /// The value at `p`, or `None` at a pole.
    ///
    /// It is the game's value for `0 < p < 1`. At 0 and 1 it is the limit, which can differ from
    /// the game with that coin.
    pub fn at(&self, p: impl Into<Fraction>) -> Option<Fraction> {
        let p = p.into().0;
        let [top, bottom] = [&self.top, &self.bottom].map(|part| value_at(part, &p));
        (!bottom.is_zero()).then(|| Fraction((top / bottom).canonicalize()))
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.top.is_empty()
    }

    pub(crate) fn degree(&self) -> usize {
        self.top.len().max(self.bottom.len()) - 1
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        Self::new(product(&self.top, &other.top), product(&self.bottom, &other.bottom))
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let top = sum(&product(&self.top, &other.bottom), &product(&other.top, &self.bottom));
        Self::new(top, product(&self.bottom, &other.bottom))
    }

    pub(crate) fn negated(&self) -> Self {
        Self { top: self.top.iter().map(|c| -c).collect(), bottom: self.bottom.clone() }
    }

    /// One over it, unless it is 0.
    pub(crate) fn inverse(&self) -> Option<Self> {
        (!self.is_zero()).then(|| Self::new(self.bottom.clone(), self.top.clone()))
    }
}

/// Polynomials in the proportion of these quotients.
pub fn without_denominators(quotients: &[Formula]) -> Vec<Polynomial> {
    let multiple =
        |scale: Polynomial, own: &Formula| product(&lowest_terms(&own.bottom, &scale).0, &scale);
    let scale = quotients.iter().fold(vec![IBig::ONE], multiple);
    let whole = |own: &Formula| {
        product(&own.top, &divide(&scale, &own.bottom).expect("the scale is a multiple"))
    };
    quotients.iter().map(whole).collect()
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped =
            |part: String| if part.contains([' ', '*']) { format!("({part})") } else { part };
        match [&self.top, &self.bottom].map(|part| sum_in_order(&monomials(part, "p"))) {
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
        let formula = parts.map(|(top, bottom)| Self { top, bottom });
        let formula = formula.filter(|formula| formula.to_string() == text);
        formula.ok_or_else(|| Error::invalid("this is not a formula as chipgame prints it"))
    }
}
