//! One game, round by round.

use std::iter::zip;

use itertools::Itertools;

use super::lanes::BLOCK;
use super::random::Streams;
use crate::error::Result;
use crate::model::{Goal, Model, Outcome};

/// One round of a game that was [played](crate::Game::play).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The round, from 1.
    pub round: u64,
    /// What each player drew.
    pub steps: Vec<i64>,
    /// What each player holds afterwards, with any floor applied. These are totals, not residues.
    pub chips: Vec<i64>,
    /// How the game ended, in its last round.
    pub outcome: Option<Outcome>,
}

pub type Turns = Box<dyn Iterator<Item = Result<Turn>> + Send>;

/// The turns that `play` gives for the rounds from 1 on, up to the game's end or an error.
pub fn until_over(play: impl FnMut(u64) -> Result<Turn> + Send + 'static) -> Turns {
    let goes_on = |turn: &Result<Turn>| matches!(turn, Ok(Turn { outcome: None, .. }));
    Box::new((1..).map(play).take_while_inclusive(goes_on))
}

impl Model {
    /// The rounds of the first game that [`simulate`](Self::simulate) plays with this seed.
    ///
    /// They end with the game. Since some games never do, `take` as many as you want.
    pub fn play(&self, seed: u64) -> Turns {
        let (model, mut stream) = (self.clone(), Streams::new(self, seed).of_chunk(0));
        let (mut position, mut chips) = (self.first_position(), self.start.to_vec());
        until_over(move |round| {
            let row = ((round - 1) % BLOCK as u64) as usize;
            if row == 0 {
                stream.next_block(crate::simd::level());
            }
            let steps: Vec<_> = stream.steps(&model, row, 0).collect();
            let outcome = model.outcome(model.advance(&mut position, steps.iter().copied()));
            match model.goal {
                Goal::Multiple => {
                    zip(&mut chips, &steps).for_each(|(x, &y)| *x = x.saturating_add(y))
                }
                Goal::AtLeast => chips.clone_from(&position),
            }
            Ok(Turn { round, steps, chips: chips.clone(), outcome })
        })
    }
}
