//! Games that are one chain under different names, of which a table solves just one.
//!
//! Where the goal is a multiple, dividing a, b, m and n by their gcd changes nothing. For m = n
//! and a unit u, neither does multiplying everyone's chips by u modulo n: the amounts become ua
//! and ub. If that reverses their order, the coin's sides change places, so p becomes 1 - p. The
//! players, the rounds and the ties all stay as they were. The member that is solved depends on
//! the class alone, so a row does not depend on its neighbours, the shard or the threads.

use std::sync::{Arc, Mutex, OnceLock};

use num_modular::ModularUnaryOps;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::model::{Bias, CoinGame, Goal};
use crate::number::arithmetic::gcd;
use crate::number::fraction;
use crate::solve::Solution;
use crate::table::Effort;

/// An amount that shares more than this with n has too many units to try for each row.
const MOST_UNITS_TRIED: u64 = 4096;
/// All is forgotten when the solutions that are kept come to about this many bytes.
const MOST_BYTES: usize = 200_000_000;
const BYTES_A_SOLUTION: usize = 1000;

/// The member of the game's class that stands for all of them.
pub fn representative(game: CoinGame) -> CoinGame {
    if game.goal != Goal::Multiple {
        return game;
    }
    let game = game.reduced();
    let [a, b, m, n] = game.numbers();
    let [heads, tails] = game.p.weights();
    // The least that a unit can make of an amount is the amount's gcd with n.
    let least = gcd(a, n).min(gcd(b, n));
    if m != n || least > MOST_UNITS_TRIED {
        return game;
    }
    let sides = [(a, b, heads), (b, a, tails)].into_iter().filter(|side| gcd(side.0, n) == least);
    let images = sides.flat_map(|(first, second, weight)| {
        let inverse = (first / least).invm(&(n / least)).expect("their gcd was divided out");
        let units = (0..least).map(move |k| inverse + k * (n / least));
        units.filter(|&unit| least == 1 || gcd(unit, n) == 1).map(move |u| (u * second % n, weight))
    });
    let (second, weight) = images.min().expect("a unit modulo a divisor of n lifts to n");
    let turned = || Bias::new(tails, heads + tails).expect("1 - p is a probability too");
    let p = if weight == heads { game.p } else { turned() };
    let member = CoinGame::builder(least, second, n, n).bias(p).coins(game.coins);
    member.coin_game().expect("the other amount's gcd with n is no less, so its image is greater")
}

pub type Solved = Result<Option<Arc<Solution>>>;

/// The solutions of the classes that were met lately.
#[derive(Default)]
pub struct Solutions(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    solutions: FxHashMap<(CoinGame, Option<u8>), Arc<OnceLock<Solved>>>,
    bytes: usize,
}

impl Solutions {
    /// Calls `solve`, unless it was done with this effort. If another thread is at it, this waits.
    pub fn get(&self, game: CoinGame, how: Option<Effort>, solve: impl Fn() -> Solved) -> Solved {
        let kept = || self.0.lock().expect("no one panics while holding the solutions");
        let slot = kept().solutions.entry((game, how.map(|x| x as u8))).or_default().clone();
        let solve_and_weigh = || {
            let solved = solve();
            let fractions = solved.iter().flatten().flat_map(|solution| &solution.wins[0].exact);
            // Each player's probability and the mean have two parts of about this length.
            let bytes: usize = fractions.map(|probability| fraction::bits(&probability.0)).sum();
            let mut kept = kept();
            kept.bytes += BYTES_A_SOLUTION + bytes;
            if kept.bytes > MOST_BYTES {
                *kept = Kept::default();
            }
            solved
        };
        slot.get_or_init(solve_and_weigh).clone()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::model::Model;
    use crate::solve::SolveOptions;
    use crate::testing::small_games;

    #[test]
    fn a_representative_has_the_same_fractions_and_stands_for_itself() {
        let mut moved = 0;
        for game in small_games(13, &["1/3", "0"]).filter(|game| game.m % game.n == 0) {
            let member = representative(game);
            assert_eq!(representative(member), member, "{game}");
            if member != game {
                let [one, other] =
                    [game, member].map(|g| Model::from(g).solve(&SolveOptions::default().exact()));
                assert_eq!(one.unwrap(), other.unwrap(), "{game} as {member}");
                moved += 1;
            }
        }
        assert!(moved > 500);
    }

    #[test]
    fn the_games_of_a_prime_are_few_classes() {
        let amounts = (1..503).flat_map(|a| (a + 1..503).map(move |b| (a, b)));
        let members = amounts.map(|(a, b)| representative(CoinGame::new(a, b, 503, 503).unwrap()));
        assert_eq!(members.collect::<HashSet<_>>().len(), 251);
    }
}
