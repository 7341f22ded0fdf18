//! Who wins in which round.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::prepared::Prepared;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::graph::{Chain, Explorer, Landing};
use crate::number::estimate::Estimate;

use crate::progress::duration_in_words;
use crate::solve::chain::exact::lift;
use crate::solve::chain::{self, Chained, Detail, Direction, Searched};
use crate::solve::choose::{Grade, Offer, Patience, Plan, Preference, Queue, Quote, Turn};
use crate::solve::method::Method;
use crate::solve::numeric::pair::{PAIR_ROUNDING, Pair, ROUNDING, UNDERFLOW};
use crate::solve::options::SolveOptions;
use crate::solve::problem::Problem;
use crate::solve::solution::Quantity;
use crate::solve::walks::{count, front};

/// Measured time to reduce a fraction, for each square of its bits.
const SECONDS_A_SQUARE_BIT: f64 = 1e-12;
/// Measured times for one move of a chain: in pairs, in big integers, and for each of their bits.
const SECONDS_A_MOVE: [f64; 3] = [3e-9, 4e-8, 2e-11];
/// Fractions that take no longer than this are given without being asked for.
const UNASKED_SECONDS: f64 = 0.5;

/// How to compute the chances of each round. The default is exact when that is cheap, and bounds
/// otherwise.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LengthOptions {
    /// Whether fractions are wanted, if that was said.
    exact: Option<bool>,
    context: Context,
}

impl LengthOptions {
    /// Gives fractions, or refuses if they would take over an hour.
    pub fn exact(self) -> Self {
        Self { exact: Some(true), ..self }
    }

    pub(crate) fn float(self) -> Self {
        Self { exact: Some(false), ..self }
    }

    /// Works in this context.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }
}

/// The chances that any game ends in just one round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// The round, from 1.
    pub round: u64,
    /// Each player's chance to win in it.
    pub wins: Vec<Quantity>,
    /// The chance of a draw in it.
    pub draw: Quantity,
    /// The chance that the game has ended by then.
    pub ended: Quantity,
}

/// Each call gives the parts of the next round.
type Source<T> = Box<dyn FnMut(&Context) -> Result<Vec<T>> + Send>;

impl Game {
    /// The probability of each outcome in each round from 1 to `up_to`, computed as it is read.
    /// Only those rounds are followed, so it can be exact for endless positions too.
    ///
    /// ```
    /// use chipgame::{Game, LengthOptions};
    ///
    /// let rounds = Game::new(1, 2, 4, 4)?.lengths(3, &LengthOptions::default())?;
    /// let ended = rounds.map(|round| Ok(round?.ended.bounds.value));
    /// assert_eq!(ended.collect::<chipgame::Result<Vec<_>>>()?, [0.0, 0.5, 1.0]);
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn lengths(
        &self,
        up_to: u64,
        options: &LengthOptions,
    ) -> Result<Box<dyn Iterator<Item = Result<Round>> + Send>> {
        if !(1..=front::rounds::MAX_ROUNDS).contains(&up_to) {
            return Err(Error::invalid("`up-to` must be from 1 to 10^8"));
        }
        let (context, outcomes) = (options.context.clone(), self.outcomes().len());
        let usual = &SolveOptions::default().context(context.clone());
        let game = match self {
            Self::BuiltIn(model) => Prepared::BuiltIn(Problem::new(model, usual)),
            Self::Custom(game) => {
                let mut explorer = Explorer::new(game, false, &context);
                explorer.extend(usual.most_positions(), up_to, &context)?;
                if !explorer.covers(up_to) {
                    return Err(Error::too_large(
                        "these rounds reach over 20 million positions; lower `up-to`",
                    ));
                }
                Prepared::Custom(Searched::new(explorer.into_graph(), outcomes, usual)?, None)
            }
        };
        let by_walks = game.problem().and_then(|problem| walk_offers(problem, up_to as f64));
        let mut offers =
            by_walks.unwrap_or_else(|| chain_offers(game.chain(), outcomes, up_to as f64));
        offers.retain(|offer| {
            options.exact.is_none_or(|exact| exact == (offer.quote.method == Method::Exact))
        });
        let queue = Queue::of(offers, Patience::USUAL);
        let tried = queue.run(|_| Grade::Good, &context)?;
        let mut next = tried.or_refuse(&context, || no_rounds(&queue.plan, options))?;
        let wins = self.wins().len();
        Ok(Box::new((1..=up_to).map(move |round| {
            let mut outcomes = context.check().and_then(|()| next(&context))?;
            let ended = outcomes.pop().expect("the sum comes last");
            let draw =
                outcomes.split_off(wins).pop().unwrap_or_else(|| Quantity::exactly(RBig::ZERO));
            Ok(Round { round, wins: outcomes, draw, ended })
        })))
    }
}

