//! Which exponentials to use for a player who runs laps of a circle. This too is only a guess.
//!
//! The factors at which the generating function is singular then hug the unit circle, and no
//! hyperbola passes them. But they are few and far apart, so each gets a tiny circle of its own.
//! They are the zeros of the sum of 1 / (factor - f) over the free walk's factors f, one near each.

use std::f64::consts::TAU;

use super::contour::{EXPONENT, Node, Size, changes, mean_change};
use super::walker::Walker;
use crate::context::Context;
use crate::error::Result;
use crate::solve::numeric::ball::{Ball, Complex64};

/// A pole's circle has four nodes, and this radius in units of the rate at which laps end the game.
const RADIUS: f64 = 1e-5;
const MOST_NEWTON_STEPS: usize = 30;
/// The search for a pole visits every place of the circle.
pub const LONGEST_CIRCLE: i64 = 2_000_000;
/// Measured time for one pole and one place.
const SECONDS_A_PLACE: f64 = 1e-8;

/// The rounds after which the poles that matter are those of the laps, and few enough.
pub fn burn_in(walker: &Walker, length: i64, period: i64) -> f64 {
    let steadiness = walker.drift.re.high.powi(2) / walker.variance;
    let to_turn_slowly = EXPONENT * steadiness * (period * period) as f64 / 6.0;
    (3.0 * EXPONENT / steadiness)
        .max(to_turn_slowly)
        .max(length as f64 / 5.0 / walker.variance.sqrt())
        .max(64.0)
}

/// `rounds` is where the game has all but ended.
pub fn size(walker: &Walker, length: i64, first: f64, rounds: f64) -> Size {
    let widest = |round: f64| (2.0 * EXPONENT / round / walker.variance).sqrt();
    let nodes =
        |round: f64| 4.0 * (1.0 + length as f64 * widest(round) / TAU) * walker.period() as f64;
    Size {
        nodes: nodes(first),
        turns: 1.0,
        stretches: 20.0 + walker.drift.size() * widest(rounds) * rounds / 3.0,
        alive: nodes(rounds / 4.0) + nodes(first) / 30.0,
        seconds: SECONDS_A_PLACE * length as f64 * nodes(first) / 4.0,
    }
}

/// The nodes for the rounds from `first` on. Each stands for its conjugate too.
pub fn nodes(walker: &Walker, length: i64, first: f64, context: &Context) -> Result<Vec<Node>> {
    let changes = changes(length);
    let free: Vec<_> = (0..length).map(|k| mean_change(walker, &changes, k) + 1.0).collect();
    let lasts = |&k: &usize| -free[k].norm().ln() * first < EXPONENT;
    let mut lasting: Vec<_> = (0..=free.len() / 2).filter(lasts).collect();
    lasting.sort_by(|&x, &y| free[y].norm_sqr().total_cmp(&free[x].norm_sqr()));

    // A single node, as good as at the factor 1, gives the constant.
    let constant = Ball::from(1e-40);
    let mut nodes = vec![Node { rate: constant, weight: constant, turn: Some(0) }];
    let (mut shifts, mut radius) = (vec![None; free.len() + 1], None);
    let (period, apart) = (walker.period(), TAU / walker.period() as f64);
    let sides = [Complex64::ONE, Complex64::I, -Complex64::ONE, -Complex64::I];
    for k in lasting {
        context.check()?;
        // Neighbouring poles lie alike beside their free factors.
        let shift = shifts[k.max(1) - 1].or(shifts[k + 1]).unwrap_or(Complex64::ONE);
        let pole = pole_near(&free, k, free[k] * shift);
        shifts[k] = Some(pole / free[k]);
        let turn = (pole.arg() / apart).round();
        let centre = Complex64::new(pole.norm().ln(), pole.arg() - turn * apart);
        let radius = *radius.get_or_insert(RADIUS * centre.re.abs());
        let weight = if 2 * k % free.len() == 0 { 0.25 } else { 0.5 };
        nodes.extend(sides.map(|side| Node {
            rate: (Ball::from(centre) + (side * radius).into()).centre(),
            weight: (side * radius * weight).into(),
            turn: Some((turn as i64).rem_euclid(period)),
        }));
    }
    Ok(nodes)
}

/// Newton's method, on the sum times the distance from the k-th free factor.
fn pole_near(free: &[Complex64], k: usize, mut pole: Complex64) -> Complex64 {
    for _ in 0..MOST_NEWTON_STEPS {
        let (mut sum, mut slope) = (Complex64::ZERO, Complex64::ZERO);
        for other in free[..k].iter().chain(&free[k + 1..]) {
            let gap = pole - other;
            let inverse = gap.conj() * gap.norm_sqr().recip();
            (sum, slope) = (sum + inverse, slope - inverse * inverse);
        }
        let gap = pole - free[k];
        let step = (gap * sum + 1.0) / (sum + gap * slope);
        pole -= step;
        if step.norm() < 1e-6 * gap.norm() {
            break;
        }
    }
    pole
}
