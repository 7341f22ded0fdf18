//! Exact and bounded numbers, and their decimal digits.

pub mod arithmetic;
pub mod decimal;
pub mod estimate;
pub mod fraction;
pub mod polynomial;
