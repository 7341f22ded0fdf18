//! The exact probability that the game ends in each round, by counting weighted paths.
//!
//! A race in which nobody falls back has at most `d` rounds in which somebody moves. If a round
//! can change nothing, with probability `c`, the probabilities of ending have a generating function
//! with the denominator `(1 - c z)^d`, so the first `d` of them fix their sum. With `c = 0` they
//! are all. If nobody can fall back, only the cells just short of the finish are kept.
//! Time: the rounds, times the cells in play, times the length of the numbers.

use std::collections::VecDeque;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::finishing_sets;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Finish, FinishLines, Finishers, Model, Walk};
use crate::solve::numeric::primes::bits_of;
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

/// Measured times for one term in one cell and round, and more for each of its bits.
const SECONDS_A_TERM: f64 = 1.2e-8;
const SECONDS_A_BIT: f64 = 5e-12;
/// Measured time to multiply two numbers, for each pair of their bits.
const SECONDS_A_SQUARE_BIT: f64 = 2e-13;
/// Terms between two checks of the context: some milliseconds, even with long numbers.
const BETWEEN_CHECKS: usize = 1 << 12;

/// The seconds and the bytes for this many rounds.
pub fn cost(walks: &[Walk], rounds: f64) -> (f64, f64) {
    let (mut a_round, mut bytes, mut all_bits, mut players) = (0.0, 0.0, 0.0, 0);
    for walk in walks {
        let (bits, span) = (rounds * bits_of(&walk.increments.total), walk.span() as f64);
        let cells = cells_near_finish(walk)
            .unwrap_or((rounds * span / 2.0 + 1.0).min(walk.most_cells()) + span);
        let (terms, sums) = differenced(walk);
        a_round += cells * (terms.len() + sums) as f64 * (SECONDS_A_TERM + SECONDS_A_BIT * bits);
        bytes += 2.0 * cells * (24.0 + bits / 8.0);
        all_bits += bits * walk.copies.len() as f64;
        players += walk.copies.len();
    }
    let products = if players > 1 { f64::from(2 << players) / players as f64 } else { 0.0 };
    (rounds * (a_round + products * SECONDS_A_SQUARE_BIT * all_bits * all_bits / 3.0), bytes)
}

/// The cells that a round costs as much as if only those near the finish are kept, where that is
/// less.
fn cells_near_finish(walk: &Walk) -> Option<f64> {
    let [Finish { track, base: base @ 0.., gain: gain @ 1.. }] = &walk.finishes[..] else {
        return None;
    };
    let (span, faces) = (walk.span() as f64, walk.increments.len() as f64);
    let cells = 3.0 * span + (span + (base / gain + 1) as f64) * (faces + 4.0) * 2.0;
    (track.modulus.is_none() && span > 0.0 && cells < walk.most_cells() / 2.0).then_some(cells)
}

/// The distribution as a few terms and a number of running sums: a run of equal weights is two
/// terms and one sum.
fn differenced(walk: &Walk) -> (Vec<(usize, IBig)>, usize) {
    let weights = walk.increments.weights.iter().map(|weight| IBig::from(weight.clone()));
    let mut terms: Vec<_> =
        walk.increments.steps_of(0).map(|offset| offset as usize).zip(weights).collect();
    for sums in 0.. {
        let mut next: Vec<(usize, IBig)> = Vec::new();
        for (offset, weight) in &terms {
            let before = next.pop_if(|last| last.0 == *offset).map_or(IBig::ZERO, |last| last.1);
            next.extend(Some((*offset, before + weight)).filter(|term| !term.1.is_zero()));
            next.push((offset + 1, -weight));
        }
        // The differences of a sum of dice are as many as its faces at first, and few later.
        let may_shrink_later = sums == 0 && terms.len() >= 8 && next.len() <= terms.len() + 1;
        if next.len() + 1 >= terms.len() && !may_shrink_later {
            return (terms, sums);
        }
        terms = next;
    }
    unreachable!("the terms cannot get fewer for ever")
}

/// One walk's weighted paths that have not yet won, by their cell.
pub struct Paths {
    walk: Walk,
    terms: Vec<(usize, IBig)>,
    sums: usize,
    cells: VecDeque<IBig>,
    first: u64,
    round: u64,
    lines: FinishLines,
    /// Whether the cells far from the finish are left out.
    is_near_finish: bool,
    pub in_play: IBig,
    /// The paths that won in the last round.
    won: Vec<(Finishers, IBig)>,
}

