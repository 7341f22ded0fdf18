//! The weights of dice and moves as polynomials in `p`.

use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::{Binary, Dice, Form, Node, USUAL_BITS, Unary};
use crate::fraction::{self, Fraction};
use crate::game::Coins;
use crate::study::games::Games;
use crate::study::games::dice::WrittenDie;
use crate::study::games::parameter::{P, Point};
use crate::study::games::rules::Chance;
use crate::study::games::scope::at;

/// Far above the degree of any weight for which a formula can be found.
const MAX_DEGREE: usize = 200;
const MAX_BITS: usize = 1 << 16;
/// Far above the outcomes of any game for which a formula can be found.
const MAX_OUTCOMES: usize = 100_000;

/// The coefficients, from the lowest power.
type Polynomial = Vec<RBig>;
/// A die, or the joint moves: each outcome's steps and weight.
pub type Draw = Vec<(Vec<i64>, Vec<Fraction>)>;

/// One polynomial over another.
#[derive(Clone)]
struct Ratio(Polynomial, Polynomial);

fn product(left: &[RBig], right: &[RBig]) -> Result<Polynomial> {
    let bits = |one: &[RBig]| one.iter().map(fraction::bits).fold(0, usize::max);
    if left.len() + right.len() > MAX_DEGREE + 2 || bits(left) + bits(right) > MAX_BITS {
        return Err(Error::too_large("a weight in a formula has a degree up to 200; simplify it"));
    }
    let mut product = vec![RBig::ZERO; left.len() + right.len() - 1];
    for (i, x) in left.iter().enumerate() {
        right.iter().enumerate().for_each(|(j, y)| product[i + j] += x * y);
    }
    Ok(product)
}

impl Ratio {
    fn constant(number: RBig) -> Self {
        Self(vec![number], vec![RBig::ONE])
    }

    fn p() -> Self {
        Self(vec![RBig::ZERO, RBig::ONE], vec![RBig::ONE])
    }

    fn times(&self, other: &Self) -> Result<Self> {
        Ok(Self(product(&self.0, &other.0)?, product(&self.1, &other.1)?))
    }

    fn plus(&self, other: &Self, sign: i8) -> Result<Self> {
        let (mut top, more) = (product(&self.0, &other.1)?, product(&other.0, &self.1)?);
        top.resize(top.len().max(more.len()), RBig::ZERO);
        top.iter_mut().zip(more).for_each(|(x, y)| *x += y * RBig::from(sign));
        Ok(Self(top, product(&self.1, &other.1)?))
    }

    fn inverse(self) -> Self {
        Self(self.1, self.0)
    }
}

/// The parameters of one game, of which `p` is a symbol.
pub struct Symbolic<'a> {
    pub games: &'a Games,
    pub point: &'a Point,
}

