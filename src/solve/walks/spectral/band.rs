//! One player's probability of finishing before falling to a given place, with no regard to rounds.
//!
//! The places are removed from the top down, without subtraction as in `chain/gth.rs`. Only
//! those within a step of the top are held. Time: the places times the steps up times those down.

use std::collections::VecDeque;

use fearless_simd::dispatch;

use super::walker::Walker;
use crate::context::Context;
use crate::error::Result;
use crate::solve::numeric::double_double::DoubleDouble;

/// The relative error of both results. With under 10^11 operations in double-doubles, it is that of
/// rounding them to doubles.
pub const ERROR: f64 = 2.0 * f64::EPSILON;
const MOST_OPERATIONS: f64 = 1e11;
/// The probabilities of finishing are multiplied by 2 to this whenever they are as small as its
/// inverse.
const RESCALING: i32 = 256;
/// Measured times for a place and a step up, and more for each step down.
const SECONDS_A_ROW: f64 = 4e-8;
const SECONDS_AN_ENTRY: f64 = 1.5e-9;

pub struct Excursion {
    /// The probability is this over 2^halvings, as it can be far below a double's range.
    pub probability: f64,
    pub halvings: i64,
    /// The mean number of rounds until either happens.
    pub rounds: f64,
}

/// Where a place leads: to its neighbours from the lowest, to the finish, and in how many rounds.
#[derive(Default)]
struct Row {
    onward: Vec<DoubleDouble>,
    finish: DoubleDouble,
    rounds: DoubleDouble,
}

pub fn seconds(walker: &Walker, bottom: f64) -> f64 {
    let rows = -bottom * (walker.up + 2) as f64;
    let is_covered = rows * (walker.down + 6) as f64 <= MOST_OPERATIONS;
    let a_row = SECONDS_A_ROW + SECONDS_AN_ENTRY * walker.down as f64;
    if is_covered { rows * a_row } else { f64::INFINITY }
}

/// From the floor, or the start if there is none, until a round finishes or lands at or below
/// `bottom`.
pub fn excursion(walker: &Walker, bottom: i64, context: &Context) -> Result<Excursion> {
    let start = walker.lowest().unwrap_or(walker.start);
    let (down, up) = (walker.down as usize, walker.up as usize);
    let row_of = |place: i64| {
        let onward = vec![DoubleDouble::ZERO; down + up + 1];
        let mut row = Row { onward, rounds: DoubleDouble::ONE, ..Row::default() };
        for &(step, p) in &walker.faces {
            match place + step {
                ..0 => row.onward[(step + walker.down) as usize] += p,
                _ => row.finish += p,
            }
        }
        row
    };
    // The visitor's row is listed from `down` below its place, which follows the top downwards.
    let (mut visitor, mut place) = (row_of(start), start);
    let mut rows: VecDeque<_> = (1..=walker.up).map(|depth| row_of(-depth)).collect();
    let (mut halvings, mut scale) = (0, 1.0);
    for top in (bottom + 1..0).rev() {
        rows.push_back(row_of(top - walker.up));
        let mut pivot = rows.pop_front().expect("a row has just been added");
        pivot.onward.truncate(down);
        let falling: DoubleDouble = pivot.onward.iter().copied().sum();
        let stays = DoubleDouble::ONE / (falling + pivot.finish * scale.into());
        if place > top {
            visitor.onward.rotate_right(1);
            (visitor.onward[0], place) = (DoubleDouble::ZERO, top);
        }
        let visits = usize::try_from(top - place).ok().filter(|&above| above <= up);
        let users = rows.iter_mut().zip(1..).chain(visits.map(|above| (&mut visitor, above)));
        dispatch!(crate::simd::level(), _ => pass_on(&pivot, stays, users));
        let is_small = |row: &Row| row.finish.high < 0.5f64.powi(RESCALING);
        if start == bottom && rows.iter().chain([&visitor]).all(is_small) {
            let factor = 2f64.powi(RESCALING);
            let all = rows.iter_mut().chain([&mut visitor]);
            all.for_each(|row| row.finish = row.finish * factor.into());
            (halvings, scale) = (halvings + i64::from(RESCALING), scale / factor);
        }
        context.check_every(64, -top as usize)?;
    }
    Ok(Excursion { probability: visitor.finish.high, halvings, rounds: visitor.rounds.high })
}

/// Gives the pivot's moves to each row, which lies the given number of places below it.
#[inline(always)]
fn pass_on<'a>(pivot: &Row, stays: DoubleDouble, rows: impl Iterator<Item = (&'a mut Row, usize)>) {
    for (row, below) in rows {
        let visits = std::mem::take(&mut row.onward[pivot.onward.len() + below]) * stays;
        for (entry, &p) in row.onward[below..].iter_mut().zip(&pivot.onward) {
            *entry += visits * p;
        }
        row.finish += visits * pivot.finish;
        row.rounds += visits * pivot.rounds;
    }
}
