//! The tosses of a coin game. Papers quote seeds, so nothing here may change what a seed gives.
//!
//! docs/simulation.md states the same steps for anyone who wants to reproduce them.

use fearless_simd::{Level, dispatch, prelude::*};
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use crate::model::{Bias, CoinGame, Coins};
use crate::simulate::lanes::{BLOCK, Picks};
use crate::simulate::seed::mix;

/// One toss for every lane. A set bit is heads, and lane 0 is the lowest bit of the first word.
pub type Toss = [u64; 2];

/// The distance between streams. Jumps by a power of two would leave them correlated.
const JUMP: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

/// Binary digits for which every lane draws a bit. One lane in sixteen is left to the reserve.
const FIRST_DIGITS: usize = 4;
/// So many more digits decide a whole reserve, but for once in a thousand times.
const USUAL_DIGITS: usize = 16;

pub fn tosses_a_round(game: &CoinGame) -> usize {
    if game.coins == Coins::Shared { 1 } else { 2 }
}

/// The generators of one chunk of games.
pub fn generators(key: u64, chunk: u64) -> [Pcg64Mcg; 2] {
    [0, 1].map(|half| {
        let mut generator = Pcg64Mcg::new(u128::from(key) << 64 | u128::from(mix(key)));
        generator.advance(JUMP.wrapping_mul(u128::from(2 * chunk + half)));
        generator
    })
}

/// The binary digits of a bias, produced by long division. They end if the division does.
#[derive(Clone, Copy)]
struct Digits {
    remainder: u128,
    denominator: u128,
}

impl Iterator for Digits {
    /// The digit, repeated in every bit of a word.
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        (self.remainder != 0).then(|| {
            self.remainder *= 2;
            let one = self.remainder >= self.denominator;
            self.remainder -= if one { self.denominator } else { 0 };
            u64::from(one).wrapping_neg()
        })
    }
}

/// 64 tosses in the making. A lane reads random bits until one is set, and then takes that digit
/// of `p`. Digit k is taken with probability 2^-k, so that of heads is exactly `p`.
#[derive(Clone, Copy)]
struct Word {
    heads: u64,
    open: u64,
}

impl Word {
    const OPEN: Self = Self { heads: 0, open: u64::MAX };

    #[inline(always)]
    fn read(self, bits: u64, digit: u64) -> Self {
        Self { heads: self.heads | bits & self.open & digit, open: self.open & !bits }
    }
}

/// The digits of a bias after the first. Those that a reserve usually reads are divided out once.
struct LaterDigits {
    usual: Vec<u64>,
    rest: Digits,
}

/// An exact coin for every lane. Each half of the lanes has a generator of its own.
pub struct Coin {
    generators: [Pcg64Mcg; 2],
    is_certain: bool,
    first: Vec<u64>,
    later: LaterDigits,
    /// Tosses by the digits after the first, and how many of them are unused.
    reserves: [(u64, u32); 2],
}

impl Coin {
    pub fn new(p: Bias, generators: [Pcg64Mcg; 2]) -> Self {
        // For p = 1 the division gives 0.111..., as it should.
        let mut rest = Digits { remainder: p.numerator(), denominator: p.denominator() };
        let first = rest.by_ref().take(FIRST_DIGITS).collect();
        let later = LaterDigits { usual: rest.by_ref().take(USUAL_DIGITS).collect(), rest };
        Self { generators, is_certain: p.is_certain(), first, later, reserves: [(0, 0); 2] }
    }

    /// Tosses a block of rounds, with a coin for each of `picks`. Heads is the first outcome.
    pub fn pick(&mut self, level: Level, picks: &mut [Picks]) {
        dispatch!(level, simd => self.pick_on(simd, picks));
    }

    #[inline(always)]
    fn pick_on<S: Simd>(&mut self, simd: S, picks: &mut [Picks]) {
        let (mut tosses, coins) = ([[0; 2]; 2 * BLOCK], picks.len());
        self.toss(simd.level(), &mut tosses[..coins * BLOCK]);
        // A coin that always falls one way has only that outcome.
        let tails = S::u8s::splat(simd, (!self.is_certain).into());
        for (coin, picks) in picks.iter_mut().enumerate() {
            let Picks::Narrow(rows) = picks else { unreachable!("a coin has two outcomes") };
            for (row, toss) in rows.iter_mut().zip(tosses[coin..].iter().step_by(coins)) {
                for (i, picks) in row.0.chunks_exact_mut(S::u8s::LEN).enumerate() {
                    let lane = i * S::u8s::LEN;
                    let heads = S::mask8s::from_bitmask(simd, toss[lane / 64] >> (lane % 64));
                    heads.select(S::u8s::splat(simd, 0), tails).store_slice(picks);
                }
            }
        }
    }

