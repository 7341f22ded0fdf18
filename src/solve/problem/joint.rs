//! A built-in game as one chain of all its players: its predicted shape, and its graph.

use super::{AbsorptionTime, Problem};
use crate::error::Result;
use crate::graph::{Graph, Search};
use crate::model::{Axis, Finish, Finishers, Lap, Track};
use crate::solve::accuracy::Detail;
use crate::solve::chain::exact::dixon;
use crate::solve::chain::{Structure, gth, lu};
use crate::solve::choose::{Budget, gave_up};
use crate::solve::method::Method;
use crate::solve::refusal::too_much_memory;

impl Problem<'_> {
    pub fn structure(&self) -> Structure {
        let (width, bits) = (self.level_width(), self.bits_a_round());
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
        let AbsorptionTime { longest_mean, rounds, .. } = self.absorption();
        let rounds = if longest_mean.is_finite() { rounds } else { f64::INFINITY };
        let sweeps = rounds / rounds_a_sweep + 1.0;
        Structure { states: self.positions, moves: self.moves, width, sweeps, equations }
    }

    /// The graph as the budget's method likes it best. It gives up if that is too large for its turn.
    pub fn graph(&self, budget: Budget) -> Result<Graph> {
        let (method, detail) = (budget.cost.method, self.accuracy.detail);
        let (is_exact, is_for_odds) = (method == Method::Exact, detail == Detail::Outcomes);
        let is_guessed = matches!(method, Method::Dense | Method::Iterate);
        if is_guessed {
            self.firm_up_absorption(budget)?;
        }
        let mut search = Search::up_to(detail.most_states());
        search.ties = is_for_odds && (is_exact || self.accuracy.tie);
        search.mirrored = is_for_odds && is_exact && self.has_mirror();
        search.last_positions = detail == Detail::LastPositions;
        if is_for_odds && budget.cost.detail == dixon::NAME {
            search.seeds = self.first_row();
        }
        match method {
            Method::Dense => search.most_states = lu::MAX_STATES,
            Method::Exact => search.most_states = dixon::MAX_STATES as usize,
            Method::Eliminate => {
                search.widest_level = gth::widest_affordable(self.positions, budget.allowance)
            }
            _ => {}
        }
        let too_large = if is_exact { too_much_memory } else { gave_up };
        let mut graph = search.graph(self.model, budget.context)?.ok_or_else(too_large)?;
        if method == Method::Iterate || is_exact && self.coin_lap().is_none() {
            graph = graph.in_order_for_sweeps(budget.context)?.unwrap_or(graph);
        }
        graph.chain.longest_mean = is_guessed.then(|| self.absorption().longest_mean);
        Ok(graph)
    }

    /// Whether swapping the two players of a fair coin leaves the chain as it is. That halves the
    /// cells and the digits.
    fn has_mirror(&self) -> bool {
        // Naming every field makes a new rule of a track a matter for this function.
        let Track { start: _, modulus, floor: _, winning: _ } = self.model.tracks[0];
        let ([draw], [first, second]) = (&self.draws[..], &self.model.tracks[..]) else {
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
        let targets: i64 = self.model.targets.iter().sum();
        let suits = lap.period <= targets as u64 && lap.period <= 8 * lap.rounds;
        let land =
            |own: &Finish, cell: u64| own.track.land(own.track.start, cell as i64 * own.gain);
        let at = |cell| Vec::from_iter(walk.finishes.iter().map(|finish| land(finish, cell)));
        let row = (1..if suits { lap.period } else { 0 }).map(at);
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
            let span = (most.max(0) - least.min(0)).max(1);
            if axis.count > 1 { (axis.count * axis.unit) as f64 / span as f64 } else { 0.0 }
        };
        let depth = axes.iter().enumerate().map(crossing).fold(1.0, f64::max);
        // With few moves, the levels are no more than the ways to choose how often each comes up.
        let dimension = self.draws.iter().map(|draw| draw.len() - 1).sum::<usize>() as f64 + 1.0;
        let by_moves = 3.0 * self.positions.powf(1.0 - 1.0 / dimension);
        (2.0 * self.positions / depth).min(by_moves).min(self.positions)
    }

    /// An estimate of the rounds that one sweep in the order of the drift carries mass on by.
    fn rounds_a_sweep(&self) -> f64 {
        let lap = |player: usize| {
            let track = &self.model.tracks[player];
            let (least, most) = self.model.draw_of(player).extremes(player);
            let totals = (track.highest() - self.model.lowest[player]?) as f64;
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
