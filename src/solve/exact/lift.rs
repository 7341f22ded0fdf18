//! Dixon's p-adic lifting of the expected visits.
//!
//! Scaled by the moves' common denominator `v`, the system has integer entries. Each step solves
//! it modulo a prime `P`, which gives one more digit of the solution in base `P`, and divides the
//! residual by `P`. The determinant is at most `v^cells`, which says how many digits prove the
//! fractions. Time: quadratic in the positions. Memory: linear.

use dashu_base::{BitTest, RemEuclid};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use fearless_simd::Level;

use super::modular::{self, Modular};
use super::reconstruct::{SPARE_BITS, from_digits, reconstruct};
use super::sweep::{self, MAX_DIAGONAL, Sweeps};
use super::system::{System, has_mirror};
use super::{bits_a_round, check_seconds, too_much_memory};
use crate::error::Result;
use crate::game::{Game, Move};
use crate::progress::Progress;
use crate::solve::solution::Fractions;

/// Setting up takes about 70 bytes a position.
pub const MAX_POSITIONS: u64 = 12_000_000;
const MAX_CUT_ENTRIES: f64 = 5e7;
/// Measured times of one step for one cell, on lanes and in big integers, and for one entry.
const SECONDS_A_CELL: f64 = 6e-10;
const SECONDS_A_WIDE_CELL: f64 = 1e-7;
const SECONDS_AN_ENTRY: f64 = 4e-10;
/// Measured time for one cell and one column of the cut's matrix.
const SECONDS_A_COLUMN_CELL: f64 = 2e-9;

fn seconds(game: &Game, cells: f64, cut: f64, entries: f64) -> f64 {
    let bits = bits_a_round(game);
    let (a_cell, digit_bits) = match bits <= (MAX_DIAGONAL as f64).log2() {
        true => (SECONDS_A_CELL, 49.0 - bits),
        false => (SECONDS_A_WIDE_CELL, 56.0),
    };
    let a_step = a_cell * cells + SECONDS_AN_ENTRY * entries;
    let factoring = SECONDS_AN_ENTRY * entries * entries / cut.max(1.0);
    2.0 * cells * bits / digit_bits * a_step + SECONDS_A_COLUMN_CELL * cells * cut + factoring
}

/// A low estimate of the time, which needs no search.
pub fn fewest_seconds(game: &Game) -> f64 {
    let cells = game.most_positions() as f64 / if has_mirror(game) { 2.0 } else { 1.0 };
    seconds(game, cells, 0.0, cells / 2.0)
}

pub fn solve(game: &Game, allowed_seconds: f64, progress: &Progress) -> Result<Fractions> {
    solve_on(crate::simd::level(), game, allowed_seconds, progress)
}

fn solve_on(level: Level, game: &Game, allowed: f64, progress: &Progress) -> Result<Fractions> {
    let system = System::new(game, has_mirror(game));
    let entries = system.cut_entries;
    check_seconds(seconds(game, system.cells as f64, system.cut as f64, entries), allowed)?;
    if entries > MAX_CUT_ENTRIES {
        return Err(too_much_memory());
    }
    let weight = |step: &Move| game.p().weight(step.heads, step.tails);
    let weights: Vec<UBig> = system.moves.iter().map(weight).collect();
    let diagonal: UBig = weights.iter().sum();
    let scale = &diagonal + system.standstill.as_ref().map_or(UBig::ZERO, weight);

    // Each minor is at most the product of the diagonal, and the mean adds up two for each cell.
    let denominator_bits = diagonal.pow(system.cells - 1).bit_len();
    let numerator_bits = denominator_bits + (2 * system.cells).ilog2() as usize + 1;
    let bits = numerator_bits + denominator_bits + SPARE_BITS;
    let lifting = Lifting { system: &system, weights, diagonal, bits, progress };
    let (prime, digits) = lifting.digits(level)?;

    let modulus = UBig::from(prime).pow(digits[0].len());
    let [exits, visits] = digits.map(|digits| from_digits(digits, prime));
    let exits = reconstruct(exits, &modulus, numerator_bits, denominator_bits);
    // The two share most of a denominator, so little is left to find the second time.
    let shared = exits.denominator();
    let rest_bits = denominator_bits + 1 - shared.bit_len();
    let visits = reconstruct(visits * shared, &modulus, numerator_bits, rest_bits);
    let rounds = visits * RBig::from_parts(scale.into(), shared.clone());
    // With the mirror, the players split all endings evenly but for (0,0), which is Alice's.
    let alice = if system.mirrored { (exits + IBig::ONE) / IBig::from(2) } else { exits };
    Ok(Fractions::new(alice, rounds))
}

