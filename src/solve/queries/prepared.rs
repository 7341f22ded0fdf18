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
use crate::solve::accuracy::{Accuracy, Detail};
use crate::solve::chain::{Searched, Structure, Task};
use crate::solve::choose::{Candidate, Cost, UNNOTICED_SECONDS};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::LONGEST_COVERED;
use crate::solve::options::SolveOptions;
use crate::solve::problem::{PLANNING_SECONDS, Problem};
use crate::solve::refusal;
use crate::solve::solution::Solution;
use crate::solve::walks;
use crate::solve::walks::forward::{self, Style};
use crate::solve::walks::spectral::Spectral;

/// A game is small if its fractions have at most this many bits, or in a race, which has far
/// shorter fractions for its cost, the second number. Other than a coin game, it must be quick too.
pub const SMALL_BITS: f64 = 50_000.0;
const SMALL_BITS_OF_RACE: f64 = 5_000.0;
pub const SMALL_SECONDS: f64 = 1.0;
/// After the time has run out with no bounds in hand, forward propagation gets this long.
const LAST_MOMENT: Duration = Duration::from_millis(40);

pub enum Prepared<'a> {
    BuiltIn(Problem<'a>),
    Custom(Searched),
}

/// What a question makes of a method's turn on the graph.
pub type OfGraph<'a, T> = &'a dyn Fn(Task) -> Result<T>;

impl<'a> Prepared<'a> {
    pub fn new(game: &'a Game, options: &SolveOptions, context: &Context) -> Result<Self> {
        options.check()?;
        let most = options.detail.most_states();
        Ok(match (game, options.detail) {
            (Game::BuiltIn(model), Detail::Outcomes) => Self::BuiltIn(Problem::new(model, options)),
            (Game::BuiltIn(model), detail) => {
                // Steps that overshoot by different amounts end on different positions.
                let moves = if detail == Detail::LastPositions { model.joint_moves() } else { 0.0 };
                if model.most_positions() > most as f64 || moves > MAX_MOVES {
                    return Err(refusal::too_many_rows());
                }
                let problem = Problem::new(model, options);
                problem.bound_absorption(PLANNING_SECONDS, &options.context)?;
                Self::BuiltIn(problem)
            }
            (Game::Custom(_), Detail::States) => {
                let most = most.min(options.most_positions());
                let unclosed = || refusal::unclosed("a list of positions needs", most);
                let graph = game.graph(&options.focus, most, context)?.ok_or_else(unclosed)?;
                Self::Custom(Searched::new(graph, game.outcomes().len(), options)?)
            }
            (Game::Custom(game), _) => Self::Custom(stages::search(game, options, context)?),
        })
    }

    pub fn accuracy(&self) -> &Accuracy {
        match self {
            Self::BuiltIn(Problem { accuracy, .. }) | Self::Custom(Searched { accuracy, .. }) => {
                accuracy
            }
        }
    }

    pub fn structure(&self) -> Structure {
        match self {
            Self::BuiltIn(problem) => problem.structure(),
            Self::Custom(searched) => searched.structure,
        }
    }

