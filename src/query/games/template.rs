//! A game's rules as they were written, which become a game once the parameters have values.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use dashu_ratio::RBig;

use super::case::Case;
use super::dice;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Dice, JointMoves, Type};
use crate::game::Game;
use crate::model::{Bias, CoinGame, Coins, DiceBuilder, Die, Goal, Model, Player, Ties};
use crate::number::exact::Number;
use crate::number::fraction::Fraction;
use crate::query::custom::Custom;
use crate::query::point::{A, B, BUILT_IN, M, N, P, PLAYERS, Point};
use crate::query::{Expression, Name, Node, Options, Request, Scope, at};
use crate::rules::Rules;

/// What moves the players in a round.
pub enum Steps {
    /// The amounts `a` and `b`, with the probability `p`.
    Coin(Coins),
    /// One die for all, or one for each player.
    Dice(Vec<Dice<Name>>),
    Moves(JointMoves<Name>),
    /// The user's own rules say all.
    Custom(Custom),
}

/// The parameters that the rules name or imply.
#[derive(Default)]
pub struct Uses {
    /// Those that say where play can go.
    pub in_places: BTreeSet<usize>,
    /// Those that the probabilities may depend on.
    pub in_weights: BTreeSet<usize>,
    /// Those of them that a probability is arithmetic in.
    pub in_probabilities: BTreeSet<usize>,
}

pub struct Template {
    pub steps: Steps,
    pub goal: Goal,
    /// One rule, or in a table several, each of which makes a game.
    pub ties: Vec<Ties>,
    pub targets: Option<Vec<Expression>>,
    start: Option<Vec<Expression>>,
    floor: Option<Expression>,
    pub uses: Uses,
    /// The parameters that the dice or the moves use.
    in_steps: BTreeSet<usize>,
    /// Its memory allowance limits the dice.
    context: Context,
    /// The last bias and the last dice, with the values that made them. The next game of a table
    /// often has the same.
    last_bias: Mutex<Option<(Number, Bias)>>,
    last_dice: Mutex<Option<(Point, Vec<Die>)>>,
}

impl Template {
    pub fn new(
        request: &Request,
        options: &Options,
        scope: &Scope,
        context: &Context,
    ) -> Result<Self> {
        let dice = request.all("steps").map(|input| dice::die(input, scope));
        let dice = dice.collect::<Result<Vec<_>>>().map_err(Error::in_setting("steps"))?;
        let moves = request.read("moves", |input| dice::moves(input, scope))?;
        let steps = match (&request.custom, moves) {
            (Some(custom), _) => Steps::Custom(custom.clone()),
            (_, Some(moves)) => Steps::Moves(moves),
            _ if dice.is_empty() => Steps::Coin(options.coins.unwrap_or_default()),
            _ => Steps::Dice(dice),
        };
        if options.goal.is_none() && matches!(steps, Steps::Dice(_) | Steps::Moves(_)) {
            return Err(Error::invalid(
                "`goal` is missing; give `goal=at-least` for a race to the target, or \
                 `goal=multiple` to win on a multiple of it",
            ));
        }
        let targets = request.read("targets", |input| dice::numbers(input, scope))?;
        let start = request.read("start", |input| dice::numbers(input, scope))?;
        let floor = request.read("floor", |input| {
            input.text().map_or(Ok(()), crate::expr::check_no_thousands_point)?;
            input.expression(scope, Type::Number)
        })?;
        let mut uses = steps.uses();
        let in_steps = &uses.in_places | &uses.in_weights;
        let numbers = targets.iter().chain(&start).flatten().chain(&floor);
        uses.in_places.extend(numbers.flat_map(Expression::parameters));
        let has_m_and_n = targets.is_none() && request.custom.is_none();
        uses.in_places.extend([M, N].iter().filter(|_| has_m_and_n));
        Ok(Self {
            steps,
            goal: options.goal.unwrap_or_default(),
            ties: if options.ties.is_empty() { vec![Ties::First] } else { options.ties.clone() },
            targets,
            start,
            floor,
            uses,
            in_steps,
            context: context.clone(),

            last_bias: Mutex::default(),
            last_dice: Mutex::default(),
        })
    }

    pub fn custom(&self) -> Option<&Custom> {
        if let Steps::Custom(custom) = &self.steps { Some(custom) } else { None }
    }

    pub fn rules(&self) -> Option<&Rules> {
        self.custom()?.rules()
    }

    pub fn is_coin(&self) -> bool {
        matches!(self.steps, Steps::Coin(_))
    }

    /// Whether a, b, m, n, p, the coins and the goal say it all.
    pub fn is_plain(&self) -> bool {
        let has_extras = self.targets.is_some() || self.start.is_some() || self.floor.is_some();
        self.is_coin() && !has_extras && self.ties == [Ties::First]
    }

