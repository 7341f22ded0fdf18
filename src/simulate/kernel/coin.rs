//! Counts the wins and the rounds of one chunk of a coin game, with everything in registers.
//!
//! Each lane plays its own quota of games to the end, one after another, so no game is dropped
//! for being long. A lane holds the chips that each player still needs:
//!
//! ```text
//! for each round:
//!     alice_needs -= heads ? a : b      (modulo m, or stopping at 0 in a race)
//!     bob_needs   -= his amount
//!     if the quota is not yet played: count the round, and a win if either needs 0
//!     if either needs 0: alice_needs = m, bob_needs = n
//! ```
//!
//! The squares of the lengths come from a second pass, over the quotas that each round left.

use std::hint::black_box;
use std::marker::PhantomData;

use fearless_simd::{Level, Simd, dispatch};

use super::vectors::{Native, Vectors};
use crate::error::Result;
use crate::model::{CoinGame, Model};
use crate::simd::Instructions;
use crate::simulate::counts::Counts;
use crate::simulate::lanes::{LANES, quota};
use crate::simulate::random::Stream;
use crate::simulate::random::coin::{Coin, Toss, tosses_a_round};
use crate::simulate::run::Report;

/// Rounds between two updates of the totals. It does not affect the counts.
const BATCH: usize = 128;
/// Vectors in flight: enough to hide the latency of a round, few enough to stay in registers.
const GROUP: usize = 4;
/// Batches between two reports of progress: some milliseconds.
const REPORT_EVERY: u64 = 1 << 10;

/// A chunk of games, and where they get their tosses.
struct Chunk<'a> {
    game: &'a CoinGame,
    games: u64,
    coin: Coin,
    wants_squares: bool,
    /// The level on which the coin is tossed.
    level: Level,
    report: Report<'a>,
}

pub fn play(
    instructions: Instructions,
    game: &CoinGame,
    stream: Stream,
    games: u64,
    wants_squares: bool,
    report: Report,
) -> Result<Counts> {
    let coin = stream.coin.expect("a coin game has a coin");
    let chunk = Chunk { game, games, coin, wants_squares, level: instructions.level, report };
    // A wrapped difference must stay above every target, which takes one spare bit.
    let is_narrow = game.numbers().iter().all(|&number| number <= 1 << 15);
    #[cfg(target_arch = "x86_64")]
    if let Some(vectors) = instructions.early_avx512.filter(|_| is_narrow) {
        return vectors.vectorize(
            #[inline(always)]
            || play_by_rules(vectors, chunk),
        );
    }
    dispatch!(instructions.level, simd => play_natively(simd, is_narrow, chunk))
}

#[inline(always)]
fn play_natively<S: Simd>(simd: S, is_narrow: bool, chunk: Chunk) -> Result<Counts> {
    match is_narrow {
        true => play_by_rules(Native(simd, PhantomData::<S::u16s>), chunk),
        false => play_by_rules(Native(simd, PhantomData::<S::u32s>), chunk),
    }
}

#[inline(always)]
fn play_by_rules<V: Vectors>(v: V, chunk: Chunk) -> Result<Counts> {
    let is_race = Model::from(chunk.game).tracks()[0].modulus.is_none();
    match (is_race, tosses_a_round(chunk.game)) {
        (false, 1) => play_on::<V, false, 1>(v, chunk),
        (false, _) => play_on::<V, false, 2>(v, chunk),
        (true, 1) => play_on::<V, true, 1>(v, chunk),
        (true, _) => play_on::<V, true, 2>(v, chunk),
    }
}

