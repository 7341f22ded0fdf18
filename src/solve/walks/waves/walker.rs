//! One player's rules in their smallest form, with places counted from the target.

use dashu_base::UnsignedAbs;
use dashu_ratio::RBig;

use super::ball::{Ball, negated};
use crate::model::{Draw, Track};
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};
use crate::solve::numeric::pair::Pair;
use crate::solve::problem::horizon::{Moments, mean_growth};
use crate::solve::walks::downward_rate;

/// The work grows as the cube of the distance from the least step to the greatest.
const WIDEST: i64 = 400;
/// A rarer face would put a root of the step's polynomial beyond the precision.
const RAREST: f64 = 1e-30;
/// A line is cut where e to minus this is the chance of ever getting there.
pub const CUT_EXPONENT: f64 = 48.0;
/// A cut this deep leaves room for sums of places.
const DEEPEST: f64 = 1e17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The player finishes on the multiples of this length.
    Circle(i64),
    /// The player finishes from 0 up, and stays at or above this place.
    Floor(i64),
    Open,
}

#[derive(Clone, Debug)]
pub struct Walker {
    die: Draw,
    /// The steps in rising order, and their chances.
    pub steps: Vec<i64>,
    pub chances: Vec<Pair>,
    /// The longest step down and the longest up. The second is at least 1.
    pub down: i64,
    pub up: i64,
    pub shape: Shape,
    /// It is below 0, or 0 on a circle.
    pub start: i64,
    pub drift: Ball,
    pub variance: f64,
    /// A bound on the chance of reaching a floor that the game does not have.
    pub cut: f64,
    /// It is known on a line with a downward drift.
    pub climb: Option<Climb>,
}

/// How hard it is to climb against the drift.
#[derive(Clone, Copy, Debug)]
pub struct Climb {
    /// `exp(rate * place)` is not expected to grow.
    pub rate: f64,
    /// Its square root is expected to shrink by at least this share a round.
    pub fading: f64,
}

impl Climb {
    /// A bound on the mean of `min(1, exp(rate * place))`, for a walk with no floor that began
    /// `distance` below the target, from this round on.
    pub fn nearness(&self, distance: i64, round: f64) -> f64 {
        let exponent = self.rate * distance as f64;
        1.001 * (-exponent.max(exponent / 2.0 + self.fading * round)).exp()
    }

    /// A bound on what a floor `depth` below adds to the mean of `min(1, exp(rate * place))`.
    pub fn lifted(rate: f64, depth: i64) -> f64 {
        let exponent = rate * depth as f64;
        1.001 * (1.0 + exponent) * (-exponent).exp()
    }
}

impl Walker {
    /// The walker of a player who can finish, unless the die does not suit.
    pub fn of(die: &Draw, track: &Track) -> Option<Self> {
        if !(2..=WIDEST as usize + 1).contains(&die.len()) {
            return None;
        }
        let (die, shape, start) = match track.modulus {
            Some(length) => round_a_circle(&die.moved_to(0), length, track.start)?,
            None => along_a_line(&die.moved_to(0), track),
        };
        let ((least, up), drift) = (die.extremes(0), die.drift(0));
        let (down, chances) = (-least.min(0), Pair::chances(&die.weights, &die.total));
        let has_room = match shape {
            Shape::Circle(length) => length > down + up,
            Shape::Floor(floor) => (floor..0).contains(&start),
            Shape::Open => start < 0,
        };
        let is_lopsided = chances.iter().any(|c| c.high < RAREST);
        if !has_room || die.len() < 2 || down + up > WIDEST || is_lopsided {
            return None;
        }
        let pace = Pair::chances(&[drift.numerator().unsigned_abs()], drift.denominator())[0];
        let mut walker = Self {
            steps: die.steps_of(0).collect(),
            chances,
            down,
            up,
            shape,
            start,
            drift: Ball::rounded(if drift < RBig::ZERO { negated(pace) } else { pace }),
            variance: Moments::of(&die, 0).variance,
            cut: 0.0,
            climb: None,
            die,
        };
        match shape {
            Shape::Circle(_) => {}
            _ if drift < RBig::ZERO => walker.climb = Some(walker.climbing(1)?),
            _ if drift > RBig::ZERO && down > 0 => walker.cut_below()?,
            _ => {}
        }
        Some(walker)
    }

