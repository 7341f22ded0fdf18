//! Exact rolls, by inversion of a uniform real number whose bits are drawn only when they matter.
//! Papers quote seeds, so nothing here may change.

use dashu_int::UBig;

use super::seed::mix;
use crate::process::Lottery;

/// A real number in [0, 1). It begins with the `BITS` bits of `leading`, and goes on with the words
/// `mix(rest)`, `mix(mix(rest))` and so on.
#[derive(Clone, Copy)]
pub struct Uniform<const BITS: usize> {
    pub leading: u32,
    pub rest: u64,
}

impl<const BITS: usize> Uniform<BITS> {
    /// The whole part of the number times `factor`.
    #[inline(never)]
    fn times(self, factor: &UBig) -> UBig {
        let (mut known, mut bits, mut rest) = (UBig::from(self.leading), BITS, self.rest);
        loop {
            let least = &known * factor;
            if (&least + factor - 1u8) >> bits == &least >> bits {
                return least >> bits;
            }
            rest = mix(rest);
            (known, bits) = ((known << 64) + rest, bits + 64);
        }
    }

    /// The same, and far quicker while one more word settles it.
    pub fn below(self, total: u64) -> u64 {
        let known = u128::from(self.leading) << 64 | u128::from(mix(self.rest));
        let whole = |end: u128| Some((end.checked_mul(total.into())? >> (BITS + 64)) as u64);
        match whole(known).zip(whole(known + 1)) {
            Some((least, most)) if least == most => least,
            _ => self.times(&total.into()).try_into().expect("it is below the total"),
        }
    }

    /// The side whose part of [0, 1) holds the number. The kernels ask only where the leading bits
    /// leave that open.
    #[cold]
    pub fn side(self, lottery: &Lottery) -> usize {
        let small = u64::try_from(lottery.total()).map(|total| self.below(total).into());
        let place = small.unwrap_or_else(|_| self.times(lottery.total()));
        lottery.sums.partition_point(|sum| *sum <= place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::seed::words_after;

    #[test]
    fn a_roll_reads_on_until_it_is_certain() {
        let uniform = Uniform::<16> { leading: 0x5555, rest: 7 };
        let known = words_after(7).take(3).fold(UBig::from(0x5555u16), |u, word| (u << 64) + word);
        let side = |cut: UBig| {
            uniform.side(&Lottery::new(Vec::new(), &[cut.clone(), (UBig::ONE << 208) - cut]))
        };
        assert_eq!([side(known.clone()), side(known + 1u8)], [1, 0]);
    }
}
