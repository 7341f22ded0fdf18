//! A lifting step on vector lanes, for moves with a small denominator.
//!
//! Doubles hold integers below 2^53 exactly, and serve here only as fast integers. With the
//! diagonal `v` and a prime `P = C v - 1`, dividing by `v` modulo `P` is division with remainder:
//!
//! ```text
//! s = sum of weight * x[source] + residual  =  q v + k
//! x = q + k C - j P
//! ```
//!
//! Then `v x = s + (k - j v) P`, so the next residual, `j v - k`, comes with the solution. Mostly
//! `j` is 0. The rounded quotient leaves `|k| <= 3v/4`, and a residual that was fed adds up to
//! `P/2v`, so `|x|` grows by about `P` at most; every eighth cell of a path takes it back to `P/2`.

use dashu_int::UBig;
use fearless_simd::{Level, dispatch, f64x8, i64x8, prelude::*};

use super::lu::Lu;
use super::modular::Modular;
use super::system::{MAX_SHARED_TOTAL, System, Term};
use crate::number::arithmetic::mul_mod;

/// A larger diagonal would leave too few primes of the right form and size.
pub const MAX_DIAGONAL: u64 = MAX_SHARED_TOTAL;
/// Adding this and taking it away rounds a number below 2^51 to an integer.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Digits stay below this many times the prime, as no path has this many unreduced cells in a row.
const HEADROOM: u8 = 8;
/// Digits below 2^51 are added up in 64-bit lanes, which are emptied after this many vectors.
const VECTORS_A_SUM: u32 = 1024;

/// Primes below this keep every sum below 2^53.
pub fn largest_prime(diagonal: u64) -> u64 {
    (1 << 51).min((1 << 53) / diagonal) / u64::from(HEADROOM)
}

/// Consecutive cells whose sources are consecutive too, equally weighted, and all earlier.
struct Run {
    start: u32,
    len: u32,
    /// Where the first cell's terms end in the list of all.
    terms_end: u32,
    reduces: bool,
}

/// The runs of a system, which all its sweeps share.
pub struct Runs {
    runs: Vec<Run>,
    /// A source and its weight, for the first cell of each run.
    terms: Vec<(u32, f64)>,
    weights: Vec<f64>,
}

impl Runs {
    pub fn of(system: &System) -> Self {
        let weights: Vec<f64> =
            system.weights.iter().map(|weight| weight.to_f64().value()).collect();
        let (mut runs, mut terms) = (Vec::<Run>::new(), Vec::new());
        let mut first_term = 0;
        for cell in system.cut..system.cells {
            let own =
                system.terms(cell).iter().map(|term| (term.source, weights[term.weight as usize]));
            let continues = |run: &Run| {
                let moved =
                    terms[first_term..].iter().map(|&(source, weight)| (source + run.len, weight));
                own.clone().eq(moved) && own.clone().all(|(source, _)| source < run.start)
            };
            match runs.last_mut() {
                Some(run) if run.len < 8 * VECTORS_A_SUM && continues(run) => run.len += 1,
                _ => {
                    first_term = terms.len();
                    terms.extend(own);
                    let terms_end = terms.len() as u32;
                    runs.push(Run { start: cell as u32, len: 1, terms_end, reduces: false });
                }
            }
        }
        let mut unreduced = vec![0; system.cells];
        for run in &mut runs {
            let cells = run.start as usize..(run.start + run.len) as usize;
            let terms = cells.clone().flat_map(|cell| system.terms(cell));
            let longest = 1 + terms.map(|term| unreduced[term.source as usize]).fold(0, u8::max);
            run.reduces = longest == HEADROOM;
            unreduced[cells].fill(longest % HEADROOM);
        }
        Self { runs, terms, weights }
    }
}

pub struct Sweeps<'a> {
    system: &'a System,
    runs: &'a Runs,
    cut: &'a Lu,
    prime: u64,
    diagonal: u64,
    x: Vec<f64>,
    residual: Vec<f64>,
    /// The multiples of the prime that `feed` has held back for the next digit.
    carried: Vec<f64>,
}

/// The numbers that every vector of a sweep needs.
#[derive(Clone, Copy)]
struct Constants {
    prime: f64,
    per_prime: f64,
    diagonal: f64,
    per_diagonal: f64,
    cofactor: f64,
}

impl<'a> Sweeps<'a> {
    /// The right-hand side's entries are at most the chain's total weight.
    pub fn new(runs: &'a Runs, solver: &'a Modular, rhs: &[(usize, UBig)]) -> Self {
        let Modular { system, prime, ref cut, .. } = *solver;
        // A run's last vector reaches past its end.
        let [x, mut residual] = [(); 2].map(|()| vec![0.0; system.cells + 8]);
        rhs.iter().for_each(|(cell, entry)| residual[*cell] = entry.to_f64().value());
        let diagonal = system.diagonal(0) % prime;
        Self { system, runs, cut, prime, diagonal, x, residual, carried: Vec::new() }
    }

    /// Adds the other's last digits to the right-hand side.
    pub fn feed(&mut self, other: &Self) {
        let prime = self.prime as f64;
        self.carried.resize(self.system.cells, 0.0);
        let own = self.residual.iter_mut().zip(&mut self.carried);
        for ((residual, carried), &digit) in own.zip(&other.x) {
            let primes = (digit * (1.0 / prime) + ROUNDER) - ROUNDER;
            *residual += (digit - primes * prime) + std::mem::replace(carried, primes);
        }
    }

