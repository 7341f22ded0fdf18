//! A chain's equations solved in floating point, with proven errors.

use super::gauss_seidel::Sweeps;
use super::gth::{self, Eliminated};
use super::lu::Lu;
use super::{Direction, Guesser, Solved, Technique, at_start, pass, roundings_a_pass};
use crate::context::Context;
use crate::error::Result;
use crate::graph::Chain;
use crate::solve::accuracy::Accuracy;
use crate::solve::choose::Budget;
use crate::solve::numeric::double_double::{DoubleDouble, LONGEST_COVERED, UNDERFLOW};
use crate::solve::numeric::residual::{self, Equations, Flows, Norm, Pass};

/// The residual that is aimed for in bounding the mean from every state. The bound is then at most
/// a third too large.
const ROUGH_RESIDUAL: f64 = 0.25;

/// The mass that reaches each absorbing state, and the moments of the length, unless the technique
/// gives up.
pub fn flows(
    chain: &Chain,
    technique: Technique,
    accuracy: &Accuracy,
    budget: Budget,
) -> Result<Option<Flows>> {
    if technique == Technique::Eliminate {
        return gth::flows(chain, accuracy.variance, budget.allowance, budget.context);
    }
    let Some(mut guessed) = Guessed::new(chain, technique, budget)? else { return Ok(None) };
    guessed.direction = Direction::Forward;
    let longest_mean = guessed.longest_mean;
    residual::flows(&mut guessed, &at_start(chain), longest_mean, accuracy, budget.context)
        .map(Some)
}

/// A chain made ready for several solves.
pub enum Solver<'a> {
    Factors(Eliminated),
    Guesses(Guessed<'a>),
}

impl<'a> Solver<'a> {
    /// The solver, unless the technique gives up.
    pub fn new(chain: &'a Chain, technique: Technique, budget: Budget) -> Result<Option<Self>> {
        if technique == Technique::Eliminate {
            return Ok(
                Eliminated::of(chain, true, budget.allowance, budget.context)?.map(Self::Factors)
            );
        }
        Ok(Guessed::new(chain, technique, budget)?.map(Self::Guesses))
    }

    /// A proven bound on the mean from any state.
    pub fn longest_mean(&self) -> f64 {
        match self {
            Self::Factors(factors) => factors.longest_mean,
            Self::Guesses(guessed) => guessed.longest_mean,
        }
    }

    /// Solves for a source that is nowhere negative, and aims to be off by at most `error`.
    pub fn solve(
        &mut self,
        direction: Direction,
        source: Vec<DoubleDouble>,
        error: f64,
        context: &Context,
    ) -> Result<Solved> {
        let (longest_mean, guessed) = match self {
            Self::Factors(factors) => return factors.solve(direction, source, context),
            Self::Guesses(guessed) => (guessed.longest_mean, guessed),
        };
        // A residual is collected at most once a round, and so moves any one value by at most the
        // longest mean times its largest entry, or for visits times their sum.
        let norm: Norm = if direction == Direction::Forward { residual::SUM } else { f64::max };
        guessed.direction = direction;
        let refined =
            residual::refine(guessed, &source, norm, |_| error / longest_mean, &context.quiet())?;
        let absolute = refined.residual * longest_mean + UNDERFLOW;
        Ok(Solved { values: refined.solution, relative: 0.0, absolute })
    }
}

/// One of a chain's two systems, with guesses for the residual to check.
pub struct Guessed<'a> {
    chain: &'a Chain,
    direction: Direction,
    guesser: Box<dyn Guesser + 'a>,
    /// A proven bound on the mean from any state.
    longest_mean: f64,
}

impl<'a> Guessed<'a> {
    /// It gives up if the means cannot be bounded.
    fn new(chain: &'a Chain, technique: Technique, budget: Budget) -> Result<Option<Self>> {
        let guesser: Box<dyn Guesser> = match technique {
            Technique::Dense => match Lu::of(chain, budget)? {
                Some(lu) => Box::new(lu),
                None => return Ok(None),
            },
            _ => Box::new(Sweeps::new(chain, budget.allowance)),
        };
        let mut guessed =
            Self { chain, direction: Direction::Backward, guesser, longest_mean: 0.0 };
        if let Some(longest_mean) = chain.longest_mean {
            return Ok(Some(Self { longest_mean, ..guessed }));
        }
        // The means solve `t = 1 + Q t`. If a guess misses each equation by at most `e`, it is the
        // reward for at least `1 - e` a round, so no mean exceeds it by more than that factor.
        let (ones, context) = (vec![DoubleDouble::ONE; chain.len()], &budget.context.quiet());
        let refined = residual::refine(&mut guessed, &ones, f64::max, |_| ROUGH_RESIDUAL, context)?;
        let largest = refined.solution.iter().map(|mean| mean.high).fold(0.0, f64::max);
        guessed.longest_mean = largest / (1.0 - refined.residual) * 1.001;
        Ok((refined.residual < 0.9 && guessed.longest_mean <= LONGEST_COVERED).then_some(guessed))
    }
}

impl Equations for Guessed<'_> {
    fn pass(&mut self, mass: &[DoubleDouble], context: &Context) -> Result<Pass> {
        pass(self.chain, self.direction, mass, context)
    }

    fn roundings(&self) -> f64 {
        roundings_a_pass(self.chain)
    }

    fn guess(&mut self, source: &[f64], reduction: f64, context: &Context) -> Result<Vec<f64>> {
        self.guesser.guess(self.direction, source, reduction, context)
    }
}
