//! From residues to the fractions that they stand for.
//!
//! Euclid's algorithm on the modulus and the residue finds the fraction. Its quotients depend on
//! the leading bits alone, so they are found recursively on those, and applied as one matrix.
//!
//! No other fraction fits. With each row scaled by its own denominator, the equations have whole
//! entries. Each row's diagonal outweighs the rest of it, so the determinant and every minor are at
//! most the diagonal's product. Every answer is a whole number over that determinant, which fixes
//! the digits beforehand. Suppose that the search finds n/d, and the truth is n'/d'. They agree
//! modulo the modulus M, so M divides nd' - n'd. A last check shows that this difference is smaller
//! than M in size. So it is 0, whatever shortcuts the search took.

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::Result;

/// Bits of the modulus beyond those of the numerator and the denominator. They make the fraction
/// stand out so far that the search cannot step past it.
const SPARE_BITS: usize = 64;
/// Leading bits are trusted for a little less than half their length.
const GUARD_BITS: usize = 4;

/// Numbers of this many bits take a millisecond to multiply, and the context is checked.
const CHECKED_BITS: usize = 1 << 15;

/// Some numbers modulo one modulus.
pub struct Residues {
    pub modulus: UBig,
    pub values: Vec<IBig>,
}

impl Residues {
    /// This many numbers, of which nothing is known yet.
    pub fn unknown(count: usize) -> Self {
        Self { modulus: UBig::ONE, values: vec![IBig::ZERO; count] }
    }

    pub fn modulo(prime: u64, values: Vec<u64>) -> Self {
        Self { modulus: prime.into(), values: values.into_iter().map(IBig::from).collect() }
    }

    /// The whole numbers nearest to 0 that have these residues.
    pub fn signed(&self) -> Vec<IBig> {
        let (modulus, half) = (IBig::from(self.modulus.clone()), IBig::from(&self.modulus >> 1));
        self.values.iter().map(|value| (value + &half).rem_euclid(&modulus) - &half).collect()
    }

    /// The same numbers modulo the product of two coprime moduli. It is quickest if the second
    /// is the smaller.
    pub fn joined(mut self, other: Self, context: &Context) -> Result<Self> {
        let modulus = IBig::from(other.modulus.clone());
        let mut pair = [modulus.clone(), (&self.modulus % &other.modulus).into()];
        // Euclid's algorithm ends on the gcd, which is 1, with its cofactors.
        let [[_, inverse], _] = reduce(&mut pair, 0, context)?;
        assert!(pair[0].is_one(), "the moduli must be coprime");
        for (value, other) in self.values.iter_mut().zip(other.values) {
            *value +=
                ((other - &*value % &modulus) * &inverse).rem_euclid(&modulus) * &self.modulus;
        }
        Ok(Self { modulus: self.modulus * other.modulus, values: self.values })
    }
}

/// What is known of some fractions beforehand. Each is a whole number over one determinant.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub determinant_bits: usize,
    /// The numerators have at most this many bits more.
    pub extra_bits: usize,
    /// Whether the last is over the determinant's square, with twice the bits.
    pub has_square: bool,
}

/// Gives some fractions' residues modulo a number of at least so many bits, which is coprime to the
/// determinant and to all that it gave before.
type More<'a> = &'a dyn Fn(usize) -> Result<Residues>;

/// The fractions, proven by their sizes.
pub fn fractions(sizes: Sizes, more: More, context: &Context) -> Result<Vec<RBig>> {
    let top_bits = sizes.determinant_bits + sizes.extra_bits;
    let mut residues = more(top_bits + sizes.determinant_bits + 1 + SPARE_BITS)?;
    // The fractions share most of a denominator, so little is left to find after the first.
    let (mut shared, mut found) = (UBig::ONE, Vec::new());
    let rest_bits = |shared: &UBig| sizes.determinant_bits + 1 - shared.bit_len();
    for value in &residues.values[..residues.values.len() - usize::from(sizes.has_square)] {
        let bits = [top_bits, rest_bits(&shared)];
        let scaled = reconstruct(value * &shared, &residues.modulus, bits, context)?;
        let further = scaled.denominator().clone();
        found.push(scaled / &shared);
        shared *= further;
        context.check()?;
    }
    if sizes.has_square {
        let (bits, shared) = ([2 * top_bits, 2 * rest_bits(&shared)], shared.sqr());
        let missing = (bits[0] + bits[1] + SPARE_BITS).saturating_sub(residues.modulus.bit_len());
        if missing > 0 {
            residues = residues.joined(more(missing + 1)?, context)?;
        }
        let value = residues.values.pop().expect("the square is the last");
        found.push(reconstruct(value * &shared, &residues.modulus, bits, context)? / shared);
    }
    Ok(found)
}

/// The number with these digits, lowest first.
pub fn from_digits(mut digits: Vec<IBig>, base: u64) -> IBig {
    let mut base = IBig::from(base);
    while digits.len() > 1 {
        let join = |pair: &[IBig]| pair.get(1).map_or(IBig::ZERO, |high| high * &base) + &pair[0];
        digits = digits.chunks(2).map(join).collect();
        if digits.len() > 1 {
            base = &base * &base;
        }
    }
    digits.pop().unwrap_or_default()
}

