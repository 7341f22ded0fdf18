//! Circulant-preconditioned BiCGStab, for slow games of multiples with one walk.
//!
//! After a *lap* of rounds the positions are those of the start's round again, so the expected
//! visits to that one circle of cells fix all the others: `x = start + Lap(x)`. With no wins a lap
//! would be a convolution, which a Fourier transform inverts. That circulant inverse preconditions
//! BiCGStab to a guess, and a lap in double-doubles gives the residual that proves it.
//! Time: some tens of laps, each linear in the positions. Memory: one circle.

use std::f64::consts::TAU;
use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use super::convolution::Distribution;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Finishers, Lap, Walk};
use crate::number::arithmetic::mul_mod;
use crate::number::estimate::Estimate;
use crate::solve::choose::Budget;
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DoubleDouble, Real};
use crate::solve::numeric::krylov;
use crate::solve::numeric::residual::{self, Equations, Pass};
use crate::solve::problem::absorption::Moments;
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

/// A transform of this many cells takes about a tenth of a second, and cannot be stopped.
const MAX_PERIOD: u64 = 1_100_000;
/// Measured times for one cell and face in a round, for a round, and for one cell of a transform
/// there and back with the rest of an iteration.
const SECONDS_A_CELL: f64 = 8e-11;
const SECONDS_A_ROUND: f64 = 6e-8;
const SECONDS_A_TRANSFORM: f64 = 4e-8;
/// The laps that a solve usually takes, with the checks in double-doubles counted as ten each.
const USUAL_LAPS: f64 = 90.0;
/// The vectors of BiCGStab, the transforms and the checks, for each cell.
const BYTES_A_CELL: f64 = 400.0;

fn walk_of<'a>(problem: &'a Problem) -> Option<(&'a Walk, Lap)> {
    let [walk] = problem.walks.as_deref()? else { return None };
    let lap = walk.lap().filter(|lap| lap.period <= MAX_PERIOD && walk.copies.len() == 1)?;
    Some((walk, lap))
}

fn seconds_a_lap(walk: &Walk, Lap { rounds, period, .. }: Lap) -> f64 {
    let cells = (period + walk.span() as u64) as f64;
    rounds as f64 * (SECONDS_A_ROUND + SECONDS_A_CELL * cells * walk.increments.len() as f64)
        + SECONDS_A_TRANSFORM * cells
}

/// The seconds and the bytes, if the method suits the game.
pub fn cost(problem: &Problem) -> Option<(f64, f64)> {
    let (walk, lap) = walk_of(problem)?;
    // A lap that hardly spreads the mass is far from a convolution near each winning cell.
    let spread = (lap.rounds as f64 * Moments::of(&walk.increments, 0).variance).sqrt();
    let stiffness = 1.0 + 1.0 / spread.max(1e-9);
    Some((USUAL_LAPS * stiffness * seconds_a_lap(walk, lap), BYTES_A_CELL * lap.period as f64))
}

pub fn solve(problem: &Problem, budget: Budget) -> Result<Solution> {
    problem.firm_up_absorption(budget)?;
    let (walk, lap) = walk_of(problem).expect("the plan has checked");
    let (mut planner, len) = (FftPlanner::new(), lap.period as usize);
    let transforms = [planner.plan_fft_forward(len), planner.plan_fft_inverse(len)];
    let (plain, precise, inverse) = (Distribution::new(walk), Distribution::new(walk), Vec::new());
    let mut system = Circulant { problem, lap, plain, precise, transforms, inverse, budget };
    system.invert_free_lap()?;
    let start: Vec<_> = (0..len).map(|cell| f64::from(cell == 0).into()).collect();
    let longest = problem.absorption().longest_mean;
    let flows = residual::flows(&mut system, &start, longest, &problem.accuracy, budget.context)?;
    let parts = flows.absorbing.into_iter().map(Some).collect();
    let solution = problem.bounds(Method::Laps, parts, Estimate::certain(0.0));
    Ok(solution.with_moments(&problem.accuracy, flows.mean, flows.square))
}

