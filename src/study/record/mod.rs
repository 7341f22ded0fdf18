//! The record of one game. Each part of it is computed when it is first read.

mod class;
mod distribution;
mod evaluate;
mod expect;
mod joint;
mod quantile;
mod read;
mod sample;
mod search;
mod session;

pub mod values;

use std::sync::Arc;

use dashu_ratio::RBig;

use self::class::Solved;
pub use self::class::representative;
pub use self::distribution::{Distribution, about_the_rest};
pub use self::joint::Joint;
pub use self::session::Session;
use crate::clock::{Instant, now};
use crate::compare::Comparison;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::game::Game;
use crate::model::Model;
use crate::number::value::Value;
use crate::query::{Case, Expression, Query, Summary};
use crate::simulate::{SimulateOptions, Simulation};
use crate::solve::{Method, Solution};
use crate::table::Effort;
use crate::theory::Survey;

pub struct Record<'a> {
    pub case: Case,
    /// The game's place in its sweep, from 1.
    pub index: u64,
    /// The precision of real functions.
    pub bits: usize,
    pub session: &'a Session,
    /// That of the session.
    pub query: &'a Query,
    /// The values of the command's own fields, in the row at hand.
    pub row: Vec<Value>,
    solution: Option<Arc<Solution>>,
    /// When the time limit ends, for all solving of this game together.
    pub deadline: Option<Instant>,
    /// Whether the time limit has left a quantile or an expectation undefined.
    pub is_cut_short: bool,
    is_sharpened: bool,
    revision: u32,
    pub simulation: Option<Arc<Simulation>>,
    comparison: Option<Arc<Comparison>>,
    /// It is known once games that the default limit cut off have mattered to a proportion.
    pub cut_games_are_endless: Option<bool>,
    pub survey: Option<Survey>,
    /// The distributions of quantities, and how hard their fractions are tried for.
    joints: Vec<Arc<Joint>>,
    pub joint_effort: Effort,
    has_rough_rounds: bool,
    /// Why the mean of a quantity is missing.
    pub about_a_mean: Option<&'static str>,
    /// Each probability that was asked for, with its round.
    quantiles: Vec<(RBig, Value)>,
    /// The other games that an expression has named, as in `alice(n=7)`.
    pub neighbours: Vec<Self>,
}

/// The result of work that is a bonus, of which only a cancellation is a failure.
pub fn unless_cancelled<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
        result => Ok(result.ok()),
    }
}

fn is_final(solution: &Solution) -> bool {
    solution.method == Method::Exact || solution.timed_out || solution.unexplored.is_some()
}

impl<'a> Record<'a> {
    pub fn new(case: Case, index: u64, session: &'a Session) -> Self {
        Self {
            case,
            index,
            bits: session.bits,
            session,
            query: &session.query,
            solution: None,
            deadline: None,
            is_cut_short: false,
            is_sharpened: false,
            revision: 0,
            simulation: None,
            comparison: None,
            cut_games_are_endless: None,
            row: Vec::new(),
            survey: None,
            joints: Vec::new(),
            joint_effort: Effort::SharperBounds,
            has_rough_rounds: false,
            about_a_mean: None,
            quantiles: Vec::new(),
            neighbours: Vec::new(),
        }
    }

    pub fn solution(&mut self) -> Result<&Arc<Solution>> {
        if self.solution.is_none() {
            self.solution = self.solve(None)?;
            // The game whose neighbour this is may have given its `timed_out` already.
            self.revision += u32::from(self.is_late());
        }
        Ok(self.solution.as_ref().expect("solving as asked gives a solution or an error"))
    }

    /// The solution, if it has been asked for.
    pub fn known_solution(&self) -> Option<&Arc<Solution>> {
        self.solution.as_ref()
    }

    /// The solution, with its fractions if the session says to compute them.
    pub fn exact_solution(&mut self) -> Result<&Arc<Solution>> {
        if self.session.fractions_on_demand && !self.solution.as_deref().is_some_and(is_final) {
            let exact = self.solve((!self.query.solver.is_exact()).then_some(Effort::Fractions))?;
            self.adopt(exact);
        }
        self.solution()
    }

    pub fn start_the_clock(&mut self) {
        let from_now = || now().checked_add(self.query.solver.time_limit?);
        self.deadline = self.deadline.or_else(from_now);
    }

    /// The session's context, which ends with the time limit once the clock has been started.
    pub fn rest_of_the_time(&self) -> Context {
        let context = self.session.context.clone();
        if let Some(deadline) = self.deadline { context.deadline(deadline) } else { context }
    }

