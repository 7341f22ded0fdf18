//! Arithmetic on fractions and on intervals of them. Only real functions round, and outwards.

use dashu_base::{Abs, BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Fault;
use super::real::{self, Side};
use crate::arithmetic::{gcd, is_prime};
use crate::error::Error;
use crate::expr::value::Value;
use crate::fraction::bits;

/// The most bits in a numerator or a denominator: over 600,000 digits.
const MAX_BITS: usize = 1 << 21;
/// A root up to this degree is tried as a fraction, so that 8^(1/3) is exactly 2.
const MAX_EXACT_ROOT: usize = 64;

type Outcome = Result<Value, Fault>;

pub fn ends(value: &Value) -> (&RBig, &RBig) {
    value.ends().expect("the parser checks types")
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::Failed(Error::invalid(message))
}

fn check_size(bits: usize) -> Result<(), Fault> {
    let overflow = || Error::too_large("overflow: a number has over 2^21 bits; use smaller powers");
    if bits <= MAX_BITS { Ok(()) } else { Err(Fault::Failed(overflow())) }
}

fn exact(value: &Value) -> Result<&RBig, Fault> {
    match value {
        Value::Exact(number) => Ok(number),
        _ => Err(Fault::Undecided),
    }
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
    let mut extremes: Vec<_> = extremes.into_iter().collect();
    extremes.sort();
    let (lower, upper) = (extremes[0].clone(), extremes.swap_remove(extremes.len() - 1));
    let estimate = estimate.max(lower.to_f64().value()).min(upper.to_f64().value());
    Value::between(lower, upper, estimate)
}

/// A function of one number that is monotone on each side of 0.
fn monotone(value: &Value, exactly: impl Fn(&RBig) -> RBig, roughly: impl Fn(f64) -> f64) -> Value {
    let Value::Between(interval) = value else { return Value::Exact(exactly(ends(value).0)) };
    let zero = RBig::ZERO;
    let inside = (interval.lower < zero && zero < interval.upper).then_some(&zero);
    let extremes = [&interval.lower, &interval.upper].into_iter().chain(inside);
    spanning(extremes.map(exactly), roughly(interval.estimate))
}

/// A rising real function, of which `bound` gives a fraction on either side.
fn rising(value: &Value, bound: impl Fn(&RBig, Side) -> RBig, roughly: fn(f64) -> f64) -> Value {
    let (lower, upper) = ends(value);
    let estimate = roughly(value.to_f64().unwrap_or_default());
    spanning([bound(lower, Side::Below), bound(upper, Side::Above)], estimate)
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

/// Refuses an exponent of e for which the power would be too long.
fn check_exponent(exponent: &Value) -> Result<(), Fault> {
    let (lower, upper) = ends(exponent);
    let size = lower.to_f64().value().abs().max(upper.to_f64().value().abs());
    check_size((size * std::f64::consts::LOG2_E) as usize)
}

pub fn pi(bits: usize) -> Value {
    let ends = [Side::Below, Side::Above].map(|side| real::pi(bits, side));
    spanning(ends, std::f64::consts::PI)
}

/// The root of a number in fractions that is not negative.
pub fn square_root(value: &Value, bits: usize) -> Value {
    rising(value, |x, side| real::sqrt(x, bits, side), f64::sqrt)
}

pub fn unary(name: &str, value: &Value, bits: usize) -> Outcome {
    Ok(match name {
        "sqrt" => check_positive(name, value, true).map(|()| square_root(value, bits))?,
        "log" => {
            check_positive(name, value, false)?;
            rising(value, |x, side| real::log(x, bits, side), f64::ln)
        }
        "exp" => {
            check_exponent(value)?;
            rising(value, |x, side| real::exp(x, bits, side), f64::exp)
        }
        "abs" => monotone(value, |x| x.clone().abs(), f64::abs),
        "floor" => monotone(value, |x| x.floor().into(), f64::floor),
        "ceil" => monotone(value, |x| x.ceil().into(), f64::ceil),
        _ => {
            let candidate = whole(name, value)?.max(&IBig::ZERO).clone();
            let overflow = |_| invalid("overflow: is_prime takes numbers below 2^64");
            Value::Truth(is_prime(candidate.try_into().map_err(overflow)?))
        }
    })
}

/// The usual operations on machine words, where those can hold the result.
pub fn of_small(name: &str, x: i64, y: i64) -> Option<Value> {
    Some(Value::Small(match name {
        "+" => x.checked_add(y)?,
        "-" => x.checked_sub(y)?,
        "*" => x.checked_mul(y)?,
        "%" => x.checked_rem_euclid(y)?,
        "^" => x.checked_pow(y.try_into().ok()?)?,
        "min" => x.min(y),
        "max" => x.max(y),
        "gcd" => gcd(x.unsigned_abs(), y.unsigned_abs()).try_into().ok()?,
        "divides" => return Some(Value::Truth(y.checked_rem(x)? == 0)),
        _ => return None,
    }))
}

pub fn binary(name: &str, left: &Value, right: &Value, precision: usize) -> Outcome {
    type Pair = (fn(&RBig, &RBig) -> RBig, fn(f64, f64) -> f64);
    let (exactly, roughly): Pair = match name {
        "+" => (|x, y| x + y, |x, y| x + y),
        "-" => (|x, y| x - y, |x, y| x - y),
        "*" => (|x, y| x * y, |x, y| x * y),
        "/" => check_divisor(right).map::<Pair, _>(|()| (|x, y| x / y, |x, y| x / y))?,
        "min" => (|x, y| x.min(y).clone(), f64::min),
        "max" => (|x, y| x.max(y).clone(), f64::max),
        "^" if matches!(right, Value::Exact(exponent) if exponent.is_int()) => {
            return power(left, ends(right).0.numerator());
        }
        "^" => return real_power(left, right, precision),
        "%" => return remainder(left, right),
        _ => return on_whole_numbers(name, whole(name, left)?, whole(name, right)?),
    };
    let value = match (left, right) {
        (Value::Exact(x), Value::Exact(y)) => Value::Exact(exactly(x, y)),
        _ => {
            // Each of these is monotone in each operand, so its extremes lie at the corners.
            let ((x0, x1), (y0, y1)) = (ends(left), ends(right));
            let corners = [(x0, y0), (x0, y1), (x1, y0), (x1, y1)].map(|(x, y)| exactly(x, y));
            let [x, y] = [left, right].map(|value| value.to_f64().unwrap_or_default());
            spanning(corners, roughly(x, y))
        }
    };
    check_size(bits(ends(&value).0).max(bits(ends(&value).1))).map(|()| value)
}

fn remainder(left: &Value, right: &Value) -> Outcome {
    check_divisor(right)?;
    let (x, modulus) = (exact(left)?, exact(right)?.clone().abs());
    Ok(Value::Exact(x - (x / &modulus).floor() * modulus))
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
        unary("exp", &binary("*", &unary("log", base, bits)?, exponent, bits)?, bits)
    };
    match ends(base) {
        (_, upper) if upper.is_zero() => Ok(RBig::ZERO.into()),
        (lower, upper) if lower.is_zero() => {
            let most = ends(&by_logarithm(&Value::Exact(upper.clone()))?).1.clone();
            let [x, y] = [base, exponent].map(|value| value.to_f64().unwrap_or_default());
            Ok(spanning([RBig::ZERO, most], x.powf(y)))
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
    if *exponent < IBig::ZERO { binary("/", &RBig::ONE.into(), &power, 0) } else { Ok(power) }
}

fn on_whole_numbers(name: &str, x: &IBig, y: &IBig) -> Outcome {
    let divisor = if x.is_zero() && y.is_zero() { IBig::ZERO } else { x.gcd(y).into() };
    Ok(match name {
        "divides" => Value::Truth(divisor == x.clone().abs()),
        "lcm" if !divisor.is_zero() => {
            let multiple = RBig::from((x / divisor * y).abs());
            check_size(bits(&multiple)).map(|()| Value::Exact(multiple))?
        }
        _ => Value::Exact(divisor.into()),
    })
}

/// Decides a comparison only if every pair of numbers within the bounds agrees on it.
pub fn compare<T: Ord>(symbol: &str, left: (&T, &T), right: (&T, &T)) -> Result<bool, Fault> {
    let ((x0, x1), (y0, y1)) = (left, right);
    let (surely, surely_not) = match symbol {
        "<" => (x1 < y0, x0 >= y1),
        "<=" => (x1 <= y0, x0 > y1),
        ">" => return compare("<", right, left),
        ">=" => return compare("<=", right, left),
        "==" => (x0 == y1 && x1 == y0, x1 < y0 || y1 < x0),
        _ => return compare("==", left, right).map(|equal| !equal),
    };
    if surely || surely_not { Ok(surely) } else { Err(Fault::Undecided) }
}
