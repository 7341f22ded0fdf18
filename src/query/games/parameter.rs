//! A number that says which game is meant, and the values that it was given.

use crate::error::{Error, Result};
use crate::expr::Range;
use crate::number::fraction::Fraction;
use crate::query::input::grouped_number;
use crate::query::point::{BUILT_IN, P};
use crate::query::{Expression, Input, Scope};
use crate::table::ColumnType;

pub type Item = Range<Expression>;

pub struct Parameter {
    pub name: String,
    pub place: usize,
    pub items: Vec<Item>,
    /// Whether it is a list or a range, and so varies in its own right.
    pub is_free: bool,
    pub is_given: bool,
    /// Whether a weight or a coin's bias is arithmetic in it.
    pub is_probability: bool,
    /// The number of steps in a range of probabilities that names no step, if it may name none.
    pub parts: Option<u32>,
    /// For captions, its values as they were typed.
    pub shown: String,
    /// How its values are written, where the usual way is not how they were typed.
    pub typed_as: Option<ColumnType>,
}

impl Parameter {
    /// A parameter that was not given, with values that are written as `input`.
    pub fn new(place: usize, items: Vec<Item>, input: &Input, scope: &Scope) -> Self {
        let (shown, may_have_decimals) = (input.to_string(), place == P || place >= BUILT_IN.len());
        let typed = if shown.contains('%') { ColumnType::Percentage } else { ColumnType::Typed };
        Self {
            name: scope.parameters[place].clone(),
            place,
            is_free: items.len() > 1 || items[0].last.is_some(),
            items,
            is_given: false,
            is_probability: false,
            parts: None,
            shown,
            typed_as: (input.is_decimal() && may_have_decimals).then_some(typed),
        }
    }

    /// With `is_single`, the input must be one value.
    pub fn read(place: usize, input: &Input, scope: &Scope, is_single: bool) -> Result<Self> {
        let name = &*scope.parameters[place];
        let counts = name != "p" && BUILT_IN.contains(&name);
        let items = items(input, scope, counts, is_single).map_err(in_parameter(name))?;
        let parameter = Self { is_given: true, ..Self::new(place, items, input, scope) };
        let advice = match parameter.items[0].last.is_some() || counts {
            _ if !parameter.is_free || !is_single => return Ok(parameter),
            true => "lists and ranges are for 'table' and 'verify'",
            false => "use a point for decimals, as in 0.25",
        };
        Err(Error::invalid(format!("{} takes one value; {advice}", parameter.setting())))
    }

    /// The setting that gives it, for a message.
    pub fn setting(&self) -> String {
        let name = &*self.name;
        if BUILT_IN.contains(&name) { format!("`{name}`") } else { format!("`let={name}`") }
    }

    /// Whether only whole numbers make sense for it.
    pub fn is_whole(&self) -> bool {
        self.place != P && self.place < BUILT_IN.len()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.items.iter().flat_map(Item::parts)
    }

    /// The parameters on which it depends.
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.expressions().flat_map(Expression::parameters)
    }

    pub fn is_constant(&self) -> bool {
        !self.is_free && self.uses().next().is_none()
    }
}

/// Says in which parameter an error arose.
pub fn in_parameter(name: &str) -> impl Fn(Error) -> Error {
    move |error| match BUILT_IN.contains(&name) {
        true => Error::in_setting(name)(error),
        false => error.within(format_args!("`let={name}`")).of_setting("let"),
    }
}

fn items(input: &Input, scope: &Scope, counts: bool, is_single: bool) -> Result<Vec<Item>> {
    let Input::Text(text) = input else { return input.ranges(scope, counts) };
    // Where a list is allowed a comma separates, but no value of a list begins like `000`.
    let grouped = grouped_number(text).filter(|_| counts && (is_single || text.contains(",0")));
    counts.then(|| crate::expr::check_no_thousands_point(text)).transpose()?;
    // A lone number can be typed in a few more ways than one within an expression.
    match grouped.map_or_else(|| text.parse().map(|Fraction(number)| number), Ok) {
        Ok(number) => Ok(vec![Item::single(Expression::constant(number))]),
        Err(no_number) => input.ranges(scope, counts).map_err(|error| {
            let is_word = text.len() > 2 && text.chars().all(char::is_alphabetic);
            if is_single && is_word { no_number } else { error }
        }),
    }
}
