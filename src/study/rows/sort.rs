//! A table's rows in the order of some values.
//!
//! Rounding never decides an order. Games whose bounds overlap are solved more sharply, and then
//! exactly. Rows that still cannot be told apart go by the next key, and a note names them.

use std::sync::atomic::AtomicBool;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{RowSource, parallel};
use crate::error::{Error, Result};
use crate::number::fraction::bits;
use crate::number::value::Value;
use crate::query::{Case, Name, Query, Source, make_room};
use crate::study::record::{Record, Session, representative};
use crate::table::{Effort, Note, Table};

/// Rows are held until all are known. This many take about a gigabyte.
const MAX_ROWS: usize = 2_000_000;
/// With a limit, rows beyond it are dropped whenever there are this many more.
const SPARE_ROWS: usize = 50_000;
/// A note names this many runs of tied rows.
const MOST_NAMED: usize = 5;

/// How games are solved again, in turn. With `float` there is only the first.
const EFFORTS: [Effort; 2] = [Effort::SharperBounds, Effort::Fractions];

/// Chooses one upper end of two.
type Merge = for<'a> fn(&'a RBig, &'a RBig) -> &'a RBig;

/// Where a value sorts. The ends of a number are negated if the order descends.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    InfiniteFirst,
    Between(RBig, RBig),
    Text(String),
    TextDescending(std::cmp::Reverse<String>),
    InfiniteLast,
    Undefined,
}

#[derive(Default)]
struct Ranked {
    ranks: Vec<Rank>,
    /// The row's game and its index, if solving that again might narrow a rank.
    origin: Option<Box<(Case, u64)>>,
    /// The number of rows that were found before it.
    place: usize,
    values: Vec<Value>,
    /// Whether nothing could tell if it belongs before the row above it.
    is_tied: bool,
}

impl Rank {
    fn of(key: Value, is_descending: bool) -> Self {
        let key = if let Value::Truth(truth) = key { Value::Small(truth.into()) } else { key };
        let key = key.with_rational_ends();
        match (key.ends(), &key, is_descending) {
            (Some((lower, upper)), _, true) => Self::Between(-upper, -lower),
            (Some((lower, upper)), _, false) => Self::Between(lower.clone(), upper.clone()),
            (_, Value::Text(text), true) => Self::TextDescending(std::cmp::Reverse(text.clone())),
            (_, Value::Text(text), false) => Self::Text(text.clone()),
            (_, Value::Infinite, true) => Self::InfiniteFirst,
            (_, Value::Infinite, false) => Self::InfiniteLast,
            _ => Self::Undefined,
        }
    }

    fn is_rough(&self) -> bool {
        matches!(self, Self::Between(lower, upper) if lower != upper)
    }
}

impl Ranked {
    /// The row's ranks, as yet without its values.
    fn of(record: &mut Record) -> Result<Self> {
        let Query { sort, options, case, .. } = record.query;
        let rank = |key| Ok(Rank::of(record.value(key)?, options.descending));
        let ranks: Vec<_> = sort.iter().map(rank).collect::<Result<_>>()?;
        let can_narrow = case.is_none() && ranks.iter().any(Rank::is_rough);
        let origin = can_narrow.then(|| (record.case.clone(), record.index).into());
        Ok(Self { ranks, origin, ..Self::default() })
    }

    /// About the memory that it takes.
    fn bytes(&self) -> usize {
        let digits = self.values.iter().filter_map(Value::ends).map(|ends| bits(ends.0) / 4);
        let origin = self.origin.as_ref().map_or(0, |origin| origin.0.bytes());
        let lists = size_of_val(&self.values[..]) + size_of_val(&self.ranks[..]);
        size_of::<Self>() + lists + origin + digits.sum::<usize>()
    }
}

/// Gives the table the source's first rows, in order.
pub fn fill(mut table: Table, source: &impl RowSource) -> Result<Table> {
    let (session, mut rows, mut seen) = (source.session(), Vec::<Ranked>::new(), 0);
    let limit = session.query.options.limit.unwrap_or(MAX_ROWS);
    // One row past the limit stays, to show whether it is tied with the last.
    let keep_the_first = |rows: &mut Vec<Ranked>| {
        rows.iter_mut().for_each(|row| row.is_tied = false);
        sort(session, rows, 0, limit).map(|()| rows.truncate(limit + 1))
    };
    let notes = source.each_row(Ranked::of, |found| {
        let Some((values, row)) = found else { return Ok(()) };
        let row = Ranked { place: seen, values, ..row };
        make_room(&session.context, rows.len(), row.bytes())?;
        if rows.len() == MAX_ROWS {
            return Err(Error::too_large("`sort` holds 2 million rows; give a smaller `limit`"));
        }
        rows.push(row);
        seen += 1;
        if rows.len() >= 2 * limit + SPARE_ROWS { keep_the_first(&mut rows) } else { Ok(()) }
    })?;
    keep_the_first(&mut rows)?;
    table.notes.extend(notes.into_iter().chain(about_ties(&rows, limit)));
    table.values = rows.into_iter().take(limit).map(|row| row.values).collect();
    Ok(table)
}

