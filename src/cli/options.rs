//! The groups of options that several commands share.

use std::time::Duration;

use clap::Args;

use super::values::{self, one_of};
use crate::error::{Error, Result};
use crate::game::{Bias, Coins, Game, Goal};
use crate::shard::Shard;
use crate::simulate::{SimulateOptions, fresh_seed};
use crate::solve::{Method, SolveOptions};
use crate::study::expression::Expression;
use crate::study::facts::Settings;
use crate::study::range::Ranges;
use crate::study::sweep::Sweep;

const METHODS: &[Method] =
    &[Method::Exact, Method::Dense, Method::Front, Method::Eliminate, Method::Cycles];

#[derive(Args)]
#[command(next_help_heading = "Game")]
pub struct GameOptions {
    /// The smaller amount of chips
    #[arg(short, alias = "a", value_parser = values::whole, allow_hyphen_values = true)]
    a: u64,
    /// The larger amount of chips
    #[arg(short, alias = "b", value_parser = values::whole, allow_hyphen_values = true)]
    b: u64,
    /// Bob's target
    #[arg(short, alias = "n", value_parser = values::whole, allow_hyphen_values = true)]
    n: u64,
    /// Alice's target [default: n]
    #[arg(short, alias = "m", value_parser = values::whole, allow_hyphen_values = true)]
    m: Option<u64>,
    /// The chance that Alice gets a, read exactly: 1/3, 0.1, 1e-20, 30%
    #[arg(short, alias = "p", default_value = "1/2", allow_hyphen_values = true)]
    p: Bias,
    #[command(flatten)]
    rules: RuleOptions,
}

impl GameOptions {
    pub fn build(&self) -> Result<Game> {
        let game = Game::builder(self.a, self.b, self.m.unwrap_or(self.n), self.n);
        game.bias(self.p).coins(self.rules.coins).goal(self.rules.goal).build()
    }
}

#[derive(Args)]
pub struct RuleOptions {
    /// One coin, and Bob gets the other amount; or a coin each
    #[arg(long, default_value = "shared", value_parser = one_of(&[Coins::Shared, Coins::Independent]))]
    coins: Coins,
    /// Win on a multiple of the target, or on reaching it
    #[arg(long, default_value = "multiple", value_parser = one_of(&[Goal::Multiple, Goal::AtLeast]))]
    goal: Goal,
}

#[derive(Args)]
#[command(next_help_heading = "Games")]
pub struct RangeOptions {
    /// Bob's targets: 7, 5,7,11, 3..20, 3..99:2, or expressions
    #[arg(short, alias = "n", value_name = "RANGE", allow_hyphen_values = true)]
    n: Option<String>,
    /// Alice's targets, such as n..3*n [default: n]
    #[arg(short, alias = "m", value_name = "RANGE", allow_hyphen_values = true)]
    m: Option<String>,
    /// The smaller amounts [default: all that are valid]
    #[arg(short, alias = "a", value_name = "RANGE", allow_hyphen_values = true)]
    a: Option<String>,
    /// The larger amounts, such as n-a [default: all that are valid]
    #[arg(short, alias = "b", value_name = "RANGE", allow_hyphen_values = true)]
    b: Option<String>,
    /// The chances that Alice gets a, such as 0..1:1/10 [default: 1/2]
    #[arg(short, alias = "p", value_name = "RANGE", allow_hyphen_values = true)]
    p: Option<String>,
    #[command(flatten)]
    rules: RuleOptions,
    /// Keep only the games for which this holds
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    filter: Option<String>,
}

impl RangeOptions {
    /// Whether none of these options was given.
    pub fn is_empty(&self) -> bool {
        let texts = [&self.a, &self.b, &self.m, &self.n, &self.p, &self.filter];
        texts.iter().all(|text| text.is_none())
            && (self.rules.coins, self.rules.goal) == Default::default()
    }

    /// The sweep. With `max`, the targets that were left out run up to it.
    pub fn sweep(
        &self,
        max: Option<u64>,
        shard: Option<(u64, u64)>,
        settings: Settings,
    ) -> Result<Sweep> {
        let all = max.map(|max| format!("1..{max}"));
        let [m, n] = [&self.m, &self.n].map(|text| text.as_deref().or(all.as_deref()));
        if n.is_none() {
            return Err(Error::invalid("-n is missing; give Bob's targets, such as -n 3..20"));
        }
        let texts = [self.a.as_deref(), self.b.as_deref(), m, n, self.p.as_deref()];
        let filter = self.filter.as_deref().map(Expression::condition).transpose();
        Ok(Sweep {
            ranges: Ranges::new(texts, self.rules.coins, self.rules.goal)?,
            filter: filter.map_err(|error| error.within("--where"))?,
            shard: shard.map_or(Ok(Shard::WHOLE), |(part, parts)| Shard::new(part, parts))?,
            settings,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverOptions {
    /// Give exact fractions
    #[arg(long, conflicts_with_all = ["float", "method"])]
    exact: bool,
    /// Give proven bounds, however small the game
    #[arg(long)]
    float: bool,
    /// Use this method, or refuse if it cannot be trusted on the game
    #[arg(long, value_parser = one_of(METHODS))]
    method: Option<Method>,
    /// The widest allowed bounds [default: 1e-12, or 2e-15 times the mean length if that is more]
    #[arg(long, value_name = "WIDTH", value_parser = values::real, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// Stop solving a game after this long, and give the bounds so far
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
}

impl SolverOptions {
    /// The library's options. `base` stands if no way of solving was chosen.
    pub fn build(&self, base: SolveOptions) -> Result<SolveOptions> {
        let mut options = match self.method {
            Some(Method::Exact) if self.float => {
                return Err(Error::invalid(
                    "--float and --method exact contradict each other; drop one",
                ));
            }
            Some(method) => base.method(method),
            None if self.exact => base.exact(),
            None if self.float => base.float(),
            None => base,
        };
        options = self.tolerance.into_iter().fold(options, SolveOptions::tolerance);
        options = self.time_limit.into_iter().fold(options, SolveOptions::time_limit);
        options.check().map(|()| options)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Simulator")]
pub struct SimulatorOptions {
    /// The number of games to play [default: 1e6]
    #[arg(long, value_parser = values::whole, allow_hyphen_values = true)]
    games: Option<u64>,
    /// Play enough games for an interval of plus or minus this much
    #[arg(long, conflicts_with = "games", value_parser = values::real, allow_hyphen_values = true)]
    margin: Option<f64>,
    /// The seed, which fixes the counts [default: drawn and printed]
    #[arg(long, value_parser = values::whole, allow_hyphen_values = true)]
    pub seed: Option<u64>,
    /// The confidence of the Wilson intervals
    #[arg(long, default_value = "0.95", value_parser = values::real, allow_hyphen_values = true)]
    confidence: f64,
}

impl SimulatorOptions {
    pub fn is_given(&self) -> bool {
        self.games.is_some() || self.margin.is_some() || self.seed.is_some()
    }

    /// The library's options, and the seed, which is drawn here so that all runs share it.
    pub fn build(&self) -> Result<(SimulateOptions, u64)> {
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let mut options = SimulateOptions::default().seed(seed).confidence(self.confidence);
        options = self.games.into_iter().fold(options, SimulateOptions::games);
        options = self.margin.into_iter().fold(options, SimulateOptions::margin);
        options.checked_games().map(|_| (options, seed))
    }
}