    /// The climb upwards, or with the sign -1 downwards.
    fn climbing(&self, sign: i64) -> Option<Climb> {
        let steps = self.steps.iter().map(|step| sign * step);
        let rate = downward_rate(steps.clone(), &self.chances);
        let fading = -mean_growth(steps, &self.chances, rate / 2.0)[1];
        (fading > 0.0).then_some(Climb { rate, fading })
    }

    /// A player who drifts up hardly ever falls far, so a floor there changes next to nothing.
    fn cut_below(&mut self) -> Option<()> {
        let depth = (CUT_EXPONENT / self.climbing(-1)?.rate).ceil();
        // Rounding it down lets players with other starts share a floor.
        let depth = (depth < DEEPEST).then_some(depth)? as i64;
        let floor = (self.start - depth).div_euclid(depth) * depth;
        if self.lowest().is_none_or(|lowest| lowest < floor) {
            (self.shape, self.cut) = (Shape::Floor(floor), 1.001 * (-CUT_EXPONENT).exp());
        }
        Some(())
    }

    /// The lowest place in play. The highest is -1.
    pub fn lowest(&self) -> Option<i64> {
        match self.shape {
            Shape::Circle(length) => Some(1 - length),
            Shape::Floor(floor) => Some(floor),
            Shape::Open => None,
        }
    }

    /// Whether the two differ only in where they start.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.die, self.shape, self.cut) == (&other.die, other.shape, other.cut)
    }

    pub fn faces(&self) -> impl Iterator<Item = (i64, Pair)> {
        self.steps.iter().copied().zip(self.chances.iter().copied())
    }

    /// All steps are equal modulo this.
    pub fn spacing(&self) -> i64 {
        self.steps.iter().map(|step| step.abs_diff(self.steps[0])).fold(0, gcd) as i64
    }

    /// The rounds after which a free walk can be back at its start are the multiples of this.
    pub fn period(&self) -> i64 {
        self.spacing() / gcd(self.spacing() as u64, self.steps[0].unsigned_abs()) as i64
    }
}

impl Shape {
    /// The place in play on which a step to `place` lands, unless it finishes.
    pub fn land(self, place: i64) -> Option<i64> {
        match self {
            Self::Circle(length) => Some(-(-place).rem_euclid(length)),
            Self::Floor(floor) => Some(place.max(floor)),
            Self::Open => Some(place),
        }
        .filter(|&place| place < 0)
    }
}

fn unit_of(die: &Draw) -> u64 {
    die.steps_of(0).map(i64::unsigned_abs).fold(0, gcd)
}

/// Each step is taken the short way round, and places are counted in the steps' common factor.
fn round_a_circle(die: &Draw, length: i64, start: i64) -> Option<(Draw, Shape, i64)> {
    let die = die.mapped(|_, step| (step + length / 2).rem_euclid(length) - length / 2);
    let unit = Some(unit_of(&die)).filter(|&unit| unit > 0)?;
    let common = gcd(unit, length as u64);
    let length = length as u64 / common;
    let start =
        mul_mod(start as u64 / common, inverse_mod(unit / common % length, length)?, length);
    let sign = if die.extremes(0).1 > 0 { 1 } else { -1 };
    let shape = Shape::Circle(length as i64);
    let start = shape.land(sign * start as i64).unwrap_or(0);
    Some((die.mapped(|_, step| sign * step / unit as i64), shape, start))
}

fn along_a_line(die: &Draw, track: &Track) -> (Draw, Shape, i64) {
    let floor = if die.extremes(0).0 < 0 { track.floor } else { Some(track.start) };
    let unit = gcd(unit_of(die), floor.map_or(0, |floor| floor.abs_diff(track.start))) as i64;
    let place = |chips: i64| (chips - track.highest() - 1).div_euclid(unit);
    let shape = floor.map_or(Shape::Open, |floor| Shape::Floor(place(floor)));
    (die.mapped(|_, step| step / unit), shape, place(track.start))
}
