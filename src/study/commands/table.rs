//! `table`: a row for each game of some ranges.

use super::note_the_seed;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Player, Ties};
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::field::Source;
use crate::query::point::{GAMES, PLAYERS, SEED};
use crate::query::{Computed, Name, Query};
use crate::study::record::{Record, Session};
use crate::study::rows::{FIRST_GAMES, Grid, MOST_PREVIEWED, RowSource, Sweep, in_order};
use crate::study::words;
use crate::table::{ColumnType, Digits, Note, Role, Rows, Table};

/// What the first games have, which decides the default columns.
#[derive(Default)]
struct Features {
    players: usize,
    /// Whether play may never end or have no mean, and whether a search may stop early.
    are_endless: bool,
    are_open: bool,
    /// Whether a simulation may cut games off without being told to.
    may_be_cut: bool,
    are_unsolvable: bool,
}

pub fn start(mut query: Query, context: &Context) -> Result<Rows> {
    choose_columns(&mut query, context)?;
    let sweep = Sweep::new(query, context)?;
    let query = &sweep.session.query;
    preview(&sweep)?;
    let mut table = Table::new(
        query.columns.iter().map(|computed| computed.column.clone()).collect(),
        Vec::new(),
    );
    // A grid has no heading for its value, and no columns for the constants.
    table.description.caption = match query.pivot {
        Some(_) => words::sentences([
            table.columns[0].title().into(),
            words::caption_of_constants(&query.games),
        ]),
        None => words::caption(&query.games, None),
    };
    if query.expressions().any(|expression| expression.is_sampled()) {
        note_the_seed(&mut table, query);
        table.description.caption =
            words::sentences([table.description.caption, words::about_play(query)?]);
    }

    let Some(axes) = &query.pivot else { return in_order(sweep, table) };
    let mut grid = Grid::default();
    let insert = |row: Option<(Vec<_>, _)>| {
        row.map_or(Ok(()), |(mut values, place)| grid.insert(place, values.remove(0), context))
    };
    table.notes.extend(sweep.each_row(|record| Grid::place(record, axes), insert)?);
    Ok(grid.fill(table, axes).into())
}

fn choose_columns(query: &mut Query, context: &Context) -> Result<()> {
    let (games, is_exact) = (&query.games, query.solver.is_exact());
    match &query.pivot {
        None if query.columns.is_empty() => {
            query.columns = usual_columns(query, &features(query, context)?)
        }
        None => {}
        Some(_) if query.columns.is_empty() => {
            let form = if is_exact && query.is_for_programs() { "_exact" } else { "" };
            query.columns =
                vec![games.field_column(&format!("{}{form}", games.scope.first_outcome()))];
        }
        Some(axes) => query
            .columns
            .retain(|other| axes.iter().all(|axis| axis.column.name != other.column.name)),
    }
    if query.pivot.is_some() && query.columns.len() != 1 {
        return Err(Error::invalid("`pivot` shows one value; give just one in `columns`"));
    }
    // A grid has one value in each cell.
    if query.pivot.is_some() && query.columns[0].column.role == Role::Twofold {
        query.columns[0].column.role = Role::Result;
    }
    if is_exact && !matches!(query.digits(false), Digits::Asked(_)) {
        show_fractions(query);
    }
    Ok(())
}

