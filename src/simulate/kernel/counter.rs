//! Counts the games of one chunk from the sets of lanes in which each player finishes.

use fearless_simd::{Level, dispatch, prelude::*};

use super::totals::{Batch, Totals};
use crate::simulate::counts::Counts;
use crate::simulate::lanes::{BATCH, History, LANES, Lanes, Row, lanes_in};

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
    pub counts: Counts,
    pub totals: Totals,
    /// The lanes that have games left.
    playing: Lanes,
    /// For each round of the latest batch, the lanes in which anyone finishes, those in which
    /// several do, and those whose game counts but has no winner yet.
    over: Words,
    tied: Words,
    open: Words,
}

impl<'a> Counter<'a> {
    pub fn new(scoring: &'a Scoring, games: u64) -> Self {
        let playing = Lanes::MAX.unbounded_shr((LANES as u64).saturating_sub(games) as u32);
        let [over, tied, open] = [[0; 2 * BATCH]; 3];
        let counts = Counts { wins: vec![0; scoring.precedence.len()], ..Counts::default() };
        Self { scoring, counts, totals: Totals::new(games), playing, over, tied, open }
    }

    /// The length of the next batch, which stops where a game may have to be cut off. It is
    /// `None` when all games are played.
    pub fn next_batch(&self) -> Option<usize> {
        let room = self.scoring.max_rounds - self.totals.ages.iter().max().unwrap_or(&0);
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
        let mut batch = self.totals.batch();
        follow(simd, &mut batch, over.as_chunks().0);
        self.open_games(&batch, rounds);
        if self.scoring.keeps_lengths {
            self.keep_lengths(finishes, rounds);
        }
        self.count_wins(finishes, rounds);
        self.totals.add(&batch);
        self.playing = !without_games(&batch.left);
        if self.scoring.max_rounds == u64::MAX { 0 } else { self.cut_off() }
    }

    /// Cuts off the games that have reached the limit.
    #[inline(always)]
    fn cut_off(&mut self) -> Lanes {
        let (Totals { ages, left, .. }, mut cut_off) = (&mut self.totals, 0);
        let limit = self.scoring.max_rounds;
        if ages.iter().fold(0, |oldest, &age| age.max(oldest)) == limit {
            for (lane, age) in ages.iter_mut().enumerate().filter(|(_, age)| **age == limit) {
                (*age, left.0[lane]) = (0, left.0[lane] - 1);
                self.counts.unfinished += 1;
                self.playing &= !(Lanes::from(left.0[lane] == 0) << lane);
                cut_off |= 1 << lane;
            }
        }
        cut_off
    }

    /// Marks, for each round, the lanes that have not yet filled their quota.
    #[inline(always)]
    fn open_games(&mut self, batch: &Batch, rounds: usize) {
        let halves = |lanes: Lanes| [lanes as u64, (lanes >> 64) as u64];
        let open = &mut self.open.as_chunks_mut().0[..rounds];
        open.fill(halves(self.playing));
        let retired = self.playing & without_games(&batch.left);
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
        let mut began = self.totals.ages.map(u64::wrapping_neg);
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

#[inline(always)]
fn without_games(left: &Row<u8>) -> Lanes {
    if left.0.iter().fold(u8::MAX, |least, &left| least.min(left)) > 0 {
        return 0;
    }
    left.0.iter().rev().fold(0, |lanes, &left| lanes << 1 | Lanes::from(left == 0))
}

/// Follows every lane through a batch.
#[inline(always)]
fn follow<S: Simd>(simd: S, batch: &mut Batch, over: &[[u64; 2]]) {
    /// Two vectors at a time hide each other's latency, and still fit sixteen registers.
    const PAIR: usize = 2;
    let (width, mut sums) = (S::u8s::LEN, Row([0; LANES]));
    let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, std::hint::black_box(1)));
    for lane in (0..LANES).step_by(PAIR * width) {
        let mut before = [zero; PAIR];
        for (i, left) in before.iter_mut().enumerate() {
            *left = S::u8s::from_slice(simd, &batch.left.0[lane + i * width..][..width]);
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
            left[i].store_slice(&mut batch.left.0[lanes.clone()]);
            rounds[i].store_slice(&mut batch.rounds.0[lanes.clone()]);
            first_game[i].store_slice(&mut batch.first_game.0[lanes.clone()]);
            ages[i].store_slice(&mut sums.0[lanes.start / 2..lanes.end / 2]);
            age[i].store_slice(&mut batch.last_age.0[lanes]);
        }
    }
    batch.ages = sums.0[..LANES / 2].iter().map(|&sum| u32::from(sum)).sum::<u32>().into();
}
