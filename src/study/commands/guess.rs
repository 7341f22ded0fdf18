//! `guess`: a closed form, a recurrence and a limit for one value as a parameter grows.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::conjecture::{Conjecture, Sequence};
use crate::error::{Error, Result};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::{Expression, Parameter, Query, Source, at_values, headings};
use crate::sequences::SPARE;
use crate::study::record::{Record, unless_cancelled};
use crate::study::rows::Sweep;
use crate::study::words;
use crate::table::{Effort, Note, Table};

/// The simplest formula, a constant, takes one term to find.
const FEWEST_TERMS: usize = SPARE + 1;
/// All the terms are held at once.
const MOST_TERMS: usize = 100_000;
/// Real functions get this many more bits, since extrapolation uses up digits.
const MORE_BITS: usize = 192;

pub fn guesses(mut sweep: Sweep) -> Result<Table> {
    sweep.session.bits += MORE_BITS;
    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    let of = query.subject.as_ref().expect("a query for a guess has its value");
    let growing @ Parameter { name: n, .. } = growing(query)?;
    if games.ranges.count().is_none_or(|count| count > MOST_TERMS as f64) {
        let message = "a guess takes up to 100,000 terms in all; shorten the ranges";
        return Err(Error::too_large(message));
    }
    let is_other = |parameter: &Parameter| parameter.is_free && parameter.place != growing.place;
    let others: Vec<_> = games.listed().into_iter().filter(|p| is_other(p)).collect();

    let work = |record: &mut Record| {
        let point = &record.case.point;
        let index = match point[growing.place] {
            Some(Number::Small(index)) if index.unsigned_abs() < 1 << 50 => index,
            _ => return Err(not_consecutive(n)),
        };
        let row: Vec<_> = others.iter().map(|other| point[other.place].clone()).collect();
        Ok(((row, games.ranges.describe(point, is_other)), (index, term(record, of)?)))
    };
    let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
    let notes = sweep.for_each(work, |(row, term)| rows.entry(row).or_default().extend([term]))?;
    let (f, mut sequences) = (if n == "f" { "g" } else { "f" }, Vec::new());
    for ((row, given), terms) in rows {
        let (first, terms) = consecutive(terms, n).map_err(|error| at_values(&given, error))?;
        sequences.push((row, Sequence { of, f, n, given, first, terms }));
    }
    let most = sequences.iter().map(|(_, sequence)| sequence.terms.len()).fold(0, usize::max);
    if most < FEWEST_TERMS {
        return Err(Error::invalid(match most {
            0 => "`of` has no finite value in any of these games; 'table' shows what it is".into(),
            _ => format!(
                "a guess needs at least {FEWEST_TERMS} terms with a value, and most formulas 30 or \
                 more, but there are {most}; widen {}",
                growing.setting()
            ),
        }));
    }

    let columns = [headings(&games.parameter_columns(is_other)), Conjecture::columns()].concat();
    let mut table = Table { notes, ..Table::new(columns, Vec::new()) };
    let subject = format!("Conjectures for {} as ${n}$ grows", of.text);
    table.description.caption = words::sentences([subject, words::caption_of_constants(games)]);
    let constants = Some(words::constants(games)).filter(|constants| !constants.is_empty());
    let about = constants.unwrap_or_else(|| format!("${n}$ = {}", growing.shown));
    table.description.phrases = sequences[0].1.definition(&about);
    for (done, (row, sequence)) in sequences.iter().enumerate() {
        sweep.context.report(done as f64 / sequences.len() as f64)?;
        let conjecture = Conjecture::of(sequence, query.options.places, &sweep.context)?;
        table.description.phrases.extend(conjecture.phrases(sequence));
        table.notes.extend(conjecture.shortfall(sequence).map(Note::also_in_words));
        let row = row.iter().map(|value| value.as_ref().into());
        table.values.push(row.chain(conjecture.values()).collect());
    }
    Ok(table)
}

/// The parameter that `in` names, or else the only one that was given a range.
fn growing(query: &Query) -> Result<&Parameter> {
    let free: Vec<_> = query.games.listed().into_iter().filter(|p| p.is_free).collect();
    let (names, named) = (free.iter().map(|p| &p.name).join(", "), &query.options.growing);
    let meant = free.iter().filter(|p| named.as_ref().map_or(p.is_given, |name| p.name == *name));
    Err(Error::invalid(match (meant.exactly_one(), free.first()) {
        (Ok(only), _) => return Ok(only),
        (_, None) => "a guess needs a parameter that grows; give a range, as in `n=1..100`".into(),
        _ if named.is_some() => {
            format!("`in` must name a parameter that has a range, here {names}")
        }
        (_, Some(first)) => format!("{names} vary; say which one grows, as in `in={}`", first.name),
    }))
}

/// The value, in fractions unless the game has none or floating point was asked for.
fn term(record: &mut Record, of: &Expression) -> Result<Value> {
    if of.needs(Source::Solver) && !record.query.options.float {
        unless_cancelled(solve_exactly(record, of))?;
    }
    Ok(record.value(of)?.with_rational_ends())
}

fn solve_exactly(record: &mut Record, of: &Expression) -> Result<()> {
    record.value(of)?;
    // A search that stopped early may be endless, and would go on to its cap for every term.
    if record.known_solution().is_none_or(|solution| solution.unexplored.is_none()) {
        record.known_solution().is_some().then(|| record.exact_solution()).transpose()?;
        while !record.is_exact_for(of) && record.refine(Effort::Fractions, "")? {}
    }
    Ok(())
}

/// The first value of the parameter, and the terms. Undefined ones at either end are left out.
fn consecutive(all: BTreeMap<i64, Value>, name: &str) -> Result<(i64, Vec<Value>)> {
    let (finite, undefined): (BTreeMap<_, _>, _) =
        all.into_iter().partition(|x| x.1.ends().is_some());
    let first = *finite.keys().chain(undefined.keys()).next().expect("a sequence has a game");
    let gap = (first..).zip(finite.keys()).find(|(due, found)| due != *found).map(|(due, _)| due);
    match gap {
        None => Ok((first, finite.into_values().collect())),
        Some(gap) if undefined.contains_key(&gap) => Err(Error::invalid(format!(
            "`of` has no finite value at {name} = {gap}, which leaves a gap; give a range \
             without it"
        ))),
        Some(gap) => Err(not_consecutive(name).within(format!("there is a gap at {name} = {gap}"))),
    }
}

fn not_consecutive(name: &str) -> Error {
    Error::invalid(format!(
        "a guess needs consecutive whole values of {name}; to go in other steps, count them with a \
         name of your own, as in `n=2*j+1` `let=j=1..50`"
    ))
}
