//! Games in which one parameter stays a symbol, so that the weights are rational functions of it.

use std::fmt;
use std::iter::zip;

use dashu_int::IBig;
use dashu_ratio::RBig;
use itertools::Itertools;

use super::parameter::{Item, Parameter};
use super::template::Steps;
use super::{Case, Games};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Dice, is_name};
use crate::game::Game;
use crate::model::Coins;
use crate::number::decimal;
use crate::number::formula::{Formula, without_denominators};
use crate::number::fraction::{Fraction, power_of_ten};
use crate::number::polynomial::value_at;
use crate::query::point::{P, PLAYERS, Point};
use crate::query::{Command, Expression, Input, Name, Node, Options, Scope, Source, at};
use crate::sequences::{Root, real_roots};

/// Far above the outcomes of any game for which a formula can be found.
const MAX_OUTCOMES: usize = 100_000;
/// An irrational end of a domain is found to this many bits, and shown inwards to this many places.
const END_BITS: usize = 200;
const END_PLACES: isize = 10;

/// A die, or the joint moves: each outcome's steps, and its weight as a polynomial.
pub type Draw = Vec<(Vec<i64>, Vec<Fraction>)>;

/// The parameter that stays a symbol.
#[derive(Clone)]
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
    games: &'a Games,
    point: &'a Point,
}

impl Unknown {
    pub(super) fn of(command: Command, options: &Options, has_rules: bool) -> Result<Option<Self>> {
        if !matches!(command, Command::Formula | Command::Root) && !options.symbolic {
            return Ok(None);
        }
        let name = options.unknown.clone().unwrap_or("p".into());
        let [lower, upper] = options.between.clone().unwrap_or([RBig::ZERO, RBig::ONE]);
        Err(Error::invalid(match &*name {
            _ if !is_name(&name) => "`for` takes the name of one parameter, such as p".into(),
            _ if name != "p" && options.between.is_none() => {
                format!("`between` is missing; say where to look for {name}, as in `between=0..10`")
            }
            _ if lower >= upper => "`between`: the lower end comes first, as in 1/2..1".into(),
            "p" if !has_rules && (lower < RBig::ZERO || upper > RBig::ONE) => {
                "`between` must lie within 0..1, since p is a probability".into()
            }
            _ => return Ok(Some(Self { name, place: None, between: [lower, upper] })),
        }))
    }

    /// Why an equation cannot be solved for this unknown.
    pub fn why_unfit(&self) -> String {
        let rule =
            "`for` must name a parameter that the probabilities depend on and nothing else does";
        format!("{rule}, and {} is none", self.name)
    }

    pub(super) fn unfit(&self) -> String {
        self.why_unfit() + "; use it as p is used in `steps=1@p,2@1-p`"
    }

    /// Gives the parameter a value that stands for all of them, at which the rules are checked.
    pub(super) fn take_its_place(&mut self, all: &mut Vec<Parameter>, scope: &Scope) -> Result<()> {
        let (name, place) = (&self.name, scope.parameter(&self.name));
        let known = all.extract_if(.., |parameter| Some(parameter.place) == place).next();
        if let Some(given) = known.as_ref().filter(|known| known.is_given).map(Parameter::setting) {
            return Err(Error::invalid(format!(
                "{given} cannot take effect, since {name} stays a symbol here; leave it out"
            )));
        }
        self.place = place.filter(|&place| place != P || known.is_some());
        let items = vec![Item::single(Expression::constant(typical(&self.between)))];
        let shown = Input::Text(name.clone());
        all.extend(self.place.map(|place| Parameter::new(place, items, &shown, scope)));
        Ok(())
    }
}

/// A point of an interval that is unlikely to be special.
fn typical([lower, upper]: &[RBig; 2]) -> RBig {
    let part = |top: u8| lower + (upper - lower) * RBig::from_parts(top.into(), 101u8.into());
    RBig::simplest_in(part(37), part(38))
}

impl Games {
    pub fn symbolic<'a>(&'a self, point: &'a Point) -> Symbolic<'a> {
        Symbolic { games: self, point }
    }

    /// Whether a parameter is the unknown, or is given in terms of it.
    pub fn follows_the_unknown(&self, place: usize) -> bool {
        let Some(Unknown { place: Some(unknown), .. }) = self.unknown else { return false };
        let mut uses = self.ranges.get(place).into_iter().flat_map(Parameter::uses);
        place == unknown || uses.any(|other| self.follows_the_unknown(other))
    }

