//! How a game's results fall short of what was asked.

use crate::number::decimal::{at_most, grouped};
use crate::solve::{Method, Solution, Stop};
use crate::study::record::Record;

/// Bounds are usually narrower than this, so a wider pair is worth a word.
const NOTABLE_WIDTH: f64 = 2e-12;

pub fn shortfall(record: &Record) -> Option<String> {
    let cut =
        "So many games were cut off that a proportion or a mean is undefined; raise `max-rounds`.";
    let cut = (record.cut_games_are_endless == Some(false)).then(|| cut.into());
    of_solver(record).into_iter().chain(cut).reduce(|first, second| format!("{first} {second}"))
}

pub fn of_solver(record: &Record) -> Option<String> {
    let late = "The time limit left a quantile or an expectation undefined.";
    let mut sentences = Vec::from_iter(record.is_cut_short.then(|| late.into()));
    sentences.extend(record.known_solution().iter().flat_map(|found| of_solution(found, record)));
    sentences.extend(record.about_a_mean.map(String::from));
    sentences.extend(record.neighbours.iter().find_map(|other| {
        let shortfall = shortfall(other)?;
        Some(format!("It draws on {}. {shortfall}", other.session.query.games.name(&other.case)))
    }));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn of_solution(solution: &Solution, record: &Record) -> Vec<String> {
    let solver = &record.session.query.solver;
    let lacks_mean = solution.rounds.is_none() && !solution.rounds_infinite;
    if solution.timed_out {
        let wanted_fractions = solver.is_exact() || !(solution.is_wide || lacks_mean);
        let is_other_method =
            !wanted_fractions && solver.forced().is_some_and(|asked| asked != solution.method);
        let sentences = [
            (true, "Stopped at the time limit."),
            (wanted_fractions, "There are no fractions."),
            (is_other_method, "The method that was asked for had nothing to show yet."),
            (solution.is_wide, "The bounds hold, but are wider than was asked."),
            (!solution.is_wide, "The bounds hold."),
            (lacks_mean && solution.unexplored.is_none(), "The mean length is not known."),
            (lacks_mean && solution.unexplored.is_some(), "The mean has only a lower bound."),
        ];
        let applying = sentences.into_iter().filter(|(applies, _)| *applies);
        return applying.map(|(_, text)| text.into()).collect();
    }
    if let Some(rest) = &solution.unexplored {
        let mean = if lacks_mean { ", and the mean has only a lower bound" } else { "" };
        let remedy =
            if rest.cause == Stop::Memory { "Raise `memory`" } else { "Give `max-positions`" };
        return vec![format!(
            "The search stopped at {} positions. Play goes beyond them with a chance below {}. \
             The bounds allow for that{mean}. {remedy} to search further.",
            grouped(rest.positions),
            at_most(rest.chance.upper)
        )];
    }
    let width = solution.wins.iter().map(|win| win.bounds.width()).fold(0.0, f64::max);
    let is_endless = || record.case.model().is_some_and(|model| !model.is_finite());
    let mut sentences = Vec::new();
    if width > NOTABLE_WIDTH && is_endless() {
        sentences.push(format!("The positions are endless, and the bounds are {width:.1e} wide."));
        sentences.push("A smaller `tolerance` works harder.".into());
    }
    let mean = lacks_mean.then(|| match &solution.rounds_refusal {
        Some(refusal) => format!("is not known: {refusal}"),
        None if is_endless() => "is finite, but no bound on it is known".into(),
        None if solution.method == Method::Waves => "is too large to bound".into(),
        None => "would take hours or more to settle, as a few games last very long".into(),
    });
    sentences.extend(mean.map(|mean| format!("The mean length {mean}.")));
    sentences
}
