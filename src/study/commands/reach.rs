//! `reach`: which positions of the paper's game can occur.

use std::sync::Arc;

use super::odds::game_columns;
use super::{about_game, chips_column, winner_column};
use crate::error::Result;
use crate::expr::value::Value;
use crate::model::Player;
use crate::study::facts::Facts;
use crate::study::facts::digits::Digits;
use crate::study::facts::field::Shape;
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::case::Case;
use crate::study::request::{Key, typed};
use crate::study::table::column::{self, Column, Computed};
use crate::study::table::story::{Story, reason};
use crate::study::table::{Rows, Table};
use crate::theory::{Reach, Route};

const FIELDS: &str = "reachable unreachable all_reachable alice_can_win bob_can_win \
    all_reachable_by_theorem bob_can_win_by_theorem version";

pub fn start(inquiry: Inquiry, case: Case) -> Result<Rows> {
    let (request, game) = (&inquiry.games.request, case.paper_game()?);
    request.check_apart(Key::To, Key::List)?;
    let which = request
        .read(Key::List, |text| typed::choice(text, &["reachable", "unreachable", "all"]))?;
    let to = request.read(Key::To, typed::position)?;
    let route = to.map(|(x, y)| game.route(x, y, &inquiry.context)).transpose()?;
    let reach = game.reach(&inquiry.context)?;
    if let Some(which) = which {
        return Ok(list(inquiry, case, reach, which));
    }
    let mut computed = game_columns(&inquiry.games, true);
    computed.extend(FIELDS.split(' ').map(Computed::of_field));
    let (subject, about) = (inquiry.games.subject(&case), inquiry.games.about(Some(&case), true));
    let facts = &mut Facts::new(case, 1, &inquiry).with_survey(reach.survey);
    let mut values = column::row(facts, None, &computed, Digits::Double)?.unwrap_or_default();
    let mut columns: Vec<_> = computed.into_iter().map(|computed| computed.column).collect();
    if let Some(route) = &route {
        let path = if let Route::Path(path) = route { Value::text(path) } else { Value::Null };
        columns.extend([
            Column::new("path", "Path", Shape::Text),
            Column::new("reason", "Reason", Shape::Text),
        ]);
        values.extend([path, reason(route).map(Value::Text).into()]);
    }
    let story = Story::Reach { subject, game, reach: Arc::new(reach), route: to.zip(route) };
    Ok(Table { about, story, ..Table::record(columns, values) }.into())
}

fn list(inquiry: Inquiry, case: Case, reach: Reach, which: &'static str) -> Rows {
    let (alice, bob) = (chips_column(Player::Alice), chips_column(Player::Bob));
    let columns = vec![alice, bob, Column::of_field("reachable"), winner_column()];
    let mut table = about_game(&inquiry, &case, columns);
    table.columns[2].shape = Shape::Truth;
    Rows::streamed(table, None, move |deliver| {
        let model = crate::Model::from(case.paper_game()?);
        let (m, n) = (model.targets()[0], model.targets()[1]);
        for x in 0..m {
            for y in 0..n {
                let is_reachable = reach.contains(x as u64, y as u64);
                if which == "all" || is_reachable == (which == "reachable") {
                    let winner = model.outcome(model.finishers(&[x, y])).map(Value::text);
                    deliver(Some(vec![
                        Value::whole(x),
                        Value::whole(y),
                        is_reachable.into(),
                        winner.into(),
                    ]))?;
                }
            }
            inquiry.context.report(x as f64 / m as f64)?;
        }
        Ok(Vec::new())
    })
}
