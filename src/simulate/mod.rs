//! Odds from games that are really played.
//!
//! The games of a built-in model are cut into chunks for the threads. `random` draws for a chunk's
//! 128 lanes, and a `kernel` plays them. `custom` plays any other game. docs/simulation.md says
//! what a seed means.

mod counts;
mod custom;
mod cutoff;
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

use self::counts::Counts;
pub use self::options::SimulateOptions;
pub use self::play::Turn;
use self::random::Streams;
use self::run::{Report, Run};
pub(crate) use self::seed::fresh_seed;
pub use self::simulation::{Count, Simulation, Tally};
use crate::error::Result;
use crate::model::{CoinGame, Model};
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
        let mut run = Run::new(options, self.checked_max_rounds(options.max_rounds)?)?;
        let has_dice = self.as_game().is_none();
        (run.tie, run.variance) = (options.tie || has_dice, options.variance || has_dice);
        let counts = count(crate::simd::chosen(), self, &run)?;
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

fn count(instructions: Instructions, model: &Model, run: &Run) -> Result<Counts> {
    let (streams, rules) = (Streams::new(model, run.seed), kernel::general::Rules::new(model, run));
    let suits_coin_kernel = !(run.tie || run.lengths) && run.max_rounds.is_none();
    let coin_game = model.as_game().filter(|_| suits_coin_kernel);
    run.in_parts(run.games.div_ceil(CHUNK), |chunk, report: Report| {
        let (stream, games) = (streams.of_chunk(chunk), CHUNK.min(run.games - chunk * CHUNK));
        match &coin_game {
            Some(game) => {
                kernel::coin::play(instructions, game, stream, games, run.variance, report)
            }
            None => rules.play(instructions.level, stream, games, report),
        }
    })
}
