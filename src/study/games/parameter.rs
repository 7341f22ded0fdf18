//! The numbers that say which game is meant, and the values that each was given.

use super::scope::{Expression, Scope};
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::{Form, Range, Tokens, Type};
use crate::number::fraction::Fraction;
use crate::study::request::{Key, typed};

pub const A: usize = 0;
pub const B: usize = 1;
pub const M: usize = 2;
pub const N: usize = 3;
pub const P: usize = 4;
pub const PLAYERS: usize = 5;
pub const GAMES: usize = 6;
pub const SEED: usize = 7;
/// The names of those above. The user's own come after them.
pub const BUILT_IN: [&str; 8] = ["a", "b", "m", "n", "p", "players", "games", "seed"];

/// The settings that give them.
pub const KEYS: [Key; 8] =
    [Key::A, Key::B, Key::M, Key::N, Key::P, Key::Players, Key::Games, Key::Seed];

/// A value for each parameter that the game has.
pub type Point = Vec<Option<Number>>;

pub type Item = Range<Expression>;

/// The values that one parameter takes.
pub struct Parameter {
    pub name: String,
    /// As it was typed, or the default.
    pub text: String,
    /// Whether it is a list or a range, and so varies in its own right.
    pub is_free: bool,
    pub is_given: bool,
    pub place: usize,
    pub items: Vec<Item>,
}

impl Parameter {
    /// With `is_single`, the text must be one value.
    pub fn parse(place: usize, text: &str, scope: &Scope, is_single: bool) -> Result<Self> {
        let (name, text) = (scope.parameters[place].clone(), text.trim().to_owned());
        let mut parameter =
            Self { name, text, is_free: false, is_given: true, place, items: Vec::new() };
        let items = parameter.parse_items(scope, is_single);
        parameter.items = items.map_err(|error| error.within(parameter.setting()))?;
        parameter.is_free = parameter.items.len() > 1 || parameter.items[0].last.is_some();
        if parameter.is_free && is_single {
            let advice = match parameter.text.contains("..") || parameter.is_whole() {
                true => "lists and ranges are for 'table' and 'verify'",
                false => "use a point for decimals, as in 0.25",
            };
            return Err(Error::invalid(format!(
                "{} takes one value; {advice}",
                parameter.setting()
            )));
        }
        Ok(parameter)
    }

    fn parse_items(&self, scope: &Scope, is_single: bool) -> Result<Vec<Item>> {
        let text = match self.is_one_grouped_number(is_single) {
            true => self.text.replace(',', ""),
            false => self.text.clone(),
        };
        // A lone number can be typed in a few more ways than one within an expression.
        let plain = text.parse::<Fraction>();
        if let Ok(Fraction(number)) = plain {
            let first = Expression::of(Form::Number(number.into()), Type::Number, &text);
            return Ok(vec![Item::single(first)]);
        }
        let is_word = text.len() > 2 && text.chars().all(char::is_alphabetic);
        match (Tokens::new(&text).list(|tokens| tokens.range(scope)), plain) {
            (Err(_), Err(no_number)) if is_single && is_word => Err(no_number),
            (items, _) => items,
        }
    }

    /// A count of games or a seed has always been one number in `1,000`, even in a table.
    fn is_one_grouped_number(&self, is_single: bool) -> bool {
        let is_count = matches!(self.place, GAMES | SEED);
        (is_count || is_single && self.is_whole()) && typed::is_grouped(&self.text)
    }

    /// Says how a text such as `12,345` was read, since it can be meant in two ways.
    pub fn doubt(&self) -> Option<String> {
        let setting = self.setting();
        if self.is_one_grouped_number(false) {
            let is_plainly_one = self.text.contains(",0") || self.text.find(',') != Some(3);
            let advice = "for several, put a space after each comma";
            return (!is_plainly_one)
                .then(|| format!("{setting} reads {} as one number; {advice}", self.text));
        }
        let mut runs = self.text.split(|c: char| !c.is_ascii_digit() && c != ',');
        let run = runs.find(|run| typed::is_grouped(run) && run.find(',') <= Some(3))?;
        let is_list = self.items.len() > 1 && self.place != P;
        let (count, joined) = (run.split(',').count(), run.replace(',', "_"));
        is_list.then(|| format!("{setting} reads {run} as {count} values; write {joined} for one"))
    }

    /// The setting that gives it, for a message.
    pub fn setting(&self) -> String {
        match BUILT_IN.contains(&self.name.as_str()) {
            true => format!("`{}`", self.name),
            false => format!("`let={}`", self.name),
        }
    }

    /// Whether only whole numbers make sense for it.
    pub fn is_whole(&self) -> bool {
        self.place != P && self.place < BUILT_IN.len()
    }

    /// Whether it is the coin's bias, or has only typed values from 0 to 1.
    pub fn is_a_chance(&self) -> bool {
        let chances = Number::Small(0)..=Number::Small(1);
        let is_chance = |part: &Expression| {
            part.is_constant() && part.number(&Vec::new()).is_ok_and(|x| chances.contains(&x))
        };
        self.place == P || self.expressions().all(is_chance)
    }

    /// Whether it was typed in decimals, as it should then appear in print.
    pub fn is_decimal(&self) -> bool {
        let is_decimal = |part: &Expression| part.text.contains(['.', '%', 'e', 'E']);
        self.expressions().any(is_decimal) && !self.text.contains('/')
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.items.iter().flat_map(Item::parts)
    }

    /// The parameters on which it depends.
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.expressions().flat_map(|part| part.names.iter().copied())
    }

    pub fn is_constant(&self) -> bool {
        !self.is_free && self.uses().next().is_none()
    }
}
