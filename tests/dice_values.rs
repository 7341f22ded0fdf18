//! Games with dice against values that other programs computed. data/README.md gives their sources.

use std::collections::HashMap;

use chipgame::results::Quantity;
use chipgame::study::Request;
use chipgame::{Fraction, Game, Method, SimulateOptions, Solution, SolveOptions};

type Row = HashMap<String, String>;

fn rows(name: &str) -> Vec<(Game, Row)> {
    let path = format!("{}/data/reference/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let rows = csv::Reader::from_path(path).unwrap().into_deserialize().map(|row| {
        let row: Row = row.unwrap();
        (model(&row["options"]), row)
    });
    let rows: Vec<_> = rows.collect();
    assert!(rows.len() >= 5, "{name} has lost its rows");
    rows
}

fn model(options: &str) -> Game {
    let words = shlex::split(options).unwrap();
    let request = words.chunks(2).fold(Request::new(), |request, pair| {
        match pair[0].trim_start_matches('-') {
            "steps" => request.add("steps", &pair[1]).unwrap(),
            name => request.set(name, &pair[1]).unwrap(),
        }
    });
    request.game().unwrap()
}

fn everything() -> SolveOptions {
    SolveOptions::default().with_tie().with_variance()
}

fn named<'a>(model: &Game, odds: &'a Solution) -> Vec<(&'static str, &'a Quantity)> {
    let others =
        [("tie", &odds.tie), ("rounds", &odds.rounds), ("rounds_variance", &odds.variance)];
    let wins = model.outcomes().into_iter().map(|outcome| outcome.name()).zip(&odds.wins);
    wins.chain(others.map(|(name, quantity)| (name, quantity.as_ref().unwrap()))).collect()
}

fn double(text: &str) -> f64 {
    text.parse::<Fraction>().unwrap().to_f64()
}

#[test]
fn fractions_and_bounds_of_games_with_dice() {
    for (model, row) in rows("dice-values") {
        for (name, quantity) in named(&model, &model.solve(&everything()).unwrap()) {
            assert_eq!(
                quantity.exact.as_ref().unwrap().to_string(),
                row[name],
                "{name} of {model}"
            );
        }
        for options in [
            everything().float(),
            everything().method(Method::Eliminate),
            everything().method(Method::Iterate),
        ] {
            for (name, Quantity { bounds, .. }) in named(&model, &model.solve(&options).unwrap()) {
                let width = if name.starts_with("rounds") { 1e-8 * bounds.value } else { 1e-12 };
                assert!(
                    bounds.contains(double(&row[name])) && bounds.width() <= width,
                    "{name} of {model}: {bounds:?}"
                );
            }
        }
    }
}

#[test]
fn played_games_with_dice_fit_the_fractions() {
    let options = SimulateOptions::default().games(200_000).seed(3).confidence(0.99999);
    for (model, row) in rows("dice-values") {
        let played = model.simulate(&options).unwrap();
        for (player, count) in model.outcomes().iter().zip(&played.wins) {
            assert!(count.share.contains(double(&row[player.name()])), "{player} in {model}");
        }
    }
}

#[test]
fn endless_games_hold_the_known_digits() {
    for (model, row) in rows("endless-values") {
        let odds = model.solve(&SolveOptions::default()).unwrap();
        let width = if row["note"] == "the mean is infinite" { 1e-6 } else { 1e-12 };
        for (name, Quantity { bounds, .. }) in [("bob", &odds.wins[1]), ("never", &odds.never)] {
            // The values are rounded to 12 places.
            let known = if row[name].is_empty() { bounds.value } else { double(&row[name]) };
            assert!(
                bounds.lower - 5e-13 <= known && known <= bounds.upper + 5e-13,
                "{name} of {model}: {bounds:?}"
            );
            assert!(bounds.width() <= width, "{name} of {model}: {bounds:?}");
        }
        assert_eq!(odds.rounds_infinite, !row["note"].is_empty(), "{model}");
        assert_eq!(odds.rounds.is_none(), odds.rounds_infinite, "{model}");
    }
}

#[test]
fn a_coin_game_is_the_same_however_it_is_spelled() {
    for (coin, spelled) in [
        ("-a 2 -b 5 -n 100003 -p 1/3", "--moves '(5,2)@2 (2,5)' --goal multiple -n 100003"),
        ("-a 2 -b 5 -n 31 --coins independent", "--steps 2,5 --goal multiple -n 31"),
        (
            "-a 0 -b 1 -m 3 -n 4 --coins independent --goal at-least",
            "--moves '(0,0) (0,1) (1,0) (1,1)' --goal at-least --targets 3,4",
        ),
    ] {
        assert!(model(coin).to_string().starts_with("(a,b,m,n)"));
        assert_eq!(model(coin), model(spelled));
    }
}

