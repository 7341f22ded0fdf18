//! Questions about many games: fields, expressions, ranges and claims.

pub mod claim;
pub mod column;
pub mod expression;
pub mod facts;
pub mod field;
mod ordered;
pub mod range;
pub mod sweep;
pub mod value;
