//! Arithmetic on fractions and on intervals of them. Only real functions round, and outwards.

use dashu_base::{Abs, BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::evaluate::Outcome;
use super::formula::UNFIT;
use super::{Comparison, Fault, Unary};
use crate::error::Error;
use crate::number::arithmetic::{gcd, is_prime};
use crate::number::formula::Formula;
use crate::number::fraction::bits;
use crate::number::real::{self, Side};
use crate::number::value::Value;

/// The most bits in a numerator or a denominator: over 600,000 digits.
pub const MAX_BITS: usize = 1 << 21;
/// A root up to this degree is tried as a fraction, so that 8^(1/3) is exactly 2.
const MAX_EXACT_ROOT: usize = 64;

fn ends(value: &Value) -> (&RBig, &RBig) {
    value.ends().expect("the parser checks types")
}

pub fn invalid(message: impl Into<String>) -> Fault {
    Fault::Failed(Error::invalid(message))
}

/// Refuses what is too large, with a message that states the limit.
pub fn check_limit(fits: bool, limit: &str) -> Result<(), Error> {
    if fits { Ok(()) } else { Err(Error::too_large(limit)) }
}

fn check_size(bits: usize) -> Result<(), Fault> {
    let limit = "overflow: a number has over 2^21 bits; use smaller powers";
    check_limit(bits <= MAX_BITS, limit).map_err(Fault::Failed)
}

fn exact(value: &Value) -> Result<&RBig, Fault> {
    if let Value::Exact(number) = value { Ok(number) } else { Err(Fault::Undecided) }
}

fn whole<'a>(what: &str, value: &'a Value) -> Result<&'a IBig, Fault> {
    match exact(value)? {
        number if number.is_int() => Ok(number.numerator()),
        number if bits(number) > 128 => Err(invalid(format!("{what} needs a whole number"))),
        number => Err(invalid(format!("{what} needs a whole number, and got {number}"))),
    }
}

fn check_divisor(divisor: &Value) -> Result<(), Fault> {
    match ends(divisor) {
        (lower, upper) if lower.is_zero() && upper.is_zero() => Err(invalid("division by zero")),
        (lower, upper) if *lower <= RBig::ZERO && *upper >= RBig::ZERO => Err(Fault::Undecided),
        _ => Ok(()),
    }
}

/// The interval that spans `extremes`, with the estimate kept inside it.
fn spanning(extremes: impl IntoIterator<Item = RBig>, estimate: f64) -> Value {
    let (lower, upper) = extremes.into_iter().minmax().into_option().expect("there are ends");
    let estimate = estimate.clamp(lower.to_f64().value(), upper.to_f64().value());
    Value::between(lower, upper, estimate)
}

/// A value's estimate, or NaN if it has none, which then spreads to all that is made of it.
fn estimate(value: &Value) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

/// A function of one number that is monotone on each side of 0.
fn monotone(value: &Value, exactly: impl Fn(&RBig) -> RBig, roughly: impl Fn(f64) -> f64) -> Value {
    let Value::Between(interval) = value else { return Value::Exact(exactly(ends(value).0)) };
    let zero = RBig::ZERO;
    let inside = (interval.lower < zero && zero < interval.upper).then_some(&zero);
    let extremes = [&interval.lower, &interval.upper].into_iter().chain(inside);
    spanning(extremes.map(exactly), roughly(estimate(value)))
}

/// Gives a fraction on one side of a real function's value, with so many bits of precision.
type Bound = fn(&RBig, usize, Side) -> RBig;

/// A rising real function.
fn rising(value: &Value, bits: usize, bound: Bound, roughly: fn(f64) -> f64) -> Value {
    let (lower, upper) = ends(value);
    let bounds = [bound(lower, bits, Side::Below), bound(upper, bits, Side::Above)];
    spanning(bounds, roughly(estimate(value)))
}

/// Refuses a number below 0, or with `or_zero` false also 0 itself.
fn check_positive(what: &str, value: &Value, or_zero: bool) -> Result<(), Fault> {
    let fits = |end: &RBig| *end > RBig::ZERO || or_zero && end.is_zero();
    match ends(value) {
        (lower, _) if fits(lower) => Ok(()),
        (_, upper) if fits(upper) => Err(Fault::Undecided),
        _ if or_zero => Err(invalid(format!("{what} needs a number that is not negative"))),
        _ => Err(invalid(format!("{what} needs a positive number"))),
    }
}

