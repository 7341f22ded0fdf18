//! Gaussian elimination without subtraction (Grassmann, Taksar and Heyman), in pairs of doubles.
//!
//! Positions are removed from the farthest to the start. Whoever could move to a removed position
//! inherits its moves, scaled by the sum of its outflows, which stands in for `1 - self-loop`.
//! Only the positions that border the removed part are held, as a small dense matrix. With `w`
//! of them the time is `positions * w^2`, so it suits long thin chains and any small one.
//!
//! The answers are ratios of sums of products that take one entry from each row (the Markov chain
//! tree theorem), so relative errors in the entries only add up, however extreme the coin.

use fearless_simd::dispatch;

use super::bounds::Bounds;
use super::double::{Double, PAIR_ROUNDING};
use super::solution::Method;
use crate::chain::{Chain, Target};
use crate::error::Result;
use crate::estimate::Estimate;
use crate::game::Game;
use crate::progress::Progress;

/// The chain takes about 30 bytes a position while it is built.
const MAX_POSITIONS: u64 = 30_000_000;
/// The measured time for one position, as a polynomial in the width of a level of the search.
const SECONDS_A_POSITION: [f64; 3] = [8e-8, 1.1e-8, 8e-11];

/// Columns 0 and 1 are the players' wins, and this one is the rounds spent.
const ROUNDS: usize = 2;
const BLOCK: usize = 8;
const NONE: u32 = u32::MAX;

/// The bounds, or `None` if they would take longer than `seconds`.
pub fn solve(game: &Game, seconds: f64, progress: &Progress) -> Result<Option<Bounds>> {
    let positions = game.most_positions();
    let affordable = |width: usize| {
        let each = SECONDS_A_POSITION.iter().rfold(0.0, |sum, term| sum * width as f64 + term);
        positions as f64 * each <= seconds
    };
    if positions > MAX_POSITIONS || !affordable(0) {
        return Ok(None);
    }
    let Some(chain) = Chain::explore(game, &[], |at| at, |_, width| affordable(width)) else {
        return Ok(None);
    };
    let chances = Double::chances_of(&chain.moves, game.p());
    let (answers, roundings) =
        dispatch!(crate::simd::level(), _ => eliminate(&chain, &chances, progress))?;
    let error = (2.0 * roundings * PAIR_ROUNDING).exp_m1();
    let [alice, bob, rounds] = answers.map(|answer| Estimate::around(answer, answer * error));
    Ok(Some(Bounds::new(game, Method::Eliminate, [alice, bob], rounds)))
}

/// Gives Alice's chance, Bob's and the mean length, and the roundings that each can have met.
#[inline(always)]
fn eliminate(chain: &Chain, chances: &[Double], progress: &Progress) -> Result<([f64; 3], f64)> {
    // A row joins the border when it, or the last position that it moves to, is to be removed.
    let (mut first_joiner, mut next_joiner) = (vec![NONE; chain.len()], vec![NONE; chain.len()]);
    for (state, next) in next_joiner.iter_mut().enumerate() {
        let joins_at = chain.targets(state).fold(state, |last, target| match target {
            Target::State(next) => last.max(next),
            Target::Win(_) => last,
        });
        *next = std::mem::replace(&mut first_joiner[joins_at], state as u32);
    }
    let mut border = Border::new(chain.len());
    let mut roundings = 16.0 * chain.len() as f64;
    for state in (0..chain.len()).rev() {
        let mut joiner = first_joiner[state];
        while joiner != NONE {
            border.join(joiner as usize, chain.targets(joiner as usize), chances);
            joiner = next_joiner[joiner as usize];
        }
        roundings += ((border.rows.len() + 1) * (border.pivot.len() * BLOCK + 4)) as f64;
        border.remove(state);
        if state % 1024 == 1023 {
            progress.report(1.0 - state as f64 / chain.len() as f64)?;
        }
    }
    Ok(([0, 1, ROUNDS].map(|column| border.pivot[0].get(column).high), roundings))
}

