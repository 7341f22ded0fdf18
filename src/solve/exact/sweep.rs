//! A lifting step on vector lanes, for a coin with a small denominator.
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
//! `j` is 0, and `|x|` grows by under `0.8 P`; every eighth cell of a path takes it back to `P/2`.

use fearless_simd::{Level, dispatch, f64x8, i64x8, prelude::*};

use super::lu::Lu;
use super::system::{NOWHERE, System};
use crate::arithmetic::{inverse_mod, is_prime, mul_mod};

/// A larger diagonal would leave too few primes of the right form and size.
pub const MAX_DIAGONAL: u64 = 1 << 20;
/// Adding this and taking it away rounds a number below 2^51 to an integer.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Digits stay below this many times the prime, as no path has this many unreduced cells in a row.
const HEADROOM: u8 = 8;
/// Digits below 2^51 are added up in 64-bit lanes, which are emptied after this many vectors.
const VECTORS_A_SUM: u32 = 1024;

/// The primes that keep every sum below 2^53, largest first.
pub fn primes(diagonal: u64) -> impl Iterator<Item = u64> {
    let largest = (1 << 51).min((1 << 53) / diagonal) / u64::from(HEADROOM);
    (1..largest / diagonal).rev().map(move |c| c * diagonal - 1).filter(|&p| is_prime(p))
}

/// Consecutive cells whose sources are consecutive too, and all earlier.
struct Run {
    start: u32,
    len: u32,
    sources: [u32; 4],
    reduces: bool,
}

fn runs(system: &System) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for cell in system.cut + 1..system.cells {
        let sources = system.sources(cell);
        let continues = |run: &Run| {
            let mut pairs = sources.iter().zip(run.sources);
            pairs.all(|(&source, first)| source == first + run.len && source < run.start)
        };
        match runs.last_mut() {
            Some(run) if run.len < 8 * VECTORS_A_SUM && continues(run) => run.len += 1,
            _ => {
                let sources = std::array::from_fn(|k| sources.get(k).copied().unwrap_or(NOWHERE));
                runs.push(Run { start: cell as u32, len: 1, sources, reduces: false });
            }
        }
    }
    let mut unreduced = vec![0; system.cells];
    for run in &mut runs {
        let cells = run.start as usize..(run.start + run.len) as usize;
        let sources = cells.clone().flat_map(|cell| system.sources(cell));
        let longest = 1 + sources.map(|&source| unreduced[source as usize]).fold(0, u8::max);
        run.reduces = longest == HEADROOM;
        unreduced[cells].fill(longest % HEADROOM);
    }
    runs
}

pub struct Sweeps<'a> {
    system: &'a System,
    cut: &'a Lu,
    runs: Vec<Run>,
    prime: u64,
    diagonal: u64,
    inverse_diagonal: u64,
    weights: [f64; 4],
    x: Vec<f64>,
    residual: Vec<f64>,
}

impl<'a> Sweeps<'a> {
    pub fn new(
        system: &'a System,
        cut: &'a Lu,
        prime: u64,
        diagonal: u64,
        weights: &[u64],
    ) -> Self {
        let runs = runs(system);
        // A run's last vector reaches past its end.
        let x = vec![0.0; system.cells + 8];
        let mut residual = x.clone();
        residual[system.start] = 1.0;
        let weights = std::array::from_fn(|k| weights.get(k).map_or(0.0, |&weight| weight as f64));
        let inverse_diagonal = inverse_mod(diagonal, prime).expect("the prime is -1 modulo it");
        Self { system, cut, runs, prime, diagonal, inverse_diagonal, weights, x, residual }
    }

    /// Finds the next digit of every cell, and returns their sum.
    pub fn step(&mut self, level: Level) -> i128 {
        dispatch!(level, simd => match self.system.moves.len() {
            ..=2 => self.step_on::<_, 2>(simd),
            _ => self.step_on::<_, 4>(simd),
        })
    }

    pub fn digit(&self, cell: usize) -> i64 {
        self.x[cell] as i64
    }

    #[inline(always)]
    fn step_on<S: Simd, const MOVES: usize>(&mut self, simd: S) -> i128 {
        let (cut, prime) = (1..self.system.cut + 1, self.prime as i64);
        self.x[cut.clone()].fill(0.0);
        self.sweep::<S, MOVES, false>(simd);
        let on_cut = cut.clone().map(|cell| self.inflow(cell).rem_euclid(prime) as u64);
        let mut on_cut: Vec<_> =
            on_cut.map(|s| mul_mod(s, self.inverse_diagonal, self.prime)).collect();
        self.cut.solve(&mut on_cut);
        for (x, digit) in self.x[cut.clone()].iter_mut().zip(on_cut) {
            *x = (digit as i64 - if digit > self.prime / 2 { prime } else { 0 }) as f64;
        }
        let mut total = self.sweep::<S, MOVES, true>(simd);
        for cell in cut {
            let misfit = self.inflow(cell) - self.diagonal as i64 * self.digit(cell);
            assert!(misfit % prime == 0, "the digits must solve the system modulo the prime");
            self.residual[cell] = (misfit / prime) as f64;
            total += i128::from(self.digit(cell));
        }
        total
    }

    #[inline(always)]
    fn inflow(&self, cell: usize) -> i64 {
        let sources = self.system.sources(cell).iter().zip(self.weights);
        sources.fold(self.residual[cell], |sum, (&k, weight)| sum + weight * self.x[k as usize])
            as i64
    }

    /// Solves the cells outside the cut. The `LAST` sweep also stores residuals and adds up.
    #[inline(always)]
    fn sweep<S: Simd, const MOVES: usize, const LAST: bool>(&mut self, simd: S) -> i128 {
        let (prime, diagonal) = (self.prime as f64, self.diagonal as f64);
        let (per_prime, per_diagonal) = (1.0 / prime, 1.0 / diagonal);
        let cofactor = ((self.prime + 1) / self.diagonal) as f64;
        let (x, residual, weights) = (&mut self.x[..], &mut self.residual[..], self.weights);
        let lanes = f64x8::from_fn(simd, |lane| lane as f64);
        let (mut total, mut sums, mut vectors) = (0, i64x8::splat(simd, 0), 0);
        for run in &self.runs {
            let (start, len) = (run.start as usize, run.len as usize);
            for offset in (0..len).step_by(8) {
                let cells = start + offset..start + offset + 8;
                let before = f64x8::from_slice(simd, &residual[cells.clone()]);
                let mut sum = before;
                for (&first, weight) in run.sources[..MOVES].iter().zip(weights) {
                    let sources = first as usize + offset..first as usize + offset + 8;
                    sum = f64x8::from_slice(simd, &x[sources]).mul_add(weight, sum);
                }
                let quotient = sum.mul_add(per_diagonal, ROUNDER) - ROUNDER;
                let mut after = quotient.mul_sub(diagonal, sum);
                let mut digits = after.mul_add(-cofactor, quotient);
                if run.reduces {
                    let primes = digits.mul_add(per_prime, ROUNDER) - ROUNDER;
                    (digits, after) =
                        (primes.mul_add(-prime, digits), primes.mul_add(diagonal, after));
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
            vectors += run.len.div_ceil(8);
            if LAST && vectors >= VECTORS_A_SUM {
                total += sums.to_array().map(i128::from).iter().sum::<i128>();
                (sums, vectors) = (i64x8::splat(simd, 0), 0);
            }
        }
        total + sums.to_array().map(i128::from).iter().sum::<i128>()
    }
}
