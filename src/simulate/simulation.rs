//! What a simulation counted, and what follows from the counts.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::counts::Counts;
use super::interval::Confidence;
use super::lanes::quota;
use super::run::Run;
use crate::model::Outcome;
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;

/// The games in which something happened.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// Their number.
    pub games: u64,
    /// Their proportion of all games, with its Wilson interval. The upper end allows that any
    /// unfinished game might have been one of them.
    pub share: Estimate,
}

/// What [`Game::simulate`](crate::Game::simulate) counted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The number of games, the unfinished ones included.
    pub games: u64,
    /// The seed that repeats this run.
    pub seed: u64,
    /// The confidence of each interval.
    pub confidence: Fraction,
    /// Each player's wins.
    pub wins: Vec<Count>,
    /// The games in whose last round several players finished, under any tie rule. Rules of
    /// your own have no such count.
    pub tie: Option<Count>,
    /// The games that were cut off.
    pub unfinished: u64,
    /// The rounds after which a game was cut off, if there was such a limit.
    pub max_rounds: Option<u64>,
    /// The rounds that were played, in all games together.
    pub total_rounds: u128,
    /// The mean length with its normal interval. It needs `rounds_sd`, a length whose true mean and
    /// variance are finite, and a sample that varies and is large enough for its skewness.
    pub rounds: Option<Estimate>,
    /// The lengths' standard deviation, if there are two games or more and all of them ended.
    pub rounds_sd: Option<f64>,
    lengths: Option<BTreeMap<(u64, Outcome), u64>>,
    /// As in [`Counts`].
    pub(crate) endings: FxHashMap<Box<[i64]>, u64>,
    pub(crate) intervals: Confidence,
}

/// The skewness of the lengths, from the lanes' totals. Those are independent, so their cumulants
/// add up as the games' do, and no kernel has to sum cubes.
fn skewness(counts: &Counts, games: u64) -> f64 {
    let (mut squares, mut cubes) = (0.0, 0.0);
    for (lane, &rounds) in counts.lane_rounds.iter().enumerate() {
        let excess = IBig::from(rounds) * games - IBig::from(counts.rounds) * quota(games, lane);
        let excess = excess.to_f64().value();
        (squares, cubes) = (squares + excess * excess, cubes + excess * excess * excess);
    }
    cubes / squares * (games as f64 / squares).sqrt()
}

impl Simulation {
    /// `has_variance` is false if the length is known to have no finite variance.
    pub(super) fn new(outcomes: &[Outcome], has_variance: bool, run: Run, counts: Counts) -> Self {
        let Run { games, seed, confidence, max_rounds, .. } = run;
        let Counts { unfinished, rounds: total_rounds, .. } = counts;
        let count =
            |count| Count { games: count, share: confidence.proportion(count, unfinished, games) };
        let rounds_sd = (games > 1 && unfinished == 0).then(|| {
            let scatter = IBig::from(counts.squares) * games - IBig::from(total_rounds).pow(2);
            RBig::from_parts(scatter, UBig::from(games) * (games - 1)).to_f64().value().sqrt()
        });
        let rounds = rounds_sd.filter(|_| has_variance).and_then(|sd| {
            let mean = total_rounds as f64 / games as f64;
            let interval = confidence.mean(mean, sd, skewness(&counts, games), games as f64)?;
            Some(Estimate { lower: interval.lower.max(1.0), ..interval })
        });
        let outcome = |winner: Option<usize>| winner.map_or(Outcome::Draw, |p| outcomes[p]);
        let length = |((round, winner), games)| ((round, outcome(winner)), games);
        Self {
            games,
            seed,
            confidence: confidence.level.clone(),
            wins: counts.wins.into_iter().map(count).collect(),
            tie: counts.ties.map(count),
            unfinished,
            max_rounds,
            total_rounds,
            rounds,
            rounds_sd,
            lengths: run.lengths.then(|| counts.lengths.into_iter().map(length).collect()),
            endings: counts.endings,
            intervals: confidence,
        }
    }

    /// The mean length of the games, if all of them ended.
    pub fn mean_rounds(&self) -> Option<f64> {
        (self.unfinished == 0).then(|| self.total_rounds as f64 / self.games as f64)
    }

    /// The games that ended in just this round and this way, if lengths were
    /// [asked for](crate::SimulateOptions::with_lengths).
    pub fn ended_in(&self, round: u64, outcome: Outcome) -> Option<Count> {
        let games = self.lengths.as_ref()?.get(&(round, outcome)).copied().unwrap_or(0);
        let is_seen = self.max_rounds.is_none_or(|max_rounds| round <= max_rounds);
        let undecided = if is_seen { 0 } else { self.unfinished };
        Some(Count { games, share: self.intervals.proportion(games, undecided, self.games) })
    }

    /// The proportion that so many games are of all, with its interval.
    pub(crate) fn proportion_of(&self, games: u64) -> Estimate {
        self.intervals.proportion(games, 0, self.games)
    }

    /// The length of the longest game that ended, if lengths were asked for.
    pub fn longest(&self) -> Option<u64> {
        self.lengths.as_ref()?.last_key_value().map(|(&(round, _), _)| round)
    }
}
