//! One coin's distribution over its number of tails, advanced round by round.

use fearless_simd::{Simd, dispatch};

use super::binomial::{Binomial, RAREST};
use super::window::{self, Status, Stretch, Win, Window};
use super::{Style, cost, kernels};
use crate::context::Context;
use crate::error::Result;
use crate::model::{FinishLines, Walk};
use crate::solve::numeric::double_double::ROUNDING;
use crate::solve::problem::probabilities_of;

/// Rounds between two trims of the tails.
const BETWEEN_TRIMS: u64 = 32;
/// Rounds to play plainly after a k-step convolution was found not to pay.
const BETWEEN_TRIES: u64 = 256;

pub struct CoinWindow {
    /// The mass in play, padded with zeros. `cells[0]` has `first` tails, modulo the period.
    pub(super) cells: Vec<f64>,
    pub(super) first: u64,
    pub(super) width: usize,
    pub(super) period: usize,
    pub(super) round: u64,
    pub(super) lines: FinishLines,
    pub(super) style: Style,
    pub(super) binomial: Binomial,
    pub(super) scratch: Vec<f64>,
    probabilities: [f64; 2],
    /// The most cells that were added up into one `Win`.
    most_terms: usize,
    /// The sum of the relative errors that any path has met.
    pub(super) relative_error: f64,
    pub(super) status: Status,
}

impl Window for CoinWindow {
    fn advance(&mut self, to: Stretch, wins: &mut Vec<Win>, _: &Context) -> Result<Status> {
        dispatch!(crate::simd::level(), simd => self.advance_on(simd, to, wins));
        self.status.error_of_wins = self.relative_error + self.most_terms as f64 * ROUNDING;
        // Each of eight lanes adds up an eighth of the cells, and then the lanes are added.
        self.status.error_of_mass =
            self.status.error_of_wins + (self.width / 8 + 8) as f64 * ROUNDING;
        Ok(self.status)
    }

    fn cells(&self) -> (u64, Box<dyn Iterator<Item = f64> + '_>) {
        (self.first, Box::new(self.cells[..self.width].iter().copied()))
    }
}

impl CoinWindow {
    pub fn new(walk: &Walk, style: Style) -> Self {
        let precise = probabilities_of(&walk.increments);
        let probabilities = [precise[0].high, precise[1].high];
        let is_lopsided = probabilities[0].min(probabilities[1]) < RAREST;
        Self {
            cells: vec![1.0],
            first: 0,
            width: 1,
            // No window grows this wide, and one more than it still fits a word.
            period: walk.period.min(i32::MAX as u64) as usize,
            round: 0,
            lines: walk.lines(),
            style: if is_lopsided { Style::Plain } else { style },
            binomial: Binomial::new([precise[0], precise[1]]),
            scratch: Vec::new(),
            probabilities,
            most_terms: 0,
            relative_error: 0.0,
            status: Status { mass: 1.0, ..Status::default() },
        }
    }

    #[inline(always)]
    fn advance_on<S: Simd>(&mut self, simd: S, stretch: Stretch, wins: &mut Vec<Win>) {
        let (Stretch { end, may_trim }, mut next_try) = (stretch, self.round);
        while self.round < end {
            let before = self.round;
            if before >= next_try && !self.k_step(simd, end - before, wins) {
                next_try = before + BETWEEN_TRIES;
            }
            if self.round == before {
                self.play(simd, BETWEEN_TRIMS.min(end - before), wins);
            }
            let proportion = (self.round - before) as f64 / (end - before) as f64;
            let allowance = (may_trim - self.status.trimmed).max(0.0) * proportion;
            self.cells.truncate(self.width);
            let (below, dropped) = window::trim(&mut self.cells, allowance);
            self.status.trimmed += dropped;
            (self.first, self.width) = (self.first + below, self.cells.len());
            self.cells.resize(self.width.next_multiple_of(8), 0.0);
        }
        self.status.mass = kernels::sum(simd, &self.cells);
    }

    #[inline(always)]
    fn play<S: Simd>(&mut self, simd: S, rounds: u64, wins: &mut Vec<Win>) {
        let (first, period, mut width) = (self.first, self.period, self.width);
        self.cells.resize((width + rounds as usize).min(period + 1).next_multiple_of(8), 0.0);
        let cells = self.cells.as_mut_slice();
        for round in self.round + 1..=self.round + rounds {
            kernels::toss(simd, &mut cells[..(width + 1).next_multiple_of(8)], self.probabilities);
            if width == period {
                cells[0] += std::mem::take(&mut cells[period]);
            } else {
                width += 1;
            }
            let (mut terms, earlier) = (0, wins.len());
            self.lines.next_round(first..first + width as u64, |cell, finishers| {
                let mass = std::mem::take(&mut cells[(cell - first) as usize]);
                match wins[earlier..].last_mut() {
                    Some(last) if last.finishers == finishers => last.mass += mass,
                    _ if mass > 0.0 => wins.push(Win { round, finishers, mass }),
                    _ => {}
                }
                terms += 1;
            });
            self.most_terms = self.most_terms.max(terms);
        }
        (self.round, self.width) = (self.round + rounds, width);
        // A path meets three roundings a round: of the probability, the product and the sum.
        self.relative_error += 3.0 * ROUNDING * rounds as f64;
        self.status.seconds += cost::of_rounds(rounds as f64, width as f64);
    }
}
