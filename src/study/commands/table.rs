//! `table`: a row for each game of some ranges.

use std::iter::zip;

use super::{add_to_caption, describe_play};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Outcome, Player, Ties};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::point::{GAMES, PLAYERS, SEED};
use crate::query::{Computed, Name, Parameter, Query, Source};
use crate::study::record::{Record, Session};
use crate::study::rows::{FIRST_GAMES, Grid, MOST_PREVIEWED, RowSource, Sweep, in_order};
use crate::study::words;
use crate::table::ColumnType::{Decimal, Fraction, Mean, Rational, Whole};
use crate::table::{Digits, Note, Role, Rows, Table};

/// What the first games have, which decides the default columns.
#[derive(Default)]
struct Features {
    players: usize,
    /// Whether play may never end or have no mean, and whether a search may stop early.
    are_endless: bool,
    are_open: bool,
    /// Whether a simulation may cut games off.
    may_be_cut: bool,
    are_unsolvable: bool,
}

pub fn start(mut sweep: Sweep) -> Result<Rows> {
    choose_columns(&mut sweep.session.query, &sweep.context)?;
    sweep.session.set_columns(sweep.session.query.columns.clone());
    let query = &sweep.session.query;
    preview(&sweep)?;
    let mut table = Table::new(Vec::new(), Vec::new());
    table.description.caption = words::caption(&query.games, None);
    if query.pivot.is_some() {
        // A grid has no heading for its value, and no columns for the constants.
        table.description.caption = query.columns[0].column.title().into();
        add_to_caption(&mut table, words::caption_of_constants(&query.games));
    }
    if query.expressions().any(|expression| expression.is_sampled()) {
        describe_play(&mut table, query)?;
    }

    in_order(sweep, table)
}

fn choose_columns(query: &mut Query, context: &Context) -> Result<()> {
    let is_exact = query.solver.is_exact();
    if let Some(axes) = &query.pivot {
        if query.columns.is_empty() {
            let name = if is_exact && query.is_for_programs() { "*_exact" } else { "*" };
            query.columns = query.games.event_columns(&[query.games.scope.wins()[0].name()], name);
        } else {
            query.columns.retain(|x| axes.iter().all(|axis| axis.column.name != x.column.name));
        }
        let [Computed { column, .. }] = &mut query.columns[..] else {
            return Err(Error::invalid("`pivot` shows one value; give just one in `columns`"));
        };
        // A grid has one value in each cell.
        if column.role == Role::Twofold {
            column.role = Role::Result;
        }
    } else if query.columns.is_empty() {
        query.columns = usual_columns(query, &features(query, context)?);
    }
    if is_exact && !matches!(query.digits(false), Digits::Asked(_)) {
        show_fractions(query);
    }
    Ok(())
}

/// Every shard must come to the same columns, so this looks at the games of all of them.
fn features(query: &Query, context: &Context) -> Result<Features> {
    let (games, may_be_cut) = (&query.games, query.simulator.max_rounds.is_some());
    let mut features = Features { may_be_cut, ..Features::default() };
    for case in games.cases(context).take(FIRST_GAMES) {
        let case = case?;
        // A coin game has none of these, and its model need not be built.
        match case.coin.is_none().then(|| case.game()) {
            None => {}
            Some(Ok(Game::Custom(game))) => {
                // What is wrong with the rules is told when the game is solved.
                let found = game.probe(context).unwrap_or_default();
                let [are_endless, are_open] = found.map(|is_so| is_so || query.is_for_programs());
                return Ok(Features { are_endless, are_open, may_be_cut: true, ..features });
            }
            Some(Ok(Game::BuiltIn(model))) => {
                features.are_endless |= !model.is_finite();
                features.may_be_cut |= query.is_played && model.default_max_rounds().is_some();
            }
            Some(Err(_)) => features.are_unsolvable = true,
        }
        features.players = features.players.max(games.template.players(&case.point)?);
    }
    if games.ranges.get(PLAYERS).is_some_and(|players| !players.is_constant()) {
        features.players = match games.ranges.greatest(PLAYERS) {
            Some(Number::Small(players @ 1..)) => Player::ALL.len().min(players as usize),
            _ => Player::ALL.len(),
        };
    }
    Ok(features)
}

