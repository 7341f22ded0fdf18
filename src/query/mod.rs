//! From options to a typed query. All that a user gives is read and checked here, once.
//!
//! A [`Request`] holds options by name. [`Query::new`] reads them by the list in `setting`, makes
//! the `games` that they describe, and parses their expressions in the `scope` of those games.

mod column;
mod command;
mod custom;
mod event;
mod expression;
pub(crate) mod field;
pub(crate) mod games;
mod input;
pub(crate) mod point;
mod request;
pub(crate) mod row_fields;
mod scope;
mod setting;

use std::sync::Arc;

pub(crate) use self::column::Computed;
pub use self::command::{Command, Plot};
pub(crate) use self::event::Event;
pub(crate) use self::expression::{Expression, Name, Node, Summary};
use self::field::Source;
use self::games::{Case, Games};
pub use self::input::Input;
use self::point::{GAMES, SEED};
pub use self::request::Request;
use self::scope::{Level, check_distinct};
use self::setting::Options;
pub use self::setting::Setting;
#[cfg(feature = "cli")]
pub(crate) use self::setting::{Group, Reader};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Tokens, Type};
use crate::simulate::{SimulateOptions, fresh_seed};
use crate::solve::{Method, SolveOptions};
use crate::table::{Digits, Medium};

/// A command with all that it was given, typed and checked.
pub(crate) struct Query {
    pub command: Command,
    pub options: Options,
    pub games: Games,
    /// The one game, unless there are ranges.
    pub case: Option<Case>,
    pub solver: SolveOptions,
    /// For all but `games` and `seed`, which each game has for itself.
    pub simulator: SimulateOptions,
    /// Whether played games were asked for, by a number, a margin or a seed.
    pub is_played: bool,
    /// The seed for games that were given none. It is drawn once, so that all of them share it.
    pub drawn_seed: Option<u64>,
    /// The fields of the command's own rows, as columns.
    pub row: Vec<Computed>,
    /// The columns that were chosen. A command fills in its own if there are none.
    pub columns: Vec<Computed>,
    pub filter: Option<Expression>,
    pub sort: Vec<Expression>,
    /// What runs down a grid, and what runs across it.
    pub pivot: Option<[Computed; 2]>,
    pub by: Option<Expression>,
    /// What `claim`, `equation` or `of` gives.
    pub subject: Option<Expression>,
}

impl Query {
    pub fn new(command: Command, request: &Request, context: &Context) -> Result<Self> {
        let options = request.options(command)?;
        check_complete(command, request, &options)?;
        let games = Games::new(command, request, &options, context)?;
        let is_lone_formula = command == Command::Formula && !games.vary() && !request.has("where");
        let case = (!command.takes_ranges() || is_lone_formula).then(|| games.one()).transpose()?;
        let is_played = ["games", "margin", "seed"].into_iter().any(|name| request.has(name));

        let of_games = games.scope.at(Level::Record);
        let row = match (command, &case) {
            (Command::Root, _) => row_fields::of_roots(),
            (Command::Formula, _) => row_fields::of_formulas(&games),
            (_, Some(case)) => row_fields::of_game(command, case.game()?, &games, is_played),
            (_, None) => Vec::new(),
        };
        check_distinct(row.iter().map(|column| column.name()))?;
        let mut scope = of_games.clone();
        scope.row = row.into_iter().map(Arc::new).collect();
        let row = scope.row.iter().enumerate().map(|(place, column)| {
            games.column(Expression::of_name(Name::Row(place, column.clone()), &column.name))
        });
        let row = row.collect();
        let columns = request.read("columns", |input| games.columns(input, &mut scope))?;
        // A filter of games comes before their rows.
        let filtered = if games.unknown.is_some() { &of_games } else { &scope };
        let sort = request.read("sort", |input| {
            input.list(
                |tokens| single_value(tokens, &scope),
                |_| Err(Error::invalid("give it as text")),
            )
        });
        let subject = match command {
            Command::Verify => request.read("claim", |input| input.expression(&scope, Type::Truth)),
            Command::Root => {
                request.read("equation", |input| input.expression(&of_games, Type::Truth))
            }
            Command::Guess => request.read("of", |input| input.expression(&scope, Type::Number)),
            _ => request.read("of", |input| {
                let mut tokens = Tokens::new(input.text()?);
                tokens
                    .quantity(&scope.at(Level::LastPosition))
                    .and_then(|of| tokens.finish().map(|()| of))
            }),
        };
        let query = Self {
            command,
            case,
            solver: solver(command, &options, request)?,
            simulator: options.simulator.checked_games().map(|_| options.simulator.clone())?,
            is_played,
            drawn_seed: (!request.has("seed")).then(fresh_seed),
            row,
            columns: columns.unwrap_or_default(),
            filter: request.read("where", |input| input.expression(filtered, Type::Truth))?,
            sort: sort?.unwrap_or_default(),
            pivot: request
                .read("pivot", |input| pivot(games.columns(input, &mut scope.clone())?))?,
            by: request.read("by", |input| {
                let mut tokens = Tokens::new(input.text()?);
                single_value(&mut tokens, &scope).and_then(|by| tokens.finish().map(|()| by))
            })?,
            subject: subject?,
            options,
            games,
        };
        query.check().map(|()| query)
    }

