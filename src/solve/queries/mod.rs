//! The questions. Each gathers the candidates that can answer it, and has the chooser run them.

pub(super) mod driver;
mod endings;
mod flows;
mod formula;
mod lengths;
mod list;
mod moments;
mod positions;
pub(super) mod prepared;
mod stages;

pub use self::endings::LastPosition;
pub use self::formula::{FormulaRows, Formulas, GameInP};
pub use self::lengths::{LengthOptions, Round};
pub use self::moments::{Moments, monomials};
pub use self::positions::Positions;
