//! The spectral expansion against exact fractions, and against values that were found in other
//! ways.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::model::Model;
use crate::results::Quantity;
use crate::testing::{model, random_models};
use crate::{Method, Solution, SolveOptions};

fn everything() -> SolveOptions {
    SolveOptions::default().with_tie().with_variance()
}

fn by_waves(model: &Model) -> Solution {
    model
        .solve(&everything().method(Method::Waves))
        .unwrap_or_else(|error| panic!("{model}: {error}"))
}

fn probabilities(solution: &Solution) -> impl Iterator<Item = &Quantity> {
    solution.wins.iter().chain(&solution.tie).chain([&solution.never])
}

/// The bounds are narrow, and meet the other method's. A fraction's are neighbouring doubles.
#[track_caller]
fn assert_agrees(model: &Model, other: Method) {
    let (found, truth) = (by_waves(model), model.solve(&everything().method(other)).unwrap());
    assert!(
        probabilities(&found).all(|probability| probability.bounds.width() <= 1e-12),
        "{model}: {found:?}"
    );
    assert!(found.rounds.is_some() || truth.rounds.is_none(), "{model}: {found:?}");
    let moments = [(&found.rounds, &truth.rounds), (&found.variance, &truth.variance)];
    let moments = moments.into_iter().filter_map(|(own, other)| own.as_ref().zip(other.as_ref()));
    for (Quantity { bounds: own, .. }, other) in
        probabilities(&found).zip(probabilities(&truth)).chain(moments)
    {
        let holds = match other.exact {
            Some(_) => own.contains(other.bounds.lower) && own.contains(other.bounds.upper),
            None => own.lower <= other.bounds.upper && other.bounds.lower <= own.upper,
        };
        assert!(holds, "{model}: {own:?} for {other:?}");
    }
}

fn is_quick(model: &Model) -> bool {
    let plan = model.plan(&SolveOptions::default().method(Method::Waves)).unwrap();
    plan.seconds().is_some_and(|seconds| seconds < 0.1)
}

#[test]
fn the_bounds_hold_the_fractions_of_seeded_games() {
    let is_small = |model: &Model| model.most_positions() <= 200.0 && is_quick(model);
    let models: Vec<_> = random_models(11).filter(is_small).take(120).collect();
    models.par_iter().for_each(|model| assert_agrees(model, Method::Exact));
}

#[test]
fn the_bounds_hold_the_fractions_of_each_kind() {
    [
        "-1,1 -2,1@2; at-least 22,19; floor 0; start 3,0; ties last",
        "-2,2 -2,2; at-least 17; floor 0; start 1,4",
        "-1,1 -1,1 -1,1; multiple 8; start 0,3,0; ties draw",
        "-3,-1,4; multiple 701",
        "-1@49,1@51; at-least 300; floor -90",
        "-1@6,6 -2@5,5@2; at-least 15; floor 0",
        // Nearly periodic, and hardly moving.
        "-1@100,1@100,2 -1,0@1e9,1; at-least 9; floor 0",
        // The floor holds the players for 10^15 rounds, and then for so long that only rates
        // matter.
        "-1@9,1 -1@9,1; at-least 16; floor 0; start 0,14",
        "-1@9,1 -1@8,1; at-least 20,21; floor 0; start 19,0",
        "-2@99,1 -1@999,3; at-least 20,60; floor 0",
        // A strong drift round a circle.
        "1..6; multiple 400",
        "-1,2; multiple 700; start 5",
    ]
    .par_iter()
    .for_each(|game| assert_agrees(&model(game), Method::Exact));
}

#[test]
fn the_front_agrees_where_there_are_no_fractions() {
    let has_drift = |model: &Model| !model.has_infinite_moment(3) || model.may_never_end();
    let endless =
        random_models(12).filter(|model| !model.is_finite() && has_drift(model) && is_quick(model));
    let named = ["1..6 1..4 -1,1; multiple 500,499,90; start 0,7,0", "-1@19,1@18 -3,2; at-least 5"];
    let models: Vec<_> = endless.take(30).chain(named.map(model)).collect();
    models.par_iter().for_each(|model| assert_agrees(model, Method::Front));
}

