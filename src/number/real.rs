//! Square roots, logarithms, exponentials and pi, as fractions that are proven to lie on one side.
//!
//! Each series has positive terms only, and is summed in fixed point. Rounding every step down
//! gives a lower bound. Rounding every step up, and adding a bound on the tail, gives an upper
//! one. No floating point is involved. `bits` is the relative precision that is aimed for.

use dashu_base::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

/// Bits that absorb the roundings of a series, of which there are fewer than 2^20.
const GUARD_BITS: usize = 24;
/// Up to this precision a series is quick as it stands.
const SHORT_BITS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Below,
    Above,
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Below { Self::Above } else { Self::Below }
    }

    fn divide(self, top: UBig, bottom: &UBig) -> UBig {
        if self == Self::Below { top / bottom } else { (top + bottom - 1u8) / bottom }
    }

    fn shift(self, number: UBig, bits: usize) -> UBig {
        if self == Self::Below || number.is_zero() {
            number >> bits
        } else {
            ((number - 1u8) >> bits) + 1u8
        }
    }

    /// The size of `number`, in units of 2^-point.
    fn fixed(self, number: &RBig, point: usize) -> UBig {
        self.divide(number.numerator().unsigned_abs() << point, number.denominator())
    }

    /// Sums a series whose terms at least halve, so that its tail is at most its last term.
    fn sum(self, first: UBig, mut next: impl FnMut(UBig, usize) -> UBig) -> UBig {
        let (mut sum, mut term, mut index) = (first.clone(), first, 0);
        while term > UBig::ONE {
            index += 1;
            term = next(term, index);
            sum += &term;
        }
        if self == Self::Below { sum } else { sum + term }
    }
}

fn fraction(fixed: UBig, point: usize) -> RBig {
    RBig::from_parts(fixed.into(), UBig::ONE << point)
}

/// The power of two of a positive number's leading bit, or one more.
fn magnitude(number: &RBig) -> isize {
    number.numerator().unsigned_abs().bit_len() as isize - number.denominator().bit_len() as isize
}

/// The root of a number that is not negative. It is exact if it is a fraction.
pub fn sqrt(number: &RBig, bits: usize, side: Side) -> RBig {
    let scaled = (number.numerator().unsigned_abs() * number.denominator()) << (2 * bits);
    let root = scaled.sqrt();
    let is_short = side == Side::Above && root.sqr() != scaled;
    RBig::from_parts((root + u8::from(is_short)).into(), number.denominator() << bits)
}

pub fn exp(number: &RBig, bits: usize, side: Side) -> RBig {
    if number.is_zero() {
        return RBig::ONE;
    }
    if *number < RBig::ZERO {
        return RBig::ONE / exp(&-number, bits, side.opposite());
    }
    // A halving costs one product, as a term does, and shortens the series.
    let halvings = (magnitude(number) + 1).max(0) as usize + bits.isqrt().max(1);
    let point = bits + halvings + GUARD_BITS;
    let small = side.fixed(number, point - halvings);
    let next = |term, index: usize| side.divide(side.shift(term * &small, point), &index.into());
    let power = side.sum(UBig::ONE << point, next);
    fraction((0..halvings).fold(power, |power, _| side.shift(power.sqr(), point)), point)
}

/// The logarithm of a positive number.
pub fn log(number: &RBig, bits: usize, side: Side) -> RBig {
    if *number < RBig::ONE {
        return -log(&(RBig::ONE / number), bits, side.opposite());
    }
    let twos = number.floor().unsigned_abs().bit_len() - 1;
    let rest = number / RBig::from(UBig::ONE << twos);
    log_up_to_two(&RBig::from(2), bits, side) * RBig::from(twos) + log_up_to_two(&rest, bits, side)
}

/// log x = 2 (z + z^3/3 + z^5/5 + ...) for z = (x - 1) / (x + 1), which is at most 1/3.
fn log_up_to_two(number: &RBig, bits: usize, side: Side) -> RBig {
    let z = (number - RBig::ONE) / (number + RBig::ONE);
    let zeros = magnitude(&z).unsigned_abs();
    let point = bits + GUARD_BITS + zeros;
    // A square root halves the logarithm, and so shortens a long series.
    if bits > SHORT_BITS && !z.is_zero() && zeros < bits.isqrt() / 8 {
        let square = side.fixed(number, 2 * point);
        let root = square.sqrt() + u8::from(side == Side::Above);
        return log_up_to_two(&fraction(root, point), bits + 1, side) * RBig::from(2);
    }
    let first = side.fixed(&z, point);
    let square = side.shift(first.sqr(), point);
    let next = |term: UBig, index: usize| {
        side.divide(side.shift(term * &square, point) * (2 * index - 1), &(2 * index + 1).into())
    };
    fraction(side.sum(first, next) << 1, point)
}

/// pi = 2 (1 + 1/3 + (1 2)/(3 5) + (1 2 3)/(3 5 7) + ...).
pub fn pi(bits: usize, side: Side) -> RBig {
    let point = bits + GUARD_BITS;
    let next = |term: UBig, index: usize| side.divide(term * index, &(2 * index + 1).into());
    fraction(side.sum(UBig::from(2u8) << point, next), point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::fraction::parse_decimal;

    /// The expected values are mpmath's, to 45 digits or more.
    #[test]
    fn bounds_are_narrow_and_on_their_sides() {
        type Function = fn(&RBig, usize, Side) -> RBig;
        let cases: &[(Function, &str, &str)] = &[
            (sqrt, "2", "1.41421356237309504880168872420969807856967188"),
            (
                sqrt,
                "1e-31",
                "3.16227766016837933199889354443271853371955513932521682685750485279259443864e-16",
            ),
            (exp, "1", "2.718281828459045235360287471352662497757247093699959575"),
            (exp, "-700.25", "7.67872381311087221164988744437894445969253446360107274e-305"),
            (
                exp,
                "1e-9",
                "1.00000000100000000050000000016666666670833333334166666666805555555575396825",
            ),
            (exp, "12345", "2.319418386839494681729961904737065898282089909577385241e+5361"),
            (log, "2", "6.931471805599453094172321214581765680755001343602552541e-1"),
            (
                log,
                "0.999999999999",
                "-1.000000000000500000000000333333333333583333333333533333e-12",
            ),
            (log, "1e300", "6.907755278982137052053974364053092622803304465886318928e+2"),
            (log, "0.3", "-1.203972804325935992622746217761838502953610930806023524"),
            (|_, bits, side| pi(bits, side), "0", "3.1415926535897932384626433832795028841971694"),
        ];
        for (function, argument, expected) in cases {
            let [argument, expected] = [argument, expected].map(|x| parse_decimal(x).unwrap());
            for bits in [8, 64, 100] {
                let [lower, upper] =
                    [Side::Below, Side::Above].map(|s| function(&argument, bits, s));
                assert!(lower < expected && expected < upper, "{argument} at {bits} bits");
                let width = ((upper - lower) / &expected).to_f64().value().abs();
                assert!(width < 0.5f64.powi(bits as i32), "{argument} at {bits} bits");
            }
        }
    }
}
