//! What a table knows of each of its columns.

use dashu_ratio::RBig;
use strum::{Display, EnumString};

use crate::lexer::Piece;

/// A column of a [`Table`](super::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) title: Title,
    pub(crate) kind: ColumnType,
    pub(crate) role: Role,
}

/// A column's heading in a paper.
#[derive(Clone, Debug, PartialEq)]
pub enum Title {
    Words(String),
    /// The name that the user gave.
    Given,
    Math(Vec<Piece>),
    /// A value, written as one of this type is.
    Number(RBig, ColumnType),
}

/// How the values of a column are written. Stored tables hold these names, so none may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ColumnType {
    /// A whole number, or else a decimal.
    Whole,
    /// A whole number, or else a fraction.
    Rational,
    Fraction,
    /// A fraction that was typed as a decimal, or as a percentage, and is shown so on a page.
    Typed,
    Percentage,
    Decimal,
    /// A decimal that is never rounded, such as a confidence that the user gave.
    #[strum(serialize = "setting")]
    Unrounded,
    /// A decimal of which floating point shows at most nine significant digits.
    Mean,
    /// Proven bounds are rounded outwards, so that they stay proven.
    #[strum(serialize = "lower")]
    LowerBound,
    #[strum(serialize = "upper")]
    UpperBound,
    Truth,
    Text,
    Formula,
    /// A list of whole numbers or else decimals, and one of truths.
    Numbers,
    Truths,
}

/// Why a column is there, which tells a writer what it may do with it. These names are stored too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// It is always written as it is.
    Result,
    /// Nobody asked for its numbers as fractions, so decimals will do.
    Approximable,
    /// The same for a parameter that was not asked for. A caption can say it if it is constant.
    Parameter,
    /// The fractions of another column, which nobody asked for.
    Extra,
    /// The mean of a quantity. JSON has its double, and its fraction as a column of its own.
    Twofold,
}

impl ColumnType {
    /// Whether an exact number that is not whole is written as a fraction.
    pub fn is_fractional(self) -> bool {
        matches!(self, Self::Fraction | Self::Rational) || self.is_typed()
    }

    pub fn is_typed(self) -> bool {
        matches!(self, Self::Typed | Self::Percentage)
    }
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

    /// A title of one letter is a variable.
    pub(crate) fn new(name: impl Into<String>, title: impl Into<String>, kind: ColumnType) -> Self {
        let title = match title.into() {
            letter if letter.len() == 1 => Title::Math(vec![Piece::Word(letter)]),
            words => Title::Words(words),
        };
        Self { name: name.into(), title, kind, role: Role::Result }
    }

    /// A column whose heading is one of the user's names.
    pub(crate) fn of_variable(name: &str, kind: ColumnType) -> Self {
        Self { title: Title::Math(vec![Piece::Word(name.into())]), ..Self::new(name, name, kind) }
    }

    /// The column that has this one's values as fractions.
    pub(crate) fn exact(&self) -> Self {
        let (name, title) = (format!("{}_exact", self.name), format!("{}, exact", self.title()));
        Self::new(name, title, ColumnType::Fraction)
    }
}
