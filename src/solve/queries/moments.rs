//! The moments of rewards, jointly with each way to end.
//!
//! A *score* is the sum of a reward over the moves of a game. Let `v` be the expected visits to each
//! state, and `x` the same with each visit weighted by the score so far. Then `v = start + v Q`, and
//! `x = v R + x Q`, where `R` is `Q` with each move times its reward. The mass that `v R + x Q` sends
//! to an absorbing state is the mean of the score on that ending. A product of two scores takes one
//! more such solve, by the binomial theorem. Gains and losses are scores of their own, so no
//! sum here cancels.

use std::ops::{AddAssign, Mul};

use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::Result;
use crate::graph::{AbsorbingState, Chain, Graph, Successor};
use crate::number::estimate::Estimate;
use crate::number::value::Value;
use crate::process::Focus;
use crate::solve::chain::{self, Direction, Solver, Task, exact};
use crate::solve::choose::give_up_if;
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble};
use crate::solve::solution::Quantity;

/// What a residual may leave open of the visits, as a proportion of their source.
const VISITS_ERROR: f64 = 1e-19;

/// With long fractions, these take some milliseconds.
const STATES_A_CHECK: usize = 64;

/// One way for play to stop.
pub struct Moments<T = Quantity> {
    /// The last position. Only the places that are in focus mean anything.
    pub position: Vec<i64>,
    /// The place of the outcome. After the game's own come no end, and the unexplored.
    pub outcome: usize,
    /// For each of the [`monomials`], its mean on this ending. The first is the probability.
    pub moments: Vec<T>,
}

impl<T: Clone> Moments<T> {
    /// From a column for each monomial, with an entry for each absorbing state.
    pub(super) fn of(graph: &Graph, columns: &[Vec<T>]) -> Vec<Self> {
        let row = |(k, sink): (usize, &AbsorbingState)| Self {
            position: sink.position.clone(),
            outcome: sink.outcome,
            moments: columns.iter().map(|column| column[k].clone()).collect(),
        };
        graph.absorbing.iter().enumerate().map(row).collect()
    }
}

/// The products of up to `degree` scores, the shorter first. The scores are the gains and the losses
/// of each running total in turn, and then the rounds.
pub fn monomials(focus: &Focus, degree: u32) -> Vec<Vec<usize>> {
    let scores = 2 * focus.rewards.len() + usize::from(focus.rounds);
    let singles = (0..scores).map(|i| vec![i]).take_while(|_| degree >= 1);
    let pairs =
        (0..scores).flat_map(|i| (i..scores).map(move |j| vec![i, j])).take_while(|_| degree >= 2);
    [Vec::new()].into_iter().chain(singles).chain(pairs).collect()
}

/// What a move makes of a monomial beside itself: the place of a shorter one, and the scores whose
/// rewards multiply that.
pub fn terms(monomial: &[usize]) -> Vec<(usize, &[usize])> {
    match monomial {
        [] => Vec::new(),
        [i, j] => vec![(0, monomial), (1 + i, &monomial[1..]), (1 + j, &monomial[..1])],
        _ => vec![(0, monomial)],
    }
}

/// For each score, its reward on the move of each weight. A formula counts as a gain.
pub fn rewards(graph: &Graph, focus: &Focus) -> Vec<Vec<Value>> {
    let (totals, weights) = (focus.rewards.len(), graph.chain.weights.len());
    let part = |score: usize, k: usize| {
        let (reward, is_gain) =
            (graph.rewards.get(k * totals + score / 2), score.is_multiple_of(2));
        match reward.cloned().map(Value::with_rational_ends) {
            Some(Value::Exact(reward)) => {
                RBig::ZERO.max(if is_gain { reward } else { -reward }).into()
            }
            Some(formula) if is_gain => formula,
            _ => RBig::ZERO.into(),
        }
    };
    let parts = (0..2 * totals).map(|score| (0..weights).map(|k| part(score, k)).collect());
    parts.chain(focus.rounds.then(|| vec![RBig::ONE.into(); weights])).collect()
}

/// For each monomial, its mean on each absorbing state.
type Columns = Vec<Vec<Quantity>>;

pub fn of_graph(task: Task, focus: &Focus, degree: u32) -> Result<Columns> {
    let (Task { graph, budget, .. }, monomials) = (task, &monomials(focus, degree));
    let exactly = |reward: &Value| Some(reward.ends()?.0.clone());
    let of_score = |rewards: &Vec<Value>| rewards.iter().filter_map(exactly).collect();
    let rewards: Vec<Vec<RBig>> = rewards(graph, focus).iter().map(of_score).collect();
    if budget.cost.method != Method::Exact {
        return in_doubles(task, monomials, &rewards);
    }
    let (chain, context) = (&graph.chain, budget.context);
    let visits = exact::solver(chain, Direction::Forward, budget)?;
    let tables = Tables { chain, probabilities: chain.fractions(), rewards, context };
    let flows = tables.flows(monomials, RBig::ONE, &mut |_, source| visits(source))?;
    let exactly = |flows: Vec<RBig>| flows.into_iter().map(Quantity::exactly).collect();
    Ok(flows.into_iter().map(exactly).collect())
}