/// A power of e, unless it would be too long.
fn exponential(exponent: &Value, bits: usize) -> Outcome {
    let (lower, upper) = ends(exponent);
    let size = lower.to_f64().value().abs().max(upper.to_f64().value().abs());
    check_size((size * std::f64::consts::LOG2_E) as usize)?;
    Ok(rising(exponent, bits, real::exp, f64::exp))
}

fn logarithm(value: &Value, bits: usize) -> Outcome {
    check_positive("log", value, false).map(|()| rising(value, bits, real::log, f64::ln))
}

pub fn pi(bits: usize) -> Value {
    let ends = [Side::Below, Side::Above].map(|side| real::pi(bits, side));
    spanning(ends, std::f64::consts::PI)
}

/// The root of a number in fractions that is not negative.
pub fn square_root(value: &Value, bits: usize) -> Value {
    rising(value, bits, real::sqrt, f64::sqrt)
}

/// A function of two numbers. `min(x, y, z)` is `min(min(x, y), z)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    /// Never negative.
    Remainder,
    Power,
    Min,
    Max,
    Gcd,
    Lcm,
    Divides,
    Binomial,
    /// Whether two conditions agree.
    Iff,
}

impl Binary {
    /// The exact result on two numbers, or proven bounds with `bits` of precision.
    pub fn apply(self, left: Value, right: Value, bits: usize) -> Outcome {
        if let (Value::Small(x), Value::Small(y)) = (&left, &right)
            && let Some(result) = self.on_words(*x, *y)
        {
            let is_truth = self == Self::Divides;
            return Ok(if is_truth { Value::Truth(result == 1) } else { Value::Small(result) });
        }
        match (&left, &right) {
            (Value::Null, _) | (_, Value::Null) => Err(Fault::Undefined),
            (Value::Infinite, _) | (_, Value::Infinite) => self.with_infinity(left, right),
            (Value::Formula(_), _) | (_, Value::Formula(_)) => {
                let (x, y) = left.formula().zip(right.formula()).ok_or(Fault::Undecided)?;
                self.on_formulas(&x, &y).map(Value::from).ok_or(Fault::Undefined)
            }
            _ => binary(self, &left.with_rational_ends(), &right.with_rational_ends(), bits),
        }
    }

    /// The result on rational functions, if this is + - * or / and divides by no 0.
    pub fn on_formulas(self, x: &Formula, y: &Formula) -> Option<Formula> {
        match self {
            Self::Add => Some(x.plus(y)),
            Self::Subtract => Some(x.plus(&y.negated())),
            Self::Multiply => Some(x.times(y)),
            Self::Divide => Some(x.times(&y.inverse()?)),
            _ => None,
        }
    }

    /// The result on machine words, if it is one too. A truth is 1 or 0. `None` leaves the
    /// fraction, the overflow or the error to [`apply`](Self::apply).
    #[inline]
    pub fn on_words(self, x: i64, y: i64) -> Option<i64> {
        let divisor = || i64::try_from(gcd(x.unsigned_abs(), y.unsigned_abs())).ok();
        match self {
            Self::Add => x.checked_add(y),
            Self::Subtract => x.checked_sub(y),
            Self::Multiply => x.checked_mul(y),
            Self::Divide => (x.checked_rem(y)? == 0).then(|| x / y),
            Self::FloorDivide => {
                Some(x.checked_div(y)? - i64::from(x % y != 0 && (x < 0) != (y < 0)))
            }
            Self::Remainder => x.checked_rem_euclid(y),
            Self::Power => x.checked_pow(y.try_into().ok()?),
            Self::Min => Some(x.min(y)),
            Self::Max => Some(x.max(y)),
            Self::Gcd => divisor(),
            Self::Lcm => x.checked_div(divisor()?)?.checked_mul(y)?.checked_abs(),
            Self::Divides => Some((y.checked_rem(x)? == 0).into()),
            Self::Iff => Some((x == y).into()),
            Self::Binomial => None,
        }
    }

    /// A result that is negative infinity, or has no one value, is undefined.
    fn with_infinity(self, left: Value, right: Value) -> Outcome {
        let (is_left, is_right) = (left == Value::Infinite, right == Value::Infinite);
        let other = if is_left { right } else { left };
        let is_positive = || Comparison::Greater.holds(&other, &Value::Small(0));
        match self {
            Self::Add | Self::Max => Ok(Value::Infinite),
            Self::Min => Ok(other),
            Self::Subtract if !is_right => Ok(Value::Infinite),
            Self::Multiply if is_positive()? => Ok(Value::Infinite),
            Self::Divide | Self::FloorDivide | Self::Power if !is_right && is_positive()? => {
                Ok(Value::Infinite)
            }
            Self::Divide if !is_left => Ok(Value::Small(0)),
            _ => Err(Fault::Undefined),
        }
    }
}

