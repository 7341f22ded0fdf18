//! One player's rules in their smallest form, with places counted from the target.

use dashu_ratio::RBig;

use crate::model::{Draw, Track};
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};
use crate::solve::numeric::ball::Ball;
use crate::solve::numeric::double_double::DoubleDouble;
use crate::solve::problem::absorption::{Moments, mean_growth};
use crate::solve::problem::faces_of;
use crate::solve::walks::downward_rate;

/// The work grows as the cube of the distance from the least step to the greatest.
const WIDEST: i64 = 400;
/// A rarer face would put a root of the step's polynomial beyond the precision.
const RAREST: f64 = 1e-30;
/// A line is cut where e to minus this is the probability of ever getting there.
pub const CUT_EXPONENT: f64 = 48.0;
/// A cut this deep leaves room for sums of places.
const DEEPEST: f64 = 1e17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// The player finishes on the multiples of this length.
    Circle(i64),
    /// The player finishes from 0 up, and stays at or above this place.
    Floor(i64),
    Open,
}

#[derive(Clone, Debug)]
pub struct Walker {
    pub die: Draw,
    /// The steps in rising order, and their probabilities.
    pub faces: Vec<(i64, DoubleDouble)>,
    /// The longest step down and the longest up. The second is at least 1.
    pub down: i64,
    pub up: i64,
    pub domain: Domain,
    /// It is below 0, or 0 on a circle.
    pub start: i64,
    pub drift: Ball,
    pub variance: f64,
    /// A bound on the probability of reaching a floor that the game does not have.
    pub cut: f64,
    /// It is known on a line with a downward drift.
    pub lundberg: Option<Lundberg>,
}

/// Lundberg's bound on climbing against the drift.
#[derive(Clone, Copy, Debug)]
pub struct Lundberg {
    /// `exp(rate * place)` is not expected to grow.
    pub rate: f64,
    /// Its square root is expected to shrink by at least this proportion a round.
    pub fading: f64,
}

impl Lundberg {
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
        let (die, domain, start) = match track.modulus {
            Some(length) => round_a_circle(&die.moved_to(0), length, track.start)?,
            None => along_a_line(&die.moved_to(0), track),
        };
        let ((least, up), drift) = (die.extremes(0), die.drift(0));
        let down = -least.min(0);
        let faces = faces_of(&die, 0);
        let has_room = match domain {
            Domain::Circle(length) => length > down + up,
            Domain::Floor(floor) => (floor..0).contains(&start),
            Domain::Open => start < 0,
        };
        let is_lopsided = faces.iter().any(|(_, p)| p.high < RAREST);
        if !has_room || die.len() < 2 || down + up > WIDEST || is_lopsided {
            return None;
        }
        let mut walker = Self {
            faces,
            down,
            up,
            domain,
            start,
            drift: Ball::rounded(DoubleDouble::of_fraction(&drift)),
            variance: Moments::of(&die, 0).variance,
            cut: 0.0,
            lundberg: None,
            die,
        };
        match domain {
            Domain::Circle(_) => {}
            _ if drift < RBig::ZERO => walker.lundberg = Some(walker.lundberg_bound(1)?),
            _ if drift > RBig::ZERO && down > 0 => walker.cut_below()?,
            _ => {}
        }
        Some(walker)
    }

    /// The bound on climbing upwards, or with the sign -1 downwards.
    fn lundberg_bound(&self, sign: i64) -> Option<Lundberg> {
        let faces: Vec<_> = self.faces.iter().map(|&(step, p)| (sign * step, p)).collect();
        let rate = downward_rate(&faces);
        let fading = -mean_growth(&faces, rate / 2.0)[1];
        (fading > 0.0).then_some(Lundberg { rate, fading })
    }

    /// A player who drifts up hardly ever falls far, so a floor there changes next to nothing.
    fn cut_below(&mut self) -> Option<()> {
        let depth = (CUT_EXPONENT / self.lundberg_bound(-1)?.rate).ceil();
        // Rounding it down lets players with other starts share a floor.
        let depth = (depth < DEEPEST).then_some(depth)? as i64;
        let floor = (self.start - depth).div_euclid(depth) * depth;
        if self.lowest().is_none_or(|lowest| lowest < floor) {
            (self.domain, self.cut) = (Domain::Floor(floor), 1.001 * (-CUT_EXPONENT).exp());
        }
        Some(())
    }

    /// The lowest place in play. The highest is -1.
    pub fn lowest(&self) -> Option<i64> {
        match self.domain {
            Domain::Circle(length) => Some(1 - length),
            Domain::Floor(floor) => Some(floor),
            Domain::Open => None,
        }
    }

    /// Whether the two differ only in where they start.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.die, self.domain, self.cut) == (&other.die, other.domain, other.cut)
    }

    /// All steps are equal modulo this.
    pub fn spacing(&self) -> i64 {
        self.faces.iter().map(|(step, _)| step.abs_diff(self.faces[0].0)).fold(0, gcd) as i64
    }

    /// The rounds after which a free walk can be back at its start are the multiples of this.
    pub fn period(&self) -> i64 {
        self.spacing() / gcd(self.spacing() as u64, self.faces[0].0.unsigned_abs()) as i64
    }
}

impl Domain {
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
fn round_a_circle(die: &Draw, length: i64, start: i64) -> Option<(Draw, Domain, i64)> {
    let die = die.mapped(|_, step| (step + length / 2).rem_euclid(length) - length / 2);
    let unit = Some(unit_of(&die)).filter(|&unit| unit > 0)?;
    let common = gcd(unit, length as u64);
    let length = length as u64 / common;
    let start =
        mul_mod(start as u64 / common, inverse_mod(unit / common % length, length)?, length);
    let sign = if die.extremes(0).1 > 0 { 1 } else { -1 };
    let domain = Domain::Circle(length as i64);
    let start = domain.land(sign * start as i64).unwrap_or(0);
    Some((die.mapped(|_, step| sign * step / unit as i64), domain, start))
}

fn along_a_line(die: &Draw, track: &Track) -> (Draw, Domain, i64) {
    let floor = if die.extremes(0).0 < 0 { track.floor } else { Some(track.start) };
    let unit = gcd(unit_of(die), floor.map_or(0, |floor| floor.abs_diff(track.start))) as i64;
    let place = |chips: i64| (chips - track.highest() - 1).div_euclid(unit);
    let domain = floor.map_or(Domain::Open, |floor| Domain::Floor(place(floor)));
    (die.mapped(|_, step| step / unit), domain, place(track.start))
}