struct Lifting<'a> {
    system: &'a System,
    weights: Vec<UBig>,
    diagonal: UBig,
    bits: usize,
    progress: &'a Progress,
}

impl Lifting<'_> {
    /// The prime, and in its base the digits of the flow through the exits and of all visits.
    fn digits(&self, level: Level) -> Result<(u64, [Vec<IBig>; 2])> {
        let narrow = u64::try_from(&self.diagonal).ok().filter(|&v| v <= MAX_DIAGONAL);
        let primes: Box<dyn Iterator<Item = u64>> = match narrow {
            Some(diagonal) => Box::new(sweep::primes(diagonal)),
            None => Box::new(modular::primes()),
        };
        for prime in primes {
            let weights: Vec<u64> = self.weights.iter().map(|weight| weight % prime).collect();
            let diagonal = &self.diagonal % prime;
            let Some(solver) = Modular::new(self.system, prime, diagonal, &weights, self.progress)?
            else {
                continue;
            };
            let digits = if narrow.is_some() {
                let mut sweeps = Sweeps::new(self.system, &solver.cut, prime, diagonal, &weights);
                self.collect(prime, || {
                    let total = sweeps.step(level);
                    self.outputs(total, |cell| sweeps.digit(cell))
                })
            } else {
                let mut residual = vec![IBig::ZERO; self.system.cells];
                residual[self.system.start] = IBig::ONE;
                self.collect(prime, || self.wide_step(&solver, prime, &mut residual))
            };
            return Ok((prime, digits?));
        }
        unreachable!("too few primes divide the pivots")
    }

    fn collect(&self, prime: u64, mut step: impl FnMut() -> [IBig; 2]) -> Result<[Vec<IBig>; 2]> {
        let steps = (self.bits as f64 / (prime as f64).log2()) as usize + 2;
        let mut digits = [Vec::new(), Vec::new()];
        for done in 0..steps {
            digits.iter_mut().zip(step()).for_each(|(digits, digit)| digits.push(digit));
            self.progress.report(done as f64 / steps as f64)?;
        }
        Ok(digits)
    }

    /// A step for weights that do not fit a lane.
    fn wide_step(&self, solver: &Modular, prime: u64, residual: &mut [IBig]) -> [IBig; 2] {
        let modulus = IBig::from(prime);
        let reduced = residual.iter().map(|entry| entry.rem_euclid(&modulus) % prime);
        let x = solver.solve(&reduced.collect::<Vec<_>>());
        for (cell, residual) in residual.iter_mut().enumerate().skip(1) {
            for (&source, weight) in self.system.sources(cell).iter().zip(&self.weights) {
                *residual += weight * x[source as usize];
            }
            *residual -= &self.diagonal * x[cell];
            *residual /= &modulus;
        }
        self.outputs(x.iter().map(|&digit| i128::from(digit)).sum(), |cell| x[cell] as i64)
    }

    fn outputs(&self, total: i128, digit: impl Fn(usize) -> i64) -> [IBig; 2] {
        let mut by_move = [0i128; 4];
        for &(cell, step) in &self.system.exits {
            by_move[step] += i128::from(digit(cell));
        }
        let exits = self.weights.iter().zip(by_move).map(|(weight, sum)| weight * IBig::from(sum));
        let unpaired: i128 = self.system.unpaired.iter().map(|&cell| i128::from(digit(cell))).sum();
        [exits.sum(), IBig::from(if self.system.mirrored { 2 * total - unpaired } else { total })]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::random_games;

    #[test]
    fn every_level_lifts_to_the_same_fractions() {
        let quiet = Progress::default();
        for game in random_games(2, 24, &["1/2", "1/3", "1023/1024"]).take(60) {
            let levels = crate::simd::available().into_iter();
            let all: Vec<_> =
                levels.map(|(_, on)| solve_on(on, &game, 9.0, &quiet).unwrap()).collect();
            assert!(all.iter().all(|fractions| *fractions == all[0]), "{game}");
        }
    }
}
