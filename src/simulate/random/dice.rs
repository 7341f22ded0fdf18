//! Exact draws of any weights, for all lanes at once. Nothing here may change what a seed gives.
//!
//! Every draw inverts a uniform real number U: outcome i comes up if the probabilities of the
//! outcomes before it sum to at most U, and with its own to more. Only the leading 16 or 32 bits of U
//! are generated, on vector lanes. Where they leave the outcome in doubt, which is rare, further
//! bits are read until it is certain. docs/simulation.md states the same steps.

use std::sync::Arc;

use dashu_int::UBig;
use fearless_simd::{Level, dispatch, prelude::*};

use crate::process::Lottery;
use crate::simulate::lanes::{BLOCK, LANES, Picks, Row, fill, lanes_in};
use crate::simulate::seed::{mix, words_after};
use crate::simulate::uniform::Uniform;

/// With up to this many outcomes, 16 bits leave at most one draw in 1,000 in doubt.
const NARROW_OUTCOMES: usize = 32;
/// One U serves several rolls of a fair die while they have at most this many results together.
const SHARED_RESULTS: u32 = 64;
/// The most rolls from one U: those of a fair coin.
const MAX_ROLLS: u32 = 6;
/// Generators side by side. A word of each holds 16 bits for four lanes.
const GENERATORS: usize = LANES / 4;

/// The probabilities of a draw's outcomes, ready for inversion.
#[derive(Clone)]
pub enum Distribution {
    /// Equal probabilities: the rolls are the leading digits of U in the base `outcomes`.
    Uniform {
        outcomes: u32,
        rolls: u32,
    },
    Weighted(Arc<Cuts>),
}

/// Where [0, 1) is cut into the outcomes.
pub struct Cuts {
    lottery: Lottery,
    /// The leading bits of each cut.
    leading: Vec<u32>,
    /// For each of equal parts of [0, 1), the number of cuts before it. Empty for a narrow distribution.
    guide: Vec<u32>,
}

impl Distribution {
    pub fn new(weights: &[UBig]) -> Self {
        if weights.iter().all(|weight| *weight == weights[0]) {
            let outcomes = weights.len() as u32;
            let fit = |&rolls: &u32| outcomes.saturating_pow(rolls) <= SHARED_RESULTS;
            return Self::Uniform { outcomes, rolls: (1..=MAX_ROLLS).rfind(fit).unwrap_or(1) };
        }
        let bits = if weights.len() <= NARROW_OUTCOMES { 16 } else { 32 };
        let lottery = Lottery::new(Vec::new(), weights);
        let leading: Vec<u32> = lottery.cuts(bits);
        // With several parts for each outcome, most parts hold no cut.
        let parts = if bits == 16 { 0 } else { (4 * weights.len() as u64).next_power_of_two() };
        let mut before = 0;
        let guide = (0..parts).map(|part| {
            let start = (part << 32) / parts;
            before += leading[before..].iter().take_while(|&&cut| u64::from(cut) < start).count();
            before as u32
        });
        Self::Weighted(Arc::new(Cuts { guide: guide.collect(), lottery, leading }))
    }

    pub fn is_narrow(&self) -> bool {
        match self {
            Self::Uniform { outcomes, .. } => *outcomes as usize <= NARROW_OUTCOMES,
            Self::Weighted(cuts) => cuts.guide.is_empty(),
        }
    }
}

#[repr(align(64))]
struct State([[u64; GENERATORS]; 4]);

/// The generators of one draw in one chunk of games.
pub struct Roller {
    distribution: Distribution,
    /// The four words of each xoshiro256++ generator.
    state: State,
    /// Decides the bits of every U beyond the leading ones.
    rest_key: u64,
    /// How many U each lane has used.
    used: u64,
    bits: Vec<Row<u16>>,
}

impl Roller {
    pub fn new(distribution: Distribution, key: u64, chunk: u64, draw: usize) -> Self {
        let mut words = words_after(mix(mix(key ^ chunk) ^ draw as u64));
        let mut word = || words.next().expect("the words never end");
        let state = State([(); 4].map(|()| [(); GENERATORS].map(|()| word())));
        let rows = match &distribution {
            _ if !distribution.is_narrow() => 2 * BLOCK,
            Distribution::Uniform { rolls, .. } => BLOCK / *rolls as usize,
            Distribution::Weighted(_) => BLOCK,
        };
        Self { distribution, state, rest_key: word(), used: 0, bits: vec![Row([0; LANES]); rows] }
    }