fn no_rounds(plan: &Plan, options: &LengthOptions) -> Error {
    let Some(seconds) = plan.quickest_refused().filter(|_| plan.method().is_none()) else {
        return Error::too_large(
            "the rounds of joint moves take up to 30 million positions; choose smaller targets",
        );
    };
    let more = if options.exact == Some(true) { ", or leave out `exact`" } else { "" };
    let time = duration_in_words(seconds);
    Error::too_large(format!("these rounds would take {time}; lower `up-to`{more}"))
}

/// The offers to follow each walk on its own, if the game is made of walks.
fn walk_offers<'a>(problem: &'a Problem, rounds: f64) -> Option<Vec<Offer<'a, Source<Quantity>>>> {
    let (model, walks) = (problem.model, problem.walks.as_deref()?);
    let outcomes = model.outcomes().len();
    let played = rounds.min(model.most_rounds().map_or(rounds, |most| most as f64));
    let (counting, bytes) = count::cost(walks, played);
    let reducing = seconds_to_reduce(rounds, problem.bits_a_round(), outcomes);
    let by_counting = move |_: Turn| {
        let mut rounds = count::Rounds::new(model, walks);
        let growth = rounds.growth.clone();
        Ok(Some(in_fractions(outcomes, growth, Box::new(move |context| rounds.play(context)))))
    };
    let by_front =
        move |_: Turn| Ok(Some(in_bounds(outcomes, Box::new(front::rounds::each(model, walks)))));
    Some(vec![
        exact_quote(counting + reducing, bytes).offer(by_counting),
        Quote::new(Method::Front, "", front::rounds::cost(walks, played)).offer(by_front),
    ])
}

fn exact_quote(seconds: f64, bytes: f64) -> Quote {
    let preference =
        if seconds <= UNASKED_SECONDS { Preference::Fractions } else { Preference::LastResort };
    Quote { preference, ..Quote::new(Method::Exact, "", (seconds, bytes)) }
}

fn seconds_to_reduce(rounds: f64, bits_a_round: f64, outcomes: usize) -> f64 {
    rounds * (rounds * bits_a_round).powi(2) * SECONDS_A_SQUARE_BIT * outcomes as f64 / 3.0
}

/// The offers to follow a game's chain round by round.
fn chain_offers(
    game: &dyn Chained,
    outcomes: usize,
    rounds: f64,
) -> Vec<Offer<'_, Source<Quantity>>> {
    let (shape, [pair, big, bit]) = (game.shape(), SECONDS_A_MOVE);
    // Rows with unlike totals are brought to their common multiple. That of the numbers up to n has 1.5 n bits.
    let lift::Work { bits, is_even, .. } = shape.equations;
    let bits_a_round = if is_even { bits } else { (shape.states * bits).min(1.5 * bits.exp2()) };
    let (moves, bits) = (rounds * shape.states * shape.moves, rounds * bits_a_round);
    let counting = moves * (big + bit * bits) + seconds_to_reduce(rounds, bits_a_round, outcomes);
    let from = move |source: fn(Chain, Vec<usize>, usize) -> Source<Quantity>| {
        move |turn: Turn| {
            let graph = game.graph(None, Detail::Outcomes, turn)?.map(std::rc::Rc::unwrap_or_clone);
            Ok(graph.map(|graph| {
                source(graph.chain, graph.endings.iter().map(|end| end.outcome).collect(), outcomes)
            }))
        }
    };
    vec![
        exact_quote(counting, shape.states * bits / 4.0).offer(from(by_counting)),
        Quote::new(Method::Iterate, "", (moves * pair, 32.0 * shape.states)).offer(from(by_passes)),
    ]
}

/// The outcomes of each round, and then the sum of all so far.
fn in_fractions(outcomes: usize, growth: UBig, mut numerators: Source<IBig>) -> Source<Quantity> {
    let (mut ended, mut denominator) = (IBig::ZERO, UBig::ONE);
    Box::new(move |context| {
        let mut parts = numerators(context)?;
        parts.truncate(outcomes);
        denominator *= &growth;
        ended = &ended * &growth + parts.iter().sum::<IBig>();
        let fraction = |top| Quantity::exactly(RBig::from_parts(top, denominator.clone()));
        Ok(parts.into_iter().chain([ended.clone()]).map(fraction).collect())
    })
}

