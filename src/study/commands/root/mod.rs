//! `root`: where an equation holds, as a parameter that the weights depend on varies.

mod equation;

use dashu_ratio::RBig;
use itertools::Itertools;

use self::equation::{Equation, Found};
use super::choose_own_columns;
use crate::error::Result;
use crate::number::value::Value;
use crate::query::{Unknown, headings};
use crate::sequences::Root;
use crate::study::record::Record;
use crate::study::rows::Sweep;
use crate::study::words;
use crate::table::{Digits, Note, Role, Table};

/// Unless others are asked for. Bounds that are rounded to these stay within 1e-12.
const PLACES: usize = 13;
/// A scan solves a game some hundred times, so it searches fewer positions than `solve` does.
const MOST_POSITIONS: u64 = 200_000;
/// A note names this many games.
const MOST_NAMED: usize = 3;

pub fn roots(mut sweep: Sweep) -> Result<Table> {
    let query = &mut sweep.session.query;
    let are_chosen = !query.columns.is_empty();
    choose_own_columns(query, true);
    if !are_chosen {
        query.columns.splice(..0, query.games.parameter_columns(|parameter| parameter.is_free));
    }
    query.solver.max_positions.get_or_insert(MOST_POSITIONS);
    let equation = Equation::new(query, query.options.places.map_or(0, |k| k + 2).max(PLACES))?;

    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    let Unknown { name, between: [lower, upper], .. } = &equation.unknown;

    let work = |record: &mut Record| {
        let found = equation.solve(record)?;
        let remark = match &found {
            Found::Roots(_, Some(caveat)) => Some(format!("the list may be incomplete: {caveat}")),
            Found::Roots(roots, None) if roots.is_empty() => Some(format!(
                "there is no root: the equation holds for no {name} between {lower} and {upper}"
            )),
            _ => None,
        };
        let mut rows = Vec::new();
        for row in own_values(found, query.digits(false)) {
            record.row = row;
            rows.extend(record.values(None, &query.columns, Digits::Double)?);
        }
        Ok((rows, remark, games.free_values(&record.case.point)))
    };
    let (mut values, mut remarks) = (Vec::new(), Vec::new());
    let mut notes = sweep.for_each(work, |(rows, remark, game)| {
        values.extend(rows);
        remarks.extend(remark.map(|remark| (remark, game)));
    })?;
    let games_of = remarks.iter().cloned().into_group_map();
    notes.extend(remarks.iter().map(|(remark, _)| remark).unique().map(|x| note(x, &games_of[x])));
    let mut columns = headings(&query.columns);
    if !are_chosen && !query.is_for_programs() {
        let is_empty = |place: usize| values.iter().all(|row| row[place] == Value::Null);
        let (fraction, status) = (columns.len() - 3, columns.len() - 1);
        // A page drops a parameter that has no value, and has as little use for an empty column.
        if is_empty(fraction) {
            columns[fraction].role = Role::Parameter;
        }
        if is_empty(status) {
            columns.pop();
            values.iter_mut().for_each(|row| row.truncate(status));
        }
    } else if columns.iter().all(|column| column.name != "status")
        && values.iter().any(|row| row.contains(&Value::Null))
    {
        notes.push(Note::new("where a row has no root, the field status says why"));
    }
    let mut table = Table { notes, places: Some(PLACES), ..Table::new(columns, values) };
    let holds = equation.difference.text.replace("==", "=");
    let sought = format!("The ${name}$ between {lower} and {upper} for which {holds}");
    table.description.caption = words::sentences([sought, words::caption_of_constants(games)]);
    Ok(table)
}

/// A row for each root. Without any, there is one that says why, unless it is proven that there is none.
fn own_values(found: Found, digits: Digits) -> Vec<Vec<Value>> {
    let (roots, is_complete) = match found {
        Found::Roots(roots, caveat) => (roots, caveat.is_none()),
        Found::Status(status) => {
            return vec![[vec![Value::Null; 4], vec![false.into(), Value::Text(status)]].concat()];
        }
    };
    let row = |root: Root| {
        let estimate = ((&root.lower + &root.upper) / RBig::from(2)).to_f64().value();
        let value = Value::between(root.lower.clone(), root.upper.clone(), estimate);
        let [lower, upper] = match value.bounds().filter(|_| digits == Digits::Double) {
            Some(bounds) => [bounds.lower, bounds.upper].map(Value::double),
            None => [&root.lower, &root.upper].map(|end| end.clone().into()),
        };
        vec![value, lower, upper, root.fraction().cloned().into(), is_complete.into(), Value::Null]
    };
    roots.into_iter().map(row).collect()
}

fn note(remark: &str, games: &[String]) -> Note {
    let named = games[..games.len().min(MOST_NAMED)].join("; ");
    Note::new(match games.len().saturating_sub(MOST_NAMED) {
        _ if named.is_empty() => remark.into(),
        0 => format!("at {named}: {remark}"),
        more => format!("at {named} and {more} more: {remark}"),
    })
}
