//! Where independent players end, and their odds from each position, with no joint chain.
//!
//! The probability of a position in a round is the product of each player's own probability of
//! their place. So each entry of a list is a sum over the rounds of such products, and nothing is
//! subtracted.
//! Time: the rows times the rounds. Memory: the rows, and each player's places times the rounds.
//!
//! Each player's probabilities are followed in double-doubles. Their products are added in doubles
//! 256 at a time on eight lanes, and those sums in double-doubles. So an entry is within 56 unit
//! roundoffs of itself. Where there is no last round, what is left in play is multiplied by the
//! bound on the expected absorption time, and added on both sides.

use std::ops::Range;

use fearless_simd::dispatch;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Model, Ties, Track};
use crate::solve::accuracy::Detail;
use crate::solve::choose::{Budget, Candidate, Cost, Preference, gave_up};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING, UNDERFLOW};
use crate::solve::numeric::krylov::sum_of;
use crate::solve::problem::{Problem, faces_of};
use crate::solve::refusal::too_many_rows;

/// Where there is no last round, this much may be left of a probability, and of a mean.
const LEFT_OPEN: f64 = 1e-24;
/// Products are added up in doubles this many at a time, on this many lanes.
const TERMS_A_SUM: usize = 256;
const LANES: usize = 8;
/// The relative error of an entry: the sums on a lane and across them, two roundings for each of
/// six players, and a few to spare for the work in double-doubles.
pub const RELATIVE: f64 = (TERMS_A_SUM / LANES + LANES + 16) as f64 * ROUNDING;
const MOST_ROWS: usize = 10_000_000;
/// Measured times for a place and a face in a round, for a row of a column, and for each of its
/// rounds.
const SECONDS_A_MOVE: f64 = 1.5e-8;
const SECONDS_AN_ENTRY: f64 = 4e-8;
const SECONDS_A_TERM: f64 = 2e-10;

/// Positions in order of the chips, one after another, with some numbers for each.
pub struct List {
    pub positions: Vec<i64>,
    pub columns: Vec<Vec<f64>>,
    /// The error of each number, besides `RELATIVE`.
    pub absolute: f64,
}

/// One player, followed round by round.
#[derive(Clone)]
struct Player<'a> {
    track: &'a Track,
    faces: Vec<(i64, DoubleDouble)>,
    /// The places that a round can land on, and what is known of each.
    places: Range<i64>,
    histories: Vec<History>,
}

/// What becomes of a player at one place, with an entry for each round.
#[derive(Clone, Default)]
struct History {
    /// The probability of landing there, where that counts for the list, and whether they can at all.
    landing: Vec<f64>,
    possible: FixedBitSet,
    /// From there, the probabilities of playing before a round and after it, and of finishing in it.
    before: Vec<f64>,
    after: Vec<f64>,
    finishing: Vec<f64>,
}

#[derive(Clone)]
struct Lister<'a> {
    problem: &'a Problem<'a>,
    players: Vec<Player<'a>>,
    /// Whether it lists the positions on which a game can end, or else those in play.
    lists_endings: bool,
    context: Context,
}

type Answer<T> = fn(&Model, List) -> T;

