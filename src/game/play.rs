//! Hands a game to the simulator's kernels for its kind.

use super::Game;
use crate::error::Result;
use crate::simulate::{SimulateOptions, Simulation, Turn, USUAL_MAX_ROUNDS};

impl Game {
    /// Plays games with exact dice, on the vector lanes of all threads.
    ///
    /// ```
    /// use chipgame::{Game, SimulateOptions};
    ///
    /// let played = Game::new(2, 5, 11, 11)?.simulate(&SimulateOptions::default().games(300_000).seed(1))?;
    /// assert_eq!((played.wins[0].games, played.wins[1].games), (150_300, 149_700));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn simulate(&self, options: &SimulateOptions) -> Result<Simulation> {
        match self {
            Self::BuiltIn(model) => model.simulate(options),
            Self::Custom(game) => game.simulate(options),
        }
    }

    /// The rounds after which [`simulate`](Self::simulate) counts a game as unfinished, unless it
    /// is told otherwise. A coin game has no such limit, and nor has a race that must end.
    pub fn default_max_rounds(&self) -> Option<u64> {
        match self {
            Self::BuiltIn(model) => model.default_max_rounds(),
            Self::Custom(_) => Some(USUAL_MAX_ROUNDS),
        }
    }

    /// The rounds of the first game that [`simulate`](Self::simulate) plays with this seed. Since
    /// some games never end, `take` as many as you want.
    pub fn play(&self, seed: u64) -> Box<dyn Iterator<Item = Result<Turn>> + Send> {
        match self {
            Self::BuiltIn(model) => model.play(seed),
            Self::Custom(game) => game.play(seed),
        }
    }
}
