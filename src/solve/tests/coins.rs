//! The coin games: every floating-point method against the exact fractions.

use rayon::prelude::*;

use super::walks::forward;
use super::*;
use crate::Goal;
use crate::testing::{random_games, small_games};

const FLOATS: [Method; 4] = [Method::Dense, Method::Front, Method::Eliminate, Method::Cycles];

fn exactly(game: &CoinGame) -> Solution {
    Model::from(*game).solve(&everything().exact()).unwrap()
}

fn check_every_method(game: &CoinGame, methods: &[Method], may_refuse: impl Fn(Method) -> bool) {
    let (model, truth, float) =
        (&Model::from(*game), exactly(game), SolveOptions::default().float());
    assert_as_promised(model, &model.solve(&float).unwrap(), &truth);
    assert_as_promised(model, &model.solve(&float.clone().sharp()).unwrap(), &truth);
    for &method in methods {
        match model.solve(&SolveOptions::default().with_tie().method(method)) {
            Ok(found) => {
                assert_eq!(found.method, method);
                assert_as_promised(model, &found, &truth);
            }
            Err(error) => assert!(may_refuse(method), "{game} by {method}: {error}"),
        }
    }
}

/// Whatever forward propagation has after this much modelled time.
fn forward(game: &CoinGame, style: Style, sharp: bool, seconds: f64) -> Solution {
    let (model, context) = (Model::from(*game), Context::default());
    let mut problem = Problem::new(&model, &everything());
    (problem.accuracy.sharp, problem.accuracy.variance) = (sharp, sharp);
    problem.bound_absorption(1.5, &context).unwrap();
    forward::solve(&problem, style, seconds, &context).unwrap()
}

#[track_caller]
fn assert_front_holds(game: &CoinGame, bounds: &Solution, truth: &Solution) {
    for (found, truth) in quantities(bounds).into_iter().zip(quantities(truth)) {
        assert!(
            found.is_none_or(|found| holds(found.bounds, truth.unwrap().bounds)),
            "{game}: {found:?} for {truth:?}"
        );
    }
}

#[test]
fn every_method_solves_every_small_game() {
    small_games(9, &["1/2", "1/3", "9/10", "0", "1"]).par_bridge().for_each(|game| {
        check_every_method(&game, &FLOATS, |m| m == Method::Cycles && !game.has_paper_rules());
    });
}

#[test]
fn extreme_coins_are_solved_or_refused() {
    let biases = ["1e-20", "1e-7", "0.999999999999999999999999999999"];
    small_games(7, &biases).par_bridge().for_each(|game| {
        let may_refuse = |m| m == Method::Dense || m == Method::Cycles && !game.has_paper_rules();
        check_every_method(&game, &[Method::Dense, Method::Eliminate, Method::Cycles], may_refuse);
        // Forward propagation may be stuck in a long cycle, and must not claim more than it knows.
        assert_front_holds(&game, &forward(&game, Style::Usual, false, 1e-5), &exactly(&game));
    });
}

#[test]
fn every_method_solves_random_larger_games() {
    let games: Vec<_> = random_games(6, 48, &["1/2", "1/3", "0.07", "0.999"]).take(120).collect();
    games.par_iter().for_each(|game| {
        let methods = &FLOATS[usize::from(Model::from(*game).most_positions() > 500.0)..];
        check_every_method(game, methods, |m| m == Method::Cycles && !game.has_paper_rules());
    });
}

