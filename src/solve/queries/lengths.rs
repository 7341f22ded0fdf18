//! Who wins in which round.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::prepared::Prepared;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::graph::{AbsorbingState, Chain, Explorer, Graph, Successor};
use crate::number::estimate::Estimate;
use crate::process::Focus;
use crate::progress::duration_in_words;
use crate::solve::accuracy::Detail;
use crate::solve::chain::exact::dixon;
use crate::solve::chain::{self, Direction, Searched, Structure};
use crate::solve::choose::{Budget, Candidate, Cost, Plan, Preference, Queue, TimeBudget, gave_up};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble, ROUNDING, UNDERFLOW};
use crate::solve::options::SolveOptions;
use crate::solve::problem::Problem;
use crate::solve::solution::Quantity;
use crate::solve::walks::{count, forward};

/// Measured time to reduce a fraction, for each square of its bits.
const SECONDS_A_SQUARE_BIT: f64 = 1e-12;
/// Measured times for one move of a chain: in double-doubles, in big integers, and for each of
/// their bits.
const SECONDS_A_MOVE: [f64; 3] = [3e-9, 4e-8, 2e-11];
/// Fractions that take no longer than this are given without being asked for.
const UNASKED_SECONDS: f64 = 0.5;

/// How to compute the probabilities of each round. The default is exact when that is cheap, and
/// bounds otherwise.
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

/// The probabilities that any game ends in just one round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// The round, from 1.
    pub round: u64,
    /// Each player's probability of winning in it.
    pub wins: Vec<Quantity>,
    /// The probability of a draw in it.
    pub draw: Quantity,
    /// The probability that the game has ended by then.
    pub ended: Quantity,
}

/// The outcomes or the absorbing states that are told apart, and their probabilities round by round.
type ByRound = (Vec<AbsorbingState>, Stream<Quantity>);

/// Each call gives the parts of the next round.
type Stream<T> = Box<dyn FnMut(&Context) -> Result<Vec<T>> + Send>;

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
        let (context, wins) = (options.context.clone(), self.wins().len());
        let (_, mut next) = self.endings_by_round(up_to, &Focus::default(), options)?;
        Ok(Box::new((1..=up_to).map(move |round| {
            let mut outcomes = context.check().and_then(|()| next(&context))?;
            let ended = outcomes.pop().expect("the sum comes last");
            let draw =
                outcomes.split_off(wins).pop().unwrap_or_else(|| Quantity::exactly(RBig::ZERO));
            Ok(Round { round, wins: outcomes, draw, ended })
        })))
    }

    /// The endings that a focus tells apart. Each call of the stream gives their probabilities in
    /// the next round, and then that of any end so far.
    pub(crate) fn endings_by_round(
        &self,
        up_to: u64,
        focus: &Focus,
        options: &LengthOptions,
    ) -> Result<ByRound> {
        if !(1..=forward::rounds::MAX_ROUNDS).contains(&up_to) {
            return Err(Error::invalid("`up-to` must be from 1 to 10^8"));
        }
        let (context, outcomes, rounds) = (&options.context, self.outcomes().len(), up_to as f64);
        let usual = &SolveOptions::default().context(context.clone());
        let detail = if focus.places.is_empty() { Detail::Outcomes } else { Detail::LastPositions };
        let game = match self {
            Self::BuiltIn(model) => Prepared::BuiltIn(Problem::new(model, usual)),
            Self::Custom(game) => {
                let mut explorer = Explorer::new(game, focus, context);
                explorer.extend(usual.most_positions(), up_to, context)?;
                if !explorer.covers(up_to) {
                    let message = "these rounds reach over 20 million positions; lower `up-to`";
                    return Err(Error::too_large(message));
                }
                Prepared::Custom(Searched::new(explorer.into_graph(), outcomes, usual)?)
            }
        };
        let graph = || match &game {
            Prepared::BuiltIn(_) => {
                self.graph(focus, detail.most_states(), context)?.ok_or_else(gave_up)
            }
            Prepared::Custom(searched) => Ok(Graph::clone(&searched.as_found)),
        };
        let by =
            |follow| move |_: Budget| graph().map(|all| followed(all, outcomes, detail, follow));
        let problem = game.problem().filter(|_| detail == Detail::Outcomes);
        let mut candidates = problem.and_then(|own| of_walks(own, rounds)).unwrap_or_else(|| {
            let [exact, float] = chain_costs(game.structure(), outcomes, rounds);
            vec![exact.candidate(by(by_counting as Follow)), float.candidate(by(by_passes))]
        });
        let is_exact = |candidate: &Candidate<_>| candidate.cost.method == Method::Exact;
        candidates.retain(|own| options.exact.is_none_or(|exact| exact == is_exact(own)));
        let queue = Queue::of(candidates, TimeBudget::USUAL);
        queue.answer(context, || no_rounds(&queue.plan, options))
    }
}

