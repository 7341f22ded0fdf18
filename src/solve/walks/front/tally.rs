//! The games that have ended, with a running bound on each kind of error.

use dashu_ratio::RBig;

use super::field::Field;
use super::outlook::Outlook;
use crate::model::{Finishers, Player};
use crate::number::estimate::Estimate;
use crate::solve::method::Method;
use crate::solve::numeric::pair::{PAIR_ROUNDING, Pair, ROUNDING, UNDERFLOW};
use crate::solve::problem::horizon::Horizon;
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

/// Wins are added up in plain doubles this many at a time, which is four times as fast as pairs.
const WINS_A_SUM: usize = 12;
/// A slot for each player's wins, one for the ties, and one for what counts as neither.
const SLOTS: usize = Player::ALL.len() + 2;

pub struct Tally<'a> {
    problem: &'a Problem<'a>,
    horizon: Horizon,
    /// For each set of finishers, the two slots that it adds to.
    slots: Vec<[u8; 2]>,
    pub won: [Pair; SLOTS],
    won_error: [f64; SLOTS],
    ended_rounds: Pair,
    rounds_error: f64,
    /// The sums of the mass, times the round and times its square, and their number of terms.
    moments: [Pair; 3],
    terms: f64,
    /// The most that noise and trimmed mass can add to the mean.
    misplaced_rounds: f64,
    /// The field after its last whole stretch.
    pub round: f64,
    pub in_play: f64,
    pub outlook: Outlook,
    noise: f64,
    trimmed: f64,
    error_of_mass: f64,
}

impl<'a> Tally<'a> {
    pub fn new(problem: &'a Problem<'a>, horizon: Horizon) -> Self {
        let slots = |set: u8| {
            let mut parts = parts_of(problem.model, Finishers(set));
            [0; 2].map(|_| parts.next().unwrap_or(SLOTS - 1) as u8)
        };
        Self {
            problem,
            horizon,
            slots: (0..1 << problem.model.players().len()).map(slots).collect(),
            won: Default::default(),
            won_error: Default::default(),
            ended_rounds: Pair::ZERO,
            rounds_error: 0.0,
            moments: Default::default(),
            terms: 0.0,
            misplaced_rounds: 0.0,
            round: 0.0,
            in_play: 1.0,
            outlook: Outlook::open(problem.model),
            noise: 0.0,
            trimmed: 0.0,
            error_of_mass: 0.0,
        }
    }

    /// Takes in the field's last stretch.
    pub fn add(&mut self, field: &Field) {
        let used = self.outlook.parts.len();
        let (mut won, mut rounds) = ([Pair::ZERO; SLOTS], Pair::ZERO);
        for wins in field.wins.chunks(WINS_A_SUM) {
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
        let error = field.error_of_wins() + WINS_A_SUM as f64 * ROUNDING;
        for (slot, won) in won.into_iter().enumerate().take(used) {
            self.won[slot] += won;
            self.won_error[slot] += error * won.high.abs();
        }
        self.ended_rounds += rounds;
        self.rounds_error += error * rounds.high.abs();
        for win in field.wins.iter().filter(|_| self.problem.aim.variance) {
            let (mass, round) = (Pair::from(win.mass), Pair::from(win.round as f64));
            let terms = [mass, mass * round, mass * round * round];
            self.moments.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            self.terms += 1.0;
        }

        let misplaced_before = self.noise + self.trimmed;
        (self.noise, self.trimmed, self.error_of_mass) =
            (field.total(|s| s.noise), field.total(|s| s.trimmed), field.error_of_mass());
        (self.round, self.in_play) = (field.round as f64, field.in_play());
        let misplaced = self.noise + self.trimmed - misplaced_before;
        self.misplaced_rounds +=
            misplaced * (self.round + self.horizon.longest_mean_after(self.round));
    }

    /// The mean length, if no game went on past this round.
    pub fn mean_so_far(&self) -> f64 {
        self.ended_rounds.high + self.round * self.in_play
    }

    /// It covers the error of the mass in play, and the roundings in the error terms themselves.
    fn margin(&self) -> f64 {
        1.001 * (1.0 + self.error_of_mass).powi(2)
    }

    pub fn bounds(&self) -> Solution {
        let (in_play, margin) = (self.in_play, self.margin());
        let (noise, trimmed) = (self.noise * margin, self.trimmed * margin);
        let at_most = |share: f64| share * in_play * (1.0 + self.error_of_mass);
        let players = self.problem.model.players().len();
        let decided: f64 = self.won[..players].iter().map(|won| won.high).sum();
        let part = |(slot, &share): (usize, &f64)| {
            let (won, error) = (self.won[slot].high, self.won_error[slot] + noise);
            let more = at_most(share) + trimmed;
            // The estimate gives each part its share so far of what is left, within the outlook.
            let guess = (won / decided.max(UNDERFLOW) * (in_play + trimmed)).clamp(0.0, more);
            Some(Estimate::between(won - error, won + guess, won + (error + more)))
        };
        let parts = self.outlook.parts.iter().enumerate().map(part).collect();
        let least = self.outlook.never[0] * in_play * (1.0 - self.error_of_mass);
        let most = at_most(self.outlook.never[1]);
        let never = Estimate::between(least - noise, most, most + (noise + trimmed));

        let (ended, longest) =
            (self.ended_rounds.high, self.horizon.longest_mean_after(self.round));
        let misplaced = self.misplaced_rounds * margin;
        let (error, so_far) = (self.rounds_error + misplaced, self.round * in_play);
        let further = (in_play + UNDERFLOW) * longest * margin;
        let rounds = Estimate::between(
            ended + (so_far / margin - error),
            ended + so_far + in_play * ended.min(longest),
            ended + (so_far * margin + further + error),
        );
        // Past 10^8 rounds the worst case of rounding exceeds the aim, and the bounds say so.
        let is_settled = misplaced + further <= self.problem.aim.mean_error() * rounds.lower;
        let variance =
            (self.problem.aim.variance && is_settled).then(|| self.variance(rounds)).flatten();
        Solution {
            rounds: is_settled.then(|| rounds.into()),
            variance: variance.map(Into::into),
            ..self.problem.bounds(Method::Front, parts, never)
        }
    }

    /// The mean square of the distance from the computed mean has only relative errors from
    /// rounding, where the square of the length less that of the mean would cancel.
    fn variance(&self, mean: Estimate) -> Option<Estimate> {
        let [mass, first, second] = self.moments.map(Pair::exactly);
        let centre = RBig::try_from(mean.value).ok()?;
        let about_centre =
            (second? - (first? * RBig::from(2) - mass? * &centre) * centre).to_f64().value();
        // Each of the three terms just above is at most twice the second moment.
        let of_pairs =
            6.0 * (self.terms + 2.0) * PAIR_ROUNDING * (self.moments[2].high + mean.upper.powi(2));
        let farthest = self.round + mean.upper + self.horizon.root_mean_square_after(self.round);
        let misplaced =
            (self.noise + self.trimmed + self.in_play + UNDERFLOW) * farthest * farthest;
        let error =
            (about_centre.abs() * self.error_of_mass + of_pairs + misplaced) * self.margin();
        let lower = about_centre - error - mean.width().powi(2) * self.margin();
        let variance = Estimate::between(lower, about_centre, about_centre + error);
        self.problem.aim.settled_variance(variance)
    }
}
