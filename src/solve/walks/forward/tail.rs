//! What may yet become of the mass in play, where games are endless and it never dies away.
//!
//! A player who drifts down finishes from `d` below the target with a probability of at most
//! `exp(-rate * d)`, for any rate at which `exp(rate * chips)` is not expected to grow. This is
//! Lundberg's inequality.
//!
//! What no player can still finish from is a lower bound on `never`. A player with no drift is
//! still playing after t rounds with a probability of order 1/√t. So the mean is infinite unless
//! some player drifts up, or three or more have no drift.

use dashu_ratio::RBig;

use super::joint::{JointDistribution, Marginal};
use crate::model::{Finish, Model, Walk};
use crate::solve::problem::faces_of;
use crate::solve::walks::{all_but_largest, downward_rate};

/// Proportions of the mass in play.
#[derive(Clone, Debug)]
pub struct TailBounds {
    /// The most that each player can win, and then that can end in a tie.
    pub parts: Vec<f64>,
    /// The least and the most that can play on for ever.
    pub never: [f64; 2],
}

impl TailBounds {
    /// Anything can happen.
    pub fn open(model: &Model) -> Self {
        let never = [0.0, f64::from(model.may_never_end())];
        Self { parts: vec![1.0; model.players().len() + 1], never }
    }

    /// `rates` has the [`rate`] of each walk.
    pub fn of(model: &Model, walks: &[Walk], rates: &[f64], joint: &JointDistribution) -> Self {
        // It covers the rounding of the cells and of these sums, and the error of `exp`.
        let margin = 1.001 * (1.0 + joint.status.error_of_mass).powi(2);
        let mut parts = vec![0.0; model.players().len()];
        for ((walk, marginal), &rate) in walks.iter().zip(&joint.marginals).zip(rates) {
            let finishing = (may_finish(walk, marginal, rate, joint.round) * margin).min(1.0);
            walk.copies.iter().for_each(|&player| parts[player] = finishing);
        }
        let most = f64::from(model.may_never_end());
        let least = (1.0 - parts.iter().sum::<f64>() * margin).max(0.0) * most;
        parts.push((all_but_largest(&parts) * margin).min(1.0));
        Self { parts, never: [least, most] }
    }

    /// The widest that a probability stays, given that they add up to 1.
    pub fn width(&self) -> f64 {
        let (tie, wins) = self.parts.split_last().expect("the tie is a part");
        let widths = [wins, &[self.never[1] - self.never[0]]].concat();
        widths.iter().copied().fold(0.0, f64::max).min(all_but_largest(&widths)).max(*tie)
    }
}

/// The largest rate that is proven to serve, or 0 for a player who does not drift down.
pub fn rate(model: &Model, player: usize) -> f64 {
    let draw = model.draw_of(player);
    if draw.drift(player) < RBig::ZERO { downward_rate(&faces_of(draw, player)) } else { 0.0 }
}

/// The proportion of a window's mass that can ever finish.
fn may_finish(walk: &Walk, marginal: &Marginal, rate: f64, round: u64) -> f64 {
    let (Finish { track, base, gain }, (first, cells)) =
        (&walk.finishes[0], marginal.window.cells());
    let missing =
        |cell: u64| track.highest() + 1 - (track.start + round as i64 * base + cell as i64 * gain);
    let terms =
        cells.zip(first..).map(|(mass, cell)| mass * (-rate * missing(cell).max(0) as f64).exp());
    if rate == 0.0 { 1.0 } else { terms.sum::<f64>() / marginal.status.mass }
}
