//! One sum of polynomials times powers over another, such as `k*(3^k - 2^k)/(3^k + 2^k)`.
//!
//! A rational function is a relation between `f(n)` and 1. The bases of a sum are the roots of a
//! recurrence with constant coefficients, and those of one over a sum come from `1/f(n)` likewise.
//! A quotient of two sums has no recurrence, so its bases are tried in turn.

use dashu_base::Abs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::isolate::linear_factors;
use super::recurrence::Recurrence;
use super::relation::{Ansatz, Column, Evidence, SPARE, Terms, power};
use super::write;
use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{big_lcm, gcd};
use crate::number::polynomial::{Polynomial, lowest_terms, value_at};
use crate::number::terms::{Product, monomials};

/// A quotient of sums in `x^n` and `y^n` is tried for `x + y` up to this. In a walk, `x` and `y`
/// are the odds of a step, so this covers every whole percentage and the roulette wheels.
const MOST_WEIGHT: u64 = 200;
/// The same for sums with three or four bases, which come of two barriers at unlike distances.
const MOST_WEIGHT_OF_LONG_SUMS: u64 = 40;
/// Powers are not looked for at a larger `n`, where they would have millions of digits.
const MOST_EXPONENT: u64 = 100_000;

/// A base with its polynomial.
type Part = (RBig, Polynomial);
type Sum = Vec<Part>;

#[derive(Clone, Debug)]
pub struct ClosedForm {
    top: Sum,
    bottom: Sum,
    pub evidence: Evidence,
    /// Factors are written so that they are positive here.
    middle: i64,
}

fn sum_at(sum: &Sum, n: i64) -> RBig {
    let part = |(base, own): &Part| value_at(own, &n.into()).canonicalize() * power(base, n);
    sum.iter().map(part).fold(RBig::ZERO, |total, part| total + part)
}

/// The bases that both sums of a quotient may have, the fewest first.
fn likely_bases() -> impl Iterator<Item = Vec<u64>> {
    let pairs =
        |most: u64| (3..=most).flat_map(|all| (1..all.div_ceil(2)).map(move |y| [all - y, y]));
    let coprime = move |most| pairs(most).filter(|&[x, y]| gcd(x, y) == 1);
    let products = |[x, y]: [u64; 2], of: u32| (0..=of).map(|k| x.pow(of - k) * y.pow(k)).collect();
    let long = |degree| coprime(MOST_WEIGHT_OF_LONG_SUMS).map(move |pair| products(pair, degree));
    let with_one =
        pairs(MOST_WEIGHT_OF_LONG_SUMS).filter(|&[_, y]| y > 1).map(|[x, y]| vec![x, y, 1]);
    coprime(MOST_WEIGHT).map(Vec::from).chain(with_one).chain(long(2)).chain(long(3))
}

impl ClosedForm {
    pub fn find(terms: &Terms, context: &Context) -> Result<Option<Self>> {
        let fit = |columns: &[Column], most_degree, has_constant_first| {
            let ansatz = Ansatz { columns: columns.into(), most_degree, has_constant_first };
            Self::fit(terms, &ansatz, context)
        };
        let rational = [Some(0), None].map(|shift| Column { shift, base: IBig::ONE });
        // A polynomial takes half as many terms when it is known to have no denominator.
        let mut found = fit(&rational, 0, true)?;
        if found.is_none() {
            found = fit(&rational, usize::MAX, false)?;
        }
        if found.is_some() || terms.first.unsigned_abs() > MOST_EXPONENT {
            return Ok(found);
        }
        if let found @ Some(_) = Self::of_powers(terms, context)? {
            return Ok(found);
        }
        let start = terms.values.iter().rposition(RBig::is_zero).map_or(0, |last| last + 1);
        if start <= terms.most_exceptions() {
            let inverses = terms.values[start..].iter().map(|value| RBig::ONE / value).collect();
            let inverses = Terms::new(terms.first + start as i64, inverses);
            if let Some(found) = Self::of_powers(&inverses, context)? {
                return Ok(Some(Self { top: found.bottom, bottom: found.top, ..found }));
            }
        }
        let quotient = |bases: Vec<u64>| {
            let columns = [Some(0), None].into_iter().cartesian_product(bases);
            let columns = columns.map(|(shift, base)| Column { shift, base: base.into() });
            fit(&columns.collect_vec(), 1, false).transpose()
        };
        likely_bases().find_map(quotient).transpose()
    }