    /// Finds the next digit of every cell, and returns their sum.
    pub fn step(&mut self, level: Level) -> i128 {
        let (cut, prime) = (0..self.system.cut, i128::from(self.prime));
        if !cut.is_empty() {
            self.x[cut.clone()].fill(0.0);
            dispatch!(level, simd => self.sweep::<_, false>(simd));
            let on_cut = cut.clone().map(|cell| self.inflow(cell).rem_euclid(prime) as u64);
            // The cofactor C is the inverse of the diagonal.
            let inverse = (self.prime + 1) / self.diagonal;
            let mut on_cut: Vec<_> = on_cut.map(|s| mul_mod(s, inverse, self.prime)).collect();
            self.cut.solve(&mut on_cut);
            for (x, digit) in self.x.iter_mut().zip(on_cut) {
                *x = (digit as i64 - if digit > self.prime / 2 { prime as i64 } else { 0 }) as f64;
            }
        }
        let mut total = dispatch!(level, simd => self.sweep::<_, true>(simd));
        for cell in cut {
            let digit = i128::from(self.digit(cell));
            let defect = self.inflow(cell) - i128::from(self.diagonal) * digit;
            let quotient = (defect as f64 / self.prime as f64).round();
            let is_exact = quotient as i128 * prime == defect;
            assert!(is_exact, "the digits must solve the system modulo the prime");
            (self.residual[cell], total) = (quotient, total + digit);
        }
        total
    }

    pub fn digit(&self, cell: usize) -> i64 {
        self.x[cell] as i64
    }

    /// In whole numbers, since the weights into a cell of the cut can add up to anything.
    fn inflow(&self, cell: usize) -> i128 {
        let weight = |term: &Term| i128::from(self.runs.weights[term.weight as usize] as i64);
        let part = |term| weight(term) * i128::from(self.digit(term.source as usize));
        let sum: i128 = self.system.terms(cell).iter().map(part).sum();
        sum + i128::from(self.residual[cell] as i64)
    }

    /// Solves the cells outside the cut. The `LAST` sweep also stores residuals and adds up.
    #[inline(always)]
    fn sweep<S: Simd, const LAST: bool>(&mut self, simd: S) -> i128 {
        let (prime, diagonal) = (self.prime as f64, self.diagonal as f64);
        let cofactor = ((self.prime + 1) / self.diagonal) as f64;
        let (per_prime, per_diagonal) = (1.0 / prime, 1.0 / diagonal);
        let constants = Constants { prime, per_prime, diagonal, per_diagonal, cofactor };
        let (x, residual) = (&mut self.x[..], &mut self.residual[..]);
        let (mut total, mut sums, mut vectors, mut first_term) = (0, i64x8::splat(simd, 0), 0, 0);
        for run in &self.runs.runs {
            let terms = &self.runs.terms[first_term..run.terms_end as usize];
            first_term = run.terms_end as usize;
            // A coin's two terms, known to be two, stay in registers.
            sums += match *terms {
                [first, second] => {
                    solve_run::<S, LAST>(simd, run, &[first, second], constants, x, residual)
                }
                _ => solve_run::<S, LAST>(simd, run, terms, constants, x, residual),
            };
            vectors += run.len.div_ceil(8);
            if LAST && vectors >= VECTORS_A_SUM {
                total += sums.to_array().map(i128::from).iter().sum::<i128>();
                (sums, vectors) = (i64x8::splat(simd, 0), 0);
            }
        }
        total + sums.to_array().map(i128::from).iter().sum::<i128>()
    }
}

/// Gives the sums of the digits in each lane.
#[inline(always)]
fn solve_run<S: Simd, const LAST: bool>(
    simd: S,
    run: &Run,
    terms: &[(u32, f64)],
    Constants { prime, per_prime, diagonal, per_diagonal, cofactor }: Constants,
    x: &mut [f64],
    residual: &mut [f64],
) -> i64x8<S> {
    let (start, len) = (run.start as usize, run.len as usize);
    let (lanes, mut sums) = (f64x8::from_fn(simd, |lane| lane as f64), i64x8::splat(simd, 0));
    for offset in (0..len).step_by(8) {
        let cells = start + offset..start + offset + 8;
        let before = f64x8::from_slice(simd, &residual[cells.clone()]);
        let mut sum = before;
        for &(first, weight) in terms {
            let sources = first as usize + offset..first as usize + offset + 8;
            sum = f64x8::from_slice(simd, &x[sources]).mul_add(weight, sum);
        }
        let quotient = sum.mul_add(per_diagonal, ROUNDER) - ROUNDER;
        let mut after = quotient.mul_sub(diagonal, sum);
        let mut digits = after.mul_add(-cofactor, quotient);
        if run.reduces {
            let primes = digits.mul_add(per_prime, ROUNDER) - ROUNDER;
            (digits, after) = (primes.mul_add(-prime, digits), primes.mul_add(diagonal, after));
        }
        // Lanes past the run's end land in cells that a later run writes.
        digits.store_slice(&mut x[cells.clone()]);
        if LAST {
            if offset + 8 > len {
                let inside = lanes.simd_lt((len - offset) as f64);
                after = inside.select(after, before);
                digits = inside.select(digits, f64x8::splat(simd, 0.0));
            }
            after.store_slice(&mut residual[cells]);
            // Adding the rounder leaves the integer in the low bits.
            sums += (digits + ROUNDER).bitcast::<i64x8<S>>() - ROUNDER.to_bits() as i64;
        }
    }
    sums
}
