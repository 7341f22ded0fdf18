//! The words in which the solver says no.

use super::method::Method;
use crate::error::Error;
use crate::progress::duration_in_words;

pub fn slow_fractions(seconds: f64) -> Error {
    Error::too_large(format!(
        "the fractions of this game would take {}; leave out `exact` for proven bounds",
        duration_in_words(seconds)
    ))
}

pub fn too_much_memory() -> Error {
    Error::too_large(
        "the fractions of this game would take too much memory; leave out `exact` for proven \
         bounds",
    )
}

pub fn irrational() -> Error {
    Error::invalid(
        "this game has endlessly many positions, and such odds are irrational in general; leave \
         out `exact` for proven bounds, or give a `floor`",
    )
}

/// `needs` is such as "a formula needs".
pub fn unclosed(needs: &str, most: usize) -> Error {
    Error::too_large(format!(
        "{needs} all the positions, and these rules have more than {most}, perhaps endlessly \
         many; choose smaller parameters, or 'solve' without `exact` for proven bounds"
    ))
}

pub fn too_slow(seconds: f64, remedy: &str) -> Error {
    let time = if seconds.is_finite() { duration_in_words(seconds) } else { "too long".into() };
    Error::too_large(format!(
        "solving this game would take {time}; {remedy}, or give `time-limit` in seconds to work \
         that long and get the bounds so far"
    ))
}

/// No method can take the game, however long it is given.
pub fn no_method() -> Error {
    Error::too_large(
        "joint moves like these are solved on up to 30 million positions, with 10^9 moves in all, \
         and this game has more or lasts too long; choose smaller targets, or use 'simulate'",
    )
}

pub fn too_many_rows() -> Error {
    Error::too_large(
        "this lists up to 10 million positions of all players together, with 4 million joint \
         moves and 10^9 moves in all, and this game has more or lasts too long; choose smaller \
         targets, smaller dice or fewer players",
    )
}

pub fn below_rounding(width: f64) -> Error {
    Error::imprecise(format!(
        "`tolerance` is below what rounding permits here, which is about {:.0e}; raise it, or use \
         `exact` if the positions are finite",
        2.0 * width
    ))
}

pub fn untrusted(method: Method) -> Error {
    Error::imprecise(format!(
        "`method={method}` cannot be trusted on this game, where rare and very long games matter; \
         leave `method` out, or use `exact`"
    ))
}

pub fn unsuited(method: Method) -> Error {
    Error::too_large(format!("`method={method}` {}; leave `method` out", method.why_unsuited()))
}