    /// The game that these values make, or the reason why they make none.
    pub fn case(&self, point: Point, ties: Ties) -> Result<Case> {
        let is_quick = self.is_plain() && point[PLAYERS].is_none() && whole(&point, A)? >= 0;
        let mut case = Case { point, ties, serial: 0, coin: None, game: OnceLock::new() };
        let game = match &self.steps {
            &Steps::Coin(coins) if is_quick => match self.coin_game(coins, &case.point) {
                Ok(coin) => return Ok(Case { coin: Some(coin), ..case }),
                Err(error) => Err(error),
            },
            Steps::Custom(custom) => custom.game(&case.point, &|_| Ok(None)),
            _ => self.context.building_dice(|| self.model(&case.point, ties)).map(Game::BuiltIn),
        };
        case.coin = game.as_ref().ok().and_then(|game| game.model()?.coin);
        match game {
            Err(error) if !error.is_unsolvable() => Err(error),
            game => Ok(Case { game: game.into(), ..case }),
        }
    }

    /// The quick way to most games of most tables.
    fn coin_game(&self, coins: Coins, point: &Point) -> Result<CoinGame> {
        let size = |place| {
            let number = whole(point, place)?;
            u64::try_from(number).map_err(|_| not_positive(place, number))
        };
        // An omitted m is n, so any fault is first laid at n's door.
        let (n, m) = (size(N)?, size(M)?);
        let builder = CoinGame::builder(size(A)?, size(B)?, m, n);
        builder.bias(self.bias(point)?).coins(coins).goal(self.goal).coin_game()
    }

    fn bias(&self, point: &Point) -> Result<Bias> {
        let Some(p) = &point[P] else { return Ok(Bias::FAIR) };
        match &mut *self.last_bias.lock().expect("making a bias does not panic") {
            Some((last, bias)) if last == p => Ok(*bias),
            last => Ok(last.insert((p.clone(), Bias::from_ratio(&p.ratio())?)).1),
        }
    }

    pub fn players(&self, point: &Point) -> Result<usize> {
        let (setting, written) = match &self.steps {
            Steps::Coin(Coins::Shared) => ("coins=shared", Some(2)),
            Steps::Dice(dice) if dice.len() > 1 => ("steps", Some(dice.len())),
            Steps::Moves(moves) => ("moves", Some(moves.moves[0].steps.len())),
            _ => ("", None),
        };
        let listed = || self.targets.iter().chain(&self.start).map(Vec::len).find(|&len| len > 1);
        if point[PLAYERS].is_none() {
            return Ok(written.or_else(listed).unwrap_or(2));
        }
        let (most, limits) = (Player::ALL.len(), "`players` must be from 1 to 6");
        match (usize::try_from(whole(point, PLAYERS)?).unwrap_or(0), written) {
            (0, _) => Err(Error::no_game(limits)),
            (players, _) if players > most => Err(Error::invalid(limits)),
            (players, Some(written)) if written != players => Err(Error::no_game(format!(
                "`players` is {players}, and `{setting}` is for {written}; {}",
                if self.is_coin() { "give `coins=independent`" } else { "make them agree" }
            ))),
            (players, _) => Ok(players),
        }
    }

    fn model(&self, point: &Point, ties: Ties) -> Result<Model> {
        let start = self.start.as_ref().map_or(Ok(vec![0]), |all| numbers("start", all, point))?;
        let mut builder = self.draws(point)?.ties(ties).goal(self.goal);
        builder = builder.targets(&self.targets(point)?).start(&start);
        if let Some(floor) = numbers("floor", self.floor.as_slice(), point)?.pop() {
            builder = builder.floor(floor);
        }
        let is_coin_race = self.is_coin() && self.goal == Goal::AtLeast;
        builder.model().map_err(|error| match error.setting() {
            Some("moves") if is_coin_race && error.is_unsolvable() => Error::unsolvable(
                "with these amounts and one coin a total can fall without limit, so the positions \
                 are endless; give a `floor`, or `coins=independent`",
            ),
            _ => error,
        })
    }

    fn draws(&self, point: &Point) -> Result<DiceBuilder> {
        let players = self.players(point)?;
        let dice = match &self.steps {
            Steps::Coin(coins) => {
                let ([a, b], p) = (self.amounts(point)?, self.bias(point)?.ratio());
                let [heads, tails] = [p.clone(), RBig::ONE - p].map(Fraction);
                if *coins == Coins::Shared {
                    return Ok(Model::with_moves([(vec![a, b], heads), (vec![b, a], tails)]));
                }
                vec![Die::weighted([(a, heads), (b, tails)])?]
            }
            Steps::Dice(dice) => self.dice(dice, point)?,
            Steps::Moves(moves) => {
                let moves = moves.evaluate(&mut at(point)).map_err(Error::in_setting("moves"))?;
                return Ok(Model::with_moves(moves));
            }
            Steps::Custom(_) => unreachable!("such rules make no model"),
        };
        Ok(Model::with_dice(dice.into_iter().cycle().take(players)))
    }

