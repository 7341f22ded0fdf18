//! The games that have ended, with a running bound on each kind of error.
//!
//! Here u is the unit roundoff, and H the bound on the expected absorption time. Trimmed mass
//! counts as still in play. Propagation stops when what is in play is under an eighth of the
//! tolerance, and times H under 1e-10 of the mean. With no finite H it stops at three quarters of
//! the tolerance. It never stops because a change is small.
//!
//! **Rounding.** With a coin, each path's weight meets three roundings a round: of the probability,
//! of the product and of the sum. Nothing is negative, so mass that wins in round t is within a
//! factor (1 + u)^3t of the truth. Summed over the rounds, a probability errs by at most 3u times
//! the mean length, or 6u with two coins, plus a few u for the final sums. The width is twice that,
//! which fits the default of 18u times the mean. A die with f faces has about f + 2 roundings a
//! round.
//!
//! **The mean.** An absolute error or trimmed mass that arises by round t moves the mean by at most
//! t + H times its size.
//!
//! **The variance** is taken about the computed mean c, as E(T - c)² - (mean - c)². The first term
//! is a sum of positive terms, and so has only the relative error. The second is at most the square
//! of the mean's width.

use dashu_ratio::RBig;

use super::joint::JointDistribution;
use super::tail::TailBounds;
use super::window::Status;
use crate::model::{Finishers, Player};
use crate::number::estimate::Estimate;
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble, ROUNDING, UNDERFLOW};
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

/// Wins are added up in plain doubles this many at a time, which is four times as fast as
/// double-doubles.
const WINS_A_SUM: usize = 12;
/// A slot for each player's wins, one for the ties, and one for what counts as neither.
const SLOTS: usize = Player::ALL.len() + 2;

pub struct Absorbed<'a> {
    problem: &'a Problem<'a>,
    /// For each set of finishers, the two slots that it adds to.
    slots: Vec<[u8; 2]>,
    pub sums: Sums,
    /// The joint distribution after its last whole stretch.
    joint: Status,
    pub tail: TailBounds,
}

#[derive(Default)]
pub struct Sums {
    /// The rounds that have been taken in.
    round: f64,
    pub won: [DoubleDouble; SLOTS],
    won_error: [f64; SLOTS],
    ended_rounds: DoubleDouble,
    rounds_error: f64,
    /// The sums of the mass, times the round and times its square, and their number of terms.
    moments: [DoubleDouble; 3],
    terms: f64,
    /// The most that absolute errors and trimmed mass can add to the mean.
    misplaced_rounds: f64,
}

impl<'a> Absorbed<'a> {
    pub fn new(problem: &'a Problem<'a>, joint: Status) -> Self {
        let slots = |set: u8| {
            let mut parts = parts_of(problem.model, Finishers(set));
            [0; 2].map(|_| parts.next().unwrap_or(SLOTS - 1) as u8)
        };
        let slots = (0..1 << problem.model.players().len()).map(slots).collect();
        Self { problem, slots, sums: Sums::default(), joint, tail: TailBounds::open(problem.model) }
    }

    /// Takes in the joint distribution's last stretch.
    pub fn add(&mut self, joint: &JointDistribution) {
        let (used, sums) = (self.tail.parts.len(), &mut self.sums);
        let (mut won, mut rounds) = ([DoubleDouble::ZERO; SLOTS], DoubleDouble::ZERO);
        for wins in joint.wins.chunks(WINS_A_SUM) {
            let (mut masses, mut weighted) = ([0.0; SLOTS], 0.0);
            for win in wins {
                let [first, second] = self.slots[usize::from(win.finishers.0)];
                masses[usize::from(first) % SLOTS] += win.mass;
                masses[usize::from(second) % SLOTS] += win.mass;
                weighted += win.mass * win.round as f64;
            }
            won.iter_mut().zip(&masses[..used]).for_each(|(won, &mass)| *won += mass.into());
            rounds += weighted.into();
        }
        let error = joint.status.error_of_wins + WINS_A_SUM as f64 * ROUNDING;
        for (slot, won) in won.into_iter().enumerate().take(used) {
            sums.won[slot] += won;
            sums.won_error[slot] += error * won.high.abs();
        }
        sums.ended_rounds += rounds;
        sums.rounds_error += error * rounds.high.abs();
        for win in joint.wins.iter().filter(|_| self.problem.accuracy.variance) {
            let [mass, round] = [win.mass, win.round as f64].map(DoubleDouble::from);
            let terms = [mass, mass * round, mass * round * round];
            sums.moments.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            sums.terms += 1.0;
        }

        let misplaced = |status: Status| status.absolute_error + status.trimmed;
        let more = misplaced(joint.status) - misplaced(self.joint);
        (self.joint, sums.round) = (joint.status, joint.round as f64);
        let longest = self.problem.absorption().longest_mean_after(sums.round);
        sums.misplaced_rounds += more * (sums.round + longest);
    }

