//! The questions. Each gathers the offers that can answer it, and has the chooser run them.

mod custom;
mod endings;
mod flows;
mod formula;
mod lengths;
mod list;
pub(super) mod odds;
mod positions;
mod stages;

pub use self::endings::LastPosition;
pub use self::formula::{Formulas, OddsFormulas, formula};
pub use self::lengths::{LengthOptions, Round, RoundOdds, lengths};
pub use self::positions::Positions;
