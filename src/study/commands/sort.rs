//! A table's rows in the order of a value.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::expr::Type;
use crate::expr::value::Value;
use crate::study::facts::expression::{Expression, Scope};
use crate::study::request::{Key, Note, Request};
use crate::study::table::Deliver;
use crate::study::table::Table;
use crate::study::table::column::Computed;

/// Rows are held until all are known. This many take about a gigabyte.
const MAX_ROWS: usize = 2_000_000;
/// With a limit, rows beyond it are dropped whenever there are this many more.
const SPARE_ROWS: usize = 50_000;

pub struct Order {
    key: Expression,
    is_descending: bool,
}

struct Keyed {
    /// The ends of the key, negated if the order descends. An undefined key has none.
    ends: Option<(RBig, RBig)>,
    place: usize,
    values: Vec<Value>,
}

impl Order {
    pub fn of(request: &Request, scope: &Scope) -> Result<Option<Self>> {
        let key = request.read(Key::Sort, |text| Expression::parse(text, scope, Type::Number))?;
        let is_descending = request.has(Key::Descending);
        if is_descending && key.is_none() {
            return Err(Error::invalid("`descending` needs a value to go by, as in `sort=alice`"));
        }
        Ok(key.map(|key| Self { key, is_descending }))
    }

    pub fn column(&self) -> Computed {
        Computed::new(self.key.clone())
    }

    /// Fills the table from rows whose last value is the key.
    pub fn arrange(
        &self,
        mut table: Table,
        limit: Option<usize>,
        find: impl FnOnce(&mut Deliver) -> Result<Vec<Note>>,
    ) -> Result<Table> {
        let (limit, mut rows, mut place) = (limit.unwrap_or(MAX_ROWS), Vec::new(), 0);
        let notes = find(&mut |values| {
            let Some(mut values) = values else { return Ok(()) };
            let key = values.pop().unwrap_or(Value::Null).in_fractions();
            let ends = key.ends().map(|(lower, upper)| match self.is_descending {
                true => (-upper, -lower),
                false => (lower.clone(), upper.clone()),
            });
            rows.push(Keyed { ends, place, values });
            place += 1;
            if rows.len() > MAX_ROWS {
                return Err(Error::too_large(
                    "`sort` holds 2 million rows; give a smaller `limit`",
                ));
            }
            if rows.len() >= 2 * limit + SPARE_ROWS {
                keep_first(&mut rows, limit);
            }
            Ok(())
        })?;
        keep_first(&mut rows, limit);
        table.values = rows.into_iter().map(|row| row.values).collect();
        table.notes.extend(notes);
        Ok(table)
    }
}

/// Sorts the rows. Those whose bounds do not tell them apart keep the table's order, so that
/// rounding never decides between equal values.
fn keep_first(rows: &mut Vec<Keyed>, limit: usize) {
    rows.sort_by(|x, y| match (&x.ends, &y.ends) {
        (Some(x), Some(y)) => x.0.cmp(&y.0),
        (x, y) => x.is_none().cmp(&y.is_none()).then(Ordering::Equal),
    });
    let mut from = 0;
    while let Some((_, upper)) = rows.get(from).and_then(|row| row.ends.as_ref()) {
        let mut common_upper = upper;
        let ends = rows[from..].iter().map_while(|row| row.ends.as_ref());
        let overlapping = ends.take_while(|(lower, upper)| {
            common_upper = common_upper.min(upper);
            lower <= common_upper
        });
        let to = from + overlapping.count();
        rows[from..to].sort_by_key(|row| row.place);
        from = to;
    }
    rows.truncate(limit);
}
