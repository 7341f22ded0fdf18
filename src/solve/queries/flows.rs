//! The odds of any game that is a chain, from the flows into its absorbing states.

use dashu_int::IBig;
use itertools::Itertools;

use crate::error::Result;
use crate::graph::Graph;
use crate::number::estimate::Estimate;
use crate::solve::accuracy::{Accuracy, parts};
use crate::solve::chain::{self, Task, exact};
use crate::solve::choose::Grade;
use crate::solve::method::Method;
use crate::solve::solution::Solution;

/// The absorbing states that add to a part.
pub fn group_of(graph: &Graph, wins: usize, part: usize) -> Vec<usize> {
    let sinks = graph.absorbing.iter();
    sinks.positions(|sink| parts(wins, Some(sink.outcome), sink.is_tie).contains(&part)).collect()
}

pub fn bounds(Task { graph, accuracy, budget }: Task) -> Result<Solution> {
    let flows = chain::flows(&graph.chain, accuracy, budget)?;
    let sinks = |part| group_of(graph, accuracy.wins, part).into_iter();
    let sum = |part| sinks(part).map(|sink| flows.absorbing[sink]).reduce(Estimate::plus);
    let solution =
        accuracy.bounds(budget.cost.method, (0..=accuracy.wins).map(sum).collect(), None);
    Ok(solution.with_moments(accuracy, flows.mean, flows.square))
}

pub fn fractions(Task { graph, accuracy, budget }: Task) -> Result<Solution> {
    // The last win is the rest. With the mirror, the two players split all but the ties evenly.
    let (tie, is_mirrored) = (accuracy.wins, !graph.chain.is_doubled.is_empty());
    let wins = if is_mirrored { 0..0 } else { 0..accuracy.wins - 1 };
    let wanted: Vec<usize> = wins.chain((accuracy.tie || is_mirrored).then_some(tie)).collect();
    let groups: Vec<_> = wanted.iter().map(|&part| group_of(graph, accuracy.wins, part)).collect();
    let flows = exact::flows(&graph.chain, &groups, accuracy.variance, budget)?;
    let takes_ties = |player| graph.absorbing.iter().any(|end| end.is_tie && end.outcome == player);
    let value = |index: usize| match wanted.binary_search(&index) {
        Ok(place) => flows.absorbing[place].clone(),
        Err(_) if index < tie => {
            let ties = &flows.absorbing[0];
            (if takes_ties(index) { IBig::ONE + ties } else { IBig::ONE - ties }) / IBig::from(2)
        }
        Err(_) if index == tie + 1 => flows.mean.clone(),
        Err(_) => flows.square.clone().expect("the variance was asked for"),
    };
    accuracy.fractions(|index| budget.context.check().map(|()| value(index)))
}

/// `has_mean` says whether the game has a mean length that some method could find.
pub fn grade(solution: &Solution, accuracy: &Accuracy, has_mean: bool) -> Grade {
    let (has_rounds, width) = (solution.rounds.is_some(), solution.width());
    let meets = |accuracy: &Accuracy| {
        let has_moments = has_rounds && (solution.variance.is_some() || !accuracy.variance);
        solution.is_narrow(accuracy) && (has_moments || !has_mean)
    };
    match has_rounds {
        _ if solution.method == Method::Exact || meets(accuracy) => Grade::Good,
        _ if meets(&accuracy.usual()) => Grade::Usable(width),
        true => Grade::Wide(width),
        false => Grade::Incomplete(width),
    }
}