/// Every shard must come to the same columns, so this looks at the games of all of them.
fn features(query: &Query, context: &Context) -> Result<Features> {
    let (games, mut features) = (&query.games, Features::default());
    for case in games.cases(context).take(FIRST_GAMES) {
        let case = case?;
        let model = match (case.coin, case.coin.is_none().then(|| case.game())) {
            (_, Some(Ok(Game::Custom(game)))) => {
                // What is wrong with the rules is told when the game is solved.
                let found = game.probe(context).unwrap_or_default();
                let [are_endless, are_open] = found.map(|is_so| is_so || query.is_for_programs());
                return Ok(Features { are_endless, are_open, may_be_cut: true, ..features });
            }
            (Some(_), _) => None,
            (None, _) => case.model(),
        };
        features.players = features.players.max(games.template.players(&case.point)?);
        features.are_unsolvable |= case.flaw().is_some();
        features.are_endless |= model.is_some_and(|model| !model.is_finite());
        features.may_be_cut |=
            query.is_played && model.and_then(Model::default_max_rounds).is_some();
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
    let varying = [GAMES, SEED].into_iter().filter_map(|place| games.ranges.get(place));
    let parameters = games.listed().into_iter().chain(varying.filter(|p| !p.is_constant()));
    let parameters = parameters
        .map(|parameter| games.parameter_column(parameter.place).with_role(Role::Parameter));
    let players = Player::ALL[..features.players].iter().map(|player| player.name());
    let outcomes =
        games.scope.outcomes.iter().flat_map(|all| all.iter()).map(|outcome| outcome.name());
    let events =
        players.chain(outcomes).chain(games.template.ties.contains(&Ties::Draw).then_some("tie"));
    // A program gets the same fields for every game, and people are spared a column of ones.
    let is_news = is_for_programs || features.are_endless || events.clone().count() > 1;
    let events = events.filter(|_| is_news).chain(features.are_endless.then_some("never"));
    let mut names: Vec<String> =
        Vec::from_iter((games.template.ties.len() > 1).then(|| "ties".into()));
    names.extend(events.clone().chain(["rounds"]).map(String::from));
    names.extend(features.are_endless.then(|| "rounds_infinite".into()));
    names.extend(features.are_open.then(|| "rounds_lower".into()));
    if solver.is_exact() && is_for_programs {
        names.extend(events.clone().chain(["rounds"]).map(|name| format!("{name}_exact")));
        let fractional = games.listed().into_iter().filter(|p| p.name == "p");
        names.extend(fractional.map(|parameter| format!("{}_exact", parameter.name)));
    }
    // Where an estimate may be far off, a program must be able to tell.
    if (solver.time_limit.is_some() || features.are_endless) && is_for_programs {
        names.extend(events.flat_map(|name| [format!("{name}_lower"), format!("{name}_upper")]));
        names.extend(solver.time_limit.is_some().then(|| "timed_out".into()));
    }
    if query.is_played {
        names.extend(["", "_lower", "_upper"].map(|end| {
            format!("sim_{}{end}", if is_news { games.scope.first_outcome() } else { "rounds" })
        }));
        names.extend(
            (features.may_be_cut || query.simulator.max_rounds.is_some())
                .then(|| "unfinished".into()),
        );
    }
    names.extend(
        (features.are_unsolvable && games.scope.parameter("reason").is_none())
            .then(|| "reason".into()),
    );
    parameters.chain(names.iter().map(|name| games.field_column(name))).collect()
}

/// Makes expressions fractions. For people the fields are too, unless those have a column already.
fn show_fractions(query: &mut Query) {
    let texts: Vec<_> =
        query.columns.iter().map(|computed| computed.expression.text.clone()).collect();
    let is_for_programs = query.is_for_programs();
    for Computed { column, expression } in &mut query.columns {
        let exact_name = format!("{}_exact", expression.text);
        column.kind = match (expression.as_name().and_then(Name::field), column.kind) {
            _ if expression.is_sampled() || expression.as_parameter().is_some() => continue,
            (None, ColumnType::Whole) => ColumnType::Rational,
            (None, ColumnType::Decimal | ColumnType::Mean) if !expression.has_reals() => {
                ColumnType::Fraction
            }
            (Some(_), _) if is_for_programs || texts.contains(&exact_name) => continue,
            (Some(_), _) if query.games.scope.field(&exact_name).is_some() => ColumnType::Fraction,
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
        grid.insert(
            Grid::place(record, axes)?,
            Value::Text(query.games.name(&record.case)),
            &sweep.context,
        )
    })
}

impl RowSource for Sweep {
    fn session(&self) -> &Session {
        &self.session
    }

    fn context(&self) -> &Context {
        &self.context
    }

    fn each_row<T: Send>(
        &self,
        more: impl Fn(&mut Record) -> Result<T> + Sync,
        mut take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let query = &self.session.query;
        let work = |record: &mut Record| {
            let Some(values) =
                record.values(self.costly_filter(), &query.columns, query.digits(false))?
            else {
                return Ok(None);
            };
            let more = more(record)?;
            let remarks = [
                record.case.flaw().map(|flaw| format!("The row is undefined, as {flaw}")),
                words::shortfall(record),
            ];
            let note = |remark: String| match query.games.vary() {
                true => Note::new(format!(
                    "for {}, and perhaps later games: {remark}",
                    query.games.name(&record.case)
                )),
                false => Note::new(remark),
            };
            Ok(Some(((values, more), remarks.map(|remark| remark.map(note)))))
        };
        let is_instant = |name: &Name| matches!(name.source(), Source::Game | Source::Sweep);
        let is_quick =
            query.expressions().all(|e| e.names.iter().all(is_instant) && !e.has_reals());
        let mut first_notes = [None, None];
        let notes = self.run(is_quick, work, |found| {
            take(found.map(|(row, notes)| {
                first_notes
                    .iter_mut()
                    .zip(notes)
                    .for_each(|(first, note)| *first = first.take().or(note));
                row
            }))
        })?;
        Ok(notes.into_iter().chain(first_notes.into_iter().flatten()).collect())
    }
}
