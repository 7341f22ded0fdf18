//! A column with the expression that fills it.

use rustc_hash::FxHashSet;

use super::point::BUILT_IN;
use super::{Expression, Games, Input, Level, Name, Parameter, Scope, Source};
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Gives, Kind, Meaning, Tokens, Type};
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
                let root = computed.expression.root.clone();
                scope.define(Level::Record, &name, Meaning::Alias(root));
                computed.column = Column { name, title: Title::Given, ..computed.column };
            }
            let name = &computed.column.name;
            if !names.insert(name.clone()) {
                let twice = format!("'{name}' is there twice; drop one, or rename it with 'as'");
                return Err(Error::invalid(twice));
            }
            Ok(computed)
        };
        input.list(read, None)
    }

    /// The column that shows an expression. A parameter is shown in the way that it was typed.
    pub fn column(&self, expression: Expression) -> Computed {
        let named = expression.as_name().and_then(Name::column).cloned();
        let mut column = named.unwrap_or_else(|| column_of(&expression));
        if let Some(place) = expression.as_parameter() {
            let typed = self.ranges.get(place).and_then(|parameter| parameter.typed_as);
            (column.kind, column.role) = (typed.unwrap_or(column.kind), Role::Approximable);
        }
        Computed { column, expression }
    }

    /// The column of a field that the program knows the games to have.
    pub fn field_column(&self, name: &str) -> Computed {
        let field = self.scope.field(name).expect("the program names only the game's fields");
        self.column(Expression::of_name(Name::Field(field.clone(), Vec::new()), name))
    }

    /// The same for names with spaces between them.
    pub fn field_columns(&self, names: &str) -> Vec<Computed> {
        names.split(' ').map(|name| self.field_column(name)).collect()
    }

    /// The same for each event in turn, whose name takes the place of `*` in the names.
    pub fn event_columns(&self, events: &[&str], names: &str) -> Vec<Computed> {
        events.iter().flat_map(|event| self.field_columns(&names.replace('*', event))).collect()
    }

    pub fn parameter_column(&self, place: usize) -> Computed {
        match &self.scope.parameters[place] {
            name if place < BUILT_IN.len() => self.field_column(name),
            name => self.column(Expression::of_name(Name::Parameter(place), name)),
        }
    }

    /// The columns of the listed parameters that are `wanted`.
    pub fn parameter_columns(&self, wanted: impl Fn(&Parameter) -> bool) -> Vec<Computed> {
        let listed = self.listed().into_iter().filter(|parameter| wanted(parameter));
        listed.map(|parameter| self.parameter_column(parameter.place)).collect()
    }

    /// The fields that name a game.
    pub fn game_columns(&self) -> Vec<Computed> {
        let built_in = "a b m n p coins goal players steps moves targets start floor ties";
        let mut columns = self.field_columns(self.template.custom().map_or(built_in, |_| "rules"));
        let own = BUILT_IN.len()..self.scope.parameters.len();
        columns.extend(own.map(|place| self.parameter_column(place)));
        columns
    }
}

impl Computed {
    /// Whether it uses a field such as `alice_exact`.
    pub fn names_a_fraction(&self) -> bool {
        let mut solved = self.expression.fields().filter(|field| field.source == Source::Solver);
        solved.any(|field| field.column.kind == ColumnType::Fraction)
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { column: Column { role, ..self.column }, ..self }
    }
}

/// The columns as a table holds them.
pub fn headings(columns: &[Computed]) -> Vec<Column> {
    columns.iter().map(|computed| computed.column.clone()).collect()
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

/// The column of an expression that is no lone field.
fn column_of(expression: &Expression) -> Column {
    let kind = match (expression.root.kind, &expression.root.form) {
        (Type::Truth, _) => ColumnType::Truth,
        (Type::Text, _) => ColumnType::Text,
        (Type::Numbers, _) => ColumnType::Numbers,
        (Type::Truths, _) => ColumnType::Truths,
        (_, Form::Name(Name::Parameter(_), _)) => ColumnType::Rational,
        (_, Form::Name(Name::Field(field, _), _)) => field.column.kind,
        (_, Form::Name(Name::Quantile(_), _)) => ColumnType::Whole,
        (_, Form::Binary(Binary::FloorDivide, _)) => ColumnType::Whole,
        (_, Form::Unary(unary, _)) if unary.gives() == Gives::Whole => ColumnType::Whole,
        _ if expression.has_fractions() || expression.has_reals() => ColumnType::Decimal,
        _ => ColumnType::Whole,
    };
    let title = match &expression.pieces[..] {
        [] => Title::Words(expression.text.clone()),
        pieces => Title::Math(pieces.into()),
    };
    let has_summary = expression.names.iter().any(|name| matches!(name, Name::Summary(..)));
    let is_mean = has_summary && expression.root.kind == Type::Number;
    let is_twofold = is_mean && !expression.is_sampled() && !expression.has_reals();
    let role = if is_twofold { Role::Twofold } else { Role::Result };
    Column { name: expression.text.clone(), title, kind, role }
}
