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
use super::record::values::fraction;
use super::rows::Sweep;
use super::words;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::number::value::Value;
use crate::process::Variable;
use crate::query::{Computed, Query};
use crate::solve::Quantity;
use crate::table::{ColumnType, Note, Role, Rows, Table};

pub fn start(query: Query, context: &Context) -> Result<Rows> {
    use crate::query::Command::*;
    let places = query.options.places;
    let session = |query| Session::new(query, context);
    let sweep = |query| Sweep::new(query, context);
    let mut rows = match query.command {
        Compare | Solve | Simulate => record::answer(session(query))?.into(),
        Lengths => lengths::start(session(query))?,
        Play => play::start(session(query))?,
        Endings => positions::start(session(query), positions::endings)?,
        Positions => positions::start(session(query), positions::positions)?,
        Distribution => distribution::start(session(query))?,
        Matrix => matrix::start(session(query))?,
        Reach => reach::start(session(query))?,
        Table => table::start(sweep(query)?)?,
        Verify => verify::findings(&sweep(query)?)?.into(),
        Root => root::roots(sweep(query)?)?.into(),
        Guess => guess::guesses(sweep(query)?)?.into(),
        Formula => formula::formulas(query, context)?.into(),
        other => return Err(Error::invalid(format!("the answer of '{other}' is no table"))),
    };
    rows.table.places = places.or(rows.table.places);
    Ok(rows)
}

/// A table, as yet empty, that is about the query's one game.
fn about_the_game(query: &Query) -> Table {
    let mut table = Table::new(Vec::new(), Vec::new());
    table.description.caption = words::caption(&query.games, query.case.as_ref());
    table.description.preface = words::heading(query, None) + "\n";
    table
}

fn add_to_caption(table: &mut Table, sentence: String) {
    let caption = &mut table.description.caption;
    *caption = words::sentences([caption.clone(), sentence]);
}

/// Says how games are played, and which seed was drawn.
fn describe_play(table: &mut Table, query: &Query) -> Result<()> {
    note_the_seed(table, query);
    words::about_play(query).map(|sentence| add_to_caption(table, sentence))
}

/// Says which seed was drawn, if one was.
fn note_the_seed(table: &mut Table, query: &Query) {
    table.drawn_seed = query.drawn_seed;
    let note = query.drawn_seed.map(|seed| format!("`seed={seed}` repeats what was played here"));
    table.notes.extend(note.map(Note::new));
}

/// Without chosen columns, a command gives all its own fields. Fractions that were not asked for
/// are extras, which people get only if they `are_short`.
fn choose_own_columns(query: &mut Query, are_short: bool) {
    let (is_unasked, has_extras) = (query.columns.is_empty(), are_short || query.is_for_programs());
    if is_unasked {
        query.columns = query.row.clone();
    }
    for Computed { column, .. } in query.columns.iter_mut().filter(|_| !query.options.exact) {
        column.role = match (column.kind, column.role) {
            (ColumnType::Fraction, _) if is_unasked => Role::Extra,
            (ColumnType::Rational, Role::Result) => Role::Approximable,
            (_, role) => role,
        };
    }
    query.columns.retain(|computed| has_extras || computed.column.role != Role::Extra);
}

/// The values of some variables in a position, or its label.
fn position_values(game: &Game, variables: &[Variable], position: &[i64]) -> Vec<Value> {
    if let Some(label) = game.label(position) {
        return vec![Value::Text(label)];
    }
    let value = |variable: &Variable| match variable.is_total {
        true => variable.value(|place| game.value(position, place)),
        false => variable.value(|place| Ok(Value::Small(position[place]))),
    };
    variables.iter().flat_map(value).collect()
}

/// Adds the quantities to a row, and then their fractions.
fn add_solved<'a>(row: &mut Vec<Value>, solved: impl Iterator<Item = &'a Quantity> + Clone) {
    row.extend(solved.clone().map(Value::from).chain(solved.map(fraction)));
}
