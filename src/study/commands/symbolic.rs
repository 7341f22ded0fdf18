//! The weights of dice and moves as polynomials in one parameter.

use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::expr::{Dice, Node};
use crate::model::Coins;
use crate::number::fraction::Fraction;
use crate::number::polynomial::{Quotient, without_denominators};
use crate::process::CustomGame;
use crate::rules::Held;
use crate::study::games::Games;
use crate::study::games::dice::WrittenDie;
use crate::study::games::parameter::{P, Point};
use crate::study::games::rules::{self, Chance};
use crate::study::games::scope::at;

/// Far above the outcomes of any game for which a formula can be found.
const MAX_OUTCOMES: usize = 100_000;

/// A die, or the joint moves: each outcome's steps and weight.
pub type Draw = Vec<(Vec<i64>, Vec<Fraction>)>;

/// The parameters of one game, of which that in the place `open` is a symbol.
pub struct Symbolic<'a> {
    pub games: &'a Games,
    pub open: usize,
    pub point: &'a Point,
}

impl Symbolic<'_> {
    /// Whether a parameter is the open one, or is given in terms of it.
    pub fn follows(games: &Games, open: usize, place: usize) -> bool {
        let mut uses = games.ranges.get(place).into_iter().flat_map(|parameter| parameter.uses());
        place == open || uses.any(|other| Self::follows(games, open, other))
    }

    /// A parameter's formula, if it follows the open one.
    pub fn symbol(&self, place: usize) -> Result<Option<Quotient>> {
        match self.games.ranges.get(place) {
            _ if place == self.open => Ok(Some(Quotient::variable())),
            _ if !Self::follows(self.games, self.open, place) => Ok(None),
            Some(parameter) if !parameter.is_free => {
                self.weight(Some(&parameter.items[0].first.root)).map(Some)
            }
            _ => Err(Error::invalid("in a formula, a range cannot depend on the open parameter")),
        }
    }

    fn weight(&self, weight: Option<&Node<usize>>) -> Result<Quotient> {
        let formula = |weight: &Node<usize>| {
            weight.formula(&|&place| self.symbol(place), &mut at(self.point))
        };
        weight.map_or(Ok(Quotient::constant(&RBig::ONE)), formula)
    }

    fn die(&self, die: &WrittenDie) -> Result<Vec<(Vec<i64>, Quotient)>> {
        let Dice::Faces(faces) = &die.dice else {
            let faces = die.build(self.point)?;
            let faces = faces.faces().take(MAX_OUTCOMES + 1);
            return Ok(faces
                .map(|(face, chance)| (vec![face], Quotient::constant(&chance.0)))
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

    /// The game of the request's `rules`, with formulas for its chances.
    pub fn custom_game(&self) -> Result<CustomGame> {
        let own = self.games.rules.own().expect("a game that is not built in has rules");
        own.game(self.point, |place| Ok(self.symbol(place)?.map(Held::Formula)))
    }

    /// A die for each player, or one list of joint moves.
    pub fn draws(&self) -> Result<Vec<Draw>> {
        let rules = &self.games.rules;
        let (draws, count) = match &rules.chance {
            Chance::Coin(coins) => {
                let ([a, b], p) = (rules.amounts(self.point)?, rules::bias(self.point)?.ratio());
                let p = self.symbol(P)?.unwrap_or_else(|| Quotient::constant(&p));
                let rest = Quotient::constant(&RBig::ONE).plus(&p.negated());
                match coins {
                    Coins::Shared => (vec![vec![(vec![a, b], p), (vec![b, a], rest)]], 1),
                    _ => (vec![vec![(vec![a], p), (vec![b], rest)]], rules.players(self.point)?),
                }
            }
            Chance::Dice(dice) => (
                dice.iter().map(|die| self.die(die)).collect::<Result<_>>()?,
                rules.players(self.point)?,
            ),
            Chance::Own(_) => unreachable!("rules have no draws"),
            Chance::Moves(moves) => {
                let moves = moves
                    .moves
                    .iter()
                    .map(|one| Ok((one.steps(self.point)?, self.weight(one.weight.as_deref())?)));
                (vec![moves.collect::<Result<_>>()?], 1)
            }
        };
        draws.iter().cycle().take(count).map(|draw| in_polynomials(draw)).collect()
    }
}

/// Multiplies all the weights by their denominators, which leaves the chances the same.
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
