//! Plays a custom game by rolling through its rules. It never sees the chain.

mod lanes;
mod memo;
mod row;
mod stream;
#[cfg(test)]
mod tests;
mod traps;
mod vector;

use std::sync::atomic::{AtomicU64, Ordering};

use self::lanes::Lanes;
use self::stream::Stream;
use super::SimulateOptions;
use super::play::{Turn, Turns, until_over};
use super::run::Run;
use super::seed::custom_key;
use super::simulation::Simulation;
use crate::context::Context;
use crate::error::Result;
use crate::process::{CustomGame, Pause};

/// The simulator cannot know how long a game lasts, and a million that all last this long take
/// a minute or two.
pub const USUAL_MAX_ROUNDS: u64 = 100_000;
/// The games that a thread takes at a time, and the fewest that are worth a thread.
const BATCH: u64 = 1 << 12;
const GAMES_A_THREAD: u64 = 1 << 17;
/// The most uniform numbers that one round may take.
const MOST_NUMBERS: u64 = 1 << 23;

impl CustomGame {
    /// Plays games with exact dice. By default a game is cut off after 100,000 rounds.
    pub fn simulate(&self, options: &SimulateOptions) -> Result<Simulation> {
        let run = Run::new(options, options.max_rounds.or(Some(USUAL_MAX_ROUNDS)))?;
        let taken = AtomicU64::new(0);
        let take = || {
            let first = taken.fetch_add(BATCH, Ordering::Relaxed).min(run.games);
            first..run.games.min(first + BATCH)
        };
        let threads = run.games.div_ceil(GAMES_A_THREAD).min(run.context.thread_count() as u64);
        let counts = run.in_parts(threads, |_, report| {
            // After an error the other threads stop too, once they have played the games in hand.
            let counts = Lanes::new(self, &run, &take).play(true, report);
            counts.inspect_err(|_| taken.store(run.games, Ordering::Relaxed))
        })?;
        Ok(Simulation::new(&self.outcomes, true, run, counts))
    }

    /// The rounds of the first game that [`simulate`](Self::simulate) plays with this seed.
    ///
    /// A turn's `steps` are its rolls, with 1 for a toss that came true, and its `chips` are the
    /// position. Since some games never end, `take` as many as you want.
    pub fn play(&self, seed: u64) -> Turns {
        self.turns(Stream::new(custom_key(self, seed), 0), &Context::default())
    }

    fn turns(&self, mut stream: Stream, context: &Context) -> Turns {
        let mut machine = self.machine(&self.totals_but(&[]), context);
        let (game, mut point) = (self.clone(), self.start.to_vec());
        until_over(move |round| {
            let mut steps = Vec::new();
            stream.next_word();
            let pause = machine.play(&mut point, &mut |lottery| {
                stream.advance(steps.len() as u64);
                let side = stream.uniform().side(lottery);
                steps.extend(lottery.faces.get(side));
                Some(side)
            })?;
            let outcome = if let Pause::Ended(k) = pause { Some(game.outcomes[k]) } else { None };
            Ok(Turn { round, steps, chips: point.clone(), outcome })
        })
    }
}
