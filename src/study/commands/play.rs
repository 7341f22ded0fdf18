//! `play`: one game, round by round.

use super::{about_game, position_columns, position_values, winner_column};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::model::Player;
use crate::study::facts::field::Shape;
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::case::Case;
use crate::study::request::{Key, Note, typed};
use crate::study::table::Rows;
use crate::study::table::column::Column;
use crate::study::table::story::Story;

/// Rounds between two looks at the context, which take well under a millisecond.
const ROUNDS_A_CHECK: u64 = 256;

pub fn start(inquiry: Inquiry, case: Case) -> Result<Rows> {
    let (game, seed) = (case.any().clone(), inquiry.seed_for(&case)?);
    let max_rounds = inquiry.games.request.read(Key::MaxRounds, typed::whole)?;
    let max_rounds = max_rounds.or(game.default_max_rounds()).unwrap_or(u64::MAX);
    if max_rounds == 0 {
        return Err(Error::invalid("`max-rounds` must be at least 1"));
    }
    let mut columns = position_columns(&game);
    let shows_rolls = inquiry.games.request.rules().is_some()
        && columns.iter().all(|column| column.name() != "rolls");
    if let Some(model) = game.model() {
        let step = |player: &Player| {
            Column::new(format!("{}_step", player.name()), format!("{player}'s step"), Shape::Whole)
        };
        columns = model.players().iter().map(step).zip(columns).flat_map(<[_; 2]>::from).collect();
    }
    let rolls = shows_rolls.then(|| Column::new("rolls", "Rolls", Shape::Text));
    let columns =
        [Column::new("round", "Round", Shape::Whole)].into_iter().chain(rolls).chain(columns);
    let mut table = about_game(&inquiry, &case, columns.chain([winner_column()]).collect());
    table.about += &format!(", seed {seed}");
    if let Story::RowsOf(subject) = &mut table.story {
        subject.settings.push(("seed".into(), seed.to_string()));
    }
    table.drawn_seed = inquiry.drawn_seed;
    table.notes.extend(table.drawn_seed.map(Note::of_seed));
    Ok(Rows::streamed(table, None, move |deliver| {
        for turn in game.play(seed) {
            let turn = turn?;
            let mut chips = position_values(&game, &turn.chips);
            if game.model().is_some() {
                chips = turn
                    .steps
                    .iter()
                    .copied()
                    .map(Value::whole)
                    .zip(chips)
                    .flat_map(<[_; 2]>::from)
                    .collect();
            }
            let rolls = shows_rolls.then(|| {
                Value::Text(turn.steps.iter().map(i64::to_string).collect::<Vec<_>>().join(" "))
            });
            let values = [Value::whole(turn.round)].into_iter().chain(rolls).chain(chips);
            deliver(Some(values.chain([turn.outcome.map(Value::text).into()]).collect()))?;
            if turn.outcome.is_none() && turn.round == max_rounds {
                let note = format!(
                    "the game is unfinished after {max_rounds} rounds; raise `max-rounds` to go on"
                );
                return Ok(vec![Note::new(note)]);
            }
            if turn.round.is_multiple_of(ROUNDS_A_CHECK) {
                inquiry.context.check().and_then(|()| deliver(None))?;
            }
        }
        Ok(Vec::new())
    }))
}
