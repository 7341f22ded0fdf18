//! What each command asks of the engines, and how the answer becomes a table.

mod conjecture;
mod distribution;
mod formula;
mod guess;
mod lengths;
mod matrix;
mod play;
mod positions;
mod reach;
mod record;
mod root;
mod table;
mod verify;

pub use self::lengths::usual_last_round;
pub use self::matrix::Transitions;
pub use self::record::explain;
use super::record::Session;
use super::rows::Listing;
use super::words;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::process::Variable;
use crate::query::{Command, Computed, Query};
use crate::solve::SolveOptions;
use crate::table::{ColumnType, Description, Note, Role, Rows, Table};

pub fn start(query: Query, context: &Context) -> Result<Rows> {
    let places = query.options.places;
    let mut rows = match query.command {
        Command::Compare | Command::Solve | Command::Simulate => {
            record::answer(query, context)?.into()
        }
        Command::Table => table::start(query, context)?,
        Command::Verify => verify::findings(query, context)?.into(),
        Command::Formula => formula::formulas(query, context)?.into(),
        Command::Root => root::roots(query, context)?.into(),
        Command::Guess => guess::guesses(query, context)?.into(),
        Command::Lengths => lengths::start(query, context)?,
        Command::Play => play::start(query, context)?,
        Command::Endings => positions::endings(query, context)?,
        Command::Distribution => distribution::start(query, context)?,
        Command::Positions => positions::positions(query, context)?,
        Command::Matrix => matrix::start(query, context)?,
        Command::Reach => reach::start(query, context)?,
        other => return Err(Error::invalid(format!("the answer of '{other}' is no table"))),
    };
    rows.table.places = places.or(rows.table.places);
    Ok(rows)
}

/// A table, as yet empty, that is about the query's one game.
fn about_the_game(query: &Query) -> Table {
    let (caption, preface) =
        (words::caption(&query.games, query.case.as_ref()), words::heading(query, None) + "\n");
    Table {
        description: Description { caption, preface, ..Description::default() },
        ..Table::new(Vec::new(), Vec::new())
    }
}

/// Says which seed was drawn, if one was.
fn note_the_seed(table: &mut Table, query: &Query) {
    table.drawn_seed = query.drawn_seed;
    table.notes.extend(
        query
            .drawn_seed
            .map(|seed| Note::new(format!("`seed={seed}` repeats what was played here"))),
    );
}

/// Without chosen columns, a command gives all its own fields. Fractions that were not asked for
/// are extras, which people get only if they `are_short`.
fn choose_own_columns(query: &mut Query, are_short: bool) {
    if query.columns.is_empty() {
        for computed in query.row.clone() {
            match computed.column.kind == ColumnType::Fraction && !query.options.exact {
                true if are_short || query.is_for_programs() => {
                    query.columns.push(computed.with_role(Role::Extra))
                }
                true => {}
                false => query.columns.push(computed),
            }
        }
    }
    for Computed { column, .. } in query.columns.iter_mut().filter(|_| !query.options.exact) {
        if column.kind == ColumnType::Rational && column.role == Role::Result {
            column.role = Role::Approximable;
        }
    }
}

/// Solves again exactly, if bounds leave the filter or the places that were asked for open.
fn settled(
    session: &Session,
    listing: Listing,
    solve: impl Fn(&SolveOptions) -> Result<Listing>,
) -> Result<Listing> {
    if !listing.needs_fractions(session)? {
        return Ok(listing);
    }
    let setting = if session.query.options.places.is_some() { "digits" } else { "where" };
    solve(&session.query.solver.clone().exact())
        .map_err(|error| error.within(format_args!("`{setting}` needs fractions here")))
}

/// The values of some variables in a position, or its label.
fn position_values(game: &Game, variables: &[Variable], position: &[i64]) -> Vec<Value> {
    let value = |variable: &Variable| {
        variable.value(|place| {
            if variable.is_total {
                game.value(position, place)
            } else {
                Ok(Value::Small(position[place]))
            }
        })
    };
    game.label(position).map_or_else(
        || variables.iter().flat_map(value).collect(),
        |label| vec![Value::Text(label)],
    )
}
