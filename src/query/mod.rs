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

use itertools::Itertools;

pub(crate) use self::column::{Computed, headings};
pub use self::command::{Command, Plot};
pub(crate) use self::event::Event;
use self::expression::Summary::{Mean, Variance};
pub(crate) use self::expression::{Expression, Name, Node, Summary, at};
pub(crate) use self::field::{Field, FieldId, Need, Source, Statistic};
pub(crate) use self::games::{Case, Domain, Games, Parameter, Unknown, at_values, make_room};
pub use self::input::Input;
use self::point::{GAMES, SEED};
pub use self::request::Request;
use self::scope::{Level, MOST_NAMED, Scope, clash};
use self::setting::Options;
pub use self::setting::Setting;
#[cfg(feature = "cli")]
pub(crate) use self::setting::{Group, Reader};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Tokens, Type};
use crate::game::Game;
use crate::simulate::{SimulateOptions, fresh_seed};
use crate::solve::{Method, SolveOptions};
use crate::table::{Column, Digits, Medium};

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
        if let Some(twice) = row.iter().map(|column| column.name()).duplicates().next() {
            return Err(clash(twice));
        }
        let mut scope = of_games.clone();
        scope.row = row.into_iter().map(Arc::new).collect();
        let own =
            |(k, of): (_, &Arc<Column>)| Expression::of_name(Name::Row(k, of.clone()), &of.name);
        let row = scope.row.iter().enumerate().map(own).map(|field| games.column(field)).collect();
        let columns = request.read("columns", |input| games.columns(input, &mut scope))?;
        let expression = |name, scope, kind| request.read(name, |x| x.expression(scope, kind));
        let key = |tokens: &mut Tokens| single_value(tokens, &scope);
        let quantity = |tokens: &mut Tokens| tokens.quantity(&scope.at(Level::LastPosition));
        // A filter of games comes before their rows.
        let filtered = if games.unknown.is_some() { &of_games } else { &scope };
        let query = Self {
            command,
            case,
            solver: solver(command, &options, request)?,
            simulator: options.simulator.checked_games().map(|_| options.simulator.clone())?,
            is_played,
            drawn_seed: (!request.has("seed")).then(fresh_seed),
            row,
            columns: columns.unwrap_or_default(),
            filter: expression("where", filtered, Type::Truth)?,
            sort: request.read("sort", |input| input.list(key, None))?.unwrap_or_default(),
            pivot: request.read("pivot", |axes| pivot(games.columns(axes, &mut scope.clone())?))?,
            by: request.read("by", |input| input.parse(key))?,
            subject: match command {
                Command::Verify => expression("claim", &scope, Type::Truth)?,
                Command::Root => expression("equation", &of_games, Type::Truth)?,
                Command::Guess => expression("of", &scope, Type::Number)?,
                _ => request.read("of", |input| input.parse(quantity))?,
            },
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

    pub fn game(&self) -> Result<&Game> {
        self.case().game()
    }

    /// Whether the answer may be shown to people. A library's caller has not said how it will be.
    pub fn may_be_for_people(&self) -> bool {
        self.options.medium.is_none_or(|medium| medium == Medium::People)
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
        let given = case.point[SEED].as_ref().map(input::count).or(self.drawn_seed.map(Ok));
        given.expect("a seed is drawn if none is given").map_err(Error::in_setting("seed"))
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
        self.expressions().try_for_each(|expression| self.check_source(expression))?;
        if !self.row.is_empty() {
            let columns = self.columns.iter().map(|computed| &computed.expression);
            columns.chain(&self.sort).try_for_each(|shown| self.check_beside_rows(shown, true))?;
            self.filter.iter().try_for_each(|filter| self.check_beside_rows(filter, false))?;
        }
        if self.options.descending && self.sort.is_empty() {
            return Err(Error::invalid("`descending` needs a value to go by, as in `sort=alice`"));
        }
        let uses = self.expressions().filter(|e| e.as_parameter().is_none());
        self.games.check_all_used(uses.flat_map(Expression::parameters))?;
        self.case.iter().try_for_each(|case| self.simulator_for(case).map(drop))
    }

    /// Keeps the solver out of `simulate`, and played games out of proofs.
    fn check_source(&self, expression: &Expression) -> Result<()> {
        let (command, text) = (self.command, &expression.text);
        let is_solved = expression.needs(Source::Solver) || expression.needs(Source::Comparison);
        Err(Error::invalid(match command {
            Command::Simulate if is_solved => {
                let twin = format!("sim_{text}");
                let is_mean = matches!(expression.as_name(), Some(Name::Summary(Mean, _)));
                let has_twin = is_mean || self.games.scope.field(&twin).is_some();
                let played = if has_twin { &twin } else { "a field that begins with sim_" };
                format!(
                    "`columns`: '{text}' comes from the solver, and 'simulate' only plays games; \
                     ask for {played}, or use 'compare' for both"
                )
            }
            Command::Verify | Command::Root | Command::Guess if expression.is_sampled() => format!(
                "'{command}' cannot rest on simulated fields, which prove nothing, and '{text}' \
                 has one; 'table' can use them"
            ),
            _ => return Ok(()),
        }))
    }

    /// Beside the rows of one game, a field of the whole game would be taken for the row's own.
    /// Only `formula` takes means, and only where they are shown.
    fn check_beside_rows(&self, expression: &Expression, is_shown: bool) -> Result<()> {
        let (command, text) = (self.command, &expression.text);
        let is_mean = |name: &Name| matches!(name, Name::Summary(Mean | Variance, _));
        let mut costly = expression.names.iter().filter(|name| name.source() != Source::Game);
        let is_formula =
            command == Command::Formula && !expression.is_cheap() && costly.all(is_mean);
        if is_formula && is_shown || expression.is_cheap() && !self.games.vary_in(&expression.root)
        {
            return Ok(());
        }
        let own = self.row.iter().take(MOST_NAMED).map(|field| field.column.name()).join(", ");
        let open = self.games.unknown.iter().map(|x| format!(", as {} is open", x.name)).join("");
        Err(Error::invalid(match is_formula {
            true => format!("`where`: '{text}' depends on p, which is open here"),
            false => format!(
                "'{text}' cannot be used here{open}; '{command}' has {own}, and the game's other \
                 numbers"
            ),
        }))
    }
}

