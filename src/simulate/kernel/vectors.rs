//! The few vector operations that the coin's kernel needs, so that it is written once for two
//! libraries: fearless_simd has no level for the AVX-512 of Xeons before Ice Lake, and pulp has.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

/// Vectors of unsigned whole numbers, which wrap round on overflow.
pub trait Vectors: Copy {
    type Vector: Copy;
    type Mask: Copy;
    const LEN: usize;
    const IS_AVX512: bool = size_of::<Self::Vector>() == 64;

    fn fill(self, lane: impl Fn(usize) -> u64) -> Self::Vector;
    /// The sum of the lanes, which must fit one of them.
    fn sum(self, x: Self::Vector) -> u64;
    fn store(self, x: Self::Vector, lanes: &mut [u32]);
    fn add(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;
    fn sub(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;
    fn saturating_sub(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;
    fn min(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;
    fn max(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;
    fn equal(self, x: Self::Vector, y: Self::Vector) -> Self::Mask;
    fn either(self, x: Self::Mask, y: Self::Mask) -> Self::Mask;
    fn not(self, x: Self::Mask) -> Self::Mask;
    /// The mask with lane 0 in the lowest of `bits`.
    fn mask(self, bits: u64) -> Self::Mask;
    fn select(self, mask: Self::Mask, x: Self::Vector, otherwise: Self::Vector) -> Self::Vector;
    /// `x` in the lanes of the mask, and 0 in the others.
    fn only(self, mask: Self::Mask, x: Self::Vector) -> Self::Vector;
}

/// Writes methods that must be inlined, or they would not be compiled for the CPU's level.
macro_rules! inlined {
    ($(fn $name:ident($self:ident $(, $argument:ident: $type:ty)*) -> $output:ty = $body:expr;)+) => {
        $(#[inline(always)] fn $name($self $(, $argument: $type)*) -> $output { $body })+
    };
}

/// The vectors `V` of a level of fearless_simd.
#[derive(Clone, Copy)]
pub struct Native<S, V>(pub S, pub PhantomData<V>);

impl<S: Simd, V: SimdInt<S, Element: Into<u64>>> Vectors for Native<S, V>
where
    <V::Mask as SimdMask<S>>::Ints: Bytes<Bytes = V::Bytes>,
{
    type Vector = V;
    type Mask = V::Mask;
    const LEN: usize = V::LEN;

    inlined! {
        fn fill(self, lane: impl Fn(usize) -> u64) -> V =
            V::from_fn(self.0, |i| V::Element::try_from(lane(i)).expect("the lanes are wide enough"));
        fn sum(self, x: V) -> u64 = x.reduce_sum().into();
        fn store(self, x: V, lanes: &mut [u32]) -> () =
            lanes.iter_mut().zip(x.as_slice()).for_each(|(lane, &x)| *lane = x.into() as u32);
        fn add(self, x: V, y: V) -> V = x + y;
        fn sub(self, x: V, y: V) -> V = x - y;
        fn saturating_sub(self, x: V, y: V) -> V = x.saturating_sub(y);
        fn min(self, x: V, y: V) -> V = x.min(y);
        fn max(self, x: V, y: V) -> V = x.max(y);
        fn equal(self, x: V, y: V) -> V::Mask = x.simd_eq(y);
        fn either(self, x: V::Mask, y: V::Mask) -> V::Mask = x | y;
        fn not(self, x: V::Mask) -> V::Mask = !x;
        fn mask(self, bits: u64) -> V::Mask = V::Mask::from_bitmask(self.0, bits);
        fn select(self, mask: V::Mask, x: V, otherwise: V) -> V = mask.select(x, otherwise);
        // Without AVX-512, the compiler would keep a blend with 0 as a blend.
        fn only(self, mask: V::Mask, x: V) -> V = x & mask.to_vector().bitcast::<V>();
    }
}

#[cfg(target_arch = "x86_64")]
mod early_avx512 {
    use pulp::x86::V4;
    use pulp::{b32, cast, u16x32};

    impl super::Vectors for V4 {
        type Vector = u16x32;
        type Mask = b32;
        const LEN: usize = 32;

        inlined! {
            fn fill(self, lane: impl Fn(usize) -> u64) -> u16x32 =
                cast(std::array::from_fn::<_, 32, _>(|i| lane(i) as u16));
            fn sum(self, x: u16x32) -> u64 = cast::<_, [u16; 32]>(x).iter().sum::<u16>().into();
            fn store(self, x: u16x32, lanes: &mut [u32]) -> () =
                lanes.iter_mut().zip(cast::<_, [u16; 32]>(x)).for_each(|(lane, x)| *lane = x.into());
            fn add(self, x: u16x32, y: u16x32) -> u16x32 = self.wrapping_add_u16x32(x, y);
            fn sub(self, x: u16x32, y: u16x32) -> u16x32 = self.wrapping_sub_u16x32(x, y);
            fn saturating_sub(self, x: u16x32, y: u16x32) -> u16x32 = self.saturating_sub_u16x32(x, y);
            fn min(self, x: u16x32, y: u16x32) -> u16x32 = self.min_u16x32(x, y);
            fn max(self, x: u16x32, y: u16x32) -> u16x32 = self.max_u16x32(x, y);
            fn equal(self, x: u16x32, y: u16x32) -> b32 = self.cmp_eq_u16x32(x, y);
            fn either(self, x: b32, y: b32) -> b32 = b32(x.0 | y.0);
            fn not(self, x: b32) -> b32 = b32(!x.0);
            fn mask(self, bits: u64) -> b32 = b32(bits as u32);
            fn select(self, mask: b32, x: u16x32, y: u16x32) -> u16x32 = self.select_u16x32(mask, x, y);
            fn only(self, mask: b32, x: u16x32) -> u16x32 = self.select_u16x32(mask, x, self.splat_u16x32(0));
        }
    }
}
