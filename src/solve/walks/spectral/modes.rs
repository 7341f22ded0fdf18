//! The function of the place that a round multiplies by one factor, and that is 1 at the finish.
//!
//! It is a sum of powers w^place, one for each root. Their heights are fixed by the places just
//! outside of play: there it must be 1 where a step finishes, and otherwise what it is where the
//! step lands. If all steps are equal modulo some spacing, then turning every root by a root of
//! unity gives the roots of a turned factor, so one set of powers serves several factors.

use nalgebra::{DMatrix, DVector, Dyn, LU};

use super::roots::Root;
use super::walker::{Domain, Walker};
use crate::solve::numeric::ball::{Ball, Complex64, Number, RootsOfUnity, larger};
use crate::solve::numeric::bundle::{Bundle, LANES, bundled, dot};

const MOST_REFINEMENTS: usize = 4;

/// The powers of the roots for one factor.
pub struct Modes<'a> {
    walker: &'a Walker,
    turns: &'a RootsOfUnity,
    pub roots: Vec<Root>,
    /// Their values from `down` below the target to `up` above it, and likewise round the
    /// circle's other end or the floor.
    high: Vec<Vec<Bundle>>,
    low: Vec<Vec<Bundle>>,
    /// Each start, and their values there.
    starts: Vec<(i64, Vec<Bundle>)>,
    less_one: Vec<Bundle>,
    /// With no lower end, the equations are the same for every turn.
    factors: Option<LU<Complex64, Dyn, Dyn>>,
}

/// The heights of the powers, and how far they fail the equations.
pub struct Fit {
    pub heights: Vec<Ball>,
    /// The most by which the function misses 1 at the finish.
    pub at_finish: f64,
    /// The most by which it differs between a place outside of play and where a step there lands.
    pub leak: f64,
}

impl<'a> Modes<'a> {
    /// The walkers differ only in where they start.
    pub fn new(walkers: &'a [Walker], turns: &'a RootsOfUnity, mut roots: Vec<Root>) -> Self {
        let walker @ &Walker { down, up, domain, .. } = &walkers[0];
        if domain == Domain::Open {
            // The others grow without limit as the place falls.
            roots.truncate(up as usize);
        }
        let less_one = bundled(roots.iter().map(|root| root.less_one));
        let powers_at = |place: i64| bundled(roots.iter().map(|root| root.power_at(place)));
        let table = |from: i64, count: i64| {
            let next = |row: &Vec<Bundle>| Some(times_roots(row, &less_one, Ball::ONE));
            std::iter::successors(Some(powers_at(from)), next).take(count as usize).collect()
        };
        let (high, low) = match domain {
            Domain::Circle(length) => {
                [0, length].map(|lap| table(-lap - down, down + up + 1)).into()
            }
            Domain::Floor(floor) => (table(0, up), table(floor - down, down)),
            Domain::Open => (table(0, up), Vec::new()),
        };
        let starts = walkers.iter().map(|walker| (walker.start, powers_at(walker.start))).collect();
        Self { walker, turns, roots, high, low, starts, less_one, factors: None }
    }

    /// Each equation's row, and the value of the function that it asks for, if that is not 0.
    fn equations(&self, turn: i64) -> Vec<(Vec<Bundle>, Option<Ball>)> {
        let back = |place: i64| self.turns.at(-turn, place.into());
        let finish = |row: &Vec<Bundle>, place| (row.clone(), Some(back(place)));
        let Domain::Circle(length) = self.walker.domain else {
            // Below the floor, each place must have the value of the next.
            let turned = if turn == 0 { Ball::ZERO } else { Ball::ONE - back(1) };
            let level = |row: &Vec<Bundle>| (times_roots(row, &self.less_one, turned), None);
            let finishes = self.high.iter().zip(0..).map(|(row, place)| finish(row, place));
            return finishes.chain(self.low.iter().map(level)).collect();
        };
        let (down, lap) = (self.walker.down, back(length));
        let rows =
            |place: i64| [&self.high, &self.low].map(|table| &table[(place + down) as usize]);
        let wrap = |place| {
            let [high, low] = rows(place);
            (high.iter().zip(low).map(|(&high, &low)| high + low * (-lap).into()).collect(), None)
        };
        let wraps = (1 - down..self.walker.up).filter(|&place| place != 0).map(wrap);
        let from_above = (down > 0).then(|| finish(rows(0)[1], -length));
        wraps.chain([finish(rows(0)[0], 0)]).chain(from_above).collect()
    }

    /// Solves in doubles, and refines until `is_enough` or until only rounding is left.
    pub fn fit(&mut self, turn: i64, is_enough: impl Fn(&Fit) -> bool) -> Option<Fit> {
        let (equations, count) = (self.equations(turn), self.roots.len());
        if self.factors.is_none() || self.walker.domain != Domain::Open {
            let entry = |row: usize, k: usize| equations[row].0[k / LANES].get(k % LANES).rough();
            self.factors = Some(DMatrix::from_fn(count, count, entry).lu());
        }
        let mut defects: Vec<_> =
            equations.iter().map(|(_, value)| value.unwrap_or_default()).collect();
        let mut fit = Fit { heights: vec![Ball::ZERO; count], at_finish: 1.0, leak: 0.0 };
        for _ in 0..MOST_REFINEMENTS {
            let wanted = DVector::from_iterator(count, defects.iter().map(|defect| defect.rough()));
            let changes = self.factors.as_ref()?.solve(&wanted)?;
            for (height, &change) in fit.heights.iter_mut().zip(&changes) {
                *height = (*height + change.into()).centre();
            }
            (fit.at_finish, fit.leak) = (0.0, 0.0);
            let heights = bundled(fit.heights.iter().copied());
            for (defect, (row, value)) in defects.iter_mut().zip(&equations) {
                *defect = value.unwrap_or_default() - dot(row, &heights);
                match value {
                    Some(_) => fit.at_finish = larger(fit.at_finish, defect.size()),
                    None => fit.leak += defect.size(),
                }
            }
            let is_rounding = |defect: &Ball| defect.rough().norm() <= defect.radius;
            if is_enough(&fit) || defects.iter().all(is_rounding) {
                break;
            }
        }
        Some(fit)
    }

    /// The function at one of the starts. A start on a circle's target is no place in play, so
    /// there it is the mean after a step, over the factor.
    pub fn at_start(&self, index: usize, turn: i64, heights: &[Ball], factor: Ball) -> Ball {
        let (heights, (start, powers)) = (&bundled(heights.iter().copied()), &self.starts[index]);
        let value =
            |row: &[Bundle], place: i64| dot(row, heights) * self.turns.at(turn, place.into());
        let (Domain::Circle(length), 0) = (self.walker.domain, start) else {
            return value(powers, *start);
        };
        let after = |step: i64| match step {
            ..0 => value(&self.high[(step + self.walker.down) as usize], step),
            0 => Ball::ONE,
            _ => value(&self.low[(step + self.walker.down) as usize], step - length),
        };
        let terms = self.walker.faces.iter().map(|&(step, p)| after(step) * Ball::rounded(p));
        terms.fold(Ball::ZERO, |sum, term| sum + term) * factor.inverse()
    }
}

/// Multiplies each power by its root, less 1, plus `more`.
fn times_roots(row: &[Bundle], less_one: &[Bundle], more: Ball) -> Vec<Bundle> {
    row.iter().zip(less_one).map(|(&power, &root)| power * (root + more.into())).collect()
}
