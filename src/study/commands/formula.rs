//! `formula`: the probabilities as rational functions of `p`, for one game or for each of some ranges.

use super::record::game_columns;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Fault;
use crate::model::Ties;
use crate::number::formula::Formula;
use crate::number::polynomial::{Polynomial, Quotient};
use crate::number::value::Value;
use crate::query::games::{Case, Domain, Games, Symbolic};
use crate::query::{Computed, Expression, Name, Query, Summary};
use crate::solve::{Formulas, SolveOptions};
use crate::study::record::{Joint, Record};
use crate::study::rows::Sweep;
use crate::study::words;
use crate::table::{Column, ColumnType, Digits, FormulaGroup, Table};

/// Enough for a product of a few formulas.
pub const MOST_DEGREE: usize = 5000;

/// The formulas of one game.
pub struct Solved {
    /// Each by the name of its field.
    pub named: Vec<(String, Formula)>,
    /// At its roots play may never end, and the formulas need not hold.
    pub determinant: Polynomial,
    pub domain: Domain,
}

pub fn solve(
    games: &Games,
    case: &Case,
    solver: &SolveOptions,
    context: &Context,
) -> Result<Solved> {
    let symbolic = Symbolic { games, point: &case.point };
    let game = symbolic.game(case)?;
    let (formulas, never) = game.odds_in_p(&symbolic.draws()?, solver)?;
    let Formulas { wins, tie, rounds, variance, determinant } = formulas;
    let wins =
        game.wins().into_iter().map(|outcome| outcome.name()).zip(wins.into_iter().map(Some));
    let [rounds, variance] =
        [Some(rounds), variance].map(|moment| moment.filter(|_| never.is_none()));
    let all = wins.chain([
        ("tie", tie),
        ("never", never),
        ("rounds", rounds),
        ("rounds_variance", variance),
    ]);
    let named = all.filter_map(|(name, formula)| Some((name.into(), formula?))).collect();
    Ok(Solved { named, determinant, domain: symbolic.domain(&game, context)? })
}

/// The formula of a mean or a variance, if it is defined.
pub fn of_summary(
    record: &Record,
    summary: Summary,
    quantity: &Expression,
    solver: &SolveOptions,
) -> Result<Option<Quotient>> {
    let (games, power) =
        (&record.session.query.games, if summary == Summary::Mean { 1 } else { 2 });
    let scores = record
        .scores_of(quantity, power)?
        .filter(|_| !quantity.names.iter().any(|name| games.varies(name)));
    let (focus, degree) = scores.ok_or_else(|| {
        Error::invalid(format!(
            "'{}' has no formula here: a quantity must be free of the symbol, and its mean can \
             take rounds up to their square",
            quantity.text
        ))
    })?;
    let symbolic = Symbolic { games, point: &record.case.point };
    let game = symbolic.game(&record.case)?;
    game.check_finite("a formula")?;
    let rows = game.moments_in_p(&symbolic.draws()?, &focus, degree, solver)?;
    match record.central_moment(&Joint::of_moments(&game, focus, degree, rows), quantity, power) {
        Ok(value) => Ok(value.quotient()),
        Err(Fault::Failed(error)) => Err(error),
        Err(_) => Ok(None),
    }
}

/// The formula of a column that is arithmetic in means and variances.
fn of_column(record: &mut Record, column: &Expression) -> Result<Formula> {
    let (Query { games, solver, .. }, mut symbols) = (&record.session.query, Vec::new());
    for name in column.root.names().filter(|name| games.varies(name)) {
        let symbol = match name {
            Name::Summary(summary, quantity) => of_summary(record, *summary, quantity, solver)?,
            _ => name.parameter().map_or(Ok(None), |place| {
                Symbolic { games, point: &record.case.point }.symbol(place)
            })?,
        };
        symbols.push((
            name,
            symbol.ok_or_else(|| {
                Error::invalid(format!(
                    "'{}' is undefined, infinite or irrational, and has no formula",
                    column.text
                ))
            })?,
        ));
    }
    let symbol = |name: &Name| {
        Ok(symbols.iter().find(|known| std::ptr::eq(known.0, name)).map(|known| known.1.clone()))
    };
    let formula = column
        .root
        .formula_up_to(MOST_DEGREE, &symbol, &mut |name, values| record.look_up(name, values))?;
    Ok(Formula::new(&formula.top, &formula.bottom))
}

