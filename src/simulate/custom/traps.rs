//! Positions from which no rolls end the game. One that comes there would play until it is cut off.

use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::process::{CustomGame, Machine, Pause};

pub struct Traps {
    machine: Box<dyn Machine>,
    totals: Vec<usize>,
    pub points: FxHashSet<Vec<i64>>,
}

impl Traps {
    pub fn new(game: &CustomGame, context: &Context) -> Self {
        let (machine, totals) = (game.machine(&[], context), game.totals_but(&[]));
        Self { machine, totals, points: FxHashSet::default() }
    }

    /// Whether a position is known to be one, or shows it within `most` rolls of each side of each die.
    pub fn holds(&mut self, mut position: Vec<i64>, most: u64) -> bool {
        self.totals.iter().for_each(|&place| position[place] = 0);
        if self.points.contains(&position) {
            return true;
        }
        let mut seen = FxHashSet::from_iter([position.clone()]);
        let mut waiting = vec![(position, 0)];
        for _ in 0..most {
            let Some((mut point, side)) = waiting.pop() else {
                self.points.extend(seen);
                return true;
            };
            let (from, mut unrolled) = (point.clone(), Some(side));
            let pause = self.machine.play(&mut point, &mut |lottery| {
                let side = unrolled.take()?;
                waiting.extend((side + 1 < lottery.sums.len()).then(|| (from.clone(), side + 1)));
                Some(side)
            });
            if !matches!(pause, Ok(Pause::BeforeRoll | Pause::RoundOver)) {
                return false;
            }
            let is_new = !self.points.contains(&point) && seen.insert(point.clone());
            waiting.extend(is_new.then_some((point, 0)));
        }
        false
    }
}
