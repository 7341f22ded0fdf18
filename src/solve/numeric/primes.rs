//! Work modulo large primes.

use dashu_base::{BitTest, EstimatedLog2, PowerOfTwo};
use dashu_int::UBig;
use rayon::prelude::*;

use super::reconstruct::Residues;
use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{inverse_mod, is_prime, mul_mod};

const MAX_PRIME: u64 = 1 << 56;
/// Shorter work is not worth starting threads for, and joining more primes than this costs too
/// much.
const SECONDS_A_THREAD: f64 = 0.05;
const MOST_THREADS: usize = 16;
/// Each thread has its own copy of the work's memory, up to this much in all.
const BYTES_OF_THREADS: f64 = 2e9;

/// The primes below 2^56, largest first.
pub fn primes() -> impl Iterator<Item = u64> + Send {
    (0..MAX_PRIME / 2).rev().map(|half| 2 * half + 1).filter(|&candidate| is_prime(candidate))
}

/// Division by 2^64 modulo a prime, which takes no division (Montgomery).
#[derive(Clone, Copy)]
pub struct Reducer {
    pub prime: u64,
    negated_inverse: u64,
}

impl Reducer {
    /// With a prime below 2^56, a sum of this many products is below the prime times 2^64.
    pub const MOST_PRODUCTS: usize = 255;

    pub fn new(prime: u64) -> Self {
        // Newton's iteration doubles the correct low bits of the inverse, from three.
        let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(prime.wrapping_mul(x)));
        Self { prime, negated_inverse: (0..5).fold(prime, refine).wrapping_neg() }
    }

    /// For a sum of any size.
    #[inline(always)]
    pub fn reduce_any(self, sum: u128) -> u64 {
        self.reduce(if (sum >> 64) as u64 >= self.prime {
            sum % u128::from(self.prime)
        } else {
            sum
        })
    }

    /// For a sum below the prime times 2^64, such as one of `MOST_PRODUCTS` products of residues.
    #[inline(always)]
    pub fn reduce(self, sum: u128) -> u64 {
        let multiple = (sum as u64).wrapping_mul(self.negated_inverse);
        let value = ((sum + u128::from(multiple) * u128::from(self.prime)) >> 64) as u64;
        value.min(value.wrapping_sub(self.prime))
    }
}

/// Replaces the values at `first`, `first + 1` and so on by the coefficients, modulo a prime.
pub fn through_points(c: &mut [u64], first: u64, prime: u64) {
    let (degree, reducer) = (c.len() - 1, Reducer::new(prime));
    let scaled = |factor: u64| {
        u128::from(mul_mod(factor, ((1u128 << 64) % u128::from(prime)) as u64, prime))
    };
    // Newton's divided differences, and then his form multiplied out from the inside.
    for order in 1..=degree {
        let inverse =
            scaled(inverse_mod(order as u64, prime).expect("the degree is below the prime"));
        for index in (order..=degree).rev() {
            c[index] = reducer.reduce(u128::from(c[index] + prime - c[index - 1]) * inverse);
        }
    }
    for order in (0..degree).rev() {
        let point = scaled(prime - first - order as u64);
        for index in order..degree {
            let sum = c[index] + reducer.reduce(u128::from(c[index + 1]) * point);
            c[index] = sum.min(sum.wrapping_sub(prime));
        }
    }
}

/// An upper bound on the binary logarithm, which is exact for powers of two.
pub fn bits_of(number: &UBig) -> f64 {
    match number.bit_len() {
        bits if number.is_power_of_two() => (bits - 1) as f64,
        // The factor outweighs the roundings of the conversion and of the logarithm.
        ..1000 => number.to_f64().value().log2() * (1.0 + 1e-15),
        _ => number.log2_bounds().1.into(),
    }
}

/// Residues of at least `bits`, shared out among threads where that pays. One thread alone is
/// predicted to take these seconds and bytes.
pub fn on_threads(
    bits: usize,
    seconds: f64,
    bytes: f64,
    context: &Context,
    residues: impl Fn(usize, &Context) -> Result<Residues> + Sync,
) -> Result<Residues> {
    let wanted =
        ((seconds / SECONDS_A_THREAD).min(BYTES_OF_THREADS / bytes) as usize).min(MOST_THREADS);
    let threads = if wanted > 1 { wanted.min(context.thread_count()) } else { 1 };
    if threads == 1 || context.reserve(threads as u64 * bytes as u64).is_err() {
        return residues(bits, context);
    }
    let quiet = context.quiet();
    let part =
        |thread: usize| residues(bits / threads + 1, if thread == 0 { context } else { &quiet });
    let all = context.in_parallel(|| {
        (0..threads).into_par_iter().map(part).try_reduce_with(|x, y| x.joined(y, context))
    });
    all?.expect("there is a thread")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_never_understated() {
        assert_eq!([1u8, 2, 64].map(|x| bits_of(&x.into())), [0.0, 1.0, 6.0]);
        for power in [53, 60, 200, 999, 1000, 5000] {
            assert!(bits_of(&((UBig::ONE << power) + 1u8)) > power as f64, "{power}");
        }
    }
}