    /// Every expression that will be evaluated.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> + Clone {
        let columns = self.columns.iter().chain(self.pivot.iter().flatten());
        let others = self.filter.iter().chain(&self.sort).chain(&self.by).chain(&self.subject);
        columns.map(|computed| &computed.expression).chain(others)
    }

    /// The one game, of a command that takes no ranges.
    pub fn case(&self) -> &Case {
        self.case.as_ref().expect("a query without ranges has its game")
    }

    /// Whether a program reads the answer, so that a name must always mean the same.
    pub fn is_for_programs(&self) -> bool {
        self.options.medium != Some(Medium::People)
    }

    /// The digits that must be settled. A library's caller may write a table in any format.
    pub fn digits(&self, is_record: bool) -> Digits {
        let unsaid = if self.options.places.is_some() { Medium::People } else { Medium::Doubles };
        Digits::new(self.options.medium.unwrap_or(unsaid), self.options.places, is_record)
    }

    /// The digits of a lone number in a sentence.
    pub fn digits_in_words(&self) -> Digits {
        Digits::new(Medium::People, self.options.places, true)
    }

    pub fn seed_for(&self, case: &Case) -> Result<u64> {
        let given = case.point[SEED].as_ref().map(input::count).transpose();
        Ok(given
            .map_err(Error::in_setting("seed"))?
            .or(self.drawn_seed)
            .expect("a seed is drawn if none is given"))
    }

    pub fn simulator_for(&self, case: &Case) -> Result<SimulateOptions> {
        let mut options = self.simulator.clone().seed(self.seed_for(case)?);
        if let Some(games) = &case.point[GAMES] {
            options = options.games(input::count(games).map_err(Error::in_setting("games"))?);
        }
        options.checked_games().map(|_| options)
    }

    /// Refuses expressions that the command cannot answer truly.
    fn check(&self) -> Result<()> {
        let (command, expressions) = (self.command, self.expressions());
        let is_solved = |e: &&Expression| e.needs(Source::Solver) || e.needs(Source::Comparison);
        if let Some(solved) =
            expressions.clone().find(is_solved).filter(|_| command == Command::Simulate)
        {
            let played = format!("sim_{}", solved.text);
            let is_mean = matches!(solved.as_name(), Some(Name::Summary(Summary::Mean, _)));
            let played = if is_mean || self.games.scope.field(&played).is_some() {
                played
            } else {
                "a field that begins with sim_".into()
            };
            return Err(Error::invalid(format!(
                "`columns`: '{}' comes from the solver, and 'simulate' only plays games; ask for \
                 {played}, or use 'compare' for both",
                solved.text
            )));
        }
        if matches!(command, Command::Verify | Command::Root | Command::Guess)
            && let Some(sampled) = expressions.clone().find(|e| e.is_sampled())
        {
            return Err(Error::invalid(format!(
                "'{command}' cannot rest on simulated fields, which prove nothing, and '{}' has \
                 one; 'table' can use them",
                sampled.text
            )));
        }
        // Beside the rows of one game, a field of the whole game would be taken for the row's own.
        let mut beside_rows = self
            .columns
            .iter()
            .map(|computed| &computed.expression)
            .chain(&self.filter)
            .chain(&self.sort);
        let is_fixed =
            |e: &&Expression| e.is_cheap() && !e.names.iter().any(|name| self.games.varies(name));
        let is_formula = |e: &&Expression| {
            command == Command::Formula
                && e.names.iter().all(|name| {
                    name.source() == Source::Game
                        || matches!(name, Name::Summary(Summary::Mean | Summary::Variance, _))
                })
                && !e.is_cheap()
        };
        if !self.row.is_empty()
            && let Some(other) = beside_rows.find(|e| !is_fixed(e) && !is_formula(e))
        {
            let own: Vec<_> = self.row.iter().take(12).map(|field| field.column.name()).collect();
            let open =
                self.games.unknown.as_ref().map(|unknown| format!(", as {} is open", unknown.name));
            return Err(Error::invalid(format!(
                "'{}' cannot be used here{}; '{command}' has {}, and the game's other numbers",
                other.text,
                open.unwrap_or_default(),
                own.join(", ")
            )));
        }
        if let Some(filter) = self.filter.as_ref().filter(is_formula) {
            return Err(Error::invalid(format!(
                "`where`: '{}' depends on p, which is open here",
                filter.text
            )));
        }
        if self.options.descending && self.sort.is_empty() {
            return Err(Error::invalid("`descending` needs a value to go by, as in `sort=alice`"));
        }
        let used =
            expressions.filter(|e| e.as_parameter().is_none()).flat_map(Expression::parameters);
        self.games.check_all_used(&used.collect::<Vec<_>>())?;
        self.case.iter().try_for_each(|case| self.simulator_for(case).map(drop))
    }
}