pub fn formulas(mut query: Query, context: &Context) -> Result<Table> {
    let means: Vec<_> =
        query.columns.iter().filter(|computed| !computed.expression.is_cheap()).cloned().collect();
    let (chosen, others) = formulas_and_other_columns(&mut query)?;
    let mut sweep = Sweep::new(query, context)?;
    let is_chosen = |name: &str| chosen.iter().any(|known| known == name);
    let Query { games, solver, .. } = &mut sweep.session.query;
    solver.tie |= is_chosen("tie") || chosen.is_empty() && games.template.ties == [Ties::Draw];
    solver.variance |= is_chosen("rounds_variance");
    let (session, query, games) =
        (&sweep.session, &sweep.session.query, &sweep.session.query.games);
    let work = |record: &mut Record| {
        let Solved { mut named, domain, .. } =
            solve(games, &record.case, &query.solver, &session.context)?;
        for Computed { column, expression } in &means {
            named.insert(0, (column.name.clone(), of_column(record, expression)?));
        }
        if !chosen.is_empty() {
            named = chosen
                .iter()
                .filter_map(|name| named.iter().find(|(known, _)| known == name).cloned())
                .collect();
        }
        let mut given = Vec::from_iter(
            Some(games.ranges.describe(&record.case.point, |p| p.is_free))
                .filter(|given| !given.is_empty()),
        );
        given.extend((query.case.is_none() && !domain.is_whole()).then(|| domain.to_string()));
        let group =
            FormulaGroup { given: given.join(", "), domain: domain.rounded(), formulas: named };
        Ok((record.values(None, &others, Digits::Double)?.unwrap_or_default(), group, domain))
    };
    let (mut found, mut table) = (Vec::new(), Table::new(Vec::new(), Vec::new()));
    match &query.case {
        Some(case) => {
            found.push(work(&mut Record::new(case.clone(), 1, session))?);
            let domain = Some(&found[0].2).filter(|_| games.use_the_unknown());
            let restriction = domain
                .filter(|domain| !domain.is_whole())
                .map(|domain| format!("The formulas hold for {domain}"));
            table.description.preface = words::heading(query, domain.map(Domain::to_string)) + "\n";
            table.description.caption = words::sentences(
                [words::caption(games, Some(case))].into_iter().chain(restriction),
            );
            table.is_record = true;
        }
        None => {
            table.notes = sweep.for_each(work, |row| found.push(row))?;
            table.description.caption = words::caption_of_constants(games);
        }
    }
    // There is a column for each formula that any game has.
    let all = || found.iter().map(|(_, group, _)| &group.formulas);
    let mut names = Vec::<String>::new();
    for (name, _) in all().max_by_key(|named| named.len()).into_iter().chain(all()).flatten() {
        names.extend((!names.contains(name)).then(|| name.clone()));
    }
    let formula_column = |name: &String| {
        let field =
            games.scope.field(name).filter(|_| means.iter().all(|mean| mean.column.name != *name));
        Column::new(
            format!("{name}_formula"),
            field.map_or(&**name, |field| field.column.title()),
            ColumnType::Formula,
        )
    };
    table.columns = others
        .into_iter()
        .map(|computed| computed.column)
        .chain(names.iter().map(formula_column))
        .collect();
    table.columns.push(Column::new("holds_for", "Holds for", ColumnType::Text));
    for (mut values, group, domain) in found {
        let find = |name| {
            Value::from(
                group.formulas.iter().find(|(known, _)| known == name).map(|(_, formula)| formula),
            )
        };
        values.extend(names.iter().map(find).chain([Value::text(domain)]));
        table.values.push(values);
        table.description.formulas.push(group);
    }
    Ok(table)
}

/// The names of the chosen formulas, and the columns that come before them.
fn formulas_and_other_columns(query: &mut Query) -> Result<(Vec<String>, Vec<Computed>)> {
    let games = &query.games;
    let mut others = match query.case {
        Some(_) => [game_columns(games), vec![games.field_column("version")]].concat(),
        None => games
            .listed()
            .into_iter()
            .map(|parameter| games.parameter_column(parameter.place))
            .collect(),
    };
    others.retain(|computed| !computed.expression.names.iter().any(|name| games.varies(name)));
    let mut chosen = Vec::new();
    for computed in std::mem::take(&mut query.columns) {
        match computed.expression.as_name() {
            _ if !computed.expression.is_cheap()
                && !computed.expression.names.iter().any(|name| matches!(name, Name::Row(..))) =>
            {
                chosen.push(computed.column.name)
            }
            Some(Name::Row(place, _)) if computed.column.name == computed.expression.text => {
                chosen.push(query.row[place % (query.row.len() / 2)].column.name.clone());
            }
            _ if computed.expression.names.iter().any(|name| matches!(name, Name::Row(..))) => {
                return Err(Error::invalid(
                    "`columns`: a formula stands alone, and keeps its name",
                ));
            }
            _ if others.iter().all(|other| other.column.name != computed.column.name) => {
                others.push(computed)
            }
            _ => {}
        }
    }
    Ok((chosen, others))
}