    /// The candidate that makes the game's graph for the cost's method, and calls `answer` on it.
    pub fn on_graph<T>(&'a self, cost: Cost, answer: OfGraph<'a, T>) -> Candidate<'a, T> {
        cost.candidate(move |budget| {
            let graph = match self {
                Self::BuiltIn(problem) => &problem.graph(budget)?,
                Self::Custom(searched) if cost.method == Method::Eliminate => &*searched.as_found,
                Self::Custom(searched) => &*searched.for_sweeps,
            };
            answer(Task { graph, accuracy: self.accuracy(), budget })
        })
    }

    pub fn problem(&self) -> Option<&Problem<'_>> {
        if let Self::BuiltIn(problem) = self { Some(problem) } else { None }
    }

    /// Whether a search left states unexplored. The fractions of a part would be only bounds.
    pub fn is_truncated(&self) -> bool {
        matches!(self, Self::Custom(searched) if searched.stop.is_some())
    }

    pub fn is_coin(&self) -> bool {
        self.problem().is_some_and(|problem| problem.model.coin.is_some())
    }

    /// Whether the game has a mean length that some method could find.
    pub fn has_mean(&self) -> bool {
        let Some(problem) = self.problem() else { return true };
        problem.model.is_finite() || problem.absorption().longest_mean.is_finite()
    }

    /// The rule by which a game is solved exactly without being asked.
    pub fn is_small(&self) -> bool {
        let is_quick =
            || self.exact_candidates(None).iter().any(|x| x.cost.seconds <= SMALL_SECONDS);
        let Some(problem) = self.problem() else {
            return self.structure().equations.determinant_bits <= SMALL_BITS && is_quick();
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

    /// Lifting takes any chain, so it gives up only after the allowance `last`, if that is given.
    pub fn exact_candidates(&self, last: Option<f64>) -> Vec<Candidate<'_, Solution>> {
        let mut candidates = self.problem().map_or_else(Vec::new, walks::candidates::exact);
        let (structure, solves) = (self.structure(), self.accuracy().solves());
        let shooting = structure.shooting_cost().map(|cost| cost.times(solves));
        let lifting = structure.lifting_cost().map(|cost| cost.times(solves));
        let patient = |own: Cost| Cost { allowance: last.filter(|&all| own.seconds <= all), ..own };
        let costs =
            shooting.into_iter().chain(lifting.map(patient)).filter(|_| !self.is_truncated());
        candidates.extend(costs.map(|cost| self.on_graph(cost, &flows::fractions)));
        candidates
    }

    /// The floating-point methods that take any chain.
    pub fn chain_candidates(&self) -> Vec<Candidate<'_, Solution>> {
        let costs = self.structure().float_costs(self.accuracy(), self.accuracy().solves());
        costs.into_iter().map(|cost| self.on_graph(cost, &flows::bounds)).collect()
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
        candidates.extend(self.chain_candidates());
        if options.forced().is_some() && !options.is_exact() {
            candidates.retain(|candidate| options.allows(candidate.cost.method));
            return Ok(candidates);
        }
        let is_noticed = candidates.iter().all(|own| own.cost.seconds > UNNOTICED_SECONDS);
        if may_need_fractions || is_noticed {
            candidates.extend(self.exact_candidates(None));
        }
        if self.problem().and_then(Spectral::of).is_some_and(|method| method.outlasts_doubles()) {
            // Such a mean is worth no long wait.
            let is_quick =
                |cost: Cost| cost.method == Method::Exact && cost.seconds <= SMALL_SECONDS;
            candidates.retain(|own| own.cost.method == Method::Waves || is_quick(own.cost));
        }
        Ok(candidates)
    }

    /// What can be shown in a moment, after a method ran out of time with nothing in hand.
    pub fn after_deadline(&self, context: &Context) -> Result<Solution> {
        let accuracy = self.accuracy();
        let anything = Estimate { value: 0.0, lower: 0.0, upper: 1.0 };
        let parts = vec![Some(anything); accuracy.wins + 1];
        let Some(problem) = self.problem() else {
            return Ok(accuracy.bounds(Method::Iterate, parts, None));
        };
        let context = context.without_deadline().quiet();
        problem.bound_absorption(PLANNING_SECONDS / 4.0, &context)?;
        let context = context.deadline(now() + LAST_MOMENT);
        let by_propagation = |_| forward::solve(problem, Style::Usual, f64::INFINITY, &context);
        match problem.walks.as_ref().map(by_propagation) {
            Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
            Some(Ok(solution)) => Ok(solution),
            _ => Ok(problem.bounds(Method::Iterate, parts, anything)),
        }
    }

    /// Adds to a method's solution what only the game knows.
    pub fn complete(&self, mut solution: Solution) -> Solution {
        match self {
            Self::BuiltIn(Problem { model, .. }) => {
                solution.rounds_infinite = !model.is_finite() && model.has_infinite_moment(1)
            }
            Self::Custom(searched) => searched.complete(&mut solution),
        }
        let is_narrow = solution.is_narrow(self.accuracy());
        Solution { is_wide: solution.method != Method::Exact && !is_narrow, ..solution }
    }
}
