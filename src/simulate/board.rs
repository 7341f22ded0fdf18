//! Moves the players of any game on vector lanes, and says who finishes when. It counts nothing.
//!
//! ```text
//! for each round, player and lane:
//!     if the lane's last game is over: place = start
//!     place += step                     (round a circle, or along a line with a floor)
//!     the player finishes if place = 0 on a circle, or place >= 0 on a line
//! ```

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::rows::{BLOCK, History, LANES, Lanes, Picks, Row};

/// Vectors in flight: enough to hide the latency of a round. On every level they fill whole bytes
/// of a set of lanes.
const GROUP: usize = 4;
/// Up to here, comparing with each outcome on vectors is faster than looking each lane up.
const FEW_OUTCOMES: usize = 12;

/// One player's rules, with places counted from the target.
pub struct Course {
    /// The draw that moves the player.
    pub draw: usize,
    /// The step for each outcome of that draw. On a circle it is from minus the length to -1.
    steps: Vec<i64>,
    /// The difference between neighbouring steps, if it is always the same.
    stride: Option<i64>,
    start: i64,
    shape: Shape,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Circle { length: i64 },
    Line { floor: i64 },
}

impl Course {
    pub fn new(draw: usize, mut steps: Vec<i64>, mut start: i64, shape: Shape) -> Self {
        if let Shape::Circle { length } = shape {
            steps.iter_mut().for_each(|step| *step = step.rem_euclid(length) - length);
            start = start.rem_euclid(length);
        }
        let first = steps.get(1).map_or(0, |second| second - steps[0]);
        let stride = steps.windows(2).all(|pair| pair[1] - pair[0] == first).then_some(first);
        Self { draw, steps, stride, start, shape }
    }

    /// No number that the lanes compute is further from 0.
    fn extent(&self) -> i64 {
        match self.shape {
            Shape::Circle { length } => length,
            Shape::Line { floor } => {
                self.steps.iter().map(|&step| step.max(-floor - step.min(0))).max().unwrap_or(0)
            }
        }
    }
}

/// Some consecutive rounds of the block that was loaded.
pub struct Stretch<'a> {
    pub in_block: Range<usize>,
    /// Where the first of them lies in the batch.
    pub in_batch: usize,
    /// The lanes in which a new game begins with it.
    pub fresh: Lanes,
    /// Receives the lanes in which each player finishes.
    pub finishes: &'a mut [History],
}

/// The places of all players in all lanes.
pub trait Board {
    /// Takes the draws of the next block of rounds.
    fn load(&mut self, level: Level, picks: &[Picks]);

    fn advance(&mut self, level: Level, stretch: Stretch);
}

/// A board with the narrowest lanes that hold every place. The width does not affect the counts.
pub fn new(courses: &[Course]) -> Box<dyn Board + '_> {
    let extent = courses.iter().map(Course::extent).max().unwrap_or(0);
    if extent <= i8::MAX.into() {
        Box::new(Places::<i8>::new(courses))
    } else if extent <= i16::MAX.into() {
        Box::new(Places::<i16>::new(courses))
    } else if extent <= i32::MAX.into() {
        Box::new(Places::<i32>::new(courses))
    } else {
        Box::new(Places::<i64>::new(courses))
    }
}

/// A whole number that vector lanes can hold.
trait Width: Copy {
    /// The low bits of `value`.
    fn of(value: i64) -> Self;

    /// `self + count * stride`, in this width throughout so that vectors need not be widened.
    fn onwards(self, count: Self, stride: Self) -> Self;

    fn advance<S: Simd>(simd: S, places: &mut Places<Self>, stretch: Stretch);
}

macro_rules! width {
    ($($number:ident in $vector:ident),+) => {$(
        impl Width for $number {
            #[inline(always)]
            fn of(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn onwards(self, count: Self, stride: Self) -> Self {
                self.wrapping_add(count.wrapping_mul(stride))
            }

            #[inline(always)]
            fn advance<S: Simd>(simd: S, places: &mut Places<Self>, stretch: Stretch) {
                let players = &mut places.players;
                match places.courses[0].shape {
                    Shape::Circle { .. } => advance::<S, S::$vector, true>(simd, players, stretch),
                    Shape::Line { .. } => advance::<S, S::$vector, false>(simd, players, stretch),
                }
            }
        }
    )+};
}
width!(i8 in i8s, i16 in i16s, i32 in i32s, i64 in i64s);

struct Places<'a, T> {
    courses: &'a [Course],
    players: Vec<Runner<T>>,
}

struct Runner<T> {
    places: Row<T>,
    steps: [Row<T>; BLOCK],
    start: T,
    /// The length of a circle, or the floor of a line.
    edge: T,
}

