//! The limit of a sequence, by polynomials in `1/n` and in `1/sqrt(n)`.
//!
//! The later terms are cut into three windows, and each is extrapolated on its own. The error is
//! taken from how they disagree, from what one more order changes, and from how well the polynomial
//! fits the terms that it did not use. Terms that depend on `n` modulo a small period are split
//! into classes, whose limits must then agree. The way with the least error is chosen.
//!
//! Time: about a twentieth of a second, as long sequences are thinned.

use std::iter::zip;

use dashu_base::{Abs, BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};

/// With fewer terms a window would have under three.
pub const FEWEST_FOR_LIMIT: usize = 20;
/// Each window ends at this fraction of the end of the next, if the terms start early enough.
const RATIO: f64 = 0.7;
/// Numbers have this many bits after the point, of which an order may cost ten.
const BITS: usize = 400;
const MOST_ORDER: usize = 24;
const MOST_PERIOD: usize = 12;
const MOST_POINTS: usize = 150;
/// What is left of the error must fall at least as this power of `n`, or the terms drift.
const SLOWEST_POWER: f64 = 0.15;
/// The terms settle if the error is below this fraction of how far they move in the three windows.
const SETTLED: f64 = 0.05;
/// Terms with bounds may seem to move by their noise, but a limit means nothing if that is more
/// than this fraction of the size that some term is known to have.
const MOST_NOISE: f64 = 1e-3;
/// The least of many estimates of the error tends to be too small.
const CAUTION: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Limit {
    pub value: RBig,
    /// An estimate, and no bound.
    pub error: RBig,
}

/// A term, in units of how far the terms move.
struct Point {
    /// `n` counted so that it is positive.
    n: u64,
    value: IBig,
    radius: f64,
}

/// What one order makes of one window.
struct Fit {
    limit: IBig,
    /// The most by which it misses a term.
    misfit: f64,
    /// The most by which the terms' own errors move the limit.
    noise: f64,
}

fn real(fixed: &IBig) -> f64 {
    fixed.to_f64().value() * 0.5f64.powi(BITS as i32)
}

/// The fits by rising order. Each adds the node that is farthest from the others, as Leja does.
fn fits(points: &[&Point], takes_root: bool) -> Vec<Fit> {
    let place = |point: &&Point| {
        let ratio = (UBig::from(points[0].n) << (2 * BITS)) / point.n;
        IBig::from(if takes_root { ratio.sqrt() } else { ratio >> BITS })
    };
    // The limit is at one more place, where the residual starts as 0 and ends as minus the limit.
    let places: Vec<_> = points.iter().map(place).chain([IBig::ZERO]).collect();
    let mut residuals: Vec<_> =
        points.iter().map(|p| p.value.clone()).chain([IBig::ZERO]).collect();
    let (mut basis, count) = (vec![IBig::ONE << BITS; places.len()], points.len());
    let (mut fits, mut nodes) = (Vec::new(), Vec::<(f64, f64)>::new());
    for _ in 0..count.min(MOST_ORDER + 1) {
        let node =
            (0..count).max_by_key(|&k| (&basis[k]).unsigned_abs()).expect("there are points");
        let (size, residual) = (basis[node].clone(), residuals[node].clone());
        for ((basis, own), place) in basis.iter_mut().zip(&mut residuals).zip(&places) {
            let scaled = (&*basis << BITS) / &size;
            *own -= (&scaled * &residual) >> BITS;
            *basis = (scaled * (place - &places[node])) >> BITS;
        }
        let (x, mut weight) = (real(&places[node]), points[node].radius);
        for (other, its_weight) in &mut nodes {
            *its_weight *= x / (x - *other).abs();
            weight *= *other / (x - *other).abs();
        }
        nodes.push((x, weight));
        fits.push(Fit {
            limit: -&residuals[count],
            misfit: residuals[..count].iter().map(|own| real(own).abs()).fold(0.0, f64::max),
            noise: nodes.iter().map(|node| node.1).sum(),
        });
    }
    fits
}

/// The points whose `n` is in this class modulo the period, or some of them if they are many.
fn thinned(points: &[Point], period: usize, class: usize) -> Vec<&Point> {
    let own = points.iter().filter(|point| point.n % period as u64 == class as u64);
    own.clone().step_by((own.count() * period).div_ceil(MOST_POINTS) | 1).collect()
}

/// The sum of the steps still to come after one of size 1, if each is this fraction of the last.
fn tail(ratio: f64) -> f64 {
    ratio / (1.0 - ratio)
}

