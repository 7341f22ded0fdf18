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

use crate::model::Model;
use crate::simulate::cutoff::DEEPEST;
use crate::simulate::lanes::{BLOCK, History, LANES, Lanes, Picks, Row, Width, fill};

/// Vectors in flight: enough to hide the latency of a round. On every level they fill whole bytes
/// of a set of lanes.
const GROUP: usize = 4;
/// Up to here, comparing with each outcome on vectors is faster than looking each lane up.
const FEW_OUTCOMES: usize = 12;

/// One player's random walk, with places counted from the target.
pub struct Walk {
    /// The draw that moves the player.
    draw: usize,
    /// The step for each outcome of that draw. On a circle it is from minus the length to -1.
    steps: Vec<i64>,
    /// The difference between neighbouring steps, if it is always the same.
    stride: Option<i64>,
    start: i64,
    is_circle: bool,
    /// The length of a circle, or the floor of a line.
    edge: i64,
}

impl Walk {
    pub fn new(model: &Model, player: usize, max_rounds: u64) -> Self {
        let (track, draw) = (&model.tracks[player], model.draw_of(player));
        let mut steps: Vec<_> = draw.steps_of(player).collect();
        let (start, edge) = if let Some(length) = track.modulus {
            steps.iter_mut().for_each(|step| *step = step.rem_euclid(length) - length);
            (track.start.rem_euclid(length), length)
        } else {
            // A floor that no game can fall through changes nothing, and lets the lanes be narrow.
            let fall = draw.extremes(player).0.min(0).unsigned_abs().saturating_mul(max_rounds);
            let by_the_end = track.start - fall.min(DEEPEST) as i64;
            let floor = model.lowest[player].map_or(by_the_end, |lowest| lowest.max(by_the_end));
            let target = track.highest() + 1;
            (track.start - target, floor - target)
        };
        let first = steps.get(1).map_or(0, |second| second - steps[0]);
        let stride = steps.windows(2).all(|pair| pair[1] - pair[0] == first).then_some(first);
        let (draw, is_circle) = (player.min(model.draws.len() - 1), track.modulus.is_some());
        Self { draw, steps, stride, start, is_circle, edge }
    }

    /// No number that the lanes compute is further from 0.
    fn extent(&self) -> i64 {
        let on_a_line = self.steps.iter().map(|&step| step.max(-self.edge - step.min(0)));
        if self.is_circle { self.edge } else { on_a_line.max().unwrap_or(0) }
    }
}

/// Some consecutive rounds of the block that was loaded.
pub struct Rounds<'a> {
    pub in_block: Range<usize>,
    /// Where the first of them lies in the batch.
    pub in_batch: usize,
    /// The lanes in which a new game begins with it.
    pub fresh: Lanes,
    /// Receives the lanes in which each player finishes.
    pub finishes: &'a mut [History],
}

/// The places of all players in all lanes.
pub trait Positions {
    /// Takes the draws of the next block of rounds.
    fn load(&mut self, level: Level, picks: &[Picks]);

    fn advance(&mut self, level: Level, rounds: Rounds);
}

/// Positions in the narrowest lanes that hold every place. The width does not affect the counts.
pub fn new(walks: &[Walk]) -> Box<dyn Positions + '_> {
    match walks.iter().map(Walk::extent).max().unwrap_or(0) {
        ..=0x7f => Box::new(Places::<i8>::new(walks)),
        0x80..=0x7fff => Box::new(Places::<i16>::new(walks)),
        0x8000..=0x7fff_ffff => Box::new(Places::<i32>::new(walks)),
        _ => Box::new(Places::<i64>::new(walks)),
    }
}

struct Places<'a, T> {
    walks: &'a [Walk],
    players: Vec<Walker<T>>,
}

struct Walker<T> {
    places: Row<T>,
    steps: [Row<T>; BLOCK],
    start: T,
    edge: T,
}

impl<'a, T: Width> Places<'a, T> {
    fn new(walks: &'a [Walk]) -> Self {
        let blank = Row([T::of(0); LANES]);
        let walker = |walk: &Walk| {
            let (start, edge) = (T::of(walk.start), T::of(walk.edge));
            Walker { places: blank, steps: [blank; BLOCK], start, edge }
        };
        Self { walks, players: walks.iter().map(walker).collect() }
    }
}

impl<T: Width> Positions for Places<'_, T> {
    fn load(&mut self, level: Level, picks: &[Picks]) {
        dispatch!(level, _ => for (walk, player) in self.walks.iter().zip(&mut self.players) {
            match &picks[walk.draw] {
                Picks::Narrow(picks) => steps_of(walk, picks, &mut player.steps),
                Picks::Wide(picks) => steps_of(walk, picks, &mut player.steps),
            }
        });
    }

    fn advance(&mut self, level: Level, rounds: Rounds) {
        dispatch!(level, simd => match self.walks[0].is_circle {
            true => advance::<_, T::Native<_>, true>(simd, &mut self.players, rounds),
            false => advance::<_, T::Native<_>, false>(simd, &mut self.players, rounds),
        });
    }
}

#[inline(always)]
fn advance<S: Simd, V: SimdInt<S>, const CIRCLE: bool>(
    simd: S,
    players: &mut [Walker<V::Element>],
    Rounds { in_block, in_batch, fresh, finishes }: Rounds,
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
fn steps_of<P: Copy + Into<i64>, T: Width>(walk: &Walk, picks: &[Row<P>], steps: &mut [Row<T>]) {
    let (first, stride) = (T::of(walk.steps[0]), walk.stride.map(T::of));
    for (picks, steps) in picks.iter().zip(steps) {
        if walk.stride == Some(1) {
            fill(&mut steps.0, |lane| first.onwards(T::of(picks.0[lane].into()), T::of(1)));
        } else if let Some(stride) = stride {
            fill(&mut steps.0, |lane| first.onwards(T::of(picks.0[lane].into()), stride));
        } else if walk.steps.len() <= FEW_OUTCOMES {
            let mut row = [first; LANES];
            for (outcome, its_step) in walk.steps.iter().copied().map(T::of).enumerate().skip(1) {
                for (step, &pick) in row.iter_mut().zip(&picks.0) {
                    *step = if pick.into() as u8 == outcome as u8 { its_step } else { *step };
                }
            }
            steps.0 = row;
        } else {
            fill(&mut steps.0, |lane| T::of(walk.steps[picks.0[lane].into() as usize]));
        }
    }
}
