//! A game made ready for the solver. This is all in which its two kinds differ: a built-in game is
//! known by its features and has methods of its own, and a custom one is known by a search.

use std::time::Duration;

use super::{flows, stages};
use crate::clock::now;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::game::Game;
use crate::graph::MAX_MOVES;
use crate::number::estimate::Estimate;
use crate::solve::chain::{Chained, Detail, Searched};
use crate::solve::choose::{Candidate, UNNOTICED_SECONDS};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::LONGEST_COVERED;
use crate::solve::options::SolveOptions;
use crate::solve::problem::{PLANNING_SECONDS, Problem};
use crate::solve::refusal;
use crate::solve::solution::Solution;
use crate::solve::walks::spectral::Spectral;
use crate::solve::walks::{self, forward};

/// A game is small if its fractions have at most this many bits, or in a race, which has far
/// shorter fractions for its cost, the second number. Other than a coin game, it must be quick too.
pub const SMALL_BITS: f64 = 50_000.0;
const SMALL_BITS_OF_RACE: f64 = 5_000.0;
pub const SMALL_SECONDS: f64 = 1.0;
/// After the time has run out with no bounds in hand, forward propagation gets this long.
const LAST_MOMENT: Duration = Duration::from_millis(40);

pub enum Prepared<'a> {
    BuiltIn(Problem<'a>),
    /// It comes with its chain's solution, if the search found that on the way.
    Custom(Searched, Option<Box<Solution>>),
}

impl Game {
    pub(in crate::solve) fn prepare(
        &self,
        detail: Detail,
        options: &SolveOptions,
        context: &Context,
    ) -> Result<Prepared<'_>> {
        options.check()?;
        let most = detail.most_states();
        match (self, detail) {
            (Self::BuiltIn(model), Detail::Outcomes) => {
                Ok(Prepared::BuiltIn(Problem::new(model, options)))
            }
            (Self::BuiltIn(model), _) => {
                // Steps that overshoot by different amounts end on different positions.
                let moves = if detail == Detail::LastPositions { model.joint_moves() } else { 0.0 };
                if model.most_positions() > most as f64 || moves > MAX_MOVES {
                    return Err(refusal::too_many_rows());
                }
                let problem = Problem::new(model, options);
                problem.bound_absorption(PLANNING_SECONDS, &options.context)?;
                Ok(Prepared::BuiltIn(problem))
            }
            (Self::Custom(game), Detail::States) => {
                let most = most.min(options.most_positions());
                let graph = self.graph(&options.focus, most, context)?;
                let graph =
                    graph.ok_or_else(|| refusal::unclosed("a list of positions needs", most))?;
                Ok(Prepared::Custom(Searched::new(graph, game.outcomes().len(), options)?, None))
            }
            (Self::Custom(game), _) => {
                let (searched, solution) = stages::search(game, detail, options, context)?;
                Ok(Prepared::Custom(searched, solution.map(Box::new)))
            }
        }
    }
}

