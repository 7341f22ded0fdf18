//! LU decomposition modulo a prime, storing each row from its first entry to its last.
//!
//! The prime is below 2^56, so 2^16 products add up in 128 bits before a reduction is due.

use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{inverse_mod, mul_mod};
use crate::solve::numeric::primes::dot;
use crate::solve::refusal::too_much_memory;

/// The most terms in one sum, with one to spare for what the sum starts from.
pub const MAX_TERMS: usize = (1 << 16) - 1;

#[derive(Clone, Default)]
pub struct Row {
    first: usize,
    entries: Vec<u64>,
}

impl Row {
    /// Sets an entry to the right of all the others.
    pub fn push(&mut self, column: usize, entry: u64) {
        if self.entries.is_empty() {
            self.first = column;
        }
        self.entries.resize(column - self.first, 0);
        self.entries.push(entry);
    }
}

/// Each row holds the negated entries of L, the inverse of the pivot, and the negated rest of U.
#[derive(Default)]
pub struct Lu {
    prime: u64,
    rows: Vec<Row>,
    pub determinant: u64,
}

impl Lu {
    /// The factors of a matrix whose rows include the diagonal, or `None` if a pivot is 0.
    pub fn new(mut rows: Vec<Row>, prime: u64, context: &Context) -> Result<Option<Self>> {
        let reduce = |sum: u128| if sum == 0 { 0 } else { (sum % u128::from(prime)) as u64 };
        let negate = |entry: u64| if entry == 0 { 0 } else { prime - entry };
        let (mut sums, mut determinant) = (vec![0u128; rows.len()], 1);
        for index in 0..rows.len() {
            let (done, [row, ..]) = rows.split_at_mut(index) else { unreachable!() };
            let mut end = row.first + row.entries.len();
            if index - row.first > MAX_TERMS {
                return Err(too_much_memory());
            }
            for (sum, entry) in sums[row.first..].iter_mut().zip(row.entries.drain(..)) {
                *sum = entry.into();
            }
            for (column, above) in done.iter().enumerate().skip(row.first) {
                let inverse = above.entries[column - above.first];
                let rest = column + 1 - above.first;
                let entry = reduce(std::mem::take(&mut sums[column]));
                let factor = reduce(u128::from(entry) * u128::from(inverse));
                row.entries.push(negate(factor));
                if factor != 0 {
                    end = end.max(above.first + above.entries.len());
                    for (sum, &entry) in sums[column + 1..].iter_mut().zip(&above.entries[rest..]) {
                        *sum += u128::from(factor) * u128::from(entry);
                    }
                }
            }
            let pivot = reduce(std::mem::take(&mut sums[index]));
            let Some(inverse) = inverse_mod(pivot, prime) else { return Ok(None) };
            determinant = mul_mod(determinant, pivot, prime);
            row.entries.push(inverse);
            let rest = sums[index + 1..end].iter_mut();
            row.entries.extend(rest.map(|sum| negate(reduce(std::mem::take(sum)))));
            if row.entries.len() > MAX_TERMS {
                return Err(too_much_memory());
            }
            context.check()?;
        }
        Ok(Some(Self { prime, rows, determinant }))
    }

    /// Replaces a right-hand side by the solution.
    ///
    /// Inlined into a vector kernel, the 128-bit products would be vectorised and run slower.
    #[inline(never)]
    pub fn solve(&self, x: &mut [u64]) {
        let prime = u128::from(self.prime);
        for (index, row) in self.rows.iter().enumerate() {
            let sum = dot(&row.entries, &x[row.first..index]);
            x[index] = ((u128::from(x[index]) + sum) % prime) as u64;
        }
        for (index, row) in self.rows.iter().enumerate().rev() {
            let (inverse, rest) = (row.entries[index - row.first], index + 1 - row.first);
            let sum = (u128::from(x[index]) + dot(&row.entries[rest..], &x[index + 1..])) % prime;
            x[index] = mul_mod(sum as u64, inverse, self.prime);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_whose_sums_could_overflow_is_refused() {
        for (size, fits) in [(MAX_TERMS, true), (MAX_TERMS + 2, false)] {
            let mut rows = vec![Row::default(); size];
            rows[size - 1].push(0, 1);
            rows.iter_mut().enumerate().for_each(|(index, row)| row.push(index, 1));
            assert_eq!(Lu::new(rows, 101, &Context::default()).is_ok(), fits);
        }
    }
}
