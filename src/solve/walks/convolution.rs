//! A round of any walk in floating point: a convolution, the floor or the wrap, and the wins.
//!
//! Nothing is subtracted, so all errors are relative. Time: the cells times the faces, where a
//! long run of equal faces counts as a few.

use fearless_simd::dispatch;

use crate::context::Context;
use crate::error::Result;
use crate::model::{FinishLines, Finishers, Walk};
use crate::solve::numeric::double_double::{DoubleDouble, Real};
use crate::solve::problem::probabilities_of;

/// Adding up a run cannot use vector lanes, and costs as much as this many single faces.
pub const SHORTEST_RUN: usize = 32;
/// Products between two checks of the context: some milliseconds.
const BETWEEN_CHECKS: usize = 1 << 22;

/// `len` neighbouring offsets from `offset` on, each with the same probability.
#[derive(Clone, Copy, Debug)]
pub struct Tap<M> {
    pub offset: usize,
    pub len: usize,
    pub probability: M,
}

pub fn taps<M: Real>(walk: &Walk) -> Vec<Tap<M>> {
    let (increments, mut taps, mut first) = (&walk.increments, Vec::new(), 0);
    let probabilities = probabilities_of(increments);
    let face = |index: usize| increments.outcome(index)[0] as usize;
    let continues =
        |k: usize| face(k - 1) + 1 == face(k) && increments.weights[k - 1] == increments.weights[k];
    for end in (1..=increments.len()).filter(|&end| end == increments.len() || !continues(end)) {
        let len = if end - first < SHORTEST_RUN { 1 } else { end - first };
        let tap = |k: usize| Tap { offset: face(k), len, probability: probabilities[k].into() };
        taps.extend((first..end).step_by(len).map(tap));
        first = end;
    }
    taps
}

/// Sets `out` to the convolution. A path meets as many roundings as there are faces, and two more.
pub fn convolve<M: Real>(
    out: &mut Vec<M>,
    cells: &[M],
    taps: &[Tap<M>],
    context: &Context,
) -> Result<()> {
    let last = taps[taps.len() - 1];
    out.resize(cells.len() + last.offset + last.len - 1, M::default());
    let level = crate::simd::level();
    let rest = match *taps {
        // The first two in one pass, which for a coin is all.
        [first @ Tap { offset: 0, len: 1, .. }, second @ Tap { offset: 1, len: 1, .. }, ..] => {
            out[0] = cells[0] * first.probability;
            out[cells.len()] = cells[cells.len() - 1] * second.probability;
            out[cells.len() + 1..].fill(M::default());
            dispatch!(level, _ => set_to_both(&mut out[1..], cells, first.probability, second.probability));
            &taps[2..]
        }
        _ => {
            out.fill(M::default());
            taps
        }
    };
    for (index, taps) in rest.chunks(BETWEEN_CHECKS.div_ceil(cells.len())).enumerate() {
        if index > 0 {
            context.check()?;
        }
        dispatch!(level, _ => add_taps(out, cells, taps));
    }
    Ok(())
}

#[inline(always)]
fn set_to_both<M: Real>(out: &mut [M], cells: &[M], stays: M, moves: M) {
    for ((out, &here), &before) in out.iter_mut().zip(&cells[1..]).zip(cells) {
        *out = here * stays + before * moves;
    }
}

#[inline(always)]
fn add_tap<M: Real>(out: &mut [M], cells: &[M], probability: M) {
    for (out, &cell) in out.iter_mut().zip(cells) {
        *out = *out + cell * probability;
    }
}

/// Four taps in one pass over the cells that they all reach, which saves loads and stores.
#[inline(always)]
fn add_four<M: Real>(out: &mut [M], cells: &[M], taps: &[Tap<M>; 4]) {
    let (from, len) = (taps[3].offset, cells.len() + taps[0].offset - taps[3].offset);
    for tap in taps {
        let skipped = from - tap.offset;
        add_tap(&mut out[tap.offset..], &cells[..skipped], tap.probability);
        add_tap(&mut out[from + len..], &cells[skipped + len..], tap.probability);
    }
    let inputs = |k: usize| &cells[from - taps[k].offset..][..len];
    let ([a, b, c, d], out) = (taps.map(|tap| tap.probability), &mut out[from..][..len]);
    let (first, second, third, fourth) = (inputs(0), inputs(1), inputs(2), inputs(3));
    for i in 0..len {
        out[i] = out[i] + first[i] * a + second[i] * b + third[i] * c + fourth[i] * d;
    }
}

