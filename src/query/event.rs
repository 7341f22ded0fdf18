//! What the solver gives a probability for, and the simulator a count.

use crate::model::Outcome;
use crate::simulate::{Count, Simulation};
use crate::solve::{Quantity, Solution};

/// An event that has a probability: an outcome that is no draw, a tie, or that the game never ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Win(Outcome),
    Tie,
    Never,
}

impl Event {
    /// The events of a game with these outcomes, in the order in which they are listed. Only players tie.
    pub fn all(outcomes: &[Outcome]) -> impl Iterator<Item = Self> + Clone + use<> {
        let tie = matches!(outcomes[0], Outcome::Win(_)).then_some(Self::Tie);
        let wins = Vec::from(outcomes).into_iter().filter(|&outcome| outcome != Outcome::Draw);
        wins.map(Self::Win).chain(tie).chain([Self::Never])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Win(outcome) => outcome.name(),
            Self::Tie => "tie",
            Self::Never => "never",
        }
    }

    pub fn title(self) -> String {
        match self {
            Self::Win(outcome) => outcome.title(),
            Self::Tie => "Tie".into(),
            Self::Never => "Never".into(),
        }
    }

    pub fn probability(self, odds: &Solution) -> Option<&Quantity> {
        match self {
            Self::Win(outcome) => odds.wins.get(outcome.place()?),
            Self::Tie => odds.tie.as_ref(),
            Self::Never => Some(&odds.never),
        }
    }

    pub fn count(self, simulation: &Simulation) -> Option<&Count> {
        match self {
            Self::Win(outcome) => simulation.wins.get(outcome.place()?),
            Self::Tie => simulation.tie.as_ref(),
            Self::Never => None,
        }
    }
}
