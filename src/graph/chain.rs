//! An absorbing chain as sparse rows. It knows no rules and no players.

use std::ops::Range;
use std::sync::Arc;

use dashu_base::{BitTest, EstimatedLog2};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::Lists;
use crate::number::arithmetic::big_lcm;

/// Where a move leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Successor {
    Transient(usize),
    Absorbing(usize),
}

/// Absorbing states are stored with this bit set, which leaves 31 bits for transient ones.
const ABSORBING: u32 = 1 << 31;

impl Successor {
    #[inline(always)]
    pub fn packed(self) -> u32 {
        match self {
            Self::Transient(state) => state as u32,
            Self::Absorbing(sink) => sink as u32 | ABSORBING,
        }
    }

    #[inline(always)]
    pub fn state(self) -> Option<usize> {
        if let Self::Transient(state) = self { Some(state) } else { None }
    }

    #[inline(always)]
    pub fn unpacked(packed: u32) -> Self {
        match packed & ABSORBING {
            0 => Self::Transient(packed as usize),
            _ => Self::Absorbing((packed ^ ABSORBING) as usize),
        }
    }
}

/// The weights that some rows share: their places in the weight table, and their sum.
#[derive(Clone, Debug)]
pub struct RowKind {
    pub weights: Range<usize>,
    pub total: UBig,
}

/// Where a row's successors and its weights begin.
#[derive(Clone, Copy, Debug, Default)]
struct RowStart {
    successor: u32,
    weight: u32,
}

/// Each transient state has a row of moves with whole weights above 0, and each leads to a
/// transient or an absorbing state. Several may lead to one place. The methods need absorption to
/// be possible from every state.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub start: usize,
    pub absorbing: usize,
    /// The weight table: the weights of each kind of row, one kind after another.
    pub weights: Arc<[UBig]>,
    pub kinds: Vec<RowKind>,
    /// A proven bound on the mean length from any state, if the chain's maker knows one.
    pub longest_mean: Option<f64>,
    /// If rounds are cut into steps, whether each state lies within one. Only the others count towards
    /// the mean length, and no variance is found.
    pub within_rounds: Vec<bool>,
    /// If (x,y) and (y,x) are one state, whether each state stands for two positions. Such a chain has
    /// two equally weighted moves, and only the exact methods take it.
    pub is_doubled: Vec<bool>,
    /// One for each state and one more, or none if all rows are of one kind.
    rows: Vec<RowStart>,
    successors: Vec<u32>,
}

impl Chain {
    /// A chain that starts in state 0, whose rows of packed successors all have these weights.
    pub fn uniform(weights: Arc<[UBig]>, successors: Vec<u32>, absorbing: usize) -> Self {
        let kinds = vec![RowKind { weights: 0..weights.len(), total: weights.iter().sum() }];
        Self { absorbing, weights, kinds, successors, ..Self::default() }
    }

    /// The number of states.
    pub fn len(&self) -> usize {
        self.rows.len().checked_sub(1).unwrap_or_else(|| self.successors.len() / self.weights.len())
    }

    /// The number of moves from all states together.
    pub fn size(&self) -> usize {
        self.successors.len()
    }

    #[inline(always)]
    pub fn begins_round(&self, state: usize) -> bool {
        self.within_rounds.get(state) != Some(&true)
    }

    /// The number of positions for which a state stands.
    #[inline(always)]
    pub fn copies(&self, state: usize) -> usize {
        1 + usize::from(self.is_doubled.get(state) == Some(&true))
    }

    /// For each state, the moves into it: from where, and the place of their weight.
    pub fn sources(&self) -> Lists<(u32, u32)> {
        let mut starts = vec![0; self.len() + 1];
        (0..self.len()).flat_map(|state| self.next_states(state)).for_each(|to| starts[to] += 1);
        (0..self.len()).for_each(|state| starts[state + 1] += starts[state]);
        let mut items = vec![(0, 0); starts[self.len()]];
        for state in 0..self.len() {
            for (next, weight) in self.moves(state).filter_map(|(to, k)| Some((to.state()?, k))) {
                starts[next] -= 1;
                items[starts[next]] = (state as u32, weight as u32);
            }
        }
        Lists { items, starts }
    }

