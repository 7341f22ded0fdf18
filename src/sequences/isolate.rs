//! All real roots of a polynomial in an interval, by Descartes's rule on its square-free part.
//!
//! A polynomial `P` of degree `d` has at most as many roots in (0, 1) as the coefficients of
//! `(1 + x)^d P(1/(1 + x))` have changes of sign, and just as many if that is 0 or 1. The interval
//! is halved until it is. Time: `d^2` additions for each half.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::narrow::{Root, Sample, narrow};
use crate::context::Context;
use crate::error::Result;
use crate::number::polynomial::{Polynomial, lowest_terms, product, shifted, sum, value_at};

/// Roots are narrowed to at least this many bits, which reveals any fraction of half as many.
const LEAST_BITS: usize = 128;

fn without_root(polynomial: &[IBig], root: &RBig) -> Option<Polynomial> {
    let factor = [-root.numerator(), root.denominator().clone().into()];
    value_at(polynomial, root).is_zero().then(|| lowest_terms(polynomial, &factor).0)
}

/// A multiple of `P(lower + (upper - lower) x)`.
fn on_unit_interval(polynomial: &[IBig], lower: &RBig, upper: &RBig) -> Polynomial {
    let scale = lower.denominator() * upper.denominator();
    let line = [lower * &scale, (upper - lower) * &scale].map(|c| c.trunc());
    let (mut mapped, mut power) = (Vec::new(), UBig::ONE);
    for c in polynomial.iter().rev() {
        mapped = sum(&product(&mapped, &line), &[c * &power]);
        power *= &scale;
    }
    mapped
}

/// Descartes's bound on the roots in (0, 1).
fn most_roots(polynomial: &[IBig]) -> usize {
    let turned = shifted(polynomial.iter().rev().cloned().collect());
    turned.iter().filter(|c| !c.is_zero()).map(IBig::sign).dedup().count() - 1
}

/// The distinct roots of a polynomial other than 0 in an open interval, in order, each to within
/// `2^-bits`.
pub fn real_roots(
    polynomial: &[IBig],
    [lower, upper]: [&RBig; 2],
    bits: usize,
    context: &Context,
) -> Result<Vec<Root>> {
    // This often spares the work of a gcd.
    if most_roots(&on_unit_interval(polynomial, lower, upper)) == 0 {
        return Ok(Vec::new());
    }
    // Dividing by what it shares with its derivative leaves each root just once.
    let slope: Vec<_> = polynomial.iter().enumerate().skip(1).map(|(k, c)| c * k).collect();
    let mut simple = lowest_terms(polynomial, &slope).0;
    let (mut fractions, mut isolated) = (Vec::new(), Vec::new());
    let mut waiting = vec![(on_unit_interval(&simple, lower, upper), lower.clone(), upper.clone())];
    while let Some((mapped, lower, upper)) = waiting.pop() {
        context.check()?;
        match most_roots(&mapped) {
            0 => {}
            1 => isolated.push([lower, upper]),
            _ => {
                let (middle, degree) = ((&lower + &upper) / RBig::from(2), mapped.len() - 1);
                let left: Vec<_> =
                    mapped.iter().enumerate().map(|(k, c)| c << (degree - k)).collect();
                let right = shifted(left.clone());
                fractions.extend(right[0].is_zero().then(|| middle.clone()));
                waiting.extend([(right, middle.clone(), upper), (left, lower, middle)]);
            }
        }
    }
    // Narrowing starts from the signs at the ends, so none of those may be a root.
    for end in fractions.iter().chain([lower, upper]) {
        simple = without_root(&simple, end).unwrap_or(simple);
    }
    let width = RBig::from_parts(IBig::ONE, UBig::ONE << bits.max(LEAST_BITS));
    let mut roots: Vec<_> = fractions.into_iter().map(Root::exactly).collect();
    for ends in isolated {
        let mut sample = |x: &RBig| context.check().map(|()| Sample::Near(value_at(&simple, x)));
        let ends = ends.map(|end| (value_at(&simple, &end), end));
        let root = narrow(ends, &width, &mut sample)?.expect("a polynomial is defined everywhere");
        let simplest = root.simplest();
        let may_divide = (&simple[simple.len() - 1] % simplest.denominator()).is_zero();
        let is_root = may_divide && value_at(&simple, &simplest).is_zero();
        roots.push(if is_root { Root::exactly(simplest) } else { root });
    }
    roots.sort();
    Ok(roots)
}

/// The roots that are fractions, each with how often it is one, and what is left without them.
pub fn linear_factors(
    polynomial: &[IBig],
    context: &Context,
) -> Result<(Vec<(RBig, usize)>, Polynomial)> {
    let bits = |c: &IBig| c.unsigned_abs().bit_len();
    let leading = bits(&polynomial[polynomial.len() - 1]);
    // No root is more than twice the largest k-th root of a coefficient over the leading one.
    let sizes = polynomial.iter().rev().enumerate().skip(1);
    let sizes = sizes.map(|(k, c)| (bits(c) + 1).saturating_sub(leading).div_ceil(k));
    let bound = RBig::from(UBig::ONE << (sizes.fold(0, usize::max) + 2));
    let (mut factors, mut rest) = (Vec::new(), polynomial.to_vec());
    for root in real_roots(polynomial, [&-&bound, &bound], 2 * leading + 1, context)? {
        let mut times = 0;
        while let Some(lower) = root.fraction().and_then(|root| without_root(&rest, root)) {
            (rest, times) = (lower, times + 1);
        }
        factors.extend((times > 0).then_some((root.lower, times)));
    }
    Ok((factors, rest))
}
