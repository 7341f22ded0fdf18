//! The coin games, by their few numbers. What they mean is said by the model that each becomes.

use std::fmt;

use super::Bias;
use crate::error::{Error, Result};
use crate::number::arithmetic::gcd;

/// The largest target or amount. The sum of two fits a 31-bit lane.
pub(crate) const MAX_TARGET: u64 = 1_000_000_000;

/// Who tosses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Coins {
    /// One coin: Bob collects the amount that Alice does not.
    #[default]
    Shared,
    /// A coin each, both giving `a` with probability `p`.
    Independent,
}

/// What wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// Holding a multiple of the target after a round. Needs `0 < a < b < min(m, n)`.
    #[default]
    Multiple,
    /// Holding the target or more. Needs `0 <= a < b` and targets of 1 or more.
    AtLeast,
}

/// A game that is valid and certain to end.
///
/// In each round a toss gives Alice `a` or `b` chips, and then Bob collects too. Alice's target
/// is `m` and Bob's is `n`, each at most 10^9. Alice is checked first, so she takes ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CoinGame {
    /// The smaller amount, and the larger.
    pub a: u64,
    pub b: u64,
    /// Alice's target, and Bob's.
    pub m: u64,
    pub n: u64,
    /// The probability that a toss gives Alice `a`.
    pub p: Bias,
    pub coins: Coins,
    pub goal: Goal,
}

/// A coin game that has yet to be validated. The defaults are the paper's rules and a fair coin.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct GameBuilder(CoinGame);

impl GameBuilder {
    /// Sets the probability of the amount `a`.
    pub fn bias(self, p: Bias) -> Self {
        Self(CoinGame { p, ..self.0 })
    }

    /// Sets who tosses.
    pub fn coins(self, coins: Coins) -> Self {
        Self(CoinGame { coins, ..self.0 })
    }

    /// Sets what wins.
    pub fn goal(self, goal: Goal) -> Self {
        Self(CoinGame { goal, ..self.0 })
    }

    /// The game, or the reason why these numbers make none.
    pub(crate) fn coin_game(self) -> Result<CoinGame> {
        let CoinGame { a, b, m, n, p, coins, goal } = self.0;
        for (option, value) in [("`n`", n), ("`m`", m), ("`b`", b)] {
            if !(1..=MAX_TARGET).contains(&value) {
                let refuse = if value == 0 { Error::no_game } else { Error::invalid };
                return Err(refuse(format!("{option} must be from 1 to 10^9, and it is {value}")));
            }
        }
        let (nearer, target) = if n <= m { ("`n`", n) } else { ("`m`", m) };
        Err(Error::no_game(if a >= b {
            format!("`a` ({a}) must be less than `b` ({b}); give the smaller amount as `a`")
        } else if goal == Goal::Multiple && a == 0 {
            "`a` must be at least 1; an amount of 0 needs `goal=at-least`".into()
        } else if goal == Goal::Multiple && b >= target {
            format!("`b` ({b}) must be less than {nearer} ({target}); lower `b` or raise {nearer}")
        } else if a == 0 && coins == Coins::Independent && p.weights()[1] == 0 {
            return Err(Error::unsolvable(
                "this game never ends: with `p=1` both players always collect `a`, which is 0; \
                 lower `p` or raise `a`",
            ));
        } else {
            return Ok(self.0);
        }))
    }
}

impl CoinGame {
    /// The paper's game: one fair coin, and a win on a multiple of the target.
    pub fn new(a: u64, b: u64, m: u64, n: u64) -> Result<Self> {
        Self::builder(a, b, m, n).coin_game()
    }

    /// Begins a game with another coin or other rules.
    pub fn builder(a: u64, b: u64, m: u64, n: u64) -> GameBuilder {
        let (p, coins, goal) = Default::default();
        GameBuilder(Self { a, b, m, n, p, coins, goal })
    }

    pub(crate) fn numbers(&self) -> [u64; 4] {
        [self.a, self.b, self.m, self.n]
    }

    pub(crate) fn has_paper_rules(&self) -> bool {
        (self.coins, self.goal) == (Coins::Shared, Goal::Multiple)
    }

    pub(crate) fn with_fair_coin(&self) -> Self {
        Self { p: Bias::FAIR, ..*self }
    }

    /// The same game with its four numbers divided by their greatest common divisor.
    pub(crate) fn reduced(&self) -> Self {
        let divisor = self.numbers().into_iter().fold(0, gcd);
        let [a, b, m, n] = self.numbers().map(|number| number / divisor);
        Self { a, b, m, n, ..*self }
    }
}

impl fmt::Display for CoinGame {
    /// As `(a,b,m,n) = (2,5,11,11)`, with whatever differs from the paper's fair game.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(a,b,m,n) = ({},{},{},{})", self.a, self.b, self.m, self.n)?;
        if self.p != Bias::FAIR {
            write!(f, ", p = {}", self.p)?;
        }
        if !self.has_paper_rules() {
            write!(f, ", {}, {}", self.coins, self.goal)?;
        }
        Ok(())
    }
}
