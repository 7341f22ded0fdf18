//! The values of `steps`, `moves`, `targets` and `start`, as they were written.

use super::parameter::Point;
use super::scope::{Expression, Scope, at};
use crate::error::{Error, Result};
use crate::expr::{Dice, Node, Tokens, Type};
use crate::model::Die;
use crate::number::fraction::Fraction;

pub struct WrittenDie {
    pub text: String,
    pub dice: Dice<usize>,
}

pub struct WrittenMoves {
    pub text: String,
    pub moves: Vec<Move>,
}

pub struct Move {
    pub steps: Vec<Node<usize>>,
    pub weight: Option<Box<Node<usize>>>,
}

/// Quotes the part of `text` in which an error arose, unless its message does.
fn quoting(text: &str) -> impl Fn(Error) -> Error {
    move |error| match error.span().and_then(|span| text.get(span)) {
        Some(part) if !error.to_string().contains(part) => error.within(format_args!("'{part}'")),
        _ => error,
    }
}

/// Reads a number for each player, as `1,0` or `(1,0)`.
pub fn parse_list(text: &str, scope: &Scope) -> Result<Vec<Expression>> {
    let parse =
        |text| Tokens::new(text).list(|tokens| tokens.expression(scope, Some(Type::Number)));
    let inside = text.trim().strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    parse(text).or_else(|error| inside.and_then(|inside| parse(inside).ok()).ok_or(error))
}

impl WrittenDie {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self> {
        let mut tokens = Tokens::new(text);
        let dice = tokens.dice(scope)?;
        tokens.finish().map(|()| Self { text: text.into(), dice })
    }

    pub fn build(&self, point: &Point) -> Result<Die> {
        self.dice.die(&mut at(point)).map_err(quoting(&self.text))
    }
}

impl WrittenMoves {
    /// Reads `(1,2) (2,1)@3`, with or without commas between the moves.
    pub fn parse(text: &str, scope: &Scope) -> Result<Self> {
        let (mut tokens, mut moves) = (Tokens::new(text), Vec::new());
        while moves.is_empty() || tokens.eat(",") || tokens.sees("(") {
            if !tokens.eat("(") {
                return Err(tokens.refuse("a move is a step for each player in brackets, as (1,2)"));
            }
            let mut steps = Vec::with_capacity(2);
            while steps.is_empty() || tokens.eat(",") {
                steps.push(tokens.node(scope, Some(Type::Number))?);
            }
            tokens.close(")")?;
            let weight =
                tokens.eat("@").then(|| tokens.node(scope, Some(Type::Number))).transpose()?;
            moves.push(Move { steps, weight: weight.map(Box::new) });
        }
        tokens.finish().map(|()| Self { text: text.into(), moves })
    }

    pub fn build(&self, point: &Point) -> Result<Vec<(Vec<i64>, Fraction)>> {
        let build = |one: &Move| {
            let weight =
                one.weight.as_ref().map(|weight| weight.exact(&mut at(point))).transpose()?;
            Ok((
                one.steps(point)?,
                Fraction(weight.map_or(1.into(), |weight| weight.ratio().into_owned())),
            ))
        };
        self.moves.iter().map(build).collect::<Result<_>>().map_err(quoting(&self.text))
    }
}

impl Move {
    pub fn steps(&self, point: &Point) -> Result<Vec<i64>> {
        self.steps.iter().map(|step| step.whole(&mut at(point))).collect()
    }
}
