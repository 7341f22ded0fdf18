//! A built-in game as one chain of all its players: its predicted shape, and its graph.

use std::rc::Rc;

use super::Problem;
use crate::error::Result;
use crate::graph::{Graph, Search};
use crate::model::{Axis, Finish, Finishers, Lap, Track};
use crate::solve::accuracy::Accuracy;
use crate::solve::chain::exact::dixon;
use crate::solve::chain::{Chained, Detail, Structure, Technique, gth, lu};
use crate::solve::choose::Budget;
use crate::solve::method::Method;
use crate::solve::refusal::too_much_memory;

impl Chained for Problem<'_> {
    fn accuracy(&self) -> &Accuracy {
        &self.accuracy
    }

    fn structure(&self) -> Structure {
        let (absorption, width, bits) =
            (self.absorption(), self.level_width(), self.bits_a_round());
        let cells = self.positions / if self.has_mirror() { 2.0 } else { 1.0 };
        let (rounds, is_coin) = (self.model.moving_rounds(), self.coin_lap().is_some());
        let rounds_a_sweep = self.rounds_a_sweep();
        // A thin tube is entered backwards all along, and anything else at one cut.
        let cut = match rounds {
            Some(_) => 0.0,
            None if is_coin => (cells / width).min(cells / 2.0),
            None if rounds_a_sweep > 2.0 => width / 2.0,
            None => cells,
        };
        let equations = dixon::Work {
            cells,
            terms: cells * self.moves,
            cut,
            cut_entries: (cut * cut).min(if is_coin { 8.0 * cells } else { width * cut }),
            bits,
            determinant_bits: rounds.unwrap_or(cells).min(cells) * bits,
            is_even: true,
        };
        let rounds =
            if absorption.longest_mean.is_finite() { absorption.rounds } else { f64::INFINITY };
        let sweeps = rounds / rounds_a_sweep + 1.0;
        Structure { states: self.positions, moves: self.moves, width, sweeps, equations }
    }

    fn graph(
        &self,
        technique: Option<Technique>,
        detail: Detail,
        budget: Budget,
    ) -> Result<Option<Rc<Graph>>> {
        let (mut search, mut longest_mean) = (Search::up_to(detail.most_states()), None);
        search.ties = self.accuracy.tie && detail == Detail::Outcomes;
        search.last_positions = detail == Detail::LastPositions;
        let is_exact = technique.map(Technique::method) == Some(Method::Exact);
        if let Some(Technique::Dense | Technique::Iterate) = technique {
            let Some(absorption) = self.firm_absorption(budget)? else { return Ok(None) };
            longest_mean = Some(absorption.longest_mean);
        }
        match technique {
            Some(Technique::Dense) => search.most_states = lu::MAX_STATES,
            Some(Technique::Eliminate) => {
                search.widest_level = gth::widest_affordable(self.positions, budget.allowance)
            }
            Some(Technique::Lifting) if detail == Detail::Outcomes => {
                search.seeds = self.first_row()
            }
            _ => {}
        }
        if is_exact {
            search.most_states = dixon::MAX_STATES as usize;
            (search.mirrored, search.ties) =
                (detail == Detail::Outcomes && self.has_mirror(), detail == Detail::Outcomes);
        }
        let Some(mut graph) = Graph::of(self.model, &search, budget.context)? else {
            return if is_exact { Err(too_much_memory()) } else { Ok(None) };
        };
        if technique == Some(Technique::Iterate) || is_exact && self.coin_lap().is_none() {
            graph = graph.in_order_for_sweeps(budget.context)?.unwrap_or(graph);
        }
        graph.chain.longest_mean = longest_mean;
        Ok(Some(Rc::new(graph)))
    }
}

