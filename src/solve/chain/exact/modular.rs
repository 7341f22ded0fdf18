//! The system solved modulo a prime: a sweep, the cut's factors, and a second sweep.

use super::lu::{Lu, Row};
use super::system::{System, Term};
use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{inverse_mod, mul_mod};
use crate::solve::chain::Direction;
use crate::solve::numeric::primes::Reducer;

/// Columns of the cut's matrix that one sweep finds. They share its look-ups.
const COLUMNS: usize = 4;

pub struct Modular<'a> {
    pub system: &'a System,
    pub prime: u64,
    reducer: Reducer,
    /// Each weight over its row's diagonal, and the weight 1 of the right-hand side, times 2^64.
    weights: Vec<u64>,
    rhs_weight: u64,
    /// The factors of what remains of the cut's equations, each divided by the diagonal.
    pub cut: Lu,
    /// For each kind of row, its diagonal, and 2^64 over that.
    diagonals: Vec<(u64, u64)>,
}

impl<'a> Modular<'a> {
    #[inline(always)]
    fn value<const N: usize>(&self, x: &[[u64; N]], cell: usize, rhs: u64) -> [u64; N] {
        let product = |weight: u64, x: u64| u128::from(weight) * u128::from(x);
        let part = |term: &Term| (self.weights[term.weight as usize], &x[term.source as usize]);
        let (own, mut values) = (product(self.rhs_weight, rhs), [0; N]);
        match self.system.terms(cell) {
            // A coin's two terms, known to be two, stay in registers.
            [first, second] => {
                let ((v, left), (w, right)) = (part(first), part(second));
                for k in 0..N {
                    values[k] =
                        self.reducer.reduce(own + product(v, left[k]) + product(w, right[k]));
                }
            }
            terms => {
                for (k, value) in values.iter_mut().enumerate() {
                    let sum =
                        terms.iter().map(part).fold(own, |sum, (w, x)| sum + product(w, x[k]));
                    *value = self.reducer.reduce_any(sum);
                }
            }
        }
        values
    }

    fn sweep<const N: usize>(&self, x: &mut [[u64; N]], rhs: impl Fn(usize) -> u64) {
        for cell in self.system.cut..self.system.cells {
            x[cell] = self.value(x, cell, rhs(cell));
        }
    }

    /// Prepares to solve with these weights of the moves, or gives `None` if the prime divides a
    /// pivot.
    pub fn new(
        system: &'a System,
        prime: u64,
        weights: &[u64],
        context: &Context,
    ) -> Result<Option<Self>> {
        let rhs_weight = ((1 << 64) % u128::from(prime)) as u64;
        let (mut weights, mut diagonals) = (weights.to_vec(), Vec::new());
        for kind in &system.kinds {
            let moving = kind.weights.clone().filter(|&k| !system.stays[k]);
            let diagonal = moving.fold(0, |sum, k| (sum + weights[k]) % prime);
            let Some(inverse) = inverse_mod(diagonal, prime) else { return Ok(None) };
            let scale = mul_mod(inverse, rhs_weight, prime);
            weights[kind.weights.clone()].iter_mut().for_each(|w| *w = mul_mod(*w, scale, prime));
            diagonals.push((diagonal, scale));
        }
        let (reducer, cut) = (Reducer::new(prime), Lu::default());
        let solver = Self { system, prime, reducer, weights, rhs_weight, cut, diagonals };

        let (mut rows, mut x) =
            (vec![Row::default(); system.cut], vec![[0; COLUMNS]; system.cells]);
        for first in (0..system.cut).step_by(COLUMNS) {
            let columns = first..system.cut.min(first + COLUMNS);
            columns.clone().for_each(|column| x[column][column - first] = 1);
            solver.sweep(&mut x, |_| 0);
            for (index, row) in rows.iter_mut().enumerate() {
                let inflows = solver.value(&x, index, 0);
                for column in columns.clone() {
                    let entry = x[index][column - first] + prime - inflows[column - first];
                    if entry != prime || index == column {
                        row.push(column, entry.min(entry.wrapping_sub(prime)));
                    }
                }
            }
            x[columns].fill([0; COLUMNS]);
            context.check()?;
        }
        let cut = Lu::new(rows, prime, context)?;
        Ok(cut.map(|cut| Self { cut, ..solver }))
    }

    /// Going backward an equation is divided by its diagonal first. Going forward the weights
    /// belong to their sources' rows, and so the solution is divided last.
    pub fn solve(&self, mut rhs: Vec<u64>) -> Vec<u64> {
        let System { cut, cells, direction, ref kind_of, .. } = *self.system;
        let divide = |x: &mut [u64]| {
            for (x, &kind) in x.iter_mut().zip(kind_of) {
                let scale = self.diagonals[kind as usize].1;
                *x = self.reducer.reduce(u128::from(*x) * u128::from(scale));
            }
        };
        if direction == Direction::Backward {
            divide(&mut rhs);
        }
        let mut x = vec![[0]; cells];
        self.sweep(&mut x, |cell| rhs[cell]);
        let mut on_cut = Vec::from_iter((0..cut).map(|cell| self.value(&x, cell, rhs[cell])[0]));
        self.cut.solve(&mut on_cut);
        x.as_flattened_mut()[..cut].copy_from_slice(&on_cut);
        self.sweep(&mut x, |cell| rhs[cell]);
        if direction == Direction::Forward {
            divide(x.as_flattened_mut());
        }
        x.into_flattened()
    }

    pub fn determinant(&self) -> u64 {
        let diagonals = self.system.kind_of.iter().map(|&kind| self.diagonals[kind as usize].0);
        diagonals.fold(self.cut.determinant, |product, own| mul_mod(product, own, self.prime))
    }
}