/// The first two are from low-rank ADI in SciPy, and the rest from eigenvalues at 60 digits and a
/// sparse solve. Each is good to the digits shown.
#[test]
fn long_games_have_their_known_odds_and_means() {
    [
        ("-1,1 -2,1@2; at-least 1000; floor 0", "0.272092572", "390022.16"),
        ("-1,1 -2,1@2; at-least 10000; floor 0", "0.2719073", "3.894814e7"),
        ("-1,1 -1,1; multiple 10000", "0.636619772", "12.55837"),
        ("-1@2,1 -1@2,1 -1@2,1 -1@2,1; at-least 20; floor 0", "0.25000005960539", "1572883.875764"),
        ("-3..2 -3..2 -3..2; at-least 50; floor 0", "0.33333333403853", "157560762.8377"),
        ("-1@36,35; at-least 100", "0.84071750775", "inf"),
    ]
    .par_iter()
    .for_each(|&(game, alice, mean)| {
        let solution = model(game).solve(&SolveOptions::default()).unwrap();
        let shows = |value: f64, known: &str| {
            let places = known.split(['.', 'e']).nth(1).map_or(0, str::len);
            known
                == if known.contains('e') {
                    format!("{value:.places$e}")
                } else {
                    format!("{value:.places$}")
                }
        };
        let rounds = solution.rounds.as_ref().map_or(f64::INFINITY, |rounds| rounds.bounds.value);
        assert!(
            shows(solution.wins[0].bounds.value, alice) && shows(rounds, mean),
            "{game}: {solution:?}"
        );
        assert!(
            solution.wins[0].bounds.width() < 1e-12 && solution.rounds_infinite == (mean == "inf")
        );
    });
}

#[test]
fn endless_games_with_no_drift_get_narrow_bounds() {
    for (game, bob) in
        [("-1,1 -1,1; at-least 1", 1.0 - 2.0 / PI), ("-1,1 -1,1; at-least 2", 3.0 - 8.0 / PI)]
    {
        let found = by_waves(&model(game)).wins[1].bounds;
        assert!(found.lower - 5e-16 <= bob && bob <= found.upper + 5e-16 && found.width() < 1e-13);
    }
    // A player is still playing after 2k - 1 and 2k rounds with the probability C(2k, k) / 4^k, and
    // the sum of its cubes is π / Γ(3/4)^4.
    let mean = by_waves(&model("-1,1 -1,1 -1,1; at-least 1")).rounds.unwrap().bounds;
    assert!(
        mean.contains(2.0 * PI / statrs::function::gamma::gamma(0.75).powi(4) - 1.0),
        "{mean:?}"
    );
}

#[test]
fn six_players_with_no_drift_have_a_mean_and_a_variance() {
    // A player gets through an odd round t with the probability t / (t + 1), and through any even
    // one.
    let (mut playing, mut mean, mut square) = (1.0f64, 0.0, 0.0);
    for round in 0..4_000_000 {
        playing *= if round % 2 == 1 { f64::from(round) / f64::from(round + 1) } else { 1.0 };
        (mean, square) =
            (mean + playing.powi(6), square + f64::from(2 * round + 1) * playing.powi(6));
    }
    let solution = by_waves(&model("-1,1 -1,1 -1,1 -1,1 -1,1 -1,1; at-least 1"));
    assert!((solution.rounds.unwrap().bounds.value - mean).abs() < 1e-9);
    assert!((solution.variance.unwrap().bounds.value - (square - mean * mean)).abs() < 1e-6);
}

#[test]
fn a_mean_beyond_doubles_leaves_the_odds_narrow() {
    // One more square to climb takes twice as long.
    let solution =
        model("-1@2,1 -1@2,1; at-least 10000,10001; floor 0").solve(&everything()).unwrap();
    assert!(solution.wins[0].bounds.contains(2.0 / 3.0) && solution.wins[0].bounds.width() < 1e-13);
}
