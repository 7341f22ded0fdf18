//! `root`: where an equation holds, as a parameter that the weights depend on varies.

use dashu_ratio::RBig;

use super::equation::{Equation, Found, Search};
use super::pick_columns;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::value::Value;
use crate::laws::Root;
use crate::number::estimate::Estimate;
use crate::number::fraction::{Fraction, power_of_ten};
use crate::study::facts::Facts;
use crate::study::facts::digits::{Digits, Reader};
use crate::study::facts::field::Shape;
use crate::study::facts::sweep::{GLANCE, Sweep};
use crate::study::games::Games;
use crate::study::games::parameter::{BUILT_IN, P, Parameter};
use crate::study::games::scope::assignments;
use crate::study::request::{Key, Note, Request, typed};
use crate::study::table::column::{Column, Computed};
use crate::study::table::{Rows, Table};

/// The rules are checked this far along the interval. A weight such as `1 - 3*p` rules some places out.
const SHARES: [(u16, u16); 4] = [(37, 101), (1, 1009), (1008, 1009), (71, 101)];
/// Unless others are asked for. Bounds that are rounded to these stay within 1e-12.
const PLACES: usize = 13;
/// A note names this many games.
const MOST_NAMED: usize = 3;

pub fn roots(request: &Request, context: &Context) -> Result<Rows> {
    let name = request.text(Key::For).map_or("p", str::trim);
    let between = request.read(Key::Between, interval)?.unwrap_or([RBig::ZERO, RBig::ONE]);
    if name == "p"
        && !request.has(Key::Rules)
        && (between[0] < RBig::ZERO || between[1] > RBig::ONE)
    {
        return Err(Error::invalid("`between` must lie within 0..1, since p is a chance"));
    }
    let from = |(top, bottom): (u16, u16)| {
        let sample =
            &between[0] + (&between[1] - &between[0]) * RBig::from_parts(top.into(), bottom.into());
        sweep(&with_value(request, name, &sample)?, name, context)
    };
    let (sweep, equation) =
        SHARES[1..].iter().fold(from(SHARES[0]), |outcome, &share| match outcome {
            Err(error) if error.kind() == ErrorKind::Invalid => from(share).or(Err(error)),
            outcome => outcome,
        })?;
    let games = &sweep.inquiry.games;
    let places = sweep.inquiry.places;
    let digits = sweep.inquiry.reader.digits_in_table(places);
    let search = Search { between, places: places.map_or(0, |places| places + 2).max(PLACES) };
    let mut others = games.listed();
    others.retain(|parameter| parameter.is_free);

    let work = |facts: &mut Facts| {
        let row: Vec<Value> =
            others.iter().map(|p| facts.case.point[p.place].as_ref().into()).collect();
        let given = games.ranges.describe(&facts.case.point, |p: &Parameter| p.is_free);
        Ok(Some((row, given, equation.solve(facts, &search)?)))
    };
    let (mut values, mut remarks) = (Vec::new(), Vec::<(String, Vec<String>)>::new());
    let notes = sweep.run(false, work, |found| {
        let Some((row, given, found)) = found else { return Ok(()) };
        for remark in self::remarks(&found, name, &search) {
            match remarks.iter_mut().find(|(known, _)| *known == remark) {
                Some((_, games)) => games.push(given.clone()),
                None => remarks.push((remark, vec![given.clone()])),
            }
        }
        if let Found::Roots(roots, doubt) = found {
            let fields = roots.into_iter().map(|root| fields(root, doubt.is_none(), digits));
            values.extend(fields.map(|fields| [&row[..], &fields].concat()));
        }
        Ok(())
    })?;
    let settings =
        others.iter().map(|parameter| Computed::of_parameter(games, parameter.place).column);
    let own = [
        Column::new("root", "Root", Shape::Decimal),
        Column::new("root_lower", "Lower bound", Shape::LowerBound),
        Column::new("root_upper", "Upper bound", Shape::UpperBound),
        Column::new("root_exact", "Exact", Shape::Fraction),
        Column::new("complete", "Complete", Shape::Truth),
    ];
    let notes = [sweep.inquiry.doubts(), notes, remarks.into_iter().map(note).collect()].concat();
    let [lower, upper] = &search.between;
    let about = [
        format!(
            "The ${name}$ between {lower} and {upper} for which {}",
            equation.difference.text.replace("==", "=")
        ),
        games.about_constants_but(Some(equation.place)),
    ];
    let about =
        about.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", with ");
    let table = Table::new(settings.chain(own).collect(), values);
    let rows = Rows::from(Table { notes, about, places: places.or(Some(PLACES)), ..table });
    // A page has no use for an empty column.
    let is_filled = |&k: &usize| rows.table.values.iter().any(|row| row[k] != Value::Null);
    let filled: Vec<_> = (0..rows.columns().len()).filter(is_filled).collect();
    let is_trimmed =
        sweep.inquiry.reader == Reader::Page && !filled.is_empty() && !request.has(Key::Columns);
    if is_trimmed { Ok(rows.with_only(filled)) } else { pick_columns(rows, request) }
}