/// Eight entries of a row, laid out for the compiler to vectorise.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block {
    high: [f64; BLOCK],
    low: [f64; BLOCK],
}

impl Block {
    #[inline(always)]
    fn get(&self, index: usize) -> Double {
        Double { high: self.high[index], low: self.low[index] }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, value: Double) {
        (self.high[index], self.low[index]) = (value.high, value.low);
    }

    #[inline(always)]
    fn plus_scaled(mut self, other: &Self, factor: Double) -> Self {
        for index in 0..BLOCK {
            self.set(index, self.get(index) + other.get(index) * factor);
        }
        self
    }
}

type Row = Vec<Block>;

#[inline(always)]
fn take(row: &mut Row, column: usize) -> Double {
    let entry = row[column / BLOCK].get(column % BLOCK);
    row[column / BLOCK].set(column % BLOCK, Double::ZERO);
    entry
}

/// The rows that move into the removed part, over the columns that they can reach.
struct Border {
    rows: Vec<(usize, Row)>,
    spare_rows: Vec<Row>,
    column_of: Vec<u32>,
    spare_columns: Vec<u32>,
    /// The row removed last, scaled to add up to 1.
    pivot: Row,
}

impl Border {
    fn new(states: usize) -> Self {
        Self {
            rows: Vec::new(),
            spare_rows: Vec::new(),
            column_of: vec![NONE; states],
            spare_columns: (ROUNDS as u32 + 1..BLOCK as u32).collect(),
            pivot: vec![Block::default()],
        }
    }

    #[inline(always)]
    fn column(&mut self, state: usize) -> usize {
        if self.column_of[state] == NONE {
            if self.spare_columns.is_empty() {
                let columns = (self.pivot.len() * BLOCK) as u32;
                self.spare_columns.extend(columns..columns + BLOCK as u32);
                let rows = self.rows.iter_mut().map(|(_, row)| row).chain([&mut self.pivot]);
                rows.for_each(|row| row.push(Block::default()));
            }
            self.column_of[state] = self.spare_columns.pop().expect("columns were just added");
        }
        self.column_of[state] as usize
    }

    #[inline(always)]
    fn join(&mut self, state: usize, targets: impl Iterator<Item = Target>, chances: &[Double]) {
        let mut row = self.spare_rows.pop().unwrap_or_default();
        row.clear();
        row.resize(self.pivot.len(), Block::default());
        row[0].set(ROUNDS, Double::ONE);
        let last = self.rows.len();
        self.rows.push((state, row));
        for (target, &chance) in targets.zip(chances) {
            let column = match target {
                Target::State(next) => self.column(next),
                Target::Win(player) => player as usize,
            };
            let block = &mut self.rows[last].1[column / BLOCK];
            block.set(column % BLOCK, block.get(column % BLOCK) + chance);
        }
    }

    #[inline(always)]
    fn remove(&mut self, state: usize) {
        let column = self.column(state);
        let place = self.rows.iter().position(|(owner, _)| *owner == state);
        let (_, mut row) = self.rows.swap_remove(place.expect("a row joins before it is removed"));
        take(&mut row, column);
        let mut sums = row[0];
        sums.set(ROUNDS, Double::ZERO);
        for block in &row[1..] {
            sums = sums.plus_scaled(block, Double::ONE);
        }
        let pair = |index: usize| sums.get(index) + sums.get(index + 4);
        let scale = Double::ONE / ((pair(0) + pair(1)) + (pair(2) + pair(3)));
        for (scaled, block) in self.pivot.iter_mut().zip(&row) {
            *scaled = Block::default().plus_scaled(block, scale);
        }
        for (_, other) in &mut self.rows {
            let inflow = take(other, column);
            if inflow.high != 0.0 {
                for (block, pivot) in other.iter_mut().zip(&self.pivot) {
                    *block = block.plus_scaled(pivot, inflow);
                }
            }
        }
        self.spare_rows.push(row);
        self.spare_columns.push(column as u32);
    }
}
