//! One value laid out as a grid over two others.

use std::collections::{BTreeMap, BTreeSet};

use dashu_ratio::RBig;

use super::RowSource;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lexer::Piece;
use crate::number::value::Value;
use crate::query::{Computed, make_room};
use crate::study::record::Record;
use crate::table::{Column, ColumnType, Role, Table, Title};

/// A grid is held in memory until it is complete.
const MAX_CELLS: usize = 1_000_000;
/// A key and a value in a tree whose nodes are half full, and then in the table.
const BYTES_A_CELL: usize = 300;

#[derive(Default)]
pub struct Grid {
    rows: BTreeMap<RBig, BTreeMap<RBig, Value>>,
    columns: BTreeSet<RBig>,
    cells: usize,
}

impl Grid {
    /// A game's row and column.
    pub fn place(record: &mut Record, [down, across]: &[Computed; 2]) -> Result<[RBig; 2]> {
        let values = [record.value(&down.expression)?, record.value(&across.expression)?];
        match values.map(Value::with_rational_ends) {
            [Value::Exact(row), Value::Exact(column)] => Ok([row, column]),
            _ => Err(Error::invalid("`pivot` is undefined or not exact for this game")),
        }
    }

    /// Fills a cell. If it was full, the refusal names the other game by the text that was in it.
    pub fn insert(&mut self, place: [RBig; 2], cell: Value, context: &Context) -> Result<()> {
        let [row, column] = place;
        make_room(context, self.cells, BYTES_A_CELL)?;
        self.cells += 1;
        self.columns.insert(column.clone());
        if let Some(other) = self.rows.entry(row).or_default().insert(column, cell) {
            let other = if let Value::Text(name) = other { name } else { "another".into() };
            return Err(Error::invalid(format!(
                "`pivot` would put a game in the same cell as {other}; give the other options one \
                 value each"
            )));
        }
        if self.rows.len() * self.columns.len() > MAX_CELLS {
            let message = "`pivot` holds 10^6 cells; narrow the ranges, or leave it out";
            return Err(Error::too_large(message));
        }
        Ok(())
    }
}

/// Lays the source's rows out as a grid, in a table whose one column is the value.
pub fn fill(mut table: Table, source: &impl RowSource, axes: &[Computed; 2]) -> Result<Table> {
    let (mut grid, context) = (Grid::default(), &source.session().context);
    let insert = |row: Option<(Vec<_>, _)>| {
        row.map_or(Ok(()), |(mut values, place)| grid.insert(place, values.remove(0), context))
    };
    table.notes.extend(source.each_row(|record| Grid::place(record, axes), insert)?);
    let (down, across, value) = (&axes[0].column, &axes[1].column, table.columns.remove(0));
    let symbols = |axis: &Column| match &axis.title {
        Title::Math(pieces) => pieces.clone(),
        _ => vec![Piece::Word(axis.name.clone())],
    };
    let kind = |axis: &Column| if axis.kind.is_typed() { axis.kind } else { ColumnType::Rational };
    let name = format!("{}\\{}", down.name, across.name);
    let corner = [symbols(down), vec![Piece::Symbol("backslash")], symbols(across)].concat();
    let (title, role) = (Title::Math(corner), Role::Approximable);
    table.columns.push(Column { name, title, kind: kind(down), role });
    for key in &grid.columns {
        let title = Title::Number(key.clone(), kind(across));
        table.columns.push(Column { name: key.to_string(), title, ..value });
    }
    for (row, mut cells) in grid.rows {
        let cells = grid.columns.iter().map(|column| cells.remove(column).into());
        table.values.push([row.into()].into_iter().chain(cells).collect());
    }
    Ok(table)
}