impl Paths {
    pub fn new(walk: &Walk) -> Self {
        let (terms, sums) = differenced(walk);
        Self {
            walk: walk.clone(),
            terms,
            sums,
            cells: [IBig::ONE].into(),
            first: 0,
            round: 0,
            lines: walk.lines(),
            is_near_finish: cells_near_finish(walk).is_some(),
            in_play: IBig::ONE,
            won: Vec::new(),
        }
    }

    pub fn play(&mut self, context: &Context) -> Result<()> {
        self.round += 1;
        self.won.clear();
        if self.cells.is_empty() {
            return Ok(());
        }
        if self.is_near_finish {
            self.follow_finish();
        }
        let (before, batch) = (self.cells.len(), BETWEEN_CHECKS.div_ceil(self.terms.len()));
        self.cells.resize(before + self.walk.span(), IBig::ZERO);
        let cells = self.cells.make_contiguous();
        // From the top down, each cell is replaced once nothing below needs it.
        for index in (0..cells.len()).rev() {
            let (below, [cell, ..]) = cells.split_at_mut(index) else { unreachable!() };
            if !self.terms[0].1.is_one() {
                *cell *= &self.terms[0].1;
            }
            for (offset, weight) in self.terms[1..].iter().take_while(|term| term.0 <= index) {
                match i8::try_from(weight) {
                    Ok(1) => *cell += &below[index - offset],
                    Ok(-1) => *cell -= &below[index - offset],
                    _ => *cell += &below[index - offset] * weight,
                }
            }
            context.check_every(batch, index + 1)?;
        }
        for index in (0..self.sums).flat_map(|_| 1..before + self.walk.span()) {
            let (below, [cell, ..]) = cells.split_at_mut(index) else { unreachable!() };
            *cell += &below[index - 1];
        }
        if self.is_near_finish && self.first > 0 {
            // These lack the paths from the cells that were left out.
            self.cells.drain(..self.walk.span());
            self.first += self.walk.span() as u64;
        }
        while self.cells.len() as u64 > self.walk.period {
            let beyond = self.cells.pop_back().expect("the cells outnumber the period");
            let index = self.cells.len() - self.walk.period as usize;
            self.cells[index] += beyond;
        }
        while self.first < self.walk.floor_cell(self.round) {
            let below = self.cells.pop_front().unwrap_or_default();
            self.cells.resize(self.cells.len().max(1), IBig::ZERO);
            (self.cells[0], self.first) = (below + &self.cells[0], self.first + 1);
        }
        let window = self.first..self.first + self.cells.len() as u64;
        self.lines.next_round(window, |cell, finishers| {
            let paths = std::mem::take(&mut self.cells[(cell - self.first) as usize]);
            match self.won.iter_mut().find(|won| won.0 == finishers) {
                Some(won) => won.1 += paths,
                None => self.won.push((finishers, paths)),
            }
        });
        self.in_play *= &self.walk.increments.total;
        self.won.iter().for_each(|(_, paths)| self.in_play -= paths);
        if self.is_near_finish {
            self.cells.truncate((self.end_of_play() - self.first) as usize);
            return context.check();
        }
        while self.cells.back().is_some_and(IBig::is_zero) {
            self.cells.pop_back();
        }
        let empty = self.cells.iter().take_while(|cell| cell.is_zero()).count();
        self.cells.drain(..empty);
        self.first += empty as u64;
        context.check()
    }

    /// The first cell that has finished in this round, or that no path has reached.
    fn end_of_play(&self) -> u64 {
        let Finish { track, base, gain } = &self.walk.finishes[0];
        let missing = track.highest() + 1 - track.start - self.round as i64 * base;
        (missing.max(0) as u64).div_ceil(*gain as u64).min(self.round * self.walk.span() as u64 + 1)
    }

