//! The functions by name, and those of one number. What they do to fractions is in `arithmetic`.

use super::arithmetic::{invalid, unary};
use super::evaluate::Outcome;
use super::formula::UNFIT;
use super::{Binary, Fault};
use crate::number::arithmetic::is_prime;

use crate::number::value::Value;

#[derive(Clone, Copy)]
pub enum Function {
    OfOne(Unary),
    OfTwo(Binary),
}

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("gcd", Function::OfTwo(Binary::Gcd)),
    ("lcm", Function::OfTwo(Binary::Lcm)),
    ("min", Function::OfTwo(Binary::Min)),
    ("max", Function::OfTwo(Binary::Max)),
    ("abs", Function::OfOne(Unary::Abs)),
    ("floor", Function::OfOne(Unary::Floor)),
    ("ceil", Function::OfOne(Unary::Ceil)),
    ("sqrt", Function::OfOne(Unary::Sqrt)),
    ("log", Function::OfOne(Unary::Log)),
    ("exp", Function::OfOne(Unary::Exp)),
    ("divides", Function::OfTwo(Binary::Divides)),
    ("is_prime", Function::OfOne(Unary::IsPrime)),
    ("binomial", Function::OfTwo(Binary::Binomial)),
    ("factorial", Function::OfOne(Unary::Factorial)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Abs,
    Floor,
    Ceil,
    Sqrt,
    Log,
    Exp,
    IsPrime,
    Factorial,
}

/// What a function makes of a fraction. Those that give the first two are continuous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Fraction,
    Real,
    Whole,
    Truth,
}

impl Unary {
    pub fn gives(self) -> Gives {
        match self {
            Self::Negate | Self::Abs => Gives::Fraction,
            Self::Sqrt | Self::Log | Self::Exp => Gives::Real,
            Self::Floor | Self::Ceil | Self::Factorial => Gives::Whole,
            Self::IsPrime => Gives::Truth,
        }
    }

    /// The exact result on a number, or proven bounds with `bits` of precision.
    pub fn apply(self, value: Value, bits: usize) -> Outcome {
        if let Value::Small(x) = value
            && let Some(result) = self.on_word(x)
        {
            let is_truth = self.gives() == Gives::Truth;
            return Ok(if is_truth { Value::Truth(result == 1) } else { Value::Small(result) });
        }
        match (value, self) {
            (Value::Infinite, Self::Abs | Self::Floor | Self::Ceil) => Ok(Value::Infinite),
            (Value::Infinite, Self::Sqrt | Self::Log | Self::Exp) => Ok(Value::Infinite),
            (Value::Infinite, _) => Err(Fault::Undefined),
            (Value::Formula(formula), Self::Negate) => Ok(formula.negated().into()),
            (Value::Formula(_), _) => Err(invalid(UNFIT)),
            (value, _) => unary(self, &value.with_rational_ends(), bits),
        }
    }

    /// The result on a machine word, if it is surely one too. A truth is 1 or 0. This is only a
    /// short cut, which makes rules quick.
    #[inline]
    pub fn on_word(self, x: i64) -> Option<i64> {
        match self {
            Self::Negate => x.checked_neg(),
            Self::Abs => x.checked_abs(),
            Self::Floor | Self::Ceil => Some(x),
            Self::IsPrime => Some(is_prime(x.max(0) as u64).into()),
            Self::Sqrt | Self::Log | Self::Exp | Self::Factorial => None,
        }
    }
}
