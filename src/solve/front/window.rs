//! One coin's distribution over its number of tails, advanced round by round.

use fearless_simd::{Simd, dispatch};

use super::binomial::{Binomial, RAREST};
use super::{Leaps, cost, kernels};
use crate::game::{Bias, FinishLine, Player, Walk};
use crate::solve::double::{Double, ROUNDING};

/// Rounds between two trims of the tails.
const BETWEEN_TRIMS: u64 = 32;
/// Rounds to play plainly after a leap was found not to pay.
const BETWEEN_TRIES: u64 = 256;

/// Mass that lands on a player's winning cells in one round.
#[derive(Clone, Copy, Debug)]
pub struct Win {
    pub round: u64,
    pub player: Player,
    pub mass: f64,
}

pub struct Window {
    /// The mass in play, padded with zeros. `cells[0]` has `first` tails, modulo the period.
    pub(super) cells: Vec<f64>,
    pub(super) first: u64,
    pub(super) width: usize,
    pub(super) period: usize,
    pub(super) round: u64,
    pub(super) lines: Vec<(Player, FinishLine)>,
    pub(super) leaps: Leaps,
    pub(super) binomial: Binomial,
    pub(super) scratch: Vec<f64>,
    chances: [f64; 2],
    /// The most cells that were added up into one `Win`.
    most_terms: usize,
    /// The sum of the relative errors that any path has met.
    pub(super) drift: f64,
    /// The sum of the absolute errors, which only leaps make.
    pub noise: f64,
    /// The mass dropped from the tails.
    pub trimmed: f64,
    /// The mass in play.
    pub mass: f64,
    /// The modelled time so far.
    pub seconds: f64,
}

impl Window {
    pub fn new(walk: &Walk, p: Bias, leaps: Leaps) -> Self {
        let chances = Double::chances(p).map(|chance| chance.high);
        Self {
            cells: vec![1.0],
            first: 0,
            width: 1,
            period: walk.period.min(u32::MAX.into()) as usize,
            round: 0,
            lines: walk.finishes.iter().map(|finish| (finish.player, finish.line())).collect(),
            leaps: if chances[0].min(chances[1]) < RAREST { Leaps::Never } else { leaps },
            binomial: Binomial::new(p),
            scratch: Vec::new(),
            chances,
            most_terms: 0,
            drift: 0.0,
            noise: 0.0,
            trimmed: 0.0,
            mass: 1.0,
            seconds: 0.0,
        }
    }

    /// The relative error of every `Win` so far.
    pub fn error_of_wins(&self) -> f64 {
        self.drift + self.most_terms as f64 * ROUNDING
    }

    /// The further relative error of `mass`.
    pub fn error_of_sum(&self) -> f64 {
        (self.width / 8 + 8) as f64 * ROUNDING
    }

    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    pub fn advance(&mut self, end: u64, may_trim: f64, wins: &mut Vec<Win>) {
        dispatch!(crate::simd::level(), simd => self.advance_on(simd, end, may_trim, wins));
    }

    #[inline(always)]
    fn advance_on<S: Simd>(&mut self, simd: S, end: u64, may_trim: f64, wins: &mut Vec<Win>) {
        let mut next_try = self.round;
        while self.round < end {
            let before = self.round;
            if before >= next_try && !self.leap(simd, end - before, wins) {
                next_try = before + BETWEEN_TRIES;
            }
            if self.round == before {
                self.play(simd, BETWEEN_TRIMS.min(end - before), wins);
            }
            let share = (self.round - before) as f64 / (end - before) as f64;
            self.trim((may_trim - self.trimmed).max(0.0) * share);
        }
        self.mass = kernels::sum(simd, &self.cells);
    }

    #[inline(always)]
    fn play<S: Simd>(&mut self, simd: S, rounds: u64, wins: &mut Vec<Win>) {
        let (first, period, mut width) = (self.first, self.period, self.width);
        self.cells.resize((width + rounds as usize).min(period + 1).next_multiple_of(8), 0.0);
        let cells = self.cells.as_mut_slice();
        for round in self.round + 1..=self.round + rounds {
            kernels::toss(simd, &mut cells[..(width + 1).next_multiple_of(8)], self.chances);
            if width == period {
                cells[0] += std::mem::take(&mut cells[period]);
            } else {
                width += 1;
            }
            for (player, line) in &mut self.lines {
                let (mut mass, mut terms) = (0.0, 0);
                for cell in line.next_round(first..first + width as u64) {
                    mass += std::mem::take(&mut cells[(cell - first) as usize]);
                    terms += 1;
                }
                if mass > 0.0 {
                    self.most_terms = self.most_terms.max(terms);
                    wins.push(Win { round, player: *player, mass });
                }
            }
        }
        (self.round, self.width) = (self.round + rounds, width);
        // A path meets three roundings a round: of the chance, the product and the sum.
        self.drift += 3.0 * ROUNDING * rounds as f64;
        self.seconds += cost::of_rounds(rounds as f64, width as f64);
    }

    /// Drops up to `allowance` from the two tails.
    fn trim(&mut self, allowance: f64) {
        let mut droppable = |cells: &mut dyn Iterator<Item = &f64>| {
            let (mut dropped, mut count) = (0.0, 0);
            for &cell in cells {
                if dropped + cell > allowance / 2.0 {
                    break;
                }
                (dropped, count) = (dropped + cell, count + 1);
            }
            self.trimmed += dropped;
            count
        };
        let end = self.width - droppable(&mut self.cells[1..self.width].iter().rev());
        let start = droppable(&mut self.cells[..end - 1].iter());
        self.cells.truncate(end);
        self.cells.drain(..start);
        (self.first, self.width) = (self.first + start as u64, end - start);
        self.cells.resize(self.width.next_multiple_of(8), 0.0);
    }
}
