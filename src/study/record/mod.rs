//! The record of one game. Each part of it is computed when it is first read.

mod class;
mod distribution;
mod expect;
mod joint;
mod quantile;
mod read;
mod sample;
mod search;
mod session;
mod unfinished;
pub mod values;

use std::sync::Arc;

use dashu_ratio::RBig;

use self::class::{Solved, Way};
pub use self::distribution::{Distribution, about_the_rest};
pub use self::joint::Joint;
pub use self::session::Session;
use crate::clock::{Instant, now};
use crate::compare::{Comparison, Sample};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::Fault;
use crate::game::Game;
use crate::model::{CoinGame, Model};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::field::Source;
use crate::query::games::Case;
use crate::query::{Computed, Expression, Name, Summary};
use crate::simulate::{SimulateOptions, Simulation};
use crate::solve::{Method, Solution};
use crate::table::{Digits, Effort};
use crate::theory::Survey;

/// The precision of real functions is doubled up to this many bits beyond what was asked for.
const MOST_EXTRA_BITS: usize = 4096;

pub struct Record<'a> {
    pub case: Case,
    /// The game's place in its sweep, from 1.
    pub index: u64,
    /// The precision of real functions.
    pub bits: usize,
    pub session: &'a Session,
    /// The values of the command's own fields, in the row at hand.
    pub row: Vec<Value>,
    solution: Option<Arc<Solution>>,
    /// When the time limit ends, for all solving of this game together.
    pub deadline: Option<Instant>,
    /// Whether the time limit has left a quantile or an expectation undefined.
    pub is_cut_short: bool,
    is_sharpened: bool,
    revision: u32,
    simulation: Option<Arc<Simulation>>,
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

