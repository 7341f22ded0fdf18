//! Figures. This module asks the engines for plain numbers, and `report::figure` draws them.

mod chain;
mod convergence;
mod distribution;
mod lengths;
mod odds;
mod places;
mod reach;
mod title;

use self::title::title;
use super::record::Session;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::Outcome;
use crate::query::{Event, Plot, Query};
use crate::report::figure::{Ending, Figure, Measure};
use crate::table::Note;

pub fn draw(kind: Plot, query: Query, context: &Context) -> Result<Figure> {
    let is_played =
        kind == Plot::Convergence || query.is_played || query.expressions().any(|e| e.is_sampled());
    let drawn_seed = query.drawn_seed.filter(|_| is_played);
    let mut figure = match kind {
        Plot::Odds => odds::draw(query, context),
        Plot::Lengths => lengths::draw(&Session::new(query, context)),
        Plot::Convergence => convergence::draw(query, context),
        Plot::Distribution | Plot::Endings if query.subject.is_some() => {
            distribution::draw(&Session::new(query, context))
        }
        Plot::Distribution | Plot::Endings => places::endings(&Session::new(query, context)),
        Plot::Positions => places::positions(&Session::new(query, context)),
        Plot::Chain => chain::draw(&query, context),
        Plot::Reach => reach::draw(&query, context),
    }?;
    figure.notes.extend(
        drawn_seed.map(|seed| Note::new(format!("`seed={seed}` repeats these simulations"))),
    );
    Ok(figure)
}

/// The one field that `columns` names, as its place among the wins and then `others`.
fn chosen_field(
    query: &Query,
    others: &[&'static str],
    context: &Context,
) -> Result<(usize, &'static str)> {
    let game = query.case().game()?;
    let names: Vec<_> =
        game.wins().iter().map(|win| win.name()).chain(others.iter().copied()).collect();
    let name = match &query.columns[..] {
        [] => telling_wins(game, context).first().map_or("rounds", |win| win.name()),
        [only] => &only.expression.text,
        _ => "",
    };
    let place = names.iter().position(|known| *known == name);
    let place = place.ok_or_else(|| {
        Error::invalid(format!("`columns` must here be one of {}", names.join(", ")))
    })?;
    Ok((place, names[place]))
}

/// The wins whose probabilities are worth a figure. The only one of a game that surely ends is not.
fn telling_wins(game: &Game, context: &Context) -> Vec<Outcome> {
    let may_never_end = || match game {
        Game::BuiltIn(model) => model.may_never_end(),
        Game::Custom(game) => game.probe(context).is_ok_and(|[has_trap, _]| has_trap),
    };
    Some(game.wins()).filter(|wins| wins.len() > 1 || may_never_end()).unwrap_or_default()
}

/// How a figure shows each way in which a game can end.
fn endings_of(outcomes: &[Outcome]) -> Vec<Ending> {
    let ending = |&outcome: &Outcome| {
        let name = outcome.title();
        let (initial, in_words) = match outcome {
            Outcome::Win(player) => (name[..1].into(), format!("{player} wins")),
            Outcome::Draw => ("=".into(), name.clone()),
            _ => (name.clone(), name.clone()),
        };
        Ending { name, initial, in_words, series: outcome.place() }
    };
    outcomes.iter().map(ending).collect()
}

/// The axis for an event's probability, or without an event for the mean length.
fn measure_of(event: Option<Event>) -> Measure {
    match event {
        Some(Event::Win(Outcome::Win(player))) => {
            Measure::of(&format!("chance that {player} wins")).probability()
        }
        Some(Event::Win(outcome)) => Measure::of(&format!("chance of {outcome}")).probability(),
        Some(Event::Tie) => Measure::of("chance of a tie").probability(),
        Some(Event::Never) => Measure::of("chance that nobody finishes").probability(),
        None => Measure::of("mean rounds"),
    }
}
