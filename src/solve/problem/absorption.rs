//! A bound on the expected absorption time. It bounds what leftover mass can add to the mean
//! length, and predicts the work. A game ends no later than any one player alone would end it.
//!
//! - **Multiples.** A player's chips are a walk on a cyclic group, whose mean time from `x` to 0 is
//!   the sum over the characters k != 0 of `(1 - chi_k(x)) / (1 - lambda_k)`, with `lambda_k` the
//!   mean of `chi_k` over one step. Time: the target times the faces.
//! - **A race with upward drift** takes the distance over the drift, by Wald's identity.
//! - **A race with a lowest total.** If `exp(rate * chips)` is expected to grow by a proportion `g`
//!   a round, it grows by at least `g` from the lowest total on, and it cannot pass the finish.
//!
//! The bounds assume that `sin`, `cos`, `exp` and `exp_m1` are right to 10^-15 of their value,
//! which is over four units in the last place. The common C libraries are right to one.
//!
//! The mean square is at most twice the square of the bound. With no lowest total the distance
//! grows with the round, and Wald's second identity bounds the mean square. Where the sum over the
//! characters would take too long, the square of the totals over the rarest probability stands in
//! for it.

use std::f64::consts::{PI, SQRT_2};

use super::{faces_of, probabilities_of};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Draw, Model};
use crate::number::arithmetic::gcd;
use crate::solve::numeric::double_double::DoubleDouble;

/// What is in play shrinks by e^26, about 10^11, before forward propagation may stop.
const DECAYS_NEEDED: f64 = 26.0;
/// A race is over once its mean is this many standard deviations past the finish.
const DEVIATIONS_NEEDED: f64 = 8.0;
/// Measured time for one character and one face.
pub const SECONDS_A_TERM: f64 = 1.5e-9;
/// The error of a sine times a cosine from the two tables, relative to the sine: each of the
/// eight table entries involved is right to 10^-15, and the roundings add less than two more.
const ANGLE_ERROR: f64 = 1e-14;
/// It covers the relative errors of all sums here, which have under 10^10 positive terms.
const MARGIN: f64 = 1.001;
/// Terms between two checks of the context: some milliseconds.
const BETWEEN_CHECKS: u64 = 1 << 22;