/// Sorts the rows by their keys from this one on, as far as the first `wanted` need it.
fn sort(session: &Session, rows: &mut [Ranked], key: usize, mut wanted: usize) -> Result<()> {
    if rows.len() < 2 || key == session.query.sort.len() {
        rows.sort_unstable_by_key(|row| row.place);
        return Ok(());
    }
    let efforts = if session.query.options.float { &EFFORTS[..1] } else { &EFFORTS };
    let can_narrow = rows.iter().any(|row| row.origin.is_some());
    for &effort in efforts.iter().filter(|_| can_narrow) {
        narrow(session, chains(rows, key, wanted), key, effort)?;
    }
    for run in chains(rows, key, wanted) {
        let is_open = may_differ(&session.query, run, key);
        // Only rows with a point in common may change places.
        for equal in runs(run, key, usize::MAX, |x, y| x.min(y)) {
            sort(session, equal, key + 1, wanted)?;
        }
        run[1..].iter_mut().for_each(|row| row.is_tied |= is_open);
        wanted = wanted.saturating_sub(run.len());
    }
    Ok(())
}

/// Whether overlapping rows may differ. Games of one class are known to be equal.
fn may_differ(query: &Query, run: &[Ranked], key: usize) -> bool {
    let is_shared = |name: &Name| match name {
        Name::Field(field, changed) => field.source == Source::Solver && changed.is_empty(),
        _ => false,
    };
    let class = |row: &Ranked| row.origin.as_ref()?.0.coin.map(representative);
    let is_of_class = || query.sort[key].names.iter().all(is_shared);
    let are_one_class = || matches!(run.iter().map(class).all_equal_value(), Ok(Some(_)));
    let is_rough = run.len() > 1 && run.iter().any(|row| row.ranks[key].is_rough());
    is_rough && !(is_of_class() && are_one_class())
}

/// Solves again each game whose rank overlaps another's.
fn narrow(session: &Session, runs: Vec<&mut [Ranked]>, key: usize, effort: Effort) -> Result<()> {
    let Session { query: Query { sort, options, .. }, context, .. } = session;
    let open = runs.into_iter().filter(|run| may_differ(&session.query, run, key)).flatten();
    let open = open.filter(|row| row.ranks[key].is_rough());
    let work = |row: &mut Ranked| {
        let Some((case, index)) = row.origin.as_deref() else { return Ok(()) };
        let mut record = Record::new(case.clone(), *index, session);
        row.ranks[key] = Rank::of(record.narrowest(&sort[key], effort)?, options.descending);
        Ok(())
    };
    let deliver = |done: Option<Result<()>>| done.unwrap_or_else(|| context.check());
    parallel::map(context.thread_count(), &AtomicBool::new(false), open, work, deliver)
}

fn about_ties(rows: &[Ranked], limit: usize) -> Option<Note> {
    let (mut last, mut named) = (0, Vec::new());
    for run in rows.chunk_by(|_, next| next.is_tied) {
        let first = last + 1;
        last += run.len();
        let rest = || if last > limit { "and later".into() } else { format!("to {last}") };
        named.extend((first < last).then(|| format!("{first} {}", rest())));
    }
    let more = if named.len() > MOST_NAMED { ", and others" } else { "" };
    let named = (!named.is_empty()).then(|| named.iter().take(MOST_NAMED).join(", "))?;
    let tied = "are tied: what is known of their values cannot order them";
    Some(Note::new(format!("rows {named}{more} {tied}")))
}

/// Sorts the rows by their lower ends, and cuts the first `wanted` into chains that overlap.
fn chains(rows: &mut [Ranked], key: usize, wanted: usize) -> Vec<&mut [Ranked]> {
    rows.sort_by(|x, y| x.ranks[key].cmp(&y.ranks[key]));
    runs(rows, key, wanted, |x, y| x.max(y))
}

/// Cuts sorted rows into runs, whose rows form a chain with `max`, and share a point with `min`.
fn runs(mut rows: &mut [Ranked], key: usize, wanted: usize, merge: Merge) -> Vec<&mut [Ranked]> {
    let (mut runs, unwanted) = (Vec::new(), rows.len().saturating_sub(wanted));
    while rows.len() > unwanted {
        let (first, mut end) = (&rows[0].ranks[key], None::<&RBig>);
        let ranks = rows.iter().map(|row| &row.ranks[key]);
        let run = ranks.take_while(|&rank| match (first, rank) {
            (Rank::Between(..), Rank::Between(lower, upper)) => {
                let reaches = end.is_none_or(|end| lower <= end);
                end = Some(end.map_or(upper, |end| merge(end, upper)));
                reaches
            }
            _ => first == rank,
        });
        runs.extend(rows.split_off_mut(..run.count()));
    }
    runs
}
