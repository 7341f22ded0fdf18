//! What the names in an expression stand for: parameters, fields, earlier columns and functions.

use std::ops::Range;

use super::token::{Kind, MAX_LENGTH, tokens};
use super::{Expression, Node, Parser, Type, Uses};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::study::facts::field::{self, Field, Shape};
use crate::study::games::parameter::{BUILT_IN, PLAYERS};

/// Each function, the fewest and the most numbers that it takes, and what it gives.
const FUNCTIONS: &[(&str, usize, usize, Type)] = &[
    ("gcd", 2, usize::MAX, Type::Number),
    ("lcm", 2, usize::MAX, Type::Number),
    ("min", 2, usize::MAX, Type::Number),
    ("max", 2, usize::MAX, Type::Number),
    ("abs", 1, 1, Type::Number),
    ("floor", 1, 1, Type::Number),
    ("ceil", 1, 1, Type::Number),
    ("sqrt", 1, 1, Type::Number),
    ("log", 1, 1, Type::Number),
    ("exp", 1, 1, Type::Number),
    ("divides", 2, 2, Type::Truth),
    ("is_prime", 1, 1, Type::Truth),
];

/// The names that an expression may use.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The built-in parameters, and then the user's.
    pub parameters: Vec<String>,
    has_fields: bool,
    columns: Vec<(String, Expression)>,
}

impl Scope {
    /// The scope of a game's own options, which know the parameters and nothing else.
    pub fn new() -> Self {
        Self { parameters: BUILT_IN.map(String::from).into(), has_fields: false, columns: vec![] }
    }

    pub fn with_fields(&self) -> Self {
        Self { has_fields: true, ..self.clone() }
    }

    pub fn add_parameter(&mut self, name: &str) -> Result<()> {
        let is_word = matches!(tokens(name).as_deref(), Ok([word, _]) if word.kind == Kind::Name);
        let is_reserved = field::find(name).is_some()
            || FUNCTIONS.iter().any(|function| function.0 == name)
            || matches!(name, "pi" | "true" | "false");
        Err(Error::invalid(match self.parameter(name) {
            _ if !is_word => "give a name and its value, as in k=6".into(),
            Some(place) if place < BUILT_IN.len() => format!("{name} has its own option, `{name}`"),
            Some(_) => format!("'{name}' is given twice"),
            None if is_reserved => format!("'{name}' already has a meaning; choose another name"),
            None => {
                self.parameters.push(name.into());
                return Ok(());
            }
        }))
    }

    /// Lets later expressions use a column by its name.
    pub fn add_column(&mut self, name: &str, expression: &Expression) {
        self.columns.push((name.into(), expression.clone()));
    }

    pub fn parameter(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter == name)
    }
}

impl Uses {
    fn add_field(&mut self, field: &'static Field) {
        self.reals |= field.is_real();
        self.fractions |= field.shape != Shape::Whole;
        if self.fields.iter().all(|used| used.name != field.name) {
            self.fields.push(field);
        }
    }

    fn add(&mut self, other: &Self) {
        other.fields.iter().for_each(|field| self.add_field(field));
        self.parameters.extend(&other.parameters);
        self.reals |= other.reals;
        self.fractions |= other.fractions;
        self.risks |= other.risks;
        self.length += other.length;
    }
}

