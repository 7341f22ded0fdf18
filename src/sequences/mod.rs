//! Conjectures about sequences, and the roots of functions. Nothing here knows a game.
//!
//! | file | job |
//! | --- | --- |
//! | `relation` | a linear relation with polynomial coefficients, on which the next two rest |
//! | `recurrence`, `closed_form` | conjectures about exact terms |
//! | `limit` | an extrapolated limit, with an estimate of its error |
//! | `isolate` | all real roots of a polynomial |
//! | `narrow` | the changes of sign of any function |
//! | `write` | factored polynomials as SymPy reads them |

mod closed_form;
mod isolate;
mod limit;
mod narrow;
mod recurrence;
mod relation;
#[cfg(test)]
mod tests;
mod write;

pub use self::closed_form::ClosedForm;
pub use self::isolate::real_roots;
pub use self::limit::{FEWEST_FOR_LIMIT, Limit};
pub use self::narrow::{Root, Sample, scan};
pub use self::recurrence::Recurrence;
pub use self::relation::{Evidence, SPARE, Terms};
