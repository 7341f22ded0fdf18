//! A game in which every round goes the same way.

use dashu_int::UBig;

use crate::context::Context;
use crate::error::Result;
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

pub fn solve(problem: &Problem, _: &Context) -> Result<Solution> {
    let (model, players) = (problem.model, problem.model.players().len());
    let steps: Vec<_> = problem.draws.iter().flat_map(|draw| draw.outcome(0)).copied().collect();
    let (rounds, finishers) = model.repeating(&steps).expect("a model can end");
    problem.accuracy.fractions(|index| match index.checked_sub(players) {
        Some(power @ 1..) => Ok(UBig::from(rounds).pow(power).into()),
        _ => Ok(u8::from(parts_of(model, finishers).any(|part| part == index)).into()),
    })
}
