//! Sums of exponentials along the whole numbers, and their Taylor series on stretches of any
//! length.

use std::ops::RangeInclusive;

use super::series::{MARGIN, Series};
use crate::context::Context;
use crate::error::Result;
use crate::solve::numeric::ball::{
    Ball, Complex64, INVERSE_FACTORIALS, Number, RootsOfUnity, TERMS, larger,
};
use crate::solve::numeric::bundle::{Bundle, LANES, unbundled};
use crate::solve::numeric::double_double::ROUNDING;

/// What is dropped of one exponential, and what a stretch may lose of them all.
pub const NEGLIGIBLE: f64 = 1e-22;
const LOST_A_STRETCH: f64 = 2e-19;
/// The logarithm of `TERMS` factorial, rounded down.
const LOG_FACTORIAL: f64 = 85.0;
/// Exponentials that need more stretches than this are given up.
pub const MOST_STRETCHES: usize = 100_000;

pub type Stretch = RangeInclusive<i128>;

/// The function `height * exp(rate * (x - anchor))`.
#[derive(Clone, Copy)]
pub struct Exponential {
    height: Ball,
    rate: Ball,
    anchor: i128,
    log_height: f64,
    log_speed: f64,
}

impl Exponential {
    pub fn new(height: Ball, rate: Ball, anchor: i128) -> Self {
        Self { height, rate, anchor, log_height: height.size().ln(), log_speed: rate.size().ln() }
    }

    fn log_size_at(&self, x: i128) -> f64 {
        // A conversion from 128 bits is slow.
        let distance = i64::try_from(x - self.anchor)
            .map_or_else(|_| slowly(x - self.anchor), |short| short as f64);
        // The 0.01 covers these roundings, wherever the size is within a double's range.
        self.log_height + self.rate.re.high * distance + self.rate.radius * distance.abs() + 0.01
    }

    /// The logarithms of a bound on the exponential in a stretch, and of a guess at what its series
    /// leaves.
    fn log_losses(&self, stretch: &Stretch, log_radius: f64) -> [f64; 2] {
        let [first, last] = [stretch.start(), stretch.end()].map(|&x| self.log_size_at(x));
        let log_step = self.log_speed + log_radius;
        let left = (first + last) / 2.0 + TERMS as f64 * log_step - LOG_FACTORIAL + 1.0;
        [larger(first, last), if log_step < (TERMS as f64 / 2.1).ln() { left } else { f64::MAX }]
    }
}

/// The real part of a sum of exponentials, each times a power of a root of unity to the x. Those of
/// one power are a group, whose sum changes slowly.
#[derive(Clone)]
pub struct ExponentialSum {
    turns: RootsOfUnity,
    groups: Vec<Vec<Exponential>>,
}

/// For each group, the Taylor series of its sum on a stretch that is scaled to [-1, 1].
pub struct Expansion<'a> {
    turns: &'a RootsOfUnity,
    groups: Vec<Vec<Complex64>>,
    error: f64,
}

impl ExponentialSum {
    pub fn new(turns: &RootsOfUnity, constant: f64) -> Self {
        let mut groups = vec![Vec::new(); turns.period() as usize / 2 + 1];
        groups[0].push(Exponential::new(constant.into(), Ball::ZERO, 0));
        Self { turns: turns.clone(), groups }
    }

    /// Adds an exponential that turns by `turns` parts of the period at each step.
    pub fn push(&mut self, turns: i64, mut summand: Exponential) {
        let turns = turns.rem_euclid(self.turns.period());
        if let Some(group) = self.groups.get_mut(turns as usize) {
            return group.push(summand);
        }
        // A conjugate has the same real part, and turns the other way.
        (summand.height, summand.rate) = (summand.height.conjugate(), summand.rate.conjugate());
        self.groups[(self.turns.period() - turns) as usize].push(summand);
    }

    /// Whether the series would lose next to nothing on this stretch.
    pub fn fits(&self, stretch: &Stretch) -> bool {
        let (log_radius, mut lost) = ((halves(stretch).1 as f64).ln(), 0.0);
        self.groups.iter().flatten().all(|summand| {
            let [whole, left] = summand.log_losses(stretch, log_radius);
            lost += if whole.min(left) < -56.0 { 0.0 } else { whole.min(left).exp() };
            lost <= LOST_A_STRETCH
        })
    }