#[test]
fn forced_k_steps_keep_the_fractions_within_their_bounds() {
    let is_quick = |game: &CoinGame| {
        game.goal == Goal::AtLeast || Model::from(*game).most_positions() <= 4_000.0
    };
    let games = random_games(7, 400, &["1/2", "1/3", "0.9", "0.001"]).filter(is_quick).take(150);
    let games: Vec<_> = games.chain(small_games(7, &["1/2", "0.2"])).collect();
    games.par_iter().for_each(|game| {
        let truth = exactly(game);
        // A sharp run leaves little but the rounding terms to hold the truth.
        for sharp in [false, true] {
            let bounds = forward(game, Style::AlwaysKSteps, sharp, 0.02);
            assert_front_holds(game, &bounds, &truth);
            assert!(
                bounds.width() < 1e-10 || truth.rounds.as_ref().unwrap().bounds.value > 100.0,
                "{game}"
            );
        }
    });
}

#[test]
fn k_steps_agree_with_plain_rounds_on_large_games() {
    let games: Vec<_> = random_games(8, 20_000, &["1/2", "1/3", "0.95"]).take(48).collect();
    let compared = games.par_iter().filter(|game| {
        let [stepped, plain] =
            [Style::Usual, Style::Plain].map(|style| forward(game, style, false, 0.3));
        let means = stepped.rounds.iter().zip(&plain.rounds);
        for (x, y) in
            stepped.wins.iter().zip(&plain.wins).chain(means).map(|(x, y)| (x.bounds, y.bounds))
        {
            assert!(x.lower <= y.upper && y.lower <= x.upper, "{game}: {stepped:?} {plain:?}");
        }
        assert!(stepped.rounds.is_some() || plain.rounds.is_none(), "{game}: {stepped:?}");
        // Equal bounds would mean that no k-step convolution was taken.
        plain.rounds.is_some() && stepped.wins[0] != plain.wins[0]
    });
    assert!(compared.count() >= 5);
}

#[test]
fn an_interrupted_front_still_holds_the_fractions() {
    let interrupted = random_games(9, 70, &["1/2", "1/3"]).take(60).filter(|game| {
        let bounds = forward(game, Style::Plain, false, 0.0);
        assert_front_holds(game, &bounds, &exactly(game));
        bounds.width() > 1e-3
    });
    assert!(interrupted.count() >= 15);
}

#[test]
fn the_exact_techniques_agree_with_lifting() {
    let mut used = std::collections::BTreeSet::new();
    for model in small_games(6, &["1/2", "2/7", "1e-9", "0"]).map(Model::from) {
        let options = SolveOptions::default().with_tie();
        let lifted = by("exact, by lifting", &model, &options, 1.0).unwrap();
        let exact = techniques(&model, &options).into_iter().filter(|x| x.method == Method::Exact);
        for technique in exact.map(|x| x.name()) {
            assert_eq!(
                by(&technique, &model, &options, 1.0).unwrap(),
                lifted,
                "{model} by {technique:?}"
            );
            used.insert(technique);
        }
    }
    assert_eq!(used.len(), 6, "{used:?}");
}

#[test]
fn threads_share_the_digits_of_one_solve() {
    for game in [
        crate::testing::model("(2,5) (5,2); multiple 151,149"),
        crate::testing::model("1..6 1..5; multiple 70"),
    ] {
        let [one, three] = [1, 3].map(|threads| {
            game.solve(&everything().exact().context(Context::default().threads(threads))).unwrap()
        });
        assert_eq!(one, three);
        assert_holds(&game, &game.solve(&everything().method(Method::Front)).unwrap(), &one);
    }
}

#[test]
fn formulas_give_the_fractions_at_biases_that_they_did_not_use() {
    let games = small_games(6, &["2/7"]).chain(random_games(10, 11, &["1/2", "0.93"]).take(40));
    games.par_bridge().for_each(|game| {
        let formulas = Game::BuiltIn(game.into()).formulas(&SolveOptions::default()).unwrap();
        let exact = Model::from(game).solve(&SolveOptions::default().exact()).unwrap();
        let values = formulas.wins.iter().chain([&formulas.rounds]).map(|f| f.at(game.p));
        let fractions = exact.wins.into_iter().chain(exact.rounds).map(|x| x.exact);
        assert!(values.eq(fractions), "{game}");
    });
}
