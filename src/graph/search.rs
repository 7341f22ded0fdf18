//! The positions of a built-in game, found by breadth-first search.

use rustc_hash::FxHashMap;

use super::{AbsorbingState, Chain, Graph, Successor};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Axis, Draw, Finishers, Model, Player};
use crate::process::Focus;

const MOST_PLAYERS: usize = Player::ALL.len();
/// A round's joint moves are listed, at 56 to 100 bytes each.
pub const MAX_MOVES: f64 = 4e6;
/// A chain takes about 40 bytes a position while it is built.
pub const MAX_STATES: f64 = 3e7;
/// The rows take four bytes for each state and move, and a second to fill 10^8 of those.
pub const MAX_ENTRIES: f64 = 1e9;
/// A grid up to this many times the positions gets a table; untouched pages cost nothing.
const SPARSEST_TABLE: f64 = 16.0;
/// A hash table's bytes for each position, while it grows.
const HASHED_BYTES: usize = 180;
/// Moves between two checks of the context: about a millisecond.
const BETWEEN_CHECKS: usize = 1 << 17;

type Position = [i64; MOST_PLAYERS];

#[inline(always)]
fn padded(chips: &[i64]) -> Position {
    std::array::from_fn(|player| chips.get(player).copied().unwrap_or(0))
}

/// How to search, and when to give up.
#[derive(Default)]
pub struct Search {
    pub most_states: usize,
    /// The most positions that may lie at one distance from the start.
    pub widest_level: usize,
    /// Positions to begin with beside the start, one after another.
    pub seeds: Vec<i64>,
    /// The joint moves, if they are not to be merged. The chain keeps them in their order.
    pub moves: Option<Draw>,
    /// Takes (x,y) and (y,x) for one state.
    pub mirrored: bool,
    /// Gives each last position an absorbing state of its own.
    pub last_positions: bool,
    /// Tells a win by the tie rule from a win alone.
    pub ties: bool,
}

/// One more than the state of each position found so far, and 0 for the others.
enum Numbers {
    Table(Vec<Axis>, Vec<u32>),
    Hashed(FxHashMap<Position, u32>),
}

impl Numbers {
    /// The state of a position, which is added to `positions` if it is new.
    #[inline(always)]
    fn state(&mut self, position: &[i64], mirrored: bool, positions: &mut Vec<i64>) -> usize {
        let (mut key, players) = (padded(position), position.len());
        if mirrored && key[0] > key[1] {
            key.swap(0, 1);
        }
        let slot = match self {
            Self::Table(axes, table) => {
                let places = axes[..players].iter().zip(&key);
                let index = places.fold(0, |index, (axis, &x)| index * axis.count + axis.place(x));
                &mut table[index as usize]
            }
            Self::Hashed(map) => map.entry(key).or_default(),
        };
        if *slot == 0 {
            positions.extend_from_slice(position);
            *slot = (positions.len() / players) as u32;
        }
        *slot as usize - 1
    }
}

impl Search {
    pub fn up_to(most_states: usize) -> Self {
        Self { most_states, widest_level: usize::MAX, ..Self::default() }
    }

    pub fn for_focus(focus: &Focus, most_states: usize) -> Self {
        Self { last_positions: !focus.places.is_empty(), ..Self::up_to(most_states) }
    }

    /// The graph, unless the search gives up or the positions are endless.
    pub fn graph(&self, model: &Model, context: &Context) -> Result<Option<Graph>> {
        // With the number of players known, the loops over them are unrolled.
        match model.players().len() {
            2 => self.explore(2, model, context),
            players => self.explore(players, model, context),
        }
    }

    fn joint_moves(&self, model: &Model) -> Option<Draw> {
        let draws = if self.last_positions { model.draws.clone() } else { model.simplest_draws() };
        let count: f64 = draws.iter().map(|draw| draw.len() as f64).product();
        (count <= MAX_MOVES).then(|| Draw::together(&draws))
    }

