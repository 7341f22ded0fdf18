//! One game, with the values of the parameters that made it.

use std::sync::OnceLock;

use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{CoinGame, Model, Ties};
use crate::query::point::Point;

#[derive(Clone, Debug)]
pub struct Case {
    pub point: Point,
    pub ties: Ties,
    /// How many combinations of the ranges came before, which tells how far a sweep has come.
    pub serial: u64,
    /// The coin game that this is, however it was written.
    pub coin: Option<CoinGame>,
    /// For a coin game it is made when first needed, as many rows need none.
    pub(super) game: OnceLock<Result<Game>>,
}

impl Case {
    /// The game, or why nothing can be asked of it, as when it never ends.
    pub fn game(&self) -> Result<&Game> {
        let of_coin = || Ok(Game::BuiltIn(self.coin.expect("any other is made at once").into()));
        self.game.get_or_init(of_coin).as_ref().map_err(Clone::clone)
    }

    pub fn flaw(&self) -> Option<&Error> {
        self.game.get()?.as_ref().err()
    }

    /// The flaw in plain words, for a cell of a table.
    pub fn reason(&self) -> Option<String> {
        self.flaw().map(|flaw| flaw.spelled(|name, _| name.into()))
    }

    /// The memory that it takes, but for its game.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.point[..])
    }

    /// The model, unless the game has rules of its own.
    pub fn model(&self) -> Option<&Model> {
        self.game().ok()?.model()
    }

    /// The coin game, for a question that is asked of no other.
    pub fn paper_game(&self) -> Result<CoinGame> {
        let message = "the search of positions belongs to the paper's rules alone; 'positions' and \
               'endings' work for any game";
        self.coin.ok_or_else(|| Error::invalid(message))
    }
}
