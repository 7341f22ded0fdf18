//! Odds from games that are really played.
//!
//! Games are cut into chunks for the threads, and each chunk is played on 128 lanes. Any game goes
//! to the `referee`. The wins and the lengths' moments of a coin game have a faster way, `coin_lanes`, which reads
//! the same tosses. docs/simulation.md says what a seed means.

mod board;
mod coin;
mod coin_lanes;
mod custom;
mod cutoff;
mod dice;
mod interval;
mod ledger;
mod options;
mod play;
mod referee;
mod rows;
mod seed;
mod source;
mod tally;
#[cfg(test)]
mod tests;
mod vectors;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use self::coin::Coin;
use self::ledger::Counts;
pub use self::options::SimulateOptions;
pub use self::play::Turn;
use self::referee::Referee;
pub(crate) use self::seed::fresh_seed;
use self::source::Source;
use self::tally::Run;
pub use self::tally::{Count, Simulation, Tally};
use crate::context::Context;
use crate::error::Result;
use crate::model::CoinGame;
use crate::model::Model;
use crate::simd::Instructions;

/// Games that share their generators. Like the lanes, it is part of what a seed means.
const CHUNK: u64 = 1 << 17;

impl Model {
    /// Plays games with exact dice, on the vector lanes of all threads.
    ///
    /// ```
    /// use chipgame::{Die, Goal, Model, SimulateOptions};
    ///
    /// let race = Model::with_dice(vec![Die::sum(1, 6)?; 2]).goal(Goal::AtLeast).targets(&[6]).build()?;
    /// let tally = race.simulate(&SimulateOptions::default().seed(1).confidence(0.9999))?;
    /// assert!(tally.wins[0].share.contains(42078967.0 / 60466176.0));
    /// assert!(tally.rounds.unwrap().contains(107252677.0 / 60466176.0));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn simulate(&self, options: &SimulateOptions) -> Result<Tally> {
        let has_dice = self.as_game().is_none();
        let run = Run {
            games: options.checked_games()?,
            confidence: options.checked_confidence()?,
            max_rounds: self.checked_max_rounds(options.max_rounds)?,
            seed: options.seed.unwrap_or_else(fresh_seed),
            tie: options.tie || has_dice,
            spread: options.spread || has_dice,
            lengths: options.lengths,
        };
        let counts = count(crate::simd::chosen(), self, &run, &options.context)?;
        Ok(Tally::new(&self.outcomes(), !self.has_infinite_moment(2), run, counts))
    }
}

/// Plays a coin game, as [`Model::simulate`] does.
///
/// ```
/// use chipgame::{Game, SimulateOptions, simulate};
///
/// let game = Game::new(1, 2, 7, 7)?;
/// let played = simulate(&game, &SimulateOptions::default().games(100_000).seed(1))?;
/// assert!(played.alice.contains(127.0 / 250.0));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn simulate(game: &CoinGame, options: &SimulateOptions) -> Result<Simulation> {
    Model::from(game).simulate(options).map(|tally| Simulation::of(&tally))
}

fn count(
    instructions: Instructions,
    model: &Model,
    run: &Run,
    context: &Context,
) -> Result<Counts> {
    let (games, ended) = (run.games, AtomicU64::new(0));
    let report = |more: u64| {
        context.report((ended.fetch_add(more, Ordering::Relaxed) + more) as f64 / games as f64)
    };
    let source = Source::new(model, run.seed);
    context.check()?;
    let referee = Referee::new(model, run.max_rounds, run.lengths);
    let suits_coin_lanes = !(run.tie || run.lengths) && run.max_rounds.is_none();
    let play_chunk = |chunk: u64| {
        let games = CHUNK.min(games - chunk * CHUNK);
        match &source {
            Source::Coin { game, key } if suits_coin_lanes => {
                let coin = Coin::new(game.p(), coin::generators(*key, chunk));
                coin_lanes::play(instructions, game, coin, games, run.spread, &report)
            }
            _ => referee.play(instructions.level, source.chunk(chunk), games, &report),
        }
    };
    let mut chunks = 0..games.div_ceil(CHUNK);
    if chunks.end == 1 || context.thread_count() == 1 {
        return chunks.try_fold(Counts::default(), |sum, chunk| Ok(sum + play_chunk(chunk)?));
    }
    context.in_parallel(|| {
        chunks.into_par_iter().map(play_chunk).try_reduce(Counts::default, |x, y| Ok(x + y))
    })?
}
