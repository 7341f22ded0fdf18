//! Games in which one parameter stays a symbol, so that the weights are rational functions of it.

use std::fmt;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::parameter::{Item, Parameter};
use super::template::Steps;
use super::{Case, Games};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Dice, is_name};
use crate::game::Game;
use crate::model::Coins;
use crate::number::decimal;
use crate::number::fraction::{Fraction, power_of_ten};
use crate::number::polynomial::{Quotient, value_at, without_denominators};
use crate::query::command::Command;
use crate::query::expression::{Expression, Name, Node, at};
use crate::query::field::Source;
use crate::query::point::{P, PLAYERS, Point};
use crate::query::scope::Scope;
use crate::query::setting::Options;
use crate::rules::Held;
use crate::sequences::real_roots;

/// Far above the outcomes of any game for which a formula can be found.
const MAX_OUTCOMES: usize = 100_000;
/// An irrational end of a domain is found to this many bits, and shown inwards to this many places.
const END_BITS: usize = 200;
const END_PLACES: isize = 10;

/// A die, or the joint moves: each outcome's steps, and its weight as a polynomial.
pub type Draw = Vec<(Vec<i64>, Vec<Fraction>)>;

/// The parameter that stays a symbol.
pub struct Unknown {
    pub name: String,
    /// It has none if the game does not depend on it.
    pub place: Option<usize>,
    pub between: [RBig; 2],
}

/// The open intervals of the unknown in which every weight is positive.
#[derive(Clone, Debug)]
pub struct Domain {
    pub name: String,
    pub intervals: Vec<[RBig; 2]>,
}

/// The parameters of one game, of which the unknown is a symbol.
pub struct Symbolic<'a> {
    pub games: &'a Games,
    pub point: &'a Point,
}

impl Unknown {
    pub(super) fn of(command: Command, options: &Options, has_rules: bool) -> Result<Option<Self>> {
        let name = options.unknown.clone().unwrap_or("p".into());
        let between = options.between.clone().unwrap_or([RBig::ZERO, RBig::ONE]);
        Err(Error::invalid(match &between {
            _ if !matches!(command, Command::Formula | Command::Root) && !options.symbolic => {
                return Ok(None);
            }
            _ if !is_name(&name) => "`for` takes the name of one parameter, such as p".into(),
            _ if name != "p" && options.between.is_none() => {
                format!("`between` is missing; say where to look for {name}, as in `between=0..10`")
            }
            [lower, upper] if lower >= upper => {
                "`between`: the lower end comes first, as in 1/2..1".into()
            }
            [lower, upper]
                if name == "p" && !has_rules && (*lower < RBig::ZERO || *upper > RBig::ONE) =>
            {
                "`between` must lie within 0..1, since p is a probability".into()
            }
            _ => return Ok(Some(Self { name, place: None, between })),
        }))
    }

    /// The refusal of an equation in this unknown.
    pub fn unfit(&self) -> Error {
        Error::invalid(format!(
            "`for` must name a parameter that the probabilities depend on and nothing else does, \
             and {} is none; use it as p is used in `steps=1@p,2@1-p`",
            self.name
        ))
    }

    /// Gives the parameter a value that stands for all of them, at which the rules are checked.
    pub(super) fn take_its_place(
        &mut self,
        parameters: &mut Vec<Parameter>,
        scope: &Scope,
    ) -> Result<()> {
        let Some(place) = scope.parameter(&self.name) else { return Ok(()) };
        match parameters.iter().position(|parameter| parameter.place == place) {
            Some(known) if parameters[known].is_given => {
                return Err(Error::invalid(format!(
                    "{} cannot take effect, since {} stays a symbol here; leave it out",
                    parameters[known].setting(),
                    self.name
                )));
            }
            Some(known) => drop(parameters.remove(known)),
            None if place == P => return Ok(()),
            None => {}
        }
        let value = Item::single(Expression::constant(typical(&self.between)));
        parameters.push(Parameter::new(place, vec![value], self.name.clone(), scope));
        self.place = Some(place);
        Ok(())
    }
}

/// A point of an interval that is unlikely to be special.
fn typical([lower, upper]: &[RBig; 2]) -> RBig {
    let part = |top: u8| lower + (upper - lower) * RBig::from_parts(top.into(), 101u8.into());
    RBig::simplest_in(part(37), part(38))
}

impl Games {
    /// Whether a parameter is the unknown, or is given in terms of it.
    pub fn follows_the_unknown(&self, place: usize) -> bool {
        let Some(unknown) = self.unknown.as_ref().and_then(|unknown| unknown.place) else {
            return false;
        };
        let mut uses = self.ranges.get(place).into_iter().flat_map(Parameter::uses);
        place == unknown || uses.any(|other| self.follows_the_unknown(other))
    }

    /// Whether a name's value depends on the unknown.
    pub fn varies(&self, name: &Name) -> bool {
        name.parameter()
            .map_or(name.source() == Source::Solver, |place| self.follows_the_unknown(place))
    }

    /// Whether any weight depends on the unknown.
    pub fn use_the_unknown(&self) -> bool {
        self.template.in_weights().into_iter().any(|place| self.follows_the_unknown(place))
    }

