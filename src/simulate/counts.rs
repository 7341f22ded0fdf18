//! What the kernels count. A sum of counts does not depend on their order, and so on the threads.

use std::ops::{Add, AddAssign};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::process::Focus;

/// These take half a gigabyte, and some seconds to evaluate a quantity on.
const MAX_ENDINGS: usize = 4_000_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub wins: Vec<u64>,
    /// Games in whose last round several players finished, if there are players.
    pub ties: Option<u64>,
    pub unfinished: u64,
    pub rounds: u128,
    /// The sum of the squared lengths.
    pub squares: u128,
    /// The rounds of the games whose numbers are `k` modulo 128.
    pub lane_rounds: Vec<u128>,
    /// The games of each length and winner, where `None` is a draw. Empty unless asked for.
    pub lengths: FxHashMap<(u64, Option<usize>), u64>,
    /// The games of each ending that the focus tells apart: the outcome's place, the length or 0, and
    /// the places of the last position.
    pub endings: FxHashMap<Box<[i64]>, u64>,
}

impl Counts {
    /// `key` is space to work in.
    #[inline]
    pub fn add_ending(
        &mut self,
        focus: &Focus,
        [outcome, rounds]: [u64; 2],
        in_focus: impl Iterator<Item = i64>,
        key: &mut Vec<i64>,
    ) {
        key.clear();
        key.extend([outcome as i64, if focus.rounds { rounds as i64 } else { 0 }]);
        key.extend(in_focus);
        match self.endings.get_mut(&key[..]) {
            Some(games) => *games += 1,
            None => drop(self.endings.insert(key[..].into(), 1)),
        }
    }

    /// Refuses more endings than can be looked at one by one.
    pub fn check_endings(&self) -> Result<()> {
        if self.endings.len() > MAX_ENDINGS {
            return Err(Error::too_large(
                "the games end in over 4 million ways that these quantities tell apart; lower \
                 `games`, or ask for one at a time",
            ));
        }
        Ok(())
    }
}

fn add_each<T: AddAssign + Clone + Default>(sums: &mut Vec<T>, more: Vec<T>) {
    sums.resize(sums.len().max(more.len()), T::default());
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl Add for Counts {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        add_each(&mut self.wins, other.wins);
        add_each(&mut self.lane_rounds, other.lane_rounds);
        self.ties = self.ties.into_iter().chain(other.ties).reduce(u64::add);
        self.unfinished += other.unfinished;
        self.rounds += other.rounds;
        self.squares += other.squares;
        for (ending, games) in other.endings {
            *self.endings.entry(ending).or_default() += games;
        }
        for (ending, games) in other.lengths {
            *self.lengths.entry(ending).or_default() += games;
        }
        self
    }
}