fn each_outcome(outcomes: usize) -> Vec<AbsorbingState> {
    (0..outcomes).map(|outcome| AbsorbingState::new(outcome, &[])).collect()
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

/// The candidates that follow each walk on its own, if the game is made of walks.
fn of_walks<'a>(problem: &'a Problem, rounds: f64) -> Option<Vec<Candidate<'a, ByRound>>> {
    let (model, walks) = (problem.model, problem.walks.as_deref()?);
    let outcomes = model.outcomes().len();
    let played = rounds.min(model.most_rounds().map_or(rounds, |most| most as f64));
    let (counting, bytes) = count::cost(walks, played);
    let reducing = seconds_to_reduce(rounds, problem.bits_a_round(), outcomes);
    let by_counting = move |_: Budget| {
        let mut rounds = count::Rounds::new(model, walks);
        let growth = rounds.growth.clone();
        let stream = in_fractions(outcomes, growth, Box::new(move |context| rounds.play(context)));
        Ok((each_outcome(outcomes), stream))
    };
    let by_propagation = move |_: Budget| {
        let stream = in_bounds(outcomes, Box::new(forward::rounds::each(model.clone(), walks)));
        Ok((each_outcome(outcomes), stream))
    };
    let exact = exact_cost(counting + reducing, bytes);
    let float = Cost::new(Method::Front, "", forward::rounds::cost(walks, played));
    Some(vec![exact.candidate(by_counting), float.candidate(by_propagation)])
}

fn exact_cost(seconds: f64, bytes: f64) -> Cost {
    let preference =
        if seconds <= UNASKED_SECONDS { Preference::Fractions } else { Preference::LastResort };
    Cost { preference, ..Cost::new(Method::Exact, "", (seconds, bytes)) }
}

fn seconds_to_reduce(rounds: f64, bits_a_round: f64, outcomes: usize) -> f64 {
    rounds * (rounds * bits_a_round).powi(2) * SECONDS_A_SQUARE_BIT * outcomes as f64 / 3.0
}

/// The costs of following a chain round by round, in fractions and in bounds.
fn chain_costs(structure: Structure, outcomes: usize, rounds: f64) -> [Cost; 2] {
    let Structure { states, moves, equations, .. } = structure;
    let [float, big, bit] = SECONDS_A_MOVE;
    // Rows with unlike totals are brought to their common multiple. That of the numbers up to n has
    // 1.5 n bits.
    let dixon::Work { bits, is_even, .. } = equations;
    let bits_a_round = if is_even { bits } else { (states * bits).min(1.5 * bits.exp2()) };
    let (moves, bits) = (rounds * states * moves, rounds * bits_a_round);
    let counting = moves * (big + bit * bits) + seconds_to_reduce(rounds, bits_a_round, outcomes);
    let in_bounds = Cost::new(Method::Iterate, "", (moves * float, 32.0 * states));
    [exact_cost(counting, states * bits / 4.0), in_bounds]
}

/// Follows a chain, given the ending of each absorbing state and the number of endings.
type Follow = fn(Chain, Vec<usize>, usize) -> Stream<Quantity>;

