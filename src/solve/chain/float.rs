//! A chain's equations solved in floating point, with proven errors.

use super::eliminate::{self, Eliminated};
use super::{Direction, Guesser, Solved, Technique, at_start, pass, roundings_a_pass};
use crate::context::Context;
use crate::error::Result;
use crate::graph::Chain;
use crate::solve::aim::Aim;
use crate::solve::choose::Turn;
use crate::solve::numeric::pair::{LONGEST_COVERED, Pair, UNDERFLOW};
use crate::solve::numeric::residual::{self, Equations, Flows, Norm, Pass};

/// The residual that is aimed for in bounding the mean from every state. The bound is then at most
/// a third too large.
const ROUGH_RESIDUAL: f64 = 0.25;

/// The mass that reaches each ending, and the moments of the length, unless the technique gives up.
pub fn flows(chain: &Chain, technique: Technique, aim: &Aim, turn: Turn) -> Result<Option<Flows>> {
    if technique == Technique::Eliminate {
        return eliminate::flows(chain, aim.variance, turn.allowance, turn.context);
    }
    let Some((mut guessed, longest_mean)) = Guessed::new(chain, technique, turn)? else {
        return Ok(None);
    };
    guessed.direction = Direction::Forward;
    residual::flows(&mut guessed, &at_start(chain), longest_mean, aim, turn.context).map(Some)
}

/// A chain made ready for several solves.
pub struct Solver<'a>(Ready<'a>);

enum Ready<'a> {
    Factors(Eliminated),
    Guesses(Guessed<'a>, f64),
}

impl<'a> Solver<'a> {
    /// The solver, unless the technique gives up.
    pub fn new(chain: &'a Chain, technique: Technique, turn: Turn) -> Result<Option<Self>> {
        let ready = match technique {
            Technique::Eliminate => {
                Eliminated::of(chain, true, turn.allowance, turn.context)?.map(Ready::Factors)
            }
            _ => Guessed::new(chain, technique, turn)?
                .map(|(guessed, mean)| Ready::Guesses(guessed, mean)),
        };
        Ok(ready.map(Self))
    }

    /// Solves for a source that is nowhere negative, and aims to be off by at most `error`.
    pub fn solve(
        &mut self,
        direction: Direction,
        source: Vec<Pair>,
        error: f64,
        context: &Context,
    ) -> Result<Solved> {
        let (guessed, longest_mean) = match &mut self.0 {
            Ready::Factors(factors) => return factors.solve(direction, source, context),
            Ready::Guesses(guessed, longest_mean) => (guessed, *longest_mean),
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
struct Guessed<'a> {
    chain: &'a Chain,
    direction: Direction,
    guesser: Box<dyn Guesser + 'a>,
}

impl<'a> Guessed<'a> {
    /// It comes with a proven bound on the mean from any state, if one can be had.
    fn new(chain: &'a Chain, technique: Technique, turn: Turn) -> Result<Option<(Self, f64)>> {
        let guesser = technique.guesser().expect("only elimination makes no guess")(chain, turn);
        let mut guessed = Self { chain, direction: Direction::Backward, guesser };
        let longest_mean = chain
            .longest_mean
            .map_or_else(|| guessed.longest_mean(turn.context), |known| Ok(Some(known)))?;
        Ok(longest_mean.map(|mean| (guessed, mean)))
    }

    /// The means solve `t = 1 + Q t`. If a guess misses each equation by at most `e`, it is the
    /// reward for at least `1 - e` a round, so no mean exceeds it by more than that factor.
    fn longest_mean(&mut self, context: &Context) -> Result<Option<f64>> {
        let ones = vec![Pair::ONE; self.chain.len()];
        let refined =
            residual::refine(self, &ones, f64::max, |_| ROUGH_RESIDUAL, &context.quiet())?;
        let largest = refined.solution.iter().map(|mean| mean.high).fold(0.0, f64::max);
        let bound = largest / (1.0 - refined.residual) * 1.001;
        Ok((refined.residual < 0.9 && bound <= LONGEST_COVERED).then_some(bound))
    }
}

impl Equations for Guessed<'_> {
    fn pass(&mut self, mass: &[Pair], context: &Context) -> Result<Pass> {
        pass(self.chain, self.direction, mass, context)
    }

    fn roundings(&self) -> f64 {
        roundings_a_pass(self.chain)
    }

    fn rounds_a_pass(&self) -> f64 {
        1.0
    }

    fn guess(&mut self, source: &[f64], reduction: f64, context: &Context) -> Result<Vec<f64>> {
        self.guesser.guess(self.direction, source, reduction, context)
    }
}
