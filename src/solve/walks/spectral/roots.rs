//! The numbers w for which a round multiplies the function w^place by a given factor.
//!
//! They solve P(w) = factor, where P(w) is the mean of w^step. The slow exponentials have w near 1,
//! so the equation is written in z = w - 1, in a form that cancels nothing there:
//!
//! ```text
//! w^down (P(w) - factor) = z^2 Q(w) + (drift z - (factor - 1)) w^down
//! ```
//!
//! Aberth's iteration finds all roots in doubles, and Newton's refines each. Neither needs a proof,
//! as each root comes with a bound on how far it fails.

use std::f64::consts::TAU;

use super::walker::Walker;
use crate::solve::numeric::ball::{Ball, Complex64, Number};
use crate::solve::numeric::bundle::{Bundle, LANES};

/// From the roots of a neighbouring factor three sweeps usually do, and from nothing a few dozen.
const MOST_SWEEPS: usize = 200;
const MOST_NEWTON_STEPS: usize = 3;

#[derive(Clone, Copy)]
pub struct Root {
    pub less_one: Ball,
    pub log: Ball,
    /// A bound on |P(w) - factor|.
    pub defect: f64,
    /// The end of play at which its power is largest, and is scaled to 1.
    pub anchor: i64,
}

impl Root {
    pub fn power_at(&self, place: i64) -> Ball {
        (self.log * Ball::whole((place - self.anchor).into())).exp()
    }
}

pub struct Roots<'a> {
    walker: &'a Walker,
    /// The terms of Q, the constant first. None is negative.
    bends: Vec<Ball>,
    /// The latest roots, less 1.
    guesses: Vec<Complex64>,
}

impl<'a> Roots<'a> {
    pub fn new(walker: &'a Walker) -> Self {
        let bend = |power: i64| {
            let times = |step: i64| if power < 0 { power + 1 - step } else { step - 1 - power };
            let term = |&(step, p): &_| Ball::rounded(p) * (times(step).max(0) as f64).into();
            walker.faces.iter().map(term).fold(Ball::ZERO, |sum, term| sum + term)
        };
        let ring = |count: i64, radius: f64| {
            let angles = (0..count).map(move |k| TAU * (k as f64 + 0.3) / count as f64);
            angles.map(move |angle| Complex64::from_polar(radius, angle) - 1.0)
        };
        let outer = 1.0 + 2.0 / (walker.down + walker.up) as f64;
        let guesses = ring(walker.down, 1.0 / outer).chain(ring(walker.up, outer)).collect();
        Self { walker, bends: (-walker.down..walker.up - 1).map(bend).collect(), guesses }
    }

    /// All roots for the factor `1 + change`, the largest first.
    pub fn find(&mut self, change: Ball) -> Vec<Root> {
        for _ in 0..MOST_SWEEPS {
            let mut is_settled = true;
            for index in 0..self.guesses.len() {
                let z = self.guesses[index];
                let [value, slope] = self.roughly(z, change.rough());
                let others = self.guesses.iter().filter(|&&other| other != z);
                let push: Complex64 = others.map(|other| (z - other).inv()).sum();
                let step = value / (slope - value * push);
                self.guesses[index] -= step;
                // The convergence is cubic.
                is_settled &= step.norm_sqr() <= 1e-14 * z.norm_sqr();
            }
            if is_settled {
                break;
            }
        }
        let mut roots: Vec<_> =
            self.guesses.chunks(LANES).flat_map(|guesses| self.refined(guesses, change)).collect();
        roots.sort_by(|x, y| y.log.re.high.total_cmp(&x.log.re.high));
        roots
    }

    /// The polynomial and its slope.
    fn roughly(&self, z: Complex64, change: Complex64) -> [Complex64; 2] {
        let (w, drift, down) = (z + 1.0, self.walker.drift.re.high, self.walker.down);
        let (mut bend, mut bend_slope) = (Complex64::ZERO, Complex64::ZERO);
        for term in self.bends.iter().rev() {
            (bend, bend_slope) = (bend * w + term.re.high, bend_slope * w + bend);
        }
        let (line, power) = (z * drift - change, w.powu(down as u32));
        let slope = z * (2.0 * bend + z * bend_slope) + (drift + line * down as f64 / w) * power;
        [z * z * bend + line * power, slope]
    }

    fn refined(&self, guesses: &[Complex64], change: Ball) -> impl Iterator<Item = Root> + use<> {
        let values_at = |z: Bundle| {
            let w = z + Ball::ONE.into();
            let bend =
                self.bends.iter().rfold(Bundle::default(), |sum, &term| sum * w + term.into());
            let line = z * self.walker.drift.into() + (-change).into();
            z * z * bend + line * w.power(self.walker.down)
        };
        let slopes: Vec<_> = guesses.iter().map(|&z| self.roughly(z, change.rough())[1]).collect();
        let mut roots = Bundle::of(guesses.iter().map(|&z| z.into()));
        let (mut values, lanes) = (values_at(roots), 0..guesses.len());
        for _ in 0..MOST_NEWTON_STEPS {
            if lanes.clone().any(|lane| values.get(lane).rough().norm() > values.get(lane).radius) {
                let step = |lane: usize| Ball::from(values.get(lane).rough() / slopes[lane]);
                roots = Bundle::of(lanes.clone().map(|k| (roots.get(k) - step(k)).centre()));
                values = values_at(roots);
            }
        }
        let (down, lowest) = (self.walker.down as f64, self.walker.lowest());
        lanes.map(move |lane| {
            let (less_one, value) = (roots.get(lane), values.get(lane));
            let log = less_one.ln_1p();
            let defect = 1.001 * value.size() * ((log.radius - log.re.high) * down).exp();
            Root {
                less_one,
                log,
                defect,
                anchor: lowest.filter(|_| log.re.high < 0.0).unwrap_or(-1),
            }
        })
    }
}