/// The mean and the variance of a player's step. Each is right to 10^-15 of its largest term.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    pub fn of(draw: &Draw, player: usize) -> Self {
        let probabilities = probabilities_of(draw);
        let mean_of = |value: &dyn Fn(f64) -> f64| {
            let terms = draw.steps_of(player).zip(&probabilities);
            terms.map(|(step, &p)| p * value(step as f64).into()).sum::<DoubleDouble>().high
        };
        let mean = mean_of(&|step| step);
        Self { mean, variance: mean_of(&|step| (step - mean) * (step - mean)) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AbsorptionTime {
    /// A proven bound on the mean number of further rounds, from any position. It may be infinite.
    pub longest_mean: f64,
    /// Where totals can fall without limit, `longest_mean` is for the start, and grows by this a
    /// round.
    growth: f64,
    /// There, a step's standard deviation over its mean.
    step_variation: f64,
    /// An estimate of the mean length.
    pub mean: f64,
    /// An estimate of the rounds after which next to nothing is in play.
    pub rounds: f64,
    /// Whether a longer look would give a better bound.
    pub is_rough: bool,
}

impl AbsorptionTime {
    pub const UNBOUNDED: Self = Self {
        longest_mean: f64::INFINITY,
        growth: 0.0,
        step_variation: 0.0,
        mean: f64::INFINITY,
        rounds: f64::INFINITY,
        is_rough: false,
    };

    /// Adds up at most `most_terms` for a player, and is rough where that is too few. The draws
    /// are the model's own, or simpler ones that do the same.
    pub fn of(model: &Model, draws: &[Draw], most_terms: f64, context: &Context) -> Result<Self> {
        let mut players: Vec<_> =
            (0..model.players().len()).filter(|&p| model.can_finish(p)).collect();
        players.sort_by_key(|&player| model.tracks[player].modulus);
        let (mut best, mut before) = (Self::UNBOUNDED, None);
        for player in players {
            let draw = &draws[player.min(draws.len() - 1)];
            let Some(modulus) = model.tracks[player].modulus else {
                best = best.or(Self::of_race(model, draw, player), f64::min);
                continue;
            };
            let alone = draw.alone(player).moved_to(0);
            let own = match before.take() {
                Some((same, absorption)) if same == (modulus, alone.clone()) => absorption,
                // A much larger group can neither shorten the game much nor repay its sum.
                _ => {
                    let most_terms = most_terms.min(best.rounds * alone.len() as f64);
                    Self::of_laps(modulus as u64, &alone, most_terms, context)?
                }
            };
            // Each player takes a steady proportion of what is in play, so the rates add up.
            best = best.or(own, |x, y| 1.0 / (1.0 / x + 1.0 / y));
            before = Some(((modulus, alone), own));
        }
        Ok(Self { longest_mean: best.longest_mean * MARGIN, growth: best.growth * MARGIN, ..best })
    }

    /// A proven bound on the mean number of further rounds, from any position of this round.
    pub fn longest_mean_after(&self, round: f64) -> f64 {
        self.longest_mean + self.growth * round
    }

    /// The same for the root of their mean square. With one bound `H` for all positions the mean
    /// square is at most `2 H^2`; otherwise this is Wald's second identity.
    pub fn root_mean_square_after(&self, round: f64) -> f64 {
        let longest = self.longest_mean_after(round);
        let by_wald = longest + self.step_variation * longest.sqrt();
        MARGIN * if self.growth == 0.0 { SQRT_2 * longest } else { by_wald }
    }

    /// The bound for two players together, with `join` for their estimates.
    fn or(self, other: Self, join: fn(f64, f64) -> f64) -> Self {
        let (mean, rounds) = (join(self.mean, other.mean), join(self.rounds, other.rounds));
        let at_end = |absorption: &Self| absorption.longest_mean_after(rounds.min(f64::MAX));
        let is_rough = if self.rounds <= other.rounds { self.is_rough } else { other.is_rough };
        let shorter = if at_end(&self) <= at_end(&other) { self } else { other };
        Self { mean, rounds, is_rough, ..shorter }
    }

    fn of_race(model: &Model, draw: &Draw, player: usize) -> Self {
        let (track, lowest) = (&model.tracks[player], model.lowest[player]);
        let (least, most) = draw.extremes(player);
        let step = Moments::of(draw, player);
        // With steps both ways the sum cancels, and only the fraction is sure of its sign.
        let drift = if least < 0 { draw.drift(player).to_f64().value() } else { step.mean };
        let distance = (track.highest() + 1 - track.start) as f64;
        // The last step can overshoot.
        let farthest = (track.highest() + most - lowest.unwrap_or(track.start)) as f64;
        let at_worst = track.rounds_repeating(least).map_or(f64::INFINITY, |rounds| rounds as f64);
        let mut absorption = Self::UNBOUNDED;
        if drift > 0.0 {
            let deviations = DEVIATIONS_NEEDED * step.variance.sqrt();
            let root = (deviations + (deviations * deviations + 4.0 * drift * distance).sqrt())
                / (2.0 * drift);
            absorption = Self {
                longest_mean: (farthest / drift).min(at_worst),
                growth: if lowest.is_some() { 0.0 } else { -least as f64 / drift },
                step_variation: step.variance.sqrt() / drift,
                mean: (distance / drift).max(1.0),
                rounds: (root * root + 1.0).min(at_worst),
                is_rough: false,
            };
        }
        if least >= 0 || lowest.is_none() {
            return absorption;
        }
        // The best rate is near 2 over the distance with no drift; at 700 over it, `exp` overflows.
        let faces = faces_of(draw, player);
        let bound = |rate: f64| rate.exp() / mean_growth(&faces, rate / farthest)[0].max(0.0);
        let rates =
            std::iter::successors(Some(0.5), |rate| Some(rate * 1.25).filter(|&x| x < 700.0));
        let longest = rates.map(bound).fold(f64::INFINITY, f64::min);
        // With no drift that bound is about four times the truth.
        absorption.or(Self::geometric(longest, longest / 4.0), f64::min)
    }

    fn of_laps(modulus: u64, die: &Draw, most_terms: f64, context: &Context) -> Result<Self> {
        let probabilities = probabilities_of(die);
        let steps = || die.steps_of(0).map(|step| step.rem_euclid(modulus as i64) as u64);
        let unit = steps().fold(modulus, gcd);
        let (order, size) = (modulus / unit, (modulus / unit) as f64);
        if size * die.len() as f64 / 2.0 > most_terms {
            // Crossing an edge takes at most order / probability rounds, and a path has under
            // `order`.
            let rarest = probabilities.iter().map(|p| p.high).fold(1.0, f64::min);
            return Ok(Self { is_rough: true, ..Self::geometric(size * size / rarest, size) });
        }
        let face = |(step, p): (u64, &DoubleDouble)| Face { step, probability: p.high, residue: 0 };
        let mut faces =
            Vec::from_iter(steps().map(|step| step / unit).zip(&probabilities).map(face));
        let (angles, batch) = (HalfAngles::new(order), BETWEEN_CHECKS.div_ceil(faces.len() as u64));
        let (mut absolute, mut real) = (0.0, 0.0);
        for done in (0..order / 2).step_by(batch as usize) {
            context.check()?;
            let count = batch.min(order / 2 - done);
            // Two faces, known to be two, stay in registers.
            let sums = match <&mut [Face; 2]>::try_from(&mut faces[..]) {
                Ok(coin) => characters(coin, &angles, count),
                Err(_) => characters(&mut faces, &angles, count),
            };
            (absolute, real) = (absolute + sums.0, real + sums.1);
        }
        Ok(Self::geometric(2.0 * absolute + 1.0, real.max(1.0)))
    }

    /// For play that dies away at a steady rate.
    fn geometric(longest_mean: f64, mean: f64) -> Self {
        Self { longest_mean, mean, rounds: DECAYS_NEEDED * mean, ..Self::UNBOUNDED }
    }
}

/// Proven bounds on the mean of `exp(rate * step) - 1`.
pub fn mean_growth(faces: &[(i64, DoubleDouble)], rate: f64) -> [f64; 2] {
    let (mut sum, mut size) = (DoubleDouble::ZERO, 0.0);
    for &(step, probability) in faces {
        let exponent = rate * step as f64;
        let term = probability.high * exponent.exp_m1();
        // The rounding of the exponent moves a growing term by that proportion of the exponent.
        (sum, size) = (sum + term.into(), size + term.abs() * (1.0 + exponent.max(0.0)));
    }
    // The library's error and three roundings come to under 2e-15. Underflow loses far less than
    // 1e-290.
    let error = 2e-15 * size + 1e-290;
    if size.is_finite() { [sum.high - error, sum.high + error] } else { [0.0, f64::INFINITY] }
}

struct Face {
    step: u64,
    probability: f64,
    /// The step times the number of the last character.
    residue: u64,
}

/// The sums of `1 / |1 - lambda_k|` and of its real part, over the next characters and their
/// conjugates.
#[inline(always)]
fn characters(faces: &mut [Face], angles: &HalfAngles, count: u64) -> (f64, f64) {
    let (mut absolute, mut real) = (0.0, 0.0);
    for _ in 0..count {
        // Half of 1 - lambda_k, as sin^2 and sin cos of half angles, which cancel less.
        let (mut across, mut along, mut error) = (0.0, 0.0, 0.0);
        for face in faces.iter_mut() {
            let residue = face.residue + face.step;
            face.residue = residue.min(residue.wrapping_sub(angles.order));
            let (sin, cos) = angles.sin_cos(face.residue);
            across += face.probability * sin * sin;
            along += face.probability * sin * cos;
            error += face.probability * sin;
        }
        let error = error * (ANGLE_ERROR + faces.len() as f64 * f64::EPSILON);
        let inverse_square = 1.0 / (across * across + (along.abs() - error).max(0.0).powi(2));
        // Each term stands for k and -k, which cancels the half.
        absolute += inverse_square.sqrt();
        real += across * inverse_square;
    }
    (absolute, real)
}

/// Sines and cosines of `pi * r / order` from two short tables.
struct HalfAngles {
    order: u64,
    shift: u32,
    coarse: Vec<(f64, f64)>,
    fine: Vec<(f64, f64)>,
}

impl HalfAngles {
    fn new(order: u64) -> Self {
        let shift = order.ilog2() / 2;
        let at = |residue: u64| (PI * residue as f64 / order as f64).sin_cos();
        let coarse = (0..=order / 2).step_by(1 << shift).map(at).collect();
        Self { order, shift, coarse, fine: (0..1 << shift).map(at).collect() }
    }

    /// Folding into the first quadrant keeps the sine's relative error near rounding.
    #[inline(always)]
    fn sin_cos(&self, residue: u64) -> (f64, f64) {
        let folded = residue.min(self.order - residue) as usize;
        let (sin, cos) = self.coarse[folded >> self.shift];
        let (fine_sin, fine_cos) = self.fine[folded & ((1 << self.shift) - 1)];
        let sign = if folded as u64 == residue { 1.0 } else { -1.0 };
        (sin * fine_cos + cos * fine_sin, sign * (cos * fine_cos - sin * fine_sin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SolveOptions;
    use crate::testing::{random_models, small_games};

    #[test]
    fn no_position_outlasts_the_absorption() {
        let games = small_games(7, &["1/2", "1/1000", "9/10", "0", "1"]).map(Model::from);
        let models = random_models(2).filter(|model| model.most_positions() <= 60.0).take(600);
        for model in games.chain(models) {
            let positions = model.positions(&SolveOptions::default().exact()).unwrap();
            let means = (0..positions.states()).map(|state| positions.rounds(state).bounds.upper);
            let longest = means.fold(0.0, f64::max);
            for terms in [0.0, 1e9] {
                let absorption =
                    AbsorptionTime::of(&model, &model.simplest_draws(), terms, &Context::default());
                assert!(longest <= absorption.unwrap().longest_mean, "{model}");
            }
        }
    }
}
