//! What is known about one game. Each part is computed when it is first asked for.

use crate::compare::Comparison;
use crate::error::{Error, Result};
use crate::game::{Game, Player};
use crate::progress::Progress;
use crate::simulate::{SimulateOptions, Simulation, simulate};
use crate::solve::{self, Solution, SolveOptions, solve};
use crate::theory::{Survey, can_win};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub solver: SolveOptions,
    pub simulator: SimulateOptions,
    /// Whether asking for a fraction computes it, as a table's column does.
    pub fractions_on_demand: bool,
}

/// How far to go for a digit or a comparison that the bounds leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    SharperBounds,
    FractionsIfSmall,
    Fractions,
}

pub struct Facts<'a> {
    pub game: Game,
    /// The game's place in its sweep, from 1.
    pub index: u64,
    settings: &'a Settings,
    solution: Option<Solution>,
    sharpened: bool,
    revision: u32,
    simulation: Option<Simulation>,
    comparison: Option<Comparison>,
    survey: Option<Survey>,
}

fn cached<T>(slot: &mut Option<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    Ok(match slot {
        Some(known) => known,
        None => slot.insert(compute()?),
    })
}

impl<'a> Facts<'a> {
    pub fn new(game: Game, index: u64, settings: &'a Settings) -> Self {
        let (solution, simulation, comparison, survey) = (None, None, None, None);
        Self {
            game,
            index,
            settings,
            solution,
            sharpened: false,
            revision: 0,
            simulation,
            comparison,
            survey,
        }
    }

    pub fn with_survey(self, survey: Survey) -> Self {
        Self { survey: Some(survey), ..self }
    }

    pub fn solution(&mut self) -> Result<&Solution> {
        cached(&mut self.solution, || solve(&self.game, &self.settings.solver))
    }

    /// The solution, with its fractions if the settings say to compute them.
    pub fn solution_for_fractions(&mut self) -> Result<&Solution> {
        let is_final = |solution: &Solution| solution.exact.is_some() || solution.timed_out;
        if self.settings.fractions_on_demand && !self.solution.as_ref().is_some_and(is_final) {
            self.adopt(solve(&self.game, &self.settings.solver.clone().exact())?);
        }
        self.solution()
    }

    pub fn simulation(&mut self) -> Result<&Simulation> {
        cached(&mut self.simulation, || simulate(&self.game, &self.settings.simulator))
    }

    pub fn comparison(&mut self) -> Result<&Comparison> {
        if self.comparison.is_none() {
            let (solution, simulation) = (self.solution()?.clone(), self.simulation()?.clone());
            self.comparison = Some(Comparison::of(&self.game, solution, simulation)?);
        }
        Ok(self.comparison.as_ref().expect("it was just computed"))
    }

    pub fn survey(&mut self) -> Result<&Survey> {
        cached(&mut self.survey, || Survey::of(&self.game))
    }

    /// Whether a player can win, from the chain; `None` if a comparison found it too large.
    pub fn can_win(&mut self, player: Player) -> Result<Option<bool>> {
        if let (Some(comparison), Player::Bob) = (&self.comparison, player) {
            return Ok(comparison.bob_can_win);
        }
        if self.survey.is_none() && !Survey::is_quick(&self.game) {
            return can_win(&self.game, player, &Progress::default()).map(Some);
        }
        let survey = self.survey()?;
        Ok(Some([survey.alice_can_win, survey.bob_can_win][player as usize]))
    }

    /// How often the solution has been replaced by a better one.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The solution, if it has been asked for.
    pub fn known_solution(&self) -> Option<&Solution> {
        self.solution.as_ref()
    }

    /// Improves the solution by one step, and says whether there was one within `effort`.
    /// A refusal ends with `remedy`.
    pub fn refine(&mut self, effort: Effort, remedy: &str) -> Result<bool> {
        let Some(Solution { exact: None, timed_out: false, alice, .. }) = self.solution else {
            return Ok(false);
        };
        let Self { game, settings: Settings { solver, .. }, .. } = *self;
        // A second run would take the time limit twice.
        let sharper = (!std::mem::replace(&mut self.sharpened, true) && !solver.is_timed())
            .then(|| solve::solve_sharply(&game, solver).ok())
            .flatten()
            .filter(|sharper| sharper.alice.width() <= 2.0 * alice.width());
        let better = match (sharper, effort) {
            (Some(sharper), _) => Some(sharper),
            (None, Effort::SharperBounds) => None,
            (None, Effort::FractionsIfSmall) => solve::solve_if_small(&game, &Progress::default())?,
            (None, Effort::Fractions) => {
                solve::check_exact_size(&game).map_err(|_| too_large_to_settle(remedy))?;
                Some(solve(&game, &solver.clone().exact())?).filter(|exact| !exact.timed_out)
            }
        };
        Ok(better.map(|better| self.adopt(better)).is_some())
    }

    fn adopt(&mut self, solution: Solution) {
        (self.solution, self.comparison) = (Some(solution), None);
        self.revision += 1;
    }
}

fn too_large_to_settle(remedy: &str) -> Error {
    Error::too_large(format!(
        "the proven bounds cannot settle this, and the game is too large for fractions; {remedy}"
    ))
}
