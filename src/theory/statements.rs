//! The statements of "Probabilistic chip-collecting games with modulo winning conditions"
//! (arXiv 2201.10506), as arithmetic on a, b, m and n. Nothing here searches.

use std::fmt;

use strum::{Display, IntoStaticStr, VariantArray};

use super::survey::Survey;
use crate::model::CoinGame;
use crate::number::arithmetic::gcd;

/// One of the paper's statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Statement {
    /// For m = n: all but (a,a) and (b,b) is reachable if and only if a != 2b and 2a != b modulo
    /// n, and b^2 - a^2 is coprime to n.
    #[strum(serialize = "theorem-1.1")]
    Theorem11,
    /// For m = n: (a,a) and (b,b) are unreachable.
    Diagonal,
    /// For m dividing n: if Bob cannot win, then m divides b^2 - a^2.
    #[strum(serialize = "conjecture-1.2")]
    Conjecture12,
    /// For gcd(a,b,m,n) = 1: Bob cannot win if and only if m divides both b^2 - a^2 and
    /// gcd(a,b) gcd(m,n).
    #[strum(serialize = "theorem-1.3")]
    Theorem13,
    /// Theorem 1.3 applied to the game divided by gcd(a,b,m,n).
    Corollary,
    /// Theorem 1.3's test applied to any game as it stands. This is false.
    CorollaryAsPrinted,
}

/// One condition of a theorem, which can be shown with a game's numbers filled in.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Differ { names: [&'static str; 2], values: [u64; 2], n: u64 },
    Coprime { value: u64, n: u64 },
    Divides { m: u64, name: &'static str, value: u64 },
}

impl Condition {
    pub fn holds(self) -> bool {
        match self {
            Self::Differ { values: [left, right], n, .. } => left % n != right % n,
            Self::Coprime { value, n } => gcd(value, n) == 1,
            Self::Divides { m, value, .. } => value.is_multiple_of(m),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Differ { names: [left, right], values: [x, y], n } => {
                write!(f, "{left} = {x} and {right} = {y} differ modulo n = {n}")
            }
            Self::Coprime { value, n } => write!(f, "b^2 - a^2 = {value} is coprime to n = {n}"),
            Self::Divides { m, name, value } => write!(f, "m = {m} divides {name} = {value}"),
        }
    }
}

/// Theorem 1.1's conditions.
pub fn conditions_for_all_reachable(game: &CoinGame) -> [Condition; 3] {
    let [a, b, _, n] = game.numbers();
    [
        Condition::Differ { names: ["a", "2b"], values: [a, 2 * b], n },
        Condition::Differ { names: ["2a", "b"], values: [2 * a, b], n },
        Condition::Coprime { value: b * b - a * a, n },
    ]
}

/// Theorem 1.3's conditions. The first is also the conclusion of Conjecture 1.2.
pub fn conditions_for_bob_to_lose(game: &CoinGame) -> [Condition; 2] {
    let [a, b, m, n] = game.numbers();
    [
        Condition::Divides { m, name: "b^2 - a^2", value: b * b - a * a },
        Condition::Divides { m, name: "gcd(a,b) gcd(m,n)", value: gcd(a, b) * gcd(m, n) },
    ]
}

impl Statement {
    /// Every statement, in the paper's order. All but the last are true.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name on the command line, such as `theorem-1.1`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the game meets its hypotheses. All need the paper's rules and `0 < p < 1`.
    pub(crate) fn applies_to(self, game: &CoinGame) -> bool {
        let hypothesis = match self {
            Self::Theorem11 | Self::Diagonal => game.m == game.n,
            Self::Conjecture12 => game.n.is_multiple_of(game.m),
            Self::Theorem13 => game.numbers().into_iter().fold(0, gcd) == 1,
            Self::Corollary | Self::CorollaryAsPrinted => true,
        };
        hypothesis && game.has_paper_rules() && !game.p.is_certain()
    }

    /// Whether it says that all but (a,a) and (b,b) is reachable; `None` if it is silent.
    pub(crate) fn says_all_reachable(self, game: &CoinGame) -> Option<bool> {
        let speaks = self == Self::Theorem11 && self.applies_to(game);
        speaks.then(|| conditions_for_all_reachable(game).into_iter().all(Condition::holds))
    }

    /// Whether it says that Bob can win; `None` if it is silent.
    pub(crate) fn says_bob_can_win(self, game: &CoinGame) -> Option<bool> {
        let may_win =
            |game: &_| !conditions_for_bob_to_lose(game).into_iter().all(Condition::holds);
        match self {
            _ if !self.applies_to(game) => None,
            Self::Theorem11 | Self::Diagonal => None,
            Self::Conjecture12 => (!conditions_for_bob_to_lose(game)[0].holds()).then_some(true),
            Self::Theorem13 | Self::CorollaryAsPrinted => Some(may_win(game)),
            Self::Corollary => Some(may_win(&game.reduced())),
        }
    }

    /// Whether a search of a game, to which the statement applies, contradicts it. Where m and n
    /// differ, no statement speaks of more than Bob's wins, so nothing else need have been found.
    pub(super) fn is_refuted_by(self, game: &CoinGame, found: &Survey) -> bool {
        match self {
            Self::Theorem11 => self.says_all_reachable(game) == Some(!found.all_reachable),
            Self::Diagonal => found.reaches_diagonal,
            _ => self.says_bob_can_win(game) == Some(!found.bob_can_win),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_statement_can_be_refuted() {
        let game = CoinGame::new(2, 5, 11, 11).unwrap();
        let truth = game.survey(&crate::Context::default()).unwrap();
        let lie =
            Survey { all_reachable: false, bob_can_win: false, reaches_diagonal: true, ..truth };
        for statement in Statement::ALL {
            assert!(statement.applies_to(&game) && !statement.is_refuted_by(&game, &truth));
            assert!(statement.is_refuted_by(&game, &lie), "{statement}");
        }
    }
}
