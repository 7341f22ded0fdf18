//! A chain's equations in whole numbers, ordered so that most are solved by one sweep.
//!
//! Each state is a cell with `diagonal * x = sum of weight * x[source] + rhs`, and any number of
//! sources. The *cut* is the cells with a source that does not come earlier. Given their values,
//! every other cell follows from earlier ones. Going forward, `x` is a state's visits over the
//! total weight of its row.

use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;

use super::lu::MAX_TERMS;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Chain, RowKind, Successor};
use crate::solve::chain::{Direction, batches};
use crate::solve::numeric::primes::bits_of;
use crate::solve::numeric::reconstruct::Sizes;
use crate::solve::refusal::too_much_memory;

/// Rows are brought to one total if that is at most this. It lets the digits use vector lanes.
pub const MAX_SHARED_TOTAL: u64 = 1 << 20;
static ONE: UBig = UBig::ONE;

#[derive(Clone, Copy, Default)]
pub struct Term {
    pub source: u32,
    /// The place of its weight in the weight table.
    pub weight: u32,
}

#[derive(Default)]
pub struct System {
    pub direction: Direction,
    /// The chain's weight table, with the kinds of row perhaps scaled to one total.
    pub weights: Arc<[UBig]>,
    pub kinds: Vec<RowKind>,
    /// For each weight, whether its move always stays put. That has no terms, and lowers the
    /// diagonal.
    pub stays: Vec<bool>,
    /// For each kind of row.
    diagonals: Vec<UBig>,
    /// Whether all rows have one total and one diagonal.
    is_even: bool,
    /// The kind of each cell's row.
    pub kind_of: Vec<u32>,
    pub cells: usize,
    /// The first this many cells are the cut. The others follow in the order of the sweep.
    pub cut: usize,
    /// An estimate of the entries in the cut's factors. In a thin chain they form a band.
    pub cut_entries: f64,
    pub cell_of: Vec<u32>,
    /// The most states on any path, or all of them if some can recur.
    longest_path: usize,
    ends: Vec<u32>,
    terms: Vec<Term>,
}

/// A sum of cells with whole coefficients.
#[derive(Clone)]
pub struct Output {
    pub every_cell: IBig,
    pub groups: Vec<(IBig, Vec<u32>)>,
}

impl Output {
    /// The sum of these cells, each times its coefficient.
    pub fn of(mut terms: Vec<(&UBig, u32)>) -> Self {
        terms.sort_unstable();
        let group = |equal: &[(&UBig, u32)]| {
            (equal[0].0.clone().into(), equal.iter().map(|term| term.1).collect())
        };
        let groups = terms.chunk_by(|x, y| x.0 == y.0).map(group).collect();
        Self { every_cell: IBig::ZERO, groups }
    }
}

pub struct Question {
    pub rhs: Vec<(usize, UBig)>,
    pub outputs: Vec<Output>,
    /// An output of a second solve, whose right-hand side is the first one's solution, each
    /// cell times its own total.
    pub second: Option<Output>,
}

impl System {
    /// The weights and the diagonals, with no cells yet.
    fn scaled(chain: &Chain, direction: Direction) -> Self {
        let shared = chain.with_one_total(|total| *total <= MAX_SHARED_TOTAL.into());
        let is_even = shared.is_some();
        // Lowering the diagonals of some kinds only would undo what the scaling gained.
        let mut stays = vec![!is_even || chain.kinds.len() == 1; chain.weights.len()];
        for state in 0..chain.len() {
            chain.moves(state).for_each(|(to, k)| stays[k] &= to == Successor::Transient(state));
        }
        let (mut weights, mut kinds) = (chain.weights.clone(), chain.kinds.clone());
        if let Some((scaled, total)) = shared {
            kinds.iter_mut().for_each(|kind| kind.total = total.clone());
            weights = scaled;
        }
        let moving = |kind: &RowKind| kind.weights.clone().filter(|&k| !stays[k]);
        let diagonals = kinds.iter().map(|kind| moving(kind).map(|k| &weights[k]).sum()).collect();
        Self { direction, weights, kinds, stays, diagonals, is_even, ..Self::default() }
    }

