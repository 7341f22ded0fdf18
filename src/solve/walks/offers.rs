//! The offers of the methods for walks.

use super::cycles::Cycles;
use super::front::{self, LEAPING, PLAIN, PRECISE, Style};
use super::{count, laps, recurrence, repeating, waiting, waves};
use crate::context::Context;
use crate::error::Result;

use crate::solve::choose::{Offer, Preference, Quote, Turn};
use crate::solve::method::Method;
use crate::solve::problem::Problem;
use crate::solve::problem::horizon::Horizon;
use crate::solve::solution::Solution;

/// Time that is spent on plain rounds to resolve a tiny chance, and on pairs of doubles to keep
/// the bounds of a large game with dice within the usual width.
const SHARPENING_SECONDS: f64 = 0.3;
const PRECISION_SECONDS: f64 = 0.7;
/// Without a tolerance or a time limit, an endless game with no drift gets this long.
const DRIFTLESS_SECONDS: f64 = 4.0;

pub fn exact<'a>(problem: &'a Problem) -> Vec<Offer<'a, Solution>> {
    let offer = |detail, cost: Option<_>, solve: fn(&Problem, &Context) -> Result<Solution>| {
        let quote = Quote::new(Method::Exact, detail, cost?).times(problem.aim.solves());
        Some(quote.offer(move |turn| solve(problem, turn.context).map(Some)))
    };
    if problem.moves == 1.0 {
        return Vec::from_iter(offer("by the one way to play", Some((0.0, 0.0)), repeating::solve));
    }
    let (walks, rounds) = (problem.walks.as_deref(), problem.model.moving_rounds());
    let counting = walks.zip(rounds).map(|(walks, rounds)| count::cost(walks, rounds));
    let waiting = rounds.and_then(|rounds| waiting::cost(problem, rounds));
    let offers = [
        offer("by counting paths", counting, count::solve),
        offer("by a closed recurrence", waiting, waiting::solve),
        offer("by recurrences", walks.and_then(recurrence::cost), recurrence::solve),
    ];
    offers.into_iter().flatten().collect()
}

pub fn float<'a>(problem: &'a Problem, has_deadline: bool) -> Vec<Offer<'a, Solution>> {
    let quote = |method, cost| Quote::new(method, "", cost).times(problem.aim.solves());
    let mut offers = fronts(problem, has_deadline);
    if let Some(cycles) = Cycles::of(problem) {
        let quote = quote(Method::Cycles, cycles.cost(&problem.horizon()));
        let quote = quote
            .preferred_if(quote.seconds <= problem.aim.seconds_for_digits, Preference::MostDigits);
        offers
            .push(with_horizon(problem, quote, move |horizon, turn| cycles.solve(&horizon, turn)));
    }
    offers.extend(laps::cost(problem).map(|cost| {
        with_horizon(problem, quote(Method::Laps, cost), |horizon, turn| {
            laps::solve(problem, horizon.longest_mean, turn.allowance, turn.context).map(Some)
        })
    }));
    if let Some(field) = waves::Field::of(problem) {
        let quote = Quote::new(Method::Waves, "", field.cost());
        // With no drift the front settles for wide bounds and no mean, however quick it is.
        if problem.aim.is_best_effort() && quote.seconds <= DRIFTLESS_SECONDS {
            for Offer { quote, .. } in &mut offers {
                (quote.preference, quote.is_gradual) = (Preference::LastResort, false);
            }
        }
        offers.push(quote.offer(move |turn| field.solve(turn)));
    }
    offers
}

/// The front in one style, if the game is made of walks.
pub fn front<'a>(problem: &'a Problem, style: Style) -> Option<Offer<'a, Solution>> {
    let detail = match style {
        PLAIN => "round by round",
        PRECISE => "in pairs of doubles",
        _ => "",
    };
    let rounds = front::cost::rounds_needed(problem, &problem.horizon());
    let cost = front::cost::of_walks(problem.walks.as_deref()?, rounds, style);
    let mut quote = Quote::new(Method::Front, detail, cost).times(problem.aim.solves());
    quote.is_gradual = true;
    Some(with_horizon(problem, quote, move |horizon, turn| {
        front::solve(problem, horizon, style, turn.allowance, turn.context).map(Some)
    }))
}

/// The styles of the front that rounding lets reach the aim, the usual one first.
fn fronts<'a>(problem: &'a Problem, has_deadline: bool) -> Vec<Offer<'a, Solution>> {
    let (Some(walks), [Some(mut leaping), Some(mut plain), Some(precise)]) =
        (&problem.walks, [LEAPING, PLAIN, PRECISE].map(|style| front(problem, style)))
    else {
        return Vec::new();
    };
    let (aim, horizon) = (&problem.aim, problem.horizon());
    if aim.is_best_effort() && !has_deadline {
        leaping.quote.allowance = Some(DRIFTLESS_SECONDS);
        return vec![leaping];
    }
    let rounds = front::cost::rounds_needed(problem, &horizon);
    let mean = if problem.is_driftless() { rounds.sqrt() } else { horizon.mean.min(rounds) };
    let (rounding, is_coin) =
        (front::cost::rounding_width(walks, mean), problem.model.as_game().is_some());
    let is_too_coarse = rounding > aim.width(0.0);
    let is_worth_pairs = precise.quote.seconds <= PRECISION_SECONDS || rounding > aim.width(mean);
    if !is_coin && !problem.is_driftless() && is_too_coarse && is_worth_pairs {
        return vec![precise];
    }
    // Leaps make absolute errors, which plain rounds do not; but those drift by the round.
    let plain_helps = aim.width(mean) >= 1e-16 * mean
        && (aim.sharp || plain.quote.seconds > leaping.quote.seconds);
    if aim.sharp && plain.quote.seconds <= SHARPENING_SECONDS {
        (plain.quote.preference, plain.quote.allowance) =
            (Preference::MostDigits, Some(SHARPENING_SECONDS));
    }
    let styles = [Some(leaping), plain_helps.then_some(plain), (!is_coin).then_some(precise)];
    styles.into_iter().flatten().collect()
}

fn with_horizon<'a>(
    problem: &'a Problem,
    quote: Quote,
    solve: impl Fn(Horizon, Turn) -> Result<Option<Solution>> + 'a,
) -> Offer<'a, Solution> {
    quote.offer(move |turn| {
        problem.firm_horizon(turn)?.map_or(Ok(None), |horizon| solve(horizon, turn))
    })
}
