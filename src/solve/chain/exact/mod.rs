//! A chain's equations solved in fractions. No step rounds, and no fraction is guessed.

pub mod cramer;
pub mod dixon;
mod lu;
mod modular;
pub mod shoot;
mod sweep;
mod system;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use self::system::{Output, Question, System};
use super::{Direction, Technique};
use crate::error::Result;
use crate::graph::Chain;
use crate::number::arithmetic::big_lcm;
use crate::simd::level;
use crate::solve::choose::Budget;

/// The sums of absorbing states that are wanted. An absorbing state may add to several, or to none.
pub struct Groups {
    pub count: usize,
    pub of_sink: Vec<Vec<usize>>,
}

impl Groups {
    /// Each absorbing state on its own.
    pub fn each(chain: &Chain) -> Self {
        Self {
            count: chain.absorbing,
            of_sink: (0..chain.absorbing).map(|sink| vec![sink]).collect(),
        }
    }
}

/// The mass that reaches each group, and the mean and the mean square of the length.
pub struct Flows {
    pub groups: Vec<RBig>,
    pub mean: RBig,
    pub square: Option<RBig>,
}

/// The flows from the start, unless shooting gives up. For `copies`, see [`System::new`].
pub fn flows(
    chain: &Chain,
    technique: Technique,
    groups: &Groups,
    with_square: bool,
    copies: impl Fn(usize) -> usize,
    Budget { allowance, context, .. }: Budget,
) -> Result<Option<Flows>> {
    let system = System::new(chain, Direction::Forward, &copies, context)?;
    let mut terms = vec![Vec::new(); groups.count];
    for (state, sink, weight) in chain.exits() {
        let term = (&system.weights[weight], system.cell_of[state]);
        for &group in &groups.of_sink[sink] {
            terms[group].extend(std::iter::repeat_n(term, copies(state)));
        }
    }
    let mut outputs: Vec<_> = terms.into_iter().map(Output::of).collect();
    let cells = (0..chain.len()).map(|state| (state, system.cell_of[state]));
    let rounds = match system.even_diagonal() {
        None => {
            let cells = cells.filter(|&(state, _)| chain.begins_round(state));
            Output::of(cells.map(|(_, cell)| (system.own_total(cell as usize), cell)).collect())
        }
        // The sum of all cells comes free, so only those with fewer copies are listed.
        Some(_) => {
            let most = (0..chain.len()).map(&copies).fold(1, usize::max);
            let fewer = cells
                .filter(|&(state, _)| copies(state) < most || !chain.begins_round(state))
                .map(|(_, cell)| cell);
            Output { every_cell: most.into(), groups: vec![(IBig::NEG_ONE, fewer.collect())] }
        }
    };
    outputs.push(rounds.clone());
    let rhs = vec![(system.cell_of[chain.start] as usize, UBig::ONE)];
    let question = Question { rhs, outputs, second: with_square.then_some(rounds) };
    let found = match technique {
        Technique::Shooting => shoot::solve(&system, &question, allowance, context)?,
        Technique::Lifting => Some(dixon::solve(level(), &system, &question, allowance, context)?),
        other => unreachable!("{other:?} gives no fractions"),
    };
    Ok(found.map(|mut found| {
        let (total, moments) = (system.shared_total(), found.split_off(groups.count));
        let mean = &moments[0] * total;
        // The visits that follow each visit add up to the mean of T (T + 1) / 2.
        let square = moments.get(1).map(|second| second * (total.sqr() * 2u8) - &mean);
        Flows { groups: found, mean, square }
    }))
}

/// Solves for a fraction in each state, by lifting.
pub struct PerState<'a> {
    chain: &'a Chain,
    system: System,
    budget: Budget<'a>,
}

impl<'a> PerState<'a> {
    pub fn new(chain: &'a Chain, direction: Direction, budget: Budget<'a>) -> Result<Self> {
        Ok(Self { chain, system: System::new(chain, direction, |_| 1, budget.context)?, budget })
    }

    /// Going backward, the probability of reaching one of the absorbing states that count.
    pub fn probabilities(&self, counts: impl Fn(usize) -> bool) -> Result<Vec<RBig>> {
        let mut rhs = vec![UBig::ZERO; self.chain.len()];
        for (state, _, weight) in self.chain.exits().filter(|&(_, sink, _)| counts(sink)) {
            rhs[self.system.cell_of[state] as usize] += &self.system.weights[weight];
        }
        self.solve(rhs.into_iter().enumerate().collect(), |_| UBig::ONE)
    }

    /// Going backward, the mean number of further rounds. Going forward, that of the rounds which
    /// begin in the state.
    pub fn rounds(&self) -> Result<Vec<RBig>> {
        let (system, shared) = (&self.system, self.system.shared_total());
        if system.direction == Direction::Forward {
            let start = system.cell_of[self.chain.start] as usize;
            return self.solve(vec![(start, UBig::ONE)], |cell| shared * system.own_total(cell));
        }
        let rhs = (0..system.cells).map(|cell| (cell, system.own_total(cell).clone()));
        self.solve(rhs.collect(), |_| shared.clone())
    }

    /// Going forward, the visits to each state that some mass makes.
    pub fn visits(&self, source: &[RBig]) -> Result<Vec<RBig>> {
        let (system, scale) =
            (&self.system, source.iter().map(RBig::denominator).fold(UBig::ONE, big_lcm));
        let whole = |mass: &RBig| mass.numerator().unsigned_abs() * (&scale / mass.denominator());
        let rhs = source.iter().zip(&system.cell_of).filter(|(mass, _)| !mass.is_zero());
        let rhs = rhs.map(|(mass, &cell)| (cell as usize, whole(mass))).collect();
        let visits = self.solve(rhs, |cell| system.shared_total() * system.own_total(cell))?;
        Ok(visits.into_iter().map(|visits| visits / &scale).collect())
    }

    fn solve(&self, rhs: Vec<(usize, UBig)>, factor: impl Fn(usize) -> UBig) -> Result<Vec<RBig>> {
        let output = |&cell: &u32| Output::of(vec![(&factor(cell as usize), cell)]);
        let outputs = self.system.cell_of.iter().map(output).collect();
        let question = Question { rhs, outputs, second: None };
        dixon::solve(level(), &self.system, &question, self.budget.allowance, self.budget.context)
    }
}
