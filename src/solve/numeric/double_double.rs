//! Double-double arithmetic, which holds about 32 digits.
//!
//! These are the algorithms analysed by Joldes, Muller and Popescu in "Tight and rigorous error
//! bounds for basic building blocks of double-word arithmetic". Products, quotients, and sums of
//! numbers with one sign, have a relative error of a few times 2^-106.
//!
//! A sum `x + y` with unlike signs errs by that proportion of `|x| + |y|` instead. The high parts
//! add without error. All else is at most 2^-52 of `|x| + |y|`, and meets at most three roundings.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

/// The relative error of rounding to a double: 2^-53.
pub const ROUNDING: f64 = f64::EPSILON / 2.0;
/// A bound on the relative error of one operation on double-doubles: 2^-100. The paper's largest,
/// for the division, is 15 times 2^-106.
pub const DD_ROUNDING: f64 = 64.0 * ROUNDING * ROUNDING;
/// Covers all that underflow can lose: under 10^-323 an operation, in under 10^20 operations,
/// magnified at most by the longest mean game. It holds where that is under `LONGEST_COVERED`.
pub const UNDERFLOW: f64 = 1e-250;
pub const LONGEST_COVERED: f64 = 1e50;
/// A double-double holds a whole number of this many bits exactly.
const DD_BITS: usize = 106;

/// The number `high + low`, where `high` is the nearest double.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DoubleDouble {
    pub high: f64,
    pub low: f64,
}

impl DoubleDouble {
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };
    pub const ONE: Self = Self { high: 1.0, low: 0.0 };

    /// Each weight's proportion of the total, within one `DD_ROUNDING`.
    pub fn probabilities(weights: &[UBig], total: &UBig) -> Vec<Self> {
        // Cutting off all but the leading bits errs by 2^-105 of each part.
        let leading = |whole: &UBig| {
            let shift = whole.bit_len().saturating_sub(DD_BITS);
            let bits = u128::try_from(whole >> shift).expect("the rest was shifted out");
            let high = bits as f64;
            (Self { high, low: (bits as i128 - high as i128) as f64 }, shift as i32)
        };
        let (bottom, bottom_shift) = leading(total);
        let probability = |(top, shift): (Self, i32)| match shift - bottom_shift {
            0 => top / bottom,
            // In two steps, the scale underflows no sooner than the probability.
            shift => {
                top / bottom * 2f64.powi(shift / 2).into() * 2f64.powi(shift - shift / 2).into()
            }
        };
        let mut probabilities = Vec::with_capacity(weights.len());
        for equal in weights.chunk_by(|x, y| x == y) {
            probabilities.extend(std::iter::repeat_n(probability(leading(&equal[0])), equal.len()));
        }
        probabilities
    }

    /// A fraction, within one `DD_ROUNDING`.
    pub fn of_fraction(fraction: &RBig) -> Self {
        let size =
            Self::probabilities(&[fraction.numerator().unsigned_abs()], fraction.denominator());
        if *fraction < RBig::ZERO { size[0].negated() } else { size[0] }
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }

    /// The difference, within one `ROUNDING` of itself and one `DD_ROUNDING` of the two.
    #[inline(always)]
    pub fn minus(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }

    /// The number, unless it has overflowed.
    pub fn exactly(self) -> Option<RBig> {
        Some(RBig::try_from(self.high).ok()? + RBig::try_from(self.low).ok()?)
    }

    #[inline(always)]
    fn normalised(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }
}

/// A probability in one of the two precisions.
pub trait Real:
    Copy + Default + Send + From<DoubleDouble> + Into<f64> + Add<Output = Self> + Mul<Output = Self>
{
    /// The relative error of one operation.
    const ROUNDING: f64;
}

impl Real for f64 {
    const ROUNDING: f64 = ROUNDING;
}

impl Real for DoubleDouble {
    const ROUNDING: f64 = DD_ROUNDING;
}

/// The nearest double.
impl From<DoubleDouble> for f64 {
    #[inline(always)]
    fn from(pair: DoubleDouble) -> Self {
        pair.high
    }
}

impl From<f64> for DoubleDouble {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let from_other = sum - self.high;
        let lost = (self.high - (sum - from_other)) + (other.high - from_other);
        Self::normalised(sum, lost + (self.low + other.low))
    }
}

impl AddAssign for DoubleDouble {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for DoubleDouble {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Mul for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        let lost = self.high.mul_add(other.high, -product);
        Self::normalised(product, self.low.mul_add(other.high, self.high.mul_add(other.low, lost)))
    }
}

impl Div for DoubleDouble {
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
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// docs/methods.md lists these as assumptions.
    #[test]
    fn the_platform_fuses_exactly_and_has_exact_powers_of_two() {
        let near_one = std::hint::black_box(1.0 + f64::EPSILON);
        let lost = near_one.mul_add(near_one, -(near_one * near_one));
        assert_eq!(lost, f64::EPSILON * f64::EPSILON);
        for exponent in -1022..=1022 {
            let exact = f64::from_bits(((1023 + exponent) as u64) << 52);
            let exponent = std::hint::black_box(exponent);
            assert_eq!([2f64.powi(exponent), 0.5f64.powi(-exponent)], [exact; 2]);
        }
    }

    #[test]
    fn operations_keep_within_the_stated_error() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let allowed = RBig::try_from(DD_ROUNDING).unwrap();
        let exactly = |pair: DoubleDouble| pair.exactly().unwrap();
        let check = |pair, truth: RBig| assert!((exactly(pair) - &truth).abs() <= truth * &allowed);
        for _ in 0..2000 {
            let weights = [0; 2].map(|_| {
                let bytes = (0..random.random_range(0..40)).map(|_| random.random());
                UBig::from_le_bytes(&bytes.collect::<Vec<u8>>()) + 1u8
            });
            let total: UBig = weights.iter().sum();
            let [x, y] = DoubleDouble::probabilities(&weights, &total)[..] else { panic!() };
            check(x, RBig::from_parts(weights[0].clone().into(), total));
            check(x + y, exactly(x) + exactly(y));
            let negated = DoubleDouble { high: -y.high, low: -y.low };
            let error = (exactly(x + negated) - exactly(x) + exactly(y)).abs();
            assert!(error <= (exactly(x) + exactly(y)) * &allowed);
            check(x * y, exactly(x) * exactly(y));
            check(y / x, exactly(y) / exactly(x));
        }
    }
}