impl Problem<'_> {
    /// Whether swapping the two players of a fair coin leaves the chain as it is. That halves the
    /// cells and the digits.
    fn has_mirror(&self) -> bool {
        // Naming every field makes a new rule of a track a matter for this function.
        let Track { start: _, modulus, floor: _, winning: _ } = self.model.tracks()[0];
        let ([draw], [first, second]) = (&self.draws[..], self.model.tracks()) else {
            return false;
        };
        let is_swap = || draw.outcome(0).iter().eq(draw.outcome(1).iter().rev());
        let is_fair_coin = draw.len() == 2 && draw.total == 2u8.into();
        first == second && modulus.is_some() && is_fair_coin && is_swap()
    }

    /// All positions that differ from the start by swapping heads for tails.
    ///
    /// A search that begins with them moves backwards only into them. If the chain is not thin,
    /// that is a smaller cut than a search from the start alone finds, and its rows are contiguous.
    pub fn first_row(&self) -> Vec<i64> {
        let Some((walk, lap)) = self.coin_lap() else { return Vec::new() };
        let targets: i64 = self.model.targets().iter().sum();
        let suits = lap.period <= targets as u64 && lap.period <= 8 * lap.rounds;
        let at = |cell: u64| {
            walk.finishes
                .iter()
                .map(move |Finish { track, gain, .. }| track.land(track.start, cell as i64 * gain))
        };
        let row = (1..if suits { lap.period } else { 0 }).map(|cell| at(cell).collect::<Vec<_>>());
        row.filter(|position| self.model.finishers(position) == Finishers(0)).flatten().collect()
    }

    /// An estimate of the positions that lie at one distance from the start.
    fn level_width(&self) -> f64 {
        if let Some((_, lap)) = self.coin_lap() {
            return shortest_loop(lap);
        }
        // The rounds in which the slowest player crosses their totals, less for steps back.
        let axes = self.model.axes().unwrap_or_default();
        let crossing = |(player, axis): (usize, &Axis)| {
            let (least, most) = self.model.draw_of(player).extremes(player);
            (axis.count * axis.unit) as f64 / (most.max(0) - least.min(0)).max(1) as f64
                * f64::from(axis.count > 1)
        };
        let depth = axes.iter().enumerate().map(crossing).fold(1.0, f64::max);
        // With few moves, the levels are no more than the ways to choose how often each comes up.
        let dimension = self.draws.iter().map(|draw| draw.len() - 1).sum::<usize>() as f64 + 1.0;
        (2.0 * self.positions / depth)
            .min(3.0 * self.positions.powf(1.0 - 1.0 / dimension))
            .min(self.positions)
    }

    /// An estimate of the rounds that one sweep in the order of the drift carries mass on by.
    fn rounds_a_sweep(&self) -> f64 {
        let lap = |player: usize| {
            let track = &self.model.tracks()[player];
            let (least, most) = self.model.draw_of(player).extremes(player);
            let totals = (track.highest() - self.model.lowest(player)?) as f64;
            (least >= 0).then(|| 2.0 * totals / (least + most).max(1) as f64)
        };
        (0..self.model.players().len()).filter_map(lap).fold(2.0, f64::max)
    }
}

/// The fewest tosses that tell two ways to one position apart, by Gauss's reduction of the lattice
/// of heads and tails. The chain is a tube of that girth.
fn shortest_loop(Lap { rounds, twist, period }: Lap) -> f64 {
    let [rounds, twist, period] = [rounds, twist, period].map(i128::from);
    let (mut short, mut long) = ([rounds - twist, twist], [-period, period]);
    let dot = |x: [i128; 2], y: [i128; 2]| x[0] as f64 * y[0] as f64 + x[1] as f64 * y[1] as f64;
    loop {
        let times = (dot(short, long) / dot(short, short)).round() as i128;
        long = [long[0] - times * short[0], long[1] - times * short[1]];
        if dot(long, long) >= dot(short, short) {
            let [heads, tails] = short;
            return heads.abs().max(tails.abs()).max((heads + tails).abs()) as f64;
        }
        std::mem::swap(&mut short, &mut long);
    }
}
