//! The order in which a sweep takes the positions. Any order is right; one with a small cut is fast.

use crate::arithmetic::gcd;
use crate::chain::{Chain, Target};
use crate::game::{Coins, Game, Goal, Position};

pub struct Order {
    /// The chain's states, in order.
    pub states: Vec<u32>,
    /// Whether a move leads to each state from a later one, or from itself.
    pub in_cut: Vec<bool>,
    pub cut: usize,
    /// The most places by which a move goes back.
    pub span: usize,
}

impl Order {
    /// The search's own order, or one player's if that halves the cut. With a coin each the search
    /// soon meets itself all over the grid, whereas one player's chips wrap round at one seam.
    pub fn best(game: &Game, chain: &Chain) -> Self {
        let states = || (0..chain.len() as u32).collect::<Vec<_>>();
        let searched = Self::of(chain, states());
        if game.coins() == Coins::Shared || game.goal() != Goal::Multiple {
            return searched;
        }
        let [along_x, along_y] = [game.m(), game.n()].map(|target| short_steps(game, target));
        let by = |key: &dyn Fn(Position) -> (u64, u64)| {
            let mut states = states();
            states.sort_by_cached_key(|&state| key(chain.positions[state as usize]));
            Self::of(chain, states)
        };
        let by_alice = by(&|(x, y)| (along_x(x), along_y(y)));
        let by_bob = by(&|(x, y)| (along_y(y), along_x(x)));
        let seamed = std::cmp::min_by_key(by_alice, by_bob, |order| order.cut);
        if 2 * seamed.cut <= searched.cut { seamed } else { searched }
    }

    fn of(chain: &Chain, states: Vec<u32>) -> Self {
        let mut place = vec![0; states.len()];
        (0u32..).zip(&states).for_each(|(k, &state)| place[state as usize] = k);
        let (mut in_cut, mut span) = (vec![false; states.len()], 0);
        for state in 0..states.len() {
            for (step, target) in chain.moves.iter().zip(chain.targets(state)) {
                if let Target::State(next) = target
                    && place[next] <= place[state]
                    && step.alice + step.bob > 0
                {
                    in_cut[next] = true;
                    span = span.max((place[state] - place[next]) as usize);
                }
            }
        }
        Self { states, cut: in_cut.iter().filter(|&&in_cut| in_cut).count(), in_cut, span }
    }
}

/// Multiplies chips, modulo `target`, by the factor that makes both amounts the shortest steps up.
fn short_steps(game: &Game, target: u64) -> impl Fn(u32) -> u64 {
    let (a, b) = (game.a(), game.b());
    let longest = |factor: &u64| match (a * factor % target, b * factor % target) {
        (0, _) | (_, 0) => target,
        (first, second) => first.max(second),
    };
    let factor = (1..target / gcd(gcd(a, b), target)).min_by_key(longest).unwrap_or(1);
    move |chips| u64::from(chips) * factor % target
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_a_coin_each_the_cut_is_a_seam() {
        // Only a wrap past 101 goes back, and it lands on 1 to 4. Times 52, 37 and 70 are 5 and 4.
        for (a, b) in [(2, 5), (37, 70)] {
            let game = Game::builder(a, b, 101, 101).coins(Coins::Independent).build().unwrap();
            let chain = Chain::explore(&game, &[], |position| position, |_, _| true).unwrap();
            assert!(Order::best(&game, &chain).cut <= 4 * 100, "{game}");
        }
    }
}
