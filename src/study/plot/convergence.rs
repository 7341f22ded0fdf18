//! The simulated estimate and its interval closing in on the chain's value.

use itertools::Itertools;

use super::{chosen_field, measure_of, page};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::estimate::Estimate;
use crate::number::value::Value;
use crate::query::field::Statistic;
use crate::query::{Event, Query};
use crate::report::figure::Figure;
use crate::report::figure::curves::{self, Curve, Sample};
use crate::simulate::Simulation;
use crate::study::record::{Record, Session};
use crate::study::words::{Subject, percent};
use crate::table::{ColumnType, Digits};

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
    let others = if game.model().is_some() { &["tie", "rounds"][..] } else { &["rounds"] };
    let field = chosen_field(&query, others, context)?;
    let event = Event::all(&game.outcomes()).find(|event| event.name() == field);
    let mean = query.subject.clone().map(Subject::Mean);
    let subject = mean.or(event.map(Subject::Event)).unwrap_or(Subject::Rounds);
    let mut session = Session::new(query, &context.quiet());
    session.query.solver.tie |= event == Some(Event::Tie);
    let mut record = Record::new(session.query.case().clone(), 1, &session);
    let simulator = record.simulator()?;
    let games = simulator.checked_games()?;
    if games < FEWEST_GAMES {
        return Err(Error::invalid("`games` must be at least 10 to show any convergence"));
    }
    let truth = subject.solved(&mut record, Statistic::Probability)?;
    let level = truth.to_f64().ok_or(Error::invalid(
        "this mean is infinite or unknown; choose an outcome in `columns`, or another quantity in `of`",
    ))?;
    let first = if games >= 10_000 { 100.0 } else { 1.0 };
    let sizes = (0..).map(|k| (first * 10f64.powf(f64::from(k) / POINTS_A_DECADE)).round() as u64);
    let mut samples = Vec::new();
    for size in sizes.take_while(|&size| size < games).dedup() {
        let run = game.simulate(&simulator.clone().games(size))?;
        samples.push(sample(&mut record, &subject, &run)?);
        context.report(size as f64 / games as f64)?;
    }
    let last = record.simulation()?.clone();
    samples.push(sample(&mut record, &subject, &last)?);
    let is_lost = matches!(subject, Subject::Event(event)
        if record.of_event(event, Statistic::Proportion)? == Value::Null);
    if is_lost || samples.iter().all(|sample| sample.y.value.is_nan()) {
        return Err(Error::invalid(
            "so many games are cut off, or so few count, that they say nothing; raise \
             `max-rounds` or `games`",
        ));
    }
    let mut page = page(&session.query, &[]);
    page.title.push(match last.unfinished {
        0 => format!("seed {}", last.seed).into(),
        count => format!("seed {}; {count} games unfinished", last.seed).into(),
    });
    page.samples_name = format!("{} interval", percent(&last.confidence)).into();
    let curve = Curve { name: in_words(truth).into(), points: Vec::new(), samples };
    curves::convergence(page, measure_of(&subject), curve, level)
}

/// What one run shows of the subject.
fn sample(record: &mut Record, subject: &Subject, run: &Simulation) -> Result<Sample> {
    let parts = |Estimate { value, lower, upper }| (Some(value), Some([lower, upper]));
    let (value, ends) = match subject {
        Subject::Event(event) => event.count(run).map_or((None, None), |count| parts(count.share)),
        Subject::Rounds => run.rounds.map_or((run.mean_rounds(), None), parts),
        Subject::Mean(of) => record.sample_of(run, of)?.map_or((None, None), |sample| {
            let ends = sample.interval.map(|ends| ends.map(|end| end.to_f64().unwrap_or(f64::NAN)));
            (sample.mean.to_f64(), ends)
        }),
    };
    let (value, [lower, upper]) = (value.unwrap_or(f64::NAN), ends.unwrap_or([f64::NAN; 2]));
    Ok(Sample { x: run.games as f64, y: Estimate { value, lower, upper } })
}

/// The value to the places that are known, after its fraction if that is short.
fn in_words(truth: Value) -> String {
    let decimal = Digits::Usual(PLACES).write(&truth, ColumnType::Decimal);
    let fraction = truth.into_number().as_ref().map(ToString::to_string);
    match (fraction.filter(|text| text.len() <= LONGEST_FRACTION), decimal) {
        (Some(whole), _) if !whole.contains('/') => format!("exact: {whole}"),
        (Some(fraction), Some(decimal)) => format!("exact: {fraction} ({decimal})"),
        (_, Some(decimal)) => format!("exact: {decimal}"),
        (_, None) => "exact".into(),
    }
}
