//! The race with a coin each and `a = 0`, in which a round can change nothing.
//!
//! Count in units of `b`, and skip the rounds in which neither collects. One player alone then
//! gains with probability `alone = p / (1 + p)` each, and both with `both = (1 - p) / (1 + p)`. The
//! probabilities of visiting row `i` have the generating function
//! `(alone + both y)^i / (1 - alone y)^(i + 1)`, whose derivative gives a three-term recurrence.
//! The last row gives Alice's probability, and with the last column Wald's identity gives the mean.
//! Time: quadratic in the targets.

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::Result;
use crate::model::{CoinGame, Coins};
use crate::solve::problem::Problem;
use crate::solve::solution::Solution;

/// Measured time for one term and one bit.
const SECONDS_A_BIT: f64 = 3e-10;

/// The game, if it is of this kind and its variance is not wanted. Counting takes the cube of the
/// targets on these, and is a hundred times slower at 2,000.
fn game_of(problem: &Problem) -> Option<CoinGame> {
    let game = problem.model.coin.filter(|_| !problem.accuracy.variance)?;
    (game.a == 0 && game.coins == Coins::Independent && !game.p.is_certain()).then_some(game)
}

/// The seconds and the bytes, for a race of so many moving rounds.
pub fn cost(problem: &Problem, rounds: f64) -> Option<(f64, f64)> {
    let bits = rounds * problem.bits_a_round();
    game_of(problem).map(|_| (rounds * bits * SECONDS_A_BIT, 2.0 * bits))
}

pub fn solve(problem: &Problem, context: &Context) -> Result<Solution> {
    let game = game_of(problem).expect("the plan has checked");
    let [alice_needs, bob_needs] = [game.m, game.n].map(|target| target.div_ceil(game.b));
    let [alone, both] = game.p.weights().map(IBig::from);
    let all = &alone * 2u8 + &both;

    // The sum over j < len of weight(j) * visits(row, j), times all^(row + len - 1); and its last visits.
    let along = |row: u64, len: u64, weight: &dyn Fn(u64) -> IBig| -> Result<[IBig; 2]> {
        let (diagonal, square) = (&both * &all, &alone * &alone);
        let (mut before, mut visits, mut sum) = (IBig::ZERO, alone.pow(row as usize), IBig::ZERO);
        for j in 0..len {
            sum = sum * &all + &visits * weight(j);
            let factor = &diagonal * (row as i64 - j as i64) + &square * (row + 1 + j);
            let next = (&visits * factor + before * (&alone * &diagonal * j)) / (&alone * (j + 1));
            before = std::mem::replace(&mut visits, next);
            context.report(j as f64 / len as f64)?;
        }
        Ok([sum, before])
    };
    let [alice, corner] = along(alice_needs - 1, bob_needs, &|_| &alone + &both)?;
    // What Alice holds when Bob wins from (i, bob_needs - 1), alone or as she too gains.
    let alice_holds = |i| &alone * i + &both * if i + 1 < alice_needs { i + 1 } else { 0 };
    let [at_bobs_win, _] = along(bob_needs - 1, alice_needs, &alice_holds)?;
    let collected = at_bobs_win + &alice * alice_needs;

    let denominator = all.pow((alice_needs + bob_needs - 1) as usize);
    let probability = |paths: IBig| RBig::from_parts_signed(paths, denominator.clone());
    problem.accuracy.fractions(|index| match index {
        0 => Ok(probability(alice.clone())),
        2 => Ok(probability(&corner * &both)),
        _ => Ok(RBig::from_parts_signed(&collected * game.p.denominator(), &denominator * &both)),
    })
}
