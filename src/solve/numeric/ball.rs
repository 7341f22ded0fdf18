//! Complex numbers in double-doubles, each with a proven bound on its own error.
//!
//! A sum of double-doubles errs by under 4 * 2^-106 of its operands' sizes, whatever their signs,
//! and a product by under 8 * 2^-106 of itself. So one `DD_ROUNDING` covers a complex operation. A
//! radius that is no number stays so, and fails every later test of a width.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::LazyLock;

use nalgebra::Complex;

use super::double_double::{DD_ROUNDING, DoubleDouble};

pub type Complex64 = Complex<f64>;

/// It covers the few roundings in a size or a radius.
const OUTWARDS: f64 = 1.0 + 8.0 * f64::EPSILON;
/// No size is taken to be less, which covers underflow.
const LEAST: f64 = 1e-140;
/// The terms of a power series that are kept.
pub const TERMS: usize = 33;

/// 1 / k! for k up to `TERMS`.
pub static INVERSE_FACTORIALS: LazyLock<[Ball; TERMS + 1]> = LazyLock::new(|| {
    let mut inverse = Ball::ONE;
    std::array::from_fn(|k| {
        inverse = inverse * Ball::from(k.max(1) as f64).inverse();
        inverse
    })
});

/// Some number within `radius` of `re + i im`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ball {
    pub re: DoubleDouble,
    pub im: DoubleDouble,
    pub radius: f64,
}

impl Ball {
    pub const ZERO: Self = Self { re: DoubleDouble::ZERO, im: DoubleDouble::ZERO, radius: 0.0 };
    pub const ONE: Self = Self { re: DoubleDouble::ONE, ..Self::ZERO };
    pub const I: Self = Self { im: DoubleDouble::ONE, ..Self::ZERO };
    pub const PI: Self = Self {
        re: DoubleDouble { high: std::f64::consts::PI, low: 1.2246467991473532e-16 },
        im: DoubleDouble::ZERO,
        radius: 1e-32,
    };

    /// A real number that is right to one `DD_ROUNDING`, as a probability is.
    pub fn rounded(re: DoubleDouble) -> Self {
        Self { re, im: DoubleDouble::ZERO, radius: 2.0 * DD_ROUNDING * re.high.abs() }
    }

    pub fn whole(number: i128) -> Self {
        if number.abs() < 1 << 53 {
            return (number as i64 as f64).into();
        }
        let high = number as f64;
        let re = DoubleDouble { high, low: (number - high as i128) as f64 };
        if number.abs() < 1 << 104 { Self { re, ..Self::ZERO } } else { Self::rounded(re) }
    }

    /// The angle of `turns / period` of a circle, times i.
    pub fn angle(turns: i64, period: i64) -> Self {
        Self::I * Self::PI * Self::from(2.0 * turns as f64) * Self::from(period as f64).inverse()
    }

    pub fn rough(self) -> Complex64 {
        Complex64::new(self.re.high, self.im.high)
    }

    /// The centre, as an exact number.
    pub fn centre(self) -> Self {
        Self { radius: 0.0, ..self }
    }

    #[inline(always)]
    fn size_of_centre(self) -> f64 {
        (self.re.high * self.re.high + self.im.high * self.im.high).sqrt() * OUTWARDS + LEAST
    }

    pub fn conjugate(self) -> Self {
        Self { im: self.im.negated(), ..self }
    }

    /// With a guess q that leaves e = 1 - q x, the inverse is q (1 + e + e^2 + ...).
    pub fn inverse(self) -> Self {
        let guess = Self::from(self.rough().inv());
        let left = Self::ONE - guess * self;
        guess * (Self::ONE + left + left * left).widened(cubic_tail(left))
    }

    pub fn exp(self) -> Self {
        // e^-300 is below 1e-130.
        let vanishes = self.re.high + self.radius < -300.0;
        if vanishes { Self::ZERO.widened(1e-130) } else { Number::exp(self) }
    }

