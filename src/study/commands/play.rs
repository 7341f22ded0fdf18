//! `play`: one game, round by round.

use itertools::Itertools;

use super::{about_the_game, add_to_caption, choose_own_columns, note_the_seed, position_values};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::query::row_fields;
use crate::simulate::Turn;
use crate::study::record::Session;
use crate::study::rows::{Listed, Listing, Visit, in_order};
use crate::study::words;
use crate::table::{Note, Rows};

pub fn start(mut session: Session) -> Result<Rows> {
    choose_own_columns(&mut session.query, false);
    let query = &session.query;
    let (game, seed) = (query.game()?.clone(), query.seed_for(query.case())?);
    let max_rounds = query.simulator.max_rounds.or(game.default_max_rounds()).unwrap_or(u64::MAX);
    if max_rounds == 0 {
        return Err(Error::invalid("`max-rounds` must be at least 1"));
    }
    let mut table = about_the_game(query);
    add_to_caption(&mut table, format!("The seed is {seed}"));
    table.description.preface = words::heading(query, Some(format!("seed = {seed}"))) + "\n";
    note_the_seed(&mut table, query);
    let shows_rolls = row_fields::shows_rolls(&query.games);
    let walk = move |visit: &mut Visit| {
        let mut is_unfinished = false;
        for turn in game.play(seed).take(max_rounds.try_into().unwrap_or(usize::MAX)) {
            let turn = turn?;
            is_unfinished = turn.outcome.is_none();
            visit(row(&game, &turn, shows_rolls))?;
        }
        let note = format!("the game is unfinished after {max_rounds} rounds");
        Ok(is_unfinished.then(|| Note::new(note + "; raise `max-rounds` to go on")))
    };
    let listing = Listing { count: u64::MAX, walk: Box::new(walk) };
    in_order(Listed { session, listing }, table)
}

fn row(game: &Game, turn: &Turn, shows_rolls: bool) -> Vec<Value> {
    let mut row = vec![Value::whole(turn.round)];
    row.extend(shows_rolls.then(|| Value::Text(turn.steps.iter().join(" "))));
    let position = position_values(game, &game.variables(), &turn.chips);
    match game.model() {
        Some(_) => row.extend(turn.steps.iter().copied().map(Value::Small).interleave(position)),
        None => row.extend(position),
    }
    row.push(turn.outcome.map(Value::text).into());
    row
}
