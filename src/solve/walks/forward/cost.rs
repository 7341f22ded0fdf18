//! A model of forward propagation's time, in seconds. It chooses between rounds and k-step
//! convolutions, and between forward propagation and other methods, so that no choice depends on a
//! clock. The constants are measured.

use std::f64::consts::PI;

use super::binomial::{RAREST, reach};
use super::{Kernel, Style};
use crate::model::{Finish, Walk};
use crate::number::arithmetic::gcd;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING, Real};
use crate::solve::problem::Problem;
use crate::solve::problem::absorption::Moments;
use crate::solve::walks::all_but_largest;
use crate::solve::walks::convolution::{SHORTEST_RUN, Tap, taps};

const A_ROUND: f64 = 2e-8;
const A_CELL: f64 = 1.3e-10;
const A_ROUND_LOOKED_OVER: f64 = 3e-9;
const A_PRODUCT: f64 = 4.5e-11;
const A_HIT_AND_TAP: f64 = 2e-10;
const A_PAIR_OF_HITS: f64 = 1.2e-9;
const A_K_STEP_AND_CELL: f64 = 2e-9;

const A_DIE_ROUND: f64 = 6e-8;
/// One product and sum of a die's convolution, in doubles and in double-doubles.
const A_TAP_AND_CELL: [f64; 2] = [1.2e-10, 7e-10];
/// A winning cell, and one set of independent players who finish together.
const A_WIN: f64 = 4e-9;

/// The modelled time between two checks of the context.
pub const BETWEEN_CHECKS: f64 = 0.01;
/// Standard deviations that a trimmed window spans, averaged over a run, and that a squared
/// distribution does.
const WINDOW_DEVIATIONS: f64 = 10.0;
const POWER_DEVIATIONS: f64 = 25.0;
/// Past this many plain rounds in doubles, rounding can spoil the sixth digit of the mean.
const MOST_PLAIN_ROUNDS: f64 = 3e9;

/// The binomial factors for a k-step convolution this long take about 12 MB.
pub const LONGEST_K_STEP: u64 = 1 << 18;
/// A narrower window is advanced faster round by round.
pub const NARROWEST_FOR_K_STEP: usize = 256;

pub fn of_rounds(rounds: f64, width: f64) -> f64 {
    rounds * (A_ROUND + A_CELL * width)
}

pub fn of_k_step(rounds: f64, width: f64, taps: f64, hits: f64) -> f64 {
    let on_hits = hits * (A_HIT_AND_TAP * taps + A_PAIR_OF_HITS * hits / 2.0);
    A_ROUND_LOOKED_OVER * rounds + (A_PRODUCT * taps + A_K_STEP_AND_CELL) * width + on_hits
}

/// Whether the hits so far would make a longer k-step convolution dearer by the round.
///
/// The convolution grows as the root of the length, and the pairs as its square.
#[inline(always)]
pub fn k_step_is_full(width: f64, taps: f64, hits: f64) -> bool {
    hits * (A_HIT_AND_TAP * taps + A_PAIR_OF_HITS * hits) > A_PRODUCT * taps * width
}

pub fn of_products<M: Real>(products: f64) -> f64 {
    products * A_TAP_AND_CELL[usize::from(M::ROUNDING < ROUNDING)]
}

/// The single taps that these cost as much as.
pub fn of_taps<M>(taps: &[Tap<M>]) -> f64 {
    let runs =
        if taps.len() > SHORTEST_RUN { 0 } else { taps.iter().filter(|tap| tap.len > 1).count() };
    (taps.len() + runs * SHORTEST_RUN) as f64
}

pub fn of_die_round<M: Real>(taps: f64, width: f64, span: f64) -> f64 {
    A_DIE_ROUND + of_products::<M>(taps * width) + A_WIN * span
}

/// The rounds after which forward propagation can stop.
pub fn rounds_needed(problem: &Problem) -> f64 {
    let (model, walks) = (problem.model, problem.walks.as_deref().unwrap_or_default());
    if problem.absorption().longest_mean.is_finite() || model.is_finite() {
        return problem.absorption().rounds;
    }
    // The distance and the drift of each endless player, in standard deviations of a step.
    let players = walks.iter().flat_map(|walk| &walk.copies).map(|&player| {
        let (track, step) = (&model.tracks[player], Moments::of(model.draw_of(player), player));
        [(track.highest() + 1 - track.start) as f64, step.mean].map(|x| x / step.variance.sqrt())
    });
    let players: Vec<_> = players.collect();
    let undecided = |rounds: f64| {
        let playing = |&[distance, drift]: &[f64; 2]| {
            let is_level = drift * drift * rounds < 1e-6;
            if is_level { (distance * (2.0 / PI / rounds).sqrt()).min(1.0) } else { 1.0 }
        };
        let may_finish = |&[_, drift]: &[f64; 2]| (-drift * drift * rounds / 2.0).exp();
        let finishing: Vec<_> = players.iter().map(may_finish).collect();
        let open = match model.may_never_end() {
            true => finishing.iter().sum(),
            false => all_but_largest(&finishing).min(1.0),
        };
        players.iter().map(playing).product::<f64>() * open
    };
    let mut rounds = std::iter::successors(Some(32.0), |rounds| Some(rounds * 1.2)).take(300);
    let enough = problem.accuracy.width(0.0) / 2.0;
    rounds.find(|&rounds| undecided(rounds) <= enough).unwrap_or(f64::INFINITY)
}