#[test]
fn variances_and_endings_have_their_closed_forms() {
    let variance =
        |game: &str, options: SolveOptions| model(game).solve(&options).unwrap().variance.unwrap();
    assert_eq!(
        variance("-a 0 -b 1 -n 4 --goal at-least", everything()).exact,
        Some("263/256".parse().unwrap())
    );
    for n in [11u64, 2003, 100_003] {
        let (game, known) = (format!("-a 1 -b {} -n {n}", n - 1), n * (n - 1) * (n - 2) / 3);
        assert_eq!(
            variance(&game, everything().exact()).exact.unwrap().to_string(),
            known.to_string()
        );
        let bounds = variance(&game, everything().float()).bounds;
        assert!(
            bounds.contains(known as f64) && bounds.width() < 1e-9 * known as f64,
            "{bounds:?}"
        );
    }
    // A long walk is on each total with chance 2/7, and passes 100 by k from 7 - k of them.
    let endings = model("--steps d6 --players 1 --goal at-least -n 101")
        .endings(&SolveOptions::default())
        .unwrap()
        .0;
    assert!(endings.iter().map(|ending| ending.position[0]).eq(101..=106));
    assert!(
        endings
            .iter()
            .zip((1..=6).rev())
            .all(|(ending, k)| (ending.chance.bounds.value - f64::from(k) / 21.0).abs() < 1e-12)
    );
}

#[test]
fn endings_and_visits_add_up_to_the_odds_of_larger_games() {
    let float = SolveOptions::default().float();
    for game in [
        "-a 2 -b 5 -n 211",
        "--steps d6 --goal at-least -n 150 --ties draw",
        "--moves '(1,2,3) (2,3,1) (3,1,2)' --goal multiple -n 23",
    ] {
        let model = model(game);
        let (odds, endings, positions) = (
            model.solve(&float).unwrap(),
            model.endings(&float).unwrap().0,
            model.positions(&float).unwrap(),
        );
        for (player, chance) in model.outcomes().iter().zip(&odds.wins) {
            let won = endings.iter().filter(|ending| ending.outcome == *player);
            assert!(
                (won.map(|ending| ending.chance.bounds.value).sum::<f64>() - chance.bounds.value)
                    .abs()
                    < 1e-12,
                "{game}"
            );
            assert!(
                (positions.wins(0)[player.place().unwrap()].bounds.value - chance.bounds.value)
                    .abs()
                    < 1e-12,
                "{game}"
            );
        }
        let (visits, mean) = (
            (0..positions.states()).map(|state| positions.visits(state).bounds.value),
            odds.rounds.unwrap().bounds.value,
        );
        assert!(
            (visits.sum::<f64>() / mean - 1.0).abs() < 1e-9
                && (positions.rounds(0).bounds.value / mean - 1.0).abs() < 1e-9,
            "{game}"
        );
    }
}

/// A fair walk first gets `d` up in round `t` with the chance `d/t` times that of being there.
#[test]
fn head_starts_without_drift_match_the_ballot_theorem() {
    for (his, hers) in [(1, 2), (5, 1), (3, 8), (37, 40), (60, 20)] {
        let distances = [f64::from(hers), f64::from(his)];
        let (mut next, mut playing, mut alice) = (distances.map(|d| 0.5f64.powf(d)), [1.0; 2], 0.0);
        for round in (1..20_000_000).map(f64::from) {
            let finishing = [0, 1].map(|k| {
                let (d, chance) = (distances[k], next[k]);
                let is_possible = round >= d && (round - d) as u64 & 1 == 0;
                next[k] *= if is_possible {
                    round * (round + 1.0) / ((round + 2.0).powi(2) - d * d)
                } else {
                    1.0
                };
                if is_possible { chance } else { 0.0 }
            });
            alice += finishing[0] * playing[1];
            playing = [0, 1].map(|k| playing[k] - finishing[k]);
        }
        // Under 4e-5 is left, and it splits evenly but for a part in some thousands.
        let known = alice + playing[0] * playing[1] / 2.0;
        for options in [SolveOptions::default(), SolveOptions::default().tolerance(0.01)] {
            let odds = model(&format!("--steps -1,1 --goal at-least -m {hers} -n {his}"))
                .solve(&options)
                .unwrap();
            let bounds = odds.wins[0].bounds;
            assert!(
                !odds.is_wide && bounds.lower - 2e-8 <= known && known <= bounds.upper + 2e-8,
                "{hers}, {his}: {bounds:?} for {known}"
            );
        }
    }
}
