//! An option's value as it arrives, and how single values are read from it.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::time::Duration;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{Expression, Scope};
use crate::error::{Error, Result};
use crate::expr::{Form, Range, Tokens, Type, check_no_thousands_point};
use crate::number::decimal::as_typed;
use crate::number::exact::Number;
use crate::number::fraction::Fraction;

/// The value of an option: text as a person types it, or a value that a program already has.
///
/// ```
/// use chipgame::study::{Input, Request};
///
/// let faces = Input::List([-1, 2].map(|face| Input::Number(face.into())).into());
/// let request = Request::new().put("steps", faces)?.set("goal", "at-least")?.set("n", 3)?;
/// assert!(request.game().is_ok());
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// As on the command line.
    Text(String),
    /// For a flag.
    Flag(bool),
    /// A whole number or a fraction.
    Number(Fraction),
    /// A number that is shown in decimals, as it was given.
    Decimal(Fraction),
    /// The first and the last value, and the step between them.
    Range([Fraction; 3]),
    /// Several values, such as the faces of a die. A move is a list within a list.
    List(Vec<Input>),
    /// Faces or moves with their weights, or the names of `let` with their values.
    Pairs(Vec<(Input, Input)>),
}

impl Display for Input {
    /// As it would be typed, for captions and messages.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |item: &Self| match item {
            Self::List(_) => format!("({item})"),
            _ => item.to_string(),
        };
        f.write_str(&match self {
            Self::Text(text) => text.trim().into(),
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Decimal(number) => as_typed(&number.0, false).unwrap_or(number.to_string()),
            Self::Range([first, last, step]) if step.0.is_one() => format!("{first}..{last}"),
            Self::Range([first, last, step]) => format!("{first}..{last}:{step}"),
            Self::List(items) => items.iter().map(item).join(", "),
            Self::Pairs(pairs) => pairs.iter().map(|(x, y)| format!("{}@{y}", item(x))).join(", "),
        })
    }
}

