//! Where games end, and the odds from each position on the way.

use std::collections::BTreeMap;

use super::{chosen_field, endings_of, measure_of, title};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Outcome, in_words};
use crate::number::value::Value;
use crate::process::Variable;
use crate::query::Event;
use crate::report::figure::bars::{Bars, Places};
use crate::report::figure::curves::{Curve, Curves};
use crate::report::figure::heat::{HeatMap, Side};
use crate::report::figure::{Figure, Label, Measure};
use crate::solve::LastPosition;
use crate::study::record::Session;

/// Up to this many last positions get a bar each, under their name.
const MOST_NAMED: usize = 21;
/// A side of a heat map with more totals than this is drawn in blocks, which can still be seen.
const MOST_CELLS: i64 = 130;
const LEAST_SHOWN: f64 = 1e-4;

/// The work is asked whether to stop after this many positions, which take about a millisecond.
const STATES_A_CHECK: usize = 4096;

/// An axis for somebody's chips.
fn chips(model: &Model, whose: &str) -> Measure {
    let wraps = model.tracks()[0].modulus.is_some();
    Measure::of(&format!("{whose} chips{}", if wraps { " modulo the target" } else { "" })).whole()
}

/// Each number of some variables: its place in a position, its name, and an axis for it.
fn numbers_of(game: &Game, variables: &[Variable]) -> Vec<(usize, String, Measure)> {
    let number = |variable: &Variable, place: usize| match (game.model(), variable.kind.entry()) {
        (Some(model), _) => (
            place,
            model.players()[place].to_string(),
            chips(model, &format!("{}'s", model.players()[place])),
        ),
        (None, entry) => {
            let name = variable.name.clone()
                + &entry
                    .map(|_| format!("[{}]", place - variable.places.start))
                    .unwrap_or_default();
            (place, name.clone(), Measure::of(&name).whole())
        }
    };
    variables
        .iter()
        .flat_map(|variable| variable.places.clone().map(move |place| number(variable, place)))
        .collect()
}

/// Refuses a game whose positions are no numbers to put on an axis.
fn check_numbered(game: &Game, position: &[i64], numbers: usize) -> Result<()> {
    if game.label(position).is_some() || numbers == 0 {
        return Err(Error::invalid(
            "these positions are no numbers to put on an axis; a table lists them",
        ));
    }
    Ok(())
}

