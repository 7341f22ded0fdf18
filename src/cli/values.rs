//! The values of single options, read as people type them.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::fraction::Fraction;

const MAX_DIGITS: u64 = 10_000;
const MAX_THREADS: u64 = 1024;

/// `1000000`, `1_000_000`, `1,000,000`, `1e6` or `10^6`.
pub fn whole(text: &str) -> Result<u64> {
    let mut groups = text.trim().split(',').enumerate();
    let is_grouped = groups
        .all(|(k, group)| k == 0 || group.len() == 3 && group.bytes().all(|c| c.is_ascii_digit()));
    if !is_grouped || text.contains("..") {
        return Err(Error::invalid(
            "give one whole number; lists and ranges are for 'table' and 'verify'",
        ));
    }
    let plain = text.replace(',', "");
    let number =
        plain.trim().strip_prefix("10^").map_or(plain.clone(), |power| format!("1e{power}"));
    match number.parse::<Fraction>()?.0 {
        number if !number.is_int() || number < RBig::ZERO => {
            Err(Error::invalid("give a whole number, 0 or more"))
        }
        number => u64::try_from(number.numerator())
            .map_err(|_| Error::invalid("it is too large; give a smaller number")),
    }
}

pub fn real(text: &str) -> Result<f64> {
    Ok(text.parse::<Fraction>()?.to_f64())
}

pub fn seconds(text: &str) -> Result<Duration> {
    let seconds = real(text.trim().trim_end_matches('s'))?;
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    duration.ok_or(Error::invalid("give a positive number of seconds, such as 10 or 0.5"))
}

fn whole_within(text: &str, least: u64, most: u64) -> Result<usize> {
    let number = Some(whole(text)?).filter(|number| (least..=most).contains(number));
    number
        .map(|number| number as usize)
        .ok_or(Error::invalid(format!("give a number from {least} to {most}")))
}

pub fn digits(text: &str) -> Result<usize> {
    whole_within(text, 0, MAX_DIGITS)
}

pub fn threads(text: &str) -> Result<usize> {
    whole_within(text, 1, MAX_THREADS)
}

fn pair(text: &str, separator: char, example: &str) -> Result<(u64, u64)> {
    let parts = text.split_once(separator).filter(|(_, second)| !second.contains(separator));
    let (first, second) =
        parts.ok_or(Error::invalid(format!("give two whole numbers, as in {example}")))?;
    Ok((whole(first)?, whole(second)?))
}

pub fn position(text: &str) -> Result<(u64, u64)> {
    pair(text.trim().trim_start_matches('(').trim_end_matches(')'), ',', "3,4")
}

pub fn shard(text: &str) -> Result<(u64, u64)> {
    pair(text, '/', "1/4")
}

/// A label is used as a name in LaTeX and Typst, where it cannot be escaped.
pub fn label(text: &str) -> Result<String> {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ":.-_".contains(c));
    is_name
        .then(|| text.into())
        .ok_or(Error::invalid("use letters, digits and : . - _ as in tab:odds"))
}

/// A parser for one of `choices`, by the names that they print as.
pub fn one_of<T: ToString + Clone + Send + Sync>(
    choices: &'static [T],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(ToString::to_string)).map(|name| {
        let choice = choices.iter().find(|choice| choice.to_string() == name);
        choice.expect("clap has checked the name").clone()
    })
}
