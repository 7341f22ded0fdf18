//! One game, round by round.

use super::lanes::BLOCK;
use super::random::Streams;
use crate::model::{Model, Outcome};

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

impl Model {
    /// The rounds of the first game that [`simulate`](Self::simulate) plays with this seed.
    ///
    /// They end with the game. Since some games never do, `take` as many as you want.
    pub fn play(&self, seed: u64) -> impl Iterator<Item = Turn> + Send + use<> {
        let (model, mut stream) = (self.clone(), Streams::new(self, seed).of_chunk(0));
        let mut position: Vec<_> = self.tracks().iter().map(|track| track.start).collect();
        let mut turn =
            Turn { round: 0, steps: Vec::new(), chips: self.start().into(), outcome: None };
        std::iter::from_fn(move || {
            if turn.outcome.is_some() {
                return None;
            }
            let row = (turn.round % BLOCK as u64) as usize;
            if row == 0 {
                stream.next_block(crate::simd::level());
            }
            let drawn = model.draws().iter().zip(&stream.picks);
            turn.steps =
                drawn.flat_map(|(draw, picks)| draw.outcome(picks.get(row, 0))).copied().collect();
            for (player, track) in model.tracks().iter().enumerate() {
                position[player] = track.land(position[player], turn.steps[player]);
                turn.chips[player] = match track.modulus {
                    Some(_) => turn.chips[player].saturating_add(turn.steps[player]),
                    None => position[player],
                };
            }
            turn.round += 1;
            turn.outcome = model.outcome(model.finishers(&position));
            Some(turn.clone())
        })
    }
}
