//! Counts the wins, the ties and the rounds of one chunk of a coin game, with everything in registers.
//!
//! A lane holds the chips that each player still needs, in the narrowest type that they fit:
//!
//! ```text
//! for each round:
//!     alice_needs -= heads ? a : b      (modulo m, or stopping at 0 in a race)
//!     bob_needs   -= his amount
//!     if the quota is not yet played: count the round, and each player who needs 0
//!     if either needs 0: alice_needs = m, bob_needs = n
//! ```
//!
//! A tie is Alice's win, so the ties are the finishes of both players less the games.

use std::hint::black_box;

use fearless_simd::{Level, dispatch, prelude::*};

use super::Chunk;
use super::totals::{Batch, Totals};
use crate::error::Result;
use crate::model::{CoinGame, Coins, Goal};
use crate::simulate::counts::Counts;
use crate::simulate::lanes::{LANES, Row};
use crate::simulate::random::coin::Toss;

/// Rounds between two updates of the totals. It does not affect the counts.
const BATCH: u8 = 127;
/// Ages count from the start of a batch. This is added to those of games that began before it, so
/// that they are their lanes' greatest. Every age still fits a byte.
const MARK: u8 = BATCH + 1;
/// Batches between two reports of progress: some milliseconds.
const REPORT_EVERY: u64 = 1 << 10;

pub fn play(level: Level, game: &CoinGame, chunk: Chunk) -> Result<Counts> {
    dispatch!(level, simd => play_narrowly(simd, game, chunk))
}

/// A wrapped difference must stay above every target, which takes one spare bit.
#[inline(always)]
fn play_narrowly<S: Simd>(simd: S, game: &CoinGame, chunk: Chunk) -> Result<Counts> {
    match game.numbers().into_iter().fold(0, u64::max) {
        ..=0x80 => play_by_rules::<S, S::u8s>(simd, game, chunk),
        0x81..=0x8000 => play_by_rules::<S, S::u16s>(simd, game, chunk),
        _ => play_by_rules::<S, S::u32s>(simd, game, chunk),
    }
}

/// Unsigned lanes of any width.
trait Vector<S: Simd>: SimdInt<S, Element: From<u8> + Into<u64>, ByteVector = S::u8s> {
    #[inline(always)]
    fn of(simd: S, number: u64) -> Self {
        Self::splat(simd, Self::Element::try_from(number).expect("the lanes are wide enough"))
    }

    #[inline(always)]
    fn load(simd: S, row: &Row<u8>, first_lane: usize) -> Self {
        let bytes = &row.0[first_lane..][..Self::LEN];
        Self::from_fn(simd, |lane| bytes[lane].into())
    }

    #[inline(always)]
    fn store(self, row: &mut Row<u8>, first_lane: usize) {
        for (byte, &lane) in row.0[first_lane..][..Self::LEN].iter_mut().zip(self.as_slice()) {
            *byte = lane.into() as u8;
        }
    }

    /// It is 0 outside the mask.
    #[inline(always)]
    fn only(self, simd: S, mask: Self::Mask) -> Self {
        // Without AVX-512, the compiler would keep a blend with 0 as a blend.
        self & mask.select(!Self::of(simd, 0), Self::of(simd, 0))
    }

    /// For lanes that fit a byte, 16-bit lanes with the same sum.
    #[inline(always)]
    fn widened(self) -> S::u16s {
        let is_narrow = const { size_of::<Self::Element>() == 1 };
        if is_narrow { self.to_bytes().pairwise_widening_add() } else { self.bitcast() }
    }
}

impl<S: Simd, V: SimdInt<S, Element: From<u8> + Into<u64>, ByteVector = S::u8s>> Vector<S> for V {}

#[inline(always)]
fn sum<S: Simd>(lanes: S::u16s) -> u64 {
    lanes.as_slice().iter().map(|&lane| u32::from(lane)).sum::<u32>().into()
}