fn in_doubles(task: Task, monomials: &[Vec<usize>], rewards: &[Vec<RBig>]) -> Result<Columns> {
    let (chain, context) = (&task.graph.chain, task.budget.context);
    let mut solver = Solver::new(chain, task.budget)?;
    let rounded = |rewards: &Vec<RBig>| rewards.iter().map(DoubleDouble::of_fraction).collect();
    let rewards: Vec<Vec<_>> = rewards.iter().map(rounded).collect();
    // An error in the visits comes back in the next degree times a reward, and once a round.
    let largest = rewards.iter().flatten().fold(1.0, |most, reward| reward.high.max(most));
    let growth = 1.0 + 3.0 * solver.longest_mean * largest;
    let (mut relative, mut absolute) = (0f64, [0f64; 3]);
    let solve = &mut |degree: usize, source: Vec<DoubleDouble>| {
        let error = VISITS_ERROR * source.iter().map(|mass| mass.high).sum::<f64>();
        let solved = solver.solve(Direction::Forward, source, error)?;
        relative = relative.max(solved.relative);
        absolute[degree] = absolute[degree].max(solved.absolute);
        Ok(solved.values)
    };
    let tables = Tables { chain, probabilities: chain::probabilities(chain), rewards, context };
    let flows = tables.flows(monomials, DoubleDouble::ONE, solve)?;
    // There are three degrees, with a solve and up to four passes each.
    let relative = 3.01 * (relative + 4.0 * (chain::roundings_a_pass(chain) + 4.0) * DD_ROUNDING);
    let bounded = |(monomial, flows): (&Vec<usize>, Vec<DoubleDouble>)| {
        let errors = absolute[..=monomial.len()].iter();
        let absolute = 1.001 * errors.fold(0.0, |lower, own| lower * growth + own);
        let bounds = flows.iter().map(|x| Estimate::around(x.high, x.high * relative + absolute));
        bounds.map(Quantity::from).collect()
    };
    let all: Columns = monomials.iter().zip(flows).map(bounded).collect();
    give_up_if(all.iter().flatten().any(|mean| !mean.bounds.width().is_finite()))?;
    give_up_if(all[0].iter().any(|p| p.bounds.width() > task.accuracy.width(0.0)))?;
    Ok(all)
}

/// Gives the visits that some mass makes, for a monomial of some degree.
type Visits<'a, T> = &'a mut dyn FnMut(usize, Vec<T>) -> Result<Vec<T>>;

/// A chain's probabilities and rewards, for each weight, in one kind of number.
struct Tables<'a, T> {
    chain: &'a Chain,
    probabilities: Vec<T>,
    rewards: Vec<Vec<T>>,
    context: &'a Context,
}

impl<T: Clone + Default + PartialEq + AddAssign + Mul<Output = T>> Tables<'_, T> {
    fn flows(&self, monomials: &[Vec<usize>], one: T, visits: Visits<T>) -> Result<Vec<Vec<T>>> {
        let (mut solved, mut all, zero) = (Vec::<Vec<T>>::new(), Vec::new(), T::default());
        for monomial in monomials {
            let mut source = vec![zero.clone(); self.chain.len()];
            let mut flows = vec![zero.clone(); self.chain.absorbing];
            source[self.chain.start] = if monomial.is_empty() { &one } else { &zero }.clone();
            for (shorter, scores) in terms(monomial) {
                self.pass(&solved[shorter], scores, &mut source, &mut flows)?;
            }
            let is_zero = source.iter().all(|mass| *mass == zero);
            let own = if is_zero { Vec::new() } else { visits(monomial.len(), source)? };
            self.pass(&own, &[], &mut [], &mut flows)?;
            solved.extend((monomial.len() < 2).then_some(own));
            all.push(flows);
            self.context.report(all.len() as f64 / monomials.len() as f64)?;
        }
        Ok(all)
    }

    /// Adds what one round makes of some mass, with each move times its rewards for some scores.
    fn pass(&self, mass: &[T], scores: &[usize], onward: &mut [T], flows: &mut [T]) -> Result<()> {
        let times = |(k, p): (usize, &T)| {
            scores.iter().fold(p.clone(), |p, &score| p * self.rewards[score][k].clone())
        };
        let factors: Vec<_> = self.probabilities.iter().enumerate().map(times).collect();
        let zero = T::default();
        for (state, mass) in mass.iter().enumerate() {
            for (to, factor) in self.chain.moves_with(state, &factors).filter(|(_, x)| **x != zero)
            {
                let sum = match to {
                    Successor::Transient(next) => onward.get_mut(next),
                    Successor::Absorbing(sink) => flows.get_mut(sink),
                };
                sum.into_iter().for_each(|sum| *sum += mass.clone() * factor.clone());
            }
            self.context.check_every(STATES_A_CHECK, state)?;
        }
        Ok(())
    }
}
