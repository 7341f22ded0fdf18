//! `lengths`: who wins in which round.

use std::cell::Cell;
use std::sync::Arc;

use super::{about_the_game, and_quantities, choose_own_columns, describe_play};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::query::Query;
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, Round};
use crate::study::record::Session;
use crate::study::record::values::per_game;
use crate::study::rows::{Listing, list};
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
    let game = query.game()?;
    let asked = query.options.up_to.map(|last| Ok((last, true)));
    let (up_to, is_enough) = asked.unwrap_or_else(|| usual_last_round(game, context))?;
    let mut simulation = None;
    if query.is_played {
        let simulator = query.simulator_for(query.case())?.with_lengths();
        simulation = Some(Arc::new(game.simulate(&simulator)?));
        describe_play(&mut table, query)?;
    }
    if !is_enough {
        let note = format!("many games last beyond these {up_to} rounds; `up-to` sets the last");
        table.notes.push(Note::new(note));
    }
    let find = |options| listing(game.clone(), up_to, options, simulation.clone());
    let usual = LengthOptions::default().context(context.quiet());
    let first = if query.solver.is_exact() { usual.clone().exact() } else { usual.clone() };
    let found = find(first)?.settled(&session, || find(usual.clone().exact()))?;
    list(session, table, found)
}

fn listing(
    game: Game,
    up_to: u64,
    options: LengthOptions,
    played: Option<Arc<Simulation>>,
) -> Result<Listing> {
    // The first pass is begun at once, so that a refusal comes before any row.
    let (begun, outcomes) = (Cell::new(Some(game.lengths(up_to, &options)?)), game.outcomes());
    Ok(Listing::new(up_to, move |visit| {
        let mut ended_games = 0;
        for round in begun.take().map_or_else(|| game.lengths(up_to, &options), Ok)? {
            let Round { round, wins, draw, ended, .. } = round?;
            let solved = wins.iter().chain([&draw]).take(outcomes.len()).chain([&ended]);
            let mut row = and_quantities(vec![Value::whole(round)], solved);
            if let Some(played) = &played {
                let counts = outcomes.iter().flat_map(|&outcome| played.ended_in(round, outcome));
                let counts = counts.map(|count| count.games);
                ended_games += counts.clone().sum::<u64>();
                // Of the rounds after games were cut off, the simulation knows nothing.
                let is_seen = played.unfinished == 0 || played.max_rounds >= Some(round);
                let proportion = |games| Value::from(is_seen.then(|| per_game(games, played)));
                row.extend(counts.chain([ended_games]).map(proportion));
            }
            visit(row)?;
        }
        Ok(None)
    }))
}
