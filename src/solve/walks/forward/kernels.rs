//! Forward propagation's inner loops, written once for every vector width.

use fearless_simd::{f64x8, prelude::*};

/// `cells[j] = heads * cells[j] + tails * cells[j - 1]`, for a multiple of eight cells.
#[inline(always)]
pub fn toss<S: Simd>(simd: S, cells: &mut [f64], [heads, tails]: [f64; 2]) {
    let mut before = f64x8::splat(simd, 0.0);
    for chunk in cells.as_chunks_mut::<8>().0 {
        let here = f64x8::load_array_ref(simd, chunk);
        here.mul_add(heads, before.slide::<7>(here) * tails).store_array(chunk);
        before = here;
    }
}

/// The sum of a multiple of eight cells, with at most `cells.len() / 8 + 7` roundings.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, cells: &[f64]) -> f64 {
    let mut sums = f64x8::splat(simd, 0.0);
    for chunk in cells.as_chunks::<8>().0 {
        sums += f64x8::load_array_ref(simd, chunk);
    }
    sums.reduce_sum()
}

/// The sum of `x[i] * y[i] * z[i]`.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, x: &[f64], y: &[f64], z: &[f64]) -> f64 {
    let [(x, x_rest), (y, y_rest), (z, z_rest)] = [x, y, z].map(<[f64]>::as_chunks::<8>);
    let (mut sums, mut others) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for ((x, y), z) in x.iter().zip(y).zip(z) {
        let weights = f64x8::load_array_ref(simd, y) * f64x8::load_array_ref(simd, z);
        (sums, others) = (others, weights.mul_add(f64x8::load_array_ref(simd, x), sums));
    }
    let rest = x_rest.iter().zip(y_rest).zip(z_rest).map(|((x, y), z)| x * (y * z));
    (sums + others).reduce_sum() + rest.sum::<f64>()
}

/// `x[i] -= factor * y[i] * z[i]`.
#[inline(always)]
pub fn subtract(x: &mut [f64], factor: f64, y: &[f64], z: &[f64]) {
    for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
        *x -= factor * (y * z);
    }
}

/// Output vectors held in registers, and taps applied to each loaded vector.
const OUTPUTS: usize = 8;
const TAPS: usize = 4;

/// Replaces `cells` by their convolution with `row`. `padded` is scratch space.
///
/// Taps one vector apart read the same vectors, shifted by one place in the output. Taking four
/// such taps at once makes 32 multiplications out of 11 loads.
#[inline(always)]
pub fn convolve<S: Simd>(simd: S, cells: &mut Vec<f64>, row: &[f64], padded: &mut Vec<f64>) {
    let lanes = S::f64s::LEN;
    let (block, group) = (OUTPUTS * lanes, TAPS * lanes);
    let (len, lead) = (cells.len() + row.len() - 1, row.len() - 1);
    let mut taps: Vec<f64> = row.iter().rev().copied().collect();
    taps.resize(row.len().next_multiple_of(group), 0.0);
    padded.clear();
    padded.resize(lead, 0.0);
    padded.extend_from_slice(cells);
    cells.resize(len.next_multiple_of(block), 0.0);
    padded.resize(cells.len() + taps.len(), 0.0);

    for (index, output) in cells.chunks_exact_mut(block).enumerate() {
        let mut sums = [S::f64s::splat(simd, 0.0); OUTPUTS];
        for (group_index, taps) in taps.chunks_exact(group).enumerate() {
            let start = index * block + group_index * group;
            if start + block + group <= lead || start >= len {
                continue;
            }
            let inputs = &padded[start..][..block + group];
            for phase in 0..lanes {
                let inputs = &inputs[phase..][..block + group - lanes];
                for (output, sum) in sums.iter_mut().enumerate() {
                    for tap in 0..TAPS {
                        let input = &inputs[(output + tap) * lanes..][..lanes];
                        let input = S::f64s::from_slice(simd, input);
                        *sum = input.mul_add(taps[phase + tap * lanes], *sum);
                    }
                }
            }
        }
        for (sum, output) in sums.iter().zip(output.chunks_exact_mut(lanes)) {
            sum.store_slice(output);
        }
    }
    cells.truncate(len);
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    /// Small whole numbers, on which every order of operations is exact.
    fn numbers(count: usize, seed: usize) -> Vec<f64> {
        (0..count).map(|i| ((i * i + seed) % 17) as f64).collect()
    }

    #[test]
    fn every_level_computes_the_plain_formulas() {
        for (name, level) in crate::simd::available() {
            for (cells, taps) in [(8, 1), (8, 150), (72, 33), (304, 97)] {
                let (cells, row) = (numbers(cells, 1), numbers(taps, 2));
                let mut expected = vec![0.0; cells.len() + taps - 1];
                for (i, j) in (0..cells.len()).flat_map(|i| (0..taps).map(move |j| (i, j))) {
                    expected[i + j] += cells[i] * row[j];
                }
                let mut convolved = cells.clone();
                dispatch!(level, simd => convolve(simd, &mut convolved, &row, &mut vec![9.0; 500]));
                assert_eq!(convolved, expected, "{name}");
                assert_eq!(dispatch!(level, simd => sum(simd, &cells)), cells.iter().sum::<f64>());
                let cubes: f64 = row.iter().map(|x| x * x * x).sum();
                assert_eq!(dispatch!(level, simd => dot(simd, &row, &row, &row)), cubes);

                let mut tossed = cells.clone();
                dispatch!(level, simd => toss(simd, &mut tossed, [2.0, 3.0]));
                assert_eq!(tossed[0], 2.0 * cells[0]);
                assert!((1..cells.len()).all(|j| tossed[j] == 2.0 * cells[j] + 3.0 * cells[j - 1]));
            }
        }
    }
}