    /// A logarithm of 1 + x, from a guess v and the series for that of (1 + x) e^-v.
    pub fn ln_1p(self) -> Self {
        let x = self.rough();
        let re = match x.norm_sqr() < 0.25 {
            true => (2.0 * x.re + x.norm_sqr()).ln_1p() / 2.0,
            false => (x + 1.0).norm().ln(),
        };
        let guess = Self::from(Complex64::new(re, (x + 1.0).arg()));
        let back = (-guess).exp_m1();
        let left = self + back + self * back;
        (guess + left - left * left * 0.5.into()).widened(cubic_tail(left))
    }
}

/// A ball, or several side by side.
pub trait Number: Copy + From<Ball> + Add<Output = Self> + Mul<Output = Self> {
    /// A bound on the absolute value of each.
    fn size(&self) -> f64;

    fn widened(self, more: f64) -> Self;

    fn exp(self) -> Self {
        let (less_one, halvings) = halved_exp_m1(self);
        (0..halvings).fold(less_one + Ball::ONE.into(), |power, _| power * power)
    }

    /// e^x - 1, with an error in proportion to a small x.
    fn exp_m1(self) -> Self {
        let (less_one, halvings) = halved_exp_m1(self);
        (0..halvings).fold(less_one, |less_one, _| less_one * (less_one + Ball::from(2.0).into()))
    }

    fn power(self, exponent: i64) -> Self {
        match exponent {
            0 => Ball::ONE.into(),
            1 => self,
            _ if exponent % 2 == 0 => (self * self).power(exponent / 2),
            _ => self * (self * self).power(exponent / 2),
        }
    }
}

impl Number for Ball {
    #[inline]
    fn size(&self) -> f64 {
        (self.size_of_centre() + self.radius) * OUTWARDS
    }

    fn widened(self, more: f64) -> Self {
        Self { radius: (self.radius + more) * OUTWARDS, ..self }
    }
}

/// e^x - 1 by its series, once x has been halved to below 1/16; and how often that was.
fn halved_exp_m1<N: Number>(x: N) -> (N, i32) {
    let halvings = (x.size().log2() + 4.0).ceil().clamp(0.0, 200.0) as i32;
    let small = if halvings == 0 { x } else { x * Ball::from(0.5f64.powi(halvings)).into() };
    let (size, inverses) = (small.size(), &*INVERSE_FACTORIALS);
    let (mut terms, mut power) = (1, size);
    while terms < TERMS - 1 && power * inverses[terms + 1].re.high > DD_ROUNDING / 16.0 {
        (terms, power) = (terms + 1, power * size);
    }
    let highest = small * inverses[terms].into();
    let sum = inverses[1..terms].iter().rfold(highest, |sum, &term| (sum + term.into()) * small);
    let tail = 2.0 * size * power * inverses[terms + 1].re.high;
    (sum.widened(if size < 1.0 { tail } else { f64::INFINITY }), halvings)
}

/// A bound on x^3 + x^4 + ...
fn cubic_tail(x: Ball) -> f64 {
    if x.size() < 0.25 { 2.0 * x.size().powi(3) } else { f64::INFINITY }
}

/// A product with one fused operation, since outside the vector kernels each is a call.
#[inline(always)]
fn times(x: DoubleDouble, y: DoubleDouble) -> DoubleDouble {
    let product = x.high * y.high;
    let small = x.high.mul_add(y.high, -product) + (x.high * y.low + x.low * y.high);
    let high = product + small;
    DoubleDouble { high, low: small - (high - product) }
}

impl From<f64> for Ball {
    fn from(number: f64) -> Self {
        Self { re: number.into(), ..Self::ZERO }
    }
}

impl From<Complex64> for Ball {
    fn from(number: Complex64) -> Self {
        Self { re: number.re.into(), im: number.im.into(), radius: 0.0 }
    }
}

impl Neg for Ball {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: self.re.negated(), im: self.im.negated(), radius: self.radius }
    }
}

