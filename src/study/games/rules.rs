//! A game's rules as they were written, which become a model once the parameters have values.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use dashu_ratio::RBig;

use super::case::Case;
use super::dice::{self, WrittenDie, WrittenMoves};
use super::parameter::{A, B, BUILT_IN, KEYS, M, N, P, PLAYERS, Point};
use super::scope::{Expression, Scope};
use crate::any_game::AnyGame;
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::{Node, Type};
use crate::model::{Bias, CoinGame, Coins, Goal};
use crate::model::{Die, Model, ModelBuilder, Player, Ties};
use crate::number::fraction::Fraction;
use crate::study::request::{Key, Own, Request, typed, within};

pub enum Chance {
    /// The amounts `a` and `b`, and the chance `p`.
    Coin(Coins),
    /// One die for all, or one for each player.
    Dice(Vec<WrittenDie>),
    Moves(WrittenMoves),
    /// The user's own rules say all.
    Own(Own),
}

pub struct Rules {
    pub chance: Chance,
    pub goal: Goal,
    /// One rule, or in a table several, each of which makes a game.
    pub ties: Vec<Ties>,
    pub targets: Option<Vec<Expression>>,
    start: Option<Vec<Expression>>,
    floor: Option<Expression>,
    /// The parameters that say where play can go, and those that the weights use.
    pub in_places: BTreeSet<usize>,
    pub in_weights: BTreeSet<usize>,
    /// The coin, if `p` is the same for all games, so that it is worked out just once.
    pub fixed_bias: Option<(Number, Bias)>,
    /// The last dice, with the values that they used. The next game of a table often has the same.
    last_dice: Mutex<Option<(Point, Vec<Die>)>>,
    in_dice: BTreeSet<usize>,
}

impl Rules {
    pub fn parse(request: &Request, scope: &Scope) -> Result<Self> {
        request.check_apart(Key::Steps, Key::Moves)?;
        request.check_apart(Key::Coins, Key::Steps)?;
        request.check_apart(Key::Coins, Key::Moves)?;
        let dice = request.all(Key::Steps).map(|text| WrittenDie::parse(text, scope));
        let dice = dice.collect::<Result<Vec<_>>>().map_err(within(Key::Steps))?;
        let coins =
            request.read(Key::Coins, |t| typed::choice(t, &[Coins::Shared, Coins::Independent]));
        let chance = match request.read(Key::Moves, |text| WrittenMoves::parse(text, scope))? {
            Some(moves) => Chance::Moves(moves),
            None if dice.is_empty() => Chance::Coin(coins?.unwrap_or_default()),
            None => Chance::Dice(dice),
        };
        let goal = request.read(Key::Goal, read_goal)?;
        let goal = goal.or(matches!(chance, Chance::Coin(_)).then_some(Goal::Multiple));
        let ties = request.read(Key::Ties, read_ties);
        let rules = Self {
            goal: goal.ok_or_else(|| {
                Error::invalid(
                    "`goal` is missing; give `goal=at-least` for a race to the target, or \
                     `goal=multiple` to win on a multiple of it",
                )
            })?,
            ties: ties?.unwrap_or(vec![Ties::First]),
            targets: request.read(Key::Targets, |text| dice::parse_list(text, scope))?,
            start: request.read(Key::Start, |text| dice::parse_list(text, scope))?,
            floor: request.read(Key::Floor, |text| Expression::parse(text, scope, Type::Number))?,
            ..Self::of(chance)
        };
        let names =
            |nodes: Vec<&Node<usize>>| nodes.into_iter().flat_map(Node::names).copied().collect();
        let in_dice = match &rules.chance {
            Chance::Dice(dice) => names(
                dice.iter().flat_map(|die| die.dice.faces().chain(die.dice.weights())).collect(),
            ),
            _ => BTreeSet::new(),
        };
        Ok(Self {
            in_dice,
            in_places: names(rules.places()),
            in_weights: names(rules.weights()),
            ..rules
        })
    }

    /// Rules whose parameters have these places.
    pub fn of_own(own: &Own, declared: Range<usize>) -> Self {
        Self { in_weights: declared.collect(), ..Self::of(Chance::Own(own.clone())) }
    }

    fn of(chance: Chance) -> Self {
        Self {
            chance,
            goal: Goal::Multiple,
            ties: vec![Ties::First],
            targets: None,
            start: None,
            floor: None,
            in_places: BTreeSet::new(),
            in_weights: BTreeSet::new(),
            fixed_bias: None,
            last_dice: Mutex::default(),
            in_dice: BTreeSet::new(),
        }
    }

    pub fn own(&self) -> Option<&Own> {
        if let Chance::Own(own) = &self.chance { Some(own) } else { None }
    }

    pub fn is_coin(&self) -> bool {
        matches!(self.chance, Chance::Coin(_))
    }

    /// Whether a, b, m, n, p, the coins and the goal say it all.
    pub fn is_plain(&self) -> bool {
        let has_extras = self.targets.is_some() || self.start.is_some() || self.floor.is_some();
        self.is_coin() && !has_extras && self.ties == [Ties::First]
    }

