//! Each lane's quota of games, and the lengths of those that it has played.
//!
//! A lane plays its games one after another, so no game is dropped for being long. The square of a
//! length L is the sum of 2 age - 1 over the ages 1 to L, so the squares are summed round by round
//! on vector lanes, with no work for each game.

use crate::simulate::counts::Counts;
use crate::simulate::lanes::{LANES, Row, fill, quota};

/// What a batch of rounds did to each lane, with ages counted from its start at the earliest.
pub struct Batch {
    /// The games that are left, counted down from no more than a byte holds.
    pub left: Row<u8>,
    /// The rounds that were played, and how many of them belong to the lane's first game.
    pub rounds: Row<u8>,
    pub first_game: Row<u8>,
    pub last_age: Row<u8>,
    /// The sum of the ages, over all rounds and lanes.
    pub ages: u64,
}

pub struct Totals {
    /// The games that each lane has yet to finish.
    pub left: Row<u16>,
    /// The rounds that each lane's game has had, and those of all its games.
    pub ages: [u64; LANES],
    rounds: [u64; LANES],
    all_ages: u128,
}

impl Totals {
    pub fn new(games: u64) -> Self {
        let left = Row(std::array::from_fn(|lane| quota(games, lane) as u16));
        Self { left, ages: [0; LANES], rounds: [0; LANES], all_ages: 0 }
    }

    #[inline(always)]
    pub fn games_left(&self) -> u64 {
        self.left.0.iter().map(|&left| u32::from(left)).sum::<u32>().into()
    }

    /// A batch in which nothing has happened yet.
    #[inline(always)]
    pub fn batch(&self) -> Batch {
        let (mut left, blank) = (Row([0; LANES]), Row([0; LANES]));
        fill(&mut left.0, |lane| self.left.0[lane].min(u8::MAX.into()) as u8);
        Batch { left, rounds: blank, first_game: blank, last_age: blank, ages: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, batch: &Batch) {
        let mut all_ages = batch.ages;
        for (lane, age) in self.ages.iter_mut().enumerate() {
            let [rounds, last_age] = [batch.rounds.0[lane], batch.last_age.0[lane]].map(u64::from);
            self.rounds[lane] += rounds;
            // The game that was under way was older by `age` in each of its rounds.
            all_ages += *age * u64::from(batch.first_game.0[lane]);
            *age = last_age + if last_age == rounds { *age } else { 0 };
        }
        self.all_ages += u128::from(all_ages);
        for (left, &narrow) in self.left.0.iter_mut().zip(&batch.left.0) {
            *left = left.saturating_sub(u8::MAX.into()) + u16::from(narrow);
        }
    }

    /// Adds the lengths to the other counts.
    pub fn finish(self, counts: Counts) -> Counts {
        let lane_rounds = self.rounds.map(u128::from).to_vec();
        let rounds = lane_rounds.iter().sum();
        Counts { rounds, squares: 2 * self.all_ages - rounds, lane_rounds, ..counts }
    }
}
