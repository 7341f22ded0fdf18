//! Polynomials `c_j` such that `sum_j c_j(n) s_j(n) = 0`, for some sequences `s_j`.
//!
//! Each `n` gives an equation, and they are taken from the last backwards, modulo a prime. One row
//! of polynomials is kept for each sequence, and all rows satisfy the equations so far. Of those
//! that fail the next, the lowest in degree mends the others and is then multiplied by `x - n`.
//! A row that stops changing is a candidate. Only then are its true coefficients found, from more
//! primes, and checked in exact arithmetic.
//!
//! Time: the sequences times the square of the equations, for all degrees at once.

use std::iter::zip;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};
use itertools::Itertools;
use num_modular::ModularPow;

use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{inverse_mod, mul_mod};
use crate::number::polynomial::{Polynomial, content_and_primitive_part, trimmed, value_at};
use crate::solve::numeric::primes::{Reducer, primes, residue};
use crate::solve::numeric::reconstruct::Residues;

/// A relation must hold on this many terms that were not used to find it.
pub const SPARE: usize = 10;
/// More coefficients are not looked for, so that a search that finds nothing takes under a second.
pub const MOST_UNKNOWNS: usize = 400;
/// Enough for coefficients of 5,000 digits.
const MOST_PRIMES: usize = 1024;

/// `f(first)`, `f(first + 1)` and so on.
pub struct Terms {
    pub first: i64,
    pub values: Vec<RBig>,
    reduction: Reduction,
}

/// The terms modulo a prime.
struct Reduction {
    prime: u64,
    values: Vec<u64>,
}

/// The sequence `f(n + shift) base^n`, or without a shift just `base^n`.
#[derive(Clone)]
pub struct Column {
    pub shift: Option<usize>,
    pub base: IBig,
}

/// The relations that are looked for.
pub struct Ansatz {
    pub columns: Vec<Column>,
    pub most_degree: usize,
    /// Whether the first coefficient must be a constant. The others then have any degree.
    pub has_constant_first: bool,
}

/// Where a relation holds, and how many of the terms there were not used to find it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub holds_from: i64,
    pub spare: usize,
}

/// The polynomial of each column.
type Relation = (Vec<Polynomial>, Evidence);

/// A row that stopped changing after `used` equations, and satisfies `held` of them.
pub struct Candidate {
    index: usize,
    coefficients: Vec<u64>,
    used: usize,
    held: usize,
}

#[derive(Clone)]
struct Row {
    /// Those of `x^0` for each column, then those of `x^1`, and so on. Only their ratios matter.
    coefficients: Vec<u64>,
    degree: usize,
    /// The equations that it has satisfied since it last changed.
    run: usize,
}

/// The equations of an ansatz modulo a prime, numbered from the last.
struct Equations<'a> {
    terms: &'a Terms,
    ansatz: &'a Ansatz,
    reduction: &'a Reduction,
    reducer: Reducer,
    bases: Vec<u64>,
    count: usize,
}

impl Reduction {
    /// Unless the prime divides a denominator.
    fn of(values: &[RBig], prime: u64) -> Option<Self> {
        let reduce = |value: &RBig| {
            let inverse = inverse_mod(value.denominator() % prime, prime)?;
            Some(mul_mod(residue(value.numerator(), prime), inverse, prime))
        };
        Some(Self { prime, values: values.iter().rev().map(reduce).collect::<Option<_>>()? })
    }
}

impl Ansatz {
    fn reach(&self) -> usize {
        self.columns.iter().filter_map(|column| column.shift).fold(0, usize::max)
    }
}

impl Candidate {
    /// The distance from the first column that it uses to the last.
    pub fn span(&self, ansatz: &Ansatz) -> usize {
        let places = self.coefficients.iter().positions(|&c| c != 0);
        let columns = places.map(|place| place % ansatz.columns.len());
        columns.minmax().into_option().map_or(0, |(first, last)| last - first)
    }
}

impl<'a> Equations<'a> {
    fn new(terms: &'a Terms, ansatz: &'a Ansatz, reduction: &'a Reduction) -> Self {
        let bases =
            ansatz.columns.iter().map(|column| residue(&column.base, reduction.prime)).collect();
        let count = terms.values.len().saturating_sub(ansatz.reach());
        Self { terms, ansatz, reduction, reducer: Reducer::new(reduction.prime), bases, count }
    }

    fn n(&self, equation: usize) -> i64 {
        self.terms.first + (self.count - 1 - equation) as i64
    }

