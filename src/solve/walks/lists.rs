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
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Model, Ties, Track};
use crate::solve::choose::{Budget, Cost, Preference};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING, UNDERFLOW};
use crate::solve::numeric::krylov::sum_of;
use crate::solve::problem::{Problem, probabilities_of};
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

/// For each of a player's places, a number for each round.
type Table = Vec<Vec<f64>>;

/// One player, followed round by round.
struct PlayerChain<'a> {
    track: &'a Track,
    faces: Vec<(i64, DoubleDouble)>,
    /// The places that a round can land on.
    places: Range<i64>,
}

/// Each player's probability of landing on each place in each round, and whether they can at all.
struct Marginals {
    probabilities: Vec<Table>,
    possible: Vec<Vec<FixedBitSet>>,
    left_open: f64,
}

fn chains(model: &Model) -> Option<Vec<PlayerChain<'_>>> {
    let chain = |(player, track)| {
        let (draw, track): (_, &Track) = (model.draw_of(player), track);
        let (least, most) = draw.extremes(player);
        let places = match track.modulus {
            Some(modulus) => 0..modulus,
            None => {
                track.land(model.lowest(player)?, least.min(0))..track.highest() + most.max(0) + 1
            }
        };
        let faces = draw.steps_of(player).zip(probabilities_of(draw)).collect();
        Some(PlayerChain { track, faces, places })
    };
    (model.draws().len() == model.players().len()).then_some(())?;
    model.tracks().iter().enumerate().map(chain).collect()
}

fn seconds_a_round(chains: &[PlayerChain]) -> f64 {
    let moves = |chain: &PlayerChain| chain.len() as f64 * (chain.faces.len() + 2) as f64;
    SECONDS_A_MOVE * chains.iter().map(moves).sum::<f64>()
}

/// The cost for the endings, or else for the positions, if the players are independent.
pub fn cost(problem: &Problem, of_endings: bool) -> Option<Cost> {
    let (model, absorption) = (problem.model, problem.absorption());
    let chains = chains(model).filter(|_| absorption.longest_mean.is_finite())?;
    let rounds = model.most_rounds().map_or(3.0 * absorption.rounds, |rounds| rounds as f64);
    let all: f64 = chains.iter().map(|chain| chain.len() as f64).product();
    let in_play = chains
        .iter()
        .map(|chain| chain.places.end.min(chain.track.highest() + 1) - chain.places.start);
    let in_play: f64 =
        in_play.map(|count| (count - i64::from(!problem.accuracy.is_race)) as f64).product();
    let (rows, columns, tables, bytes_a_row) = match of_endings {
        true => ((all - in_play).min(MOST_ROWS as f64), 1.0, 1.0, 200.0),
        false => {
            (problem.positions, chains.len() as f64 + 2.0, 4.0, 24.0 * (chains.len() + 1) as f64)
        }
    };
    let seconds = rounds * seconds_a_round(&chains) * f64::min(tables, 2.0)
        + rows * columns * (SECONDS_AN_ENTRY + SECONDS_A_TERM * rounds);
    let places: f64 = chains.iter().map(|chain| chain.len() as f64).sum();
    let bytes = rows * bytes_a_row + 16.0 * tables * places * rounds;
    let cost = Cost::new(Method::Front, "", (seconds, bytes));
    let keeps_digits =
        model.most_rounds().is_some() && seconds <= problem.accuracy.seconds_for_digits;
    Some(cost.preferred_if(keeps_digits, Preference::AllDigits))
}

/// The positions on which a game can end, and the probability of each.
pub fn endings(problem: &Problem, budget: Budget) -> Result<Option<List>> {
    let chains = chains(problem.model).expect("the quote has checked");
    let Some(mut marginals) = Marginals::of(problem, &chains, budget)? else { return Ok(None) };
    marginals.keep(&chains, |_, round| round > 0);
    let is_over = |position: &[i64]| problem.model.finishers(position).0 != 0;
    let positions = marginals.together(&chains, &is_over, budget.context)?;
    let probabilities =
        sums(&chains, &positions, marginals.probabilities.iter().collect(), budget.context)?;
    Ok(Some(List { positions, columns: vec![probabilities], absolute: marginals.left_open }))
}

