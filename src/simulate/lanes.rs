//! The layout of games that are played side by side.

use fearless_simd::SimdIntElement;

/// Games that are played side by side. It is part of what a seed means.
pub const LANES: usize = 128;

/// Rounds that are drawn at a time. They fit the first cache, and every number of rolls from one
/// random number divides them. It does not affect the counts.
pub const BLOCK: usize = 24;

/// The most rounds that are counted at a time. They fit a byte, and twice the ages from 1 to this
/// sum to less than 2^16. It does not affect the counts.
pub const BATCH: usize = 240;

/// A set of lanes. Lane 0 is the lowest bit.
pub type Lanes = u128;

/// A set of lanes for each round of a batch, as little-endian bytes, so that each group of vectors
/// can write its own part.
pub type History = [[u8; LANES / 8]; BATCH];

/// A value for every lane, aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row<T>(pub [T; LANES]);

/// A whole number that vector lanes can hold.
pub trait Width: SimdIntElement + Into<i64> {
    /// The low bits of `value`.
    fn of(value: i64) -> Self;

    /// `self + count * stride`, in this width throughout so that vectors need not be widened.
    fn onwards(self, count: Self, stride: Self) -> Self;
}

macro_rules! width {
    ($($number:ty),+) => {$(
        impl Width for $number {
            #[inline(always)]
            fn of(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn onwards(self, count: Self, stride: Self) -> Self {
                self.wrapping_add(count.wrapping_mul(stride))
            }
        }
    )+};
}
width!(i8, i16, i32, i64);

/// Sets each lane of a row, in a loop that the compiler vectorises.
#[inline(always)]
pub fn fill<T, const N: usize>(row: &mut [T; N], value: impl Fn(usize) -> T) {
    for (lane, to) in row.iter_mut().enumerate() {
        *to = value(lane);
    }
}

/// Which outcome of a draw each lane gets, in each round of a block.
pub enum Picks {
    Narrow(Vec<Row<u8>>),
    Wide(Vec<Row<u32>>),
}

impl Picks {
    pub fn new(is_narrow: bool) -> Self {
        match is_narrow {
            true => Self::Narrow(vec![Row([0; LANES]); BLOCK]),
            false => Self::Wide(vec![Row([0; LANES]); BLOCK]),
        }
    }

    pub fn get(&self, round: usize, lane: usize) -> usize {
        match self {
            Self::Narrow(rows) => rows[round].0[lane].into(),
            Self::Wide(rows) => rows[round].0[lane] as usize,
        }
    }
}

/// The games of `lane` when there are `games` in all.
pub fn quota(games: u64, lane: usize) -> u64 {
    (games + (LANES - 1 - lane) as u64) / LANES as u64
}

/// The members of a set, lowest first.
#[inline(always)]
pub fn lanes_in(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lowest
    })
}
