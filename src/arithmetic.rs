//! Number theory on machine words.

pub fn gcd(mut x: u64, mut y: u64) -> u64 {
    while y != 0 {
        (x, y) = (y, x % y);
    }
    x
}

/// The caller keeps the result below 2^64; that of two targets is at most 10^18.
pub fn lcm(x: u64, y: u64) -> u64 {
    x / gcd(x, y) * y
}

pub fn mul_mod(x: u64, y: u64, modulus: u64) -> u64 {
    (u128::from(x) * u128::from(y) % u128::from(modulus)) as u64
}

pub fn pow_mod(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let mut power = 1 % modulus;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = mul_mod(power, base, modulus);
        }
        base = mul_mod(base, base, modulus);
        exponent >>= 1;
    }
    power
}

/// The inverse of `x`, if it has one. The modulus must be below 2^63.
pub fn inverse_mod(x: u64, modulus: u64) -> Option<u64> {
    let (mut remainder, mut next_remainder) = (modulus as i64, (x % modulus) as i64);
    let (mut factor, mut next_factor) = (0i64, 1i64);
    while next_remainder != 0 {
        let quotient = remainder / next_remainder;
        (remainder, next_remainder) = (next_remainder, remainder % next_remainder);
        (factor, next_factor) = (next_factor, factor - quotient * next_factor);
    }
    (remainder == 1).then(|| factor.rem_euclid(modulus as i64) as u64)
}

/// Miller-Rabin with the first twelve primes as bases, which is a proof below 2^64.
pub fn is_prime(candidate: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if candidate < 2 || BASES.iter().any(|&base| candidate.is_multiple_of(base)) {
        return BASES.contains(&candidate);
    }
    let minus_one = candidate - 1;
    let twos = minus_one.trailing_zeros();
    BASES.iter().all(|&base| {
        let first = pow_mod(base, minus_one >> twos, candidate);
        let squares = std::iter::successors(Some(first), |&x| Some(mul_mod(x, x, candidate)));
        first == 1 || squares.take(twos as usize).any(|x| x == minus_one)
    })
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
