//! The explicit absorbing chain of any game, found by breadth-first search.

use rustc_hash::FxHashMap;

use crate::game::{Game, Goal, Move, Player, Position, START, Subgroup};

/// Where a move leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    State(usize),
    Win(Player),
}

const ALICE: u32 = u32::MAX;
const BOB: u32 = u32::MAX - 1;

/// A subgroup up to this size gets a table, of which only the pages that are touched cost anything.
const LARGEST_TABLE: u64 = 1 << 25;

/// One more than the state of each position found so far, and 0 for the others.
enum Numbers {
    Table(Subgroup, Vec<u32>),
    Hashed(FxHashMap<Position, u32>),
}

impl Numbers {
    fn for_game(game: &Game) -> Self {
        let group = (game.goal() == Goal::Multiple).then(|| Subgroup::of(game));
        match group.filter(|group| group.size() <= LARGEST_TABLE) {
            Some(group) => Self::Table(group, vec![0; group.size() as usize]),
            None => Self::Hashed(FxHashMap::default()),
        }
    }

    #[inline]
    fn slot(&mut self, position: Position) -> &mut u32 {
        match self {
            Self::Table(group, table) => &mut table[group.index(position)],
            Self::Hashed(map) => map.entry(position).or_default(),
        }
    }
}

/// The positions from which a move is made, and where each move leads. State 0 is the start.
pub struct Chain {
    pub moves: Vec<Move>,
    pub positions: Vec<Position>,
    /// One entry for each state and move: a state, `ALICE` or `BOB`.
    targets: Vec<u32>,
}

impl Chain {
    /// The chain, unless it has more than `most_states` states.
    pub fn up_to(game: &Game, most_states: usize) -> Option<Self> {
        Self::explore(game, &[], |position| position, |states, _| states <= most_states)
    }

    /// Searches from the start and from `seeds`, merging the positions that have the same `key`.
    ///
    /// After each level `go_on` hears the number of states and the size of the next level.
    pub fn explore(
        game: &Game,
        seeds: &[Position],
        key: impl Fn(Position) -> Position,
        mut go_on: impl FnMut(usize, usize) -> bool,
    ) -> Option<Self> {
        let mut chain = Self { moves: game.moves(), positions: Vec::new(), targets: Vec::new() };
        let mut numbers = Numbers::for_game(game);
        let mut number = |positions: &mut Vec<Position>, position| {
            let slot = numbers.slot(key(position));
            if *slot == 0 {
                positions.push(position);
                *slot = positions.len() as u32;
            }
            *slot - 1
        };
        for &position in [START].iter().chain(seeds) {
            number(&mut chain.positions, position);
        }
        let mut level = 0..chain.positions.len();
        while !level.is_empty() {
            for state in level.clone() {
                for &step in &chain.moves {
                    let next = game.after(chain.positions[state], step);
                    chain.targets.push(match game.winner(next) {
                        Some(Player::Alice) => ALICE,
                        Some(Player::Bob) => BOB,
                        None => number(&mut chain.positions, next),
                    });
                }
            }
            level = level.end..chain.positions.len();
            if !go_on(level.end, level.len()) {
                return None;
            }
        }
        Some(chain)
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Where each of `moves` leads from `state`.
    #[inline]
    pub fn targets(&self, state: usize) -> impl Iterator<Item = Target> {
        let targets = &self.targets[state * self.moves.len()..][..self.moves.len()];
        targets.iter().map(|&target| match target {
            ALICE => Target::Win(Player::Alice),
            BOB => Target::Win(Player::Bob),
            state => Target::State(state as usize),
        })
    }
}
