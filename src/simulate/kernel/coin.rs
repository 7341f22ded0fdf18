//! Counts the wins, the ties and the rounds of one chunk of a coin game, with everything in registers.
//!
//! Each lane plays its own quota of games to the end, one after another, so no game is dropped
//! for being long. A lane holds the chips that each player still needs:
//!
//! ```text
//! for each round:
//!     alice_needs -= heads ? a : b      (modulo m, or stopping at 0 in a race)
//!     bob_needs   -= his amount
//!     if the quota is not yet played: count the round, and each player who needs 0
//!     if either needs 0: alice_needs = m, bob_needs = n
//! ```
//!
//! A tie is Alice's win, so the ties are the finishes of both players less the games. The square of
//! a length L is the sum of 2 age + 1 over the ages 0 to L - 1, so no work is done for each game.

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
/// Ages count from the start of a batch. This is added to those of games that began before it, so
/// that they are their lanes' greatest. It exceeds the sum of a group's ages, and so can be taken off.
const MARK: u32 = 1 << 15;
/// Batches between two reports of progress: some milliseconds.
const REPORT_EVERY: u64 = 1 << 10;

/// A chunk of games, and where they get their tosses.
struct Chunk<'a> {
    game: &'a CoinGame,
    games: u64,
    coin: Coin,
    /// The level on which the coin is tossed.
    level: Level,
    report: Report<'a>,
}

