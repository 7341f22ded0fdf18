//! What a simulation is asked to do.

use dashu_ratio::RBig;

use super::interval::Confidence;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::fraction::Fraction;
use crate::process::Focus;
use crate::progress::Progress;

/// Counts up to here are exact as doubles, and so in every JSON reader.
pub(super) const MAX_COUNT: u64 = 1_000_000_000_000_000;

#[derive(Clone, Copy, Debug)]
enum SampleSize {
    Games(u64),
    Margin(f64),
}

/// How to simulate. The default is a million games, a fresh seed and 95% confidence.
///
/// No option changes the games that a seed gives, except that `max_rounds` cuts them off.
#[derive(Clone, Debug)]
#[must_use]
pub struct SimulateOptions {
    size: SampleSize,
    /// `None` stands for a double that is no number.
    pub(crate) confidence: Option<Fraction>,
    pub(super) seed: Option<u64>,
    pub(crate) max_rounds: Option<u64>,
    pub(super) lengths: bool,
    /// What is counted of how each game ends, if more than its outcome is.
    pub(crate) focus: Option<Focus>,
    pub(crate) context: Context,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self {
            size: SampleSize::Games(1_000_000),
            confidence: Some(Fraction(RBig::from_parts(95.into(), 100u8.into()))),
            seed: None,
            max_rounds: None,
            lengths: false,
            focus: None,
            context: Context::default(),
        }
    }
}

impl SimulateOptions {
    /// Plays this many games, from 1 to 10^15.
    pub fn games(self, games: u64) -> Self {
        Self { size: SampleSize::Games(games), ..self }
    }

    /// Plays enough games for half the interval's width to be at most `margin`.
    pub fn margin(self, margin: f64) -> Self {
        Self { size: SampleSize::Margin(margin), ..self }
    }

    /// Fixes the tosses: a seed gives the same counts on every CPU, thread count and release.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets the intervals' confidence, strictly between 0 and 1. It is read as its shortest decimal.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence: format!("{confidence:e}").parse().ok(), ..self }
    }

    /// Sets a confidence that a double may not hold, such as 1 - 10^-20.
    pub fn exact_confidence(self, confidence: Fraction) -> Self {
        Self { confidence: Some(confidence), ..self }
    }

    /// Counts a game as unfinished if it has not ended after this many rounds, from 1 to 10^15.
    ///
    /// The default is [`Game::default_max_rounds`](crate::Game::default_max_rounds).
    pub fn max_rounds(self, max_rounds: u64) -> Self {
        Self { max_rounds: Some(max_rounds), ..self }
    }

    /// Counts the games of each length and outcome, for [`Simulation::ended_in`](crate::Simulation::ended_in).
    pub fn with_lengths(self) -> Self {
        Self { lengths: true, ..self }
    }

    /// Reports to `progress`.
    pub fn progress(self, progress: Progress) -> Self {
        Self { context: self.context.progress(progress), ..self }
    }

    /// Works within `context`. Its deadline cancels a simulation, since stopping early would
    /// favour short games.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// The number of games to play, or what is wrong with the options.
    pub(crate) fn checked_games(&self) -> Result<u64> {
        let confidence = Confidence::new(self.confidence.as_ref())?;
        if self.max_rounds.is_some_and(|rounds| !(1..=MAX_COUNT).contains(&rounds)) {
            return Err(Error::invalid("`max-rounds` must be from 1 to 10^15"));
        }
        let margin = match self.size {
            SampleSize::Games(games @ 1..=MAX_COUNT) => return Ok(games),
            SampleSize::Games(_) => return Err(Error::invalid("`games` must be from 1 to 10^15")),
            SampleSize::Margin(margin) => margin,
        };
        if !(margin > 0.0 && margin < 1.0) {
            return Err(Error::invalid("`margin` must lie strictly between 0 and 1, such as 1e-4"));
        }
        let too_small = "`margin` is so small that it needs over 10^15 games; widen it";
        let games = confidence.games_for_margin(margin);
        if games <= MAX_COUNT { Ok(games) } else { Err(Error::too_large(too_small)) }
    }
}