pub(super) fn endings(session: &Session) -> Result<Figure> {
    let (query, game) = (&session.query, session.query.case().game()?);
    let (mut endings, rest) = game.endings(&query.solver.clone().float())?;
    // Of endlessly many, the far ones would only stretch the axis.
    endings.retain(|ending| rest.is_none() || ending.chance.bounds.value >= LEAST_SHOWN);
    let first = &endings
        .first()
        .ok_or_else(|| Error::invalid("no ending is likely enough to be shown"))?
        .position;
    let (outcomes, mut numbers) = (game.outcomes(), numbers_of(game, &game.variables()));
    let is_whole = |ending: &LastPosition, place| {
        game.value(&ending.position, place) == Ok(Value::Small(ending.position[place]))
    };
    if let Some((_, name, _)) = numbers.iter().find(|number| {
        game.process().is_none() && !endings.iter().all(|ending| is_whole(ending, number.0))
    }) {
        return Err(Error::invalid(format!(
            "{name} is not always whole; chart it by itself, with `of={name}`"
        )));
    }
    let mut all: Vec<_> = endings.iter().map(|ending| ending.position.clone()).collect();
    all.dedup();
    let named = game.model().and_then(all_winning).or((all.len() <= MOST_NAMED).then_some(all));
    let named = named.filter(|_| numbers.len() != 1 || game.label(first).is_some());
    let each = |place: &dyn Fn(&LastPosition) -> Result<i64>| {
        endings.iter().map(place).collect::<Result<Vec<_>>>()
    };
    let (places, along) = match (named, game.model()) {
        (Some(named), _) => {
            let names: Vec<_> = numbers.into_iter().map(|(_, name, _)| name).collect();
            let name = |position: &Vec<i64>| {
                game.label(position)
                    .map_or_else(|| Label::expression(&in_words(position)), Label::plain)
            };
            let places = Places::Names(
                Label::plain(format!("last position ({})", names.join(", "))),
                named.iter().map(name).collect(),
            );
            (
                places,
                each(&|ending| Ok(named.partition_point(|other| *other < ending.position) as i64))?,
            )
        }
        (_, Some(model)) => {
            let best_other = |LastPosition { position, outcome, .. }: &LastPosition| {
                let winner = if let Outcome::Win(player) = outcome { player.index() } else { 0 };
                let others = position.iter().enumerate().filter(|(player, _)| *player != winner);
                Ok(others.map(|(_, &chips)| chips).max().unwrap_or(position[0]))
            };
            let whose = ["last", "the other player's last", "the runner-up's last"];
            (Places::Numbers(chips(model, whose[(numbers.len() - 1).min(2)])), each(&best_other)?)
        }
        _ => match check_numbered(game, first, numbers.len()).map(|()| numbers.len())? {
            1 => (
                Places::Numbers(Measure::of(&format!("last {}", numbers[0].1)).whole()),
                each(&|ending| Ok(ending.position[0]))?,
            ),
            2 => {
                let cells = endings.iter().map(|ending| {
                    ([0, 1].map(|k| ending.position[k]), ending.chance.bounds.value, None)
                });
                return heat_map(
                    session,
                    [0, 1].map(|_| numbers.remove(0).2),
                    Measure::of("chance").probability(),
                    cells,
                    None,
                );
            }
            _ => {
                return Err(Error::invalid(format!(
                    "there are too many last positions to chart them whole; say which number to \
                     chart, as in `of={}`",
                    numbers[0].1
                )));
            }
        },
    };
    let mut bars = BTreeMap::new();
    for (ending, place) in endings.iter().zip(along) {
        let stack = outcomes.partition_point(|&outcome| outcome < ending.outcome);
        bars.entry(place).or_insert_with(|| vec![0.0; outcomes.len()])[stack] +=
            ending.chance.bounds.value;
    }
    let bars: Vec<_> = bars.into_iter().collect();
    let span = if let Places::Names(_, names) = &places {
        (0, names.len() as i64 - 1)
    } else {
        (bars[0].0, bars[bars.len() - 1].0)
    };
    let (samples, samples_name, remarks) = Default::default();
    let (title, outcomes) = (title(query, &[]), endings_of(&outcomes));
    Bars { title, places, span, outcomes, bars, samples, samples_name, remarks }
        .draw(&query.options.figure)
}

/// Every winning position of a small game of multiples, so that those that never occur are seen.
fn all_winning(model: &Model) -> Option<Vec<Vec<i64>>> {
    let [alice, bob] = model.tracks() else { return None };
    let (m, n) = alice.modulus.zip(bob.modulus).filter(|(m, n)| m + n - 1 <= MOST_NAMED as i64)?;
    let all = (0..m).flat_map(|x| (0..n).map(move |y| vec![x, y]));
    Some(all.filter(|position| model.outcome(model.finishers(position)).is_some()).collect())
}

/// The totals of one player, from the least in equal steps.
struct Steps {
    least: i64,
    size: i64,
    count: usize,
    /// Whether a step holds several totals that can occur.
    is_coarse: bool,
}

impl Steps {
    fn over(totals: impl Iterator<Item = i64> + Clone) -> Self {
        let (least, most) = (totals.clone().min().unwrap_or(0), totals.clone().max().unwrap_or(0));
        let unit = totals.fold(0, |unit, total| num_integer::gcd(unit, total - least)).max(1);
        let size = unit * ((most - least) / unit / MOST_CELLS + 1);
        Self { least, size, count: ((most - least) / size + 1) as usize, is_coarse: size > unit }
    }

    fn side(&self, measure: Measure) -> Side {
        let middle = if self.is_coarse { (self.size - 1) as f64 / 2.0 } else { 0.0 };
        let starts = (0..self.count as i64).map(|k| self.least + k * self.size);
        Side {
            measure,
            steps: starts.map(|start| (start as f64 + middle, start.to_string())).collect(),
        }
    }
}