    pub(super) fn check_unknown(&self, command: Command) -> Result<()> {
        let Some(unknown @ Unknown { name, .. }) = &self.unknown else { return Ok(()) };
        let moves_players = self
            .template
            .in_places()
            .into_iter()
            .chain([PLAYERS])
            .any(|place| self.follows_the_unknown(place));
        let is_free =
            |parameter: &Parameter| parameter.is_free && self.follows_the_unknown(parameter.place);
        Err(Error::invalid(match command {
            Command::Root if moves_players || !self.use_the_unknown() => {
                return Err(unknown.unfit());
            }
            _ if moves_players => {
                "in a formula, p can be in the weights only, as in `steps=1@p,2@1-p`".into()
            }
            _ if self.ranges.parameters.iter().any(is_free) => {
                format!("a range cannot depend on {name}, which stays a symbol here")
            }
            _ => return Ok(()),
        }))
    }

    /// The point, with the unknown moved to where no weight of a built-in game is negative.
    pub(super) fn with_a_valid_unknown(&self, point: Point) -> Result<Point> {
        let Some(place) = self.unknown.as_ref().and_then(|unknown| unknown.place) else {
            return Ok(point);
        };
        let symbolic = Symbolic { games: self, point: &point };
        // Weights that are no rational functions have no domain, and are sampled where they stand.
        let Ok(weights) = symbolic.weights() else { return Ok(point) };
        let domain = symbolic.where_positive(&weights, &Context::default())?;
        self.ranges.moved(Some(&point), &[(place, typical(&domain.intervals[0]).into())])
    }
}

impl Symbolic<'_> {
    /// A parameter's formula, if it follows the unknown.
    pub fn symbol(&self, place: usize) -> Result<Option<Quotient>> {
        match self.games.ranges.get(place).filter(|_| self.games.follows_the_unknown(place)) {
            Some(parameter) if parameter.is_constant() => Ok(Some(Quotient::variable())),
            Some(parameter) => self.weight(Some(&parameter.items[0].first.root)).map(Some),
            None => Ok(None),
        }
    }

    fn weight(&self, weight: Option<&Node>) -> Result<Quotient> {
        let symbol = |name: &Name| name.parameter().map_or(Ok(None), |place| self.symbol(place));
        weight.map_or(Ok(Quotient::constant(&RBig::ONE)), |weight| {
            weight.formula(&symbol, &mut at(self.point))
        })
    }

    fn coin(&self) -> Result<[Quotient; 2]> {
        let fixed = || self.games.template.bias(self.point).map(|p| Quotient::constant(&p.ratio()));
        let p = self.symbol(P)?.map_or_else(fixed, Ok)?;
        Ok([p.clone(), Quotient::constant(&RBig::ONE).plus(&p.negated())])
    }

    /// The weights of a built-in game.
    fn weights(&self) -> Result<Vec<Quotient>> {
        match &self.games.template.steps {
            Steps::Coin(_) => self.coin().map(Vec::from),
            steps => steps.weights().into_iter().map(|weight| self.weight(Some(weight))).collect(),
        }
    }

    /// Where the formulas of [`game`](Self::game) hold. Rules must have been searched, since only
    /// that shows their weights.
    pub fn domain(&self, game: &Game, context: &Context) -> Result<Domain> {
        let Game::Custom(game) = game else {
            return self.where_positive(&self.weights()?, context);
        };
        let rolls = game.source().symbolic_rolls();
        let weights: Vec<_> = rolls.iter().flat_map(|(weights, _)| weights.clone()).collect();
        let domain = self.where_positive(&weights, context)?;
        let at = typical(&domain.intervals[0]);
        for (weights, weighting) in rolls {
            let value = |weight: &Quotient| weight.at(&at).map(|value| (Fraction(value), 1));
            let checked = weighting.check(&weights.iter().filter_map(value).collect::<Vec<_>>());
            checked.map_err(|error| error.within(format_args!("at {} = {at}", domain.name)))?;
        }
        Ok(domain)
    }

    /// Where these weights are positive, unless they are 0 throughout. It is refused if that is nowhere.
    fn where_positive(&self, weights: &[Quotient], context: &Context) -> Result<Domain> {
        let Unknown { name, between, .. } =
            self.games.unknown.as_ref().expect("a symbol is an unknown");
        let parts = weights
            .iter()
            .flat_map(|weight| [&weight.top, &weight.bottom])
            .filter(|part| part.len() > 1);
        let mut cuts = Vec::new();
        for part in std::collections::BTreeSet::from_iter(parts) {
            cuts.extend(real_roots(part, between.each_ref(), END_BITS, context)?);
        }
        cuts.sort();
        let lowers = [&between[0]].into_iter().chain(cuts.iter().map(|cut| &cut.upper));
        let uppers = cuts.iter().map(|cut| &cut.lower).chain([&between[1]]);
        let is_valid = |ends: &[RBig; 2]| {
            let middle = (&ends[0] + &ends[1]) / RBig::from(2);
            let sign = |part: &[IBig]| value_at(part, &middle).sign();
            ends[0] < ends[1]
                && weights.iter().all(|w| w.is_zero() || sign(&w.top) == sign(&w.bottom))
        };
        let intervals: Vec<_> =
            lowers.zip(uppers).map(|(x, y)| [x.clone(), y.clone()]).filter(is_valid).collect();
        if intervals.is_empty() {
            return Err(Error::no_game(format!(
                "these rules are a game for no {name} between {} and {}: a weight is negative \
                 there, or a probability is above 1; correct it",
                between[0], between[1]
            )));
        }
        Ok(Domain { name: name.clone(), intervals })
    }

    fn die(&self, die: &Dice<Name>) -> Result<Vec<(Vec<i64>, Quotient)>> {
        let Dice::Faces(faces, _) = die else {
            let die = die.die(&mut at(self.point))?;
            let faces = die.faces().take(MAX_OUTCOMES + 1);
            return Ok(faces
                .map(|(face, weight)| (vec![face], Quotient::constant(&weight.0)))
                .collect());
        };
        let mut outcomes = Vec::new();
        for faces in faces {
            let weight = self.weight(faces.weight.as_deref())?;
            let steps = faces.steps(&mut at(self.point))?.take(MAX_OUTCOMES + 1 - outcomes.len());
            outcomes.extend(steps.map(|step| (vec![step], weight.clone())));
        }
        Ok(outcomes)
    }

    /// The case's game. That of rules has formulas for its probabilities.
    pub fn game(&self, case: &Case) -> Result<Game> {
        match self.games.template.custom() {
            Some(custom) => {
                custom.game(self.point, |place| Ok(self.symbol(place)?.map(Held::Formula)))
            }
            None => case.game().cloned(),
        }
    }

    /// A die for each player, or one list of joint moves.
    pub fn draws(&self) -> Result<Vec<Draw>> {
        let template = &self.games.template;
        let players = template.players(self.point)?;
        let (draws, count) = match &template.steps {
            Steps::Coin(coins) => match (coins, template.amounts(self.point)?, self.coin()?) {
                (Coins::Shared, [a, b], [p, q]) => {
                    (vec![vec![(vec![a, b], p), (vec![b, a], q)]], 1)
                }
                (_, [a, b], [p, q]) => (vec![vec![(vec![a], p), (vec![b], q)]], players),
            },
            Steps::Dice(dice) => {
                (dice.iter().map(|die| self.die(die)).collect::<Result<_>>()?, players)
            }
            Steps::Moves(moves) => {
                let moves = moves.moves.iter();
                let moves = moves.map(|one| {
                    Ok((one.steps(&mut at(self.point))?, self.weight(one.weight.as_deref())?))
                });
                (vec![moves.collect::<Result<_>>()?], 1)
            }
            Steps::Custom(_) => (Vec::new(), 0),
        };
        draws.iter().cycle().take(count).map(|draw| in_polynomials(draw)).collect()
    }
}

