//! When one player finishes: a guess made of exponentials, and a proof of how far off it can be.
//!
//! Let g(t, x) be the probability of finishing within t rounds from the place x. It is 1 at the
//! finish, and otherwise g(t + 1, x) is the mean of g(t, ·) after a step. A mean never enlarges an
//! error. So a guess is off by at most the sum of how far it misses g at the end of the burn-in,
//! how far it misses 1 at the finish, and how far it fails that equation in all the rounds
//! together.
//!
//! 1. Near the two ends of the track, the guess is compared with the burn-in at every place.
//!    Between them Bernstein's inequality puts g below 1e-20, and the guess is bounded by its
//!    Taylor series.
//! 2. The miss of 1 at the finish is bounded in the same way, over all the rounds.
//! 3. An exponential λ^t w^x fails the equation only by how far its w is from a root, and at a
//!    floor or a wrap by how far its mixture misses the rule there. Each w^x is scaled to be at
//!    most 1 in play. The sum of |λ|^t is at most 1 + 1/|ln |λ|| times its largest term.
//!
//! A player who drifts up is given a floor that they reach with a probability of at most e^-48,
//! which is added too. Call the total δ.
//!
//! With a downward drift, let E e^(θ step) ≤ 1 and φ = E e^(θ step / 2) < 1. A player who starts d
//! below the target is later on the free walk, or above the floor by at most that walk's greatest
//! rise. A rise of y has a probability of at most e^(-θy). So with the floor N below the target,
//! the mean of e^(-θ distance) after t rounds is at most
//!
//! ```text
//! η(t) = min(e^(-θd), φ^t e^(-θd/2)) + (1 + θN) e^(-θN).
//! ```
//!
//! The same argument serves any rate from θ/2 to θ. It shows that an exponential which falls that
//! quickly from the target is seldom met, which keeps the third term small in games of 10^20
//! rounds.

use std::f64::consts::TAU;

use super::burn_in::BurnIn;
use super::contour::{Contour, Node};
use super::modes::{Fit, Modes};
use super::roots::{Root, Roots};
use super::sum::{Exponential, ExponentialSum, NEGLIGIBLE, Stretch};
use super::walker::{Lundberg, Walker};
use crate::context::Context;
use crate::error::Result;
use crate::solve::numeric::ball::{Ball, Number, RootsOfUnity, larger};
use crate::solve::numeric::bundle::{Bundle, LANES, bundled};
use crate::solve::numeric::double_double::DoubleDouble;

pub struct HittingTime {
    /// The probability of having finished, for each round up to one beyond the burn-in.
    pub burn_in: Vec<DoubleDouble>,
    /// For the later rounds, the probability of still playing after one, and of finishing in it.
    pub playing: ExponentialSum,
    pub finishing: ExponentialSum,
    /// A proven bound on the error of the probability of still playing, in any round.
    pub error: f64,
    /// The part of that which a more cautious contour could lessen.
    pub of_contour: f64,
}

/// The exponentials so far, seen in each of the ways in which they are needed.
struct Guess<'a> {
    walker: &'a Walker,
    rounds: Stretch,
    in_time: &'a RootsOfUnity,
    in_space: &'a RootsOfUnity,
    /// Upwards and downwards, each turn's root of unity from place to place.
    patterns: [Vec<Vec<Bundle>>; 2],
    /// The probability of having finished at the end of the burn-in: near the ends, and between
    /// them.
    burn_in: BurnIn,
    middle: Stretch,
    in_middle: ExponentialSum,
    /// The guess at the finish, less 1.
    at_finish: ExponentialSum,
    /// The probabilities of playing and of finishing, from each start.
    from_starts: Vec<[ExponentialSum; 2]>,
    of_rounding: f64,
}

