//! GTH state elimination (Grassmann, Taksar and Heyman): Gaussian elimination without subtraction,
//! in double-doubles.
//!
//! Positions are removed from the last to the first. Whoever could move to a removed position
//! inherits its moves, scaled by the sum of its outflows, which stands in for `1 - self-loop`.
//! Only the positions that border the removed part are held, as a small dense matrix. With `w`
//! of them the time is `positions * w^2`, so it suits long thin chains and any small one.
//!
//! The answers are ratios of sums of products that take one entry from each row (the Markov chain
//! tree theorem), so relative errors in the entries only add up, however extreme the coin.

use fearless_simd::dispatch;

use super::frontal::{BLOCK, Factors, FrontalMatrix, NONE, ROUNDS};
use super::{Direction, Mass, Solved, at_start, pass, probabilities, roundings_a_pass};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::graph::Chain;
use crate::number::estimate::Estimate;
use crate::solve::choose::{Budget, give_up_if};
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble, LONGEST_COVERED, UNDERFLOW};
use crate::solve::numeric::residual::{Flows, mean_square};

/// The measured time for one position, as a polynomial in the width of the border, and for a move.
const SECONDS_A_STATE: [f64; 3] = [6e-8, 1.1e-8, 8e-11];
const SECONDS_A_MOVE: f64 = 1e-8;
/// The modelled time between two checks of the context.
const BETWEEN_CHECKS: f64 = 0.002;
/// Even with a wide border, this many steps of a solve take only milliseconds.
const REMOVALS_A_CHECK: usize = 1024;
/// Past this mean from some position, a double-double could overflow.
const LONGEST: f64 = 1e280;

/// Up to this many absorbing states get a column each, and more share one.
const MOST_ABSORBING: usize = 15;

fn seconds_a_state(width: f64) -> f64 {
    SECONDS_A_STATE.iter().rfold(0.0, |sum, term| sum * width + term)
}

/// The seconds and the bytes, for a border of this width.
pub fn cost(states: f64, moves: f64, width: f64, keeps_factors: bool) -> (f64, f64) {
    let factors = if keeps_factors { 48.0 * width + 100.0 } else { 0.0 };
    let seconds = states * (seconds_a_state(width) + SECONDS_A_MOVE * moves);
    (seconds, states * (32.0 + 4.0 * moves + factors) + 32.0 * width * width)
}

/// The widest border with which this many states take no longer than `seconds`.
pub fn widest_affordable(states: f64, seconds: f64) -> usize {
    let each = seconds / states;
    ((each / SECONDS_A_STATE[2]).sqrt().min(each / SECONDS_A_STATE[1]) + BLOCK as f64) as usize
}

/// What is left when all states are removed.
pub struct Eliminated {
    /// The row of state 0: the mean, and then the probability of each absorbing state.
    last_row: Vec<DoubleDouble>,
    /// The relative error of that, and of any one entry of the factors.
    error: f64,
    /// A bound on the mean from any position.
    pub longest_mean: f64,
    factors: Option<Factors>,
}

/// The flows from the start.
pub fn flows(chain: &Chain, with_square: bool, budget: Budget) -> Result<Flows> {
    let needs_visits =
        chain.start != 0 || chain.absorbing > MOST_ABSORBING || !chain.within_rounds.is_empty();
    let (keeps_factors, context) = (with_square || needs_visits, budget.context);
    let done = Eliminated::of(chain, keeps_factors, budget)?;
    let lost = done.underflow();
    let probability =
        |mass: &DoubleDouble, error: f64| Estimate::around(mass.high, mass.high * error + lost);
    let moment =
        |sum: DoubleDouble, error: f64| Estimate::around(sum.high, sum.high * (error + 2.0 * lost));
    let mut absorbing: Vec<_> =
        done.last_row[1..].iter().map(|mass| probability(mass, done.error)).collect();
    let (mut mean, mut square) = (moment(done.last_row[ROUNDS], done.error), None);
    if keeps_factors {
        let visits = done.solve(Direction::Forward, at_start(chain), context)?;
        let error = visits.relative + roundings_a_pass(chain) * DD_ROUNDING;
        if needs_visits {
            let flows = pass(chain, Direction::Forward, &visits.values, context)?;
            absorbing = flows.absorbing.iter().map(|mass| probability(mass, error)).collect();
            mean = moment(flows.rounds, error);
        }
        if with_square {
            // The visits that follow each visit add up to the mean of T (T + 1) / 2.
            let after =
                done.solve(Direction::Forward, visits.values, context)?.values.into_iter().sum();
            square = Some(mean_square(moment(after, 2.1 * error), mean));
        }
    }
    Ok(Flows { absorbing, mean, square })
}

