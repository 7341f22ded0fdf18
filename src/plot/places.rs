//! Where games end, and the odds from each position on the way.

use std::collections::BTreeMap;

use super::{Job, endings_of, measure_of};
use crate::any_game::AnyGame;
use crate::error::{Error, Result};
use crate::model::{Model, Outcome, in_words};
use crate::report::figure::bars::{Bars, Places};
use crate::report::figure::curves::{Curve, Curves};
use crate::report::figure::heat::{HeatMap, Side};
use crate::report::figure::{Figure, Label, Measure};
use crate::solve::SolveOptions;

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

/// The name of each number in a position, and an axis for it.
fn numbers_of(game: &AnyGame) -> Vec<(String, Measure)> {
    match game {
        AnyGame::BuiltIn(model) => model
            .players()
            .iter()
            .map(|p| (p.to_string(), chips(model, &format!("{p}'s"))))
            .collect(),
        AnyGame::Custom(game) => {
            game.names().iter().map(|name| (name.clone(), Measure::of(name).whole())).collect()
        }
    }
}

/// Refuses a game whose positions are no numbers to put on an axis.
fn check_numbered(game: &AnyGame, position: &[i64]) -> Result<()> {
    if game.label(position).is_some() || numbers_of(game).is_empty() {
        return Err(Error::invalid(
            "these positions are no numbers to put on an axis; a table lists them",
        ));
    }
    Ok(())
}

pub(super) fn endings(job: &Job) -> Result<Figure> {
    let game = job.request.any_game()?;
    let (mut endings, rest) =
        game.endings(&SolveOptions::default().float().context(job.context.clone()))?;
    // Of endlessly many, the far ones would only stretch the axis.
    endings.retain(|ending| rest.is_none() || ending.chance.bounds.value >= LEAST_SHOWN);
    let (outcomes, numbers) = (game.outcomes(), numbers_of(&game));
    let first =
        endings.first().ok_or_else(|| Error::invalid("no ending is likely enough to be shown"))?;
    let mut all: Vec<_> = endings.iter().map(|ending| ending.position.clone()).collect();
    all.dedup();
    let named = game.model().and_then(all_winning).or((all.len() <= MOST_NAMED).then_some(all));
    let named = named.filter(|_| numbers.len() != 1 || game.label(&first.position).is_some());
    named.is_none().then(|| check_numbered(&game, &first.position)).transpose()?;
    let mut bars = BTreeMap::new();
    for ending in &endings {
        let winner = if let Outcome::Win(player) = ending.outcome { player.index() } else { 0 };
        let others = ending
            .position
            .iter()
            .enumerate()
            .filter(|(player, _)| *player != winner && game.model().is_some());
        let best_other = others.map(|(_, &chips)| chips).max().unwrap_or(ending.position[0]);
        let bar = bars.entry(named.as_ref().map_or(best_other, |named| {
            named.partition_point(|other| *other < ending.position) as i64
        }));
        let stack = outcomes.partition_point(|&outcome| outcome < ending.outcome);
        bar.or_insert_with(|| vec![0.0; outcomes.len()])[stack] += ending.chance.bounds.value;
    }
    let ends = bars.keys().next().zip(bars.keys().next_back()).map_or((0, 0), |(&x, &y)| (x, y));
    let span = named.as_ref().map_or(ends, |named| (0, named.len() as i64 - 1));
    let places = if let Some(named) = named {
        let names: Vec<_> = numbers.into_iter().map(|(name, _)| name).collect();
        let name = |position: &[i64]| {
            game.label(position)
                .map_or_else(|| Label::expression(&in_words(position)), Label::plain)
        };
        let title = Label::plain(format!("last position ({})", names.join(", ")));
        Places::Names(title, named.iter().map(|position| name(position)).collect())
    } else if let Some(model) = game.model() {
        let whose = ["last", "the other player's last", "the runner-up's last"];
        Places::Numbers(chips(model, whose[(numbers.len() - 1).min(2)]))
    } else {
        Places::Numbers(Measure::of(&format!("last {}", numbers[0].0)).whole())
    };
    let bars: Vec<_> = bars.into_iter().collect();
    let (samples, samples_name, remarks) = Default::default();
    let (title, outcomes) = (job.title(&[])?, endings_of(&outcomes));
    Bars { title, places, span, outcomes, bars, samples, samples_name, remarks }.draw(&job.look)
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

pub(super) fn positions(job: &Job) -> Result<Figure> {
    let game = job.request.any_game()?;
    let (place, field) = job.field(&game, &["rounds", "visits"])?;
    let table = game.positions(&SolveOptions::default().float().context(job.context.clone()))?;
    check_numbered(&game, table.position(0))?;
    if place >= game.wins().len() && table.rounds(0).bounds.lower.is_infinite() {
        return Err(Error::invalid(
            "play may never end, so these are infinite; choose an outcome in `columns`",
        ));
    }
    let mut axes: Vec<_> = numbers_of(&game).into_iter().map(|(_, axis)| axis).collect();
    let value = |state| match field {
        "rounds" => table.rounds(state).bounds.value,
        "visits" => table.visits(state).bounds.value,
        _ => table.wins(state)[place].bounds.value,
    };
    let (title, mut measure) = (job.title(&[])?, measure_of(job, field).unwrap_or_default());
    if field == "rounds" {
        measure = Measure::of("mean rounds to go");
    }
    let totals = |player: usize| {
        (0..table.states()).map({
            let table = &table;
            move |k| table.position(k)[player]
        })
    };
    if axes.len() == 1 {
        let mut points: Vec<_> = totals(0).enumerate().map(|(k, x)| (x as f64, value(k))).collect();
        points.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (x, curves) = (axes.remove(0), vec![Curve { points, ..Curve::default() }]);
        return Curves { title, x, y: measure, curves, samples_name: Label::default() }
            .draw(&job.look);
    }

    // A cell may hold several positions. Their visits add up, and weigh their other values.
    let steps = [0, 1].map(|player| Steps::over(totals(player)));
    let mut sums = BTreeMap::<_, (f64, f64)>::new();
    for state in 0..table.states() {
        let cell =
            [0, 1].map(|k| ((table.position(state)[k] - steps[k].least) / steps[k].size) as usize);
        let weight =
            if field == "visits" { 1.0 } else { table.visits(state).bounds.value.max(1e-150) };
        let sum = sums.entry(cell).or_default();
        *sum = (sum.0 + weight * value(state), sum.1 + weight);
        (state % STATES_A_CHECK == 0).then(|| job.context.check()).transpose()?;
    }
    let cell = |(cell, (sum, weight))| (cell, if field == "visits" { sum } else { sum / weight });
    let over = match (steps.iter().any(|steps| steps.is_coarse), axes.len() == 2) {
        (false, true) => None,
        (false, false) if game.model().is_none() => Some("the rest of the position".to_owned()),
        (false, false) => Some("the other players' chips".to_owned()),
        (true, _) => Some(format!("blocks of {}×{} totals", steps[0].size, steps[1].size)),
    };
    let how = if field == "visits" { "added up" } else { "averaged by visits" };
    let map = HeatMap {
        title,
        sides: [0, 1].map(|k| steps[k].side(axes.remove(0))),
        measure,
        cells: sums.into_iter().map(cell).collect(),
        remarks: over.map(|over| Label::plain(format!("{how} over {over}"))).into_iter().collect(),
    };
    map.draw(&job.look)
}
