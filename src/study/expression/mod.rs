//! Expressions in a game's numbers and fields. One parser serves dice, ranges, claims and columns.

mod arithmetic;
mod evaluate;
mod name;
mod parse;
mod real;
#[cfg(test)]
mod tests;
mod token;

use std::sync::Arc;

pub use self::arithmetic::square_root;
pub use self::evaluate::{Fault, Question, USUAL_BITS};
pub use self::name::Scope;
pub use self::parse::{Parser, Type};
pub use self::token::symbol_named;
use super::field::{Field, Source};
use super::value::Value;
use crate::error::{Error, Result};
use crate::expr::number::Number;

#[derive(Clone, Debug)]
pub enum Node {
    Constant(Value),
    /// A parameter, by its place in the scope.
    Parameter(usize),
    Field(&'static Field),
    /// A field of the game that has these other parameters.
    Neighbour(&'static Field, Vec<(usize, Node)>),
    /// The expression of an earlier column.
    Named(Arc<Node>),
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

/// What an expression rests on, the earlier columns that it names included.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub fields: Vec<&'static Field>,
    pub parameters: Vec<usize>,
    /// Whether it takes a root, a logarithm or the like, and so may have no exact value.
    pub reals: bool,
    /// Whether it divides or has decimals, and so is not shown as a whole number.
    pub fractions: bool,
    /// Whether some game might make it fail, as by a division by zero.
    pub risks: bool,
    /// Its length in tokens, with the earlier columns written out.
    length: usize,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub pieces: Vec<Piece>,
    pub kind: Type,
    pub uses: Uses,
    pub root: Arc<Node>,
}

impl Expression {
    /// Parses a text that is one expression of this type.
    pub fn parse(text: &str, scope: &Scope, kind: Type) -> Result<Self> {
        let mut parser = Parser::new(text, scope)?;
        let expression = parser.expression(Some(kind))?;
        parser.finish().map(|()| expression)
    }

    pub fn of_field(field: &'static Field) -> Self {
        let uses = Uses { fields: vec![field], reals: field.is_real(), ..Uses::default() };
        let (text, root) = (field.name.clone(), Arc::new(Node::Field(field)));
        Self { text, pieces: Vec::new(), kind: Type::of(field), uses, root }
    }

    pub fn of_parameter(place: usize, scope: &Scope) -> Self {
        let uses = Uses { parameters: vec![place], ..Uses::default() };
        let (text, root) = (scope.parameters[place].clone(), Arc::new(Node::Parameter(place)));
        Self { pieces: vec![Piece::Word(text.clone())], text, kind: Type::Number, uses, root }
    }

    pub fn of_number(number: Number, text: &str) -> Self {
        let uses = Uses { fractions: !number.is_whole(), ..Uses::default() };
        let root = Arc::new(Node::Constant((&number).into()));
        Self { text: text.into(), pieces: Vec::new(), kind: Type::Number, uses, root }
    }

    /// The field, if the expression is nothing else.
    pub fn as_field(&self) -> Option<&'static Field> {
        match *self.root {
            Node::Field(field) => Some(field),
            _ => None,
        }
    }

    /// The field, if the expression is that of a neighbouring game and nothing else.
    pub fn as_neighbour(&self) -> Option<&'static Field> {
        match *self.root {
            Node::Neighbour(field, _) => Some(field),
            _ => None,
        }
    }

    /// The parameter, if the expression is nothing else.
    pub fn as_parameter(&self) -> Option<usize> {
        match *self.root {
            Node::Parameter(place) => Some(place),
            Node::Field(field) => field.parameter,
            _ => None,
        }
    }

    pub fn is_rounded(&self) -> bool {
        matches!(*self.root, Node::Apply("floor" | "ceil", _))
    }

    pub fn is_constant(&self) -> bool {
        self.uses.parameters.is_empty() && self.uses.fields.is_empty()
    }

    pub fn needs(&self, source: Source) -> bool {
        self.uses.fields.iter().any(|field| field.source == source)
    }

    /// Whether it depends on played games.
    pub fn is_sampled(&self) -> bool {
        self.needs(Source::Simulator) || self.needs(Source::Comparison)
    }

    /// Whether arithmetic on the game's numbers is all that it needs.
    pub fn is_cheap(&self) -> bool {
        self.uses.fields.iter().all(|field| field.source == Source::Game)
    }

    /// The value, asking only for what it comes to. Real functions have `bits` of precision.
    pub fn evaluate(&self, bits: usize, ask: &mut evaluate::Asker) -> Result<Value, Fault> {
        self.root.evaluate(bits, ask)
    }

    /// The exact value of an expression in the parameters alone.
    pub fn number(&self, parameters: &[Option<Number>]) -> Result<Number> {
        self.root.number(parameters)?.ok_or_else(|| {
            Error::invalid(format!(
                "'{}' must be an exact number; round it with floor() or ceil()",
                self.text
            ))
        })
    }
}