impl Eliminated {
    /// Removes all states. It gives up if that takes longer than the allowance or overflows.
    pub fn of(chain: &Chain, keeps_factors: bool, budget: Budget) -> Result<Self> {
        dispatch!(crate::simd::level(), _ => Self::remove_all(chain, keeps_factors, budget))
    }

    #[inline(always)]
    fn remove_all(chain: &Chain, keeps_factors: bool, budget: Budget) -> Result<Self> {
        let Budget { allowance, context, .. } = budget;
        // A row joins the border when it, or the last position that it moves to, is to be removed.
        let [mut first_joiner, mut next_joiner] = [(); 2].map(|()| vec![NONE; chain.len()]);
        for states in super::batches(chain) {
            for state in states {
                let joins_at = chain.next_states(state).fold(state, usize::max);
                next_joiner[state] = std::mem::replace(&mut first_joiner[joins_at], state as u32);
            }
            context.check()?;
        }
        let probabilities = probabilities(chain);
        let absorbing = if chain.absorbing > MOST_ABSORBING { 1 } else { chain.absorbing };
        let mut frontal = FrontalMatrix::new(chain.len(), absorbing);
        let mut factors = keeps_factors.then(Factors::default);
        // Each of a row's probabilities is rounded, and added to those of the moves with its
        // successor.
        let mut roundings = (chain.size() + 2 * chain.len()) as f64;
        let (mut seconds, mut checked, mut slowest) = (0.0, 0.0, 0.0);
        let mut reserved = Reservation::default();
        for state in (0..chain.len()).rev() {
            let mut joiner = first_joiner[state];
            while joiner != NONE {
                frontal.join(chain, joiner as usize, &probabilities);
                joiner = next_joiner[joiner as usize];
            }
            // Each row's entries meet the pivot's sum, its inverse, two products and an addition.
            let (rows, columns) = (frontal.rows.len(), frontal.pivot.len() * BLOCK);
            roundings += ((rows + 1) * (columns + 4)) as f64;
            let changed = frontal.remove(state, factors.as_mut());
            slowest += frontal.pivot_entry(ROUNDS).high;
            let [a_state, a_row, an_entry] = SECONDS_A_STATE;
            seconds += a_state + a_row * rows as f64 + an_entry * (changed * columns) as f64;
            if seconds > checked + BETWEEN_CHECKS {
                checked = seconds;
                context.report(1.0 - state as f64 / chain.len() as f64)?;
                let entries = factors.as_ref().map_or(0, Factors::entries);
                reserved.grow_to(2 * (16 * rows * columns + 24 * entries), context)?;
            }
            give_up_if(seconds > allowance || slowest.is_nan() || slowest > LONGEST)?;
        }
        let last_row = (0..=absorbing).map(|column| frontal.pivot_entry(column)).collect();
        // An answer is a ratio, so the errors of its two parts add up.
        let error = (2.0 * roundings * DD_ROUNDING).exp_m1();
        Ok(Self { last_row, error, longest_mean: slowest, factors })
    }

    /// What underflow can take from a probability, or from a mean as a proportion of it.
    fn underflow(&self) -> f64 {
        UNDERFLOW * (self.longest_mean / LONGEST_COVERED).max(1.0)
    }

    /// Solves for a source that is nowhere negative. The factors must have been kept.
    pub fn solve(&self, direction: Direction, mut x: Mass, context: &Context) -> Result<Solved> {
        let factors = self.factors.as_ref().expect("the factors were kept");
        let Factors { stays, outflows, inflows } = factors;
        let is_forward = direction == Direction::Forward;
        let (pushed, pulled) = if is_forward { (outflows, inflows) } else { (inflows, outflows) };
        let removals = || (0..stays.len()).rev().enumerate();
        for (removal, state) in removals() {
            x[state] = if is_forward { x[state] } else { x[state] * stays[removal] };
            let own = x[state];
            pushed[removal].iter().for_each(|&(other, entry)| x[other as usize] += own * entry);
            context.check_every(REMOVALS_A_CHECK, removal)?;
        }
        for (removal, state) in removals().rev() {
            let terms = pulled[removal].iter().map(|&(other, entry)| x[other as usize] * entry);
            let sum = terms.fold(x[state], |sum, term| sum + term);
            x[state] = if is_forward { sum * stays[removal] } else { sum };
            context.check_every(REMOVALS_A_CHECK, removal)?;
        }
        // A term is a product of up to three entries for each state.
        let sums = (factors.entries() + 4 * stays.len()) as f64;
        let relative = (3.0 * stays.len() as f64 * self.error + sums * DD_ROUNDING).exp_m1();
        let largest = x.iter().map(|x| x.high).fold(1.0, f64::max);
        Ok(Solved { values: x, relative, absolute: self.underflow() * largest })
    }
}
