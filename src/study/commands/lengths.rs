//! `lengths`: who wins in which round.

use std::cell::Cell;
use std::sync::Arc;

use itertools::Itertools;

use super::{about_the_game, add_solved, choose_own_columns, describe_play};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::game::Game;
use crate::model::Outcome;
use crate::number::value::Value;
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, Round};
use crate::study::record::Session;
use crate::study::record::values::per_game;
use crate::study::rows::{Listed, Listing, Visit, in_order};
use crate::table::{Note, Rows};

/// Without `up-to`, the rows go on until this proportion of the games that end have ended.
const SHOWN: f64 = 0.995;
/// That round is looked for within each of these in turn, as a method is chosen for its length.
const SEARCHED_ROUNDS: [u64; 4] = [128, 4096, 65_536, 1_000_000];

/// The last round to show, and whether the usual proportion of the games has ended by then.
pub fn usual_last_round(game: &Game, context: &Context) -> Result<(u64, bool)> {
    let never = game.most_never(context)?;
    let (options, mut last) = (LengthOptions::default().context(context.quiet()), 0);
    for most in SEARCHED_ROUNDS {
        let rounds = match game.lengths(most, &options) {
            Err(error) if error.kind() == ErrorKind::TooLarge && last > 0 => break,
            rounds => rounds?,
        };
        let is_enough = |ended: f64| ended >= SHOWN * (1.0 - never) && ended > 0.0;
        if let Some(round) = rounds.filter_ok(|round| is_enough(round.ended.bounds.value)).next() {
            return Ok((round?.round, true));
        }
        last = most;
    }
    Ok((last, false))
}

pub fn start(mut session: Session) -> Result<Rows> {
    choose_own_columns(&mut session.query, false);
    let (query, context) = (&session.query, &session.context.clone());
    let (game, mut table) = (query.game()?.clone(), about_the_game(query));
    let asked = query.options.up_to.map(|last| Ok((last, true)));
    let (up_to, is_enough) = asked.unwrap_or_else(|| usual_last_round(&game, context))?;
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
    let find = |is_exact: bool| {
        let options = LengthOptions::default().context(context.quiet());
        let options = if is_exact { options.exact() } else { options };
        let (game, played) = (game.clone(), simulation.clone());
        // The first pass is begun at once, so that a refusal comes before any row.
        let begun = Cell::new(Some(game.lengths(up_to, &options)?));
        let walk = move |visit: &mut Visit| {
            let mut rounds = begun.take().map_or_else(|| game.lengths(up_to, &options), Ok)?;
            let mut row = rows(game.outcomes(), played.as_deref());
            rounds.try_for_each(|round| visit(row(round?))).map(|()| None)
        };
        Ok(Listing { count: up_to, walk: Box::new(walk) })
    };
    let listing = find(query.solver.is_exact())?;
    in_order(Listed { session, listing }.settled(|_| find(true))?, table)
}

/// Makes the row of each round in turn.
fn rows(outcomes: Vec<Outcome>, played: Option<&Simulation>) -> impl FnMut(Round) -> Vec<Value> {
    let mut ended_games = 0;
    move |Round { round, wins, draw, ended, .. }| {
        let mut row = vec![Value::whole(round)];
        add_solved(&mut row, wins.iter().chain([&draw]).take(outcomes.len()).chain([&ended]));
        let Some(played) = played else { return row };
        let counts = outcomes.iter().flat_map(|&outcome| played.ended_in(round, outcome));
        let counts = counts.map(|count| count.games);
        ended_games += counts.clone().sum::<u64>();
        // Of the rounds after games were cut off, the simulation knows nothing.
        let is_seen = played.unfinished == 0 || played.max_rounds >= Some(round);
        let proportion = |games| is_seen.then(|| per_game(games, played)).into();
        row.into_iter().chain(counts.chain([ended_games]).map(proportion)).collect()
    }
}
