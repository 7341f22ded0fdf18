//! The positions of a custom game, found by breadth-first search in stages.
//!
//! What is left unexplored becomes an ending of its own, and so do the positions from which play
//! cannot end. They take the two places after the game's outcomes.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::chain::Rows;
use super::numbering::Numbering;
use super::search::MAX_ENTRIES;
use super::{Chain, Ending, Graph, Landing};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::polynomial::Quotient;
use crate::process::{ChanceId, CustomGame, Machine, Moves};

/// Moves between two checks of the context: about a millisecond.
const BETWEEN_CHECKS: usize = 1 << 14;
/// A process may be slow, so the first states are checked one by one.
const FEW_STATES: usize = 1000;
/// A row up to this long is merged by comparing all pairs of moves.
const SHORT_ROW: usize = 8;
/// Solving a chain takes up to this many times the memory of its search.
const ROOM_TO_SOLVE: usize = 4;

pub struct Explorer {
    machine: Box<dyn Machine>,
    outcomes: usize,
    keeps_last_positions: bool,
    states: Numbering,
    rows: Rows,
    /// An outcome, followed by the last position if those are kept.
    ending_numbers: Numbering,
    endings: Vec<Ending>,
    moves: Moves,
    /// The kind of row that some chances make, while their numbers hold.
    kinds: FxHashMap<Box<[ChanceId]>, u32>,
    era: u64,
    /// The chance that each weight of the palette stands for, if formulas are wanted.
    pub formulas: Option<Vec<Quotient>>,
    /// The rounds after which play has been only in explored states, and the first state beyond.
    depth: u64,
    level_end: usize,
    /// Whether the search stopped for lack of memory.
    pub lacks_memory: bool,
    reserved: Reservation,
}