    /// A value that the time limit cut short is undefined, as the mean length then is.
    fn unless_late(&mut self, find: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        match find(self) {
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                // The field `timed_out` may have been read already.
                self.revision += u32::from(!std::mem::replace(&mut self.is_cut_short, true));
                self.session.context.check().map(|()| Value::Null)
            }
            value => value,
        }
    }

    /// Whether the time limit has cost anything so far, here or in a neighbour.
    pub fn is_late(&self) -> bool {
        self.is_cut_short
            || self.solution.iter().any(|solution| solution.timed_out)
            || self.neighbours.iter().any(Self::is_late)
    }

    /// Solves the game as the query asks, or with more `effort`.
    fn solve(&mut self, effort: Option<Effort>) -> Solved {
        let context = self.rest_of_the_time();
        self.start_the_clock();
        let solve = |game: &Game| {
            let options = self.query.solver.clone().context(context.clone());
            let solution = match effort {
                None => Some(game.solve(&options)?),
                Some(Effort::SharperBounds) => Some(game.solve(&options.sharp())?),
                Some(Effort::FractionsIfSmall) => game.solve_if_small(&options)?,
                Some(Effort::Fractions) => Some(game.solve(&options.exact())?),
            };
            Ok(solution.map(Arc::new))
        };
        let Some((solutions, coin)) = self.session.solutions.as_ref().zip(self.case.coin) else {
            return solve(self.case.game()?);
        };
        let member = representative(coin);
        solutions.get(member, effort, || solve(&Game::BuiltIn(member.into())))
    }

    pub fn simulation(&mut self) -> Result<&Arc<Simulation>> {
        let play = || self.case.game()?.simulate(&self.simulator()?).map(Arc::new);
        let simulation = self.simulation.clone().map_or_else(play, Ok)?;
        Ok(self.simulation.insert(simulation))
    }

    pub fn simulator(&self) -> Result<SimulateOptions> {
        let mut options = self.query.simulator_for(&self.case)?;
        options.focus = self.sampled_focus()?;
        Ok(options)
    }

    pub fn comparison(&mut self) -> Result<&Arc<Comparison>> {
        if self.comparison.is_none() {
            let solution = Solution::clone(self.solution()?);
            let played = Simulation::clone(self.simulation()?);
            let (game, context) = (self.case.game()?, &self.session.context);
            let mut comparison = Comparison::of(game, solution, played, context)?;
            for total in self.totals()? {
                let mean = self.value(&Expression::summary(Summary::Mean, &total))?.bounds();
                let variance = self.value(&Expression::summary(Summary::Variance, &total))?;
                let sample = self.sample(&total)?.and_then(|sample| sample.in_doubles);
                if let (Some(sample), Some(mean), Some(variance)) =
                    (sample, mean, variance.bounds())
                {
                    comparison.test_total(&total.text, sample, mean, variance.upper);
                }
            }
            self.comparison = Some(Arc::new(comparison));
        }
        Ok(self.comparison.as_ref().expect("it was just computed"))
    }

    /// How often a solution has been replaced by a better one.
    pub fn revision(&self) -> u32 {
        self.revision + self.neighbours.iter().map(Self::revision).sum::<u32>()
    }

    /// Improves each solution by one step, and says whether there was one within `effort`.
    /// A refusal ends with `remedy`.
    pub fn refine(&mut self, effort: Effort, remedy: &str) -> Result<bool> {
        let before = self.revision();
        for neighbour in &mut self.neighbours {
            neighbour.refine(effort, remedy)?;
        }
        self.refine_joints(effort);
        if let Some(solution) = self.solution.clone().filter(|solution| !is_final(solution)) {
            let better = self.better_than(&solution, effort, remedy)?;
            self.adopt(better.filter(|better| !better.timed_out));
        }
        Ok(self.revision() != before)
    }

    /// Sharper bounds are tried once, and then fractions. A failure counts only if those are a must.
    fn better_than(&mut self, solution: &Solution, effort: Effort, remedy: &str) -> Solved {
        let width = |solution: &Solution| solution.wins[0].bounds.width();
        // The bounds of an endless game narrow slowly, and only as far as the user asks.
        if !std::mem::replace(&mut self.is_sharpened, true) && !solution.is_wide {
            let sharper = unless_cancelled(self.solve(Some(Effort::SharperBounds)))?.flatten();
            if sharper.as_ref().is_some_and(|x| !x.timed_out && width(x) <= 2.0 * width(solution)) {
                return Ok(sharper);
            }
        }
        let cause = match effort {
            Effort::SharperBounds => return Ok(None),
            Effort::FractionsIfSmall => {
                return Ok(unless_cancelled(self.solve(Some(effort)))?.flatten());
            }
            _ if self.case.game()?.check_exact_size().is_ok() => return self.solve(Some(effort)),
            _ if self.case.model().is_none_or(Model::is_finite) => {
                "the game is too large for fractions;"
            }
            _ => "an endless game has no fractions; give a narrower `tolerance`, or",
        };
        Err(Error::too_large(format!("the proven bounds cannot settle this, and {cause} {remedy}")))
    }

    fn adopt(&mut self, solution: Option<Arc<Solution>>) {
        if solution.is_some() {
            // No value was read before a first solution, so that one revises nothing.
            self.revision += u32::from(self.solution.is_some());
            (self.solution, self.comparison) = (solution, None);
        }
    }
}