    /// Draws the outcomes of the next block of rounds.
    pub fn fill(&mut self, level: Level, picks: &mut Picks) {
        dispatch!(level, simd => self.fill_on(simd, picks));
    }

    #[inline(always)]
    fn fill_on<S: Simd>(&mut self, simd: S, picks: &mut Picks) {
        generate(simd, &mut self.state.0, &mut self.bits);
        let (key, used) = (self.rest_key, &mut self.used);
        let mut next_rest = || {
            let first = *used * LANES as u64;
            *used += 1;
            move |lane: usize| key ^ (first + lane as u64)
        };
        match (&self.distribution, picks) {
            (&Distribution::Uniform { outcomes, rolls }, Picks::Narrow(picks)) => {
                // Given one number instead of a row, the compiler widens each product to 32 bits.
                let bases = std::hint::black_box(Row([outcomes as u16; LANES]));
                for (bits, picks) in self.bits.iter().zip(picks.chunks_exact_mut(rolls as usize)) {
                    narrow_uniform(simd, &bases, bits, picks, next_rest());
                }
            }
            (Distribution::Weighted(cuts), Picks::Narrow(picks)) => {
                for (bits, picks) in self.bits.iter().zip(picks) {
                    narrow_weighted(simd, cuts, bits, picks, next_rest());
                }
            }
            (distribution, Picks::Wide(picks)) => {
                for ([high, low], picks) in self.bits.as_chunks().0.iter().zip(picks) {
                    let mut bits = [0; LANES];
                    fill(&mut bits, |lane| u32::from(high.0[lane]) << 16 | u32::from(low.0[lane]));
                    wide(distribution, &bits, picks, next_rest());
                }
            }
        }
    }
}

/// Fills rows with random bits: a step of every generator gives one row.
#[inline(always)]
fn generate<S: Simd>(simd: S, state: &mut [[u64; GENERATORS]; 4], rows: &mut [Row<u16>]) {
    /// Two vectors at a time hide each other's latency, and still fit sixteen registers.
    const PAIR: usize = 2;
    let width = S::u64s::LEN;
    for first in (0..GENERATORS).step_by(PAIR * width) {
        let mut pair = [[S::u64s::splat(simd, 0); 4]; PAIR];
        for (i, vectors) in pair.iter_mut().enumerate() {
            for (vector, words) in vectors.iter_mut().zip(&*state) {
                *vector = S::u64s::from_slice(simd, &words[first + i * width..][..width]);
            }
        }
        for row in &mut *rows {
            for (i, [a, b, c, d]) in pair.iter_mut().enumerate() {
                let (sum, shifted) = (*a + *d, *b << 17);
                let output = (sum << 23 | sum >> 41) + *a;
                *c ^= *a;
                *d ^= *b;
                *b ^= *c;
                *a ^= *d;
                *c ^= shifted;
                *d = *d << 45 | *d >> 19;
                let lanes = &mut row.0[4 * (first + i * width)..][..4 * width];
                output.bitcast::<S::u16s>().store_slice(lanes);
            }
        }
        for (i, vectors) in pair.iter().enumerate() {
            for (vector, words) in vectors.iter().zip(&mut *state) {
                vector.store_slice(&mut words[first + i * width..][..width]);
            }
        }
    }
}

