//! The refusals that several parts of the solver share.

use super::method::Method;
use crate::error::Error;
use crate::progress::duration_in_words;

pub fn slow_fractions(seconds: f64) -> Error {
    let time = duration_in_words(seconds);
    Error::too_large(format!(
        "the fractions of this game would take {time}; leave out `exact` for proven bounds"
    ))
}

pub fn too_much_memory() -> Error {
    Error::too_large(
        "the fractions of this game would take too much memory; leave out `exact` for proven \
         bounds",
    )
}

/// `needs` is such as "a formula needs".
pub fn unclosed(needs: &str, most: usize) -> Error {
    Error::too_large(format!(
        "{needs} all the positions, and these rules have more than {most}, perhaps endlessly \
         many; choose smaller parameters, or 'solve' without `exact` for proven bounds"
    ))
}

pub fn too_many_rows() -> Error {
    Error::too_large(
        "this lists up to 10 million positions of all players together, with 4 million joint \
         moves and 10^9 moves in all, and this game has more or lasts too long; choose smaller \
         targets, smaller dice or fewer players",
    )
}

/// What to say if a method was asked for and has no candidate.
pub fn unsuited(method: Method) -> Error {
    let why = match method {
        Method::Exact => "holds 12 million positions, and this game has more",
        Method::Dense => {
            "holds up to 5 million positions in a thin or flat chain, and this game has more \
                 or lasts too long"
        }
        Method::Front => "is for dice, and for joint moves that lie on a line, and these do not",
        Method::Eliminate => "is for small or thin chains, and this is none",
        Method::Iterate => {
            "is for chains of up to 30 million positions that end soon enough, and this is none"
        }
        Method::Cycles => {
            "is for games like those with the paper's rules, with few rare tosses and short \
                 cycles, and this is none"
        }
        Method::Laps => {
            "is for games of multiples with one coin or one player, and a lap that fits in \
                 memory, and this is none"
        }
        Method::Waves => {
            "is for independent players with short steps and little drift towards the goal, \
                 and these are not"
        }
    };
    Error::too_large(format!("`method={method}` {why}; leave `method` out"))
}