#[inline(always)]
fn play_by_rules<S: Simd, V: Vector<S>>(simd: S, game: &CoinGame, chunk: Chunk) -> Result<Counts> {
    match (game.goal, game.coins) {
        (Goal::AtLeast, Coins::Shared) => play_on::<S, V, true, 1>(simd, game, chunk),
        (Goal::AtLeast, Coins::Independent) => play_on::<S, V, true, 2>(simd, game, chunk),
        (Goal::Multiple, Coins::Shared) => play_on::<S, V, false, 1>(simd, game, chunk),
        (Goal::Multiple, Coins::Independent) => play_on::<S, V, false, 2>(simd, game, chunk),
    }
}

#[inline(always)]
fn play_on<S: Simd, V: Vector<S>, const RACE: bool, const COINS: usize>(
    simd: S,
    game: &CoinGame,
    Chunk { games, stream, report }: Chunk,
) -> Result<Counts> {
    let mut coin = stream.coin.expect("a coin game has a coin");
    let [a, b, m, n] = game.numbers();
    let numbers = [V::of(simd, a), V::of(simd, b), V::of(simd, m), V::of(simd, n)];
    // In so many rounds nobody gets from 0 to a target, so one reduction modulo it serves them all.
    let safe_rounds = (m.min(n) - 1) / b;
    // More games than a lane can end in a batch.
    let plenty = u64::from(BATCH).div_ceil(safe_rounds + 1) as u8 + 1;
    let needs = [[numbers[2]; GROUP], [numbers[3]; GROUP]];
    let group = |first_lane| Group { first_lane, numbers, safe_rounds, needs, finishes: [0; 2] };
    let mut groups: Vec<_> = (0..LANES).step_by(GROUP * V::LEN).map(group).collect();
    let (mut tosses, mut totals) = (vec![[0; 2]; usize::from(BATCH) * COINS], Totals::new(games));
    let (mut batches, mut left, mut unreported) = (0, games, games);
    while left > 0 {
        coin.toss(simd.level(), &mut tosses);
        let mut batch = totals.batch();
        for group in &mut groups {
            let left = &batch.left.0[group.first_lane..][..GROUP * V::LEN];
            if left.iter().fold(u8::MAX, |least, &left| least.min(left)) >= plenty {
                group.play::<S, RACE, COINS, false>(simd, &tosses, &mut batch);
            } else if left.iter().any(|&left| left > 0) {
                group.play::<S, RACE, COINS, true>(simd, &tosses, &mut batch);
            }
        }
        totals.add(&batch);
        (batches, left) = (batches + 1, totals.games_left());
        if batches % REPORT_EVERY == 0 || left == 0 {
            report(std::mem::replace(&mut unreported, left) - left)?;
        }
    }
    let [alice, bob] = [0, 1].map(|k| groups.iter().map(|group| group.finishes[k]).sum());
    let (wins, ties) = (vec![alice, games - alice], Some(alice + bob - games));
    Ok(totals.finish(Counts { wins, ties, ..Counts::default() }))
}

/// Two vectors in flight hide the latency of a round. Their finishes in a batch fit a byte.
const GROUP: usize = 2;

struct Group<V> {
    first_lane: usize,
    /// a, b, m and n.
    numbers: [V; 4],
    safe_rounds: u64,
    /// The chips that Alice needs, and those that Bob does.
    needs: [[V; GROUP]; 2],
    /// The games in which Alice finished, and those in which Bob did.
    finishes: [u64; 2],
}

