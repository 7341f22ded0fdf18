//! The moves from one position.

use dashu_base::UnsignedAbs;
use dashu_ratio::RBig;

use super::{Probabilities, Probability, ProbabilityId};
use crate::number::fraction::Fraction;

/// The list that a [`Process`](crate::Process) fills with the moves from one position.
///
/// A move's probability is its proportion of all the weights. A weight may be 0, and several moves
/// may lead to one place.
#[derive(Default)]
pub struct Moves {
    pub(crate) probabilities: Probabilities,
    /// Each move's weight, and its outcome if it ends the game.
    pub(crate) list: Vec<(ProbabilityId, Option<usize>)>,
    pub(crate) positions: Vec<i64>,
    pub(super) has_negative_weight: bool,
    /// The steps that rules have taken to list all moves so far.
    pub(crate) work: u64,
}

impl Moves {
    /// Play goes on from `position`.
    pub fn go(&mut self, weight: impl Into<Fraction>, position: &[i64]) {
        self.weigh(weight.into(), None, position);
    }

    /// Play ends on `position`, with the outcome that has this place in the list of them.
    pub fn end(&mut self, weight: impl Into<Fraction>, outcome: usize, position: &[i64]) {
        self.weigh(weight.into(), Some(outcome), position);
    }

    fn weigh(&mut self, Fraction(weight): Fraction, outcome: Option<usize>, position: &[i64]) {
        self.has_negative_weight |= weight < RBig::ZERO;
        if weight > RBig::ZERO {
            let (top, bottom) = weight.into_parts();
            let p = self.probabilities.id(Probability::Ratio(top.unsigned_abs(), bottom));
            self.push(p, outcome, position);
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, p: ProbabilityId, outcome: Option<usize>, position: &[i64]) {
        self.list.push((p, outcome));
        position.iter().for_each(|&number| self.positions.push(number));
    }

    /// Empties the list for the next position.
    pub(crate) fn clear(&mut self) {
        /// Beyond this the probabilities hardly recur, and are not worth keeping.
        const MOST_BYTES: usize = 30_000_000;
        self.list.clear();
        self.positions.clear();
        self.has_negative_weight = false;
        if self.probabilities.bytes > MOST_BYTES {
            self.probabilities.forget();
        }
    }
}
