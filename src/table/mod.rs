//! An answer as plain data: typed rows, what each column is, a description and notes.
//!
//! A table holds all that is needed to show it or to store it, and nothing of the engine.

mod cell;
mod column;
mod description;
mod digits;
mod note;
mod rows;
mod stored;

pub(crate) use self::cell::{Cell, Style};
pub use self::column::Column;
pub(crate) use self::column::{ColumnType, Role, Title};
pub use self::description::FormulaGroup;
pub(crate) use self::description::{Description, Phrase, WIDTH, paragraph};
pub(crate) use self::digits::{Digits, Effort, MAX_PLACES, Medium};
pub use self::note::Note;
pub use self::rows::Rows;
pub(crate) use self::rows::{Finder, enough};
pub use self::stored::{restore, store};
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;
use crate::number::value::Value;

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// Undefined, or not computed.
    Null,
    /// True or false.
    Truth(bool),
    /// A count, a number of chips or the like. One that is too large for this is a `Fraction`.
    Whole(i128),
    /// An exact number in a column of fractions, such as `p` or `alice_exact`.
    Fraction(Fraction),
    /// A decimal such as `alice`: the best double, and two between which the number lies.
    Real(Estimate),
    /// A name such as a method's, or a formula.
    Text(String),
    /// A list of numbers or of truths.
    List(Vec<Entry>),
}

impl Entry {
    /// The number as a double, if it is a number.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(*number as f64),
            Self::Fraction(fraction) => Some(fraction.to_f64()),
            Self::Real(estimate) => Some(estimate.value),
            Self::Null | Self::Truth(_) | Self::Text(_) | Self::List(_) => None,
        }
    }

    fn in_column(value: &Value, column: &Column) -> Self {
        let kind = if column.role == Role::Twofold { ColumnType::Fraction } else { column.kind };
        Self::of(value, kind)
    }

    fn of(value: &Value, kind: ColumnType) -> Self {
        let is_count = matches!(kind, ColumnType::Whole | ColumnType::Rational);
        let entry = |entry| Self::of(entry, ColumnType::Rational);
        match value {
            Value::Null | Value::Infinite => Self::Null,
            Value::Small(number) if is_count => Self::Whole((*number).into()),
            Value::Small(_) => Self::of(&value.clone().with_rational_ends(), kind),
            Value::Truth(truth) => Self::Truth(*truth),
            Value::List(entries) => Self::List(entries.iter().map(entry).collect()),
            Value::Text(text) => Self::Text(text.clone()),
            Value::Formula(formula) => Self::Text(formula.to_string()),
            Value::Bounded(bounds) => Self::Real(*bounds),
            Value::Exact(number) if is_count && number.is_int() => {
                let fraction = |_| Self::Fraction(Fraction(number.clone()));
                i128::try_from(number.numerator()).map_or_else(fraction, Self::Whole)
            }
            Value::Exact(exact) if kind.is_fractional() => Self::Fraction(Fraction(exact.clone())),
            _ => value.bounds().map_or(Self::Null, Self::Real),
        }
    }
}

/// A row of a [`Table`] or of [`Rows`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    columns: &'a [Column],
    values: &'a [Value],
}

impl<'a> Row<'a> {
    /// The entry in the column of this name, if there is such a column.
    pub fn get(&self, name: &str) -> Option<Entry> {
        let place = self.columns.iter().position(|column| column.name == name)?;
        Some(Entry::in_column(&self.values[place], &self.columns[place]))
    }

    /// The entries, in the order of the columns.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.values.iter().zip(self.columns).map(|(value, column)| Entry::in_column(value, column))
    }
}

/// A whole answer. [`report::write`](crate::report::write) writes it in any format.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) values: Vec<Vec<Value>>,
    pub(crate) is_record: bool,
    pub(crate) passed: bool,
    pub(crate) notes: Vec<Note>,
    /// The decimal places that were asked for.
    pub(crate) places: Option<usize>,
    /// The seed, if it was drawn.
    pub drawn_seed: Option<u64>,
    pub(crate) description: Description,
}

impl Table {
    pub(crate) fn new(columns: Vec<Column>, values: Vec<Vec<Value>>) -> Self {
        Self { columns, values, passed: true, ..Self::default() }
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no rows, as in one shard of a small table.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// A row, counted from 0.
    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        self.values.get(index).map(|values| Row { columns: &self.columns, values })
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.values.iter().map(|values| Row { columns: &self.columns, values })
    }

    /// The table with just those of its rows that lie in `range`, and without its text in words.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        let values = self.values.iter().take(range.end).skip(range.start).cloned().collect();
        let description =
            Description { caption: self.description.caption.clone(), ..Description::default() };
        let (columns, notes) = (self.columns.clone(), self.notes.clone());
        Self { columns, values, notes, description, is_record: false, ..*self }
    }

    /// Whether the answer is by its nature one row, as that of `solve` is.
    pub fn is_record(&self) -> bool {
        self.is_record
    }

    /// False if `compare` disagrees, or if `verify` found a counterexample.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// What the person who asked should also be told.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The formulas that `formula` found, row by row.
    pub fn formulas(&self) -> &[FormulaGroup] {
        &self.description.formulas
    }
}
