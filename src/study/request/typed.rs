//! Single values, read as people type them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::expr::{Expression, Meaning, Scope, Type};
use crate::number::fraction::Fraction;

/// The scope of a constant.
struct NoNames;

impl Scope for NoNames {
    type Name = ();

    fn meaning(&self, _: &str) -> Option<Meaning<()>> {
        None
    }

    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn advice(&self, _: &str) -> String {
        String::new()
    }
}

/// Whether the text is digits in groups of three, such as `1,000,000`.
pub fn is_grouped(text: &str) -> bool {
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|c| c.is_ascii_digit());
    text.trim().split_once(',').is_some_and(|(first, rest)| {
        is_digits(first) && rest.split(',').all(|group| group.len() == 3 && is_digits(group))
    })
}

/// A number such as `1/3`, `30%`, `1e-9` or `1 - 10^-3`.
pub fn number(text: &str) -> Result<RBig> {
    text.parse().map(|Fraction(number)| number).or_else(|not_plain| {
        let expression = Expression::parse(text, &NoNames, Type::Number).map_err(|_| not_plain)?;
        Ok(expression.root.exact(&mut |_, _| Ok(Value::Null))?.ratio().into_owned())
    })
}

pub fn real(text: &str) -> Result<f64> {
    Ok(number(text)?.to_f64().value())
}

/// A count such as `1000000`, `1_000_000`, `1,000,000`, `1e6` or `10^6`.
pub fn whole(text: &str) -> Result<u64> {
    match number(&if is_grouped(text) { text.replace(',', "") } else { text.into() }) {
        Err(_) if text.contains(',') || text.contains("..") => {
            Err(Error::invalid("give one whole number"))
        }
        number => count(&number?.into()),
    }
}

pub fn count(number: &Number) -> Result<u64> {
    let number = number.ratio();
    if !number.is_int() || *number < RBig::ZERO {
        return Err(Error::invalid("give a whole number, 0 or more"));
    }
    u64::try_from(number.numerator())
        .map_err(|_| Error::invalid("it is too large; give a smaller number"))
}

pub fn whole_within(text: &str, allowed: RangeInclusive<u64>) -> Result<usize> {
    match whole(text)? {
        number if allowed.contains(&number) => Ok(number as usize),
        _ => Err(Error::invalid(format!(
            "give a number from {} to {}",
            allowed.start(),
            allowed.end()
        ))),
    }
}

pub fn seconds(text: &str) -> Result<Duration> {
    let seconds = real(text.trim().trim_end_matches('s'))?;
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    duration.ok_or(Error::invalid(match seconds > 0.0 {
        true => "that is longer than a clock can count; leave it out for no limit",
        false => "give a positive number of seconds, such as 10 or 0.5",
    }))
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

/// One of `choices` by the name that it prints as, in any case, and with `_` or a space for `-`.
pub fn choice<T: Display + Clone>(text: &str, choices: &[T]) -> Result<T> {
    let typed = text.trim().replace(['_', ' '], "-");
    let found = choices.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(&typed));
    found.cloned().ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(ToString::to_string).collect();
        let count = if text.contains(',') { "; it takes one value" } else { "" };
        Error::invalid(format!(
            "'{}' is not one of {}{count}",
            text.replace('`', "'"),
            names.join(", ")
        ))
    })
}
