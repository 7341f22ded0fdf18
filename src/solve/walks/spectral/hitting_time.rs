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
use super::contour::Node;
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
    in_time: RootsOfUnity,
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

impl HittingTime {
    /// The distribution from each of `starts` up to the last of `rounds`, after a burn-in that ends
    /// with the first.
    pub fn of(
        walker: &Walker,
        starts: &[i64],
        nodes: &[Node],
        rounds: Stretch,
        context: &Context,
    ) -> Result<Option<Vec<Self>>> {
        let (first, last) = rounds.clone().into_inner();
        let in_time = RootsOfUnity::new(walker.period());
        let in_space = RootsOfUnity::new(walker.spacing());
        let burn_in = BurnIn::play(walker, starts, first as usize, context)?;
        let deepest =
            i128::from(starts.iter().copied().fold(0, i64::min)) - i128::from(walker.down) * last;
        let lowest = walker
            .lowest()
            .map_or(deepest, |_| (burn_in.zones[burn_in.zones.len() - 1].ends[1] + 1).into());
        let pattern = |turn: i64| {
            let places = 0..pattern_length(&in_space) as i128;
            bundled(&Vec::from_iter(places.map(|place| in_space.at(turn, place))))
        };
        let mut guess = Guess {
            patterns: [1, -1]
                .map(|way| (0..walker.period()).map(|turn| pattern(way * turn)).collect()),
            walker,
            rounds,
            in_space: &in_space,
            middle: lowest..=(burn_in.zones[0].ends[0] - 1).into(),
            burn_in,
            in_middle: ExponentialSum::new(&in_space, 0.0),
            at_finish: ExponentialSum::new(&in_time, -1.0),
            from_starts: vec![
                [1.0, 0.0].map(|at_first| ExponentialSum::new(&in_time, at_first));
                starts.len()
            ],
            in_time,
            of_rounding: 0.0,
        };
        let mut roots = Roots::new(walker);
        for node in nodes {
            context.check()?;
            let modes = Modes::new(walker, starts, &in_space, roots.find(node.rate.exp_m1()));
            if guess.add(node, modes).is_none() {
                return Ok(None);
            }
        }
        let Guess { burn_in, from_starts, .. } = guess;
        let near = burn_in.zones.iter().map(|zone| zone.largest()).fold(0.0, larger);
        let at_first = larger(near, guess.in_middle.largest(guess.middle, context)?);
        let of_contour = at_first + guess.at_finish.largest(guess.rounds, context)?;
        let error = 1.001 * (of_contour + guess.of_rounding + burn_in.error + walker.cut);
        let hitting_time = |(burn_in, [playing, finishing]): (_, [ExponentialSum; 2])| Self {
            burn_in,
            playing,
            finishing,
            error,
            of_contour,
        };
        Ok((error < 1.0)
            .then(|| burn_in.finished.into_iter().zip(from_starts).map(hitting_time).collect()))
    }
}

impl Guess<'_> {
    /// Adds a node's exponentials, and those of its turns by each root of unity, unless they are
    /// unsound.
    fn add(&mut self, &Node { rate, weight, turn: only }: &Node, mut modes: Modes) -> Option<()> {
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
                turn * self.walker.steps[0] * self.in_time.period() / self.in_space.period();
            if only.is_some_and(|only| only != in_time.rem_euclid(self.in_time.period())) {
                continue;
            }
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
            for (all, &own) in heights.iter_mut().zip(&fit.heights) {
                all.push((turn, height * own));
            }
        }
        for (sweep, heights) in self.sweeps(&modes).iter().zip(&heights) {
            self.compare(sweep, heights);
        }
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

    fn sweeps(&self, modes: &Modes) -> Vec<Sweep> {
        let ends = self.burn_in.zones.iter().map(|zone| zone.ends.map(|end| modes.powers_at(end)));
        let (ends, period): (Vec<_>, _) = (ends.collect(), self.in_space.period());
        let sweep = |(index, root): (usize, &Root)| {
            let (anchor, w) = (modes.anchor(root), root.less_one + Ball::ONE);
            let falls = root.log.re.high >= 0.0;
            let turns = (root.log.im.high / TAU * period as f64).round() as i64;
            let nearest = if falls { self.middle.end() } else { self.middle.start() };
            Sweep {
                anchor,
                falls,
                ratio: if falls { w.inverse() } else { w },
                firsts: ends.iter().map(|powers| powers[usize::from(falls)][index]).collect(),
                turns,
                rate: if turns == 0 { root.log } else { root.log - Ball::angle(turns, period) },
                in_middle: 1.001 * (root.log.re.high * (nearest - i128::from(anchor)) as f64).exp(),
            }
        };
        modes.roots.iter().enumerate().map(sweep).collect()
    }

    /// Sets one root's power, with its height for each turn at the end of the burn-in, against the
    /// probabilities that the burn-in found.
    fn compare(&mut self, sweep: &Sweep, heights: &[(i64, Ball)]) {
        let (end, len) = (usize::from(sweep.falls), pattern_length(self.in_space));
        for (zone, &first) in self.burn_in.zones.iter_mut().zip(&sweep.firsts) {
            let mut pattern = vec![Bundle::default(); len.div_ceil(LANES)];
            for &(turn, height) in heights {
                let height =
                    Bundle::from(height * first * self.in_space.at(turn, zone.ends[end].into()));
                let turns = &self.patterns[end][turn as usize];
                pattern.iter_mut().zip(turns).for_each(|(sum, &x)| *sum = *sum + height * x);
            }
            zone.subtract(end, &pattern, len, sweep.ratio);
        }
        for &(turn, height) in heights.iter().filter(|_| !self.middle.is_empty()) {
            if let size @ ..=NEGLIGIBLE = height.size() * sweep.in_middle {
                self.of_rounding += size;
            } else {
                let height = height * self.in_space.at(-sweep.turns, sweep.anchor.into());
                self.in_middle.push(
                    turn + sweep.turns,
                    Exponential::new(height, sweep.rate, sweep.anchor.into()),
                );
            }
        }
    }
}

/// Whole periods that are long enough to repay a pass on vector lanes.
fn pattern_length(turns: &RootsOfUnity) -> usize {
    48usize.next_multiple_of(turns.period() as usize)
}

/// One root's power, followed from the end at which it is largest.
struct Sweep {
    anchor: i64,
    /// Whether it is followed downwards, and its ratio from place to place.
    falls: bool,
    ratio: Ball,
    /// Its value where it enters each zone, and a bound on it between the zones.
    firsts: Vec<Ball>,
    in_middle: f64,
    /// The root, as the nearest root of unity and the logarithm of the rest.
    turns: i64,
    rate: Ball,
}
