//! Where games end.

use super::prepared::Prepared;
use super::{list, stages};
use crate::error::Result;
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::estimate::Estimate;
use crate::solve::chain::exact::{self, Groups};
use crate::solve::chain::{self, Detail, Searched, Task, Technique};
use crate::solve::numeric::double_double::UNDERFLOW;
use crate::solve::options::SolveOptions;
use crate::solve::solution::Quantity;
use crate::solve::walks::lists::{self, List};

/// After a truncated search, an ending is listed if its probability is this many times its error.
const ESTABLISHED: f64 = 1e3;

/// A position, the place of its outcome, and its probability.
type Row = (Vec<i64>, usize, Quantity);

/// A position on which a game can end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastPosition {
    /// Each player's chips; residues where the goal is a multiple.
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
        self.check_finite("a list of endings")?;
        let game = list::prepare(self, Detail::LastPositions, options)?;
        let outcomes = self.outcomes();
        let by_products = game.problem().and_then(|problem| {
            let rows = |list| of_products(problem.model, list);
            Some(
                lists::cost(problem, true)?
                    .candidate(move |budget| Ok(lists::endings(problem, budget)?.map(rows))),
            )
        });
        let mut rows =
            list::answer(&game, by_products, Detail::LastPositions, 1, options, of_graph)?;
        let mut rest = None;
        if let Prepared::Custom(Searched { stop: Some(stop), .. }, _) = game {
            let unexplored = rows.iter().find(|row| row.1 > outcomes.len());
            let unexplored = unexplored.expect("the search left states").2.bounds;
            stages::check_informative(unexplored.lower, stop, options)?;
            rows.retain(|row| row.1 < outcomes.len());
            rest = Some(keep_established(&mut rows, unexplored.upper.max(UNDERFLOW)));
        }
        // Play that never ends has no last position.
        let last = |(position, outcome, probability): Row| {
            Some(LastPosition { position, outcome: *outcomes.get(outcome)?, chance: probability })
        };
        Ok((rows.into_iter().filter_map(last).collect(), rest))
    }
}

/// Widens the rows by what is unexplored, and drops those that it or rounding would swamp. Gives a
/// bound on the unexplored and those rows together.
fn keep_established(rows: &mut Vec<Row>, unexplored: f64) -> f64 {
    let mut rest = unexplored;
    rows.retain_mut(|(_, _, probability)| {
        let own = probability.bounds;
        // Where much is unexplored, the lower bounds are all that there is to show.
        let is_kept = own.lower > ESTABLISHED * (own.width() + unexplored.min(stages::NEGLIGIBLE));
        if !is_kept {
            rest = (rest + own.upper).next_up();
        }
        *probability = own.raised_by(unexplored).into();
        is_kept
    });
    rest.min(1.0)
}

fn of_products(model: &Model, list: List) -> Vec<Row> {
    let row = |(position, &probability): (&[i64], &f64)| {
        let outcome = model.outcome_place(model.finishers(position)).expect("someone has finished");
        let bounds = Estimate::around(probability, probability * lists::RELATIVE + list.absolute);
        (position.into(), outcome, bounds.widened(UNDERFLOW).into())
    };
    list.positions.chunks(model.players().len()).zip(&list.columns[0]).map(row).collect()
}

fn of_graph(Task { graph, technique, accuracy, budget }: Task) -> Result<Option<Vec<Row>>> {
    let probabilities: Option<Vec<Quantity>> = if technique == Technique::Lifting {
        let count = graph.chain.absorbing;
        let groups = Groups { count, of_sink: (0..count).map(|ending| vec![ending]).collect() };
        let flows = exact::flows(&graph.chain, technique, &groups, false, |_| 1, budget)?;
        flows.map(|flows| flows.groups.into_iter().map(Quantity::exactly).collect())
    } else {
        let flows =
            chain::flows(&graph.chain, technique, accuracy, budget)?.map(|flows| flows.absorbing);
        let narrow =
            flows.filter(|flows| flows.iter().all(|flow| flow.width() <= accuracy.width(0.0)));
        narrow.map(|flows| flows.into_iter().map(|flow| flow.widened(UNDERFLOW).into()).collect())
    };
    Ok(probabilities.map(|probabilities| {
        let endings = graph.absorbing.iter().zip(probabilities);
        let mut rows: Vec<Row> = endings
            .map(|(end, probability)| (end.position.clone(), end.outcome, probability))
            .collect();
        rows.sort_by(|x, y| (&x.0, x.1).cmp(&(&y.0, y.1)));
        rows
    }))
}