/// One roll for each of `picks` from every U.
#[inline(always)]
fn narrow_uniform<S: Simd>(
    simd: S,
    bases: &Row<u16>,
    bits: &Row<u16>,
    picks: &mut [Row<u8>],
    rest: impl Fn(usize) -> u64,
) {
    let (mut results, outcomes, mut fractions) = (1u16, bases.0[0], bits.0);
    for picks in &mut *picks {
        let mut digits = [0; LANES];
        for ((digit, fraction), &base) in digits.iter_mut().zip(&mut fractions).zip(&bases.0) {
            *digit = ((u32::from(*fraction) * u32::from(base)) >> 16) as u16;
            *fraction = fraction.wrapping_mul(base);
        }
        store_bytes(simd, &digits, picks);
        results *= outcomes;
    }
    // The unread bits add less than `results` to the fraction that the digits leave.
    let (safe, width) = (results.wrapping_neg(), S::u16s::LEN);
    let mut largest = S::u16s::splat(simd, 0);
    for fractions in fractions.chunks_exact(width) {
        largest = largest.max(S::u16s::from_slice(simd, fractions));
    }
    if !largest.simd_gt(safe).any_true() {
        return;
    }
    let mut doubtful = 0;
    for (i, fractions) in fractions.chunks_exact(width).enumerate() {
        let may_carry = S::u16s::from_slice(simd, fractions).simd_gt(safe);
        doubtful |= u128::from(may_carry.to_bitmask()) << (i * width);
    }
    for lane in lanes_in(doubtful) {
        let uniform = Uniform::<16> { leading: bits.0[lane].into(), rest: rest(lane) };
        let mut digits = uniform.below(results.into()) as u8;
        for picks in picks.iter_mut().rev() {
            (picks.0[lane], digits) = (digits % outcomes as u8, digits / outcomes as u8);
        }
    }
}

#[inline(always)]
fn narrow_weighted<S: Simd>(
    simd: S,
    cuts: &Cuts,
    bits: &Row<u16>,
    picks: &mut Row<u8>,
    rest: impl Fn(usize) -> u64,
) {
    let (width, mut doubtful, mut outcomes) = (S::u16s::LEN, 0, [0; LANES]);
    for (i, outcomes) in outcomes.chunks_exact_mut(width).enumerate() {
        let bits = S::u16s::from_slice(simd, &bits.0[i * width..][..width]);
        let (mut passed, mut on_a_cut) = (S::u16s::splat(simd, 0), S::mask16s::splat(simd, false));
        for &cut in &cuts.leading {
            passed = bits.simd_gt(cut as u16).select(passed + 1, passed);
            on_a_cut |= bits.simd_eq(cut as u16);
        }
        passed.store_slice(outcomes);
        doubtful |= u128::from(on_a_cut.to_bitmask()) << (i * width);
    }
    store_bytes(simd, &outcomes, picks);
    for lane in lanes_in(doubtful) {
        let uniform = Uniform::<16> { leading: bits.0[lane].into(), rest: rest(lane) };
        picks.0[lane] = uniform.side(&cuts.lottery) as u8;
    }
}

/// Stores numbers that are below 128.
#[inline(always)]
fn store_bytes<S: Simd>(simd: S, numbers: &[u16; LANES], bytes: &mut Row<u8>) {
    let width = S::u16s::LEN;
    for (numbers, bytes) in numbers.chunks_exact(2 * width).zip(bytes.0.chunks_exact_mut(2 * width))
    {
        let low: S::i16s = S::u16s::from_slice(simd, &numbers[..width]).bitcast();
        let high: S::i16s = S::u16s::from_slice(simd, &numbers[width..]).bitcast();
        low.saturating_narrow(high).bitcast::<S::u8s>().store_slice(bytes);
    }
}

