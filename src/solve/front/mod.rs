//! The front: the distribution of play, pushed forward in time.
//!
//! After `t` rounds the position depends only on the number of tails, so the distribution is one
//! vector, about `sqrt(t)` wide. Mass that has won is a lower bound. Mass that is still in play or
//! was trimmed may go to either player. docs/methods.md derives the error terms.
//! Time: `n^1.5` round by round, and about `n^1.1` with leaps. Memory: `sqrt(n)`.

mod binomial;
pub mod cost;
mod kernels;
mod leap;
mod race;
mod window;

use std::time::Instant;

pub use self::race::Race;
use super::bounds::{Aim, Bounds};
use super::double::{Double, ROUNDING, UNDERFLOW};
use super::horizon::Horizon;
use super::solution::Method;
use crate::error::Result;
use crate::estimate::Estimate;
use crate::game::{Game, Player};
use crate::progress::Progress;

/// A stretch of rounds is at most this share of those before it, which bounds the overshoot.
const STRETCH_SHARE: u64 = 16;
const SHORTEST_STRETCH: u64 = 32;
/// Stretches stay near this modelled time, so that a deadline is noticed.
const STRETCH_SECONDS: f64 = 0.05;
/// Wins are added up in plain doubles this many at a time, which is four times as fast as pairs.
const WINS_A_SUM: usize = 12;
/// What a sharp run leaves undecided, relative to the smaller chance.
const SHARP: f64 = 1e-15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaps {
    Never,
    WhereFaster,
    /// Even where it is slower, so that tests can check leaps against exact fractions.
    #[cfg_attr(not(test), allow(dead_code))]
    Always,
}

/// When to give up and return the bounds so far.
#[derive(Clone, Copy, Debug)]
pub enum Patience {
    Until(Instant),
    ModelledSeconds(f64),
}

pub struct Front<'a> {
    pub game: &'a Game,
    pub horizon: &'a Horizon,
    pub aim: &'a Aim,
    pub progress: &'a Progress,
}

impl Front<'_> {
    /// The bounds, and whether the front ran to its end.
    pub fn run(&self, leaps: Leaps, patience: Patience) -> Result<(Bounds, bool)> {
        let Horizon { longest, rounds: expected } = *self.horizon;
        let (mut race, mut tally) = (Race::new(self.game, leaps), Tally::default());
        let (mut stretch, mut may_trim) = (SHORTEST_STRETCH, 0.0);
        loop {
            let seconds_before = race.seconds();
            race.advance(race.round + stretch, may_trim);
            tally.add(&race, longest);

            let round = race.round as f64;
            let mean = tally.rounds.high + round * race.in_play();
            let enough = self.undecided(&tally, leaps, mean, longest) / 2.0;
            let finished = race.in_play() <= enough;
            let impatient = match patience {
                Patience::Until(deadline) => Instant::now() >= deadline,
                Patience::ModelledSeconds(seconds) => race.seconds() >= seconds,
            };
            if finished || impatient {
                return Ok((tally.bounds(self, &race), finished));
            }
            self.progress.report((round / expected).max(race.in_play().ln() / enough.ln()))?;

            // The allowance grows towards its limit, however far the estimate of rounds is off.
            let limit = self.undecided(&tally, leaps, mean, longest + round.max(expected)) / 2.0;
            may_trim = limit * round / (round + expected / 4.0);
            let affordable = stretch as f64 * STRETCH_SECONDS / (race.seconds() - seconds_before);
            let longest_stretch = (affordable as u64).min(cost::LONGEST_LEAP).min(2 * stretch);
            stretch = (race.round / STRETCH_SHARE).min(longest_stretch).max(SHORTEST_STRETCH);
        }
    }

    fn undecided(&self, tally: &Tally, leaps: Leaps, mean: f64, longest: f64) -> f64 {
        let usual = self.aim.undecided(mean, longest);
        if !self.aim.sharp {
            return usual;
        }
        // Leaps make absolute errors, so only plain rounds can resolve a tiny chance.
        let hopeful = [Player::Alice, Player::Bob].into_iter();
        let hopeful =
            hopeful.filter(|&p| leaps == Leaps::Never && self.game.has_winning_position(p));
        let smaller = hopeful.map(|player| tally.won[player as usize].high).fold(1.0, f64::min);
        usual.min(SHARP * smaller.max(UNDERFLOW) * mean / longest)
    }
}

/// The games that have ended, with a running bound on each kind of error.
#[derive(Default)]
struct Tally {
    won: [Double; 2],
    won_error: [f64; 2],
    rounds: Double,
    rounds_error: f64,
    /// The race's noise and trimmed mass, and the most that they can add to the mean.
    doubtful: f64,
    doubtful_rounds: f64,
}

impl Tally {
    fn add(&mut self, race: &Race, longest: f64) {
        let (mut won, mut rounds) = ([Double::ZERO; 2], Double::ZERO);
        for wins in race.wins().chunks(WINS_A_SUM) {
            let (mut masses, mut weighted) = ([0.0; 2], 0.0);
            for win in wins {
                masses[win.player as usize] += win.mass;
                weighted += win.mass * win.round as f64;
            }
            won = [won[0] + masses[0].into(), won[1] + masses[1].into()];
            rounds += weighted.into();
        }
        let error = race.relative_error() + WINS_A_SUM as f64 * ROUNDING;
        for (player, won) in won.into_iter().enumerate() {
            self.won[player] += won;
            self.won_error[player] += error * won.high.abs();
        }
        self.rounds += rounds;
        self.rounds_error += error * rounds.high.abs();
        let doubtful = race.noise() + race.trimmed();
        self.doubtful_rounds += (doubtful - self.doubtful) * (race.round as f64 + longest);
        self.doubtful = doubtful;
    }

    fn bounds(&self, front: &Front, race: &Race) -> Bounds {
        // The margin covers the sum of the mass in play and the roundings in the error terms.
        let margin = 1.001 * (1.0 + race.relative_error()).powi(2);
        let (noise, in_play) = (race.noise() * margin, race.in_play());
        let undecided = in_play + race.trimmed();
        let decided = (self.won[0].high + self.won[1].high).max(UNDERFLOW);
        let odds = [0, 1].map(|player| {
            let (won, error) = (self.won[player].high, self.won_error[player] + noise);
            let share = if won > 0.0 { won / decided } else { 0.5 };
            Estimate::between(
                won - error,
                won + share * undecided,
                won + (error + undecided * margin),
            )
        });

        let (round, ended, longest) = (race.round as f64, self.rounds.high, front.horizon.longest);
        let doubt = self.doubtful_rounds * margin;
        let (error, so_far) = (self.rounds_error + doubt, round * in_play);
        let further = (in_play + UNDERFLOW) * longest * margin;
        let rounds = Estimate::between(
            ended + (so_far / margin - error),
            ended + so_far + in_play * ended.min(longest),
            ended + (so_far * margin + further + error),
        );
        // Past 10^8 rounds the worst case of rounding exceeds the aim, and the bounds say so.
        let mean_is_settled = doubt + further <= front.aim.mean_error() * rounds.lower;
        Bounds { mean_is_settled, ..Bounds::new(front.game, Method::Front, odds, rounds) }
    }
}
