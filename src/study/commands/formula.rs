//! `formula`: the odds as rational functions of `p`, for one game or for each of some ranges.

use super::odds::game_columns;
use super::places_of;
use super::symbolic::Symbolic;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::value::Value;
use crate::model::{Player, Ties};
use crate::number::polynomial::Polynomial;
use crate::solve::{Formula, OddsFormulas, SolveOptions};
use crate::study::facts::Facts;
use crate::study::facts::digits::Digits;
use crate::study::facts::field::{Need, Shape};
use crate::study::facts::inquiry::Inquiry;
use crate::study::facts::sweep::{GLANCE, Sweep};
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::games::parameter::{A, B, M, N, P, PLAYERS};
use crate::study::request::{Key, Note, Request};
use crate::study::table::Table;
use crate::study::table::column::{self, Column, Computed};
use crate::study::table::story::Story;

/// The rules are checked at a value of `p`. A weight such as `1 - 3*p` rules some values out.
const SAMPLES: [&str; 4] = ["37/101", "1/1009", "1008/1009", "71/101"];

pub type Named = Vec<(String, Formula)>;

pub fn formulas(request: &Request, context: &Context) -> Result<Table> {
    let mut table = for_any_p(request.clone().without_parameter("p"), context)?;
    if request.text(Key::P).is_some_and(|p| p.trim() != "p") {
        let first = Games::many(request).and_then(|games| games.cases(context).next().transpose());
        let fault = first.err().filter(|error| error.setting() == Some("p"));
        table.notes.extend(fault.map(|_| Note::new("`p` is ignored, since a formula holds for every p; its value is no chance from 0 to 1")));
    }
    Ok(table)
}

fn for_any_p(request: Request, context: &Context) -> Result<Table> {
    let at_sample = |sample| {
        let games = Games::one(&request).map(|(games, _)| games).or_else(|_| Games::many(&request));
        match games.is_ok_and(|games| games.ranges.get(P).is_none()) {
            true => at(&request, context),
            false => at(&request.clone().with(Key::P, sample), context),
        }
    };
    SAMPLES[1..].iter().fold(at_sample(SAMPLES[0]), |outcome, sample| match outcome {
        Err(error) if error.kind() == ErrorKind::Invalid => at_sample(sample).or(Err(error)),
        outcome => outcome,
    })
}

fn at(request: &Request, context: &Context) -> Result<Table> {
    let mut inquiry_and_case = match Inquiry::of_one(request, context) {
        Ok(one) if !request.has(Key::Where) => one,
        one => match Games::many(request) {
            Ok(games) if games.ranges.parameters.iter().any(|p| p.is_free) || one.is_ok() => {
                return of_ranges(games, context);
            }
            Err(error) if request.iter().any(|(_, text)| text.contains("..")) => return Err(error),
            _ => one?,
        },
    };
    let chosen = prepare(&mut inquiry_and_case.0)?;
    let (inquiry, case) = inquiry_and_case;
    inquiry.games.check_all_used([])?;
    let mut computed = game_columns(&inquiry.games, case.game.is_some());
    computed.retain(|computed| !follows_p(&inquiry.games, computed));
    computed.push(Computed::of_field("version"));
    let (mut subject, about) =
        (inquiry.games.subject(&case), inquiry.games.about(Some(&case), false));
    subject.settings.retain(|(name, _)| {
        let games = &inquiry.games;
        games.scope.parameter(name).is_none_or(|k| !Symbolic::follows(games, place_of_p(games), k))
    });
    subject.is_p_open = check_open(&inquiry.games, place_of_p(&inquiry.games))?;
    let (values, formulas) = row(&mut Facts::new(case, 1, &inquiry), &computed, chosen.as_deref())?;
    let table = assemble(&inquiry.games, computed, vec![(values, formulas.clone())]);
    let story = Story::Formulas { subject: Some(subject), groups: vec![(String::new(), formulas)] };
    Ok(Table { is_record: true, about, story, ..table })
}

fn of_ranges(games: Games, context: &Context) -> Result<Table> {
    let scope = games.scope.with_fields();
    let mut sweep = Sweep::new(games, &scope, context)?;
    let chosen = prepare(&mut sweep.inquiry)?;
    let games = &sweep.inquiry.games;
    if sweep.costly_filter().is_some() {
        return Err(Error::invalid(
            "`where` can use only the game's own numbers here, as p is open",
        ));
    }
    games.check_all_used(&sweep.filter)?;
    sweep.preview(GLANCE, |_| Ok(()))?;
    let computed =
        games.listed().into_iter().map(|parameter| Computed::of_parameter(games, parameter.place));
    let computed: Vec<_> = computed.filter(|computed| !follows_p(games, computed)).collect();
    let work = |facts: &mut Facts| {
        let given = games.ranges.describe(&facts.case.point, |p| p.is_free);
        row(facts, &computed, chosen.as_deref()).map(|row| Some((given, row)))
    };
    let (mut rows, mut groups) = (Vec::new(), Vec::new());
    let notes = sweep.run(false, work, |found| {
        if let Some((given, row)) = found {
            groups.push((given, row.1.clone()));
            rows.push(row);
        }
        Ok(())
    })?;
    let about = games.about_constants(false);
    let notes = [sweep.inquiry.doubts(), notes].concat();
    Ok(Table {
        about,
        notes,
        story: Story::Formulas { subject: None, groups },
        ..assemble(games, computed, rows)
    })
}

/// Rules of one's own have their own `p`. If they have none, nothing follows the built-in one.
fn place_of_p(games: &Games) -> usize {
    games.scope.parameter("p").unwrap_or(P)
}

