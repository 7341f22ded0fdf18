//! The die that a `roll`, a `toss` or a `draw` comes to, for the values at hand.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::compile::Compiled;
use super::program::Node;
use super::values::{Values, if_short};
use crate::error::{Error, Result};
use crate::expr::{Dice, Form, Weighting, check_limit};
use crate::number::formula::Formula;
use crate::number::value::Value;
use crate::process::{Lottery, Probabilities, Probability, ProbabilityId};

/// Far above the faces of any die for which a formula can be found.
const MAX_FORMULA_FACES: usize = 100_000;

/// Faces, each with a formula for its weight.
type Sides = Vec<(i64, Formula)>;

/// A toss is a die with the faces 0 and 1. No face has the probability 0.
#[derive(Default)]
pub struct Thrown {
    pub lottery: Lottery,
    /// Each face's probability, if those are formulas. The lottery then has no weights.
    formulas: Vec<Formula>,
    /// Each face's probability by number, and the time from which those numbers are.
    pub ids: Vec<ProbabilityId>,
    era: Option<u64>,
}

impl Thrown {
    pub fn of(node: &Node, values: Values, compiled: &Compiled) -> Result<Self> {
        // A die's own messages speak of the option that a built-in game takes it from.
        Self::new(node, values, compiled).map_err(|error| {
            let message = error.to_string().replace("`steps`", "this die");
            Error::new(error.kind(), message).at(error.span().unwrap_or(node.span.clone()))
        })
    }

    fn new(node: &Node, values: Values, compiled: &Compiled) -> Result<Self> {
        let has_formula = node.names().any(|name| matches!(values.get(name), Value::Formula(_)));
        let (lookup, one) = (&mut values.lookup(), || Formula::constant(&RBig::ONE));
        let formula = |weight: &Node| weight.formula(&|_| Ok(None), &mut values.lookup());
        let lottery = match &node.form {
            Form::Toss(p) if has_formula => {
                let heads = formula(p)?;
                let sides = vec![(0, one().plus(&heads.negated())), (1, heads)];
                return Self::in_formulas(sides, Weighting::Relative, compiled);
            }
            Form::Roll(dice) => {
                if has_formula && let Dice::Faces(listed, weighting) = &**dice {
                    let mut sides = Vec::new();
                    for faces in listed {
                        let weight = faces.weight.as_deref().map_or(Ok(one()), formula)?;
                        let steps = faces.steps(lookup)?.take(MAX_FORMULA_FACES + 1 - sides.len());
                        sides.extend(steps.map(|face| (face, weight.clone())));
                    }
                    return Self::in_formulas(sides, *weighting, compiled);
                }
                let draw = dice.die(lookup)?.0;
                Lottery::new(draw.steps_of(0).collect(), &draw.weights)
            }
            Form::Toss(p) => toss(&p.exact(lookup)?.ratio())?,
            _ => draw(node.children()[0], values)?,
        };
        Ok(Self { lottery, ..Self::default() })
    }

    fn in_formulas(sides: Sides, weighting: Weighting, compiled: &Compiled) -> Result<Self> {
        let limit = "a formula takes dice of up to 100,000 faces; choose a smaller one";
        check_limit(sides.len() <= MAX_FORMULA_FACES, limit)?;
        let weights: Vec<_> = sides.iter().map(|(_, weight)| weight.clone()).collect();
        let total = weights.iter().fold(Formula::constant(&RBig::ZERO), |sum, w| sum.plus(w));
        let mut rolls = compiled.symbolic_rolls.lock().expect("no one panics with the lock");
        rolls.push((weights, weighting));
        let all_zero = || Error::invalid("the weights add up to 0; give at least one above 0");
        let scale = total.inverse().ok_or_else(all_zero)?;
        let sides = sides.into_iter().filter(|(_, weight)| !weight.is_zero());
        let (faces, formulas) = sides.map(|(face, weight)| (face, weight.times(&scale))).unzip();
        Ok(Self { lottery: Lottery::new(faces, &[]), formulas, ..Self::default() })
    }

    /// Makes `ids` those of this table.
    #[inline]
    pub fn number_probabilities(&mut self, probabilities: &mut Probabilities) {
        if self.era.replace(probabilities.era) == Some(probabilities.era) {
            return;
        }
        let parts = (0..self.lottery.sums.len()).map(|side| self.lottery.part(side));
        let ratios = parts.map(|[from, to, total]| Probability::Ratio(to - from, total));
        let all = ratios.chain(self.formulas.iter().cloned().map(Probability::Function));
        self.ids = all.map(|probability| probabilities.id(probability)).collect();
    }
}

/// A lottery whose faces are the places of the weights that are not 0.
fn of_weights(weights: impl IntoIterator<Item = UBig>) -> Lottery {
    let (faces, weights): (_, Vec<_>) = (0..).zip(weights).filter(|(_, w)| !w.is_zero()).unzip();
    Lottery::new(faces, &weights)
}

fn toss(p: &RBig) -> Result<Lottery> {
    if !(RBig::ZERO..=RBig::ONE).contains(p) {
        let is_percentage = (RBig::ONE..=100.into()).contains(p) && p.is_int();
        let advice = if is_percentage { &format!("; for a percentage write {p}%") } else { "" };
        let given = if_short(", and this is", p);
        return Err(Error::invalid(format!("a probability must be from 0 to 1{given}{advice}")));
    }
    let heads = p.numerator().unsigned_abs();
    Ok(of_weights([p.denominator() - &heads, heads]))
}

fn draw(deck: &Node, values: Values) -> Result<Lottery> {
    let count = |count: &Node| match count.exact(&mut values.lookup())?.to_i64() {
        Ok(count @ 0..) => Ok(UBig::from(count as u64)),
        _ => Err(Error::invalid("a deck is a list of counts, each a whole number, 0 or more")),
    };
    let lottery = of_weights(deck.children().into_iter().map(count).collect::<Result<Vec<_>>>()?);
    if lottery.faces.is_empty() { Err(Error::invalid("the deck is empty")) } else { Ok(lottery) }
}
