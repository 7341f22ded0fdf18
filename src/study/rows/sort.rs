//! A table's rows in the order of some values.
//!
//! Rounding never decides an order. Games whose bounds overlap are solved more sharply, and then
//! exactly. Rows that still cannot be told apart go by the next key, and a note names them.

use std::sync::atomic::AtomicBool;

use dashu_ratio::RBig;

use super::parallel;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::CoinGame;
use crate::number::fraction;
use crate::number::value::Value;
use crate::query::games::{Case, make_room};
use crate::study::record::{Record, Session};
use crate::table::{Effort, Note, Table};

/// Rows are held until all are known. This many take about a gigabyte.
const MAX_ROWS: usize = 2_000_000;
/// With a limit, rows beyond it are dropped whenever there are this many more.
const SPARE_ROWS: usize = 50_000;
/// A note names this many runs of tied rows.
const MOST_NAMED: usize = 5;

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

/// What places one row.
pub struct Keys {
    ranks: Vec<Rank>,
    /// The row's game and its index, if solving that again might narrow a rank.
    origin: Option<Box<(Case, u64)>>,
}

struct Ranked {
    keys: Keys,
    place: usize,
    values: Vec<Value>,
    /// Whether nothing could tell if it belongs before the row above it.
    is_tied: bool,
}

pub struct Sorter<'a> {
    session: &'a Session,
    context: &'a Context,
    rows: Vec<Ranked>,
    seen: usize,
}