impl<V> Group<V> {
    /// Plays a batch. Without `ENDING`, no lane can finish its quota in it.
    #[inline(always)]
    fn play<S: Simd, const RACE: bool, const COINS: usize, const ENDING: bool>(
        &mut self,
        simd: S,

        tosses: &[Toss],
        batch: &mut Batch,
    ) where
        V: Vector<S>,
    {
        // Were 1 a known constant, AVX-512 would get two instructions for each masked addition.
        let (zero, one, mark) = (V::of(simd, 0), V::of(simd, 1), V::of(simd, MARK.into()));
        let one = if const { size_of::<V>() == 64 } { black_box(one) } else { one };
        let Self { first_lane, numbers: [a, b, m, n], safe_rounds, .. } = *self;
        let [mut alice_needs, mut bob_needs] = self.needs;
        let (mut left, mut ages, mut oldest) = ([zero; GROUP], [mark; GROUP], [zero; GROUP]);
        for i in 0..GROUP {
            left[i] = V::load(simd, &batch.left, first_lane + i * V::LEN);
            ages[i] = mark * left[i].min(one);
        }
        let mut rounds = [V::of(simd, if ENDING { 0 } else { BATCH.into() }); GROUP];
        let (mut alice_finishes, mut bob_finishes) = (zero, zero);
        // Lanes that are wider than a byte have room to share the first of these sums.
        let (mut age_sums, mut until_reduction) = ([S::u16s::splat(simd, 0); GROUP], 0);
        for round in tosses.as_chunks::<COINS>().0 {
            if !RACE && until_reduction == 0 {
                // Needing less than 0 has wrapped round to the top.
                for i in 0..GROUP {
                    alice_needs[i] = alice_needs[i].min(alice_needs[i] + m);
                    bob_needs[i] = bob_needs[i].min(bob_needs[i] + n);
                }
                until_reduction = safe_rounds;
            }
            until_reduction = until_reduction.wrapping_sub(1);
            for i in 0..GROUP {
                let lane = if GROUP * V::LEN == LANES { 0 } else { first_lane } + i * V::LEN;
                let (word, shift) = (lane / 64 % 2, lane % 64);
                let heads = V::Mask::from_bitmask(simd, round[0][word] >> shift);
                let to_bob = match COINS {
                    1 => heads.select(b, a),
                    _ => V::Mask::from_bitmask(simd, round[COINS - 1][word] >> shift).select(a, b),
                };
                let (alice, bob, to_alice) = (alice_needs[i], bob_needs[i], heads.select(a, b));
                let (alice, bob) = match RACE {
                    true => (alice.saturating_sub(to_alice), bob.saturating_sub(to_bob)),
                    false => (alice - to_alice, bob - to_bob),
                };
                let (alice_is_done, bob_is_done) = (alice.simd_eq(zero), bob.simd_eq(zero));
                let over = alice_is_done | bob_is_done;
                let weight = if ENDING { left[i].min(one) } else { one };
                alice_finishes += weight.only(simd, alice_is_done);
                bob_finishes += weight.only(simd, bob_is_done);
                left[i] -= weight.only(simd, over);
                if ENDING {
                    rounds[i] += weight;
                }
                let age = ages[i] + weight;
                age_sums[if size_of::<V::Element>() == 1 { i } else { 0 }] += age.widened();
                (oldest[i], ages[i]) = (oldest[i].max(age), age.only(simd, !over));
                // Modulo the target, a fresh start needs 0.
                (alice_needs[i], bob_needs[i]) = match RACE {
                    true => (over.select(m, alice), over.select(n, bob)),
                    false => (alice.only(simd, !over), bob.only(simd, !over)),
                };
            }
        }
        for i in 0..GROUP {
            let (lane, first_game) = (first_lane + i * V::LEN, oldest[i] & !mark);
            left[i].store(&mut batch.left, lane);
            rounds[i].store(&mut batch.rounds, lane);
            first_game.store(&mut batch.first_game, lane);
            (ages[i] & !mark).store(&mut batch.last_age, lane);
            batch.ages += sum::<S>(age_sums[i]);
            batch.ages -= u64::from(MARK) * sum::<S>(first_game.widened());
        }
        self.needs = [alice_needs, bob_needs];
        self.finishes[0] += sum::<S>(alice_finishes.widened());
        self.finishes[1] += sum::<S>(bob_finishes.widened());
    }
}
