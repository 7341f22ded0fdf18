//! A table whose rows are streamed as they are found.

use std::ops::ControlFlow;

use super::{Column, Note, Row, Table};
use crate::error::{Error, ErrorKind, Result};
use crate::number::value::Value;

/// Takes each row, and `None` whenever the next may be a while in coming.
pub type Deliver<'a> = dyn FnMut(Option<Vec<Value>>) -> Result<()> + 'a;
/// Finds rows, and returns the notes that arose on the way.
pub type Finder = Box<dyn FnOnce(&mut Deliver) -> Result<Vec<Note>> + Send>;

/// An answer whose rows may have yet to be found, so that a long one needs little memory.
#[derive(derive_more::Debug)]
#[must_use]
pub struct Rows {
    /// The columns, and any rows that are known.
    pub(crate) table: Table,
    #[debug(skip)]
    pub(crate) finder: Option<Finder>,
}

impl Rows {
    pub(crate) fn streamed(
        table: Table,
        finder: impl FnOnce(&mut Deliver) -> Result<Vec<Note>> + Send + 'static,
    ) -> Self {
        Self { table, finder: Some(Box::new(finder)) }
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.table.columns
    }

    /// As [`Table::passed`]. A check is always complete before its rows are given.
    pub fn passed(&self) -> bool {
        self.table.passed
    }

    /// Gives each row to `take` as it is found, until that breaks off. Returns the notes.
    pub fn for_each(self, mut take: impl FnMut(Row) -> ControlFlow<()>) -> Result<Vec<Note>> {
        let Self { table: Table { columns, values, mut notes, .. }, finder } = self;
        let mut is_enough = false;
        let mut deliver = |values: Option<Vec<Value>>| {
            is_enough =
                values.is_some_and(|v| take(Row { columns: &columns, values: &v }).is_break());
            if is_enough { Err(enough()) } else { Ok(()) }
        };
        let known = values.into_iter().try_for_each(|values| deliver(Some(values)));
        let found = known.and_then(|()| finder.map_or(Ok(Vec::new()), |find| find(&mut deliver)));
        if !is_enough {
            notes.extend(found?);
        }
        Ok(notes)
    }

    /// Finds all the rows.
    pub fn into_table(self) -> Result<Table> {
        let Self { mut table, finder } = self;
        let mut keep = |values| {
            table.values.extend(values);
            Ok(())
        };
        table.notes.extend(finder.map_or(Ok(Vec::new()), |find| find(&mut keep))?);
        Ok(table)
    }
}

impl From<Table> for Rows {
    fn from(table: Table) -> Self {
        Self { table, finder: None }
    }
}

/// Stops the finding of rows, for a reason that the caller keeps.
pub fn enough() -> Error {
    Error::new(ErrorKind::Cancelled, "no more rows are wanted")
}
