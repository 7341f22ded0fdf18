//! What an answer must hold, and how narrow its bounds must be.

use crate::graph::MAX_STATES;
use crate::number::estimate::Estimate;

/// The default widest bounds, where rounding allows.
pub const WIDTH: f64 = 1e-12;
/// The promised relative error of the mean length.
const MEAN_ERROR: f64 = 1e-9;
/// The variance is a difference, and is promised three digits fewer, whatever the tolerance.
const VARIANCE_ERROR: f64 = 1e-6;

/// A list has many tiny probabilities, so a method that keeps their digits is preferred up to this
/// time.
const SECONDS_FOR_DIGITS: f64 = 1.0;

/// What a question needs a graph to tell apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Only how play from the start ends.
    #[default]
    Outcomes,
    /// Also the position on which it ends.
    LastPositions,
    /// Just the states that can occur, each on its own.
    States,
}

impl Detail {
    /// In a list, each is a row of the answer.
    pub fn most_states(self) -> usize {
        if self == Self::Outcomes { MAX_STATES as usize } else { 10_000_000 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    pub detail: Detail,
    /// The widest bounds that the user allows, if not the default.
    pub tolerance: Option<f64>,
    /// The default is this, or `width_a_round` times the mean length if that is more.
    pub usual_width: f64,
    pub width_a_round: f64,
    /// Go as far as floating point cheaply can, because the default left a digit unsettled.
    pub sharp: bool,
    /// The time that a method may take if it keeps all the digits of a tiny probability.
    pub seconds_for_digits: f64,
    /// The number of outcomes that are wins.
    pub wins: usize,
    /// Whether the probability of a tie is wanted, and whether it is an outcome apart from the
    /// wins.
    pub tie: bool,
    pub ties_are_draws: bool,
    pub variance: bool,
    /// Whether the game is a race, whose length varies little beside its mean.
    pub is_race: bool,
}

impl Accuracy {
    /// The accuracy for a list, from that for the odds.
    pub fn for_list(self) -> Self {
        Self { sharp: true, variance: false, seconds_for_digits: SECONDS_FOR_DIGITS, ..self }
    }

    /// What is promised if nothing more is asked for.
    pub fn usual(self) -> Self {
        Self { tolerance: None, variance: false, ..self }
    }

    /// The variance takes a second solve.
    pub fn solves(&self) -> f64 {
        if self.variance { 2.0 } else { 1.0 }
    }

    pub fn width(&self, mean: f64) -> f64 {
        self.tolerance.unwrap_or(self.usual_width.max(self.width_a_round * mean))
    }

    /// An endless game with no drift has a wider default, and gets whatever bounds are found.
    pub fn is_best_effort(&self) -> bool {
        self.usual_width > WIDTH
    }

    pub fn mean_error(&self) -> f64 {
        MEAN_ERROR.max(self.tolerance.unwrap_or(0.0))
    }

    /// The variance, if it is as accurate as is promised. A wide one could be taken for the truth.
    pub fn settled_variance(&self, variance: Estimate) -> Option<Estimate> {
        (variance.width() <= VARIANCE_ERROR * variance.lower).then_some(variance)
    }

    /// The mass that may stay undecided, if it could play for another `longest` rounds on average.
    ///
    /// Most of the width is kept for rounding, and the mean gets a digit to spare. The variance
    /// weighs that mass by the square of the rounds. In a race it may be as small as the mean, and
    /// otherwise it is about the mean's square.
    pub fn undecided(&self, mean: f64, longest: f64) -> f64 {
        if longest.is_infinite() {
            return self.width(0.0) / 8.0;
        }
        let for_mean = self.mean_error() / 10.0 * mean / longest;
        let deviations = if self.is_race { 1.0 } else { mean };
        let for_variance = MEAN_ERROR / 40.0 * (mean / longest) * (deviations / longest);
        (self.width(mean) / 8.0).min(for_mean).min(if self.variance { for_variance } else { 1.0 })
    }
}

/// The probabilities that are reported are the *parts*: each of `wins` outcomes, and then the tie.
/// These are the parts to which an absorbing state adds. A draw is the outcome after the wins, and
/// so the tie.
pub fn parts(wins: usize, outcome: Option<usize>, is_tie: bool) -> impl Iterator<Item = usize> {
    outcome.into_iter().chain((is_tie && outcome != Some(wins)).then_some(wins))
}
