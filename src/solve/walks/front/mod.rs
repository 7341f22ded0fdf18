//! The front: the distribution of play, pushed forward in time.
//!
//! After `t` rounds a walk's distribution is one vector of cells, about `sqrt(t)` wide. Mass that
//! has won is a lower bound. Mass that is still in play or was trimmed may go to anyone.
//! docs/methods.md derives the error terms.
//! Time: `n^1.5` round by round, and about `n^1.1` with leaps. Memory: `sqrt(n)`.

mod binomial;
mod coin;
pub mod cost;
mod die;
mod field;
mod kernels;
mod leap;
mod outlook;
pub mod rounds;
mod tally;
mod window;

use self::field::Field;
use self::outlook::Outlook;
use self::tally::Tally;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::model::Walk;
use crate::solve::numeric::pair::UNDERFLOW;
use crate::solve::problem::Problem;
use crate::solve::problem::chances_of;
use crate::solve::problem::horizon::Horizon;
use crate::solve::solution::Solution;

/// A stretch of rounds is at most this share of those before it, which bounds the overshoot.
const STRETCH_SHARE: u64 = 16;
/// A shorter stretch would spend its time on the tally.
const SHORTEST_STRETCH: u64 = 32;
/// Stretches stay near this modelled time, so that the context is heard.
const STRETCH_SECONDS: f64 = 0.02;
/// What a sharp run leaves undecided, relative to the smallest chance: about a double's last bit.
const SHARP: f64 = 1e-15;
/// Where the undecided mass falls only as a power of the rounds, it gets this share of the width.
const SHARE_WHERE_SLOW: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaps {
    Never,
    WhereFaster,
    /// Even where it is slower, so that tests can check leaps against exact fractions.
    #[cfg_attr(not(test), allow(dead_code))]
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub leaps: Leaps,
    /// Works in pairs of doubles, which is several times slower and leaves no rounding to speak of.
    pub precise: bool,
}

pub const LEAPING: Style = Style { leaps: Leaps::WhereFaster, precise: false };
/// Plain rounds make only relative errors.
pub const PLAIN: Style = Style { leaps: Leaps::Never, precise: false };
pub const PRECISE: Style = Style { leaps: Leaps::WhereFaster, precise: true };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kernel {
    Coin,
    Doubles,
    Pairs,
}

impl Style {
    fn kernel(self, walk: &Walk) -> Kernel {
        let is_lopsided = || chances_of(&walk.law).iter().any(|c| c.high < binomial::RAREST);
        let is_race = walk.finishes[0].track.modulus.is_none();
        match walk.is_coin() {
            _ if self.precise => Kernel::Pairs,
            // A coin's own leaps need an ordinary coin, and the few cells of this race cost little.
            true if is_race && self.leaps != Leaps::Never && is_lopsided() => Kernel::Pairs,
            true => Kernel::Coin,
            false => Kernel::Doubles,
        }
    }
}

/// Runs until the aim is met, the modelled time passes `allowance`, or the deadline comes.
pub fn solve(
    problem: &Problem,
    horizon: Horizon,
    style: Style,
    allowance: f64,
    context: &Context,
) -> Result<Solution> {
    let (model, walks) = (problem.model, problem.walks.as_deref().expect("the plan has checked"));
    let (mut field, mut tally) = (Field::new(walks, style), Tally::new(problem, horizon));
    let never_dies_away = horizon.longest_mean.is_infinite() && !model.is_finite();
    let rate = |walk: &Walk| outlook::rate(model, walk.copies[0]);
    let rates: Vec<_> = walks.iter().filter(|_| never_dies_away).map(rate).collect();
    let last_round = walks.iter().map(Walk::most_rounds).min().unwrap_or(0);
    let expected = cost::rounds_needed(problem, &horizon);
    // One round of a large die is a stretch of its own, and already has tails to trim.
    let shortest =
        if walks.iter().any(|walk| walk.span() > 1 << 10) { 1 } else { SHORTEST_STRETCH };
    let (mut stretch, mut may_trim) = (shortest, 0.0);
    loop {
        let seconds_before = field.seconds();
        let quiet = field.quiet_rounds(allowance - seconds_before);
        let end = last_round.min(field.round + stretch.max(quiet));
        let advanced = context.check().and_then(|()| field.advance(end, may_trim, context));
        match advanced {
            Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(tally.bounds()),
            advanced => advanced?,
        }
        tally.add(&field);
        let round = tally.round;
        let may_stay = |longest: f64| may_stay_undecided(problem, &tally, style, longest) / 2.0;
        let longest = horizon.longest_mean_after(round);
        let (mut enough, trim_limit) = (may_stay(longest), may_stay(longest + round.max(expected)));
        let mut undecided = tally.in_play;
        if never_dies_away && undecided > 0.0 {
            tally.outlook = Outlook::of(model, walks, &rates, &field);
            undecided *= tally.outlook.width();
            enough = SHARE_WHERE_SLOW * problem.aim.width(0.0);
        }
        if undecided <= enough || field.seconds() >= allowance || end == last_round {
            return Ok(tally.bounds());
        }
        // A passed deadline is heard again at the top of the loop.
        match context.report((round / expected).max(undecided.ln() / enough.ln()).min(0.999)) {
            Err(error) if error.kind() != ErrorKind::TimedOut => return Err(error),
            _ => {}
        }

        // The allowance grows towards its limit, however far the estimate of rounds is off.
        may_trim = trim_limit * round / (round + expected / 4.0);
        let affordable =
            stretch as f64 * STRETCH_SECONDS.min(allowance) / (field.seconds() - seconds_before);
        let longest_stretch = (affordable as u64).min(cost::LONGEST_LEAP).min(2 * stretch);
        stretch = (field.round / STRETCH_SHARE).min(longest_stretch).max(shortest);
    }
}

fn may_stay_undecided(problem: &Problem, tally: &Tally, style: Style, longest: f64) -> f64 {
    let mean = tally.mean_so_far();
    // Pairs of doubles are there to reach the usual width, where rounding would excuse a wider one.
    let most = if style.precise { problem.aim.width(0.0) / 8.0 } else { 1.0 };
    let usual = problem.aim.undecided(mean, longest).min(most);
    if !problem.aim.sharp || longest.is_infinite() {
        return usual;
    }
    // Leaps make absolute errors, so only plain rounds can resolve a tiny chance.
    let players = 0..problem.model.players().len();
    let possible =
        players.filter(|&player| style.leaps == Leaps::Never && problem.model.may_win(player));
    let smallest = possible.map(|player| tally.won[player].high).fold(1.0, f64::min);
    usual.min(SHARP * smallest.max(UNDERFLOW) * mean / longest)
}
