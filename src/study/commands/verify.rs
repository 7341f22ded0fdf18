//! `verify`: the paper's statements, or a user's conjecture, tested on every game.

use itertools::Itertools;

use crate::context::Context;
use crate::error::Result;
use crate::model::CoinGame;
use crate::number::value::Value;
use crate::query::point::{P, PLAYERS};
use crate::query::{Expression, Field, Name, Query};
use crate::study::record::Record;
use crate::study::rows::Sweep;
use crate::study::words::{self, Counterexample, Finding};
use crate::table::{Column, ColumnType, Note, Role, Table, paragraph};
use crate::theory::{Statement, Verdict, VerifyOptions, verify};

/// Counterexamples that are kept with their values.
const KEPT: usize = 5;
/// The corollary as the paper prints it, in the words of an expression.
const AS_PRINTED: &str =
    "not bob_can_win iff divides(m, b^2-a^2) and divides(m, gcd(a,b)*gcd(m,n))";
const ABOUT_THE_FALSE_ONE: &str = "The paper's corollary as printed is false: it drops the hypothesis gcd(a,b,m,n) = 1. \
     'corollary' is its corrected form, on the game divided by that gcd. To see the \
     counterexamples, verify `statement=corollary-as-printed` `max=60`.";

pub fn findings(sweep: &Sweep) -> Result<Table> {
    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    // A counterexample always lists a, b, m, n and p, unless `rules` takes their place.
    let usual = (0..=P).filter(|_| games.template.custom().is_none());
    let further = games.listed().into_iter().map(|parameter| parameter.place);
    let places: Vec<_> = usual.chain(further.filter(|&place| place >= PLAYERS)).collect();
    let (findings, mut notes) = match &query.subject {
        Some(claim) => own_claim(sweep, claim, &places).map(|(one, notes)| (vec![one], notes))?,
        None => (statements(query, &sweep.context)?, Vec::new()),
    };
    let mut words = words::findings(&findings, query.digits_in_words());
    if query.subject.is_none() && query.options.statements.is_empty() {
        notes.push(Note::also_in_words(ABOUT_THE_FALSE_ONE));
        words += &format!("\n{}", paragraph(0, ABOUT_THE_FALSE_ONE));
    }
    let mut columns = vec![
        Column::new("claim", "Claim", ColumnType::Text),
        Column::new("games", "Games", ColumnType::Whole),
        Column::new("counterexamples", "Counterexamples", ColumnType::Whole),
    ];
    for Column { name, kind, .. } in places.iter().map(|&k| games.parameter_column(k).column) {
        let first = Column::new(format!("first_{name}"), format!("First {name}"), kind);
        columns.push(Column { role: Role::Approximable, ..first });
    }
    let passed = findings.iter().all(|finding| finding.counterexamples == 0);
    let mut table = Table { passed, notes, ..Table::new(columns, Vec::new()) };
    for Finding { claim, games, counterexamples, first, .. } in findings {
        let mut row = vec![Value::Text(claim), Value::whole(games), Value::whole(counterexamples)];
        row.extend(first.into_iter().take(1).flat_map(|first| first.parameters));
        row.resize(table.columns.len(), Value::Null);
        table.values.push(row);
    }
    table.description.words = words;
    Ok(table)
}

/// The settings of a table of the games that refute a claim.
fn listing(query: &Query, claim: &str) -> Vec<(&'static str, String)> {
    let filter = query.filter.as_ref().map(|filter| format!("({}) and ", filter.text));
    let refuted = format!("{}not ({claim})", filter.unwrap_or_default());
    query.games.written.iter().cloned().chain([("where", refuted)]).collect()
}

fn statements(query: &Query, context: &Context) -> Result<Vec<Finding>> {
    let mut chosen = query.options.statements.clone();
    if chosen.is_empty() {
        chosen.extend(Statement::ALL.iter().filter(|&&one| one != Statement::CorollaryAsPrinted));
    }
    let [part, parts] = query.options.shard.unwrap_or([1, 1]);
    let options = VerifyOptions::up_to(query.options.max.unwrap_or_default()).shard(part, parts);
    let counterexample = |game: CoinGame| {
        let numbers = game.numbers().map(Value::whole).into_iter();
        let parameters = numbers.chain([game.p.ratio().into()]).collect();
        Counterexample { name: game.to_string(), parameters, values: Vec::new() }
    };
    let finding = |verdict: Verdict| Finding {
        claim: verdict.statement.to_string(),
        games: verdict.games,
        counterexamples: verdict.counterexamples,
        first: verdict.first.into_iter().map(counterexample).collect(),
        listing: match verdict.statement {
            Statement::CorollaryAsPrinted => listing(query, AS_PRINTED),
            _ => Vec::new(),
        },
    };
    Ok(verify(&chosen, &options.context(context.clone()))?.into_iter().map(finding).collect())
}

fn own_claim(sweep: &Sweep, claim: &Expression, places: &[usize]) -> Result<(Finding, Vec<Note>)> {
    let (mut games, mut counterexamples, mut first) = (0, 0, Vec::new());
    let test = |record: &mut Record| {
        Ok((!record.holds(claim)?).then(|| counterexample(claim, record, places)))
    };
    let notes = sweep.for_each(test, |counterexample| {
        games += 1;
        counterexamples += u64::from(counterexample.is_some());
        first.extend(counterexample.filter(|_| first.len() < KEPT));
    })?;
    let listing = listing(&sweep.session.query, &claim.text);
    Ok((Finding { claim: claim.text.clone(), games, counterexamples, first, listing }, notes))
}

fn counterexample(claim: &Expression, record: &mut Record, places: &[usize]) -> Counterexample {
    let (games, mut values) = (&record.query.games, Vec::<(String, _, _)>::new());
    let setting =
        |(place, value): (usize, _)| format!("{} = {value}", games.scope.parameters[place]);
    // The claim has just been decided, so this repeats no work and cannot fail.
    let _ = claim.root.evaluate(record.bits, &mut |name: &Name, changed| {
        let value = record.look_up(name, changed)?;
        let is_news = |field: &&Field| field.parameter().is_none() || !changed.is_empty();
        let Some(Field { column, .. }) = name.field().filter(is_news) else { return Ok(value) };
        let changes = name.changes(changed).into_iter().map(setting).join(", ");
        let shown = format!("{}({changes})", column.name).replace("()", "");
        if values.iter().all(|known| known.0 != shown) {
            values.push((shown, column.kind, value.clone()));
        }
        Ok(value)
    });
    let parameters = places.iter().map(|&place| record.case.point[place].as_ref().into()).collect();
    Counterexample { name: games.name(&record.case), parameters, values }
}
