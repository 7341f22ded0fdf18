//! The die that a `roll` or a `toss` comes to, for the values at hand.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::compile::Compiled;
use super::program::Node;
use super::values::Values;
use crate::error::{Error, Result};
use crate::expr::{Dice, Form, Weighting};
use crate::number::polynomial::Quotient;
use crate::process::{Lottery, Probabilities, Probability, ProbabilityId};

/// Far above the faces of any die for which a formula can be found.
const MAX_FORMULA_FACES: usize = 100_000;

/// A toss is a die with the faces 0 and 1. No face has the probability 0.
pub struct Thrown {
    pub lottery: Lottery,
    /// Each face's probability, if those are formulas. The lottery's weights then mean nothing.
    formulas: Vec<Quotient>,
    /// Each face's probability by number, and the time from which those numbers are.
    pub ids: Vec<ProbabilityId>,
    era: u64,
}

impl Thrown {
    pub fn of(node: &Node, values: Values, compiled: &Compiled) -> Result<Self> {
        let thrown = if values.has_formula(node) && !matches!(node.form, Form::OfList(..)) {
            Self::in_formulas(node, values, compiled)
        } else {
            Self::in_numbers(node, values)
        };
        // A die's own messages speak of the option that a built-in game takes it from.
        let reworded = |error: &Error| {
            Error::new(error.kind(), error.to_string().replace("`steps`", "this die"))
        };
        thrown.map_err(|error| reworded(&error).at(error.span().unwrap_or(node.span.clone())))
    }

    fn new(faces: Vec<i64>, weights: &[UBig], formulas: Vec<Quotient>) -> Self {
        Self { lottery: Lottery::new(faces, weights), formulas, ids: Vec::new(), era: u64::MAX }
    }

    fn in_numbers(node: &Node, values: Values) -> Result<Self> {
        let lookup = &mut |name: &_, _: &[_]| values.lookup(name);
        if let Form::Roll(dice) = &node.form {
            let draw = dice.die(lookup)?.0;
            return Ok(Self::new(draw.steps_of(0).collect(), &draw.weights, Vec::new()));
        }
        if let Form::OfList(_, deck) = &node.form {
            let count =
                |count: &Node| Ok(u64::try_from(count.exact(lookup)?.to_i64().unwrap_or(-1)).ok());
            let counts =
                deck.children().into_iter().map(count).collect::<Result<Option<Vec<_>>>>()?;
            let counts = counts.ok_or_else(|| {
                Error::invalid("a deck is a list of counts, each a whole number, 0 or more")
            })?;
            let cards =
                (0..).zip(counts.into_iter().map(UBig::from)).filter(|(_, count)| !count.is_zero());
            let (faces, weights): (Vec<_>, Vec<_>) = cards.unzip();
            return if faces.is_empty() {
                Err(Error::invalid("the deck is empty"))
            } else {
                Ok(Self::new(faces, &weights, Vec::new()))
            };
        }
        let probability = node.children()[0].exact(lookup)?.ratio().into_owned();
        if !(RBig::ZERO..=RBig::ONE).contains(&probability) {
            let hint = if (RBig::ONE..=100.into()).contains(&probability) && probability.is_int() {
                format!("; for a percentage write {probability}%")
            } else {
                String::new()
            };
            let shown = if crate::number::fraction::bits(&probability) <= 128 {
                format!(", and this is {probability}")
            } else {
                String::new()
            };
            return Err(Error::invalid(format!("a probability must be from 0 to 1{shown}{hint}")));
        }
        let heads = probability.numerator().unsigned_abs();
        let sides = [(0, probability.denominator() - &heads), (1, heads)].into_iter();
        let (faces, weights): (_, Vec<_>) = sides.filter(|(_, weight)| !weight.is_zero()).unzip();
        Ok(Self::new(faces, &weights, Vec::new()))
    }

    fn in_formulas(node: &Node, values: Values, compiled: &Compiled) -> Result<Self> {
        let (one, mut sides) = (Quotient::constant(&RBig::ONE), Vec::new());
        let weighting = match &node.form {
            Form::Roll(dice) => {
                let Dice::Faces(listed, weighting) = &**dice else {
                    return Self::in_numbers(node, values);
                };
                for faces in listed {
                    let weight = faces.weight.as_ref();
                    let weight = weight.map_or(Ok(one.clone()), |weight| values.formula(weight))?;
                    let steps = faces.steps(&mut |name, _| values.lookup(name))?;
                    let steps = steps.take(MAX_FORMULA_FACES + 1 - sides.len());
                    sides.extend(steps.map(|face| (face, weight.clone())));
                }
                *weighting
            }
            _ => {
                let heads = values.formula(node.children()[0])?;
                sides = vec![(0, one.plus(&heads.negated())), (1, heads)];
                Weighting::Relative
            }
        };
        if sides.len() > MAX_FORMULA_FACES {
            return Err(Error::too_large(
                "a formula takes dice of up to 100,000 faces; choose a smaller one",
            ));
        }
        let weights = sides.iter().map(|(_, weight)| weight.clone()).collect();
        compiled
            .symbolic_rolls
            .lock()
            .expect("no one panics with the lock")
            .push((weights, weighting));
        let total = sides
            .iter()
            .fold(Quotient::constant(&RBig::ZERO), |total, (_, weight)| total.plus(weight));
        let proportion = total
            .inverse()
            .ok_or_else(|| Error::invalid("the weights add up to 0; give at least one above 0"))?;
        let sides = sides.into_iter().filter(|(_, weight)| !weight.is_zero());
        let (faces, formulas) =
            sides.map(|(face, weight)| (face, weight.times(&proportion))).unzip();
        Ok(Self::new(faces, &[], formulas))
    }

    /// Makes `ids` those of this table.
    #[inline]
    pub fn number_probabilities(&mut self, probabilities: &mut Probabilities) {
        if std::mem::replace(&mut self.era, probabilities.era) == probabilities.era {
            return;
        }
        let sums = &self.lottery.sums;
        let ratio = |face: usize| {
            let before = face.checked_sub(1).map_or(UBig::ZERO, |before| sums[before].clone());
            Probability::Ratio(&sums[face] - before, sums[sums.len() - 1].clone())
        };
        let all = (0..sums.len())
            .map(ratio)
            .chain(self.formulas.iter().cloned().map(Probability::Formula));
        self.ids = all.map(|probability| probabilities.id(probability)).collect();
    }
}
