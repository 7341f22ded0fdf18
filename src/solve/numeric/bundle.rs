//! Several balls side by side, so that each operation runs on vector lanes.

use std::ops::{Add, Mul};

use fearless_simd::dispatch;

use super::ball::{Ball, Number, larger};
use super::double_double::DoubleDouble;

pub const LANES: usize = 8;

/// The five doubles of a ball, each for all lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Bundle([[f64; LANES]; 5]);

impl Bundle {
    /// Lanes that get no ball hold 0.
    pub fn of(balls: impl IntoIterator<Item = Ball>) -> Self {
        let mut bundle = Self::default();
        (0..LANES).zip(balls).for_each(|(lane, ball)| bundle.set(lane, ball));
        bundle
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Ball {
        let [a, b, c, d, e] = &self.0;
        let pair = |high, low| DoubleDouble { high, low };
        Ball { re: pair(a[lane], b[lane]), im: pair(c[lane], d[lane]), radius: e[lane] }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, ball: Ball) {
        let [a, b, c, d, e] = &mut self.0;
        (a[lane], b[lane]) = (ball.re.high, ball.re.low);
        (c[lane], d[lane], e[lane]) = (ball.im.high, ball.im.low, ball.radius);
    }

    pub fn sum(&self) -> Ball {
        (1..LANES).fold(self.get(0), |sum, lane| sum + self.get(lane))
    }
}

impl From<Ball> for Bundle {
    fn from(Ball { re, im, radius }: Ball) -> Self {
        Self([re.high, re.low, im.high, im.low, radius].map(|part| [part; LANES]))
    }
}

impl Number for Bundle {
    fn size(&self) -> f64 {
        let [re, _, im, _, radius] = &self.0;
        let square =
            (0..LANES).map(|lane| re[lane] * re[lane] + im[lane] * im[lane]).fold(0.0, larger);
        let radius = radius.iter().copied().fold(0.0, larger);
        Ball { radius, ..Ball::from(1.0001 * square.sqrt()) }.size()
    }

    fn widened(mut self, more: f64) -> Self {
        (0..LANES).for_each(|lane| self.set(lane, self.get(lane).widened(more)));
        self
    }
}

impl Add for Bundle {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        lane_by_lane::<false>(&self, &other)
    }
}

impl Mul for Bundle {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        lane_by_lane::<true>(&self, &other)
    }
}

#[inline(never)]
fn lane_by_lane<const MULTIPLIES: bool>(x: &Bundle, y: &Bundle) -> Bundle {
    dispatch!(crate::simd::level(), _ => {
        let mut result = Bundle::default();
        for lane in 0..LANES {
            let (x, y) = (x.get(lane), y.get(lane));
            result.set(lane, if MULTIPLIES { x * y } else { x + y });
        }
        result
    })
}

/// A row of balls, in as many bundles as it takes.
pub fn bundled(mut balls: impl ExactSizeIterator<Item = Ball>) -> Vec<Bundle> {
    (0..balls.len().div_ceil(LANES)).map(|_| Bundle::of(&mut balls)).collect()
}

pub fn unbundled(row: &[Bundle]) -> impl Iterator<Item = Ball> {
    row.iter().flat_map(|bundle| (0..LANES).map(|lane| bundle.get(lane)))
}

pub fn dot(x: &[Bundle], y: &[Bundle]) -> Ball {
    x.iter().zip(y).map(|(&x, &y)| x * y).reduce(Add::add).unwrap_or_default().sum()
}
