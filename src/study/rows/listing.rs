//! The rows of one game, such as its endings, under the query's columns, filter and order.

use super::RowSource;
use crate::error::{ErrorKind, Result};
use crate::number::value::Value;
use crate::query::Computed;
use crate::study::record::{Record, Session};
use crate::table::{Digits, Effort, Note, enough};

/// Rows between two looks at the context.
const ROWS_A_CHECK: usize = 64;

/// Takes the values of a command's own fields in one row.
pub type Visit<'a> = dyn FnMut(Vec<Value>) -> Result<()> + 'a;
type Walk = dyn Fn(&mut Visit) -> Result<Option<Note>> + Send;

/// Rows that can be gone through several times.
pub struct Listing {
    /// For progress, the number of rows.
    pub count: u64,
    /// Visits each row, and gives any note for after the last.
    pub walk: Box<Walk>,
}

impl Listing {
    /// A row for each number below `count`.
    pub fn numbered(
        count: usize,
        note: Option<String>,
        row: impl Fn(usize) -> Vec<Value> + Send + 'static,
    ) -> Self {
        let note = move |()| note.clone().map(Note::new);
        let walk = move |visit: &mut Visit| (0..count).map(&row).try_for_each(visit).map(&note);
        Self { count: count as u64, walk: Box::new(walk) }
    }
}

/// A listing with the query whose rows it has.
pub struct Listed {
    pub session: Session,
    pub listing: Listing,
}

impl Listed {
    /// Takes the listing that is found `exactly`, if bounds leave something open.
    pub fn settled(mut self, exactly: impl Fn(&Session) -> Result<Listing>) -> Result<Self> {
        if self.needs_fractions()? {
            let setting = self.session.query.options.places.map_or("where", |_| "digits");
            let cause = format!("`{setting}` needs fractions here");
            self.listing = exactly(&self.session).map_err(|error| error.within(cause))?;
        }
        Ok(self)
    }

    /// Whether bounds leave the filter open, or some of the places that were asked for.
    fn needs_fractions(&self) -> Result<bool> {
        let (query, mut is_open) = (&self.session.query, false);
        let digits = query.digits(false);
        if query.options.exact || !matches!(digits, Digits::Asked(_)) && query.filter.is_none() {
            return Ok(false);
        }
        let leaves_open = |(value, Computed { column, expression }): (&Value, &Computed)| {
            let effort = digits.effort_for(value, column.kind);
            effort == Some(Effort::Fractions) && !expression.is_sampled()
        };
        let look = |row: Option<(Vec<_>, ())>| {
            is_open = row.is_some_and(|row| row.0.iter().zip(&query.columns).any(leaves_open));
            if is_open { Err(enough()) } else { Ok(()) }
        };
        match self.each_row(|_| Ok(()), look) {
            Err(error) if is_open || error.kind() == ErrorKind::Imprecise => Ok(true),
            outcome => outcome.map(|_| false),
        }
    }
}

impl RowSource for Listed {
    fn session(&self) -> &Session {
        &self.session
    }

    fn each_row<T: Send>(
        &self,
        more: impl Fn(&mut Record) -> Result<T> + Sync,
        mut take: impl FnMut(Option<(Vec<Value>, T)>) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let (query, mut record, mut index) = (&self.session.query, self.session.record(), 0);
        let (filter, digits) = (query.filter.as_ref(), query.digits(false));
        let note = (self.listing.walk)(&mut |row| {
            record.row = row;
            if let Some(values) = record.values(filter, &query.columns, digits)? {
                take(Some((values, more(&mut record)?)))?;
            }
            if index % ROWS_A_CHECK == 0 {
                self.session.context.report(index as f64 / self.listing.count as f64)?;
                take(None)?;
            }
            index += 1;
            Ok(())
        });
        note.map(Vec::from_iter)
    }
}
