//! Where games end.

use super::moments::{self, Moments};
use super::prepared::Prepared;
use super::{list, stages};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::estimate::Estimate;
use crate::process::Focus;
use crate::solve::chain::exact::{self, Groups};
use crate::solve::chain::{self, Detail, Searched, Task, Technique};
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
        let (outcomes, focus) = (
            self.outcomes(),
            Focus::on(self.variables().iter().flat_map(|variable| variable.places.clone())),
        );
        let mut rows = self.moments(&focus, 0, options)?;
        let unexplored = rows
            .iter()
            .find(|row| row.outcome > outcomes.len())
            .map(|row| row.moments[0].bounds.upper);
        // Play that never ends has no last position.
        rows.retain(|row| row.outcome < outcomes.len());
        let rest =
            unexplored.map(|unexplored| keep_established(&mut rows, unexplored.max(UNDERFLOW)));
        rows.sort_unstable_by(|x, y| (&x.position, x.outcome).cmp(&(&y.position, y.outcome)));
        if self.variables().iter().any(|variable| variable.is_total) {
            rows.sort_by_cached_key(|row| {
                Vec::from_iter(
                    (0..row.position.len()).flat_map(|place| self.number(&row.position, place)),
                )
            });
        }
        let last = |Moments { position, outcome, mut moments }| LastPosition {
            position,
            outcome: outcomes[outcome],
            chance: moments.remove(0),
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
        let (options, solves) = (
            &SolveOptions { focus: focus.clone(), ..options.clone() },
            moments::monomials(focus, degree).len(),
        );
        if solves > MAX_MONOMIALS {
            return Err(Error::too_large(
                "a variance takes up to 20 running totals; add them up in the rules, as one",
            ));
        }
        let game = list::prepare(self, Detail::LastPositions, options)?;
        let by_products = game.problem().filter(|_| degree == 0).and_then(|problem| {
            let rows = |list| of_products(problem.model, list);
            Some(
                lists::cost(problem, true)?
                    .candidate(move |budget| Ok(lists::endings(problem, budget)?.map(rows))),
            )
        });
        let of_graph = |task: Task| {
            let columns = if degree == 0 {
                probabilities(task)?.map(|only| vec![only])
            } else {
                moments::of_graph(task, focus, degree)?
            };
            Ok(columns.map(|columns| Moments::of(task.graph, &columns)))
        };
        let rows =
            list::answer(&game, by_products, Detail::LastPositions, solves, options, of_graph)?;
        if let Prepared::Custom(Searched { stop: Some(stop), outcomes, .. }, _) = game {
            let unexplored =
                rows.iter().find(|row| row.outcome > outcomes).expect("the search left states");
            stages::check_informative(unexplored.moments[0].bounds.lower, stop, options)?;
        }
        Ok(rows)
    }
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
        Moments {
            position: position.into(),
            outcome,
            moments: vec![bounds.widened(UNDERFLOW).into()],
        }
    };
    list.positions.chunks(model.players().len()).zip(&list.columns[0]).map(row).collect()
}

fn probabilities(
    Task { graph, technique, accuracy, budget }: Task,
) -> Result<Option<Vec<Quantity>>> {
    Ok(if technique == Technique::Lifting {
        let groups = Groups::each(&graph.chain);
        let flows = exact::flows(&graph.chain, technique, &groups, false, |_| 1, budget)?;
        flows.map(|flows| flows.groups.into_iter().map(Quantity::exactly).collect())
    } else {
        let flows =
            chain::flows(&graph.chain, technique, accuracy, budget)?.map(|flows| flows.absorbing);
        let narrow =
            flows.filter(|flows| flows.iter().all(|flow| flow.width() <= accuracy.width(0.0)));
        narrow.map(|flows| flows.into_iter().map(|flow| flow.widened(UNDERFLOW).into()).collect())
    })
}