    /// Any part of an exponential that is below `negligible` goes into the error.
    pub fn expand(&self, stretch: &Stretch, negligible: f64) -> Expansion<'_> {
        let ((centre, radius), inverses) = (halves(stretch), &*INVERSE_FACTORIALS);
        let (log_radius, log_negligible, mut error) = ((radius as f64).ln(), negligible.ln(), 0.0);
        let mut series_of = |group: &Vec<Exponential>| {
            let is_alive = |summand: &&Exponential| {
                let [whole, left] = summand.log_losses(stretch, log_radius);
                let is_alive = whole > left.max(log_negligible) || whole.is_nan();
                // Most of the others are far smaller still.
                error += match whole - log_negligible {
                    _ if is_alive => 0.0,
                    ..-7.0 => negligible / 1000.0,
                    _ => whole.exp(),
                };
                is_alive
            };
            let (alive, mut sums) = (Vec::from_iter(group.iter().filter(is_alive)), Vec::new());
            for summands in alive.chunks(LANES) {
                let heights = Bundle::of(summands.iter().map(|summand| summand.height));
                let rates = Bundle::of(summands.iter().map(|summand| summand.rate));
                let distances = summands.iter().map(|summand| Ball::whole(centre - summand.anchor));
                let first = heights * (rates * Bundle::of(distances)).exp();
                let step = rates * Ball::whole(radius).into();
                error += add_powers(&mut sums, first, step, negligible);
            }
            let terms = sums.iter().zip(inverses).map(|(sums, &inverse)| sums.sum() * inverse);
            terms.inspect(|term| error += term.radius).map(Ball::rough).collect()
        };
        let groups = self.groups.iter().map(&mut series_of).collect();
        Expansion { turns: &self.turns, groups, error: error * 1.001 }
    }

    /// A bound on the absolute value throughout a range.
    pub fn largest(&self, range: Stretch, context: &Context) -> Result<f64> {
        let (mut from, end) = range.into_inner();
        let (mut largest, mut radius) = (0.0f64, end - from);
        for _ in 0..MOST_STRETCHES {
            if from > end || !largest.is_finite() {
                return Ok(largest);
            }
            context.check()?;
            radius = (2 * radius + 1).min((end - from) / 2);
            while radius > 0 && !self.fits(&(from..=from + 2 * radius)) {
                radius /= 2;
            }
            largest = larger(largest, self.expand(&(from..=from + 2 * radius), NEGLIGIBLE).size());
            from += 2 * radius + 1;
        }
        Ok(f64::INFINITY)
    }
}

/// Adds `term * step^k` to the k-th sum, and bounds the rest of the exponential series.
fn add_powers(sums: &mut Vec<Bundle>, mut term: Bundle, step: Bundle, negligible: f64) -> f64 {
    let (mut tail, size) = (2.0 * term.size() * LANES as f64, step.size());
    for k in 1..=TERMS {
        match sums.get_mut(k - 1) {
            Some(sum) => *sum = *sum + term,
            None => sums.push(term),
        }
        // From here on each term is at most half of the one before.
        let is_falling = (k + 1) as f64 >= 2.0 * size;
        tail *= size / k as f64;
        if is_falling && tail <= negligible * LANES as f64 {
            return tail;
        }
        term = term * step;
    }
    let tail = 2.0
        * unbundled(&[term]).map(|ball| ball.size()).sum::<f64>()
        * INVERSE_FACTORIALS[TERMS].re.high;
    if TERMS as f64 >= 2.0 * size { tail } else { f64::INFINITY }
}

#[cold]
#[inline(never)]
fn slowly(number: i128) -> f64 {
    number as f64
}

/// The centre and the radius of a stretch, whose length must be even.
fn halves(stretch: &Stretch) -> (i128, i128) {
    let radius = (stretch.end() - stretch.start()) / 2;
    (stretch.start() + radius, radius)
}

impl Expansion<'_> {
    /// The series that holds at `x`, and wherever the roots of unity are the same as there.
    pub fn at(&self, x: i128) -> Series {
        let mut terms = vec![0.0; self.groups.iter().map(Vec::len).fold(1, usize::max)];
        let (mut error, roundings) = (self.error, (self.groups.len() + 4) as f64 * ROUNDING);
        for (turns, group) in self.groups.iter().enumerate() {
            let turn = self.turns.at(turns as i64, x);
            for (sum, term) in terms.iter_mut().zip(group) {
                let [re, im] = [term.re * turn.re.high, term.im * turn.im.high];
                *sum += re - im;
                error += roundings * (re.abs() + im.abs()) + turn.radius * term.l1_norm();
            }
        }
        Series { terms, error: error * MARGIN }
    }

    fn size(&self) -> f64 {
        let of_group = |(turns, group): (usize, &Vec<Complex64>)| {
            let is_real = 2 * turns as i64 % self.turns.period() == 0;
            let size = |term: &Complex64| if is_real { term.re.abs() } else { term.l1_norm() };
            group.iter().map(size).sum::<f64>()
        };
        (self.groups.iter().enumerate().map(of_group).sum::<f64>() + self.error) * MARGIN
    }
}