/// The seconds and the bytes for `rounds` rounds. The time is infinite where they are too many.
pub fn of_walks(walks: &[Walk], rounds: f64, style: Style) -> (f64, f64) {
    let (mut seconds, mut bytes) = (0.0, 0.0);
    for walk in walks {
        let cell = Moments::of(&walk.increments, 0);
        let width = width(walk, cell, rounds, WINDOW_DEVIATIONS);
        seconds += match style.kernel(walk) {
            _ if rounds > walk.most_rounds() as f64 => f64::INFINITY,
            Kernel::Coin => of_coin(walk, cell, rounds, style),
            Kernel::Doubles => of_die::<f64>(walk, cell, rounds, style),
            Kernel::Precise => of_die::<DoubleDouble>(walk, cell, rounds, style),
        };
        bytes += 64.0 * (width + walk.span() as f64);
    }
    (seconds, bytes)
}

/// The width of the bounds that rounding alone causes, in doubles.
pub fn rounding_width(problem: &Problem, mean: f64) -> f64 {
    let walks = problem.walks.iter().flatten();
    let faces = walks.map(|walk| walk.copies.len() * (walk.increments.len() + 3));
    2.0 * ROUNDING * (mean + 1.0) * faces.sum::<usize>() as f64
}

fn width(walk: &Walk, cell: Moments, rounds: f64, deviations: f64) -> f64 {
    (deviations * (rounds * cell.variance).sqrt() + 2.0).min(walk.most_cells())
}

fn of_coin(walk: &Walk, cell: Moments, rounds: f64, style: Style) -> f64 {
    // A coin's window is trimmed hard while it is young, which makes it narrower on average.
    let width = width(walk, cell, rounds, 0.8 * WINDOW_DEVIATIONS);
    let mut a_round = of_rounds(1.0, width);
    if style == Style::Plain || cell.variance < RAREST || width < NARROWEST_FOR_K_STEP as f64 {
        return if rounds > MOST_PLAIN_ROUNDS { f64::INFINITY } else { a_round * rounds };
    }
    let is_race = walk.finishes[0].track.modulus.is_none();
    let near = rounds_near_finish(walk, cell, rounds).unwrap_or(f64::from(is_race) * rounds);
    let plain = a_round * near.min(rounds);
    let hits = |finish: &Finish| {
        let modulus = finish.track.modulus? as u64;
        let unit = gcd(finish.base.unsigned_abs(), finish.gain.unsigned_abs());
        Some(gcd(modulus, unit) as f64 / modulus as f64)
    };
    let hits_a_cell: f64 = walk.finishes.iter().filter_map(hits).sum();
    for length in (6..=LONGEST_K_STEP.ilog2()).map(|power| f64::from(1 << power)) {
        let (taps, hits) = (2.0 * reach(length, cell.variance), hits_a_cell * width * length);
        a_round = a_round.min(of_k_step(length, width, taps, hits) / length);
    }
    plain + a_round * (rounds - near).max(0.0)
}

/// The rounds of a race in which the window crosses a finish, and which must be played plainly.
fn rounds_near_finish(walk: &Walk, cell: Moments, rounds: f64) -> Option<f64> {
    let window = POWER_DEVIATIONS * (rounds * cell.variance).sqrt() + 100.0 * walk.span() as f64;
    let crossing = |finish: &Finish| {
        let drift = finish.base as f64 + cell.mean * finish.gain as f64;
        let is_ahead = finish.track.modulus.is_none() && drift > 0.0;
        is_ahead.then(|| window * finish.gain.abs() as f64 / drift + 256.0)
    };
    walk.finishes.iter().filter_map(crossing).reduce(f64::min)
}

/// The time to square a die's distribution until it stands for this many rounds.
pub fn of_squaring<M: Real>(walk: &Walk, cell: Moments, rounds: f64) -> f64 {
    of_products::<M>(width(walk, cell, rounds, POWER_DEVIATIONS).powi(2))
}

fn of_die<M: Real>(walk: &Walk, cell: Moments, rounds: f64, style: Style) -> f64 {
    let (taps, span) = (of_taps(&taps::<f64>(walk)), walk.span() as f64);
    let a_round = of_die_round::<M>(taps, width(walk, cell, rounds, WINDOW_DEVIATIONS), span);
    match rounds_near_finish(walk, cell, rounds).filter(|_| style != Style::Plain) {
        Some(near) if near < rounds => a_round * near + of_squaring::<M>(walk, cell, rounds),
        _ if rounds > MOST_PLAIN_ROUNDS => f64::INFINITY,
        _ => a_round * rounds,
    }
}
