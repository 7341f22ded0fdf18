//! How many rounds the exponentials must cover, and what can become of the games that last longer.
//!
//! The expansion stops at some round T, with a probability P still in play. The steps run from -a
//! to b with the variance σ², and d, θ, N and η are as in `hitting_time`.
//!
//! - **With a finite bound H** on the expected absorption time, P is added to each upper bound, and
//!   P H to that of the mean.
//! - **On an endless line,** a player who drifts down finishes later with a probability of at most
//!   η(T). One with no drift is stopped at the target or L below the start. By Wald's identities,
//!   the second has a probability of at most (d + b)/L, and the mean time is at most (d + b)(L +
//!   a)/σ². With L = σ√t ≥ a, they are still playing after t rounds with a probability of at most
//!   3(d + b)/(σ√t). The product of three such bounds has a finite sum, which bounds the rest of
//!   the mean.
//! - **If every θN is at least 40,** let m(x) be a player's mean length from x, and M that from the
//!   floor. Then 0 ≤ 1 - m(x)/M ≤ e^(-θ distance), as a player who touches the floor needs M more.
//!   The mean W of m/M falls each round by S/M, where S is the probability of still playing, and 0
//!   ≤ S - W ≤ η(T). Hence S(T + t) is within η(T) of S(T) (1 - 1/M)^t. So the players share P in
//!   proportion to 1/M, to within twice the sum of all η(T) and 1/M. M comes from elimination, in
//!   `band`.

use super::band::{self, Excursion};
use super::walker::{CUT_EXPONENT, Domain, Lundberg, Walker};
use crate::solve::problem::Problem;
use crate::solve::problem::absorption::AbsorptionTime;
use crate::solve::walks::all_but_largest;

/// A probability of e to minus this is left open.
const OPEN_EXPONENT: f64 = 40.0;
/// Two players with no drift are followed for this many times the rounds that they typically need.
const TYPICAL_LENGTHS: f64 = 1e14;
/// More are followed until the bounds on the rest of the mean, and of the mean square, are about
/// these proportions of them.
const OPEN_PROPORTIONS: [f64; 2] = [1e-11, 1e-9];
/// Rounds and places up to a few hundred times this fit 127 bits.
pub const MOST_ROUNDS: f64 = 1e33;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tail {
    /// Next to nothing is still in play.
    Spent,
    /// All players are held down at a floor, and each finishes at a tiny steady rate.
    Steady,
    /// All players are on an open line, and none drifts up.
    Endless,
}

/// The least and the most of some quantity.
pub type Span = [f64; 2];

/// What the games that are still in play add.
pub struct Rest {
    pub wins: Vec<Span>,
    /// The most that can end in a tie.
    pub tie: f64,
    pub never: Span,
    /// To the mean length, and to its mean square.
    pub rounds: Span,
    pub squares: Span,
}

const UNKNOWN: Span = [0.0, f64::INFINITY];

impl Tail {
    pub fn of(players: &[&Walker]) -> Self {
        if players.iter().all(|walker| walker.domain == Domain::Open) {
            return Self::Endless;
        }
        let is_steady = players.iter().all(|walker| climb_from_floor(walker) >= OPEN_EXPONENT);
        if is_steady { Self::Steady } else { Self::Spent }
    }

    /// The rounds after which the tail leaves next to nothing open.
    pub fn rounds_needed(self, players: &[&Walker], problem: &Problem) -> f64 {
        let AbsorptionTime { rounds, longest_mean, .. } = problem.absorption();
        let to_sink = |walker: &&Walker| {
            let Lundberg { rate, fading } = walker.lundberg?;
            let exponent = -rate * walker.start as f64;
            (exponent < OPEN_EXPONENT).then(|| (OPEN_EXPONENT - exponent / 2.0) / fading)
        };
        let sinking = players.iter().filter_map(to_sink).fold(0.0, f64::max);
        let level = || players.iter().filter(|walker| walker.lundberg.is_none());
        let typical = level().map(|walker| wandering(walker).powi(2)).fold(0.0, f64::max);
        let count = level().count() as f64;
        // Each player's bound is about four times the truth, and the sum falls as a power of the
        // rounds.
        let for_moment = |order: usize| {
            let ratio = 4f64.powf(count) / OPEN_PROPORTIONS[order - 1];
            ratio.powf(2.0 / (count - 2.0 * order as f64))
        };
        let lengths = match (self, level().count()) {
            (Self::Spent, _) => return 2.0 * rounds + OPEN_EXPONENT * longest_mean,
            (Self::Endless, _) if players.len() == 1 => return 0.0,
            (_, 0 | 1) => 0.0,
            (_, 2) => TYPICAL_LENGTHS,
            (_, 5..) if problem.accuracy.variance => for_moment(2),
            _ => for_moment(1),
        };
        sinking.max((typical * lengths).min(MOST_ROUNDS))
    }

