//! Who wins in which round.

use dashu_ratio::RBig;

use super::double::UNDERFLOW;
use super::exact::{self, rounds::Rounds};
use super::front::{Leaps, Race, cost};
use crate::error::{Error, Result};
use crate::estimate::Estimate;
use crate::fraction::Fraction;
use crate::game::{FinishLine, Game, Player};
use crate::progress::duration_in_words;

const MAX_ROUNDS: u64 = 100_000_000;
/// Rounds that the front plays at a time.
const STRETCH: u64 = 256;
/// Measured time to reduce two fractions, for each square of their bits.
const SECONDS_A_SQUARE_BIT: f64 = 2e-12;
/// Fractions that take no longer than this are given without being asked for.
const SMALL_SECONDS: f64 = 0.5;

/// How to compute [`lengths`]. The default is exact when that is cheap, and bounds otherwise.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LengthOptions {
    exact: bool,
}

impl LengthOptions {
    /// Gives fractions, or refuses if they would take over an hour.
    pub fn exact(self) -> Self {
        Self { exact: true }
    }
}

/// The chances of a win in just one round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// The round, from 1.
    pub round: u64,
    /// The chance that Alice wins in it, with proven bounds.
    pub alice: Estimate,
    /// The chance that Bob wins in it, with proven bounds.
    pub bob: Estimate,
    /// Alice's chance as a fraction, if it was computed.
    pub alice_exact: Option<Fraction>,
    /// Bob's chance as a fraction, if it was computed.
    pub bob_exact: Option<Fraction>,
}

/// The chance that each player wins in each round from 1 to `up_to`, computed as it is read.
///
/// ```
/// use chipgame::{Game, LengthOptions, lengths};
///
/// let rounds = lengths(&Game::new(1, 2, 4, 4)?, 3, &LengthOptions::default())?;
/// let ends: Vec<f64> = rounds.map(|round| round.alice.value + round.bob.value).collect();
/// assert_eq!(ends, [0.0, 0.5, 0.5]);
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn lengths(
    game: &Game,
    up_to: u64,
    options: &LengthOptions,
) -> Result<impl Iterator<Item = Round> + Send + use<>> {
    if !(1..=MAX_ROUNDS).contains(&up_to) {
        return Err(Error::invalid("--up-to must be from 1 to 10^8"));
    }
    let rounds = up_to as f64;
    let reducing =
        rounds * (rounds * exact::bits_a_round(game)).powi(2) * SECONDS_A_SQUARE_BIT / 3.0;
    let exact_seconds = exact::rounds::seconds(game, rounds) + reducing;
    let exact = options.exact || exact_seconds <= SMALL_SECONDS;
    let width = |period: u64| (25.0 * rounds.sqrt()).min(period as f64);
    let float_seconds = game.walks().iter().map(|w| cost::of_rounds(rounds, width(w.period))).sum();
    let seconds = if exact { exact_seconds } else { float_seconds };
    if seconds > super::MAX_SECONDS {
        let remedy = if exact { "lower --up-to, or leave out --exact" } else { "lower --up-to" };
        let time = duration_in_words(seconds);
        return Err(Error::too_large(format!("these rounds would take {time}; {remedy}")));
    }
    let all: Box<dyn Iterator<Item = Round> + Send> =
        if exact { Box::new(exactly(game)) } else { Box::new(with_bounds(game)) };
    Ok(all.take(up_to as usize))
}

fn exactly(game: &Game) -> impl Iterator<Item = Round> + use<> {
    let mut rounds = Rounds::new(game);
    (1..).map(move |round| {
        let won = rounds.play();
        let won = won.map(|top| Fraction(RBig::from_parts(top.into(), rounds.denominator.clone())));
        let [alice, bob] = won.each_ref().map(Estimate::of);
        let [alice_exact, bob_exact] = won.map(Some);
        Round { round, alice, bob, alice_exact, bob_exact }
    })
}

/// Plain rounds of the front, whose errors are relative, with next to nothing trimmed.
fn with_bounds(game: &Game) -> impl Iterator<Item = Round> + use<> {
    let mut race = Race::new(game, Leaps::Never);
    let finishes = game.walks().into_iter().flat_map(|walk| walk.finishes);
    let mut lines: Vec<(bool, FinishLine)> =
        finishes.map(|finish| (game.has_winning_position(finish.player), finish.line())).collect();
    (0..).step_by(STRETCH as usize).flat_map(move |before: u64| {
        race.advance(
            before + STRETCH,
            UNDERFLOW * (before + STRETCH) as f64 / MAX_ROUNDS as f64 / 2.0,
        );
        let mut won = [[0.0; 2]; STRETCH as usize];
        for win in race.wins() {
            won[(win.round - before - 1) as usize][win.player as usize] = win.mass;
        }
        let error = race.relative_error();
        let rounds = (before + 1..).zip(won).map(|(round, won)| {
            let [alice, bob] = [Player::Alice, Player::Bob].map(|player| {
                let ((hopeful, line), mass) = (&mut lines[player as usize], won[player as usize]);
                let possible = line.next_round(0..round + 1).next().is_some() && *hopeful;
                match possible {
                    true => Estimate::around(mass, mass * error + 2.0 * UNDERFLOW),
                    false => Estimate::certain(0.0),
                }
            });
            Round { round, alice, bob, alice_exact: None, bob_exact: None }
        });
        rounds.collect::<Vec<_>>()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::START;
    use crate::testing::{random_games, small_games};

    #[test]
    fn fractions_match_every_sequence_of_tosses() {
        for game in small_games(6, &["1/3"]) {
            let mut in_play = vec![(START, RBig::ONE)];
            for round in exactly(&game).take(5) {
                let mut won = [RBig::ZERO, RBig::ZERO];
                for (position, chance) in std::mem::take(&mut in_play) {
                    for step in game.moves() {
                        let tosses = step.heads + step.tails;
                        let chance =
                            &chance * RBig::from(1 << step.tails) / RBig::from(3u32.pow(tosses));
                        match game.winner(game.after(position, step)) {
                            Some(player) => won[player as usize] += chance,
                            None => in_play.push((game.after(position, step), chance)),
                        }
                    }
                }
                assert_eq!(
                    [round.alice_exact.unwrap().0, round.bob_exact.unwrap().0],
                    won,
                    "{game}"
                );
            }
        }
    }

    #[test]
    fn bounds_hold_the_fractions_to_twelve_digits() {
        for game in random_games(4, 200, &["1/2", "1/3", "0.99"]).take(60) {
            for (exact, bounded) in exactly(&game).zip(with_bounds(&game)).take(300) {
                for (truth, bounds) in [(exact.alice, bounded.alice), (exact.bob, bounded.bob)] {
                    assert!(bounds.contains(truth.lower) && bounds.contains(truth.upper), "{game}");
                    assert!(bounds.width() <= 1e-12 * truth.value + 1e-249, "{game}");
                }
            }
        }
    }
}