impl Parser<'_> {
    /// Reads what begins with the name that was just taken.
    pub(super) fn named(&mut self, span: &Range<usize>) -> Result<(Node, Type)> {
        let (name, scope) = (&self.text[span.clone()], self.scope);
        let field = field::find(name).filter(|_| scope.has_fields);
        let function = FUNCTIONS.iter().find(|function| function.0 == name);
        if let Some(function) = function.filter(|_| field.is_none() || self.sees("(")) {
            return self.call(function, span);
        }
        if let Some(field) = field {
            self.uses.add_field(field);
            let node =
                if self.sees_changes() { self.neighbour(field)? } else { Node::Field(field) };
            return Ok((node, Type::of(field)));
        }
        if let Some(place) = scope.parameter(name) {
            self.uses.parameters.push(place);
            return Ok((Node::Parameter(place), Type::Number));
        }
        if let Some((_, column)) = scope.columns.iter().find(|(known, _)| known == name) {
            self.uses.add(&column.uses);
            if self.uses.length > MAX_LENGTH {
                return Err(self.error(span, "this is too long with its columns written out"));
            }
            return Ok((Node::Named(column.root.clone()), column.kind));
        }
        match name {
            "true" | "false" => Ok((Node::Constant(Value::Truth(name == "true")), Type::Truth)),
            "pi" => {
                self.uses.reals = true;
                Ok((Node::Apply("pi", Vec::new()), Type::Number))
            }
            _ => Err(self.error(span, format!("'{name}' is unknown; {}", self.suggestion(name)))),
        }
    }

    fn call(
        &mut self,
        &(name, fewest, most, kind): &(&'static str, usize, usize, Type),
        span: &Range<usize>,
    ) -> Result<(Node, Type)> {
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { "," }) {
            arguments.push(self.inner_number()?);
        }
        if !arguments.is_empty() {
            self.close()?;
        }
        if !(fewest..=most).contains(&arguments.len()) {
            let example = ["x", "x, y"][fewest - 1];
            let count = ["one number", "two numbers", "two or more numbers"][most.min(3) - 1];
            return Err(self.error(span, format!("{name} takes {count}, as in {name}({example})")));
        }
        let is_real = matches!(name, "sqrt" | "log" | "exp");
        let needs_wholes = matches!(name, "gcd" | "lcm" | "divides" | "is_prime");
        self.uses.reals |= is_real;
        self.uses.risks |= is_real || needs_wholes && self.uses.fractions;
        Ok((Node::Apply(name, arguments), kind))
    }

    /// Whether `(name =` comes next.
    fn sees_changes(&self) -> bool {
        matches!(&self.tokens[self.next..], [open, name, equals, ..]
            if open.kind == Kind::Symbol("(")
                && name.kind == Kind::Name
                && equals.kind == Kind::Symbol("=="))
    }

    /// Reads `(n = n+1, ...)` after a field.
    fn neighbour(&mut self, field: &'static Field) -> Result<Node> {
        let mut changes = Vec::<(usize, Node)>::new();
        while self.eat(if changes.is_empty() { "(" } else { "," }) {
            let span = self.take().span;
            let place = self.scope.parameter(&self.text[span.clone()]).filter(|&place| {
                let is_of_the_game = place <= PLAYERS || place >= BUILT_IN.len();
                is_of_the_game && changes.iter().all(|change| change.0 != place)
            });
            let (Some(place), true) = (place, self.eat("==")) else {
                let message = "name each of a, b, m, n, p or a `let` once, as in alice(n = n+1)";
                return Err(self.error(&span, message));
            };
            changes.push((place, self.inner_number()?));
        }
        self.close().map(|()| Node::Neighbour(field, changes))
    }

    fn suggestion(&self, typed: &str) -> String {
        let Scope { parameters, has_fields, columns } = self.scope;
        let may_be_field = !self.sees("(") || self.sees_changes();
        let functions = FUNCTIONS.iter().map(|function| function.0);
        let fields = field::all()
            .iter()
            .filter(|_| *has_fields && may_be_field)
            .map(|field| field.name.as_str());
        let names = parameters.iter().chain(columns.iter().map(|(name, _)| name));
        let names = names.map(String::as_str).chain(fields).chain(functions.clone());
        let distance = |name: &&str| strsim::damerau_levenshtein(name, &typed.to_lowercase());
        let length = typed.chars().count();
        match names.min_by_key(distance) {
            Some(name) if distance(&name) <= length.div_ceil(3).min((length - 1) / 2) => {
                format!("did you mean '{name}'?")
            }
            _ if self.sees("(") => {
                format!("the functions are {}", functions.collect::<Vec<_>>().join(", "))
            }
            _ if !has_fields => {
                format!("a game or a range can use a, b, m, n, p and names such as `let={typed}=5`")
            }
            _ => "'chipgame table --help' lists the fields".into(),
        }
    }
}