    /// The place down to which a player's band is solved, if it is.
    pub fn bottom(self, walker: &Walker, players: usize) -> Option<f64> {
        match (self, walker.lundberg) {
            (Self::Steady, _) => walker.lowest().map(|floor| floor as f64),
            (Self::Endless, Some(lundberg)) if players == 1 => {
                Some(walker.start as f64 - (CUT_EXPONENT / lundberg.rate).ceil())
            }
            _ => None,
        }
    }
}

/// The logarithm of how hard it is to finish from the floor, or 0 if the drift does not oppose it.
pub fn climb_from_floor(walker: &Walker) -> f64 {
    walker.lundberg.zip(walker.lowest()).map_or(0.0, |(bound, floor)| -bound.rate * floor as f64)
}

/// With no drift, a player is still playing after t rounds with a probability of at most three
/// times this over √t, once t times the variance is past the square of the longest step down.
fn wandering(walker: &Walker) -> f64 {
    1.001 * (walker.up - walker.start) as f64 / walker.variance.sqrt()
}

pub fn spent(players: usize, absorption: &AbsorptionTime, round: f64, [_, most]: Span) -> Rest {
    let mean = absorption.longest_mean_after(round);
    let root = absorption.root_mean_square_after(round);
    Rest {
        wins: vec![[0.0, most]; players],
        tie: most,
        never: [0.0; 2],
        rounds: [0.0, 1.001 * most * mean],
        squares: [0.0, 1.001 * most * (2.0 * round * mean + root * root)],
    }
}

pub fn endless(players: &[&Walker], round: f64, [least, most]: Span) -> Rest {
    let nearness = |own: &Walker| Some(own.lundberg?.nearness(-own.start, round).min(most));
    let late: Vec<_> = players.iter().map(|walker| nearness(walker).unwrap_or(most)).collect();
    let wins = late.iter().map(|&late| [0.0, late]).collect();
    let tie = 1.001 * all_but_largest(&late);
    let never = [least - 1.001 * late.iter().sum::<f64>(), most];

    let has_spread = |own: &Walker| round * own.variance > 2.0 * (own.down as f64).powi(2);
    let level = || players.iter().filter(|own| own.lundberg.is_none() && has_spread(own));
    let playing: f64 = level().map(|walker| 3.0 * wandering(walker) / round.sqrt()).product();
    // The sum of t^power from this round on is at most its first term and the integral.
    let sum = |power: f64| match level().count() as f64 / 2.0 - power - 1.0 {
        spare @ 0.25.. => [0.0, 1.001 * playing * round.powf(power) * (1.0 + round / spare)],
        _ => UNKNOWN,
    };
    Rest { wins, tie, never, rounds: sum(0.0), squares: sum(1.0).map(|end| 3.0 * end) }
}

/// A single player who drifts down, from the start. Below the band's bottom there is little hope.
pub fn alone(walker: &Walker, found: &Excursion) -> Rest {
    let late = walker.lundberg.map_or(1.0, |lundberg| lundberg.nearness(-walker.start, 0.0));
    let [least, most] = [-band::ERROR, band::ERROR].map(|error| found.probability * (1.0 + error));
    let most = most + late * 1.001 * (-CUT_EXPONENT).exp();
    let never = [1.0 - most, 1.0 - least];
    Rest { wins: vec![[least, most]], tie: 0.0, never, rounds: UNKNOWN, squares: UNKNOWN }
}

/// Each player finishes in each round with the probability 1 / M, for their mean length M from the
/// floor, except for the probability `unsettled` that they are about to finish without going back
/// there.
pub fn steady(players: &[&Walker], cycles: &[&Excursion], round: f64, [least, most]: Span) -> Rest {
    let halvings = cycles.iter().map(|cycle| cycle.halvings).min().unwrap_or(0);
    let halved = |times: i64| 0.5f64.powi(times.min(2000) as i32);
    let rate =
        |cycle: &&Excursion| cycle.probability / cycle.rounds * halved(cycle.halvings - halvings);
    let rates: Vec<_> = cycles.iter().map(rate).collect();
    let all: f64 = rates.iter().sum();
    let unsettled = |walker: &&Walker| {
        let Some((bound, floor)) = walker.lundberg.zip(walker.lowest()) else { return 1.0 };
        bound.nearness(-walker.start, round) + Lundberg::lifted(bound.rate, -floor)
    };
    // Two steady players finish together with a probability of at most the sum of the rates.
    let open = 2.0 * (players.iter().map(unsettled).sum::<f64>() + all * halved(halvings));
    let (error, mean) = (10.0 * band::ERROR, 1.0 / all / halved(halvings));
    let proportion = |value: f64, open: f64| {
        [least * value * (1.0 - error) - open, most * value * (1.0 + error) + open]
    };
    // No game goes on for over `players` times the mean on average, and few for 60 times that.
    let (longest, open_for_long) = (60.0 * players.len() as f64 * mean, open + 1e-20);
    Rest {
        wins: rates.iter().map(|rate| proportion(rate / all, open)).collect(),
        tie: open,
        never: [0.0; 2],
        rounds: proportion(mean, open_for_long * longest),
        squares: proportion(2.0 * mean * (mean + round), open_for_long * (round + longest).powi(2)),
    }
}