impl<'a, T: Width> Places<'a, T> {
    fn new(courses: &'a [Course]) -> Self {
        let runner = |course: &Course| {
            let (Shape::Circle { length: edge } | Shape::Line { floor: edge }) = course.shape;
            let blank = Row([T::of(0); LANES]);
            Runner {
                places: blank,
                steps: [blank; BLOCK],
                start: T::of(course.start),
                edge: T::of(edge),
            }
        };
        Self { courses, players: courses.iter().map(runner).collect() }
    }

    #[inline(always)]
    fn load_on(&mut self, picks: &[Picks]) {
        for (course, player) in self.courses.iter().zip(&mut self.players) {
            match &picks[course.draw] {
                Picks::Narrow(picks) => steps_of(course, picks, &mut player.steps),
                Picks::Wide(picks) => steps_of(course, picks, &mut player.steps),
            }
        }
    }
}

impl<T: Width> Board for Places<'_, T> {
    fn load(&mut self, level: Level, picks: &[Picks]) {
        dispatch!(level, _ => self.load_on(picks));
    }

    fn advance(&mut self, level: Level, stretch: Stretch) {
        dispatch!(level, simd => T::advance(simd, self, stretch));
    }
}

#[inline(always)]
fn advance<S: Simd, V: SimdInt<S>, const CIRCLE: bool>(
    simd: S,
    players: &mut [Runner<V::Element>],
    Stretch { in_block, in_batch, fresh, finishes }: Stretch,
) {
    let group = GROUP.min(LANES / V::LEN);
    let (zero, span) = (V::splat(simd, V::Element::default()), group * V::LEN);
    let nobody = [V::Mask::splat(simd, false); GROUP];
    for lane in (0..LANES).step_by(span) {
        let mut over = nobody;
        for (i, over) in over[..group].iter_mut().enumerate() {
            *over = V::Mask::from_bitmask(simd, (fresh >> (lane + i * V::LEN)) as u64);
        }
        for (round, in_batch) in in_block.clone().zip(in_batch..) {
            let fresh = std::mem::replace(&mut over, nobody);
            for (player, history) in players.iter_mut().zip(&mut *finishes) {
                let (start, edge) = (V::splat(simd, player.start), V::splat(simd, player.edge));
                let steps = &player.steps[round].0[lane..lane + span];
                let (places, mut finished) = (&mut player.places.0[lane..lane + span], nobody);
                for i in 0..group {
                    let places = &mut places[i * V::LEN..][..V::LEN];
                    let from = fresh[i].select(start, V::from_slice(simd, places));
                    let to = from + V::from_slice(simd, &steps[i * V::LEN..][..V::LEN]);
                    let to =
                        if CIRCLE { to.simd_lt(zero).select(to + edge, to) } else { to.max(edge) };
                    finished[i] = if CIRCLE { to.simd_eq(zero) } else { to.simd_ge(zero) };
                    to.store_slice(places);
                    over[i] |= finished[i];
                }
                // A mask of under eight lanes has to share its byte with its neighbours.
                let together = (8 / V::LEN).max(1);
                let parts = history[in_batch][lane / 8..][..span / 8]
                    .chunks_exact_mut(together * V::LEN / 8);
                for (part, masks) in parts.zip(finished.chunks_exact(together)) {
                    let mut bits = 0;
                    for (i, mask) in masks.iter().enumerate() {
                        bits |= mask.to_bitmask() << (i * V::LEN);
                    }
                    part.copy_from_slice(&bits.to_le_bytes()[..part.len()]);
                }
            }
        }
    }
}

/// Turns outcomes into steps, in loops that the compiler vectorises where it can.
#[inline(always)]
fn steps_of<P: Copy + Into<i64>, T: Width>(
    course: &Course,
    picks: &[Row<P>],
    steps: &mut [Row<T>],
) {
    let (first, stride) = (T::of(course.steps[0]), course.stride.map(T::of));
    for (picks, steps) in picks.iter().zip(steps) {
        if course.stride == Some(1) {
            for (step, &pick) in steps.0.iter_mut().zip(&picks.0) {
                *step = first.onwards(T::of(pick.into()), T::of(1));
            }
        } else if let Some(stride) = stride {
            for (step, &pick) in steps.0.iter_mut().zip(&picks.0) {
                *step = first.onwards(T::of(pick.into()), stride);
            }
        } else if course.steps.len() <= FEW_OUTCOMES {
            let mut row = [first; LANES];
            for (outcome, &its_step) in course.steps.iter().enumerate().skip(1) {
                for (step, &pick) in row.iter_mut().zip(&picks.0) {
                    *step =
                        if pick.into() as u8 == outcome as u8 { T::of(its_step) } else { *step };
                }
            }
            steps.0 = row;
        } else {
            for (step, &pick) in steps.0.iter_mut().zip(&picks.0) {
                *step = T::of(course.steps[pick.into() as usize]);
            }
        }
    }
}
