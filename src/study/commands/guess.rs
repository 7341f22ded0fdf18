//! `guess`: a closed form, a recurrence and a limit for one value as a parameter grows.

use std::collections::BTreeMap;

use super::conjecture::{Conjecture, Sequence};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::field::Source;
use crate::query::games::Parameter;
use crate::query::{Expression, Query};
use crate::sequences::SPARE;
use crate::study::record::Record;
use crate::study::rows::Sweep;
use crate::study::words;
use crate::table::{Effort, Note, Table};

/// The simplest formula, a constant, takes one term to find.
const FEWEST_TERMS: usize = SPARE + 1;
/// All the terms are held at once.
const MOST_TERMS: usize = 100_000;
/// Real functions get this many more bits, since extrapolation uses up digits.
const MORE_BITS: usize = 192;

pub fn guesses(query: Query, context: &Context) -> Result<Table> {
    let mut sweep = Sweep::new(query, context)?;
    sweep.session.bits += MORE_BITS;
    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    let (of, growing) =
        (query.subject.as_ref().expect("a query for a guess has its value"), growing(query)?);
    if games.ranges.count().is_none_or(|count| count > MOST_TERMS as f64) {
        return Err(Error::too_large(
            "a guess takes up to 100,000 terms in all; shorten the ranges",
        ));
    }
    let mut others = games.listed();
    others.retain(|parameter| parameter.is_free && parameter.place != growing.place);

    let work = |record: &mut Record| {
        let n = match &record.case.point[growing.place] {
            &Some(Number::Small(n)) if n.unsigned_abs() < 1 << 50 => n,
            _ => return Err(not_consecutive(growing)),
        };
        let row: Vec<_> = others.iter().map(|p| record.case.point[p.place].clone()).collect();
        let is_shown = |p: &Parameter| p.is_free && p.place != growing.place;
        let given = games.ranges.describe(&record.case.point, is_shown);
        Ok(((row, given), (n, term(record, of)?)))
    };
    let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut notes =
        sweep.for_each(work, |(row, term)| rows.entry(row).or_default().extend([term]))?;

    let (mut values, mut phrases, mut sequences) = (Vec::new(), Vec::new(), Vec::new());
    for ((row, given), terms) in rows {
        let (first, terms) = consecutive(terms, growing, &given)?;
        sequences.push((row, Sequence { of, n: &growing.name, given, first, terms }));
    }
    let most = sequences.iter().map(|(_, sequence)| sequence.terms.len()).fold(0, usize::max);
    if most == 0 {
        return Err(Error::invalid(
            "`of` has no finite value in any of these games; 'table' shows what it is",
        ));
    }
    if most < FEWEST_TERMS {
        return Err(Error::invalid(format!(
            "a guess needs at least {FEWEST_TERMS} terms with a value, and most formulas 30 or \
             more, but there are {most}; widen {}",
            growing.setting()
        )));
    }
    let constants = Some(words::constants(games)).filter(|constants| !constants.is_empty());
    phrases.extend(sequences[0].1.definition(
        &constants.unwrap_or_else(|| format!("${}$ = {}", growing.name, growing.shown)),
    ));
    let count = sequences.len();
    for (done, (row, sequence)) in sequences.into_iter().enumerate() {
        context.report(done as f64 / count as f64)?;
        let conjecture = Conjecture::of(&sequence, query.options.places, context)?;
        phrases.extend(conjecture.phrases(&sequence));
        notes.extend(conjecture.shortfall(&sequence).map(Note::also_in_words));
        values.push(
            row.iter().map(|value| value.as_ref().into()).chain(conjecture.values()).collect(),
        );
    }
    let settings = others.iter().map(|parameter| games.parameter_column(parameter.place).column);
    let columns = settings.chain(Conjecture::columns()).collect();
    let mut table = Table { notes, ..Table::new(columns, values) };
    let subject = format!("Conjectures for {} as ${}$ grows", of.text, growing.name);
    table.description.caption = words::sentences([subject, words::caption_of_constants(games)]);
    table.description.phrases = phrases;
    Ok(table)
}

/// The parameter that `in` names, or else the only one that was given a range.
fn growing(query: &Query) -> Result<&Parameter> {
    let mut free = query.games.listed();
    free.retain(|parameter| parameter.is_free);
    let names = free.iter().map(|p| &*p.name).collect::<Vec<_>>().join(", ");
    let named = query.options.growing.as_deref();
    let is_meant = |p: &&&Parameter| named.map_or(p.is_given, |name| p.name == name);
    match (&free.iter().filter(is_meant).collect::<Vec<_>>()[..], named) {
        ([only], _) => Ok(only),
        _ if free.is_empty() => Err(Error::invalid(
            "a guess needs a parameter that grows; give a range, as in `n=1..100`",
        )),
        (_, Some(_)) => Err(Error::invalid(format!(
            "`in` must name a parameter that has a range, here {names}"
        ))),
        _ => Err(Error::invalid(format!(
            "{names} vary; say which one grows, as in `in={}`",
            free[0].name
        ))),
    }
}

/// The value, in fractions unless the game has none or floating point was asked for.
fn term(record: &mut Record, of: &Expression) -> Result<Value> {
    let wants_fractions = of.needs(Source::Solver) && !record.session.query.options.float;
    let mut exactly = || {
        record.value(of)?;
        // A search that stopped early may be endless, and would go on to its cap for every term.
        if record.known_solution().is_none_or(|solution| solution.unexplored.is_none()) {
            record.known_solution().is_some().then(|| record.exact_solution()).transpose()?;
            while !record.is_exact_for(of) && record.refine(Effort::Fractions, "")? {}
        }
        Ok::<_, Error>(())
    };
    match wants_fractions.then(&mut exactly) {
        Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
        _ => Ok(record.value(of)?.with_rational_ends()),
    }
}

/// The first value of the parameter, and the terms. Undefined ones at either end are left out.
fn consecutive(
    mut terms: BTreeMap<i64, Value>,
    growing: &Parameter,
    given: &str,
) -> Result<(i64, Vec<Value>)> {
    let all: Vec<_> = terms.keys().copied().collect();
    terms.retain(|_, value| value.ends().is_some());
    let places: Vec<_> = terms.keys().copied().collect();
    let Some(gap) = places.windows(2).find(|pair| pair[1] > pair[0] + 1) else {
        return Ok((places.first().copied().unwrap_or(all[0]), terms.into_values().collect()));
    };
    let (name, missing) = (&growing.name, gap[0] + 1);
    let error = match all.contains(&missing) {
        true => Error::invalid(format!(
            "`of` has no finite value at {name} = {missing}, which leaves a gap; give a range \
             without it"
        )),
        false => {
            not_consecutive(growing).within(format_args!("there is a gap at {name} = {missing}"))
        }
    };
    Err(if given.is_empty() { error } else { error.within(format_args!("at {given}")) })
}

fn not_consecutive(growing: &Parameter) -> Error {
    Error::invalid(format!(
        "a guess needs consecutive whole values of {}; to go in other steps, count them with a \
         name of your own, as in `n=2*j+1` `let=j=1..50`",
        growing.name
    ))
}
