//! A game in which every round goes the same way.

use dashu_int::UBig;

use crate::error::Result;
use crate::model::Finishers;
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

pub fn solve(problem: &Problem) -> Result<Solution> {
    let (model, players) = (problem.model, problem.model.players().len());
    let steps = problem.draws.iter().flat_map(|draw| draw.outcome(0));
    let times: Vec<_> = model
        .tracks()
        .iter()
        .zip(steps)
        .map(|(track, &step)| track.rounds_repeating(step))
        .collect();
    let rounds = times.iter().flatten().copied().min().expect("a model can end");
    let finishers = Finishers(
        (0..players).map(|player| u8::from(times[player] == Some(rounds)) << player).sum(),
    );
    problem.fractions(|index| match index.checked_sub(players) {
        Some(power @ 1..) => Ok(UBig::from(rounds).pow(power).into()),
        _ => Ok(u8::from(parts_of(model, finishers).any(|part| part == index)).into()),
    })
}
