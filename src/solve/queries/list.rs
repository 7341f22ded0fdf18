//! The candidates for an answer that has a row for each position.

use super::prepared::{OfGraph, Prepared};
use crate::error::{Error, Result};
use crate::solve::choose::{Candidate, MAX_SECONDS, Preference, Queue, TimeBudget};
use crate::solve::method::Method;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::refusal;

/// Fractions are given unasked up to this many bits each, if they take under the time after it.
const UNASKED_BITS: f64 = 5_000.0;
const UNASKED_SECONDS: f64 = 0.5;
/// Measured times to put one fraction together and reduce it, and more for each square of its bits.
const SECONDS_A_FRACTION: f64 = 1e-6;
const SECONDS_A_SQUARE_BIT: f64 = 1e-11;

/// The list that `of_graph` makes in `solves` solves, by the best technique that the options allow,
/// or that the `other` candidate makes with no chain.
pub fn answer<T>(
    game: &Prepared,
    other: Option<Candidate<T>>,
    solves: usize,
    options: &SolveOptions,
    of_graph: OfGraph<T>,
) -> Result<T> {
    let (structure, solves) = (game.structure(), solves as f64);
    // A list wants twice the digits of the odds.
    let mut costs = structure.float_costs(game.accuracy(), 2.0 * solves);
    if let Some(mut cost) = structure.lifting_cost() {
        let bits =
            structure.equations.determinant_bits * structure.states / structure.equations.cells;
        let fractions = solves * structure.states;
        cost.seconds *= solves;
        cost.seconds += fractions * (SECONDS_A_FRACTION + bits * bits * SECONDS_A_SQUARE_BIT);
        (cost.bytes, cost.allowance) = (fractions * (200.0 + bits), Some(MAX_SECONDS));
        let is_short = bits <= UNASKED_BITS && cost.seconds <= UNASKED_SECONDS;
        let is_small = options.unasked_seconds.map_or(is_short, |most| cost.seconds <= most);
        let is_due = is_small && options.choice == Choice::ExactIfSmall;
        // A mean too long for a double still has its fraction.
        cost.preference = if is_due { Preference::Fractions } else { Preference::LastResort };
        costs.extend((cost.seconds <= MAX_SECONDS).then_some(cost));
    }
    let all = costs.into_iter().map(|cost| game.on_graph(cost, of_graph)).chain(other);
    let candidates = all.filter(|candidate| options.allows(candidate.cost.method)).collect();
    let context = options.start(Default::default());
    Queue::of(candidates, TimeBudget::USUAL).answer(&context, || match options.forced() {
        None => refusal::too_many_rows(),
        Some(Method::Exact) => Error::too_large(
            "these fractions would take over an hour, or too much memory; leave out `exact` for \
             proven bounds",
        ),
        Some(method) if method.is_for_chains() => refusal::unsuited(method),
        Some(Method::Front) => Error::invalid(
            "`method=front` lists positions only for independent players in a short game; leave \
             `method` out",
        ),
        Some(method) => Error::invalid(format!(
            "`method={method}` gives nothing for single positions; leave `method` out"
        )),
    })
}
