//! A column of a table: a field or an expression, perhaps with a name of the user's.

use super::expression::{Expression, Parser, Piece, Type};
use super::field::{FIELDS, Field, Shape};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Column {
    pub expression: Expression,
    /// What follows `as`, if anything does.
    pub alias: Option<String>,
    pub shape: Shape,
}

impl Column {
    /// Parses a list such as `n, alice, (alice-1/2)^2*n as bias`.
    pub fn list(text: &str) -> Result<Vec<Self>> {
        let (mut parser, mut columns) = (Parser::new(text, FIELDS)?, Vec::<Self>::new());
        while columns.is_empty() || parser.eat(",") {
            let expression = parser.expression(None)?;
            let alias = parser.eat("as").then(|| parser.title()).transpose()?;
            let column = Self { shape: shape_of(&expression), expression, alias };
            if columns.iter().any(|earlier| earlier.name() == column.name()) {
                let twice =
                    format!("'{}' is there twice; drop one, or rename it with 'as'", column.name());
                return Err(Error::invalid(twice));
            }
            columns.push(column);
        }
        parser.finish().map(|()| columns)
    }

    pub fn of(field: &Field) -> Self {
        Self::list(field.name).expect("a field's name is an expression").remove(0)
    }

    pub fn name(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.expression.text)
    }
}

fn shape_of(expression: &Expression) -> Shape {
    let divides = |piece: &Piece| match piece {
        Piece::Word(word) => word.contains('.'),
        Piece::Symbol(symbol) => matches!(*symbol, "/" | "percent"),
        _ => false,
    };
    let all_whole = expression.fields.iter().all(|field| field.shape == Shape::Whole);
    match expression.as_field() {
        Some(field) => field.shape,
        None if expression.kind == Type::Truth => Shape::Truth,
        None if expression.is_rounded() => Shape::Whole,
        None if all_whole && !expression.pieces.iter().any(divides) => Shape::Whole,
        None => Shape::Decimal,
    }
}