/// The candidate that makes its `answer` from a list, if the players are independent.
///
/// An ending comes with its probability. A position in play comes with each player's probability of
/// winning from there, the mean and the visits.
pub fn candidate<'a, T: 'a>(problem: &'a Problem, answer: Answer<T>) -> Option<Candidate<'a, T>> {
    let (model, count) = (problem.model, problem.model.players().len());
    (model.draws.len() == count && problem.absorption().longest_mean.is_finite()).then_some(())?;
    let players = (0..count).map(|player| Player::new(model, player)).collect::<Option<_>>()?;
    let lists_endings = problem.accuracy.detail == Detail::LastPositions;
    let lister = Lister { problem, players, lists_endings, context: Context::default() };
    let cost = lister.cost();
    Some(cost.candidate(move |budget| Ok(answer(model, lister.clone().list(budget)?))))
}

impl<'a> Player<'a> {
    fn new(model: &'a Model, player: usize) -> Option<Self> {
        let (draw, track) = (model.draw_of(player), &model.tracks[player]);
        let (least, most) = draw.extremes(player);
        let fall = || Some(track.land(model.lowest[player]?, least.min(0)));
        let start = track.modulus.map_or_else(fall, |_| Some(0))?;
        let end = track.modulus.unwrap_or_else(|| track.highest() + most.max(0) + 1);
        Some(Self {
            track,
            faces: faces_of(draw, player),
            places: start..end,
            histories: Vec::new(),
        })
    }

    fn len(&self) -> usize {
        (self.places.end - self.places.start) as usize
    }

    fn index(&self, place: i64) -> usize {
        (place.max(self.places.start) - self.places.start) as usize
    }

    fn has_finished(&self, index: usize) -> bool {
        self.track.has_finished(self.places.start + index as i64)
    }

    /// Where each step leads from a place in play, with its probability. A fall below all places
    /// comes only once some other player has surely finished.
    fn moves(&self, index: usize) -> impl Iterator<Item = (usize, DoubleDouble)> {
        let place = (self.places.start + index as i64).min(self.track.highest());
        self.faces.iter().map(move |&(step, p)| (self.index(self.track.land(place, step)), p))
    }
}

impl Lister<'_> {
    fn seconds_a_round(&self) -> f64 {
        let moves = |player: &Player| player.len() as f64 * (player.faces.len() + 2) as f64;
        SECONDS_A_MOVE * self.players.iter().map(moves).sum::<f64>()
    }

    fn cost(&self) -> Cost {
        let (Problem { model, accuracy, positions, .. }, players) = (self.problem, &self.players);
        let (last_round, count) = (model.most_rounds(), players.len() as f64);
        let rounds = last_round.map_or(3.0 * self.problem.absorption().rounds, |last| last as f64);
        let places = players.iter().map(|player| player.len() as f64);
        let end = |player: &Player| player.places.end.min(player.track.highest() + 1);
        let in_play =
            |own: &Player| (end(own) - own.places.start - i64::from(!accuracy.is_race)) as f64;
        let endings =
            places.clone().product::<f64>() - players.iter().map(in_play).product::<f64>();
        let (rows, columns, tables, bytes_a_row) = match self.lists_endings {
            true => (endings.min(MOST_ROWS as f64), 1.0, 1.0, 200.0),
            false => (*positions, count + 2.0, 4.0, 24.0 * (count + 1.0)),
        };
        let seconds = rounds * self.seconds_a_round() * f64::min(tables, 2.0)
            + rows * columns * (SECONDS_AN_ENTRY + SECONDS_A_TERM * rounds);
        let bytes = rows * bytes_a_row + 16.0 * tables * places.sum::<f64>() * rounds;
        let keeps_digits = last_round.is_some() && seconds <= accuracy.seconds_for_digits;
        let cost = Cost::new(Method::Front, "", (seconds, bytes));
        cost.preferred_if(keeps_digits, Preference::AllDigits)
    }

    fn list(mut self, budget: Budget) -> Result<List> {
        self.context = budget.context.clone();
        let rounds = (budget.allowance / self.seconds_a_round()) as usize;
        let mut absolute = self.forward(rounds)?;
        let (mut positions, mut columns) = (Vec::new(), Vec::new());
        let every_round = (0..self.players[0].histories[0].landing.len()).collect();
        self.complete(&mut Vec::new(), &every_round, &mut positions)?;
        if !self.lists_endings {
            absolute = absolute.max(self.backward(rounds)?);
            let ties = self.problem.model.ties;
            for winner in 0..self.players.len() {
                columns.push(self.sums(&positions, |player, history| match ties {
                    _ if player == winner => &history.finishing,
                    Ties::First if player > winner => &history.before,
                    Ties::Last if player < winner => &history.before,
                    _ => &history.after,
                })?);
            }
            columns.push(self.sums(&positions, |_, history| &history.before)?);
        }
        columns.push(self.sums(&positions, |_, history| &history.landing)?);
        Ok(List { positions, columns, absolute })
    }

    /// A bound on what is missing of a probability or a mean, when this much is still in play.
    fn left_open(&self, in_play: f64) -> f64 {
        1.001 * in_play * self.problem.absorption().longest_mean.max(1.0) + UNDERFLOW
    }

    /// Whether the rounds so far will do, for a game whose probabilities are within their bounds.
    fn is_spent(&self, rounds: usize, in_play: f64) -> bool {
        match self.problem.model.most_rounds() {
            Some(most) => rounds as u64 >= most || in_play == 0.0,
            None => self.left_open(in_play) <= LEFT_OPEN,
        }
    }

    /// Notes the landings until next to nothing is in play, and no new position can come up. Gives
    /// what is left open.
    fn forward(&mut self, most_rounds: usize) -> Result<f64> {
        let mut masses: Vec<_> = self.players.iter().map(|own| vec![None; own.len()]).collect();
        for (player, masses) in self.players.iter_mut().zip(&mut masses) {
            player.histories = vec![History::default(); player.len()];
            masses[player.index(player.track.start)] = Some(DoubleDouble::ONE);
        }
        let (mut seen, mut has_repeated) = (FxHashSet::default(), false);
        for round in 0..most_rounds {
            let (mut in_play, mut is_over) = (1.0, false);
            for (player, masses) in self.players.iter_mut().zip(&mut masses) {
                for (index, mass) in masses.iter_mut().enumerate() {
                    let plays_on = round == 0 || !player.has_finished(index);
                    let landed =
                        mass.filter(|_| if self.lists_endings { round > 0 } else { plays_on });
                    let History { landing, possible, .. } = &mut player.histories[index];
                    landing.push(landed.map_or(0.0, |mass| mass.high));
                    possible.grow(round + 1);
                    possible.set(round, landed.is_some());
                    *mass = mass.filter(|_| plays_on);
                }
                in_play *= masses.iter().flatten().copied().sum::<DoubleDouble>().high;
                is_over |= masses.iter().all(Option::is_none);
            }
            let held = masses.iter().flatten().positions(Option::is_some);
            has_repeated = has_repeated || !seen.insert(held.collect::<FixedBitSet>());
            if is_over || has_repeated && self.is_spent(round, in_play) {
                return Ok(self.left_open(in_play));
            }
            for (player, masses) in self.players.iter().zip(&mut masses) {
                let before = std::mem::replace(masses, vec![None; player.len()]);
                for (index, mass) in before.into_iter().enumerate() {
                    let Some(mass) = mass else { continue };
                    for (to, p) in player.moves(index) {
                        *masses[to].get_or_insert_default() += mass * p;
                    }
                }
            }
            self.context.check()?;
        }
        Err(gave_up())
    }

    /// The same for how play goes on from each place.
    fn backward(&mut self, most_rounds: usize) -> Result<f64> {
        // For each place, the probability of playing on after the latest round, and of finishing in it.
        let at_first = [DoubleDouble::ONE, DoubleDouble::ZERO];
        let mut latest: Vec<_> = self.players.iter().map(|own| vec![at_first; own.len()]).collect();
        for round in 1..most_rounds {
            let mut in_play = 1.0;
            let on_finishing = [DoubleDouble::ZERO, f64::from(round == 1).into()];
            for (player, latest) in self.players.iter_mut().zip(&mut latest) {
                let from = |index| {
                    player.moves(index).fold([DoubleDouble::ZERO; 2], |sums, (to, p)| {
                        let there = if player.has_finished(to) { on_finishing } else { latest[to] };
                        [0, 1].map(|k| sums[k] + p * there[k])
                    })
                };
                let next: Vec<_> = (0..player.len()).map(from).collect();
                for (index, history) in player.histories.iter_mut().enumerate() {
                    history.before.push(latest[index][0].high);
                    history.after.push(next[index][0].high);
                    history.finishing.push(next[index][1].high);
                }
                let reached = player.histories.iter().filter(|own| !own.possible.is_clear());
                in_play *= reached.map(|own| own.after[round - 1]).fold(0.0, f64::max);
                *latest = next;
            }
            if self.is_spent(round, in_play) {
                // No game outlasts the last round, though a place that play cannot reach might.
                let has_last_round = self.problem.model.most_rounds().is_some();
                return Ok(self.left_open(if has_last_round { 0.0 } else { in_play }));
            }
            self.context.check()?;
        }
        Err(gave_up())
    }

    /// Adds to `all` the wanted positions on which the players can land together. The first players
    /// have been placed, and `when` has the rounds in which they can be there.
    fn complete(
        &self,
        placed: &mut Vec<i64>,
        when: &FixedBitSet,
        all: &mut Vec<i64>,
    ) -> Result<()> {
        let Player { places, histories, .. } = &self.players[placed.len()];
        let places = places.clone().zip(histories);
        for (place, history) in places.filter(|(_, own)| !own.possible.is_disjoint(when)) {
            placed.push(place);
            if placed.len() < self.players.len() {
                self.complete(placed, &(&history.possible & when), all)?;
            } else if !self.lists_endings || self.problem.model.finishers(placed).0 != 0 {
                all.extend_from_slice(placed);
            }
            placed.pop();
        }
        let fits = all.len() <= MOST_ROWS * self.players.len();
        if fits { self.context.check() } else { Err(too_many_rows()) }
    }

    /// For each position, the sum over the rounds of the product of a factor from each player.
    fn sums(
        &self,
        positions: &[i64],
        pick: impl Fn(usize, &History) -> &[f64],
    ) -> Result<Vec<f64>> {
        let (players, last) = (&self.players, self.players.len() - 1);
        let of = |k: usize, row: &[i64]| pick(k, &players[k].histories[players[k].index(row[k])]);
        let positions: Vec<_> = positions.chunks(players.len()).collect();
        let (mut sums, mut shared) = (Vec::with_capacity(positions.len()), Vec::new());
        for rows in positions.chunk_by(|x, y| x[..last] == y[..last]) {
            shared.clear();
            shared.resize(of(last, rows[0]).len(), 1.0);
            for player in 0..last {
                shared.iter_mut().zip(of(player, rows[0])).for_each(|(shared, own)| *shared *= own);
            }
            let first = shared.iter().position(|&product| product > 0.0).unwrap_or(0);
            let end = shared.iter().rposition(|&product| product > 0.0).map_or(0, |last| last + 1);
            for row in rows {
                let (shared, own) = (&shared[first..end], &of(last, row)[first..end]);
                sums.push(dispatch!(crate::simd::level(), _ => dot(shared, own)));
            }
            self.context.check()?;
        }
        Ok(sums)
    }
}

#[inline(always)]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut total = DoubleDouble::ZERO;
    for (x, y) in x.chunks(TERMS_A_SUM).zip(y.chunks(TERMS_A_SUM)) {
        total += sum_of(x, y, |x, y| x * y).into();
    }
    total.high
}
