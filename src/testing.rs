//! Games for the unit tests to run on.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Coins, Game, Goal};

const RULES: [(Coins, Goal); 4] = [
    (Coins::Shared, Goal::Multiple),
    (Coins::Independent, Goal::Multiple),
    (Coins::Shared, Goal::AtLeast),
    (Coins::Independent, Goal::AtLeast),
];

pub fn game([a, b, m, n]: [u64; 4], p: &str, (coins, goal): (Coins, Goal)) -> Option<Game> {
    Game::builder(a, b, m, n).bias(p.parse().unwrap()).coins(coins).goal(goal).build().ok()
}

/// Every game of every rule set with numbers up to `most`, for each bias.
pub fn small_games(most: u64, biases: &[&str]) -> impl Iterator<Item = Game> + use<> {
    let mut games = Vec::new();
    for (m, n) in (1..=most).flat_map(|m| (1..=most).map(move |n| (m, n))) {
        for (a, b) in (1..=most).flat_map(|b| (0..b).map(move |a| (a, b))) {
            for p in biases {
                games.extend(RULES.iter().filter_map(|&rules| game([a, b, m, n], p, rules)));
            }
        }
    }
    games.into_iter()
}

/// Endless seeded games of every rule set, with targets up to `most`. Half have m = n.
pub fn random_games(seed: u64, most: u64, biases: &[&str]) -> impl Iterator<Item = Game> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let attempts = std::iter::repeat_with(move || {
        let n = random.random_range(3..=most);
        let m = if random.random() { n } else { random.random_range(3..=most) };
        let largest = if random.random() { 8 } else { n };
        let b = random.random_range(1..largest);
        let p = biases[random.random_range(0..biases.len())];
        game([random.random_range(0..b), b, m, n], p, RULES[random.random_range(0..4)])
    });
    attempts.flatten()
}
