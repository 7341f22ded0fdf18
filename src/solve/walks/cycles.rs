//! Large games of multiples with one very lopsided coin, solved one rare toss at a time.
//!
//! Between two rare tosses play runs round a cycle of the common move, perhaps for 1/p rounds.
//! The expected visits to the cycle after `k` rare tosses follow, without subtraction, from
//! `visits_k(i) = rare * visits_(k-1)(i) + common * visits_k(i-1)`.
//! Time: the cycle's length times the rare tosses in a long game. Memory: the cycle's length.

use crate::context::Context;
use crate::error::Result;
use crate::model::Finishers;
use crate::number::arithmetic::{gcd, lcm};
use crate::number::estimate::Estimate;
use crate::solve::choose::{Budget, give_up_if};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble};
use crate::solve::numeric::residual::mean_square;
use crate::solve::problem::{Problem, parts_of, probabilities_of};
use crate::solve::solution::Solution;

/// The visits take 16 bytes a position.
const MAX_LENGTH: u64 = 30_000_000;
/// Measured time for both passes over one position.
const SECONDS_A_POSITION: f64 = 2.5e-8;
/// Going on until this little is undecided costs only a few more rare tosses.
const UNDECIDED: f64 = 1e-17;
/// Even if hardly any rare toss is expected, about this many are followed.
const FEWEST_TOSSES: f64 = 8.0;
/// For each position and rare toss, a path meets at most this many roundings: three in the
/// probability of leaving, three in each pass, and one in each of the sums; and twice that for the
/// variance.
const ROUNDINGS_A_POSITION: f64 = 24.0;
/// Positions between two checks of the context: some milliseconds.
const BETWEEN_CHECKS: usize = 1 << 18;

const ZERO: DoubleDouble = DoubleDouble::ZERO;

pub struct Cycles<'a> {
    problem: &'a Problem<'a>,
    common: (&'a [i64], DoubleDouble),
    rare: (&'a [i64], DoubleDouble),
    length: usize,
}

impl<'a> Cycles<'a> {
    /// The method for a game, if it has one coin, a goal of multiples and cycles that fit in
    /// memory.
    pub fn of(problem: &'a Problem<'a>) -> Option<Self> {
        let [draw] = &problem.model.draws[..] else { return None };
        let probabilities = (draw.len() <= 2).then(|| probabilities_of(draw))?;
        // A coin with one side gets a second, which never comes up.
        let second = (draw.outcome(draw.len() - 1), *probabilities.get(1).unwrap_or(&ZERO));
        let first = (draw.outcome(0), probabilities[0]);
        let (common, rare) = if first.1.high > 0.5 { (first, second) } else { (second, first) };
        let mut length = 1;
        for (track, step) in problem.model.tracks.iter().zip(common.0) {
            let modulus = track.modulus? as u64;
            length = lcm(length, modulus / gcd(modulus, step.unsigned_abs()));
            (length <= MAX_LENGTH).then_some(())?;
        }
        Some(Self { problem, common, rare, length: length as usize })
    }

    fn rare_tosses(&self) -> f64 {
        self.problem.absorption().rounds * self.rare.1.high + FEWEST_TOSSES
    }

    /// The seconds and the bytes.
    pub fn cost(&self) -> (f64, f64) {
        let length = self.length as f64;
        (self.rare_tosses() * length * SECONDS_A_POSITION, 33.0 * length)
    }

    /// The bounds. It gives up if they take longer than the allowance.
    pub fn solve(&self, budget @ Budget { allowance, context, .. }: Budget) -> Result<Solution> {
        self.problem.firm_up_absorption(budget)?;
        let Self { problem, common: (_, common), rare: (_, rare), length } = *self;
        let Problem { model, accuracy, .. } = problem;
        // The probability of a rare toss within one lap, 1 - common^length, as a geometric sum.
        let mut leaving = ZERO;
        self.each(context, |_| leaving = leaving * common + rare)?;
        // The visits, and for the variance the visits that follow each visit.
        let mut layers = vec![vec![ZERO; length]; 1 + usize::from(accuracy.variance)];
        let (mut totals, mut won) = ([DoubleDouble::ONE; 2], vec![ZERO; model.players().len() + 1]);
        let (mut position, mut finishers) = (model.first_position(), vec![Finishers(0); length]);
        for tosses in 0.. {
            // The cycle begins one common move on, and ends where it began.
            self.each(context, |index| {
                finishers[index] = model.advance(&mut position, self.common.0.iter().copied());
            })?;
            let (mut sums, mut earlier) = ([ZERO; 2], None::<&[DoubleDouble]>);
            for (layer, visits) in layers.iter_mut().enumerate() {
                // The start is no part of the cycle, and sends its mass by either move.
                match tosses {
                    0 => visits[0] = common,
                    1 => visits[length - 1] += rare,
                    _ => {}
                }
                if let Some(earlier) = earlier {
                    self.each(context, |index| visits[index] += earlier[index])?;
                }
                let mut carried = ZERO;
                let wins = |index: usize| finishers[index] != Finishers(0);
                self.each(context, |i| {
                    carried = if wins(i) { ZERO } else { (carried + visits[i]) * common }
                })?;
                carried = if (0..length).any(wins) { carried } else { carried / leaving };
                self.each(context, |index| {
                    let mut here = carried + visits[index];
                    if wins(index) {
                        let mass = std::mem::take(&mut here);
                        let parts = parts_of(model, finishers[index]).filter(|_| layer == 0);
                        parts.for_each(|part| won[part] += mass);
                    }
                    sums[layer] += here;
                    (carried, visits[index]) = (here * common, here);
                })?;
                totals[layer] += sums[layer];
                earlier = Some(visits);
            }
            for visits in &mut layers {
                self.each(context, |index| visits[index] = visits[index] * rare)?;
            }
            model.advance(&mut position, self.rare.0.iter().copied());

            // What goes on to another rare toss, and the same times the rounds that it has played.
            let [undecided, aged] =
                sums.map(|sum| (sum + f64::from(tosses == 0).into()).high * rare.high * 1.001);
            let (longest, done) = (problem.absorption().longest_mean, f64::from(tosses + 1));
            if undecided <= UNDECIDED.min(accuracy.undecided(totals[0].high, longest)) {
                let error = (ROUNDINGS_A_POSITION * done * length as f64 * DD_ROUNDING).exp_m1();
                let bounded = |DoubleDouble { high, .. }, more: f64| {
                    Estimate::between(high - high * error, high, high + (high * error + more))
                };
                let mean = bounded(totals[0], undecided * longest);
                let half = bounded(totals[1], longest * (aged + undecided * longest));
                let square = accuracy.variance.then(|| mean_square(half, mean));
                let parts = won.into_iter().map(|won| Some(bounded(won, undecided))).collect();
                let bounds = problem.bounds(Method::Cycles, parts, Estimate::certain(0.0));
                return Ok(bounds.with_moments(accuracy, mean, square));
            }
            give_up_if(done * length as f64 * SECONDS_A_POSITION > allowance)?;
            context.report(done / self.rare_tosses())?;
        }
        unreachable!("the allowance ends the tosses")
    }

    /// Visits each place on the cycle in turn.
    #[inline(always)]
    fn each(&self, context: &Context, mut visit: impl FnMut(usize)) -> Result<()> {
        for first in (0..self.length).step_by(BETWEEN_CHECKS) {
            // Double-doubles need the fused multiplication, which only a known level has.
            fearless_simd::dispatch!(crate::simd::level(), _ => for index in first..self.length.min(first + BETWEEN_CHECKS) {
                visit(index);
            });
            context.check()?;
        }
        Ok(())
    }
}
