//! A chain whose weights are polynomials, solved by Cramer's rule.
//!
//! The answers are ratios of determinants. Those are evaluated at enough points modulo enough
//! primes, interpolated, and joined by the Chinese remainder theorem. Bounds on the degree and the
//! coefficients say what is enough. Time: the fourth power of the states.

use std::collections::BTreeMap;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;
use rayon::prelude::*;

use super::modular::Modular;
use super::system::System;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::{Chain, RowKind, Successor};
use crate::number::arithmetic::mul_mod;
use crate::number::polynomial::{Polynomial, sum, trimmed};
use crate::progress::duration_in_words;
use crate::solve::chain::Direction;
use crate::solve::choose::MAX_SECONDS;
use crate::solve::numeric::primes::{primes, residue, through_points};
use crate::solve::numeric::reconstruct::Residues;

/// Measured time for one product modulo a prime.
const SECONDS_A_PRODUCT: f64 = 1e-9;
/// Less work than this for a prime is not worth starting threads for.
const PARALLEL_SECONDS: f64 = 1e-3;
/// The points are consecutive, and far from those like 0 and 1 where a pivot vanishes for every
/// prime.
const FIRST_POINT: u64 = 1 << 40;

/// The determinant; the flow into each group and the mean, times it; and if asked for the
/// variance, times its square. `weights` takes the place of the chain's weight table.
pub fn polynomials(
    chain: &Chain,
    weights: &[Polynomial],
    groups: &super::Groups,
    variance: bool,
    context: &Context,
) -> Result<Vec<Polynomial>> {
    let system = &System::new(chain, Direction::Forward, context)?;
    let degree_of = |&kind: &u32| {
        let weights = weights[system.kinds[kind as usize].weights.clone()].iter();
        weights.map(|weight| weight.len() - 1).fold(0, usize::max)
    };
    let power = 1 + usize::from(variance);
    let degree = power * system.kind_of.iter().map(degree_of).sum::<usize>();
    // The variance adds up four products of two outputs, and a coefficient has a sign.
    let bits = power * output_bits(chain, weights) + 3;

    let on_cut = system.cut_entries * system.cut as f64 / 3.0;
    let a_point = (system.term_count() * (system.cut + 2) + 30 * degree) as f64 + on_cut;
    let a_prime = SECONDS_A_PRODUCT * a_point * degree as f64;
    let seconds = a_prime * bits as f64 / 56.0;
    if seconds > MAX_SECONDS {
        let time = duration_in_words(seconds);
        let message = format!("these formulas would take {time}; choose smaller targets");
        return Err(Error::too_large(message));
    }
    let cramer =
        Cramer { chain, system, weights, exits: chain.exits().collect(), groups, variance };
    let mut known = Residues::unknown((degree + 1) * (groups.len() + 1 + power));
    let (mut primes, quiet) = (primes(), &context.quiet());
    while known.modulus.bit_len() <= bits {
        let prime = primes.next().expect("primes abound");
        let evaluate = |index| cramer.evaluate(prime, FIRST_POINT + index as u64, quiet);
        let values: Result<Option<Vec<_>>> = match a_prime > PARALLEL_SECONDS {
            true => context.in_parallel(|| (0..=degree).into_par_iter().map(evaluate).collect())?,
            false => (0..=degree).map(evaluate).collect(),
        };
        let Some(values) = values? else { continue };
        let mut coefficients = Vec::new();
        for which in 0..values[0].len() {
            let mut c: Vec<u64> = values.iter().map(|values| values[which]).collect();
            through_points(&mut c, FIRST_POINT, prime);
            coefficients.extend(c);
            context.check()?;
        }
        known = known.joined(Residues::modulo(prime, coefficients), context)?;
        context.report(known.modulus.bit_len() as f64 / bits as f64)?;
    }
    Ok(known.signed().chunks(degree + 1).map(|polynomial| trimmed(polynomial.into())).collect())
}