/// Refuses a request that lacks what its command is about.
fn check_complete(command: Command, request: &Request, options: &Options) -> Result<()> {
    let is_the_papers = |(name, _): &(&str, Input)| match *name {
        "coins" => options.coins == Some(Default::default()),
        "goal" => options.goal == Some(Default::default()),
        "where" => false,
        name => Setting::named(name)
            .is_ok_and(|s| !s.is_of_the_game() && s.group != setting::Group::Solver),
    };
    Err(Error::invalid(match command {
        Command::Verify if request.has("claim") => return Ok(()),
        Command::Verify
            if !(request.inputs.iter().all(is_the_papers) && request.lets.is_empty()) =>
        {
            "`where`, ranges, limits and other rules go with `claim`; the paper's statements \
             belong to its rules alone, and take just `max`"
        }
        Command::Verify if options.max.is_none() => {
            "give `max` to test the paper's statements, or ranges and `claim`"
        }
        Command::Root if !request.has("equation") => {
            "`equation` is missing; give one, as in `equation=alice == 1/2`"
        }
        Command::Guess if !request.has("of") => {
            "`of` is missing; say which value makes the sequence, as in `of=alice` or `of=rounds`"
        }
        Command::Distribution | Command::Plot(Plot::Distribution) if !request.has("of") => {
            "`of` is missing; say which quantity is meant, as in `of=rounds` or `of=alice_chips \
             given bob`"
        }
        _ => return Ok(()),
    }))
}

fn single_value(tokens: &mut Tokens, scope: &scope::Scope) -> Result<Expression> {
    let key = tokens.expression(scope, None)?;
    match key.root.kind {
        Type::Set | Type::Table | Type::Numbers | Type::Truths => {
            Err(tokens.error(&key.root.span, "give a single value"))
        }
        _ => Ok(key),
    }
}

fn pivot(axes: Vec<Computed>) -> Result<[Computed; 2]> {
    let is_number = |Computed { expression, .. }: &Computed| {
        expression.root.kind == Type::Number
            && (expression.is_cheap() || expression.as_parameter().is_some())
    };
    let axes = <[Computed; 2]>::try_from(axes).ok().filter(|axes| axes.iter().all(is_number));
    axes.ok_or(Error::invalid(
        "give a row and a column in the game's numbers, such as a,b or n,b-a",
    ))
}

/// One game is solved exactly if it is small, and those of ranges in floating point.
fn solver(command: Command, options: &Options, request: &Request) -> Result<SolveOptions> {
    let solver = options.solver.clone();
    let solver = match options.method {
        Some(Method::Exact) if options.float => {
            return Err(Error::invalid(
                "`float` and `method=exact` contradict each other; drop one",
            ));
        }
        _ if solver.max_positions.is_some() && !request.has("rules") => {
            return Err(Error::invalid("`max-positions` is for games with `rules`; leave it out"));
        }
        Some(method) => solver.method(method),
        None if options.exact => solver.exact(),
        None if options.float || command.takes_ranges() => solver.float(),
        None => solver,
    };
    solver.check().map(|()| solver)
}
