//! Counts the games of one chunk from the sets of lanes in which each player finishes.
//!
//! Each lane plays its own quota of games, one after another, so no game is dropped for being
//! long. The square of a length L is the sum of 2 age - 1 over the ages 1 to L, so the squares are
//! summed round by round on vector lanes, with no work for each game.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::simulate::counts::Counts;
use crate::simulate::lanes::{BATCH, History, LANES, Lanes, Row, lanes_in, quota};

/// A set of lanes for each round of a batch, as two words, on which plain loops are vectorised.
type Words = [u64; 2 * BATCH];

/// How games are scored.
pub struct Scoring {
    /// All players. Of those who finish together, the earliest here wins, unless ties are draws.
    pub precedence: Vec<usize>,
    pub ties_are_draws: bool,
    pub max_rounds: u64,
    pub keeps_lengths: bool,
}

pub struct Counter<'a> {
    scoring: &'a Scoring,
    counts: Counts,
    /// The games that each lane has yet to finish, and the lanes that have any.
    left: Row<u16>,
    playing: Lanes,
    /// The rounds that each lane's game has had, and those of all its games.
    ages: [u64; LANES],
    rounds: [u64; LANES],
    /// For each round of the latest batch, the lanes in which anyone finishes, those in which
    /// several do, and those whose game counts but has no winner yet.
    over: Words,
    tied: Words,
    open: Words,
}

/// What a batch did to each lane, with ages counted from the batch's start at the earliest.
struct Batch {
    /// The rounds that were played, and how many of them belong to the lane's first game.
    rounds: Row<u8>,
    first_game: Row<u8>,
    last_age: Row<u8>,
    /// The sum of the ages, over all rounds and lanes.
    ages: u64,
}

impl<'a> Counter<'a> {
    pub fn new(scoring: &'a Scoring, games: u64) -> Self {
        let left = Row(std::array::from_fn(|lane| quota(games, lane) as u16));
        let playing = Lanes::MAX.unbounded_shr((LANES as u64).saturating_sub(games) as u32);
        let ([over, tied, open], [ages, rounds]) = ([[0; 2 * BATCH]; 3], [[0; LANES]; 2]);
        let counts = Counts { wins: vec![0; scoring.precedence.len()], ..Counts::default() };
        Self { scoring, counts, left, playing, ages, rounds, over, tied, open }
    }

    pub fn finish(self) -> Counts {
        Counts { lane_rounds: self.rounds.map(u128::from).into(), ..self.counts }
    }

    pub fn games_left(&self) -> u64 {
        self.left.0.iter().map(|&left| u64::from(left)).sum()
    }

    /// The length of the next batch, which stops where a game may have to be cut off. It is
    /// `None` when all games are played.
    pub fn next_batch(&self) -> Option<usize> {
        let room = self.scoring.max_rounds - self.ages.iter().max().unwrap_or(&0);
        (self.playing != 0).then_some(room.min(BATCH as u64) as usize)
    }

    /// Counts a batch, and gives the lanes whose games it cuts off.
    pub fn count(&mut self, level: Level, finishes: &[History], rounds: usize) -> Lanes {
        dispatch!(level, simd => self.count_on(simd, finishes, rounds))
    }

    #[inline(always)]
    fn count_on<S: Simd>(&mut self, simd: S, finishes: &[History], rounds: usize) -> Lanes {
        let (over, tied) = (&mut self.over[..2 * rounds], &mut self.tied[..2 * rounds]);
        over.fill(0);
        tied.fill(0);
        for history in finishes {
            for ((over, tied), finished) in over.iter_mut().zip(&mut *tied).zip(words(history)) {
                *tied |= *over & finished;
                *over |= finished;
            }
        }
        let batch = follow(simd, &mut self.left, over.as_chunks().0);
        self.open_games(&batch, rounds);
        if self.scoring.keeps_lengths {
            self.keep_lengths(finishes, rounds);
        }
        self.count_wins(finishes, rounds);
        let cut_off = self.count_rounds(&batch);
        self.playing = !Self::without_games(&self.left);
        cut_off
    }

    /// Adds up the rounds and the squares, and cuts off the games that have reached the limit.
    #[inline(always)]
    fn count_rounds(&mut self, batch: &Batch) -> Lanes {
        let (mut all_rounds, mut all_ages, mut oldest) = (0, batch.ages, 0);
        for (lane, age) in self.ages.iter_mut().enumerate() {
            let [rounds, last_age] =
                [&batch.rounds, &batch.last_age].map(|row| u64::from(row.0[lane]));
            all_rounds += rounds;
            self.rounds[lane] += rounds;
            all_ages += *age * u64::from(batch.first_game.0[lane]);
            *age = last_age + if last_age == rounds { *age } else { 0 };
            oldest = oldest.max(*age);
        }
        self.counts.rounds += u128::from(all_rounds);
        self.counts.squares += u128::from(2 * all_ages - all_rounds);

        let mut cut_off = 0;
        if oldest == self.scoring.max_rounds {
            for (lane, age) in self.ages.iter_mut().enumerate().filter(|(_, age)| **age == oldest) {
                (*age, self.left.0[lane]) = (0, self.left.0[lane] - 1);
                self.counts.unfinished += 1;
                cut_off |= 1 << lane;
            }
        }
        cut_off
    }

    #[inline(always)]
    fn without_games(left: &Row<u16>) -> Lanes {
        if left.0.iter().fold(u16::MAX, |least, &left| least.min(left)) > 0 {
            return 0;
        }
        left.0.iter().rev().fold(0, |lanes, &left| lanes << 1 | Lanes::from(left == 0))
    }