    /// What each of `length` coefficients is multiplied by in this equation.
    fn factors(&self, equation: usize, length: usize) -> Vec<u64> {
        let (prime, n, reach) = (self.reduction.prime, self.n(equation), self.ansatz.reach());
        let exponent = n.rem_euclid(prime as i64 - 1) as u64;
        let mut factors = Vec::with_capacity(length);
        for (column, &base) in self.ansatz.columns.iter().zip(&self.bases) {
            let term =
                column.shift.map_or(1, |shift| self.reduction.values[equation + reach - shift]);
            let power = (base != 1).then(|| base.powm(exponent, &prime));
            factors.push(power.map_or(term, |power| mul_mod(term, power, prime)));
        }
        let scaled_n = (i128::from(n) << 64).rem_euclid(prime.into()) as u128;
        for place in 0..length - self.bases.len() {
            factors.push(self.reducer.reduce(u128::from(factors[place]) * scaled_n));
        }
        factors
    }

    fn residual(&self, coefficients: &[u64], factors: &[u64]) -> u64 {
        let product = |(&x, &y): (&u64, &u64)| u128::from(x) * u128::from(y);
        let [left, right] = [coefficients, factors].map(|all| all.chunks(Reducer::MOST_PRODUCTS));
        let sums = zip(left, right).map(|(left, right)| zip(left, right).map(product).sum());
        sums.map(|sum| self.reducer.reduce(sum)).sum::<u64>() % self.reduction.prime
    }

    fn holds(&self, coefficients: &[u64], equation: usize) -> bool {
        self.residual(coefficients, &self.factors(equation, coefficients.len())) == 0
    }

    fn first_rows(&self) -> Vec<Row> {
        let unit = |index| (0..self.bases.len()).map(|j| u64::from(j == index)).collect();
        (0..self.bases.len()).map(|j| Row { coefficients: unit(j), degree: 0, run: 0 }).collect()
    }

    /// Makes all the rows satisfy one more equation.
    fn impose(&self, rows: &mut [Row], equation: usize) {
        let longest = rows.iter().map(|row| row.coefficients.len()).fold(0, usize::max);
        let (factors, prime) = (self.factors(equation, longest), self.reduction.prime);
        let residuals: Vec<_> =
            rows.iter().map(|row| self.residual(&row.coefficients, &factors)).collect();
        for (row, &residual) in rows.iter_mut().zip(&residuals) {
            row.run = if residual == 0 { row.run + 1 } else { 0 };
        }
        let rank =
            |&index: &usize| (index == 0 && self.ansatz.has_constant_first, rows[index].degree);
        let failing = (0..rows.len()).filter(|&index| residuals[index] != 0);
        let Some(pivot) = failing.min_by_key(rank) else { return };
        let mut own = rows[pivot].coefficients.clone();
        let length = own.len();
        own.resize(longest + self.bases.len(), 0);
        for (index, row) in rows.iter_mut().enumerate().filter(|(_, row)| row.run == 0) {
            let mut weights = [residuals[pivot], prime - residuals[index]];
            if index == pivot {
                row.coefficients.splice(0..0, self.bases.iter().map(|_| 0));
                row.degree += 1;
                weights = [1, (-self.n(equation)).rem_euclid(prime as i64) as u64];
            }
            row.coefficients.resize(row.coefficients.len().max(length), 0);
            let [keep, add] = weights.map(u128::from);
            for (c, &other) in row.coefficients.iter_mut().zip(&own) {
                *c = self.reducer.reduce(u128::from(*c) * keep + u128::from(other) * add);
            }
        }
    }

    fn row_after(&self, index: usize, equations: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut rows = self.first_rows();
        equations.for_each(|equation| self.impose(&mut rows, equation));
        rows.swap_remove(index).coefficients
    }

    /// Whether each equation that was used follows from the others. If not, the row was merely bent
    /// to fit an exception, as a factor `n - 49` is to fit a sequence that jumps at 49.
    fn is_predicted(&self, &Candidate { index, used, held, .. }: &Candidate) -> bool {
        // A long relation is tested on several at once, but on no more than there are to spare.
        let together = used.div_ceil(MOST_UNKNOWNS / SPARE).max(1);
        // An exception is most likely to be the last equation that changed the row.
        (0..used).step_by(together).rev().all(|first| {
            let (left_out, mut rows) = (first..used.min(first + together), self.first_rows());
            let others = (0..held.min(2 * MOST_UNKNOWNS)).filter(|other| !left_out.contains(other));
            others.zip(1..).any(|(equation, imposed)| {
                self.impose(&mut rows, equation);
                imposed >= used
                    && left_out.clone().all(|own| self.holds(&rows[index].coefficients, own))
            })
        })
    }
}

impl Terms {
    pub fn new(first: i64, values: Vec<RBig>) -> Self {
        let reduction = primes().find_map(|prime| Reduction::of(&values, prime));
        Self { first, reduction: reduction.expect("a denominator has few prime factors"), values }
    }

    /// The first terms, for which a relation need not hold. More would let the last step of a slowly
    /// climbing staircase pass for a relation.
    pub fn most_exceptions(&self) -> usize {
        self.values.len() / 4
    }

