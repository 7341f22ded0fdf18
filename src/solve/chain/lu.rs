//! Guesses from a multifrontal LU decomposition of `I - Q`, in George's nested dissection order.
//!
//! The middle level of a breadth-first search cuts the states into parts, which are eliminated first
//! in the same way. Each leaves a dense matrix on the states that it borders, and nalgebra factors
//! their sum. The diagonal outweighs the rest of its row, so no pivot need come from outside a block.
//! On a plane grid of n states the time is n^1.5, and the memory n log n.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::{DMatrix, DVectorViewMut};

use super::{Direction, probabilities};
use crate::context::Reservation;
use crate::error::Result;
use crate::graph::{Chain, Lists};
use crate::solve::choose::{Budget, give_up_if};

pub const MAX_STATES: usize = 5_000_000;
/// A part of up to this many states is not cut.
const LEAF: usize = 20;
/// The states that are eliminated at a time. The largest matrix takes some tens of milliseconds for them.
const BLOCK: usize = 64;
/// Measured times for one state, for one of its moves, and for a product in a dense matrix.
const SECONDS_A_STATE: f64 = 2e-6;
const SECONDS_A_MOVE: f64 = 6e-8;
const SECONDS_A_PRODUCT: f64 = 1e-10;

/// The seconds and the bytes, if `width` states lie at one distance from the start.
pub fn cost(states: f64, moves: f64, width: f64) -> (f64, f64) {
    let products = width * (10.0 * states).max(width * width).min(states * states);
    let seconds =
        states * (SECONDS_A_STATE + SECONDS_A_MOVE * moves) + SECONDS_A_PRODUCT * products;
    (seconds, states * (800.0 + 16.0 * moves) + 60.0 * width * width)
}

/// Some states that were eliminated together, and after them those that they border.
struct Block {
    states: Vec<u32>,
    inverse: DMatrix<f64>,
    /// Their columns below the diagonal, and their rows to its right times `inverse`.
    below: DMatrix<f64>,
    right: DMatrix<f64>,
}

pub struct Lu(Vec<Block>);

/// What an eliminated part adds to the equations of the states that it borders.
type Update = (Vec<u32>, DMatrix<f64>);

/// In `marks`: a state that cuts others apart, and one that has been eliminated.
const CUTS: u32 = u32::MAX - 1;
const GONE: u32 = u32::MAX;

struct Dissection<'a> {
    chain: &'a Chain,
    probabilities: Vec<f64>,
    /// For each state, the moves into it: from where, and the place of their weight.
    sources: Lists<(u32, u32)>,
    /// The states that each moves to or from, without repeats.
    neighbours: Lists<u32>,
    /// The last search that met each state, and its place in the front at hand.
    marks: Vec<u32>,
    searches: u32,
    places: Vec<u32>,
    blocks: Vec<Block>,
    /// Its allowance is the modelled time that is left.
    budget: Budget<'a>,
    bytes: usize,
    reserved: Reservation,
}

impl Lu {
    /// The factors. It gives up if they take longer than the allowance.
    pub fn of(chain: &Chain, budget: Budget) -> Result<Self> {
        let (sources, mut neighbours, mut own) = (chain.sources(), Lists::default(), Vec::new());
        for state in 0..chain.len() {
            own.extend(sources[state].iter().map(|&(from, _)| from));
            own.extend(chain.next_states(state).map(|next| next as u32));
            own.sort_unstable();
            neighbours.items.extend(own.drain(..).dedup());
            neighbours.close();
        }
        // A state that borders very many would put them all on one level.
        let is_hub = |&state: &u32| neighbours[state as usize].len() > 10 * chain.len().isqrt();
        let (hubs, others) = (0..chain.len() as u32).partition(is_hub);
        let mut dissection = Dissection {
            chain,
            probabilities: probabilities(chain).iter().map(|p| p.high).collect(),
            sources,
            neighbours,
            marks: vec![0; chain.len()],
            searches: 0,
            places: vec![0; chain.len()],
            blocks: Vec::new(),
            budget,
            bytes: 0,
            reserved: Reservation::default(),
        };
        dissection.eliminate(hubs, others).map(|_| Self(dissection.blocks))
    }

    /// A guess at the solution. Going forward, the equations are the transposed ones.
    pub fn solve(&self, direction: Direction, source: &[f64]) -> Vec<f64> {
        let (mut x, mut entries) = (source.to_vec(), Vec::new());
        let first_pass = self.0.iter().map(|block| (block, true));
        let blocks = first_pass.chain(self.0.iter().rev().map(|block| (block, false)));
        for (Block { states, inverse, below, right }, is_first_pass) in blocks {
            entries.clear();
            entries.extend(states.iter().map(|&state| x[state as usize]));
            let mut all = DVectorViewMut::from_slice(&mut entries, states.len());
            let (mut own, mut border) =
                all.rows_range_pair_mut(..inverse.nrows(), inverse.nrows()..);
            match (direction, is_first_pass) {
                (Direction::Backward, true) => {
                    own.gemv(1.0, inverse, &own.clone_owned(), 0.0);
                    border.gemv(-1.0, below, &own, 1.0);
                }
                (Direction::Backward, false) => own.gemv(-1.0, right, &border, 1.0),
                (Direction::Forward, true) => border.gemv_tr(-1.0, right, &own, 1.0),
                (Direction::Forward, false) => {
                    own.gemv_tr(-1.0, below, &border, 1.0);
                    own.gemv_tr(1.0, inverse, &own.clone_owned(), 0.0);
                }
            }
            states.iter().zip(&entries).for_each(|(&state, &entry)| x[state as usize] = entry);
        }
        x
    }
}