#[inline(always)]
fn wide(
    distribution: &Distribution,
    bits: &[u32; LANES],
    picks: &mut Row<u32>,
    rest: impl Fn(usize) -> u64,
) {
    let uniform = |lane: usize| Uniform::<32> { leading: bits[lane], rest: rest(lane) };
    match *distribution {
        Distribution::Uniform { outcomes, .. } => {
            let may_carry = |bits: u32| bits.wrapping_mul(outcomes) > outcomes.wrapping_neg();
            let mut in_doubt = false;
            for (pick, &bits) in picks.0.iter_mut().zip(bits) {
                *pick = ((u64::from(bits) * u64::from(outcomes)) >> 32) as u32;
                in_doubt |= may_carry(bits);
            }
            if in_doubt {
                for lane in (0..LANES).filter(|&lane| may_carry(bits[lane])) {
                    picks.0[lane] = uniform(lane).below(outcomes.into()) as u32;
                }
            }
        }
        Distribution::Weighted(ref cuts) => {
            for (lane, (pick, &bits)) in picks.0.iter_mut().zip(bits).enumerate() {
                *pick = cuts.guide[((u64::from(bits) * cuts.guide.len() as u64) >> 32) as usize];
                while cuts.leading.get(*pick as usize).is_some_and(|&cut| cut < bits) {
                    *pick += 1;
                }
                if cuts.leading.get(*pick as usize) == Some(&bits) {
                    *pick = uniform(lane).side(&cuts.lottery) as u32;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rolls from a U that is known to 128 bits more, by the definition.
    fn invert(
        weights: &[UBig],
        leading: u32,
        rest: impl Iterator<Item = u64>,
        rolls: usize,
    ) -> Vec<u32> {
        let (total, bits) =
            (weights.iter().sum::<UBig>(), if weights.len() <= 32 { 16 } else { 32 } + 128);
        let mut u = rest.take(2).fold(UBig::from(leading), |u, word| (u << 64) + word);
        let roll = |_| {
            let mut whole;
            (u, whole) = (&u * &total).split_bits(bits);
            let passed = weights.iter().take_while(|&weight| {
                whole >= *weight && {
                    whole -= weight;
                    true
                }
            });
            passed.count() as u32
        };
        (0..rolls).map(roll).collect()
    }

    #[test]
    fn every_level_inverts_exactly() {
        let ones = |count: usize| vec![UBig::ONE; count];
        let listed = |weights: &[u128]| weights.iter().map(|&weight| weight.into()).collect();
        let steep = |count: usize| (0..count).map(|i| UBig::from(3u8).pow(5 * i)).collect();
        let triangle = (1..=32).map(|weight: u8| weight.into()).collect();
        let mut distributions: Vec<Vec<UBig>> = [1, 2, 3, 6, 7, 31, 33, 100].map(ones).into();
        distributions.extend([
            listed(&[2, 1]),
            listed(&[1, 3]),
            listed(&[1, 1 << 100, 1]),
            triangle,
        ]);
        distributions.extend([steep(9), steep(40)]);
        for weights in distributions {
            let distribution = Distribution::new(&weights);
            for (name, level) in crate::simd::available() {
                let (mut roller, mut picks) = (
                    Roller::new(distribution.clone(), 1, 2, 3),
                    Picks::new(distribution.is_narrow()),
                );
                for _ in 0..8 {
                    let first = roller.used as usize;
                    roller.fill(level, &mut picks);
                    let numbers = roller.used as usize - first;
                    let (rolls, halves) = (BLOCK / numbers, roller.bits.len() / numbers);
                    for (u, lane) in (0..numbers).flat_map(|u| (0..LANES).map(move |l| (u, l))) {
                        let rows = roller.bits[u * halves..][..halves].iter();
                        let leading = rows.fold(0, |bits, row| bits << 16 | u32::from(row.0[lane]));
                        let rest =
                            words_after(roller.rest_key ^ ((first + u) * LANES + lane) as u64);
                        let found = (0..rolls).map(|roll| picks.get(u * rolls + roll, lane) as u32);
                        assert!(
                            found.eq(invert(&weights, leading, rest, rolls)),
                            "{weights:?} on {name}"
                        );
                    }
                }
            }
        }
    }

    /// Random bits hardly ever fall on a cut of a wide distribution, so these are put there.
    #[test]
    fn wide_distributions_are_exact_on_their_cuts() {
        let steep = (0..LANES).map(|i| UBig::from(2 + i).pow(i / 4)).collect();
        for weights in [vec![UBig::ONE; 1001], steep] {
            let total: UBig = weights.iter().sum();
            let cut = |lane: usize| (weights[..lane].iter().sum::<UBig>() << 32) / &total;
            let bits = std::array::from_fn(|lane| u32::try_from(cut(lane)).unwrap());
            for key in 0..20 {
                let rest = |lane: usize| (key * LANES + lane) as u64;
                let mut picks = Row([0; LANES]);
                wide(&Distribution::new(&weights), &bits, &mut picks, rest);
                for (lane, &pick) in picks.0.iter().enumerate() {
                    assert_eq!(invert(&weights, bits[lane], words_after(rest(lane)), 1), [pick]);
                }
            }
        }
    }
}
