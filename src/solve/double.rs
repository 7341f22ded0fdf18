//! Pairs of doubles, for sums and products of numbers that are never negative.
//!
//! These are the algorithms analysed by Joldes, Muller and Popescu in "Tight and rigorous error
//! bounds for basic building blocks of double-word arithmetic". Without cancellation each has a
//! relative error of a few times 2^-106.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};

use crate::game::{Bias, Move};

/// The relative error of rounding to a double: 2^-53.
pub const ROUNDING: f64 = f64::EPSILON / 2.0;
/// A generous bound on the relative error of one operation on pairs: 2^-100.
pub const PAIR_ROUNDING: f64 = 64.0 * ROUNDING * ROUNDING;
/// Covers all that underflow can lose: under 10^-323 an operation, in under 10^20 operations,
/// magnified at most by the longest mean game, which is under 10^50.
pub const UNDERFLOW: f64 = 1e-250;

/// The number `high + low`, where `high` is the nearest double.
#[derive(Clone, Copy, Debug, Default)]
pub struct Double {
    pub high: f64,
    pub low: f64,
}

impl Double {
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };
    pub const ONE: Self = Self { high: 1.0, low: 0.0 };

    /// The chances of heads and of tails.
    pub fn chances(p: Bias) -> [Self; 2] {
        let exactly = |whole: u128| {
            let high = whole as f64;
            Self { high, low: (whole as i128 - high as i128) as f64 }
        };
        p.weights().map(|weight| exactly(weight) / exactly(p.denominator()))
    }

    /// The chance of each move.
    pub fn chances_of(moves: &[Move], p: Bias) -> Vec<Self> {
        let [heads, tails] = Self::chances(p);
        let power = |base: Self, times: u32| (0..times).fold(Self::ONE, |power, _| power * base);
        moves.iter().map(|step| power(heads, step.heads) * power(tails, step.tails)).collect()
    }

    #[inline(always)]
    fn normalised(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }
}

impl From<f64> for Double {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Double {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let from_other = sum - self.high;
        let lost = (self.high - (sum - from_other)) + (other.high - from_other);
        Self::normalised(sum, lost + (self.low + other.low))
    }
}

impl AddAssign for Double {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Double {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Mul for Double {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        let lost = self.high.mul_add(other.high, -product);
        Self::normalised(product, self.low.mul_add(other.high, self.high.mul_add(other.low, lost)))
    }
}

impl Div for Double {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let quotient = self.high / other.high;
        let back = other * quotient.into();
        Self::normalised(quotient, ((self.high - back.high) + (self.low - back.low)) / other.high)
    }
}

#[cfg(test)]
mod tests {
    use dashu_base::Abs;
    use dashu_ratio::RBig;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn exactly(pair: Double) -> RBig {
        RBig::try_from(pair.high).unwrap() + RBig::try_from(pair.low).unwrap()
    }

    #[test]
    fn operations_keep_within_the_stated_error() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let allowed = RBig::try_from(PAIR_ROUNDING).unwrap();
        let check = |pair, truth: RBig| assert!((exactly(pair) - &truth).abs() <= truth * &allowed);
        for _ in 0..2000 {
            let all = random.random_range(2..=10u128.pow(30));
            let heads = (random.random_range(1..all) >> random.random_range(0..90)).max(1);
            let p = Bias::new(heads, all).unwrap();
            let [x, y] = Double::chances(p);
            check(x, p.ratio());
            check(x + y, exactly(x) + exactly(y));
            check(x * y, exactly(x) * exactly(y));
            check(y / x, exactly(y) / exactly(x));
        }
    }
}
