//! `reach`: which positions of the paper's game can occur.

use super::about_the_game;
use crate::context::Context;
use crate::error::Result;
use crate::model::{CoinGame, Model, Player};
use crate::number::value::Value;
use crate::query::headings;
use crate::query::row_fields::{chips, winner};
use crate::study::record::Session;
use crate::study::words;
use crate::table::{Column, ColumnType, Digits, Rows, Table};
use crate::theory::{Reach, Route};

const FIELDS: &str = "reachable unreachable all_reachable alice_can_win bob_can_win \
                      all_reachable_by_theorem bob_can_win_by_theorem version";

pub fn start(session: Session) -> Result<Rows> {
    let Session { query, context, .. } = &session;
    let (game, mut table) = (query.case().paper_game()?, about_the_game(query));
    let route = query.options.destination.map(|[x, y]| game.route(x, y, context)).transpose()?;
    let reach = game.reach(context)?;
    if let Some(listed) = query.options.listed {
        return Ok(list(table, game, reach, listed, context.clone()));
    }
    let mut record = session.record();
    let columns = [query.games.game_columns(), query.games.field_columns(FIELDS)].concat();
    record.survey = Some(reach.survey);
    let mut values = record.values(None, &columns, Digits::Double)?.unwrap_or_default();
    table.columns = headings(&columns);
    if let Some(route) = &route {
        let path = if let Route::Path(path) = route { Value::text(path) } else { Value::Null };
        table.columns.push(Column::new("path", "Path", ColumnType::Text));
        table.columns.push(Column::new("reason", "Reason", ColumnType::Text));
        values.extend([path, words::why_no_path(route).map(Value::Text).into()]);
    }
    let heading = std::mem::take(&mut table.description.preface);
    if query.may_be_for_people() {
        let route = query.options.destination.zip(route);
        table.description.words = heading + &words::reach(&game, &reach, route);
    }
    Ok(Table { values: vec![values], is_record: true, ..table }.into())
}

/// `wanted` says whether the reachable positions are listed, and whether the others are.
fn list(table: Table, game: CoinGame, reach: Reach, wanted: [bool; 2], context: Context) -> Rows {
    let reachable = Column::new("reachable", "Reachable", ColumnType::Truth);
    let columns = vec![chips(Player::Alice), chips(Player::Bob), reachable, winner()];
    Rows::streamed(Table { columns, ..table }, move |deliver| {
        let model = Model::from(game);
        for x in 0..game.m {
            for y in (0..game.n).filter(|&y| wanted[usize::from(!reach.contains(x, y))]) {
                let winner = model.outcome(model.finishers(&[x as i64, y as i64])).map(Value::text);
                let (is_reachable, winner) = (reach.contains(x, y).into(), winner.into());
                deliver(Some(vec![Value::whole(x), Value::whole(y), is_reachable, winner]))?;
            }
            context.report(x as f64 / game.m as f64)?;
        }
        Ok(Vec::new())
    })
}