fn interval(text: &str) -> Result<[RBig; 2]> {
    let ends =
        text.split_once("..").ok_or_else(|| Error::invalid("give two ends, as in 1/2..1"))?;
    match [typed::number(ends.0)?, typed::number(ends.1)?] {
        [lower, upper] if lower < upper => Ok([lower, upper]),
        _ => Err(Error::invalid("the lower end comes first, as in 1/2..1")),
    }
}

/// The request with a value for the unknown, unless `let` gives it one.
fn with_value(request: &Request, name: &str, value: &RBig) -> Result<Request> {
    let is_let = request.all(Key::Let).flat_map(assignments).any(|(known, _)| known == name);
    match BUILT_IN.iter().position(|known| *known == name) {
        Some(place) if place <= P => Ok(request.clone().with_parameter(name, &value.to_string())),
        _ if !name.chars().all(|c| c.is_alphanumeric() || c == '_') || name.is_empty() => {
            Err(Error::invalid("`for` takes the name of one parameter, such as p"))
        }
        None if !is_let => request.clone().add(Key::Let.name(), format!("{name}={value}")),
        _ => Ok(request.clone()),
    }
}

fn sweep(request: &Request, name: &str, context: &Context) -> Result<(Sweep, Equation)> {
    let games = Games::many(request)?;
    let scope = games.scope.with_fields();
    let equation = Equation::of(&games, &scope, name)?;
    let mut sweep = Sweep::new(games, &scope, context)?;
    if sweep.costly_filter().is_some()
        || sweep.filter.iter().any(|filter| equation.is_used_in(filter, &sweep.inquiry.games))
    {
        return Err(Error::invalid(format!(
            "`where` can use only the game's other numbers here, as {name} is open"
        )));
    }
    sweep.inquiry.provide_for([&equation.difference]);
    sweep.inquiry.games.check_all_used(sweep.filter.iter().chain([&equation.difference]))?;
    sweep.preview(GLANCE, |_| Ok(()))?;
    Ok((sweep, equation))
}

fn fields(root: Root, is_complete: bool, digits: Digits) -> [Value; 5] {
    let estimate = ((&root.lower + &root.upper) / RBig::from(2)).to_f64().value();
    let around = |end: &RBig| Estimate::of(&Fraction(end.clone()));
    let [lower, upper] = match digits {
        Digits::Double => [around(&root.lower).lower, around(&root.upper).upper].map(Value::double),
        _ => [&root.lower, &root.upper].map(|end| end.clone().into()),
    };
    let exact = root.fraction().cloned().into();
    [Value::between(root.lower, root.upper, estimate), lower, upper, exact, is_complete.into()]
}

/// What a reader of one game's rows should also know.
fn remarks(found: &Found, name: &str, search: &Search) -> Vec<String> {
    let [lower, upper] = &search.between;
    let there = format!("{name} between {lower} and {upper}");
    let (roots, doubt) = match found {
        &Found::Everywhere(has_exceptions) => {
            let but = if has_exceptions {
                ", except perhaps where play cannot end or a divisor is 0"
            } else {
                ""
            };
            return vec![format!("the equation holds everywhere: for every {there}{but}")];
        }
        Found::Flat => {
            return vec![format!(
                "a scan of {there} could not tell the two sides apart, so the equation may hold everywhere"
            )];
        }
        Found::Roots(roots, doubt) => (roots, doubt),
    };
    let mut remarks = Vec::from_iter(match (roots.is_empty(), doubt) {
        (true, None) => Some(format!("there is no root: the equation holds for no {there}")),
        (true, Some(doubt)) => {
            Some(format!("no root was found, but that list may be incomplete: {doubt}"))
        }
        (false, doubt) => {
            doubt.as_ref().map(|doubt| format!("the list may be incomplete: {doubt}"))
        }
    });
    let widest = power_of_ten(-(search.places as isize)) * RBig::from(7);
    if roots.iter().any(|root| &root.upper - &root.lower > widest) {
        remarks.push("a root is known to fewer places than were aimed at, as the proven bounds on the odds allow no more".into());
    }
    remarks
}

fn note((remark, games): (String, Vec<String>)) -> Note {
    let named = games[..games.len().min(MOST_NAMED)].join("; ");
    Note::new(match games.len().saturating_sub(MOST_NAMED) {
        _ if named.is_empty() => remark,
        0 => format!("at {named}: {remark}"),
        more => format!("at {named} and {more} more: {remark}"),
    })
}
