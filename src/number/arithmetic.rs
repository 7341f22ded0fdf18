//! Number theory.

use dashu_base::Gcd;
use dashu_int::UBig;
use num_integer::Integer;
use num_modular::ModularCoreOps;

pub use num_integer::lcm;
pub use primal_check::miller_rabin as is_prime;

pub fn gcd(x: u64, y: u64) -> u64 {
    // The gcd of a die's millions of faces is usually 1 after the first few.
    if x == 1 { 1 } else { num_integer::gcd(x, y) }
}

pub fn checked_lcm(x: i64, y: i64) -> Option<i64> {
    x.checked_mul(y / num_integer::gcd(x, y))
}

pub fn big_lcm(x: UBig, y: &UBig) -> UBig {
    if x == *y { x } else { &x / (&x).gcd(y) * y }
}

/// The greatest common divisor, which for many numbers is usually 1 after the first few.
pub fn big_gcd<'a>(numbers: impl IntoIterator<Item = &'a UBig>) -> UBig {
    numbers.into_iter().fold(UBig::ZERO, |gcd, x| if gcd.is_one() { gcd } else { gcd.gcd(x) })
}

pub fn mul_mod(x: u64, y: u64, modulus: u64) -> u64 {
    x.mulm(y, &modulus)
}

/// The inverse of `x`, if it has one. The modulus must be below 2^63.
pub fn inverse_mod(x: u64, modulus: u64) -> Option<u64> {
    let found = ((x % modulus) as i64).extended_gcd(&(modulus as i64));
    (found.gcd == 1).then(|| found.x.rem_euclid(modulus as i64) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_match_trial_division() {
        for x in 0..5000u64 {
            assert_eq!(is_prime(x), x > 1 && (2..x).all(|d| x % d != 0), "{x}");
        }
        assert!(is_prime((1 << 61) - 1));
        // A strong pseudoprime to the first nine prime bases.
        assert!(!is_prime(149_491 * 747_451 * 34_233_211));
    }

    #[test]
    fn only_units_have_inverses() {
        for modulus in 1..60 {
            for x in 0..modulus {
                let expected = (0..modulus).find(|y| x * y % modulus == 1 % modulus);
                assert_eq!(inverse_mod(x, modulus), expected);
            }
        }
    }
}
