//! What all the games of one request share: their rules, and how they are solved and played.

use std::time::Duration;

use super::class::Solutions;
use super::digits::{self, Reader};
use super::expression::Expression;
use super::field::Need;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Scope, USUAL_BITS};
use crate::number::fraction::Fraction;
use crate::simulate::{SimulateOptions, fresh_seed};
use crate::solve::{Method, SolveOptions};
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::games::own::{check_apart, clash};
use crate::study::games::parameter::{BUILT_IN, GAMES, SEED};
use crate::study::games::scope::already_means;
use crate::study::request::{Key, Note, Request, typed, within};

/// A decimal place is worth a little less than this many bits.
const BITS_A_PLACE: usize = 4;

pub struct Inquiry {
    pub games: Games,
    pub context: Context,
    pub solver: SolveOptions,
    pub time_limit: Option<Duration>,
    /// For all but `games` and `seed`, which each game has for itself.
    pub simulator: SimulateOptions,
    /// The seed for games that were given none. It is drawn once, so that all of them share it.
    pub drawn_seed: Option<u64>,
    /// Whether asking for a fraction computes it, as a table's column does.
    pub fractions_on_demand: bool,
    /// Where games of one class are solved just once.
    pub solutions: Option<Solutions>,
    pub reader: Reader,
    /// The decimal places that were asked for.
    pub places: Option<usize>,
    /// The precision of real functions at first.
    pub bits: usize,
}

impl Inquiry {
    /// For one game, which is solved as it was given, and exactly if it is small.
    pub fn of_one(request: &Request, context: &Context) -> Result<(Self, Case)> {
        let (games, case) = Games::one(request)?;
        Ok((Self::new(games, SolveOptions::default(), context)?, case))
    }

    /// For the games of some ranges, which are solved in floating point unless more is needed.
    pub fn of_many(games: Games, context: &Context) -> Result<Self> {
        let inquiry = Self::new(games, SolveOptions::default().float(), context)?;
        Ok(Self { fractions_on_demand: true, solutions: Some(Solutions::default()), ..inquiry })
    }

    fn new(games: Games, usual: SolveOptions, context: &Context) -> Result<Self> {
        let request = &games.request;
        let names = &games.scope.names()[BUILT_IN.len()..];
        let is_taken = |name: &&&str| games.scope.field(name).is_some_and(|field| !field.yields);
        if let Some(name) = names.iter().find(is_taken) {
            return Err(if request.has(Key::Rules) {
                clash(name)
            } else {
                within(Key::Let)(already_means(name))
            });
        }
        if request.has(Key::Rules) {
            let fields = games.scope.fields().into_iter().filter(|field| !field.yields);
            check_apart(fields.map(|field| field.name.as_str()))?;
        }
        let places = request.read(Key::Digits, digits::places)?;
        Ok(Self {
            context: context.clone(),
            solver: request.solver(usual)?.context(context.clone()),
            time_limit: request.read(Key::TimeLimit, typed::seconds)?,
            simulator: request.simulator()?,
            drawn_seed: (!request.has(Key::Seed)).then(fresh_seed),
            fractions_on_demand: false,
            solutions: None,
            reader: Reader::of(request)?,
            places,
            bits: USUAL_BITS + BITS_A_PLACE * places.unwrap_or(0),
            games,
        })
    }