    /// The mean length, if no game went on past this round.
    pub fn mean_so_far(&self) -> f64 {
        self.sums.ended_rounds.high + self.sums.round * self.joint.mass
    }

    /// It covers the error of the mass in play, and the roundings in the error terms themselves.
    fn margin(&self) -> f64 {
        1.001 * (1.0 + self.joint.error_of_mass).powi(2)
    }

    pub fn bounds(&self) -> Solution {
        let Status { mass: in_play, trimmed, absolute_error, error_of_mass, .. } = self.joint;
        let Sums { round, won, won_error, ended_rounds, rounds_error, .. } = self.sums;
        let (margin, players) = (self.margin(), self.problem.model.players().len());
        let (absolute_error, trimmed) = (absolute_error * margin, trimmed * margin);
        let at_most = |proportion: f64| proportion * in_play * (1.0 + error_of_mass);
        let decided: f64 = won[..players].iter().map(|won| won.high).sum();
        let part = |(slot, &proportion): (usize, &f64)| {
            let (won, error) = (won[slot].high, won_error[slot] + absolute_error);
            let more = at_most(proportion) + trimmed;
            // The estimate gives each part its proportion so far of what is left, within the tail
            // bounds.
            let guess = (won / decided.max(UNDERFLOW) * (in_play + trimmed)).clamp(0.0, more);
            Some(Estimate::between(won - error, won + guess, won + (error + more)))
        };
        let parts = self.tail.parts.iter().enumerate().map(part).collect();
        let least = self.tail.never[0] * in_play * (1.0 - error_of_mass);
        let most = at_most(self.tail.never[1]);
        let never =
            Estimate::between(least - absolute_error, most, most + (absolute_error + trimmed));

        let ended = ended_rounds.high;
        let longest = self.problem.absorption().longest_mean_after(round);
        let misplaced = self.sums.misplaced_rounds * margin;
        let (error, so_far) = (rounds_error + misplaced, round * in_play);
        let further = (in_play + UNDERFLOW) * longest * margin;
        let rounds = Estimate::between(
            ended + (so_far / margin - error),
            ended + so_far + in_play * ended.min(longest),
            ended + (so_far * margin + further + error),
        );
        // Past 10^8 rounds the worst case of rounding exceeds the accuracy, and the bounds say so.
        let is_settled = misplaced + further <= self.problem.accuracy.mean_error() * rounds.lower;
        let variance =
            (self.problem.accuracy.variance && is_settled).then(|| self.variance(rounds)).flatten();
        Solution {
            rounds: is_settled.then(|| rounds.into()),
            variance: variance.map(Into::into),
            ..self.problem.bounds(Method::Front, parts, never)
        }
    }

    /// The mean square of the distance from the computed mean has only relative errors from
    /// rounding, where the square of the length less that of the mean would cancel.
    fn variance(&self, mean: Estimate) -> Option<Estimate> {
        let Status { mass: in_play, trimmed, absolute_error, error_of_mass, .. } = self.joint;
        let Sums { round, moments, terms, .. } = self.sums;
        let [mass, first, second] = moments.map(DoubleDouble::exactly);
        let centre = RBig::try_from(mean.value).ok()?;
        let about_centre =
            (second? - (first? * RBig::from(2) - mass? * &centre) * centre).to_f64().value();
        // Each of the three terms just above is at most twice the second moment.
        let of_rounding =
            6.0 * (terms + 2.0) * DD_ROUNDING * (moments[2].high + mean.upper.powi(2));
        let farthest = round + mean.upper + self.problem.absorption().root_mean_square_after(round);
        let misplaced = (absolute_error + trimmed + in_play + UNDERFLOW) * farthest * farthest;
        let error = (about_centre.abs() * error_of_mass + of_rounding + misplaced) * self.margin();
        let lower = about_centre - error - mean.width().powi(2) * self.margin();
        let variance = Estimate::between(lower, about_centre, about_centre + error);
        self.problem.accuracy.settled_variance(variance)
    }
}