/// A bound on the bits of the coefficients of the determinant, and of any output times it.
///
/// No coefficient exceeds a polynomial's size on the unit circle. There, by Hadamard's inequality,
/// a minor is at most the product of the rows' lengths. An output adds up a minor for each state,
/// each times some of the weights.
fn output_bits(chain: &Chain, weights: &[Polynomial]) -> usize {
    let size = |polynomial: &Polynomial| polynomial.iter().map(|c| c.unsigned_abs()).sum::<UBig>();
    let total =
        |kind: &RowKind| weights[kind.weights.clone()].iter().fold(Vec::new(), |x, y| sum(&x, y));
    let totals: Vec<UBig> = chain.kinds.iter().map(|kind| size(&total(kind))).collect();
    let sizes: Vec<UBig> = weights.iter().map(size).collect();
    let squared_length = |state: usize| {
        let mut entries = BTreeMap::from([(state, totals[chain.kind_of(state)].clone())]);
        for (successor, size) in chain.moves_with(state, &sizes) {
            if let Successor::Transient(next) = successor {
                *entries.entry(next).or_default() += size;
            }
        }
        entries.values().map(UBig::sqr).sum::<UBig>().max(UBig::ONE)
    };
    let minor_bits = (0..chain.len()).map(squared_length).product::<UBig>().bit_len().div_ceil(2);
    minor_bits + (sizes.iter().sum::<UBig>() * chain.len()).bit_len()
}

struct Cramer<'a> {
    chain: &'a Chain,
    system: &'a System,
    weights: &'a [Polynomial],
    exits: Vec<(usize, usize, usize)>,
    groups: &'a super::Groups,
    variance: bool,
}

impl<'a> Cramer<'a> {
    /// The values of all the polynomials at `p`, modulo a prime, unless that divides a pivot.
    fn evaluate(&self, prime: u64, p: u64, context: &Context) -> Result<Option<Vec<u64>>> {
        let (add, times) = (|x: u64, y: u64| (x + y) % prime, |x, y| mul_mod(x, y, prime));
        let horner = |value, coefficient| add(times(value, p), residue(coefficient, prime));
        let at_p = |weight: &'a Polynomial| weight.iter().rfold(0, horner);
        let weights: Vec<u64> = self.weights.iter().map(at_p).collect();
        let Some(solver) = Modular::new(self.system, prime, &weights, context)? else {
            return Ok(None);
        };
        let System { cells, kinds, kind_of, cell_of, .. } = self.system;
        let sum = |terms: &[u64]| terms.iter().copied().fold(0, add);
        let totals: Vec<u64> =
            kinds.iter().map(|kind| sum(&weights[kind.weights.clone()])).collect();
        let visits = |x: Vec<u64>| -> Vec<u64> {
            x.into_iter().zip(kind_of).map(|(x, &kind)| times(x, totals[kind as usize])).collect()
        };
        let start = cell_of[self.chain.start] as usize;
        let x = solver.solve((0..*cells).map(|cell| u64::from(cell == start)).collect());
        let (mut flows, determinant) = (vec![0; self.chain.absorbing], solver.determinant());
        for &(state, sink, k) in &self.exits {
            flows[sink] = add(flows[sink], times(x[cell_of[state] as usize], weights[k]));
        }
        let of_group = |sinks: &Vec<usize>| sinks.iter().map(|&sink| flows[sink]).fold(0, add);
        let mut values: Vec<_> = self.groups.iter().map(of_group).collect();
        let first = visits(x);
        let mean = sum(&first);
        values.push(mean);
        if self.variance {
            // The visits that follow each visit add up to the mean of T (T + 1) / 2.
            let half = sum(&visits(solver.solve(first)));
            values.push(times(add(2 * half, prime - times(mean, mean + 1)), determinant));
        }
        Ok(Some([1].into_iter().chain(values).map(|value| times(value, determinant)).collect()))
    }
}
