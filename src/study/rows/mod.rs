//! From games to rows: which are kept, what they hold, and in which order they come.

mod listing;
mod parallel;
mod pivot;
mod sort;
mod sweep;

pub use self::listing::{Listing, list};
pub use self::pivot::Grid;
pub use self::sort::{Keys, Sorter};
pub use self::sweep::{FIRST_GAMES, MOST_PREVIEWED, Sweep};
use crate::error::Result;
use crate::table::{Deliver, Note, Rows, Table, enough};

/// Streams the rows that `find` gives, and stops it after `limit` of them.
pub fn streamed(
    table: Table,
    limit: Option<usize>,
    find: impl FnOnce(&mut Deliver) -> Result<Vec<Note>> + Send + 'static,
) -> Rows {
    Rows::streamed(table, move |deliver| {
        let mut left = limit.unwrap_or(usize::MAX);
        let outcome = find(&mut |values| {
            let is_row = values.is_some();
            deliver(values)?;
            left -= usize::from(is_row);
            if left == 0 { Err(enough()) } else { Ok(()) }
        });
        outcome.or_else(|error| if left == 0 { Ok(Vec::new()) } else { Err(error) })
    })
}