/// The best limit of one class of terms with its error, unless they drift as `log(n)` does.
fn extrapolate(windows: &[Vec<&Point>; 3], slowest: f64) -> Option<(IBig, f64)> {
    let mut best = (IBig::ZERO, f64::INFINITY);
    for takes_root in [false, true] {
        let [early, middle, late] = windows.each_ref().map(|points| fits(points, takes_root));
        let step = |earlier: &Fit, later: &Fit| real(&(&later.limit - &earlier.limit));
        let steps: Vec<_> = zip(&middle, &late).map(|(middle, late)| step(middle, late)).collect();
        // A step that the next order keeps comes from a power that is not fitted, and that may
        // fall far more slowly than these windows show.
        let at_worst = |order: usize| match steps.get(order..).unwrap_or_default() {
            [own, next, ..] if order > 0 && (0.5..1.5).contains(&(next / own)) => {
                own.abs() * tail(slowest)
            }
            [own, ..] => own.abs(),
            [] => 0.0,
        };
        let mut drifts = Vec::new();
        for order in 0..early.len().min(middle.len()).min(late.len() - 1) {
            let (fit, own) = (&late[order], steps[order]);
            let is_noise = own.abs() <= fit.noise + middle[order].noise;
            let ratio =
                if is_noise { 0.0 } else { (own / step(&early[order], &middle[order])).abs() };
            if ratio >= slowest {
                drifts.push(own);
                // Higher orders would remove any power of n, so what three leave alike is a drift.
                if drifts.iter().filter(|other| (*other / own - 1.0).abs() < 0.05).count() >= 3 {
                    return None;
                }
                continue;
            }
            // One order's windows may agree by accident, as where its error turns round.
            let next = if order > 0 { at_worst(order + 1) } else { 0.0 };
            let errors = [at_worst(order), next, step(fit, &late[order + 1]).abs(), fit.misfit];
            let error =
                CAUTION * errors.into_iter().fold(own.abs() * tail(ratio), f64::max) + fit.noise;
            if error < best.1 {
                best = (fit.limit.clone(), error);
            }
        }
    }
    Some(best)
}

impl Limit {
    /// From the two ends of each of `f(first)`, `f(first + 1)` and so on, if they settle.
    pub fn of(first: i64, terms: &[[&RBig; 2]]) -> Option<Self> {
        let (start, count) = (first.max(1) as u64, terms.len());
        if count < FEWEST_FOR_LIMIT {
            return None;
        }
        let end = (start + count as u64 - 1) as f64;
        let ratio = RATIO.max(((start - 1) as f64 / end).cbrt());
        let cuts = [3, 2, 1, 0]
            .map(|k| ((end * ratio.powi(k)).round() as u64).saturating_sub(start - 1) as usize);
        let (centre, two) = (terms[count - 1][0].as_relaxed(), Relaxed::from(2));
        let offset = |&[lower, upper]: &[&RBig; 2]| match lower == upper {
            true => [lower.as_relaxed() - centre, Relaxed::ZERO],
            false => {
                let radius = (upper.as_relaxed() - lower.as_relaxed()) / &two;
                [lower.as_relaxed() - centre + &radius, radius]
            }
        };
        let offsets: Vec<_> = terms[cuts[0]..].iter().map(offset).collect();
        let is_still =
            |offsets: &[[Relaxed; 2]]| offsets.as_flattened().iter().all(Relaxed::is_zero);
        if is_still(&offsets[cuts[2] - cuts[0]..]) {
            // Exact terms that stop moving only late are more likely a step of a staircase.
            return is_still(&offsets)
                .then(|| Self { value: terms[count - 1][0].clone(), error: RBig::ZERO });
        }
        let size = |x: &Relaxed| {
            x.numerator().unsigned_abs().bit_len() as isize - x.denominator().bit_len() as isize
        };
        let largest = offsets.as_flattened().iter().filter(|x| !x.is_zero()).map(size).max()?;
        let unit = RBig::from(2).pow(largest - BITS as isize);
        let fixed = |x: &Relaxed| (x / unit.as_relaxed()).round();
        let point = |([value, radius], n): (&[Relaxed; 2], u64)| Point {
            n,
            value: fixed(value),
            radius: real(&(fixed(radius) + 1024)),
        };
        let points: Vec<_> = offsets.iter().zip(start + cuts[0] as u64..).map(point).collect();
        let windows = [0, 1, 2].map(|k| &points[cuts[k] - cuts[0]..cuts[k + 1] - cuts[0]]);

        let (mut best, slowest) = ((IBig::ZERO, f64::INFINITY), ratio.powf(SLOWEST_POWER));
        for period in 1..=MOST_PERIOD.min(windows[0].len() / 2) {
            let classes = (0..period).map(|class| windows.map(|all| thinned(all, period, class)));
            let classes =
                classes.map(|own| extrapolate(&own, slowest)).collect::<Option<Vec<_>>>()?;
            let apart = |(limit, error): &(IBig, f64)| error + real(&(limit - &classes[0].0).abs());
            let error = classes.iter().map(apart).fold(0.0, f64::max);
            if error < best.1 {
                best = (classes[0].0.clone(), error);
            }
        }
        let movement = points.iter().map(|point| real(&point.value).abs()).fold(0.0, f64::max);
        let noise = points.iter().map(|point| point.radius).fold(0.0, f64::max);
        let known_size = terms.iter().map(|&[lower, upper]| lower.clone().max(-upper)).max()?;
        let known_size = (known_size / &unit).to_f64().value() * 0.5f64.powi(BITS as i32);
        let allowed = SETTLED * movement + (10.0 * noise).min(MOST_NOISE * known_size.max(0.0));
        let error = (best.1 <= allowed).then_some(best.1)?;
        let error = RBig::try_from(error * 2f64.powi(BITS as i32)).ok()? * &unit;
        Some(Self { value: terms[count - 1][0] + best.0 * unit, error })
    }
}