/// A function of a number in fractions.
pub fn unary(function: Unary, value: &Value, bits: usize) -> Outcome {
    // If the bounds lie on both sides of a step, the estimate may well be on the wrong one.
    let no_estimate = |_| f64::NAN;
    Ok(match function {
        Unary::Sqrt => check_positive("sqrt", value, true).map(|()| square_root(value, bits))?,
        Unary::Log => logarithm(value, bits)?,
        Unary::Exp => exponential(value, bits)?,
        Unary::Negate => monotone(value, |x| -x, |x| 0.0 - x),
        Unary::Abs => monotone(value, |x| x.clone().abs(), f64::abs),
        Unary::Floor => monotone(value, |x| x.floor().into(), no_estimate),
        Unary::Ceil => monotone(value, |x| x.ceil().into(), no_estimate),
        Unary::Factorial => {
            check_positive("factorial", value, true)?;
            let number = whole("factorial", value)?;
            Value::Exact(falling_product(number, number)?.into())
        }
        Unary::IsPrime => {
            let candidate = whole("is_prime", value)?.max(&IBig::ZERO).clone();
            let overflow = |_| invalid("overflow: is_prime takes numbers below 2^64");
            Value::Truth(is_prime(candidate.try_into().map_err(overflow)?))
        }
    })
}

fn binary(operator: Binary, left: &Value, right: &Value, precision: usize) -> Outcome {
    type Operation = (fn(&RBig, &RBig) -> RBig, fn(f64, f64) -> f64);
    let (exactly, roughly): Operation = match operator {
        Binary::Add => (|x, y| x + y, |x, y| x + y),
        Binary::Subtract => (|x, y| x - y, |x, y| x - y),
        Binary::Multiply => (|x, y| x * y, |x, y| x * y),
        Binary::Divide => {
            check_divisor(right)?;
            (|x, y| x / y, |x, y| x / y)
        }
        Binary::Min => (|x, y| x.min(y).clone(), f64::min),
        Binary::Max => (|x, y| x.max(y).clone(), f64::max),
        Binary::FloorDivide => {
            return Unary::Floor.apply(binary(Binary::Divide, left, right, 0)?, 0);
        }
        Binary::Power if matches!(right, Value::Exact(exponent) if exponent.is_int()) => {
            return power(left, ends(right).0.numerator());
        }
        Binary::Power => return real_power(left, right, precision),
        Binary::Remainder => return remainder(left, right),
        Binary::Binomial => return binomial(left, right),
        Binary::Gcd | Binary::Lcm | Binary::Divides => return divisibility(operator, left, right),
        Binary::Iff => return Ok(Value::Truth(left == right)),
    };
    sized(match (left, right) {
        (Value::Exact(x), Value::Exact(y)) => Value::Exact(exactly(x, y)),
        _ => {
            // Each of these is monotone in each operand, so its extremes lie at the corners.
            let ((x0, x1), (y0, y1)) = (ends(left), ends(right));
            let corners = [(x0, y0), (x0, y1), (x1, y0), (x1, y1)].map(|(x, y)| exactly(x, y));
            let both = left.to_f64().zip(right.to_f64());
            spanning(corners, both.map_or(f64::NAN, |(x, y)| roughly(x, y)))
        }
    })
}

/// The value, unless its ends are too long.
fn sized(value: Value) -> Outcome {
    check_size(bits(ends(&value).0).max(bits(ends(&value).1))).map(|()| value)
}

fn remainder(left: &Value, right: &Value) -> Outcome {
    check_divisor(right)?;
    let (modulus, (lower, upper)) = (exact(right)?.clone().abs(), ends(left));
    if upper - lower >= modulus {
        return Ok(Value::between(RBig::ZERO, modulus, f64::NAN));
    }
    let x = exact(left)?;
    Ok(Value::Exact(x - (x / &modulus).floor() * modulus))
}

/// The product of `count` whole numbers, from `top` downwards.
fn falling_product(top: &IBig, count: &IBig) -> Result<IBig, Fault> {
    let length = usize::try_from(count).unwrap_or(usize::MAX);
    check_size(length.saturating_mul(top.bit_len()))?;
    let factors = (0..length).map(|k| top - k);
    Ok(factors.tree_reduce(|x, y| x * y).unwrap_or(IBig::ONE))
}

fn binomial(left: &Value, right: &Value) -> Outcome {
    check_positive("binomial", left, true)?;
    let (n, k) = (whole("binomial", left)?, whole("binomial", right)?);
    let fewer = k.clone().min(n - k);
    if fewer < IBig::ZERO {
        return Ok(Value::Small(0));
    }
    Ok(Value::Exact((falling_product(n, &fewer)? / falling_product(&fewer, &fewer)?).into()))
}

