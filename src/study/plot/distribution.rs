//! The distribution of a quantity as bars, split by the outcome.

use super::{endings_of, title};
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::number::decimal::grouped;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::report::figure::bars::{Bars, Places};
use crate::report::figure::curves::Sample;
use crate::report::figure::{Figure, Label, Measure};
use crate::study::record::{Record, Session};
use crate::study::words::percent;

/// Values get a bar each, under their names, if they are no more than this, and are not all whole or
/// lie so far apart that bars at their places would be hairlines.
const MOST_NAMED: usize = 30;
const WIDEST_SPAN: i64 = 200;

/// Of endlessly many values, those rarer than this would only stretch the axis.
const LEAST_SHOWN: f64 = 1e-4;

pub(super) fn draw(session: &Session) -> Result<Figure> {
    let (query, mut record) =
        (&session.query, Record::new(session.query.case().clone(), 1, session));
    let of = query.subject.as_ref().expect("a query for a distribution has its quantity");
    let (distribution, outcomes) = (record.distribution(of)?, query.case().game()?.outcomes());
    let total = distribution.total.to_f64().unwrap_or(f64::NAN);
    let probability = |weight: Option<&Value>| {
        weight.and_then(Value::to_f64).map_or(0.0, |weight| weight / total)
    };
    let stack = |value| {
        let weights = &distribution.weights[value];
        let mut stack: Vec<_> =
            outcomes.iter().map(|outcome| probability(weights.get(outcome))).collect();
        // Games that are not listed may have a known value, and no known outcome.
        stack[0] += weights
            .iter()
            .filter(|(outcome, _)| !outcomes.contains(outcome))
            .map(|(_, weight)| probability(Some(weight)))
            .sum::<f64>();
        (value, stack)
    };
    let mut stacks: Vec<(&Number, _)> = distribution.likely().map(stack).collect();
    let height = |stack: &[f64]| stack.iter().sum::<f64>();
    let least = LEAST_SHOWN * stacks.iter().map(|(_, stack)| height(stack)).fold(0.0, f64::max);
    stacks.retain(|(_, stack)| {
        !distribution.is_endless() || query.options.figure.log_y || height(stack) >= least
    });
    let name = Label::expression(&of.text);
    let whole: Option<Vec<_>> = stacks
        .iter()
        .map(|(value, _)| value.to_i64().ok().filter(|value| value.unsigned_abs() < 1 << 50))
        .collect();
    let (is_truth, may_be_named) =
        (of.root.kind == Type::Truth, stacks.len() <= MOST_NAMED && !query.options.figure.log_x);
    let is_sparse = |whole: &[i64]| whole.last().is_some_and(|last| last - whole[0] > WIDEST_SPAN);
    let whole = whole.filter(|whole| !(may_be_named && (is_truth || is_sparse(whole))));
    let (places, along) = match whole {
        _ if stacks.is_empty() => {
            return Err(Error::invalid("no value is likely enough to be shown"));
        }
        Some(whole) => (Places::Numbers(Measure { title: name, ..Measure::of("").whole() }), whole),
        None if stacks.len() <= MOST_NAMED => {
            let names = stacks.iter().map(|&(value, _)| match is_truth {
                true => Label::plain((*value != Number::Small(0)).to_string()),
                false => Label::plain(value.to_string().replace('-', "−")),
            });
            (Places::Names(name, names.collect()), (0..stacks.len() as i64).collect())
        }
        None => {
            return Err(Error::invalid(
                "`of` has too many fractions or huge values for a bar each; round or scale it, as \
                 with floor()",
            ));
        }
    };
    let (mut samples, mut samples_name) = (Vec::new(), Label::default());
    if query.is_played {
        let (played, simulation) = (record.played_distribution(of)?, record.simulation()?);
        let games = played.total.to_f64().unwrap_or(0.0);
        let shift = if matches!(places, Places::Names(..)) { 0.5 } else { 0.0 };
        let values: Vec<_> = stacks.iter().map(|&(value, _)| value.clone()).collect();
        for ([share, ..], &place) in played.cumulative(&values).iter().zip(&along) {
            let Some(share) = share.to_f64() else { continue };
            let ends =
                simulation.intervals.proportion((share * games).round() as u64, 0, games as u64);
            samples.push(Sample {
                x: place as f64 + shift,
                value: share,
                interval: Some((ends.lower, ends.upper)),
            });
        }
        let (games, level) = (grouped(simulation.games), percent(&simulation.confidence));
        samples_name =
            Label::plain(format!("{games} games, seed {}, {level} intervals", simulation.seed));
    }
    let (span, bars) = (
        (along[0], along[along.len() - 1]),
        along.into_iter().zip(stacks).map(|(place, (_, stack))| (place, stack)).collect(),
    );
    let (title, outcomes) = (title(query, &[]), endings_of(&outcomes));
    let remarks = Vec::from_iter(
        distribution.is_endless().then(|| Label::plain("rarer values are left out")),
    );
    Bars { title, places, span, outcomes, bars, samples, samples_name, remarks }
        .draw(&query.options.figure)
}