    pub fn new(chain: &Chain, direction: Direction, context: &Context) -> Result<Self> {
        let (cells, is_forward) = (chain.len(), direction == Direction::Forward);
        let scaled = Self::scaled(chain, direction);
        // Each term in turn: the state whose equation has it, its source and its move.
        let each_term = |visit: &mut dyn FnMut(usize, usize, usize)| -> Result<()> {
            for states in batches(chain) {
                for state in states {
                    for (successor, k) in chain.moves(state).filter(|&(_, k)| !scaled.stays[k]) {
                        let Successor::Transient(next) = successor else { continue };
                        let (own, source) = if is_forward { (next, state) } else { (state, next) };
                        // Both moves from (x,x) lead to one state, and each to one of its
                        // positions.
                        let [from, to] = [chain.copies(state), chain.copies(next)];
                        let times = if from < to { k } else { from / to };
                        (0..times).for_each(|_| visit(own, source, k));
                    }
                }
                context.check()?;
            }
            Ok(())
        };

        let small = |weight: &UBig| u32::try_from(weight).map_or(0, u64::from);
        let small_weights: Vec<_> = scaled.weights.iter().map(small).collect();
        let (mut in_cut, mut counts, mut span) = (vec![false; cells], vec![0u32; cells], 0);
        let (mut inflow, mut depths, mut can_recur) = (vec![0; cells], vec![1u32; cells], false);
        each_term(&mut |own, source, k| {
            let is_late = if is_forward { source >= own } else { source <= own };
            span = span.max(if is_late { source.abs_diff(own) } else { 0 });
            (counts[own], inflow[own]) = (counts[own] + 1, inflow[own] + small_weights[k]);
            (in_cut[own], can_recur) = (in_cut[own] | is_late, can_recur | is_late);
            let (earlier, later) = (own.min(source), own.max(source));
            depths[later] = depths[later].max(depths[earlier].saturating_add(1));
        })?;
        let longest_path =
            if can_recur { cells } else { depths.into_iter().fold(0, u32::max) as usize };
        if counts.iter().any(|&count| count as usize >= MAX_TERMS) {
            return Err(too_much_memory());
        }
        // Where several positions land on one, digits on vector lanes could outgrow a double.
        let diagonal = scaled.even_diagonal().and_then(|diagonal| u32::try_from(diagonal).ok());
        let most = diagonal.map_or(u64::MAX, u64::from);
        in_cut.iter_mut().zip(inflow).for_each(|(in_cut, inflow)| *in_cut |= inflow > most);

        let cut = in_cut.iter().filter(|&&in_cut| in_cut).count();
        let (mut next_cell, mut cell_of, mut ends) = ([cut, 0], vec![0; cells], vec![0; cells + 1]);
        for state in (0..cells).map(|k| if is_forward { k } else { cells - 1 - k }) {
            let next = &mut next_cell[usize::from(in_cut[state])];
            (cell_of[state], ends[*next + 1]) = (*next as u32, counts[state]);
            *next += 1;
        }
        let mut kind_of = vec![0; cells];
        (0..cells).for_each(|state| kind_of[cell_of[state] as usize] = chain.kind_of(state) as u32);
        (0..cells).for_each(|cell| ends[cell + 1] += ends[cell]);
        let mut terms = vec![Term::default(); ends[cells] as usize];
        each_term(&mut |own, source, k| {
            terms[(ends[cell_of[own] as usize + 1] - counts[own]) as usize] =
                Term { source: cell_of[source], weight: k as u32 };
            counts[own] -= 1;
        })?;
        let band = if chain.weights.len() > 2 { 2 * span * cut + cut } else { 8 * (cells + cut) };
        let cut_entries = (cut * cut).min(band) as f64;
        Ok(Self { kind_of, cells, cut, cut_entries, cell_of, longest_path, ends, terms, ..scaled })
    }

    #[inline(always)]
    pub fn terms(&self, cell: usize) -> &[Term] {
        &self.terms[self.ends[cell] as usize..self.ends[cell + 1] as usize]
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    pub fn diagonal(&self, cell: usize) -> &UBig {
        &self.diagonals[self.kind_of[cell] as usize]
    }

    pub fn largest_diagonal(&self) -> &UBig {
        self.diagonals.iter().max().expect("a chain has a row")
    }

    /// The diagonal of every equation, if the rows have one total and one diagonal.
    pub fn even_diagonal(&self) -> Option<&UBig> {
        self.is_even.then(|| &self.diagonals[0])
    }

    /// A row's total weight is this times [`own_total`](Self::own_total). One of the two is 1.
    pub fn shared_total(&self) -> &UBig {
        if self.is_even { &self.kinds[0].total } else { &ONE }
    }

    pub fn own_total(&self, cell: usize) -> &UBig {
        if self.is_even { &ONE } else { &self.kinds[self.kind_of[cell] as usize].total }
    }

    /// No minor of the equations exceeds the product of their diagonal. If no state can recur, it
    /// is a common denominator even with no factor more often than a path has states.
    fn determinant_bits(&self) -> f64 {
        let mut cells_of_kind = vec![0; self.kinds.len()];
        self.kind_of.iter().for_each(|&kind| cells_of_kind[kind as usize] += 1);
        let mut counts = FxHashMap::<&UBig, usize>::default();
        for (diagonal, cells) in self.diagonals.iter().zip(cells_of_kind) {
            *counts.entry(diagonal).or_default() += cells;
        }
        let bits = |(diagonal, count)| self.longest_path.min(count) as f64 * bits_of(diagonal);
        // The factor outweighs the roundings of the sum.
        counts.into_iter().map(bits).sum::<f64>() * (1.0 + 1e-8)
    }

    pub fn sizes(&self, question: &Question) -> Sizes {
        let size = |output: &Output| {
            let groups = output.groups.iter().map(|(c, cells)| c.unsigned_abs() * cells.len());
            groups.sum::<UBig>() + (&output.every_cell).unsigned_abs() * self.cells
        };
        let largest =
            question.outputs.iter().chain(&question.second).map(size).fold(UBig::ONE, Ord::max);
        let rhs: UBig = question.rhs.iter().map(|(_, entry)| entry).sum();
        Sizes {
            determinant_bits: self.determinant_bits() as usize + 2,
            // One more bit is for states that stand for two positions.
            extra_bits: (largest * rhs).bit_len() + 1,
            has_square: question.second.is_some(),
        }
    }
}