impl Symbolic<'_> {
    /// Whether a parameter is `p`, or is given in terms of it.
    pub fn follows_p(games: &Games, place: usize) -> bool {
        let mut uses = games.ranges.get(place).into_iter().flat_map(|parameter| parameter.uses());
        place == P || uses.any(|other| Self::follows_p(games, other))
    }

    fn has_p(&self, node: &Node<usize>) -> bool {
        node.names().any(|&place| Self::follows_p(self.games, place))
    }

    fn ratio(&self, node: &Node<usize>) -> Result<Ratio> {
        let unfit = || {
            Error::invalid("in a formula, a weight can use p only with + - * / and whole powers")
        };
        let lookup = &mut at(self.point);
        match &node.form {
            _ if !self.has_p(node) => Ok(Ratio::constant(node.exact(lookup)?.ratio().into_owned())),
            Form::Name(P, _) => Ok(Ratio::p()),
            Form::Name(place, _) => {
                let parameter =
                    self.games.ranges.get(*place).filter(|parameter| !parameter.is_free);
                self.ratio(&parameter.ok_or_else(unfit)?.items[0].first.root)
            }
            Form::Unary(Unary::Negate, operand) => {
                Ratio::constant(RBig::ZERO).plus(&self.ratio(operand)?, -1)
            }
            Form::If(parts) if !self.has_p(&parts[0]) => {
                let holds =
                    parts[0].evaluate(USUAL_BITS, lookup).map_err(|_| unfit())? == true.into();
                self.ratio(&parts[2 - usize::from(holds)])
            }
            Form::Binary(Binary::Power, pair) if !self.has_p(&pair[1]) => {
                let Number::Small(exponent @ -1000..=1000) = pair[1].exact(lookup)? else {
                    return Err(unfit());
                };
                let (base, one) = (self.ratio(&pair[0])?, Ratio::constant(RBig::ONE));
                let power =
                    (0..exponent.unsigned_abs()).try_fold(one, |power, _| power.times(&base))?;
                Ok(if exponent < 0 { power.inverse() } else { power })
            }
            Form::Binary(binary, pair) => {
                let (left, right) = (self.ratio(&pair[0])?, self.ratio(&pair[1])?);
                match binary {
                    Binary::Add => left.plus(&right, 1),
                    Binary::Subtract => left.plus(&right, -1),
                    Binary::Multiply => left.times(&right),
                    Binary::Divide => left.times(&right.inverse()),
                    _ => Err(unfit()),
                }
            }
            _ => Err(unfit()),
        }
    }

    fn weight(&self, weight: Option<&Node<usize>>) -> Result<Ratio> {
        weight.map_or(Ok(Ratio::constant(RBig::ONE)), |weight| self.ratio(weight))
    }

    fn die(&self, die: &WrittenDie) -> Result<Vec<(Vec<i64>, Ratio)>> {
        let Dice::Faces(faces) = &die.dice else {
            let faces = die.build(self.point)?;
            let faces = faces.faces().take(MAX_OUTCOMES + 1);
            return Ok(faces
                .map(|(face, chance)| (vec![face], Ratio::constant(chance.0)))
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

    /// A die for each player, or one list of joint moves.
    pub fn draws(&self) -> Result<Vec<Draw>> {
        let rules = &self.games.rules;
        let (draws, count) = match &rules.chance {
            Chance::Coin(coins) => {
                let ([a, b], p) = (rules.amounts(self.point)?, Ratio::p());
                let rest = Ratio::constant(RBig::ONE).plus(&p, -1)?;
                match coins {
                    Coins::Shared => (vec![vec![(vec![a, b], p), (vec![b, a], rest)]], 1),
                    _ => (vec![vec![(vec![a], p), (vec![b], rest)]], rules.players(self.point)?),
                }
            }
            Chance::Dice(dice) => (
                dice.iter().map(|die| self.die(die)).collect::<Result<_>>()?,
                rules.players(self.point)?,
            ),
            Chance::Own(_) => unreachable!(),
            Chance::Moves(moves) => {
                let moves = moves
                    .moves
                    .iter()
                    .map(|one| Ok((one.steps(self.point)?, self.weight(one.weight.as_deref())?)));
                (vec![moves.collect::<Result<_>>()?], 1)
            }
        };
        draws.iter().cycle().take(count).map(|draw| without_denominators(draw)).collect()
    }
}

/// Multiplies all the weights by each of their denominators, which leaves the chances the same.
fn without_denominators(outcomes: &[(Vec<i64>, Ratio)]) -> Result<Draw> {
    if outcomes.len() > MAX_OUTCOMES {
        return Err(Error::too_large(
            "a formula takes dice of up to 100,000 faces; choose a smaller one",
        ));
    }
    let mut bottoms = Vec::<&Polynomial>::new();
    for (_, Ratio(_, bottom)) in outcomes {
        bottoms.extend((!bottoms.contains(&bottom)).then_some(bottom));
    }
    let cleared = outcomes.iter().map(|(steps, Ratio(top, bottom))| {
        let mut others = bottoms.iter().filter(|other| **other != bottom);
        let weight = others.try_fold(top.clone(), |weight, other| product(&weight, other))?;
        Ok((steps.clone(), weight.into_iter().map(Fraction).collect()))
    });
    cleared.collect()
}
