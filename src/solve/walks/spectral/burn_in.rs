//! The burn-in: the first rounds, played plainly, and the comparison of the exponentials with where
//! they leave off.
//!
//! Only the places within reach of the target matter by then. So a long track is shortened to
//! the stretches at its two ends, and from anywhere between them nobody has finished.

use fearless_simd::dispatch;

use super::sum::NEGLIGIBLE;
use super::walker::{Domain, Walker};
use crate::context::Context;
use crate::error::Result;
use crate::solve::numeric::ball::{Ball, Number, larger};
use crate::solve::numeric::bundle::{Bundle, LANES, unbundled};
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble};
use crate::solve::walks::bernstein_reach;
use crate::solve::walks::convolution::{Tap, convolve};

/// The probability of going beyond reach, in one direction from one round on, is e to minus this.
const REACH_EXPONENT: f64 = 64.0;

/// How far a walk strays in so many rounds, by Freedman's form of Bernstein's inequality.
pub fn reach(walker: &Walker, rounds: f64) -> f64 {
    let span = (walker.down + walker.up) as f64;
    let deviation = bernstein_reach(REACH_EXPONENT, span, rounds * walker.variance);
    let surely = rounds * walker.down.max(walker.up) as f64;
    (1.001 * (deviation + rounds * walker.drift.size())).min(surely).ceil() + 1.0
}

/// Neighbouring places, with each one's probability of having finished, less the exponentials so
/// far.
pub struct Zone {
    pub ends: [i64; 2],
    /// The two parts of that difference: one listed from the lowest place, and one from the
    /// highest.
    from_ends: [Vec<DoubleDouble>; 2],
    /// The sum of the sizes of all that was added, and a bound on the error of any place.
    size: f64,
    error: f64,
}

pub struct BurnIn {
    /// The probability of having finished from each start, for each round up to one beyond the
    /// burn-in.
    pub finished: Vec<Vec<DoubleDouble>>,
    /// The places near the target come first. There may be others near the lower end.
    pub zones: Vec<Zone>,
    /// A bound on the error of all these probabilities, and on those that were left out.
    pub error: f64,
}

impl BurnIn {
    /// The walkers differ only in where they start.
    pub fn play(walkers: &[Walker], rounds: usize, context: &Context) -> Result<Self> {
        let (walker, span) = (&walkers[0], (walkers[0].down + walkers[0].up) as usize);
        let (reach, lowest) = (reach(walker, rounds as f64 + 1.0) as i64, walker.lowest());
        let count = lowest.map_or(2 * reach, |lowest| (-lowest).min(2 * reach));
        let short = match walker.domain {
            Domain::Circle(_) => Domain::Circle(count + 1),
            _ => Domain::Floor(-count),
        };
        let index = |place: i64| match lowest {
            _ if place >= -reach => Some((place + count) as usize),
            Some(lowest) if place < lowest + reach => Some((place - lowest) as usize),
            _ => None,
        };
        let tap = |&(step, probability): &(i64, _)| Tap {
            offset: (walker.up - step) as usize,
            len: 1,
            probability,
        };
        let taps: Vec<_> = walker.faces.iter().rev().map(tap).collect();
        let mut cells = vec![DoubleDouble::ZERO; count as usize];
        let mut finished = vec![vec![DoubleDouble::ZERO]; walkers.len()];
        let (mut padded, mut next) = (Vec::new(), Vec::new());
        for round in 0..=rounds {
            let after = |place: i64| match walker.domain.land(place) {
                Some(place) => index(place).map_or(DoubleDouble::ZERO, |index| cells[index]),
                None => DoubleDouble::ONE,
            };
            for (finished, Walker { start, .. }) in finished.iter_mut().zip(walkers) {
                finished.push(walker.faces.iter().map(|&(step, p)| p * after(start + step)).sum());
            }
            if round < rounds {
                let cell = |place: i64| cells[(place + count) as usize];
                let outside = |place| short.land(place).map_or(DoubleDouble::ONE, cell);
                padded.clear();
                padded.extend((-count - walker.down..-count).map(outside));
                padded.extend_from_slice(&cells);
                padded.extend((0..walker.up).map(outside));
                convolve(&mut next, &padded, &taps, context)?;
                cells.copy_from_slice(&next[span..span + count as usize]);
                context.check()?;
            }
        }
        let zone = |ends: [i64; 2]| {
            let probabilities = (ends[0]..=ends[1]).filter_map(index).map(|index| cells[index]);
            let from_ends =
                [probabilities.clone().collect(), vec![DoubleDouble::ZERO; probabilities.count()]];
            Zone { ends, from_ends, size: 1.0, error: 0.0 }
        };
        let zones = match lowest {
            Some(lowest) if lowest == -count => vec![zone([lowest, -1])],
            Some(lowest) => vec![zone([-reach, -1]), zone([lowest, lowest + reach - 1])],
            None => vec![zone([-reach, -1])],
        };
        let a_round = 4.0 * (-REACH_EXPONENT).exp() + (2 * taps.len() + 2) as f64 * DD_ROUNDING;
        Ok(Self { finished, zones, error: (rounds + 2) as f64 * a_round })
    }
}

impl Zone {
    /// Takes away the real part of `ratio^k * pattern[k]` at the k-th place from one end, where the
    /// pattern repeats after `len` entries. Rounding aside, the ratio must be no larger than 1.
    pub fn subtract(&mut self, end: usize, pattern: &[Bundle], len: usize, ratio: Ball) {
        let size = pattern.iter().map(Bundle::size).fold(0.0, larger);
        self.size += size;
        if size <= NEGLIGIBLE {
            self.error += 1.001 * size;
            return;
        }
        let mut powers =
            Bundle::of(std::iter::successors(Some(Ball::ONE), |&power| Some(power * ratio)));
        let (onwards, mut block) = (Bundle::from(powers.get(LANES - 1) * ratio), Vec::new());
        for &pattern in pattern {
            block.push(powers * pattern);
            powers = powers * onwards;
        }
        let (re, im): (Vec<_>, Vec<_>) = unbundled(&block).map(|term| (term.re, term.im)).unzip();
        let of_block =
            unbundled(&block).map(|term| term.radius).fold(0.0, larger) + DD_ROUNDING * size;
        let (mut head, stride, mut error) = (-Ball::ONE, ratio.power(len as i64), 0.0);
        for sums in self.from_ends[end].chunks_mut(len) {
            if head.size() * size <= NEGLIGIBLE {
                error = larger(error, head.size() * size);
                break;
            }
            error = larger(error, head.radius * size + head.size() * of_block);
            dispatch!(crate::simd::level(), _ => add_real_parts(sums, &head, [&re, &im]));
            head = head * stride;
        }
        self.error += 1.001 * (error + DD_ROUNDING * self.size);
    }

    /// A bound on what is left at any place.
    pub fn largest(&self) -> f64 {
        let left = self.from_ends[0].iter().zip(self.from_ends[1].iter().rev());
        let largest = left.map(|(&x, &y)| (x + y).high.abs()).fold(0.0, larger);
        1.001 * largest + self.error + DD_ROUNDING * self.size
    }
}

#[inline(always)]
fn add_real_parts(sums: &mut [DoubleDouble], head: &Ball, [re, im]: [&[DoubleDouble]; 2]) {
    let (x, y) = (head.re, head.im.negated());
    for ((sum, &re), &im) in sums.iter_mut().zip(re).zip(im) {
        *sum += x * re + y * im;
    }
}
