//! Odds from games that are really played.
//!
//! The games of a built-in model are cut into chunks for the threads. `random` draws for a chunk's
//! 128 lanes, and a `kernel` plays them. `custom` plays any other game. docs/simulation.md says
//! what a seed means.

mod counts;
mod custom;
mod cutoff;
mod endings;
mod interval;
mod kernel;
mod lanes;
mod options;
mod play;
mod random;
mod run;
mod seed;
mod simulation;
#[cfg(test)]
mod tests;
mod uniform;

use fearless_simd::Level;

use self::counts::Counts;
pub(crate) use self::custom::USUAL_MAX_ROUNDS;
use self::kernel::Chunk;
pub use self::options::SimulateOptions;
pub use self::play::Turn;
use self::random::Streams;
use self::run::{Report, Run};
pub(crate) use self::seed::fresh_seed;
pub use self::simulation::{Count, Simulation};
use crate::error::Result;
use crate::model::Model;

/// Games that share their generators. Like the lanes, it is part of what a seed means.
const CHUNK: u64 = 1 << 17;

impl Model {
    /// Plays games with exact dice, on the vector lanes of all threads.
    pub fn simulate(&self, options: &SimulateOptions) -> Result<Simulation> {
        let mut run = Run::new(options, self.checked_max_rounds(options.max_rounds)?)?;
        run.lengths |= run.focus.is_some_and(|focus| focus.places.is_empty());
        let mut counts = count(crate::simd::level(), self, &run)?;
        if let Some(focus) = run.focus {
            counts.endings = endings::count(self, focus, &counts, &run)?.endings;
        }
        Ok(Simulation::new(&self.outcomes(), !self.has_infinite_moment(2), run, counts))
    }
}

fn count(level: Level, model: &Model, run: &Run) -> Result<Counts> {
    let (streams, rules) = (Streams::new(model, run.seed), kernel::general::Rules::new(model, run));
    let suits_coin_kernel = !run.lengths && run.max_rounds.is_none();
    let coin_game = model.coin.filter(|_| suits_coin_kernel);
    run.in_parts(run.games.div_ceil(CHUNK), |chunk, report: Report| {
        let (stream, games) = (streams.of_chunk(chunk), CHUNK.min(run.games - chunk * CHUNK));
        match &coin_game {
            Some(game) => kernel::coin::play(level, game, Chunk { games, stream, report }),
            None => rules.play(level, Chunk { games, stream, report }),
        }
    })
}
