//! The rows of one game, such as its endings, under the query's columns, filter and order.

use super::{RowSource, in_order};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::number::value::Value;
use crate::query::{Computed, headings};
use crate::study::record::{Record, Session};
use crate::table::{Digits, Effort, Note, Rows, Table, enough};

/// Rows between two looks at the context.
const ROWS_A_CHECK: usize = 64;

/// Takes the values of a command's own fields in one row.
pub type Visit<'a> = dyn FnMut(Vec<Value>) -> Result<()> + 'a;
type Walk = dyn Fn(&mut Visit) -> Result<Option<Note>> + Send;

/// Rows that can be gone through several times.
pub struct Listing {
    /// For progress, the number of rows.
    count: u64,
    /// Visits each row, and gives any note for after the last.
    pub walk: Box<Walk>,
}

impl Listing {
    pub fn new(
        count: u64,
        walk: impl Fn(&mut Visit) -> Result<Option<Note>> + Send + 'static,
    ) -> Self {
        Self { count, walk: Box::new(walk) }
    }

    /// A row for each number below `count`.
    pub fn numbered(
        count: usize,
        note: Option<String>,
        row: impl Fn(usize) -> Vec<Value> + Send + 'static,
    ) -> Self {
        Self::new(count as u64, move |visit| {
            (0..count).map(&row).try_for_each(visit).map(|()| note.clone().map(Note::new))
        })
    }

    fn each<T>(
        &self,
        session: &Session,
        more: impl Fn(&mut Record) -> Result<T>,
        mut take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let (query, mut record, mut index) = (&session.query, session.record(), 0);
        let (filter, digits) = (query.filter.as_ref(), query.digits(false));
        let note = (self.walk)(&mut |row| {
            record.row = row;
            if let Some(values) = record.values(filter, &query.columns, digits)? {
                take(Some((values, more(&mut record)?)))?;
            }
            if index % ROWS_A_CHECK == 0 {
                session.context.report(index as f64 / self.count as f64)?;
                take(None)?;
            }
            index += 1;
            Ok(())
        });
        note.map(Vec::from_iter)
    }

    /// Itself, or what is found `exactly` if bounds leave something open.
    pub fn settled(self, session: &Session, exactly: impl Fn() -> Result<Self>) -> Result<Self> {
        if !self.needs_fractions(session)? {
            return Ok(self);
        }
        let setting = if session.query.options.places.is_some() { "digits" } else { "where" };
        exactly().map_err(|error| error.within(format_args!("`{setting}` needs fractions here")))
    }

    /// Whether bounds leave the filter open, or some of the places that were asked for.
    fn needs_fractions(&self, session: &Session) -> Result<bool> {
        let (query, mut is_open) = (&session.query, false);
        let digits = query.digits(false);
        if query.options.exact || !matches!(digits, Digits::Asked(_)) && query.filter.is_none() {
            return Ok(false);
        }
        let leaves_open = |(value, Computed { column, expression }): (&Value, &Computed)| {
            !expression.is_sampled()
                && digits.effort_for(value, column.kind) == Some(Effort::Fractions)
        };
        let look = |row: Option<(Vec<_>, ())>| {
            is_open = row.is_some_and(|row| row.0.iter().zip(&query.columns).any(leaves_open));
            if is_open { Err(enough()) } else { Ok(()) }
        };
        match self.each(session, |_| Ok(()), look) {
            Err(error) if is_open || error.kind() == ErrorKind::Imprecise => Ok(true),
            outcome => outcome.map(|_| false),
        }
    }
}

/// Gives `table` the query's columns and rows.
pub fn list(session: Session, mut table: Table, listing: Listing) -> Result<Rows> {
    table.columns = headings(&session.query.columns);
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
