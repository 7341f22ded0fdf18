//! From games to rows: which are kept, what they hold, and in which order they come.

mod listing;
mod parallel;
mod pivot;
mod sort;
mod sweep;

pub use self::listing::{Listed, Listing, Visit};
pub use self::pivot::Grid;

pub use self::sweep::{FIRST_GAMES, MOST_PREVIEWED, Sweep};
use super::record::{Record, Session};
use crate::error::Result;
use crate::number::value::Value;
use crate::query::{Query, headings};
use crate::table::{Note, Rows, Table, enough};

/// What finds rows: a sweep over games, or the listing of one game.
pub trait RowSource: Send + 'static {
    fn session(&self) -> &Session;

    /// Gives `take` the columns of each row that passes the filter, with what `more` finds for that
    /// row. `None` is a pause, and not the end: the next row may be a while in coming.
    fn each_row<T: Send>(
        &self,
        more: impl Fn(&mut Record) -> Result<T> + Sync,
        take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>>;
}

/// Gives the table the query's columns and rows, up to its limit. The rows are streamed unless they
/// must be sorted or laid out as a grid.
pub fn in_order(source: impl RowSource, mut table: Table) -> Result<Rows> {
    let Query { columns, pivot, sort, options, .. } = &source.session().query;
    table.columns = headings(columns);
    let mut left = options.limit.unwrap_or(usize::MAX);
    if let Some(axes) = pivot {
        return pivot::fill(table, &source, axes).map(Rows::from);
    } else if !sort.is_empty() {
        return sort::fill(table, &source).map(Rows::from);
    }
    Ok(Rows::streamed(table, move |deliver| {
        let take = |row: Option<(_, ())>| {
            let is_row = row.is_some();
            deliver(row.map(|(values, ())| values))?;
            left -= usize::from(is_row);
            if left == 0 { Err(enough()) } else { Ok(()) }
        };
        let outcome = source.each_row(|_| Ok(()), take);
        if left == 0 { Ok(Vec::new()) } else { outcome }
    }))
}
