//! `endings` and `positions`: a row for each position.

use super::{about_the_game, choose_own_columns, position_values, settled};
use crate::context::Context;
use crate::error::Result;
use crate::game::Game;
use crate::number::fraction::bits;
use crate::number::value::Value;
use crate::query::Query;
use crate::solve::{Quantity, SolveOptions};
use crate::study::record::values::fraction;
use crate::study::record::{Session, about_the_rest};
use crate::study::rows::{Listing, list};
use crate::table::{ColumnType, Note, Rows, Table};

/// People are shown fractions unasked if none has more bits than this: about eight digits.
const SHORT_BITS: usize = 27;

pub fn endings(query: Query, context: &Context) -> Result<Rows> {
    answer(query, context, |game, options| {
        let ((endings, rest), game) = (game.endings(options)?, game.clone());
        let variables = game.variables().into_owned();
        let mut listing = Listing::numbered(endings.len(), move |index| {
            let ending = &endings[index];
            let values = [
                position_values(&game, &variables, &ending.position),
                vec![Value::text(ending.outcome)],
            ]
            .concat();
            and_quantities(values, std::slice::from_ref(&ending.chance))
        });
        let note = rest.map(about_the_rest);
        listing.last_note = Box::new(move |_| note.clone().map(Note::new));
        Ok(listing)
    })
}

pub fn positions(query: Query, context: &Context) -> Result<Rows> {
    answer(query, context, |game, options| {
        let (positions, game) = (game.positions(options)?, game.clone());
        let variables = game.state_variables();
        Ok(Listing::numbered(positions.states(), move |state| {
            let mut quantities = positions.wins(state);
            quantities.extend([positions.rounds(state), positions.visits(state)]);
            and_quantities(
                position_values(&game, &variables, positions.position(state)),
                &quantities,
            )
        }))
    })
}

fn and_quantities(mut values: Vec<Value>, quantities: &[Quantity]) -> Vec<Value> {
    values.extend(quantities.iter().map(Value::from).chain(quantities.iter().map(fraction)));
    values
}

fn answer(
    query: Query,
    context: &Context,
    solve: fn(&Game, &SolveOptions) -> Result<Listing>,
) -> Result<Rows> {
    let (table, session) = (about_the_game(&query), Session::new(query, context));
    let game = session.query.case().game()?.clone();
    let listing = solve(&game, &session.query.solver)?;
    with_usual_columns(session, table, listing, |_, options| solve(&game, options))
}

/// The rows of a listing, which is solved `again` if it needs fractions.
pub(super) fn with_usual_columns(
    mut session: Session,
    table: Table,
    listing: Listing,
    again: impl Fn(&Session, &SolveOptions) -> Result<Listing>,
) -> Result<Rows> {
    let is_short = |(value, field): (&Value, &crate::query::Computed)| match value {
        Value::Exact(number) if field.column.kind == ColumnType::Fraction => {
            bits(number) <= SHORT_BITS
        }
        _ => !matches!(value, Value::Bounded(_) | Value::Between(_)),
    };
    let are_short = (listing.rows)()?
        .all(|row| row.is_ok_and(|row| row.iter().zip(&session.query.row).all(is_short)));
    choose_own_columns(&mut session.query, are_short);
    let listing = settled(&session, listing, |options| again(&session, options))?;
    list(session, table, listing)
}