    #[inline(always)]
    fn explore(&self, players: usize, model: &Model, context: &Context) -> Result<Option<Graph>> {
        let moves = self.moves.clone().or_else(|| self.joint_moves(model));
        let Some((moves, axes)) = moves.zip(model.axes()) else { return Ok(None) };
        let most_states = self.most_states.min((MAX_ENTRIES / moves.len() as f64) as usize);
        let expected = model.most_positions().min(most_states as f64);
        let grid: f64 = axes.iter().map(|axis| axis.count as f64).product();
        let bytes_a_state = 8 * players + 4 * moves.len();
        let (mut numbers, mut capacity) = (Numbers::Hashed(FxHashMap::default()), 0);
        if grid <= SPARSEST_TABLE * expected {
            capacity = expected as usize + 1;
            context.reserve(capacity as u64 * bytes_a_state as u64 + 4 * grid as u64)?;
            numbers = Numbers::Table(axes, vec![0; grid as usize]);
        }
        let mut positions = Vec::with_capacity(capacity * players);
        let mut successors = Vec::with_capacity(capacity * moves.len());
        let (tracks, mirrored) = (&model.tracks[..players], self.mirrored);
        for seed in model.first_position().chunks(players).chain(self.seeds.chunks(players)) {
            numbers.state(seed, mirrored, &mut positions);
        }

        let mut absorbing = AbsorbingStates {
            model,
            search: self,
            numbers: FxHashMap::default(),
            found: Vec::new(),
        };
        let (mut state, mut level_end, mut unchecked) = (0, positions.len() / players, 0);
        while state < level_end {
            let (from, mut to) =
                (padded(&positions[state * players..][..players]), Position::default());
            for steps in moves.outcomes() {
                let mut finishers = 0;
                for (player, (track, &step)) in tracks.iter().zip(&steps[..players]).enumerate() {
                    to[player] = track.land(from[player], step);
                    finishers |= u8::from(track.has_finished(to[player])) << player;
                }
                let to = &to[..players];
                let successor = match Finishers(finishers) {
                    Finishers(0) => {
                        Successor::Transient(numbers.state(to, mirrored, &mut positions))
                    }
                    who => Successor::Absorbing(absorbing.number(who, to)),
                };
                successors.push(successor.packed());
            }
            (state, unchecked) = (state + 1, unchecked + moves.len());
            let found = positions.len() / players;
            let is_too_wide = found - level_end > self.widest_level;
            if found.max(absorbing.found.len()) > most_states || is_too_wide {
                return Ok(None);
            }
            level_end = if state == level_end { found } else { level_end };
            if unchecked >= BETWEEN_CHECKS {
                unchecked = 0;
                context.check()?;
                if found > capacity {
                    capacity = 2 * found;
                    context.reserve(capacity as u64 * (bytes_a_state + HASHED_BYTES) as u64)?;
                }
            }
        }
        let (absorbing, rewards) = (absorbing.found, Vec::new());
        let mut chain = Chain::uniform(moves.weights.clone(), successors, absorbing.len());
        if mirrored {
            chain.is_doubled = positions.chunks(2).map(|pair| pair[0] != pair[1]).collect();
        }
        Ok(Some(Graph { chain, absorbing, rewards, width: players, positions }))
    }
}

/// Numbers the absorbing states as they are met.
struct AbsorbingStates<'a> {
    model: &'a Model,
    search: &'a Search,
    numbers: FxHashMap<(usize, bool, Option<Position>), usize>,
    found: Vec<AbsorbingState>,
}

impl AbsorbingStates<'_> {
    #[inline(never)]
    fn number(&mut self, finishers: Finishers, position: &[i64]) -> usize {
        let outcome = self.model.outcome_place(finishers).expect("somebody has finished");
        let is_tie = self.search.ties && finishers.is_tie();
        let last = self.search.last_positions.then(|| padded(position));
        *self.numbers.entry((outcome, is_tie, last)).or_insert_with(|| {
            self.found.push(AbsorbingState { is_tie, ..AbsorbingState::new(outcome, position) });
            self.found.len() - 1
        })
    }
}