impl Dissection<'_> {
    /// The part that holds a state, by distance from it, and where each level of that ends.
    fn levels(&mut self, root: u32) -> (Vec<u32>, Vec<usize>) {
        self.searches += 1;
        let (marks, search) = (&mut self.marks[..], self.searches);
        let (mut part, mut ends) = (vec![root], vec![0]);
        marks[root as usize] = search;
        while let Some(&first) = ends.last().filter(|&&end| end < part.len()) {
            ends.push(part.len());
            for k in first..part.len() {
                for &next in &self.neighbours[part[k] as usize] {
                    if marks[next as usize] < search {
                        marks[next as usize] = search;
                        part.push(next);
                    }
                }
            }
        }
        (part, ends)
    }

    /// Eliminates each part that the `cut` leaves of some `others`, and then the cut.
    fn eliminate(&mut self, cut: Vec<u32>, others: Vec<u32>) -> Result<Update> {
        cut.iter().for_each(|&state| self.marks[state as usize] = CUTS);
        let mut updates = Vec::new();
        for root in others {
            if self.marks[root as usize] == GONE {
                continue;
            }
            let (mut part, _) = self.levels(root);
            let mut middle = 0..part.len();
            if part.len() > LEAF {
                let ends;
                (part, ends) = self.levels(part[part.len() - 1]);
                let level = ends.partition_point(|&end| end <= part.len() / 2);
                middle = ends[level - 1]..ends[level];
            }
            updates.push(self.eliminate(part.drain(middle).collect(), part)?);
        }
        self.factor(&cut, updates)
    }

    /// The front is the cut's own states, and then all that they or the updates border.
    fn factor(&mut self, own: &[u32], updates: Vec<Update>) -> Result<Update> {
        let (mut front, places) = (Vec::with_capacity(own.len()), &mut self.places[..]);
        let is_left = |state: u32| self.marks[state as usize] != GONE;
        let neighbours = own.iter().flat_map(|&state| &self.neighbours[state as usize]);
        let bordered = updates.iter().flat_map(|(border, _)| border);
        for &state in own.iter().chain(neighbours).chain(bordered) {
            if is_left(state) && front.get(places[state as usize] as usize) != Some(&state) {
                places[state as usize] = front.len() as u32;
                front.push(state);
            }
        }
        let (size, place) = (front.len(), |state: u32| places[state as usize] as usize);
        let a_state = SECONDS_A_STATE + SECONDS_A_PRODUCT * (size as f64).powi(2) / 2.0;
        self.budget.allowance -= own.len() as f64 * a_state;
        give_up_if(self.budget.allowance < 0.0)?;
        self.bytes += 16 * own.len() * size;
        let bytes = self.bytes.saturating_add(size.saturating_pow(2).saturating_mul(24));
        self.reserved.grow_to(bytes, self.budget.context)?;

        let mut matrix = DMatrix::<f64>::zeros(size, size);
        for (row, &state) in own.iter().enumerate() {
            matrix[(row, row)] += 1.0;
            for (to, p) in self.chain.moves_with(state as usize, &self.probabilities) {
                if let Some(next) = to.state().filter(|&next| is_left(next as u32)) {
                    matrix[(row, place(next as u32))] -= p;
                }
            }
            for &(from, weight) in &self.sources[state as usize] {
                if is_left(from) && place(from) >= own.len() {
                    matrix[(place(from), row)] -= self.probabilities[weight as usize];
                }
            }
        }
        for (border, update) in updates {
            let rows = Vec::from_iter(border.into_iter().map(place));
            for (&column, entries) in rows.iter().zip(update.as_slice().chunks(rows.len().max(1))) {
                let column = &mut matrix.as_mut_slice()[column * size..];
                rows.iter().zip(entries).for_each(|(&row, entry)| column[row] += entry);
            }
        }

        for first in (0..own.len()).step_by(BLOCK) {
            let here = first..own.len().min(first + BLOCK);
            let later = here.end..size;
            // A pivot that rounds to 0 spoils the guess, and the residual will say so.
            let mut inverse = part_of(&matrix, &here, &here);
            nalgebra::try_invert_to(inverse.clone(), &mut inverse);
            let right = &inverse * matrix.view_range(here.clone(), later.clone());
            let below = part_of(&matrix, &later, &here);
            matrix.view_range_mut(later.clone(), later).gemm(-1.0, &below, &right, 1.0);
            self.blocks.push(Block { states: front[first..].into(), inverse, below, right });
            self.budget.context.check()?;
        }
        own.iter().for_each(|&state| self.marks[state as usize] = GONE);
        let border = own.len()..size;
        Ok((front.split_off(own.len()), part_of(&matrix, &border, &border)))
    }
}

/// This is several times as fast as nalgebra's copy of a view.
fn part_of(matrix: &DMatrix<f64>, rows: &Range<usize>, columns: &Range<usize>) -> DMatrix<f64> {
    let mut entries = Vec::with_capacity(rows.len() * columns.len());
    for column in columns.clone() {
        entries.extend_from_slice(&matrix.as_slice()[column * matrix.nrows()..][rows.clone()]);
    }
    DMatrix::from_vec(rows.len(), columns.len(), entries)
}
