//! Decimal digits of a number that lies between two fractions. A digit is written only if both
//! ends round to it, so none is ever wrong.

use dashu_base::{Abs, BitTest, DivRemEuclid, FloatEncoding, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::number::fraction::{parse_decimal, power_of_ten};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, with ties to even.
    Nearest,
    Down,
    Up,
}

/// How much of what was asked for could be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    All,
    /// The number is too small for the places, and only its leading digits or a limit are known.
    Size,
    /// Some of the places are not known.
    Less,
}

/// `number * 10^places`, rounded to a whole number.
fn scaled(number: &RBig, places: isize, rounding: Rounding) -> IBig {
    let power = |exponent: isize| UBig::from(10u8).pow(exponent.max(0) as usize);
    let divisor = number.denominator() * power(-places);
    let (floor, rest) =
        (number.numerator() * power(places)).div_rem_euclid(IBig::from(divisor.clone()));
    let rounds_up = match rounding {
        Rounding::Down => false,
        Rounding::Up => !rest.is_zero(),
        Rounding::Nearest => (rest << 1, floor.bit(0)) > (divisor, false),
    };
    floor + u8::from(rounds_up)
}

/// `double * 10^places` to the nearest whole number, if machine words can work that out.
pub fn scaled_double(double: f64, places: usize) -> Option<u128> {
    let (mantissa, exponent) = double.decode().ok()?;
    let shift = u32::try_from(-exponent).ok().filter(|shift| (1..u128::BITS).contains(shift))?;
    let product = u128::try_from(mantissa).ok()? * u128::from(10u64.checked_pow(places as u32)?);
    let (floor, rest) = (product >> shift, product & ((1 << shift) - 1));
    Some(floor + u128::from((rest, floor & 1) > (1 << (shift - 1), 0)))
}

/// Sets the point before the last `places` of the digits.
pub fn with_point(is_negative: bool, mut digits: String, places: usize) -> String {
    if digits.len() <= places {
        digits = "0".repeat(places + 1 - digits.len()) + &digits;
    }
    if places > 0 {
        digits.insert(digits.len() - places, '.');
    }
    if is_negative { format!("-{digits}") } else { digits }
}

fn fixed(scaled: &IBig, places: usize) -> String {
    with_point(*scaled < IBig::ZERO, scaled.unsigned_abs().to_string(), places)
}

fn fixed_places(number: &RBig, places: usize, rounding: Rounding) -> String {
    fixed(&scaled(number, places as isize, rounding), places)
}

/// All the decimals of a number, if it has an end.
pub fn terminating(number: &RBig) -> Option<String> {
    let (mut places, mut rest) = (0, number.denominator().clone());
    while !rest.is_one() {
        let common = (&rest).gcd(UBig::from(10u8));
        if common.is_one() {
            return None;
        }
        (places, rest) = (places + 1, rest / common);
    }
    Some(fixed_places(number, places, Rounding::Down))
}

/// A number as a person would type it in decimals, if it has an end: `0.3`, `1e-20` or `30%`.
pub fn as_typed(number: &RBig, is_percentage: bool) -> Option<String> {
    /// A smaller power of ten is easier to read than its zeros.
    const SMALLEST_IN_FULL: isize = -5;
    if is_percentage {
        return Some(terminating(&(number * RBig::from(100)))? + "%");
    }
    match (!number.is_zero()).then(|| exponent(number)) {
        Some(power @ ..SMALLEST_IN_FULL) => {
            Some(format!("{}e{power}", terminating(&(number * power_of_ten(-power)))?))
        }
        _ => terminating(number),
    }
}

/// A bound that is a double, in digits that read as that double and are a bound themselves.
pub fn outward(bound: f64, rounding: Rounding) -> String {
    /// With this many decimals even rounding away stays within half a double's last place.
    const PLACES: usize = 17;
    let shortest = format!("{bound:?}");
    let (Ok(read), Ok(exact)) = (parse_decimal(&shortest), RBig::try_from(bound)) else {
        return shortest;
    };
    if read == exact || (read < exact) == (rounding == Rounding::Down) {
        return shortest;
    }
    match exponent(&exact) {
        first @ -4..=0 => fixed_places(&exact, PLACES + first.unsigned_abs(), rounding),
        _ => scientific(&exact, PLACES, rounding),
    }
}