    /// Marks, for each round, the lanes that have not yet filled their quota.
    #[inline(always)]
    fn open_games(&mut self, batch: &Batch, rounds: usize) {
        let halves = |lanes: Lanes| [lanes as u64, (lanes >> 64) as u64];
        let open = &mut self.open.as_chunks_mut().0[..rounds];
        open.fill(halves(self.playing));
        let retired = self.playing & Self::without_games(&self.left);
        if retired != 0 {
            let (mut retiring, mut playing) = ([0; BATCH + 1], self.playing);
            lanes_in(retired)
                .for_each(|lane| retiring[usize::from(batch.rounds.0[lane])] |= 1 << lane);
            for (open, retiring) in open.iter_mut().zip(retiring) {
                playing ^= retiring;
                *open = halves(playing);
            }
        }
    }

    #[inline(always)]
    fn count_wins(&mut self, finishes: &[History], rounds: usize) {
        let (open, drawn) =
            (&mut self.open[..2 * rounds], u64::from(self.scoring.ties_are_draws).wrapping_neg());
        let mut ties = 0;
        for (open, tied) in open.iter_mut().zip(&self.tied) {
            ties += u64::from((*open & tied).count_ones());
            *open &= !(tied & drawn);
        }
        *self.counts.ties.get_or_insert(0) += ties;
        for &player in &self.scoring.precedence {
            let mut wins = 0;
            for (open, finished) in open.iter_mut().zip(words(&finishes[player])) {
                wins += u64::from((*open & finished).count_ones());
                *open &= !finished;
            }
            self.counts.wins[player] += wins;
        }
    }

    /// Looks at each game that ends, which the other counts never do.
    fn keep_lengths(&mut self, finishes: &[History], rounds: usize) {
        let Scoring { precedence, ties_are_draws, .. } = self.scoring;
        // The round of this batch after which each lane's game began.
        let mut began = self.ages.map(u64::wrapping_neg);
        for word in 0..2 * rounds {
            for bit in lanes_in((self.over[word] & self.open[word]).into()) {
                let (round, lane) = (word / 2, word % 2 * 64 + bit);
                let has_finished = |&p: &usize| finishes[p][round][lane / 8] >> (lane % 8) & 1 == 1;
                let is_drawn = *ties_are_draws && self.tied[word] >> bit & 1 == 1;
                let winner = precedence.iter().copied().find(has_finished).filter(|_| !is_drawn);
                let now = round as u64 + 1;
                let length = now.wrapping_sub(std::mem::replace(&mut began[lane], now));
                *self.counts.lengths.entry((length, winner)).or_default() += 1;
            }
        }
    }
}

#[inline(always)]
fn words(history: &History) -> impl Iterator<Item = u64> {
    history.as_flattened().as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes))
}

/// Follows every lane through a batch, and takes its ended games off `games_left`.
#[inline(always)]
fn follow<S: Simd>(simd: S, games_left: &mut Row<u16>, over: &[[u64; 2]]) -> Batch {
    /// Two vectors at a time hide each other's latency, and still fit sixteen registers.
    const PAIR: usize = 2;
    let (width, blank) = (S::u8s::LEN, Row([0; LANES]));
    let mut batch = Batch { rounds: blank, first_game: blank, last_age: blank, ages: 0 };
    let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, std::hint::black_box(1)));
    // No lane ends more games in a batch than a byte holds.
    let mut within_reach = blank;
    for (within_reach, &left) in within_reach.0.iter_mut().zip(&games_left.0) {
        *within_reach = left.min(u8::MAX.into()) as u8;
    }
    let (mut ended, mut sums) = (blank, Row([0; LANES]));
    for lane in (0..LANES).step_by(PAIR * width) {
        let mut before = [zero; PAIR];
        for (i, left) in before.iter_mut().enumerate() {
            *left = S::u8s::from_slice(simd, &within_reach.0[lane + i * width..][..width]);
        }
        let (mut left, [mut rounds, mut first_game, mut age]) = (before, [[zero; PAIR]; 3]);
        let mut ages = [S::u16s::splat(simd, 0); PAIR];
        for over in over {
            for i in 0..PAIR {
                let first = lane + i * width;
                let over = S::mask8s::from_bitmask(simd, over[first / 64] >> (first % 64));
                // A true mask is -1 in every lane.
                let over: S::u8s = over.to_vector().bitcast();
                let weight = left[i].min(one);
                rounds[i] += weight;
                age[i] += weight;
                ages[i] += age[i].pairwise_widening_add();
                first_game[i] -= left[i].simd_eq(before[i]).to_vector().bitcast::<S::u8s>();
                left[i] -= over & weight;
                age[i] &= !over;
            }
        }
        for i in 0..PAIR {
            let lanes = lane + i * width..lane + (i + 1) * width;
            (before[i] - left[i]).store_slice(&mut ended.0[lanes.clone()]);
            rounds[i].store_slice(&mut batch.rounds.0[lanes.clone()]);
            first_game[i].store_slice(&mut batch.first_game.0[lanes.clone()]);
            ages[i].store_slice(&mut sums.0[lanes.start / 2..lanes.end / 2]);
            age[i].store_slice(&mut batch.last_age.0[lanes]);
        }
    }
    games_left.0.iter_mut().zip(ended.0).for_each(|(left, ended)| *left -= u16::from(ended));
    batch.ages = sums.0[..LANES / 2].iter().map(|&sum| u32::from(sum)).sum::<u32>().into();
    batch
}
