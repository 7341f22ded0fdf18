//! The kernels, on one thread. Compare the rows of one run; times from two runs differ by noise.

use std::process::{Command, Stdio};

use chipgame::theory::{Statement, VerifyOptions, verify};
use chipgame::{Coins, Context, Game, Goal, SimulateOptions, SolveOptions};
use divan::Bencher;
use divan::counter::ItemsCount;

fn main() {
    // Work that is begun inside a pool stays on that pool's threads.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(divan::main);
}

/// A game written as its four numbers, and then any bias and rules.
fn game(text: &str) -> Game {
    let words: Vec<_> = text.split(' ').collect();
    let [a, b, m, n] = [0, 1, 2, 3].map(|k| words[k].parse().unwrap());
    let with = |game: chipgame::GameBuilder, word: &&str| match *word {
        "independent" => game.coins(Coins::Independent),
        "at-least" => game.goal(Goal::AtLeast),
        p => game.bias(p.parse().unwrap()),
    };
    words[4..].iter().fold(Game::builder(a, b, m, n), with).build().unwrap()
}

/// The items are rounds.
#[divan::bench(sample_count = 10, args = [
    "2 5 11 11", "2 5 101 101", "2 5 101 101 1/3", "2 5 40009 101",
    "2 5 101 101 independent", "2 5 101 101 at-least", "2 5 101 101 independent at-least",
])]
fn play(bencher: Bencher, text: &str) {
    let (game, options) = (game(text), SimulateOptions::default().seed(1));
    let rounds = game.simulate(&options).unwrap().total_rounds as u64;
    bencher.counter(ItemsCount::new(rounds)).bench(|| game.simulate(&options).unwrap());
}

#[divan::bench(sample_count = 5, args = [
    "2 5 2003 2003", "2 5 100003 100003", "31415 77777 100003 100003", "2 5 1000003 1000003",
    "1 100002 100003 100003", "2 49999 100002 100002", "2 5 100000 100000 1e-20",
    "2 5 100003 100003 independent", "2 5 100003 100003 at-least",
    "2 5 100003 100003 independent at-least",
])]
fn bounds(text: &str) -> chipgame::Solution {
    game(text).solve(&SolveOptions::default().float()).unwrap()
}

#[divan::bench(sample_count = 3, args = [
    "2 5 53 53", "2 5 211 211", "2 5 101 103", "2 5 503 503", "2 5 101 101 1/3", "2 5 31 31 independent",
    "1 2 2000 2000 at-least", "1 2 2000 2000 independent at-least", "0 1 2000 2000 independent at-least",
])]
fn fractions(text: &str) -> chipgame::Solution {
    game(text).solve(&SolveOptions::default().exact()).unwrap()
}

#[divan::bench(sample_count = 3, args = ["2 5 19 19", "2 5 19 19 independent"])]
fn formulas(text: &str) -> chipgame::results::Formulas {
    game(text).formulas(&SolveOptions::default()).unwrap()
}

#[divan::bench_group(sample_count = 1)]
mod theorem_1_1_up_to_150 {
    use super::*;

    #[divan::bench]
    fn by_verify() {
        let verdicts = verify(&[Statement::Theorem11], &VerifyOptions::up_to(150)).unwrap();
        assert_eq!(verdicts[0].counterexamples, 0);
    }

    #[divan::bench]
    fn by_a_plain_search_of_each_game() {
        for n in 3..=150 {
            for (a, b) in (2..n).flat_map(|b| (1..b).map(move |a| (a, b))) {
                let game = Game::new(a, b, n, n).unwrap();
                divan::black_box(game.reach(&Context::default()).unwrap().all_reachable());
            }
        }
    }
}

/// The whole program, with as many threads as the argument says.
#[divan::bench(sample_count = 1, args = ["1", "2"])]
fn table_of_all_161700_games_up_to_100(threads: &str) {
    let mut table = Command::new(env!("CARGO_BIN_EXE_chipgame"));
    table
        .args(["table", "-n", "3..100", "--threads", threads])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    assert!(table.status().unwrap().success());
}