pub fn play(
    instructions: Instructions,
    game: &CoinGame,
    stream: Stream,
    games: u64,
    report: Report,
) -> Result<Counts> {
    let coin = stream.coin.expect("a coin game has a coin");
    let chunk = Chunk { game, games, coin, level: instructions.level, report };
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

/// Enough vectors are in flight to hide the latency of a round. Without AVX-512's registers, two
/// are faster than four modulo the targets.
#[inline(always)]
fn play_by_rules<V: Vectors>(v: V, chunk: Chunk) -> Result<Counts> {
    let is_race = Model::from(chunk.game).tracks()[0].modulus.is_none();
    match (is_race, tosses_a_round(chunk.game)) {
        (true, 1) => play_on::<V, 4, true, 1>(v, chunk),
        (true, _) => play_on::<V, 4, true, 2>(v, chunk),
        (false, 1) if const { V::IS_AVX512 } => play_on::<V, 4, false, 1>(v, chunk),
        (false, _) if const { V::IS_AVX512 } => play_on::<V, 4, false, 2>(v, chunk),
        (false, 1) => play_on::<V, 2, false, 1>(v, chunk),
        (false, _) => play_on::<V, 2, false, 2>(v, chunk),
    }
}

#[inline(always)]
fn play_on<V: Vectors, const GROUP: usize, const RACE: bool, const COINS: usize>(
    v: V,
    chunk: Chunk,
) -> Result<Counts> {
    let Chunk { game, games, mut coin, level, report } = chunk;
    let [a, b, m, n] = game.numbers();
    let numbers = [v.fill(|_| a), v.fill(|_| b), v.fill(|_| m), v.fill(|_| n)];
    // In so many rounds nobody gets from 0 to a target, so one reduction modulo it serves them all.
    let safe_rounds = ((m.min(n) - 1) / b) as usize;
    // More games than a lane can end in a batch.
    let plenty = BATCH.div_ceil(safe_rounds + 1) + 1;
    let mut groups = Vec::new();
    for first_lane in (0..LANES).step_by(GROUP * V::LEN) {
        let mut left = [numbers[0]; GROUP];
        for (i, left) in left.iter_mut().enumerate() {
            *left = v.fill(|lane| quota(games, first_lane + i * V::LEN + lane));
        }
        let (alice_needs, bob_needs) = ([numbers[2]; GROUP], [numbers[3]; GROUP]);
        groups.push(Group::<V, GROUP> { first_lane, alice_needs, bob_needs, left });
    }
    let (mut tosses, cap) = (vec![[0; 2]; BATCH * COINS], v.fill(|_| plenty as u64));
    let mut totals =
        Totals { games: 0, finishes: [0; 2], all_ages: 0, ages: [0; LANES], rounds: [0; LANES] };
    let (mut batches, mut reported) = (0, 0);
    while totals.games < games {
        coin.toss(level, &mut tosses);
        for group in &mut groups {
            // Counting no lane beyond plenty keeps the sum within 16 bits.
            let mut left = v.fill(|_| 0);
            for &games in &group.left {
                left = v.add(left, v.min(games, cap));
            }
            match v.sum(left) as usize {
                0 => {}
                all if all == plenty * GROUP * V::LEN => {
                    group.play::<RACE, COINS, false>(v, numbers, safe_rounds, &tosses, &mut totals)
                }
                _ => group.play::<RACE, COINS, true>(v, numbers, safe_rounds, &tosses, &mut totals),
            }
        }
        batches += 1;
        if batches % REPORT_EVERY == 0 || totals.games == games {
            report(totals.games - reported)?;
            reported = totals.games;
        }
    }
    let ([alice, bob], lane_rounds) = (totals.finishes, totals.rounds.map(u128::from).to_vec());
    let (wins, ties) = (vec![alice, games - alice], Some(alice + bob - games));
    let rounds = lane_rounds.iter().sum();
    let squares = 2 * totals.all_ages + rounds;
    Ok(Counts { wins, ties, rounds, squares, lane_rounds, ..Counts::default() })
}

struct Totals {
    games: u64,
    /// The games in which Alice finished, and those in which Bob did.
    finishes: [u64; 2],
    /// The sum of the games' ages, over all rounds.
    all_ages: u128,
    /// The rounds that each lane's game has had, and those of all its games.
    ages: [u64; LANES],
    rounds: [u64; LANES],
}

struct Group<V: Vectors, const GROUP: usize> {
    first_lane: usize,
    alice_needs: [V::Vector; GROUP],
    bob_needs: [V::Vector; GROUP],
    /// Games that each lane has yet to finish.
    left: [V::Vector; GROUP],
}

impl<V: Vectors, const GROUP: usize> Group<V, GROUP> {
    /// Plays a batch. Without `ENDING`, no lane can finish its quota in it.
    #[inline(always)]
    fn play<const RACE: bool, const COINS: usize, const ENDING: bool>(
        &mut self,
        v: V,
        [a, b, m, n]: [V::Vector; 4],
        safe_rounds: usize,
        tosses: &[Toss],
        totals: &mut Totals,
    ) {
        // Were 1 a known constant, AVX-512 would get two instructions for each masked addition.
        let (zero, one) = (v.fill(|_| 0), v.fill(|_| 1));
        let one = if V::IS_AVX512 { black_box(one) } else { one };
        let Self { first_lane, mut alice_needs, mut bob_needs, mut left } = *self;
        let [mut alice_finishes, mut bob_finishes, mut age_sums] = [zero; 3];
        let mut rounds = [if ENDING { zero } else { v.fill(|_| BATCH as u64) }; GROUP];
        let [mut ages, mut oldest] = [[v.fill(|_| MARK.into()); GROUP]; 2];
        let mut until_reduction = 0;
        for round in tosses.as_chunks::<COINS>().0 {
            if !RACE && until_reduction == 0 {
                // Needing less than 0 has wrapped round to the top.
                for i in 0..GROUP {
                    alice_needs[i] = v.min(alice_needs[i], v.add(alice_needs[i], m));
                    bob_needs[i] = v.min(bob_needs[i], v.add(bob_needs[i], n));
                }
                until_reduction = safe_rounds;
            }
            until_reduction = until_reduction.wrapping_sub(1);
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
                let (alice_is_done, bob_is_done) = (v.equal(alice, zero), v.equal(bob, zero));
                let over = v.either(alice_is_done, bob_is_done);
                let goes_on = v.not(over);
                let weight = if ENDING { v.min(left[i], one) } else { one };
                alice_finishes = v.add(alice_finishes, v.only(alice_is_done, weight));
                bob_finishes = v.add(bob_finishes, v.only(bob_is_done, weight));
                left[i] = v.sub(left[i], v.only(over, weight));
                if ENDING {
                    rounds[i] = v.add(rounds[i], weight);
                }
                age_sums = v.add(age_sums, ages[i]);
                oldest[i] = v.max(oldest[i], ages[i]);
                ages[i] = v.only(goes_on, v.add(ages[i], weight));
                // Modulo the target, a fresh start needs 0.
                (alice_needs[i], bob_needs[i]) = match RACE {
                    true => (v.select(over, m, alice), v.select(over, n, bob)),
                    false => (v.only(goes_on, alice), v.only(goes_on, bob)),
                };
            }
        }
        // A lane's counts are at most BATCH, so those of 128 lanes fit 16 bits.
        let (mut games, [mut last, mut greatest, mut played, mut sums]) = (zero, [[0; LANES]; 4]);
        for i in 0..GROUP {
            games = v.add(games, v.sub(self.left[i], left[i]));
            v.store(ages[i], &mut last[i * V::LEN..]);
            v.store(oldest[i], &mut greatest[i * V::LEN..]);
            v.store(rounds[i], &mut played[i * V::LEN..]);
        }
        v.store(age_sums, &mut sums);
        *self = Self { first_lane, alice_needs, bob_needs, left };
        totals.games += v.sum(games);
        totals.finishes[0] += v.sum(alice_finishes);
        totals.finishes[1] += v.sum(bob_finishes);
        let mut all_ages = u64::from(sums[..V::LEN].iter().map(|sum| sum % MARK).sum::<u32>());
        let ages = &mut totals.ages[first_lane..][..GROUP * V::LEN];
        let rounds = &mut totals.rounds[first_lane..][..GROUP * V::LEN];
        for (lane, (age, rounds)) in ages.iter_mut().zip(rounds).enumerate() {
            // The game that was under way was older by `age` in each of its rounds.
            all_ages += *age * u64::from(greatest[lane] - MARK + 1);
            *age = u64::from(last[lane] % MARK) + if last[lane] >= MARK { *age } else { 0 };
            *rounds += u64::from(played[lane]);
        }
        totals.all_ages += u128::from(all_ages);
    }
}

#[inline(always)]
fn collect<V: Vectors, const RACE: bool>(v: V, needs: V::Vector, amount: V::Vector) -> V::Vector {
    if RACE { v.saturating_sub(needs, amount) } else { v.sub(needs, amount) }
}
