//! The names that a game's own options can use: its parameters, and sets and tables from `let`.

use std::sync::Arc;

use super::parameter::{BUILT_IN, Point};
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::expr::{self, Kind, Meaning, Tokens, Type};
use crate::model::{Outcome, Player};

/// An expression in the parameters, each known by its place in the scope.
pub type Expression = expr::Expression<usize>;

#[derive(Clone, Debug)]
pub struct Scope {
    /// The built-in parameters, and then the user's.
    pub parameters: Vec<String>,
    pub collections: Vec<(String, Expression)>,
    /// Those of `rules`, which take the place of the players.
    pub outcomes: Option<Arc<[Outcome]>>,
    /// The parts of a position, if `rules` name them.
    pub position: Vec<String>,
}

impl Scope {
    /// The scope that these values of `let` make, and the text of each parameter that they add.
    pub fn with_lets<'a>(lets: impl Iterator<Item = &'a str>) -> Result<(Self, Vec<&'a str>)> {
        let mut scope = Self {
            parameters: BUILT_IN.map(String::from).into(),
            collections: Vec::new(),
            outcomes: None,
            position: Vec::new(),
        };
        let (collections, numbers): (Vec<_>, Vec<_>) =
            lets.flat_map(assignments).partition(|(_, text)| text.starts_with('{'));
        for (name, _) in &numbers {
            scope.add_parameter(name)?;
        }
        for (name, text) in collections {
            scope.check_new(name)?;
            let mut tokens = Tokens::new(text);
            let collection = tokens.expression(&scope, None)?;
            tokens.finish()?;
            scope.collections.push((name.into(), collection));
        }
        Ok((scope, numbers.into_iter().map(|(_, text)| text).collect()))
    }

    /// Reads a number or a condition in the parameters and a position, whose parts have the places
    /// after theirs.
    pub fn at_the_end(&self, tokens: &mut Tokens) -> Result<Expression> {
        let chips = Player::ALL.iter().filter(|_| self.outcomes.is_none());
        let chips = chips.map(|player| format!("{}_chips", player.name()));
        let position: Vec<_> = chips.chain(self.position.clone()).collect();
        let parameters = [&self.parameters[..], &position].concat();
        let expression = tokens.expression(&Self { parameters, position, ..self.clone() }, None)?;
        match expression.root.kind {
            Type::Number | Type::Truth => Ok(expression),
            _ => Err(tokens.error(&expression.root.span, "give a number or a condition")),
        }
    }

    /// Gives the new parameter's place.
    pub fn add_parameter(&mut self, name: &str) -> Result<usize> {
        self.check_new(name)?;
        self.parameters.push(name.into());
        Ok(self.parameters.len() - 1)
    }

    fn check_new(&self, name: &str) -> Result<()> {
        Err(Error::invalid(match expr::Scope::meaning(self, name) {
            _ if expr::is_reserved(name) => return Err(already_means(name)),
            _ if !expr::is_name(name) => "give a name and its value, as in k=6".into(),
            Some(_) if BUILT_IN.contains(&name) => format!("{name} has its own option, `{name}`"),
            Some(_) => format!("'{name}' is given twice"),
            None => return Ok(()),
        }))
    }

    pub fn parameter(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter == name)
    }
}

pub fn already_means(name: &str) -> Error {
    Error::invalid(format!("'{name}' already has a meaning; choose another name"))
}

/// The names and the values in `k=4, j=2,3`. A new name begins at a comma before `name=`.
pub fn assignments(text: &str) -> Vec<(&str, &str)> {
    let (mut tokens, mut starts, mut depth) = (Tokens::new(text), vec![0], 0);
    while tokens.peek().kind != Kind::End {
        let token = tokens.take();
        match token.kind {
            Kind::Symbol("(" | "{") => depth += 1,
            Kind::Symbol(")" | "}") => depth -= 1,
            Kind::Symbol(",") if depth == 0 && tokens.ahead().sees("=") => {
                starts.push(token.span.end)
            }
            _ => {}
        }
    }
    let ends = starts[1..].iter().map(|start| start - 1).chain([text.len()]);
    let parts = starts.iter().zip(ends).map(|(&start, end)| text[start..end].split_once('='));
    parts.map(Option::unwrap_or_default).map(|(name, value)| (name.trim(), value.trim())).collect()
}

impl expr::Scope for Scope {
    type Name = usize;

    fn meaning(&self, name: &str) -> Option<Meaning<usize>> {
        let collection = || self.collections.iter().find(|(known, _)| known == name);
        let parameter = self.parameter(name).map(|place| Meaning::Value(place, Type::Number));
        parameter
            .or_else(|| collection().map(|(_, collection)| Meaning::Alias(collection.root.clone())))
    }

    fn names(&self) -> Vec<&str> {
        let collections = self.collections.iter().map(|(name, _)| name);
        self.parameters.iter().chain(collections).map(String::as_str).collect()
    }

    fn advice(&self, unknown: &str) -> String {
        if !self.position.is_empty() && self.parameters.ends_with(&self.position) {
            return format!(
                "expect can use the parameters, and the last position: {}",
                self.position.join(", ")
            );
        }
        let usual =
            if self.outcomes.is_some() { "the parameters of `rules`" } else { "a, b, m, n, p" };
        format!("a game or a range can use {usual} and names such as `let={unknown}=5`")
    }
}

/// Looks parameters up at this point.
pub fn at(point: &Point) -> impl FnMut(&usize, &[Number]) -> Result<Value> {
    |&place, _| Ok(point[place].as_ref().into())
}

impl Expression {
    pub fn is_constant(&self) -> bool {
        self.names.is_empty()
    }

    pub fn number(&self, point: &Point) -> Result<Number> {
        self.root.exact(&mut at(point))
    }

    /// The value as a number of chips, which may be negative.
    pub fn chips(&self, point: &Point) -> Result<i64> {
        self.number(point)?.to_i64().map_err(|error| error.within(format_args!("'{}'", self.text)))
    }
}
