//! Rules of your own, from a few lines of text. docs/games.md teaches the language.
//!
//! The text is read once, into a `program` of statements. With values for its parameters those are
//! `lower`ed to flat `code`, in which each roll is a step of its own. A `machine` runs that: for the
//! solver through all rolls at once, and for the simulator through one roll after another.

mod code;
mod compile;
mod declare;
mod lower;
mod machine;
mod parse;
mod program;
mod quick;
mod rolls;
#[cfg(test)]
mod tests;
mod values;
mod vector;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use self::code::Step;
use self::compile::Compiled;
pub(crate) use self::parse::{MAX_BYTES, check_length};
pub(crate) use self::program::Constant;
use self::program::{Name, Node, Program};
pub(crate) use self::values::Held;
use crate::error::{Error, Result};
use crate::expr::{Form, Type, marked};
use crate::game::Game;
use crate::model::Outcome;
use crate::number::fraction::Fraction;

/// The rules of a game of pure chance, in the language of `--rules`.
///
/// ```
/// use chipgame::{Rules, SolveOptions};
///
/// let rules: Rules = "
///     let k = 2, p = 3/5
///     start lead = 0
///     if toss(p) { lead += 1 } else { lead -= 1 }
///     if lead == k { end alice }
///     if lead == -k { end bob }
/// ".parse()?;
/// let odds = rules.game(&[("k", 3.into())])?.solve(&SolveOptions::default())?;
/// assert_eq!(odds.wins[0].exact, Some("27/35".parse()?));
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules(Arc<Program>);

impl Rules {
    /// The names that `let` gives to numbers, in the order of the text.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.0.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// The names that `start` gives.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.start.iter().map(|number| number.name.as_str())
    }

    /// The outcomes, in the order of the text.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.0.outcomes
    }

    /// The game with these parameters, and the defaults of the others.
    pub fn game(&self, values: &[(&str, Fraction)]) -> Result<Game> {
        let mut given = vec![None; self.0.parameters.len()];
        for (name, value) in values {
            let unknown = || Error::invalid(format!("the rules have no parameter '{name}'"));
            let place = self.parameters().position(|known| known == *name).ok_or_else(unknown)?;
            given[place] = Some(Held::Number(value.0.clone().into()));
        }
        self.game_of(given)
    }

    /// The game with a value, or else the default, for each parameter. A value may be a formula.
    pub(crate) fn game_of(&self, given: Vec<Option<Held>>) -> Result<Game> {
        let compiled =
            Compiled::new(&self.0, given).map_err(|error| marked(&self.0.text, error))?;
        Ok(Game::Custom(compiled.into_game()))
    }

    /// Each parameter, with the text of its default.
    pub(crate) fn defaults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.parameters.iter().map(|one| (&*one.name, &self.0.text[one.value.span.clone()]))
    }

    /// All else that `let` declares, with the text that it points into.
    pub(crate) fn constants(&self) -> (&[(String, Constant)], &str) {
        (&self.0.constants, &self.0.text)
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = Type> {
        self.0.start.iter().map(|variable| variable.value.kind)
    }

    /// The places of the parameters that a `toss` or a weight is arithmetic in.
    pub(crate) fn in_probabilities(&self) -> Vec<usize> {
        let count = self.0.parameters.len();
        let compiled = Compiled::new(&self.0, vec![None; count]).unwrap_or_default();
        let mut names = Vec::<&Name>::new();
        // Going backwards, a name of the round is met before what it is set to.
        for step in compiled.code.steps.iter().rev() {
            let is_named = |register| names.iter().any(|name| name.register() == Some(register));
            let weights = match step {
                Step::Roll(_, Node { form: Form::Roll(dice), .. }) => dice.weights().collect(),
                Step::Roll(_, Node { form: Form::Toss(p), .. }) => vec![&**p],
                Step::Set(to, value) if is_named(*to) => vec![value],
                _ => continue,
            };
            names.extend(weights.into_iter().flat_map(Node::operands));
        }
        (0..count).filter(|&place| names.contains(&&Name::Parameter(place))).collect()
    }

    /// The comment with which the text opens, which says what the game is.
    pub(crate) fn description(&self) -> String {
        let text = self.0.text.trim_start_matches(['\u{feff}', ' ', '\n', '\r']);
        let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
        let comment = lines.map_while(|line| line.trim().strip_prefix('#'));
        comment.map(str::trim).collect::<Vec<_>>().join(" ").replace(char::is_control, " ")
    }
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse::program(text).map(Arc::new).map(Self)
    }
}

impl fmt::Display for Rules {
    /// The text that they were read from.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rules").field(&self.0.text).finish()
    }
}