/// The distribution of each of some walkers who differ only in where they start, up to the last
/// round of `span`, after a burn-in that ends with the first.
pub fn find(
    walkers: &[Walker],
    caution: f64,
    span: [f64; 2],
    context: &Context,
) -> Result<Option<Vec<HittingTime>>> {
    let (walker, [first, last]) = (&walkers[0], span.map(|round| round as i128));
    let [in_time, in_space] = &[walker.period(), walker.spacing()].map(RootsOfUnity::new);
    let burn_in = BurnIn::play(walkers, first as usize, context)?;
    let lowest_start = walkers.iter().map(|walker| walker.start).fold(0, i64::min);
    let lowest = match walker.lowest() {
        Some(_) => i128::from(burn_in.zones[burn_in.zones.len() - 1].ends[1] + 1),
        None => i128::from(lowest_start) - i128::from(walker.down) * last,
    };
    let places = 0..pattern_length(in_space);
    let pattern = |turn| bundled(places.clone().map(|place| in_space.at(turn, place as i128)));
    let at_start = [1.0, 0.0].map(|constant| ExponentialSum::new(in_time, constant));
    let mut guess = Guess {
        walker,
        rounds: first..=last,
        in_time,
        in_space,
        patterns: [1, -1].map(|way| (0..walker.period()).map(|turn| pattern(way * turn)).collect()),
        middle: lowest..=(burn_in.zones[0].ends[0] - 1).into(),
        burn_in,
        in_middle: ExponentialSum::new(in_space, 0.0),
        at_finish: ExponentialSum::new(in_time, -1.0),
        from_starts: vec![at_start; walkers.len()],
        of_rounding: 0.0,
    };
    let mut roots = Roots::new(walker);
    for node in Contour::new(walker, caution).nodes(span) {
        context.check()?;
        let modes = Modes::new(walkers, in_space, roots.find(node.rate.exp_m1()));
        let Some(()) = guess.add(node, modes) else { return Ok(None) };
    }
    let Guess { burn_in, from_starts, .. } = guess;
    let near = burn_in.zones.iter().map(|zone| zone.largest()).fold(0.0, larger);
    let at_first = larger(near, guess.in_middle.largest(guess.middle, context)?);
    let of_contour = at_first + guess.at_finish.largest(guess.rounds, context)?;
    let error = 1.001 * (of_contour + guess.of_rounding + burn_in.error + walker.cut);
    let mut times = Vec::new();
    for (burn_in, [playing, finishing]) in burn_in.finished.into_iter().zip(from_starts) {
        times.push(HittingTime { burn_in, playing, finishing, error, of_contour });
    }
    Ok((error < 1.0).then_some(times))
}

