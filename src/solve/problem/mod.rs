//! A built-in game with what is asked of it, and the features that the methods' times depend on.

pub mod absorption;
mod joint;

use std::cell::Cell;

use self::absorption::{AbsorptionTime, SECONDS_A_TERM};
use super::accuracy::{Accuracy, parts};
use super::choose::{Budget, UNNOTICED_SECONDS, give_up_if};
use super::method::Method;
use super::numeric::double_double::DoubleDouble;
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
/// The default width for endless games with no drift, where each digit costs up to 30 times the
/// work.
const WIDTH_WITHOUT_DRIFT: f64 = 1e-4;
/// A rough bound on the absorption time is worked out in full if that takes at most this proportion
/// of a technique's time.
const ABSORPTION_PROPORTION: f64 = 0.25;
/// The time that planning may spend on a player's bound on the absorption time.
pub const PLANNING_SECONDS: f64 = 0.6 * UNNOTICED_SECONDS;

pub struct Problem<'a> {
    pub model: &'a Model,
    pub accuracy: Accuracy,
    /// The draws, with the steps merged that do the same.
    pub draws: Vec<Draw>,
    pub walks: Option<Vec<Walk>>,
    /// An upper bound on the positions, and the joint moves of a round.
    pub positions: f64,
    pub moves: f64,
    absorption: Cell<AbsorptionTime>,
}

impl<'a> Problem<'a> {
    pub fn new(model: &'a Model, options: &SolveOptions) -> Self {
        let (draws, positions) = (model.simplest_draws(), model.most_positions());
        let width_a_round = match model.coin {
            Some(_) => WIDTH_A_COIN_ROUND,
            None if positions <= ALWAYS_NARROW || !model.is_finite() => 0.0,
            None => WIDTH_A_FACE * draws.iter().map(|draw| draw.len() + 2).sum::<usize>() as f64,
        };
        let ties_are_draws = model.outcomes().len() > model.players().len();
        let rarest = draws.iter().map(probability_of_a_change).fold(1.0, f64::min);
        let accuracy = Accuracy {
            width_a_round,
            tie: options.tie || ties_are_draws,
            ties_are_draws,
            is_race: model.tracks[0].modulus.is_none(),
            ..options.accuracy(model.players().len(), rarest)
        };
        let moves = draws.iter().map(|draw| draw.len() as f64).product();
        let absorption = Cell::new(AbsorptionTime::UNBOUNDED);
        let walks = model.walks();
        let mut problem = Self { model, accuracy, draws, walks, positions, moves, absorption };
        if problem.is_driftless() && options.tolerance.is_none() {
            problem.accuracy.usual_width = WIDTH_WITHOUT_DRIFT;
        }
        problem
    }

    /// The bound on the absorption time as far as it has been worked out.
    pub fn absorption(&self) -> AbsorptionTime {
        self.absorption.get()
    }

    /// Works out the bound on the absorption time, or a rough one if that would take over these
    /// seconds a player.
    pub fn bound_absorption(&self, seconds: f64, context: &Context) -> Result<AbsorptionTime> {
        let found = AbsorptionTime::of(self.model, &self.draws, seconds / SECONDS_A_TERM, context)?;
        self.absorption.set(found);
        Ok(found)
    }

    /// Works out the best bound on the absorption time that a method's turn can pay for, and gives up
    /// if that shows the game to be too slow for the turn. A rough bound takes it for an ordinary one.
    pub fn firm_up_absorption(&self, Budget { cost, allowance, context }: Budget) -> Result<()> {
        let rough = self.absorption();
        if !rough.is_rough {
            return Ok(());
        }
        let left = context.time_left().map_or(f64::MAX, |left| left.as_secs_f64());
        let seconds = ABSORPTION_PROPORTION * cost.seconds.min(allowance).min(left);
        let firm = self.bound_absorption(seconds, context)?;
        let was_affordable = cost.seconds <= allowance;
        give_up_if(was_affordable && firm.rounds * cost.seconds > rough.rounds * allowance)
    }

    /// Odds from bounds on the parts, for the walks, which may not see that a part is 0.
    pub fn bounds(&self, method: Method, mut parts: Parts, never: Estimate) -> Solution {
        let (model, players) = (self.model, self.accuracy.wins);
        for (player, part) in parts[..players].iter_mut().enumerate() {
            *part = part.filter(|_| model.may_win(player));
        }
        parts[players] =
            parts[players].filter(|_| (0..players).filter(|&p| model.can_finish(p)).count() > 1);
        self.accuracy.bounds(method, parts, model.may_never_end().then_some(never))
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
        let ([walk], [_]) = (self.walks.as_deref()?, &self.model.draws[..]) else { return None };
        walk.lap().filter(|_| walk.is_coin()).map(|lap| (walk, lap))
    }
}

/// The probability of each outcome.
pub fn probabilities_of(draw: &Draw) -> Vec<DoubleDouble> {
    DoubleDouble::probabilities(&draw.weights, &draw.total)
}

/// Each of a player's steps, with its probability.
pub fn faces_of(draw: &Draw, player: usize) -> Vec<(i64, DoubleDouble)> {
    draw.steps_of(player).zip(probabilities_of(draw)).collect()
}

/// The probability that a draw's likeliest outcome fails to come up.
fn probability_of_a_change(draw: &Draw) -> f64 {
    let others = &draw.total - draw.weights.iter().max().expect("a draw has an outcome");
    DoubleDouble::probabilities(&[others], &draw.total)[0].high
}

/// The parts to which a round adds in which these players finish.
pub fn parts_of(model: &Model, finishers: Finishers) -> impl Iterator<Item = usize> + use<> {
    parts(model.players().len(), model.outcome_place(finishers), finishers.is_tie())
}