/// The fraction congruent to `residue`, given that there is one whose parts have at most these bits.
fn reconstruct(residue: IBig, modulus: &UBig, most: [usize; 2], context: &Context) -> Result<RBig> {
    let [top_bits, bottom_bits] = most;
    let residue = residue.rem_euclid(IBig::from(modulus.clone()));
    let mut pair = [IBig::from(modulus.clone()), residue.into()];
    let [_, [_, denominator]] = reduce(&mut pair, top_bits + SPARE_BITS / 2, context)?;
    let [_, numerator] = pair;
    // The cross products of the two fractions agree modulo the modulus. Being smaller than it,
    // they are equal, whatever shortcuts the search took.
    let cross_bits = (bits(&numerator) + bottom_bits).max(bits(&denominator) + top_bits);
    assert!(cross_bits + 1 < modulus.bit_len(), "the digits must prove the fraction");
    Ok(RBig::from_parts_signed(numerator, denominator))
}

fn bits(number: &IBig) -> usize {
    number.as_ubig().map_or_else(|| number.unsigned_abs().bit_len(), UBig::bit_len)
}

type Matrix = [[IBig; 2]; 2];

/// Takes Euclid's steps until the smaller of the pair has at most `stop` bits.
/// Returns the matrix that maps the old pair to the new.
fn reduce(pair: &mut [IBig; 2], stop: usize, context: &Context) -> Result<Matrix> {
    if let (Ok(larger), Ok(smaller)) = (i128::try_from(&pair[0]), i128::try_from(&pair[1])) {
        let (mut upper, mut lower) = ([larger, 1, 0], [smaller, 0, 1]);
        while lower[0] >> stop.min(127) != 0 {
            let quotient = upper[0] / lower[0];
            (upper, lower) = (lower, [0, 1, 2].map(|k| upper[k] - quotient * lower[k]));
        }
        *pair = [upper[0].into(), lower[0].into()];
        return Ok([upper, lower].map(|row| [row[1].into(), row[2].into()]));
    }
    let mut matrix = [[IBig::ONE, IBig::ZERO], [IBig::ZERO, IBig::ONE]];
    while bits(&pair[1]) > stop {
        let length = bits(&pair[0]);
        if length >= CHECKED_BITS {
            context.check()?;
        }
        let gain = (length - stop).min((length / 4).max(63));
        if bits(&pair[1]) + gain > length + 2 * GUARD_BITS && length > 2 * gain {
            let mut leading = [0, 1].map(|k| &pair[k] >> (length - 2 * gain));
            let steps = reduce(&mut leading, gain + GUARD_BITS, context)?;
            let apply = |x: &IBig, y: &IBig| steps.each_ref().map(|[p, q]| p * x + q * y);
            *pair = apply(&pair[0], &pair[1]);
            let [[a, c], [b, d]] = [0, 1].map(|k| apply(&matrix[0][k], &matrix[1][k]));
            matrix = [[a, b], [c, d]];
            // The last quotient of the leading bits may be off by one.
            for (number, row) in pair.iter_mut().zip(&mut matrix) {
                if *number < IBig::ZERO {
                    row.iter_mut().chain([number]).for_each(|x| *x = -std::mem::take(x));
                }
            }
            if pair[0] < pair[1] {
                pair.swap(0, 1);
                matrix.swap(0, 1);
            }
            if bits(&pair[0]) + 8 < length {
                continue;
            }
        }
        if bits(&pair[1]) > stop {
            let (quotient, remainder) = (&pair[0]).div_rem(&pair[1]);
            *pair = [std::mem::take(&mut pair[1]), remainder];
            matrix[0] = [0, 1].map(|k| &matrix[0][k] - &quotient * &matrix[1][k]);
            matrix.swap(0, 1);
        }
    }
    Ok(matrix)
}

#[cfg(test)]
mod tests {
    use dashu_base::ExtendedGcd;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn recovers_fractions_of_all_shapes() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(5);
        for _ in 0..600 {
            let sizes: [usize; 2] = [0; 2].map(|_| 1 << random.random_range(0..10));
            let [top, bottom] = sizes.map(|size| {
                let used = if random.random() { size } else { random.random_range(0..=size) };
                UBig::from_le_bytes(&(0..used).map(|_| random.random()).collect::<Vec<u8>>())
            });
            let bottom = bottom | UBig::ONE;
            let modulus = UBig::ONE << (8 * (sizes[0] + sizes[1]) + SPARE_BITS);
            let (_, inverse, _) = (&bottom).gcd_ext(&modulus);
            let found = reconstruct(
                inverse * &top,
                &modulus,
                sizes.map(|size| 8 * size),
                &Context::default(),
            );
            assert_eq!(found.unwrap(), RBig::from_parts(top.into(), bottom));
        }
    }
}
