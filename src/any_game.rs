//! A game of either kind. Whatever lies above the solver and the simulator asks this, and so need
//! not know which kind it has.

use crate::context::Context;
use crate::error::Result;
use crate::graph::Matrix;
use crate::model::{Model, Outcome, in_words};
use crate::process::CustomGame;
use crate::simulate::{SimulateOptions, Tally, Turn};
use crate::solve::{LastPosition, LengthOptions, Odds, Plan, Positions, RoundOdds, SolveOptions};

#[derive(Clone, Debug)]
pub enum AnyGame {
    BuiltIn(Model),
    Custom(CustomGame),
}

type Stream<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// Methods that both kinds have.
macro_rules! of_either {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {$(
        pub fn $name(&self, $($argument: $kind),*) -> $answer {
            match self {
                Self::BuiltIn(model) => model.$name($($argument),*),
                Self::Custom(game) => game.$name($($argument),*),
            }
        }
    )*};
}

impl AnyGame {
    of_either! {
        fn solve(options: &SolveOptions) -> Result<Odds>;
        fn solve_if_small(options: &SolveOptions) -> Result<Option<Odds>>;
        fn plan(options: &SolveOptions) -> Result<Plan>;
        fn positions(options: &SolveOptions) -> Result<Positions>;
        fn matrix(context: &Context) -> Result<Matrix>;
        fn matrix_up_to(states: usize, context: &Context) -> Result<Option<Matrix>>;
        fn simulate(options: &SimulateOptions) -> Result<Tally>;
        fn default_max_rounds() -> Option<u64>;
    }

    pub fn model(&self) -> Option<&Model> {
        if let Self::BuiltIn(model) = self { Some(model) } else { None }
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        match self {
            Self::BuiltIn(model) => model.outcomes(),
            Self::Custom(game) => game.outcomes().into(),
        }
    }

    /// The outcomes that are no draw, in the order of each list of wins.
    pub fn wins(&self) -> Vec<Outcome> {
        self.outcomes().into_iter().filter(|&outcome| outcome != Outcome::Draw).collect()
    }

    /// A position as `3` or `(1,2)`, or by its label.
    pub fn in_words(&self, position: &[i64]) -> String {
        self.label(position).unwrap_or_else(|| in_words(position))
    }

    pub fn label(&self, position: &[i64]) -> Option<String> {
        if let Self::Custom(game) = self { game.label(position) } else { None }
    }

    /// Refuses `what` at no cost, if the positions are known to be endless.
    pub fn check_finite(&self, what: &str) -> Result<()> {
        self.model().map_or(Ok(()), |model| model.check_finite(what))
    }

    /// Refuses at no cost, if the game is known to be too large for fractions.
    pub fn check_exact_size(&self) -> Result<()> {
        self.model().map_or(Ok(()), Model::check_exact_size)
    }

    /// An upper bound on the chance that play never ends.
    pub fn most_never(&self, context: &Context) -> Result<f64> {
        match self {
            Self::BuiltIn(model) if !model.may_never_end() => Ok(0.0),
            _ => Ok(self
                .solve(&SolveOptions::default().float().context(context.quiet()))?
                .never
                .bounds
                .upper),
        }
    }

    /// With them comes a bound on the chance of all that was not searched, if any was not.
    pub fn endings(&self, options: &SolveOptions) -> Result<(Vec<LastPosition>, Option<f64>)> {
        match self {
            Self::BuiltIn(model) => model.endings(options).map(|endings| (endings, None)),
            Self::Custom(game) => game.endings(options),
        }
    }

    pub fn lengths(&self, up_to: u64, options: &LengthOptions) -> Result<Stream<RoundOdds>> {
        Ok(match self {
            Self::BuiltIn(model) => Box::new(model.lengths(up_to, options)?),
            Self::Custom(game) => Box::new(game.lengths(up_to, options)?),
        })
    }

    pub fn play(&self, seed: u64) -> Stream<Turn> {
        match self {
            Self::BuiltIn(model) => Box::new(model.play(seed).map(Ok)),
            Self::Custom(game) => Box::new(game.play(seed)),
        }
    }
}
