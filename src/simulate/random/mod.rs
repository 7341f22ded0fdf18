//! The random outcomes of a built-in game's draws: from the coin of a coin game, or else from dice.

pub mod coin;
mod dice;

use fearless_simd::Level;

use self::coin::Coin;
use self::dice::{Distribution, Roller};
use super::lanes::Picks;
use super::seed::{coin_key, dice_key};
use crate::model::{CoinGame, Model};

/// All that is random in a run, before it is cut into chunks.
pub struct Streams {
    key: u64,
    coin_game: Option<CoinGame>,
    dice: Vec<Distribution>,
}

/// The draws of one chunk of games, a block of rounds at a time.
pub struct Stream {
    pub coin: Option<Coin>,
    rollers: Vec<Roller>,
    /// The outcomes of each draw in the latest block.
    pub picks: Vec<Picks>,
}

impl Streams {
    pub fn new(model: &Model, seed: u64) -> Self {
        let (coin_game, mut dice) = (model.coin, Vec::<Distribution>::new());
        for draw in model.draws.iter().filter(|_| coin_game.is_none()) {
            let twin = model.draws.iter().zip(&dice).find(|twin| twin.0.weights == draw.weights);
            dice.push(twin.map_or_else(|| Distribution::new(&draw.weights), |twin| twin.1.clone()));
        }
        let key = coin_game.map_or_else(|| dice_key(model, seed), |game| coin_key(&game, seed));
        Self { key, coin_game, dice }
    }

    pub fn of_chunk(&self, chunk: u64) -> Stream {
        let roller = |(die, draw)| Roller::new(die, self.key, chunk, draw);
        let tosses = (0..self.coin_game.as_ref().map_or(0, coin::tosses_a_round)).map(|_| true);
        let are_narrow = self.dice.iter().map(Distribution::is_narrow).chain(tosses);
        Stream {
            coin: self.coin_game.map(|game| Coin::new(game.p, coin::generators(self.key, chunk))),
            rollers: self.dice.iter().cloned().zip(0..).map(roller).collect(),
            picks: are_narrow.map(Picks::new).collect(),
        }
    }
}

impl Stream {
    /// Each player's step, for one lane in one round of the latest block.
    #[inline]
    pub fn steps(&self, model: &Model, round: usize, lane: usize) -> impl Iterator<Item = i64> {
        let draws = model.draws.iter().zip(&self.picks);
        draws.flat_map(move |(draw, picks)| draw.outcome(picks.get(round, lane))).copied()
    }

    pub fn next_block(&mut self, level: Level) {
        if let Some(coin) = &mut self.coin {
            coin.pick(level, &mut self.picks);
        }
        for (roller, picks) in self.rollers.iter_mut().zip(&mut self.picks) {
            roller.fill(level, picks);
        }
    }
}
