//! `formula`: the probabilities as rational functions of `p`, for one game or for each of some ranges.

use std::iter::zip;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::add_to_caption;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Fault;
use crate::model::Ties;
use crate::number::formula::Formula;
use crate::number::polynomial::Polynomial;
use crate::number::value::Value;
use crate::query::point::Point;
use crate::query::{Case, Computed, Domain, Expression, Name, Node, Query, Summary, headings};
use crate::solve::{Formulas, GameInP, SolveOptions};
use crate::study::record::{Joint, Record};
use crate::study::rows::Sweep;
use crate::study::words;
use crate::table::{Column, ColumnType, Digits, FormulaGroup, Table};

/// Enough for a product of a few formulas.
const MOST_DEGREE: usize = 5000;

/// The formulas that some names stand for. The same field may be there for two different games, so
/// a name is known by its address.
pub type Symbols<'a> = Vec<(&'a Name, Formula)>;

/// The formulas of one game.
pub struct Solved {
    pub point: Point,
    /// Each by the name of its field.
    named: Vec<(String, Formula)>,
    /// At its roots play may never end, and the formulas need not hold.
    pub determinant: Polynomial,
    pub domain: Domain,
}

impl Solved {
    /// Solves the record's game or a neighbour's.
    pub fn new(record: &Record, case: &Case, solver: &SolveOptions) -> Result<Self> {
        let symbolic = record.query.games.symbolic(&case.point);
        let game = symbolic.game(case)?;
        let (Formulas { wins, tie, rounds, variance, determinant }, never) =
            GameInP { game: &game, draws: symbolic.draws()? }.odds(solver)?;
        let mut named: Vec<_> = game.wins().iter().map(ToString::to_string).zip(wins).collect();
        // Where play may never end, its length has no mean.
        let [rounds, variance] = [Some(rounds), variance].map(|of| of.filter(|_| never.is_none()));
        let others =
            zip(["tie", "never", "rounds", "rounds_variance"], [tie, never, rounds, variance]);
        named.extend(others.filter_map(|(name, formula)| Some((name.into(), formula?))));
        let domain = symbolic.domain(&game, &record.rest_of_the_time())?;
        Ok(Self { point: case.point.clone(), named, determinant, domain })
    }

    /// The formula of a field such as `alice` or `alice_exact`.
    pub fn field(&self, name: &str) -> Option<Formula> {
        let name = name.trim_end_matches("_exact");
        // A game that surely ends has no formula for this.
        let never = (name == "never").then(|| Formula::constant(&RBig::ZERO));
        find(&self.named, name).cloned().or(never)
    }
}

fn find<'a>(named: &'a [(String, Formula)], name: &str) -> Option<&'a Formula> {
    named.iter().find(|(known, _)| known == name).map(|(_, formula)| formula)
}

/// The formula of a parameter, a mean or a variance, if it is defined.
pub fn of_name(record: &Record, name: &Name, solver: &SolveOptions) -> Result<Option<Formula>> {
    let games = &record.query.games;
    let symbolic = games.symbolic(&record.case.point);
    let Name::Summary(summary, quantity) = name else {
        return name.parameter().map_or(Ok(None), |place| symbolic.symbol(place));
    };
    let power = if *summary == Summary::Mean { 1 } else { 2 };
    let scores = record.scores_of(quantity, power)?.filter(|_| !games.vary_in(&quantity.root));
    let Some((focus, degree)) = scores else {
        return Err(Error::invalid(format!(
            "'{}' has no formula here: a quantity must be free of the symbol, and its mean can \
             take rounds up to their square",
            quantity.text
        )));
    };
    let game = symbolic.game(&record.case)?;
    game.check_finite("a formula")?;
    let rows = GameInP { game: &game, draws: symbolic.draws()? }.moments(&focus, degree, solver)?;
    match record.central_moment(&Joint::of_moments(&game, focus, degree, rows), quantity, power) {
        Err(Fault::Failed(error)) => Err(error),
        moment => Ok(moment.ok().and_then(|moment| moment.formula())),
    }
}

/// The formula of an expression in these symbols and the game's numbers.
pub fn of_node(record: &mut Record, node: &Node, symbols: &Symbols) -> Result<Formula> {
    let known = |name: &Name| symbols.iter().find(|(known, _)| std::ptr::eq(*known, name));
    let symbol = |name: &Name| Ok(known(name).map(|(_, formula)| formula.clone()));
    node.formula_up_to(MOST_DEGREE, &symbol, &mut |name, values| record.look_up(name, values))
}

/// The formula of a column that is arithmetic in means and variances.
fn of_column(record: &mut Record, Expression { root, text, .. }: &Expression) -> Result<Formula> {
    let (Query { games, solver, .. }, mut symbols) = (record.query, Vec::new());
    let none = format!("'{text}' is undefined, infinite or irrational, and has no formula");
    for name in root.names().filter(|name| games.varies(name)) {
        symbols.push((name, of_name(record, name, solver)?.ok_or(Error::invalid(&none))?));
    }
    of_node(record, root, &symbols)
}

