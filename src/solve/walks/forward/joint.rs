//! The joint distribution of independent walks: the rounds in which the game ends, from each walk's
//! window.

use super::coin::CoinWindow;
use super::die::DieWindow;
use super::window::{Status, Stretch, Win, Window};
use super::{Kernel, Style};
use crate::context::Context;
use crate::error::Result;
use crate::model::Walk;
use crate::solve::numeric::double_double::{DoubleDouble, ROUNDING};
use crate::solve::walks::finishing_sets;

pub struct Marginal {
    pub window: Box<dyn Window>,
    /// It is known once the window has advanced.
    pub status: Status,
    copies: Vec<usize>,
    wins: Vec<Win>,
}

pub struct JointDistribution {
    pub marginals: Vec<Marginal>,
    /// The probabilities that the game ends in the rounds of the last advance, in any order.
    pub wins: Vec<Win>,
    pub round: u64,
    /// That of all draws together. Its relative errors leave room for the caller's four roundings.
    pub status: Status,
}

impl JointDistribution {
    pub fn new(walks: &[Walk], style: Style) -> Self {
        let marginal = |walk: &Walk| {
            let window: Box<dyn Window> = match style.kernel(walk) {
                Kernel::Coin => Box::new(CoinWindow::new(walk, style)),
                Kernel::Doubles => Box::new(DieWindow::<f64>::new(walk, style)),
                Kernel::Precise => Box::new(DieWindow::<DoubleDouble>::new(walk, style)),
            };
            let (status, wins) = Default::default();
            Marginal { window, status, copies: walk.copies.clone(), wins }
        };
        let status = Status { mass: 1.0, ..Status::default() };
        Self { marginals: walks.iter().map(marginal).collect(), wins: Vec::new(), round: 0, status }
    }

    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    pub fn advance(&mut self, end: u64, may_trim: f64, context: &Context) -> Result<()> {
        let draws: usize = self.marginals.iter().map(|marginal| marginal.copies.len()).sum();
        let stretch = Stretch { end, may_trim: may_trim / draws as f64 };
        for marginal in &mut self.marginals {
            marginal.wins.clear();
            marginal.status = marginal.window.advance(stretch, &mut marginal.wins, context)?;
        }
        match &mut self.marginals[..] {
            [only] if only.copies == [0] => std::mem::swap(&mut self.wins, &mut only.wins),
            _ => self.combine(),
        }
        let of_draws = |own: &Marginal| std::iter::repeat_n(own.status, own.copies.len());
        let statuses = || self.marginals.iter().flat_map(of_draws);
        let total = |part: fn(Status) -> f64| statuses().map(part).sum::<f64>();
        // Each factor of a product is rounded once, and then the product.
        let of_factors = total(|own| own.error_of_mass + 2.0 * ROUNDING);
        let of_wins = if draws > 1 { of_factors } else { total(|own| own.error_of_wins) };
        self.round = end;
        self.status = Status {
            mass: statuses().map(|status| status.mass).product(),
            trimmed: total(|status| status.trimmed),
            absolute_error: total(|status| status.absolute_error),
            error_of_wins: compounded(of_wins + 4.0 * ROUNDING),
            error_of_mass: compounded(of_factors + 4.0 * ROUNDING),
            seconds: self.marginals.iter().map(|marginal| marginal.status.seconds).sum(),
        };
        Ok(())
    }

    /// Goes backwards: adding up the later finishes, and not taking the earlier ones from 1, keeps
    /// small probabilities accurate.
    fn combine(&mut self) {
        self.wins.clear();
        let masses = self.marginals.iter().map(|marginal| marginal.status.mass);
        let mut later: Vec<_> = masses.map(DoubleDouble::from).collect();
        let (mut now, mut sets) = (vec![None; self.marginals.len()], Vec::new());
        let latest = |marginal: &Marginal| Some(marginal.wins.last()?.round);
        while let Some(round) = self.marginals.iter().filter_map(latest).max() {
            for (marginal, now) in self.marginals.iter_mut().zip(&mut now) {
                let wins = std::iter::from_fn(|| marginal.wins.pop_if(|win| win.round == round));
                *now = wins.map(|win| DoubleDouble::from(win.mass)).reduce(|sum, mass| sum + mass);
            }
            let marginals = self.marginals.iter().zip(&now).zip(&later);
            let players = marginals.flat_map(|((marginal, now), later)| {
                let now = now.as_ref().map(|now| &now.high);
                marginal.copies.iter().map(move |&player| (player, now, &later.high))
            });
            finishing_sets(&mut sets, players, |x, y| x * y);
            let win = |&(finishers, mass): &(_, f64)| Win { round, finishers, mass };
            self.wins.extend(sets[1..].iter().map(win));
            later.iter_mut().zip(&now).for_each(|(later, now)| *later += now.unwrap_or_default());
        }
    }

    pub fn quiet_rounds(&self, seconds: f64) -> u64 {
        self.marginals.iter().map(|own| own.window.quiet_rounds(seconds)).min().unwrap_or(0)
    }
}

/// A bound on the product of `1 / (1 - e)`, less 1, for small errors `e` that add up to `sum`.
fn compounded(sum: f64) -> f64 {
    (sum * 1.001).exp_m1()
}
