//! A number for each lane, and the work that vector instructions do on whole rows.

use fearless_simd::{SimdIntElement, prelude::*};

use super::stream::{LANES, Streams};
use crate::process::vector::Die;
use crate::simulate::lanes::{Width, fill};

/// Up to here, comparing with each cut on vectors is faster than searching for each lane.
const FEW_CUTS: usize = 64;

pub type Row<T> = [T; LANES];

/// A row in which no vector straddles two cache lines.
#[repr(align(64))]
pub struct Aligned<T>(pub Row<T>);

/// Vectors divide only floats. Their quotient has the right floor, which the addition moves to the
/// low bits.
#[inline(always)]
pub fn floor_divide<T: Width>(x: T, y: T) -> T {
    let (x, y): (i64, i64) = (x.into(), y.into());
    T::of(match T::BITS {
        16 => ((x as f32 / y as f32).floor() + (3 << 22) as f32).to_bits().into(),
        32 => ((x as f64 / y as f64).floor() + (3u64 << 51) as f64).to_bits() as i64,
        _ => x.checked_div_euclid(y).unwrap_or(0),
    })
}

/// The vectors of a row.
#[inline(always)]
fn vectors<S: Simd, T: SimdIntElement>(simd: S, row: &[T]) -> impl Iterator<Item = T::Native<S>> {
    row.chunks_exact(T::Native::<S>::LEN).map(
        #[inline(always)]
        move |part| T::Native::<S>::from_slice(simd, part),
    )
}

/// The least and the greatest number of a row.
#[inline(always)]
pub fn extremes<S: Simd, T: Width>(simd: S, row: &Row<T>) -> [i64; 2] {
    let [mut least, mut most] = [T::Native::<S>::splat(simd, row[0]); 2];
    for vector in vectors(simd, row) {
        (least, most) = (least.min(vector), most.max(vector));
    }
    [least.reduce_min().into(), most.reduce_max().into()]
}

/// Calls `visit` on the lanes in which a row is above 0, which are expected to be few.
#[inline(always)]
pub fn each_above_zero<S: Simd, T: Width>(simd: S, row: &Row<T>, mut visit: impl FnMut(usize)) {
    if extremes(simd, row)[1] <= 0 {
        return;
    }
    for (first, part) in (0..).step_by(64).zip(row.chunks_exact(64)) {
        let mut set = 0;
        for (i, vector) in vectors(simd, part).enumerate() {
            set |= vector.simd_gt(T::of(0)).to_bitmask() << (i * T::Native::<S>::LEN);
        }
        while set != 0 {
            visit(first + set.trailing_zeros() as usize);
            set &= set - 1;
        }
    }
}

pub struct Table<T> {
    first_key: i64,
    /// Their number is a power of two, so that any key can be made to fit.
    entries: Vec<T>,
    /// The least entry, and how far each lies above it, if keys and those are bytes.
    bytes: Option<(T, Vec<u8>)>,
}

impl<T: Width> Table<T> {
    pub fn new((first_key, mut entries): (i64, Vec<i64>)) -> Self {
        let least = entries.iter().copied().min().unwrap_or(0);
        let bytes = entries.iter().map(|entry| u8::try_from(entry.abs_diff(least)).ok());
        let bytes = bytes.collect::<Option<Vec<_>>>().filter(|bytes| bytes.len() <= 256);
        entries.resize(entries.len().next_power_of_two(), least);
        let entries = entries.into_iter().map(T::of).collect();
        Self { first_key, entries, bytes: bytes.map(|bytes| (T::of(least), bytes)) }
    }

    /// A small table is looked up by shuffling bytes, a vector of it at a time.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, to: &mut Row<T>, keys: &Row<T>) {
        let Some((least, table)) = &self.bytes else {
            let last = self.entries.len().checked_sub(1).expect("a table has an entry");
            return fill(to, |lane| {
                self.entries[keys[lane].into().wrapping_sub(self.first_key) as usize & last]
            });
        };
        let (mut numbers, mut padded, width) = ([0; LANES], [0; 256], S::u16s::LEN);
        fill(&mut numbers, |lane| keys[lane].into() as u16);
        padded[..table.len()].copy_from_slice(table);
        for pair in numbers.chunks_exact_mut(2 * width) {
            let (low, high) = pair.split_at_mut(width);
            let keys = S::u16s::from_slice(simd, low).narrow(S::u16s::from_slice(simd, high));
            let (mut places, mut entries) = (keys - self.first_key as u8, S::u8s::splat(simd, 0));
            for part in vectors(simd, &padded[..table.len().next_multiple_of(2 * width)]) {
                entries |= part.swizzle_dyn_precise(places);
                places -= 2 * width as u8;
            }
            let entries = entries.widen();
            entries.0.store_slice(low);
            entries.1.store_slice(high);
        }
        fill(to, |lane| T::of(numbers[lane].into()) + *least);
    }
}

/// The whole part of each lane's uniform number times its total.
#[inline(always)]
pub fn below<S: Simd, T: Width>(simd: S, to: &mut Row<T>, inputs: [&Row<T>; 2], streams: &Streams) {
    let [mask, totals] = inputs;
    let (leading, mut is_open) = (&streams.leading, [T::of(0); LANES]);
    for lane in 0..LANES {
        // Further bits add less than the total to the fraction that the first 16 leave.
        let total: i64 = totals[lane].into();
        let factor = if T::BITS == 16 { u32::from(total as u16) } else { total as u32 };
        let room = !leading[lane].wrapping_mul(total as u16);
        to[lane] = T::of((factor.wrapping_mul(leading[lane].into()) >> 16).into());
        is_open[lane] = T::from(((total as u16).wrapping_sub(1) > room) | (total > 1 << 16));
    }
    each_above_zero(simd, &is_open, |lane| {
        if mask[lane].min(totals[lane]) > T::of(0) {
            to[lane] = T::of(streams.get(lane).uniform().below(totals[lane].into() as u64) as i64);
        }
    });
}

/// The side of the die that each lane picks.
#[inline(always)]
pub fn roll<S: Simd, T: Width>(
    simd: S,
    to: &mut Row<T>,
    [mask, picks]: [&Row<T>; 2],
    dice: &[Die],
    streams: &Streams,
) {
    let (leading, Aligned(is_open)) = (&streams.leading, &mut Aligned([0i16; LANES]));
    let die = |lane: usize| dice.get(picks[lane].into() as usize).unwrap_or(&dice[0]);
    if dice.len() == 1 && dice[0].cuts.len() <= FEW_CUTS {
        let Aligned(sides) = &mut Aligned([0i16; LANES]);
        for &cut in &dice[0].cuts {
            for lane in 0..LANES {
                sides[lane] = sides[lane].wrapping_add((leading[lane] > cut).into());
                is_open[lane] |= i16::from(leading[lane] == cut);
            }
        }
        fill(to, |lane| T::of(sides[lane].into()));
    } else {
        for lane in 0..LANES {
            let Die { cuts, before, .. } = die(lane);
            let side = cuts.partition_point(|&cut| cut < leading[lane]);
            to[lane] = T::of((before + side) as i64);
            is_open[lane] = (cuts.get(side) == Some(&leading[lane])).into();
        }
    }
    each_above_zero(simd, is_open, |lane| {
        if mask[lane] != T::of(0) {
            let side = streams.get(lane).uniform().side(&die(lane).lottery);
            to[lane] = T::of((die(lane).before + side) as i64);
        }
    });
}
