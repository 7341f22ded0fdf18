//! A chain's equations solved in floating point, with proven errors.

use super::gauss_seidel::Sweeps;
use super::gth::{self, Eliminated};
use super::lu::Lu;
use super::{Direction, Mass, Solved, at_start, pass};
use crate::context::Context;
use crate::error::Result;
use crate::graph::Chain;
use crate::solve::accuracy::Accuracy;
use crate::solve::choose::{Budget, gave_up};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DoubleDouble, LONGEST_COVERED, UNDERFLOW};
use crate::solve::numeric::residual::{self, Equations, Flows, Norm, Pass};

/// The residual that is aimed for in bounding the mean from every state. The bound is then at most
/// a third too large.
const ROUGH_RESIDUAL: f64 = 0.25;

/// The mass that reaches each absorbing state, and the moments of the length.
pub fn flows(chain: &Chain, accuracy: &Accuracy, budget: Budget) -> Result<Flows> {
    if budget.cost.method == Method::Eliminate {
        return gth::flows(chain, accuracy.variance, budget);
    }
    let mut solver = Solver::new(chain, budget)?;
    solver.direction = Direction::Forward;
    let longest_mean = solver.longest_mean;
    residual::flows(&mut solver, &at_start(chain), longest_mean, accuracy, budget.context)
}

/// A chain made ready for several solves.
pub struct Solver<'a> {
    chain: &'a Chain,
    technique: Technique<'a>,
    /// The system at hand.
    direction: Direction,
    /// A proven bound on the mean from any state.
    pub longest_mean: f64,
    context: Context,
}

/// Elimination bounds its own error. The others only guess, and the residual checks them.
enum Technique<'a> {
    Eliminate(Eliminated),
    Dense(Lu),
    Iterate(Sweeps<'a>),
}

impl<'a> Solver<'a> {
    pub fn new(chain: &'a Chain, budget: Budget<'a>) -> Result<Self> {
        let technique = match budget.cost.method {
            Method::Eliminate => Technique::Eliminate(Eliminated::of(chain, true, budget)?),
            Method::Dense => Technique::Dense(Lu::of(chain, budget)?),
            _ => Technique::Iterate(Sweeps::new(chain, budget)),
        };
        let (direction, context) = (Direction::Backward, budget.context.quiet());
        let mut solver = Self { chain, technique, direction, longest_mean: 0.0, context };
        solver.longest_mean = match (&solver.technique, chain.longest_mean) {
            (Technique::Eliminate(factors), _) => factors.longest_mean,
            (_, Some(known)) => known,
            (_, None) => solver.bound_means()?,
        };
        Ok(solver)
    }

    /// The means solve `t = 1 + Q t`. If a guess misses each equation by at most `e`, it is the
    /// reward for at least `1 - e` a round, so no mean exceeds it by more than that factor.
    fn bound_means(&mut self) -> Result<f64> {
        let (ones, context) = (vec![DoubleDouble::ONE; self.chain.len()], self.context.clone());
        let refined = residual::refine(self, &ones, f64::max, |_| ROUGH_RESIDUAL, &context)?;
        let largest = refined.solution.iter().map(|mean| mean.high).fold(0.0, f64::max);
        let bound = largest / (1.0 - refined.residual) * 1.001;
        (refined.residual < 0.9 && bound <= LONGEST_COVERED).then_some(bound).ok_or_else(gave_up)
    }

    /// Solves for a source that is nowhere negative, and aims to be off by at most `error`.
    pub fn solve(&mut self, way: Direction, source: Mass, error: f64) -> Result<Solved> {
        let (longest_mean, context) = (self.longest_mean, self.context.clone());
        if let Technique::Eliminate(factors) = &self.technique {
            return factors.solve(way, source, &context);
        }
        // A residual is collected at most once a round, and so moves any one value by at most the
        // longest mean times its largest entry, or for visits times their sum.
        let norm: Norm = if way == Direction::Forward { residual::SUM } else { f64::max };
        self.direction = way;
        let refined = residual::refine(self, &source, norm, |_| error / longest_mean, &context)?;
        let absolute = refined.residual * longest_mean + UNDERFLOW;
        Ok(Solved { values: refined.solution, relative: 0.0, absolute })
    }
}

impl Equations for Solver<'_> {
    fn pass(&mut self, mass: &[DoubleDouble]) -> Result<Pass> {
        pass(self.chain, self.direction, mass, &self.context)
    }

    fn guess(&mut self, source: &[f64], reduction: f64) -> Result<Vec<f64>> {
        match &mut self.technique {
            Technique::Dense(lu) => self.context.check().map(|()| lu.solve(self.direction, source)),
            Technique::Iterate(sweeps) => sweeps.guess(self.direction, source, reduction),
            Technique::Eliminate(_) => unreachable!("elimination needs no check"),
        }
    }
}
