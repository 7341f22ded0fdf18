//! The odds from each position, and how often each is visited.

use super::list;
use crate::error::Result;
use crate::graph::{Explorer, Graph};
use crate::model::Model;
use crate::number::estimate::Estimate;
use crate::process::CustomGame;
use crate::solve::aim::Aim;
use crate::solve::chain::exact::Everywhere;
use crate::solve::chain::{self, Detail, Direction, Solved, Solver, Technique};
use crate::solve::choose::Turn;
use crate::solve::numeric::pair::{PAIR_ROUNDING, Pair};
use crate::solve::odds::Quantity;
use crate::solve::options::SolveOptions;
use crate::solve::walks::lists::{self, List};

/// What a residual may leave open of a chance, and of a position's visits, which are often small.
const CHANCE_ERROR: f64 = 1e-14;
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
    /// In the order of the columns. It is empty for a built-in game, which surely ends.
    fates: Vec<Fate>,
}

#[derive(Clone, Copy, Debug)]
struct Fate {
    may_end: bool,
    may_not: bool,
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

    /// Each player's chance to win from a state.
    pub fn wins(&self, state: usize) -> Vec<Quantity> {
        self.columns[..self.columns.len() - 2]
            .iter()
            .map(|column| column.get(self.order[state], 1.0))
            .collect()
    }

    /// The mean number of further rounds.
    pub fn rounds(&self, state: usize) -> Quantity {
        if self.fates.get(self.order[state]).is_some_and(|fate| fate.may_not) {
            return Estimate::certain(f64::INFINITY).into();
        }
        self.columns[self.columns.len() - 2].get(self.order[state], f64::INFINITY)
    }

    /// The mean number of rounds that begin in a state.
    pub fn visits(&self, state: usize) -> Quantity {
        if self.fates.get(self.order[state]).is_some_and(|fate| !fate.may_end) {
            return Estimate { value: 0.0, lower: 0.0, upper: f64::INFINITY }.into();
        }
        self.columns[self.columns.len() - 1].get(self.order[state], f64::INFINITY)
    }

    fn of_list(model: &Model, List { mut positions, columns, absolute }: List) -> Self {
        let start: Vec<_> = model.tracks().iter().map(|track| track.start).collect();
        let first = positions
            .chunks(start.len())
            .position(|position| position == start)
            .expect("the start is in play");
        let mut order: Vec<_> = (0..columns[0].len()).collect();
        order[..=first].rotate_right(1);
        positions[..(first + 1) * start.len()].rotate_right(start.len());
        let column = |(column, values)| {
            let is_zero = column < start.len() && !model.may_win(column);
            Column::Doubles {
                values,
                relative: lists::RELATIVE,
                absolute: if is_zero { 0.0 } else { absolute },
            }
        };
        Self {
            positions,
            order,
            columns: columns.into_iter().enumerate().map(column).collect(),
            fates: Vec::new(),
        }
    }

    /// The columns list the graph's states in its own order.
    fn new(graph: &Graph, columns: Vec<Column>) -> Self {
        let mut order: Vec<_> = (0..graph.chain.len()).collect();
        order.sort_unstable_by_key(|&state| (state != graph.chain.start, graph.position(state)));
        let positions = order.iter().flat_map(|&state| graph.position(state)).copied().collect();
        Self { positions, order, columns, fates: Vec::new() }
    }
}

impl Model {
    /// The odds from each position, and its expected visits. They are exact for a small game.
    pub fn positions(&self, options: &SolveOptions) -> Result<Positions> {
        self.check_finite("a list of positions")?;
        let (problem, solves) = (&list::problem(self, options)?, self.players().len() + 2);
        let by_products = lists::quote(problem, false).map(|quote| {
            quote.offer(|turn| {
                Ok(lists::positions(problem, turn)?.map(|list| Positions::of_list(self, list)))
            })
        });
        list::answer_or(by_products, problem, Detail::States, solves, options, positions_of)
    }
}

