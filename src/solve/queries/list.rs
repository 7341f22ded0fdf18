//! The offers for an answer that has a row for each position.

use super::prepared::Prepared;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::graph::Graph;
use crate::solve::aim::Aim;
use crate::solve::chain::{self, Detail, Searched, Technique};
use crate::solve::choose::{Grade, MAX_SECONDS, Offer, Patience, Preference, Queue, Turn};
use crate::solve::method::Method;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::problem::Problem;
use crate::solve::refusal;

/// Fractions are given unasked up to this many bits each, if they take under the time after it.
const UNASKED_BITS: f64 = 5_000.0;
const UNASKED_SECONDS: f64 = 0.5;
/// Measured times to put one fraction together and reduce it, and more for each square of its bits.
const SECONDS_A_FRACTION: f64 = 1e-6;
const SECONDS_A_SQUARE_BIT: f64 = 1e-11;

pub fn prepare<'a>(game: &'a Game, detail: Detail, options: &SolveOptions) -> Result<Prepared<'a>> {
    let mut prepared = game.prepare(detail, options, &options.start(Default::default()))?;
    let (Prepared::BuiltIn(Problem { aim, .. }) | Prepared::Custom(Searched { aim, .. }, _)) =
        &mut prepared;
    *aim = aim.for_list();
    Ok(prepared)
}

/// The list that `of_graph` makes in `solves` solves, by the best technique that the options allow,
/// or that the `other` offer makes with no chain.
pub fn answer<T>(
    game: &Prepared,
    other: Option<Offer<T>>,
    detail: Detail,
    solves: usize,
    options: &SolveOptions,
    of_graph: impl Fn(&Graph, Technique, &Aim, Turn) -> Result<Option<T>> + Copy,
) -> Result<T> {
    let (game, solves) = (game.chain(), solves as f64);
    let shape = game.shape();
    // A list wants twice the digits of the odds.
    let mut quotes = shape.float_quotes(game.aim(), 2.0 * solves);
    if let Some((technique, mut quote)) = shape.exact_quotes().pop() {
        let bits = shape.equations.determinant_bits * shape.states / shape.equations.cells;
        let fractions = solves * shape.states;
        quote.seconds *= solves;
        quote.seconds += fractions * (SECONDS_A_FRACTION + bits * bits * SECONDS_A_SQUARE_BIT);
        (quote.bytes, quote.allowance) = (fractions * (200.0 + bits), Some(MAX_SECONDS));
        let is_small = bits <= UNASKED_BITS && quote.seconds <= UNASKED_SECONDS;
        let is_due = is_small && options.choice == Choice::ExactIfSmall;
        // A mean too long for a double still has its fraction.
        quote.preference = if is_due { Preference::Fractions } else { Preference::LastResort };
        quotes.extend((quote.seconds <= MAX_SECONDS).then_some((technique, quote)));
    }
    let mut offers = chain::offers(game, quotes, detail, of_graph);
    offers.extend(other);
    offers.retain(|offer| options.forced().is_none_or(|method| method == offer.quote.method));
    let context = options.start(Default::default());
    let tried = Queue::of(offers, Patience::USUAL).run(|_| Grade::Good, &context)?;
    tried.or_refuse(&context, || match options.forced() {
        None => refusal::too_many_rows(),
        Some(Method::Exact) => Error::too_large("these fractions would take over an hour, or too much memory; leave out `exact` for proven bounds"),
        Some(method) if method.is_for_chains() => refusal::unsuited(method),
        Some(Method::Front) => Error::invalid("`method=front` lists positions only for independent players in a short game; leave `method` out"),
        Some(method) => Error::invalid(format!("`method={method}` gives nothing for single positions; leave `method` out")),
    })
}
