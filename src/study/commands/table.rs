//! `table`: a row for each game of some ranges.

use super::odds::shortfall;
use super::pivot::Pivot;
use super::sort::Order;
use crate::any_game::AnyGame;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::model::{Model, Player, Ties};
use crate::study::facts::Facts;
use crate::study::facts::digits::Digits;
use crate::study::facts::field::{Shape, Source};
use crate::study::facts::inquiry::Inquiry;
use crate::study::facts::sweep::{GLANCE, Sweep, THOROUGH};
use crate::study::games::Games;
use crate::study::games::parameter::{GAMES, PLAYERS, SEED};
use crate::study::request::{Key, Note, Request, typed};
use crate::study::table::column::{self, Computed};
use crate::study::table::{Deliver, enough};
use crate::study::table::{Rows, Table};

/// What the first games have, which decides the default columns.
#[derive(Default)]
struct Features {
    players: usize,
    /// Whether play may never end or have no mean, and whether a search may stop early.
    are_endless: bool,
    are_open: bool,
    /// Whether a simulation may cut games off without being told to.
    may_be_cut: bool,
}

pub fn start(request: &Request, context: &Context) -> Result<Rows> {
    let games = Games::many(request)?;
    let mut scope = games.scope.with_fields();
    let chosen = request.read(Key::Columns, |text| Computed::list(text, &games, &mut scope))?;
    let pivot = request.read(Key::Pivot, |text| Pivot::new(text, &games, &scope))?;
    let order = Order::of(request, &scope)?;
    let limit = request.read(Key::Limit, |text| typed::whole_within(text, 1..=u32::MAX.into()))?;
    let mut sweep = Sweep::new(games, &scope, context)?;
    request.check_apart(Key::Pivot, Key::Sort).and(request.check_apart(Key::Pivot, Key::Limit))?;

    let mut columns = match chosen {
        Some(chosen) => chosen,
        None if pivot.is_some() => {
            let is_fraction = sweep.inquiry.solver.is_exact() && sweep.inquiry.reader.is_program();
            let (games, form) = (&sweep.inquiry.games, if is_fraction { "_exact" } else { "" });
            vec![Computed::of_field_in(games, &format!("{}{form}", games.scope.first_outcome()))]
        }
        None => usual_columns(&sweep.inquiry, &features(&sweep)?),
    };
    pivot.as_ref().map(|pivot| pivot.keep_the_value(&mut columns)).transpose()?;
    let digits = sweep.inquiry.reader.digits_in_table(sweep.inquiry.places);
    if sweep.inquiry.solver.is_exact() && !matches!(digits, Digits::Asked(_)) {
        show_fractions(&mut columns, &sweep.inquiry.games, sweep.inquiry.reader.is_program());
    }
    let mut table =
        Table::new(columns.iter().map(|computed| computed.column.clone()).collect(), Vec::new());
    // What places a row is worked out as further columns, which are taken off again.
    columns.extend(order.iter().flat_map(Order::columns).chain(pivot.iter().flat_map(Pivot::axes)));

    let expressions = || columns.iter().map(|computed| &computed.expression);
    sweep.inquiry.provide_for(expressions());
    sweep.inquiry.games.check_all_used(expressions().chain(&sweep.filter))?;
    let count = preview(&sweep, &columns, pivot.as_ref())?;
    let is_sampled = expressions().chain(&sweep.filter).any(|expression| expression.is_sampled());
    table.drawn_seed = sweep.inquiry.drawn_seed.filter(|_| is_sampled);
    table.notes = sweep.inquiry.doubts();
    table.notes.extend(table.drawn_seed.map(Note::of_seed));
    // A grid has no heading for its value, and no columns for the constants.
    let games = &sweep.inquiry.games;
    let grid =
        pivot.as_ref().map(|_| [table.columns[0].title().into(), games.about_constants(true)]);
    let grid = grid
        .map(|[value, rest]| if rest.is_empty() { value } else { format!("{value}, for {rest}") });
    let played = is_sampled.then(|| sweep.inquiry.about_play()).transpose()?;
    let about = [grid.unwrap_or_else(|| games.about(None, true))].into_iter().chain(played);
    table.about = about.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");

    let find = move |deliver: &mut Deliver| find_rows(&sweep, &columns, digits, deliver);
    match (pivot, order, limit) {
        (Some(pivot), ..) => pivot.lay_out(table, context, find).map(Rows::from),
        (_, Some(order), _) => order.arrange(table, limit, context, find).map(Rows::from),
        (.., Some(limit)) => {
            let most = count.unwrap_or(u64::MAX).min(limit as u64);
            Ok(Rows::streamed(table, Some(most), move |deliver| first_rows(limit, find, deliver)))
        }
        _ => Ok(Rows::streamed(table, count, find)),
    }
}

