//! `verify`: the paper's statements, or a user's conjecture, tested on every game.

use crate::context::Context;
use crate::error::Result;
use crate::model::CoinGame;
use crate::number::value::Value;
use crate::query::point::{P, PLAYERS};
use crate::query::{Expression, Name, Query};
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

pub fn findings(query: Query, context: &Context) -> Result<Table> {
    let sweep = Sweep::new(query, context)?;
    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    // A counterexample always lists a, b, m, n and p, unless `rules` takes their place.
    let usual = (0..=P).filter(|_| games.template.custom().is_none());
    let further = games
        .listed()
        .into_iter()
        .map(|parameter| parameter.place)
        .filter(|&place| place >= PLAYERS);
    let places: Vec<_> = usual.chain(further).collect();
    let (findings, mut notes) = match &query.subject {
        Some(claim) => {
            own_claim(&sweep, claim, &places).map(|(finding, notes)| (vec![finding], notes))?
        }
        None => (statements(query, context)?, Vec::new()),
    };
    let mut words = words::findings(&findings, query.digits_in_words());
    if query.subject.is_none() && query.options.statements.is_empty() {
        notes.push(Note::also_in_words(ABOUT_THE_FALSE_ONE));
        words += &format!("\n{}", paragraph(0, ABOUT_THE_FALSE_ONE));
    }
    let first = places.iter().map(|&place| {
        let Column { name, kind, .. } = games.parameter_column(place).column;
        Column {
            role: Role::Approximable,
            ..Column::new(format!("first_{name}"), format!("First {name}"), kind)
        }
    });
    let counts = [
        Column::new("claim", "Claim", ColumnType::Text),
        Column::new("games", "Games", ColumnType::Whole),
        Column::new("counterexamples", "Counterexamples", ColumnType::Whole),
    ];
    let columns: Vec<_> = counts.into_iter().chain(first).collect();
    let row = |Finding { claim, games, counterexamples, first, .. }: &Finding| {
        let mut values =
            vec![Value::text(claim), Value::whole(*games), Value::whole(*counterexamples)];
        values.extend(first.iter().take(1).flat_map(|first| first.parameters.clone()));
        values.resize(columns.len(), Value::Null);
        values
    };
    let values = findings.iter().map(row).collect();
    let passed = findings.iter().all(|finding| finding.counterexamples == 0);
    let mut table = Table { passed, notes, ..Table::new(columns, values) };
    table.description.words = words;
    Ok(table)
}

/// The settings of a table of the games that refute a claim.
fn listing(query: &Query, claim: &str) -> Vec<(&'static str, String)> {
    let filter =
        query.filter.as_ref().map(|filter| format!("({}) and ", filter.text)).unwrap_or_default();
    query
        .games
        .written
        .iter()
        .cloned()
        .chain([("where", format!("{filter}not ({claim})"))])
        .collect()
}

fn statements(query: &Query, context: &Context) -> Result<Vec<Finding>> {
    let mut chosen = query.options.statements.clone();
    if chosen.is_empty() {
        chosen.extend(Statement::ALL.iter().filter(|&&one| one != Statement::CorollaryAsPrinted));
    }
    let [part, parts] = query.options.shard.unwrap_or([1, 1]);
    let options = VerifyOptions::up_to(query.options.max.unwrap_or_default()).shard(part, parts);
    let counterexample = |game: CoinGame| {
        let parameters =
            game.numbers().map(Value::whole).into_iter().chain([game.p().ratio().into()]);
        Counterexample {
            name: game.to_string(),
            parameters: parameters.collect(),
            values: Vec::new(),
        }
    };
    let finding = |verdict: Verdict| Finding {
        claim: verdict.statement.to_string(),
        games: verdict.games,
        counterexamples: verdict.counterexamples,
        first: verdict.first.into_iter().map(counterexample).collect(),
        listing: if verdict.statement == Statement::CorollaryAsPrinted {
            listing(query, AS_PRINTED)
        } else {
            Vec::new()
        },
    };
    Ok(verify(&chosen, &options.context(context.clone()))?.into_iter().map(finding).collect())
}

fn own_claim(sweep: &Sweep, claim: &Expression, places: &[usize]) -> Result<(Finding, Vec<Note>)> {
    let listing = listing(&sweep.session.query, &claim.text);
    let mut finding = Finding {
        claim: claim.text.clone(),
        games: 0,
        counterexamples: 0,
        first: Vec::new(),
        listing,
    };
    let test = |record: &mut Record| {
        Ok((!record.holds(claim)?).then(|| counterexample(claim, record, places)))
    };
    let notes = sweep.for_each(test, |counterexample| {
        finding.games += 1;
        finding.counterexamples += u64::from(counterexample.is_some());
        finding.first.extend(counterexample.filter(|_| finding.counterexamples as usize <= KEPT));
    })?;
    Ok((finding, notes))
}

fn counterexample(claim: &Expression, record: &mut Record, places: &[usize]) -> Counterexample {
    let mut values = Vec::<(String, _, _)>::new();
    let games = &record.session.query.games;
    // The claim has just been decided, so this repeats no work and cannot fail.
    let _ = claim.root.evaluate(record.bits, &mut |name: &Name, changed| {
        let value = record.look_up(name, changed)?;
        if let Some(field) =
            name.field().filter(|field| field.parameter().is_none() || !changed.is_empty())
        {
            let changes = name.changes(changed).into_iter();
            let changes: Vec<_> = changes
                .map(|(place, value)| format!("{} = {value}", games.scope.parameters[place]))
                .collect();
            let shown = field.column.name.clone()
                + &if changes.is_empty() {
                    String::new()
                } else {
                    format!("({})", changes.join(", "))
                };
            if values.iter().all(|known| known.0 != shown) {
                values.push((shown, field.column.kind, value.clone()));
            }
        }
        Ok(value)
    });
    let parameters = places.iter().map(|&place| record.case.point[place].as_ref().into()).collect();
    Counterexample { name: games.name(&record.case), parameters, values }
}
