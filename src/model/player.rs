//! The players, and who wins when some of them finish.

use std::fmt;

use strum::{Display, VariantArray};

/// A player. They collect, and are listed, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, VariantArray)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Player {
    Alice,
    Bob,
    Carol,
    Dave,
    Erin,
    Frank,
}

impl Player {
    /// Every player, in order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The player's place in every list of results, from 0.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The name in fields, such as `alice`.
    pub fn name(self) -> &'static str {
        ["alice", "bob", "carol", "dave", "erin", "frank"][self.index()]
    }
}

/// Who wins when several players finish in one round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Ties {
    /// The first of them in order.
    #[default]
    First,
    /// The last of them.
    Last,
    /// Nobody.
    Draw,
}

/// How a game ends. It prints as in the field `winner`: `alice`, or `draw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// This player wins.
    Win(Player),
    /// Several finish at once, under [`Ties::Draw`].
    Draw,
    /// One of the [outcomes](crate::Game::outcomes) of rules or a process: its place, and its name.
    Named(usize, &'static str),
}

impl Outcome {
    /// The name in fields.
    pub fn name(self) -> &'static str {
        match self {
            Self::Win(player) => player.name(),
            Self::Draw => "draw",
            Self::Named(_, name) => name,
        }
    }

    /// The place in a list of wins. A draw has none.
    pub fn place(self) -> Option<usize> {
        match self {
            Self::Win(player) => Some(player.index()),
            Self::Draw => None,
            Self::Named(place, _) => Some(place),
        }
    }

    /// The name for people. A player's is a proper name, in any game.
    pub(crate) fn title(self) -> String {
        let player = Player::ALL.iter().find(|player| player.name() == self.name());
        player.map_or_else(|| self.name().into(), Player::to_string)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The players who finish in one round, as a bit for each, with Alice's lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finishers(pub u8);

impl Finishers {
    /// From whether each player in turn has finished.
    #[inline(always)]
    pub fn of(finished: impl DoubleEndedIterator<Item = bool>) -> Self {
        Self(finished.rfold(0, |set, finished| set << 1 | u8::from(finished)))
    }

    pub fn only(player: usize) -> Self {
        Self(1 << player)
    }

    pub fn is_tie(self) -> bool {
        self.0.count_ones() > 1
    }
}
