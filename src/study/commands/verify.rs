//! `verify`: the paper's statements, or a user's conjecture, tested on every game.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::expr::value::Value;
use crate::model::{CoinGame, Coins, Goal};
use crate::study::facts::Facts;
use crate::study::facts::digits::Reader;
use crate::study::facts::expression::{Expression, Name};
use crate::study::facts::field::{self, Shape};
use crate::study::facts::sweep::{GLANCE, Sweep};
use crate::study::games::Games;
use crate::study::games::parameter::{BUILT_IN, P, PLAYERS};
use crate::study::request::{Group, Key, Note, Request, Setting, typed, within};
use crate::study::table::Table;
use crate::study::table::column::Column;
use crate::study::table::story::{Counterexample, Finding, Story};
use crate::theory::{Statement, Verdict, VerifyOptions, verify};

/// Counterexamples that are kept with their values.
const KEPT: usize = 5;
/// The corollary as the paper prints it, in the words of an expression.
const AS_PRINTED: &str =
    "not bob_can_win iff divides(m, b^2-a^2) and divides(m, gcd(a,b)*gcd(m,n))";
const ABOUT_THE_FALSE_ONE: &str = "The paper's corollary as printed is false: it drops the \
    hypothesis gcd(a,b,m,n) = 1. 'corollary' is its corrected form, on the game divided by that \
    gcd. To see the counterexamples, verify `statement=corollary-as-printed` `max=60`.";

