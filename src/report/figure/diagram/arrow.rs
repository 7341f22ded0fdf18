//! The arrows of a diagram, which bend as little as they must to pass the ovals and each other.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::report::figure::scene::{Element, Pen, Point};

/// How far the middle of an arrow may bow out, in points, in the order in which they are tried.
const BOWS: [f64; 9] = [0.0, 7.0, -7.0, 14.0, -14.0, 21.0, -21.0, 30.0, -30.0];
/// An arrow that keeps this far from an oval is clearly not meant for it.
const CLEAR: f64 = 4.0;
/// The points along a curve.
const STEPS: usize = 120;
const HEAD_LENGTH: f64 = 5.0;
const LOOP_RADIUS: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Oval {
    pub centre: Point,
    /// Half of the width.
    pub radius: f64,
}

impl Oval {
    pub const HALF_HEIGHT: f64 = 8.0;

    fn rim(&self, angle: f64) -> Point {
        (self.centre.0 + self.radius * angle.cos(), self.centre.1 + Self::HALF_HEIGHT * angle.sin())
    }

    pub fn outline(&self) -> Vec<Point> {
        (0..40).map(|k| self.rim(TAU * f64::from(k) / 40.0)).collect()
    }

    /// About how far a point is outside the oval. It is negative inside.
    fn distance(&self, (x, y): Point) -> f64 {
        let (dx, dy) = (x - self.centre.0, y - self.centre.1);
        let scaled = (dx / self.radius).hypot(dy / Self::HALF_HEIGHT);
        if scaled < 1e-9 { -Self::HALF_HEIGHT } else { dx.hypot(dy) * (1.0 - 1.0 / scaled) }
    }
}

/// The points from its tail to its tip.
#[derive(Clone, Default)]
pub(super) struct Arrow(Vec<Point>);

fn distance(from: Point, to: Point) -> f64 {
    (to.0 - from.0).hypot(to.1 - from.1)
}

impl Arrow {
    pub fn bowed(from: &Oval, to: &Oval, bow: f64) -> Self {
        let (start, end, length) = (from.centre, to.centre, distance(from.centre, to.centre));
        let (dx, dy) = (end.0 - start.0, end.1 - start.1);
        let point = |k: usize| {
            let fraction = k as f64 / STEPS as f64;
            let aside = 4.0 * fraction * (1.0 - fraction) * bow / length;
            (start.0 + fraction * dx - aside * dy, start.1 + fraction * dy + aside * dx)
        };
        let is_outside = |point: &Point| from.distance(*point) > -1.0 && to.distance(*point) > 0.3;
        Self((0..=STEPS).map(point).filter(is_outside).collect())
    }

    pub fn looped(oval: &Oval, angle: f64) -> Self {
        let rim = oval.rim(angle);
        let reach = 0.6 * LOOP_RADIUS;
        let centre = (rim.0 + reach * angle.cos(), rim.1 + reach * angle.sin());
        let point = |k: usize| {
            let turn = angle + TAU * (0.5 - k as f64 / STEPS as f64);
            (centre.0 + LOOP_RADIUS * turn.cos(), centre.1 + LOOP_RADIUS * turn.sin())
        };
        Self((0..=STEPS).map(point).filter(|point| oval.distance(*point) > 0.3).collect())
    }

    pub fn middle(&self) -> Point {
        self.0[self.0.len() / 2]
    }

    /// The least distance from the edges of the page, and from the ovals that it does not join.
    fn clearance(&self, ovals: &[Oval], ends: [usize; 2], page: Point) -> f64 {
        let others = || ovals.iter().enumerate().filter(|(k, _)| !ends.contains(k));
        let clearance = |&(x, y): &Point| {
            let inside = x.min(y).min(page.0 - x).min(page.1 - y);
            others().map(|(_, oval)| oval.distance((x, y))).fold(10.0 * inside, f64::min)
        };
        self.0.iter().step_by(2).map(clearance).fold(f64::MAX, f64::min)
    }