    /// A row's packed successors, and the place of its first weight.
    #[inline(always)]
    fn parts(&self, state: usize) -> (&[u32], usize) {
        if self.rows.is_empty() {
            return (&self.successors[state * self.weights.len()..][..self.weights.len()], 0);
        }
        let (row, next) = (self.rows[state], self.rows[state + 1]);
        (&self.successors[row.successor as usize..next.successor as usize], row.weight as usize)
    }

    /// Where each move leads from `state`.
    #[inline(always)]
    pub fn row(&self, state: usize) -> impl ExactSizeIterator<Item = Successor> + Clone {
        self.parts(state).0.iter().map(|&packed| Successor::unpacked(packed))
    }

    /// The states among those successors.
    #[inline(always)]
    pub fn next_states(&self, state: usize) -> impl Iterator<Item = usize> {
        self.row(state).filter_map(Successor::state)
    }

    /// Each successor, with the place of its weight in the weight table.
    #[inline(always)]
    pub fn moves(&self, state: usize) -> impl Iterator<Item = (Successor, usize)> + Clone {
        self.row(state).zip(self.parts(state).1..)
    }

    /// Each successor with its entry of `table`, which has one for each weight.
    #[inline(always)]
    pub fn moves_with<'a, T>(
        &'a self,
        state: usize,
        table: &'a [T],
    ) -> impl Iterator<Item = (Successor, &'a T)> + Clone {
        self.row(state).zip(&table[self.parts(state).1..])
    }

    /// The place of a state's kind of row in `kinds`.
    pub fn kind_of(&self, state: usize) -> usize {
        let first = self.parts(state).1;
        self.kinds.partition_point(|kind| kind.weights.start < first)
    }

    /// The states that are entered from one with a later `place`.
    pub fn entered_backwards(&self, place: impl Fn(usize) -> usize) -> Vec<usize> {
        let mut entered = vec![false; self.len()];
        for state in 0..self.len() {
            self.next_states(state).for_each(|next| entered[next] |= place(next) < place(state));
        }
        (0..self.len()).filter(|&state| entered[state]).collect()
    }

    /// The probability that each weight of the weight table stands for.
    pub fn fractions(&self) -> Vec<RBig> {
        let of_kind = |kind: &RowKind| {
            let (weights, total) = (&self.weights[kind.weights.clone()], kind.total.clone());
            weights.iter().map(move |weight| RBig::from_parts(weight.clone().into(), total.clone()))
        };
        self.kinds.iter().flat_map(of_kind).collect()
    }

    /// Each move to an absorbing state: from where, to which, and the place of its weight.
    pub fn exits(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.len()).flat_map(|state| {
            self.moves(state).filter_map(move |(successor, weight)| match successor {
                Successor::Absorbing(sink) => Some((state, sink, weight)),
                Successor::Transient(_) => None,
            })
        })
    }

    /// The weight table with every kind of row scaled to one total, and that total, unless scaling
    /// would make it one that is not `allowed`.
    pub fn with_one_total(&self, allowed: impl Fn(&UBig) -> bool) -> Option<(Arc<[UBig]>, UBig)> {
        if let [only] = &self.kinds[..] {
            return Some((self.weights.clone(), only.total.clone()));
        }
        let total = self.kinds.iter().try_fold(UBig::ONE, |shared, RowKind { total, .. }| {
            Some(big_lcm(shared, total)).filter(&allowed)
        })?;
        let scaled = |kind: &RowKind| {
            let factor = &total / &kind.total;
            self.weights[kind.weights.clone()].iter().map(move |weight| weight * &factor)
        };
        Some((self.kinds.iter().flat_map(scaled).collect(), total))
    }

    /// Sends all moves of these states to a new absorbing state.
    pub fn end_at_once(&mut self, states: impl Fn(usize) -> bool) {
        let mut first = 0;
        for state in 0..self.len() {
            let row = first..first + self.row(state).len();
            first = row.end;
            if states(state) {
                self.successors[row].fill(Successor::Absorbing(self.absorbing).packed());
            }
        }
        self.absorbing += 1;
    }

    /// The same chain with its states in this order. `place` is the inverse of `order`.
    pub fn reordered(&self, order: &[u32], place: &[u32]) -> Self {
        let mut rows = Vec::with_capacity(self.rows.len());
        let mut successors = Vec::with_capacity(self.size());
        for &state in order {
            let (row, weight) = self.parts(state as usize);
            if !self.rows.is_empty() {
                rows.push(RowStart { successor: successors.len() as u32, weight: weight as u32 });
            }
            let moved = |&to: &u32| if to < ABSORBING { place[to as usize] } else { to };
            successors.extend(row.iter().map(moved));
        }
        rows.extend(self.rows.last());
        let permuted =
            |flags: &[bool]| order.iter().flat_map(|&k| flags.get(k as usize)).copied().collect();
        let [within_rounds, is_doubled] = [&self.within_rounds[..], &self.is_doubled].map(permuted);
        let (weights, kinds) = (self.weights.clone(), self.kinds.clone());
        let start = place[self.start] as usize;
        Self { start, weights, kinds, within_rounds, is_doubled, rows, successors, ..*self }
    }
}

