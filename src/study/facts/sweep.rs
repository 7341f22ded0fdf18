//! A run over the games of some ranges that pass a filter and belong to a shard.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::expression::{Expression, Scope};
use super::inquiry::Inquiry;
use super::{Facts, ordered};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::Type;
use crate::progress::Progress;
use crate::shard::Shard;
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::request::{Key, Note, typed};

/// The most games that are looked over before the work starts: about a second's worth.
pub const THOROUGH: usize = 2_000_000;
/// The games that are looked over if none of them can be refused cheaply.
pub const GLANCE: usize = 64;
/// Games that are built from dice cost about this many times as much to look over.
const COST_OF_DICE: usize = 100;
/// Quicker work shows no progress, so its games are never counted.
const BEFORE_COUNTING: Duration = Duration::from_millis(300);
/// Rows of mere arithmetic between two looks at the clock and the context.
const ROWS_A_CHECK: u64 = 256;

pub struct Sweep {
    pub inquiry: Inquiry,
    pub filter: Option<Expression>,
    shard: Shard,
    /// The caller's, which hears the share of the rows that are done.
    context: Context,
    /// Raised when no more rows are wanted, so that those in progress stop too.
    stop: Arc<AtomicBool>,
}

type Numbered = Result<(u64, Case)>;

impl Sweep {
    pub fn new(games: Games, scope: &Scope, context: &Context) -> Result<Self> {
        let filter =
            games.request.read(Key::Where, |text| Expression::parse(text, scope, Type::Truth))?;
        let (part, parts) = games.request.read(Key::Shard, typed::shard)?.unwrap_or((1, 1));
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, outer) = (stop.clone(), context.without_deadline());
        let watch = Progress::new(move |_| {
            match stopped.load(Ordering::Relaxed) || outer.check().is_err() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        let mut inquiry = Inquiry::of_many(games, &context.clone().progress(watch).quiet())?;
        inquiry.provide_for(&filter);
        Ok(Self {
            inquiry,
            filter,
            shard: Shard::new(part, parts)?,
            context: context.clone(),
            stop,
        })
    }

    /// Shows `look` up to `most` of the first games, so that a refusal comes before any result.
    /// Returns the most games that the sweep can have, if it saw them all.
    pub fn preview(
        &self,
        most: usize,
        mut look: impl FnMut(&mut Facts) -> Result<()>,
    ) -> Result<Option<u64>> {
        let games = &self.inquiry.games;
        let most = if games.rules.is_plain() { most } else { most.min(THOROUGH / COST_OF_DICE) };
        let (mut seen, mut numbered, mut count) = (0, 0, 0);
        for item in self.numbered(games.cases(&self.context).take(most).inspect(|_| seen += 1)) {
            let (index, case) = item?;
            numbered += 1;
            if self.shard.takes(index) {
                count += 1;
                self.with_facts(index, case, &mut look)?;
            }
        }
        match (seen, numbered) {
            _ if seen == most => Ok(None),
            (0, _) => {
                Err(Error::invalid(format!("the ranges hold no game; {}", games.why_no_game())))
            }
            (_, 0) => Err(none_passes()),
            _ => Ok(Some(count)),
        }
    }

    /// Whether a late game might be refused for its ranges or by the filter's arithmetic.
    pub fn has_risks(&self) -> bool {
        let mut ranges = self.inquiry.games.ranges.parameters.iter().flat_map(|p| p.expressions());
        ranges.any(|part| part.root.may_fail())
            || self.cheap_filter().is_some_and(|filter| filter.uses.risks)
    }

    /// Gives `work` each game that passes a cheap filter, and `deliver` in order each result that
    /// is `Some`. `None` means that it has caught up. Work that `is_cheap` needs no threads.
    pub fn run<R: Send>(
        &self,
        is_cheap: bool,
        work: impl Fn(&mut Facts) -> Result<Option<R>> + Sync,
        mut deliver: impl FnMut(Option<R>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let items = self.numbered(self.inquiry.games.cases(&self.context));
        let items =
            items.filter(|item| item.as_ref().map_or(true, |item| self.shard.takes(item.0)));
        let work_on = |item: Numbered| {
            let (index, case) = item?;
            Ok((case.serial, self.with_facts(index, case, &work)?))
        };
        let (begun, mut count, mut done, mut any_passed) = (Instant::now(), None, 0, false);
        let mut take = |result: Option<Result<(u64, Option<R>)>>| {
            let Some(result) = result else {
                deliver(None)?;
                if count.is_none() && begun.elapsed() >= BEFORE_COUNTING {
                    count = Some(self.inquiry.games.ranges.count());
                }
                return self.context.report(count.flatten().map_or(0.0, |all| done as f64 / all));
            };
            let found;
            (done, found) = result?;
            any_passed |= found.is_some();
            found.map_or(Ok(()), |found| deliver(Some(found)))
        };
        if is_cheap && self.costly_filter().is_none() {
            for (rows, item) in (1u64..).zip(items) {
                take(Some(work_on(item)))?;
                rows.is_multiple_of(ROWS_A_CHECK).then(|| take(None)).transpose()?;
            }
        } else {
            ordered::map(self.context.thread_count(), &self.stop, items, work_on, take)?;
        }
        // One shard of many may be empty without the whole being so.
        if !any_passed && self.shard == Shard::WHOLE {
            return Err(none_passes());
        }
        let Games { first_skipped, rules, .. } = &self.inquiry.games;
        let skipped = first_skipped.get().filter(|_| !rules.is_plain());
        Ok(skipped
            .map(|why| Note::new(format!("what is no game was left out; first {why}")))
            .into_iter()
            .collect())
    }

    fn with_facts<R>(
        &self,
        index: u64,
        case: Case,
        work: impl FnOnce(&mut Facts) -> Result<R>,
    ) -> Result<R> {
        let mut facts = Facts::new(case, index + 1, &self.inquiry);
        work(&mut facts).map_err(|error| self.blame(&facts.case, error))
    }

    pub fn blame(&self, case: &Case, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Cancelled => error,
            _ => error.within(self.inquiry.games.name(case)),
        }
    }

    /// The filter, if the work on each game must apply it.
    pub fn costly_filter(&self) -> Option<&Expression> {
        self.filter.as_ref().filter(|filter| !filter.is_cheap())
    }

    fn cheap_filter(&self) -> Option<&Expression> {
        self.filter.as_ref().filter(|filter| filter.is_cheap())
    }

    /// A cheap filter is applied before the games are numbered, which keeps the shards even.
    fn numbered(
        &self,
        cases: impl Iterator<Item = Result<Case>>,
    ) -> impl Iterator<Item = Numbered> {
        let passing = |case: Case| {
            let Some(filter) = self.cheap_filter() else { return Ok(Some(case)) };
            let mut facts = Facts::new(case, 0, &self.inquiry);
            let passes = facts.holds(filter).map_err(|error| self.blame(&facts.case, error))?;
            Ok(passes.then_some(facts.case))
        };
        let cases = cases.filter_map(move |case| case.and_then(passing).transpose());
        (0..).zip(cases).map(|(index, case)| Ok((index, case?)))
    }
}

fn none_passes() -> Error {
    Error::invalid("no game in the ranges passes `where`; widen the ranges or loosen it")
}
