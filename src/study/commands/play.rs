//! `play`: one game, round by round.

use super::{about_the_game, choose_own_columns, note_the_seed, position_values};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::query::Query;
use crate::simulate::Turn;
use crate::study::record::Session;
use crate::study::rows::{Listing, list};
use crate::study::words;
use crate::table::{Note, Rows};

pub fn start(mut query: Query, context: &Context) -> Result<Rows> {
    choose_own_columns(&mut query, false);
    let (game, seed) = (query.case().game()?.clone(), query.seed_for(query.case())?);
    let max_rounds = query.simulator.max_rounds.or(game.default_max_rounds()).unwrap_or(u64::MAX);
    if max_rounds == 0 {
        return Err(Error::invalid("`max-rounds` must be at least 1"));
    }
    let mut table = about_the_game(&query);
    table.description.caption =
        words::sentences([table.description.caption, format!("The seed is {seed}")]);
    table.description.preface = words::heading(&query, Some(format!("seed = {seed}"))) + "\n";
    note_the_seed(&mut table, &query);
    let shows_rolls =
        query.games.template.rules().is_some_and(|rules| rules.names().all(|name| name != "rolls"));
    let mut listing = Listing::new(None, move || {
        let game = game.clone();
        let turns = game.play(seed).take(max_rounds.try_into().unwrap_or(usize::MAX));
        Ok(turns.map(move |turn| Ok(row(&game, &turn?, shows_rolls))))
    });
    listing.last_note = Box::new(move |last| {
        let note = format!(
            "the game is unfinished after {max_rounds} rounds; raise `max-rounds` to go on"
        );
        (last.last() == Some(&Value::Null)).then(|| Note::new(note))
    });
    list(Session::new(query, context), table, listing)
}

fn row(game: &Game, turn: &Turn, shows_rolls: bool) -> Vec<Value> {
    let (mut values, position) =
        (vec![Value::whole(turn.round)], position_values(game, &game.variables(), &turn.chips));
    if shows_rolls {
        values
            .push(Value::Text(turn.steps.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")));
    }
    match game.model() {
        Some(_) => values.extend(
            turn.steps.iter().zip(position).flat_map(|(&step, chips)| [Value::whole(step), chips]),
        ),
        None => values.extend(position),
    }
    values.push(turn.outcome.map(Value::text).into());
    values
}