/// The `chosen` formulas of one game or else all of them, and where they hold.
fn of_game(record: &mut Record, chosen: &[Computed]) -> Result<(FormulaGroup, Domain)> {
    let Query { games, solver, case, .. } = record.query;
    let Solved { named, domain, .. } = Solved::new(record, &record.case, solver)?;
    let mut formulas = if chosen.is_empty() { named.clone() } else { Vec::new() };
    for Computed { column, expression } in chosen {
        let formula = match expression.is_of_row() {
            true => find(&named, &column.name).cloned(),
            false => Some(of_column(record, expression)?),
        };
        formulas.extend(formula.map(|formula| (column.name.clone(), formula)));
    }
    let mut given = vec![games.free_values(&record.case.point)];
    given.extend((case.is_none() && !domain.is_whole()).then(|| domain.to_string()));
    let given = given.iter().filter(|part| !part.is_empty()).join(", ");
    Ok((FormulaGroup { given, domain: domain.rounded(), formulas }, domain))
}

pub fn formulas(mut query: Query, context: &Context) -> Result<Table> {
    let (chosen, others) = formulas_and_other_columns(&mut query)?;
    let is_chosen = |name: &str| chosen.iter().any(|computed| computed.column.name == name);
    let has_draws = query.games.template.ties == [Ties::Draw];
    query.solver.tie |= is_chosen("tie") || chosen.is_empty() && has_draws;
    query.solver.variance |= is_chosen("rounds_variance");
    let sweep = Sweep::new(query, context)?;
    let (query, games) = (&sweep.session.query, &sweep.session.query.games);
    let work = |record: &mut Record| {
        let (group, domain) = of_game(record, &chosen)?;
        Ok((record.values(None, &others, Digits::Double)?.unwrap_or_default(), group, domain))
    };
    let (mut found, mut table) = (Vec::new(), Table::new(headings(&others), Vec::new()));
    if let Some(case) = &query.case {
        found.push(work(&mut sweep.session.record())?);
        let domain = Some(&found[0].2).filter(|_| games.use_the_unknown());
        table.description.preface = words::heading(query, domain.map(Domain::to_string)) + "\n";
        table.description.caption = words::caption(games, Some(case));
        if let Some(domain) = domain.filter(|domain| !domain.is_whole()) {
            add_to_caption(&mut table, format!("The formulas hold for {domain}"));
        }
        table.is_record = true;
    } else {
        table.notes = sweep.for_each(work, |row| found.push(row))?;
        table.description.caption = words::caption_of_constants(games);
    }
    // There is a column for each formula that any game has.
    let all = found.iter().map(|(_, group, _)| &group.formulas);
    let all = all.clone().max_by_key(|named| named.len()).into_iter().chain(all).flatten();
    let names: Vec<_> = all.map(|(name, _)| name.clone()).unique().collect();
    for name in &names {
        let own = chosen.iter().chain(&query.row).find(|own| own.column.name == *name);
        let title = own.map_or(&**name, |own| own.column.title());
        table.columns.push(Column::new(format!("{name}_formula"), title, ColumnType::Formula));
    }
    table.columns.push(Column::new("holds_for", "Holds for", ColumnType::Text));
    for (mut values, group, domain) in found {
        values.extend(names.iter().map(|name| find(&group.formulas, name).cloned().into()));
        values.push(Value::text(domain));
        table.values.push(values);
        table.description.formulas.push(group);
    }
    Ok(table)
}

/// The chosen formulas, which are fields of the row or means, and the columns that come before them.
fn formulas_and_other_columns(query: &mut Query) -> Result<(Vec<Computed>, Vec<Computed>)> {
    let (games, mut chosen) = (&query.games, Vec::new());
    let mut others = match query.case {
        Some(_) => [games.game_columns(), games.field_columns("version")].concat(),
        None => games.parameter_columns(|_| true),
    };
    others.retain(|computed| !games.vary_in(&computed.expression.root));
    for computed in std::mem::take(&mut query.columns) {
        let Computed { column, expression } = &computed;
        match expression.as_name() {
            Some(Name::Row(place, _)) if column.name == expression.text => {
                chosen.push(query.row[place % (query.row.len() / 2)].clone());
            }
            _ if expression.is_of_row() => {
                let message = "`columns`: a formula stands alone, and keeps its name";
                return Err(Error::invalid(message));
            }
            _ if !expression.is_cheap() => chosen.push(computed),
            _ if others.iter().any(|other| other.column.name == column.name) => {}
            _ => others.push(computed),
        }
    }
    Ok((chosen, others))
}
