//! What the kernels count. A sum of counts does not depend on their order, and so on the threads.

use std::ops::{Add, AddAssign};

use rustc_hash::FxHashMap;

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
        for (ending, games) in other.lengths {
            *self.lengths.entry(ending).or_default() += games;
        }
        self
    }
}
