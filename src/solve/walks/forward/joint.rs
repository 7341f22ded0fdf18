//! The joint distribution of independent walks: the rounds in which the game ends, from each walk's
//! window.

use super::coin::CoinWindow;
use super::die::DieWindow;
use super::window::{Status, Win, Window};
use super::{Kernel, Style};
use crate::context::Context;
use crate::error::Result;
use crate::model::Walk;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING};
use crate::solve::walks::finishing_sets;

struct Marginal {
    window: Box<dyn Window>,
    copies: Vec<usize>,
    wins: Vec<Win>,
}

pub struct JointDistribution {
    marginals: Vec<Marginal>,
    /// The probabilities that the game ends in the rounds of the last advance, in any order.
    pub wins: Vec<Win>,
    pub round: u64,
}

impl JointDistribution {
    pub fn new(walks: &[Walk], style: Style) -> Self {
        let marginal = |walk: &Walk| {
            let window: Box<dyn Window> = match style.kernel(walk) {
                Kernel::Coin => Box::new(CoinWindow::new(walk, style.k_steps)),
                Kernel::Doubles => Box::new(DieWindow::<f64>::new(walk, style.k_steps)),
                Kernel::Precise => Box::new(DieWindow::<DoubleDouble>::new(walk, style.k_steps)),
            };
            Marginal { window, copies: walk.copies.clone(), wins: Vec::new() }
        };
        Self { marginals: walks.iter().map(marginal).collect(), wins: Vec::new(), round: 0 }
    }

    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    pub fn advance(&mut self, end: u64, may_trim: f64, context: &Context) -> Result<()> {
        let proportion = may_trim / self.draws() as f64;
        for marginal in &mut self.marginals {
            marginal.wins.clear();
            marginal.window.advance(end, proportion, &mut marginal.wins, context)?;
        }
        self.round = end;
        match &mut self.marginals[..] {
            [only] if only.copies == [0] => std::mem::swap(&mut self.wins, &mut only.wins),
            _ => self.combine(),
        }
        Ok(())
    }

    /// Goes backwards: adding up the later finishes, and not taking the earlier ones from 1, keeps
    /// small probabilities accurate.
    fn combine(&mut self) {
        self.wins.clear();
        let mut later: Vec<DoubleDouble> =
            self.marginals.iter().map(|marginal| marginal.window.status().mass.into()).collect();
        let (mut now, mut sets) = (vec![None; self.marginals.len()], Vec::new());
        while let Some(round) =
            self.marginals.iter().filter_map(|marginal| Some(marginal.wins.last()?.round)).max()
        {
            for (marginal, now) in self.marginals.iter_mut().zip(&mut now) {
                let wins = std::iter::from_fn(|| marginal.wins.pop_if(|win| win.round == round));
                *now = wins.map(|win| DoubleDouble::from(win.mass)).reduce(|sum, mass| sum + mass);
            }
            let marginals = self.marginals.iter().zip(&now).zip(&later);
            let players = marginals.flat_map(|((marginal, now), later)| {
                marginal
                    .copies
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
        self.marginals.iter().map(|marginal| &*marginal.window)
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
        self.marginals.iter().map(|marginal| marginal.copies.len()).sum()
    }

    /// The status of each draw's walk.
    fn statuses(&self) -> impl Iterator<Item = Status> {
        self.marginals.iter().flat_map(|marginal| {
            std::iter::repeat_n(marginal.window.status(), marginal.copies.len())
        })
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