pub fn findings(request: &Request, context: &Context) -> Result<Table> {
    request.check_apart(Key::Statement, Key::Claim)?;
    let max = request.read(Key::Max, typed::whole)?;
    let (findings, further, mut notes) = match request.has(Key::Claim) {
        true => own_claim(&up_to(request, max), context)?,
        false => (statements(request, max, context)?, Vec::new(), Vec::new()),
    };
    let remark =
        (!request.has(Key::Claim) && !request.has(Key::Statement)).then_some(ABOUT_THE_FALSE_ONE);
    if Reader::of(request)? != Reader::Terminal {
        notes.extend(remark.map(Note::new));
    }
    let names =
        BUILT_IN[..usual_places(request)].iter().copied().chain(further.iter().map(String::as_str));
    let first = names.map(|name| {
        let shape = field::find(name)
            .filter(|_| !request.has(Key::Rules))
            .map_or(Shape::Rational, |field| field.shape);
        Column::new(format!("first_{name}"), format!("First {name}"), shape)
    });
    let counts = [
        Column::new("claim", "Claim", Shape::Text),
        Column::new("games", "Games", Shape::Whole),
        Column::new("counterexamples", "Counterexamples", Shape::Whole),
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
    Ok(Table {
        passed,
        notes,
        story: Story::Findings(findings, remark),
        ..Table::new(columns, values)
    })
}

/// A counterexample always lists a, b, m, n and p, unless `rules` takes their place.
fn usual_places(request: &Request) -> usize {
    if request.has(Key::Rules) { 0 } else { P + 1 }
}

/// The request with the targets that were left out running up to `max`.
fn up_to(request: &Request, max: Option<u64>) -> Request {
    let is_coin = ![Key::Steps, Key::Moves, Key::Rules].into_iter().any(|key| request.has(key));
    let targets =
        [Key::M, Key::N].into_iter().filter(|&key| !request.has(key) && (is_coin || key == Key::N));
    let targets = targets.filter_map(|key| Some((key, format!("1..{}", max?))));
    targets.fold(request.clone().dropping(Key::Max), |request, (key, all)| request.with(key, all))
}

fn is_of_the_game(name: &str) -> bool {
    Setting::named(name).is_ok_and(|setting| matches!(setting.group, Group::Game | Group::Rules))
}

/// The settings of a table of the games that refute a claim.
fn listing(request: &Request, claim: &str) -> Vec<(&'static str, String)> {
    let games = request.iter().filter(|(name, _)| is_of_the_game(name));
    let filter =
        request.text(Key::Where).map(|filter| format!("({filter}) and ")).unwrap_or_default();
    games
        .map(|(name, text)| (name, text.into()))
        .chain([("where", format!("{filter}not ({claim})"))])
        .collect()
}

fn statements(request: &Request, max: Option<u64>, context: &Context) -> Result<Vec<Finding>> {
    let is_usual = |(name, text): (&str, &str)| match name {
        "coins" => typed::choice(text, &[Coins::Shared]).is_ok(),
        "goal" => typed::choice(text, &[Goal::Multiple]).is_ok(),
        _ => name != "where" && !is_of_the_game(name),
    };
    if !request.iter().all(is_usual) {
        return Err(Error::invalid(
            "`where`, ranges and other rules go with `claim`; the paper's statements belong to \
             its rules alone, and take just `max`",
        ));
    }
    let missing =
        || Error::invalid("give `max` to test the paper's statements, or ranges and `claim`");
    let (part, parts) = request.read(Key::Shard, typed::shard)?.unwrap_or((1, 1));
    let chosen = request.all(Key::Statement).map(|name| typed::choice(name, Statement::ALL));
    let mut chosen = chosen.collect::<Result<Vec<_>>>().map_err(within(Key::Statement))?;
    if chosen.is_empty() {
        chosen.extend(Statement::ALL.iter().filter(|&&one| one != Statement::CorollaryAsPrinted));
    }
    let options = VerifyOptions::up_to(max.ok_or_else(missing)?).shard(part, parts);
    let all_games = up_to(&Request::new(), max);
    let finding = |verdict: Verdict| {
        let counterexample = |game: CoinGame| {
            let parameters =
                game.numbers().map(Value::whole).into_iter().chain([game.p().ratio().into()]);
            Counterexample {
                name: game.to_string(),
                parameters: parameters.collect(),
                values: Vec::new(),
            }
        };
        let is_listed = verdict.statement == Statement::CorollaryAsPrinted;
        Finding {
            claim: verdict.statement.to_string(),
            games: verdict.games,
            counterexamples: verdict.counterexamples,
            first: verdict.first.into_iter().map(counterexample).collect(),
            listing: if is_listed { listing(&all_games, AS_PRINTED) } else { Vec::new() },
        }
    };
    Ok(verify(&chosen, &options.context(context.clone()))?.into_iter().map(finding).collect())
}

/// The finding, the names of the parameters beyond a, b, m, n and p, and any notes.
fn own_claim(
    request: &Request,
    context: &Context,
) -> Result<(Vec<Finding>, Vec<String>, Vec<Note>)> {
    let games = Games::many(request)?;
    let scope = games.scope.with_fields();
    let text = request.text(Key::Claim).unwrap_or_default();
    let claim = Expression::parse(text, &scope, Type::Truth).map_err(within(Key::Claim))?;
    let mut sweep = Sweep::new(games, &scope, context)?;
    if sweep.filter.iter().chain([&claim]).any(Expression::is_sampled) {
        return Err(Error::invalid(
            "`claim` and `where` cannot rest on simulated fields, which prove nothing; the filter \
             of 'table' can use them",
        ));
    }
    sweep.inquiry.provide_for([&claim]);
    let games = &sweep.inquiry.games;
    games.check_all_used(sweep.filter.iter().chain([&claim]))?;
    sweep.preview(GLANCE, |_| Ok(()))?;
    let further: Vec<_> = games.listed().into_iter().filter(|p| p.place >= PLAYERS).collect();
    let places: Vec<_> =
        (0..usual_places(request)).chain(further.iter().map(|parameter| parameter.place)).collect();

    let work = |facts: &mut Facts| {
        if !sweep.costly_filter().map_or(Ok(true), |filter| facts.holds(filter))? {
            return Ok(None);
        }
        Ok(Some((!facts.holds(&claim)?).then(|| counterexample(&claim, facts, &places))))
    };
    let (listing, first) = (listing(request, &claim.text), Vec::new());
    let mut finding =
        Finding { claim: claim.text.clone(), games: 0, counterexamples: 0, first, listing };
    let notes = sweep.run(false, work, |result| {
        finding.games += u64::from(result.is_some());
        if let Some(Some(counterexample)) = result {
            finding.counterexamples += 1;
            finding.first.extend((finding.first.len() < KEPT).then_some(counterexample));
        }
        Ok(())
    })?;
    let further = further.iter().map(|parameter| parameter.name.clone()).collect();
    Ok((vec![finding], further, [sweep.inquiry.doubts(), notes].concat()))
}

fn counterexample(claim: &Expression, facts: &mut Facts, places: &[usize]) -> Counterexample {
    let mut values = Vec::<(String, _, _)>::new();
    let names = &facts.inquiry.games.scope.parameters;
    // The claim has just been decided, so this repeats no work and cannot fail.
    let _ = claim.root.evaluate(facts.bits, &mut |name, changed| {
        let read = match name {
            Name::Field(field, _) if !changed.is_empty() => {
                let changes = name
                    .changes(changed)
                    .into_iter()
                    .map(|(place, value)| format!("{} = {value}", names[place]));
                Some((
                    format!("{}({})", field.name, changes.collect::<Vec<_>>().join(", ")),
                    *field,
                ))
            }
            Name::Field(field, _) if field.parameter.is_none() => {
                Some((field.name.clone(), *field))
            }
            _ => None,
        };
        let value = facts.look_up(name, changed)?;
        let read = read.filter(|(name, _)| values.iter().all(|shown| shown.0 != *name));
        values.extend(read.map(|(name, field)| (name, field, value.clone())));
        Ok(value)
    });
    let parameters = places.iter().map(|&place| facts.case.point[place].as_ref().into()).collect();
    Counterexample { name: facts.inquiry.games.name(&facts.case), parameters, values }
}
