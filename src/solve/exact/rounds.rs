//! The exact chance that the game ends in each round, by counting weighted paths.
//!
//! Time: the rounds, times the cells in play, times the length of the numbers.

use std::collections::VecDeque;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::bits_a_round;
use crate::error::Result;
use crate::game::{FinishLine, Game, Player};
use crate::progress::Progress;
use crate::solve::solution::Fractions;

/// Measured time for one cell in one round, and more for each of its bits.
const SECONDS_A_CELL: f64 = 5e-8;
const SECONDS_A_BIT: f64 = 2e-11;

/// The most rounds that a race can take, not counting those in which nobody collects.
pub fn of_race(game: &Game) -> f64 {
    let [a, b, m, n] = game.numbers().map(|number| number as f64);
    let least_together = if game.tosses_a_round() == 1 { a + b } else { b.min(2.0 * a) };
    let together = (m + n) / if least_together == 0.0 { b } else { least_together };
    together.min(m.min(n) / a).ceil()
}

pub fn seconds(game: &Game, rounds: f64) -> f64 {
    let cells: f64 = game.walks().iter().map(|walk| (rounds / 2.0).min(walk.period as f64)).sum();
    rounds * cells * (SECONDS_A_CELL + SECONDS_A_BIT * rounds * bits_a_round(game))
}

/// One coin's paths that have not yet won, by their number of tails.
struct Paths {
    cells: VecDeque<UBig>,
    first: u64,
    period: u64,
    lines: Vec<(Player, FinishLine)>,
    total: UBig,
}

impl Paths {
    fn toss(&mut self, [heads, tails]: [u128; 2], won: &mut [UBig; 2]) {
        let mut carried = UBig::ZERO;
        for cell in &mut self.cells {
            let moving = &*cell * tails;
            *cell *= heads;
            *cell += std::mem::replace(&mut carried, moving);
        }
        if self.cells.len() as u64 == self.period {
            self.cells[0] += carried;
        } else {
            self.cells.push_back(carried);
        }
        self.total *= heads + tails;
        for (player, line) in &mut self.lines {
            for cell in line.next_round(self.first..self.first + self.cells.len() as u64) {
                won[*player as usize] +=
                    std::mem::take(&mut self.cells[(cell - self.first) as usize]);
            }
            self.total -= &won[*player as usize];
        }
        while self.cells.pop_back_if(|cell| cell.is_zero()).is_some() {}
        while self.cells.pop_front_if(|cell| cell.is_zero()).is_some() {
            self.first += 1;
        }
    }
}

pub struct Rounds {
    coins: Vec<Paths>,
    weights: [u128; 2],
    /// The factor by which a round multiplies the denominator.
    growth: UBig,
    /// The denominator of the last round's chances.
    pub denominator: UBig,
}

impl Rounds {
    pub fn new(game: &Game) -> Self {
        let coins = game.walks().into_iter().map(|walk| Paths {
            cells: [UBig::ONE].into(),
            first: 0,
            period: walk.period,
            lines: walk.finishes.iter().map(|finish| (finish.player, finish.line())).collect(),
            total: UBig::ONE,
        });
        let growth = UBig::from(game.p().denominator()).pow(game.tosses_a_round() as usize);
        Self { coins: coins.collect(), weights: game.p().weights(), growth, denominator: UBig::ONE }
    }

    /// The numerators of the chances that Alice and Bob win in the next round.
    pub fn play(&mut self) -> [UBig; 2] {
        let mut won = [UBig::ZERO, UBig::ZERO];
        self.coins.iter_mut().for_each(|coin| coin.toss(self.weights, &mut won));
        self.denominator *= &self.growth;
        match &self.coins[..] {
            // Alice wins if Bob has not finished before this round; Bob, if she has not by its end.
            [alice, bob] => [&won[0] * (&bob.total + &won[1]), &won[1] * &alice.total],
            _ => won,
        }
    }

    fn is_over(&self) -> bool {
        self.coins.iter().any(|coin| coin.total.is_zero())
    }
}

/// Adds up the rounds of a game that is certain to be over after some number of them.
pub fn solve(game: &Game, progress: &Progress) -> Result<Fractions> {
    let mut rounds = Rounds::new(game);
    let (mut alice, mut length, mut round) = (UBig::ZERO, UBig::ZERO, 0u64);
    while !rounds.is_over() {
        let [to_alice, to_bob] = rounds.play();
        round += 1;
        length = length * &rounds.growth + (&to_alice + to_bob) * round;
        alice = alice * &rounds.growth + to_alice;
        progress.report((round as f64 / of_race(game)).powi(3))?;
    }
    let [alice, length] =
        [alice, length].map(|top| RBig::from_parts(top.into(), rounds.denominator.clone()));
    Ok(Fractions::new(alice, length))
}
