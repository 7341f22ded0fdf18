//! The simulated estimate and its interval closing in on the chain's value.

use super::{chosen_field, measure_of, title};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::decimal::{self, Rounding};
use crate::number::value::Value;
use crate::query::field::{FieldId, Statistic};
use crate::query::{Event, Expression, Query, Summary};
use crate::report::figure::curves::{Convergence, Sample};
use crate::report::figure::{Figure, Label, Measure};
use crate::simulate::Simulation;
use crate::study::record::values::ends_of;
use crate::study::record::{Record, Session};
use crate::study::words::percent;

/// Each point is a run of its own, so all of them take four times as long as the last.
const POINTS_A_DECADE: f64 = 8.0;
const FEWEST_GAMES: u64 = 10;
/// The legend gives a fraction of up to this many characters, and up to this many places.
const LONGEST_FRACTION: usize = 15;
const PLACES: usize = 6;

/// With one seed, a shorter run plays some of the games of a longer one, so the points are nested.
pub(super) fn draw(query: Query, context: &Context) -> Result<Figure> {
    let game = query.case().game()?.clone();
    if query.subject.is_some() && !query.columns.is_empty() {
        return Err(Error::invalid("`of` cannot be used with `columns`; drop one"));
    }
    let (place, _) =
        chosen_field(&query, &["tie", "rounds"][usize::from(game.model().is_none())..], context)?;
    let event = Event::all(&game.outcomes())
        .nth(place)
        .filter(|&event| event != Event::Never && query.subject.is_none());
    let mut session = Session::new(query, &context.quiet());
    session.query.solver.tie |= event == Some(Event::Tie);
    let (query, mut record) =
        (&session.query, Record::new(session.query.case().clone(), 1, &session));
    let simulator = record.simulator()?;
    let games = simulator.checked_games()?;
    if games < FEWEST_GAMES {
        return Err(Error::invalid("`games` must be at least 10 to show any convergence"));
    }
    let truth = match (&query.subject, event) {
        (Some(of), _) => record.value(&Expression::summary(Summary::Mean, of))?,
        (_, Some(event)) => record.of_event(event, Statistic::Probability)?,
        _ => record.read(FieldId::Rounds)?,
    };
    let level = truth.to_f64().ok_or_else(|| {
        Error::invalid(
            "this mean is infinite or unknown; choose an outcome in `columns`, or another \
             quantity in `of`",
        )
    })?;
    let first = if games >= 10_000 { 100.0 } else { 1.0 };
    let sizes = (0..).map(|k| (first * 10f64.powf(f64::from(k) / POINTS_A_DECADE)).round() as u64);
    let mut sizes: Vec<_> = sizes.take_while(|&size| size < games).collect();
    sizes.dedup();
    let mut runs = Vec::new();
    for size in sizes {
        runs.push(game.simulate(&simulator.clone().games(size))?);
        context.report(size as f64 / games as f64)?;
    }
    runs.push(Simulation::clone(record.simulation()?));
    let is_proportion_lost =
        event.map(|event| record.of_event(event, Statistic::Proportion)).transpose()?
            == Some(Value::Null);
    let mut sample = |run: &Simulation| {
        let (value, ends) = match (&query.subject, event.and_then(|event| event.count(run))) {
            (Some(of), _) => record
                .sample_of(run, of)?
                .map_or((None, None), |sample| (sample.mean.to_f64(), sample.interval)),
            (_, Some(count)) => (Some(count.share.value), Some(ends_of(count.share))),
            _ => (run.mean_rounds(), run.rounds.map(ends_of)),
        };
        let interval = ends.and_then(|[lower, upper]| lower.to_f64().zip(upper.to_f64()));
        Ok(Sample { x: run.games as f64, value: value.unwrap_or(f64::NAN), interval })
    };
    let samples: Vec<_> = runs.iter().map(&mut sample).collect::<Result<_>>()?;
    if is_proportion_lost || samples.iter().all(|sample| sample.value.is_nan()) {
        return Err(Error::invalid(
            "so many games are cut off, or so few count, that they say nothing; raise \
             `max-rounds` or `games`",
        ));
    }
    let last = &runs[runs.len() - 1];
    let mut title = title(query, &[]);
    title.push(Label::plain(match last.unfinished {
        0 => format!("seed {}", last.seed),
        count => format!("seed {}; {count} games unfinished", last.seed),
    }));
    let figure = Convergence {
        title,
        y: query.subject.as_ref().map_or_else(
            || measure_of(event),
            |of| Measure {
                title: Label::plain("mean of ").then(Label::expression(&of.text)),
                ..Measure::of("")
            },
        ),
        samples,
        interval_name: Label::plain(format!("{} interval", percent(&last.confidence))),
        truth: level,
        truth_name: Label::plain(in_words(&truth.with_rational_ends())),
    };
    figure.draw(&query.options.figure)
}

/// The value to the places that are known, after its fraction if that is short.
fn in_words(truth: &Value) -> String {
    let decimal =
        truth.ends().and_then(|ends| decimal::write(ends, PLACES, PLACES, Rounding::Nearest).0);
    let fraction = truth.clone().into_number().as_ref().map(ToString::to_string);
    match (fraction.filter(|text| text.len() <= LONGEST_FRACTION), decimal) {
        (Some(whole), _) if !whole.contains('/') => format!("exact: {whole}"),
        (Some(fraction), Some(decimal)) => format!("exact: {fraction} ({decimal})"),
        (_, Some(decimal)) => format!("exact: {decimal}"),
        (_, None) => "exact".into(),
    }
}
