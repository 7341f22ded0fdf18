//! The system solved modulo a prime: a sweep, the cut's factors, and a second sweep.

use super::lu::{Lu, MAX_PRIME, Row};
use super::system::System;
use crate::arithmetic::{inverse_mod, is_prime, mul_mod, pow_mod};
use crate::error::Result;
use crate::progress::Progress;

/// The primes that the factors can use, largest first.
pub fn primes() -> impl Iterator<Item = u64> {
    (0..MAX_PRIME).rev().filter(|&candidate| is_prime(candidate))
}

/// The equations divided by their diagonal, in Montgomery's form to spare a division a cell.
struct Sweeper<'a> {
    system: &'a System,
    prime: u64,
    negated_inverse: u64,
    weights: Vec<u64>,
    rhs_weight: u64,
}

impl Sweeper<'_> {
    #[inline(always)]
    fn value(&self, x: &[u64], cell: usize, rhs: u64) -> u64 {
        self.weighted(&self.weights, x, cell, rhs)
    }

    #[inline(always)]
    fn weighted(&self, weights: &[u64], x: &[u64], cell: usize, rhs: u64) -> u64 {
        let mut sum = u128::from(rhs) * u128::from(self.rhs_weight);
        for (&source, &weight) in self.system.sources(cell)[..weights.len()].iter().zip(weights) {
            sum += u128::from(x[source as usize]) * u128::from(weight);
        }
        let multiple = (sum as u64).wrapping_mul(self.negated_inverse);
        let value = ((sum + u128::from(multiple) * u128::from(self.prime)) >> 64) as u64;
        value.min(value.wrapping_sub(self.prime))
    }

    fn sweep(&self, x: &mut [u64], rhs: impl Fn(usize) -> u64) {
        let cells = self.system.cut + 1..self.system.cells;
        // A known number of weights lets the compiler unroll the sum.
        match self.weights[..] {
            [first, second] => {
                cells.for_each(|cell| x[cell] = self.weighted(&[first, second], x, cell, rhs(cell)))
            }
            _ => cells.for_each(|cell| x[cell] = self.value(x, cell, rhs(cell))),
        }
    }
}

pub struct Modular<'a> {
    sweeper: Sweeper<'a>,
    /// The factors of what remains of the cut's equations, each divided by the diagonal.
    pub cut: Lu,
    diagonal: u64,
}

impl<'a> Modular<'a> {
    /// Prepares to solve with these weights, or gives `None` if the prime divides a pivot.
    pub fn new(
        system: &'a System,
        prime: u64,
        diagonal: u64,
        weights: &[u64],
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let Some(inverse) = inverse_mod(diagonal, prime) else { return Ok(None) };
        let rhs_weight = ((u128::from(inverse) << 64) % u128::from(prime)) as u64;
        let weights = weights.iter().map(|&weight| mul_mod(weight, rhs_weight, prime)).collect();
        // Newton's iteration doubles the correct low bits of the inverse, from three.
        let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(prime.wrapping_mul(x)));
        let negated_inverse = (0..5).fold(prime, refine).wrapping_neg();
        let sweeper = Sweeper { system, prime, negated_inverse, weights, rhs_weight };

        let (mut rows, mut x) = (vec![Row::default(); system.cut], vec![0; system.cells]);
        for column in 0..system.cut {
            x[column + 1] = 1;
            sweeper.sweep(&mut x, |_| 0);
            for (index, row) in rows.iter_mut().enumerate() {
                let entry = x[index + 1] + prime - sweeper.value(&x, index + 1, 0);
                if entry != prime || index == column {
                    row.push(column, entry.min(entry.wrapping_sub(prime)));
                }
            }
            x[column + 1] = 0;
            progress.report(0.0)?;
        }
        let cut = Lu::new(rows, prime, || progress.report(0.0))?;
        Ok(cut.map(|cut| Self { sweeper, cut, diagonal }))
    }

    pub fn solve(&self, rhs: &[u64]) -> Vec<u64> {
        let System { cut, cells, .. } = *self.sweeper.system;
        let mut x = vec![0; cells];
        self.sweeper.sweep(&mut x, |cell| rhs[cell]);
        let mut on_cut: Vec<_> =
            (1..=cut).map(|cell| self.sweeper.value(&x, cell, rhs[cell])).collect();
        self.cut.solve(&mut on_cut);
        x[1..=cut].copy_from_slice(&on_cut);
        self.sweeper.sweep(&mut x, |cell| rhs[cell]);
        x
    }

    pub fn determinant(&self) -> u64 {
        let Sweeper { system, prime, .. } = self.sweeper;
        mul_mod(self.cut.determinant, pow_mod(self.diagonal, system.cells as u64 - 1, prime), prime)
    }
}
