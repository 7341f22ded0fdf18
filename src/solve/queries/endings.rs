//! Where games end.

use super::list;
use crate::error::Result;
use crate::graph::{Ending, Graph, MAX_MOVES};
use crate::model::{Model, Outcome};
use crate::number::estimate::Estimate;
use crate::process::CustomGame;
use crate::solve::aim::Aim;
use crate::solve::chain::exact::{self, Groups};
use crate::solve::chain::{self, Detail, Technique};
use crate::solve::choose::Turn;
use crate::solve::numeric::pair::UNDERFLOW;
use crate::solve::odds::Quantity;
use crate::solve::options::SolveOptions;
use crate::solve::refusal::too_many_rows;
use crate::solve::walks::lists::{self, List};

/// A position on which a game can end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastPosition {
    /// Each player's chips; residues where the goal is a multiple.
    pub position: Vec<i64>,
    /// Who wins there.
    pub outcome: Outcome,
    /// The chance that the game ends there.
    pub chance: Quantity,
}

impl Model {
    /// The chance of each last position, in order of the chips. It is exact for a small game.
    ///
    /// ```
    /// use chipgame::{Game, Model, SolveOptions};
    ///
    /// // Bob cannot win this game: whenever he has a multiple of 8, so has Alice.
    /// let endings = Model::from(Game::new(1, 3, 8, 8)?).endings(&SolveOptions::default())?;
    /// assert!(endings.iter().all(|ending| ending.position[0] == 0));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn endings(&self, options: &SolveOptions) -> Result<Vec<LastPosition>> {
        self.check_finite("a list of endings")?;
        // Steps that overshoot by different amounts end on different positions.
        if self.draws().iter().map(|draw| draw.len() as f64).product::<f64>() > MAX_MOVES {
            return Err(too_many_rows());
        }
        let (problem, outcomes) = (&list::problem(self, options)?, self.outcomes());
        let of_products = |list: List| {
            let last = |(position, &chance): (&[i64], &f64)| LastPosition {
                position: position.into(),
                outcome: self.outcome(self.finishers(position)).expect("someone has finished"),
                chance: widened(Estimate::around(chance, chance * lists::RELATIVE + list.absolute)),
            };
            list.positions.chunks(self.players().len()).zip(&list.columns[0]).map(last).collect()
        };
        let by_products = lists::quote(problem, true).map(|quote| {
            quote.offer(move |turn| Ok(lists::endings(problem, turn)?.map(of_products)))
        });
        let last = |(Ending { position, outcome, .. }, chance)| LastPosition {
            position,
            outcome: outcomes[outcome],
            chance,
        };
        list::answer_or(
            by_products,
            problem,
            Detail::LastPositions,
            1,
            options,
            |graph, technique, aim, turn| {
                Ok(endings_of(graph, technique, aim, turn)?
                    .map(|endings| endings.into_iter().map(last).collect()))
            },
        )
    }
}

impl CustomGame {
    /// The chance of each last position and outcome, in order of the positions.
    ///
    /// If the search stopped early, it lists those that were met, and their bounds allow for the
    /// rest. The second value is then a bound on the chance of all that was not searched.
    pub fn endings(&self, options: &SolveOptions) -> Result<(Vec<LastPosition>, Option<f64>)> {
        options.check()?;
        let searched =
            self.search(true, options, &options.start(Default::default()))?.0.with_aim(list::aim);
        let mut endings = list::answer(&searched, Detail::LastPositions, 1, options, endings_of)?;
        let rest = endings
            .iter()
            .find(|(ending, _)| ending.outcome > searched.outcomes)
            .map(|(_, rest)| rest.bounds.upper);
        endings.retain(|(ending, _)| ending.outcome < searched.outcomes);
        let last = |(Ending { position, outcome, .. }, own): (Ending, Quantity)| {
            let widened = rest.map(|rest| Estimate {
                upper: (own.bounds.upper + rest).next_up().min(1.0),
                ..own.bounds
            });
            LastPosition {
                position,
                outcome: self.outcomes()[outcome],
                chance: widened.map_or(own, Into::into),
            }
        };
        Ok((endings.into_iter().map(last).collect(), rest))
    }
}

/// Each ending with its chance, in order of the positions.
fn endings_of(
    graph: &Graph,
    technique: Technique,
    aim: &Aim,
    turn: Turn,
) -> Result<Option<Vec<(Ending, Quantity)>>> {
    let chances: Option<Vec<Quantity>> = if technique == Technique::Lifting {
        let count = graph.chain.endings;
        let groups = Groups { count, of_ending: (0..count).map(|ending| vec![ending]).collect() };
        let flows = exact::flows(&graph.chain, technique, &groups, false, |_| 1, turn)?;
        flows.map(|flows| flows.groups.into_iter().map(Quantity::exactly).collect())
    } else {
        let flows = chain::flows(&graph.chain, technique, aim, turn)?.map(|flows| flows.endings);
        let narrow = flows.filter(|flows| flows.iter().all(|flow| flow.width() <= aim.width(0.0)));
        narrow.map(|flows| flows.into_iter().map(widened).collect())
    };
    Ok(chances.map(|chances| {
        let mut endings: Vec<_> = graph.endings.iter().cloned().zip(chances).collect();
        endings.sort_by(|(x, _), (y, _)| (&x.position, x.outcome).cmp(&(&y.position, y.outcome)));
        endings
    }))
}

/// A chance, with room for underflow.
fn widened(Estimate { value, lower, upper }: Estimate) -> Quantity {
    let (lower, upper) = ((lower - UNDERFLOW).max(0.0), (upper + UNDERFLOW).min(1.0));
    Estimate { value: value.min(1.0), lower, upper }.into()
}
