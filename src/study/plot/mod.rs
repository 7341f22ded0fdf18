//! Figures. This module asks the engines for plain numbers, and `report::figure` draws them.

mod chain;
mod convergence;
mod distribution;
mod lengths;
mod odds;
mod places;
mod reach;
mod title;

use self::title::page;
use super::record::Session;
use super::words::{Subject, percent};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::decimal::grouped;
use crate::query::{Event, Plot, Query};
use crate::report::figure::{Ending, Figure, Label, Measure};
use crate::simulate::Simulation;
use crate::table::Note;

pub fn draw(kind: Plot, query: Query, context: &Context) -> Result<Figure> {
    let is_played =
        kind == Plot::Convergence || query.is_played || query.expressions().any(|e| e.is_sampled());
    let drawn_seed = query.drawn_seed.filter(|_| is_played);
    let session = |query| Session::new(query, context);
    let mut figure = match kind {
        Plot::Odds => odds::draw(query, context),
        Plot::Lengths => lengths::draw(&session(query)),
        Plot::Convergence => convergence::draw(query, context),
        Plot::Distribution | Plot::Endings => match query.subject.clone() {
            Some(quantity) => distribution::draw(&session(query), &quantity),
            None => places::endings(&session(query)),
        },
        Plot::Positions => places::positions(&session(query)),
        Plot::Chain => chain::draw(&query, context),
        Plot::Reach => reach::draw(&query, context),
    }?;
    let note = |seed| Note::new(format!("`seed={seed}` repeats these simulations"));
    figure.notes.extend(drawn_seed.map(note));
    Ok(figure)
}

/// The one field that `columns` names: one of the wins, or one of the `others`.
fn chosen_field<'a>(query: &'a Query, others: &[&'a str], context: &Context) -> Result<&'a str> {
    let game = query.case().game()?;
    let names: Vec<_> = game.wins().iter().map(|win| win.name()).chain(others.to_vec()).collect();
    match &query.columns[..] {
        [] => Ok(telling_wins(game, context).first().map_or("rounds", |win| win.name())),
        [only] if names.contains(&&*only.expression.text) => Ok(&only.expression.text),
        _ => Err(Error::invalid(format!("`columns` must here be one of {}", names.join(", ")))),
    }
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

/// The axis for a probability or a mean.
fn measure_of(subject: &Subject) -> Measure {
    let event = match subject {
        Subject::Event(Event::Win(Outcome::Win(player))) => format!("that {player} wins"),
        Subject::Event(Event::Win(outcome)) => format!("of {outcome}"),
        Subject::Event(Event::Tie) => "of a tie".into(),
        Subject::Event(Event::Never) => "that nobody finishes".into(),
        Subject::Rounds => return Measure::of("mean rounds"),
        Subject::Mean(of) => {
            return Measure::of(Label::from("mean of ").then(Label::expression(&of.text)));
        }
    };
    Measure::of(format!("chance {event}")).probability()
}

/// What must be said of a game's chips.
fn modulo(model: &Model) -> &'static str {
    if model.tracks[0].modulus.is_some() { " modulo the target" } else { "" }
}

/// What the legend calls the points of one simulation.
fn samples_name(Simulation { games, seed, confidence, .. }: &Simulation) -> Label {
    format!("{} games, seed {seed}, {} intervals", grouped(*games), percent(confidence)).into()
}