fn follows_p(games: &Games, computed: &Computed) -> bool {
    computed
        .expression
        .as_parameter()
        .is_some_and(|place| Symbolic::follows(games, place_of_p(games), place))
}

/// Checks that a parameter is only in the weights, and says whether it is in any.
pub fn check_open(games: &Games, open: usize) -> Result<bool> {
    let (rules, follows) = (&games.rules, |place| Symbolic::follows(games, open, place));
    let implied = [A, B, M, N, PLAYERS].into_iter().filter(|&place| rules.is_coin() || place >= M);
    if rules.in_places.iter().copied().chain(implied).any(follows) {
        return Err(Error::invalid(
            "in a formula, p can be in the weights only, as in `steps=1@p,2@1-p`",
        ));
    }
    Ok(rules.in_weights.iter().copied().chain(rules.is_coin().then_some(P)).any(follows))
}

/// A game's formulas in the `open` parameter, and a polynomial at whose roots they need not hold.
pub fn formulas_in(
    games: &Games,
    case: &Case,
    open: usize,
    solver: &SolveOptions,
) -> Result<(Named, Polynomial)> {
    let symbolic = Symbolic { games, open, point: &case.point };
    let (formulas, never) = match (case.game, case.model()) {
        (Some(game), _) if open == P => (game.formulas(solver)?, None),
        (_, Some(model)) => (model.formulas(&symbolic.draws()?, solver)?, None),
        _ => symbolic.custom_game()?.formulas(solver)?,
    };
    let OddsFormulas { wins, tie, rounds, variance, determinant } = formulas;
    let wins =
        case.any().wins().into_iter().map(|outcome| outcome.name()).zip(wins.into_iter().map(Some));
    let [rounds, variance] =
        [Some(rounds), variance].map(|moment| moment.filter(|_| never.is_none()));
    let all = wins.chain([
        ("tie", tie),
        ("never", never),
        ("rounds", rounds),
        ("rounds_variance", variance),
    ]);
    Ok((all.filter_map(|(name, formula)| Some((name.into(), formula?))).collect(), determinant))
}

/// Checks that `p` is only in the weights, and returns the formulas that were chosen, if any were.
fn prepare(inquiry: &mut Inquiry) -> Result<Option<Vec<&'static str>>> {
    let games = &inquiry.games;
    games.rules.one_tie_rule()?;
    check_open(games, place_of_p(games))?;
    let wins: Vec<_> = match games.rules.own() {
        Some(own) => own.outcomes().iter().map(|outcome| outcome.name()).chain(["never"]).collect(),
        None => Player::ALL.iter().map(|player| player.name()).chain(["tie"]).collect(),
    };
    let all = [wins, vec!["rounds", "rounds_variance"]].concat();
    let short_names = games.request.text(Key::Columns).map(|list| list.replace("_formula", ""));
    let request =
        short_names.into_iter().fold(Request::new(), |r, list| r.with(Key::Columns, list));
    let chosen = places_of(&request, &all)?
        .map(|places| places.into_iter().map(|k| all[k]).collect::<Vec<_>>());
    for (name, need) in [("tie", Need::Tie), ("rounds_variance", Need::Variance)] {
        let is_usual = need == Need::Tie && inquiry.games.rules.ties == [Ties::Draw];
        if chosen.as_ref().map_or(is_usual, |chosen| chosen.contains(&name)) {
            inquiry.provide(need);
        }
    }
    Ok(chosen)
}

fn row(
    facts: &mut Facts,
    computed: &[Computed],
    chosen: Option<&[&str]>,
) -> Result<(Vec<Value>, Named)> {
    let Inquiry { games, solver, .. } = facts.inquiry;
    let (mut named, _) = formulas_in(games, &facts.case, place_of_p(games), solver)?;
    if let Some(chosen) = chosen {
        let find = |name: &&str| named.iter().find(|(known, _)| known == name).cloned();
        named = chosen.iter().filter_map(find).collect();
    }
    Ok((column::row(facts, None, computed, Digits::Double)?.unwrap_or_default(), named))
}

/// A table with a column for each formula that any game has.
fn assemble(games: &Games, computed: Vec<Computed>, rows: Vec<(Vec<Value>, Named)>) -> Table {
    let all = || rows.iter().map(|(_, named)| named);
    let mut names = Vec::new();
    for (name, _) in all().max_by_key(|named| named.len()).into_iter().chain(all()).flatten() {
        names.extend((!names.contains(name)).then(|| name.clone()));
    }
    let formulas = names.iter().map(|name| {
        let column = Computed::of_field_in(games, name).column;
        Column::new(format!("{name}_formula"), column.title(), Shape::Formula)
    });
    let columns = computed.into_iter().map(|computed| computed.column).chain(formulas).collect();
    let row = |(mut values, named): (Vec<Value>, Named)| {
        let find =
            |name| named.iter().find(|(known, _)| known == name).map(|(_, f)| Value::text(f));
        values.extend(names.iter().map(|name| Value::from(find(name))));
        values
    };
    Table::new(columns, rows.into_iter().map(row).collect())
}

/// The rows of the matrix of a request's game, with their chances as functions of `p`.
pub(crate) fn symbolic_rows(
    request: &Request,
    matrix: &crate::Matrix,
    context: &Context,
) -> Result<Vec<Vec<(usize, Formula)>>> {
    let (mut inquiry, case) = Inquiry::of_one(request, context)?;
    prepare(&mut inquiry)?;
    let games = &inquiry.games;
    let symbolic = Symbolic { games, open: place_of_p(games), point: &case.point };
    match case.model() {
        Some(model) => model.rows_in_p(&symbolic.draws()?, matrix, context),
        None => symbolic.custom_game()?.rows_in_p(matrix, context),
    }
}