impl Explorer {
    pub fn new(game: &CustomGame, keeps_last_positions: bool, context: &Context) -> Self {
        let mut states = Numbering::new(game.start().len());
        states.number(game.start());
        Self {
            machine: game.machine(context),
            outcomes: game.outcomes().len(),
            keeps_last_positions,
            ending_numbers: Numbering::new(1 + if keeps_last_positions { states.width } else { 0 }),
            states,
            rows: Rows::default(),
            endings: Vec::new(),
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

    pub fn rows(&self) -> &Rows {
        &self.rows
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
        self.found() * (8 * self.states.width + 16)
            + self.rows.bytes()
            + self.endings.len() * (100 + 16 * self.states.width)
    }

    /// Explores until it [`covers`](Self::covers) the rounds, or [`exceeds`](Self::exceeds)
    /// `most`. After an error from the context, what was explored can still be used.
    pub fn extend(&mut self, most: usize, rounds: u64, context: &Context) -> Result<()> {
        let (mut row, mut chances, mut key) = (Vec::new(), Vec::new(), Vec::new());
        let mut checked = self.rows.size();
        while !self.covers(rounds) && !self.exceeds(most) {
            self.moves.clear();
            self.machine.moves(self.states.position(self.rows.len()), &mut self.moves)?;
            self.land(&mut row, &mut key);
            self.merge(&mut row);
            chances.clear();
            chances.extend(row.iter().map(|&(_, chance)| chance));
            let kind = self.kind(&chances);
            self.rows.push(kind, row.iter().map(|&(landing, _)| Landing::unpacked(landing)));
            if self.rows.len() == self.level_end {
                (self.depth, self.level_end) = (self.depth + 1, self.found());
            }
            if self.rows.size() - checked >= BETWEEN_CHECKS || self.rows.len() < FEW_STATES {
                checked = self.rows.size();
                context.check()?;
                let reserved = self.reserved.grow_to(ROOM_TO_SOLVE * self.bytes(), context);
                reserved.inspect_err(|_| self.lacks_memory = true)?;
            }
        }
        Ok(())
    }

    /// Whether it has met more states or endings than `most`, or more moves than a chain holds.
    pub fn exceeds(&self, most: usize) -> bool {
        self.found().max(self.endings.len()) > most || self.rows.size() as f64 > MAX_ENTRIES
    }

    /// Explores all states, and says whether it could without exceeding `most`.
    pub fn close(&mut self, most: usize, context: &Context) -> Result<bool> {
        self.extend(most, u64::MAX, context).map(|()| self.is_closed())
    }

    /// Sets `row` to the packed landing and the chance of each move.
    fn land(&mut self, row: &mut Vec<(u32, ChanceId)>, key: &mut Vec<i64>) {
        row.clear();
        let positions = self.moves.positions.chunks_exact(self.states.width);
        for (&(chance, outcome), position) in self.moves.list.iter().zip(positions) {
            let Some(outcome) = outcome else {
                row.push((Landing::State(self.states.number(position)).packed(), chance));
                continue;
            };
            key.clear();
            key.push(outcome as i64);
            key.extend(position.iter().filter(|_| self.keeps_last_positions));
            let ending = self.ending_numbers.number(key);
            if ending == self.endings.len() {
                self.endings.push(Ending { outcome, is_tie: false, position: position.into() });
            }
            row.push((Landing::Ending(ending).packed(), chance));
        }
    }

    /// Joins the moves that lead to one place.
    fn merge(&mut self, row: &mut Vec<(u32, ChanceId)>) {
        let repeats = |k: usize| row[..k].iter().any(|other| other.0 == row[k].0);
        if row.len() <= SHORT_ROW && !(1..row.len()).any(repeats) {
            return;
        }
        row.sort_unstable();
        let sum = |equal: &[(u32, ChanceId)]| (equal[0].0, self.moves.chances.sum(equal, |x| x.1));
        *row = row.chunk_by(|x, y| x.0 == y.0).map(sum).collect();
    }

    fn kind(&mut self, chances: &[ChanceId]) -> u32 {
        let table = &self.moves.chances;
        if std::mem::replace(&mut self.era, table.era) != table.era {
            self.kinds.clear();
        }
        self.kinds.get(chances).copied().unwrap_or_else(|| {
            if let Some(all) = &mut self.formulas {
                all.extend(chances.iter().map(|&id| table.formula(id)));
            }
            let kind = self.rows.add_kind(table.weights(chances.iter().copied()));
            *self.kinds.entry(chances.into()).or_insert(kind)
        })
    }

    /// The graph so far. Each state that is not explored has one move, to the ending for that.
    pub fn graph(&self) -> Graph {
        self.graph_of(self.rows.clone(), self.states.positions.clone())
    }

    pub fn into_graph(mut self) -> Graph {
        let (rows, positions) =
            (std::mem::take(&mut self.rows), std::mem::take(&mut self.states.positions));
        self.graph_of(rows, positions)
    }

    fn graph_of(&self, mut rows: Rows, positions: Vec<i64>) -> Graph {
        let mut endings = self.endings.clone();
        if rows.len() < self.found() {
            let (kind, unexplored) =
                (rows.add_kind(vec![UBig::ONE]), Landing::Ending(endings.len()));
            (rows.len()..self.found()).for_each(|_| rows.push(kind, [unexplored].into_iter()));
            endings.push(Ending { outcome: self.outcomes + 1, ..Ending::default() });
        }
        let chain = rows.into_chain(endings.len());
        Graph { chain, endings, is_mirrored: false, width: self.states.width, positions }
    }
}

impl Graph {
    /// The graph of a custom game, unless it has more states than `most`.
    pub fn whole(game: &CustomGame, most: usize, context: &Context) -> Result<Option<Self>> {
        let mut explorer = Explorer::new(game, false, context);
        Ok(explorer.close(most, context)?.then(|| explorer.into_graph()))
    }
    /// Sends each state from which no ending can be reached to a new one, with the outcome `never`.
    pub fn end_traps(&mut self, never: usize) {
        let can_end = self.chain.reaching(|_| true);
        if can_end.contains(&false) {
            self.chain.end_at_once(|state| !can_end[state]);
            self.endings.push(Ending { outcome: never, is_tie: false, position: Vec::new() });
        }
    }
}

impl Chain {
    /// For each state, whether it can reach one of the endings that count.
    pub fn reaching(&self, counts: impl Fn(usize) -> bool) -> Vec<bool> {
        let each_move = |visit: &mut dyn FnMut(usize, usize)| {
            for state in 0..self.len() {
                self.next_states(state).for_each(|next| visit(state, next));
            }
        };
        let mut reaches = vec![false; self.len()];
        // Two sweeps from the far end settle most games, at a tenth of the cost of the search below.
        for state in (0..self.len()).rev().chain(0..self.len()) {
            reaches[state] = reaches[state]
                || self.row(state).any(|landing| match landing {
                    Landing::State(next) => reaches[next],
                    Landing::Ending(ending) => counts(ending),
                });
        }
        // The moves from the other states, listed by where they lead.
        let mut ends = vec![0u32; self.len() + 1];
        if reaches.contains(&false) {
            each_move(&mut |state, next| ends[next] += u32::from(!reaches[state]));
            (0..self.len()).for_each(|state| ends[state + 1] += ends[state]);
            let mut sources = vec![0; ends[self.len()] as usize];
            each_move(&mut |state, next| {
                if !reaches[state] {
                    ends[next] -= 1;
                    sources[ends[next] as usize] = state as u32;
                }
            });
            let mut waiting: Vec<_> =
                (0..self.len() as u32).filter(|&state| reaches[state as usize]).collect();
            while let Some(next) = waiting.pop() {
                let sources =
                    &sources[ends[next as usize] as usize..ends[next as usize + 1] as usize];
                let is_new =
                    |&&state: &&u32| !std::mem::replace(&mut reaches[state as usize], true);
                waiting.extend(sources.iter().filter(is_new));
            }
        }
        reaches
    }
}
