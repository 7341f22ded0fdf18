//! The odds of any game that is a chain, from the flows into its endings.

use dashu_int::IBig;

use crate::error::Result;
use crate::graph::Graph;
use crate::number::estimate::Estimate;
use crate::solve::aim::{Aim, parts};
use crate::solve::chain::exact::{self, Groups};
use crate::solve::chain::{self, Chained, Detail, Technique};
use crate::solve::choose::{Grade, Offer, Quote, Turn};
use crate::solve::method::Method;
use crate::solve::solution::Solution;

pub fn float_offers(game: &dyn Chained) -> Vec<Offer<'_, Solution>> {
    let quotes = game.shape().float_quotes(game.aim(), game.aim().solves());
    chain::offers(game, quotes, Detail::Outcomes, bounds)
}

/// Lifting takes any chain, so it gives up only after `last_allowance`, if that is given.
pub fn exact_offers(game: &dyn Chained, last_allowance: Option<f64>) -> Vec<Offer<'_, Solution>> {
    let quotes = game.shape().exact_quotes().into_iter().map(|(technique, quote)| {
        let quote = quote.times(game.aim().solves());
        let is_last = technique == Technique::Lifting
            && last_allowance.is_some_and(|most| quote.seconds <= most);
        (technique, Quote { allowance: last_allowance.filter(|_| is_last), ..quote })
    });
    chain::offers(game, quotes.collect(), Detail::Outcomes, fractions)
}

/// A group of endings for each of the `wanted` parts.
pub fn groups_of_parts(graph: &Graph, aim: &Aim, wanted: &[usize]) -> Groups {
    let of_ending = graph.endings.iter().map(|ending| {
        let parts = parts(aim.wins, Some(ending.outcome), ending.is_tie);
        parts.filter_map(|part| wanted.binary_search(&part).ok()).collect()
    });
    Groups { count: wanted.len(), of_ending: of_ending.collect() }
}

fn bounds(graph: &Graph, technique: Technique, aim: &Aim, turn: Turn) -> Result<Option<Solution>> {
    let Some(flows) = chain::flows(&graph.chain, technique, aim, turn)? else { return Ok(None) };
    let mut sums = vec![None::<Estimate>; aim.wins + 1];
    for (ending, &flow) in graph.endings.iter().zip(&flows.endings) {
        for part in parts(aim.wins, Some(ending.outcome), ending.is_tie) {
            sums[part] = Some(sums[part].map_or(flow, |sum| sum.plus(flow)));
        }
    }
    let solution = Solution::bounded(aim, technique.method(), sums, None);
    Ok(Some(solution.with_moments(aim, flows.mean, flows.square)))
}

fn fractions(
    graph: &Graph,
    technique: Technique,
    aim: &Aim,
    turn: Turn,
) -> Result<Option<Solution>> {
    // The last win is the rest. With the mirror, the two players split all but the ties evenly.
    let (tie, is_mirrored) = (aim.wins, graph.is_mirrored);
    let wins = if is_mirrored { 0..0 } else { 0..aim.wins - 1 };
    let wanted: Vec<usize> = wins.chain((aim.tie || is_mirrored).then_some(tie)).collect();
    let copies = |state: usize| {
        1 + usize::from(is_mirrored && graph.position(state)[0] != graph.position(state)[1])
    };
    let groups = groups_of_parts(graph, aim, &wanted);
    let Some(flows) = exact::flows(&graph.chain, technique, &groups, aim.variance, copies, turn)?
    else {
        return Ok(None);
    };
    let value = |index: usize| match wanted.binary_search(&index) {
        Ok(place) => flows.groups[place].clone(),
        Err(_) if index < tie => {
            let takes_ties =
                graph.endings.iter().any(|ending| ending.is_tie && ending.outcome == index);
            (if takes_ties { flows.groups[0].clone() } else { -&flows.groups[0] } + IBig::ONE)
                / IBig::from(2)
        }
        Err(_) if index == tie + 1 => flows.mean.clone(),
        Err(_) => flows.square.clone().expect("the variance was asked for"),
    };
    Solution::exactly(aim, |index| turn.context.check().map(|()| value(index))).map(Some)
}

/// `has_mean` says whether the game has a mean length that some method could find.
pub fn grade(odds: &Solution, aim: &Aim, has_mean: bool) -> Grade {
    let meets = |aim: &Aim| {
        let has_moments = odds.rounds.is_some() && (odds.variance.is_some() || !aim.variance);
        odds.is_narrow(aim) && (has_moments || !has_mean)
    };
    match odds.rounds {
        _ if odds.method == Method::Exact || meets(aim) => Grade::Good,
        _ if meets(&Aim { tolerance: None, variance: false, ..*aim }) => {
            Grade::Usable(odds.width())
        }
        Some(_) => Grade::Wide(odds.width()),
        None => Grade::Incomplete(odds.width()),
    }
}
