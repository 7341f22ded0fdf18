//! The odds of any game that is a chain, from the flows into its absorbing states.

use dashu_int::IBig;

use crate::error::Result;
use crate::graph::Graph;
use crate::number::estimate::Estimate;
use crate::solve::accuracy::{Accuracy, parts};
use crate::solve::chain::exact::{self, Groups};
use crate::solve::chain::{self, Chained, Detail, Task, Technique};
use crate::solve::choose::{Candidate, Cost, Grade};
use crate::solve::method::Method;
use crate::solve::solution::Solution;

pub fn float_candidates(game: &dyn Chained) -> Vec<Candidate<'_, Solution>> {
    let costs = game.structure().float_costs(game.accuracy(), game.accuracy().solves());
    chain::candidates(game, costs, Detail::Outcomes, bounds)
}

/// Lifting takes any chain, so it gives up only after the allowance `last`, if that is given.
pub fn exact_candidates(game: &dyn Chained, last: Option<f64>) -> Vec<Candidate<'_, Solution>> {
    let costs = game.structure().exact_costs().into_iter().map(|(technique, cost)| {
        let cost = cost.times(game.accuracy().solves());
        let is_last =
            technique == Technique::Lifting && last.is_some_and(|most| cost.seconds <= most);
        (technique, Cost { allowance: last.filter(|_| is_last), ..cost })
    });
    chain::candidates(game, costs.collect(), Detail::Outcomes, fractions)
}

/// A group of absorbing states for each of the `wanted` parts.
pub fn groups_of_parts(graph: &Graph, accuracy: &Accuracy, wanted: &[usize]) -> Groups {
    let of_sink = graph.absorbing.iter().map(|sink| {
        let parts = parts(accuracy.wins, Some(sink.outcome), sink.is_tie);
        parts.filter_map(|part| wanted.binary_search(&part).ok()).collect()
    });
    Groups { count: wanted.len(), of_sink: of_sink.collect() }
}

fn bounds(Task { graph, technique, accuracy, budget }: Task) -> Result<Option<Solution>> {
    let flows = chain::flows(&graph.chain, technique, accuracy, budget)?;
    let Some(flows) = flows else { return Ok(None) };
    let mut sums = vec![None::<Estimate>; accuracy.wins + 1];
    for (sink, &flow) in graph.absorbing.iter().zip(&flows.absorbing) {
        for part in parts(accuracy.wins, Some(sink.outcome), sink.is_tie) {
            sums[part] = Some(sums[part].map_or(flow, |sum| sum.plus(flow)));
        }
    }
    let solution = Solution::bounded(accuracy, technique.method(), sums, None);
    Ok(Some(solution.with_moments(accuracy, flows.mean, flows.square)))
}

fn fractions(Task { graph, technique, accuracy, budget }: Task) -> Result<Option<Solution>> {
    // The last win is the rest. With the mirror, the two players split all but the ties evenly.
    let (tie, is_mirrored) = (accuracy.wins, graph.is_mirrored);
    let wins = if is_mirrored { 0..0 } else { 0..accuracy.wins - 1 };
    let wanted: Vec<usize> = wins.chain((accuracy.tie || is_mirrored).then_some(tie)).collect();
    let copies = |state: usize| {
        1 + usize::from(is_mirrored && graph.position(state)[0] != graph.position(state)[1])
    };
    let groups = groups_of_parts(graph, accuracy, &wanted);
    let Some(flows) =
        exact::flows(&graph.chain, technique, &groups, accuracy.variance, copies, budget)?
    else {
        return Ok(None);
    };
    let value = |index: usize| match wanted.binary_search(&index) {
        Ok(place) => flows.groups[place].clone(),
        Err(_) if index < tie => {
            let takes_ties =
                graph.absorbing.iter().any(|sink| sink.is_tie && sink.outcome == index);
            (if takes_ties { flows.groups[0].clone() } else { -&flows.groups[0] } + IBig::ONE)
                / IBig::from(2)
        }
        Err(_) if index == tie + 1 => flows.mean.clone(),
        Err(_) => flows.square.clone().expect("the variance was asked for"),
    };
    Solution::exactly(accuracy, |index| budget.context.check().map(|()| value(index))).map(Some)
}

/// `has_mean` says whether the game has a mean length that some method could find.
pub fn grade(solution: &Solution, accuracy: &Accuracy, has_mean: bool) -> Grade {
    let meets = |accuracy: &Accuracy| {
        let has_moments =
            solution.rounds.is_some() && (solution.variance.is_some() || !accuracy.variance);
        solution.is_narrow(accuracy) && (has_moments || !has_mean)
    };
    match solution.rounds {
        _ if solution.method == Method::Exact || meets(accuracy) => Grade::Good,
        _ if meets(&Accuracy { tolerance: None, variance: false, ..*accuracy }) => {
            Grade::Usable(solution.width())
        }
        Some(_) => Grade::Wide(solution.width()),
        None => Grade::Incomplete(solution.width()),
    }
}
