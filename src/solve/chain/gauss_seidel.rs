//! Guesses from Gauss-Seidel sweeps.
//!
//! A sweep takes the states in order, and carries all mass on until a move goes backwards. If the
//! order follows the drift, a sweep is a whole lap of the game, and the laps are combined at the
//! cut where they meet. Where sweeps gain little, as with no drift, BiCGStab combines them.
//! Time: the sweeps times the moves. Memory: linear.

use std::mem::take;
use std::ops::Range;

use fearless_simd::dispatch;

use super::{Direction, batches, probabilities};
use crate::error::Result;
use crate::graph::{Chain, Successor};
use crate::solve::choose::Budget;
use crate::solve::numeric::krylov;

/// Measured times for one state and move: in a sweep, and for the search, the order and the check.
const SECONDS_A_MOVE: f64 = 1.2e-9;
const SECONDS_OF_SETUP: f64 = 5e-8;
/// BiCGStab costs about two sweeps for each of its own, so it takes over once this many plain
/// ones fail to shrink the residual tenfold.
const SWEEPS_A_DIGIT: usize = 10;
/// The vectors of BiCGStab and of the check, for each state.
const BYTES_A_STATE: f64 = 200.0;
/// A shorter run of states is swept one by one.
const SHORTEST_RUN: usize = 16;
const LONGEST_RUN: usize = 1024;
/// A cut has at most one in this many states, and gets at most this many sweeps of its own.
const STATES_A_CUT_STATE: usize = 16;
const SWEEPS_A_CUT: usize = 60;

/// The seconds and the bytes, if plain sweeps would number `sweeps`.
pub fn cost(states: f64, moves: f64, sweeps: f64) -> (f64, f64) {
    // A Krylov method needs about the root of the plain sweeps, for each of some twenty digits.
    let sweeps = sweeps.min(40.0 * sweeps.sqrt());
    let seconds = moves * SECONDS_OF_SETUP + (moves + 2.0) * sweeps * SECONDS_A_MOVE;
    (states * seconds, states * (BYTES_A_STATE + 8.0 * moves))
}

pub struct Sweeps<'a> {
    chain: &'a Chain,
    probabilities: Vec<f64>,
    /// The expected visits to each state for one arrival, counting moves that stay there.
    stays: Vec<f64>,
    runs: Vec<Range<usize>>,
    /// The states that are entered backwards, if they are few. A sweep leaves nothing elsewhere.
    cut: Vec<usize>,
    /// Its allowance is the modelled time that is left.
    budget: Budget<'a>,
}

impl<'a> Sweeps<'a> {
    pub fn new(chain: &'a Chain, budget: Budget<'a>) -> Self {
        let probabilities: Vec<_> = probabilities(chain).iter().map(|c| c.high).collect();
        let stays = |state: usize| {
            let moves = chain.moves_with(state, &probabilities);
            let leaving = moves.filter(|&(to, _)| to != Successor::Transient(state));
            1.0 / leaving.map(|(_, p)| p).sum::<f64>()
        };
        let stays = (0..chain.len()).map(stays).collect();
        let cut = chain.entered_backwards(|state| state);
        let cut = Some(cut).filter(|cut| STATES_A_CUT_STATE * cut.len() <= chain.len());
        Self {
            chain,
            stays,
            runs: runs(chain),
            cut: cut.unwrap_or_default(),
            probabilities,
            budget,
        }
    }

    /// Any answer is safe. A good one leaves the proportion `reduction` of the source as its residual.
    pub fn guess(&mut self, way: Direction, source: &[f64], reduction: f64) -> Result<Vec<f64>> {
        // As in the check. Going backwards, a sweep heaps the residual on a few states.
        let size = |residual: &[f64]| match way {
            Direction::Forward => krylov::sum_of(residual, residual, |x, _| x.abs()),
            Direction::Backward => residual.iter().fold(0.0, |most, x| x.abs().max(most)),
        };
        let (mut residual, mut solution) = (source.to_vec(), vec![0.0; source.len()]);
        let (enough, mut before) = (size(source) * reduction, size(source));
        for sweeps in 1.. {
            self.sweep(way, &mut residual, &mut solution)?;
            if sweeps == 1 && way == Direction::Forward {
                self.close_cut(&mut residual, &mut solution, enough / 2.0)?;
            }
            let left = size(&residual);
            if left <= enough || self.budget.allowance < 0.0 {
                return Ok(solution);
            }
            if sweeps == 1 && way == Direction::Backward {
                before = left;
            }
            if sweeps % SWEEPS_A_DIGIT == 0 && 10.0 * left > std::mem::replace(&mut before, left) {
                break;
            }
        }
        let (mut leftover, mut unused) = (Vec::new(), vec![0.0; source.len()]);
        let mut combined = krylov::solve(&residual, enough / before, &mut |x| {
            leftover.clone_from(x);
            self.sweep(way, &mut leftover, &mut unused)?;
            x.iter_mut().zip(&leftover).for_each(|(x, leftover)| *x -= leftover);
            Ok(self.budget.allowance > 0.0)
        })?;
        self.sweep(way, &mut combined, &mut solution)?;
        Ok(solution)
    }

