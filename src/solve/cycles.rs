//! Large games with a very lopsided coin, solved one rare toss at a time.
//!
//! Between two rare tosses play runs round a cycle of the common move, perhaps for 1/p rounds.
//! The expected visits to the cycle after `k` rare tosses follow, without subtraction, from
//! `visits_k(i) = rare * visits_(k-1)(i) + common * visits_k(i-1)`.
//! Time: the cycle's length times the rare tosses in a long game. Memory: the cycle's length.

use super::bounds::{Aim, Bounds};
use super::double::{Double, PAIR_ROUNDING};
use super::horizon::Horizon;
use super::solution::Method;
use crate::arithmetic::lcm;
use crate::error::Result;
use crate::estimate::Estimate;
use crate::game::{Game, Move, Position, START};
use crate::progress::Progress;

/// The visits take 16 bytes a position.
const MAX_LENGTH: u64 = 30_000_000;
/// Measured time for both passes over one position.
const SECONDS_A_POSITION: f64 = 3e-8;
/// Going on until this little is undecided costs only a few more rare tosses.
const UNDECIDED: f64 = 1e-17;

pub struct Cycles<'a> {
    game: &'a Game,
    horizon: &'a Horizon,
    common: (Move, Double),
    rare: (Move, Double),
    length: usize,
}

impl<'a> Cycles<'a> {
    /// The method for a game, if it has the paper's rules and its cycles fit in memory.
    pub fn of(game: &'a Game, horizon: &'a Horizon) -> Option<Self> {
        let (moves, [heads, tails]) = (game.with_fair_coin().moves(), Double::chances(game.p()));
        let (heads, tails) = ((moves[0], heads), (moves[1], tails));
        let (common, rare) = if heads.1.high > 0.5 { (heads, tails) } else { (tails, heads) };
        let length = game.has_paper_rules().then(|| game.rounds_repeating(common.0))?;
        let length = Some(lcm(length[0], length[1])).filter(|&length| length <= MAX_LENGTH)?;
        Some(Self { game, horizon, common, rare, length: length as usize })
    }

    fn rare_tosses(&self) -> f64 {
        self.horizon.rounds * self.rare.1.high + 8.0
    }

    pub fn seconds(&self) -> f64 {
        self.rare_tosses() * self.length as f64 * SECONDS_A_POSITION
    }

    pub fn solve(&self, aim: &Aim, progress: &Progress) -> Result<Bounds> {
        let (common, rare) = (self.common.1, self.rare.1);
        // The chance of a rare toss within one lap, 1 - common^length, as a geometric sum.
        let leaving = (0..self.length).fold(Double::ZERO, |sum, _| sum * common + rare);
        let mut visits = vec![Double::ZERO; self.length];
        let (mut won, mut rounds) = ([Double::ZERO; 2], Double::ZERO);
        let (mut first, mut rare_tosses) = (START, 0.0);
        loop {
            let at_start = rare_tosses == 0.0;
            let (mut wrapping, mut has_win) = (Double::ZERO, false);
            for (position, &before) in self.cycle(first).zip(&visits) {
                let wins = self.game.winner(position).is_some();
                wrapping = if wins { Double::ZERO } else { (wrapping + before * rare) * common };
                has_win |= wins;
            }
            let mut carried = if has_win { wrapping } else { wrapping / leaving };
            let mut all_visits = Double::ZERO;
            for (position, visits) in self.cycle(first).zip(&mut visits) {
                *visits = carried + *visits * rare;
                if at_start && position == START {
                    *visits = Double::ONE;
                } else if let Some(player) = self.game.winner(position) {
                    won[player as usize] += std::mem::take(visits);
                }
                all_visits += *visits;
                carried = *visits * common;
            }
            if at_start {
                // A full lap lands on the start, which is then Alice's win.
                won[0] += carried;
            }
            rounds += all_visits;
            rare_tosses += 1.0;
            first = self.game.after(first, self.rare.0);

            let undecided = (all_visits * rare).high * 1.001;
            let enough = UNDECIDED.min(aim.undecided(rounds.high, self.horizon.longest));
            if undecided <= enough {
                let error = (16.0 * rare_tosses * self.length as f64 * PAIR_ROUNDING).exp_m1();
                let bounded = |Double { high, .. }, more: f64| {
                    Estimate::between(high - high * error, high, high + (high * error + more))
                };
                let rounds = bounded(rounds, undecided * self.horizon.longest);
                let odds = won.map(|won| bounded(won, undecided));
                return Ok(Bounds::new(self.game, Method::Cycles, odds, rounds));
            }
            progress.report(rare_tosses / self.rare_tosses())?;
        }
    }

    fn cycle(&self, first: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(first), |&at| Some(self.game.after(at, self.common.0)))
    }
}
