//! The uniform numbers of one game, and how they become rolls. Papers quote seeds, so nothing here
//! may change. docs/simulation.md says the same in words.

use dashu_int::UBig;

use crate::error::Result;
use crate::process::{Lottery, Machine, Pause};
use crate::simulate::seed::mix;

/// SplitMix64's step.
pub const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// One word begins this many uniform numbers.
pub const NUMBERS_A_WORD: usize = 4;
/// A number serves further rolls of a round while their totals multiply to at most this.
const MOST_SHARED: u16 = 256;

/// Each game has a stream of its own, so neither threads nor a cut-off change any other game.
pub struct Stream {
    pub state: u64,
    taken: usize,
}

impl Stream {
    #[inline]
    pub fn new(key: u64, game: u64) -> Self {
        Self { state: mix(key ^ game), taken: 0 }
    }

    pub fn next(&mut self) -> Uniform {
        let uniform = Uniform::new(mix(self.state), self.taken);
        self.taken = (self.taken + 1) % NUMBERS_A_WORD;
        self.state = self.state.wrapping_add(if self.taken == 0 { STEP } else { 0 });
        uniform
    }
}

/// A real number in [0, 1), whose bits are drawn as they are needed.
pub struct Uniform {
    known: UBig,
    bits: usize,
    rest: u64,
}

/// The numbers from `first / total` up to `(first + len) / total`.
pub struct Interval {
    pub first: UBig,
    pub len: UBig,
    pub total: UBig,
}

impl Uniform {
    pub fn new(word: u64, part: usize) -> Self {
        let leading = (word >> (16 * part)) as u16;
        Self { known: leading.into(), bits: 16, rest: word.wrapping_add(part as u64) }
    }

    /// The whole part of the number times `factor`.
    pub fn times(&mut self, factor: &UBig) -> UBig {
        loop {
            let least = &self.known * factor;
            if (&least + factor - 1u8) >> self.bits == &least >> self.bits {
                return least >> self.bits;
            }
            self.rest = mix(self.rest);
            (self.known, self.bits) = ((&self.known << 64) + self.rest, self.bits + 64);
        }
    }

    /// Plays on from a point, for as many rolls as this number serves. It gives the interval of all
    /// numbers that would have rolled the same, and `rolled` hears each face.
    pub fn roll_through(
        &mut self,
        machine: &mut dyn Machine,
        point: &mut Vec<i64>,
        rolled: &mut dyn FnMut(i64),
    ) -> Result<(Pause, Interval)> {
        let mut interval = Interval { first: UBig::ZERO, len: UBig::ONE, total: UBig::ONE };
        let pause = machine.play(point, &mut |Lottery { faces, sums }| {
            let whole = &sums[sums.len() - 1];
            let total = &interval.total * whole;
            if total > MOST_SHARED.into() && !interval.total.is_one() {
                return None;
            }
            let first = &interval.first * whole;
            let place = (self.times(&total) - &first) / &interval.len;
            let side = sums.partition_point(|sum| *sum <= place);
            let before = side.checked_sub(1).map_or(UBig::ZERO, |before| sums[before].clone());
            let (first, len) = (first + &interval.len * &before, &sums[side] - before);
            interval = Interval { first, len: len * &interval.len, total };
            faces.get(side).inspect(|&&face| rolled(face));
            Some(side)
        })?;
        Ok((pause, interval))
    }
}