    /// Adds to `solution` what one sweep makes of `residual`, and leaves there what remains.
    /// Going forward, the solution may be empty if it is not wanted.
    fn sweep(&mut self, way: Direction, residual: &mut [f64], solution: &mut [f64]) -> Result<()> {
        let Self { chain, probabilities, stays, runs, .. } = &*self;
        let moves = |state: usize| {
            chain.moves_with(state, probabilities).filter_map(|(to, &p)| Some((to.state()?, p)))
        };
        if way == Direction::Forward {
            let (mut runs, mut swept) = (runs.iter().peekable(), 0);
            for states in batches(chain) {
                while swept < states.end {
                    let state = swept;
                    if let Some(run) = runs.next_if(|run| run.start == state) {
                        dispatch!(crate::simd::level(), _ => sweep_run(run.clone(), moves(state), residual, solution));
                        swept = run.end;
                        continue;
                    }
                    swept += 1;
                    let visits = residual[state] * stays[state];
                    moves(state).for_each(|(next, p)| residual[next] += visits * p);
                    if let Some(sum) = solution.get_mut(state) {
                        *sum += visits;
                    }
                    residual[state] = 0.0;
                }
                self.budget.context.check()?;
            }
        } else {
            // The gains are 0 where they are not to count, as for the absorbing states in the last place.
            let mut gains = vec![0.0; chain.len() + 1];
            let passed = |state: usize, gains: &[f64]| -> f64 {
                let gain = |to: Successor| gains[chain.len().min(to.packed() as usize)];
                chain.moves_with(state, probabilities).map(|(to, p)| p * gain(to)).sum()
            };
            for states in batches(chain).rev() {
                for state in states.rev() {
                    gains[state] = (residual[state] + passed(state, &gains)) * stays[state];
                }
                self.budget.context.check()?;
            }
            for state in (0..chain.len()).rev() {
                solution[state] += take(&mut gains[state]);
                residual[state] = passed(state, &gains);
            }
        }
        self.budget.allowance -= (self.chain.size() + 2 * self.chain.len()) as f64 * SECONDS_A_MOVE;
        Ok(())
    }

    /// Solves for all that will ever cross the cut, on vectors that are no longer than it.
    fn close_cut(&mut self, residual: &mut [f64], solution: &mut [f64], enough: f64) -> Result<()> {
        let cut = self.cut.clone();
        let source: Vec<_> = cut.iter().map(|&state| take(&mut residual[state])).collect();
        // Takes from `mass` what a sweep from the cut brings back to it.
        let mut less_returns = |mass: &mut Vec<f64>, solution: &mut [f64]| {
            cut.iter().zip(&*mass).for_each(|(&state, &mass)| residual[state] = mass);
            self.sweep(Direction::Forward, residual, solution)?;
            cut.iter().zip(mass).for_each(|(&state, mass)| *mass -= take(&mut residual[state]));
            Ok(self.budget.allowance > 0.0)
        };
        let apply = &mut |mass: &mut _| less_returns(mass, &mut []);
        let mut crossing = krylov::solve_short(&source, enough, SWEEPS_A_CUT, apply)?;
        if crossing.iter().any(|&mass| mass != 0.0) {
            less_returns(&mut crossing, solution)?;
        }
        for ((&state, source), explained) in cut.iter().zip(source).zip(crossing) {
            residual[state] = source - explained;
        }
        Ok(())
    }
}

/// Stretches of states, as along a row of a grid, each of which moves like the one before it but to
/// the next states, and none of which moves into its own stretch.
fn runs(chain: &Chain) -> Vec<Range<usize>> {
    let follows = |state: usize| {
        let moved_on = chain.moves(state - 1).map(|(to, k)| (to.state().map(|next| next + 1), k));
        moved_on.zip(chain.moves(state)).all(|(moved_on, (to, k))| moved_on == (to.state(), k))
    };
    let (mut runs, mut first) = (Vec::new(), 0);
    while first < chain.len() {
        let distances = chain.next_states(first).map(|next| next.abs_diff(first));
        let most = chain.len().min(first + distances.fold(LONGEST_RUN, usize::min).max(1));
        let end = (first + 1..most).find(|&state| !follows(state)).unwrap_or(most);
        runs.extend(Some(first..end).filter(|run| run.len() >= SHORTEST_RUN));
        first = end;
    }
    runs
}

/// Sweeps a run on vector lanes. The moves are those of its first state.
#[inline(always)]
fn sweep_run(
    run: Range<usize>,
    moves: impl Iterator<Item = (usize, f64)>,
    residual: &mut [f64],
    solution: &mut [f64],
) {
    for (next, p) in moves {
        let ranges = [run.clone(), next..next + run.len()];
        let [from, to] = residual.get_disjoint_mut(ranges).expect("no move stays in a run");
        to.iter_mut().zip(from).for_each(|(to, from)| *to += *from * p);
    }
    if let Some(sums) = solution.get_mut(run.clone()) {
        sums.iter_mut().zip(&residual[run.clone()]).for_each(|(sum, visits)| *sum += visits);
    }
    residual[run].fill(0.0);
}
