//! The rows of one game, such as its endings, under the query's columns, filter and order.

use super::{RowSource, in_order};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::number::value::Value;
use crate::query::Computed;
use crate::study::record::{Record, Session};
use crate::table::{Digits, Effort, Note, Rows, Table};

/// Rows between two looks at the context.
const ROWS_A_CHECK: usize = 64;

type RowValues = Box<dyn Iterator<Item = Result<Vec<Value>>> + Send>;
type NoteOfRow = dyn Fn(&[Value]) -> Option<Note> + Send;

/// The values of a command's own fields, row by row. They can be gone through several times.
pub struct Listing {
    /// For progress, the number of rows if it is known.
    pub count: Option<u64>,
    pub rows: Box<dyn Fn() -> Result<RowValues> + Send>,
    /// A note for after the last row, given that row.
    pub last_note: Box<NoteOfRow>,
}

impl Listing {
    pub fn new<I: Iterator<Item = Result<Vec<Value>>> + Send + 'static>(
        count: Option<u64>,
        rows: impl Fn() -> Result<I> + Send + 'static,
    ) -> Self {
        Self { count, rows: Box::new(move || Ok(Box::new(rows()?))), last_note: Box::new(|_| None) }
    }

    /// A row for each number below `count`.
    pub fn numbered(
        count: usize,
        row: impl Fn(usize) -> Vec<Value> + Send + Sync + 'static,
    ) -> Self {
        let row = std::sync::Arc::new(row);
        Self::new(Some(count as u64), move || {
            let row = row.clone();
            Ok((0..count).map(move |index| Ok(row(index))))
        })
    }

    fn each<T>(
        &self,
        session: &Session,
        more: impl Fn(&mut Record) -> Result<T>,
        mut take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let query = &session.query;
        let mut record = Record::new(query.case().clone(), 1, session);
        for (index, row) in (self.rows)()?.enumerate() {
            record.row = row?;
            if let Some(values) =
                record.values(query.filter.as_ref(), &query.columns, query.digits(false))?
            {
                take(Some((values, more(&mut record)?)))?;
            }
            if index % ROWS_A_CHECK == 0 {
                session
                    .context
                    .report(self.count.map_or(0.0, |count| index as f64 / count as f64))?;
                take(None)?;
            }
        }
        Ok((self.last_note)(&record.row).into_iter().collect())
    }

    /// Whether bounds leave the filter open, or some of the places that were asked for.
    pub fn needs_fractions(&self, session: &Session) -> Result<bool> {
        let (query, mut is_open) = (&session.query, false);
        let digits = query.digits(false);
        if query.options.exact || !matches!(digits, Digits::Asked(_)) && query.filter.is_none() {
            return Ok(false);
        }
        let look = |row: Option<(Vec<_>, ())>| {
            let leaves_open = |(value, computed): (&Value, &Computed)| {
                !computed.expression.is_sampled()
                    && digits.effort_for(value, computed.column.kind) == Some(Effort::Fractions)
            };
            is_open =
                row.is_some_and(|(values, _)| values.iter().zip(&query.columns).any(leaves_open));
            if is_open { Err(crate::table::enough()) } else { Ok(()) }
        };
        match self.each(session, |_| Ok(()), look) {
            Err(error) if is_open || error.kind() == ErrorKind::Imprecise => Ok(true),
            outcome => outcome.map(|_| false),
        }
    }
}

/// Gives `table` the query's columns and rows.
pub fn list(session: Session, mut table: Table, listing: Listing) -> Result<Rows> {
    table.columns = session.query.columns.iter().map(|computed| computed.column.clone()).collect();
    in_order((session, listing), table)
}

impl RowSource for (Session, Listing) {
    fn session(&self) -> &Session {
        &self.0
    }

    fn context(&self) -> &Context {
        &self.0.context
    }

    fn each_row<T: Send>(
        &self,
        more: impl Fn(&mut Record) -> Result<T> + Sync,
        take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        self.1.each(&self.0, more, take)
    }
}