/// The power of ten of the leading digit of a number other than 0.
pub fn exponent(number: &RBig) -> isize {
    let size = number.clone().abs();
    let bits =
        size.numerator().unsigned_abs().bit_len() as f64 - size.denominator().bit_len() as f64;
    let at_most = ((bits + 1.0) * std::f64::consts::LOG10_2).ceil() as isize;
    (isize::MIN..=at_most).rfind(|&exponent| power_of_ten(exponent) <= size).unwrap_or(0)
}

pub fn scientific(number: &RBig, places: usize, rounding: Rounding) -> String {
    let mut exponent = exponent(number);
    let mut digits = scaled(number, places as isize - exponent, rounding);
    if (&digits).unsigned_abs() == UBig::from(10u8).pow(places + 1) {
        (digits, exponent) = (digits / 10u8, exponent + 1);
    }
    format!("{}e{exponent}", fixed(&digits, places))
}

/// A one-digit number that the size of both ends stays below.
fn limit(lower: &RBig, upper: &RBig) -> String {
    let size = Ord::max(lower.clone().abs(), upper.clone().abs());
    let unit = power_of_ten(exponent(&size));
    let above = (size / &unit).floor() + IBig::ONE;
    let sign = if *lower < RBig::ZERO { "+-" } else { "<" };
    format!("{sign}{}", scientific(&(unit * above), 0, Rounding::Up))
}

/// The most decimals, from `fewest` to `most`, at which the two ends are written alike. The digit
/// before the point stands for at most `10^unit`.
fn agreed(
    (lower, upper): (&RBig, &RBig),
    (fewest, most): (usize, usize),
    unit: isize,
    write: impl Fn(&RBig, usize) -> String,
) -> Option<(String, usize)> {
    if lower == upper {
        return Some((write(lower, most), most));
    }
    // Ends that are more than a last place apart cannot round alike.
    let reach = usize::try_from(unit - exponent(&(upper - lower))).ok()?;
    (fewest..=most.min(reach)).rev().find_map(|places| {
        let text = write(lower, places);
        (text == write(upper, places)).then_some((text, places))
    })
}

/// The same in scientific notation, for ends with one sign.
fn agreed_scientific(
    (lower, upper): (&RBig, &RBig),
    most: usize,
    rounding: Rounding,
) -> Option<(String, usize)> {
    let unit = exponent(if *lower > RBig::ZERO { upper } else { lower });
    agreed((lower, upper), (0, most), unit, |end, places| scientific(end, places, rounding))
}

/// A number whose whole part has more digits than are known, in scientific notation.
pub fn write_large(ends: (&RBig, &RBig), places: usize) -> (Option<String>, Known) {
    (agreed_scientific(ends, places, Rounding::Nearest).map(|(text, _)| text), Known::Less)
}

/// The number to `places` decimals, or to as many as are known, or `None` if none is.
///
/// A number other than 0 that rounds to 0 at `visible` decimals is written in scientific notation.
pub fn write(
    (lower, upper): (&RBig, &RBig),
    places: usize,
    visible: usize,
    rounding: Rounding,
) -> (Option<String>, Known) {
    let vanishes = |end: &RBig| scaled(end, visible as isize, Rounding::Nearest).is_zero();
    let is_zero = lower.is_zero() && upper.is_zero();
    let has_sign = *lower > RBig::ZERO || *upper < RBig::ZERO;
    if is_zero || has_sign && !(vanishes(lower) || vanishes(upper)) {
        // A probability between 0.5 and 1 would round to a misleading "1".
        let fewest = usize::from(places > 0 && (RBig::NEG_ONE..=RBig::ONE).contains(lower));
        let in_full = |end: &RBig, places| fixed_places(end, places, rounding);
        return match agreed((lower, upper), (fewest, places), 0, in_full) {
            Some((text, shown)) if shown == places => (Some(text), Known::All),
            fewer => (fewer.map(|(text, _)| text), Known::Less),
        };
    }
    let partly = if vanishes(lower) && vanishes(upper) { Known::Size } else { Known::Less };
    match has_sign.then(|| agreed_scientific((lower, upper), places, rounding)).flatten() {
        Some((text, shown)) if shown == places => (Some(text), Known::All),
        Some((text, _)) => (Some(text), partly),
        None if exponent(&(upper - lower)) >= -1 => (None, Known::Less),
        None => (Some(limit(lower, upper)), partly),
    }
}

/// A count with its thousands set apart, as `1,009,490`.
pub fn grouped(count: u64) -> String {
    match (count / 1000, count % 1000) {
        (0, rest) => rest.to_string(),
        (thousands, rest) => format!("{},{rest:03}", grouped(thousands)),
    }
}

