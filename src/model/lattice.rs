//! The positions to which moves add up, and a number for each.
//!
//! In Hermite's form of the lattice of moves, the totals of the players before one fix that
//! player's total modulo a *unit*. So the totals, each divided by its unit, tell positions apart.

use dashu_base::{DivRem, RemEuclid, UnsignedAbs};
use dashu_int::IBig;

use super::{Draw, Model, Track};
use crate::number::arithmetic::gcd;

/// One player's part in the number of a position.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    lowest: i64,
    /// The distance between the totals that are possible, given those of the earlier players.
    pub unit: u64,
    /// The number of those totals.
    pub count: u64,
}

impl Axis {
    /// The place of a total in play, from 0 to `count - 1`.
    #[inline(always)]
    pub fn place(&self, chips: i64) -> u64 {
        let above = (chips - self.lowest) as u64;
        if self.unit == 1 { above } else { above / self.unit }
    }
}

impl Model {
    /// An axis for each player, unless the positions are endless.
    pub(crate) fn axes(&self) -> Option<Vec<Axis>> {
        let units =
            self.draws.iter().flat_map(|draw| units(draw, &self.tracks[draw.players.clone()]));
        let axis = |(player, unit): (usize, u64)| {
            let lowest = self.lowest[player]?;
            let totals = (self.tracks[player].highest() - lowest + 1) as u64;
            let unit = if unit == 0 { totals } else { unit };
            Some(Axis { lowest, unit, count: totals.div_ceil(unit) })
        };
        units.enumerate().map(axis).collect()
    }

    /// An upper bound on the positions from which a move is made. It is infinite if they are.
    pub(crate) fn most_positions(&self) -> f64 {
        let Some(axes) = self.axes() else { return f64::INFINITY };
        let grid: f64 = axes.iter().map(|axis| axis.count as f64).product();
        // A position is also fixed by the round, and by how often each outcome has come up.
        let counts: usize = self.draws.iter().map(|draw| draw.len() - 1).sum();
        match self.most_rounds().filter(|_| self.floor().is_none()) {
            Some(rounds) => grid.min((rounds as f64 + 1.0).powf(counts as f64 + 1.0)),
            None => grid,
        }
    }
}

/// The diagonal of Hermite's form. A 0 means that the earlier totals fix this one.
fn units(draw: &Draw, tracks: &[Track]) -> Vec<u64> {
    // Wrapping round, and being lifted to the floor, move one player alone.
    let alone = |(player, track): (usize, &Track)| match (track.modulus, track.floor) {
        (_, Some(floor)) => {
            draw.steps_of(player).map(i64::unsigned_abs).fold(track.start.abs_diff(floor), gcd)
        }
        (modulus, None) => modulus.unwrap_or(0) as u64,
    };
    let alone: Vec<u64> = draw.players.clone().zip(tracks).map(alone).collect();
    if let [unit] = alone[..] {
        return vec![draw.outcomes().map(|steps| steps[0].unsigned_abs()).fold(unit, gcd)];
    }
    let size = tracks.len();
    let row = |k: usize| (0..size).map(|j| IBig::from(if j == k { alone[k] } else { 0 })).collect();
    let mut basis: Vec<Vec<IBig>> = (0..size).map(row).collect();
    for steps in draw.outcomes() {
        let mut other: Vec<IBig> = steps.iter().map(|&step| step.into()).collect();
        for (k, row) in basis.iter_mut().enumerate() {
            // Euclid's algorithm on one coordinate carries the later ones along.
            while !other[k].is_zero() {
                let (quotient, _) = (&row[k]).div_rem(&other[k]);
                for j in k..size {
                    row[j] -= &quotient * &other[j];
                    if j > k && alone[j] != 0 {
                        row[j] = (&row[j]).rem_euclid(IBig::from(alone[j])).into();
                    }
                }
                std::mem::swap(row, &mut other);
            }
        }
    }
    (0..size).map(|k| (&basis[k][k]).unsigned_abs().try_into().unwrap_or(0)).collect()
}
