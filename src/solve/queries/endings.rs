//! Where games end.

use super::moments::{self, Moments};
use super::prepared::Prepared;
use super::{list, stages};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::estimate::Estimate;
use crate::process::Focus;
use crate::solve::accuracy::Detail;
use crate::solve::chain::{self, Searched, Task, exact};
use crate::solve::choose::give_up_if;
use crate::solve::method::Method;
use crate::solve::numeric::double_double::UNDERFLOW;
use crate::solve::options::SolveOptions;
use crate::solve::solution::Quantity;
use crate::solve::walks::lists::{self, List};

/// After a truncated search, an ending is listed if its probability is this many times its error.
const ESTABLISHED: f64 = 1e3;

/// Each monomial takes a solve, and this many are those for the variance of 20 running totals.
const MAX_MONOMIALS: usize = 1000;

/// A position on which a game can end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastPosition {
    /// Each player's chips; residues where the goal is a multiple. [`Game::number`] reads a running total.
    pub position: Vec<i64>,
    /// Who wins there.
    pub outcome: Outcome,
    /// The probability that the game ends there.
    pub chance: Quantity,
}

impl Game {
    /// The probability of each last position and outcome, in order of the positions. It is exact
    /// for a small game.
    ///
    /// If the search of rules or a process stopped early, the second value bounds the probability
    /// of all that is not listed. That takes in the endings that were met, but are too rare to be
    /// told from the error.
    ///
    /// ```
    /// use chipgame::{Game, SolveOptions};
    ///
    /// // Bob cannot win this game: whenever he has a multiple of 8, so has Alice.
    /// let (endings, rest) = Game::new(1, 3, 8, 8)?.endings(&SolveOptions::default())?;
    /// assert!(rest.is_none() && endings.iter().all(|ending| ending.position[0] == 0));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn endings(&self, options: &SolveOptions) -> Result<(Vec<LastPosition>, Option<f64>)> {
        let (outcomes, variables) = (self.outcomes(), self.variables());
        let focus = Focus::on(variables.iter().flat_map(|variable| variable.places.clone()));
        let mut rows = self.moments(&focus, 0, options)?;
        let unexplored = unexplored(&rows, outcomes.len()).map(|p| p.upper.max(UNDERFLOW));
        // Play that never ends has no last position.
        rows.retain(|row| row.outcome < outcomes.len());
        let rest = unexplored.map(|unexplored| keep_established(&mut rows, unexplored));
        rows.sort_unstable_by(|x, y| (&x.position, x.outcome).cmp(&(&y.position, y.outcome)));
        if variables.iter().any(|variable| variable.is_total) {
            rows.sort_by_cached_key(|Moments { position, .. }| {
                Vec::from_iter((0..position.len()).flat_map(|place| self.number(position, place)))
            });
        }
        let last = |Moments { position, outcome, mut moments }| {
            let chance = moments.remove(0);
            LastPosition { position, outcome: outcomes[outcome], chance }
        };
        Ok((rows.into_iter().map(last).collect(), rest))
    }

    /// The endings that a focus tells apart, with the moments of its scores up to this degree.
    pub(crate) fn moments(
        &self,
        focus: &Focus,
        degree: u32,
        options: &SolveOptions,
    ) -> Result<Vec<Moments>> {
        self.check_finite("a list of endings")?;
        let (detail, solves) = (Detail::LastPositions, moments::monomials(focus, degree).len());
        let options = &SolveOptions { detail, focus: focus.clone(), ..options.clone() };
        if solves > MAX_MONOMIALS {
            return Err(Error::too_large(
                "a variance takes up to 20 running totals; add them up in the rules, as one",
            ));
        }
        let game = Prepared::new(self, options, &options.start(Default::default()))?;
        let problem = game.problem().filter(|_| degree == 0);
        let by_products = problem.and_then(|problem| lists::candidate(problem, of_products));
        let of_graph = |task: Task| {
            let columns = match degree {
                0 => vec![probabilities(task)?],
                _ => moments::of_graph(task, focus, degree)?,
            };
            Ok(Moments::of(task.graph, &columns))
        };
        let rows = list::answer(&game, by_products, solves, options, &of_graph)?;
        if let Prepared::Custom(Searched { stop: Some(stop), outcomes, .. }) = game {
            let unexplored = unexplored(&rows, outcomes).expect("the search left states");
            stages::check_informative(unexplored.lower, stop, options)?;
        }
        Ok(rows)
    }
}

/// The probability of leaving the searched states, if any were left, in a game with so many outcomes.
fn unexplored(rows: &[Moments], outcomes: usize) -> Option<Estimate> {
    rows.iter().find(|row| row.outcome > outcomes).map(|row| row.moments[0].bounds)
}

/// Widens the rows by what is unexplored, and drops those that it or rounding would swamp. Gives a
/// bound on the unexplored and those rows together.
fn keep_established(rows: &mut Vec<Moments>, unexplored: f64) -> f64 {
    let mut rest = unexplored;
    rows.retain_mut(|row| {
        let own = row.moments[0].bounds;
        // Where much is unexplored, the lower bounds are all that there is to show.
        let is_kept = own.lower > ESTABLISHED * (own.width() + unexplored.min(stages::NEGLIGIBLE));
        if !is_kept {
            rest = (rest + own.upper).next_up();
        }
        row.moments[0] = own.raised_by(unexplored).into();
        is_kept
    });
    rest.min(1.0)
}

fn of_products(model: &Model, list: List) -> Vec<Moments> {
    let row = |(position, &probability): (&[i64], &f64)| {
        let outcome = model.outcome_place(model.finishers(position)).expect("someone has finished");
        let bounds = Estimate::around(probability, probability * lists::RELATIVE + list.absolute);
        let moments = vec![bounds.widened(UNDERFLOW).into()];
        Moments { position: position.into(), outcome, moments }
    };
    list.positions.chunks(model.players().len()).zip(&list.columns[0]).map(row).collect()
}

fn probabilities(Task { graph, accuracy, budget }: Task) -> Result<Vec<Quantity>> {
    if budget.cost.method == Method::Exact {
        let flows = exact::flows(&graph.chain, &exact::singles(&graph.chain), false, budget)?;
        return Ok(flows.absorbing.into_iter().map(Quantity::exactly).collect());
    }
    let flows = chain::flows(&graph.chain, accuracy, budget)?.absorbing;
    give_up_if(!flows.iter().all(|flow| flow.width() <= accuracy.width(0.0)))?;
    Ok(flows.into_iter().map(|flow| flow.widened(UNDERFLOW).into()).collect())
}
