//! A table's rows in the order of some values.

use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::expr::{Tokens, Type};
use crate::number::fraction;
use crate::study::Rows;
use crate::study::facts::expression::{Expression, Scope};
use crate::study::games::make_room;
use crate::study::request::{Key, Note, Request};
use crate::study::table::Deliver;
use crate::study::table::Table;
use crate::study::table::column::Computed;

/// Rows are held until all are known. This many take about a gigabyte.
const MAX_ROWS: usize = 2_000_000;
/// With a limit, rows beyond it are dropped whenever there are this many more.
const SPARE_ROWS: usize = 50_000;

pub struct Order {
    /// Each decides between the rows that those before it leave equal.
    keys: Vec<Expression>,
    is_descending: bool,
}

/// Where a value sorts. The ends of a number are negated if the order descends.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    InfiniteFirst,
    Between(RBig, RBig),
    InfiniteLast,
    Undefined,
}

struct Ranked {
    ranks: Vec<Rank>,
    place: usize,
    values: Vec<Value>,
}

impl Order {
    pub fn of(request: &Request, scope: &Scope) -> Result<Option<Self>> {
        let key = |tokens: &mut Tokens| {
            tokens.expression(scope, Some(Type::Number)).map(Expression::from)
        };
        let keys = request.read(Key::Sort, |text| Tokens::new(text).list(key))?;
        let is_descending = request.has(Key::Descending);
        if is_descending && keys.is_none() {
            return Err(Error::invalid("`descending` needs a value to go by, as in `sort=alice`"));
        }
        Ok(keys.map(|keys| Self { keys, is_descending }))
    }

    pub fn columns(&self) -> impl Iterator<Item = Computed> {
        self.keys.iter().cloned().map(Computed::new)
    }

    /// Fills the table from rows whose last values are the keys.
    pub fn arrange(
        &self,
        mut table: Table,
        limit: Option<usize>,
        context: &Context,
        find: impl FnOnce(&mut Deliver) -> Result<Vec<Note>>,
    ) -> Result<Table> {
        let (limit, mut rows, mut place) = (limit.unwrap_or(MAX_ROWS), Vec::new(), 0);
        let notes = find(&mut |values| {
            let Some(mut values) = values else { return Ok(()) };
            let ranks = values.drain(table.columns.len()..).map(|key| self.rank(key)).collect();
            let row = Ranked { ranks, place, values };
            make_room(context, rows.len(), row.bytes())?;
            rows.push(row);
            place += 1;
            if rows.len() > MAX_ROWS {
                return Err(Error::too_large(
                    "`sort` holds 2 million rows; give a smaller `limit`",
                ));
            }
            if rows.len() >= 2 * limit + SPARE_ROWS {
                sort(&mut rows, 0);
                rows.truncate(limit);
            }
            Ok(())
        })?;
        sort(&mut rows, 0);
        table.values = rows.into_iter().take(limit).map(|row| row.values).collect();
        table.notes.extend(notes);
        Ok(table)
    }

    fn rank(&self, key: Value) -> Rank {
        let key = key.in_fractions();
        match (key.ends(), self.is_descending) {
            (Some((lower, upper)), true) => Rank::Between(-upper, -lower),
            (Some((lower, upper)), false) => Rank::Between(lower.clone(), upper.clone()),
            _ if key != Value::Infinite => Rank::Undefined,
            (None, true) => Rank::InfiniteFirst,
            (None, false) => Rank::InfiniteLast,
        }
    }
}

impl Ranked {
    fn bytes(&self) -> usize {
        let digits =
            self.values.iter().filter_map(Value::ends).map(|ends| fraction::bits(ends.0) / 4);
        let lists = self.values.capacity() * size_of::<Value>() + size_of_val(&self.ranks[..]);
        size_of::<Self>() + lists + digits.sum::<usize>()
    }
}

/// Sorts the rows by their keys from this one on. Those whose bounds do not tell them apart go by
/// the next key, and at last by the table's order, so that rounding never decides between equals.
fn sort(mut rows: &mut [Ranked], key: usize) {
    if rows.len() < 2 || key == rows[0].ranks.len() {
        return rows.sort_unstable_by_key(|row| row.place);
    }
    rows.sort_by(|x, y| x.ranks[key].cmp(&y.ranks[key]));
    while let Some(first) = rows.first().map(|row| &row.ranks[key]) {
        let mut common_upper = None;
        let are_equal = rows.iter().take_while(|row| match (first, &row.ranks[key]) {
            (Rank::Between(..), Rank::Between(lower, upper)) => {
                lower <= *common_upper.insert(upper.min(common_upper.unwrap_or(upper)))
            }
            (first, other) => first == other,
        });
        let count = are_equal.count();
        let (equal, rest) = rows.split_at_mut(count);
        sort(equal, key + 1);
        rows = rest;
    }
}

/// The rows of one game in the order of the columns that `sort` names, if it names any.
pub fn by_column(rows: Rows, request: &Request) -> Result<Rows> {
    let names: Vec<_> = rows.columns().iter().map(|column| column.name()).collect();
    let place = |name: &str| {
        let unknown = || Error::invalid(format!("it takes the columns {}", names.join(", ")));
        names.iter().position(|known| *known == name.trim()).ok_or_else(unknown)
    };
    let places = request.read(Key::Sort, |list| list.split(',').map(place).collect())?;
    let is_descending = request.has(Key::Descending);
    let Some::<Vec<_>>(places) = places else {
        let fault = "`descending` needs a column to go by, as in `sort=alice_chips`";
        return if is_descending { Err(Error::invalid(fault)) } else { Ok(rows) };
    };
    if rows.most_rows > Some(MAX_ROWS as u64) {
        return Err(Error::too_large("`sort` holds 2 million rows; leave it out"));
    }
    let size = |value: &Value| value.to_f64().unwrap_or(f64::INFINITY);
    let mut table = rows.into_table()?;
    table.values.sort_by(|x, y| {
        let orders = places.iter().map(|&place| match (&x[place], &y[place]) {
            (Value::Text(x), Value::Text(y)) => x.cmp(y),
            (x, y) => size(x).total_cmp(&size(y)),
        });
        let order = orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then);
        if is_descending { order.reverse() } else { order }
    });
    Ok(table.into())
}