    /// The relation of this form that has the lowest degree, if there seems to be one.
    pub fn candidate(&self, ansatz: &Ansatz) -> Option<Candidate> {
        let equations = Equations::new(self, ansatz, &self.reduction);
        let mut rows = equations.first_rows();
        for equation in 0..equations.count.min(MOST_UNKNOWNS + SPARE) {
            equations.impose(&mut rows, equation);
            let wanted = if ansatz.has_constant_first { &rows[..1] } else { &rows[..] };
            let fits = |row: &Row| row.degree <= ansatz.most_degree;
            if !wanted.iter().any(fits) {
                return None;
            }
            let steady = wanted.iter().enumerate().filter(|(_, row)| fits(row) && row.run == SPARE);
            let Some((index, row)) = steady.min_by_key(|(_, row)| row.degree) else { continue };
            let fails = |&later: &usize| !equations.holds(&row.coefficients, later);
            let held = (equation + 1..equations.count).find(fails).unwrap_or(equations.count);
            if equations.count - held <= self.most_exceptions() {
                let (coefficients, used) = (row.coefficients.clone(), equation + 1 - SPARE);
                let candidate = Candidate { index, coefficients, used, held };
                return equations.is_predicted(&candidate).then_some(candidate);
            }
        }
        None
    }

    /// The relation of this form that has the lowest degree, checked in exact arithmetic.
    pub fn relation(&self, ansatz: &Ansatz, context: &Context) -> Result<Option<Relation>> {
        context.check()?;
        let Some(candidate) = self.candidate(ansatz) else { return Ok(None) };
        let Candidate { index, coefficients, used, held } = candidate;
        let unit = coefficients.iter().position(|&c| c != 0).expect("a row is never 0");
        let needed = &self.values[self.values.len() - used - ansatz.reach()..];
        let reductions = primes().filter_map(|prime| {
            let reduction = Reduction::of(needed, prime)?;
            let row = Equations::new(self, ansatz, &reduction).row_after(index, 0..used);
            let inverse = inverse_mod(*row.get(unit)?, prime)?;
            let scaled = row.iter().map(|&c| mul_mod(c, inverse, prime));
            Some(Residues::modulo(prime, scaled.collect()))
        });
        let holds_from = self.first + (self.values.len() - ansatz.reach() - held) as i64;
        let mut residues = Residues::unknown(coefficients.len());
        for (count, more) in (1..=MOST_PRIMES).zip(reductions) {
            context.check()?;
            residues = residues.joined(more, context)?;
            let whole = count.is_power_of_two().then(|| in_proportion(&residues));
            let Some(Some(whole)) = whole else { continue };
            let width = ansatz.columns.len();
            let of_column = |j| trimmed(whole.iter().skip(j).step_by(width).cloned().collect());
            let polynomials: Vec<_> = (0..width).map(of_column).collect();
            let mut places = holds_from..holds_from + held as i64;
            if places.all(|n| context.check().is_ok() && self.satisfy(ansatz, &polynomials, n)) {
                return Ok(Some((polynomials, Evidence { holds_from, spare: held - used })));
            }
        }
        Ok(None)
    }

    fn satisfy(&self, ansatz: &Ansatz, polynomials: &[Polynomial], n: i64) -> bool {
        let part = |(column, polynomial): (&Column, &Polynomial)| {
            let factor =
                value_at(polynomial, &n.into()) * power(&column.base.clone().into(), n).relax();
            let term = |shift: usize| self.values[(n - self.first) as usize + shift].as_relaxed();
            column.shift.map_or(&Relaxed::ONE, term) * factor
        };
        let parts = ansatz.columns.iter().zip(polynomials).map(part);
        parts.fold(Relaxed::ZERO, |sum, part: Relaxed| sum + part).is_zero()
    }
}

pub fn power(base: &RBig, n: i64) -> RBig {
    if base.is_one() { RBig::ONE } else { base.pow(n as _) }
}

/// Coprime whole numbers in the proportion of the residues, if they are short enough to be likely.
fn in_proportion(Residues { modulus, values }: &Residues) -> Option<Vec<IBig>> {
    // If u = a/b modulo M, then u/M is within a/M of a fraction whose denominator is b.
    let bits: usize = modulus.bit_len() / 3 - 1;
    let slack = RBig::from_parts(IBig::ONE << bits, modulus.clone());
    let (mut whole, mut scale) = (Vec::<IBig>::new(), UBig::ONE);
    for value in values {
        let fraction = RBig::from_parts(value * &scale, modulus.clone());
        let near: RBig = RBig::simplest_in(&fraction - &slack, &fraction + &slack);
        let more = near.denominator();
        whole.iter_mut().for_each(|c| *c *= more);
        scale *= more;
        whole.push(value * &scale - near.numerator() * modulus);
        if scale.bit_len() > bits {
            return None;
        }
    }
    Some(content_and_primitive_part(&whole).1)
}