    /// Asks the solver and the simulator for whatever extras these expressions use.
    pub fn provide_for<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) {
        let fields = expressions.into_iter().flat_map(|expression| &expression.uses.fields);
        fields.flat_map(|field| field.needs).for_each(|&need| self.provide(need));
    }

    pub fn provide(&mut self, need: Need) {
        match need {
            Need::Outcomes if self.games.are_coin_games() => {}
            Need::Tie | Need::Outcomes => self.solver = self.solver.clone().with_tie(),
            Need::Variance => self.solver = self.solver.clone().with_variance(),
            Need::TiedGames => self.simulator = self.simulator.clone().with_tie(),
            Need::Spread => self.simulator = self.simulator.clone().with_spread(),
        }
    }

    pub fn seed_for(&self, case: &Case) -> Result<u64> {
        let given =
            case.point[SEED].as_ref().map(typed::count).transpose().map_err(within(Key::Seed))?;
        Ok(given.or(self.drawn_seed).expect("a seed is drawn if none is given"))
    }

    pub fn simulator_for(&self, case: &Case) -> Result<SimulateOptions> {
        let games =
            case.point[GAMES].as_ref().map(typed::count).transpose().map_err(within(Key::Games))?;
        let options =
            self.simulator.clone().context(self.context.clone()).seed(self.seed_for(case)?);
        let options = games.into_iter().fold(options, SimulateOptions::games);
        options.checked_games().map(|_| options)
    }

    /// How the games are played, for a caption.
    pub fn about_play(&self) -> Result<String> {
        let written = |place| self.games.ranges.get(place).map(|parameter| parameter.text.clone());
        let games = written(GAMES).unwrap_or(self.simulator.checked_games()?.to_string());
        let seed =
            written(SEED).or(self.drawn_seed.map(|seed| seed.to_string())).unwrap_or_default();
        let confidence = self.games.request.text(Key::Confidence).unwrap_or("95%");
        Ok(format!("{games} games with seed {seed}, confidence {confidence}"))
    }

    /// How the ranges were read, where they can be meant in two ways.
    pub fn doubts(&self) -> Vec<Note> {
        let parameters = self.games.ranges.parameters.iter();
        parameters.filter_map(|parameter| parameter.doubt().map(Note::new)).collect()
    }
}

impl Request {
    /// How to simulate the request's one game. They have a seed, which is drawn if none is given.
    pub(crate) fn simulate_options(&self, context: &Context) -> Result<SimulateOptions> {
        let (inquiry, case) = Inquiry::of_one(self, context)?;
        inquiry.simulator_for(&case)
    }

    /// `usual` stands if no way of solving was chosen.
    fn solver(&self, usual: SolveOptions) -> Result<SolveOptions> {
        self.check_apart(Key::Exact, Key::Float)?;
        self.check_apart(Key::Exact, Key::Method)?;
        let options = match self.read(Key::Method, |text| typed::choice(text, Method::ALL))? {
            Some(Method::Exact) if self.has(Key::Float) => {
                return Err(Error::invalid(
                    "`float` and `method=exact` contradict each other; drop one",
                ));
            }
            Some(method) => usual.method(method),
            None if self.has(Key::Exact) => usual.exact(),
            None if self.has(Key::Float) => usual.float(),
            None => usual,
        };
        let options = self
            .read(Key::Tolerance, typed::real)?
            .into_iter()
            .fold(options, SolveOptions::tolerance);
        let time_limit = self.read(Key::TimeLimit, typed::seconds)?;
        let options = time_limit.into_iter().fold(options, SolveOptions::time_limit);
        let most = self.read(Key::MaxPositions, typed::whole)?;
        if most.is_some() && !self.has(Key::Rules) {
            return Err(Error::invalid("`max-positions` is for games with `rules`; leave it out"));
        }
        let options = most.into_iter().fold(options, SolveOptions::max_positions);
        options.check().map(|()| options)
    }

    fn simulator(&self) -> Result<SimulateOptions> {
        self.check_apart(Key::Games, Key::Margin)?;
        let confidence = self.read(Key::Confidence, typed::number)?.map(Fraction);
        let options = confidence
            .into_iter()
            .fold(SimulateOptions::default(), SimulateOptions::exact_confidence);
        let options =
            self.read(Key::Margin, typed::real)?.into_iter().fold(options, SimulateOptions::margin);
        let max_rounds = self.read(Key::MaxRounds, typed::whole)?;
        let options = max_rounds.into_iter().fold(options, SimulateOptions::max_rounds);
        options.checked_games().map(|_| options)
    }
}