/// Every shard must come to the same columns, so this looks at the games of all of them.
fn features(sweep: &Sweep) -> Result<Features> {
    let Inquiry { games, context, .. } = &sweep.inquiry;
    let mut features = Features::default();
    for case in games.cases(context).take(GLANCE) {
        let case = case?;
        if let AnyGame::Custom(game) = case.any() {
            // What is wrong with the rules is told when the game is solved.
            let [has_trap, is_open] = game.glance(context).unwrap_or_default();
            let is_for_programs = sweep.inquiry.reader.is_program();
            let (are_endless, are_open) = (has_trap || is_for_programs, is_open || is_for_programs);
            return Ok(Features { are_endless, are_open, may_be_cut: true, ..features });
        }
        let model = case.model().filter(|_| case.game.is_none());
        features.players = features.players.max(model.map_or(2, |model| model.players().len()));
        features.are_endless |= model.is_some_and(|model| !model.is_finite());
        features.may_be_cut |=
            is_played(games) && model.and_then(Model::default_max_rounds).is_some();
    }
    if games.ranges.get(PLAYERS).is_some_and(|players| !players.is_constant()) {
        features.players = match games.ranges.greatest(PLAYERS) {
            Some(Number::Small(players @ 1..)) => Player::ALL.len().min(players as usize),
            _ => Player::ALL.len(),
        };
    }
    Ok(features)
}

fn is_played(games: &Games) -> bool {
    [Key::Games, Key::Margin, Key::Seed].into_iter().any(|key| games.request.has(key))
}

fn usual_columns(inquiry: &Inquiry, features: &Features) -> Vec<Computed> {
    let Inquiry { games, solver, reader, .. } = inquiry;
    let varying = [GAMES, SEED].into_iter().filter_map(|place| games.ranges.get(place));
    let parameters = games.listed().into_iter().chain(varying.filter(|p| !p.is_constant()));
    let settings = parameters.map(|parameter| {
        let mut computed = Computed::of_parameter(games, parameter.place);
        computed.column.is_setting = true;
        computed
    });
    let players = Player::ALL[..features.players].iter().map(|player| player.name());
    let outcomes =
        games.rules.own().into_iter().flat_map(|own| own.outcomes()).map(|outcome| outcome.name());
    let chances =
        players.chain(outcomes).chain(games.rules.ties.contains(&Ties::Draw).then_some("tie"));
    let chances = chances.chain(features.are_endless.then_some("never"));
    let mut names: Vec<_> = chances.clone().chain(["rounds"]).map(String::from).collect();
    names.extend(features.are_endless.then(|| "rounds_infinite".into()));
    names.extend(features.are_open.then(|| "rounds_lower".into()));
    if solver.is_exact() && reader.is_program() {
        names.extend(chances.clone().chain(["rounds"]).map(|name| format!("{name}_exact")));
    }
    // Where an estimate may be far off, a program must be able to tell.
    if (solver.is_timed() || features.are_endless) && reader.is_program() {
        names.extend(chances.flat_map(|name| [format!("{name}_lower"), format!("{name}_upper")]));
        names.extend(solver.is_timed().then(|| "timed_out".into()));
    }
    if is_played(games) {
        names.extend(
            ["", "_lower", "_upper"].map(|end| format!("sim_{}{end}", games.scope.first_outcome())),
        );
        let may_be_cut = features.may_be_cut || games.request.has(Key::MaxRounds);
        names.extend(may_be_cut.then(|| "unfinished".into()));
    }
    let ties = (games.rules.ties.len() > 1).then(|| Computed::of_field("ties"));
    settings
        .chain(ties)
        .chain(names.iter().map(|name| Computed::of_field_in(games, name)))
        .collect()
}

