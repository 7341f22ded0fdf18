//! What played games show of a quantity.

use std::sync::Arc;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::Record;
use super::expect::too_close;
use super::joint::{Fate, Joint};
use super::values::ends_of;
use crate::error::Result;
use crate::expr::{Binary, Fault, Form, Type};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::process::Focus;
use crate::query::field::Source;
use crate::query::{Command, Expression, Name, Node, Summary};
use crate::simulate::Simulation;

/// The means of a list of running totals are shown unasked if it has no more entries than this.
const MOST_ENTRIES_SHOWN: usize = 12;

pub struct Sample {
    /// The games in which its condition held.
    pub games: u64,
    pub mean: Value,
    pub deviation: f64,
    pub interval: Option<[Value; 2]>,
}

impl Record<'_> {
    /// What the simulator must count for all the quantities that are asked of it.
    pub(super) fn sampled_focus(&self) -> Result<Option<Focus>> {
        let query = &self.session.query;
        let summaries = query.expressions().flat_map(Expression::summaries);
        let sampled = summaries
            .filter(|(summary, _)| !matches!(summary, Summary::Mean | Summary::Variance))
            .map(|(_, quantity)| quantity);
        let is_compared = query.command == Command::Compare
            || query.expressions().any(|e| e.needs(Source::Comparison));
        let totals = if is_compared { self.totals()? } else { Vec::new() };
        let mut all: Option<Focus> = None;
        for quantity in
            sampled.chain(&totals).chain(query.subject.iter().filter(|_| query.case.is_some()))
        {
            let (own, all) = (self.focus_of(quantity)?, all.get_or_insert_default());
            all.places =
                own.places.into_iter().merge(std::mem::take(&mut all.places)).dedup().collect();
            all.rounds |= own.rounds;
        }
        Ok(all)
    }

    /// Each running total as a quantity. The entries of a long list are left out.
    pub fn totals(&self) -> Result<Vec<Expression>> {
        let mut totals = Vec::new();
        for (place, total) in
            self.case.game()?.variables().iter().enumerate().filter(|(_, total)| total.is_total)
        {
            let whole = Expression::of_name(Name::Position(place, total.kind), &total.name);
            let entry = |index: usize| {
                let pair = [
                    Node::clone(&whole.root),
                    Node::clone(&Expression::constant(index.into()).root),
                ];
                Expression::of(
                    Form::Entry(pair.into()),
                    Type::Number,
                    &format!("{}[{index}]", total.name),
                )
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
        let unfinished = if are_endless {
            Fate::Never
        } else {
            Fate::Beyond(simulation.max_rounds.unwrap_or(0))
        };
        Ok(Joint::of_games(
            self.case.game()?,
            &self.sampled_focus()?.unwrap_or_default(),
            simulation,
            unfinished,
        ))
    }

    pub fn sample(&mut self, quantity: &Expression) -> Result<Option<Sample>> {
        let simulation = Arc::clone(self.simulation()?);
        self.sample_of(&simulation, quantity)
    }

    /// There is none if no game met the condition, or if games that were cut off would matter.
    pub fn sample_of(
        &mut self,
        simulation: &Simulation,
        quantity: &Expression,
    ) -> Result<Option<Sample>> {
        let joint = self.played(simulation)?;
        let [games, mean, square, cube] = loop {
            match self.raw_moments(&joint, quantity) {
                Ok(moments) => break moments,
                Err(Fault::Failed(error)) => return Err(error),
                Err(Fault::Undecided) if simulation.unfinished > 0 => return Ok(None),
                Err(Fault::Undecided) if self.add_bits() => {}
                Err(Fault::Undecided) => return Err(too_close(quantity)),
                Err(Fault::Undefined) => return Ok(None),
            }
        };
        let is_open =
            simulation.unfinished > 0 && matches!(mean, Value::Between(_)) && !quantity.has_reals();
        let ends = [&mean, &square, &cube]
            .map(|moment| Some(moment.clone().with_rational_ends().ends()?.0.clone()));
        let (Some(Number::Small(games)), [Some(first), Some(second), Some(third)], false) =
            (games.into_number(), ends, is_open)
        else {
            return Ok(None);
        };
        let (variance, count) = ((&second - first.sqr()).to_f64().value().max(0.0), games as f64);
        let skewness = (third - &first * second * RBig::from(3) + first.cubic() * RBig::from(2))
            .to_f64()
            .value()
            / variance.powf(1.5);
        let deviation = (variance * count / (count - 1.0)).sqrt();
        // A length that may have no variance has no normal mean, and nor has what is made of it.
        let has_heavy_tail = self.focus_of(quantity)?.rounds
            && self
                .case
                .model()
                .is_some_and(|model| model.has_infinite_moment(2) && !model.may_never_end());
        let interval = if quantity.root.kind == Type::Truth {
            let hits = (first.to_f64().value() * count).round() as u64;
            Some(ends_of(simulation.intervals.proportion(hits, 0, games as u64)))
        } else {
            // A double could not hold a large mean together with its small margin.
            let margins = simulation.intervals.mean(0.0, deviation, skewness, count);
            let add = |margin| self.apply(Binary::Add, &mean, &margin).unwrap_or(Value::Null);
            margins.filter(|_| !has_heavy_tail).map(|margins| ends_of(margins).map(add))
        };
        Ok(Some(Sample { games: games as u64, mean, deviation, interval }))
    }
}
