//! Every technique against a plain reference, and against the exact fractions where that is too
//! slow.

mod coins;
mod models;
mod reference;
mod stopping;

use std::time::Duration;

use super::choose::{Candidate, Cost, Queue, TimeBudget};
use super::problem::Problem;
use super::queries::driver;
use super::queries::prepared::Prepared;
use super::walks::candidates::forward;
use super::walks::forward::Style;
use super::*;
use crate::model::{CoinGame, Model};
use crate::results::Estimate;
use crate::{Context, ErrorKind, Game, Result};

fn everything() -> SolveOptions {
    SolveOptions::default().with_tie().with_variance()
}

/// The candidates of all techniques that can take the game, however slowly or coarsely.
fn all_candidates<'a>(game: &'a Prepared) -> Vec<Candidate<'a, Solution>> {
    let problem = game.problem().unwrap();
    problem.bound_absorption(1.5, &Context::default()).unwrap();
    let mut candidates = walks::candidates::float(problem, true);
    candidates.retain(|candidate| candidate.cost.method != Method::Front);
    candidates.extend(game.chain_candidates());
    candidates.extend(
        [Style::Usual, Style::Plain, Style::Precise]
            .into_iter()
            .filter_map(|style| forward(problem, style)),
    );
    candidates.extend(game.exact_candidates(None));
    candidates
}

fn techniques(model: &Model, options: &SolveOptions) -> Vec<Cost> {
    let game = Game::BuiltIn(model.clone());
    let game = Prepared::new(&game, options, &Context::default()).unwrap();
    all_candidates(&game).iter().map(|candidate| candidate.cost).collect()
}

/// Runs the technique of this name, with no other to fall back on.
fn by(name: &str, model: &Model, options: &SolveOptions, allowance: f64) -> Result<Solution> {
    let game = Game::BuiltIn(model.clone());
    let game = Prepared::new(&game, options, &Context::default())?;
    let mut candidates = all_candidates(&game);
    candidates.retain(|candidate| candidate.cost.name() == name);
    candidates[0].cost =
        Cost { seconds: 0.0, bytes: 0.0, allowance: Some(allowance), ..candidates[0].cost };
    let queue = Queue::of(candidates, TimeBudget::USUAL);
    driver::bounds(&game, queue, options, &options.start(Duration::ZERO))
}

/// The wins, the tie, the mean and the variance, as far as they are there.
fn quantities(solution: &Solution) -> Vec<Option<&Quantity>> {
    solution
        .wins
        .iter()
        .map(Some)
        .chain([&solution.tie, &solution.rounds, &solution.variance].map(Option::as_ref))
        .collect()
}

fn holds(bounds: Estimate, truth: Estimate) -> bool {
    bounds.contains(truth.lower) && bounds.contains(truth.upper) && bounds.contains(bounds.value)
}

#[track_caller]
fn assert_holds(model: &Model, found: &Solution, truth: &Solution) {
    assert_eq!(found.wins.len(), truth.wins.len(), "{model}");
    assert!(found.rounds.is_some(), "{model} by {}: no mean", found.method);
    for (own, true_one) in quantities(found).into_iter().zip(quantities(truth)) {
        // Only the tie and the variance are extras. `assert_complete` checks for those.
        let Some((own, true_one)) = own.zip(true_one) else { continue };
        assert!(
            holds(own.bounds, true_one.bounds),
            "{model} by {}: {own:?} for {true_one:?}",
            found.method
        );
        assert!(
            own.exact.is_none() || own.exact == true_one.exact,
            "{model}: {own:?} for {true_one:?}"
        );
    }
}

/// Nothing that the options ask for is missing. Floating point alone cannot settle a variance that
/// is next to 0.
#[track_caller]
fn assert_complete(model: &Model, found: &Solution, truth: &Solution, options: &SolveOptions) {
    let [mean, variance] =
        [&truth.rounds, &truth.variance].map(|x| x.as_ref().unwrap().bounds.value);
    assert!(found.tie.is_some() || !options.tie, "{model} by {}: no tie", found.method);
    let is_settled = found.variance.is_some() || !options.variance;
    assert!(
        is_settled || variance < 1e-6 * mean * mean,
        "{model} by {}: no variance",
        found.method
    );
}

/// The bounds hold, and are as narrow as the manual says.
#[track_caller]
fn assert_as_promised(model: &Model, found: &Solution, truth: &Solution) {
    assert_holds(model, found, truth);
    let mean = truth.rounds.as_ref().unwrap().bounds.value;
    let width = if model.coin.is_some() { (2e-15 * mean).max(1e-12) } else { 1e-12 };
    assert!(
        found.wins.iter().chain(&found.tie).all(|probability| probability.bounds.width() <= width),
        "{model}: {found:?}"
    );
    assert!(
        (found.rounds.as_ref().unwrap().bounds.value - mean).abs() <= 1e-9 * mean,
        "{model}: {found:?}"
    );
    if let Some(variance) = &found.variance {
        assert!(
            variance.bounds.width() <= 1e-8 * (variance.bounds.value + mean * mean),
            "{model}: {found:?}"
        );
    }
}
