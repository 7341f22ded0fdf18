//! The k-step convolution: many rounds at once, for a wide distribution that meets few winning
//! cells.
//!
//! Without wins, `K` rounds are a convolution with a binomial row, whose width grows only as the
//! root of `K`. Each winning cell on the way is a hit:
//!
//! ```text
//! for each hit, in order of time:
//!     its mass = what would arrive if nobody won - what earlier hits would have sent there
//! the new window = the convolution - each hit's mass, spread over the remaining rounds
//! ```
//!
//! # The error
//!
//! Let the row have R entries, let there be h hits, and let u be the unit roundoff.
//!
//! - A row's entry is a product of three factors that were computed in double-doubles, so it is
//!   within 6u. Every sum here therefore has a relative error of at most γ = (R + h + folds + 14) u
//!   in the sizes of its terms, where `folds` counts the wraps round the period.
//! - The part of the error that is in proportion to the new distribution adds γ to the relative
//!   error. The step is taken only if γ ≤ 3Ku, so it never errs by more than plain rounds would.
//! - If a hit's mass is off by δ, then δ too much has won, and -δ plays on from that cell. By
//!   linearity that moves the result by at most 2|δ|. With the subtractions, the absolute error
//!   grows by 2γ times the sizes of all the terms that concern hits.
//! - Rows are trimmed where Hoeffding's or Bernstein's inequality leaves under ε = 1e-22. Per
//!   round, at most ε of the mass is missed in each of the dot products, the corrections and the
//!   cells outside the rows, and each counts twice. With the last convolution and spread, the
//!   absolute error grows by under 8Kε times the mass.
//! - Negative cells are set to 0, which moves them towards the truth.

use fearless_simd::Simd;

use super::binomial::{ENTRY_ROUNDINGS, TRIMMED};
use super::coin::CoinWindow;
use super::window::Win;
use super::{Style, cost, kernels};
use crate::model::Finishers;
use crate::solve::numeric::double_double::ROUNDING;

/// A winning cell. Its round and its cell count from the k-step convolution's start and the
/// window's.
struct Hit {
    round: usize,
    cell: usize,
    finishers: Finishers,
    mass: f64,
}

impl CoinWindow {
    /// Convolves up to `most` rounds at once, unless playing them plainly is cheaper.
    #[inline(always)]
    pub(super) fn k_step<S: Simd>(&mut self, simd: S, most: u64, wins: &mut Vec<Win>) -> bool {
        let forced = self.style == Style::AlwaysKSteps;
        if self.style == Style::Plain || self.width < cost::NARROWEST_FOR_K_STEP && !forced {
            return false;
        }
        let (rounds, mut hits) = self.look_ahead(most.min(cost::LONGEST_K_STEP) as usize);
        let (row, width) = (self.binomial.known(rounds), self.width as f64);
        let folds = row.len as usize / self.period + 1;
        // A sum has a term for each entry of the row, each hit and each fold. The 8 is for the
        // products with the row's scale and the lanes' final sum.
        let roundings = row.len as usize + hits.len() + folds + ENTRY_ROUNDINGS + 8;
        let seconds = cost::of_k_step(rounds as f64, width, row.len.into(), hits.len() as f64);
        let pays = seconds < cost::of_rounds(rounds as f64, width) && roundings <= 3 * rounds;
        if rounds == 0 || !pays && !forced {
            return false;
        }

        let handled = self.weigh(simd, &mut hits);
        self.propagate(simd, rounds, &hits);
        let error = roundings as f64 * ROUNDING;
        // The mass is from the last stretch, and doubling it covers its own error.
        let mass = 2.0 * self.status.mass;
        self.relative_error += error;
        // The factors 2 and 8 are derived at the head of this file.
        self.status.absolute_error += 2.0 * error * handled + 8.0 * TRIMMED * rounds as f64 * mass;
        self.status.seconds += seconds;
        for Hit { round, finishers, mass, .. } in hits {
            wins.push(Win { round: self.round + round as u64, finishers, mass });
        }
        self.lines.skip(rounds as u64);
        self.round += rounds as u64;
        true
    }

