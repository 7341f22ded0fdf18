//! The expressions of a query: in a game's options, in columns, in filters and in claims.

use std::sync::Arc;

use dashu_ratio::RBig;
use strum::{Display, EnumString, VariantNames};

use super::point::Point;
use super::{Field, FieldId, Source};
use crate::error::Result;
use crate::expr::{self, Form, Piece, Type};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::table::{Column, ColumnType};

pub type Node = expr::Node<Name>;
pub type Expression = expr::Expression<Name>;

#[derive(Clone, Debug)]
pub enum Name {
    Parameter(usize),
    /// A variable of a game's last position.
    Position(usize, Type),
    /// In a quantity: whether the game ended this way, and its length.
    Outcome(&'static str),
    Rounds,
    /// A field of the command's own rows, by its place among them.
    Row(usize, Arc<Column>),
    /// A field of the record, for the game in which these parameters have other values if there are any.
    Field(Arc<Field>, Vec<usize>),
    /// `rounds_quantile` of a probability.
    Quantile(Arc<Expression>),
    /// `expect` or the like of a quantity, which is an expression about a finished game.
    Summary(Summary, Arc<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
pub enum Summary {
    #[strum(serialize = "expect")]
    Mean,
    #[strum(serialize = "variance")]
    Variance,
    #[strum(serialize = "sim_expect")]
    SampleMean,
    #[strum(serialize = "sim_expect_lower")]
    SampleLower,
    #[strum(serialize = "sim_expect_upper")]
    SampleUpper,
}

impl Name {
    pub fn field(&self) -> Option<&Field> {
        if let Self::Field(field, _) = self { Some(field) } else { None }
    }

    /// The parameter that it stands for, if it is one.
    pub fn parameter(&self) -> Option<usize> {
        if let Self::Parameter(place) = self { Some(*place) } else { self.field()?.parameter() }
    }

    pub fn source(&self) -> Source {
        match self {
            Self::Field(field, _) => field.source,
            Self::Quantile(_) => Source::Solver,
            Self::Summary(Summary::Mean | Summary::Variance, _) => Source::Solver,
            Self::Summary(..) => Source::Simulator,
            _ => Source::Game,
        }
    }

    /// The column of a field, of a record or of a row.
    pub fn column(&self) -> Option<&Column> {
        if let Self::Row(_, column) = self { Some(column) } else { Some(&self.field()?.column) }
    }

    /// The argument of a function such as `expect`.
    pub fn argument(&self) -> Option<&Expression> {
        let (Self::Quantile(argument) | Self::Summary(_, argument)) = self else { return None };
        Some(argument)
    }

    /// The changed parameters with their values.
    pub fn changes(&self, values: &[Number]) -> Vec<(usize, Number)> {
        let places = if let Self::Field(_, places) = self { &places[..] } else { &[] };
        places.iter().copied().zip(values.iter().cloned()).collect()
    }

    pub fn value_type(&self) -> Type {
        match (self, self.column().map(|column| column.kind)) {
            (Self::Position(_, kind), _) => *kind,
            (Self::Outcome(_), _) | (_, Some(ColumnType::Truth)) => Type::Truth,
            (_, Some(ColumnType::Text | ColumnType::Formula)) => Type::Text,
            (_, Some(ColumnType::Numbers)) => Type::Numbers,
            (_, Some(ColumnType::Truths)) => Type::Truths,
            _ => Type::Number,
        }
    }

    fn is_fraction(&self) -> bool {
        let is_whole = |kind| matches!(kind, ColumnType::Whole | ColumnType::Numbers);
        matches!(self, Self::Summary(..)) || self.column().is_some_and(|own| !is_whole(own.kind))
    }
}

/// Looks parameters up at this point.
pub fn at(point: &Point) -> impl FnMut(&Name, &[Number]) -> Result<Value> {
    |name, _| Ok(name.parameter().and_then(|place| point[place].as_ref()).into())
}

impl Expression {
    pub fn constant(number: RBig) -> Self {
        Self::of(Form::Number(number.into()), Type::Number, "")
    }

    pub fn of_name(name: Name, text: &str) -> Self {
        let (kind, pieces) = (name.value_type(), vec![Piece::Word(text.into())]);
        Self { pieces, ..Self::of(Form::Name(name, Vec::new()), kind, text) }
    }

    /// A function such as `expect` of a quantity.
    pub fn summary(summary: Summary, quantity: &Self) -> Self {
        let form = Form::Name(Name::Summary(summary, quantity.clone().into()), Vec::new());
        Self::of(form, Type::Number, &format!("{summary}({})", quantity.text))
    }

    /// The value of an expression in the parameters alone.
    pub fn number(&self, point: &Point) -> Result<Number> {
        self.root.exact(&mut at(point))
    }

    /// The name, if the expression is nothing else.
    pub fn as_name(&self) -> Option<&Name> {
        let Form::Name(name, changes) = &self.root.form else { return None };
        changes.is_empty().then_some(name)
    }

    /// Whether it is the quantity `rounds` and nothing else.
    pub fn is_length(&self) -> bool {
        matches!(self.as_name(), Some(Name::Rounds))
    }

    /// Whether it reads one of the command's own fields.
    pub fn is_of_row(&self) -> bool {
        self.names.iter().any(|name| matches!(name, Name::Row(..)))
    }

    /// The parameter, if the expression is nothing else.
    pub fn as_parameter(&self) -> Option<usize> {
        let is_exact_form = |field: &Field| matches!(field.id, FieldId::ExactParameter(_));
        self.as_name().filter(|name| !name.field().is_some_and(is_exact_form))?.parameter()
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.names.iter().filter_map(Name::field)
    }

    /// The parameters that it uses, within the arguments of functions too.
    pub fn parameters(&self) -> impl Iterator<Item = usize> {
        let inner = self.names.iter().filter_map(Name::argument).flat_map(|inner| &inner.names);
        let names = self.names.iter().chain(inner);
        names.filter(|name| name.field().is_none()).filter_map(Name::parameter)
    }

    pub fn needs(&self, source: Source) -> bool {
        self.names.iter().any(|name| name.source() == source)
    }

    /// Whether it depends on played games.
    pub fn is_sampled(&self) -> bool {
        self.needs(Source::Simulator) || self.needs(Source::Comparison)
    }

    /// Whether arithmetic on the game's numbers is all that it needs.
    pub fn is_cheap(&self) -> bool {
        self.names.iter().all(|name| name.source() == Source::Game)
    }

    /// Whether it takes a root, a logarithm or the like, and so may have no exact value.
    pub fn has_reals(&self) -> bool {
        self.root.has_reals(&Name::is_fraction)
            || self.fields().any(|field| field.is_irrational)
            || self.names.iter().filter_map(Name::argument).any(Self::has_reals)
    }

    /// Whether it divides or has decimals, and so is not shown as a whole number.
    pub fn has_fractions(&self) -> bool {
        let has_point = |piece: &Piece| matches!(piece, Piece::Word(word) if word.contains('.'));
        self.pieces.iter().any(has_point) || self.root.has_fractions(&Name::is_fraction)
    }
}