/// The positions in play, with each player's probability of winning from there, the mean and the
/// visits.
pub fn positions(problem: &Problem, budget: Budget) -> Result<Option<List>> {
    let chains = chains(problem.model).expect("the quote has checked");
    let Some(mut marginals) = Marginals::of(problem, &chains, budget)? else { return Ok(None) };
    marginals.keep(&chains, |has_finished, round| round == 0 || !has_finished);
    let positions = marginals.together(&chains, &|_| true, budget.context)?;
    let Some((survival, left_open)) = survival(problem, &chains, &marginals, budget)? else {
        return Ok(None);
    };
    let wins = |player: usize| {
        let of_other = |other: usize| match problem.model.ties() {
            _ if other == player => &survival[other].finishing,
            Ties::First if other > player => &survival[other].before,
            Ties::Last if other < player => &survival[other].before,
            _ => &survival[other].after,
        };
        (0..chains.len()).map(of_other).collect()
    };
    let others = [
        survival.iter().map(|own| &own.before).collect(),
        marginals.probabilities.iter().collect(),
    ];
    let columns = (0..chains.len()).map(wins).chain(others);
    let columns = columns
        .map(|tables| sums(&chains, &positions, tables, budget.context))
        .collect::<Result<_>>()?;
    Ok(Some(List { positions, columns, absolute: left_open.max(marginals.left_open) }))
}

impl PlayerChain<'_> {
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

/// A bound on what is missing of a probability or a mean, when this much is still in play.
fn left_open(problem: &Problem, in_play: f64) -> f64 {
    1.001 * in_play * problem.absorption().longest_mean.max(1.0) + UNDERFLOW
}

/// Whether the rounds so far will do, for a game whose probabilities are within their bounds.
fn is_spent(problem: &Problem, rounds: usize, in_play: f64) -> bool {
    match problem.model.most_rounds() {
        Some(most) if rounds as u64 >= most => true,
        Some(_) => in_play == 0.0,
        None => left_open(problem, in_play) <= LEFT_OPEN,
    }
}

impl Marginals {
    /// Plays on until next to nothing is in play, and no new position can come up.
    fn of(problem: &Problem, chains: &[PlayerChain], budget: Budget) -> Result<Option<Self>> {
        let at_start = |chain: &PlayerChain| {
            let mut masses = vec![None; chain.len()];
            masses[chain.index(chain.track.start)] = Some(DoubleDouble::ONE);
            masses
        };
        let mut masses: Vec<Vec<Option<DoubleDouble>>> = chains.iter().map(at_start).collect();
        let mut probabilities: Vec<Table> =
            chains.iter().map(|chain| vec![Vec::new(); chain.len()]).collect();
        let mut possible: Vec<_> =
            chains.iter().map(|chain| vec![FixedBitSet::new(); chain.len()]).collect();
        let (mut seen, mut has_repeated) = (FxHashSet::default(), false);
        for round in 0..(budget.allowance / seconds_a_round(chains)) as usize {
            for (player, chain) in chains.iter().enumerate() {
                for (index, mass) in masses[player].iter_mut().enumerate() {
                    probabilities[player][index].push(mass.map_or(0.0, |mass| mass.high));
                    possible[player][index].grow(round + 1);
                    possible[player][index].set(round, mass.is_some());
                    *mass = mass.filter(|_| round == 0 || !chain.has_finished(index));
                }
            }
            let total = |own: &Vec<Option<DoubleDouble>>| {
                own.iter().flatten().copied().sum::<DoubleDouble>().high
            };
            let in_play = masses.iter().map(total).product();
            let is_over = masses.iter().any(|own| own.iter().all(Option::is_none));
            let held =
                masses.iter().flatten().zip(0..).filter_map(|(mass, index)| mass.and(Some(index)));
            has_repeated = has_repeated || !seen.insert(held.collect::<FixedBitSet>());
            if is_over || has_repeated && is_spent(problem, round, in_play) {
                let left_open = left_open(problem, in_play);
                return Ok(Some(Self { probabilities, possible, left_open }));
            }
            for (chain, masses) in chains.iter().zip(&mut masses) {
                let before = std::mem::replace(masses, vec![None; chain.len()]);
                for (index, mass) in before.into_iter().enumerate() {
                    let Some(mass) = mass else { continue };
                    for (to, p) in chain.moves(index) {
                        *masses[to].get_or_insert_default() += mass * p;
                    }
                }
            }
            budget.context.check()?;
        }
        Ok(None)
    }

    /// Keeps the landings that `counts`, which hears whether the place finishes, and the round.
    fn keep(&mut self, chains: &[PlayerChain], counts: fn(bool, usize) -> bool) {
        for (player, chain) in chains.iter().enumerate() {
            for (index, probabilities) in self.probabilities[player].iter_mut().enumerate() {
                let has_finished = chain.has_finished(index);
                for round in (0..probabilities.len()).filter(|&round| !counts(has_finished, round))
                {
                    probabilities[round] = 0.0;
                    self.possible[player][index].remove(round);
                }
            }
        }
    }

