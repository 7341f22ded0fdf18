//! The mean and the variance of a quantity, from the joint distribution of what it reads.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::Record;
use super::joint::{Ending, Fate, Joint};
use super::sample::Sample;
use crate::error::{Error, Result};
use crate::expr::Binary::{self, Add, Divide, Max, Multiply, Subtract};
use crate::expr::{Fault, MAX_BITS, Type};
use crate::game::Game;
use crate::number::estimate::Estimate;
use crate::number::fraction::Fraction;
use crate::number::value::Value;
use crate::query::field::FieldId;
use crate::query::{Expression, Name, Node, Summary};
use crate::table::Effort;

type Outcome<T = Value> = Result<T, Fault>;

const UNBOUNDED: &str = "A mean was not computed, as no bound on its quantity is known for the \
                         rarest and longest games; sim_expect estimates it.";
const UNENDED: &str =
    "A mean is undefined, as play may never end; put 'given' and an outcome after its quantity.";

/// Anything from 0 to 1.
pub fn any_share() -> Value {
    Value::between(RBig::ZERO, RBig::ONE, 0.5)
}

impl Record<'_> {
    pub fn apply(&self, binary: Binary, left: &Value, right: &Value) -> Outcome {
        binary.apply(left.clone(), right.clone(), self.bits)
    }

    /// A part of a quantity at an ending, if each of these scores has counted 1. A condition is 1 or 0.
    pub fn at_ending(
        &self,
        joint: &Joint,
        node: &Node,
        ending: &Ending,
        scores: &[usize],
    ) -> Outcome {
        let (Joint { game, focus, .. }, unknown) = (joint, || Error::imprecise("it is not known"));
        let counted = |score: usize| scores.iter().filter(|&&own| own == score).count() as i64;
        let number =
            |place: usize| match (focus.rewards.iter().position(|&total| total == place), game) {
                (Some(total), Game::Custom(custom)) => {
                    let gain = Value::Small(counted(2 * total) - counted(2 * total + 1));
                    Ok(self
                        .apply(Add, &game.value(custom.start(), place)?, &gain)
                        .unwrap_or(Value::Null))
                }
                _ if focus.places.contains(&place) => game.value(&ending.position, place),
                _ => Ok(Value::Small(0)),
            };
        let value = node.evaluate(self.bits, &mut |name, _| match (name, ending.fate) {
            (Name::Outcome(name), Fate::Ended(outcome)) => Ok((outcome.name() == *name).into()),
            (Name::Outcome(_), Fate::Never) => Ok(false.into()),
            (Name::Position(variable, _), Fate::Ended(_)) => joint
                .variables
                .get(*variable)
                .map_or(Ok(Value::Null), |variable| variable.value(number)),
            (Name::Position(..), Fate::Never) => Ok(Value::Null),
            (Name::Outcome(_) | Name::Position(..), Fate::Beyond(_)) => Err(unknown()),
            (Name::Rounds, Fate::Ended(_)) => Ok(ending
                .rounds
                .map_or_else(|| Value::Small(counted(2 * focus.rewards.len())), Value::whole)),
            (Name::Rounds, Fate::Never) => Ok(Value::Infinite),
            // No expression has a larger number than this to tell a length from.
            (Name::Rounds, Fate::Beyond(rounds)) => Ok(Value::between(
                (rounds + 1).into(),
                (UBig::ONE << (MAX_BITS - 1)).into(),
                f64::NAN,
            )),
            _ => Ok(name.parameter().and_then(|place| self.case.point[place].as_ref()).into()),
        })?;
        Ok(match value {
            Value::Truth(truth) => Value::Small(truth.into()),
            // The ends of 1/rounds would be too long to compute with.
            Value::Between(ends) if matches!(ending.fate, Fate::Beyond(_)) => {
                let [lower, upper] =
                    [&ends.lower, &ends.upper].map(|end| Estimate::of(&Fraction(end.clone())));
                let middle = lower.value.midpoint(upper.value);
                match [lower.lower, upper.upper].map(RBig::try_from) {
                    [Ok(lower), Ok(upper)] => Value::between(lower, upper, middle),
                    _ => Value::Between(ends),
                }
            }
            value => value,
        })
    }

    /// The share of an ending in which a quantity's condition holds.
    pub fn share(&self, joint: &Joint, quantity: &Expression, ending: &Ending) -> Outcome {
        let holds = quantity
            .and_given()
            .1
            .map_or(Ok(Value::Small(1)), |given| self.at_ending(joint, given, ending, &[]));
        match (holds, ending.fate) {
            (Err(Fault::Undefined), Fate::Never) => Ok(Value::Small(0)),
            (Err(_), Fate::Beyond(_)) => Ok(any_share()),
            (holds, _) => holds,
        }
    }

    /// Whether nothing that a game does after this round can change the quantity.
    pub(super) fn is_known_beyond(&self, joint: &Joint, quantity: &Expression, round: u64) -> bool {
        let beyond = &Ending::of(Fate::Beyond(round), Value::Null);
        let is_constant = || {
            self.at_ending(joint, quantity.and_given().0, beyond, &[])
                .is_ok_and(|value| value.into_number().is_some())
        };
        matches!(self.share(joint, quantity, beyond), Ok(Value::Small(share)) if share == 0 || is_constant())
    }

    /// The mean on one ending of a power of a quantity's value. That is a polynomial in the scores,
    /// whose coefficients are its finite differences.
    fn on_ending(&self, joint: &Joint, value: &Node, power: u32, ending: &Ending) -> Outcome {
        let at = |scores: &[usize]| {
            let value = self.at_ending(joint, value, ending, scores)?;
            (1..power).try_fold(value.clone(), |product, _| self.apply(Multiply, &product, &value))
        };
        let constant = match (at(&[]), ending.fate) {
            (Ok(Value::Between(ends)), Fate::Beyond(_))
                if ends.upper.to_f64().value() - ends.lower.to_f64().value() > f64::MAX =>
            {
                return Err(Fault::Undefined);
            }
            (Err(_), Fate::Beyond(_)) if value.kind == Type::Truth => any_share(),
            (Err(_), Fate::Beyond(_)) => return Err(Fault::Undefined),
            (constant, _) => constant?,
        };
        let mut sum = self.apply(Multiply, &constant, &ending.moments[0])?;
        let moments = joint.monomials.iter().zip(&ending.moments).skip(1);
        let is_quadratic = joint.monomials.last().is_some_and(|last| last.len() == 2);
        for (monomial, moment) in moments.filter(|_| matches!(ending.fate, Fate::Ended(_))) {
            let gain = |scores: &[usize]| self.apply(Subtract, &at(scores)?, &constant);
            let second = |i, j| {
                self.apply(
                    Subtract,
                    &self.apply(Subtract, &gain(&[i, j])?, &gain(&[i])?)?,
                    &gain(&[j])?,
                )
            };
            let of_square = |i| self.apply(Divide, &second(i, i)?, &Value::Small(2));
            let coefficient = match monomial[..] {
                [i, j] if i != j => second(i, j)?,
                [i, _] => of_square(i)?,
                [i] if is_quadratic => self.apply(Subtract, &gain(&[i])?, &of_square(i)?)?,
                _ => gain(monomial)?,
            };
            sum = self.apply(Add, &sum, &self.apply(Multiply, &coefficient, moment)?)?;
        }
        Ok(sum)
    }

    /// The mean of each power of a quantity up to the `COUNT`th less one, after the probability of its
    /// condition. A joint distribution of counts gives the number of games for that.
    pub fn raw_moments<const COUNT: usize>(
        &self,
        joint: &Joint,
        quantity: &Expression,
    ) -> Outcome<[Value; COUNT]> {
        let (mut sums, is_of_games) = (
            [const { Value::Small(0) }; COUNT],
            matches!(joint.endings[..], [Ending { ref moments, .. }, ..] if matches!(moments[0], Value::Small(_))),
        );
        for ending in &joint.endings {
            self.session.context.check().map_err(Fault::Failed)?;
            let share = self.share(joint, quantity, ending)?;
            if share == Value::Small(0)
                || ending.moments[0].ends().is_some_and(|(_, upper)| upper.is_zero())
            {
                continue;
            }
            for (power, sum) in (0..).zip(&mut sums) {
                let term = if power == 0 {
                    ending.moments[0].clone()
                } else {
                    self.on_ending(joint, quantity.and_given().0, power, ending)?
                };
                *sum = self.apply(Add, sum, &self.apply(Multiply, &share, &term)?)?;
            }
        }
        if quantity.and_given().1.is_some() || is_of_games {
            let (weight, means) = sums.split_at_mut(1);
            if weight[0].quotient().is_some_and(|weight| weight.is_zero()) {
                return Err(Fault::Undefined);
            }
            means.iter_mut().try_for_each(|mean| {
                self.apply(Divide, mean, &weight[0]).map(|quotient| *mean = quotient)
            })?;
        }
        Ok(sums)
    }

    /// The mean, or with the power 2 the variance.
    pub fn central_moment(&self, joint: &Joint, quantity: &Expression, power: u32) -> Outcome {
        if power == 1 {
            return self.raw_moments(joint, quantity).map(|[_, mean]| mean);
        }
        match self.raw_moments(joint, quantity)? {
            [_, _, Value::Infinite] => Ok(Value::Infinite),
            [_, mean, square] => {
                match self.apply(Subtract, &square, &self.apply(Multiply, &mean, &mean)?)? {
                    bounded @ Value::Between(_) => self.apply(Max, &bounded, &Value::Small(0)),
                    variance => Ok(variance),
                }
            }
        }
    }

    pub fn summary(&mut self, summary: Summary, quantity: &Expression) -> Result<Value> {
        let is_length = matches!(quantity.as_name(), Some(Name::Rounds));
        let end = |sample: Option<Sample>, end: usize| {
            sample.and_then(|sample| sample.interval).map(|ends| ends[end].clone()).into()
        };
        Ok(match summary {
            Summary::Mean if is_length => self.read(FieldId::Rounds)?,
            Summary::Variance if is_length => self.read(FieldId::RoundsVariance)?,
            Summary::Mean => self.solved_moment(quantity, 1)?,
            Summary::Variance => self.solved_moment(quantity, 2)?,
            Summary::SampleMean => self.sample(quantity)?.map(|sample| sample.mean).into(),
            Summary::SampleLower => end(self.sample(quantity)?, 0),
            Summary::SampleUpper => end(self.sample(quantity)?, 1),
        })
    }

    fn solved_moment(&mut self, quantity: &Expression, power: u32) -> Result<Value> {
        loop {
            let Some(joint) = self.joint(quantity, power)? else {
                self.about_a_mean = Some(UNBOUNDED);
                return Ok(Value::Null);
            };
            let is_cut = joint.endings.iter().any(|ending| matches!(ending.fate, Fate::Beyond(_)));
            return match self.central_moment(&joint, quantity, power) {
                Ok(value) => Ok(value.without_a_loose_estimate()),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided)
                    if !is_cut
                        && self.refine(Effort::Fractions, "choose a likelier condition")?
                        || self.add_bits() =>
                {
                    continue;
                }
                Err(Fault::Undecided) if !is_cut => Err(too_close(quantity)),
                Err(_) => {
                    let may_not_end = joint.endings.iter().any(|ending| ending.fate == Fate::Never);
                    let cause = match quantity.and_given().1 {
                        None if may_not_end => Some(UNENDED),
                        _ => is_cut.then_some(UNBOUNDED),
                    };
                    self.about_a_mean = self.about_a_mean.or(cause);
                    Ok(Value::Null)
                }
            };
        }
    }
}

pub(super) fn too_close(quantity: &Expression) -> Error {
    Error::imprecise(format!("'{}' is too close to call at some last position", quantity.text))
}