impl Prepared<'_> {
    pub fn chain(&self) -> &dyn Chained {
        match self {
            Self::BuiltIn(problem) => problem,
            Self::Custom(searched, _) => searched,
        }
    }

    pub fn problem(&self) -> Option<&Problem<'_>> {
        if let Self::BuiltIn(problem) = self { Some(problem) } else { None }
    }

    /// Whether a search left states unexplored. The fractions of a part would be only bounds.
    pub fn is_truncated(&self) -> bool {
        matches!(self, Self::Custom(searched, _) if searched.stop.is_some())
    }

    pub fn is_coin(&self) -> bool {
        self.problem().is_some_and(|problem| problem.model.as_game().is_some())
    }

    /// Whether the game has a mean length that some method could find.
    pub fn has_mean(&self) -> bool {
        self.problem()
            .is_none_or(|p| p.model.is_finite() || p.absorption().longest_mean.is_finite())
    }

    /// The rule by which a game is solved exactly without being asked.
    pub fn is_small(&self) -> bool {
        let is_quick =
            || self.exact_candidates(None).iter().any(|x| x.cost.seconds <= SMALL_SECONDS);
        let Some(problem) = self.problem() else {
            return self.chain().structure().equations.determinant_bits <= SMALL_BITS && is_quick();
        };
        let bits = problem.bits_a_round();
        let has_short_chain = problem.positions * bits <= SMALL_BITS;
        let is_short_race =
            problem.model.moving_rounds().map(|rounds| rounds * bits <= SMALL_BITS_OF_RACE);
        match self.is_coin() {
            _ if problem.moves == 1.0 => true,
            true => is_short_race.unwrap_or(has_short_chain),
            false => (has_short_chain || is_short_race == Some(true)) && is_quick(),
        }
    }

    pub fn exact_candidates(&self, last_allowance: Option<f64>) -> Vec<Candidate<'_, Solution>> {
        let mut candidates = self.problem().map_or_else(Vec::new, walks::candidates::exact);
        if !self.is_truncated() {
            candidates.extend(flows::exact_candidates(self.chain(), last_allowance));
        }
        candidates
    }

    /// The floating-point candidates, and the exact ones where they may be quicker or say more.
    pub fn float_candidates(&self, options: &SolveOptions) -> Result<Vec<Candidate<'_, Solution>>> {
        let (mut candidates, mut may_need_fractions) = (Vec::new(), true);
        if let Some(problem) = self.problem() {
            let context = options.context.without_deadline();
            let longest = problem.bound_absorption(PLANNING_SECONDS, &context)?.longest_mean;
            candidates = walks::candidates::float(problem, options.time_budget().has_deadline);
            // Only fractions give a mean past a double's range, or a variance that is next to 0.
            may_need_fractions =
                options.variance || problem.model.is_finite() && longest > LONGEST_COVERED;
        }
        candidates.extend(flows::float_candidates(self.chain()));
        if let Some(method) = options.forced().filter(|&method| method != Method::Exact) {
            candidates.retain(|candidate| candidate.cost.method == method);
            return Ok(candidates);
        }
        if may_need_fractions
            || candidates.iter().all(|candidate| candidate.cost.seconds > UNNOTICED_SECONDS)
        {
            candidates.extend(self.exact_candidates(None));
        }
        if self.problem().and_then(Spectral::of).is_some_and(|method| method.outlasts_doubles()) {
            // Such a mean is worth no long wait.
            candidates.retain(|Candidate { cost, .. }| {
                cost.method == Method::Waves
                    || cost.method == Method::Exact && cost.seconds <= SMALL_SECONDS
            });
        }
        Ok(candidates)
    }

    /// What can be shown in a moment, after a method ran out of time with nothing in hand.
    pub fn after_deadline(&self, context: &Context) -> Result<Solution> {
        let accuracy = self.chain().accuracy();
        let anything = Estimate { value: 0.0, lower: 0.0, upper: 1.0 };
        let parts = vec![Some(anything); accuracy.wins + 1];
        let Some(problem) = self.problem() else {
            return Ok(Solution::bounded(accuracy, Method::Iterate, parts, None));
        };
        let context = context.without_deadline().quiet();
        let absorption = problem.bound_absorption(PLANNING_SECONDS / 4.0, &context)?;
        let context = context.deadline(now() + LAST_MOMENT);
        let by_propagation =
            |_| forward::solve(problem, absorption, forward::WITH_K_STEPS, f64::INFINITY, &context);
        match problem.walks.as_ref().map(by_propagation) {
            Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
            Some(Ok(solution)) => Ok(solution),
            _ => Ok(problem.bounds(Method::Iterate, parts, anything)),
        }
    }

    /// Adds to a method's solution what only the game knows.
    pub fn complete(&self, solution: Solution) -> Solution {
        let solution = match self {
            Self::BuiltIn(Problem { model, .. }) => {
                let rounds_infinite = !model.is_finite() && model.has_infinite_moment(1);
                Solution { rounds_infinite, ..solution }
            }
            Self::Custom(searched, _) => searched.complete(solution),
        };
        let is_wide =
            solution.method != Method::Exact && !solution.is_narrow(self.chain().accuracy());
        Solution { is_wide, ..solution }
    }
}