/// Collects rows that have weights of their own, state by state.
#[derive(Clone, Default)]
pub struct Rows {
    weights: Vec<UBig>,
    /// The probability of each weight, roughly.
    rough: Vec<f32>,
    kinds: Vec<RowKind>,
    rows: Vec<RowStart>,
    successors: Vec<u32>,
    bytes_of_kinds: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number of moves from all states together.
    pub fn size(&self) -> usize {
        self.successors.len()
    }

    pub fn bytes(&self) -> usize {
        8 * self.len() + 4 * self.size() + self.bytes_of_kinds
    }

    /// Adds a kind of row to the weight table, and gives what [`push`](Self::push) knows it by.
    pub fn add_kind(&mut self, weights: Vec<UBig>) -> u32 {
        let (first, total) = (self.weights.len(), weights.iter().sum::<UBig>());
        self.bytes_of_kinds += 100 + weights.len() * (40 + total.bit_len() / 8);
        let rough = |weight: &UBig| (weight.log2_est() - total.log2_est()).exp2();
        self.rough.extend(weights.iter().map(rough));
        self.weights.extend(weights);
        self.kinds.push(RowKind { weights: first..self.weights.len(), total });
        first as u32
    }

    /// Adds the next state's row.
    #[inline]
    pub fn push(&mut self, kind: u32, successors: impl Iterator<Item = Successor>) {
        self.rows.push(RowStart { successor: self.successors.len() as u32, weight: kind });
        self.successors.extend(successors.map(Successor::packed));
    }

    /// Whether a few rough sweeps carry more than `enough` from state 0 to states that have no row.
    pub fn escapes(&self, enough: f64, sweeps: usize) -> bool {
        let (mut mass, mut escaped) = (vec![0f64; self.len()], 0.0);
        mass[0] = 1.0;
        let ends = || self.rows[1..].iter().map(|row| row.successor as usize).chain([self.size()]);
        (0..sweeps).any(|_| {
            for (state, (row, end)) in self.rows.iter().zip(ends()).enumerate() {
                // What is this small cannot matter, and would slow the arithmetic.
                let here @ 1e-270.. = std::mem::take(&mut mass[state]) else { continue };
                let successors = &self.successors[row.successor as usize..end];
                for (&to, &p) in successors.iter().zip(&self.rough[row.weight as usize..]) {
                    if to < ABSORBING {
                        *mass.get_mut(to as usize).unwrap_or(&mut escaped) += here * f64::from(p);
                    }
                }
            }
            escaped > enough
        })
    }

    /// The chain that starts in state 0.
    pub fn into_chain(self, absorbing: usize) -> Chain {
        let Self { weights, kinds, mut rows, successors, .. } = self;
        rows.push(RowStart { successor: successors.len() as u32, weight: 0 });
        let rows = if kinds.len() == 1 { Vec::new() } else { rows };
        Chain { absorbing, weights: weights.into(), kinds, rows, successors, ..Chain::default() }
    }
}