    /// Whether a name's value depends on the unknown.
    pub fn varies(&self, name: &Name) -> bool {
        name.parameter().map_or(name.source() == Source::Solver, |k| self.follows_the_unknown(k))
    }

    /// Whether that of any name in this part of an expression does.
    pub fn vary_in(&self, node: &Node) -> bool {
        node.names().any(|name| self.varies(name))
    }

    /// Whether any weight depends on the unknown.
    pub fn use_the_unknown(&self) -> bool {
        self.template.uses.in_weights.iter().any(|&place| self.follows_the_unknown(place))
    }

    pub(super) fn check_unknown(&self, command: Command) -> Result<()> {
        let Some(unknown @ Unknown { name, .. }) = &self.unknown else { return Ok(()) };
        let mut in_places = self.template.uses.in_places.iter().chain(&[PLAYERS]);
        let moves_players = in_places.any(|&place| self.follows_the_unknown(place));
        let mut free = self.ranges.parameters.iter().filter(|parameter| parameter.is_free);
        let has_range = free.any(|parameter| self.follows_the_unknown(parameter.place));
        Err(Error::invalid(match command {
            Command::Root if moves_players || !self.use_the_unknown() => unknown.unfit(),
            _ if moves_players => {
                "in a formula, p can be in the weights only, as in `steps=1@p,2@1-p`".into()
            }
            _ if has_range => format!("a range cannot depend on {name}, which stays a symbol here"),
            _ => return Ok(()),
        }))
    }
}

impl Symbolic<'_> {
    /// The point, with the unknown moved to where no weight of a built-in game is negative.
    pub(super) fn with_valid_weights(&self, place: usize) -> Result<Point> {
        // Weights that are no rational functions have no domain, and are sampled where they stand.
        let Ok(weights) = self.weights() else { return Ok(self.point.clone()) };
        let domain = self.where_positive(&weights, &Context::default())?;
        self.games.ranges.moved(Some(self.point), &[(place, typical(&domain.intervals[0]).into())])
    }

    /// A parameter's formula, if it follows the unknown.
    pub fn symbol(&self, place: usize) -> Result<Option<Formula>> {
        match self.games.ranges.get(place).filter(|_| self.games.follows_the_unknown(place)) {
            Some(parameter) if parameter.is_constant() => Ok(Some(Formula::variable())),
            Some(parameter) => self.weight(Some(&parameter.items[0].first.root)).map(Some),
            None => Ok(None),
        }
    }

    fn weight(&self, weight: Option<&Node>) -> Result<Formula> {
        let symbol = |name: &Name| name.parameter().map_or(Ok(None), |place| self.symbol(place));
        let Some(weight) = weight else { return Ok(Formula::constant(&RBig::ONE)) };
        weight.formula(&symbol, &mut at(self.point))
    }

    fn coin(&self) -> Result<[Formula; 2]> {
        let p = self.symbol(P)?.expect("a coin has no other weight that could follow the unknown");
        Ok([p.clone(), Formula::constant(&RBig::ONE).plus(&p.negated())])
    }

    /// The weights of a built-in game.
    fn weights(&self) -> Result<Vec<Formula>> {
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
        let rolls = game.source.symbolic_rolls();
        let weights: Vec<_> = rolls.iter().flat_map(|(weights, _)| weights.clone()).collect();
        let domain = self.where_positive(&weights, context)?;
        let at = typical(&domain.intervals[0]);
        for (weights, weighting) in rolls {
            let value = |weight: &Formula| weight.at(Fraction(at.clone())).map(|value| (value, 1));
            let checked = weighting.check(&weights.iter().filter_map(value).collect::<Vec<_>>());
            checked.map_err(|error| error.within(format_args!("at {} = {at}", domain.name)))?;
        }
        Ok(domain)
    }

    /// Where these weights are positive, unless they are 0 throughout. It is refused if that is nowhere.
    fn where_positive(&self, weights: &[Formula], context: &Context) -> Result<Domain> {
        let unknown = self.games.unknown.as_ref().expect("a symbol is an unknown");
        let Unknown { name, between: [from, to], .. } = unknown;
        let parts = weights.iter().flat_map(|weight| [&weight.top, &weight.bottom]);
        let parts = parts.filter(|part| part.len() > 1).unique();
        let roots = parts.map(|part| real_roots(part, [from, to], END_BITS, context));
        let cuts = roots.flatten_ok().process_results(|cuts| cuts.sorted())?;
        let inner_ends = cuts.flat_map(|cut| [cut.lower, cut.upper]);
        let gaps = [from.clone()].into_iter().chain(inner_ends).chain([to.clone()]).tuples();
        let is_valid = |[lower, upper]: &[RBig; 2]| {
            let middle = (lower + upper) / RBig::from(2);
            let sign = |part: &[IBig]| value_at(part, &middle).sign();
            lower < upper && weights.iter().all(|x| x.is_zero() || sign(&x.top) == sign(&x.bottom))
        };
        let intervals: Vec<_> =
            gaps.map(|(lower, upper)| [lower, upper]).filter(is_valid).collect();
        if intervals.is_empty() {
            return Err(Error::no_game(format!(
                "these rules are a game for no {name} between {from} and {to}: a weight is \
                 negative there, or a probability is above 1; correct it"
            )));
        }
        Ok(Domain { name: name.clone(), intervals })
    }

    fn die(&self, die: &Dice<Name>) -> Result<Vec<(Vec<i64>, Formula)>> {
        let Dice::Faces(faces, _) = die else {
            let die = die.die(&mut at(self.point))?;
            let faces = die.faces().take(MAX_OUTCOMES + 1);
            return Ok(faces.map(|(x, weight)| (vec![x], Formula::constant(&weight.0))).collect());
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
        let Some(custom) = self.games.template.custom() else { return case.game().cloned() };
        custom.game(self.point, &|place| self.symbol(place))
    }

    /// A die for each player, or one list of joint moves.
    pub fn draws(&self) -> Result<Vec<Draw>> {
        let template = &self.games.template;
        let count = template.players(self.point)?;
        let draws = match &template.steps {
            Steps::Coin(coins) => {
                let ([a, b], [p, q]) = (template.amounts(self.point)?, self.coin()?);
                if *coins == Coins::Shared {
                    return Ok(vec![in_polynomials(&[(vec![a, b], p), (vec![b, a], q)])?]);
                }
                vec![vec![(vec![a], p), (vec![b], q)]]
            }
            Steps::Dice(dice) => dice.iter().map(|die| self.die(die)).try_collect()?,
            Steps::Moves(joint) => {
                let moves = joint.moves.iter().map(|one| {
                    Ok((one.steps(&mut at(self.point))?, self.weight(one.weight.as_deref())?))
                });
                return Ok(vec![in_polynomials(&moves.collect::<Result<Vec<_>>>()?)?]);
            }
            Steps::Custom(_) => Vec::new(),
        };
        draws.iter().cycle().take(count).map(|draw| in_polynomials(draw)).collect()
    }
}