struct Circulant<'a> {
    problem: &'a Problem<'a>,
    lap: Lap,
    plain: Distribution<f64>,
    precise: Distribution<DoubleDouble>,
    transforms: [Arc<dyn Fft<f64>>; 2],
    /// For each frequency, the inverse of 1 less the lap with its wins spread evenly.
    inverse: Vec<Complex64>,
    /// Its allowance is the modelled time that is left.
    budget: Budget<'a>,
}

impl<M: Real> Distribution<M> {
    /// Replaces the cells by what is left of them after a lap, and hands `won` each win with its round.
    fn lap(&mut self, context: &Context, mut won: impl FnMut(f64, Finishers, M)) -> Result<()> {
        let Lap { rounds, twist, .. } = self.walk.lap().expect("the plan has checked");
        (self.round, self.lines) = (0, self.walk.lines());
        for round in 1..=rounds {
            self.play(context, |finishers, mass| won(round as f64, finishers, mass))?;
            context.check()?;
        }
        self.cells.rotate_left(twist as usize);
        Ok(())
    }
}

impl Circulant<'_> {
    fn invert_free_lap(&mut self) -> Result<()> {
        let (Lap { rounds, twist, period }, context) = (self.lap, self.budget.context);
        self.plain.cells = vec![1.0 / period as f64; period as usize];
        let mut lost = 0.0;
        self.plain.lap(context, |_, _, mass| lost += mass)?;
        self.inverse = vec![Complex64::ZERO; period as usize];
        for tap in &self.plain.taps {
            self.inverse[tap.offset..][..tap.len].fill(tap.probability.into());
        }
        self.transforms[0].process(&mut self.inverse);
        for (frequency, entry) in (0..).zip(&mut self.inverse) {
            let turn =
                Complex64::cis(TAU * mul_mod(frequency, twist, period) as f64 / period as f64);
            let kept = entry.powu(rounds.min(u32::MAX.into()) as u32) * turn * (1.0 - lost);
            *entry = (1.0 - kept).inv() / period as f64;
        }
        context.check()
    }

    fn preconditioned(&self, cells: &[f64]) -> Vec<f64> {
        let mut spectrum: Vec<Complex64> = cells.iter().map(|&cell| cell.into()).collect();
        self.transforms[0].process(&mut spectrum);
        spectrum.iter_mut().zip(&self.inverse).for_each(|(entry, inverse)| *entry *= inverse);
        self.transforms[1].process(&mut spectrum);
        spectrum.into_iter().map(|entry| entry.re).collect()
    }
}

impl Equations for Circulant<'_> {
    fn pass(&mut self, mass: &[DoubleDouble]) -> Result<Pass> {
        let (model, first) = (self.problem.model, self.precise.walk.copies[0]);
        let mut absorbing = vec![DoubleDouble::ZERO; model.players().len() + 1];
        let (mut rounds, mut squares) = (DoubleDouble::ZERO, DoubleDouble::ZERO);
        let mut played = |length: f64, mass: DoubleDouble| {
            rounds += mass * length.into();
            squares += mass * length.into() * length.into();
        };
        self.precise.cells = mass.to_vec();
        self.precise.lap(self.budget.context, |round, finishers, mass| {
            parts_of(model, Finishers(finishers.0 << first))
                .for_each(|part| absorbing[part] += mass);
            played(round, mass);
        })?;
        let onward = std::mem::take(&mut self.precise.cells);
        let length = self.lap.rounds as f64;
        played(length, onward.iter().copied().sum());
        // Those of the rounds, and of sums with at most a term for each position.
        let roundings = (length + 1.0) * (self.precise.roundings() + self.lap.period as f64);
        Ok(Pass { onward, absorbing, rounds, squares, length, roundings })
    }

    fn guess(&mut self, source: &[f64], reduction: f64) -> Result<Vec<f64>> {
        let found = krylov::solve(source, reduction, &mut |x| {
            *x = self.preconditioned(x);
            self.plain.cells.clone_from(x);
            self.plain.lap(self.budget.context, |_, _, _| {})?;
            x.iter_mut().zip(&self.plain.cells).for_each(|(x, onward)| *x -= onward);
            self.budget.allowance -= seconds_a_lap(&self.plain.walk, self.lap);
            Ok(self.budget.allowance > 0.0)
        })?;
        Ok(self.preconditioned(&found))
    }
}
