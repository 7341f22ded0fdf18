//! Any walk's distribution, in doubles or in double-doubles.
//!
//! While a race is far from its finish and its floor, `2^k` rounds are one convolution with the
//! distribution of a step squared `k` times. That distribution is about `2^(k/2)` cells wide, so a
//! long race costs about as much as its length.
//!
//! Such a convolution subtracts nothing. It is taken only where Bernstein's inequality, in its form
//! for the largest excursion, leaves under 1e-30 for meeting the finish or the floor on the way.
//! Twice that is added to the absolute error.

use super::window::{self, Status, Stretch, Win, Window};
use super::{Style, cost};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Finish, Finishers, Walk};
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING, Real};
use crate::solve::problem::absorption::Moments;
use crate::solve::walks::bernstein_reach;
use crate::solve::walks::convolution::{Distribution, Tap, convolve};

/// The probability that a k-step convolution may overlook a finish or the floor.
const OVERLOOKED: f64 = 1e-30;
/// What squaring may trim from a distribution, for each round that the distribution stands for.
const TRIMMED_A_ROUND: f64 = 1e-40;
/// A shorter k-step convolution is no cheaper than its rounds.
const SHORTEST_K_STEP: u64 = 256;

/// The distribution of `2^k` rounds.
#[derive(Default)]
struct Power<M> {
    first: u64,
    taps: Vec<Tap<M>>,
    roundings: f64,
    trimmed: f64,
}

pub struct DieWindow<M> {
    distribution: Distribution<M>,
    moments: Moments,
    k_steps: bool,
    powers: Vec<Power<M>>,
    /// The roundings that any path has met, and the most cells that were added up into one `Win`.
    roundings: f64,
    most_terms: usize,
    status: Status,
}

impl<M: Real> Window for DieWindow<M> {
    fn advance(&mut self, to: Stretch, wins: &mut Vec<Win>, context: &Context) -> Result<Status> {
        let (Stretch { end, may_trim }, mut checked) = (to, self.status.seconds);
        while self.distribution.round < end {
            let before = self.distribution.round;
            match self.quiet_rounds(f64::INFINITY).min(end - before) {
                quiet @ SHORTEST_K_STEP.. => self.k_step(quiet.ilog2() as usize, context)?,
                _ => self.play(wins, context)?,
            }
            let proportion = (self.distribution.round - before) as f64 / (end - before) as f64;
            let allowance = (may_trim - self.status.trimmed).max(0.0) * proportion;
            let (below, dropped) = window::trim(&mut self.distribution.cells, allowance);
            self.distribution.first += below;
            self.status.trimmed += dropped;
            if self.status.seconds > checked + cost::BETWEEN_CHECKS {
                checked = self.status.seconds;
                context.check()?;
            }
        }
        let cells = &self.distribution.cells;
        self.status.mass = cells.iter().fold(M::default(), |sum, &cell| sum + cell).into();
        // A win and the mass are each rounded to a double at the end.
        self.status.error_of_wins =
            (self.roundings + self.most_terms as f64) * M::ROUNDING + ROUNDING;
        self.status.error_of_mass = self.status.error_of_wins + cells.len() as f64 * M::ROUNDING;
        Ok(self.status)
    }

    fn cells(&self) -> (u64, Box<dyn Iterator<Item = f64> + '_>) {
        let cells = self.distribution.cells.iter().map(|&cell| cell.into());
        (self.distribution.first, Box::new(cells))
    }

    fn quiet_rounds(&self, seconds: f64) -> u64 {
        let left = self.distribution.walk.most_rounds().saturating_sub(self.distribution.round);
        let lengths = std::iter::successors(Some(SHORTEST_K_STEP), |rounds| Some(2 * rounds));
        let suits = |&rounds: &u64| {
            let cost = cost::of_squaring::<M>(&self.distribution.walk, self.moments, rounds as f64);
            self.k_steps && rounds <= left && cost <= seconds && self.is_quiet(rounds)
        };
        lengths.take_while(suits).last().unwrap_or(0)
    }
}

impl<M: Real> DieWindow<M> {
    pub fn new(walk: &Walk, style: Style) -> Self {
        Self {
            distribution: Distribution::new(walk),
            moments: Moments::of(&walk.increments, 0),
            k_steps: style != Style::Plain && walk.finishes[0].track.modulus.is_none(),
            powers: Vec::new(),
            roundings: 0.0,
            most_terms: 0,
            status: Status { mass: 1.0, ..Status::default() },
        }
    }