/// The states that stand for no end and for the unexplored get a place beyond the endings.
fn followed(graph: Graph, outcomes: usize, detail: Detail, follow: Follow) -> ByRound {
    let mut endings = each_outcome(if detail == Detail::Outcomes { outcomes } else { 0 });
    let place = |sink: AbsorbingState| match detail {
        _ if sink.outcome >= outcomes => usize::MAX,
        Detail::Outcomes => sink.outcome,
        _ => {
            endings.push(sink);
            endings.len() - 1
        }
    };
    let ending_of = graph.absorbing.into_iter().map(place).collect();
    let stream = follow(graph.chain, ending_of, endings.len());
    (endings, stream)
}

/// The endings of each round, and then the sum of all so far.
fn in_fractions(outcomes: usize, growth: UBig, mut numerators: Stream<IBig>) -> Stream<Quantity> {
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

fn in_bounds(outcomes: usize, mut estimates: Stream<Estimate>) -> Stream<Quantity> {
    let (mut sums, mut terms) = ([DoubleDouble::ZERO; 3], 0.0);
    Box::new(move |context| {
        let mut parts = estimates(context)?;
        parts.truncate(outcomes);
        for &Estimate { lower, value, upper } in &parts {
            sums.iter_mut().zip([lower, value, upper]).for_each(|(sum, term)| *sum += term.into());
            terms += 1.0;
        }
        let [lower, value, upper] = sums.map(|sum| sum.high);
        let error = terms * DD_ROUNDING + 2.0 * ROUNDING;
        let ended = Estimate::between(lower * (1.0 - error), value.min(1.0), upper * (1.0 + error));
        parts.push(if upper == 0.0 { Estimate::certain(0.0) } else { ended.widened(0.0) });
        Ok(parts.into_iter().map(Quantity::from).collect())
    })
}

/// The weighted paths through a chain, whose absorbing states have these outcomes.
fn by_counting(chain: Chain, outcome_of: Vec<usize>, outcomes: usize) -> Stream<Quantity> {
    let (weights, total) = chain.with_one_total(|_| true).expect("any total will do");
    let mut paths = vec![UBig::ZERO; chain.len()];
    paths[chain.start] = UBig::ONE;
    let round = move |context: &Context| {
        let before = std::mem::replace(&mut paths, vec![UBig::ZERO; chain.len()]);
        let mut won = vec![IBig::ZERO; outcomes + 1];
        for (state, count) in before.iter().enumerate().filter(|(_, count)| !count.is_zero()) {
            for (successor, weight) in chain.moves_with(state, &weights) {
                match successor {
                    Successor::Transient(next) => paths[next] += count * weight,
                    Successor::Absorbing(k) => won[outcome_of[k].min(outcomes)] += count * weight,
                }
            }
            context.check()?;
        }
        Ok(won)
    };
    in_fractions(outcomes, total, Box::new(round))
}

fn by_passes(chain: Chain, outcome_of: Vec<usize>, outcomes: usize) -> Stream<Quantity> {
    let (mut mass, mut error) = (chain::at_start(&chain), 0.0);
    let round = move |context: &Context| {
        let pass = chain::pass(&chain, Direction::Forward, &mass, context)?;
        (mass, error) = (pass.onward, error + chain::roundings_a_pass(&chain) * DD_ROUNDING);
        let mut won = vec![None::<DoubleDouble>; outcomes + 1];
        for (&outcome, mass) in outcome_of.iter().zip(pass.absorbing) {
            *won[outcome.min(outcomes)].get_or_insert_default() += mass;
        }
        let bounded =
            |DoubleDouble { high, .. }| Estimate::around(high, high * error.exp_m1() + UNDERFLOW);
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
            let (game, float) = (Game::BuiltIn(model.clone()), LengthOptions::default().float());
            let (_, mut bounded) = game.endings_by_round(up_to, &Focus::default(), &float).unwrap();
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
