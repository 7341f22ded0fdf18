//! Polynomials with integer coefficients, lowest power first.

use dashu_base::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};

pub type Polynomial = Vec<IBig>;

pub fn trimmed(mut polynomial: Polynomial) -> Polynomial {
    while polynomial.pop_if(|last| last.is_zero()).is_some() {}
    polynomial
}

pub fn sum(left: &[IBig], right: &[IBig]) -> Polynomial {
    let at = |of: &[IBig], power: usize| of.get(power).cloned().unwrap_or_default();
    let length = left.len().max(right.len());
    trimmed((0..length).map(|power| at(left, power) + at(right, power)).collect())
}

pub fn product(left: &[IBig], right: &[IBig]) -> Polynomial {
    let mut product = vec![IBig::ZERO; left.len() + right.len()];
    for (shift, factor) in left.iter().enumerate() {
        product[shift..].iter_mut().zip(right).for_each(|(sum, c)| *sum += factor * c);
    }
    trimmed(product)
}

/// The value, not in lowest terms, since that would take longer than finding it.
pub fn value_at(polynomial: &[IBig], x: &RBig) -> Relaxed {
    let (mut top, mut bottom) = (IBig::ZERO, UBig::ONE);
    for c in polynomial.iter().rev() {
        bottom *= x.denominator();
        top = top * x.numerator() + c * &bottom;
    }
    Relaxed::from_parts(top, bottom)
}

/// The coefficients of `R(x + 1)`.
pub fn shifted(mut c: Polynomial) -> Polynomial {
    for first in 0..c.len() {
        for k in (first + 1..c.len()).rev() {
            c[k - 1] = &c[k - 1] + &c[k];
        }
    }
    c
}

fn content<'a>(coefficients: impl Iterator<Item = &'a IBig>) -> IBig {
    let nonzero = coefficients.filter(|c| !c.is_zero());
    nonzero.fold(UBig::ZERO, |divisor, c| divisor.gcd(c.unsigned_abs())).into()
}

/// The gcd of the coefficients of a polynomial other than 0, and the polynomial divided by it.
pub fn content_and_primitive_part(polynomial: &[IBig]) -> (IBig, Polynomial) {
    let content = content(polynomial.iter());
    let primitive = polynomial.iter().map(|c| c / &content).collect();
    (content, primitive)
}

/// The quotient, if the division leaves no remainder.
pub fn divide(dividend: &[IBig], divisor: &[IBig]) -> Option<Polynomial> {
    let mut rest = dividend.to_vec();
    let mut quotient = vec![IBig::ZERO; (dividend.len() + 1).checked_sub(divisor.len())?];
    for (shift, term) in quotient.iter_mut().enumerate().rev() {
        let (factor, remainder) = (&rest[shift + divisor.len() - 1]).div_rem(divisor.last()?);
        if !remainder.is_zero() {
            return None;
        }
        rest[shift..].iter_mut().zip(divisor).for_each(|(rest, c)| *rest -= &factor * c);
        *term = factor;
    }
    rest.iter().all(IBig::is_zero).then_some(quotient)
}

/// The fraction in lowest terms, with a denominator whose leading coefficient is positive.
///
/// This is the heuristic gcd of Char, Geddes and Gonnet: take the gcd of the values at a point
/// more than twice any coefficient, and read its digits as a polynomial. If that divides both it
/// is their gcd; if not, a larger point is tried.
pub fn lowest_terms(top: &[IBig], bottom: &[IBig]) -> (Polynomial, Polynomial) {
    if top.is_empty() {
        return (Vec::new(), vec![IBig::ONE]);
    }
    let mut bits =
        top.iter().chain(bottom).map(|c| c.unsigned_abs().bit_len()).fold(0, usize::max) + 8;
    loop {
        let value = |of: &[IBig]| of.iter().rev().fold(IBig::ZERO, |sum, c| (sum << bits) + c);
        let mut common = IBig::from(value(top).gcd(value(bottom)));
        let mut divisor = Vec::new();
        while !common.is_zero() {
            let rest = (&common + (IBig::ONE << (bits - 1))) >> bits;
            divisor.push(common - (&rest << bits));
            common = rest;
        }
        let (_, divisor) = content_and_primitive_part(&divisor);
        if let (Some(top), Some(bottom)) = (divide(top, &divisor), divide(bottom, &divisor)) {
            let factor = content(top.iter().chain(&bottom)) * bottom[bottom.len() - 1].signum();
            return [top, bottom].map(|part| part.iter().map(|c| c / &factor).collect()).into();
        }
        bits += bits / 2 + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polynomial(coefficients: &[i64]) -> Polynomial {
        coefficients.iter().map(|&c| c.into()).collect()
    }

    #[test]
    fn cancels_common_factors_contents_and_signs() {
        // 6 (p - 1)(p + 2) over -4 (p - 1)(p - 3).
        let reduced = lowest_terms(&polynomial(&[-12, 6, 6]), &polynomial(&[-12, 16, -4]));
        assert_eq!(reduced, (polynomial(&[-6, -3]), polynomial(&[-6, 2])));
        let coprime = (polynomial(&[0, 1, 1]), polynomial(&[2, 1, 1]));
        assert_eq!(lowest_terms(&coprime.0, &coprime.1), coprime);
    }
}
