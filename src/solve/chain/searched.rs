//! A graph that a search gave, whose shape is measured and not predicted.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::exact::dixon;
use super::{Structure, probabilities};
use crate::error::Result;
use crate::graph::{Chain, Graph};
use crate::solve::accuracy::Accuracy;
use crate::solve::numeric::primes::bits_of;
use crate::solve::options::SolveOptions;
use crate::solve::solution::{Quantity, Solution, Stop, Unexplored};

/// Nothing but solving shows how many sweeps a chain with cycles needs. This is a usual number,
/// and a sweep that overruns it gives way to elimination.
const USUAL_SWEEPS: f64 = 60.0;
/// A chain has next to no drift if this proportion of its moves goes backwards in the best order.
const DIFFUSIVE: f64 = 0.35;

#[derive(Clone)]
pub struct Searched {
    /// The game's own outcomes. The chain has up to two more: no end, and the unexplored.
    pub outcomes: usize,
    /// Elimination likes the order of the search, and the others one in which few moves go back.
    pub as_found: Rc<Graph>,
    pub for_sweeps: Rc<Graph>,
    pub accuracy: Accuracy,
    pub structure: Structure,
    /// Why the search stopped, if it left states unexplored.
    pub stop: Option<Stop>,
    /// The chain's solution, if the search found that on the way.
    pub solution: Option<Box<Solution>>,
}

impl Searched {
    pub fn new(mut graph: Graph, outcomes: usize, options: &SolveOptions) -> Result<Self> {
        graph.end_traps(outcomes);
        let wins = graph.absorbing.iter().map(|sink| sink.outcome + 1).fold(outcomes, usize::max);
        let rarest = probabilities(&graph.chain).iter().map(|p| p.high).fold(1.0, f64::min);
        let ordered = graph.in_order_for_sweeps(&options.context.without_deadline())?;
        let as_found = Rc::new(graph);
        let for_sweeps = ordered.map_or_else(|| as_found.clone(), Rc::new);
        let structure = measured(&as_found.chain, &for_sweeps.chain);
        let accuracy = options.accuracy(wins, rarest);
        Ok(Self { outcomes, as_found, for_sweeps, accuracy, structure, stop: None, solution: None })
    }

    /// Makes the game's solution of its chain's, whose last outcomes are no end and the unexplored.
    pub fn complete(&self, solution: &mut Solution) {
        let Graph { chain, absorbing, .. } = &*self.as_found;
        let mut extras = solution.wins.split_off(self.outcomes).into_iter();
        solution.never = extras.next().unwrap_or_else(|| solution.never.clone());
        if let Some((Quantity { bounds: p, .. }, cause)) = extras.next().zip(self.stop) {
            for own in solution.wins.iter_mut().chain([&mut solution.never]) {
                *own = own.bounds.raised_by(p.upper).into();
            }
            let rounds_lower = solution.rounds.as_ref().map_or(1.0, |rounds| rounds.bounds.lower);
            let positions =
                (0..chain.len()).filter(|&state| chain.begins_round(state)).count() as u64;
            solution.unexplored = Some(Unexplored { positions, chance: p, rounds_lower, cause });
            solution.timed_out |= cause == Stop::TimeLimit;
        }
        solution.rounds_infinite = absorbing.iter().any(|sink| sink.outcome == self.outcomes);
        if solution.rounds_infinite || solution.unexplored.is_some() {
            (solution.rounds, solution.variance) = (None, None);
        }
    }
}

fn measured(as_found: &Chain, for_sweeps: &Chain) -> Structure {
    // Elimination holds a row from when the last state that it moves to is removed.
    let held = |state| (as_found.next_states(state).fold(state, usize::max) - state) as u64;
    let (len, states) = (as_found.len(), as_found.len() as f64);
    let width = 1.0 + (0..len).map(held).sum::<u64>() as f64 / states;

    let (mut is_cut, mut depths, mut span) = (vec![false; len], vec![1u32; len], 0);
    let mut backwards = 0u64;
    for state in 0..for_sweeps.len() {
        for next in for_sweeps.next_states(state) {
            is_cut[next] |= next <= state;
            span = span.max(state.saturating_sub(next));
            backwards += u64::from(next < state);
            depths[next] = depths[next].max(depths[state] + 1);
        }
    }
    let cut = is_cut.into_iter().filter(|&is_cut| is_cut).count() as f64;
    let shared = as_found.with_one_total(|total| *total <= dixon::MAX_DIAGONAL.into());
    let totals: BTreeSet<_> = match &shared {
        Some((_, total)) => [total].into(),
        None => as_found.kinds.iter().map(|kind| &kind.total).collect(),
    };
    let bits = totals.iter().copied().map(bits_of).fold(0.0, f64::max);
    // Without cycles, no total is a factor of a denominator more often than a path has states.
    let bits_a_step: f64 = totals.into_iter().map(bits_of).sum();
    let longest_path =
        if cut == 0.0 { depths.into_iter().fold(0, u32::max).into() } else { states };
    let equations = dixon::Work {
        cells: states,
        terms: as_found.size() as f64,
        cut,
        cut_entries: cut * cut.min(2.0 * span as f64 + 1.0),
        bits,
        determinant_bits: (longest_path * bits_a_step).min(states * bits),
        is_even: shared.is_some(),
    };
    // Without drift, play takes the square of a distance to cover it.
    let is_diffusive = DIFFUSIVE * for_sweeps.size() as f64 <= backwards as f64;
    let to_cross = if is_diffusive { (states / width).powi(2) } else { 0.0 };
    let sweeps = if span == 0 { 1.0 } else { USUAL_SWEEPS.max(to_cross) };
    Structure { states, moves: equations.terms / states, width, sweeps, equations }
}
