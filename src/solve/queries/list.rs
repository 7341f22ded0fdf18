//! The offers for an answer that has a row for each position.

use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::model::Model;
use crate::solve::aim::Aim;
use crate::solve::chain::{self, Chained, Detail, Technique};
use crate::solve::choose::{Grade, MAX_SECONDS, Offer, Patience, Plan, Preference, Quote, Turn};
use crate::solve::method::Method;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::problem::{PLANNING_SECONDS, Problem};
use crate::solve::refusal;

/// Fractions are given unasked up to this many bits each, if they take under the time after it.
const UNASKED_BITS: f64 = 5_000.0;
const UNASKED_SECONDS: f64 = 0.5;
/// Measured times to put one fraction together and reduce it, and more for each square of its bits.
const SECONDS_A_FRACTION: f64 = 1e-6;
const SECONDS_A_SQUARE_BIT: f64 = 1e-11;
/// A list has many tiny chances, so a method that keeps their digits is preferred up to this time.
const SECONDS_FOR_DIGITS: f64 = 1.0;

/// The aim for a list, from that for the odds.
pub fn aim(usual: Aim) -> Aim {
    Aim { sharp: true, variance: false, seconds_for_digits: SECONDS_FOR_DIGITS, ..usual }
}

pub fn problem<'a>(model: &'a Model, options: &SolveOptions) -> Result<Problem<'a>> {
    options.check()?;
    let mut problem = Problem::new(model, options);
    if problem.positions > Detail::States.most_states() as f64 {
        return Err(refusal::too_many_rows());
    }
    problem.aim = aim(problem.aim);
    problem.find_horizon(PLANNING_SECONDS, &options.context).map(|_| problem)
}

/// The list that `of_graph` makes in `solves` solves, by the best technique that the options allow.
pub fn answer<T>(
    game: &dyn Chained,
    detail: Detail,
    solves: usize,
    options: &SolveOptions,
    of_graph: impl Fn(&Graph, Technique, &Aim, Turn) -> Result<Option<T>> + Copy,
) -> Result<T> {
    answer_or(None, game, detail, solves, options, of_graph)
}

/// The same, with another offer beside those of the chain.
pub fn answer_or<T>(
    other: Option<Offer<T>>,
    game: &dyn Chained,
    detail: Detail,
    solves: usize,
    options: &SolveOptions,
    of_graph: impl Fn(&Graph, Technique, &Aim, Turn) -> Result<Option<T>> + Copy,
) -> Result<T> {
    let (shape, solves) = (game.shape(), solves as f64);
    let (fractions, bits) = (
        solves * shape.states,
        shape.equations.determinant_bits * shape.states / shape.equations.cells,
    );
    let lifting =
        shape.exact_quotes().into_iter().filter(|(technique, _)| *technique == Technique::Lifting);
    let lifting = lifting.map(|(technique, quote)| {
        let seconds = solves * quote.seconds
            + fractions * (SECONDS_A_FRACTION + bits * bits * SECONDS_A_SQUARE_BIT);
        let is_small = options.choice == Choice::ExactIfSmall
            && bits <= UNASKED_BITS
            && seconds <= UNASKED_SECONDS;
        // A mean too long for a double still has its fraction.
        let preference = if is_small { Preference::Fractions } else { Preference::LastResort };
        (
            technique,
            Quote {
                seconds,
                bytes: fractions * (200.0 + bits),
                preference,
                allowance: Some(MAX_SECONDS),
                ..quote
            },
        )
    });
    // A list wants twice the digits of the odds.
    let mut quotes = shape.float_quotes(game.aim(), 2.0 * solves);
    quotes.extend(lifting.filter(|(_, quote)| quote.seconds <= MAX_SECONDS));
    let (mut offers, context) =
        (chain::offers(game, quotes, detail, of_graph), options.start(Default::default()));
    offers.extend(other);
    offers.retain(|offer| options.forced().is_none_or(|method| method == offer.quote.method));
    let tried = Plan::of(&offers, Patience::USUAL).run(&offers, |_| Grade::Good, &context)?;
    tried.or_refuse(&context, || match options.forced() {
        None => refusal::too_many_rows(),
        Some(Method::Exact) => Error::too_large("these fractions would take over an hour, or too much memory; leave out `exact` for proven bounds"),
        Some(method) if method.is_for_chains() => refusal::unsuited(method),
        Some(Method::Front) => Error::invalid("`method=front` lists positions only for independent players in a short game; leave `method` out"),
        Some(method) => Error::invalid(format!("`method={method}` gives nothing for single positions; leave `method` out")),
    })
}
