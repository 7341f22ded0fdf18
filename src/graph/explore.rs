//! The positions of a custom game, found by breadth-first search in stages.
//!
//! What is left unexplored becomes an absorbing state of its own, and so do the positions from
//! which play cannot end. They take the two places after the game's outcomes.

use std::mem::{replace, take};
use std::ops::Range;

use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chain::Rows;
use super::numbering::Numbering;
use super::search::MAX_ENTRIES;
use super::{AbsorbingState, Chain, Graph, Successor};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::formula::Formula;
use crate::number::value::Value;
use crate::process::{CustomGame, Focus, Machine, Moves, ProbabilityId};

/// Moves between two checks of the context: about a millisecond.
const BETWEEN_CHECKS: usize = 1 << 14;
/// A process may be slow, so the first states are checked one by one.
const FEW_STATES: usize = 1000;
/// Past this many states, numbering waits for memory, so the moves of several are listed together.
const CACHED_STATES: usize = 1 << 16;
const TOGETHER: usize = 16;
/// A row up to this long is merged by comparing all pairs of moves.
const SHORT_ROW: usize = 8;
/// Solving a chain takes up to this many times the memory of its search.
const MEMORY_TO_SOLVE: usize = 4;

/// A move's packed successor and the number of its increments, and then its probability.
type Move = ([u32; 2], ProbabilityId);

pub struct Explorer {
    game: CustomGame,
    machine: Box<dyn Machine>,
    focus: Focus,
    states: Numbering,
    pub rows: Rows,
    /// An outcome, followed by the places of the last position that are in focus.
    sink_numbers: Numbering,
    pub absorbing: Vec<AbsorbingState>,
    pub moves: Moves,
    /// What a move adds to the running totals that are rewards, and that for each weight of the weight table.
    increments: Numbering,
    rewards: Vec<Value>,
    /// The kind of row that some probabilities and increments make, while their numbers hold.
    kinds: FxHashMap<Box<[[u32; 2]]>, u32>,
    era: u64,
    /// The probability that each weight of the weight table stands for, if formulas are wanted.
    pub formulas: Option<Vec<Formula>>,
    /// The rounds after which play has been only in explored states, and the first state beyond.
    depth: u64,
    level_end: usize,
    /// Whether the search stopped for lack of memory.
    pub lacks_memory: bool,
    reserved: Reservation,
}

impl Explorer {
    pub fn new(game: &CustomGame, focus: &Focus, context: &Context) -> Self {
        let mut states = Numbering::new(game.start.len());
        states.number(&game.start_with(&focus.places));
        Self {
            game: game.clone(),
            machine: game.machine(&[&focus.places[..], &focus.rewards].concat(), context),
            focus: focus.clone(),
            sink_numbers: Numbering::new(1 + focus.places.len()),
            increments: Numbering::new(focus.rewards.len()),
            rewards: Vec::new(),
            states,
            rows: Rows::default(),
            absorbing: Vec::new(),
            moves: Moves::default(),
            kinds: FxHashMap::default(),
            era: 0,
            formulas: None,
            depth: 0,
            level_end: 1,
            lacks_memory: false,
            reserved: Reservation::default(),
        }
    }

    /// The number of states that have been met, explored or not.
    pub fn found(&self) -> usize {
        self.states.len()
    }

    pub fn is_closed(&self) -> bool {
        self.rows.len() == self.found()
    }

    /// Whether no game of this many rounds leaves what is explored.
    pub fn covers(&self, rounds: u64) -> bool {
        self.is_closed() || self.depth >= rounds
    }

    /// The memory that is held.
    pub fn bytes(&self) -> usize {
        let position = 8 * self.states.width;
        let states = self.found() * (position + 16) + self.absorbing.len() * (100 + 2 * position);
        states + self.rows.bytes() + size_of_val(&*self.rewards)
    }

    /// Explores until it [`covers`](Self::covers) the rounds, or [`exceeds`](Self::exceeds)
    /// `most`. After an error from the context, what was explored can still be used.
    pub fn extend(&mut self, most: usize, rounds: u64, context: &Context) -> Result<()> {
        let (mut row, mut probabilities, mut key) = (Vec::new(), Vec::new(), Vec::new());
        let (mut checked, mut ends) = (self.rows.size(), Vec::new());
        while !self.covers(rounds) && !self.exceeds(most) {
            self.moves.clear();
            let together = if self.found() > CACHED_STATES { TOGETHER } else { 1 };
            for state in (self.rows.len()..self.found()).take(together) {
                self.machine.moves(self.states.position(state), &mut self.moves)?;
                ends.push(self.moves.list.len());
            }
            if together > 1 {
                self.states.prefetch(&self.moves.positions);
            }
            let mut first = 0;
            for end in ends.drain(..) {
                self.land(replace(&mut first, end)..end, &mut row, &mut key);
                self.merge(&mut row);
                probabilities.clear();
                probabilities.extend(row.iter().map(|&([_, increments], p)| [p, increments]));
                let kind = self.kind(&probabilities)?;
                self.rows.push(kind, row.iter().map(|&([to, _], _)| Successor::unpacked(to)));
                if self.rows.len() == self.level_end {
                    (self.depth, self.level_end) = (self.depth + 1, self.found());
                }
            }
            if self.rows.size() - checked >= BETWEEN_CHECKS || self.rows.len() < FEW_STATES {
                checked = self.rows.size();
                context.check()?;
                let reserved = self.reserved.grow_to(MEMORY_TO_SOLVE * self.bytes(), context);
                reserved.inspect_err(|_| self.lacks_memory = true)?;
            }
        }
        Ok(())
    }

