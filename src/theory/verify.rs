//! The paper's statements against a search of every game up to a size.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::statements::Statement;
use super::survey::{Classes, DepthFirst, Survey};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::CoinGame;
use crate::shard::Shard;

const MAX_SIZE: u64 = 10_000;
/// Counterexamples that a verdict keeps.
const KEPT: usize = 5;
/// Games between two looks at the context, times m. A search seldom takes more than m laps.
const CHECK_EVERY: u64 = 1 << 14;

/// What to [`verify`].
#[derive(Clone, Debug)]
#[must_use]
pub struct VerifyOptions {
    max: u64,
    shard: (u64, u64),
    context: Context,
}

impl VerifyOptions {
    /// Covers every fair game with the paper's rules and m, n up to `max`, from 3 to 10,000.
    pub fn up_to(max: u64) -> Self {
        Self { max, shard: (1, 1), context: Context::default() }
    }

    /// Covers only one of `parts` disjoint parts, counted from 1.
    pub fn shard(self, part: u64, parts: u64) -> Self {
        Self { shard: (part, parts), ..self }
    }

    /// Works within `context`.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }
}

/// How one statement fared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The statement.
    pub statement: Statement,
    /// The games to which it applies.
    pub games: u64,
    /// Those of them that contradict it.
    pub counterexamples: u64,
    pub(crate) first: Vec<CoinGame>,
}

impl Verdict {
    /// The first few counterexamples as `[a, b, m, n]`, in order of n, m, a and b.
    pub fn first(&self) -> Vec<[u64; 4]> {
        self.first.iter().map(CoinGame::numbers).collect()
    }
    fn merge(&mut self, other: Self) {
        self.games += other.games;
        self.counterexamples += other.counterexamples;
        self.first.extend(other.first);
        self.first.sort_by_key(|game| (game.n, game.m, game.a, game.b));
        self.first.truncate(KEPT);
    }
}

/// Checks each statement against a search of each game, on all threads.
///
/// ```
/// use chipgame::theory::{Statement, VerifyOptions, verify};
///
/// let statements = [Statement::Corollary, Statement::CorollaryAsPrinted];
/// let verdicts = verify(&statements, &VerifyOptions::up_to(12))?;
/// assert_eq!(verdicts[0].counterexamples, 0);
/// assert_eq!(verdicts[1].first()[0], [2, 4, 12, 6]);
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn verify(statements: &[Statement], options: &VerifyOptions) -> Result<Vec<Verdict>> {
    let VerifyOptions { max, shard: (part, parts), ref context } = *options;
    if !(3..=MAX_SIZE).contains(&max) {
        return Err(Error::invalid("`max` must be from 3, the smallest game, to 10000"));
    }
    let shard = Shard::new(part, parts)?;
    // (1,2,m,n) meets the hypotheses of a statement if any game with these targets does.
    let is_needed = |game: CoinGame| statements.iter().any(|statement| statement.applies_to(&game));
    let square_only =
        statements.iter().all(|s| matches!(s, Statement::Theorem11 | Statement::Diagonal));
    let columns = move |n: u64| if square_only { n..=n } else { 3..=max };
    let grids = || (3..=max).flat_map(move |n| columns(n).map(move |m| (m, n)));
    // Games times the length of a search, scaled to fit a word.
    let work = |(m, n): (u64, u64)| m.min(n).pow(2) * n / max + 1;
    let work_of_row = |n| context.check().map(|()| columns(n).map(|m| work((m, n))).sum::<u64>());
    let (all_work, done) = ((3..=max).map(work_of_row).sum::<Result<u64>>()?, AtomicU64::new(0));
    let blank = |&statement| Verdict { statement, games: 0, counterexamples: 0, first: Vec::new() };
    let blank = || statements.iter().map(blank).collect::<Vec<_>>();
    let check_grid = |(m, n)| {
        let mut verdicts = blank();
        if CoinGame::new(1, 2, m, n).is_ok_and(is_needed) {
            judge(&mut verdicts, (m, n), shard, &context.quiet())?;
        }
        let done = done.fetch_add(work((m, n)), Ordering::Relaxed) + work((m, n));
        context.report(done as f64 / all_work as f64).map(|()| verdicts)
    };
    let merge = |mut verdicts: Vec<Verdict>, others| {
        verdicts.iter_mut().zip(others).for_each(|(verdict, other)| verdict.merge(other));
        Ok(verdicts)
    };
    context.in_parallel(|| grids().par_bridge().map(check_grid).try_reduce(blank, merge))?
}

/// Tests the statements on each game of one grid.
fn judge(
    verdicts: &mut [Verdict],
    (m, n): (u64, u64),
    shard: Shard,
    context: &Context,
) -> Result<()> {
    // On a square grid the statements speak of every position, and otherwise only of Bob's wins.
    let mut for_bob = (m != n).then(|| DepthFirst::new(m, n, context)).transpose()?;
    let mut classes = None;
    let amounts = (1..m.min(n)).flat_map(|a| (a + 1..m.min(n)).map(move |b| (a, b)));
    let mut unchecked = 0;
    for (place, (a, b)) in ((n * MAX_SIZE + m) * MAX_SIZE.pow(2)..).zip(amounts) {
        unchecked += m;
        if unchecked >= CHECK_EVERY {
            unchecked = 0;
            context.check()?;
        }
        if !shard.takes(place) {
            continue;
        }
        let game = CoinGame::new(a, b, m, n)?;
        let found = match &mut for_bob {
            Some(search) => Survey { bob_can_win: search.bob_can_win(&game), ..Survey::default() },
            None => classes.get_or_insert_with(|| Classes::new(n)).survey(&game, context)?,
        };
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.statement.applies_to(&game)) {
            verdict.games += 1;
            if verdict.statement.is_refuted_by(&game, &found) {
                verdict.counterexamples += 1;
                verdict.first.extend((verdict.first.len() < KEPT).then_some(game));
            }
        }
    }
    Ok(())
}
