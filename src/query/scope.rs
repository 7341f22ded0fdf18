//! The names that a query's expressions can use.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use strum::VariantNames;

use super::custom::Custom;
use super::point::{BUILT_IN, GAMES, PLAYERS};
use super::{Field, Name, Summary, field};
use crate::error::{Error, Result};
use crate::expr::{self, Meaning, Piece, Tokens, Type};
use crate::model::{Outcome, Player};
use crate::table::Column;

/// A message lists no more fields or outcomes than this.
pub const MOST_NAMED: usize = 12;

/// What an expression is about, which decides the names that it has beside the parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// The parameters, and the sets, tables, lists and functions that `let` names.
    #[default]
    Parameters,
    /// The variables of a finished game, its outcomes and its length.
    LastPosition,
    /// A game's record, with the fields of any row and the earlier columns.
    Record,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    level: Level,
    /// The built-in parameters, and then the user's.
    pub parameters: Vec<String>,
    /// Those of `rules`, which take the place of the players.
    pub outcomes: Option<Arc<[Outcome]>>,
    pub row: Vec<Arc<Column>>,
    /// The names that each level adds, other than fields.
    names: [Vec<(Arc<str>, Meaning<Name>)>; 3],
    fields: Arc<BTreeMap<String, Arc<Field>>>,
}

impl From<Name> for Meaning<Name> {
    fn from(name: Name) -> Self {
        Self::Value(name.clone(), name.value_type())
    }
}

impl Scope {
    /// The scope of a game's options, as yet with only the built-in parameters.
    pub fn new(custom: Option<&Custom>) -> Result<Self> {
        let mut scope = Self { parameters: BUILT_IN.map(String::from).into(), ..Self::default() };
        scope.outcomes = custom.map(|custom| custom.outcomes().into());
        let (fields, variables, first_parameter) = match custom {
            // Beside `rules`, only the parameters of the simulator keep their meaning.
            Some(custom) => (field::of_custom(custom.outcomes()), custom.variables(), GAMES),
            None => {
                let chips = |player: &Player| (format!("{}_chips", player.name()), Type::Number);
                (field::of_built_in().to_vec(), Player::ALL.iter().map(chips).collect(), 0)
            }
        };
        fields.into_iter().try_for_each(|field| scope.add_field(field))?;
        for (place, name) in BUILT_IN.into_iter().enumerate().skip(first_parameter) {
            scope.define(Level::Parameters, name, Name::Parameter(place));
        }
        for (place, (name, kind)) in variables.into_iter().enumerate() {
            scope.define(Level::LastPosition, &name, Name::Position(place, kind));
        }
        for outcome in scope.wins().into_iter().chain(custom.is_none().then_some(Outcome::Draw)) {
            scope.define(Level::LastPosition, outcome.name(), Name::Outcome(outcome.name()));
        }
        scope.define(Level::LastPosition, "rounds", Name::Rounds);
        Ok(scope)
    }

    pub fn at(&self, level: Level) -> Self {
        Self { level, ..self.clone() }
    }

    /// Adds a name, which an earlier one that is spelt alike hides.
    pub fn define(&mut self, level: Level, name: &str, meaning: impl Into<Meaning<Name>>) {
        self.names[level as usize].push((name.into(), meaning.into()));
    }

    fn defined(&self, level: Level, name: &str) -> Option<&Meaning<Name>> {
        let mut names = self.names[level as usize].iter();
        names.find(|(known, _)| **known == *name).map(|(_, meaning)| meaning)
    }

    fn add_field(&mut self, field: Arc<Field>) -> Result<()> {
        match self.field(&field.column.name) {
            Some(_) if field.yields => {}
            Some(known) if !known.yields => return Err(clash(&field.column.name)),
            _ => _ = Arc::make_mut(&mut self.fields).insert(field.column.name.clone(), field),
        }
        Ok(())
    }

    /// Gives the new parameter's place.
    pub fn add_parameter(&mut self, name: &str) -> Result<usize> {
        self.check_new(name)?;
        let place = self.parameters.len();
        self.parameters.push(name.into());
        self.define(Level::Parameters, name, Name::Parameter(place));
        self.add_field(Field::of_exact_parameter(place, name).into()).map(|()| place)
    }

    pub fn check_new(&self, name: &str) -> Result<()> {
        let is_a_field = self.field(name).is_some_and(|field| !field.yields);
        Err(Error::invalid(match self.defined(Level::Parameters, name) {
            _ if is_a_field && self.outcomes.is_some() => return Err(clash(name)),
            Some(_) if BUILT_IN.contains(&name) => format!("{name} has its own option, `{name}`"),
            _ if is_a_field || expr::is_reserved(name) => {
                format!("'{name}' already has a meaning; choose another name")
            }
            _ if !expr::is_name(name) => "give a name and its value, as in k=6".into(),
            Some(_) => format!("'{name}' is given twice; drop one"),
            None => return Ok(()),
        }))
    }

    pub fn parameter(&self, name: &str) -> Option<usize> {
        let Meaning::Value(name, _) = self.defined(Level::Parameters, name)? else { return None };
        name.parameter()
    }

    pub fn field(&self, name: &str) -> Option<&Arc<Field>> {
        self.fields.get(name)
    }

    /// The outcomes that have fields. That of the first is shown if no other is asked for.
    pub fn wins(&self) -> Vec<Outcome> {
        self.outcomes.as_deref().map_or_else(field::wins_of_players, Vec::from)
    }
}

