//! The solver, the simulator and the theorem on one game, each without the others.

mod comparison;
mod mean;
mod p_value;
#[cfg(test)]
mod tests;

pub use self::comparison::Comparison;
pub(crate) use self::mean::Sample;
use crate::error::Result;
use crate::game::Game;
use crate::simulate::SimulateOptions;
use crate::solve::SolveOptions;

impl Game {
    /// Solves the game, plays it, and tests all outcomes and the mean length. The paper's game is
    /// put to the theorem as well.
    ///
    /// ```
    /// use chipgame::{Game, SimulateOptions, SolveOptions};
    ///
    /// let play = SimulateOptions::default().games(100_000).seed(1);
    /// let all = Game::new(2, 5, 11, 11)?.compare(&SolveOptions::default(), &play)?;
    /// assert!(all.consistent() && all.bob_can_win == Some(true));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn compare(&self, solver: &SolveOptions, player: &SimulateOptions) -> Result<Comparison> {
        player.checked_games()?;
        let solution = self.solve(&solver.clone().with_tie().with_variance())?;
        let simulation = self.simulate(player)?;
        Comparison::of(self, solution, simulation, &player.context)
    }
}
