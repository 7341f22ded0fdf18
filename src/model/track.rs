//! One player's chips: where a step lands, and when they have finished.

use std::ops::RangeInclusive;

use crate::model::Goal;
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};

/// The goal as data. Everything else reads these fields, and none asks which goal it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Track {
    /// The chips at first, reduced by any modulus.
    pub start: i64,
    /// Chips are counted modulo this.
    pub modulus: Option<i64>,
    /// Chips never fall below this.
    pub floor: Option<i64>,
    /// The player finishes on landing here.
    pub winning: RangeInclusive<i64>,
}

impl Track {
    pub(super) fn new(goal: Goal, target: i64, start: i64, floor: Option<i64>) -> Self {
        match goal {
            Goal::Multiple => {
                let start = start.rem_euclid(target);
                Self { start, modulus: Some(target), floor, winning: 0..=0 }
            }
            Goal::AtLeast => Self { start, modulus: None, floor, winning: target..=i64::MAX },
        }
    }

    /// The chips after a step.
    #[inline(always)]
    pub fn land(&self, chips: i64, step: i64) -> i64 {
        let sum = chips + step;
        match self.modulus {
            Some(modulus) if (0..2 * modulus).contains(&sum) => {
                sum - if sum >= modulus { modulus } else { 0 }
            }
            Some(modulus) => sum.rem_euclid(modulus),
            None => sum.max(self.floor.unwrap_or(i64::MIN)),
        }
    }

    #[inline(always)]
    pub fn has_finished(&self, chips: i64) -> bool {
        *self.winning.start() <= chips && chips <= *self.winning.end()
    }

    /// The most chips that a player in play can hold.
    pub fn highest(&self) -> i64 {
        self.modulus.unwrap_or(*self.winning.start()) - 1
    }

    /// Whether some sequence of these steps finishes.
    pub fn can_finish(&self, mut steps: impl Iterator<Item = i64>) -> bool {
        match self.modulus {
            Some(modulus) => {
                let unit = steps.map(i64::unsigned_abs).fold(modulus as u64, gcd);
                (self.start as u64).is_multiple_of(unit)
            }
            None => steps.any(|step| step > 0),
        }
    }

    /// The round in which the player would finish by taking `step` every time.
    pub fn rounds_repeating(&self, step: i64) -> Option<u64> {
        let Some(modulus) = self.modulus else {
            let missing = (self.highest() + 1 - self.start) as u64;
            return (step > 0).then(|| missing.div_ceil(step as u64));
        };
        let [step, missing] = [step, -self.start].map(|x| x.rem_euclid(modulus) as u64);
        let unit = gcd(step, modulus as u64);
        let lap = modulus as u64 / unit;
        let rounds = mul_mod(missing / unit, inverse_mod(step / unit, lap)?, lap);
        missing.is_multiple_of(unit).then_some(if rounds == 0 { lap } else { rounds })
    }

    /// A step that does the same as `step` from every total in play, down to `lowest`, but for
    /// how far it overshoots. Steps that do the same come out equal.
    pub fn simplest(&self, step: i64, lowest: Option<i64>) -> i64 {
        match self.modulus {
            Some(modulus) => step.rem_euclid(modulus),
            None => {
                let most = lowest.map_or(i64::MAX, |lowest| self.highest() + 1 - lowest);
                step.min(most).max(self.floor.map_or(i64::MIN, |floor| floor - self.highest()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeating_a_step_finishes_when_counting_says() {
        for (target, start, step) in
            (1..13).flat_map(|t| (-5..t).flat_map(move |s| (-14..15).map(move |k| (t, s, k))))
        {
            let laps = (1..30).find(|round| (start + round * step) % target == 0);
            let race = (1..30).find(|round| start + round * step >= target);
            for (goal, expected) in [(Goal::Multiple, laps), (Goal::AtLeast, race)] {
                let track = Track::new(goal, target, start, None);
                assert_eq!(track.rounds_repeating(step), expected.map(|round| round as u64));
                assert_eq!(track.can_finish([step].into_iter()), expected.is_some());
            }
        }
    }
}
