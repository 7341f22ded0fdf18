//! `matrix`: the square transition matrix, in which each outcome is an absorbing state.

use super::about_the_game;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::Matrix;
use crate::number::value::Value;
use crate::query::Query;
use crate::query::games::{Domain, Symbolic};
use crate::solve::FormulaRows;
use crate::study::words;
use crate::table::{Column, ColumnType, Medium, Role, Rows};

/// A matrix has every entry written out, and this many states make 4 million of them.
const MAX_STATES: usize = 2000;
/// What an entry takes while it is held.
const BYTES_AN_ENTRY: usize = 80;

/// The matrix of a query's game. With `symbolic` its numbers mean nothing, and it comes with its
/// rows as functions of `p`, and with where those hold.
pub struct Transitions {
    pub matrix: Matrix,
    pub symbolic: Option<(FormulaRows, Domain)>,
}

impl Transitions {
    /// There are none if the game has more states than `most`.
    pub fn of(query: &Query, most: usize, context: &Context) -> Result<Option<Self>> {
        let symbolic = Symbolic { games: &query.games, point: &query.case().point };
        let game = symbolic.game(query.case())?;
        let Some(matrix) = game.matrix_up_to(most, context)? else { return Ok(None) };
        if !query.options.symbolic {
            return Ok(Some(Self { matrix, symbolic: None }));
        }
        let rows = game.rows_in_p(&symbolic.draws()?, &matrix, context)?;
        Ok(Some(Self { matrix, symbolic: Some((rows, symbolic.domain(&game, context)?)) }))
    }
}

pub fn start(query: Query, context: &Context) -> Result<Rows> {
    let (game, mut table) = (query.case().game()?, about_the_game(&query));
    game.check_finite("a matrix")?;
    let Transitions { matrix, symbolic } = Transitions::of(&query, MAX_STATES, context)?
        .ok_or_else(|| {
            Error::too_large(
                "a matrix is written out for up to 2,000 states; 'export' lists the entries of a \
                 larger one",
            )
        })?;
    let position = |state| {
        let position = matrix.position(state);
        game.label(position).unwrap_or_else(|| format!("({})", game.state_in_words(position)))
    };
    let labels: Vec<_> = (0..matrix.states())
        .map(position)
        .chain(matrix.outcomes().iter().map(ToString::to_string))
        .collect();
    // Only data is written row by row. A page is laid out whole, and a library's table is kept.
    if query.options.medium.is_none_or(|medium| medium == Medium::People) {
        context.reserve((BYTES_AN_ENTRY * labels.len().pow(2)) as u64)?;
    }
    let (formulas, domain) = symbolic.unzip();
    let domain = domain.filter(|_| query.games.use_the_unknown()).as_ref().map(Domain::to_string);
    table.description.preface = words::heading(&query, domain) + "\n";
    let entry = Column {
        role: if query.options.exact { Role::Result } else { Role::Approximable },
        ..Column::new(
            "",
            "",
            if formulas.is_some() { ColumnType::Formula } else { ColumnType::Fraction },
        )
    };
    let entries = labels.iter().map(|label| Column {
        name: label.clone(),
        title: crate::table::Title::Words(label.clone()),
        ..entry.clone()
    });
    table.columns =
        [Column::new("from", "From", ColumnType::Text)].into_iter().chain(entries).collect();
    let context = context.clone();
    Ok(Rows::streamed(table, move |deliver| {
        let [zero, one] =
            [0, 1].map(|k| if formulas.is_some() { Value::text(k) } else { Value::whole(k) });
        for (state, label) in labels.iter().enumerate() {
            let mut values = vec![zero.clone(); 1 + labels.len()];
            values[0] = Value::text(label);
            match &formulas {
                _ if state >= matrix.states() => values[1 + state] = one.clone(),
                Some(rows) => {
                    rows[state].iter().for_each(|(to, entry)| values[1 + to] = entry.into())
                }
                None => matrix
                    .row(state)
                    .into_iter()
                    .for_each(|(to, entry)| values[1 + to] = entry.0.into()),
            }
            deliver(Some(values))?;
            context.report(state as f64 / labels.len() as f64)?;
        }
        Ok(Vec::new())
    }))
}
