//! The tests of a simulation against the solver, and of both against the theorem.

use super::mean::{self, Sample};
use super::p_value::p_value;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::game::Game;
use crate::model::{CoinGame, Model, Outcome, Player};
use crate::number::estimate::Estimate;
use crate::simulate::Simulation;
use crate::solve::{Method, Quantity, Solution, SolveOptions};
use crate::theory::Statement;

/// Below these p-values the simulation contradicts the solver. That for a mean counts
/// once for the length, and once for all running totals. They add up to 10^-6, so a contradiction
/// happens by chance at most once in a million runs.
const SMALLEST_P_VALUE: f64 = 0.998e-6;
const SMALLEST_MEAN_P_VALUE: f64 = 0.001e-6;
/// A search of this many positions takes a few seconds.
const MAX_SEARCH: f64 = 2e8;
/// LU takes a millisecond or two for a chain with this many positions and moves.
const MAX_LU: [f64; 2] = [300.0, 1000.0];

/// What the solver, the simulator and the theorem say of any game, and whether they agree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The odds from the solver.
    pub solution: Solution,
    /// For a small chain, the odds once more, from nalgebra's LU decomposition.
    pub by_lu: Option<Solution>,
    /// The odds from played games.
    pub simulation: Simulation,
    /// The p-value of all outcomes together: the smallest two-sided binomial p-value among them,
    /// times their number. Each is taken at the most favourable point in the bounds.
    pub p_value: f64,
    /// A p-value for the mean length that holds however skewed the lengths are. It is `None`
    /// without a finite variance, or if any game was cut off.
    pub rounds_p_value: Option<f64>,
    /// For a coin game, whether Bob can win, from the chain itself; `None` if it is too large to
    /// tell.
    pub bob_can_win: Option<bool>,
    /// The same from Theorem 1.3 on the reduced game; `None` where the theorem does not apply.
    pub bob_can_win_by_theorem: Option<bool>,
    /// For each running total that was tested, the p-value of its mean.
    pub(crate) totals: Vec<(String, f64)>,
}

impl Comparison {
    /// Puts side by side odds and a simulation that were computed apart.
    pub(crate) fn of(
        any: &Game,
        solution: Solution,
        simulation: Simulation,
        context: &Context,
    ) -> Result<Self> {
        let game = any.model().and_then(|model| model.coin);
        let bob_can_win = game.map_or(Ok(None), |game| bob_can_win(&game, &solution, context))?;
        Ok(Self {
            totals: Vec::new(),
            by_lu: by_lu(any, context)?,
            p_value: outcomes_p_value(any, &solution, &simulation),
            rounds_p_value: rounds_p_value(&solution, &simulation),
            bob_can_win,
            bob_can_win_by_theorem: game
                .and_then(|game| Statement::Corollary.says_bob_can_win(&game)),
            solution,
            simulation,
        })
    }

    /// Whether the games and LU fit the odds and the mean length, and nothing contradicts the
    /// theorem. It is false by chance at most once in a million runs.
    pub fn consistent(&self) -> bool {
        self.outcomes_fit()
            && self.lengths_fit()
            && self.totals.iter().all(|total| self.total_fits(total.1))
            && self.lu_fits()
            && !self.contradicts_theorem()
    }

    pub(crate) fn test_total(&mut self, name: &str, sample: Sample, mean: Estimate, variance: f64) {
        self.totals
            .push((name.into(), mean::p_value(sample, mean, variance, SMALLEST_MEAN_P_VALUE)));
    }

    pub(crate) fn total_fits(&self, p_value: f64) -> bool {
        p_value * self.totals.len() as f64 >= SMALLEST_MEAN_P_VALUE
    }

    pub(crate) fn outcomes_fit(&self) -> bool {
        self.p_value >= SMALLEST_P_VALUE
    }

    pub(crate) fn lengths_fit(&self) -> bool {
        self.rounds_p_value.is_none_or(|p_value| p_value >= SMALLEST_MEAN_P_VALUE)
    }