impl Domain {
    /// The intervals with short ends, which lie within the true ones.
    pub fn rounded(&self) -> Vec<[Fraction; 2]> {
        let unit = power_of_ten(-END_PLACES);
        let short =
            |end: &RBig, round: fn(&RBig) -> IBig| match RBig::from(end.denominator().clone())
                * &unit
                < RBig::ONE
            {
                true => Fraction(end.clone()),
                false => Fraction(round(&(end / &unit)) * &unit),
            };
        self.intervals
            .iter()
            .map(|[lower, upper]| [short(lower, RBig::ceil), short(upper, RBig::floor)])
            .collect()
    }

    /// Whether a point that lies between these may be within the domain or at one of its ends.
    pub fn touches(&self, [from, to]: [&RBig; 2]) -> bool {
        self.intervals.iter().any(|[lower, upper]| lower <= to && from <= upper)
    }

    pub fn is_whole(&self) -> bool {
        self.intervals == [[RBig::ZERO, RBig::ONE]]
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: Fraction| {
            Some(end.to_string())
                .filter(|text| text.len() < END_PLACES as usize)
                .or_else(|| decimal::as_typed(&end.0, false))
                .unwrap_or_else(|| end.to_string())
        };
        let intervals = self
            .rounded()
            .into_iter()
            .map(|[lower, upper]| format!("{} < {} < {}", end(lower), self.name, end(upper)));
        f.write_str(&intervals.collect::<Vec<_>>().join(" or "))
    }
}

/// Multiplies all the weights by their denominators, which leaves the probabilities the same.
fn in_polynomials(outcomes: &[(Vec<i64>, Quotient)]) -> Result<Draw> {
    if outcomes.len() > MAX_OUTCOMES {
        return Err(Error::too_large(
            "a formula takes dice of up to 100,000 faces; choose a smaller one",
        ));
    }
    let (steps, weights): (Vec<_>, Vec<_>) = outcomes.iter().cloned().unzip();
    let weights = without_denominators(&weights).into_iter();
    let weights = weights.map(|weight| weight.into_iter().map(|c| Fraction(c.into())).collect());
    Ok(steps.into_iter().zip(weights).collect())
}
