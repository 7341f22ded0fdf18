//! A run over the games of some ranges that pass a filter and belong to a shard.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use itertools::Itertools;

use super::parallel;
use crate::clock::now;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::query::{Case, Expression, Query};
use crate::shard::Shard;
use crate::study::record::{Record, Session};
use crate::table::Note;

/// The most games that are looked over before the work starts: about a second's worth.
pub const MOST_PREVIEWED: usize = 2_000_000;
/// The games that are looked over if none of them can be refused cheaply.
pub const FIRST_GAMES: usize = 64;
/// Games that are built from dice cost about this many times as much to look over.
const COST_OF_DICE: usize = 100;
/// Quicker work shows no progress, so its games are never counted.
const BEFORE_COUNTING: Duration = Duration::from_millis(300);
/// Rows of mere arithmetic between two looks at the clock and the context.
const ROWS_A_CHECK: u64 = 256;

pub struct Sweep {
    pub session: Session,
    shard: Shard,
    /// The caller's, which hears the fraction of the rows that are done.
    pub context: Context,
    /// Raised when no more rows are wanted, so that those in progress stop too.
    stop: Arc<AtomicBool>,
}

/// A game with its index among those that pass a cheap filter.
type Numbered = (u64, Case);

impl Sweep {
    pub fn new(query: Query, context: &Context) -> Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, outer) = (stop.clone(), context.without_deadline());
        let watch = Progress::new(move |_| {
            let goes_on = !stopped.load(Ordering::Relaxed) && outer.check().is_ok();
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let [part, parts] = query.options.shard.unwrap_or([1, 1]);
        let shard = Shard::new(part, parts)?;
        let session = Session::new(query, &context.clone().progress(watch).quiet());
        Ok(Self { session, shard, context: context.clone(), stop })
    }

    /// Shows `look` up to `most` of the first games, so that a refusal comes before any result.
    pub fn preview(
        &self,
        most: usize,
        mut look: impl FnMut(&mut Record) -> Result<()>,
    ) -> Result<()> {
        let games = &self.session.query.games;
        let cost = if games.template.is_plain() { 1 } else { COST_OF_DICE };
        let most = most.min(MOST_PREVIEWED / cost);
        let (mut seen, mut numbered, mut flaws) = (0, 0, Vec::new());
        for item in self.numbered(games.cases(&self.context).take(most).inspect(|_| seen += 1)) {
            let (index, case) = item?;
            numbered += 1;
            flaws.extend(case.flaw().map(|flaw| self.blame(&case, flaw.clone())));
            if self.shard.takes(index) {
                self.visit((index, case), &mut look)?;
            }
        }
        Err(match (seen, numbered) {
            _ if seen == most => return Ok(()),
            (0, _) => Error::invalid(format!("the ranges hold no game; {}", games.why_no_game())),
            (_, 0) => none_passes(),
            _ if flaws.len() == numbered => flaws.swap_remove(0),
            _ => return Ok(()),
        })
    }

    /// Whether a late game might be refused for its ranges or by the filter's arithmetic.
    pub fn has_risks(&self) -> bool {
        let parameters = self.session.query.games.ranges.parameters.iter();
        let mut parts = parameters.flat_map(|p| p.expressions()).chain(self.cheap_filter());
        parts.any(|part| part.root.may_fail())
    }

    /// Gives `work` each game that passes a cheap filter, and `deliver` in order each result that
    /// is `Some`. `None` means that it has caught up. Work that `is_cheap` needs no threads.
    pub fn run<R: Send>(
        &self,
        is_cheap: bool,
        work: impl Fn(&mut Record) -> Result<Option<R>> + Sync,
        mut deliver: impl FnMut(Option<R>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let games = &self.session.query.games;
        let items = self.numbered(games.cases(&self.context));
        let items = items.filter_ok(|(index, _)| self.shard.takes(*index));
        let with_serial = |record: &mut Record| Ok((record.case.serial, work(record)?));
        let work_on = |game: Result<Numbered>| self.visit(game?, with_serial);
        let (begun, mut count, mut done, mut any_passed) = (now(), None, 0, false);
        let mut take = |result: Option<Result<(u64, Option<R>)>>| {
            let Some(result) = result else {
                deliver(None)?;
                if count.is_none() && now() - begun >= BEFORE_COUNTING {
                    count = Some(games.ranges.count());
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
            parallel::map(self.context.thread_count(), &self.stop, items, work_on, take)?;
        }
        // One shard of many may be empty without the whole being so.
        if !any_passed && self.shard == Shard::WHOLE {
            return Err(none_passes());
        }
        let skipped = games.first_skipped.get().filter(|_| !games.template.is_plain());
        let note = skipped.map(|why| format!("what is no game was left out; first {why}"));
        Ok(Vec::from_iter(note.map(Note::new)))
    }

    fn visit<R>(&self, game: Numbered, work: impl FnOnce(&mut Record) -> Result<R>) -> Result<R> {
        let (index, case) = game;
        let mut record = Record::new(case, index + 1, &self.session);
        work(&mut record).map_err(|error| self.blame(&record.case, error))
    }

    /// Gives `work` each game that passes the filter, and `take` each result in order.
    pub fn for_each<R: Send>(
        &self,
        work: impl Fn(&mut Record) -> Result<R> + Sync,
        mut take: impl FnMut(R),
    ) -> Result<Vec<Note>> {
        self.preview(FIRST_GAMES, |_| Ok(()))?;
        let filtered = |record: &mut Record| {
            let passes = self.costly_filter().map_or(Ok(true), |filter| record.holds(filter))?;
            passes.then(|| work(record)).transpose()
        };
        self.run(false, filtered, |found| {
            found.into_iter().for_each(&mut take);
            Ok(())
        })
    }

    fn blame(&self, case: &Case, error: Error) -> Error {
        let is_own = error.kind() != ErrorKind::Cancelled;
        if is_own { error.within(self.session.query.games.name(case)) } else { error }
    }

    /// The filter, if the work on each game must apply it.
    pub fn costly_filter(&self) -> Option<&Expression> {
        self.session.query.filter.as_ref().filter(|filter| !filter.is_cheap())
    }

    fn cheap_filter(&self) -> Option<&Expression> {
        self.session.query.filter.as_ref().filter(|filter| filter.is_cheap())
    }

    /// A cheap filter is applied before the games are numbered, which keeps the shards even.
    fn numbered(
        &self,
        cases: impl Iterator<Item = Result<Case>>,
    ) -> impl Iterator<Item = Result<Numbered>> {
        let passing = |case: Case| {
            let Some(filter) = self.cheap_filter() else { return Ok(Some(case)) };
            let mut record = Record::new(case, 0, &self.session);
            let passes = record.holds(filter).map_err(|error| self.blame(&record.case, error))?;
            Ok(passes.then_some(record.case))
        };
        let cases = cases.filter_map(move |case| case.and_then(passing).transpose());
        (0..).zip(cases).map(|(index, case)| Ok((index, case?)))
    }
}

fn none_passes() -> Error {
    Error::invalid("no game in the ranges passes `where`; widen the ranges or loosen it")
}