    /// The length of the k-step convolution, and the winning cells that forward propagation can
    /// reach within it.
    #[inline(always)]
    fn look_ahead(&mut self, most: usize) -> (usize, Vec<Hit>) {
        let (mut lines, mut hits) = (self.lines, Vec::new());
        let forced = self.style == Style::AlwaysKSteps;
        let width = if forced { self.width.max(1 << 12) } else { self.width } as f64;
        for round in 1..=most {
            let (row, before) = (self.binomial.row(round), hits.len());
            let start = self.first + u64::from(row.first);
            let reached = start..start + self.width as u64 + u64::from(row.len) - 1;
            lines.next_round(reached, |cell, finishers| {
                hits.push(Hit { round, cell: (cell - self.first) as usize, finishers, mass: 0.0 });
            });
            if hits.len() > before && cost::k_step_is_full(width, row.len.into(), hits.len() as f64)
            {
                hits.truncate(before);
                return (round - 1, hits);
            }
        }
        (most, hits)
    }

    /// Finds each hit's mass. Returns the size of all the terms involved, which bounds the error.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, hits: &mut [Hit]) -> f64 {
        self.scratch.clear();
        self.scratch.extend(self.cells[..self.width].iter().rev());
        let reversed = &self.scratch;
        let mut handled = 0.0;
        for index in 0..hits.len() {
            let Hit { round, cell, .. } = hits[index];
            let row = self.binomial.known(round);
            let [tails, heads] = self.binomial.factors(row);
            // Entry k of the row carries mass from the cell `farthest - k`.
            let farthest = cell - row.first as usize;
            let taps = (farthest + 1).saturating_sub(self.width)..tails.len().min(farthest + 1);
            let sources = &reversed[self.width - 1 + taps.start - farthest..][..taps.len()];
            let arriving =
                row.scale * kernels::dot(simd, sources, &tails[taps.clone()], &heads[taps]);

            let (mut taken, mut size) = (0.0, 0.0);
            for earlier in &hits[..index] {
                let row = self.binomial.known(round - earlier.round);
                let offset = cell.wrapping_sub(earlier.cell + row.first as usize);
                if offset < row.len as usize {
                    let sent = earlier.mass * self.binomial.entry(row, offset);
                    (taken, size) = (taken + sent, size + sent.abs());
                }
            }
            hits[index].mass = arriving - taken;
            handled += arriving + size + hits[index].mass.abs();
        }
        handled
    }

    /// Replaces the cells by those of `rounds` later.
    #[inline(always)]
    fn propagate<S: Simd>(&mut self, simd: S, rounds: usize, hits: &[Hit]) {
        self.cells.truncate(self.width);
        let whole = self.binomial.known(rounds);
        let entries: Vec<_> =
            (0..whole.len as usize).map(|k| self.binomial.entry(whole, k)).collect();
        let cells = &mut self.cells;
        kernels::convolve(simd, cells, &entries, &mut self.scratch);
        for hit in hits {
            let row = self.binomial.known(rounds - hit.round);
            let [tails, heads] = self.binomial.factors(row);
            let start = hit.cell + row.first as usize;
            let outside = (whole.first as usize).saturating_sub(start).min(tails.len());
            let start = start.saturating_sub(whole.first as usize).min(cells.len());
            let factor = hit.mass * row.scale;
            kernels::subtract(&mut cells[start..], factor, &tails[outside..], &heads[outside..]);
        }
        cells.iter_mut().for_each(|cell| *cell = cell.max(0.0));
        for beyond in (self.period..cells.len()).rev() {
            cells[beyond - self.period] += cells[beyond];
        }
        cells.truncate(self.period);
        (self.first, self.width) = (self.first + u64::from(whole.first), cells.len());
    }
}
