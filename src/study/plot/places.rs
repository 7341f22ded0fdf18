//! Where games end, and the odds from each position on the way.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{chosen_field, endings_of, measure_of, modulo, page};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Outcome, in_words};
use crate::number::value::Value;
use crate::process::Variable;
use crate::query::Event;
use crate::report::figure::curves::{self, Curve};
use crate::report::figure::heat::{self, Side};
use crate::report::figure::{Figure, Label, Measure, bars};
use crate::solve::LastPosition;
use crate::study::record::Session;
use crate::study::words::Subject;

/// Up to this many last positions get a bar each, under their name.
const MOST_NAMED: usize = 21;
/// A side of a heat map with more totals than this is drawn in blocks, which can still be seen.
const MOST_CELLS: i64 = 130;
const LEAST_SHOWN: f64 = 1e-4;

/// The work is asked whether to stop after this many positions, which take about a millisecond.
const STATES_A_CHECK: usize = 4096;

const NO_NUMBERS: &str = "these positions are no numbers to put on an axis; a table lists them";

/// One number of a position.
struct Coordinate {
    place: usize,
    name: String,
}

impl Coordinate {
    fn all(game: &Game, variables: &[Variable]) -> Vec<Self> {
        let name = |variable: &Variable, place: usize| match (game.model(), variable.kind.entry()) {
            (Some(model), _) => model.players()[place].to_string(),
            (_, Some(_)) => format!("{}[{}]", variable.name, place - variable.places.start),
            _ => variable.name.clone(),
        };
        let places = variables.iter().flat_map(|own| own.places.clone().map(move |k| (own, k)));
        places.map(|(variable, place)| Self { place, name: name(variable, place) }).collect()
    }

    fn measure(&self, game: &Game) -> Measure {
        let chips = game.model().map(|model| format!("'s chips{}", modulo(model)));
        Measure::of(self.name.clone() + &chips.unwrap_or_default()).whole()
    }
}

pub(super) fn endings(session: &Session) -> Result<Figure> {
    let (query, game) = (&session.query, session.query.case().game()?);
    let (mut endings, rest) = game.endings(&query.solver.clone().float())?;
    // Of endlessly many, the far ones would only stretch the axis.
    endings.retain(|ending| rest.is_none() || ending.chance.bounds.value >= LEAST_SHOWN);
    let first = endings.first().ok_or(Error::invalid("no ending is likely enough to be shown"))?;
    let has_labels = game.label(&first.position).is_some();
    let (outcomes, coordinates) = (game.outcomes(), Coordinate::all(game, &game.variables()));
    let positions = || endings.iter().map(|ending| &ending.position);
    for &Coordinate { place, ref name } in coordinates.iter().filter(|_| game.process().is_none()) {
        if positions().any(|at| game.value(at, place) != Ok(Value::Small(at[place]))) {
            let message =
                format!("{name} is not always whole; chart it by itself, with `of={name}`");
            return Err(Error::invalid(message));
        }
    }
    let draw = |across: Measure, place: &dyn Fn(&LastPosition) -> i64| {
        let mut bars = BTreeMap::new();
        for ending in &endings {
            let stack = bars.entry(place(ending)).or_insert_with(|| vec![0.0; outcomes.len()]);
            let layer = outcomes.partition_point(|&outcome| outcome < ending.outcome);
            stack[layer] += ending.chance.bounds.value;
        }
        let bars = bars.into_iter().collect();
        bars::draw(page(query, &[]), across, &endings_of(&outcomes), bars, Vec::new())
    };
    let all: Vec<_> = positions().dedup().cloned().collect();
    let named = game.model().and_then(all_winning).or((all.len() <= MOST_NAMED).then_some(all));
    match (named, game.model(), &coordinates[..]) {
        (Some(named), ..) if coordinates.len() != 1 || has_labels => {
            let title =
                format!("last position ({})", coordinates.iter().map(|c| &c.name).join(", "));
            let name =
                |at: &Vec<_>| game.label(at).map_or(Label::signed(in_words(at)), Label::from);
            let across = Measure { names: named.iter().map(name).collect(), ..Measure::of(title) };
            draw(across, &|ending| named.partition_point(|other| *other < ending.position) as i64)
        }
        (_, Some(model), _) => {
            let whose =
                ["", "the other player's ", "the runner-up's "][(coordinates.len() - 1).min(2)];
            draw(Measure::of(format!("{whose}last chips{}", modulo(model))).whole(), &best_other)
        }
        _ if has_labels || coordinates.is_empty() => Err(Error::invalid(NO_NUMBERS)),
        (.., [only]) => {
            draw(Measure::of(format!("last {}", only.name)).whole(), &|ending| ending.position[0])
        }
        (.., [_, _]) => {
            let cells =
                endings.iter().map(|end| (&end.position[..], end.chance.bounds.value, None));
            heat_map(session, &coordinates, Measure::of("chance").probability(), cells)
        }
        _ => Err(Error::invalid(format!(
            "there are too many last positions to chart them whole; say which number to chart, as \
             in `of={}`",
            coordinates[0].name
        ))),
    }
}