impl CustomGame {
    /// The odds from each position, and its expected visits. They are exact for a small game.
    ///
    /// Where play may never end, the mean has the bounds infinity and infinity. The visits to a
    /// position from which it cannot end are not found, and have the bounds 0 and infinity.
    pub fn positions(&self, options: &SolveOptions) -> Result<Positions> {
        options.check()?;
        let (context, most) = (
            &options.start(Default::default()),
            Detail::States.most_states().min(options.most_positions()),
        );
        let explorer = self.closed(
            "a list of positions needs",
            most,
            Explorer::new(self, false, context),
            context,
        )?;
        let (searched, never) = (
            self.searched(explorer.into_graph(), options, context)?.with_aim(list::aim),
            self.outcomes().len(),
        );
        list::answer(
            &searched,
            Detail::States,
            never + 2,
            options,
            |graph, technique, aim, turn| {
                let reaching = |counts: fn(&usize, &usize) -> bool| {
                    graph.chain.reaching(|end| counts(&graph.endings[end].outcome, &never))
                };
                let positions = positions_of(graph, technique, &Aim { wins: never, ..*aim }, turn)?;
                let fates = || {
                    reaching(usize::lt)
                        .into_iter()
                        .zip(reaching(usize::eq))
                        .map(|(may_end, may_not)| Fate { may_end, may_not })
                };
                Ok(positions.map(|positions| Positions { fates: fates().collect(), ..positions }))
            },
        )
    }
}

fn positions_of(
    graph: &Graph,
    technique: Technique,
    aim: &Aim,
    turn: Turn,
) -> Result<Option<Positions>> {
    let columns = match technique {
        Technique::Lifting => Some(in_fractions(graph, aim, turn)?),
        _ => in_doubles(graph, technique, aim, turn)?,
    };
    Ok(columns.map(|columns| Positions::new(graph, columns)))
}

fn in_fractions(graph: &Graph, aim: &Aim, turn: Turn) -> Result<Vec<Column>> {
    let backward = Everywhere::new(&graph.chain, Direction::Backward, turn)?;
    let chances =
        (0..aim.wins).map(|outcome| backward.chances(|end| graph.endings[end].outcome == outcome));
    let mut columns = chances.collect::<Result<Vec<_>>>()?;
    columns.push(backward.rounds()?);
    columns.push(Everywhere::new(&graph.chain, Direction::Forward, turn)?.rounds()?);
    let column = |fractions: Vec<_>| {
        Column::Fractions(fractions.into_iter().map(Quantity::exactly).collect())
    };
    Ok(columns.into_iter().map(column).collect())
}

fn in_doubles(
    graph: &Graph,
    technique: Technique,
    aim: &Aim,
    turn: Turn,
) -> Result<Option<Vec<Column>>> {
    let (chain, mut columns) = (&graph.chain, Vec::new());
    let Some(mut solver) = Solver::new(chain, technique, turn)? else { return Ok(None) };
    let chances = chain::chances(chain);
    for column in 0..aim.wins + 2 {
        let mut source = vec![Pair::ZERO; chain.len()];
        let mut exits =
            chain.exits().filter(|&(_, end, _)| graph.endings[end].outcome == column).peekable();
        let Solved { values, relative, absolute } = match column.checked_sub(aim.wins) {
            None if exits.peek().is_none() => {
                Solved { values: source, relative: 0.0, absolute: 0.0 }
            }
            None => {
                exits.for_each(|(state, _, weight)| source[state] += chances[weight]);
                solver.solve(Direction::Backward, source, CHANCE_ERROR, turn.context)?
            }
            Some(0) => solver.solve(
                Direction::Backward,
                vec![Pair::ONE; chain.len()],
                CHANCE_ERROR,
                turn.context,
            )?,
            _ => solver.solve(
                Direction::Forward,
                chain::at_start(chain),
                VISITS_ERROR,
                turn.context,
            )?,
        };
        // The source's own chances were rounded and added up.
        let relative = relative + (chances.len() + 1) as f64 * PAIR_ROUNDING;
        let is_wide = column < aim.wins && 2.0 * (relative + absolute) > aim.width(0.0);
        if is_wide || values.iter().any(|value| !value.high.is_finite()) {
            return Ok(None);
        }
        columns.push(Column::Doubles {
            values: values.iter().map(|value| value.high).collect(),
            relative,
            absolute,
        });
        turn.context.report(columns.len() as f64 / (aim.wins + 2) as f64)?;
    }
    Ok(Some(columns))
}
