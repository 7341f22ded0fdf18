//! The library against values that other programs computed. data/README.md gives their sources.

use std::collections::HashMap;

use chipgame::results::{Estimate, Quantity};
use chipgame::{Coins, Fraction, Game, Goal, SimulateOptions, SolveOptions};
use sha2::{Digest, Sha256};

type Row = HashMap<String, String>;

fn rows(name: &str) -> Vec<(Game, Row)> {
    let path = format!("{}/data/reference/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let rows = csv::Reader::from_path(path).unwrap().into_deserialize().map(|row| {
        let row: Row = row.unwrap();
        let [a, b, m, n] = ["a", "b", "m", "n"].map(|name| row[name].parse().unwrap());
        let has = |column: &str, value: &str| row.get(column).is_some_and(|found| found == value);
        let game = Game::builder(a, b, m, n)
            .bias(row["p"].parse().unwrap())
            .coins(if has("coins", "independent") { Coins::Independent } else { Coins::Shared })
            .goal(if has("goal", "at-least") { Goal::AtLeast } else { Goal::Multiple });
        (game.build().unwrap(), row)
    });
    let rows: Vec<_> = rows.collect();
    assert!(rows.len() >= 4, "{name} has lost its rows");
    rows
}

/// Alice's probability, Bob's, and the mean length.
fn solved(game: &Game, options: SolveOptions) -> [Quantity; 3] {
    let solution = game.solve(&options).unwrap();
    [solution.wins[0].clone(), solution.wins[1].clone(), solution.rounds.unwrap()]
}

fn exactly(game: &Game) -> [Fraction; 3] {
    solved(game, SolveOptions::default().exact()).map(|quantity| quantity.exact.unwrap())
}

fn bounded(game: &Game) -> [Estimate; 3] {
    solved(game, SolveOptions::default().float()).map(|quantity| quantity.bounds)
}

fn double(text: &str) -> f64 {
    text.parse::<Fraction>().unwrap().to_f64()
}

#[test]
fn fractions_of_all_four_rule_sets() {
    for (game, row) in rows("exact-values") {
        let (fractions, bounds) = (exactly(&game), bounded(&game));
        for ((name, fraction), bounds) in
            ["alice", "bob", "rounds"].into_iter().zip(fractions).zip(bounds)
        {
            assert_eq!(fraction.to_string(), row[name], "{name} of {game}");
            assert!(bounds.contains(double(&row[name])), "{name} of {game}");
        }
    }
}

#[test]
fn played_games_fit_the_fractions() {
    let options = SimulateOptions::default().seed(3).confidence(0.99999);
    for (game, row) in rows("exact-values") {
        let played = game.simulate(&options).unwrap();
        assert!(played.wins[0].share.contains(double(&row["alice"])), "{game}");
        assert!(
            (played.mean_rounds().unwrap() / double(&row["rounds"]) - 1.0).abs() < 0.005,
            "{game}"
        );
    }
}

#[test]
fn published_values() {
    for (game, row) in rows("published-values") {
        let [alice, bob, _] = exactly(&game);
        let found = if row["quantity"] == "alice" { alice } else { bob };
        let published = &row["value"];
        if published.contains('.') {
            // The decimal is truncated, so any further digits keep the value below this.
            let above = format!("{published}9999999999").parse().unwrap();
            assert!(published.parse::<Fraction>().unwrap() <= found && found < above, "{game}");
        } else {
            assert_eq!(&found.to_string(), published, "{game}");
        }
    }
}

#[test]
fn large_games_have_narrow_bounds_around_the_known_digits() {
    for (game, row) in rows("large-games") {
        let ([alice, _, rounds], mean) = (bounded(&game), double(&row["rounds"]));
        let known = double(&row["alice"]);
        assert!(alice.lower - 1e-11 <= known && known <= alice.upper + 1e-11, "{game}: {alice:?}");
        assert!(alice.width() <= (2e-15 * mean).max(1e-12), "{game}: {alice:?}");
        assert!((rounds.value / mean - 1.0).abs() < 1e-9, "{game}: {rounds:?}");
        // The known digits are coarser than those bounds. Only wide ones show what was left undecided.
        let wide =
            game.solve(&SolveOptions::default().float().tolerance(1e-2)).unwrap().wins[0].bounds;
        assert!(wide.lower - 1e-11 <= known && known <= wide.upper + 1e-11, "{game}: {wide:?}");
    }
}

#[test]
fn large_fractions_have_the_known_checksums_and_lie_within_the_bounds() {
    for (game, row) in rows("large-fractions") {
        let [alice, _, rounds] = exactly(&game);
        let [float, _, float_rounds] = solved(&game, SolveOptions::default().float());
        assert_eq!(alice.denominator().len().to_string(), row["digits"]);
        assert_eq!(format!("{:x}", Sha256::digest(alice.to_string())), row["sha256"]);
        // Bounds from the same fractions, or very wide ones, would hold them for nothing.
        assert!(float.exact.is_none() && float.bounds.width() <= 2e-12, "{game}");
        assert!(float.bounds.contains(alice.to_f64()), "{game}");
        assert!(float_rounds.bounds.contains(rounds.to_f64()), "{game}");
    }
}

/// With a + b = m = n the game is the gambler's ruin from 1, whose mean length is n.
#[test]
fn the_gamblers_ruin_takes_n_rounds() {
    for n in [1009, 100_003, 1_000_003] {
        let rounds = bounded(&Game::new(1, n - 1, n, n).unwrap())[2];
        assert!(rounds.contains(n as f64) && rounds.width() < 1e-14 * n as f64, "{rounds:?}");
    }
    assert_eq!(exactly(&Game::new(1, 2002, 2003, 2003).unwrap())[2].to_string(), "2003");
}

/// Papers quote seeds, so these counts may never change. They come from the separate program in
/// tests/consumers/test_seeds.py, which follows docs/simulation.md.
#[test]
fn seeds_keep_their_counts() {
    for (game, row) in rows("seeded-counts") {
        let options = SimulateOptions::default().seed(row["seed"].parse().unwrap());
        let played = game.simulate(&options.games(row["games"].parse().unwrap())).unwrap();
        assert_eq!(played.wins[0].games.to_string(), row["alice_wins"], "{game}");
        assert_eq!(played.total_rounds.to_string(), row["total_rounds"], "{game}");
    }
}
