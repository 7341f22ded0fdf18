//! `matrix`: the square transition matrix, in which each outcome is an absorbing state.

use super::about_the_game;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::Matrix;
use crate::number::value::Value;
use crate::query::{Domain, Query};
use crate::solve::{FormulaRows, GameInP};
use crate::study::record::Session;
use crate::study::words;
use crate::table::{Column, ColumnType, Role, Rows, Title};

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
        let symbolic = query.games.symbolic(&query.case().point);
        let game = symbolic.game(query.case())?;
        let Some(matrix) = game.matrix_up_to(most, context)? else { return Ok(None) };
        if !query.options.symbolic {
            return Ok(Some(Self { matrix, symbolic: None }));
        }
        let rows = GameInP { game: &game, draws: symbolic.draws()? }.rows(&matrix, context)?;
        Ok(Some(Self { matrix, symbolic: Some((rows, symbolic.domain(&game, context)?)) }))
    }
}

pub fn start(Session { query, context, .. }: Session) -> Result<Rows> {
    let (game, mut table) = (query.game()?, about_the_game(&query));
    game.check_finite("a matrix")?;
    let found = Transitions::of(&query, MAX_STATES, &context)?;
    let Transitions { matrix, symbolic } = found.ok_or(Error::too_large(
        "a matrix is written out for up to 2,000 states; 'export' lists the entries of a \
         larger one",
    ))?;
    let label = |at| game.label(at).unwrap_or_else(|| format!("({})", game.state_in_words(at)));
    let states = (0..matrix.states()).map(|state| label(matrix.position(state)));
    let labels: Vec<_> = states.chain(matrix.outcomes().iter().map(ToString::to_string)).collect();
    // Only data is written row by row. A page is laid out whole, and a library's table is kept.
    if query.may_be_for_people() {
        context.reserve((BYTES_AN_ENTRY * labels.len().pow(2)) as u64)?;
    }
    let (formulas, domain) = symbolic.unzip();
    let domain = domain.filter(|_| query.games.use_the_unknown()).as_ref().map(Domain::to_string);
    table.description.preface = words::heading(&query, domain) + "\n";
    let role = if query.options.exact { Role::Result } else { Role::Approximable };
    let kind = if formulas.is_some() { ColumnType::Formula } else { ColumnType::Fraction };
    let entry =
        |to: &String| Column { name: to.clone(), title: Title::Words(to.clone()), kind, role };
    table.columns.push(Column::new("from", "From", ColumnType::Text));
    table.columns.extend(labels.iter().map(entry));

    Ok(Rows::streamed(table, move |deliver| {
        let constant = |k: u8| if formulas.is_some() { Value::text(k) } else { Value::whole(k) };
        for (state, label) in labels.iter().enumerate() {
            let mut row = vec![constant(0); 1 + labels.len()];
            row[0] = Value::text(label);
            match &formulas {
                _ if state >= matrix.states() => row[1 + state] = constant(1),
                Some(rows) => rows[state].iter().for_each(|(to, p)| row[1 + to] = p.clone().into()),
                None => matrix.row(state).into_iter().for_each(|(to, p)| row[1 + to] = p.0.into()),
            }
            deliver(Some(row))?;
            context.report(state as f64 / labels.len() as f64)?;
        }
        Ok(Vec::new())
    }))
}