    fn play(&mut self, wins: &mut Vec<Win>, context: &Context) -> Result<()> {
        let (round, width) = (self.distribution.round + 1, self.distribution.cells.len());
        self.make_room(width + self.distribution.walk.span(), context)?;
        let (mut sum, mut terms) = ((Finishers(0), M::default()), 0);
        let mut close = |(finishers, mass): (Finishers, M)| {
            let mass: f64 = mass.into();
            wins.extend((mass > 0.0).then_some(Win { round, finishers, mass }));
        };
        self.distribution.play(context, |finishers, mass| {
            if finishers != sum.0 {
                close(std::mem::replace(&mut sum, (finishers, M::default())));
            }
            (sum.1, terms) = (sum.1 + mass, terms + 1);
        })?;
        close(sum);
        self.roundings += self.distribution.roundings();
        self.most_terms = self.most_terms.max(terms);
        let (span, taps) = (self.distribution.walk.span(), cost::of_taps(&self.distribution.taps));
        self.status.seconds += cost::of_die_round::<M>(taps, width as f64, span as f64);
        Ok(())
    }

    /// Asks for the memory before a buffer doubles.
    fn make_room(&self, cells: usize, context: &Context) -> Result<()> {
        let grows = cells > self.distribution.scratch.capacity();
        if grows { context.reserve((4 * cells * size_of::<M>()) as u64) } else { Ok(()) }
    }

    /// Whether all mass stays clear of the finishes and the floor for this many rounds, but for a
    /// proportion of `OVERLOOKED`.
    fn is_quiet(&self, rounds: u64) -> bool {
        let Distribution { walk, cells, first, round, .. } = &self.distribution;
        let (rounds, exponent) = (rounds as f64, (2.0 / OVERLOOKED).ln());
        // The margin covers the rounding of the moments, which is far smaller.
        let reach = bernstein_reach(exponent, walk.span() as f64, rounds * self.moments.variance);
        let reach = 1.001 * reach + 1e-9 * rounds * self.moments.mean;
        walk.finishes.iter().all(|Finish { track, base, gain }| {
            let now = |cell: u64| (track.start + *round as i64 * base + cell as i64 * gain) as f64;
            let ends = [now(*first), now(first + cells.len() as u64 - 1)];
            let moved = rounds * (*base as f64 + self.moments.mean * *gain as f64);
            let strayed = reach * gain.abs() as f64 + 1e-9 * rounds * base.abs() as f64;
            let highest = ends[0].max(ends[1]) + moved.max(0.0) + strayed;
            let lowest = ends[0].min(ends[1]) + moved.min(0.0) - strayed;
            highest < track.highest() as f64
                && track.floor.is_none_or(|floor| lowest > floor as f64)
        })
    }

    /// The distribution of one round, or else the square of the last power.
    fn next_power(&self, context: &Context) -> Result<Power<M>> {
        let (mut cells, mut power) = (Vec::new(), Power { roundings: 2.0, ..Power::default() });
        if let Some(half) = self.powers.last() {
            self.make_room(2 * half.taps.len(), context)?;
            let probabilities: Vec<_> = half.taps.iter().map(|tap| tap.probability).collect();
            convolve(&mut cells, &probabilities, &half.taps, context)?;
            (power.first, power.trimmed) = (2 * half.first, 2.0 * half.trimmed);
            power.roundings = 2.0 * half.roundings + half.taps.len() as f64;
        } else {
            convolve(&mut cells, &[DoubleDouble::ONE.into()], &self.distribution.taps, context)?;
        }
        let may_trim = TRIMMED_A_ROUND * (1u64 << self.powers.len()) as f64;
        let (below, dropped) = window::trim(&mut cells, may_trim);
        (power.first, power.trimmed) = (power.first + below, power.trimmed + dropped);
        let tap = |(offset, probability)| Tap { offset, len: 1, probability };
        power.taps = cells.into_iter().enumerate().map(tap).collect();
        Ok(power)
    }

    /// Moves on by `2^doublings` rounds, in which nobody finishes.
    fn k_step(&mut self, doublings: usize, context: &Context) -> Result<()> {
        while self.powers.len() <= doublings {
            self.powers.push(self.next_power(context)?);
            let len = self.powers[self.powers.len() - 1].taps.len() as f64;
            // The half that was squared is about 1 / sqrt(2) as wide.
            self.status.seconds += cost::of_products::<M>(len * len / 2.0);
        }
        let (power, distribution) = (&self.powers[doublings], &mut self.distribution);
        convolve(&mut distribution.scratch, &distribution.cells, &power.taps, context)?;
        let products = distribution.cells.len() as f64 * power.taps.len() as f64;
        self.status.seconds += cost::of_products::<M>(products);
        std::mem::swap(&mut distribution.cells, &mut distribution.scratch);
        (distribution.first, distribution.round) =
            (distribution.first + power.first, distribution.round + (1 << doublings));
        distribution.lines.skip(1 << doublings);
        self.roundings += power.roundings + power.taps.len() as f64;
        // Mass that strayed is missing where it should be, and present where it should not.
        self.status.absolute_error += 2.0 * OVERLOOKED;
        self.status.trimmed += power.trimmed;
        Ok(())
    }
}