pub(super) fn positions(session: &Session) -> Result<Figure> {
    let (query, game) = (&session.query, session.query.case().game()?);
    let (place, field) = chosen_field(query, &["rounds", "visits"], &session.context)?;
    let (table, win) =
        (game.positions(&query.solver.clone().float())?, game.wins().get(place).copied());
    let numbers = numbers_of(game, &game.state_variables());
    check_numbered(game, table.position(0), numbers.len())?;
    if win.is_none() && table.rounds(0).bounds.lower.is_infinite() {
        return Err(Error::invalid(
            "play may never end, so these are infinite; choose an outcome in `columns`",
        ));
    }
    let (is_visits, visits) =
        (win.is_none() && field == "visits", |state| table.visits(state).bounds.value);
    let (measure, value): (_, &dyn Fn(usize) -> f64) = match win {
        Some(win) => {
            (measure_of(Some(Event::Win(win))), &|state| table.wins(state)[place].bounds.value)
        }
        None if is_visits => (Measure::of("expected visits"), &visits),
        None => (Measure::of("mean rounds to go"), &|state| table.rounds(state).bounds.value),
    };
    let (places, mut axes): (Vec<_>, Vec<_>) =
        numbers.into_iter().map(|(place, _, axis)| (place, axis)).unzip();
    if axes.len() == 1 {
        let mut points: Vec<_> = (0..table.states())
            .map(|state| (table.position(state)[places[0]] as f64, value(state)))
            .collect();
        points.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (x, curves) = (axes.remove(0), vec![Curve { points, ..Curve::default() }]);
        return Curves {
            title: title(query, &[]),
            x,
            y: measure,
            curves,
            samples_name: Label::default(),
        }
        .draw(&query.options.figure);
    }
    let rest = (axes.len() > 2).then_some(if game.model().is_none() {
        "the rest of the position"
    } else {
        "the other players' chips"
    });
    let cells = (0..table.states()).map(|state| {
        (
            [0, 1].map(|k| table.position(state)[places[k]]),
            value(state),
            (!is_visits).then(|| visits(state)),
        )
    });
    heat_map(session, [0, 1].map(|_| axes.remove(0)), measure, cells, rest)
}

/// A map over two numbers of some positions, each with a value and perhaps its visits. In
/// a cell that holds several positions, the values are averaged by visits, or else added up.
fn heat_map(
    Session { query, context, .. }: &Session,
    axes: [Measure; 2],
    measure: Measure,
    values: impl Iterator<Item = ([i64; 2], f64, Option<f64>)>,
    rest: Option<&str>,
) -> Result<Figure> {
    let mut all = Vec::new();
    for (state, (position, value, visits)) in values.enumerate() {
        all.push((position, value, visits));
        (state % STATES_A_CHECK == 0).then(|| context.check()).transpose()?;
    }
    let steps = [0, 1].map(|k| Steps::over(all.iter().map(move |(position, ..)| position[k])));
    let (mut sums, is_averaged) = (BTreeMap::<_, (f64, f64)>::new(), all[0].2.is_some());
    for (position, value, visits) in all {
        let weight = visits.map_or(1.0, |visits| visits.max(1e-150));
        let sum = sums
            .entry([0, 1].map(|k| ((position[k] - steps[k].least) / steps[k].size) as usize))
            .or_default();
        *sum = (sum.0 + weight * value, sum.1 + weight);
    }
    let blocks = steps
        .iter()
        .any(|steps| steps.is_coarse)
        .then(|| format!("blocks of {}×{} totals", steps[0].size, steps[1].size));
    let how = if is_averaged { "averaged by visits" } else { "added up" };
    let [across, up] = axes;
    let map = HeatMap {
        title: title(query, &[]),
        sides: [steps[0].side(across), steps[1].side(up)],
        measure,
        cells: sums
            .into_iter()
            .map(|(cell, (sum, weight))| (cell, if is_averaged { sum / weight } else { sum }))
            .collect(),
        remarks: blocks
            .as_deref()
            .or(rest)
            .map(|over| Label::plain(format!("{how} over {over}")))
            .into_iter()
            .collect(),
    };
    map.draw(&query.options.figure)
}
