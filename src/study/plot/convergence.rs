//! The simulated estimate and its interval closing in on the chain's value.

use super::{chosen_field, measure_of, title};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::decimal::{self, Rounding};
use crate::number::value::Value;
use crate::query::field::Statistic;
use crate::query::{Event, Query};
use crate::report::figure::curves::{Convergence, Sample};
use crate::report::figure::{Figure, Label};
use crate::simulate::Simulation;
use crate::solve::Quantity;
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
    let (place, _) =
        chosen_field(&query, &["tie", "rounds"][usize::from(game.model().is_none())..], context)?;
    let event = Event::all(&game.outcomes()).nth(place).filter(|&event| event != Event::Never);
    let mut session = Session::new(query, &context.quiet());
    session.query.solver.tie |= event == Some(Event::Tie);
    let (query, mut record) =
        (&session.query, Record::new(session.query.case().clone(), 1, &session));
    let simulator = query.simulator_for(query.case())?;
    let games = simulator.checked_games()?;
    if games < FEWEST_GAMES {
        return Err(Error::invalid("`games` must be at least 10 to show any convergence"));
    }
    let solution = record.solution()?.clone();
    let truth = event.map_or(solution.rounds.as_ref(), |event| event.probability(&solution));
    let truth = truth.ok_or_else(|| {
        Error::invalid("the mean length is infinite or unknown; choose an outcome in `columns`")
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
    if event.map(|event| record.of_event(event, Statistic::Proportion)).transpose()?
        == Some(Value::Null)
    {
        return Err(Error::invalid(
            "so many games are cut off that their proportion says nothing; raise `max-rounds`",
        ));
    }
    let sample = |run: &Simulation| {
        let estimate = event.map_or(run.rounds, |event| event.count(run).map(|count| count.share));
        let value = estimate.map(|estimate| estimate.value).or(run.mean_rounds());
        let interval = estimate.map(|estimate| (estimate.lower, estimate.upper));
        Sample { x: run.games as f64, value: value.unwrap_or(f64::NAN), interval }
    };
    let last = &runs[runs.len() - 1];
    let mut title = title(query, &[]);
    title.push(Label::plain(match last.unfinished {
        0 => format!("seed {}", last.seed),
        count => format!("seed {}; {count} games unfinished", last.seed),
    }));
    let figure = Convergence {
        title,
        y: measure_of(event),
        samples: runs.iter().map(sample).collect(),
        interval_name: Label::plain(format!("{} interval", percent(&last.confidence))),
        truth: truth.bounds.value,
        truth_name: Label::plain(in_words(truth)),
    };
    figure.draw(&query.options.figure)
}

/// The value to the places that are known, after its fraction if that is short.
fn in_words(truth: &Quantity) -> String {
    let ends = match &truth.exact {
        Some(fraction) => [fraction.0.clone(), fraction.0.clone()],
        None => {
            [truth.bounds.lower, truth.bounds.upper].map(|end| end.try_into().unwrap_or_default())
        }
    };
    let decimal = decimal::write((&ends[0], &ends[1]), PLACES, PLACES, Rounding::Nearest).0;
    let fraction = truth.exact.as_ref().map(ToString::to_string);
    match (fraction.filter(|text| text.len() <= LONGEST_FRACTION), decimal) {
        (Some(whole), _) if !whole.contains('/') => format!("exact: {whole}"),
        (Some(fraction), Some(decimal)) => format!("exact: {fraction} ({decimal})"),
        (_, Some(decimal)) => format!("exact: {decimal}"),
        (_, None) => "exact".into(),
    }
}
