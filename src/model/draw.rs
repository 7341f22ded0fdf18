//! One random draw, which gives a step to one player or to several.

use std::ops::Range;
use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::MAX_CHIPS;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::arithmetic::{big_gcd, big_lcm};
use crate::number::fraction::Fraction;

/// The most faces of a die, and the most joint moves. They take about 130 MB.
pub const MAX_FACES: usize = 4_000_000;
/// What a face takes while its die is built.
const BYTES_A_FACE: u64 = 120;
/// The most bits in the weights' common denominator, and in all the weights together (250 MB).
const MAX_WEIGHT_BITS: usize = 1 << 16;
const MAX_TOTAL_BITS: usize = 2_000_000_000;

/// Distinct outcomes in rising order, with positive whole weights that share no factor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Draw {
    /// The players whom it moves.
    pub players: Range<usize>,
    /// For each outcome in turn, a step for each of the players.
    steps: Arc<[i64]>,
    pub weights: Arc<[UBig]>,
    pub total: UBig,
}

impl Draw {
    /// Sorts the outcomes, merges equal ones, and drops those with no weight.
    pub fn new(players: Range<usize>, steps: &[i64], weights: &[UBig]) -> Self {
        let outcome = |index: usize| &steps[index * players.len()..][..players.len()];
        let is_in_order = (1..weights.len()).all(|index| outcome(index - 1) < outcome(index));
        if is_in_order && weights.iter().all(UBig::is_one) {
            let total = weights.len().into();
            return Self { players, steps: steps.into(), total, weights: weights.into() };
        }
        let mut order: Vec<_> = (0..weights.len()).filter(|&k| !weights[k].is_zero()).collect();
        order.sort_by_key(|&index| outcome(index));
        let (mut steps, mut merged) = (Vec::new(), Vec::<UBig>::new());
        for equal in order.chunk_by(|&x, &y| outcome(x) == outcome(y)) {
            steps.extend_from_slice(outcome(equal[0]));
            merged.push(equal.iter().map(|&index| &weights[index]).sum());
        }
        let common = big_gcd(&merged);
        if !common.is_one() {
            merged.iter_mut().for_each(|weight| *weight /= &common);
        }
        Self { players, steps: steps.into(), total: merged.iter().sum(), weights: merged.into() }
    }

    /// Checks what a user gave for `setting`, and clears the weights' denominators.
    pub(super) fn checked(
        setting: &str,
        players: usize,
        steps: &[i64],
        weights: &[Fraction],
    ) -> Result<Self> {
        check_count(setting, weights.len())?;
        check_steps(setting, steps.iter().copied())?;
        if let Some(index) = weights.iter().position(|weight| weight.0 < RBig::ZERO) {
            let outcome = in_words(&steps[index * players..][..players]);
            let weight = &weights[index];
            return Err(Error::no_game(format!(
                "`{setting}` gives {outcome} the weight {weight}; a weight cannot be negative"
            )));
        }
        if weights.iter().all(Fraction::is_zero) {
            return Err(Error::no_game(format!(
                "`{setting}` has no outcome with a weight above 0; give at least one"
            )));
        }
        let mut scale = UBig::ONE;
        for Fraction(weight) in weights.iter().filter(|weight| !weight.0.is_int()) {
            scale = big_lcm(scale, weight.denominator());
            check_bits(setting, weights.len(), scale.bit_len())?;
        }
        let whole =
            |Fraction(w): &Fraction| &scale / w.denominator() * w.numerator().unsigned_abs();
        let draw = Self::new(0..players, steps, &weights.iter().map(whole).collect::<Vec<_>>());
        check_bits(setting, draw.len(), draw.total.bit_len()).map(|()| draw)
    }

    /// The number of outcomes.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The steps of one outcome, one for each of the draw's players.
    #[inline(always)]
    pub fn outcome(&self, index: usize) -> &[i64] {
        &self.steps[index * self.players.len()..][..self.players.len()]
    }

    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = &[i64]> + Clone {
        self.steps.chunks_exact(self.players.len())
    }

    /// One player's step in each outcome.
    pub fn steps_of(&self, player: usize) -> impl ExactSizeIterator<Item = i64> + Clone {
        let place = player - self.players.start;
        self.outcomes().map(move |steps| steps[place])
    }