    pub fn one_tie_rule(&self) -> Result<Ties> {
        match self.ties[..] {
            [ties] => Ok(ties),
            _ => Err(Error::invalid("`ties` takes one value; a list is for 'table' and 'verify'")),
        }
    }

    /// The expressions that say where play can go: all but the weights.
    pub fn places(&self) -> Vec<&Node<usize>> {
        let steps: Vec<_> = match &self.chance {
            Chance::Coin(_) | Chance::Own(_) => Vec::new(),
            Chance::Dice(dice) => dice.iter().flat_map(|die| die.dice.faces()).collect(),
            Chance::Moves(moves) => moves.moves.iter().flat_map(|one| &one.steps).collect(),
        };
        let lists = self.targets.iter().chain(&self.start).flatten();
        steps.into_iter().chain(lists.chain(&self.floor).map(|number| &*number.root)).collect()
    }

    fn weights(&self) -> Vec<&Node<usize>> {
        match &self.chance {
            Chance::Coin(_) | Chance::Own(_) => Vec::new(),
            Chance::Dice(dice) => dice.iter().flat_map(|die| die.dice.weights()).collect(),
            Chance::Moves(moves) => {
                moves.moves.iter().flat_map(|one| one.weight.as_deref()).collect()
            }
        }
    }

    /// The game that these values make, or the reason why they make none.
    pub fn case(&self, point: Point, ties: Ties) -> Result<Case> {
        if let Chance::Coin(coins) = self.chance
            && let Some(game) = self.coin_game(coins, &point, ties)?
        {
            return Ok(Case { point, ties, serial: 0, game: Some(game), any: OnceLock::new() });
        }
        let any = match self.own() {
            Some(own) => AnyGame::Custom(own.game(&point, |_| Ok(None))?),
            None => AnyGame::BuiltIn(self.finish(self.begin(&point)?.ties(ties), &point)?),
        };
        Ok(Case { point, ties, serial: 0, game: None, any: any.into() })
    }

    /// The coin game, if the values leave it just that. This is the quick way for most tables.
    fn coin_game(&self, coins: Coins, point: &Point, ties: Ties) -> Result<Option<CoinGame>> {
        let (a, b) = (whole(point, A)?, whole(point, B)?);
        let (m, n) = match self.is_plain() && point[PLAYERS].is_none() {
            _ if a < 0 => return Ok(None),
            // An omitted m is n, so any fault is first laid at n's door.
            true => whole(point, N).and_then(|n| Ok((whole(point, M)?, n)))?,
            false => {
                let start = list(Key::Start, &self.start, point)?.unwrap_or_default();
                let is_usual = (self.floor.is_none() && ties == Ties::First)
                    && (self.players(point)? == 2 && start.len() <= 2)
                    && start.iter().all(|&chips| chips == 0);
                match self.targets(point)?[..] {
                    [both] if is_usual && both > 0 => (both, both),
                    [m, n] if is_usual && m > 0 && n > 0 => (m, n),
                    _ => return Ok(None),
                }
            }
        };
        let size = |place: usize, number: i64| {
            u64::try_from(number).map_err(|_| {
                let name = BUILT_IN[place];
                Error::invalid(format!("`{name}` must be from 1 to 10^9, and it is {number}"))
            })
        };
        let (n, m) = (size(N, n)?, size(M, m)?);
        let game = CoinGame::builder(a as u64, size(B, b)?, m, n);
        // A neighbouring game may have another coin.
        let fixed = self.fixed_bias.as_ref().filter(|(p, _)| point[P].as_ref() == Some(p));
        game.bias(fixed.map_or_else(|| bias(point), |&(_, fixed)| Ok(fixed))?)
            .coins(coins)
            .goal(self.goal)
            .build()
            .map(Some)
    }

    pub fn players(&self, point: &Point) -> Result<usize> {
        let (setting, written) = match &self.chance {
            Chance::Coin(Coins::Shared) => ("coins=shared", Some(2)),
            Chance::Dice(dice) if dice.len() > 1 => ("steps", Some(dice.len())),
            Chance::Moves(moves) => ("moves", Some(moves.moves[0].steps.len())),
            _ => ("", None),
        };
        let listed = || self.targets.iter().chain(&self.start).map(Vec::len).find(|&len| len > 1);
        if point[PLAYERS].is_none() {
            return Ok(written.or_else(listed).unwrap_or(2));
        }
        let players = usize::try_from(whole(point, PLAYERS)?).unwrap_or(0);
        match written {
            _ if !(1..=Player::ALL.len()).contains(&players) => {
                Err(Error::invalid("`players` must be from 1 to 6"))
            }
            Some(written) if written != players => Err(Error::invalid(format!(
                "`players` is {players}, and `{setting}` is for {written}; {}",
                if self.is_coin() { "give `coins=independent`" } else { "make them agree" }
            ))),
            _ => Ok(players),
        }
    }

