//! Where the outcomes of a game's draws come from: the coin of a `Game`, or else dice.

use fearless_simd::Level;

use super::coin::{self, Coin};
use super::dice::{Law, Roller};
use super::rows::Picks;
use super::seed::{coin_key, dice_key};
use crate::model::CoinGame;
use crate::model::Model;

/// All that is random in a run, before it is cut into chunks.
pub enum Source {
    Coin { game: CoinGame, key: u64 },
    Dice { laws: Vec<Law>, key: u64 },
}

impl Source {
    pub fn new(model: &Model, seed: u64) -> Self {
        if let Some(game) = model.as_game() {
            return Self::Coin { game, key: coin_key(&game, seed) };
        }
        let mut laws: Vec<Law> = Vec::new();
        for (index, draw) in model.draws().iter().enumerate() {
            let twin =
                model.draws()[..index].iter().position(|other| other.weights == draw.weights);
            laws.push(twin.map_or_else(|| Law::new(&draw.weights), |twin| laws[twin].clone()));
        }
        Self::Dice { laws, key: dice_key(model, seed) }
    }

    pub fn chunk(&self, chunk: u64) -> Stream {
        match self {
            Self::Coin { game, key } => Stream {
                maker: Maker::Coin(Coin::new(game.p(), coin::generators(*key, chunk))),
                picks: (0..coin::tosses_a_round(game)).map(|_| Picks::new(true)).collect(),
            },
            Self::Dice { laws, key } => {
                let roller =
                    |(draw, law): (usize, &Law)| Roller::new(law.clone(), *key, chunk, draw);
                Stream {
                    maker: Maker::Dice(laws.iter().enumerate().map(roller).collect()),
                    picks: laws.iter().map(|law| Picks::new(law.is_narrow())).collect(),
                }
            }
        }
    }
}

enum Maker {
    Coin(Coin),
    Dice(Vec<Roller>),
}

/// The draws of one chunk of games, a block of rounds at a time.
pub struct Stream {
    maker: Maker,
    /// The outcomes of each draw in the latest block.
    pub picks: Vec<Picks>,
}

impl Stream {
    pub fn next_block(&mut self, level: Level) {
        match &mut self.maker {
            Maker::Coin(coin) => coin.pick(level, &mut self.picks),
            Maker::Dice(rollers) => {
                rollers
                    .iter_mut()
                    .zip(&mut self.picks)
                    .for_each(|(roller, picks)| roller.fill(level, picks));
            }
        }
    }
}