impl Domain {
    /// The intervals with short ends, which lie within the true ones.
    pub fn rounded(&self) -> Vec<[Fraction; 2]> {
        let unit = power_of_ten(-END_PLACES);
        let short = |end: &RBig, round: fn(&RBig) -> IBig| {
            let is_short = &unit * end.denominator() < RBig::ONE;
            Fraction(if is_short { end.clone() } else { round(&(end / &unit)) * &unit })
        };
        self.intervals.iter().map(|[x, y]| [short(x, RBig::ceil), short(y, RBig::floor)]).collect()
    }

    /// Whether a root may be within the domain or at one of its ends.
    pub fn touches(&self, root: &Root) -> bool {
        self.intervals.iter().any(|[lower, upper]| *lower <= root.upper && root.lower <= *upper)
    }

    pub fn is_whole(&self) -> bool {
        self.intervals == [[RBig::ZERO, RBig::ONE]]
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: &Fraction| match end.to_string() {
            short if short.len() < END_PLACES as usize => short,
            long => decimal::as_typed(&end.0, false).unwrap_or(long),
        };
        let interval = |[x, y]: &[Fraction; 2]| format!("{} < {} < {}", end(x), self.name, end(y));
        f.write_str(&self.rounded().iter().map(interval).join(" or "))
    }
}

/// Multiplies all the weights by their denominators, which leaves the probabilities the same.
fn in_polynomials(outcomes: &[(Vec<i64>, Formula)]) -> Result<Draw> {
    if outcomes.len() > MAX_OUTCOMES {
        let message = "a formula takes dice of up to 100,000 faces; choose a smaller one";
        return Err(Error::too_large(message));
    }
    let (steps, weights): (Vec<_>, Vec<_>) = outcomes.iter().cloned().unzip();
    let in_fractions = |weight: Vec<IBig>| weight.into_iter().map(|c| Fraction(c.into())).collect();
    Ok(zip(steps, without_denominators(&weights).into_iter().map(in_fractions)).collect())
}
