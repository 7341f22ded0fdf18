//! Remembers where a uniform number led from each point, so that most rounds are one look-up.
//!
//! The numbers are cut into equal cells. A cell is filled in only when the rules, rolled through
//! with a number from it, show that all of it does the same. So the memo changes no game.

use dashu_int::UBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stream::{Interval, Uniform};
use crate::error::Result;
use crate::number::arithmetic::lcm;
use crate::process::{Machine, Pause};

/// An entry is twice the place of the next point's row, plus 1 if a round ends on the way. With
/// the top bit set it is an outcome, or one of the two after that.
pub const STOP: u32 = 1 << 31;
pub const UNKNOWN: u32 = u32::MAX;
pub const TRAPPED: u32 = u32::MAX - 1;
/// The first row leads to itself and ends no round. Lanes without a game wait there.
pub const IDLE: u32 = 0;
/// More cells would split fewer, and fit fewer points in the cache.
const MOST_CELLS: u64 = 512;
const MOST_BYTES: usize = 200_000_000;

#[derive(Default)]
pub struct Memo {
    pub cells: u32,
    pub entries: Vec<u32>,
    /// The outcome and the last position that an entry with the top bit stands for.
    pub endings: Vec<(usize, Vec<i64>)>,
    points: Vec<Box<[i64]>>,
    rows: FxHashMap<Box<[i64]>, u32>,
    /// The number of cells that would suit the rolls seen so far.
    wanted_cells: u64,
    bytes: usize,
}

impl Memo {
    pub fn new(cells: u64) -> Self {
        let (entries, points) = (vec![IDLE; cells as usize], vec![Box::default()]);
        Self { cells: cells as u32, entries, points, wanted_cells: cells, ..Self::default() }
    }

    /// A memo to go on with, if this one is full or has the wrong cells.
    pub fn successor(&self) -> Option<Self> {
        (self.wanted_cells != u64::from(self.cells) || self.bytes > MOST_BYTES)
            .then(|| Self::new(self.wanted_cells))
    }

    pub fn point(&self, entry: u32) -> &[i64] {
        &self.points[(entry / 2 / self.cells) as usize]
    }

    /// The entry that leads to a point, and ends no round.
    pub fn entry_for(&mut self, point: &[i64]) -> u32 {
        2 * self.rows.get(point).copied().unwrap_or_else(|| {
            let row = self.entries.len() as u32;
            self.entries.resize((row + self.cells) as usize, UNKNOWN);
            self.points.push(point.into());
            self.rows.insert(point.into(), row);
            self.bytes += 4 * self.cells as usize + 16 * point.len() + 80;
            row
        })
    }

    /// Where a number leads from the point of an entry.
    pub fn follow(
        &mut self,
        from: u32,
        mut uniform: Uniform,
        machine: &mut dyn Machine,
    ) -> Result<u32> {
        let (row, cells) = (from as usize / 2, UBig::from(self.cells));
        let place = |cell: UBig| row + usize::try_from(cell).expect("there are few cells");
        let known = self.entries[place(uniform.times(&cells))];
        if known != UNKNOWN {
            return Ok(known);
        }
        let mut point = self.point(from).to_vec();
        let (pause, Interval { first, len, total }) =
            uniform.roll_through(machine, &mut point, &mut |_| {})?;
        let entry = match pause {
            Pause::Ended(outcome) => {
                self.bytes += 50 + 8 * point.len();
                self.endings.push((outcome, point));
                STOP | (self.endings.len() - 1) as u32
            }
            pause => self.entry_for(&point) + u32::from(pause == Pause::RoundOver),
        };
        let whole_cells =
            place((&first * &cells + &total - 1u8) / &total)..place((first + len) * cells / &total);
        self.entries.get_mut(whole_cells).unwrap_or_default().fill(entry);
        let total = u64::try_from(total).unwrap_or(u64::MAX).min(MOST_CELLS + 1);
        self.wanted_cells = match lcm(self.wanted_cells, total) {
            cells @ ..=MOST_CELLS => cells,
            _ => MOST_CELLS / self.wanted_cells * self.wanted_cells,
        };
        Ok(entry)
    }

    /// Marks the points around an entry's if all their cells are known to lead only to each other.
    /// A game that comes there would play until it is cut off. It looks at up to `most` points.
    pub fn mark_trap(&mut self, from: u32, most: usize) {
        let cells = |row: u32| row as usize..(row + self.cells) as usize;
        let (mut seen, mut waiting) = (FxHashSet::from_iter([from / 2]), vec![from / 2]);
        while let Some(row) = waiting.pop() {
            let entries = self.entries[cells(row)].iter().filter(|&&entry| entry != TRAPPED);
            if seen.len() > most || entries.clone().any(|&entry| entry >= STOP) {
                return;
            }
            waiting.extend(entries.map(|entry| entry / 2).filter(|&next| seen.insert(next)));
        }
        seen.into_iter().for_each(|row| self.entries[cells(row)].fill(TRAPPED));
    }
}
