//! The built-in games, from their numbers.

use super::Game;
use crate::error::Result;
use crate::model::{Bias, CoinGame, CoinGameBuilder, Coins, Die, Goal, Model, ModelBuilder, Ties};
use crate::number::fraction::Fraction;

impl Game {
    /// The paper's game. In each round a fair coin gives Alice `a` chips and Bob `b`, or the
    /// reverse. She wins on a multiple of `m` and takes ties, and he wins on a multiple of `n`.
    pub fn new(a: u64, b: u64, m: u64, n: u64) -> Result<Self> {
        Self::builder(a, b, m, n).build()
    }

    /// Begins a coin game with another bias or other rules. Each number is at most 10^9.
    pub fn builder(a: u64, b: u64, m: u64, n: u64) -> GameBuilder {
        GameBuilder(CoinGame::builder(a, b, m, n))
    }

    /// Begins a game in which each player rolls a die of their own. There are as many players as
    /// dice, from one to six.
    pub fn with_dice(dice: impl IntoIterator<Item = Die>) -> DiceBuilder {
        DiceBuilder(Model::with_dice(dice))
    }

    /// Begins a game in which one draw moves everyone. A move is a step for each player, and a
    /// weight. The weights are scaled to add up to 1.
    pub fn with_moves(moves: impl IntoIterator<Item = (Vec<i64>, Fraction)>) -> DiceBuilder {
        DiceBuilder(Model::with_moves(moves))
    }
}

/// A coin game that has yet to be validated. The defaults are the paper's rules and a fair coin.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct GameBuilder(CoinGameBuilder);

impl GameBuilder {
    /// Sets the probability of the amount `a`.
    pub fn bias(self, p: Bias) -> Self {
        Self(self.0.bias(p))
    }

    /// Sets who tosses.
    pub fn coins(self, coins: Coins) -> Self {
        Self(self.0.coins(coins))
    }

    /// Sets what wins.
    pub fn goal(self, goal: Goal) -> Self {
        Self(self.0.goal(goal))
    }

    /// The game, or the reason why these numbers make none.
    pub fn build(self) -> Result<Game> {
        Ok(Game::BuiltIn(self.0.build()?.into()))
    }
}

/// A game with dice or joint moves that has yet to be validated. It needs a goal and targets.
///
/// In a round everyone collects, then the floor applies, and then the goal is checked.
#[derive(Clone, Debug)]
#[must_use]
pub struct DiceBuilder(ModelBuilder);

impl DiceBuilder {
    /// Sets what wins.
    pub fn goal(self, goal: Goal) -> Self {
        Self(self.0.goal(goal))
    }

    /// Sets a target for each player, or one for all.
    pub fn targets(self, targets: &[i64]) -> Self {
        Self(self.0.targets(targets))
    }

    /// Sets the chips that each player holds at first, or one number for all. The default is 0.
    pub fn start(self, start: &[i64]) -> Self {
        Self(self.0.start(start))
    }

    /// Makes a total that would fall below `floor` become `floor`. It needs [`Goal::AtLeast`].
    pub fn floor(self, floor: i64) -> Self {
        Self(self.0.floor(floor))
    }

    /// Sets who wins when several finish in one round.
    pub fn ties(self, ties: Ties) -> Self {
        Self(self.0.ties(ties))
    }

    /// The game, or the reason why this is none or can never end.
    pub fn build(self) -> Result<Game> {
        self.0.build().map(Game::BuiltIn)
    }
}
