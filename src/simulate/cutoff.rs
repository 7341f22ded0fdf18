//! When a game that has not ended is given up.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::options::MAX_COUNT;
use crate::error::{Error, Result};
use crate::model::{CoinGame, Model};

/// The least default, and that for games which may never end, of which many reach it. A million
/// games that all last so long take seconds.
const LEAST: u64 = 100_000;
const LEAST_IF_ENDLESS: u64 = 10_000;
/// The default is at least this many typical lengths.
const TYPICAL_LENGTHS: f64 = 100.0;
/// A player who needs longer than this is not waited for: one such game takes an hour.
const HOPELESS_ROUNDS: f64 = 1e11;
/// The lanes hold totals down to minus this, and one step more.
pub const DEEPEST: u64 = 1 << 62;

impl Model {
    /// The rounds after which [`simulate`](Self::simulate) counts a game as unfinished, unless it
    /// is told otherwise.
    ///
    /// There is no such limit for a coin game, or where some player gains in every
    /// round. Otherwise it is a power of ten: at least 100 times the typical length, and at least
    /// 10^5, or 10^4 if the game may never end.
    pub fn default_max_rounds(&self) -> Option<u64> {
        if self.coin.is_some() || self.most_rounds().is_some() {
            return None;
        }
        let finishers = (0..self.players().len()).filter(|&player| self.can_finish(player));
        let quickest = finishers.filter_map(|player| self.typical_rounds(player)).reduce(f64::min);
        let wanted = TYPICAL_LENGTHS * quickest.unwrap_or(0.0);
        let mut limit = if self.may_never_end() { LEAST_IF_ENDLESS } else { LEAST };
        while (limit as f64) < wanted && 10 * limit <= self.longest_playable().min(MAX_COUNT) {
            limit *= 10;
        }
        Some(limit)
    }

    /// The scale of the rounds that a player needs, unless it is astronomical or endless.
    fn typical_rounds(&self, player: usize) -> Option<f64> {
        let (track, draw) = (&self.tracks[player], self.draw_of(player));
        let mean_of = |value: &dyn Fn(i64) -> u64| {
            let terms = draw.steps_of(player).zip(&*draw.weights).map(|(step, w)| w * value(step));
            RBig::from_parts(terms.sum::<UBig>().into(), draw.total.clone()).to_f64().value()
        };
        if let Some(modulus) = track.modulus {
            // A walk round a circle needs at most about the square of its length in moves.
            let moving = mean_of(&|step| (step % modulus != 0).into());
            let lap = modulus as f64 / moving;
            return (lap <= HOPELESS_ROUNDS).then_some(lap * modulus as f64);
        }
        let distance = |from: i64| (track.highest() + 1 - from) as f64;
        let (drift, square) = (draw.drift(player), mean_of(&|step| step.unsigned_abs().pow(2)));
        let pace = drift.to_f64().value();
        // The time to drift to the target, and that after which the drift outweighs the noise.
        let drifting = (pace > 0.0).then(|| distance(track.start) / pace + square / (pace * pace));
        // The time to get there by noise alone. Under a floor, a slight drift down does not matter.
        let span = distance(track.floor.unwrap_or(track.start));
        let is_held_back = drift < RBig::ZERO && (track.floor.is_none() || -pace * span > square);
        let wandering = (!is_held_back).then(|| span * span / square);
        drifting.into_iter().chain(wandering).find(|&rounds| rounds <= HOPELESS_ROUNDS)
    }

    /// The most rounds for which no total can fall out of the lanes.
    fn longest_playable(&self) -> u64 {
        let falling = (0..self.players().len()).filter(|&player| self.lowest[player].is_none());
        let fall =
            falling.map(|player| self.draw_of(player).extremes(player).0.unsigned_abs()).max();
        fall.map_or(u64::MAX, |fall| DEEPEST / fall)
    }

    /// In a coin game only a step of 0, beside a rare one, can keep both players waiting.
    fn waits_too_long(&self, game: &CoinGame) -> bool {
        let needs_too_long = |player: usize| {
            let needed = (self.targets[player] as u64).next_multiple_of(game.b);
            needed as f64 > HOPELESS_ROUNDS * self.draw_of(player).drift(player).to_f64().value()
        };
        game.a == 0 && (0..2).all(needs_too_long)
    }

    /// The limit that is in force, or why the game cannot be played with it.
    pub(super) fn checked_max_rounds(&self, asked: Option<u64>) -> Result<Option<u64>> {
        let longest = self.longest_playable();
        if asked.is_some_and(|asked| asked > longest) {
            return Err(Error::too_large(format!(
                "`max-rounds` can be at most {longest} with steps that go down so far"
            )));
        }
        if asked.is_none() && self.coin.is_some_and(|game| self.waits_too_long(&game)) {
            return Err(Error::too_large(
                "a player needs over 10^11 rounds on average, which is too long to play; lower \
                 `p`, give `max-rounds`, or use 'solve'",
            ));
        }
        Ok(asked.or_else(|| self.default_max_rounds()))
    }
}