impl Guess<'_> {
    /// Adds a node's exponentials, and those of its turns by each root of unity, unless they are
    /// unsound.
    fn add(&mut self, Node { rate, weight }: Node, mut modes: Modes) -> Option<()> {
        let (first, last) = (*self.rounds.start(), *self.rounds.end() as f64);
        // The factor's largest power in these rounds, and the sum of its powers relative to that.
        let (decay, change) = (-rate.re.high, rate.exp_m1());
        let largest = 1.001 * larger(-decay * first as f64, -decay * last).exp();
        let lifetime = last.min(1.001 + 1.001 / decay.abs());
        let defects: Vec<_> =
            modes.roots.iter().map(|root| root.defect * self.exposure(root, lifetime)).collect();
        let is_bounded = |root: &Root| match self.walker.lowest() {
            Some(lowest) => root.log.radius * (-lowest as f64) < 1e-6,
            None => root.log.re.high > 2.0 * root.log.radius,
        };
        modes.roots.iter().all(is_bounded).then_some(())?;
        let at_first = (rate * Ball::whole(first)).exp();
        let mut heights = vec![Vec::new(); modes.roots.len()];

        for turn in 0..self.in_time.period() {
            let in_time =
                turn * self.walker.faces[0].0 * self.in_time.period() / self.in_space.period();
            let turned = self.in_time.at(in_time, 1);
            let change = if turn == 0 { change } else { turned * change + (turned - Ball::ONE) };
            let factor = change + Ball::ONE;
            let height = (weight * factor * change.inverse()).centre();
            let scale = height.size() * largest;
            let at_ends = |fit: &Fit| scale * (fit.at_finish + lifetime * fit.leak);
            let fit = modes.fit(turn, |fit| at_ends(fit) <= NEGLIGIBLE)?;
            let inside =
                fit.heights.iter().zip(&defects).map(|(height, defect)| height.size() * defect);
            self.of_rounding += at_ends(&fit) + scale * inside.sum::<f64>();

            self.at_finish.push(in_time, Exponential::new(height, rate, 0));
            let in_one_round = change * factor.inverse();
            for (index, [playing, finishing]) in self.from_starts.iter_mut().enumerate() {
                let finished = height * modes.at_start(index, turn, &fit.heights, factor);
                playing.push(in_time, Exponential::new(-finished, rate, 0));
                finishing.push(in_time, Exponential::new(finished * in_one_round, rate, 0));
            }
            let height = height * at_first * self.in_time.at(in_time, first);
            heights.iter_mut().zip(&fit.heights).for_each(|(all, &own)| all.push(height * own));
        }
        modes.roots.iter().zip(&heights).for_each(|(root, heights)| self.compare(root, heights));
        Some(())
    }

    /// A bound on the sum over the rounds of the mean of a root's power, where play then is.
    /// Against a drift, a power that falls quickly from the target is seldom met.
    fn exposure(&self, root: &Root, lifetime: f64) -> f64 {
        let steepness = 0.999 * root.log.re.high;
        let lundberg = self.walker.lundberg.filter(|lundberg| steepness >= lundberg.rate / 2.0);
        let Some(Lundberg { rate, fading }) = lundberg else { return lifetime };
        let floor = self.walker.lowest();
        let lifted = floor.map_or(0.0, |floor| Lundberg::lifted(steepness.min(rate), -1 - floor));
        lifetime.min(1.001 / fading + lifetime * lifted)
    }

    /// Sets one root's power, with its height for each turn at the end of the burn-in, against the
    /// probabilities that the burn-in found. It is followed from the end at which it is largest.
    fn compare(&mut self, root: &Root, heights: &[Ball]) {
        let (falls, w) = (root.log.re.high >= 0.0, root.less_one + Ball::ONE);
        let (end, ratio) = if falls { (1, w.inverse()) } else { (0, w) };
        let (len, period) = (pattern_length(self.in_space), self.in_space.period());
        for zone in &mut self.burn_in.zones {
            let first = root.power_at(zone.ends[end]);
            let mut pattern = vec![Bundle::default(); len.div_ceil(LANES)];
            for ((turn, &height), turns) in (0..).zip(heights).zip(&self.patterns[end]) {
                let height = height * first * self.in_space.at(turn, zone.ends[end].into());
                let height = Bundle::from(height);
                pattern.iter_mut().zip(turns).for_each(|(sum, &x)| *sum = *sum + height * x);
            }
            zone.subtract(end, &pattern, len, ratio);
        }
        // Between the zones, the root is the nearest root of unity and the logarithm of the rest.
        let turns = (root.log.im.high / TAU * period as f64).round() as i64;
        let rate = if turns == 0 { root.log } else { root.log - Ball::angle(turns, period) };
        let nearest = if falls { self.middle.end() } else { self.middle.start() };
        let anchor = i128::from(root.anchor);
        let largest = 1.001 * (root.log.re.high * (nearest - anchor) as f64).exp();
        for (turn, &height) in (0..).zip(heights).filter(|_| !self.middle.is_empty()) {
            if let size @ ..=NEGLIGIBLE = height.size() * largest {
                self.of_rounding += size;
            } else {
                let height = height * self.in_space.at(-turns, anchor);
                self.in_middle.push(turn + turns, Exponential::new(height, rate, anchor));
            }
        }
    }
}

/// Whole periods that are long enough to repay a pass on vector lanes.
fn pattern_length(turns: &RootsOfUnity) -> usize {
    48usize.next_multiple_of(turns.period() as usize)
}
