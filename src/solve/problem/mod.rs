//! A built-in game with what is asked of it, and the features that the methods' times depend on.

pub mod horizon;
mod joint;

use std::sync::Mutex;

use dashu_ratio::RBig;

use self::horizon::{Horizon, SECONDS_A_TERM};
use super::aim::{Aim, parts};
use super::choose::{Turn, UNNOTICED_SECONDS};
use super::method::Method;
use super::numeric::pair::Pair;
use super::numeric::primes::bits_of;
use super::options::SolveOptions;
use super::solution::{Parts, Solution};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Draw, Finishers, Lap, Model, Walk};
use crate::number::estimate::Estimate;

/// Rounding widens a coin game's bounds by at most this for each round of its mean length: two
/// coins, three roundings each, on both sides, and half as much again for what is undecided.
const WIDTH_A_COIN_ROUND: f64 = 2e-15;
/// The same for any other game, for each face of each die and two more.
const WIDTH_A_FACE: f64 = 1e-15;
/// Up to this many positions, elimination reaches the usual width however long the game lasts.
const ALWAYS_NARROW: f64 = 1e4;
/// The default width for endless games with no drift, where each digit costs up to 30 times the work.
const WIDTH_WITHOUT_DRIFT: f64 = 1e-4;
/// A rough horizon is worked out in full if that takes at most this share of a technique's time.
const HORIZON_SHARE: f64 = 0.25;
/// The time that planning may spend on a player's horizon.
pub const PLANNING_SECONDS: f64 = 0.6 * UNNOTICED_SECONDS;

pub struct Problem<'a> {
    pub model: &'a Model,
    pub aim: Aim,
    /// The draws, with the steps merged that do the same.
    pub draws: Vec<Draw>,
    pub walks: Option<Vec<Walk>>,
    /// An upper bound on the positions, and the joint moves of a round.
    pub positions: f64,
    pub moves: f64,
    horizon: Mutex<Horizon>,
}

impl<'a> Problem<'a> {
    pub fn new(model: &'a Model, options: &SolveOptions) -> Self {
        let (draws, positions) = (model.simplest_draws(), model.most_positions());
        let width_a_round = match model.as_game() {
            Some(_) => WIDTH_A_COIN_ROUND,
            None if positions <= ALWAYS_NARROW || !model.is_finite() => 0.0,
            None => WIDTH_A_FACE * draws.iter().map(|draw| draw.len() + 2).sum::<usize>() as f64,
        };
        let ties_are_draws = model.outcomes().len() > model.players().len();
        let rarest = draws.iter().map(chance_of_a_change).fold(1.0, f64::min);
        let aim = Aim {
            width_a_round,
            tie: options.tie || ties_are_draws,
            ties_are_draws,
            is_race: model.tracks()[0].finish_line().is_some(),
            ..options.aim(model.players().len(), rarest)
        };
        let moves = draws.iter().map(|draw| draw.len() as f64).product();
        let horizon = Mutex::new(Horizon::UNBOUNDED);
        let walks = model.walks();
        let mut problem = Self { model, aim, draws, walks, positions, moves, horizon };
        if problem.is_driftless() && options.tolerance.is_none() {
            problem.aim.usual_width = WIDTH_WITHOUT_DRIFT;
        }
        problem
    }

    /// The horizon as far as it has been worked out.
    pub fn horizon(&self) -> Horizon {
        *self.horizon.lock().expect("no one panics with the lock")
    }

    /// Works out the horizon, or a rough one if that would take more than these seconds a player.
    pub fn find_horizon(&self, seconds: f64, context: &Context) -> Result<Horizon> {
        let found = Horizon::of(self.model, &self.draws, seconds / SECONDS_A_TERM, context)?;
        *self.horizon.lock().expect("no one panics with the lock") = found;
        Ok(found)
    }

    /// The best horizon that a technique's turn can pay for, unless it shows that the game is too
    /// slow for that turn. A rough one takes the game for an ordinary one.
    pub fn firm_horizon(&self, turn: Turn) -> Result<Option<Horizon>> {
        let (Turn { seconds, allowance, context }, rough) = (turn, self.horizon());
        if !rough.is_rough {
            return Ok(Some(rough));
        }
        let left = context.time_left().map_or(f64::MAX, |left| left.as_secs_f64());
        let firm = self.find_horizon(HORIZON_SHARE * seconds.min(allowance).min(left), context)?;
        let has_become_too_slow =
            seconds <= allowance && firm.rounds * seconds > rough.rounds * allowance;
        Ok((!has_become_too_slow).then_some(firm))
    }

    /// Odds from bounds on the parts, for the walks, which may not see that a part is 0.
    pub fn bounds(&self, method: Method, mut parts: Parts, never: Estimate) -> Solution {
        let (model, players) = (self.model, self.aim.wins);
        for (player, part) in parts[..players].iter_mut().enumerate() {
            *part = part.filter(|_| model.may_win(player));
        }
        parts[players] =
            parts[players].filter(|_| (0..players).filter(|&p| model.can_finish(p)).count() > 1);
        Solution::bounded(&self.aim, method, parts, model.may_never_end().then_some(never))
    }

    /// See [`Solution::exactly`]. A built-in game with finitely many positions surely ends.
    pub fn fractions(&self, value: impl Fn(usize) -> Result<RBig>) -> Result<Solution> {
        Solution::exactly(&self.aim, value)
    }

    /// Whether the game is endless, and its length rests on players who have no drift.
    pub fn is_driftless(&self) -> bool {
        // One player with a drift towards the goal makes every moment of the length finite. With
        // none, the third moment would take seven players, and there are at most six.
        !self.model.is_finite() && self.model.has_infinite_moment(3) && !self.model.may_never_end()
    }

    /// The bits by which one round lengthens a denominator.
    pub fn bits_a_round(&self) -> f64 {
        self.draws.iter().map(|draw| bits_of(&draw.total)).sum()
    }

    /// The one walk with two moves that the whole game is, if it wraps round.
    pub fn coin_lap(&self) -> Option<(&Walk, Lap)> {
        let ([walk], [_]) = (self.walks.as_deref()?, self.model.draws()) else { return None };
        walk.lap().filter(|_| walk.is_coin()).map(|lap| (walk, lap))
    }
}

/// The chance of each outcome.
pub fn chances_of(draw: &Draw) -> Vec<Pair> {
    Pair::chances(&draw.weights, &draw.total)
}

/// The chance that a draw's likeliest outcome fails to come up.
fn chance_of_a_change(draw: &Draw) -> f64 {
    let others = &draw.total - draw.weights.iter().max().expect("a draw has an outcome");
    Pair::chances(&[others], &draw.total)[0].high
}

/// The parts to which a round adds in which these players finish.
pub fn parts_of(model: &Model, finishers: Finishers) -> impl Iterator<Item = usize> + use<> {
    parts(model.players().len(), model.outcome_place(finishers), finishers.is_tie())
}
