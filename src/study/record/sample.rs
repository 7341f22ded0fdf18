//! What played games show of an event or a quantity, also when some of them were cut off.

use dashu_ratio::RBig;
use itertools::Itertools;

use super::expect::too_close;
use super::joint::{Fate, Joint};
use super::values::{ends_of, per_game};
use super::{Record, unless_cancelled};
use crate::compare;
use crate::error::Result;
use crate::expr::{Binary, Fault, Form, Type};
use crate::model::Model;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::process::Focus;
use crate::query::{Command, Expression, Name, Query, Source};
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, SolveOptions};

/// The means of a list of running totals are shown unasked if it has no more entries than this.
const MOST_ENTRIES_SHOWN: usize = 12;
/// The search of `rules` for a proof that play never ends goes no further, so that it stays quick.
const MOST_POSITIONS: u64 = 20_000;
/// Cut-off games are taken never to end if fewer than this many of them are expected to.
const FEW_GAMES: f64 = 0.1;

pub struct Sample {
    pub mean: Value,
    pub interval: Option<[Value; 2]>,
    /// For a test against the solver's mean.
    pub in_doubles: Option<compare::Sample>,
}

impl Record<'_> {
    /// What the simulator must count for all the quantities that are asked of it.
    pub(super) fn sampled_focus(&self) -> Result<Option<Focus>> {
        let Query { command, subject, case, .. } = self.query;
        let names = self.query.expressions().flat_map(|expression| &expression.names);
        let is_compared = names.clone().any(|name| name.source() == Source::Comparison);
        let has_totals = is_compared || *command == Command::Compare;
        let totals = if has_totals { self.totals()? } else { Vec::new() };
        let sampled = names.filter(|name| name.source() == Source::Simulator);
        let mut all: Vec<_> = sampled.filter_map(Name::argument).chain(&totals).collect();
        all.extend(subject.iter().filter(|_| case.is_some()));
        (!all.is_empty()).then(|| self.focus_of(&all)).transpose()
    }

    /// Each running total as a quantity. The entries of a long list are left out.
    pub fn totals(&self) -> Result<Vec<Expression>> {
        let (variables, mut totals) = (self.case.game()?.variables(), Vec::new());
        for (place, total) in variables.iter().enumerate().filter(|(_, total)| total.is_total) {
            let whole = Expression::of_name(Name::Position(place, total.kind), &total.name);
            let entry = |index: usize| {
                let pair = [&whole, &Expression::constant(index.into())].map(|x| (*x.root).clone());
                let text = format!("{}[{index}]", total.name);
                Expression::of(Form::Entry(pair.into()), Type::Number, &text)
            };
            match total.places.len() {
                _ if total.kind == Type::Number => totals.push(whole),
                entries @ ..=MOST_ENTRIES_SHOWN => totals.extend((0..entries).map(entry)),
                _ => {}
            }
        }
        Ok(totals)
    }

    /// The played games. Those that were cut off count as endless only where that is proven.
    pub fn played(&mut self, simulation: &Simulation) -> Result<Joint> {
        let are_endless = simulation.unfinished > 0 && self.cut_games_never_end()?;
        let last_round = simulation.max_rounds.unwrap_or(0);
        let cut = if are_endless { Fate::Never } else { Fate::Beyond(last_round) };
        let focus = self.sampled_focus()?.unwrap_or_default();
        Ok(Joint::of_games(self.case.game()?, focus, simulation, cut))
    }

    pub fn sample(&mut self, quantity: &Expression) -> Result<Option<Sample>> {
        self.simulation().cloned().and_then(|played| self.sample_of(&played, quantity))
    }

    /// There is none if no game met the condition, or if games that were cut off would matter.
    pub fn sample_of(&mut self, played: &Simulation, of: &Expression) -> Result<Option<Sample>> {
        let (joint, is_cut) = (self.played(played)?, played.unfinished > 0);
        let moments = loop {
            match self.raw_moments(&joint, of, 3) {
                Ok(moments) => break moments,
                Err(Fault::Failed(error)) => return Err(error),
                Err(Fault::Undecided) if !is_cut && self.add_bits() => {}
                Err(Fault::Undecided) if !is_cut => return Err(too_close(of)),
                Err(_) => return Ok(None),
            }
        };
        let mean = moments[1].clone();
        let is_open = is_cut && matches!(mean, Value::Between(_)) && !of.has_reals();
        let lower = |moment: &Value| Some(moment.clone().with_rational_ends().ends()?.0.clone());
        let ends = moments[1..].iter().filter_map(lower).collect_array().filter(|_| !is_open);
        let Some([first, second, third]) = ends else { return Ok(None) };
        let Some(Number::Small(games)) = moments[0].clone().into_number() else { return Ok(None) };
        let (variance, count) = ((&second - first.sqr()).to_f64().value().max(0.0), games as f64);
        let third = third - &first * second * RBig::from(3) + first.cubic() * RBig::from(2);
        let skewness = third.to_f64().value() / variance.powf(1.5);
        let deviation = (variance * count / (count - 1.0)).sqrt();
        // A length that may have no variance has no normal mean, and nor has what is made of it.
        let is_heavy = |model: &Model| model.has_infinite_moment(2) && !model.may_never_end();
        let has_heavy_tail =
            self.focus_of(&[of])?.rounds && self.case.model().is_some_and(is_heavy);
        let interval = if of.root.kind == Type::Truth {
            let hits = (first.to_f64().value() * count).round() as u64;
            Some(ends_of(played.intervals.proportion(hits, 0, games as u64)))
        } else {
            // A double could not hold a large mean together with its small margin.
            let margins = played.intervals.mean(0.0, deviation, skewness, count);
            let add = |margin| self.apply(Binary::Add, &mean, &margin).unwrap_or(Value::Null);
            margins.filter(|_| !has_heavy_tail).map(|margins| ends_of(margins).map(add))
        };
        let in_doubles = |mean| compare::Sample { games: games as u64, mean, deviation };
        Ok(Some(Sample { in_doubles: mean.to_f64().map(in_doubles), mean, interval }))
    }

    /// The proportion of all games that `count` is. It is undefined if games that the default limit
    /// cut off could move it by more than its sampling error.
    pub fn proportion(&mut self, count: u64) -> Result<Value> {
        let simulation = self.simulation()?.clone();
        let sampling_error = simulation.proportion_of(count).width() / 2.0;
        let could_move = simulation.unfinished as f64 > sampling_error * simulation.games as f64;
        let is_default_limit = self.query.simulator.max_rounds.is_none();
        let is_undefined = could_move && is_default_limit && !self.cut_games_never_end()?;
        Ok(if is_undefined { Value::Null } else { per_game(count, &simulation) })
    }

    fn cut_games_never_end(&mut self) -> Result<bool> {
        if self.cut_games_are_endless.is_none() {
            let Simulation { games, max_rounds, .. } = **self.simulation()?;
            let proven = self.seldom_ends_after(max_rounds.unwrap_or(0), FEW_GAMES / games as f64);
            self.cut_games_are_endless = Some(unless_cancelled(proven)? == Some(true));
        }
        Ok(self.cut_games_are_endless == Some(true))
    }

    /// Whether the probability of an end after these rounds is proven to be below `late`. The solver
    /// thus decides whether a proportion is shown, and never what it is.
    fn seldom_ends_after(&self, rounds: u64, late: f64) -> Result<bool> {
        let (game, context) = (self.case.game()?, self.session.context.quiet());
        if game.model().is_some_and(|model| !model.may_never_end()) {
            return Ok(false);
        }
        let options = SolveOptions::default().float().max_positions(MOST_POSITIONS);
        let solution = game.solve(&options.context(context.clone()))?;
        let never = solution.never.bounds.lower;
        if never == 0.0 || solution.unexplored.is_some_and(|rest| rest.chance.upper > late) {
            return Ok(false);
        }
        let rounds = game.lengths(rounds, &LengthOptions::default().float().context(context))?;
        rounds.process_results(|mut all| all.any(|by| 1.0 - never - by.ended.bounds.lower < late))
    }
}
