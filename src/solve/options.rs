//! How to solve.

use std::time::Duration;

use super::accuracy::{Accuracy, Detail, WIDTH};
use super::choose::{MAX_SECONDS, TimeBudget, UNNOTICED_SECONDS};
use super::method::Method;
use crate::clock::now;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::process::Focus;
use crate::progress::Progress;

/// Bounds are doubles, which lie about 10^-16 apart, and are rounded outwards.
const NARROWEST_TOLERANCE: f64 = 1e-15;
/// With a rarer side than the first, probabilities can be tiny and deserve bounds relative to their
/// size. With a rarer one than the second they usually are tiny.
const ORDINARY_PROBABILITY: f64 = 0.01;
const EXTREME_PROBABILITY: f64 = 1e-6;
/// The default cap on a search, and the highest. The chain methods take no more.
const USUAL_POSITIONS: u64 = 20_000_000;
const MOST_POSITIONS: u64 = 29_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Choice {
    #[default]
    ExactIfSmall,
    Float,
    Forced(Method),
}

/// How to solve a game. The default is exact for small games and proven bounds for the rest.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SolveOptions {
    pub(super) choice: Choice,
    pub(crate) tolerance: Option<f64>,
    pub(super) sharp: bool,
    pub(crate) tie: bool,
    pub(crate) variance: bool,
    pub(crate) max_positions: Option<u64>,
    pub(crate) time_limit: Option<Duration>,
    pub(super) context: Context,
    pub(super) detail: Detail,
    /// What a list of endings tells apart.
    pub(super) focus: Focus,
    /// For the mean of a quantity, the time that its fractions may take unasked.
    pub(crate) unasked_seconds: Option<f64>,
}

impl SolveOptions {
    /// Gives fractions, or refuses a game that is too large for them.
    pub fn exact(self) -> Self {
        self.method(Method::Exact)
    }

    /// Gives proven bounds by the fastest method that can be trusted, however small the game.
    /// Now and then that is the exact one, whose fractions then come too.
    pub fn float(self) -> Self {
        Self { choice: Choice::Float, ..self }
    }

    /// Uses this method, or refuses a game on which it cannot be trusted.
    pub fn method(self, method: Method) -> Self {
        Self { choice: Choice::Forced(method), ..self }
    }

    /// Sets the widest allowed bounds on each probability.
    ///
    /// The default is 10^-12, or in a large game what rounding allows: for a coin game, 2 * 10^-15
    /// times the mean length. For endless games with no drift and very wide dice it is 10^-4.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Stops after this long, with the wider bounds that are known by then.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit: Some(time_limit), ..self }
    }

    /// Searches up to this many positions of rules or a process, however little
    /// is left undecided before that. The default is to stop once that is negligible, or at 20
    /// million.
    pub fn max_positions(self, positions: u64) -> Self {
        Self { max_positions: Some(positions), ..self }
    }

    /// Also finds the probability that two or more finish in the last round.
    pub fn with_tie(self) -> Self {
        Self { tie: true, ..self }
    }

    /// Also finds the variance of the length.
    pub fn with_variance(self) -> Self {
        Self { variance: true, ..self }
    }

    /// Reports to `progress`.
    pub fn progress(self, progress: Progress) -> Self {
        Self { context: self.context.progress(progress), ..self }
    }

    /// Works in this context. Its deadline acts as a time limit, and its progress replaces any
    /// that was set before.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// The narrowest bounds that floating point gives at a small multiple of the usual cost.
    pub(crate) fn sharp(self) -> Self {
        Self { sharp: true, ..self }
    }

    /// Leaves the choice of fractions to the game's size, unless a method was asked for.
    pub(crate) fn exact_if_small(self) -> Self {
        Self { choice: self.forced().map_or(Choice::ExactIfSmall, Choice::Forced), ..self }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.choice == Choice::Forced(Method::Exact)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.max_positions.is_some_and(|positions| !(1..=MOST_POSITIONS).contains(&positions)) {
            return Err(Error::invalid("`max-positions` must be from 1 to 29 million"));
        }
        let tolerance = self.tolerance.unwrap_or(WIDTH);
        if !(tolerance >= 0.0 && tolerance.is_finite()) {
            return Err(Error::invalid("`tolerance` must be a positive number, such as 1e-9"));
        }
        if tolerance < NARROWEST_TOLERANCE && !self.is_exact() {
            return Err(Error::imprecise(
                "`tolerance` is below what rounding permits, which is 1e-15 at best; raise it, or \
                 use `exact`",
            ));
        }
        Ok(())
    }

    /// The usual accuracy for a game with this many ways to win, whose rarest move has this
    /// probability.
    pub(super) fn accuracy(&self, wins: usize, rarest: f64) -> Accuracy {
        let seconds_for_digits = match if self.sharp { 0.0 } else { rarest } {
            ..EXTREME_PROBABILITY => UNNOTICED_SECONDS,
            // Such a probability is sharpened later, if a digit needs it.
            ..ORDINARY_PROBABILITY => UNNOTICED_SECONDS / 20.0,
            _ => 0.0,
        };
        let Self { detail, tolerance, sharp, variance, .. } = *self;
        let usual = Accuracy { usual_width: WIDTH, seconds_for_digits, wins, ..Default::default() };
        let accuracy = Accuracy { detail, tolerance, sharp, variance, ..usual };
        if detail == Detail::Outcomes { accuracy } else { accuracy.for_list() }
    }

    pub(crate) fn most_positions(&self) -> usize {
        self.max_positions.unwrap_or(USUAL_POSITIONS) as usize
    }

    pub(crate) fn forced(&self) -> Option<Method> {
        if let Choice::Forced(method) = self.choice { Some(method) } else { None }
    }

    pub(super) fn allows(&self, method: Method) -> bool {
        self.forced().is_none_or(|forced| forced == method)
    }

    /// A time limit counts as it was given, so that the plan does not depend on the clock. It does
    /// not make the refusal of a method that was asked for come sooner.
    pub(super) fn time_budget(&self) -> TimeBudget {
        let limit =
            self.time_limit.or_else(|| self.context.time_left()).map(|limit| limit.as_secs_f64());
        let least = if self.forced().is_some() { MAX_SECONDS } else { 0.0 };
        let seconds = limit.unwrap_or(MAX_SECONDS).max(least);
        TimeBudget { seconds, has_deadline: limit.is_some() }
    }

    /// The context, with the time limit counted from now, or `at_least` if that is longer.
    pub(super) fn start(&self, at_least: Duration) -> Context {
        let deadline = self.time_limit.and_then(|limit| now().checked_add(limit.max(at_least)));
        deadline.map_or_else(|| self.context.clone(), |end| self.context.clone().deadline(end))
    }
}
