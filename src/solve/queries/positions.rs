//! The odds from each position, and how often each is visited.

use std::ops::AddAssign;

use super::list;
use super::prepared::Prepared;
use crate::error::Result;
use crate::game::Game;
use crate::graph::Graph;
use crate::model::Model;
use crate::number::estimate::Estimate;
use crate::solve::accuracy::Detail;
use crate::solve::chain::{self, Direction, Solved, Solver, Task, exact};
use crate::solve::choose::give_up_if;
use crate::solve::method::Method;
use crate::solve::numeric::double_double::{DD_ROUNDING, DoubleDouble};
use crate::solve::options::SolveOptions;
use crate::solve::solution::Quantity;
use crate::solve::walks::lists::{self, List};

/// What a residual may leave open of a probability, and of a position's visits, which are often
/// small.
const ODDS_ERROR: f64 = 1e-14;
const VISITS_ERROR: f64 = 1e-17;

/// The odds from the start and from each position in play, and how often each is visited.
///
/// State 0 is the start, and the others follow in order of their chips.
#[derive(Clone, Debug)]
pub struct Positions {
    positions: Vec<i64>,
    /// The place of each state in the columns.
    order: Vec<usize>,
    /// Each player's wins, the mean and the visits.
    columns: Vec<Column>,
    /// In the order of the columns, whether play may end from each state, and whether it may not.
    /// They are empty if it surely ends.
    fates: [Vec<bool>; 2],
}

#[derive(Clone, Debug)]
enum Column {
    Fractions(Vec<Quantity>),
    Doubles { values: Vec<f64>, relative: f64, absolute: f64 },
}

impl Column {
    fn get(&self, state: usize, most: f64) -> Quantity {
        match self {
            Self::Fractions(fractions) => fractions[state].clone(),
            Self::Doubles { absolute: 0.0, values, .. } => Estimate::certain(values[state]).into(),
            Self::Doubles { values, relative, absolute } => {
                let Estimate { value, lower, upper } =
                    Estimate::around(values[state], values[state] * relative + absolute);
                Estimate { value: value.min(most), lower, upper: upper.min(most) }.into()
            }
        }
    }
}

impl Positions {
    /// The number of states.
    pub fn states(&self) -> usize {
        self.order.len()
    }

    /// Each player's chips in a state; residues where the goal is a multiple.
    pub fn position(&self, state: usize) -> &[i64] {
        let width = self.positions.len() / self.states();
        &self.positions[state * width..][..width]
    }

    /// Each player's probability of winning from a state.
    pub fn wins(&self, state: usize) -> Vec<Quantity> {
        let wins = &self.columns[..self.columns.len() - 2];
        wins.iter().map(|column| column.get(self.order[state], 1.0)).collect()
    }

    /// The mean number of further rounds.
    pub fn rounds(&self, state: usize) -> Quantity {
        if self.fates[1].get(self.order[state]) == Some(&true) {
            return Estimate::certain(f64::INFINITY).into();
        }
        self.columns[self.columns.len() - 2].get(self.order[state], f64::INFINITY)
    }

    /// The mean number of rounds that begin in a state.
    pub fn visits(&self, state: usize) -> Quantity {
        if self.fates[0].get(self.order[state]) == Some(&false) {
            return Estimate { value: 0.0, lower: 0.0, upper: f64::INFINITY }.into();
        }
        self.columns[self.columns.len() - 1].get(self.order[state], f64::INFINITY)
    }

    fn of_list(model: &Model, List { mut positions, columns, absolute }: List) -> Self {
        let start = model.first_position();
        let first = positions.chunks(start.len()).position(|position| position == start);
        let first = first.expect("the start is in play");
        let mut order: Vec<_> = (0..columns[0].len()).collect();
        order[..=first].rotate_right(1);
        positions[..(first + 1) * start.len()].rotate_right(start.len());
        let column = |(column, values)| {
            let is_zero = column < start.len() && !model.may_win(column);
            let absolute = if is_zero { 0.0 } else { absolute };
            Column::Doubles { values, relative: lists::RELATIVE, absolute }
        };
        let columns = columns.into_iter().enumerate().map(column).collect();
        Self { positions, order, columns, fates: Default::default() }
    }