    pub fn toss(&mut self, level: Level, tosses: &mut [Toss]) {
        dispatch!(level, simd => self.fill(simd, tosses));
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, tosses: &mut [Toss]) {
        if self.first == [u64::MAX] && self.later.usual.is_empty() {
            // Local copies stay in registers, and two generators hide each other's latency.
            let [mut low, mut high] = self.generators.clone();
            for toss in tosses {
                *toss = [low.next_u64(), high.next_u64()];
            }
            self.generators = [low, high];
            return;
        }
        let first = std::mem::take(&mut self.first);
        match <[u64; FIRST_DIGITS]>::try_from(&first[..]) {
            Ok(unrolled) => self.fill_biased(simd, unrolled, tosses),
            Err(_) => self.fill_biased(simd, &first, tosses),
        }
        self.first = first;
    }

    #[inline(always)]
    fn fill_biased<S: Simd>(&mut self, simd: S, first: impl AsRef<[u64]>, tosses: &mut [Toss]) {
        let ([mut low, mut high], mut reserves) = (self.generators.clone(), self.reserves);
        for toss in tosses {
            let mut words = [Word::OPEN; 2];
            for &digit in first.as_ref() {
                words =
                    [words[0].read(low.next_u64(), digit), words[1].read(high.next_u64(), digit)];
            }
            *toss = [
                self.later.complete(simd, words[0], &mut low, &mut reserves[0]),
                self.later.complete(simd, words[1], &mut high, &mut reserves[1]),
            ];
        }
        (self.generators, self.reserves) = ([low, high], reserves);
    }
}

impl LaterDigits {
    /// Decides the open lanes of `word` from a reserve of tosses, and gives its heads.
    #[inline(always)]
    fn complete<S: Simd>(
        &self,
        simd: S,
        word: Word,
        generator: &mut Pcg64Mcg,
        (reserve, unused): &mut (u64, u32),
    ) -> u64 {
        let needed = word.open.count_ones();
        if needed > *unused {
            (*generator, *reserve) = self.fresh_reserve(generator.clone());
            *unused = u64::BITS;
        }
        let heads = word.heads | deposit(simd, *reserve, word.open);
        (*reserve, *unused) = (reserve.unbounded_shr(needed), *unused - needed);
        heads
    }

    /// Reads digits until every lane is decided. If they end first, the lanes left are tails.
    #[inline(never)]
    fn fresh_reserve(&self, mut generator: Pcg64Mcg) -> (Pcg64Mcg, u64) {
        let mut word = Word::OPEN;
        let _ = self.usual.iter().copied().chain(self.rest).all(|digit| {
            word = word.read(generator.next_u64(), digit);
            word.open != 0
        });
        (generator, word.heads)
    }
}

/// Puts the lowest of `bits`, in order, where `places` has its set bits.
#[inline(always)]
fn deposit<S: Simd>(_simd: S, mut bits: u64, mut places: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn in_one_instruction(_avx2: Avx2, bits: u64, places: u64) -> u64 {
                std::arch::x86_64::_pdep_u64(bits, places)
            }
        );
        return in_one_instruction(avx2, bits, places);
    }
    let mut deposited = 0;
    while places != 0 {
        deposited |= places & places.wrapping_neg() & (bits & 1).wrapping_neg();
        (bits, places) = (bits >> 1, places & (places - 1));
    }
    deposited
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::simulate::lanes::LANES;
    use crate::simulate::seed::coin_key;

    #[test]
    fn heads_come_at_the_rate_of_the_bias() {
        let game = CoinGame::new(1, 2, 7, 7).unwrap();
        for (heads, all) in [(0, 1), (1, 1), (1, 2), (3, 8), (1, 3), (9, 10), (1, 5000), (1, 4096)]
        {
            let mut coin =
                Coin::new(Bias::new(heads, all).unwrap(), generators(coin_key(&game, 1), 0));
            let mut tosses = vec![[0; 2]; 200_000];
            coin.fill(fearless_simd::Fallback::new(), &mut tosses);
            let seen: u32 = tosses.iter().flatten().map(|word| word.count_ones()).sum();
            let (count, p) = ((tosses.len() * LANES) as f64, heads as f64 / all as f64);
            let sd = (count * p * (1.0 - p)).sqrt();
            assert!((f64::from(seen) - count * p).abs() <= 4.5 * sd, "{heads}/{all}: {seen}");
        }
    }

    #[test]
    fn neighbouring_seeds_games_and_chunks_share_no_words() {
        let mut words = HashSet::new();
        for (n, seed) in [(7, 1), (7, 2), (8, 1), (8, 2)] {
            let game = CoinGame::new(1, 2, n, n).unwrap();
            for mut generator in (0..50).flat_map(|chunk| generators(coin_key(&game, seed), chunk))
            {
                assert!((0..200).all(|_| words.insert(generator.next_u64())));
            }
        }
    }
}