    /// Whether it has met more transient or absorbing states than `most`, or more moves than a
    /// chain holds.
    pub fn exceeds(&self, most: usize) -> bool {
        self.found().max(self.absorbing.len()) > most || self.rows.size() as f64 > MAX_ENTRIES
    }

    /// Explores all states, and says whether it could without exceeding `most`.
    pub fn close(&mut self, most: usize, context: &Context) -> Result<bool> {
        self.extend(most, u64::MAX, context).map(|()| self.is_closed())
    }

    fn land(&mut self, moves: Range<usize>, row: &mut Vec<Move>, key: &mut Vec<i64>) {
        row.clear();
        let width = self.states.width;
        let positions = self.moves.positions[moves.start * width..].chunks_exact_mut(width);
        for (&(p, outcome), position) in self.moves.list[moves].iter().zip(positions) {
            key.clear();
            key.extend(self.focus.rewards.iter().map(|&place| take(&mut position[place])));
            let increments = if key.is_empty() { 0 } else { self.increments.number(key) as u32 };
            let successor = if let Some(outcome) = outcome {
                key.clear();
                key.push(outcome as i64);
                key.extend(self.focus.places.iter().map(|&place| position[place]));
                let sink = self.sink_numbers.number(key);
                if sink == self.absorbing.len() {
                    self.absorbing.push(AbsorbingState::new(outcome, position));
                }
                Successor::Absorbing(sink)
            } else {
                Successor::Transient(self.states.number(position))
            };
            row.push(([successor.packed(), increments], p));
        }
    }

    /// Joins the moves that lead to one place with the same rewards.
    fn merge(&mut self, row: &mut Vec<Move>) {
        let repeats = |k: usize| row[..k].iter().any(|other| other.0 == row[k].0);
        if row.len() <= SHORT_ROW && !(1..row.len()).any(repeats) {
            return;
        }
        row.sort_unstable();
        let sum = |equal: &[Move]| (equal[0].0, self.moves.probabilities.sum(equal, |x| x.1));
        *row = row.chunk_by(|x, y| x.0 == y.0).map(sum).collect();
    }

    /// The kind of a row whose moves have these probabilities and increments.
    fn kind(&mut self, moves: &[[u32; 2]]) -> Result<u32> {
        let table = &self.moves.probabilities;
        if replace(&mut self.era, table.era) != table.era {
            self.kinds.clear();
        }
        if let Some(&kind) = self.kinds.get(moves) {
            return Ok(kind);
        }
        if let Some(all) = &mut self.formulas {
            all.extend(moves.iter().map(|&[p, _]| table.formula(p)));
        }
        for &[_, number] in moves {
            let increments = self.increments.position(number as usize);
            for place in 0..increments.len() {
                self.rewards.push(self.game.source.value(increments, place)?);
            }
        }
        let kind = self.rows.add_kind(table.weights(moves.iter().map(|&[p, _]| p)));
        Ok(*self.kinds.entry(moves.into()).or_insert(kind))
    }

    /// The graph so far. Each state that is not explored has one move, to the absorbing state for
    /// that.
    pub fn graph(&self) -> Graph {
        self.graph_of(self.rows.clone(), self.states.positions.clone())
    }

    pub fn into_graph(mut self) -> Graph {
        let (rows, positions) = (take(&mut self.rows), take(&mut self.states.positions));
        self.graph_of(rows, positions)
    }

    fn graph_of(&self, mut rows: Rows, positions: Vec<i64>) -> Graph {
        let (mut absorbing, width) = (self.absorbing.clone(), self.states.width);
        if rows.len() < self.found() {
            let kind = rows.add_kind(vec![UBig::ONE]);
            let unexplored = Successor::Absorbing(absorbing.len());
            (rows.len()..self.found()).for_each(|_| rows.push(kind, [unexplored].into_iter()));
            absorbing.push(AbsorbingState::new(self.game.outcomes.len() + 1, &[]));
        }
        let mut chain = rows.into_chain(absorbing.len());
        if let Some(place) = self.game.source.step_place() {
            chain.within_rounds = positions.chunks(width).map(|state| state[place] != 0).collect();
        }
        Graph { chain, absorbing, rewards: self.rewards.clone(), width, positions }
    }
}

impl Graph {
    /// Sends each state from which no absorbing state can be reached to a new one, with the outcome
    /// `never`.
    pub fn end_traps(&mut self, never: usize) {
        let can_end = self.chain.reaching(|_| true);
        if can_end.contains(&false) {
            self.chain.end_at_once(|state| !can_end[state]);
            self.absorbing.push(AbsorbingState::new(never, &[]));
        }
    }
}

impl Chain {
    /// For each state, whether it can reach one of the absorbing states that count.
    pub fn reaching(&self, counts: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reaches = vec![false; self.len()];
        // Two sweeps from the far end settle most games, at a tenth of the cost of the search
        // below.
        for state in (0..self.len()).rev().chain(0..self.len()) {
            let is_reached = |successor| match successor {
                Successor::Transient(next) => reaches[next],
                Successor::Absorbing(sink) => counts(sink),
            };
            reaches[state] = reaches[state] || self.row(state).any(is_reached);
        }
        if reaches.contains(&false) {
            let sources = self.sources();
            let mut waiting: Vec<_> = reaches.iter().positions(|&reaches| reaches).collect();
            while let Some(next) = waiting.pop() {
                let before = sources[next].iter().map(|&(state, _)| state as usize);
                waiting.extend(before.filter(|&state| !replace(&mut reaches[state], true)));
            }
        }
        reaches
    }
}
