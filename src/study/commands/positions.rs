//! `endings` and `positions`: a row for each position.

use std::iter::zip;

use super::{about_the_game, add_solved, choose_own_columns, position_values};
use crate::error::Result;
use crate::game::Game;
use crate::number::fraction::bits;
use crate::number::value::Value;
use crate::query::{Computed, Query};
use crate::solve::SolveOptions;
use crate::study::record::values::is_rough;
use crate::study::record::{Session, about_the_rest};
use crate::study::rows::{Listed, Listing, in_order};
use crate::table::{ColumnType, Rows, enough};

/// People are shown fractions unasked if none has more bits than this: about eight digits.
const SHORT_BITS: usize = 27;

type Solve = fn(&Game, &SolveOptions) -> Result<Listing>;

pub fn endings(game: &Game, options: &SolveOptions) -> Result<Listing> {
    let ((endings, rest), game) = (game.endings(options)?, game.clone());
    let variables = game.variables().into_owned();
    Ok(Listing::numbered(endings.len(), rest.map(about_the_rest), move |index| {
        let mut row = position_values(&game, &variables, &endings[index].position);
        row.push(Value::text(endings[index].outcome));
        add_solved(&mut row, [&endings[index].chance].into_iter());
        row
    }))
}

pub fn positions(game: &Game, options: &SolveOptions) -> Result<Listing> {
    let (positions, game) = (game.positions(options)?, game.clone());
    let variables = game.state_variables();
    Ok(Listing::numbered(positions.states(), None, move |state| {
        let mut row = position_values(&game, &variables, positions.position(state));
        let means = [positions.rounds(state), positions.visits(state)];
        add_solved(&mut row, positions.wins(state).iter().chain(&means));
        row
    }))
}

/// `solve` is one of the two above.
pub fn start(mut session: Session, solve: Solve) -> Result<Rows> {
    let table = about_the_game(&session.query);
    let listing = solve(session.query.game()?, &session.query.solver)?;
    choose_columns_for(&listing, &mut session.query);
    let exactly = |own: &Session| solve(own.query.game()?, &own.query.solver.clone().exact());
    in_order(Listed { session, listing }.settled(exactly)?, table)
}

/// Chooses the command's own columns, with fractions if all of these rows have short ones.
pub(super) fn choose_columns_for(listing: &Listing, query: &mut Query) {
    let is_short = |(value, field): (&Value, &Computed)| match (value, field.column.kind) {
        (Value::Exact(number), ColumnType::Fraction) => bits(number) <= SHORT_BITS,
        _ => !is_rough(value),
    };
    let are_short = |row: Vec<_>| zip(&row, &query.row).all(is_short);
    let mut check = |row| if are_short(row) { Ok(()) } else { Err(enough()) };
    let are_short = query.columns.is_empty() && (listing.walk)(&mut check).is_ok();
    choose_own_columns(query, are_short);
}
