//! The candidates of the methods for walks.

use super::cycles::Cycles;
use super::forward::{self, Style};
use super::{circulant, count, recurrence, repeating, spectral, waiting};
use crate::context::Context;
use crate::error::Result;
use crate::solve::choose::{Candidate, Cost, Preference};
use crate::solve::method::Method;
use crate::solve::problem::Problem;
use crate::solve::solution::Solution;

/// Time that is spent on plain rounds to resolve a tiny probability, and on double-doubles to keep
/// the bounds of a large game with dice within the usual width.
const SHARPENING_SECONDS: f64 = 0.3;
const PRECISION_SECONDS: f64 = 0.7;
/// Without a tolerance or a time limit, an endless game with no drift gets this long.
const DRIFTLESS_SECONDS: f64 = 4.0;

type Solve = fn(&Problem, &Context) -> Result<Solution>;

pub fn exact<'a>(problem: &'a Problem) -> Vec<Candidate<'a, Solution>> {
    let candidate = |name, predicted: Option<_>, solve: Solve| {
        let cost = Cost::new(Method::Exact, name, predicted?).times(problem.accuracy.solves());
        Some(cost.candidate(move |budget| solve(problem, budget.context)))
    };
    if problem.moves == 1.0 {
        let only = candidate("by the one way to play", Some((0.0, 0.0)), repeating::solve);
        return Vec::from_iter(only);
    }
    let (walks, rounds) = (problem.walks.as_deref(), problem.model.moving_rounds());
    let counting = walks.zip(rounds).map(|(walks, rounds)| count::cost(walks, rounds));
    let waiting = rounds.and_then(|rounds| waiting::cost(problem, rounds));
    let candidates = [
        candidate("by counting paths", counting, count::solve),
        candidate("by a closed recurrence", waiting, waiting::solve),
        candidate("by recurrences", walks.and_then(recurrence::cost), recurrence::solve),
    ];
    candidates.into_iter().flatten().collect()
}

pub fn float<'a>(problem: &'a Problem, has_deadline: bool) -> Vec<Candidate<'a, Solution>> {
    let (accuracy, mut candidates) = (&problem.accuracy, forward_styles(problem, has_deadline));
    if let Some(cycles) = Cycles::of(problem) {
        let cost = Cost::new(Method::Cycles, "", cycles.cost()).times(accuracy.solves());
        let is_worth_it = cost.seconds <= accuracy.seconds_for_digits;
        let cost = cost.preferred_if(is_worth_it, Preference::MostDigits);
        candidates.push(cost.candidate(move |budget| cycles.solve(budget)));
    }
    if let Some(predicted) = circulant::cost(problem) {
        let cost = Cost::new(Method::Laps, "", predicted).times(accuracy.solves());
        candidates.push(cost.candidate(|budget| circulant::solve(problem, budget)));
    }
    if let Some(expansion) = spectral::Spectral::of(problem) {
        let cost = Cost::new(Method::Waves, "", expansion.cost());
        // With no drift forward propagation settles for wide bounds and no mean, however quick it
        // is.
        if problem.accuracy.is_best_effort() && cost.seconds <= DRIFTLESS_SECONDS {
            for Candidate { cost, .. } in &mut candidates {
                (cost.preference, cost.is_gradual) = (Preference::LastResort, false);
            }
        }
        candidates.push(cost.candidate(move |budget| expansion.solve(budget)));
    }
    candidates
}

/// Forward propagation in one style, if the game is made of walks.
pub fn forward<'a>(problem: &'a Problem, style: Style) -> Option<Candidate<'a, Solution>> {
    let detail = match style {
        Style::Plain => "round by round",
        Style::Precise => "in pairs of doubles",
        _ => "",
    };
    let rounds = forward::cost::rounds_needed(problem);
    let predicted = forward::cost::of_walks(problem.walks.as_deref()?, rounds, style);
    let mut cost = Cost::new(Method::Front, detail, predicted).times(problem.accuracy.solves());
    cost.is_gradual = true;
    Some(cost.candidate(move |budget| {
        problem.firm_up_absorption(budget)?;
        forward::solve(problem, style, budget.allowance, budget.context)
    }))
}

/// The styles of forward propagation that rounding lets reach the accuracy, the usual one first.
fn forward_styles<'a>(problem: &'a Problem, has_deadline: bool) -> Vec<Candidate<'a, Solution>> {
    let styles = [Style::Usual, Style::Plain, Style::Precise].map(|style| forward(problem, style));
    let [Some(mut with_k_steps), Some(mut plain), Some(precise)] = styles else { return vec![] };
    let (accuracy, absorption) = (&problem.accuracy, problem.absorption());
    if accuracy.is_best_effort() && !has_deadline {
        with_k_steps.cost.allowance = Some(DRIFTLESS_SECONDS);
        return vec![with_k_steps];
    }
    let rounds = forward::cost::rounds_needed(problem);
    let mean = if problem.is_driftless() { rounds.sqrt() } else { absorption.mean.min(rounds) };
    let rounding = forward::cost::rounding_width(problem, mean);
    let is_coin = problem.model.coin.is_some();
    let is_too_coarse = rounding > accuracy.width(0.0);
    let is_worth_precision =
        precise.cost.seconds <= PRECISION_SECONDS || rounding > accuracy.width(mean);
    if !is_coin && !problem.is_driftless() && is_too_coarse && is_worth_precision {
        return vec![precise];
    }
    // K-step convolutions make absolute errors, which plain rounds do not; but their relative error
    // grows by the round.
    let plain_helps = accuracy.width(mean) >= 1e-16 * mean
        && (accuracy.sharp || plain.cost.seconds > with_k_steps.cost.seconds);
    if accuracy.sharp && plain.cost.seconds <= SHARPENING_SECONDS {
        (plain.cost.preference, plain.cost.allowance) =
            (Preference::MostDigits, Some(SHARPENING_SECONDS));
    }
    let styles = [Some(with_k_steps), plain_helps.then_some(plain), (!is_coin).then_some(precise)];
    styles.into_iter().flatten().collect()
}
