//! Exact and bounded numbers, and their decimal digits.

pub mod arithmetic;
pub mod decimal;
pub mod estimate;
pub mod exact;
pub mod formula;
pub mod fraction;
pub mod polynomial;
pub mod real;
pub mod shortest;
pub mod terms;
pub mod value;
