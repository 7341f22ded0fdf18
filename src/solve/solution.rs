//! What solving any game gives.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::accuracy::Accuracy;
use super::method::Method;
use super::numeric::double_double::UNDERFLOW;
use crate::error::{Error, Result};
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;

/// Bounds on each win and then on the tie, or `None` where that is known to be 0.
pub(super) type Parts = Vec<Option<Estimate>>;

/// A number with proven bounds that include rounding, and with its fraction if that is known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantity {
    /// The bounds. Beyond a double's range only the fraction says much.
    pub bounds: Estimate,
    /// The fraction, if it was computed.
    pub exact: Option<Fraction>,
}

impl From<Estimate> for Quantity {
    fn from(bounds: Estimate) -> Self {
        Self { bounds, exact: None }
    }
}

impl Quantity {
    pub(crate) fn exactly(number: RBig) -> Self {
        let fraction = Fraction(number);
        Self { bounds: Estimate::of(&fraction), exact: Some(fraction) }
    }
}

/// The odds of any game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The probability of each of the game's [outcomes](crate::Game::outcomes) but a draw.
    pub wins: Vec<Quantity>,
    /// The probability that two or more finish in the last round. It is there if it was asked for,
    /// and always under [`Ties::Draw`](crate::Ties::Draw), where it is the probability of a draw.
    pub tie: Option<Quantity>,
    /// The probability that nobody ever finishes.
    pub never: Quantity,
    /// The mean length in rounds. It is missing where it is infinite, where the time limit came
    /// first, and where no method can follow the longest games in the time and memory that it has.
    pub rounds: Option<Quantity>,
    /// If the mean is missing because a method was refused, as for lack of memory, that refusal.
    pub rounds_refusal: Option<Error>,
    /// Whether the mean length is infinite.
    pub rounds_infinite: bool,
    /// The variance of the length, if it was asked for, is finite, and is known to six digits.
    pub variance: Option<Quantity>,
    /// The method that gave the answer. With [`Method::Exact`] every quantity has its fraction.
    pub method: Method,
    /// Whether the time limit cost something: the fractions, the mean, or narrow bounds.
    pub timed_out: bool,
    /// Whether the bounds on the probabilities are wider than the tolerance. That happens after a
    /// time limit, and by default in the slowest endless games.
    pub is_wide: bool,
    /// For rules or a process, what was left when the search for positions stopped.
    pub unexplored: Option<Unexplored>,
}

/// The part of a game that was not searched. The bounds on the probabilities allow for any end of
/// it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unexplored {
    /// The number of positions that were met.
    pub positions: u64,
    /// The probability that play goes beyond them.
    pub chance: Estimate,
    /// A proven lower bound on the mean length. No upper one is known.
    pub rounds_lower: f64,
    /// Why the search stopped.
    pub cause: Stop,
}

/// Why a search stopped before it had met all positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Play leaves the searched positions with a negligible probability.
    Negligible,
    /// It reached [`max_positions`](crate::SolveOptions::max_positions), given or by default, or
    /// the limit of 10^9 moves.
    MaxPositions,
    /// A larger chain could not be solved within the memory.
    Memory,
    /// The time ran out.
    TimeLimit,
}

impl Accuracy {
    /// The fractions of a game that surely ends. `value` is asked for no more than is needed. Its
    /// indices are those of the parts, and then come the mean and the mean square.
    pub fn fractions(&self, value: impl Fn(usize) -> Result<RBig>) -> Result<Solution> {
        let mut wins = (0..self.wins - 1).map(&value).collect::<Result<Vec<_>>>()?;
        let tie = self.tie.then(|| value(self.wins)).transpose()?;
        // The last outcome has the rest. Taking a whole number from a fraction needs no gcd.
        let draw = tie.iter().filter(|_| self.ties_are_draws);
        let others = wins.iter().chain(draw).cloned().reduce(|sum, probability| sum + probability);
        wins.push(-(others.unwrap_or_default() - IBig::ONE));
        let mean = value(self.wins + 1)?;
        let square = self.variance.then(|| value(self.wins + 2)).transpose()?;
        Ok(Solution {
            tie: tie.map(Quantity::exactly),
            variance: square.map(|square| Quantity::exactly(square - mean.sqr())),
            rounds: Some(Quantity::exactly(mean)),
            ..Solution::of_wins(Method::Exact, wins.into_iter().map(Quantity::exactly).collect())
        })
    }

    /// Narrows each part's bounds by the others, as they add up to 1. `never` is `None` where it
    /// is known to be 0.
    pub fn bounds(&self, method: Method, parts: Parts, never: Option<Estimate>) -> Solution {
        let widened = |part: Option<Estimate>| part.map(|own| own.widened(UNDERFLOW));
        let parts: Vec<_> = parts.into_iter().chain([never]).map(widened).collect();
        let is_in_sum = |index: usize| index != self.wins || self.ties_are_draws;
        let narrowed = |index: usize| {
            let Some(own) = parts[index] else { return Estimate::certain(0.0).into() };
            let others = (0..parts.len()).filter(|&other| other != index && is_in_sum(other));
            let (mut lower, mut upper) = (f64::from(is_in_sum(index)), 1.0);
            for other in others.filter_map(|other| parts[other]).filter(|_| is_in_sum(index)) {
                lower = (lower - other.upper).next_down();
                upper = (upper - other.lower).next_up();
            }
            let (lower, upper) = (own.lower.max(lower), own.upper.min(upper));
            Quantity::from(Estimate { value: own.value.max(lower).min(upper), lower, upper })
        };
        let solution = Solution::of_wins(method, (0..self.wins).map(narrowed).collect());
        let never = never.map_or(solution.never, |_| narrowed(self.wins + 1));
        Solution { tie: self.tie.then(|| narrowed(self.wins)), never, ..solution }
    }
}

impl Solution {
    fn of_wins(method: Method, wins: Vec<Quantity>) -> Self {
        Self {
            wins,
            tie: None,
            never: Quantity::exactly(RBig::ZERO),
            rounds: None,
            rounds_refusal: None,
            rounds_infinite: false,
            variance: None,
            method,
            timed_out: false,
            is_wide: false,
            unexplored: None,
        }
    }

    /// Adds the mean length and its variance, where they are narrow enough to be of use.
    pub(super) fn with_moments(
        self,
        accuracy: &Accuracy,
        mean: Estimate,
        square: Option<Estimate>,
    ) -> Self {
        let rounds = Some(mean).filter(|mean| mean.width() <= accuracy.mean_error() * mean.lower);
        let square = square.filter(|square| rounds.is_some() && square.upper.is_finite());
        let variance = square.and_then(|square| {
            let lower = square.lower - (mean.upper * mean.upper).next_up();
            let upper = square.upper - (mean.lower * mean.lower).next_down();
            let value = square.value - mean.value * mean.value;
            accuracy.settled_variance(Estimate::between(lower, value, upper))
        });
        Self { rounds: rounds.map(Into::into), variance: variance.map(Into::into), ..self }
    }

    /// The width of the widest probability.
    pub(super) fn width(&self) -> f64 {
        let probabilities = self.wins.iter().chain(&self.tie).chain([&self.never]);
        probabilities.map(|probability| probability.bounds.width()).fold(0.0, f64::max)
    }

    pub(super) fn is_narrow(&self, accuracy: &Accuracy) -> bool {
        self.width()
            <= accuracy.width(self.rounds.as_ref().map_or(0.0, |rounds| rounds.bounds.lower))
    }
}
