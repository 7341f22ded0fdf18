//! `guess`: a closed form, a recurrence and a limit for one value as a parameter grows.

use std::collections::BTreeMap;

use super::conjecture::{Conjecture, Sequence};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::Type;
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::laws::SPARE;
use crate::study::facts::digits::Reader;
use crate::study::facts::expression::Expression;
use crate::study::facts::field::Source;
use crate::study::facts::sweep::{GLANCE, Sweep};
use crate::study::facts::{Effort, Facts};
use crate::study::games::Games;
use crate::study::games::parameter::Parameter;
use crate::study::request::{Key, Note, Request};
use crate::study::table::Table;
use crate::study::table::column::Computed;
use crate::study::table::story::Story;

/// The simplest law, a constant, takes one term to find.
const FEWEST_TERMS: usize = SPARE + 1;
/// All the terms are held at once.
const MOST_TERMS: usize = 100_000;
/// Real functions get this many more bits, since extrapolation uses up digits.
const MORE_BITS: usize = 192;

pub fn guesses(request: &Request, context: &Context) -> Result<Table> {
    let games = Games::many(request)?;
    let scope = games.scope.with_fields();
    let of = request.read(Key::Of, |text| Expression::parse(text, &scope, Type::Number))?;
    let of = of.ok_or_else(|| {
        Error::invalid(
            "`of` is missing; say whose law to look for, as in `of=alice` or `of=rounds`",
        )
    })?;
    let mut sweep = Sweep::new(games, &scope, context)?;
    if sweep.filter.iter().chain([&of]).any(Expression::is_sampled) {
        return Err(Error::invalid(
            "`of` and `where` cannot rest on simulated fields; use the solver's",
        ));
    }
    sweep.inquiry.provide_for([&of]);
    sweep.inquiry.bits += MORE_BITS;
    let games = &sweep.inquiry.games;
    games.check_all_used(sweep.filter.iter().chain([&of]))?;
    let growing = growing(games)?;
    if games.ranges.count().is_none_or(|count| count > MOST_TERMS as f64) {
        return Err(Error::too_large(
            "a guess takes up to 100,000 terms in all; shorten the ranges",
        ));
    }
    sweep.preview(GLANCE, |_| Ok(()))?;
    let mut others = games.listed();
    others.retain(|parameter| parameter.is_free && parameter.place != growing.place);

    let work = |facts: &mut Facts| {
        if !sweep.costly_filter().map_or(Ok(true), |filter| facts.holds(filter))? {
            return Ok(None);
        }
        let n = match &facts.case.point[growing.place] {
            &Some(Number::Small(n)) if n.unsigned_abs() < 1 << 50 => n,
            _ => return Err(not_consecutive(growing)),
        };
        let row: Vec<_> = others.iter().map(|p| facts.case.point[p.place].clone()).collect();
        let is_shown = |p: &Parameter| p.is_free && p.place != growing.place;
        let given = games.ranges.describe(&facts.case.point, is_shown);
        Ok(Some(((row, given), (n, term(facts, &of, request)?))))
    };
    let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
    let notes = sweep.run(false, work, |found| {
        found.into_iter().for_each(|(row, term)| rows.entry(row).or_default().extend([term]));
        Ok(())
    })?;
    let mut notes = [sweep.inquiry.doubts(), notes].concat();

    let (mut values, mut phrases, mut sequences) = (Vec::new(), Vec::new(), Vec::new());
    for ((row, given), terms) in rows {
        let (first, terms) = consecutive(terms, growing, &given)?;
        sequences.push((row, Sequence { of: &of, n: &growing.name, given, first, terms }));
    }
    let most = sequences.iter().map(|(_, sequence)| sequence.terms.len()).fold(0, usize::max);
    if most == 0 {
        return Err(Error::invalid(
            "`of` has no finite value in any of these games; 'table' shows what it is",
        ));
    }
    if most < FEWEST_TERMS {
        return Err(Error::invalid(format!(
            "a guess needs at least {FEWEST_TERMS} terms with a value, and most laws 30 or more, but there are {most}; widen {}",
            growing.setting()
        )));
    }
    let about = about(games, growing);
    phrases.extend(sequences[0].1.definition(&about));
    let count = sequences.len();
    for (done, (row, sequence)) in sequences.into_iter().enumerate() {
        context.report(done as f64 / count as f64)?;
        let conjecture = Conjecture::of(&sequence, sweep.inquiry.places, context)?;
        phrases.extend(conjecture.phrases(&sequence));
        if !matches!(sweep.inquiry.reader, Reader::Terminal) {
            notes.extend(conjecture.shortfall(&sequence).map(Note::new));
        }
        values.push(
            row.iter().map(|value| value.as_ref().into()).chain(conjecture.values()).collect(),
        );
    }
    let settings =
        others.iter().map(|parameter| Computed::of_parameter(games, parameter.place).column);
    let columns = settings.chain(Conjecture::columns()).collect();
    let about = format!("Conjectures for {} as ${}$ grows; {about}", of.text, growing.name);
    Ok(Table { notes, about, story: Story::Phrases(phrases), ..Table::new(columns, values) })
}

/// The parameter that `in` names, or else the only one that was given a range.
fn growing(games: &Games) -> Result<&Parameter> {
    let mut free = games.listed();
    free.retain(|parameter| parameter.is_free);
    let names = free.iter().map(|p| &*p.name).collect::<Vec<_>>().join(", ");
    let named = games.request.text(Key::In).map(str::trim);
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
fn term(facts: &mut Facts, of: &Expression, request: &Request) -> Result<Value> {
    let mut exactly = || {
        facts.value(of)?;
        // A search that stopped early may be endless, and would go on to its cap for every term.
        if facts.known_odds().is_none_or(|odds| odds.unexplored.is_none()) {
            facts.known_odds().is_some().then(|| facts.odds_for_fractions()).transpose()?;
            while !facts.is_exact_for(of) && facts.refine(Effort::Fractions, "")? {}
        }
        Ok::<_, Error>(())
    };
    let wants_fractions = of.needs(Source::Solver) && !request.has(Key::Float);
    match wants_fractions.then(&mut exactly) {
        Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
        _ => Ok(facts.value(of)?.in_fractions()),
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
            "`of` has no finite value at {name} = {missing}, which leaves a gap; give a range without it"
        )),
        false => {
            not_consecutive(growing).within(format_args!("there is a gap at {name} = {missing}"))
        }
    };
    Err(if given.is_empty() { error } else { error.within(format_args!("at {given}")) })
}

fn not_consecutive(growing: &Parameter) -> Error {
    Error::invalid(format!(
        "a guess needs consecutive whole values of {}; to go in other steps, count them with a name of your own, as in `n=2*j+1` `let=j=1..50`",
        growing.name
    ))
}

/// What all the terms share, with `$x$` for a variable.
fn about(games: &Games, growing: &Parameter) -> String {
    let about = games.about_constants(true);
    if about.is_empty() { format!("${}$ = {}", growing.name, growing.text) } else { about }
}
