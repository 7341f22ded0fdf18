//! The frontal matrix: the rows that elimination holds at one time, kept dense.

use crate::graph::{Chain, Lists, Successor};
use crate::solve::numeric::double_double::DoubleDouble;

/// Column 0 is the rounds spent, and the absorbing states come next.
pub const ROUNDS: usize = 0;
pub const BLOCK: usize = 8;
pub const NONE: u32 = u32::MAX;

/// For each state from the last to the first: the visits for one arrival, where it then moves to,
/// and who moves to it.
#[derive(Default)]
pub struct Factors {
    pub stays: Vec<DoubleDouble>,
    pub outflows: Lists<(u32, DoubleDouble)>,
    pub inflows: Lists<(u32, DoubleDouble)>,
}

impl Factors {
    pub fn entries(&self) -> usize {
        self.inflows.items.len() + self.outflows.items.len()
    }
}

/// Eight entries of a row, laid out for the compiler to vectorise.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block {
    high: [f64; BLOCK],
    low: [f64; BLOCK],
}

impl Block {
    #[inline(always)]
    pub fn get(&self, index: usize) -> DoubleDouble {
        DoubleDouble { high: self.high[index], low: self.low[index] }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, value: DoubleDouble) {
        (self.high[index], self.low[index]) = (value.high, value.low);
    }

    #[inline(always)]
    fn plus_scaled(mut self, other: &Self, factor: DoubleDouble) -> Self {
        for index in 0..BLOCK {
            self.set(index, self.get(index) + other.get(index) * factor);
        }
        self
    }
}

type Row = Vec<Block>;

#[inline(always)]
fn take(row: &mut Row, column: usize) -> DoubleDouble {
    let entry = row[column / BLOCK].get(column % BLOCK);
    row[column / BLOCK].set(column % BLOCK, DoubleDouble::ZERO);
    entry
}

/// The rows that move into the removed part, over the columns that they can reach.
#[derive(Default)]
pub struct FrontalMatrix {
    pub rows: Vec<(usize, Row)>,
    spare_rows: Vec<Row>,
    column_of: Vec<u32>,
    spare_columns: Vec<u32>,
    /// The state that has each column, and the number of columns for absorbing states.
    owners: Vec<u32>,
    absorbing: usize,
    /// The row removed last, scaled to add up to 1.
    pub pivot: Row,
}

impl FrontalMatrix {
    pub fn new(states: usize, absorbing: usize) -> Self {
        let columns = (absorbing + 1).next_multiple_of(BLOCK);
        Self {
            column_of: vec![NONE; states],
            spare_columns: (absorbing as u32 + 1..columns as u32).collect(),
            owners: vec![NONE; columns],
            absorbing,
            pivot: vec![Block::default(); columns / BLOCK],
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn pivot_entry(&self, column: usize) -> DoubleDouble {
        self.pivot[column / BLOCK].get(column % BLOCK)
    }

    #[inline(always)]
    fn column(&mut self, state: usize) -> usize {
        if self.column_of[state] == NONE {
            if self.spare_columns.is_empty() {
                let columns = (self.pivot.len() * BLOCK) as u32;
                self.spare_columns.extend(columns..columns + BLOCK as u32);
                self.owners.extend([NONE; BLOCK]);
                let rows = self.rows.iter_mut().map(|(_, row)| row).chain([&mut self.pivot]);
                rows.for_each(|row| row.push(Block::default()));
            }
            self.column_of[state] = self.spare_columns.pop().expect("columns were just added");
            self.owners[self.column_of[state] as usize] = state as u32;
        }
        self.column_of[state] as usize
    }

    #[inline(always)]
    pub fn join(&mut self, chain: &Chain, state: usize, probabilities: &[DoubleDouble]) {
        let mut row = self.spare_rows.pop().unwrap_or_default();
        row.clear();
        row.resize(self.pivot.len(), Block::default());
        row[0].set(ROUNDS, DoubleDouble::ONE);
        let last = self.rows.len();
        self.rows.push((state, row));
        for (successor, &p) in chain.moves_with(state, probabilities) {
            let column = match successor {
                Successor::Transient(next) => self.column(next),
                Successor::Absorbing(sink) => 1 + sink.min(self.absorbing - 1),
            };
            let block = &mut self.rows[last].1[column / BLOCK];
            block.set(column % BLOCK, block.get(column % BLOCK) + p);
        }
    }

    /// Gives the number of rows that it changed.
    #[inline(always)]
    pub fn remove(&mut self, state: usize, mut factors: Option<&mut Factors>) -> usize {
        let column = self.column(state);
        let place = self.rows.iter().position(|(owner, _)| *owner == state);
        let (_, mut row) = self.rows.swap_remove(place.expect("a row joins before it is removed"));
        take(&mut row, column);
        let mut sums = row[0];
        sums.set(ROUNDS, DoubleDouble::ZERO);
        for block in &row[1..] {
            sums = sums.plus_scaled(block, DoubleDouble::ONE);
        }
        let pair = |index: usize| sums.get(index) + sums.get(index + 4);
        let scale = DoubleDouble::ONE / ((pair(0) + pair(1)) + (pair(2) + pair(3)));
        for (scaled, block) in self.pivot.iter_mut().zip(&row) {
            *scaled = Block::default().plus_scaled(block, scale);
        }
        let mut changed = 0;
        for (owner, other) in &mut self.rows {
            let inflow = take(other, column);
            if inflow.high != 0.0 {
                changed += 1;
                if let Some(factors) = &mut factors {
                    factors.inflows.items.push((*owner as u32, inflow));
                }
                for (block, pivot) in other.iter_mut().zip(&self.pivot) {
                    *block = block.plus_scaled(pivot, inflow);
                }
            }
        }
        if let Some(Factors { stays, outflows, inflows }) = factors {
            let entry = |(column, &owner): (usize, &u32)| (owner, self.pivot_entry(column));
            let entries = self.owners.iter().enumerate().skip(self.absorbing + 1).map(entry);
            outflows.items.extend(entries.filter(|(_, entry)| entry.high != 0.0));
            stays.push(scale);
            [outflows, inflows].into_iter().for_each(Lists::close);
        }
        self.spare_rows.push(row);
        self.spare_columns.push(column as u32);
        changed
    }
}
