//! The names that a query's expressions can use.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::custom::Custom;
use super::expression::{Name, Node, Summary};
use super::field::{self, Field};
use super::point::{BUILT_IN, GAMES, PLAYERS};
use crate::error::{Error, Result};
use crate::expr::{self, Meaning, Piece, Tokens, Type};
use crate::model::{Outcome, Player};
use crate::table::Column;

/// What an expression is about, which decides the names that it has beside the parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Parameters,
    LastPosition,
    /// A game's record, with the fields of any row and the earlier columns.
    Record,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub level: Level,
    /// The built-in parameters, and then the user's.
    pub parameters: Vec<String>,
    /// The sets, tables, lists and functions that `let` names.
    pub collections: Vec<(String, Meaning<Name>)>,
    /// Those of `rules`, which take the place of the players.
    pub outcomes: Option<Arc<[Outcome]>>,
    /// The variables of a position.
    pub position: Vec<(String, Type)>,
    pub row: Vec<Arc<Column>>,
    /// The earlier columns that were given names.
    pub columns: Vec<(String, Arc<Node>)>,
    fields: Arc<BTreeMap<String, Arc<Field>>>,
}

impl Scope {
    /// The scope of a game's options, as yet with only the built-in parameters.
    pub fn new(custom: Option<&Custom>) -> Result<Self> {
        let fields = custom.map_or_else(
            || field::of_built_in().to_vec(),
            |custom| field::of_custom(custom.outcomes()),
        );
        check_distinct(
            fields.iter().filter(|field| !field.yields).map(|field| field.column.name()),
        )?;
        let (yielding, firm): (Vec<_>, Vec<_>) = fields.into_iter().partition(|field| field.yields);
        // Beside `rules`, only the parameters of the simulator keep their meaning.
        let parameter = |(place, name): (usize, &&str)| {
            if custom.is_some() && place < GAMES { "" } else { name }.into()
        };
        let chips = || {
            Player::ALL
                .iter()
                .map(|player| (format!("{}_chips", player.name()), Type::Number))
                .collect()
        };
        Ok(Self {
            parameters: BUILT_IN.iter().enumerate().map(parameter).collect(),
            outcomes: custom.map(|custom| custom.outcomes().into()),
            position: custom.map_or_else(chips, Custom::variables),
            fields: Arc::new(
                yielding
                    .into_iter()
                    .chain(firm)
                    .map(|field| (field.column.name.clone(), field))
                    .collect(),
            ),
            ..Self::default()
        })
    }

    pub fn at(&self, level: Level) -> Self {
        Self { level, ..self.clone() }
    }

    /// Gives the new parameter's place.
    pub fn add_parameter(&mut self, name: &str) -> Result<usize> {
        self.check_new(name)?;
        let exact = Field::of_exact_parameter(self.parameters.len(), name);
        Arc::make_mut(&mut self.fields).entry(exact.column.name.clone()).or_insert(exact.into());
        self.parameters.push(name.into());
        Ok(self.parameters.len() - 1)
    }

    pub fn check_new(&self, name: &str) -> Result<()> {
        let is_a_field = self.field(name).is_some_and(|field| !field.yields);
        Err(Error::invalid(match expr::Scope::meaning(self, name) {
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
        self.parameters.iter().position(|parameter| parameter == name && !name.is_empty())
    }

    pub fn field(&self, name: &str) -> Option<&Arc<Field>> {
        self.fields.get(name)
    }

    /// The name of the first outcome, whose probability is shown if no other is asked for.
    pub fn first_outcome(&self) -> &'static str {
        self.outcomes.as_ref().map_or(Player::Alice.name(), |outcomes| outcomes[0].name())
    }

    /// The names of the ways in which a game can end.
    fn outcome_names(&self) -> Vec<&'static str> {
        match &self.outcomes {
            Some(outcomes) => outcomes.iter().map(|outcome| outcome.name()).collect(),
            None => Player::ALL
                .iter()
                .map(|player| player.name())
                .chain([Outcome::Draw.name()])
                .collect(),
        }
    }
}

impl expr::Scope for Scope {
    type Name = Name;