    /// The least and the greatest step of a player.
    pub fn extremes(&self, player: usize) -> (i64, i64) {
        let widen = |(least, most): (i64, i64), step| (least.min(step), most.max(step));
        self.steps_of(player).fold((i64::MAX, i64::MIN), widen)
    }

    pub fn probability(&self, index: usize) -> RBig {
        RBig::from_parts(self.weights[index].clone().into(), self.total.clone())
    }

    /// A player's mean step.
    pub fn drift(&self, player: usize) -> RBig {
        let terms = self.steps_of(player).zip(&*self.weights).map(|(s, w)| IBig::from(s) * w);
        RBig::from_parts(terms.sum(), self.total.clone())
    }

    /// The same draw for the players from `first` on.
    pub fn moved_to(&self, first: usize) -> Self {
        Self { players: first..first + self.players.len(), ..self.clone() }
    }

    /// The draw with each step replaced by `change(player, step)`.
    pub fn mapped(&self, change: impl Fn(usize, i64) -> i64) -> Self {
        let changed = || self.players.clone().cycle().zip(&*self.steps).map(|(p, &s)| change(p, s));
        if changed().eq(self.steps.iter().copied()) {
            return self.clone();
        }
        Self::new(self.players.clone(), &changed().collect::<Vec<_>>(), &self.weights)
    }

    /// One player's steps, as a die.
    pub fn alone(&self, player: usize) -> Self {
        if self.players.len() == 1 {
            return self.clone();
        }
        Self::new(player..player + 1, &self.steps_of(player).collect::<Vec<_>>(), &self.weights)
    }

    /// A die for each player, if their steps are independent.
    pub(super) fn factored(&self) -> Option<Vec<Self>> {
        let dice: Vec<_> = self.players.clone().map(|player| self.alone(player)).collect();
        let outcomes: f64 = dice.iter().map(|die| die.len() as f64).product();
        (outcomes == self.len() as f64 && Self::together(&dice) == *self).then_some(dice)
    }

    /// Independent draws for consecutive players, as one draw. The last varies fastest.
    pub fn together(draws: &[Self]) -> Self {
        draws[1..].iter().fold(draws[0].clone(), |left, right| {
            let pairs = || (0..left.len()).flat_map(|x| (0..right.len()).map(move |y| (x, y)));
            let steps = pairs().flat_map(|(x, y)| left.outcome(x).iter().chain(right.outcome(y)));
            Self {
                players: left.players.start..right.players.end,
                steps: steps.copied().collect(),
                weights: pairs().map(|(x, y)| &left.weights[x] * &right.weights[y]).collect(),
                total: &left.total * &right.total,
            }
        })
    }
}

/// A step or a position, as `3` or `(1,2)`.
pub fn in_words(chips: &[i64]) -> String {
    let numbers: Vec<_> = chips.iter().map(i64::to_string).collect();
    if let [one] = &numbers[..] { one.clone() } else { format!("({})", numbers.join(",")) }
}

/// Refuses a draw of this many outcomes before they are listed.
pub fn check_count(setting: &str, outcomes: usize) -> Result<()> {
    if outcomes <= MAX_FACES {
        return Context::reserve_for_die(outcomes as u64 * BYTES_A_FACE);
    }
    Err(Error::too_large(format!(
        "`{setting}` has more outcomes than the limit of 4 million; choose a smaller die"
    )))
}

pub(super) fn check_steps(setting: &str, mut steps: impl Iterator<Item = i64>) -> Result<()> {
    steps.find(|step| step.unsigned_abs() > MAX_CHIPS).map_or(Ok(()), |step| {
        Err(Error::invalid(format!("`{setting}` must lie within ±10^9, and it has {step}")))
    })
}

fn check_bits(setting: &str, outcomes: usize, bits: usize) -> Result<()> {
    if bits <= MAX_WEIGHT_BITS && outcomes.saturating_mul(bits) <= MAX_TOTAL_BITS {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "the probabilities in `{setting}` are past the limit of 2^16 bits each and 2*10^9 bits in \
         all; choose simpler weights"
    )))
}