    /// A sum whose bases are fractions.
    fn of_powers(terms: &Terms, context: &Context) -> Result<Option<Self>> {
        let Some(recurrence) = Recurrence::with_constants(terms, context)? else { return Ok(None) };
        let constant = |c: &Polynomial| c.first().cloned().unwrap_or_default();
        let characteristic: Vec<_> = recurrence.coefficients.iter().map(constant).collect();
        let (mut bases, rest) = linear_factors(&characteristic, context)?;
        bases.retain(|(base, _)| !base.is_zero());
        if rest.len() > 1 {
            return Ok(None);
        }
        let scale = bases.iter().map(|(base, _)| base.denominator()).fold(UBig::ONE, big_lcm);
        let mut columns = vec![Column { shift: Some(0), base: scale.clone().into() }];
        let scaled = bases.iter().map(|(base, _)| (base * &scale).trunc());
        columns.extend(scaled.map(|base| Column { shift: None, base }));
        let ansatz = Ansatz { columns, most_degree: 0, has_constant_first: true };
        let Some(mut found) = Self::fit(terms, &ansatz, context)? else { return Ok(None) };
        found.evidence.spare = found.evidence.spare.min(recurrence.evidence.spare);
        Ok(Some(found))
    }

    fn fit(terms: &Terms, ansatz: &Ansatz, context: &Context) -> Result<Option<Self>> {
        let Some(relation) = terms.relation(ansatz, context)? else { return Ok(None) };
        let (polynomials, mut evidence) = relation;
        let (mut top, mut bottom) = (Sum::new(), Sum::new());
        for (column, polynomial) in ansatz.columns.iter().zip(polynomials) {
            match (column.shift, RBig::from(column.base.clone())) {
                _ if polynomial.is_empty() => {}
                (Some(_), base) => bottom.push((base, polynomial)),
                (None, base) => top.push((base, polynomial.iter().map(|c| -c).collect())),
            }
        }
        if let ([(lone, _)], _) | (_, [(lone, _)]) = (&bottom.clone()[..], &top.clone()[..]) {
            top.iter_mut().chain(&mut bottom).for_each(|(base, _)| *base /= lone);
        }
        let end = terms.first + terms.values.len() as i64;
        if let Some(pole) = (evidence.holds_from..end).rfind(|&n| sum_at(&bottom, n).is_zero()) {
            let lost = (pole + 1 - evidence.holds_from) as usize;
            (evidence.holds_from, evidence.spare) = (pole + 1, evidence.spare.saturating_sub(lost));
        }
        let middle = (evidence.holds_from + end) / 2;
        Ok((evidence.spare >= SPARE).then_some(Self { top, bottom, evidence, middle }))
    }

    /// The limit as `n` grows, if there is one.
    pub fn limit(&self) -> Option<RBig> {
        let growth = |(base, polynomial): &&Part| (base.clone().abs(), polynomial.len());
        let [top, bottom] = [&self.top, &self.bottom].map(|sum| sum.iter().max_set_by_key(growth));
        let [bottom] = &bottom[..] else { return None };
        match &top[..] {
            _ if top.iter().all(|top| growth(top) < growth(bottom)) => Some(RBig::ZERO),
            [top] if top.0 == bottom.0 && growth(top) == growth(bottom) => {
                Some(RBig::from_parts_signed(top.1.last()?.clone(), bottom.1.last()?.clone()))
            }
            _ => None,
        }
    }

    /// As SymPy reads it, in the variable `n`.
    pub fn written(&self, n: &str, context: &Context) -> Result<String> {
        if self.top.is_empty() {
            return Ok("0".into());
        }
        let top = self.factored(&self.top, n, context)?;
        Ok(write::quotient(top, self.factored(&self.bottom, n, context)?))
    }

    /// The factor that a sum's polynomials share, times the rest.
    fn factored(&self, sum: &Sum, n: &str, context: &Context) -> Result<Product> {
        let over = |top: &[IBig], divisor: &[IBig]| lowest_terms(top, divisor).0;
        let shared = |common: Polynomial, (_, own): &Part| over(&common, &over(&common, own));
        let mut common = sum.iter().fold(sum[0].1.clone(), shared);
        let mut rest = sum.clone();
        rest.iter_mut().for_each(|(_, own)| *own = over(own, &common));
        let is_negative = match &rest[..] {
            [(_, sign)] => sign[0] < IBig::ZERO,
            _ => sum_at(&rest, self.middle) < RBig::ZERO,
        };
        if is_negative {
            rest.iter_mut().flat_map(|(_, own)| own).chain(&mut common).for_each(|c| *c *= -1);
        }
        rest.sort_by_key(|(base, _)| std::cmp::Reverse((base.clone().abs(), base.clone())));
        let mut terms = Vec::new();
        for (base, own) in &rest {
            let is_natural = base.is_int() && *base > RBig::ZERO;
            let power = if is_natural { format!("{base}^{n}") } else { format!("({base})^{n}") };
            match base.is_one() {
                true => terms.extend(monomials(own, n)),
                false => terms.push(Product::of(own, n, Some(self.middle), context)?.times(power)),
            }
        }
        Ok(Product::of(&common, n, Some(self.middle), context)?.times_sum(terms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl ClosedForm {
        pub fn at(&self, n: i64) -> RBig {
            sum_at(&self.top, n) / sum_at(&self.bottom, n)
        }
    }
}
