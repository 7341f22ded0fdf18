//! Propose, then certify: bounds from any guess at the expected visits.
//!
//! The visits `v` satisfy `v = start + v Q`. If a guess leaves the residual `r`, it is exact for
//! the start less `r`. A probability is linear in the start and at most 1 from each position, so it
//! is off by at most `|r|_1`; the mean by `H |r|_1`; and the mean square by `2 H^2 |r|_1`. The
//! proof does not care where the guess came from. It is refined until the residual is small enough.
//!
//! The residual is computed in double-doubles, and their rounding is added to it. Values from every
//! position solve `x = reward + Q x` instead. A residual there is collected at most once a round,
//! so each value is off by at most H times its largest entry.

use super::double_double::{DD_ROUNDING, DoubleDouble};
use crate::context::Context;
use crate::error::Result;
use crate::number::estimate::Estimate;
use crate::solve::accuracy::Accuracy;

/// A guess in doubles can shrink the residual by about this much at once.
const BEST_REDUCTION: f64 = 1e-13;
/// Each refinement must at least halve the residual, and a good one gains ten digits.
const MOST_REFINEMENTS: usize = 12;
/// The residual of a sharp run: as far as double-doubles go with room to spare.
const SHARP_RESIDUAL: f64 = 1e-24;
/// It covers the roundings in adding up a residual, which has under 10^10 terms.
const MARGIN: f64 = 1.001;

/// What becomes of some mass in one pass: a round of a chain, or a lap of a walk.
pub struct Pass {
    pub onward: Vec<DoubleDouble>,
    pub absorbing: Vec<DoubleDouble>,
    /// The mass times the rounds that it plays within the pass, and times their square.
    pub rounds: DoubleDouble,
    pub squares: DoubleDouble,
    /// The rounds in a pass, and the most roundings that any part of it has met.
    pub length: f64,
    pub roundings: f64,
}

/// The equations `x = source + Q x`, with a way to guess at their solution.
pub trait Equations {
    /// `Q` itself, without subtraction.
    fn pass(&mut self, mass: &[DoubleDouble]) -> Result<Pass>;

    /// Any answer is safe. A good one leaves this proportion of the source as its residual.
    fn guess(&mut self, source: &[f64], reduction: f64) -> Result<Vec<f64>>;
}

/// How the sizes of a residual's entries are put together.
pub type Norm = fn(f64, f64) -> f64;
pub const SUM: Norm = |x, y| x + y;

pub struct Refined {
    pub solution: Vec<DoubleDouble>,
    pub pass: Pass,
    /// A proven bound on the residual.
    pub residual: f64,
}

/// Solves `x = source + Q x` until the residual is under `enough`, which hears the mean so far.
pub fn refine(
    system: &mut dyn Equations,
    source: &[DoubleDouble],
    norm: Norm,
    enough: impl Fn(f64) -> f64,
    context: &Context,
) -> Result<Refined> {
    let mut solution = vec![DoubleDouble::ZERO; source.len()];
    let mut defects: Vec<f64> = source.iter().map(|entry| entry.high).collect();
    let first = defects.iter().copied().fold(0.0, norm);
    let (mut before, mut wanted) = (first, enough(1.0).max(first * BEST_REDUCTION));
    for refinements in 1.. {
        let reduction = (wanted / 2.0 / before.max(wanted)).max(BEST_REDUCTION);
        for (entry, change) in solution.iter_mut().zip(system.guess(&defects, reduction)?) {
            let changed = *entry + change.into();
            *entry = if (0.0..1e200).contains(&changed.high) { changed } else { 0.0.into() };
        }
        let pass = system.pass(&solution)?;
        let (mut defect, mut size) = (0.0, 0.0);
        for (state, entry) in defects.iter_mut().enumerate() {
            let (inflow, x) = (source[state] + pass.onward[state], solution[state]);
            *entry = inflow.minus(x);
            (defect, size) = (norm(defect, entry.abs()), norm(size, inflow.high + x.high));
        }
        let of_rounding = (pass.roundings + 2.0) * DD_ROUNDING * size;
        let residual = (defect + of_rounding) * MARGIN;
        wanted = enough(pass.rounds.high.max(1.0));
        // The first guess may gather an even source on a few states, and so raise the largest
        // defect.
        let is_stuck = defect > before / 2.0 && refinements > 1 || defect <= of_rounding;
        if residual <= wanted || is_stuck || refinements == MOST_REFINEMENTS {
            return Ok(Refined { solution, pass, residual });
        }
        context.report((first / residual).ln() / (first / wanted).ln())?;
        before = defect;
    }
    unreachable!("the refinements are counted")
}

/// The mass that reaches each absorbing state, and the mean and the mean square of the length.
pub struct Flows<T = Estimate> {
    pub absorbing: Vec<T>,
    pub mean: T,
    pub square: Option<T>,
}

/// The flows from a start. `longest_mean` bounds the mean from every position.
pub fn flows(
    system: &mut dyn Equations,
    start: &[DoubleDouble],
    longest_mean: f64,
    accuracy: &Accuracy,
    context: &Context,
) -> Result<Flows> {
    let most = if accuracy.sharp { SHARP_RESIDUAL } else { 1.0 };
    let enough = |mean| accuracy.undecided(mean, longest_mean).min(most);
    let Refined { pass, residual, .. } = refine(system, start, SUM, enough, context)?;
    let relative = pass.roundings * DD_ROUNDING * MARGIN;
    let around = |value: DoubleDouble, error: f64| {
        Estimate::around(value.high, (error + relative * value.high) * MARGIN)
    };
    let mut square = None;
    if accuracy.variance {
        // Solving again from what goes onward counts each visit once for each earlier pass.
        let (lap, first_mean) = (pass.length, pass.rounds.high.max(1.0));
        let enough = enough(first_mean) * longest_mean / lap;
        let again = refine(system, &pass.onward, SUM, |_| enough, context)?;
        // The source of that solve was itself rounded.
        let source_error = relative * pass.onward.iter().map(|mass| mass.high).sum::<f64>();
        let error =
            2.0 * longest_mean * (longest_mean * residual + lap * (again.residual + source_error));
        square = Some(around(again.pass.rounds * (2.0 * lap).into() + pass.squares, error));
    }
    let absorbing = pass.absorbing.iter().map(|&mass| around(mass, residual)).collect();
    Ok(Flows { absorbing, mean: around(pass.rounds, residual * longest_mean), square })
}

/// The mean square of the length T, from the means of T (T + 1) / 2 and of T.
pub fn mean_square(triangular: Estimate, mean: Estimate) -> Estimate {
    let Estimate { value, lower, upper } = triangular;
    Estimate::between(2.0 * lower - mean.upper, 2.0 * value - mean.value, 2.0 * upper - mean.lower)
}
