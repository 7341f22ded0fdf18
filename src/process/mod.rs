//! Any game of pure chance, as a start and the moves of one round.
//!
//! The solver asks for all moves from a position, and the simulator rolls through one round. Both
//! go to the rules themselves, so neither takes an answer from the other.

mod listed;
mod moves;
mod probabilities;
mod variable;
pub(crate) mod vector;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use dashu_int::UBig;

pub use self::moves::Moves;
pub(crate) use self::probabilities::{Probabilities, Probability, ProbabilityId};
pub(crate) use self::variable::{Focus, Variable, totals_but};
use self::vector::{Assumption, VectorCode};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Weighting;
use crate::model::Outcome;
use crate::number::formula::Formula;
use crate::number::fraction::Fraction;
use crate::number::value::Value;

/// The most numbers in a position, and the most outcomes.
pub(crate) const MAX_WIDTH: usize = 256;
pub(crate) const MAX_OUTCOMES: usize = 2000;

/// A game that you state in Rust. [`Game::from_process`](crate::Game::from_process) makes it one
/// that can be solved and played.
///
/// ```
/// use chipgame::{Game, Moves, Process, Result, SolveOptions};
///
/// /// The gambler's ruin, with 3 of 10 chips.
/// struct Ruin;
///
/// impl Process for Ruin {
///     fn start(&self) -> Vec<i64> {
///         vec![3]
///     }
///
///     fn outcomes(&self) -> Vec<String> {
///         vec!["broke".into(), "rich".into()]
///     }
///
///     fn moves(&self, from: &[i64], moves: &mut Moves) -> Result<()> {
///         for chips in [from[0] - 1, from[0] + 1] {
///             match chips {
///                 0 => moves.end(1, 0, &[chips]),
///                 10 => moves.end(1, 1, &[chips]),
///                 _ => moves.go(1, &[chips]),
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let odds = Game::from_process(Ruin)?.solve(&SolveOptions::default())?;
/// assert_eq!(odds.wins[1].exact, Some("3/10".parse()?));
/// assert_eq!(odds.rounds.unwrap().exact, Some(21.into()));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub trait Process: Send + Sync + 'static {
    /// The first position. Every position has this many numbers, up to 256.
    fn start(&self) -> Vec<i64>;

    /// The names of the ways in which play can end.
    fn outcomes(&self) -> Vec<String>;

    /// Lists what one round can make of a position. It must list the same each time.
    fn moves(&self, from: &[i64], moves: &mut Moves) -> Result<()>;

    /// The names of a position's numbers. The default is `x1`, `x2` and so on.
    fn names(&self) -> Vec<String> {
        (1..=self.start().len()).map(|place| format!("x{place}")).collect()
    }

    /// How a position is shown, if not by its numbers.
    fn label(&self, _position: &[i64]) -> Option<String> {
        None
    }

    /// The number that a name stands for in a mean, if a position only stands for the true state.
    fn value(&self, position: &[i64], place: usize) -> Result<Fraction> {
        Ok(position[place].into())
    }
}

/// A game with rules of your own: [`Rules`](crate::Rules) with their parameters, or a [`Process`].
#[derive(Clone, derive_more::Deref, derive_more::Debug)]
#[debug("CustomGame({:?})", _0.variables)]
#[deref(forward)]
pub struct CustomGame(pub(crate) Arc<Parts>);

pub struct Parts {
    pub variables: Vec<Variable>,
    pub outcomes: Vec<Outcome>,
    pub start: Vec<i64>,
    /// What sets the game apart from others with its rules, for a seed to be mixed with.
    pub seed_words: Vec<u64>,
    pub(crate) source: Box<dyn Source>,
}

pub(crate) trait Source: Send + Sync {
    /// A machine that leaves the running totals in the `ignored` places at 0.
    fn machine(&self, ignored: Vec<usize>, context: Context) -> Box<dyn Machine>;

    /// The number that a word of a position stands for.
    fn value(&self, position: &[i64], place: usize) -> Result<Value>;

    /// The same game with its rounds cut into steps, at each roll that needs no more numbers than a
    /// position has and `extra`. A position then has fewer moves.
    fn in_steps(&self, _extra: usize) -> Option<CustomGame> {
        None
    }

    /// In such a game, the place of a position that is 0 between rounds.
    fn step_place(&self) -> Option<usize> {
        None
    }

    /// The word for a running total with this numerator and denominator.
    fn word(&self, numerator: i64, _denominator: i64) -> i64 {
        numerator
    }

    /// The round as vector code that reports these places of the last position, if it can be.
    fn vector_code(&self, _places: &[usize], _assumed: &mut Vec<Assumption>) -> Option<VectorCode> {
        None
    }

