//! Expressions and dice.

pub mod number;
pub mod value;
