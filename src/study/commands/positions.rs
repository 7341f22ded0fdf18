//! `endings`, `positions` and `matrix`: a row for each position.

use super::lengths::is_unsettled;
use super::odds::at_most;
use super::{about_game, position_columns, position_values, winner_column};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::number::fraction;
use crate::solve::{Quantity, SolveOptions};
use crate::study::facts::digits::Digits;
use crate::study::facts::field::{self, Shape};
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::case::Case;
use crate::study::request::{Key, Note};
use crate::study::table::Rows;
use crate::study::table::column::Column;
use crate::study::table::story::Story;

/// People are shown fractions unasked if none has more bits than this: about eight digits.
const SHORT_BITS: usize = 27;
/// A matrix has every entry written out, and this many states make 4 million of them.
const MAX_STATES: usize = 2000;
/// Rows between two looks at the context.
const ROWS_A_CHECK: usize = 256;

/// Solves as asked, and again exactly if that leaves digits open that were asked for.
fn settled<T>(
    inquiry: &Inquiry,
    solve: impl Fn(&SolveOptions) -> Result<T>,
    is_open: impl Fn(&T, Digits) -> bool,
) -> Result<T> {
    let solved = solve(&inquiry.solver)?;
    match inquiry.reader.digits_in_table(inquiry.places) {
        digits @ Digits::Asked(_) if is_open(&solved, digits) => {
            solve(&inquiry.solver.clone().exact())
                .map_err(|error| error.within("`digits` needs fractions here"))
        }
        _ => Ok(solved),
    }
}

fn shows_fractions(inquiry: &Inquiry, mut quantities: impl Iterator<Item = Quantity>) -> bool {
    let is_short = |q: Quantity| {
        q.exact
            .map_or(q.bounds.upper == f64::INFINITY, |exact| fraction::bits(&exact.0) <= SHORT_BITS)
    };
    inquiry.solver.is_exact()
        || inquiry.reader.is_program()
        || inquiry.games.request.has(Key::Columns)
        || quantities.all(is_short)
}

/// These columns, and then the same as fractions if those are shown.
fn with_exact_forms(columns: Vec<Column>, shows_fractions: bool) -> impl Iterator<Item = Column> {
    let exact = |c: &Column| {
        Column::new(format!("{}_exact", c.name), format!("{}, exact", c.title()), Shape::Fraction)
    };
    let fractions: Vec<_> = columns.iter().filter(|_| shows_fractions).map(exact).collect();
    columns.into_iter().chain(fractions)
}

fn with_exact_values(
    quantities: &[Quantity],
    shows_fractions: bool,
) -> impl Iterator<Item = Value> {
    let fractions = quantities.iter().filter(move |_| shows_fractions).map(field::fraction);
    quantities.iter().map(Value::from).chain(fractions)
}

/// Streams the rows that `row` makes of the numbers below `count`.
fn numbered(
    inquiry: Inquiry,
    case: &Case,
    columns: Vec<Column>,
    count: usize,
    row: impl Fn(usize) -> Vec<Value> + Send + 'static,
) -> Rows {
    Rows::streamed(about_game(&inquiry, case, columns), Some(count as u64), move |deliver| {
        for index in 0..count {
            deliver(Some(row(index)))?;
            if index % ROWS_A_CHECK == 0 {
                inquiry.context.report(index as f64 / count as f64)?;
            }
        }
        Ok(Vec::new())
    })
}

pub fn endings(inquiry: Inquiry, case: Case) -> Result<Rows> {
    let game = case.any().clone();
    let (endings, rest) = settled(
        &inquiry,
        |options| game.endings(options),
        |(endings, _), digits| {
            endings.iter().any(|ending| is_unsettled(&ending.chance, Shape::Decimal, digits))
        },
    )?;
    let fractions = shows_fractions(&inquiry, endings.iter().map(|ending| ending.chance.clone()));
    let chance = with_exact_forms(vec![Column::new("chance", "Chance", Shape::Decimal)], fractions);
    let columns = position_columns(&game).into_iter().chain([winner_column()]);
    let mut rows =
        numbered(inquiry, &case, columns.chain(chance).collect(), endings.len(), move |index| {
            let ending = &endings[index];
            let chance = with_exact_values(std::slice::from_ref(&ending.chance), fractions);
            let chips = position_values(&game, &ending.position).into_iter();
            chips.chain([Value::text(ending.outcome)]).chain(chance).collect()
        });
    rows.table.notes.extend(rest.map(|rest| {
        Note::new(format!(
            "the search stopped early; all that is not listed has a chance below {}",
            at_most(rest)
        ))
    }));
    Ok(rows)
}

