//! The built-in games, from their numbers.

use super::Game;
use crate::error::Result;
use crate::model::{CoinGame, DiceBuilder, Die, GameBuilder, Model};
use crate::number::fraction::Fraction;

impl Game {
    /// The paper's game. In each round a fair coin gives Alice `a` chips and Bob `b`, or the
    /// reverse. She wins on a multiple of `m` and takes ties, and he wins on a multiple of `n`.
    pub fn new(a: u64, b: u64, m: u64, n: u64) -> Result<Self> {
        Self::builder(a, b, m, n).build()
    }

    /// Begins a coin game with another bias or other rules. Each number is at most 10^9.
    pub fn builder(a: u64, b: u64, m: u64, n: u64) -> GameBuilder {
        CoinGame::builder(a, b, m, n)
    }

    /// Begins a game in which each player rolls a die of their own. There are as many players as
    /// dice, from one to six.
    pub fn with_dice(dice: impl IntoIterator<Item = Die>) -> DiceBuilder {
        Model::with_dice(dice)
    }

    /// Begins a game in which one draw moves everyone. A move is a step for each player, and a
    /// weight. The weights are scaled to add up to 1.
    pub fn with_moves(moves: impl IntoIterator<Item = (Vec<i64>, Fraction)>) -> DiceBuilder {
        Model::with_moves(moves)
    }
}

impl GameBuilder {
    /// The game, or the reason why these numbers make none.
    pub fn build(self) -> Result<Game> {
        Ok(Game::BuiltIn(self.coin_game()?.into()))
    }
}

impl DiceBuilder {
    /// The game, or the reason why this is none or can never end.
    pub fn build(self) -> Result<Game> {
        self.model().map(Game::BuiltIn)
    }
}
