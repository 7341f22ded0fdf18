//! Every floating-point method against the exact fractions.

use rayon::prelude::*;

use super::bounds::Bounds;
use super::front::{Front, Leaps, Patience};
use super::horizon::Horizon;
use super::*;
use crate::estimate::Estimate;
use crate::game::Goal;
use crate::testing::{random_games, small_games};

const FLOATS: [Method; 4] = [Method::Dense, Method::Front, Method::Eliminate, Method::Cycles];

fn exactly(game: &Game) -> Solution {
    solve(game, &SolveOptions::default().exact()).unwrap()
}

fn holds(bounds: Estimate, truth: Estimate) -> bool {
    bounds.contains(truth.lower) && bounds.contains(truth.upper) && bounds.contains(bounds.value)
}

fn assert_holds(game: &Game, bounds: &Bounds, truth: &Solution) {
    let odds_hold = holds(bounds.alice, truth.alice) && holds(bounds.bob, truth.bob);
    assert!(
        odds_hold && holds(bounds.rounds, truth.rounds.unwrap()),
        "{game}: {bounds:?} {truth:?}"
    );
}

fn assert_as_promised(game: &Game, found: &Solution, truth: &Solution) {
    let (rounds, mean) = (found.rounds.unwrap(), truth.rounds.unwrap().value);
    let Solution { method, alice, bob, .. } = *found;
    assert_holds(game, &Bounds { method, alice, bob, rounds, mean_is_settled: true }, truth);
    assert!(alice.width().max(bob.width()) <= (2e-15 * mean).max(1e-12), "{game}: {found:?}");
    assert!((rounds.value - mean).abs() <= 1e-9 * mean, "{game}: {found:?}");
}

fn check_every_method(game: &Game, methods: &[Method], may_refuse: impl Fn(Method) -> bool) {
    let (truth, float) = (exactly(game), SolveOptions::default().float());
    assert_as_promised(game, &solve(game, &float).unwrap(), &truth);
    let sharp = SolveOptions { aim: Aim { sharp: true, tolerance: None }, ..float };
    assert_as_promised(game, &solve(game, &sharp).unwrap(), &truth);
    for &method in methods {
        match solve(game, &SolveOptions::default().method(method)) {
            Ok(found) => assert_as_promised(game, &found, &truth),
            Err(error) => assert!(may_refuse(method), "{game} by {method}: {error}"),
        }
    }
}

fn front(game: &Game, leaps: Leaps, aim: Aim, seconds: f64) -> Bounds {
    let (horizon, progress) = (&Horizon::of(game, 1.0), &Progress::default());
    let front = Front { game, horizon, aim: &aim, progress };
    front.run(leaps, Patience::ModelledSeconds(seconds)).unwrap().0
}

#[test]
fn every_method_solves_every_small_game() {
    small_games(10, &["1/2", "1/3", "9/10", "0", "1"]).par_bridge().for_each(|game| {
        check_every_method(&game, &FLOATS, |m| m == Method::Cycles && !game.has_paper_rules());
    });
}

#[test]
fn extreme_coins_are_solved_or_refused() {
    let biases = ["1e-20", "1e-7", "0.999999999999999999999999999999"];
    small_games(8, &biases).par_bridge().for_each(|game| {
        let may_refuse = |m| m == Method::Dense || m == Method::Cycles && !game.has_paper_rules();
        check_every_method(&game, &[Method::Dense, Method::Eliminate, Method::Cycles], may_refuse);
        // The front may be stuck in a long cycle, and must not claim more than it knows.
        assert_holds(
            &game,
            &front(&game, Leaps::WhereFaster, Aim::default(), 1e-5),
            &exactly(&game),
        );
    });
}

#[test]
fn every_method_solves_random_larger_games() {
    let games: Vec<_> = random_games(6, 48, &["1/2", "1/3", "0.07", "0.999"]).take(160).collect();
    games.par_iter().for_each(|game| {
        let methods = &FLOATS[usize::from(game.most_positions() > 500)..];
        check_every_method(game, methods, |m| m == Method::Cycles && !game.has_paper_rules());
    });
}

#[test]
fn forced_leaps_keep_the_fractions_within_their_bounds() {
    let is_quick = |game: &Game| game.goal() == Goal::AtLeast || game.most_positions() <= 6_000;
    let games = random_games(7, 400, &["1/2", "1/3", "0.9", "0.001"]).filter(is_quick).take(200);
    let games: Vec<_> = games.chain(small_games(7, &["1/2", "0.2"])).collect();
    games.par_iter().for_each(|game| {
        let truth = exactly(game);
        // A sharp aim leaves little but the rounding terms to hold the truth.
        for sharp in [false, true] {
            let bounds = front(game, Leaps::Always, Aim { sharp, tolerance: None }, 0.02);
            assert_holds(game, &bounds, &truth);
            assert!(bounds.alice.width() < 1e-10 || truth.rounds.unwrap().value > 100.0, "{game}");
        }
    });
}

#[test]
fn leaps_agree_with_plain_rounds_on_large_games() {
    let games: Vec<_> = random_games(8, 20_000, &["1/2", "1/3", "0.95"]).take(48).collect();
    games.par_iter().for_each(|game| {
        let run = |leaps| front(game, leaps, Aim::default(), 0.3);
        let (leapt, plain) = (run(Leaps::WhereFaster), run(Leaps::Never));
        for (x, y) in [(leapt.alice, plain.alice), (leapt.rounds, plain.rounds)] {
            assert!(x.lower <= y.upper && y.lower <= x.upper, "{game}: {leapt:?} {plain:?}");
        }
        assert!(leapt.meet(&Aim::default()) || !plain.meet(&Aim::default()), "{game}: {leapt:?}");
    });
}

#[test]
fn an_interrupted_front_still_holds_the_fractions() {
    for game in random_games(9, 70, &["1/2", "1/3"]).take(60) {
        assert_holds(&game, &front(&game, Leaps::Never, Aim::default(), 0.0), &exactly(&game));
    }
}

#[test]
fn formulas_give_the_fractions_at_biases_that_they_did_not_use() {
    let games = small_games(6, &["2/7"]).chain(random_games(10, 11, &["1/2", "0.93"]).take(40));
    games.par_bridge().for_each(|game| {
        let (formulas, truth) = (formula(&game, &Progress::default()).unwrap(), exactly(&game));
        let Fractions { alice, bob, rounds } = truth.exact.unwrap();
        let values =
            [formulas.alice, formulas.bob, formulas.rounds].map(|f| f.at(game.p()).unwrap());
        assert_eq!(values, [alice, bob, rounds], "{game}");
    });
}
