//! The order in which a sweep takes the positions. Any order is right, and one in which few moves
//! go backwards is fast.

use super::{Graph, Landing};
use crate::context::Context;
use crate::error::Result;
use crate::model::Model;
use crate::number::arithmetic::gcd;

/// The most products that are spent on finding the shortest steps: some milliseconds.
const MOST_TRIALS: u64 = 3_000_000;
/// The states whose moves show which order suits a graph.
const SAMPLE: usize = 200;

impl Graph {
    /// Orders the states by one player's chips, if that is better. With dice the search soon meets itself all over the grid, whereas one player's
    /// chips wrap round at one seam.
    pub fn order_for_sweeps(&mut self, model: &Model, context: &Context) -> Result<()> {
        let mut scales: Vec<_> = (0..self.width).map(|player| Scale::of(model, player)).collect();
        // A player who always gains in a race leaves no move backwards at all.
        scales.sort_by(|x, y| {
            y.gains.cmp(&x.gains).then(y.rounds_across.total_cmp(&x.rounds_across))
        });
        let key = |state: usize| {
            let places = scales.iter().map(|scale| (scale.place(self.position(state)), scale.size));
            places.fold(0u64, |key, (place, size)| key.saturating_mul(size).saturating_add(place))
        };
        if let Some(ordered) = self.ordered_by(key, context)? {
            *self = ordered;
        }
        Ok(())
    }

    /// The graph in a better order, if it has one, for a game of which only the positions are known.
    /// Each of their numbers is tried as the first key, rising and falling, on a sample of the moves.
    pub fn in_order_for_sweeps(&self, context: &Context) -> Result<Option<Self>> {
        let extent = |place: usize| {
            let numbers = self.positions.iter().skip(place).step_by(self.width);
            numbers.fold((i64::MAX, i64::MIN), |(least, most), &x| (least.min(x), most.max(x)))
        };
        let extents: Vec<_> = (0..self.width).map(extent).collect();
        let key = |(lead, falls): (usize, bool), state: usize| {
            let position = self.position(state);
            (lead..self.width).chain(0..lead).fold(0u64, |key, place| {
                let (least, most) = extents[place];
                let above = position[place].abs_diff(if falls { most } else { least });
                key.saturating_mul(most.abs_diff(least).saturating_add(1)).saturating_add(above)
            })
        };
        let sample = || (0..self.chain.len()).step_by((self.chain.len() / SAMPLE) | 1);
        let backwards = |&order: &(usize, bool)| {
            let moves = sample().flat_map(|state| {
                self.chain.row(state).filter_map(Landing::state).map(move |next| (state, next))
            });
            moves.filter(|&(state, next)| key(order, next) <= key(order, state)).count()
        };
        let orders = (0..self.width).flat_map(|lead| [(lead, false), (lead, true)]);
        let best = orders.min_by_key(backwards).expect("a position has a number");
        self.ordered_by(|state| key(best, state), context)
    }

    /// The graph in the order of the keys, if that halves the states that are entered backwards.
    fn ordered_by(&self, key: impl Fn(usize) -> u64, context: &Context) -> Result<Option<Self>> {
        let before = self.entered_backwards(|state| state);
        let mut keyed: Vec<_> =
            (0..self.chain.len()).map(|state| (key(state), state as u32)).collect();
        context.check()?;
        sort(&mut keyed);
        context.check()?;
        let order: Vec<u32> = keyed.into_iter().map(|(_, state)| state).collect();
        let mut place = vec![0; order.len()];
        (0u32..).zip(&order).for_each(|(k, &state)| place[state as usize] = k);
        if 2 * self.entered_backwards(|state| place[state] as usize) > before {
            return Ok(None);
        }
        context.check()?;
        let mut positions = Vec::with_capacity(self.positions.len());
        order
            .iter()
            .for_each(|&state| positions.extend(self.position(state as usize).iter().copied()));
        Ok(Some(Self {
            chain: self.chain.reordered(&order, &place),
            endings: self.endings.clone(),
            positions,
            ..*self
        }))
    }

    fn entered_backwards(&self, place: impl Fn(usize) -> usize) -> usize {
        let mut entered = vec![false; self.chain.len()];
        for state in 0..entered.len() {
            for landing in self.chain.row(state) {
                if let Landing::State(next) = landing {
                    entered[next] |= place(next) < place(state);
                }
            }
        }
        entered.into_iter().filter(|&entered| entered).count()
    }
}

/// Keys that fill much of their range are put straight in their places, which is far faster.
fn sort(keyed: &mut Vec<(u64, u32)>) {
    let range = keyed.iter().map(|&(key, _)| key).fold(0, u64::max).saturating_add(1);
    if range > 4 * keyed.len() as u64 {
        return keyed.sort_unstable();
    }
    // The positions of two states differ, and so do their keys.
    let mut places = vec![u32::MAX; range as usize];
    keyed.drain(..).for_each(|(key, state)| places[key as usize] = state);
    keyed.extend((0..).zip(places).filter(|&(_, state)| state != u32::MAX));
}

/// One player's chips, times the factor that makes all steps the shortest steps up.
struct Scale {
    player: usize,
    lowest: i64,
    factor: u64,
    size: u64,
    /// The sign of the least step in a race.
    gains: i64,
    rounds_across: f64,
}

impl Scale {
    fn of(model: &Model, player: usize) -> Self {
        let (track, draw) = (&model.tracks()[player], model.draw_of(player));
        let lowest = model.lowest(player).expect("a graph has finitely many positions");
        let size = (track.highest() - lowest + 1) as u64;
        let steps = || draw.steps_of(player).map(|step| step.rem_euclid(size as i64) as u64);
        let longest = |factor: u64| steps().map(|step| step * factor % size).fold(1, u64::max);
        let (factor, longest) = match track.modulus {
            Some(_) => {
                let order = size / steps().fold(size, gcd);
                let factors = (1..order.min(MOST_TRIALS / draw.len() as u64))
                    .map(|factor| (longest(factor), factor));
                let better = |best: (u64, u64), new: (u64, u64)| {
                    if new < best && gcd(new.1, size) == 1 { new } else { best }
                };
                let (longest, factor) = factors.fold((longest(1), 1), better);
                (factor, longest)
            }
            None => (1, draw.steps_of(player).map(i64::unsigned_abs).fold(1, u64::max)),
        };
        let gains = track.finish_line().map_or(0, |_| draw.extremes(player).0.signum());
        Self { player, lowest, factor, size, gains, rounds_across: size as f64 / longest as f64 }
    }

    fn place(&self, position: &[i64]) -> u64 {
        let above = (position[self.player] - self.lowest) as u64;
        if self.factor == 1 { above } else { above * self.factor % self.size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Search;
    use crate::model::{CoinGame, Coins};

    #[test]
    fn with_a_coin_each_only_a_seam_is_entered_backwards() {
        // Only a wrap past 101 goes back, and it lands on 1 to 4. Times 52, 37 and 70 are 5 and 4.
        for (a, b) in [(2, 5), (37, 70)] {
            let model = Model::from(
                CoinGame::builder(a, b, 101, 101).coins(Coins::Independent).build().unwrap(),
            );
            let context = Context::default();
            let mut graph = Graph::of(&model, &Search::up_to(20_000), &context).unwrap().unwrap();
            graph.order_for_sweeps(&model, &context).unwrap();
            assert!(graph.entered_backwards(|state| state) <= 4 * 100, "{model}");
            assert_eq!(graph.position(graph.chain.start), [0, 0]);
        }
    }
}