    fn dice(&self, written: &[Dice<Name>], point: &Point) -> Result<Vec<Die>> {
        let values: Point = self.in_steps.iter().map(|&place| point[place].clone()).collect();
        let mut last = self.last_dice.lock().expect("building a die does not panic");
        if let Some((_, dice)) = last.as_ref().filter(|(known, _)| *known == values) {
            return Ok(dice.clone());
        }
        let dice = written.iter().map(|die| die.die(&mut at(point))).collect::<Result<Vec<_>>>();
        Ok(last.insert((values, dice.map_err(Error::in_setting("steps"))?)).1.clone())
    }

    fn targets(&self, point: &Point) -> Result<Vec<i64>> {
        if let Some(targets) = &self.targets {
            return numbers("targets", targets, point);
        }
        let target = |player| {
            let place = if player == 0 && point[M] != point[N] { M } else { N };
            let target = whole(point, place)?;
            let has_any_sign = self.start.is_some() && self.goal != Goal::Multiple;
            if target > 0 || has_any_sign { Ok(target) } else { Err(not_positive(place, target)) }
        };
        (0..self.players(point)?).map(target).collect()
    }

    /// The coin's two amounts, under the conditions that the plain coin game has.
    pub fn amounts(&self, point: &Point) -> Result<[i64; 2]> {
        let (a, b, targets) = (whole(point, A)?, whole(point, B)?, self.targets(point)?);
        let nearest = targets.into_iter().fold(i64::MAX, i64::min);
        Err(Error::no_game(match self.goal {
            _ if a >= b => {
                format!("`a` ({a}) must be less than `b` ({b}); give the smaller amount as `a`")
            }
            _ if b < 1 => format!("`b` must be at least 1, or nobody gains; it is {b}"),
            Goal::Multiple if a < 1 => {
                "`a` must be at least 1; an amount below that needs `goal=at-least`".into()
            }
            Goal::Multiple if b >= nearest => {
                format!("`b` ({b}) must be less than each target; lower it, or raise {nearest}")
            }
            _ => return Ok([a, b]),
        }))
    }
}

impl Steps {
    fn uses(&self) -> Uses {
        let faces: Vec<_> = match self {
            Self::Coin(_) => {
                let (in_places, p) = ([A, B].into(), BTreeSet::from([P]));
                return Uses { in_places, in_weights: p.clone(), in_probabilities: p };
            }
            Self::Custom(Custom::Process(_)) => return Uses::default(),
            Self::Custom(Custom::Written(rules)) => {
                let first = BUILT_IN.len();
                let in_weights = (first..).take(rules.parameters().count()).collect();
                let in_probabilities = rules.in_probabilities().iter().map(|k| first + k).collect();
                return Uses { in_weights, in_probabilities, ..Uses::default() };
            }
            Self::Dice(dice) => dice.iter().flat_map(Dice::faces).collect(),
            Self::Moves(moves) => moves.moves.iter().flat_map(|one| &one.steps).collect(),
        };
        let weights = self.weights().into_iter();
        Uses {
            in_places: parameters_in(faces.into_iter().flat_map(Node::names)),
            in_weights: parameters_in(weights.clone().flat_map(Node::names)),
            in_probabilities: parameters_in(weights.flat_map(Node::operands)),
        }
    }

    pub fn weights(&self) -> Vec<&Node> {
        match self {
            Self::Coin(_) | Self::Custom(_) => Vec::new(),
            Self::Dice(dice) => dice.iter().flat_map(Dice::weights).collect(),
            Self::Moves(moves) => moves.moves.iter().flat_map(|x| x.weight.as_deref()).collect(),
        }
    }
}

fn parameters_in<'a>(names: impl Iterator<Item = &'a Name>) -> BTreeSet<usize> {
    names.filter_map(Name::parameter).collect()
}

fn not_positive(place: usize, number: i64) -> Error {
    Error::no_game(format!("`{}` must be from 1 to 10^9, and it is {number}", BUILT_IN[place]))
}

#[inline]
fn whole(point: &Point, place: usize) -> Result<i64> {
    let missing = || Error::invalid(format!("`{}` is missing; give it a value", BUILT_IN[place]));
    point[place].as_ref().ok_or_else(missing)?.to_i64().map_err(Error::in_setting(BUILT_IN[place]))
}

/// The whole numbers that a setting's expressions come to.
fn numbers(setting: &str, all: &[Expression], point: &Point) -> Result<Vec<i64>> {
    let whole = |number: &Expression| number.number(point)?.to_i64();
    all.iter().map(whole).collect::<Result<_>>().map_err(Error::in_setting(setting))
}
