//! Three separate voices on one game: the theorem, the solver and the simulator.

mod agreement;
mod mean_length;
mod p_value;
#[cfg(test)]
mod tests;

pub use self::agreement::Agreement;
use crate::any_game::AnyGame;
use crate::error::Result;
use crate::model::CoinGame;
use crate::model::Model;
use crate::process::CustomGame;
use crate::simulate::{SimulateOptions, Simulation};
use crate::solve::{Solution, SolveOptions};

impl Model {
    /// Solves a game, plays it, and tests all outcomes and the mean length. The paper's game is
    /// put to the theorem as well.
    ///
    /// ```
    /// use chipgame::{Die, Goal, Model, SimulateOptions, SolveOptions};
    ///
    /// let race = Model::with_dice(vec![Die::sum(1, 6)?; 3]).goal(Goal::AtLeast).targets(&[20]).build()?;
    /// let all = race.compare(&SolveOptions::default(), &SimulateOptions::default().seed(1))?;
    /// assert!(all.consistent() && all.rounds_p_value.is_some());
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn compare(&self, solver: &SolveOptions, player: &SimulateOptions) -> Result<Agreement> {
        player.checked_games()?;
        let solver = solver.clone().with_variance();
        let odds =
            self.solve(&if self.as_game().is_some() { solver } else { solver.with_tie() })?;
        let tally = self.simulate(&player.clone().with_spread())?;
        Agreement::of(&AnyGame::BuiltIn(self.clone()), odds, tally, &player.context)
    }
}

impl CustomGame {
    /// Solves the game, plays it, and tests all outcomes and the mean length.
    pub fn compare(&self, solver: &SolveOptions, player: &SimulateOptions) -> Result<Agreement> {
        player.checked_games()?;
        let (odds, tally) = (self.solve(&solver.clone().with_variance())?, self.simulate(player)?);
        Agreement::of(&AnyGame::Custom(self.clone()), odds, tally, &player.context)
    }
}

/// What the three voices say of a [`Game`], and whether they agree: a view of an [`Agreement`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The odds from the Markov chain.
    pub solution: Solution,
    /// The odds from played games.
    pub simulation: Simulation,
    /// The two-sided binomial p-value of the counts, at the most favourable point in the bounds.
    pub p_value: f64,
    /// Whether Bob can win, from the chain itself; `None` if it is too large to tell.
    pub bob_can_win: Option<bool>,
    /// The same from Theorem 1.3 on the reduced game; `None` where the theorem does not apply.
    pub bob_can_win_by_theorem: Option<bool>,
    is_consistent: bool,
}

impl Comparison {
    /// As [`Agreement::consistent`].
    pub fn consistent(&self) -> bool {
        self.is_consistent
    }
}

/// Solves a coin game, plays it, asks the theorem, and compares the three.
///
/// ```
/// use chipgame::{Game, SimulateOptions, SolveOptions, compare};
///
/// let play = SimulateOptions::default().games(100_000).seed(1);
/// let all = compare(&Game::new(2, 5, 11, 11)?, &SolveOptions::default(), &play)?;
/// assert!(all.consistent() && all.bob_can_win == Some(true));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn compare(
    game: &CoinGame,
    solver: &SolveOptions,
    player: &SimulateOptions,
) -> Result<Comparison> {
    let all = Model::from(game).compare(solver, player)?;
    Ok(Comparison {
        is_consistent: all.consistent(),
        simulation: Simulation::of(&all.tally),
        solution: Solution::of(all.odds),
        p_value: all.p_value,
        bob_can_win: all.bob_can_win,
        bob_can_win_by_theorem: all.bob_can_win_by_theorem,
    })
}
