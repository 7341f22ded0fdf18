//! The candidates of the chain methods, from a chain's predicted or measured shape.

use std::rc::Rc;

use super::exact::{dixon, shoot};
use super::{gauss_seidel, gth, lu};
use crate::error::Result;
use crate::graph::{Graph, MAX_ENTRIES, MAX_MOVES};
use crate::solve::accuracy::Accuracy;
use crate::solve::choose::{Budget, Candidate, Cost, Preference};
use crate::solve::method::Method;

/// Measured time to search one move, and to set up its equation in whole numbers.
const SECONDS_OF_SETUP: f64 = 1e-7;
/// Up to here LU is about as fast as anything.
const SMALL_STATES: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Technique {
    Dense,
    Iterate,
    Eliminate,
    Shooting,
    Lifting,
}

impl Technique {
    pub fn method(self) -> Method {
        match self {
            Self::Dense => Method::Dense,
            Self::Iterate => Method::Iterate,
            Self::Eliminate => Method::Eliminate,
            Self::Shooting | Self::Lifting => Method::Exact,
        }
    }
}

/// What a question needs a graph to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only how play from the start ends.
    Outcomes,
    /// Also the position on which it ends.
    LastPositions,
    /// Just the states that can occur, each on its own.
    States,
}

impl Detail {
    /// In a list, each is a row of the answer.
    pub fn most_states(self) -> usize {
        if self == Self::Outcomes { gth::MAX_STATES as usize } else { 10_000_000 }
    }
}

/// A game that can be made into a chain, with what is asked of it.
pub trait Chained {
    fn accuracy(&self) -> &Accuracy;

    fn structure(&self) -> Structure;

    /// The graph as a technique likes it best, unless it proves too large for its turn. With no
    /// technique, any order will do.
    fn graph(
        &self,
        technique: Option<Technique>,
        detail: Detail,
        budget: Budget,
    ) -> Result<Option<Rc<Graph>>>;
}

/// A technique's turn on a game's graph.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub graph: &'a Graph,
    pub technique: Technique,
    pub accuracy: &'a Accuracy,
    pub budget: Budget<'a>,
}

/// For each technique, the candidate that makes the game's graph and calls `answer` on it.
pub fn candidates<'a, T>(
    game: &'a dyn Chained,
    costs: Vec<(Technique, Cost)>,
    detail: Detail,
    answer: impl Fn(Task) -> Result<Option<T>> + Copy + 'a,
) -> Vec<Candidate<'a, T>> {
    let candidate = |(technique, cost): (Technique, Cost)| {
        cost.candidate(move |budget| {
            let graph = game.graph(Some(technique), detail, budget)?;
            let accuracy = game.accuracy();
            graph
                .as_deref()
                .map_or(Ok(None), |graph| answer(Task { graph, technique, accuracy, budget }))
        })
    };
    costs.into_iter().map(candidate).collect()
}

/// The features of a chain that the methods' times depend on.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    pub states: f64,
    /// The mean number of moves from a state.
    pub moves: f64,
    /// The states that lie at one distance from the start.
    pub width: f64,
    /// The plain sweeps that would empty the chain. They are infinite if play is too long for that.
    pub sweeps: f64,
    /// The same chain as equations in whole numbers.
    pub equations: dixon::Work,
}

impl Structure {
    fn fits(&self, most_states: f64) -> bool {
        self.states <= most_states
            && self.moves <= MAX_MOVES
            && self.states * self.moves <= MAX_ENTRIES
    }

    /// The floating-point techniques that suit it. `solves` is 1 for the flows from the start
    /// alone.
    pub fn float_costs(&self, accuracy: &Accuracy, solves: f64) -> Vec<(Technique, Cost)> {
        let (Self { states, moves, width, sweeps, .. }, mut costs) = (*self, Vec::new());
        if sweeps.is_finite() && self.fits(lu::MAX_STATES as f64) {
            let cost = Cost::new(Method::Dense, "", lu::cost(states, moves, width));
            let is_small = states <= SMALL_STATES && accuracy.seconds_for_digits == 0.0;
            costs.push((Technique::Dense, cost.preferred_if(is_small, Preference::SmallChain)));
        }
        if sweeps.is_finite() && self.fits(gth::MAX_STATES) {
            let cost = Cost::new(Method::Iterate, "", gauss_seidel::cost(states, moves, sweeps));
            costs.push((Technique::Iterate, cost.times(solves)));
        }
        if self.fits(gth::MAX_STATES) {
            let predicted = gth::cost(states, moves, width, solves > 1.0);
            let cost = Cost::new(Method::Eliminate, "", predicted).times(solves.min(2.0));
            let is_worth_it = cost.seconds <= accuracy.seconds_for_digits;
            let cost = cost.preferred_if(is_worth_it, Preference::AllDigits);
            costs.push((Technique::Eliminate, cost));
        }
        costs
    }

    /// The exact techniques that suit it, for one solve. Lifting comes last.
    pub fn exact_costs(&self) -> Vec<(Technique, Cost)> {
        let (dixon::Work { cells, terms, bits, .. }, mut costs) = (self.equations, Vec::new());
        if !self.fits(dixon::MAX_STATES) {
            return costs;
        }
        let mut add = |technique, detail, (seconds, bytes): (f64, f64)| {
            let predicted = (seconds + SECONDS_OF_SETUP * terms, bytes);
            costs.push((technique, Cost::new(Method::Exact, detail, predicted)));
        };
        if self.width <= shoot::MOST_FREE as f64
            && self.moves <= shoot::MOST_MOVES
            && bits <= shoot::MOST_BITS
        {
            // Weights other than 1 are divided by, and lengthen the numbers all along.
            let length = cells / self.width * (3.0 * bits - 2.5);
            let seconds = shoot::seconds(terms + cells, self.width + 2.0, length);
            add(Technique::Shooting, "by shooting", (seconds, 100.0 * (terms + cells)));
        }
        add(Technique::Lifting, "by lifting", self.equations.cost());
        costs
    }
}
