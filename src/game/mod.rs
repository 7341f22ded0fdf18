//! Any game. The questions are its methods, and each is written where it is answered.

mod builder;
mod play;

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;

use crate::error::{Error, Result};
use crate::model::{CoinGame, Model, Outcome, Player};
use crate::number::fraction::Fraction;
use crate::number::value::Value;
use crate::process::{CustomGame, Process, Variable};

/// A game of pure chance. It is valid, never changes, and is cheap to clone.
///
/// | to state | use |
/// | --- | --- |
/// | a coin game | [`Game::new`], [`Game::builder`] |
/// | a die for each player, or joint moves | [`Game::with_dice`], [`Game::with_moves`] |
/// | any rules, as text or as a type of your own | [`Rules::game`](crate::Rules::game), [`Game::from_process`] |
///
/// A coin game is recognised however it was built, and gets its own fast methods and seeds. Games
/// from rules or a process are equal only to their clones.
///
/// ```
/// use chipgame::{Game, Goal};
///
/// let moves = [vec![2, 5], vec![5, 2]].map(|steps| (steps, 1.into()));
/// let spelled_out = Game::with_moves(moves).goal(Goal::Multiple).targets(&[11]).build()?;
/// assert_eq!(spelled_out, Game::new(2, 5, 11, 11)?);
/// assert!(Game::new(5, 2, 11, 11).is_err());
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Game {
    // Other crates can neither build these cases nor name what they hold.
    #[doc(hidden)]
    #[non_exhaustive]
    BuiltIn(Model),
    #[doc(hidden)]
    #[non_exhaustive]
    Custom(CustomGame),
}

impl Game {
    /// The game that a [`Process`] states, if it has a position and an outcome.
    pub fn from_process(process: impl Process) -> Result<Self> {
        CustomGame::new(process).map(Self::Custom)
    }

    /// The ways in which play can end, in the order of every list of results. A draw comes last.
    pub fn outcomes(&self) -> Vec<Outcome> {
        match self {
            Self::BuiltIn(model) => model.outcomes(),
            Self::Custom(game) => game.outcomes.clone(),
        }
    }

    /// The text that stands for a position, if the game's process gives one.
    pub fn label(&self, position: &[i64]) -> Option<String> {
        self.process()?.label(position)
    }

    /// The number in one place of a position. A running total that is a fraction, or a state of a
    /// process, is held there only as a code.
    pub fn number(&self, position: &[i64], place: usize) -> Result<Fraction> {
        let number = self.value(position, place)?.into_number();
        let number = number.ok_or_else(|| Error::invalid("this is no number"))?;
        Ok(Fraction(number.ratio().into_owned()))
    }

    pub(crate) fn value(&self, position: &[i64], place: usize) -> Result<Value> {
        match self {
            Self::BuiltIn(_) => Ok(Value::Small(position[place])),
            Self::Custom(game) => game.source.value(position, place),
        }
    }

    /// The named parts of a position.
    pub(crate) fn variables(&self) -> Cow<'_, [Variable]> {
        let chips =
            |player: &Player| Variable::number(format!("{}_chips", player.name()), player.index());
        match self {
            Self::BuiltIn(model) => model.players().iter().map(chips).collect(),
            Self::Custom(game) => Cow::from(&game.variables),
        }
    }

    /// Those that make up a state of the chain, which leaves the running totals out.
    pub(crate) fn state_variables(&self) -> Vec<Variable> {
        self.variables().iter().filter(|variable| !variable.is_total).cloned().collect()
    }

    pub(crate) fn state_names(&self) -> String {
        self.state_variables().iter().map(|variable| &variable.name).join(",")
    }

    /// A state's numbers with commas between them, or its label.
    pub(crate) fn state_in_words(&self, position: &[i64]) -> String {
        let numbers =
            || self.state_variables().iter().map(|each| each.in_words(position)).join(",");
        self.label(position).unwrap_or_else(numbers)
    }

    pub(crate) fn process(&self) -> Option<&dyn Process> {
        if let Self::Custom(game) = self { game.source.process() } else { None }
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        if let Self::BuiltIn(model) = self { Some(model) } else { None }
    }

    /// The coin game that this is, or a refusal of `what`.
    pub(crate) fn coin_for(&self, what: &str) -> Result<CoinGame> {
        let coin = self.model().and_then(|model| model.coin);
        coin.ok_or_else(|| Error::invalid(format!("{what} needs a coin game, with `a` and `b`")))
    }

    /// The outcomes that are no draw.
    pub(crate) fn wins(&self) -> Vec<Outcome> {
        self.outcomes().into_iter().filter(|&outcome| outcome != Outcome::Draw).collect()
    }

    /// A position as `3` or `(1,2)`, or by its label.
    pub(crate) fn in_words(&self, position: &[i64]) -> String {
        let is_bare = self.label(position).is_some() || self.state_variables().len() == 1;
        let state = self.state_in_words(position);
        if is_bare { state } else { format!("({state})") }
    }

    /// Refuses `what` at no cost, if the positions are known to be endless.
    pub(crate) fn check_finite(&self, what: &str) -> Result<()> {
        if self.model().is_none_or(Model::is_finite) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{what} needs finitely many positions, and here a total can fall without limit; give \
             a `floor`"
        )))
    }
}

impl fmt::Display for Game {
    /// On one line, as `(a,b,m,n) = (2,5,11,11)` or `steps 1..6; at-least 100,100`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(model) => model.fmt(f),
            Self::Custom(_) => write!(f, "rules on ({})", self.state_names()),
        }
    }
}