pub fn positions(inquiry: Inquiry, case: Case) -> Result<Rows> {
    let game = case.any().clone();
    let mut solved: Vec<_> = game
        .wins()
        .iter()
        .map(|win| Column::new(win.name(), win.title(), Shape::Decimal))
        .collect();
    solved.extend([Column::of_field("rounds"), Column::new("visits", "Visits", Shape::Decimal)]);
    let quantities = |positions: &crate::solve::Positions, state| {
        let mut quantities = positions.wins(state);
        quantities.extend([positions.rounds(state), positions.visits(state)]);
        quantities
    };
    let positions = settled(
        &inquiry,
        |options| game.positions(options),
        |positions, digits| {
            let mut all = (0..positions.states())
                .flat_map(|state| quantities(positions, state).into_iter().zip(&solved));
            all.any(|(quantity, column)| is_unsettled(&quantity, column.shape, digits))
        },
    )?;
    let all = (0..positions.states()).flat_map(|state| quantities(&positions, state));
    let fractions = shows_fractions(&inquiry, all);
    let columns = position_columns(&game).into_iter().chain(with_exact_forms(solved, fractions));
    Ok(numbered(inquiry, &case, columns.collect(), positions.states(), move |state| {
        let chips = position_values(&game, positions.position(state)).into_iter();
        chips.chain(with_exact_values(&quantities(&positions, state), fractions)).collect()
    }))
}

/// The square matrix, in which each outcome is a state that is never left.
pub fn matrix(inquiry: Inquiry, case: Case) -> Result<Rows> {
    case.any().check_finite("a matrix")?;
    let matrix = case.any().matrix_up_to(MAX_STATES, &inquiry.context)?.ok_or_else(|| {
        Error::too_large("a matrix is written out for up to 2,000 states; 'export' lists the entries of a larger one")
    })?;
    let position = |state| {
        let chips: Vec<_> = matrix.position(state).iter().map(i64::to_string).collect();
        case.any().label(matrix.position(state)).unwrap_or_else(|| format!("({})", chips.join(",")))
    };
    let labels =
        (0..matrix.states()).map(position).chain(matrix.outcomes().iter().map(ToString::to_string));
    let labels: Vec<_> = labels.collect();
    let request = &inquiry.games.request;
    let formulas = request
        .has(Key::Symbolic)
        .then(|| super::symbolic_rows(request, &matrix, &inquiry.context));
    let formulas = formulas.transpose()?;
    let is_symbolic = formulas.is_some();
    let shape = if is_symbolic { Shape::Formula } else { Shape::Fraction };
    let entries = labels.iter().map(|label| Column::new(label, label, shape));
    let columns = [Column::new("from", "From", Shape::Text)].into_iter().chain(entries).collect();
    let about = inquiry.games.about(Some(&case), !is_symbolic);
    let mut rows = numbered(inquiry, &case, columns, labels.len(), move |state| {
        let [zero, one] =
            [0, 1].map(|k| if is_symbolic { Value::text(k) } else { Value::whole(k) });
        let mut values = vec![zero; 1 + labels.len()];
        values[0] = Value::text(&labels[state]);
        match &formulas {
            _ if state >= matrix.states() => values[1 + state] = one,
            Some(rows) => {
                rows[state].iter().for_each(|(to, chance)| values[1 + to] = Value::text(chance))
            }
            None => matrix
                .row(state)
                .into_iter()
                .for_each(|(to, chance)| values[1 + to] = chance.0.into()),
        }
        values
    });
    if let (Story::RowsOf(subject), true) = (&mut rows.table.story, is_symbolic) {
        subject.settings.retain(|(name, _)| name != "p");
        (subject.is_p_open, rows.table.about) = (true, about);
    }
    Ok(rows)
}