    fn begin(&self, point: &Point) -> Result<ModelBuilder> {
        let players = self.players(point)?;
        let for_each_player =
            |dice: Vec<Die>| Model::with_dice(dice.into_iter().cycle().take(players));
        Ok(match &self.chance {
            Chance::Coin(coins) => {
                let ([a, b], p) = (self.amounts(point)?, bias(point)?.ratio());
                let [heads, tails] = [p.clone(), RBig::ONE - p].map(Fraction);
                match coins {
                    Coins::Shared => Model::with_moves([(vec![a, b], heads), (vec![b, a], tails)]),
                    Coins::Independent => {
                        for_each_player(vec![Die::weighted([(a, heads), (b, tails)])?])
                    }
                }
            }
            Chance::Own(_) => unreachable!("such rules make no model"),
            Chance::Dice(dice) => for_each_player(self.dice(dice, point)?),
            Chance::Moves(moves) => {
                Model::with_moves(moves.build(point).map_err(within(Key::Moves))?)
            }
        })
    }

    fn dice(&self, written: &[WrittenDie], point: &Point) -> Result<Vec<Die>> {
        let values: Point = self.in_dice.iter().map(|&place| point[place].clone()).collect();
        let mut last = self.last_dice.lock().expect("building a die does not panic");
        if let Some((_, dice)) = last.as_ref().filter(|(known, _)| *known == values) {
            return Ok(dice.clone());
        }
        let dice = written.iter().map(|die| die.build(point)).collect::<Result<Vec<_>>>();
        Ok(last.insert((values, dice.map_err(within_unless_named(Key::Steps))?)).1.clone())
    }

    /// Gives a game whose draws are set the rest of its rules.
    fn finish(&self, draws: ModelBuilder, point: &Point) -> Result<Model> {
        let start = list(Key::Start, &self.start, point)?.unwrap_or(vec![0]);
        let rules = draws.goal(self.goal).targets(&self.targets(point)?).start(&start);
        let floor = self.floor.as_ref().map(|floor| floor.chips(point)).transpose();
        let floor = floor.map_err(within(Key::Floor))?;
        floor.into_iter().fold(rules, ModelBuilder::floor).build()
    }

    fn targets(&self, point: &Point) -> Result<Vec<i64>> {
        if let Some(targets) = list(Key::Targets, &self.targets, point)? {
            return Ok(targets);
        }
        let target = |player| {
            let place = if player == 0 && point[M] != point[N] { M } else { N };
            match whole(point, place)? {
                target @ ..=0 if self.start.is_none() || self.goal == Goal::Multiple => {
                    let name = BUILT_IN[place];
                    Err(Error::invalid(format!(
                        "`{name}` must be from 1 to 10^9, and it is {target}"
                    )))
                }
                target => Ok(target),
            }
        };
        (0..self.players(point)?).map(target).collect()
    }

    /// The coin's two amounts, under the conditions that the plain coin game has.
    pub fn amounts(&self, point: &Point) -> Result<[i64; 2]> {
        let (a, b, targets) = (whole(point, A)?, whole(point, B)?, self.targets(point)?);
        let nearest = targets.into_iter().fold(i64::MAX, i64::min);
        Err(Error::invalid(match self.goal {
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

fn read_goal(text: &str) -> Result<Goal> {
    typed::choice(text, &[Goal::Multiple, Goal::AtLeast]).map_err(|error| {
        error.followed_by(match text.contains(',') {
            true => "",
            false => "; any other goal, such as landing on the target exactly, needs `rules`",
        })
    })
}

fn read_ties(text: &str) -> Result<Vec<Ties>> {
    let mut listed = Vec::new();
    for name in text.split(',') {
        let ties =
            typed::choice(name, &[Ties::First, Ties::Last, Ties::Draw]).map_err(|error| {
                error.followed_by(
                    "; a tie that goes to the highest total, or is played again, needs `rules`",
                )
            })?;
        listed.extend((!listed.contains(&ties)).then_some(ties));
    }
    Ok(listed)
}

/// Says in which setting an error arose, unless it begins by saying so itself.
fn within_unless_named(key: Key) -> impl Fn(Error) -> Error {
    move |error| if error.setting() == Some(key.name()) { error } else { within(key)(error) }
}

#[inline]
fn whole(point: &Point, place: usize) -> Result<i64> {
    if let Some(Number::Small(number)) = point[place] {
        return Ok(number);
    }
    let key = KEYS[place];
    let missing = || Error::invalid(format!("`{key}` is missing; give it a value"));
    point[place].as_ref().ok_or_else(missing)?.to_i64().map_err(within(key))
}

pub fn bias(point: &Point) -> Result<Bias> {
    point[P].as_ref().map_or(Ok(Bias::FAIR), |p| Bias::from_ratio(&p.ratio()))
}

fn list(key: Key, list: &Option<Vec<Expression>>, point: &Point) -> Result<Option<Vec<i64>>> {
    let values = |list: &Vec<Expression>| list.iter().map(|number| number.chips(point)).collect();
    list.as_ref().map(values).transpose().map_err(within(key))
}
