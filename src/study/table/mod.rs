//! Answers: typed rows, held in a table or streamed as they are found.

pub mod column;
pub mod story;

use std::fmt;
use std::ops::ControlFlow;

use self::column::Column;
use self::story::Story;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::value::Value;
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;
use crate::solve::Formula;
use crate::study::facts::field::Shape;
use crate::study::request::Note;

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
}

impl Entry {
    /// The number as a double, if it is a number.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(*number as f64),
            Self::Fraction(fraction) => Some(fraction.to_f64()),
            Self::Real(estimate) => Some(estimate.value),
            Self::Null | Self::Truth(_) | Self::Text(_) => None,
        }
    }

    fn of(value: &Value, shape: Shape) -> Self {
        let around = |number: &_| Estimate::of(&Fraction(Clone::clone(number)));
        match (value, shape) {
            (Value::Null | Value::Infinite, _) => Self::Null,
            (Value::Small(number), Shape::Whole | Shape::Rational) => Self::Whole((*number).into()),
            (Value::Small(_), _) => Self::of(&value.clone().in_fractions(), shape),
            (Value::Truth(truth), _) => Self::Truth(*truth),
            (Value::Text(text), _) => Self::Text(text.clone()),
            (Value::Bounded(bounds), _) => Self::Real(*bounds),
            (Value::Between(interval), _) => {
                let (lower, upper) = (around(&interval.lower).lower, around(&interval.upper).upper);
                interval
                    .estimate
                    .map_or(Self::Null, |value| Self::Real(Estimate { value, lower, upper }))
            }
            (Value::Exact(number), Shape::Whole | Shape::Rational) if number.is_int() => {
                let fraction = |_| Self::Fraction(Fraction(number.clone()));
                i128::try_from(number.numerator()).map_or_else(fraction, Self::Whole)
            }
            (
                Value::Exact(number),
                Shape::Fraction | Shape::Rational | Shape::Typed | Shape::Percentage,
            ) => Self::Fraction(Fraction(number.clone())),
            (Value::Exact(number), _) => Self::Real(around(number)),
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
        Some(Entry::of(&self.values[place], self.columns[place].shape))
    }

    /// The entries, in the order of the columns.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.values.iter().zip(self.columns).map(|(value, column)| Entry::of(value, column.shape))
    }
}

/// A whole answer. [`report::write`](crate::report::write) writes it in any format.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) values: Vec<Vec<Value>>,
    pub(crate) is_record: bool,
    pub(crate) passed: bool,
    pub(crate) notes: Vec<Note>,
    /// The decimal places that were asked for.
    pub(crate) places: Option<usize>,
    /// What the rows are about, for a caption.
    pub(crate) about: String,
    /// The seed, if it was drawn and the rows do not show it.
    pub(crate) drawn_seed: Option<u64>,
    pub(crate) story: Story,
}

impl Table {
    pub(crate) fn new(columns: Vec<Column>, values: Vec<Vec<Value>>) -> Self {
        let (notes, about, story) = (Vec::new(), String::new(), Story::Rows);
        let (places, drawn_seed) = (None, None);
        Self {
            columns,
            values,
            is_record: false,
            passed: true,
            notes,
            places,
            about,
            drawn_seed,
            story,
        }
    }

    pub(crate) fn record(columns: Vec<Column>, values: Vec<Value>) -> Self {
        Self { is_record: true, ..Self::new(columns, vec![values]) }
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
        let Self { passed, places, drawn_seed, .. } = *self;
        let (notes, about) = (self.notes.clone(), self.about.clone());
        Self { passed, notes, places, about, drawn_seed, ..Self::new(self.columns.clone(), values) }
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

    /// The formulas that `formula` found, row by row, each with its name such as `alice`.
    pub fn formulas(&self) -> impl Iterator<Item = (&str, &Formula)> {
        let groups =
            if let Story::Formulas { groups, .. } = &self.story { &groups[..] } else { &[] };
        groups.iter().flat_map(|(_, formulas)| formulas).map(|(name, f)| (name.as_str(), f))
    }
}

/// Takes each row, and `None` whenever the next may be a while in coming.
pub type Deliver<'a> = dyn FnMut(Option<Vec<Value>>) -> Result<()> + 'a;
/// Finds rows, and returns the notes that arose on the way.
type Finder = Box<dyn FnOnce(&mut Deliver) -> Result<Vec<Note>> + Send>;

/// An answer whose rows may have yet to be found, so that a long one needs little memory.
#[must_use]
pub struct Rows {
    /// The columns, and any rows that are known.
    pub(crate) table: Table,
    pub(crate) most_rows: Option<u64>,
    pub(crate) finder: Option<Finder>,
}

impl Rows {
    pub(crate) fn streamed(
        table: Table,
        most_rows: Option<u64>,
        finder: impl FnOnce(&mut Deliver) -> Result<Vec<Note>> + Send + 'static,
    ) -> Self {
        Self { table, most_rows, finder: Some(Box::new(finder)) }
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.table.columns
    }

    /// As [`Table::passed`]. A check is always complete before its rows are given.
    pub fn passed(&self) -> bool {
        self.table.passed
    }

    /// Gives each row to `take` as it is found, until that breaks off. Returns the notes.
    pub fn for_each(self, mut take: impl FnMut(Row) -> ControlFlow<()>) -> Result<Vec<Note>> {
        let (columns, notes) = (self.table.columns.clone(), self.table.notes.clone());
        let mut is_enough = false;
        let outcome = self.deliver(&mut |values| {
            is_enough =
                values.is_some_and(|v| take(Row { columns: &columns, values: &v }).is_break());
            if is_enough { Err(enough()) } else { Ok(()) }
        });
        if is_enough { Ok(notes) } else { outcome }
    }

    /// Finds all the rows.
    pub fn into_table(self) -> Result<Table> {
        let Self { mut table, finder, .. } = self;
        if let Some(finder) = finder {
            let notes = finder(&mut |values| {
                table.values.extend(values);
                Ok(())
            })?;
            table.notes.extend(notes);
        }
        Ok(table)
    }

    /// The same rows with just the columns in these places.
    pub(crate) fn with_only(self, places: Vec<usize>) -> Self {
        let Self { mut table, most_rows, finder } = self;
        table.columns = places.iter().map(|&place| table.columns[place].clone()).collect();
        let pick = move |values: Vec<Value>| places.iter().map(|&k| values[k].clone()).collect();
        table.values = table.values.into_iter().map(&pick).collect();
        let finder = finder.map(|finder| -> Finder {
            Box::new(move |deliver| finder(&mut |values| deliver(values.map(&pick))))
        });
        Self { table, most_rows, finder }
    }

    pub(crate) fn deliver(self, deliver: &mut Deliver) -> Result<Vec<Note>> {
        let Self { table: Table { values, mut notes, .. }, finder, .. } = self;
        values.into_iter().try_for_each(|values| deliver(Some(values)))?;
        notes.extend(finder.map(|finder| finder(deliver)).transpose()?.into_iter().flatten());
        Ok(notes)
    }
}

impl From<Table> for Rows {
    fn from(table: Table) -> Self {
        Self { most_rows: Some(table.len() as u64), table, finder: None }
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").field("columns", &self.table.columns).finish_non_exhaustive()
    }
}

/// Stops the finding of rows, for a reason that the caller keeps.
pub fn enough() -> Error {
    Error::new(ErrorKind::Cancelled, "no more rows are wanted")
}