impl Add for Ball {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sizes =
            self.re.high.abs() + self.im.high.abs() + other.re.high.abs() + other.im.high.abs();
        let radius = (self.radius + other.radius + DD_ROUNDING / 8.0 * sizes) * OUTWARDS;
        Self { re: self.re + other.re, im: self.im + other.im, radius }
    }
}

impl Sub for Ball {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Ball {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (own, theirs) = (self.size_of_centre(), other.size_of_centre());
        let carried = own * other.radius + self.radius * (theirs + other.radius);
        Self {
            re: times(self.re, other.re) + times(self.im, other.im).negated(),
            im: times(self.re, other.im) + times(self.im, other.re),
            radius: (carried + DD_ROUNDING / 2.0 * own * theirs) * OUTWARDS,
        }
    }
}

/// The larger of two bounds. Unlike `f64::max`, it does not pass over one that is no number.
pub fn larger(x: f64, y: f64) -> f64 {
    if x >= y || x.is_nan() { x } else { y }
}

/// The powers of the root of unity of one period.
#[derive(Clone)]
pub struct RootsOfUnity(Vec<Ball>);

impl RootsOfUnity {
    pub fn new(period: i64) -> Self {
        let later = (1..period).map(|turns| Ball::angle(turns, period).exp());
        Self(std::iter::once(Ball::ONE).chain(later).collect())
    }

    pub fn period(&self) -> i64 {
        self.0.len() as i64
    }

    /// The root to the power `turns * times`.
    pub fn at(&self, turns: i64, times: i128) -> Ball {
        let times = times.rem_euclid(self.period().into()) as i64;
        self.0[(turns * times).rem_euclid(self.period()) as usize]
    }
}

#[cfg(test)]
mod tests {
    use dashu_ratio::RBig;
    use rand::{RngExt, SeedableRng};

    use super::*;

    type Exact = [RBig; 2];

    fn exactly(x: Ball) -> Exact {
        [x.re, x.im].map(|part| part.exactly().unwrap())
    }

    fn product([a, b]: &Exact, [c, d]: &Exact) -> Exact {
        [a * c - b * d, a * d + b * c]
    }

    #[track_caller]
    fn assert_holds(found: Ball, [re, im]: Exact, widest: f64) {
        let [x, y] = exactly(found);
        let radius = RBig::try_from(found.radius).unwrap();
        assert!((x - re).sqr() + (y - im).sqr() <= radius.sqr(), "{found:?}");
        assert!(found.radius <= widest, "{found:?}");
    }

    #[test]
    fn each_operation_holds_the_exact_result() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut draw = |scale: f64| {
            let parts = [0; 2].map(|_| scale * random.random_range(-1.0..1.0));
            (Ball::from(Complex64::new(parts[0], parts[1])) * Ball::PI).centre()
        };
        for scale in [1e-20, 1e-3, 0.2].into_iter().cycle().take(60) {
            let (x, y) = (draw(scale), draw(1.0));
            assert_holds(x * y, product(&exactly(x), &exactly(y)), 1e-28 * scale);
            let near = (x - y).centre();
            let sum = [0, 1].map(|k| &exactly(y)[k] + &exactly(near)[k]);
            assert_holds(y + near, sum, 1e-29);
            assert_holds(x * x.inverse(), exactly(Ball::ONE), 1e-28);
            assert_holds(x.exp_m1().ln_1p(), exactly(x), 1e-27 * scale);
        }
    }

    #[test]
    fn the_exponential_holds_its_series_and_the_quarter_turn() {
        let x = Ball::from(Complex64::new(-1.25, 2.5));
        let series = (1..80).rfold(exactly(Ball::ONE), |sum, k| {
            let [re, im] = product(&sum, &exactly(x));
            [re / RBig::from(k) + RBig::ONE, im / RBig::from(k)]
        });
        assert_holds(x.exp(), series, 1e-28);
        assert_holds(RootsOfUnity::new(12).at(1, 15), exactly(Ball::I), 1e-28);
    }
}
