//! The simulated estimate and its interval closing in on the chain's value.

use super::{Job, measure_of};
use crate::error::{Error, Result};
use crate::number::decimal::{self, Rounding};
use crate::report::figure::curves::{Convergence, Sample};
use crate::report::figure::{Figure, Label};
use crate::report::percent;
use crate::simulate::Tally;
use crate::solve::{Quantity, SolveOptions};

/// Each point is a run of its own, so all of them take four times as long as the last.
const POINTS_A_DECADE: f64 = 8.0;
const FEWEST_GAMES: u64 = 10;
/// The legend gives a fraction of up to this many characters, and up to this many places.
const LONGEST_FRACTION: usize = 15;
const PLACES: usize = 6;

/// With one seed, a shorter run plays some of the games of a longer one, so the points are nested.
pub(super) fn draw(job: &Job) -> Result<Figure> {
    let game = job.request.any_game()?;
    let (place, field) =
        job.field(&game, &["tie", "rounds"][usize::from(game.model().is_none())..])?;
    let (win, is_tie) = (Some(place).filter(|&place| place < game.wins().len()), field == "tie");
    let mut simulator = job.request.simulate_options(&job.context.quiet())?;
    let mut solver = SolveOptions::default().context(job.context.quiet());
    match field {
        "tie" => (simulator, solver) = (simulator.with_tie(), solver.with_tie()),
        "rounds" => simulator = simulator.with_spread(),
        _ => {}
    }
    let games = simulator.checked_games()?;
    if games < FEWEST_GAMES {
        return Err(Error::invalid("`games` must be at least 10 to show any convergence"));
    }
    let odds = game.solve(&solver)?;
    let truth =
        win.map_or(if is_tie { odds.tie } else { odds.rounds }, |win| Some(odds.wins[win].clone()));
    let truth = truth.ok_or_else(|| {
        Error::invalid("the mean length is infinite or unknown; choose an outcome in `columns`")
    })?;

    let first = if games >= 10_000 { 100.0 } else { 1.0 };
    let sizes = (0..).map(|k| (first * 10f64.powf(f64::from(k) / POINTS_A_DECADE)).round() as u64);
    let mut sizes: Vec<_> = sizes.take_while(|&size| size < games).chain([games]).collect();
    sizes.dedup();
    let mut runs = Vec::new();
    for size in sizes {
        runs.push(game.simulate(&simulator.clone().games(size))?);
        job.context.report(size as f64 / games as f64)?;
    }
    let sample = |run: &Tally| {
        let count = win.map(|win| run.wins[win]).or(run.tie.filter(|_| is_tie));
        let estimate = count.map(|count| count.share).or(run.rounds);
        let value = estimate.map(|estimate| estimate.value).or(run.mean_rounds());
        let interval = estimate.map(|estimate| (estimate.lower, estimate.upper));
        Sample { x: run.games as f64, value: value.unwrap_or(f64::NAN), interval }
    };
    let last = &runs[runs.len() - 1];
    let mut title = job.title(&[])?;
    title.push(Label::plain(match last.unfinished {
        0 => format!("seed {}", last.seed),
        count => format!("seed {}; {count} games unfinished", last.seed),
    }));
    let figure = Convergence {
        title,
        y: measure_of(job, field).unwrap_or_default(),
        samples: runs.iter().map(sample).collect(),
        interval_name: Label::plain(format!("{} interval", percent(&last.confidence))),
        truth: truth.bounds.value,
        truth_name: Label::plain(in_words(&truth)),
    };
    figure.draw(&job.look)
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