impl Rank {
    fn of(key: Value, is_descending: bool) -> Self {
        let key = if let Value::Truth(truth) = key {
            RBig::from(u8::from(truth)).into()
        } else {
            key.with_rational_ends()
        };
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

impl Keys {
    pub fn of(record: &mut Record) -> Result<Self> {
        let query = &record.session.query;
        let rank = |key| Ok(Rank::of(record.value(key)?, query.options.descending));
        let ranks: Vec<_> = query.sort.iter().map(rank).collect::<Result<_>>()?;
        let can_narrow = query.case.is_none() && ranks.iter().any(Rank::is_rough);
        Ok(Self { ranks, origin: can_narrow.then(|| (record.case.clone(), record.index).into()) })
    }
}

impl<'a> Sorter<'a> {
    pub fn new(session: &'a Session, context: &'a Context) -> Self {
        Self { session, context, rows: Vec::new(), seen: 0 }
    }

    fn limit(&self) -> usize {
        self.session.query.options.limit.unwrap_or(MAX_ROWS)
    }

    pub fn push(&mut self, values: Vec<Value>, keys: Keys) -> Result<()> {
        let digits: usize =
            values.iter().filter_map(Value::ends).map(|ends| fraction::bits(ends.0) / 4).sum();
        let origin = keys
            .origin
            .as_ref()
            .map_or(0, |origin| size_of::<Case>() + size_of_val(&origin.0.point[..]));
        let lists = size_of_val(&values[..]) + size_of_val(&keys.ranks[..]);
        make_room(self.context, self.rows.len(), size_of::<Ranked>() + lists + origin + digits)?;
        if self.rows.len() == MAX_ROWS {
            return Err(Error::too_large("`sort` holds 2 million rows; give a smaller `limit`"));
        }
        self.rows.push(Ranked { keys, place: self.seen, values, is_tied: false });
        self.seen += 1;
        if self.rows.len() >= 2 * self.limit() + SPARE_ROWS {
            self.keep_the_first()
        } else {
            Ok(())
        }
    }

    /// Gives the table its rows, in order.
    pub fn fill(mut self, mut table: Table) -> Result<Table> {
        self.keep_the_first()?;
        table.notes.extend(self.about_ties());
        let limit = self.limit();
        table.values = self.rows.into_iter().take(limit).map(|row| row.values).collect();
        Ok(table)
    }

    /// One row past the limit stays, to show whether it is tied with the last.
    fn keep_the_first(&mut self) -> Result<()> {
        let mut rows = std::mem::take(&mut self.rows);
        rows.iter_mut().for_each(|row| row.is_tied = false);
        self.sort(&mut rows, 0, self.limit())?;
        rows.truncate(self.limit() + 1);
        self.rows = rows;
        Ok(())
    }

    /// Sorts the rows by their keys from this one on, as far as the first `wanted` need it.
    fn sort(&self, mut rows: &mut [Ranked], key: usize, mut wanted: usize) -> Result<()> {
        if rows.len() < 2 || key == self.session.query.sort.len() {
            rows.sort_unstable_by_key(|row| row.place);
            return Ok(());
        }
        let most = if self.session.query.options.float {
            Effort::SharperBounds
        } else {
            Effort::Fractions
        };
        for effort in
            [Effort::SharperBounds, Effort::Fractions].into_iter().filter(|&effort| effort <= most)
        {
            rows.sort_by(|x, y| x.keys.ranks[key].cmp(&y.keys.ranks[key]));
            self.narrow(rows, key, wanted, effort)?;
        }
        rows.sort_by(|x, y| x.keys.ranks[key].cmp(&y.keys.ranks[key]));
        while wanted > 0 && !rows.is_empty() {
            let (run, rest) = rows.split_at_mut(overlapping(rows, key, RBig::max));
            let (is_open, mut left) = (self.is_open(run, key), &mut *run);
            // Only rows with a point in common may change places.
            while !left.is_empty() {
                let (equal, after) = left.split_at_mut(overlapping(left, key, RBig::min));
                self.sort(equal, key + 1, wanted)?;
                left = after;
            }
            run[1..].iter_mut().for_each(|row| row.is_tied |= is_open);
            (wanted, rows) = (wanted.saturating_sub(run.len()), rest);
        }
        Ok(())
    }

    /// Whether overlapping rows may differ. Games of one class are known to be equal.
    fn is_open(&self, run: &[Ranked], key: usize) -> bool {
        let class = |row: &Ranked| -> Option<CoinGame> {
            Record::class_for(&row.keys.origin.as_ref()?.0, &self.session.query.sort[key])
        };
        let are_one_class =
            || class(&run[0]).is_some_and(|first| run.iter().all(|row| class(row) == Some(first)));
        run.len() > 1 && run.iter().any(|row| row.keys.ranks[key].is_rough()) && !are_one_class()
    }

    /// Solves again each game whose rank overlaps another's. The rows are in order of their lower ends.
    fn narrow(
        &self,
        mut rows: &mut [Ranked],
        key: usize,
        mut wanted: usize,
        effort: Effort,
    ) -> Result<()> {
        let (query, mut open) = (&self.session.query, Vec::new());
        while wanted > 0 && !rows.is_empty() {
            let (run, rest) = rows.split_at_mut(overlapping(rows, key, RBig::max));
            (wanted, rows) = (wanted.saturating_sub(run.len()), rest);
            if self.is_open(run, key) {
                open.extend(
                    run.iter_mut()
                        .map(|row| &mut row.keys)
                        .filter(|keys| keys.ranks[key].is_rough()),
                );
            }
        }
        let work = |keys: &mut Keys| {
            let Some((case, index)) = keys.origin.as_deref() else { return Ok(()) };
            let value = Record::new(case.clone(), *index, self.session)
                .narrowest(&query.sort[key], effort)?;
            keys.ranks[key] = Rank::of(value, query.options.descending);
            Ok(())
        };
        let deliver = |done: Option<Result<()>>| done.unwrap_or_else(|| self.context.check());
        parallel::map(
            self.context.thread_count(),
            &AtomicBool::new(false),
            open.into_iter(),
            work,
            deliver,
        )
    }

    fn about_ties(&self) -> Option<Note> {
        let (mut first, mut named) = (1, Vec::new());
        for run in self.rows.chunk_by(|_, next| next.is_tied) {
            let last = first + run.len() - 1;
            match run.len() {
                1 => {}
                _ if last > self.limit() => named.push(format!("{first} and later")),
                _ => named.push(format!("{first} to {last}")),
            }
            first = last + 1;
        }
        let more = if named.len() > MOST_NAMED { ", and others" } else { "" };
        named.truncate(MOST_NAMED);
        (!named.is_empty()).then(|| {
            Note::new(format!(
                "rows {}{more} are tied: what is known of their values cannot order them",
                named.join(", ")
            ))
        })
    }
}

/// How many of the first rows overlap. With `min` they share a point, and with `max` they form a chain.
fn overlapping(rows: &[Ranked], key: usize, merge: fn(RBig, RBig) -> RBig) -> usize {
    let (first, mut end) = (&rows[0].keys.ranks[key], None::<RBig>);
    let overlaps = |row: &&Ranked| match (first, &row.keys.ranks[key]) {
        (Rank::Between(..), Rank::Between(lower, upper)) => {
            let reaches = end.as_ref().is_none_or(|end| lower <= end);
            end = Some(end.take().map_or(upper.clone(), |end| merge(end, upper.clone())));
            reaches
        }
        (first, other) => first == other,
    };
    rows.iter().take_while(overlaps).count()
}