fn in_bounds(outcomes: usize, mut estimates: Source<Estimate>) -> Source<Quantity> {
    let (mut sums, mut terms) = ([Pair::ZERO; 3], 0.0);
    Box::new(move |context| {
        let mut parts = estimates(context)?;
        parts.truncate(outcomes);
        for &Estimate { lower, value, upper } in &parts {
            sums.iter_mut().zip([lower, value, upper]).for_each(|(sum, term)| *sum += term.into());
            terms += 1.0;
        }
        let ([lower, value, upper], error) =
            (sums.map(|sum| sum.high), terms * PAIR_ROUNDING + 2.0 * ROUNDING);
        let ended = Estimate::between(lower * (1.0 - error), value.min(1.0), upper * (1.0 + error));
        parts.push(if upper == 0.0 { Estimate::certain(0.0) } else { ended.widened(0.0) });
        Ok(parts.into_iter().map(Quantity::from).collect())
    })
}

/// The weighted paths through a chain, whose endings have these outcomes.
fn by_counting(chain: Chain, outcome_of: Vec<usize>, outcomes: usize) -> Source<Quantity> {
    let (weights, total) = chain.with_one_total(|_| true).expect("any total will do");
    let mut paths = vec![UBig::ZERO; chain.len()];
    paths[chain.start] = UBig::ONE;
    let round = move |context: &Context| {
        let before = std::mem::replace(&mut paths, vec![UBig::ZERO; chain.len()]);
        let mut won = vec![IBig::ZERO; outcomes];
        for (state, count) in before.iter().enumerate().filter(|(_, count)| !count.is_zero()) {
            for (landing, weight) in chain.moves_with(state, &weights) {
                match landing {
                    Landing::State(next) => paths[next] += count * weight,
                    Landing::Ending(ending) if outcome_of[ending] < outcomes => {
                        won[outcome_of[ending]] += count * weight
                    }
                    Landing::Ending(_) => {}
                }
            }
            context.check()?;
        }
        Ok(won)
    };
    in_fractions(outcomes, total, Box::new(round))
}

fn by_passes(chain: Chain, outcome_of: Vec<usize>, outcomes: usize) -> Source<Quantity> {
    let (mut mass, mut error) = (chain::at_start(&chain), 0.0);
    let round = move |context: &Context| {
        let pass = chain::pass(&chain, Direction::Forward, &mass, context)?;
        (mass, error) = (pass.onward, error + chain::roundings_a_pass(&chain) * PAIR_ROUNDING);
        let mut won = vec![None::<Pair>; outcomes];
        for (&outcome, mass) in
            outcome_of.iter().zip(pass.endings).filter(|(outcome, _)| **outcome < outcomes)
        {
            *won[outcome].get_or_insert_default() += mass;
        }
        let bounded = |Pair { high, .. }| Estimate::around(high, high * error.exp_m1() + UNDERFLOW);
        Ok(won.into_iter().map(|won| won.map_or(Estimate::certain(0.0), bounded)).collect())
    };
    in_bounds(outcomes, Box::new(round))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::testing::{random_games, random_models};

    #[test]
    fn bounds_hold_the_fractions_to_twelve_digits() {
        let games = random_games(4, 200, &["1/2", "1/3", "0.99"])
            .take(40)
            .map(|game| (Model::from(game), 300));
        for (model, up_to) in games.chain(
            random_models(3)
                .filter(|m| m.most_positions() < 999.0 || !m.is_finite())
                .take(300)
                .map(|model| (model, 20)),
        ) {
            let (context, outcomes) = (Context::default(), model.outcomes().len());
            let problem = Problem::new(&model, &SolveOptions::default());
            let turn = Turn { seconds: 0.0, allowance: 1.0, context: &context };
            let mut bounded = match &problem.walks {
                Some(walks) => in_bounds(outcomes, Box::new(front::rounds::each(&model, walks))),
                None => (chain_offers(&problem, outcomes, 1.0)[1].run)(turn).unwrap().unwrap(),
            };
            for exact in
                model.lengths(up_to, &LengthOptions::default().exact()).unwrap().map(Result::unwrap)
            {
                let truths =
                    exact.wins.iter().chain([&exact.draw]).take(outcomes).chain([&exact.ended]);
                for (Quantity { bounds: truth, .. }, Quantity { bounds, .. }) in
                    truths.zip(bounded(&context).unwrap())
                {
                    assert!(
                        bounds.contains(truth.lower) && bounds.contains(truth.upper),
                        "{model}: {bounds:?} {exact:?}"
                    );
                    assert!(bounds.width() <= 1e-12 * truth.value + 1e-245, "{model}");
                }
            }
        }
    }
}