/// A probability to one digit, rounded up.
pub fn at_most(probability: f64) -> String {
    let power = probability.log10().floor();
    let rounded = ((probability / 10f64.powf(power) * 1.001).ceil() * 10f64.powf(power)).min(1.0);
    if power < -3.0 { format!("{rounded:.0e}") } else { format!("{rounded:.*}", -power as usize) }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Fraction;

    fn written(lower: &str, upper: &str, places: usize, rounding: Rounding) -> (String, Known) {
        let [lower, upper] = [lower, upper].map(|end| end.parse::<Fraction>().unwrap().0);
        let (text, known) = write((&lower, &upper), places, places, rounding);
        (text.unwrap_or_default(), known)
    }

    #[test]
    fn rounds_ties_to_even_and_keeps_tiny_numbers_visible() {
        for (number, places, expected) in [
            ("1/8", 2, "0.12"),
            ("3/8", 2, "0.38"),
            ("-1/8", 2, "-0.12"),
            ("-3/8", 2, "-0.38"),
            ("5/2", 0, "2"),
            ("0.9999996", 6, "1.000000"),
            ("0", 3, "0.000"),
            ("0.0005", 3, "5.000e-4"),
            ("9.9996e-30", 3, "1.000e-29"),
            ("-1/3e400", 2, "-3.33e-401"),
        ] {
            assert_eq!(
                written(number, number, places, Rounding::Nearest),
                (expected.into(), Known::All)
            );
        }
        assert_eq!(written("2/3", "2/3", 3, Rounding::Down).0, "0.666");
        assert_eq!(written("1/3", "1/3", 3, Rounding::Up).0, "0.334");
    }

    #[test]
    fn writes_only_what_the_bounds_settle() {
        for (lower, upper, expected, known) in [
            ("0.49999999", "0.50000001", "0.500000", Known::All),
            ("0.1234564", "0.1234566", "0.12346", Known::Less),
            ("0.51", "0.99", "", Known::Less),
            ("0", "1", "", Known::Less),
            ("0", "0.004", "<5e-3", Known::Less),
            ("4.051e-34", "4.052e-34", "4.05e-34", Known::Size),
            ("0", "9.5e-13", "<1e-12", Known::Size),
            ("-1e-13", "2.5e-13", "+-3e-13", Known::Size),
        ] {
            assert_eq!(written(lower, upper, 6, Rounding::Nearest), (expected.into(), known));
        }
    }

    #[test]
    fn no_digit_on_which_the_ends_agree_is_left_out() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(19);
        for _ in 0..5000 {
            // Near a power of ten, the two ends have last places of different sizes.
            let near = [1.0, random.random()][random.random_range(0..2)] * 1e-20;
            let width = 10f64.powi(random.random_range(-12..0));
            let sign = if random.random() { 1.0 } else { -1.0 };
            let ends =
                [-1.0, 1.0].map(|side| near * (sign + side * width * random.random::<f64>()));
            let written = |places: usize| ends.map(|end| format!("{end:.places$e}"));
            let expected = (0..=10).rev().map(written).find(|[lower, upper]| lower == upper);
            let [lower, upper] = ends.map(|end| RBig::try_from(end).unwrap());
            assert_eq!(write_large((&lower, &upper), 10).0, expected.map(|[text, _]| text));
        }
    }

    #[test]
    fn a_bound_holds_as_a_decimal_and_reads_as_its_double() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(18);
        for _ in 0..5000 {
            let bound = random.random::<f64>() * 10f64.powi(random.random_range(-12..2));
            let texts = [Rounding::Down, Rounding::Up].map(|rounding| outward(bound, rounding));
            assert!(texts.iter().all(|text| text.parse() == Ok(bound)), "{texts:?}");
            let [lower, upper] = texts.map(|text| parse_decimal(&text).unwrap());
            assert!((lower..=upper).contains(&RBig::try_from(bound).unwrap()), "{bound}");
        }
    }

    #[test]
    fn agrees_with_the_standard_library_on_doubles() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(16);
        for _ in 0..5000 {
            let double = f64::from(random.random_range(1..1 << 20))
                / f64::from(1 << random.random_range(0..30));
            let (exact, places) = (RBig::try_from(double).unwrap(), random.random_range(0..25));
            assert_eq!(
                scientific(&exact, places, Rounding::Nearest),
                format!("{double:.places$e}")
            );
            let in_full = fixed(&scaled(&exact, places as isize, Rounding::Nearest), places);
            assert_eq!(in_full, format!("{double:.places$}"));
        }
    }
}
