//! What a floating-point method must reach, and what it hands back.

use super::double::UNDERFLOW;
use super::solution::Method;
use crate::estimate::Estimate;
use crate::game::{Game, Player};

/// The default widest bounds: this, or `WIDTH_A_ROUND` times the mean length if that is more.
const WIDTH: f64 = 1e-12;
const WIDTH_A_ROUND: f64 = 2e-15;
/// The promised relative error of the mean length.
const MEAN_ERROR: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    /// The widest bounds that the user allows, if not the default.
    pub tolerance: Option<f64>,
    /// Go as far as floating point cheaply can, because the default left a digit unsettled.
    pub sharp: bool,
}

impl Aim {
    pub fn width(&self, mean: f64) -> f64 {
        self.tolerance.unwrap_or(WIDTH.max(WIDTH_A_ROUND * mean))
    }

    pub fn mean_error(&self) -> f64 {
        MEAN_ERROR.max(self.tolerance.unwrap_or(0.0))
    }

    /// The mass that may stay undecided, if it could play for another `longest` rounds on average.
    ///
    /// Most of the width is kept for rounding, and the mean gets a digit to spare.
    pub fn undecided(&self, mean: f64, longest: f64) -> f64 {
        (self.width(mean) / 8.0).min(self.mean_error() / 10.0 * mean / longest)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub method: Method,
    pub alice: Estimate,
    pub bob: Estimate,
    pub rounds: Estimate,
    /// Whether the mean length is as accurate as was aimed for.
    pub mean_is_settled: bool,
}

impl Bounds {
    /// Narrows each player's bounds by the other's, as the two chances add up to 1.
    pub fn new(game: &Game, method: Method, odds: [Estimate; 2], rounds: Estimate) -> Self {
        let narrowed = |own: Estimate, other: Estimate| {
            let lower = (own.lower - UNDERFLOW).max((1.0 - other.upper).next_down()).max(0.0);
            let upper = (own.upper + UNDERFLOW).min((1.0 - other.lower).next_up()).min(1.0);
            // A chance that may be positive is never given as 0.
            let value = if own.value > 0.0 { own.value } else { upper / 2.0 };
            Estimate { value: value.max(lower).min(upper), lower, upper }
        };
        let [never, always] = [0.0, 1.0].map(Estimate::certain);
        let (alice, bob) = match [Player::Alice, Player::Bob].map(|p| game.has_winning_position(p))
        {
            [false, _] => (never, always),
            [_, false] => (always, never),
            _ => (narrowed(odds[0], odds[1]), narrowed(odds[1], odds[0])),
        };
        let mean_is_settled = rounds.width() <= MEAN_ERROR * rounds.lower;
        Self { method, alice, bob, rounds, mean_is_settled }
    }

    pub fn odds_meet(&self, aim: &Aim) -> bool {
        self.alice.width().max(self.bob.width()) <= aim.width(self.rounds.lower)
    }

    pub fn meet(&self, aim: &Aim) -> bool {
        self.mean_is_settled && self.odds_meet(aim)
    }
}