#[inline(always)]
fn add_taps<M: Real>(out: &mut [M], cells: &[M], mut taps: &[Tap<M>]) {
    while let Some((four, rest)) = taps.split_first_chunk::<4>()
        && four.iter().all(|tap| tap.len == 1)
        && 4 * (four[3].offset - four[0].offset) < cells.len()
    {
        add_four(out, cells, four);
        taps = rest;
    }
    for &Tap { offset, len, probability } in taps {
        let out = &mut out[offset..];
        if len == 1 {
            add_tap(out, cells, probability);
            continue;
        }
        // A stretch of `len` cells is the end of one block of that length, and the start of the
        // next.
        for (index, block) in cells.chunks(len).enumerate() {
            let (starts, ends) = out[index * len..].split_at_mut(len);
            let mut sum = M::default();
            for (place, out) in starts.iter_mut().enumerate() {
                sum = sum + block.get(place).copied().unwrap_or_default();
                *out = *out + sum * probability;
            }
            sum = M::default();
            for (out, &cell) in ends.iter_mut().zip(&block[1..]).rev() {
                sum = sum + cell;
                *out = *out + sum * probability;
            }
        }
    }
}

/// Mass on neighbouring cells of a walk.
pub struct Distribution<M> {
    pub walk: Walk,
    pub taps: Vec<Tap<M>>,
    pub cells: Vec<M>,
    /// The cell of `cells[0]`.
    pub first: u64,
    pub round: u64,
    pub lines: FinishLines,
    pub scratch: Vec<M>,
}

impl<M: Real> Distribution<M> {
    pub fn new(walk: &Walk) -> Self {
        let (cells, scratch) = (vec![DoubleDouble::ONE.into()], Vec::new());
        let (taps, lines) = (taps(walk), walk.lines());
        Self { walk: walk.clone(), taps, cells, first: 0, round: 0, lines, scratch }
    }

    /// The roundings that a path meets in a round: those of the convolution, one for the wrap,
    /// and one for each cell that the floor lifts.
    pub fn roundings(&self) -> f64 {
        let finish = &self.walk.finishes[0];
        let lifted = finish.track.floor.map_or(0, |_| -finish.base / finish.gain);
        (self.walk.increments.len() + 2 + usize::from(finish.track.modulus.is_some())) as f64
            + lifted as f64
    }

    /// Plays a round, and hands `won` the mass of each winning cell.
    pub fn play(&mut self, context: &Context, mut won: impl FnMut(Finishers, M)) -> Result<()> {
        convolve(&mut self.scratch, &self.cells, &self.taps, context)?;
        std::mem::swap(&mut self.cells, &mut self.scratch);
        self.round += 1;
        let cells = &mut self.cells;
        if let Some(period) = usize::try_from(self.walk.period).ok().filter(|&p| p < cells.len()) {
            let (kept, beyond) = cells.split_at_mut(period);
            kept.iter_mut().zip(beyond).for_each(|(cell, beyond)| *cell = *cell + *beyond);
            cells.truncate(period);
        }
        if let below @ 1.. = self.walk.floor_cell(self.round).saturating_sub(self.first) as usize {
            cells.resize(cells.len().max(below + 1), M::default());
            let lifted = cells.drain(..below).fold(M::default(), |sum, cell| sum + cell);
            (cells[0], self.first) = (cells[0] + lifted, self.first + below as u64);
        }
        let first = self.first;
        self.lines.next_round(first..first + cells.len() as u64, |cell, finishers| {
            won(finishers, std::mem::take(&mut cells[(cell - first) as usize]));
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_and_single_taps_give_the_plain_convolution() {
        let tap = |offset, len, probability| Tap { offset, len, probability };
        for taps in [
            [0, 2, 3, 7, 8, 9, 11, 12, 20].map(|k| tap(k, 1, k as f64 + 1.0)).into(),
            vec![tap(0, 1, 2.0), tap(1, 1, 3.0), tap(4, 5, 7.0)],
            vec![tap(0, 40, 1.0), tap(41, 1, 5.0), tap(50, 3, 2.0)],
        ] {
            for len in [1, 2, 5, 39, 40, 41, 97] {
                let cells: Vec<_> = (0..len).map(|i| ((i * i + 3) % 17) as f64).collect();
                let last = taps[taps.len() - 1];
                let mut expected = vec![0.0; len + last.offset + last.len - 1];
                for (tap, i) in taps.iter().flat_map(|tap| (0..len).map(move |i| (tap, i))) {
                    (0..tap.len)
                        .for_each(|k| expected[i + tap.offset + k] += cells[i] * tap.probability);
                }
                let mut out = vec![9.0; 60];
                convolve(&mut out, &cells, &taps, &Context::default()).unwrap();
                assert_eq!(out, expected);
            }
        }
    }
}
