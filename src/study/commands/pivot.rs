//! One value laid out as a grid over two others.

use std::collections::{BTreeMap, BTreeSet};

use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::expr::{Piece, Type};
use crate::number::decimal;
use crate::study::facts::Facts;
use crate::study::facts::expression::Scope;
use crate::study::facts::field::Shape;
use crate::study::games::{Games, make_room};
use crate::study::request::Note;
use crate::study::table::Deliver;
use crate::study::table::Table;
use crate::study::table::column::{Column, Computed, Title};

/// A grid is held in memory until it is complete.
const MAX_CELLS: usize = 1_000_000;
/// A key and a value in a tree whose nodes are half full, and then in the table.
const BYTES_A_CELL: usize = 300;

/// What runs down the grid, and what runs across it.
pub struct Pivot([Computed; 2]);

struct Grid<T> {
    rows: BTreeMap<RBig, BTreeMap<RBig, T>>,
    columns: BTreeSet<RBig>,
    cells: usize,
    context: Context,
}

impl<T> Grid<T> {
    fn new(context: &Context) -> Self {
        Self { rows: BTreeMap::new(), columns: BTreeSet::new(), cells: 0, context: context.clone() }
    }

    /// Fills a cell. `name` says what was in it, if it was full.
    fn insert(&mut self, place: [Value; 2], cell: T, name: impl Fn(T) -> String) -> Result<()> {
        let [Value::Exact(row), Value::Exact(column)] = place.map(Value::in_fractions) else {
            return Err(Error::invalid("`pivot` is undefined or not exact for this game"));
        };
        make_room(&self.context, self.cells, BYTES_A_CELL)?;
        self.cells += 1;
        self.columns.insert(column.clone());
        if let Some(other) = self.rows.entry(row).or_default().insert(column, cell) {
            return Err(Error::invalid(format!(
                "`pivot` would put a game in the same cell as {}; give the other options one \
                 value each",
                name(other)
            )));
        }
        if self.rows.len() * self.columns.len() > MAX_CELLS {
            return Err(Error::too_large(
                "`pivot` holds 10^6 cells; narrow the ranges, or leave it out",
            ));
        }
        Ok(())
    }
}

impl Pivot {
    pub fn new(text: &str, games: &Games, scope: &Scope) -> Result<Self> {
        let is_number = |Computed { expression, .. }: &Computed| {
            let is_known = expression.is_cheap() || expression.as_parameter().is_some();
            expression.root.kind == Type::Number && is_known
        };
        let axes = <[Computed; 2]>::try_from(Computed::list(text, games, &mut scope.clone())?).ok();
        let message = "give a row and a column in the game's numbers, such as a,b or n,b-a";
        axes.filter(|axes| axes.iter().all(is_number)).map(Self).ok_or(Error::invalid(message))
    }

    pub fn axes(&self) -> [Computed; 2] {
        self.0.clone()
    }

    /// Leaves of the columns the one that is no axis.
    pub fn keep_the_value(&self, columns: &mut Vec<Computed>) -> Result<()> {
        columns.retain(|other| self.0.iter().all(|axis| axis.column.name != other.column.name));
        match columns.len() {
            1 => Ok(()),
            _ => Err(Error::invalid("`pivot` shows one value; give just one in `columns`")),
        }
    }

    /// Places games without solving them, to refuse early those that would share a cell.
    pub fn trial(&self, context: &Context) -> impl FnMut(&mut Facts) -> Result<()> {
        let mut grid = Grid::new(context);
        move |facts| {
            let place = [facts.value(&self.0[0].expression)?, facts.value(&self.0[1].expression)?];
            let games = &facts.inquiry.games;
            grid.insert(place, games.name(&facts.case), |other| other)
        }
    }

    /// Makes the grid from rows that hold the value and its two places.
    pub fn lay_out(
        &self,
        mut table: Table,
        context: &Context,
        find: impl FnOnce(&mut Deliver) -> Result<Vec<Note>>,
    ) -> Result<Table> {
        let mut grid = Grid::new(context);
        let notes = find(&mut |values| match values.map(<[Value; 3]>::try_from) {
            Some(Ok([value, row, column])) => {
                grid.insert([row, column], value, |_| "another".into())
            }
            _ => Ok(()),
        })?;
        let ([down, across], value) = (&self.0, table.columns.remove(0));
        let symbols = |axis: &Computed| match &axis.column.title {
            Title::Math(pieces) => pieces.clone(),
            _ => vec![Piece::Word(axis.column.name.clone())],
        };
        let corner = Column {
            name: format!("{}\\{}", down.column.name, across.column.name),
            title: Title::Math(
                [symbols(down), vec![Piece::Symbol("backslash")], symbols(across)].concat(),
            ),
            shape: if down.column.shape.is_typed() { down.column.shape } else { Shape::Rational },
            is_setting: false,
        };
        let heading = |key: &RBig| {
            let shape = Some(across.column.shape).filter(|shape| shape.is_typed());
            let typed = shape.and_then(|shape| decimal::as_typed(key, shape == Shape::Percentage));
            let title = Title::Number(typed.unwrap_or_else(|| key.to_string()));
            Column { name: key.to_string(), title, ..value.clone() }
        };
        table.columns = [corner].into_iter().chain(grid.columns.iter().map(heading)).collect();
        for (row, mut cells) in grid.rows {
            let cells = grid.columns.iter().map(|column| cells.remove(column).into());
            table.values.push([row.into()].into_iter().chain(cells).collect());
        }
        table.notes.extend(notes);
        Ok(table)
    }
}