#[inline(always)]
fn play_on<V: Vectors, const RACE: bool, const COINS: usize>(v: V, chunk: Chunk) -> Result<Counts> {
    let Chunk { game, games, mut coin, wants_squares, level, report } = chunk;
    let [a, b, m, n] = game.numbers();
    let numbers = [v.fill(|_| a), v.fill(|_| b), v.fill(|_| m), v.fill(|_| n)];
    let mut groups = Vec::new();
    for first_lane in (0..LANES).step_by(GROUP * V::LEN) {
        let mut left = [numbers[0]; GROUP];
        for (i, left) in left.iter_mut().enumerate() {
            *left = v.fill(|lane| quota(games, first_lane + i * V::LEN + lane));
        }
        let (alice_needs, bob_needs) = ([numbers[2]; GROUP], [numbers[3]; GROUP]);
        groups.push(Group::<V> { first_lane, alice_needs, bob_needs, left });
    }
    let (mut tosses, batch) = (vec![[0; 2]; BATCH * COINS], v.fill(|_| BATCH as u64));
    let (mut totals, mut batches, mut reported) = (Totals::default(), 0, 0);
    let mut quotas = vec![[batch; GROUP]; if wants_squares { BATCH } else { 0 }];
    let mut squares = Squares { ages: [0; LANES], rounds: [0; LANES], sum: 0 };
    while totals.games < games {
        coin.toss(level, &mut tosses);
        for group in &mut groups {
            // Counting no lane beyond a batch keeps the sum within 16 bits.
            let (before, mut left) = (group.left, v.fill(|_| 0));
            for &games in &group.left {
                left = v.add(left, v.min(games, batch));
            }
            match v.sum(left) as usize {
                0 => continue,
                all if all == BATCH * GROUP * V::LEN => {
                    group.play::<RACE, COINS, false>(v, numbers, &tosses, &mut quotas, &mut totals)
                }
                _ => group.play::<RACE, COINS, true>(v, numbers, &tosses, &mut quotas, &mut totals),
            }
            if wants_squares {
                squares.add(v, group.first_lane, before, &quotas);
            }
        }
        batches += 1;
        if batches % REPORT_EVERY == 0 || totals.games == games {
            report(totals.games - reported)?;
            reported = totals.games;
        }
    }
    let wins = vec![totals.alice_wins, games - totals.alice_wins];
    Ok(Counts { wins, rounds: totals.rounds, ..squares.counts() })
}

#[derive(Default)]
struct Totals {
    games: u64,
    alice_wins: u64,
    rounds: u128,
}

struct Group<V: Vectors> {
    first_lane: usize,
    alice_needs: [V::Vector; GROUP],
    bob_needs: [V::Vector; GROUP],
    /// Games that each lane has yet to finish.
    left: [V::Vector; GROUP],
}

impl<V: Vectors> Group<V> {
    /// Plays a batch. Without `ENDING`, no lane can finish its quota before the batch does.
    /// `quotas` gets what is left of them after each round, unless it is empty.
    #[inline(always)]
    fn play<const RACE: bool, const COINS: usize, const ENDING: bool>(
        &mut self,
        v: V,
        [a, b, m, n]: [V::Vector; 4],
        tosses: &[Toss],
        quotas: &mut [[V::Vector; GROUP]],
        totals: &mut Totals,
    ) {
        // Were 1 a known constant, AVX-512 would get two instructions for each masked addition.
        let (zero, one) = (v.fill(|_| 0), v.fill(|_| 1));
        let one = if size_of::<V::Vector>() == 64 { black_box(one) } else { one };
        let Self { first_lane, mut alice_needs, mut bob_needs, mut left } = *self;
        let (mut wins, mut rounds) = ([zero; GROUP], zero);
        for (index, round) in tosses.as_chunks::<COINS>().0.iter().enumerate() {
            for i in 0..GROUP {
                let lane = if GROUP * V::LEN == LANES { 0 } else { first_lane } + i * V::LEN;
                let (word, shift) = (lane / 64 % 2, lane % 64);
                let heads = v.mask(round[0][word] >> shift);
                let to_bob = match COINS {
                    1 => v.select(heads, b, a),
                    _ => v.select(v.mask(round[COINS - 1][word] >> shift), a, b),
                };
                let alice = collect::<V, RACE>(v, alice_needs[i], v.select(heads, a, b));
                let bob = collect::<V, RACE>(v, bob_needs[i], to_bob);
                let alice_wins = v.equal(alice, zero);
                let over = v.either(alice_wins, v.equal(bob, zero));
                let weight = if ENDING { v.min(left[i], one) } else { one };
                wins[i] = v.select(alice_wins, v.add(wins[i], weight), wins[i]);
                left[i] = v.select(over, v.sub(left[i], weight), left[i]);
                if ENDING {
                    rounds = v.add(rounds, weight);
                }
                // Modulo the target, a fresh start needs 0. Needing less wraps round to the top.
                (alice_needs[i], bob_needs[i]) = match RACE {
                    true => (v.select(over, m, alice), v.select(over, n, bob)),
                    false => (
                        v.select(over, zero, v.min(alice, v.add(alice, m))),
                        v.select(over, zero, v.min(bob, v.add(bob, n))),
                    ),
                };
            }
            if let Some(quotas) = quotas.get_mut(index) {
                *quotas = left;
            }
        }
        // A lane's sums are at most BATCH, so those of 128 lanes fit 16 bits.
        let (mut all_wins, mut all_games) = (zero, zero);
        for i in 0..GROUP {
            all_wins = v.add(all_wins, wins[i]);
            all_games = v.add(all_games, v.sub(self.left[i], left[i]));
        }
        *self = Self { first_lane, alice_needs, bob_needs, left };
        totals.games += v.sum(all_games);
        totals.alice_wins += v.sum(all_wins);
        totals.rounds +=
            u128::from(if ENDING { v.sum(rounds) } else { (BATCH * GROUP * V::LEN) as u64 });
    }
}

