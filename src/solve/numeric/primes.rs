//! Work modulo large primes.

use std::sync::Mutex;

use dashu_base::{BitTest, EstimatedLog2, PowerOfTwo};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rayon::prelude::*;

use super::reconstruct::{self, Residues, Sizes};
use crate::context::Context;
use crate::error::Result;
use crate::number::arithmetic::{inverse_mod, is_prime};

pub const MAX_PRIME: u64 = 1 << 56;
/// Shorter work is not worth starting threads for, and joining more primes than this costs too
/// much.
const SECONDS_A_THREAD: f64 = 0.05;
const MOST_THREADS: usize = 16;
/// Each thread has its own copy of the work's memory, up to this much in all.
const BYTES_OF_THREADS: f64 = 2e9;

/// The primes below 2^56, largest first.
pub fn primes() -> impl Iterator<Item = u64> + Send {
    primes_before_multiples(2, MAX_PRIME)
}

/// The primes that are one short of a multiple of `factor` below `limit`, largest first.
pub fn primes_before_multiples(factor: u64, limit: u64) -> impl Iterator<Item = u64> + Send {
    (1..limit / factor).rev().map(move |times| times * factor - 1).filter(|&p| is_prime(p))
}

/// A whole number modulo a prime.
pub fn residue(number: &IBig, prime: u64) -> u64 {
    (number % prime as i64).rem_euclid(prime as i64) as u64
}

/// The dot product over the shorter of the two, before it is reduced.
#[inline(always)]
pub fn dot<'a>(left: impl IntoIterator<Item = &'a u64>, right: &[u64]) -> u128 {
    left.into_iter().zip(right).map(|(&x, &y)| u128::from(x) * u128::from(y)).sum()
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
        let is_large = (sum >> 64) as u64 >= self.prime;
        self.reduce(if is_large { sum % u128::from(self.prime) } else { sum })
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
    let scaled = |factor: u64| (u128::from(factor) << 64) % u128::from(prime);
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

/// Gives a prime that no thread has had yet.
pub type NextPrime<'a> = &'a (dyn Fn() -> u64 + Sync);

/// The fractions of these sizes, from their `residues` modulo a number of at least so many bits.
/// The bits are shared out among threads where that pays. One thread alone is predicted to take
/// these seconds and bytes.
pub fn fractions(
    sizes: Sizes,
    primes: impl Iterator<Item = u64> + Send,
    (seconds, bytes): (f64, f64),
    context: &Context,
    residues: impl Fn(usize, NextPrime, &Context) -> Result<Residues> + Sync,
) -> Result<Vec<RBig>> {
    let primes = Mutex::new(primes);
    let next = &|| primes.lock().ok().and_then(|mut primes| primes.next()).expect("primes abound");
    let wanted =
        ((seconds / SECONDS_A_THREAD).min(BYTES_OF_THREADS / bytes) as usize).min(MOST_THREADS);
    let threads = if wanted > 1 { wanted.min(context.thread_count()) } else { 1 };
    let more = |bits: usize| {
        if threads == 1 || context.reserve(threads as u64 * bytes as u64).is_err() {
            return residues(bits, next, context);
        }
        let quiet = &context.quiet();
        let part = |k| residues(bits / threads + 1, next, if k == 0 { context } else { quiet });
        let parts = (0..threads).into_par_iter().map(part);
        let all = context.in_parallel(|| parts.try_reduce_with(|x, y| x.joined(y, context)))?;
        all.expect("there is a thread")
    };
    reconstruct::fractions(sizes, &more, context)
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