fn cached<T>(slot: &mut Option<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    Ok(match slot {
        Some(known) => known,
        None => slot.insert(compute()?),
    })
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
            self.solution = self.solve(Way::AsAsked)?;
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
            let way =
                if self.session.query.solver.is_exact() { Way::AsAsked } else { Way::Exactly };
            let exact = self.solve(way)?;
            self.adopt(exact);
        }
        self.solution()
    }

    pub fn start_the_clock(&mut self) {
        let from_now = || now().checked_add(self.session.query.solver.time_limit?);
        self.deadline = self.deadline.or_else(from_now);
    }

    /// The session's context, which ends with the time limit once the clock has been started.
    pub fn rest_of_the_time(&self) -> Context {
        let context = self.session.context.clone();
        if let Some(deadline) = self.deadline { context.deadline(deadline) } else { context }
    }

    /// A value that the time limit cut short is undefined, as the mean length then is.
    fn unless_late(&mut self, value: Result<Value>) -> Result<Value> {
        match value {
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

    fn solve(&mut self, way: Way) -> Solved {
        let (solver, solutions) = (&self.session.query.solver, &self.session.solutions);
        let context = self.rest_of_the_time();
        self.start_the_clock();
        let solve = |game: &Game| {
            let options = solver.clone().context(context);
            let solution = match way {
                Way::AsAsked => Some(game.solve(&options)?),
                Way::Sharply => Some(game.solve(&options.sharp())?),
                Way::ExactlyIfSmall => game.solve_if_small(&options)?,
                Way::Exactly => Some(game.solve(&options.exact())?),
            };
            Ok(solution.map(Arc::new))
        };
        match solutions.as_ref().zip(self.case.coin) {
            Some((solutions, game)) => {
                let member = class::representative(game);
                solutions.get(member, way, || solve(&Game::BuiltIn(member.into())))
            }
            None => solve(self.case.game()?),
        }
    }

    pub fn simulation(&mut self) -> Result<&Arc<Simulation>> {
        if self.simulation.is_none() {
            self.simulation = Some(self.case.game()?.simulate(&self.simulator()?)?.into());
        }
        Ok(self.simulation.as_ref().expect("it was just computed"))
    }

    pub fn known_simulation(&self) -> Option<&Simulation> {
        self.simulation.as_deref()
    }

    pub fn simulator(&self) -> Result<SimulateOptions> {
        let mut options = self.session.query.simulator_for(&self.case)?;
        options.focus = self.sampled_focus()?;
        Ok(options)
    }

    pub fn comparison(&mut self) -> Result<&Arc<Comparison>> {
        if self.comparison.is_none() {
            let solution = Solution::clone(self.solution()?);
            let simulation = Simulation::clone(self.simulation()?);
            let mut comparison =
                Comparison::of(self.case.game()?, solution, simulation, &self.session.context)?;
            for total in self.totals()? {
                let [mean, variance] = [Summary::Mean, Summary::Variance]
                    .map(|summary| Expression::summary(summary, &total));
                let [mean, variance] =
                    [self.value(&mean)?, self.value(&variance)?].map(|value| value.bounds());
                let sample = self.sample(&total)?.and_then(|sample| {
                    Some(Sample {
                        games: sample.games,
                        mean: sample.mean.to_f64()?,
                        deviation: sample.deviation,
                    })
                });
                if let (Some(sample), Some(mean), Some(variance)) = (sample, mean, variance) {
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
            let better = match (self.sharper_than(&solution)?, effort) {
                (Some(sharper), _) => Some(sharper),
                (None, Effort::SharperBounds) => None,
                (None, Effort::FractionsIfSmall) => self.try_solving(Way::ExactlyIfSmall)?,
                (None, Effort::Fractions) => {
                    self.case.game()?.check_exact_size().map_err(|_| self.unsettled(remedy))?;
                    self.solve(Way::Exactly)?.filter(|exact| !exact.timed_out)
                }
            };
            self.adopt(better);
        }
        Ok(self.revision() != before)
    }

    fn sharper_than(&mut self, solution: &Solution) -> Solved {
        // The bounds of an endless game narrow slowly, and only as far as the user asks.
        if std::mem::replace(&mut self.is_sharpened, true) || solution.is_wide {
            return Ok(None);
        }
        let width = |solution: &Solution| solution.wins[0].bounds.width();
        Ok(self
            .try_solving(Way::Sharply)?
            .filter(|sharper| width(sharper) <= 2.0 * width(solution)))
    }

    /// Solves in a way that is a bonus: only a cancellation is a failure.
    fn try_solving(&mut self, way: Way) -> Solved {
        match self.solve(way) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            solved => Ok(solved.ok().flatten().filter(|solution| !solution.timed_out)),
        }
    }

    fn adopt(&mut self, solution: Option<Arc<Solution>>) {
        if solution.is_some() {
            // No value was read before a first solution, so that one revises nothing.
            self.revision += u32::from(self.solution.is_some());
            (self.solution, self.comparison) = (solution, None);
        }
    }

    fn unsettled(&self, remedy: &str) -> Error {
        let cause = match self.case.model().is_none_or(Model::is_finite) {
            true => "the game is too large for fractions;",
            false => "an endless game has no fractions; give a narrower `tolerance`, or",
        };
        Error::too_large(format!("the proven bounds cannot settle this, and {cause} {remedy}"))
    }

    /// Whether only its real functions keep an expression from being exact.
    pub fn is_exact_for(&self, expression: &Expression) -> bool {
        let is_exact = |record: &Self| {
            record.solution.iter().all(|solution| solution.method == Method::Exact)
                && !record.has_rough_rounds
                && record.joints.iter().all(|joint| joint.is_exact())
        };
        !expression.is_sampled()
            && (!expression.needs(Source::Solver)
                || is_exact(self) && self.neighbours.iter().all(is_exact))
    }

    /// Doubles the precision of real functions, unless it is at its limit.
    pub fn add_bits(&mut self) -> bool {
        let most = self.session.bits + MOST_EXTRA_BITS;
        let before = std::mem::replace(&mut self.bits, most);
        self.bits = most.min(2 * before);
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.bits = self.bits);
        self.bits > before
    }

    pub fn look_up(&mut self, name: &Name, values: &[Number]) -> Result<Value> {
        let value = match name {
            Name::Parameter(place) => Ok(self.case.point[*place].as_ref().into()),
            Name::Position(..) | Name::Outcome(_) | Name::Rounds => {
                unreachable!("only a quantity has these")
            }
            Name::Row(place, _) => Ok(self.row[*place].clone()),
            Name::Quantile(probability) => {
                self.quantile(&probability.number(&self.case.point)?.ratio())
            }
            Name::Summary(summary, quantity) => {
                let mean = self.summary(*summary, quantity);
                self.unless_late(mean)
            }
            Name::Field(field, _) if values.is_empty() => self.read(field.id),
            Name::Field(field, _) => self
                .neighbour(&name.changes(values))?
                .map_or(Ok(Value::Null), |other| other.read(field.id)),
        };
        value.or_else(|error| if error.is_unsolvable() { Ok(Value::Null) } else { Err(error) })
    }

    fn neighbour(&mut self, changes: &[(usize, Number)]) -> Result<Option<&mut Self>> {
        let Some(case) = self.session.query.games.neighbour(&self.case, changes)? else {
            return Ok(None);
        };
        let known = self.neighbours.iter().position(|known| known.case.point == case.point);
        let place = known.unwrap_or_else(|| {
            let record = Self::new(case, self.index, self.session);
            self.neighbours.push(Self { bits: self.bits, ..record });
            self.neighbours.len() - 1
        });
        Ok(Some(&mut self.neighbours[place]))
    }

    /// An expression's value. Solutions are refined for as long as their bounds leave it open.
    pub fn value(&mut self, expression: &Expression) -> Result<Value> {
        if let Some(Name::Row(place, _)) = expression.as_name() {
            return Ok(self.row[*place].clone());
        }
        if let Some(number) = expression.as_parameter().and_then(|k| self.case.point[k].as_ref()) {
            return Ok(number.into());
        }
        let remedy = "compare with room to spare, as in abs(x - y) < 1e-9";
        loop {
            let before = self.revision();
            let outcome =
                expression.root.evaluate(self.bits, &mut |name, values| self.look_up(name, values));
            return match outcome {
                // A field that was read early on came from a solution that is now out of date.
                _ if self.revision() != before => continue,
                Ok(value) => Ok(value),
                Err(Fault::Undefined) => Ok(Value::Null),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided) => {
                    let is_solved = expression.needs(Source::Solver) || expression.is_sampled();
                    if is_solved && self.refine(Effort::Fractions, remedy)? || self.add_bits() {
                        continue;
                    }
                    Err(Error::imprecise(format!(
                        "'{}' is too close to call from the digits that are known; {remedy}",
                        expression.text
                    )))
                }
            };
        }
    }

    pub fn holds(&mut self, condition: &Expression) -> Result<bool> {
        match self.value(condition)? {
            Value::Truth(truth) => Ok(truth),
            _ if self.case.flaw().is_some() => self.case.game().map(|_| false),
            _ if self.is_late() => Err(Error::invalid(format!(
                "the time ran out before '{}' was settled; raise `time-limit`",
                condition.text
            ))),
            _ => Err(Error::invalid(format!(
                "'{}' uses a field that is undefined here; leave such games out with `where`",
                condition.text
            ))),
        }
    }

    /// An expression's value, as narrowly as this effort can bound it.
    pub fn narrowest(&mut self, expression: &Expression, effort: Effort) -> Result<Value> {
        loop {
            let value = self.value(expression)?;
            let is_rough = matches!(value, Value::Bounded(_) | Value::Between(_));
            let is_refined = is_rough
                && expression.needs(Source::Solver)
                && match self.refine(effort, "") {
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    refined => refined.unwrap_or(false),
                };
            if !is_refined {
                return Ok(value);
            }
        }
    }

    /// The game that stands for this one, if the expression is the same for their whole class.
    pub fn class_for(case: &Case, expression: &Expression) -> Option<CoinGame> {
        let is_shared = |name: &Name| matches!(name, Name::Field(field, changed) if field.source == Source::Solver && changed.is_empty());
        case.coin.filter(|_| expression.names.iter().all(is_shared)).map(class::representative)
    }

    /// The values of the columns, unless the filter drops the row. The solution is refined, as far as
    /// `digits` allows, until every value is settled and all of them come from the same solution.
    pub fn values(
        &mut self,
        filter: Option<&Expression>,
        columns: &[Computed],
        digits: Digits,
    ) -> Result<Option<Vec<Value>>> {
        let remedy = "ask for fewer `digits`, or leave it out to get those that are known";
        loop {
            let (before, mut wanted, mut lacks_bits) = (self.revision(), None, false);
            if !filter.map_or(Ok(true), |filter| self.holds(filter))? {
                return Ok(None);
            }
            let mut values = Vec::with_capacity(columns.len());
            for Computed { column, expression } in columns {
                let value = self.value(expression)?;
                let is_of_row =
                    || expression.names.iter().any(|name| matches!(name, Name::Row(..)));
                if matches!(value, Value::Bounded(_) | Value::Between(_)) && !is_of_row() {
                    let effort = digits.effort_for(&value, column.kind);
                    wanted = wanted.max(effort.filter(|_| expression.needs(Source::Solver)));
                    let is_rough = effort.is_some() || !fills_a_double(&value);
                    lacks_bits |=
                        is_rough && self.is_exact_for(expression) && expression.has_reals();
                }
                values.push(value);
            }
            let is_improved = self.revision() != before
                || wanted.map_or(Ok(false), |effort| self.refine(effort, remedy))?
                || lacks_bits && self.add_bits();
            if !is_improved {
                return Ok(Some(values));
            }
        }
    }
}

/// Whether the ends of a value round to the same double.
fn fills_a_double(value: &Value) -> bool {
    value.ends().is_none_or(|(lower, upper)| lower.to_f64().value() == upper.to_f64().value())
}