    pub fn elements(&self, pen: Pen) -> [Element; 2] {
        let (tip, length) = (self.0[self.0.len() - 1], HEAD_LENGTH + pen.width);
        let neck = self.0.iter().rposition(|&point| distance(point, tip) >= length).unwrap_or(0);
        let size = length / distance(self.0[neck], tip).max(1e-9);
        let (dx, dy) = (size * (tip.0 - self.0[neck].0), size * (tip.1 - self.0[neck].1));
        let barb = |side: f64| (tip.0 - dx - side * dy, tip.1 - dy + side * dx);
        let shaft = self.0[..=neck].iter().step_by(6).copied().chain([self.0[neck], barb(0.0)]);
        let head = vec![tip, barb(0.33), barb(-0.33)];
        [Element::Line(shaft.collect(), pen), Element::Area(head, pen.colour)]
    }
}

/// An arrow for each link.
pub(super) fn route(ovals: &[Oval], links: &[[usize; 2]], page: Point) -> Vec<Arrow> {
    let mut arrows = vec![Arrow::default(); links.len()];
    // Loops come last, and take the room that is left.
    for (k, &[from, to]) in links.iter().enumerate().sorted_by_key(|(_, [from, to])| from == to) {
        let clearance = |arrow: &Arrow| arrow.clearance(ovals, [from, to], page);
        arrows[k] = if from == to {
            let loops = (4..20).map(|turn| Arrow::looped(&ovals[to], TAU * f64::from(turn) / 16.0));
            let apart = |arrow: &Arrow| nearest(&arrows, k, arrow.middle()).min(6.0 * CLEAR);
            best(loops, |arrow| apart(arrow).min(3.0 * clearance(arrow)))
        } else {
            // The arrow that comes back bows to its own left, and so to the other side.
            let bows = BOWS.into_iter().filter(|&bow| bow > 0.0 || !links.contains(&[to, from]));
            let bowed = bows.map(|bow| Arrow::bowed(&ovals[from], &ovals[to], bow));
            best(bowed, |arrow| clearance(arrow).min(CLEAR))
        };
    }
    arrows
}

/// The point near the middle of an arrow where a label of this radius is clearest.
pub(super) fn clearest_point(arrows: &[Arrow], index: usize, taken: &[Oval], radius: f64) -> Point {
    let points = &arrows[index].0;
    let fractions = [0.47, 0.4, 0.55, 0.33, 0.62, 0.26, 0.7];
    let clearance = |&point: &Point| {
        // Touching another label is worse than touching an arrow: two would read as one.
        let gap = |oval: &Oval| {
            let (across, up) = ((point.0 - oval.centre.0).abs(), (point.1 - oval.centre.1).abs());
            (across - radius - oval.radius).max(up - Oval::HALF_HEIGHT)
        };
        let apart = taken.iter().map(gap).fold(CLEAR, f64::min);
        4.0 * apart + nearest(arrows, index, point).min(radius + CLEAR)
    };
    let choices = fractions.map(|fraction| points[(fraction * points.len() as f64) as usize]);
    best(choices.into_iter(), clearance)
}

/// The distance from a point to the arrows other than one.
fn nearest(arrows: &[Arrow], except: usize, point: Point) -> f64 {
    let others = arrows.iter().enumerate().filter(|(k, _)| *k != except);
    let points = others.flat_map(|(_, arrow)| &arrow.0);
    points.map(|&other| distance(point, other)).fold(f64::MAX, f64::min)
}

/// The first of the choices with the highest score.
fn best<T>(choices: impl Iterator<Item = T>, score: impl Fn(&T) -> f64) -> T {
    let scored = choices.map(|choice| (score(&choice), choice));
    scored.min_by(|x, y| y.0.total_cmp(&x.0)).expect("there are choices").1
}
