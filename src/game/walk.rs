//! The rules seen one coin at a time.
//!
//! After `t` rounds, `j` of them tails, a player holds `(t - j) * on_heads + j * on_tails` chips.
//! So each coin is a walk on the cells `j`, and a player's wins in a round are a range of cells
//! with a stride. A shared coin is one walk with two finishes; independent coins are two walks.

use std::ops::Range;

use super::{Coins, Game, Goal, Player};
use crate::arithmetic::{gcd, inverse_mod, lcm, mul_mod};

/// What one player needs from a coin.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub player: Player,
    pub goal: Goal,
    pub target: u64,
    pub on_heads: u64,
    pub on_tails: u64,
}

/// One coin and the finishes that it drives, Alice's first.
#[derive(Clone, Debug)]
pub struct Walk {
    pub finishes: Vec<Finish>,
    /// Cells this far apart are the same position.
    pub period: u64,
}

impl Game {
    pub(crate) fn walks(&self) -> Vec<Walk> {
        let Self { a, b, m, n, goal, .. } = *self;
        let alice = Finish { player: Player::Alice, goal, target: m, on_heads: a, on_tails: b };
        let bob = Finish { player: Player::Bob, target: n, ..alice };
        let walk = |finishes: Vec<Finish>| {
            let period = match goal {
                Goal::Multiple => finishes.iter().map(Finish::stride).fold(1, lcm),
                Goal::AtLeast => u64::MAX,
            };
            Walk { finishes, period }
        };
        match self.coins {
            Coins::Shared => vec![walk(vec![alice, Finish { on_heads: b, on_tails: a, ..bob }])],
            Coins::Independent => vec![walk(vec![alice]), walk(vec![bob])],
        }
    }
}

impl Finish {
    /// The distance between a round's winning cells, for a goal of multiples.
    fn stride(&self) -> u64 {
        self.target / gcd(self.target, self.on_heads.abs_diff(self.on_tails))
    }

    /// The winning cells, ready to be read from round 1 on.
    pub fn line(&self) -> FinishLine {
        let Self { target, on_heads, on_tails, .. } = *self;
        let gain = on_tails as i64 - on_heads as i64;
        if self.goal == Goal::AtLeast {
            return FinishLine::Threshold {
                missing: target as i64,
                on_heads: on_heads as i64,
                gain,
            };
        }
        // t * on_heads + j * gain = 0 modulo the target is solvable in every `every`-th round.
        let stride = self.stride();
        let common = target / stride;
        let every = common / gcd(common, on_heads);
        let reduced_gain = (-gain / common as i64).rem_euclid(stride as i64) as u64;
        let inverse = inverse_mod(reduced_gain, stride).expect("the common factor is divided out");
        let shift = mul_mod(every * on_heads / common, inverse, stride);
        FinishLine::Multiples { every, wait: every, shift, stride, cell: 0 }
    }
}

/// A cursor over the rounds that tells the winning cells of each.
#[derive(Clone, Copy, Debug)]
pub enum FinishLine {
    /// In every `every`-th round the cells `cell` modulo `stride` win, and `cell` moves by `shift`.
    Multiples { every: u64, wait: u64, shift: u64, stride: u64, cell: u64 },
    /// The cells with `j * gain >= missing` win, and `missing` falls by `on_heads` a round.
    Threshold { missing: i64, on_heads: i64, gain: i64 },
}

impl FinishLine {
    /// Moves on one round, and gives its winning cells within `window`.
    ///
    /// It needs no division while the window moves by less than a stride between calls.
    #[inline(always)]
    pub fn next_round(&mut self, window: Range<u64>) -> impl Iterator<Item = u64> + use<> {
        let (cells, stride) = match self {
            Self::Multiples { every, wait, shift, stride, cell } => {
                *wait -= 1;
                if *wait > 0 {
                    return strided(0..0, 1);
                }
                *wait = *every;
                let moved = (*cell + *shift).wrapping_sub(window.start);
                let mut offset = moved.min(moved.wrapping_sub(*stride));
                if offset >= *stride {
                    offset = (moved as i64).rem_euclid(*stride as i64) as u64;
                }
                *cell = window.start + offset;
                (*cell..window.end, *stride)
            }
            Self::Threshold { missing, on_heads, gain } => {
                *missing -= *on_heads;
                // The threshold lies at `missing / gain`; rounding is towards the winning side.
                let rounded = -(-*missing).div_euclid(gain.abs());
                if *gain > 0 {
                    (window.start.max(rounded.max(0) as u64)..window.end, 1)
                } else {
                    (window.start..window.end.min((1 - rounded).max(0) as u64), 1)
                }
            }
        };
        strided(cells, stride)
    }

    /// Moves on without looking.
    pub fn skip(&mut self, rounds: u64) {
        match self {
            Self::Multiples { every, wait, shift, stride, cell } => {
                let since_last = *every - *wait + rounds;
                *wait = *every - since_last % *every;
                *cell += mul_mod(since_last / *every, *shift, *stride);
            }
            Self::Threshold { missing, on_heads, .. } => *missing -= rounds as i64 * *on_heads,
        }
    }
}

/// `step_by` without the division that it makes on every call.
#[inline(always)]
fn strided(mut cells: Range<u64>, stride: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let cell = cells.start;
        cells.start += stride;
        (cell < cells.end).then_some(cell)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::small_games;

    #[test]
    fn lines_give_the_cells_that_meet_the_goal() {
        let walks = small_games(10, &["1/2"]).flat_map(|game| game.walks());
        for finish in walks.flat_map(|walk| walk.finishes) {
            let mut line = finish.line();
            for round in (1..20).chain(31..50) {
                line.skip(if round == 31 { 11 } else { 0 });
                let window = round * 7 % (round + 1)..round + 1;
                let wins = window.clone().filter(|j| {
                    let chips = (round - j) * finish.on_heads + j * finish.on_tails;
                    match finish.goal {
                        Goal::Multiple => chips % finish.target == 0,
                        Goal::AtLeast => chips >= finish.target,
                    }
                });
                assert!(line.next_round(window).eq(wins), "{finish:?} in round {round}");
            }
        }
    }
}
