//! The whole field of players: the rounds in which the game ends, from each walk's window.

use super::coin::CoinWindow;
use super::die::DieWindow;
use super::window::{Status, Win, Window};
use super::{Kernel, Style};
use crate::context::Context;
use crate::error::Result;
use crate::model::Walk;
use crate::solve::numeric::pair::{Pair, ROUNDING};
use crate::solve::walks::finishing_sets;

struct Lane {
    window: Box<dyn Window>,
    copies: Vec<usize>,
    wins: Vec<Win>,
}

pub struct Field {
    lanes: Vec<Lane>,
    /// The chances that the game ends in the rounds of the last advance, in any order.
    pub wins: Vec<Win>,
    pub round: u64,
}

impl Field {
    pub fn new(walks: &[Walk], style: Style) -> Self {
        let lane = |walk: &Walk| {
            let window: Box<dyn Window> = match style.kernel(walk) {
                Kernel::Coin => Box::new(CoinWindow::new(walk, style.leaps)),
                Kernel::Doubles => Box::new(DieWindow::<f64>::new(walk, style.leaps)),
                Kernel::Pairs => Box::new(DieWindow::<Pair>::new(walk, style.leaps)),
            };
            Lane { window, copies: walk.copies.clone(), wins: Vec::new() }
        };
        Self { lanes: walks.iter().map(lane).collect(), wins: Vec::new(), round: 0 }
    }

    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    pub fn advance(&mut self, end: u64, may_trim: f64, context: &Context) -> Result<()> {
        let share = may_trim / self.draws() as f64;
        for lane in &mut self.lanes {
            lane.wins.clear();
            lane.window.advance(end, share, &mut lane.wins, context)?;
        }
        self.round = end;
        match &mut self.lanes[..] {
            [only] if only.copies == [0] => std::mem::swap(&mut self.wins, &mut only.wins),
            _ => self.combine(),
        }
        Ok(())
    }

    /// Goes backwards: adding up the later finishes, and not taking the earlier ones from 1, keeps
    /// small chances accurate.
    fn combine(&mut self) {
        self.wins.clear();
        let mut later: Vec<Pair> =
            self.lanes.iter().map(|lane| lane.window.status().mass.into()).collect();
        let (mut now, mut sets) = (vec![None; self.lanes.len()], Vec::new());
        while let Some(round) =
            self.lanes.iter().filter_map(|lane| Some(lane.wins.last()?.round)).max()
        {
            for (lane, now) in self.lanes.iter_mut().zip(&mut now) {
                let wins = std::iter::from_fn(|| lane.wins.pop_if(|win| win.round == round));
                *now = wins.map(|win| Pair::from(win.mass)).reduce(|sum, mass| sum + mass);
            }
            let lanes = self.lanes.iter().zip(&now).zip(&later);
            let players = lanes.flat_map(|((lane, now), later)| {
                lane.copies
                    .iter()
                    .map(move |&player| (player, now.as_ref().map(|now| &now.high), &later.high))
            });
            finishing_sets(&mut sets, 1.0, players, |x, y| x * y);
            let win = |&(finishers, mass): &(_, f64)| Win { round, finishers, mass };
            self.wins.extend(sets[1..].iter().map(win));
            later.iter_mut().zip(&now).for_each(|(later, now)| *later += now.unwrap_or_default());
        }
    }

    pub fn windows(&self) -> impl Iterator<Item = &dyn Window> {
        self.lanes.iter().map(|lane| &*lane.window)
    }

    pub fn quiet_rounds(&self, seconds: f64) -> u64 {
        self.windows().map(|window| window.quiet_rounds(seconds)).min().unwrap_or(0)
    }

    pub fn in_play(&self) -> f64 {
        self.statuses().map(|status| status.mass).product()
    }

    /// The relative error of `wins`, with room for the caller's four roundings.
    pub fn error_of_wins(&self) -> f64 {
        let alone = compounded(self.total(|s| s.error_of_wins) + 4.0 * ROUNDING);
        if self.draws() > 1 { self.error_of_mass() } else { alone }
    }

    /// The same for `in_play`. Each factor of a product is rounded once, and then the product.
    pub fn error_of_mass(&self) -> f64 {
        let of_factors = self.total(|s| s.error_of_wins + s.error_of_sum + 2.0 * ROUNDING);
        compounded(of_factors + 4.0 * ROUNDING)
    }

    pub fn seconds(&self) -> f64 {
        self.windows().map(|window| window.status().seconds).sum()
    }

    fn draws(&self) -> usize {
        self.lanes.iter().map(|lane| lane.copies.len()).sum()
    }

    /// The status of each draw's walk.
    fn statuses(&self) -> impl Iterator<Item = Status> {
        self.lanes
            .iter()
            .flat_map(|lane| std::iter::repeat_n(lane.window.status(), lane.copies.len()))
    }

    /// The sum of one of the errors, over all draws.
    pub fn total(&self, part: impl Fn(Status) -> f64) -> f64 {
        self.statuses().map(part).sum()
    }
}

/// A bound on the product of `1 / (1 - e)`, less 1, for small errors `e` that add up to `sum`.
fn compounded(sum: f64) -> f64 {
    (sum * 1.001).exp_m1()
}