impl expr::Scope for Scope {
    type Name = Name;

    fn meaning(&self, name: &str) -> Option<Meaning<Name>> {
        let own = self.defined(Level::Parameters, name).or(self.defined(self.level, name)).cloned();
        if self.level != Level::Record {
            return own;
        }
        if let Some(place) = self.row.iter().position(|column| column.name == name) {
            return Some(Name::Row(place, self.row[place].clone()).into());
        }
        let field = self.field(name).filter(|field| !field.yields || own.is_none());
        field.map(|field| Name::Field(field.clone(), Vec::new()).into()).or(own)
    }

    fn names(&self) -> Vec<&str> {
        let own = [Level::Parameters, self.level].map(|level| &self.names[level as usize]);
        let mut names: Vec<_> = own.into_iter().flatten().map(|(name, _)| &**name).collect();
        if self.level == Level::Record {
            names.extend(self.row.iter().map(|column| column.name()));
            names.extend(self.fields.keys().filter(|_| self.row.is_empty()).map(String::as_str));
            names.extend(Summary::VARIANTS);
        }
        names
    }

    fn advice(&self, unknown: &str) -> String {
        let row = self.row.iter().take(MOST_NAMED).map(|column| column.name()).join(", ");
        match (self.level, &self.outcomes) {
            (Level::Parameters, rules) => {
                let own = rules.as_ref().map_or("a, b, m, n, p", |_| "the parameters of `rules`");
                format!("a game or a range can use {own} and names such as `let={unknown}=5`")
            }
            (Level::LastPosition, None) => "a quantity can use rounds, who wins, such as alice, \
                                            and each player's last chips, such as alice_chips"
                .into(),
            (Level::LastPosition, _) => format!(
                "only the names in 'start' outlast a round; add 'start {unknown} = 0' to the rules \
                 to keep it"
            ),
            _ if unknown == "rounds_quantile" => "write it as in rounds_quantile(0.9)".into(),
            _ if !row.is_empty() => format!("these rows have {row}"),
            (_, None) => "'chipgame table --help' lists the fields".into(),
            (_, Some(outcomes)) => format!(
                "these rules' outcomes ({}) take the place of the players in the fields of \
                 'chipgame table --help'",
                outcomes.iter().take(MOST_NAMED).join(", ")
            ),
        }
    }

    fn lacks(&self, name: &str) -> Option<&'static str> {
        let is_summary = Summary::VARIANTS.contains(&name);
        let of_position = self.defined(Level::LastPosition, name);
        let is_variable = matches!(of_position, Some(Meaning::Value(Name::Position(..), _)));
        let is_built_in = field::of_built_in().iter().any(|field| field.column.name == name);
        let is_of_a_player = Player::ALL.iter().any(|player| name.contains(player.name()));
        Some(match self.level {
            Level::Record if is_summary => "it takes a quantity in brackets, as in expect(rounds)",
            Level::Record if is_variable && self.row.is_empty() => {
                "it differs from play to play; ask for its mean with expect(...), or use \
                 'distribution'"
            }
            Level::Record if is_built_in && !is_of_a_player => {
                "only the built-in games have this field, and `rules` do not"
            }
            Level::LastPosition if is_summary => {
                "a quantity is about one game, and holds no mean; see variance(...)"
            }
            Level::LastPosition if name == "tie" && self.outcomes.is_none() => {
                "under `ties=draw` a tie is the outcome draw, so write that"
            }
            Level::LastPosition if is_built_in && self.field(name).is_some() => {
                "it is a field of the whole game, and stands outside these brackets"
            }
            _ => return None,
        })
    }

    fn is_p(&self, name: &Name) -> bool {
        name.parameter().is_some() && name.parameter() == self.parameter("p")
    }

    fn call(&self, function: &str, tokens: &mut Tokens) -> Option<Result<(Name, Vec<Piece>)>> {
        // The name may be a user's own too, of a function or of an outcome in another game.
        let is_taken = matches!(self.meaning(function), Some(Meaning::Function(_)))
            || self.field(function).is_some() && tokens.ahead().sees("=");
        let summary = function.parse().ok().filter(|_| !is_taken);
        let argument = match function {
            _ if self.level != Level::Record => return None,
            "rounds_quantile" => tokens.expression(&self.at(Level::Parameters), Some(Type::Number)),
            _ => summary.map(|_| tokens.quantity(&self.at(Level::LastPosition)))?,
        };
        let name = |argument| match summary {
            Some(summary) => Name::Summary(summary, argument),
            None => Name::Quantile(argument),
        };
        Some(argument.map(|argument| (name(Arc::new(argument.clone())), argument.pieces)))
    }

    fn changed(&self, name: &Name, other: &str) -> Option<Result<Name, &'static str>> {
        let Name::Field(field, changed) = name else { return None };
        let is_of_the_game = |place: &usize| *place <= PLAYERS || *place >= BUILT_IN.len();
        let place = self.parameter(other).filter(|k| is_of_the_game(k) && !changed.contains(k));
        let place = place.ok_or("name each of a, b, m, n, p or a `let` once, as in alice(n = n+1)");
        Some(place.map(|place| Name::Field(field.clone(), [&changed[..], &[place]].concat())))
    }
}

pub fn clash(name: &str) -> Error {
    Error::invalid(format!(
        "'{name}' would have two meanings in the results; choose another name for it in `rules`"
    ))
}