    /// The columns list the graph's states in its own order. The outcome `never` is no end.
    fn new(graph: &Graph, columns: Vec<Column>, never: usize) -> Self {
        let mut order: Vec<_> = (0..graph.chain.len()).collect();
        order.sort_unstable_by_key(|&state| (state != graph.chain.start, graph.position(state)));
        let positions = order.iter().flat_map(|&state| graph.position(state)).copied().collect();
        let is_never = |sink: usize| graph.absorbing[sink].outcome == never;
        let mut fates = <[Vec<bool>; 2]>::default();
        if (0..graph.absorbing.len()).any(is_never) {
            fates = [graph.chain.reaching(|sink| !is_never(sink)), graph.chain.reaching(is_never)];
        }
        Self { positions, order, columns, fates }
    }
}

impl Game {
    /// The odds from each position, and its expected visits. They are exact for a small game.
    ///
    /// Where play may never end, the mean has the bounds infinity and infinity. The visits to a
    /// position from which it cannot end are not found, and have the bounds 0 and infinity.
    pub fn positions(&self, options: &SolveOptions) -> Result<Positions> {
        self.check_finite("a list of positions")?;
        let options = &SolveOptions { detail: Detail::States, ..options.clone() };
        let game = Prepared::new(self, options, &options.start(Default::default()))?;
        let by_products = game.problem().and_then(|own| lists::candidate(own, Positions::of_list));
        let (wins, never) = (self.wins().len(), self.outcomes().len());
        let of_graph = |task: Task| {
            let solve =
                if task.budget.cost.method == Method::Exact { in_fractions } else { in_doubles };
            Ok(Positions::new(task.graph, solve(task, wins)?, never))
        };
        list::answer(&game, by_products, wins + 2, options, &of_graph)
    }
}

/// Each state's probability of ending with this outcome in one move. `table` has that of each weight.
fn exits<T: Clone + Default + AddAssign>(graph: &Graph, table: &[T], outcome: usize) -> Vec<T> {
    let mut sums = vec![T::default(); graph.chain.len()];
    let exits = graph.chain.exits().filter(|&(_, end, _)| graph.absorbing[end].outcome == outcome);
    exits.for_each(|(state, _, weight)| sums[state] += table[weight].clone());
    sums
}

fn in_fractions(Task { graph, budget, .. }: Task, wins: usize) -> Result<Vec<Column>> {
    let (chain, probabilities) = (&graph.chain, graph.chain.fractions());
    let sources = (0..wins).map(|outcome| exits(graph, &probabilities, outcome));
    let sources = sources.chain([vec![1.into(); chain.len()]]);
    let backward = exact::solver(chain, Direction::Backward, budget)?;
    let mut columns = sources.map(backward).collect::<Result<Vec<_>>>()?;
    let start = (0..chain.len()).map(|state| u8::from(state == chain.start).into());
    columns.push(exact::solver(chain, Direction::Forward, budget)?(start.collect())?);
    let quantities = |column: Vec<_>| column.into_iter().map(Quantity::exactly).collect();
    Ok(columns.into_iter().map(quantities).map(Column::Fractions).collect())
}

fn in_doubles(Task { graph, accuracy, budget }: Task, wins: usize) -> Result<Vec<Column>> {
    let (chain, mut columns) = (&graph.chain, Vec::new());
    let mut solver = Solver::new(chain, budget)?;
    let probabilities = chain::probabilities(chain);
    for column in 0..wins + 2 {
        let can_occur = || chain.exits().any(|(_, end, _)| graph.absorbing[end].outcome == column);
        let (direction, source, error) = match column.checked_sub(wins) {
            None => (Direction::Backward, exits(graph, &probabilities, column), ODDS_ERROR),
            Some(0) => (Direction::Backward, vec![DoubleDouble::ONE; chain.len()], ODDS_ERROR),
            _ => (Direction::Forward, chain::at_start(chain), VISITS_ERROR),
        };
        let Solved { values, relative, absolute } = match column >= wins || can_occur() {
            true => solver.solve(direction, source, error)?,
            false => Solved { values: source, relative: 0.0, absolute: 0.0 },
        };
        // The source's own probabilities were rounded and added up.
        let relative = relative + (probabilities.len() + 1) as f64 * DD_ROUNDING;
        let is_wide = column < wins && 2.0 * (relative + absolute) > accuracy.width(0.0);
        give_up_if(is_wide || values.iter().any(|value| !value.high.is_finite()))?;
        let values = values.iter().map(|value| value.high).collect();
        columns.push(Column::Doubles { values, relative, absolute });
        budget.context.report(columns.len() as f64 / (wins + 2) as f64)?;
    }
    Ok(columns)
}
