//! The questions that can be asked.

use std::str::FromStr;

use strum::{Display, VariantArray};

use super::Input;
use crate::error::{Error, Result};

/// A question that a [`Request`](super::Request) can be put to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Command {
    /// One record of the solver, the simulator and the theorem, with a verdict.
    Compare,
    /// One record of the probabilities from the Markov chain.
    Solve,
    /// One record of the proportions in played games.
    Simulate,
    /// A row for each round of one played game.
    Play,
    /// A row for each round, with the probability that each player wins in it.
    Lengths,
    /// A row for each last position, with its probability.
    Endings,
    /// A row for each value of a quantity, with its probability.
    Distribution,
    /// A row for each position in play, with the probabilities from there.
    Positions,
    /// A row and a column for each state of the chain.
    Matrix,
    /// Rational functions of `p`: one record, or a row for each game of some ranges.
    Formula,
    /// One record of the positions that can occur in the paper's game, or a list of them.
    Reach,
    /// A row for each game of some ranges.
    Table,
    /// A row for each statement that was tested.
    Verify,
    /// A row for each root of an equation.
    Root,
    /// A row for each sequence, with what is conjectured about it.
    Guess,
    /// A figure, which [`plot`](crate::study::plot) draws.
    #[strum(to_string = "plot {0}")]
    Plot(Plot),
    /// The chain for another tool, which [`Game::export`](crate::Game::export) gives.
    Export,
}

/// A kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Plot {
    /// Curves over one option that varies, or a heat map over two.
    Odds,
    /// The distribution of the game's length, split by the winner.
    Lengths,
    /// The simulated estimate closing in on the exact value.
    Convergence,
    /// The probability of each last position.
    Endings,
    /// The probability of each value of a quantity.
    Distribution,
    /// A value from each position, as a heat map.
    Positions,
    /// The state diagram of a small game.
    Chain,
    /// The grid of reachable and winning positions in the paper's game.
    Reach,
}

impl Command {
    /// Every command whose answer is a table.
    pub const ALL: &[Self] = &[
        Self::Compare,
        Self::Solve,
        Self::Simulate,
        Self::Play,
        Self::Lengths,
        Self::Endings,
        Self::Distribution,
        Self::Positions,
        Self::Matrix,
        Self::Formula,
        Self::Reach,
        Self::Table,
        Self::Verify,
        Self::Root,
        Self::Guess,
    ];

    /// Whether its parameters take lists and ranges.
    pub(crate) fn takes_ranges(self) -> bool {
        use Command::{Formula, Guess, Root, Table, Verify};
        matches!(self, Table | Verify | Formula | Root | Guess | Self::Plot(Plot::Odds))
    }
}

impl Plot {
    /// Every kind.
    pub const ALL: &[Self] = Self::VARIANTS;
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Input::Text(text.into()).choice(Self::ALL)
    }
}

impl FromStr for Plot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Input::Text(text.into())
            .choice(Self::ALL)
            .map_err(|error| error.within("the kind of figure"))
    }
}