    fn meaning(&self, name: &str) -> Option<Meaning<Name>> {
        let value = |name: Name| Meaning::Value(name.clone(), name.value_type());
        let column = || {
            self.columns
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, root)| Meaning::Alias(root.clone()))
        };
        let collection = || {
            self.collections
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, meaning)| meaning.clone())
        };
        let of_game = || self.parameter(name).map(Name::Parameter).map(value).or_else(collection);
        match self.level {
            Level::Parameters => of_game(),
            Level::LastPosition => of_game().or_else(|| {
                let variable = self.position.iter().position(|(known, _)| known == name);
                let outcome = || {
                    self.outcome_names().into_iter().find(|known| *known == name).map(Name::Outcome)
                };
                let variable = variable.map(|place| Name::Position(place, self.position[place].1));
                variable.or_else(outcome).or((name == "rounds").then_some(Name::Rounds)).map(value)
            }),
            Level::Record => {
                let of_row = self.row.iter().position(|column| column.name == name);
                let of_row = of_row.map(|place| value(Name::Row(place, self.row[place].clone())));
                let field = |yields| {
                    let field = self.field(name).filter(|field| field.yields == yields)?;
                    Some(value(Name::Field(field.clone(), Vec::new())))
                };
                of_row
                    .or_else(|| field(false))
                    .or_else(of_game)
                    .or_else(column)
                    .or_else(|| field(true))
            }
        }
    }

    fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.parameters.iter().chain(self.collections.iter().map(|(name, _)| name)).collect();
        match self.level {
            Level::Parameters => {}
            Level::LastPosition => names.extend(self.position.iter().map(|(name, _)| name)),
            Level::Record => {
                names.extend(self.row.iter().map(|column| &column.name));
                names.extend(
                    self.columns
                        .iter()
                        .map(|(name, _)| name)
                        .chain(self.fields.keys().filter(|_| self.row.is_empty())),
                );
            }
        }
        let of_an_ending = self
            .outcome_names()
            .into_iter()
            .chain(["rounds"])
            .filter(|_| self.level == Level::LastPosition);
        let functions =
            Summary::ALL.map(|(_, name)| name).into_iter().filter(|_| self.level == Level::Record);
        names.into_iter().map(String::as_str).chain(of_an_ending).chain(functions).collect()
    }

    fn advice(&self, unknown: &str) -> String {
        let listed =
            |names: &mut dyn Iterator<Item = &str>| names.take(12).collect::<Vec<_>>().join(", ");
        match (self.level, &self.outcomes) {
            (Level::Parameters, None) => format!(
                "a game or a range can use a, b, m, n, p and names such as `let={unknown}=5`"
            ),
            (Level::Parameters, _) => format!(
                "a game or a range can use the parameters of `rules` and names such as \
                 `let={unknown}=5`"
            ),
            (Level::LastPosition, None) => "a quantity can use rounds, who wins, such as alice, \
                                            and each player's last chips, such as alice_chips"
                .into(),
            (Level::LastPosition, _) => format!(
                "only the names in 'start' outlast a round; add 'start {unknown} = 0' to the rules \
                 to keep it"
            ),
            _ if unknown == "rounds_quantile" => "write it as in rounds_quantile(0.9)".into(),
            _ if !self.row.is_empty() => format!(
                "these rows have {}",
                listed(&mut self.row.iter().map(|column| column.name()))
            ),
            (_, None) => "'chipgame table --help' lists the fields".into(),
            (_, Some(outcomes)) => format!(
                "these rules' outcomes ({}) take the place of the players in the fields of \
                 'chipgame table --help'",
                listed(&mut outcomes.iter().map(|outcome| outcome.name()))
            ),
        }
    }

    fn lacks(&self, name: &str) -> Option<&'static str> {
        match (self.level, Summary::ALL.iter().any(|(_, function)| *function == name)) {
            (Level::Record, true) => {
                return Some("it takes a quantity in brackets, as in expect(rounds)");
            }
            (Level::LastPosition, true) => {
                return Some("a quantity is about one game, and holds no mean; see variance(...)");
            }
            _ => {}
        }
        if self.level == Level::Record
            && self.position.iter().any(|(known, _)| known == name)
            && self.row.is_empty()
        {
            return Some(
                "it differs from play to play; ask for its mean with expect(...), or use \
                 'distribution'",
            );
        }
        let is_of_a_player = Player::ALL.iter().any(|player| name.contains(player.name()));
        field::of_built_in().iter().find(|field| field.column.name == name)?;
        match self.level {
            Level::LastPosition if name == "tie" && self.outcomes.is_none() => {
                Some("under `ties=draw` a tie is the outcome draw, so write that")
            }
            Level::LastPosition if self.field(name).is_some() => {
                Some("it is a field of the whole game, and stands outside these brackets")
            }
            Level::Record if !is_of_a_player => {
                Some("only the built-in games have this field, and `rules` do not")
            }
            _ => None,
        }
    }

    fn is_p(&self, name: &Name) -> bool {
        name.parameter().is_some() && name.parameter() == self.parameter("p")
    }

    fn call(&self, function: &str, tokens: &mut Tokens) -> Option<Result<(Name, Vec<Piece>)>> {
        let summary =
            Summary::ALL.iter().find(|(_, name)| *name == function).map(|(summary, _)| *summary);
        // The name may be a user's own too, of a function or of an outcome in another game.
        let is_taken = matches!(self.meaning(function), Some(Meaning::Function(_)))
            || self.field(function).is_some() && tokens.ahead().sees("=");
        let argument = match (self.level, function, summary) {
            (Level::Record, "rounds_quantile", _) => {
                tokens.expression(&self.at(Level::Parameters), Some(Type::Number))
            }
            (Level::Record, _, Some(_)) if !is_taken => {
                tokens.quantity(&self.at(Level::LastPosition))
            }
            _ => return None,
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
        let place =
            self.parameter(other).filter(is_of_the_game).filter(|place| !changed.contains(place));
        let place = place.ok_or("name each of a, b, m, n, p or a `let` once, as in alice(n = n+1)");
        Some(place.map(|place| Name::Field(field.clone(), [&changed[..], &[place]].concat())))
    }
}

fn clash(name: &str) -> Error {
    Error::invalid(format!(
        "'{name}' would have two meanings in the results; choose another name for it in `rules`"
    ))
}

/// Refuses a name that is among these twice.
pub fn check_distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    names.find(|name| !seen.insert(*name)).map_or(Ok(()), |name| Err(clash(name)))
}
