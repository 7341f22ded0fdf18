//! Forward propagation: the distribution of play, round after round.
//!
//! After `t` rounds a walk's distribution is one vector of cells, about `sqrt(t)` wide. Mass that
//! has won is a lower bound. Mass that is still in play or was trimmed may go to anyone.
//! `absorbed` derives the error terms.
//! Time: `n^1.5` round by round, and about `n^1.1` with k-step convolutions. Memory: `sqrt(n)`.

mod absorbed;
mod binomial;
mod coin;
pub mod cost;
mod die;
mod joint;
mod k_step;
mod kernels;
pub mod rounds;
mod tail;
mod window;

use self::absorbed::Absorbed;
use self::joint::JointDistribution;
use self::tail::TailBounds;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::model::Walk;
use crate::solve::numeric::double_double::UNDERFLOW;
use crate::solve::problem::{Problem, probabilities_of};
use crate::solve::solution::Solution;

/// A stretch of rounds is at most this proportion of those before it, which bounds the overshoot.
const STRETCH_PROPORTION: u64 = 16;
/// A shorter stretch would spend its time on adding up.
const SHORTEST_STRETCH: u64 = 32;
/// Stretches stay near this modelled time, so that the context is heard.
const STRETCH_SECONDS: f64 = 0.02;
/// What a sharp run leaves undecided, relative to the smallest probability: about a double's last
/// bit.
const SHARP: f64 = 1e-15;
/// Where the undecided mass falls only as a power of the rounds, it gets this proportion of the
/// width.
const PROPORTION_WHERE_SLOW: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// With k-step convolutions where they are faster.
    Usual,
    /// Plain rounds make only relative errors.
    Plain,
    /// Works in double-doubles, which is several times slower and leaves no rounding to speak of.
    Precise,
    /// With k-step convolutions even where they are slower, so that tests can check them against
    /// exact fractions.
    #[cfg_attr(not(test), allow(dead_code))]
    AlwaysKSteps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kernel {
    Coin,
    Doubles,
    Precise,
}

impl Style {
    fn kernel(self, walk: &Walk) -> Kernel {
        let is_lopsided =
            || probabilities_of(&walk.increments).iter().any(|c| c.high < binomial::RAREST);
        let is_race = walk.finishes[0].track.modulus.is_none();
        match walk.is_coin() {
            _ if self == Self::Precise => Kernel::Precise,
            // A coin's own k-step convolutions need an ordinary coin, and the few cells of this
            // race cost little.
            true if is_race && self != Self::Plain && is_lopsided() => Kernel::Precise,
            true => Kernel::Coin,
            false => Kernel::Doubles,
        }
    }
}

/// Runs until the accuracy is met, the modelled time passes `seconds`, or the deadline comes.
pub fn solve(problem: &Problem, style: Style, seconds: f64, context: &Context) -> Result<Solution> {
    let (model, walks) = (problem.model, problem.walks.as_deref().expect("the plan has checked"));
    let (mut joint, absorption) = (JointDistribution::new(walks, style), problem.absorption());
    let mut absorbed = Absorbed::new(problem, joint.status);
    let never_dies_away = absorption.longest_mean.is_infinite() && !model.is_finite();
    let rate = |walk: &Walk| tail::rate(model, walk.copies[0]);
    let rates: Vec<_> = walks.iter().filter(|_| never_dies_away).map(rate).collect();
    let last_round = walks.iter().map(Walk::most_rounds).min().unwrap_or(0);
    let expected = cost::rounds_needed(problem);
    // One round of a large die is a stretch of its own, and already has tails to trim.
    let shortest =
        if walks.iter().any(|walk| walk.span() > 1 << 10) { 1 } else { SHORTEST_STRETCH };
    let (mut stretch, mut may_trim, mut done) = (shortest, 0.0, f64::NAN);
    loop {
        let before = joint.status;
        let quiet = joint.quiet_rounds(seconds - before.seconds);
        let end = last_round.min(joint.round + stretch.max(quiet));
        match context.report(done).and_then(|()| joint.advance(end, may_trim, context)) {
            Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(absorbed.bounds()),
            advanced => advanced?,
        }
        absorbed.add(&joint);
        let (now, round) = (joint.status, end as f64);
        let may_stay = |longest: f64| may_stay_undecided(problem, &absorbed, style, longest) / 2.0;
        let longest = absorption.longest_mean_after(round);
        let (mut enough, trim_limit) = (may_stay(longest), may_stay(longest + round.max(expected)));
        let mut undecided = now.mass;
        if never_dies_away && undecided > 0.0 {
            absorbed.tail = TailBounds::of(model, walks, &rates, &joint);
            undecided *= absorbed.tail.width();
            enough = PROPORTION_WHERE_SLOW * problem.accuracy.width(0.0);
        }
        if undecided <= enough || now.seconds >= seconds || end == last_round {
            return Ok(absorbed.bounds());
        }
        done = (round / expected).max(undecided.ln() / enough.ln()).min(0.999);

        // The allowance grows towards its limit, however far the estimate of rounds is off.
        may_trim = trim_limit * round / (round + expected / 4.0);
        let affordable =
            stretch as f64 * STRETCH_SECONDS.min(seconds) / (now.seconds - before.seconds);
        let longest_stretch = (affordable as u64).min(cost::LONGEST_K_STEP).min(2 * stretch);
        stretch = (end / STRETCH_PROPORTION).min(longest_stretch).max(shortest);
    }
}

fn may_stay_undecided(problem: &Problem, absorbed: &Absorbed, style: Style, longest: f64) -> f64 {
    let mean = absorbed.mean_so_far();
    // Double-doubles are there to reach the usual width, where rounding would excuse a wider one.
    let most = if style == Style::Precise { problem.accuracy.width(0.0) / 8.0 } else { 1.0 };
    let usual = problem.accuracy.undecided(mean, longest).min(most);
    if !problem.accuracy.sharp || longest.is_infinite() {
        return usual;
    }
    // K-step convolutions make absolute errors, so only plain rounds can resolve a tiny
    // probability.
    let players = 0..problem.model.players().len();
    let possible = players.filter(|&player| style == Style::Plain && problem.model.may_win(player));
    let smallest = possible.map(|player| absorbed.sums.won[player].high).fold(1.0, f64::min);
    usual.min(SHARP * smallest.max(UNDERFLOW) * mean / longest)
}
