//! What the rules alone say about how a game goes: who can win, and how long it may last.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::{Finishers, Model, Outcome, Player};
use crate::number::arithmetic::gcd;

impl Model {
    /// Whether the positions are finite. They are endless with negative steps and no floor.
    pub fn is_finite(&self) -> bool {
        (0..self.players().len()).all(|player| self.lowest[player].is_some())
    }

    /// Whether a player alone would ever meet the goal, with luck.
    pub(crate) fn can_finish(&self, player: usize) -> bool {
        self.tracks[player].can_finish(self.draw_of(player).steps_of(player))
    }

    /// The last round, and who finishes in it, if each player takes the same step every time.
    pub(crate) fn repeating(&self, steps: &[i64]) -> Option<(u64, Finishers)> {
        let times =
            || self.tracks.iter().zip(steps).map(|(track, &step)| track.rounds_repeating(step));
        let rounds = times().flatten().min()?;
        Some((rounds, Finishers::of(times().map(|own| own == Some(rounds)))))
    }

    /// The rounds by which every game is over, if a player's worst step still gains.
    pub(crate) fn most_rounds(&self) -> Option<u64> {
        (0..self.players().len()).filter_map(|player| self.race_times(player)[1]).min()
    }

    /// The most rounds in which somebody moves, if the game is a race that bounds them.
    pub(crate) fn moving_rounds(&self) -> Option<f64> {
        let draws =
            || self.draws.iter().filter(|draw| draw.players.clone().any(|p| self.can_finish(p)));
        let players = || draws().flat_map(|draw| draw.players.clone());
        let never_falls =
            |p: usize| self.tracks[p].modulus.is_none() && self.draw_of(p).extremes(p).0 >= 0;
        let together = players().all(never_falls).then(|| {
            let gains =
                || draws().map(|draw| draw.outcomes().map(|steps| steps.iter().sum::<i64>()));
            let least = match gains().filter_map(Iterator::min).sum() {
                0 => gains().flatten().filter(|&gain| gain > 0).fold(i64::MAX, i64::min),
                least => least,
            };
            let distance: i64 =
                players().map(|p| self.tracks[p].highest() + 1 - self.tracks[p].start).sum();
            (distance as u64).div_ceil(least as u64)
        });
        together.into_iter().chain(self.most_rounds()).min().map(|rounds| rounds as f64)
    }

    /// The rounds that a player in a race needs with the best luck, and with the worst.
    fn race_times(&self, player: usize) -> [Option<u64>; 2] {
        let track = &self.tracks[player];
        let (least, most) = self.draw_of(player).extremes(player);
        [most, least].map(|step| track.rounds_repeating(step).filter(|_| track.modulus.is_none()))
    }

    /// For each player who can finish, whether they tend to the goal, away from it or neither.
    /// One with finitely many totals finishes soon enough whatever the drift.
    fn tendencies(&self) -> impl Iterator<Item = Ordering> {
        let tendency = |player| match self.lowest[player] {
            Some(_) => Ordering::Greater,
            None => self.draw_of(player).drift(player).cmp(&RBig::ZERO),
        };
        (0..self.players().len()).filter(|&player| self.can_finish(player)).map(tendency)
    }

    /// Whether there is a probability that nobody ever finishes, as every player drifts away.
    pub(crate) fn may_never_end(&self) -> bool {
        self.tendencies().all(Ordering::is_lt)
    }

    /// Whether the length's mean (order 1) or its variance (order 2) is infinite.
    ///
    /// A player with no drift is still playing after `t` rounds with a probability of about
    /// `1/sqrt(t)`, so it takes more than `2 * order` such players to make the sum converge.
    pub(crate) fn has_infinite_moment(&self, order: usize) -> bool {
        !self.tendencies().any(Ordering::is_gt)
            && self.tendencies().filter(|tendency| tendency.is_eq()).count() <= 2 * order
    }

    /// False only if the player certainly never wins. True may still mean never, where other
    /// wins bar every way.
    pub(crate) fn may_win(&self, player: usize) -> bool {
        let wins_beside = |others: u8| {
            self.outcome(Finishers(others | 1 << player)) == Some(Outcome::Win(Player::ALL[player]))
        };
        let soonest = self.race_times(player)[0];
        let is_outrun = |other: usize| match (self.race_times(other)[1], soonest) {
            (Some(latest), Some(soonest)) => {
                latest < soonest || latest == soonest && !wins_beside(1 << other)
            }
            _ => false,
        };
        let everyone = (1 << self.players().len()) - 1;
        self.can_finish(player)
            && !(0..self.players().len()).any(is_outrun)
            && (wins_beside(everyone) || !self.finishes_only_with_all(player))
    }

    /// Whether, in a game of multiples from 0, the player's total fixes all the others.
    fn finishes_only_with_all(&self, player: usize) -> bool {
        let from_zero = self.tracks.iter().all(|track| track.start == 0);
        let Some(modulus) = self.tracks[player].modulus.filter(|_| from_zero) else {
            return false;
        };
        let steps = self.draw_of(player).steps_of(player).map(i64::unsigned_abs);
        let own_totals = modulus as u64 / steps.fold(modulus as u64, gcd);
        self.most_positions() == own_totals as f64
    }
}
