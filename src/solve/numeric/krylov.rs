//! Krylov methods, as sources of guesses. Nothing rests on their convergence.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::error::Result;

/// The sum of a term for each pair of entries. Eight sums in flight hide the latency of an
/// addition.
#[inline(always)]
pub fn sum_of(x: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((x, x_rest), (y, y_rest), mut sums) = (x.as_chunks::<8>(), y.as_chunks::<8>(), [0.0; 8]);
    for (x, y) in x.iter().zip(y) {
        (0..8).for_each(|k| sums[k] += term(x[k], y[k]));
    }
    sums.iter().sum::<f64>() + x_rest.iter().zip(y_rest).map(|(&x, &y)| term(x, y)).sum::<f64>()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    sum_of(x, y, |x, y| x * y)
}

fn add(x: &mut [f64], factor: f64, y: &[f64]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += factor * y);
}

/// The matrix `A`. It replaces a vector by its image, and says whether there is time to go on.
type Apply<'a> = &'a mut dyn FnMut(&mut Vec<f64>) -> Result<bool>;

/// The best solution of `A x = source` that van der Vorst's BiCGStab meets.
pub fn solve(source: &[f64], reduction: f64, apply: Apply) -> Result<Vec<f64>> {
    let [mut x, mut best, mut direction, mut image, mut smoothed] =
        std::array::from_fn(|_| vec![0.0; source.len()]);
    let mut residual = source.to_vec();
    // The usual choice, the source, is a single position here, and the method would break down.
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let shadow: Vec<f64> = source.iter().map(|_| random.random_range(-0.25..0.75)).collect();
    let mut least = dot(source, source);
    let (enough, mut rho, mut alpha, mut omega) = (least * reduction * reduction, 1.0, 1.0, 1.0);
    // Without rounding it would end within as many steps as there are entries. Far past that it
    // is stuck, and a fresh start from its best guess does better.
    let steps = if least <= enough { 0 } else { 4 * source.len() + 20 };
    for _ in 0..steps {
        let next_rho = dot(&shadow, &residual);
        let beta = next_rho / rho * (alpha / omega);
        for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
            *direction = residual + beta * (*direction - omega * image);
        }
        image.clone_from(&direction);
        apply(&mut image)?;
        (rho, alpha) = (next_rho, next_rho / dot(&shadow, &image));
        add(&mut residual, -alpha, &image);
        smoothed.clone_from(&residual);
        let has_time = apply(&mut smoothed)?;
        omega = dot(&smoothed, &residual) / dot(&smoothed, &smoothed).max(f64::MIN_POSITIVE);
        add(&mut x, alpha, &direction);
        add(&mut x, omega, &residual);
        add(&mut residual, -omega, &smoothed);
        let size = dot(&residual, &residual);
        if size < least {
            least = size;
            best.copy_from_slice(&x);
        }
        if !has_time || least <= enough || !size.is_finite() {
            break;
        }
    }
    Ok(best)
}

/// The same by conjugate residuals, which takes the fewest images but keeps two vectors for each.
/// It stops after `most` of them, or once the residual's entries add up to `enough`.
pub fn solve_short(source: &[f64], enough: f64, most: usize, apply: Apply) -> Result<Vec<f64>> {
    let (mut x, mut residual) = (vec![0.0; source.len()], source.to_vec());
    let (mut earlier, mut has_time) = (Vec::<[Vec<f64>; 2]>::new(), true);
    while has_time && earlier.len() < most && sum_of(&residual, &residual, |x, _| x.abs()) > enough
    {
        let [mut direction, mut image] = [residual.clone(), residual.clone()];
        has_time = apply(&mut image)?;
        for [earlier, its_image] in &earlier {
            let overlap = dot(&image, its_image);
            add(&mut image, -overlap, its_image);
            add(&mut direction, -overlap, earlier);
        }
        let length = dot(&image, &image).sqrt();
        if !length.is_normal() {
            break;
        }
        direction.iter_mut().chain(&mut image).for_each(|entry| *entry /= length);
        let step = dot(&residual, &image);
        add(&mut x, step, &direction);
        add(&mut residual, -step, &image);
        earlier.push([direction, image]);
    }
    Ok(x)
}