/// Refuses a request that lacks what its command is about.
fn check_complete(command: Command, request: &Request, options: &Options) -> Result<()> {
    let is_neutral = |own: &Setting| !own.is_of_the_game() && own.group != setting::Group::Solver;
    let is_the_papers = |(name, _): &(&str, Input)| match *name {
        "coins" => options.coins == Some(Default::default()),
        "goal" => options.goal == Some(Default::default()),
        name => name != "where" && Setting::named(name).is_ok_and(is_neutral),
    };
    let has_other_games = !request.inputs.iter().all(is_the_papers) || !request.lets.is_empty();
    Err(Error::invalid(match command {
        Command::Verify if request.has("claim") => return Ok(()),
        Command::Verify if has_other_games => {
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

fn single_value(tokens: &mut Tokens, scope: &Scope) -> Result<Expression> {
    let key = tokens.expression(scope, None)?;
    let is_single = matches!(key.root.kind, Type::Number | Type::Truth | Type::Text);
    if is_single { Ok(key) } else { Err(tokens.error(&key.root.span, "give a single value")) }
}

fn pivot(axes: Vec<Computed>) -> Result<[Computed; 2]> {
    let is_known = |axis: &Expression| axis.is_cheap() || axis.as_parameter().is_some();
    let is_fit = |axis: &Expression| axis.root.kind == Type::Number && is_known(axis);
    let are_fit = axes.iter().all(|axis| is_fit(&axis.expression));
    let advice = "give a row and a column in the game's numbers, such as a,b or n,b-a";
    axes.try_into().ok().filter(|_| are_fit).ok_or(Error::invalid(advice))
}

/// One game is solved exactly if it is small, and those of ranges in floating point.
fn solver(command: Command, options: &Options, request: &Request) -> Result<SolveOptions> {
    let solver = options.solver.clone();
    if options.float && options.method == Some(Method::Exact) {
        return Err(Error::invalid("`float` and `method=exact` contradict each other; drop one"));
    }
    if solver.max_positions.is_some() && !request.has("rules") {
        return Err(Error::invalid("`max-positions` is for games with `rules`; leave it out"));
    }
    let solver = match options.method {
        Some(method) => solver.method(method),
        None if options.exact => solver.exact(),
        None if options.float || command.takes_ranges() => solver.float(),
        None => solver,
    };
    solver.check().map(|()| solver)
}