/// Makes expressions fractions. For people the odds are too, unless those have a column already.
fn show_fractions(columns: &mut [Computed], games: &Games, is_for_programs: bool) {
    let texts: Vec<_> = columns.iter().map(|computed| computed.expression.text.clone()).collect();
    for Computed { column, expression } in columns {
        let exact_name = format!("{}_exact", expression.text);
        column.shape = match (expression.as_field(), column.shape) {
            _ if expression.is_sampled() || expression.as_parameter().is_some() => continue,
            (None, Shape::Whole) => Shape::Rational,
            (None, Shape::Decimal | Shape::Mean) if !expression.uses.reals => Shape::Fraction,
            (Some(_), _) if is_for_programs || texts.contains(&exact_name) => continue,
            (Some(_), _) if games.scope.field(&exact_name).is_some() => Shape::Fraction,
            _ => continue,
        };
    }
}

/// Looks the games over for whatever can be refused without solving them.
fn preview(sweep: &Sweep, columns: &[Computed], pivot: Option<&Pivot>) -> Result<Option<u64>> {
    let Inquiry { solver, .. } = &sweep.inquiry;
    let is_certain = sweep.costly_filter().is_none();
    let is_exact = |c: &Computed| {
        c.names_a_fraction() || solver.is_exact() && c.expression.needs(Source::Solver)
    };
    let needs_fractions = is_certain && !solver.is_timed() && columns.iter().any(is_exact);
    let risky = columns.iter().map(|computed| &computed.expression);
    let risky: Vec<_> = risky.filter(|e| is_certain && e.is_cheap() && e.uses.risks).collect();
    let mut places = pivot.filter(|_| is_certain).map(|pivot| pivot.trial(&sweep.inquiry.context));
    let is_thorough = needs_fractions || !risky.is_empty() || places.is_some() || sweep.has_risks();
    sweep.preview(if is_thorough { THOROUGH } else { GLANCE }, |facts: &mut Facts| {
        needs_fractions.then(|| facts.case.any().check_exact_size()).transpose()?;
        risky.iter().try_for_each(|expression| facts.value(expression).map(drop))?;
        let is_played = facts.case.point[GAMES].is_some() || facts.case.point[SEED].is_some();
        is_played.then(|| sweep.inquiry.simulator_for(&facts.case)).transpose()?;
        places.as_mut().map_or(Ok(()), |places| places(facts))
    })
}

fn find_rows(
    sweep: &Sweep,
    columns: &[Computed],
    digits: Digits,
    deliver: &mut Deliver,
) -> Result<Vec<Note>> {
    let work = |facts: &mut Facts| {
        let values = column::row(facts, sweep.costly_filter(), columns, digits)?;
        let note = shortfall(facts).map(|shortfall| {
            let game = sweep.inquiry.games.name(&facts.case);
            Note::new(format!("for {game}, and perhaps later games: {shortfall}"))
        });
        Ok(values.map(|values| (values, note)))
    };
    let is_quick = |computed: &Computed| {
        let sources = computed.expression.uses.fields.iter().map(|field| field.source);
        sources.into_iter().all(|source| matches!(source, Source::Game | Source::Place))
            && !computed.expression.uses.reals
    };
    let mut first_shortfall = None;
    let notes = sweep.run(columns.iter().all(is_quick), work, |row| {
        deliver(row.map(|(values, note)| {
            first_shortfall = first_shortfall.take().or(note);
            values
        }))
    })?;
    Ok(notes.into_iter().chain(first_shortfall).collect())
}

/// Stops the finding of rows after `limit` of them.
fn first_rows(
    limit: usize,
    find: impl FnOnce(&mut Deliver) -> Result<Vec<Note>>,
    deliver: &mut Deliver,
) -> Result<Vec<Note>> {
    let mut left = limit;
    let outcome = find(&mut |values| {
        let is_row = values.is_some();
        deliver(values)?;
        left -= usize::from(is_row);
        if left == 0 { Err(enough()) } else { Ok(()) }
    });
    outcome.or_else(|error: Error| if left == 0 { Ok(Vec::new()) } else { Err(error) })
}
