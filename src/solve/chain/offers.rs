//! The offers of the chain methods, from a chain's predicted or measured shape.

use std::rc::Rc;

use super::exact::{lift, shoot};
use super::{dense, eliminate, iterate};

use crate::error::Result;
use crate::graph::{Graph, MAX_ENTRIES, MAX_MOVES};
use crate::solve::aim::Aim;
use crate::solve::choose::{Offer, Preference, Quote, Turn};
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
        if self == Self::Outcomes { eliminate::MAX_STATES as usize } else { 10_000_000 }
    }
}

/// A game that can be made into a chain, with what is asked of it.
pub trait Chained {
    fn aim(&self) -> &Aim;

    fn shape(&self) -> Shape;

    /// The graph as a technique likes it best, unless it proves too large for its turn. With no
    /// technique, any order will do.
    fn graph(
        &self,
        technique: Option<Technique>,
        detail: Detail,
        turn: Turn,
    ) -> Result<Option<Rc<Graph>>>;
}

/// For each quote, the offer to make the game's graph and to `answer` from it.
pub fn offers<'a, T>(
    game: &'a dyn Chained,
    quotes: Vec<(Technique, Quote)>,
    detail: Detail,
    answer: impl Fn(&Graph, Technique, &Aim, Turn) -> Result<Option<T>> + Copy + 'a,
) -> Vec<Offer<'a, T>> {
    let offer = |(technique, quote): (Technique, Quote)| {
        quote.offer(move |turn| {
            let graph = game.graph(Some(technique), detail, turn)?;
            graph.map_or(Ok(None), |graph| answer(&graph, technique, game.aim(), turn))
        })
    };
    quotes.into_iter().map(offer).collect()
}

/// The features of a chain that the methods' times depend on.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub states: f64,
    /// The mean number of moves from a state.
    pub moves: f64,
    /// The states that lie at one distance from the start.
    pub width: f64,
    /// The plain sweeps that would empty the chain. They are infinite if play is too long for that.
    pub sweeps: f64,
    /// The same chain as equations in whole numbers.
    pub equations: lift::Work,
}

impl Shape {
    fn fits(&self, most_states: f64) -> bool {
        self.states <= most_states
            && self.moves <= MAX_MOVES
            && self.states * self.moves <= MAX_ENTRIES
    }

    /// The floating-point techniques that suit it. `solves` is 1 for the flows from the start alone.
    pub fn float_quotes(&self, aim: &Aim, solves: f64) -> Vec<(Technique, Quote)> {
        let (Self { states, moves, width, sweeps, .. }, mut quotes) = (*self, Vec::new());
        if sweeps.is_finite() && self.fits(dense::MAX_STATES as f64) {
            let quote =
                Quote::new(Method::Dense, "", dense::cost(states, moves)).times(solves.min(2.0));
            let is_small = states <= SMALL_STATES && aim.seconds_for_digits == 0.0;
            quotes.push((Technique::Dense, quote.preferred_if(is_small, Preference::SmallChain)));
        }
        if sweeps.is_finite() && self.fits(eliminate::MAX_STATES) {
            let quote = Quote::new(Method::Iterate, "", iterate::cost(states, moves, sweeps));
            quotes.push((Technique::Iterate, quote.times(solves)));
        }
        if self.fits(eliminate::MAX_STATES) {
            let cost = eliminate::cost(states, moves, width, solves > 1.0);
            let quote = Quote::new(Method::Eliminate, "", cost).times(solves.min(2.0));
            let is_worth_it = quote.seconds <= aim.seconds_for_digits;
            let quote = quote.preferred_if(is_worth_it, Preference::AllDigits);
            quotes.push((Technique::Eliminate, quote));
        }
        quotes
    }

    /// The exact techniques that suit it, for one solve. Lifting comes last.
    pub fn exact_quotes(&self) -> Vec<(Technique, Quote)> {
        let (lift::Work { cells, terms, bits, .. }, mut quotes) = (self.equations, Vec::new());
        if !self.fits(lift::MAX_STATES) {
            return quotes;
        }
        let mut add = |technique, detail, (seconds, bytes): (f64, f64)| {
            let cost = (seconds + SECONDS_OF_SETUP * terms, bytes);
            quotes.push((technique, Quote::new(Method::Exact, detail, cost)));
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
        quotes
    }
}