    /// Keeps just the cells that this round needs. No path to them has passed the finish, so they
    /// are terms of the distribution's power L^t, and L (L^t)' = t L' L^t gives each from those
    /// above it.
    fn follow_finish(&mut self) {
        let (span, rounds, die) =
            (self.walk.span() as i64, self.round as i64 - 1, &self.walk.increments);
        let wanted = self.end_of_play().saturating_sub(2 * span as u64);
        self.cells.drain(..wanted.saturating_sub(self.first) as usize);
        for cell in (wanted as i64..self.first as i64).rev() {
            let term = |(step, weight): (i64, &UBig)| {
                let above = self.cells.get(usize::try_from(span - step - 1).ok()?)?;
                Some(above * (IBig::from(cell + span - (rounds + 1) * step) * weight))
            };
            let sum: IBig = die.steps_of(0).zip(&*die.weights).filter_map(term).sum();
            let divisor = IBig::from(rounds * span - cell) * &die.weights[die.len() - 1];
            self.cells.push_front(sum / divisor);
        }
        self.first = wanted;
    }
}

/// All walks of a game, round by round.
pub struct Rounds {
    model: Model,
    paths: Vec<Paths>,
    /// The factor by which a round multiplies the denominator.
    pub growth: UBig,
}

impl Rounds {
    pub fn new(model: &Model, walks: &[Walk]) -> Self {
        let growth =
            walks.iter().map(|walk| walk.increments.total.pow(walk.copies.len())).product();
        Self { model: model.clone(), paths: walks.iter().map(Paths::new).collect(), growth }
    }

    /// The numerators of the probability of each part in the next round, and then of any ending.
    pub fn play(&mut self, context: &Context) -> Result<Vec<IBig>> {
        self.paths.iter_mut().try_for_each(|paths| paths.play(context))?;
        let mut sets = Vec::new();
        match &mut self.paths[..] {
            [only] if only.walk.copies == [0] => sets.append(&mut only.won),
            all if all.iter().any(|paths| !paths.won.is_empty()) => {
                let players = all.iter().flat_map(|Paths { walk, won, in_play, .. }| {
                    let won = won.first().map(|(_, paths)| paths);
                    walk.copies.iter().map(move |&player| (player, won, in_play))
                });
                finishing_sets(&mut sets, players, |x, y| x * y);
                sets.swap_remove(0);
            }
            _ => {}
        }
        let any = self.model.players().len() + 1;
        let mut parts = vec![IBig::ZERO; any + 1];
        for (finishers, paths) in sets {
            parts_of(&self.model, finishers).chain([any]).for_each(|part| parts[part] += &paths);
        }
        Ok(parts)
    }
}

/// Adds up the rounds of a race that has a bound on the rounds in which somebody moves.
pub fn solve(problem: &Problem, context: &Context) -> Result<Solution> {
    let (model, walks) = (problem.model, problem.walks.as_deref().expect("the plan has checked"));
    let mut rounds = Rounds::new(model, walks);
    let stays = |walk: &Walk| walk.finishes.iter().all(|finish| finish.base == 0);
    let weights = walks.iter().map(|walk| walk.increments.weights[0].pow(walk.copies.len()));
    let standstill =
        -IBig::from(if walks.iter().all(stays) { weights.product() } else { UBig::ZERO });
    // Weighing by the round, and by its square, each raises the denominator's power by one.
    let order = model.moving_rounds().expect("the plan has checked") as u64 + 2;

    let players = model.players().len();
    let mut so_far = vec![IBig::ZERO; players + 3];
    let (mut sums, mut binomial, mut played) = (so_far.clone(), UBig::ONE, 0);
    while played < order && rounds.paths.iter().all(|paths| !paths.in_play.is_zero()) {
        played += 1;
        let mut terms = rounds.play(context)?;
        terms[players + 1] *= played;
        terms.push(&terms[players + 1] * if problem.accuracy.variance { played } else { 0 });
        for (so_far, term) in so_far.iter_mut().zip(terms) {
            *so_far *= &rounds.growth;
            *so_far += term;
        }
        if !standstill.is_zero() {
            binomial = binomial * (order + 1 - played) / played;
            sums.iter_mut()
                .zip(&so_far)
                .for_each(|(sum, so_far)| *sum = &*sum * &standstill + so_far * &binomial);
        }
        context.report((played as f64 / order as f64).powi(3))?;
    }
    let denominator = (&standstill + rounds.growth).pow(played as usize);
    let sums = if standstill.is_zero() { so_far } else { sums };
    let fraction = |index: usize| RBig::from_parts_signed(sums[index].clone(), denominator.clone());
    problem.accuracy.fractions(|index| context.check().map(|()| fraction(index)))
}
