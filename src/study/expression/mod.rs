//! Exact expressions in a game's fields. One parser serves ranges, filters, claims and columns.

mod evaluate;
mod number;
mod parse;
#[cfg(test)]
mod tests;
mod token;

pub use self::evaluate::Fault;
pub use self::parse::{Parser, Type};
use super::facts::{Effort, Facts};
use super::field::{FIELDS, Field, Source};
use super::value::Value;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
enum Node {
    Constant(Value),
    Field(&'static Field),
    /// An operator or a function, by name.
    Apply(&'static str, Vec<Node>),
    /// `x < y <= z`: the first number, and each comparison with the next.
    Chain(Box<Node>, Vec<(&'static str, Node)>),
}

/// A part of an expression as typed, for a markup language to set as mathematics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A number or a name.
    Word(String),
    Symbol(&'static str),
    ExponentStart,
    ExponentEnd,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub pieces: Vec<Piece>,
    pub kind: Type,
    /// The fields that it uses, each once.
    pub fields: Vec<&'static Field>,
    root: Node,
}

impl Expression {
    /// Parses a statement that is true or false.
    pub fn condition(text: &str) -> Result<Self> {
        let mut parser = Parser::new(text, FIELDS)?;
        let condition = parser.expression(Some(Type::Truth))?;
        parser.finish().map(|()| condition)
    }

    /// The field, if the expression is nothing else.
    pub fn as_field(&self) -> Option<&'static Field> {
        match self.root {
            Node::Field(field) => Some(field),
            _ => None,
        }
    }

    pub fn is_rounded(&self) -> bool {
        matches!(self.root, Node::Apply("floor" | "ceil", _))
    }

    pub fn uses(&self, source: Source) -> bool {
        self.fields.iter().any(|field| field.source == source)
    }

    /// Whether it depends on played games.
    pub fn is_sampled(&self) -> bool {
        self.uses(Source::Simulator) || self.uses(Source::Comparison)
    }

    /// Whether arithmetic on the game's numbers is all that it needs.
    pub fn is_cheap(&self) -> bool {
        self.fields.iter().all(|field| field.source == Source::Game)
    }

    /// The value, reading only the fields that it comes to.
    pub fn evaluate(&self, read: &mut evaluate::Reader) -> Result<Value, Fault> {
        self.root.evaluate(read)
    }

    /// The value for a game, whose solution is refined for as long as the bounds leave it open.
    pub fn value(&self, facts: &mut Facts) -> Result<Value> {
        let remedy = "compare with room to spare, as in abs(x - y) < 1e-9";
        loop {
            return match self.evaluate(&mut |field| (field.read)(facts)) {
                Ok(value) => Ok(value),
                Err(Fault::Undefined) => Ok(Value::Null),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided) if facts.refine(Effort::Fractions, remedy)? => continue,
                Err(Fault::Undecided) => Err(Error::imprecise(format!(
                    "'{}' is too close to call from the digits that are known; {remedy}",
                    self.text
                ))),
            };
        }
    }

    pub fn holds(&self, facts: &mut Facts) -> Result<bool> {
        match self.value(facts)? {
            Value::Truth(truth) => Ok(truth),
            _ => Err(Error::invalid(format!(
                "'{}' uses a field that is undefined here; leave such games out with --where",
                self.text
            ))),
        }
    }
}
