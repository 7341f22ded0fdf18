//! The order in which a sweep takes the positions. Any order is right, and one in which few moves
//! go backwards is fast.

use std::iter::repeat;

use super::Graph;
use crate::context::Context;
use crate::error::Result;

/// The states whose moves show which order suits a graph.
const SAMPLE: usize = 200;

impl Graph {
    /// The graph in a better order, if it has one. With dice a search soon meets itself all over
    /// the grid, whereas one player's chips wrap round at one cut. So each number of a position is
    /// tried as the first key, rising and falling, on a sample of the moves.
    pub fn in_order_for_sweeps(&self, context: &Context) -> Result<Option<Self>> {
        let mut extents = vec![(i64::MAX, i64::MIN); self.width];
        for position in self.positions.chunks_exact(self.width) {
            for ((least, most), &x) in extents.iter_mut().zip(position) {
                (*least, *most) = (x.min(*least), x.max(*most));
            }
        }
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
            let moves = sample().flat_map(|from| self.chain.next_states(from).zip(repeat(from)));
            moves.filter(|&(to, from)| key(order, to) <= key(order, from)).count()
        };
        let orders = (0..self.width).flat_map(|lead| [(lead, false), (lead, true)]);
        let best = orders.min_by_key(backwards).expect("a position has a number");

        let before = self.chain.entered_backwards(|state| state).len();
        let mut keyed: Vec<_> =
            (0..self.chain.len()).map(|state| (key(best, state), state as u32)).collect();
        context.check()?;
        sort(&mut keyed);
        context.check()?;
        let order: Vec<u32> = keyed.into_iter().map(|(_, state)| state).collect();
        let mut place = vec![0; order.len()];
        (0u32..).zip(&order).for_each(|(k, &state)| place[state as usize] = k);
        // An order is better if it halves the states that are entered backwards.
        if 2 * self.chain.entered_backwards(|state| place[state] as usize).len() > before {
            return Ok(None);
        }
        context.check()?;
        let mut positions = Vec::with_capacity(self.positions.len());
        order.iter().for_each(|&state| positions.extend(self.position(state as usize)));
        let chain = self.chain.reordered(&order, &place);
        let (absorbing, rewards) = (self.absorbing.clone(), self.rewards.clone());
        Ok(Some(Self { chain, absorbing, rewards, positions, ..*self }))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Search;

    #[test]
    fn with_a_coin_each_only_a_cut_is_entered_backwards() {
        // Only a wrap past 101 goes back, and it lands on 1 to 4.
        let model = crate::testing::model("2,5 2,5; multiple 101");
        let context = Context::default();
        let graph = Search::up_to(20_000).graph(&model, &context).unwrap().unwrap();
        let graph = graph.in_order_for_sweeps(&context).unwrap().unwrap();
        assert!(graph.chain.entered_backwards(|state| state).len() <= 4 * 100);
        assert_eq!(graph.position(graph.chain.start), [0, 0]);
    }
}