    /// The wanted positions on which all players can land in one round.
    fn together(
        &self,
        chains: &[PlayerChain],
        is_wanted: &dyn Fn(&[i64]) -> bool,
        context: &Context,
    ) -> Result<Vec<i64>> {
        let (mut positions, mut position) = (Vec::new(), vec![0; chains.len()]);
        let mut every_round = FixedBitSet::with_capacity(self.possible[0][0].len());
        every_round.insert_range(..);
        // Each player but the last is chosen here, with the rounds that all choices so far share.
        let (mut waiting, last) = (vec![(0, 0, every_round)], chains.len() - 1);
        while let Some((chosen, place, rounds)) = waiting.pop() {
            position[chosen.max(1) - 1] = place;
            let places = chains[chosen].places.clone().zip(&self.possible[chosen]);
            let places = places.filter(|(_, own)| !own.is_disjoint(&rounds));
            if chosen < last {
                let next: Vec<_> =
                    places.map(|(place, own)| (chosen + 1, place, own & &rounds)).collect();
                waiting.extend(next.into_iter().rev());
                context.check()?;
                continue;
            }
            for (place, _) in places {
                position[last] = place;
                if is_wanted(&position) {
                    positions.extend_from_slice(&position);
                }
            }
            if positions.len() > MOST_ROWS * chains.len() {
                return Err(too_many_rows());
            }
        }
        Ok(positions)
    }
}

/// From each place, a player's probabilities of playing before each later round and after it, and
/// of finishing in it.
struct Survival {
    before: Table,
    after: Table,
    finishing: Table,
}

fn survival(
    problem: &Problem,
    chains: &[PlayerChain],
    marginals: &Marginals,
    budget: Budget,
) -> Result<Option<(Vec<Survival>, f64)>> {
    let empty = |chain: &PlayerChain| vec![Vec::new(); chain.len()];
    let mut all: Vec<_> = chains
        .iter()
        .map(|r| Survival { before: empty(r), after: empty(r), finishing: empty(r) })
        .collect();
    // For each place, the probability of playing on after the latest round, and of finishing in it.
    let at_first = [DoubleDouble::ONE, DoubleDouble::ZERO];
    let mut latest: Vec<_> = chains.iter().map(|chain| vec![at_first; chain.len()]).collect();
    for round in 1..(budget.allowance / seconds_a_round(chains)) as usize {
        let mut in_play = 1.0;
        for (player, chain) in chains.iter().enumerate() {
            let (latest, own) = (&mut latest[player], &mut all[player]);
            let on_finishing = [DoubleDouble::ZERO, f64::from(round == 1).into()];
            let from = |index| {
                chain.moves(index).fold([DoubleDouble::ZERO; 2], |sums, (to, p)| {
                    let there = if chain.has_finished(to) { on_finishing } else { latest[to] };
                    [0, 1].map(|k| sums[k] + p * there[k])
                })
            };
            let next: Vec<_> = (0..chain.len()).map(from).collect();
            for (index, [playing, finishing]) in next.iter().enumerate() {
                own.before[index].push(latest[index][0].high);
                own.after[index].push(playing.high);
                own.finishing[index].push(finishing.high);
            }
            let places = next.iter().zip(&marginals.possible[player]);
            let reached = places.filter(|(_, rounds)| !rounds.is_clear());
            in_play *= reached.map(|([playing, _], _)| playing.high).fold(0.0, f64::max);
            *latest = next;
        }
        if is_spent(problem, round, in_play) {
            // No game outlasts the last round, though a place that play cannot reach might.
            let in_play = if problem.model.most_rounds().is_some() { 0.0 } else { in_play };
            return Ok(Some((all, left_open(problem, in_play))));
        }
        budget.context.check()?;
    }
    Ok(None)
}

/// For each position, the sum over the rounds of the product of the players' entries.
fn sums(
    chains: &[PlayerChain],
    positions: &[i64],
    tables: Vec<&Table>,
    context: &Context,
) -> Result<Vec<f64>> {
    let (last, rounds) = (chains.len() - 1, tables[0][0].len());
    let (mut sums, mut shared) =
        (Vec::with_capacity(positions.len() / chains.len()), vec![0.0; rounds]);
    let positions: Vec<_> = positions.chunks(chains.len()).collect();
    for rows in positions.chunk_by(|x, y| x[..last] == y[..last]) {
        let entries =
            |player: usize, row: &[i64]| &tables[player][chains[player].index(row[player])];
        shared.fill(1.0);
        for player in 0..last {
            let own = entries(player, rows[0]);
            shared.iter_mut().zip(own).for_each(|(shared, own)| *shared *= own);
        }
        let first = shared.iter().position(|&product| product > 0.0).unwrap_or(0);
        let used =
            first..shared.iter().rposition(|&product| product > 0.0).map_or(0, |round| round + 1);
        for row in rows {
            let (shared, own) = (&shared[used.clone()], &entries(last, row)[used.clone()]);
            sums.push(dispatch!(crate::simd::level(), _ => dot(shared, own)));
        }
        context.check()?;
    }
    Ok(sums)
}

#[inline(always)]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut total = DoubleDouble::ZERO;
    for (x, y) in x.chunks(TERMS_A_SUM).zip(y.chunks(TERMS_A_SUM)) {
        total += sum_of(x, y, |x, y| x * y).into();
    }
    total.high
}
