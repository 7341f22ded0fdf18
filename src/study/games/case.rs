//! One game, with the values of the parameters that made it.

use std::sync::OnceLock;

use super::parameter::Point;
use crate::any_game::AnyGame;
use crate::error::{Error, Result};
use crate::model::CoinGame;
use crate::model::{Model, Ties};

#[derive(Clone, Debug)]
pub struct Case {
    pub point: Point,
    pub ties: Ties,
    /// How many combinations of the ranges came before, which tells how far a sweep has come.
    pub serial: u64,
    /// The game, if it was written as a coin game with nothing added.
    pub game: Option<CoinGame>,
    /// For such a game it is made when first needed, as many rows need none.
    pub(super) any: OnceLock<AnyGame>,
}

impl Case {
    pub fn any(&self) -> &AnyGame {
        self.any.get_or_init(|| {
            AnyGame::BuiltIn(self.game.expect("any other game is made at once").into())
        })
    }

    /// The model, unless the game has rules of its own.
    pub fn model(&self) -> Option<&Model> {
        self.any().model()
    }

    /// The coin game that this is, however it was written with the built-in options.
    pub fn as_game(&self) -> Option<CoinGame> {
        self.game.or_else(|| self.model()?.as_game())
    }

    /// The coin game, for a question that is asked of no other.
    pub fn paper_game(&self) -> Result<CoinGame> {
        self.as_game().ok_or_else(|| {
            Error::invalid(
                "the search of positions belongs to the paper's rules alone; 'positions' and \
                 'endings' work for any game",
            )
        })
    }
}
