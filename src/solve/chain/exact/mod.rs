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
use super::Direction;
use crate::error::Result;
use crate::graph::Chain;
use crate::number::arithmetic::{big_gcd, big_lcm};
use crate::simd::level;
use crate::solve::choose::Budget;
use crate::solve::numeric::residual::Flows;

/// The sums that are wanted, each as a list of absorbing states.
pub type Groups = [Vec<usize>];

/// Each absorbing state on its own.
pub fn singles(chain: &Chain) -> Vec<Vec<usize>> {
    (0..chain.absorbing).map(|sink| vec![sink]).collect()
}

/// The flows from the start into each group, and the mean square of the length if it is wanted.
pub fn flows(chain: &Chain, groups: &Groups, square: bool, budget: Budget) -> Result<Flows<RBig>> {
    let system = System::new(chain, Direction::Forward, budget.context)?;
    let mut terms = vec![Vec::new(); chain.absorbing];
    for (state, sink, weight) in chain.exits() {
        let term = (&system.weights[weight], system.cell_of[state]);
        terms[sink].extend(std::iter::repeat_n(term, chain.copies(state)));
    }
    let output =
        |sinks: &Vec<usize>| sinks.iter().flat_map(|&sink| &terms[sink]).copied().collect();
    let mut outputs: Vec<_> = groups.iter().map(output).map(Output::of).collect();
    let cells = (0..chain.len()).zip(system.cell_of.iter().copied());
    let rounds = if system.even_diagonal().is_some() {
        // The sum of all cells comes free, so only those with fewer copies are listed.
        let most = (0..chain.len()).map(|state| chain.copies(state)).fold(1, usize::max);
        let has_fewer = |state| chain.copies(state) < most || !chain.begins_round(state);
        let fewer = cells.filter_map(|(state, cell)| has_fewer(state).then_some(cell));
        Output { every_cell: most.into(), groups: vec![(IBig::NEG_ONE, fewer.collect())] }
    } else {
        let cells = cells.filter(|&(state, _)| chain.begins_round(state));
        Output::of(cells.map(|(_, cell)| (system.own_total(cell as usize), cell)).collect())
    };
    outputs.push(rounds.clone());
    let rhs = vec![(system.cell_of[chain.start] as usize, UBig::ONE)];
    let question = Question { rhs, outputs, second: square.then_some(rounds) };
    let mut absorbing = match budget.cost.detail {
        shoot::NAME => shoot::solve(&system, &question, budget)?,
        _ => dixon::solve(level(), &system, &question, budget)?,
    };
    let (total, moments) = (system.shared_total(), absorbing.split_off(groups.len()));
    let mean = &moments[0] * total;
    // The visits that follow each visit add up to the mean of T (T + 1) / 2.
    let square = moments.get(1).map(|second| second * (total.sqr() * 2u8) - &mean);
    Ok(Flows { absorbing, mean, square })
}

/// Solves one of a chain's two systems by lifting, for any source that is nowhere negative.
pub fn solver<'a>(
    chain: &Chain,
    direction: Direction,
    budget: Budget<'a>,
) -> Result<impl Fn(Vec<RBig>) -> Result<Vec<RBig>> + use<'a>> {
    let system = System::new(chain, direction, budget.context)?;
    Ok(move |source: Vec<RBig>| {
        // A row's total multiplies the solution going forward, and the source going backward.
        let total_if = |way: Direction, cell: u32| match way == direction {
            true => system.shared_total() * system.own_total(cell as usize),
            false => UBig::ONE,
        };
        let masses = system.cell_of.iter().zip(source).filter(|(_, mass)| !mass.is_zero());
        let weighted = |(&cell, mass)| (cell as usize, mass * total_if(Direction::Backward, cell));
        let rhs: Vec<(_, RBig)> = masses.map(weighted).collect();
        // The source is taken in whole numbers with no common factor.
        let scale = rhs.iter().map(|(_, mass)| mass.denominator()).fold(UBig::ONE, big_lcm);
        let whole = |mass: &RBig| mass.numerator().unsigned_abs() * (&scale / mass.denominator());
        let mut rhs: Vec<_> = rhs.iter().map(|(cell, mass)| (*cell, whole(mass))).collect();
        let common = big_gcd(rhs.iter().map(|(_, entry)| entry));
        rhs.iter_mut().for_each(|(_, entry)| *entry /= &common);
        let factor = |cell: u32| &common * total_if(Direction::Forward, cell);
        let outputs = system.cell_of.iter().map(|&cell| Output::of(vec![(&factor(cell), cell)]));
        let question = Question { rhs, outputs: outputs.collect(), second: None };
        let found = dixon::solve(level(), &system, &question, budget)?;
        Ok(if scale.is_one() { found } else { found.into_iter().map(|x| x / &scale).collect() })
    })
}