#[inline(always)]
fn collect<V: Vectors, const RACE: bool>(v: V, needs: V::Vector, amount: V::Vector) -> V::Vector {
    if RACE { v.saturating_sub(needs, amount) } else { v.sub(needs, amount) }
}

/// The square of a length L is the sum of 2 age + 1 over the ages 0 to L - 1.
struct Squares {
    /// The rounds since each lane's last game ended.
    ages: [u64; LANES],
    /// All the rounds that each lane has run.
    rounds: [u64; LANES],
    sum: u128,
}

impl Squares {
    /// Takes in a group's batch. A game has ended where a quota has changed.
    #[inline(always)]
    fn add<V: Vectors>(
        &mut self,
        v: V,
        first_lane: usize,
        before: [V::Vector; GROUP],
        quotas: &[[V::Vector; GROUP]],
    ) {
        let (zero, one, lanes) = (v.fill(|_| 0), v.fill(|_| 1), GROUP * V::LEN);
        let [mut last_ages, mut unbroken, mut sums] = [[0; LANES]; 3];
        for (i, &before) in before.iter().enumerate() {
            // Ages are counted from the batch's start at the earliest.
            let (mut earlier, [mut age, mut first_game, mut sum]) = (before, [zero; 3]);
            for quotas in quotas {
                sum = v.add(sum, age);
                age = v.select(v.equal(quotas[i], earlier), v.add(age, one), zero);
                first_game = v.add(first_game, v.select(v.equal(earlier, before), one, zero));
                earlier = quotas[i];
            }
            v.store(age, &mut last_ages[i * V::LEN..]);
            v.store(first_game, &mut unbroken[i * V::LEN..]);
            v.store(sum, &mut sums[i * V::LEN..]);
        }
        let mut all_ages = 0;
        for (lane, age) in self.ages[first_lane..][..lanes].iter_mut().enumerate() {
            all_ages += *age * u64::from(unbroken[lane]) + u64::from(sums[lane]);
            *age =
                u64::from(last_ages[lane]) + if last_ages[lane] == BATCH as u32 { *age } else { 0 };
        }
        self.rounds[first_lane..][..lanes].iter_mut().for_each(|rounds| *rounds += BATCH as u64);
        self.sum += u128::from(2 * all_ages + (BATCH * lanes) as u64);
    }

    /// A lane ages on after its last game, and those rounds are no game's.
    fn counts(&self) -> Counts {
        let idle = self.ages.map(u128::from);
        let squares = self.sum - idle.iter().map(|idle| idle * idle).sum::<u128>();
        let lane_rounds = self.rounds.iter().zip(idle).map(|(&all, idle)| u128::from(all) - idle);
        Counts { squares, lane_rounds: lane_rounds.collect(), ..Counts::default() }
    }
}
