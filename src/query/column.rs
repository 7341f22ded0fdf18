//! A column with the expression that fills it.

use rustc_hash::FxHashSet;

use super::expression::{Expression, Name};
use super::field::Source;
use super::games::Games;
use super::input::Input;
use super::point::BUILT_IN;
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Gives, Kind, Tokens, Type};
use crate::table::{Column, ColumnType, Role, Title};

#[derive(Clone, Debug)]
pub struct Computed {
    pub column: Column,
    pub expression: Expression,
}

impl Games {
    /// Reads a list such as `n, alice - 1/2 as edge, edge^2*n`, and adds its names to `scope`.
    pub(super) fn columns(&self, input: &Input, scope: &mut Scope) -> Result<Vec<Computed>> {
        let mut names = FxHashSet::default();
        let read = |tokens: &mut Tokens| {
            let expression = tokens.expression(scope, None)?;
            if matches!(expression.root.kind, Type::Set | Type::Table) {
                let message = "a column holds single values; a set or a table goes in `let`";
                return Err(tokens.error(&expression.root.span, message));
            }
            let mut computed = self.column(expression);
            if tokens.eat("as") {
                let name = alias(tokens)?;
                scope.columns.push((name.clone(), computed.expression.root.clone()));
                computed.column = Column { name, title: Title::Given, ..computed.column };
            }
            let name = &computed.column.name;
            if !names.insert(name.clone()) {
                let twice = format!("'{name}' is there twice; drop one, or rename it with 'as'");
                return Err(Error::invalid(twice));
            }
            Ok(computed)
        };
        input.list(read, |_| Err(Error::invalid("give fields and expressions as text")))
    }

    /// The column that shows an expression. A parameter is shown in the way that it was typed.
    pub fn column(&self, expression: Expression) -> Computed {
        let mut column =
            expression.as_name().and_then(Name::column).cloned().unwrap_or_else(|| {
                let is_mean =
                    expression.summaries().next().is_some() && expression.root.kind == Type::Number;
                let is_twofold = is_mean && !expression.is_sampled() && !expression.has_reals();
                let title = match &expression.pieces[..] {
                    [] => Title::Words(expression.text.clone()),
                    pieces => Title::Math(pieces.into()),
                };
                Column {
                    name: expression.text.clone(),
                    title,
                    kind: type_of(&expression),
                    role: if is_twofold { Role::Twofold } else { Role::Result },
                }
            });
        if let Some(place) = expression.as_parameter() {
            let typed = self.ranges.get(place).and_then(|parameter| parameter.typed_as);
            (column.kind, column.role) = (typed.unwrap_or(column.kind), Role::Approximable);
        }
        Computed { column, expression }
    }

    /// The column of a field that the program knows the games to have.
    pub fn field_column(&self, name: &str) -> Computed {
        let field =
            self.scope.field(name).expect("the program names only fields that the game has");
        self.column(Expression::of_name(Name::Field(field.clone(), Vec::new()), name))
    }

    pub fn parameter_column(&self, place: usize) -> Computed {
        match BUILT_IN.get(place) {
            Some(name) => self.field_column(name),
            None => self
                .column(Expression::of_name(Name::Parameter(place), &self.scope.parameters[place])),
        }
    }
}

impl Computed {
    /// Whether it uses a field such as `alice_exact`.
    pub fn names_a_fraction(&self) -> bool {
        self.expression.fields().any(|field| {
            field.source == Source::Solver && field.column.kind == ColumnType::Fraction
        })
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { column: Column { role, ..self.column }, ..self }
    }
}

/// Reads what follows `as`: a name, or any text in double quotes.
fn alias(tokens: &mut Tokens) -> Result<String> {
    let (word, after) = (tokens.word(), tokens.ahead());
    let alias = match tokens.peek().kind {
        Kind::Name if after.sees(",") || after.finish().is_ok() => word,
        Kind::Quoted => &word[1..word.len() - 1],
        _ => return Err(tokens.refuse("one word or \"quoted text\" must follow 'as'")),
    };
    *tokens = after;
    Ok(alias.into())
}

fn type_of(expression: &Expression) -> ColumnType {
    match (expression.root.kind, &expression.root.form) {
        (Type::Truth, _) => ColumnType::Truth,
        (Type::Text, _) => ColumnType::Text,
        (Type::Numbers, _) => ColumnType::Numbers,
        (Type::Truths, _) => ColumnType::Truths,
        (_, Form::Name(Name::Parameter(_), _)) => ColumnType::Rational,
        (_, Form::Name(Name::Field(field, _), _)) => field.column.kind,
        (_, Form::Name(Name::Quantile(_), _) | Form::Binary(Binary::FloorDivide, _)) => {
            ColumnType::Whole
        }
        (_, Form::Unary(unary, _)) if unary.gives() == Gives::Whole => ColumnType::Whole,
        _ if expression.has_fractions() || expression.has_reals() => ColumnType::Decimal,
        _ => ColumnType::Whole,
    }
}