fn usual_columns(query: &Query, features: &Features) -> Vec<Computed> {
    let (games, solver, is_for_programs) = (&query.games, &query.solver, query.is_for_programs());
    let Features { players, are_endless, are_open, may_be_cut, are_unsolvable } = *features;
    let varying = [GAMES, SEED].into_iter().filter_map(|place| games.ranges.get(place));
    let parameters = games.listed().into_iter().chain(varying.filter(|p| !p.is_constant()));
    let column = |p: &Parameter| games.parameter_column(p.place).with_role(Role::Parameter);
    let mut columns: Vec<_> = parameters.map(column).collect();
    let mut events: Vec<_> = games.scope.wins().into_iter().map(Outcome::name).collect();
    let first = events[0];
    events.truncate(games.template.custom().map_or(players, |_| usize::MAX));
    events.extend(games.template.ties.contains(&Ties::Draw).then_some("tie"));
    // A program gets the same fields for every game, and people are spared a column of ones.
    let is_news = is_for_programs || are_endless || events.len() > 1;
    events.retain(|_| is_news);
    events.extend(are_endless.then_some("never"));
    let (is_exact, is_timed) = (solver.is_exact() && is_for_programs, solver.time_limit.is_some());
    let has_p = games.listed().iter().any(|parameter| parameter.name == "p");
    let (played, once) = (&[if is_news { first } else { "rounds" }][..], &[""][..]);
    for (is_shown, events, names) in [
        (games.template.ties.len() > 1, once, "ties"),
        (true, &events, "*"),
        (true, once, "rounds"),
        (are_endless, once, "rounds_infinite"),
        (are_open, once, "rounds_lower"),
        (is_exact, &events, "*_exact"),
        (is_exact, once, if has_p { "rounds_exact p_exact" } else { "rounds_exact" }),
        // Where an estimate may be far off, a program must be able to tell.
        (is_for_programs && (is_timed || are_endless), &events, "*_lower *_upper"),
        (is_for_programs && is_timed, once, "timed_out"),
        (query.is_played, played, "sim_* sim_*_lower sim_*_upper"),
        (query.is_played && may_be_cut, once, "unfinished"),
        (are_unsolvable && games.scope.parameter("reason").is_none(), once, "reason"),
    ] {
        if is_shown {
            columns.extend(games.event_columns(events, names));
        }
    }
    columns
}

/// Makes expressions fractions. For people the fields are too, unless those have a column already.
fn show_fractions(query: &mut Query) {
    let texts: Vec<_> = query.columns.iter().map(|x| x.expression.text.clone()).collect();
    let is_for_programs = query.is_for_programs();
    for Computed { column, expression } in &mut query.columns {
        let exact_name = format!("{}_exact", expression.text);
        column.kind = match (expression.as_name().and_then(Name::field), column.kind) {
            _ if expression.is_sampled() || expression.as_parameter().is_some() => continue,
            (None, Whole) => Rational,
            (None, Decimal | Mean) if !expression.has_reals() => Fraction,
            (Some(_), _) if is_for_programs || texts.contains(&exact_name) => continue,
            (Some(_), _) if query.games.scope.field(&exact_name).is_some() => Fraction,
            _ => continue,
        };
    }
}

/// Looks the games over for whatever can be refused without solving them.
fn preview(sweep: &Sweep) -> Result<()> {
    let (query, is_certain) = (&sweep.session.query, sweep.costly_filter().is_none());
    let is_exact = |c: &Computed| {
        c.names_a_fraction() || query.solver.is_exact() && c.expression.needs(Source::Solver)
    };
    let needs_fractions =
        is_certain && query.solver.time_limit.is_none() && query.columns.iter().any(is_exact);
    let risky = query.columns.iter().map(|computed| &computed.expression).chain(&query.sort);
    let risky: Vec<_> = risky.filter(|e| is_certain && e.is_cheap() && e.root.may_fail()).collect();
    let (axes, mut grid) = (query.pivot.as_ref().filter(|_| is_certain), Grid::default());
    let is_thorough = needs_fractions || !risky.is_empty() || axes.is_some() || sweep.has_risks();
    sweep.preview(if is_thorough { MOST_PREVIEWED } else { FIRST_GAMES }, |record| {
        if needs_fractions && let Ok(game) = record.case.game() {
            game.check_exact_size()?;
        }
        risky.iter().try_for_each(|expression| record.value(expression).map(drop))?;
        query.is_played.then(|| query.simulator_for(&record.case)).transpose()?;
        let Some(axes) = axes else { return Ok(()) };
        let name = Value::Text(query.games.name(&record.case));
        grid.insert(Grid::place(record, axes)?, name, &sweep.context)
    })
}

impl RowSource for Sweep {
    fn session(&self) -> &Session {
        &self.session
    }

    fn each_row<T: Send>(
        &self,
        more: impl Fn(&mut Record) -> Result<T> + Sync,
        mut take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let (query, filter) = (&self.session.query, self.costly_filter());
        let work = |record: &mut Record| {
            let values = record.values(filter, &query.columns, query.digits(false))?;
            values.map(|values| Ok(((values, more(record)?), notes(record)))).transpose()
        };
        let is_instant = |name: &Name| matches!(name.source(), Source::Game | Source::Sweep);
        let is_quick =
            query.expressions().all(|e| e.names.iter().all(is_instant) && !e.has_reals());
        let mut first_notes = [None, None];
        let notes = self.run(is_quick, work, |found| {
            let Some((row, notes)) = found else { return take(None) };
            zip(&mut first_notes, notes).for_each(|(first, note)| *first = first.take().or(note));
            take(Some(row))
        })?;
        Ok(notes.into_iter().chain(first_notes.into_iter().flatten()).collect())
    }
}

/// Why a row is undefined, and how it falls short. Only the first note of each kind is kept.
fn notes(record: &Record) -> [Option<Note>; 2] {
    let (games, case) = (&record.query.games, &record.case);
    let flaw = case.flaw().map(|flaw| format!("The row is undefined, as {flaw}"));
    let placed = |remark: String| match games.vary() {
        true => format!("for {}, and perhaps later games: {remark}", games.name(case)),
        false => remark,
    };
    [flaw, words::shortfall(record)].map(|remark| remark.map(placed).map(Note::new))
}
