//! Exact fractions. No step rounds, and no fraction is guessed.

mod lift;
mod lu;
pub mod modular;
mod order;
mod reconstruct;
pub mod rounds;
mod sweep;
pub mod system;
mod waiting;

use dashu_ratio::RBig;

use super::solution::Fractions;
use crate::error::{Error, Result};
use crate::game::{Game, Goal, Player};
use crate::progress::{Progress, duration_in_words};

/// A game is small if its fractions have at most this many bits...
const SMALL_BITS: f64 = 50_000.0;
/// ...or, in a race, which has far shorter fractions for its cost, this many.
const SMALL_BITS_OF_RACE: f64 = 5_000.0;

#[derive(Clone, Copy)]
enum Way {
    /// The coin always falls the same way.
    Repeat,
    /// The chain has cycles.
    Lift,
    /// A race in which a round can change nothing.
    Wait,
    /// A race that is over after a known number of rounds.
    Count,
}

impl Way {
    fn of(game: &Game) -> Self {
        let can_stand_still = game.moves().iter().any(|step| step.alice + step.bob == 0);
        match game.goal() {
            _ if game.p().is_certain() => Self::Repeat,
            Goal::Multiple => Self::Lift,
            Goal::AtLeast if can_stand_still => Self::Wait,
            Goal::AtLeast => Self::Count,
        }
    }
}

/// The bits by which one round lengthens a denominator.
pub fn bits_a_round(game: &Game) -> f64 {
    (game.p().denominator() as f64).log2() * f64::from(game.tosses_a_round())
}

/// The fixed size rule by which `solve` is exact without being asked.
pub fn is_small(game: &Game) -> bool {
    match Way::of(game) {
        Way::Repeat => true,
        Way::Lift => game.most_positions() as f64 * bits_a_round(game) <= SMALL_BITS,
        Way::Wait | Way::Count => rounds::of_race(game) * bits_a_round(game) <= SMALL_BITS_OF_RACE,
    }
}

pub fn check_size(game: &Game, allowed_seconds: f64) -> Result<()> {
    let seconds = match Way::of(game) {
        Way::Repeat => 0.0,
        Way::Lift => lift::fewest_seconds(game),
        Way::Wait => waiting::seconds(game),
        Way::Count => rounds::seconds(game, rounds::of_race(game)),
    };
    check_seconds(seconds, allowed_seconds)?;
    match Way::of(game) {
        Way::Lift if game.most_positions() > lift::MAX_POSITIONS => Err(too_much_memory()),
        _ => Ok(()),
    }
}

fn check_seconds(seconds: f64, allowed_seconds: f64) -> Result<()> {
    if seconds <= allowed_seconds {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "the fractions of this game would take {}; leave out --exact for proven bounds",
        duration_in_words(seconds)
    )))
}

fn too_much_memory() -> Error {
    Error::too_large(
        "the fractions of this game would take too much memory; leave out --exact for proven bounds",
    )
}

pub fn solve(game: &Game, allowed_seconds: f64, progress: &Progress) -> Result<Fractions> {
    check_size(game, allowed_seconds)?;
    match Way::of(game) {
        Way::Repeat => {
            let (winner, rounds) = game.outcome_repeating(game.moves()[0]).expect("games end");
            Ok(Fractions::new(RBig::from(u8::from(winner == Player::Alice)), rounds.into()))
        }
        Way::Lift => lift::solve(game, allowed_seconds, progress),
        Way::Wait => waiting::solve(game, progress),
        Way::Count => rounds::solve(game, progress),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::small_games;

    #[test]
    fn the_shortcuts_agree_with_lifting() {
        let quiet = Progress::default();
        for game in small_games(7, &["1/2", "2/7", "1e-9", "0", "1"]) {
            let lifted = lift::solve(&game, 1.0, &quiet).unwrap();
            assert_eq!(solve(&game, 1.0, &quiet).unwrap(), lifted, "{game}");
        }
    }
}
