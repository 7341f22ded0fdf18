//! A game as a chain: numbered transient states, weighted rows and named absorbing states.

mod chain;
mod explore;
mod lists;
mod matrix;
mod numbering;
mod order;
mod reachable;
mod search;

pub use self::chain::{Chain, RowKind, Rows, Successor};
pub use self::explore::Explorer;
pub use self::lists::Lists;
pub use self::matrix::Matrix;
pub use self::search::{MAX_ENTRIES, MAX_MOVES, MAX_STATES, Search};

use crate::context::Context;
use crate::error::Result;
use crate::game::Game;
use crate::number::value::Value;
use crate::process::Focus;

/// One way for play to stop.
#[derive(Clone, Debug)]
pub struct AbsorbingState {
    /// The place of the outcome in the game's list of them.
    pub outcome: usize,
    /// Whether several finish, if the search told that apart.
    pub is_tie: bool,
    /// The last position, if the search told those apart, and else one of them.
    pub position: Vec<i64>,
}

/// A chain, and what its transient and absorbing states are in the game. A search makes the start
/// state 0.
#[derive(Clone, Debug)]
pub struct Graph {
    pub chain: Chain,
    pub absorbing: Vec<AbsorbingState>,
    /// For each weight of the weight table in turn, what its move adds to each running total that is a reward.
    pub rewards: Vec<Value>,
    /// The numbers in one position.
    width: usize,
    positions: Vec<i64>,
}

impl AbsorbingState {
    pub fn new(outcome: usize, position: &[i64]) -> Self {
        Self { outcome, is_tie: false, position: position.into() }
    }
}

impl Graph {
    pub fn position(&self, state: usize) -> &[i64] {
        &self.positions[state * self.width..][..self.width]
    }
}

impl Game {
    /// The whole graph, unless it has more states than `most` or endlessly many.
    pub(crate) fn graph(
        &self,
        focus: &Focus,
        most: usize,
        context: &Context,
    ) -> Result<Option<Graph>> {
        match self {
            Self::BuiltIn(model) => Search::for_focus(focus, most).graph(model, context),
            Self::Custom(game) => {
                let mut explorer = Explorer::new(game, focus, context);
                Ok(explorer.close(most, context)?.then(|| explorer.into_graph()))
            }
        }
    }
}
