//! `reach`: which positions of the paper's game can occur.

use super::about_the_game;
use super::record::game_columns;
use crate::context::Context;
use crate::error::Result;
use crate::model::{CoinGame, Model, Player};
use crate::number::value::Value;
use crate::query::{Query, row_fields};
use crate::study::record::{Record, Session};
use crate::study::words;
use crate::table::{Column, ColumnType, Digits, Medium, Rows, Table};
use crate::theory::{Reach, Route};

const FIELDS: &str = "reachable unreachable all_reachable alice_can_win bob_can_win \
                      all_reachable_by_theorem bob_can_win_by_theorem version";

pub fn start(query: Query, context: &Context) -> Result<Rows> {
    let (game, mut table) = (query.case().paper_game()?, about_the_game(&query));
    let route = query.options.destination.map(|[x, y]| game.route(x, y, context)).transpose()?;
    let reach = game.reach(context)?;
    if let Some(listed) = query.options.listed {
        return Ok(list(table, game, reach, listed, context.clone()));
    }
    let mut columns = game_columns(&query.games);
    columns.extend(FIELDS.split(' ').map(|name| query.games.field_column(name)));
    let session = Session::new(query, context);
    let (query, mut record) =
        (&session.query, Record::new(session.query.case().clone(), 1, &session));
    record.survey = Some(reach.survey);
    let mut values = record.values(None, &columns, Digits::Double)?.unwrap_or_default();
    table.columns = columns.into_iter().map(|computed| computed.column).collect();
    if let Some(route) = &route {
        let path = if let Route::Path(path) = route { Value::text(path) } else { Value::Null };
        table.columns.extend([
            Column::new("path", "Path", ColumnType::Text),
            Column::new("reason", "Reason", ColumnType::Text),
        ]);
        values.extend([path, words::why_no_path(route).map(Value::Text).into()]);
    }
    let heading = std::mem::take(&mut table.description.preface);
    if query.options.medium.is_none_or(|medium| medium == Medium::People) {
        table.description.words =
            heading + &words::reach(&game, &reach, query.options.destination.zip(route));
    }
    Ok(Table { values: vec![values], is_record: true, ..table }.into())
}

/// `listed` says whether the reachable positions are wanted, and whether the others are.
fn list(
    mut table: Table,
    game: CoinGame,
    reach: Reach,
    listed: [bool; 2],
    context: Context,
) -> Rows {
    let [alice, bob] = [Player::Alice, Player::Bob].map(row_fields::chips);
    table.columns = vec![
        alice,
        bob,
        Column::new("reachable", "Reachable", ColumnType::Truth),
        row_fields::winner(),
    ];
    Rows::streamed(table, move |deliver| {
        let model = Model::from(game);
        for x in 0..game.m() {
            for y in (0..game.n()).filter(|&y| listed[usize::from(!reach.contains(x, y))]) {
                let winner = model.outcome(model.finishers(&[x as i64, y as i64])).map(Value::text);
                deliver(Some(vec![
                    Value::whole(x),
                    Value::whole(y),
                    reach.contains(x, y).into(),
                    winner.into(),
                ]))?;
            }
            context.report(x as f64 / game.m() as f64)?;
        }
        Ok(Vec::new())
    })
}