/// The root of this degree, if it is a fraction.
fn exact_root(number: &RBig, degree: &UBig) -> Option<RBig> {
    let degree = usize::try_from(degree).ok().filter(|&degree| degree <= MAX_EXACT_ROOT)?;
    let root = |whole: UBig| Some(whole.nth_root(degree)).filter(|root| root.pow(degree) == whole);
    let top = root(number.numerator().unsigned_abs())?;
    Some(RBig::from_parts(top.into(), root(number.denominator().clone())?))
}

/// A power whose exponent need not be whole.
fn real_power(base: &Value, exponent: &Value, bits: usize) -> Outcome {
    let is_rising = *ends(exponent).0 > RBig::ZERO;
    check_positive("a power with a fractional exponent", base, is_rising)?;
    if let (Value::Exact(base), Value::Exact(exponent)) = (base, exponent)
        && let Some(root) = exact_root(base, exponent.denominator())
    {
        return power(&Value::Exact(root), exponent.numerator());
    }
    let by_logarithm = |base: &Value| {
        exponential(&binary(Binary::Multiply, &logarithm(base, bits)?, exponent, bits)?, bits)
    };
    match ends(base) {
        (_, upper) if upper.is_zero() => Ok(RBig::ZERO.into()),
        (lower, upper) if lower.is_zero() => {
            let most = ends(&by_logarithm(&Value::Exact(upper.clone()))?).1.clone();
            Ok(spanning([RBig::ZERO, most], estimate(base).powf(estimate(exponent))))
        }
        _ => by_logarithm(base),
    }
}

fn power(base: &Value, exponent: &IBig) -> Outcome {
    let (lower, upper) = ends(base);
    let size = bits(lower).max(bits(upper));
    // The powers of 0, 1 and -1 repeat, however large the exponent.
    let times = match exponent.unsigned_abs() {
        times if size == 1 && !times.is_zero() => 2 - usize::from(times.bit(0)),
        times => times.try_into().unwrap_or(usize::MAX),
    };
    check_size(times.saturating_mul(size - 1))?;
    let power = monotone(base, |x| x.pow(times as _), |x| x.powf(times as f64));
    let is_inverse = *exponent < IBig::ZERO;
    if is_inverse { binary(Binary::Divide, &RBig::ONE.into(), &power, 0) } else { Ok(power) }
}

fn divisibility(function: Binary, left: &Value, right: &Value) -> Outcome {
    let name = format!("{function:?}").to_lowercase();
    let (x, y) = (whole(&name, left)?, whole(&name, right)?);
    let divisor = if x.is_zero() && y.is_zero() { IBig::ZERO } else { x.gcd(y).into() };
    Ok(match function {
        Binary::Divides => Value::Truth(divisor == x.clone().abs()),
        Binary::Lcm if !divisor.is_zero() => sized(Value::Exact((x / divisor * y).abs().into()))?,
        _ => Value::Exact(divisor.into()),
    })
}

impl Comparison {
    /// Decides a comparison only if every pair of numbers within the bounds agrees on it.
    pub fn holds(self, left: &Value, right: &Value) -> Result<bool, Fault> {
        match (left, right) {
            (Value::Small(x), Value::Small(y)) => self.between((x, x), (y, y)),
            (Value::Formula(_), _) | (_, Value::Formula(_)) => Err(invalid(UNFIT)),
            (Value::Infinite, _) | (_, Value::Infinite) => {
                let [x, y] = [left, right].map(|value| *value == Value::Infinite);
                self.between((&x, &x), (&y, &y))
            }
            _ => {
                let [left, right] = [left, right].map(|value| value.clone().with_rational_ends());
                self.between(ends(&left), ends(&right))
            }
        }
    }

    fn between<T: Ord>(self, left: (&T, &T), right: (&T, &T)) -> Result<bool, Fault> {
        let ((x0, x1), (y0, y1)) = (left, right);
        let (surely, surely_not) = match self {
            Self::Less => (x1 < y0, x0 >= y1),
            Self::AtMost => (x1 <= y0, x0 > y1),
            Self::Greater => return Self::Less.between(right, left),
            Self::AtLeast => return Self::AtMost.between(right, left),
            Self::Equal => (x0 == y1 && x1 == y0, x1 < y0 || y1 < x0),
            Self::Unequal => return Self::Equal.between(left, right).map(|equal| !equal),
        };
        if surely || surely_not { Ok(surely) } else { Err(Fault::Undecided) }
    }
}