impl Input {
    pub(crate) fn text(&self) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Error::invalid("give it as text")) }
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        if let Self::Flag(flag) = self { Ok(*flag) } else { self.choice(&[true, false]) }
    }

    /// One of `choices` by the name that it prints as, in any case, and with `_` or a space for `-`.
    pub(crate) fn choice<T: Display + Clone>(&self, choices: &[T]) -> Result<T> {
        let text = self.to_string();
        let typed = text.replace(['_', ' '], "-");
        let found = choices.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(&typed));
        found.cloned().ok_or_else(|| {
            let (shown, names) = (text.replace('`', "'"), choices.iter().join(", "));
            let count = if text.contains(',') { "; it takes one value" } else { "" };
            Error::invalid(format!("'{shown}' is not one of {names}{count}"))
        })
    }

    /// The items of a list, or the value alone.
    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The words of a list, which text has with commas between them.
    pub(crate) fn words(&self) -> Vec<Self> {
        let words = |item: &Self| match item {
            Self::Text(text) => text.split(',').map(|word| Self::Text(word.into())).collect(),
            other => vec![other.clone()],
        };
        self.items().iter().flat_map(words).collect()
    }

    /// A number such as `1/3`, `30%`, `1e-9` or `1 - 10^-3`.
    pub(crate) fn number(&self) -> Result<RBig> {
        match self {
            Self::Number(number) | Self::Decimal(number) => Ok(number.0.clone()),
            Self::Text(text) => text.parse().map(|Fraction(number)| number).or_else(|not_plain| {
                let constant = Expression::parse(text, &Scope::default(), Type::Number);
                Ok(constant.map_err(|_| not_plain)?.number(&Vec::new())?.ratio().into_owned())
            }),
            _ => Err(Error::invalid("give one number")),
        }
    }

    pub(crate) fn real(&self) -> Result<f64> {
        Ok(self.number()?.to_f64().value())
    }

    /// A count such as `1000000`, `1_000_000`, `1,000,000`, `1e6` or `10^6`.
    pub(crate) fn whole(&self) -> Result<u64> {
        let Self::Text(text) = self else { return count(&self.number()?.into()) };
        check_no_thousands_point(text)?;
        let number = grouped_number(text).map_or_else(|| self.number(), Ok);
        let is_list = number.is_err() && (text.contains(',') || text.contains(".."));
        if is_list { Err(Error::invalid("give one whole number")) } else { count(&number?.into()) }
    }

    pub(crate) fn whole_within(&self, allowed: RangeInclusive<usize>) -> Result<usize> {
        let (least, most) = (allowed.start(), allowed.end());
        let number = usize::try_from(self.whole()?).ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| Error::invalid(format!("give a number from {least} to {most}")))
    }

    pub(crate) fn seconds(&self) -> Result<Duration> {
        let without_unit = |text: &str| Self::Text(text.trim().trim_end_matches('s').into());
        let seconds = self.text().map_or_else(|_| self.real(), |text| without_unit(text).real())?;
        let duration = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
        duration.ok_or(Error::invalid(match seconds > 0.0 {
            true => "that is longer than a clock can count; leave it out for no limit",
            false => "give a positive number of seconds, such as 10 or 0.5",
        }))
    }

    /// Two values, which text has with this between them.
    pub(crate) fn pair<T>(
        &self,
        separator: &str,
        example: &str,
        read: fn(&Self) -> Result<T>,
    ) -> Result<[T; 2]> {
        let parts = match self {
            Self::Text(text) => {
                let inside = text.trim().strip_prefix('(').and_then(|text| text.strip_suffix(')'));
                let text = inside.filter(|_| separator == ",").unwrap_or(text);
                text.split(separator).map(|part| Self::Text(part.into())).collect()
            }
            _ => self.items().to_vec(),
        };
        match &parts[..] {
            [first, second] => Ok([read(first)?, read(second)?]),
            _ => Err(Error::invalid(format!("give two numbers, as in {example}"))),
        }
    }

    /// What `read` makes of the whole text.
    pub(crate) fn parse<T>(&self, read: impl FnOnce(&mut Tokens) -> Result<T>) -> Result<T> {
        let mut tokens = Tokens::new(self.text()?);
        let value = read(&mut tokens)?;
        tokens.finish().map(|()| value)
    }

    /// A list, of which `read` takes one item from text. Any other item is a `value`.
    pub(crate) fn list<T>(
        &self,
        mut read: impl FnMut(&mut Tokens) -> Result<T>,
        value: Option<fn(&Self) -> Result<T>>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for item in self.items() {
            match value.filter(|_| !matches!(item, Self::Text(_))) {
                Some(value) => all.push(value(item)?),
                None => all.extend(Tokens::new(item.text()?).list(&mut read)?),
            }
        }
        if all.is_empty() { Err(Error::invalid("give at least one value")) } else { Ok(all) }
    }

    pub(crate) fn constant(&self) -> Result<Expression> {
        self.number().map(Expression::constant)
    }

    /// One expression of this type.
    pub(crate) fn expression(&self, scope: &Scope, kind: Type) -> Result<Expression> {
        match self {
            Self::Text(text) => Expression::parse(text, scope, kind),
            _ if kind == Type::Number => self.constant(),
            Self::Flag(truth) => Ok(Expression::of(Form::Truth(*truth), kind, &self.to_string())),
            _ => Err(Error::invalid("give a condition, such as n > 5")),
        }
    }

    /// Numbers and ranges of numbers. Where they are `counts`, a point cannot group their digits.
    pub(crate) fn ranges(&self, scope: &Scope, counts: bool) -> Result<Vec<Range<Expression>>> {
        let read = |tokens: &mut Tokens| {
            let range = tokens.range(scope)?;
            for part in range.parts().take(3 - usize::from(range.is_geometric)).filter(|_| counts) {
                tokens.check_count(&part.root)?;
            }
            Ok(range)
        };
        let value = |value: &Self| {
            let Self::Range(parts) = value else { return value.constant().map(Range::single) };
            let [first, last, step] = parts.clone().map(|part| Expression::constant(part.0));
            Ok(Range { first, last: Some(last), step: Some(step), is_geometric: false })
        };
        self.list(read, Some(value))
    }

    /// Whether its numbers were given in decimals, as they should then appear in print.
    pub(crate) fn is_decimal(&self) -> bool {
        let is_decimal = |item: &Self| match item {
            Self::Text(text) => text.replace("..", "").contains(['.', '%', 'e', 'E']),
            _ => matches!(item, Self::Decimal(_)),
        };
        self.items().iter().any(is_decimal) && !self.to_string().contains('/')
    }
}

/// The number, if the text is digits in groups of three, such as `1,000,000`.
pub(super) fn grouped_number(text: &str) -> Option<RBig> {
    let (first, rest) = text.trim().split_once(',')?;
    let is_grouped = first.starts_with(|c| c != '0') && rest.split(',').all(|part| part.len() == 3);
    let digits = text.trim().replace(',', "");
    (is_grouped && digits.bytes().all(|c| c.is_ascii_digit())).then_some(digits)?.parse().ok()
}

pub(crate) fn count(number: &Number) -> Result<u64> {
    let number = number.ratio();
    if !number.is_int() || *number < RBig::ZERO {
        return Err(Error::invalid("give a whole number, 0 or more"));
    }
    let too_large = |_| Error::invalid("it is too large; give a smaller number");
    u64::try_from(number.numerator()).map_err(too_large)
}