/// The most chips of any player but the winner, or those of a lone player.
fn best_other(LastPosition { position, outcome, .. }: &LastPosition) -> i64 {
    let winner = if let Outcome::Win(player) = outcome { player.index() } else { 0 };
    let others = position.iter().enumerate().filter(|(player, _)| *player != winner);
    others.map(|(_, &chips)| chips).max().unwrap_or(position[0])
}

/// Every winning position of a small game of multiples, so that those that never occur are seen.
fn all_winning(model: &Model) -> Option<Vec<Vec<i64>>> {
    let [alice, bob] = &model.tracks[..] else { return None };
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
        let steps = starts.map(|start| (start as f64 + middle, start.to_string())).collect();
        Side { measure, steps }
    }
}

pub(super) fn positions(session: &Session) -> Result<Figure> {
    let (query, game) = (&session.query, session.query.case().game()?);
    let field = chosen_field(query, &["rounds", "visits"], &session.context)?;
    let win = game.wins().into_iter().find_position(|win| win.name() == field);
    let table = game.positions(&query.solver.clone().float())?;
    let coordinates = Coordinate::all(game, &game.state_variables());
    if game.label(table.position(0)).is_some() || coordinates.is_empty() {
        return Err(Error::invalid(NO_NUMBERS));
    }
    if win.is_none() && table.rounds(0).bounds.lower.is_infinite() {
        let message = "play may never end, so these are infinite; choose an outcome in `columns`";
        return Err(Error::invalid(message));
    }
    let is_visits = win.is_none() && field == "visits";
    let measure = match win {
        Some((_, win)) => measure_of(&Subject::Event(Event::Win(win))),
        None => Measure::of(if is_visits { "expected visits" } else { "mean rounds to go" }),
    };
    let visits = |state| table.visits(state).bounds.value;
    let value = |state| match win {
        Some((place, _)) => table.wins(state)[place].bounds.value,
        None if is_visits => visits(state),
        None => table.rounds(state).bounds.value,
    };
    if let [only] = &coordinates[..] {
        let states = (0..table.states()).sorted_by_key(|&state| table.position(state)[only.place]);
        let points = states.map(|state| (table.position(state)[only.place] as f64, value(state)));
        let curve = Curve { points: points.collect(), ..Curve::default() };
        return curves::draw(page(query, &[]), [only.measure(game), measure], &[curve]);
    }
    let cell = |state| (table.position(state), value(state), (!is_visits).then(|| visits(state)));
    heat_map(session, &coordinates, measure, (0..table.states()).map(cell))
}

/// A map over the first two coordinates of some positions, each with a value and perhaps its visits.
/// In a cell that holds several positions, the values are averaged by visits, or else added up.
fn heat_map<'a>(
    Session { query, context, .. }: &Session,
    coordinates: &[Coordinate],
    measure: Measure,
    values: impl Iterator<Item = (&'a [i64], f64, Option<f64>)>,
) -> Result<Figure> {
    let (game, mut page, mut all) = (query.case().game()?, page(query, &[]), Vec::new());
    for (state, (position, value, visits)) in values.enumerate() {
        all.push(([0, 1].map(|k| position[coordinates[k].place]), value, visits));
        (state % STATES_A_CHECK == 0).then(|| context.check()).transpose()?;
    }
    let steps = [0, 1].map(|k| Steps::over(all.iter().map(move |(position, ..)| position[k])));
    let (mut sums, is_averaged) = (BTreeMap::<_, (f64, f64)>::new(), all[0].2.is_some());
    for (position, value, visits) in all {
        let cell = [0, 1].map(|k| ((position[k] - steps[k].least) / steps[k].size) as usize);
        let (sum, weight) = (sums.entry(cell).or_default(), visits.map_or(1.0, |x| x.max(1e-150)));
        *sum = (sum.0 + weight * value, sum.1 + weight);
    }
    let how = if is_averaged { "averaged by visits" } else { "added up" };
    if steps.iter().any(|steps| steps.is_coarse) {
        page.remark(format!("{how} over blocks of {}×{} totals", steps[0].size, steps[1].size));
    } else if coordinates.len() > 2 {
        let rest = game.model().map_or("the rest of the position", |_| "the other players' chips");
        page.remark(format!("{how} over {rest}"));
    }
    let sides = [0, 1].map(|k| steps[k].side(coordinates[k].measure(game)));
    let value = |(cell, (sum, weight))| (cell, if is_averaged { sum / weight } else { sum });
    heat::draw(page, sides, measure, sums.into_iter().map(value).collect())
}
