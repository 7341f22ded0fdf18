//! `lengths`: who wins in which round.

use std::sync::Arc;

use super::{about_the_game, choose_own_columns, note_the_seed, settled};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::query::Query;
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, Round, SolveOptions};
use crate::study::record::Session;
use crate::study::record::values::{fraction, per_game};
use crate::study::rows::{Listing, list};
use crate::study::words;
use crate::table::{Note, Rows};

/// Without `up-to`, the rows go on until this proportion of the games that end have ended.
const SHOWN: f64 = 0.995;
/// That round is looked for within each of these in turn, as a method is chosen for its length.
const SEARCHED_ROUNDS: [u64; 4] = [128, 4096, 65_536, 1_000_000];

/// The last round to show, and whether the usual proportion of the games has ended by then.
pub fn usual_last_round(game: &Game, context: &Context) -> Result<(u64, bool)> {
    let never = game.most_never(context)?;
    let mut last = 0;
    for most in SEARCHED_ROUNDS {
        let rounds = match game.lengths(most, &LengthOptions::default().context(context.quiet())) {
            Err(error) if error.kind() == ErrorKind::TooLarge && last > 0 => break,
            rounds => rounds?,
        };
        for round in rounds {
            let round = round?;
            if round.ended.bounds.value >= SHOWN * (1.0 - never) && round.ended.bounds.value > 0.0 {
                return Ok((round.round, true));
            }
        }
        last = most;
    }
    Ok((last, false))
}

pub fn start(mut query: Query, context: &Context) -> Result<Rows> {
    choose_own_columns(&mut query, false);
    let session = Session::new(query, context);
    let (query, mut table) = (&session.query, about_the_game(&session.query));
    let game = query.case().game()?;
    let (up_to, is_enough) = query
        .options
        .up_to
        .map_or_else(|| usual_last_round(game, context), |last| Ok((last, true)))?;
    let simulate =
        || game.simulate(&query.simulator_for(query.case())?.with_lengths()).map(Arc::new);
    let simulation = query.is_played.then(simulate).transpose()?;
    if query.is_played {
        table.description.caption =
            words::sentences([table.description.caption, words::about_play(query)?]);
        note_the_seed(&mut table, query);
    }
    if !is_enough {
        table.notes.push(Note::new(format!(
            "many games last beyond these {up_to} rounds; `up-to` sets the last"
        )));
    }
    let listing = |solver: &SolveOptions| {
        let options = LengthOptions::default().context(context.quiet());
        let options = if solver.is_exact() { options.exact() } else { options };
        let (game, simulation) = (game.clone(), simulation.clone());
        // The first pass is begun at once, so that a refusal comes before any row.
        let first = std::sync::Mutex::new(Some(game.lengths(up_to, &options)?));
        Ok(Listing::new(Some(up_to), move || {
            let begun = first.lock().expect("taking it does not panic").take();
            let (outcomes, simulation, mut ended) = (game.outcomes(), simulation.clone(), 0);
            let rounds = begun.map_or_else(|| game.lengths(up_to, &options), Ok)?;
            Ok(rounds
                .map(move |round| Ok(row(&round?, &outcomes, simulation.as_deref(), &mut ended))))
        }))
    };
    let listing = settled(&session, listing(&query.solver)?, listing)?;
    list(session, table, listing)
}

/// `ended` counts the played games that have ended so far.
fn row(
    round: &Round,
    outcomes: &[crate::Outcome],
    simulation: Option<&Simulation>,
    ended: &mut u64,
) -> Vec<Value> {
    let solved = round.wins.iter().chain([&round.draw]).take(outcomes.len()).chain([&round.ended]);
    let mut values = vec![Value::whole(round.round)];
    values.extend(solved.clone().map(Value::from).chain(solved.map(fraction)));
    if let Some(simulation) = simulation {
        let counts = outcomes.iter().flat_map(|&outcome| simulation.ended_in(round.round, outcome));
        let counts: Vec<_> = counts.map(|count| count.games).collect();
        *ended += counts.iter().sum::<u64>();
        // Of the rounds after games were cut off, the simulation knows nothing.
        let is_seen = simulation.unfinished == 0 || simulation.max_rounds >= Some(round.round);
        values.extend(
            counts
                .into_iter()
                .chain([*ended])
                .map(|games| Value::from(is_seen.then(|| per_game(games, simulation)))),
        );
    }
    values
}