    /// Both have proven bounds, so those must overlap.
    pub(crate) fn lu_fits(&self) -> bool {
        let overlap = |(x, y): (&Quantity, &Quantity)| {
            x.bounds.lower <= y.bounds.upper && y.bounds.lower <= x.bounds.upper
        };
        self.by_lu.iter().all(|lu| {
            let means = lu.rounds.iter().zip(&self.solution.rounds);
            lu.wins.iter().zip(&self.solution.wins).chain(means).all(overlap)
        })
    }

    pub(crate) fn contradicts_theorem(&self) -> bool {
        self.bob_can_win_by_theorem.is_some_and(|says| {
            let has_won = self.simulation.wins[Player::Bob.index()].games > 0;
            self.bob_can_win == Some(!says) || has_won && !says
        })
    }
}

/// The odds by LU, if the chain is small and the game does not last too long for that to be
/// trusted.
fn by_lu(any: &Game, context: &Context) -> Result<Option<Solution>> {
    let is_large =
        |model: &Model| model.most_positions() > MAX_LU[0] || model.joint_moves() > MAX_LU[1];
    let is_large = any.model().is_some_and(is_large);
    let options = SolveOptions::default().method(Method::Dense).max_positions(MAX_LU[0] as u64);
    match (!is_large).then(|| any.solve(&options.context(context.quiet()))) {
        Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
        found => Ok(found.and_then(Result::ok).filter(|solution| solution.unexplored.is_none())),
    }
}

/// Bonferroni's correction needs no independence, and the binomial tails are summed exactly, so
/// rare outcomes are safe where a chi-squared test would not be.
fn outcomes_p_value(any: &Game, solution: &Solution, simulation: &Simulation) -> f64 {
    let wins = simulation.wins.iter().zip(&solution.wins).map(|(count, p)| (count.games, p.bounds));
    let mut tests: Vec<_> = wins.collect();
    let may_never_end = solution.never.bounds.upper > 0.0;
    if tests.len() == 2 && !may_never_end && !any.outcomes().contains(&Outcome::Draw) {
        // The two tests are one. The rarer side's probability is the one that a double holds
        // accurately.
        tests.remove(usize::from(tests[0].1.value <= tests[1].1.value));
    }
    // A coin game's p-value is that of its wins alone, whatever else was counted.
    if any.model().is_some_and(|model| model.coin.is_none() && model.players().len() > 1) {
        let tie = simulation.tie.zip(solution.tie.as_ref());
        tests.extend(tie.map(|(count, tie)| (count.games, tie.bounds)));
    }
    if may_never_end {
        tests.push((0, solution.never.bounds));
    }
    let Simulation { unfinished, games, .. } = *simulation;
    let p_values = tests.iter().map(|&(count, p)| p_value(count, unfinished, games, p));
    (p_values.fold(1.0, f64::min) * tests.len() as f64).min(1.0)
}

fn rounds_p_value(solution: &Solution, simulation: &Simulation) -> Option<f64> {
    let (games, deviation) = (simulation.games, simulation.rounds_sd?);
    let sample = Sample { games, mean: simulation.mean_rounds()?, deviation };
    let mean = solution.rounds.as_ref()?.bounds;
    let variance = solution.variance.as_ref()?.bounds.upper;
    variance.is_finite().then(|| mean::p_value(sample, mean, variance, SMALLEST_MEAN_P_VALUE))
}

fn bob_can_win(game: &CoinGame, solution: &Solution, context: &Context) -> Result<Option<bool>> {
    let (bob, model) = (&solution.wins[Player::Bob.index()], Model::from(*game));
    let can_search = model.tracks[0].modulus.is_none() || model.most_positions() <= MAX_SEARCH;
    match &bob.exact {
        Some(p) => Ok(Some(!p.is_zero())),
        None if bob.bounds.lower > 0.0 => Ok(Some(true)),
        None => can_search.then(|| game.can_win(Player::Bob, context)).transpose(),
    }
}
