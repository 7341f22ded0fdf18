//! The columns of a table, and how a game's row is computed for them.

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::expr::{Kind, Piece, Tokens, Type};
use crate::study::facts::Facts;
use crate::study::facts::digits::Digits;
use crate::study::facts::expression::{Expression, Scope};
use crate::study::facts::field::{self, Field, Shape, Source};
use crate::study::games::Games;
use crate::study::games::parameter::BUILT_IN;

/// A column of a [`Table`](super::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) title: Title,
    pub(crate) shape: Shape,
    /// Whether it just repeats an option, so that a caption can say it if it is constant.
    pub(crate) is_setting: bool,
}

/// A column's heading in a paper.
#[derive(Clone, Debug, PartialEq)]
pub enum Title {
    Words(String),
    /// The name that the user gave.
    Given,
    Math(Vec<Piece>),
    /// A whole number, a decimal or a fraction.
    Number(String),
}

impl Column {
    /// The name for programs: a field's, the one given with `as`, or the expression as typed.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The heading for people.
    pub fn title(&self) -> &str {
        if let Title::Words(words) = &self.title { words } else { &self.name }
    }

    pub(crate) fn new(name: impl Into<String>, title: impl Into<String>, shape: Shape) -> Self {
        Self { name: name.into(), title: Title::Words(title.into()), shape, is_setting: false }
    }

    pub(crate) fn of(field: &Field) -> Self {
        let column = Self::new(&field.name, &field.title, field.shape);
        match field.title.len() {
            1 => Self { title: Title::Math(vec![Piece::Word(field.name.clone())]), ..column },
            _ => column,
        }
    }

    /// A column whose heading is a name from the rules.
    pub(crate) fn of_name(name: &str, shape: Shape) -> Self {
        Self { title: Title::Math(vec![Piece::Word(name.into())]), ..Self::new(name, name, shape) }
    }

    pub(crate) fn of_field(name: &str) -> Self {
        Self::of(field::named(name))
    }
}

/// A column, and the expression that fills it.
#[derive(Clone, Debug)]
pub struct Computed {
    pub column: Column,
    pub expression: Expression,
}

impl Computed {
    /// Parses a list such as `n, alice - 1/2 as edge, edge^2*n`, and adds its names to `scope`.
    pub fn list(text: &str, games: &Games, scope: &mut Scope) -> Result<Vec<Self>> {
        let mut names = FxHashSet::default();
        Tokens::new(text).list(|tokens| {
            let expression = Expression::from(tokens.expression(scope, None)?);
            if matches!(expression.root.kind, Type::Set | Type::Table) {
                return Err(tokens.error(
                    &expression.root.span,
                    "a column holds single values; a set or a table goes in `let`",
                ));
            }
            let alias = tokens.eat("as").then(|| alias(tokens)).transpose()?;
            let mut computed = Self::new(expression);
            computed.follow_typing(games);
            if let Some(alias) = alias {
                scope.add_column(&alias, &computed.expression);
                computed.column = Column { name: alias, title: Title::Given, ..computed.column };
            }
            let name = &computed.column.name;
            if !names.insert(name.clone()) {
                let twice = format!("'{name}' is there twice; drop one, or rename it with 'as'");
                return Err(Error::invalid(twice));
            }
            Ok(computed)
        })
    }

    pub fn new(expression: Expression) -> Self {
        let column = expression.as_field().map(Column::of).unwrap_or_else(|| {
            let (name, title) = (expression.text.clone(), Title::Math(expression.pieces.clone()));
            let title =
                if expression.pieces.is_empty() { Title::Words(name.clone()) } else { title };
            Column { name, title, shape: shape_of(&expression), is_setting: false }
        });
        Self { column, expression }
    }

    pub fn of_field(name: &str) -> Self {
        Self::new(Expression::of_field(field::named(name)))
    }

    /// A field that may be one of an outcome of `rules`.
    pub fn of_field_in(games: &Games, name: &str) -> Self {
        Self::new(Expression::of_field(
            games.scope.field(name).expect("the program names only fields that the game has"),
        ))
    }

    pub fn of_parameter(games: &Games, place: usize) -> Self {
        let mut computed = match BUILT_IN.get(place) {
            Some(name) => Self::of_field(name),
            None => Self::new(Expression::of_parameter(place, &games.scope)),
        };
        computed.follow_typing(games);
        computed
    }

    /// Shows a parameter in the way that it was typed.
    pub fn follow_typing(&mut self, games: &Games) {
        let parameter = self.expression.as_parameter().and_then(|place| games.ranges.get(place));
        self.column.shape = parameter.and_then(|p| p.typed_shape()).unwrap_or(self.column.shape);
    }

    /// Whether it uses a field such as `alice_exact`.
    pub fn names_a_fraction(&self) -> bool {
        let mut fields = self.expression.uses.fields.iter();
        fields.any(|field| field.source == Source::Solver && field.shape == Shape::Fraction)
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

fn shape_of(expression: &Expression) -> Shape {
    match expression.root.kind {
        Type::Truth => Shape::Truth,
        Type::Text => Shape::Text,
        _ if expression.as_parameter().is_some() => Shape::Rational,
        _ if expression.is_rounded() => Shape::Whole,
        _ if expression.uses.fractions || expression.uses.reals => {
            expression.as_field_of_any_game().map_or(Shape::Decimal, |field| field.shape)
        }
        _ => Shape::Whole,
    }
}

/// A game's row, unless the filter drops it. Its solution is refined, as far as `digits` allows,
/// until every value is settled and all of them come from the same solution.
pub fn row(
    facts: &mut Facts,
    filter: Option<&Expression>,
    columns: &[Computed],
    digits: Digits,
) -> Result<Option<Vec<Value>>> {
    let remedy = "ask for fewer `digits`, or leave it out to get those that are known";
    loop {
        let (before, mut wanted, mut lacks_bits) = (facts.revision(), None, false);
        if !filter.map_or(Ok(true), |filter| facts.holds(filter))? {
            return Ok(None);
        }
        let mut values = Vec::with_capacity(columns.len());
        for Computed { column, expression } in columns {
            let value = facts.value(expression)?;
            if matches!(value, Value::Bounded(_) | Value::Between(_)) {
                let effort = digits.effort_for(&value, column.shape);
                wanted = wanted.max(effort.filter(|_| expression.needs(Source::Solver)));
                let is_rough = effort.is_some() || !fills_a_double(&value);
                lacks_bits |= expression.uses.reals && is_rough && facts.is_exact_for(expression);
            }
            values.push(value);
        }
        let is_improved = facts.revision() != before
            || wanted.map_or(Ok(false), |effort| facts.refine(effort, remedy))?
            || lacks_bits && facts.add_bits();
        if !is_improved {
            return Ok(Some(values));
        }
    }
}

/// Whether the ends of a value round to the same double.
fn fills_a_double(value: &Value) -> bool {
    value.ends().is_none_or(|(lower, upper)| lower.to_f64().value() == upper.to_f64().value())
}
