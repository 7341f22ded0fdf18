//! A simulation's checked settings, and its division among the threads.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::SimulateOptions;
use super::counts::Counts;
use super::interval::Confidence;
use super::seed::fresh_seed;
use crate::context::Context;
use crate::error::Result;
use crate::process::Focus;

/// Hears how many more games have stopped since its last call, and fails if the run is cancelled.
pub type Report<'a> = &'a dyn Fn(u64) -> Result<()>;

pub struct Run<'a> {
    pub games: u64,
    pub seed: u64,
    pub confidence: Confidence,
    pub max_rounds: Option<u64>,
    /// Whether the games of each length are counted.
    pub lengths: bool,
    pub focus: Option<&'a Focus>,
    pub context: &'a Context,
}

impl<'a> Run<'a> {
    pub fn new(options: &'a SimulateOptions, max_rounds: Option<u64>) -> Result<Self> {
        Ok(Self {
            games: options.checked_games()?,
            seed: options.seed.unwrap_or_else(fresh_seed),
            confidence: Confidence::new(options.confidence.as_ref())?,
            max_rounds,
            lengths: options.lengths,
            focus: options.focus.as_ref(),
            context: &options.context,
        })
    }

    /// The sum of what `play` counts in each of so many parts.
    pub fn in_parts(
        &self,
        parts: u64,
        play: impl Fn(u64, Report) -> Result<Counts> + Sync,
    ) -> Result<Counts> {
        let stopped = AtomicU64::new(0);
        let report = |more: u64| {
            let stopped = stopped.fetch_add(more, Ordering::Relaxed) + more;
            self.context.report(stopped as f64 / self.games as f64)
        };
        let play = |part| play(part, &report);
        let add = |x: Counts, y| {
            let sum = x + y;
            sum.check_endings().map(|()| sum)
        };
        self.context.check()?;
        if parts == 1 || self.context.thread_count() == 1 {
            return (0..parts).try_fold(Counts::default(), |sum, part| add(sum, play(part)?));
        }
        self.context
            .in_parallel(|| (0..parts).into_par_iter().map(play).try_reduce(Counts::default, add))?
    }
}
