//! The distribution of a quantity as bars, split by the outcome.

use super::{endings_of, page, samples_name};
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::number::exact::Number;
use crate::query::Expression;
use crate::report::figure::curves::Sample;
use crate::report::figure::{Figure, Label, Measure, bars};
use crate::study::record::{Record, Session};

/// Values get a bar each, under their names, if they are no more than this, and are not all whole or
/// lie so far apart that bars at their places would be hairlines.
const MOST_NAMED: usize = 30;
const WIDEST_SPAN: i64 = 200;

/// Of endlessly many values, those rarer than this would only stretch the axis.
const LEAST_SHOWN: f64 = 1e-4;

pub(super) fn draw(session: &Session, of: &Expression) -> Result<Figure> {
    let (query, mut page) = (&session.query, page(&session.query, &[]));
    let mut record = Record::new(query.case().clone(), 1, session);
    let (distribution, outcomes) = (record.distribution(of)?, query.case().game()?.outcomes());
    let total = distribution.total.to_f64().unwrap_or(f64::NAN);
    let stack = |value: &Number| {
        let mut stack = vec![0.0; outcomes.len()];
        for (outcome, weight) in &distribution.weights[value] {
            // Games that are not listed may have a known value, and no known outcome.
            let layer = outcomes.iter().position(|known| known == outcome).unwrap_or(0);
            stack[layer] += weight.to_f64().map_or(0.0, |weight| weight / total);
        }
        (value.clone(), stack)
    };
    let mut stacks: Vec<_> = distribution.likely().map(stack).collect();
    if distribution.is_endless() {
        let height = |(_, stack): &(_, Vec<f64>)| stack.iter().sum::<f64>();
        let least = LEAST_SHOWN * stacks.iter().map(height).fold(0.0, f64::max);
        stacks.retain(|stack| page.options.log_y || height(stack) >= least);
        page.remark("rarer values are left out");
    }
    let (values, stacks): (Vec<_>, Vec<_>) = stacks.into_iter().unzip();
    let (across, places) = axis(of, &values, page.options.log_x)?;
    let mut samples = Vec::new();
    if query.is_played {
        let (played, simulation) = (record.played_distribution(of)?, record.simulation()?);
        let games = played.total.to_f64().unwrap_or(0.0);
        for ([share, ..], &place) in played.cumulative(&values).iter().zip(&places) {
            let Some(count) = share.to_f64().map(|share| (share * games).round()) else { continue };
            let y = simulation.intervals.proportion(count as u64, 0, games as u64);
            samples.push(Sample { x: place as f64, y });
        }
        page.samples_name = samples_name(simulation);
    }
    let bars = places.into_iter().zip(stacks).collect();
    bars::draw(page, across, &endings_of(&outcomes), bars, samples)
}

/// The axis for a quantity, and the place of each value on it.
fn axis(of: &Expression, values: &[Number], is_logarithmic: bool) -> Result<(Measure, Vec<i64>)> {
    let (measure, is_truth) =
        (Measure::of(Label::expression(&of.text)), of.root.kind == Type::Truth);
    let whole = |value: &Number| value.to_i64().ok().filter(|value| value.unsigned_abs() < 1 << 50);
    let are_few = values.len() <= MOST_NAMED;
    let is_sparse = |places: &[i64]| is_truth || places[places.len() - 1] - places[0] > WIDEST_SPAN;
    let name = |value: &Number| match is_truth {
        true => Label::from(*value != Number::Small(0)),
        false => Label::signed(value),
    };
    match values.iter().map(whole).collect::<Option<Vec<_>>>() {
        _ if values.is_empty() => Err(Error::invalid("no value is likely enough to be shown")),
        Some(places) if is_logarithmic || !are_few || !is_sparse(&places) => {
            Ok((measure.whole(), places))
        }
        _ if are_few => {
            let names = values.iter().map(name).collect();
            Ok((Measure { names, ..measure }, (0..values.len() as i64).collect()))
        }
        _ => Err(Error::invalid(
            "`of` has too many fractions or huge values for a bar each; round or scale it, as \
             with floor()",
        )),
    }
}
