//! The games of a request with `rules`. Their parameters are the user's own, whatever their names.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::Games;
use super::parameter::{BUILT_IN, GAMES, KEYS, Parameter, Point};
use super::range::Ranges;
use super::rules::Rules;
use super::scope::{Scope, assignments};
use crate::error::{Error, Result};
use crate::expr::Tokens;
use crate::process::CustomGame;
use crate::rules::Held;
use crate::study::request::{Key, Own, Request, within};

impl Games {
    pub(super) fn of_own(request: &Request, own: &Own, is_single: bool) -> Result<Self> {
        Key::OF_A_MODEL.into_iter().try_for_each(|key| request.check_apart(key, Key::Rules))?;
        let [defaults, collections] = match own {
            Own::Written(rules) => rules.declarations(),
            Own::Process(_) => Default::default(),
        };
        // Of the built-in parameters, only those of the simulator keep their meaning.
        let kept =
            BUILT_IN.iter().enumerate().map(|(place, name)| if place < GAMES { "" } else { name });
        let parameters =
            kept.chain(defaults.iter().map(|(name, _)| *name)).map(String::from).collect();
        let position = match own {
            Own::Written(rules) => rules.names().map(String::from).collect(),
            Own::Process(game) => game.names().into(),
        };
        let mut scope = Scope {
            parameters,
            collections: Vec::new(),
            outcomes: Some(own.outcomes().into()),
            position,
        };
        if let Some((name, _)) = defaults.iter().find(|(name, _)| BUILT_IN[GAMES..].contains(name))
        {
            return Err(clash(name));
        }

        let mut texts = vec![None; scope.parameters.len()];
        let by_option = KEYS.iter().filter_map(|&key| Some((key.name(), request.text(key)?)));
        for (name, text) in by_option.chain(request.all(Key::Let).flat_map(assignments)) {
            if collections.iter().any(|(known, _)| *known == name) || text.starts_with('{') {
                return Err(Error::invalid(format!(
                    "`let` replaces only numbers; change '{name}' in the rules"
                )));
            }
            let known = scope.parameter(name).filter(|_| !name.is_empty());
            let place =
                known.map_or_else(|| scope.add_parameter(name).map_err(within(Key::Let)), Ok)?;
            texts.resize(scope.parameters.len(), None);
            if texts[place].replace(text).is_some() {
                return Err(Error::invalid(format!("'{name}' is given twice; drop one")));
            }
        }
        for (name, text) in collections {
            let collection = Tokens::new(&text).expression(&scope, None)?;
            scope.collections.push((name.into(), collection));
        }
        let declared = BUILT_IN.len()..BUILT_IN.len() + defaults.len();
        let parameter = |(place, given): (usize, Option<&str>)| {
            let default =
                || declared.contains(&place).then(|| defaults[place - declared.start].1.as_str());
            let parameter = Parameter::parse(place, given.or_else(default)?, &scope, is_single);
            Some(parameter.map(|parameter| Parameter { is_given: given.is_some(), ..parameter }))
        };
        let parameters =
            texts.into_iter().enumerate().filter_map(parameter).collect::<Result<_>>()?;
        let (ranges, rules) =
            (Ranges::new(parameters, scope.parameters.len(), None)?, Rules::of_own(own, declared));
        Ok(Self { request: request.clone(), scope, ranges, rules, first_skipped: OnceLock::new() })
    }
}

impl Request {
    /// The request with this text for a parameter that has an option of its own, such as `p`. With
    /// `rules`, that replaces one that came by `let`.
    pub(crate) fn with_parameter(self, name: &str, text: &str) -> Self {
        self.without_parameter(name).set(name, text).expect("the parameter has an option")
    }

    pub(crate) fn without_parameter(self, name: &str) -> Self {
        let lets: Vec<_> = self.all(Key::Let).flat_map(assignments).collect();
        let others: Vec<_> = lets
            .iter()
            .filter(|(other, _)| *other != name)
            .map(|(name, text)| format!("{name}={text}"))
            .collect();
        match self.has(Key::Rules) && others.len() < lets.len() {
            true if others.is_empty() => self.dropping(Key::Let),
            true => self.with(Key::Let, others.join(", ")),
            false => self.without(name),
        }
    }
}

impl Own {
    /// The game at a point. `formula` gives that of each parameter that is open.
    pub(crate) fn game(
        &self,
        point: &Point,
        formula: impl Fn(usize) -> Result<Option<Held>>,
    ) -> Result<CustomGame> {
        match self {
            Self::Process(game) => Ok(game.clone()),
            Self::Written(rules) => {
                let value = |place: usize| {
                    Ok(formula(place)?.or_else(|| point[place].clone().map(Held::Number)))
                };
                rules.game_of(
                    (BUILT_IN.len()..)
                        .take(rules.parameters().count())
                        .map(value)
                        .collect::<Result<_>>()?,
                )
            }
        }
    }
}

pub fn clash(name: &str) -> Error {
    Error::invalid(format!(
        "'{name}' would have two meanings in the results; choose another name for it in `rules`"
    ))
}

/// Refuses a name that is among these twice.
pub fn check_apart<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeSet::new();
    names.find(|name| !seen.insert(*name)).map_or(Ok(()), |name| Err(clash(name)))
}
