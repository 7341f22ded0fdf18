//! The odds of a coin game, as a view of those of its model.

use super::method::Method;
use super::odds::Odds;
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;

/// The odds as fractions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fractions {
    /// The chance that Alice wins.
    pub alice: Fraction,
    /// The chance that Bob wins.
    pub bob: Fraction,
    /// The mean length in rounds.
    pub rounds: Fraction,
}

/// The odds of a game, with proven bounds that include rounding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The chance that Alice wins.
    pub alice: Estimate,
    /// The chance that Bob wins.
    pub bob: Estimate,
    /// The mean length in rounds. It is missing where the time limit came first, and where a few
    /// games last so long that no method can follow them.
    pub rounds: Option<Estimate>,
    /// The fractions, if the method was [`Method::Exact`].
    pub exact: Option<Fractions>,
    /// The method that gave the answer.
    pub method: Method,
    /// Whether the time limit cost something: the fractions, the mean, or narrow bounds.
    pub timed_out: bool,
}

impl Solution {
    /// The view of a coin game's odds.
    pub(crate) fn of(odds: Odds) -> Self {
        let Odds { wins, rounds, method, timed_out, .. } = odds;
        let [alice, bob] = wins.try_into().expect("a coin game has two players");
        let (mean, exact_mean) = rounds.map(|rounds| (rounds.bounds, rounds.exact)).unzip();
        let exact = alice.exact.zip(bob.exact).zip(exact_mean.flatten());
        let exact = exact.map(|((alice, bob), rounds)| Fractions { alice, bob, rounds });
        Self { alice: alice.bounds, bob: bob.bounds, rounds: mean, exact, method, timed_out }
    }
}
