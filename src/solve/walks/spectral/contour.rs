//! Which exponentials to use. All of this is a guess, which `hitting_time` then checks.
//!
//! A sequence is the integral of factor^t times its generating function, round the factors at
//! which that is singular. In the logarithm of the factor those lie near the negative axis, so the
//! path is a hyperbola that opens to the left, and the trapezoid rule on it gains digits quickly.
//! The nodes needed grow only as the logarithm of the last round over the first.

use std::f64::consts::{PI, TAU};

use super::walker::{Domain, Walker};
use crate::solve::numeric::ball::{Ball, Complex64};

/// The rule aims at an error of e to minus this.
const EXPONENT: f64 = 42.0;
/// How far left of the imaginary axis the path's surroundings may reach, as an angle.
const WIDEST_ANGLE: f64 = 1.2;
/// With a drift the integrand grows there, and it may do so by e to this.
const GROWTH: f64 = 30.0;
/// The proportion of the surroundings that is counted on.
const SAFE_PROPORTION: f64 = 0.9;
/// The points at which the free walk's factors are looked over, for each unit of the steps' range.
const SAMPLES: i64 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Contour {
    /// The path leans by half of this angle.
    angle: f64,
    growth: f64,
}

/// The logarithm of a factor, and its weight in the rule.
pub struct Node {
    pub rate: Ball,
    pub weight: Ball,
}

impl Contour {
    /// `caution` is 1 at first, and more after a failure.
    pub fn new(walker: &Walker, caution: f64) -> Self {
        let drift = walker.drift.re.high;
        let pull = |length: i64| drift.abs() * length as f64 / walker.variance;
        let of_growth = |length: i64| (1.0 - GROWTH / pull(length)).max(0.0).acos();
        let (angle, pull) = match walker.domain {
            // The more seldom a lap jumps over the target, the further its factors are from the
            // unit circle.
            Domain::Circle(length) => {
                let spare = (walker.down.max(walker.up) - 1) as f64;
                let jumps = drift.abs() * (spare / walker.variance).max(spare.min(1.0));
                let of_laps = (2.0 * jumps.recip().ln_1p() / pull(length)).sqrt().atan();
                (of_laps.min(of_growth(length)), pull(length))
            }
            Domain::Floor(floor) if drift > 0.0 => (of_growth(-floor), pull(-floor)),
            _ => (WIDEST_ANGLE, 0.0),
        };
        let angle = angle.min(WIDEST_ANGLE) / caution.sqrt();
        Self { angle, growth: pull * (1.0 - angle.cos()) }
    }

    fn lean(&self) -> f64 {
        (self.angle / 2.0).sin()
    }

    /// The rounds by which the paths round different roots of unity have died out before they meet,
    /// and a stretch can hold the `period` of all players.
    pub fn burn_in(&self, walker: &Walker, period: i64) -> f64 {
        let to_part = (22 * walker.period() + 16).max(6 * period) as f64 / self.lean();
        to_part.max(self.rounds_to_settle(walker))
    }

    /// The stretches into which the rounds from `first` to `last` are cut.
    pub fn stretches(&self, [first, last]: [f64; 2]) -> f64 {
        2.5 * (last / first).ln() / self.lean()
    }

    /// The nodes that count on one stretch.
    pub fn alive(&self, rounds: [f64; 2]) -> f64 {
        3.0 / self.spacing() + self.count(rounds) / 8.0
    }

    /// The rounds after which the free walk's exponentials that lie outside the paths have died
    /// out.
    fn rounds_to_settle(&self, walker: &Walker) -> f64 {
        let count = 2 * SAMPLES * (walker.down + walker.up);
        // Each root of unity of that order, less 1.
        let less_one = |k: i64| {
            let (sin, cos) = (PI * (k - count * (2 * k / count)) as f64 / count as f64).sin_cos();
            Complex64::new(-2.0 * sin * sin, 2.0 * sin * cos)
        };
        let roots: Vec<_> = (0..count).map(less_one).collect();
        let (apart, pace) = (TAU / walker.period() as f64, walker.drift.re.high.abs());
        let rounds = |k: i64| {
            let power = |step: i64| roots[(k * step).rem_euclid(count) as usize];
            let change: Complex64 =
                walker.faces.iter().map(|&(step, p)| power(step) * p.high).sum();
            let decay = -(2.0 * change.re + change.norm_sqr()).ln_1p() / 2.0;
            let turn = (change + 1.0).arg();
            // The turn that comes from the drift is allowed for in the angle.
            let of_drift = 1.2 * pace * (2.0 * decay / walker.variance).sqrt();
            let turn = (turn - (turn / apart).round() * apart).abs() - of_drift;
            if turn > 1e-12 && turn * self.angle.tan() > decay { EXPONENT / decay } else { 0.0 }
        };
        (1..=count / 2).map(rounds).fold(0.0, f64::max)
    }

    fn spacing(&self) -> f64 {
        TAU * SAFE_PROPORTION * self.angle / 2.0 / (EXPONENT + self.growth)
    }

    /// The nodes in the upper half, for the rounds from `first` to `last`.
    pub fn count(&self, [first, last]: [f64; 2]) -> f64 {
        let reach = (EXPONENT + self.growth + 2.0) * last / first / self.lean();
        ((reach + 1.0 / self.lean()).acosh() / self.spacing()).ceil()
    }

    /// Those nodes, from the farthest. The real part of their sum stands for both halves.
    pub fn nodes(&self, rounds: [f64; 2]) -> impl Iterator<Item = Node> {
        let (spacing, scale) = (Ball::from(self.spacing()), Ball::from(1.0 / rounds[1]));
        let (sin, cos) = (Ball::from(self.lean()), Ball::from((self.angle / 2.0).cos()));
        let unit = spacing * scale * Ball::PI.inverse();
        (0..self.count(rounds) as usize).rev().map(move |index| {
            let grown = (spacing * (index as f64 + 0.5).into()).exp();
            let cosh = (grown + grown.inverse()) * 0.5.into();
            let sinh = (grown - grown.inverse()) * 0.5.into();
            let rate = scale * (Ball::ONE - sin * cosh + Ball::I * cos * sinh);
            let weight = unit * (cos * cosh + Ball::I * sin * sinh);
            Node { rate: rate.centre(), weight: weight.centre() }
        })
    }
}