    fn process(&self) -> Option<&dyn Process> {
        None
    }

    /// The weights of each roll so far that had a formula among them, and how they were meant.
    fn symbolic_rolls(&self) -> Vec<(Vec<Formula>, Weighting)> {
        Vec::new()
    }
}

/// Carries out rounds, on one thread.
pub(crate) trait Machine: Send {
    /// Adds every move from a position. It is always given the same `moves`.
    fn moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()>;

    /// Plays on from a point until the round is over or `roll` declines, and leaves there the
    /// point that it came to. Between rounds a point is a position, and within one it is longer.
    fn play(&mut self, point: &mut Vec<i64>, roll: Roller) -> Result<Pause>;
}

/// Picks a side of a lottery, or declines.
pub(crate) type Roller<'a> = &'a mut dyn FnMut(&Lottery) -> Option<usize>;

/// Why a machine stopped playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    BeforeRoll,
    RoundOver,
    Ended(usize),
}

/// What one roll chooses from.
#[derive(Default)]
pub(crate) struct Lottery {
    /// They are left out where a move as a whole is drawn.
    pub faces: Vec<i64>,
    /// The running sums of the whole weights, which are above 0 and share no factor.
    pub sums: Vec<UBig>,
}

impl Lottery {
    pub fn new(faces: Vec<i64>, weights: &[UBig]) -> Self {
        let add = |sum: &mut UBig, weight| {
            *sum += weight;
            Some(sum.clone())
        };
        Self { faces, sums: weights.iter().scan(UBig::ZERO, add).collect() }
    }

    pub fn total(&self) -> &UBig {
        &self.sums[self.sums.len() - 1]
    }

    /// The sums before and after a side, and the total.
    pub fn part(&self, side: usize) -> [UBig; 3] {
        let before = self.sums[..side].last().cloned().unwrap_or_default();
        [before, self.sums[side].clone(), self.total().clone()]
    }

    /// The first bits of each point at which [0, 1) is cut between two sides. They must fit `T`.
    pub fn cuts<T: TryFrom<UBig>>(&self, bits: usize) -> Vec<T> {
        let between = &self.sums[..self.sums.len() - 1];
        between.iter().flat_map(|sum| T::try_from((sum << bits) / self.total())).collect()
    }
}

pub(crate) fn round_too_long() -> Error {
    Error::too_large(
        "one round is past the limit of 50 million steps, for all its ways together; spread its \
         rolls over several rounds, or keep fewer names",
    )
}

/// An outcome holds its name for good, so each name that a program meets is kept, once.
pub(crate) fn kept(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().expect("no one panics with the lock");
    let name = names.get(name).copied().unwrap_or_else(|| String::leak(name.into()));
    names.insert(name);
    name
}

impl CustomGame {
    /// The game of a process, if it has a position and an outcome.
    pub fn new(process: impl Process) -> Result<Self> {
        let (names, outcomes, start) = (process.names(), process.outcomes(), process.start());
        if !(1..=MAX_WIDTH).contains(&start.len()) || names.len() != start.len() {
            let fault = format!("a position needs from 1 to {MAX_WIDTH} numbers, with a name each");
            return Err(Error::invalid(fault));
        }
        if !(1..=MAX_OUTCOMES).contains(&outcomes.len()) {
            return Err(Error::invalid(format!("a game needs from 1 to {MAX_OUTCOMES} outcomes")));
        }
        let source = Box::new(listed::Listed::new(Arc::new(process), start.len(), outcomes.len()));
        let outcomes =
            (0..).zip(outcomes).map(|(k, name)| Outcome::Named(k, kept(&name))).collect();
        let variables = (0..).zip(names).map(|(k, name)| Variable::number(name, k)).collect();
        Ok(Self(Arc::new(Parts { variables, outcomes, start, seed_words: Vec::new(), source })))
    }

    /// The places of the running totals that are not among these.
    pub(crate) fn totals_but(&self, places: &[usize]) -> Vec<usize> {
        totals_but(&self.variables, places)
    }

    /// The first position, with just the running totals in these places.
    pub(crate) fn start_with(&self, places: &[usize]) -> Vec<i64> {
        let mut start = self.start.clone();
        self.totals_but(places).into_iter().for_each(|place| start[place] = 0);
        start
    }

    /// A machine that keeps just the running totals in these places.
    pub(crate) fn machine(&self, places: &[usize], context: &Context) -> Box<dyn Machine> {
        self.source.machine(self.totals_but(places), context.clone())
    }
}

impl PartialEq for CustomGame {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CustomGame {}

impl Hash for CustomGame {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.start.hash(state);
    }
}
