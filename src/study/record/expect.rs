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
use crate::number::value::{Interval, Value};
use crate::query::{Expression, FieldId, Name, Node, Summary, at};
use crate::table::Effort;

type Outcome<T = Value> = Result<T, Fault>;

const UNBOUNDED: &str = "A mean was not computed, as no bound on its quantity is known for the \
                         rarest and longest games; sim_expect estimates it.";
const UNENDED: &str =
    "A mean is undefined, as play may never end; put 'given' and an outcome after its quantity.";

const REMEDY: &str = "choose a likelier condition";

/// Anything from 0 to 1.
pub fn any_share() -> Value {
    Value::between(RBig::ZERO, RBig::ONE, 0.5)
}

impl Record<'_> {
    pub fn apply(&self, binary: Binary, left: &Value, right: &Value) -> Outcome {
        binary.apply(left.clone(), right.clone(), self.bits)
    }

    /// A part of a quantity at an ending, if each of these scores has counted 1. A condition is 1 or 0.
    pub fn at_ending(&self, joint: &Joint, node: &Node, end: &Ending, scores: &[usize]) -> Outcome {
        let Joint { game, focus, variables, .. } = joint;
        let counted = |score: usize| scores.iter().filter(|&&own| own == score).count() as i64;
        let reward = |place| focus.rewards.iter().position(|&total| total == place);
        let number = |place: usize| match (reward(place), game) {
            (Some(total), Game::Custom(custom)) => {
                let start = game.value(&custom.start, place)?;
                let gain = Value::Small(counted(2 * total) - counted(2 * total + 1));
                Ok(self.apply(Add, &start, &gain).unwrap_or(Value::Null))
            }
            _ if focus.places.contains(&place) => game.value(&end.position, place),
            _ => Ok(Value::Small(0)),
        };
        let rounds = || Value::Small(counted(2 * focus.rewards.len()));
        // No expression has a larger number than this to tell a length from.
        let longest = || RBig::from(UBig::ONE << (MAX_BITS - 1));
        let beyond = |rounds: u64| Value::between((rounds + 1).into(), longest(), f64::NAN);
        let variable = |k: usize| variables.get(k).map_or(Ok(Value::Null), |own| own.value(number));
        let value = node.evaluate(self.bits, &mut |name, changes| match (name, end.fate) {
            (Name::Parameter(_), _) => at(&self.case.point)(name, changes),
            (Name::Rounds, Fate::Ended(_)) => Ok(end.rounds.map_or_else(rounds, Value::whole)),
            (Name::Rounds, Fate::Never) => Ok(Value::Infinite),
            (Name::Rounds, Fate::Beyond(rounds)) => Ok(beyond(rounds)),
            (_, Fate::Beyond(_)) => Err(Error::imprecise("it is not known")),
            (Name::Outcome(name), Fate::Ended(outcome)) => Ok((outcome.name() == *name).into()),
            (Name::Outcome(_), Fate::Never) => Ok(false.into()),
            (Name::Position(place, _), Fate::Ended(_)) => variable(*place),
            _ => Ok(Value::Null),
        })?;
        Ok(match (&value, end.fate) {
            (&Value::Truth(truth), _) => Value::Small(truth.into()),
            // The ends of 1/rounds would be too long to compute with.
            (Value::Between(ends), Fate::Beyond(_)) => in_doubles(ends).unwrap_or(value),
            _ => value,
        })
    }

    /// The share of an ending in which a quantity's condition holds.
    pub fn share(&self, joint: &Joint, quantity: &Expression, ending: &Ending) -> Outcome {
        let (_, Some(given)) = quantity.and_given() else { return Ok(Value::Small(1)) };
        match (self.at_ending(joint, given, ending, &[]), ending.fate) {
            (Err(Fault::Undefined), Fate::Never) => Ok(Value::Small(0)),
            (Err(_), Fate::Beyond(_)) => Ok(any_share()),
            (holds, _) => holds,
        }
    }

    /// Whether nothing that a game does after this round can change the quantity.
    pub(super) fn is_known_beyond(&self, joint: &Joint, quantity: &Expression, round: u64) -> bool {
        let beyond = &Ending::of(Fate::Beyond(round), Value::Null);
        let value = || self.at_ending(joint, quantity.and_given().0, beyond, &[]);
        let Ok(Value::Small(share)) = self.share(joint, quantity, beyond) else { return false };
        share == 0 || value().is_ok_and(|value| value.into_number().is_some())
    }

    /// The mean on one ending of a power of a quantity's value. That is a polynomial in the scores,
    /// whose coefficients are its finite differences.
    fn on_ending(&self, joint: &Joint, value: &Node, power: u32, ending: &Ending) -> Outcome {
        if power == 0 {
            return Ok(ending.moments[0].clone());
        }
        let at = |scores: &[usize]| {
            let value = self.at_ending(joint, value, ending, scores)?;
            (1..power).try_fold(value.clone(), |product, _| self.apply(Multiply, &product, &value))
        };
        let width = |ends: &Interval| ends.upper.to_f64().value() - ends.lower.to_f64().value();
        let constant = match at(&[]) {
            constant if !matches!(ending.fate, Fate::Beyond(_)) => constant,
            Ok(Value::Between(ends)) if width(&ends) > f64::MAX => Err(Fault::Undefined),
            Err(_) if value.kind == Type::Truth => Ok(any_share()),
            constant => constant.map_err(|_| Fault::Undefined),
        }?;
        let less = |x: Value, y: Value| Subtract.apply(x, y, self.bits);
        let gain = |scores: &[usize]| less(at(scores)?, constant.clone());
        let second = |i, j| less(less(gain(&[i, j])?, gain(&[i])?)?, gain(&[j])?);
        let of_square = |i| self.apply(Divide, &second(i, i)?, &Value::Small(2));
        let mut sum = self.apply(Multiply, &constant, &ending.moments[0])?;
        let moments = joint.monomials.iter().zip(&ending.moments).skip(1);
        let is_quadratic = joint.monomials.last().is_some_and(|last| last.len() == 2);
        for (monomial, moment) in moments.filter(|_| matches!(ending.fate, Fate::Ended(_))) {
            let coefficient = match monomial[..] {
                [i, j] if i != j => second(i, j)?,
                [i, _] => of_square(i)?,
                [i] if is_quadratic => less(gain(&[i])?, of_square(i)?)?,
                _ => gain(monomial)?,
            };
            sum = self.apply(Add, &sum, &self.apply(Multiply, &coefficient, moment)?)?;
        }
        Ok(sum)
    }

    /// The probability of a quantity's condition, and then the means of its powers up to `most`.
    /// Played games give their number in place of the probability.
    pub fn raw_moments(&self, joint: &Joint, of: &Expression, most: usize) -> Outcome<Vec<Value>> {
        let ((value, given), mut sums) = (of.and_given(), vec![Value::Small(0); most + 1]);
        for ending in &joint.endings {
            self.session.context.check().map_err(Fault::Failed)?;
            let (share, weight) = (self.share(joint, of, ending)?, &ending.moments[0]);
            if share == Value::Small(0) || weight.ends().is_some_and(|(_, upper)| upper.is_zero()) {
                continue;
            }
            for (power, sum) in (0..).zip(&mut sums) {
                let term = self.on_ending(joint, value, power, ending)?;
                *sum = self.apply(Add, sum, &self.apply(Multiply, &share, &term)?)?;
            }
        }
        if given.is_some() || joint.is_of_games {
            if sums[0].formula().is_some_and(|weight| weight.is_zero()) {
                return Err(Fault::Undefined);
            }
            for power in 1..=most {
                sums[power] = self.apply(Divide, &sums[power], &sums[0])?;
            }
        }
        Ok(sums)
    }

    /// The mean, or with the power 2 the variance.
    pub fn central_moment(&self, joint: &Joint, quantity: &Expression, power: u32) -> Outcome {
        let means = self.raw_moments(joint, quantity, power as usize)?;
        if power == 1 || means[2] == Value::Infinite {
            return Ok(means[power as usize].clone());
        }
        match self.apply(Subtract, &means[2], &self.apply(Multiply, &means[1], &means[1])?)? {
            bounded @ Value::Between(_) => self.apply(Max, &bounded, &Value::Small(0)),
            variance => Ok(variance),
        }
    }

    pub fn summary(&mut self, summary: Summary, quantity: &Expression) -> Result<Value> {
        let end = |sample: Option<Sample>, end: usize| Some(sample?.interval?[end].clone());
        Ok(match summary {
            Summary::Mean if quantity.is_length() => self.read(FieldId::Rounds)?,
            Summary::Variance if quantity.is_length() => self.read(FieldId::RoundsVariance)?,
            Summary::Mean => self.solved_moment(quantity, 1)?,
            Summary::Variance => self.solved_moment(quantity, 2)?,
            Summary::SampleMean => self.sample(quantity)?.map(|sample| sample.mean).into(),
            Summary::SampleLower => end(self.sample(quantity)?, 0).into(),
            Summary::SampleUpper => end(self.sample(quantity)?, 1).into(),
        })
    }

    fn solved_moment(&mut self, quantity: &Expression, power: u32) -> Result<Value> {
        loop {
            let Some(joint) = self.joint(quantity, power)? else {
                self.about_a_mean = Some(UNBOUNDED);
                return Ok(Value::Null);
            };
            let is_cut = joint.endings.iter().any(|ending| matches!(ending.fate, Fate::Beyond(_)));
            match self.central_moment(&joint, quantity, power) {
                Ok(value) => return Ok(value.without_a_loose_estimate()),
                Err(Fault::Failed(error)) => return Err(error),
                Err(Fault::Undecided) if !is_cut && self.refine(Effort::Fractions, REMEDY)? => {}
                Err(Fault::Undecided) if self.add_bits() => {}
                Err(Fault::Undecided) if !is_cut => return Err(too_close(quantity)),
                Err(_) => {
                    let may_not_end = joint.endings.iter().any(|ending| ending.fate == Fate::Never);
                    let is_unended = may_not_end && quantity.and_given().1.is_none();
                    let cause = is_unended.then_some(UNENDED).or(is_cut.then_some(UNBOUNDED));
                    self.about_a_mean = self.about_a_mean.or(cause);
                    return Ok(Value::Null);
                }
            }
        }
    }
}

pub(super) fn too_close(quantity: &Expression) -> Error {
    Error::imprecise(format!("'{}' is too close to call at some last position", quantity.text))
}

/// Wider bounds that are doubles, if there are such.
fn in_doubles(Interval { lower, upper, .. }: &Interval) -> Option<Value> {
    let [lower, upper] = [lower, upper].map(|end| Estimate::of(&Fraction(end.clone())));
    let middle = lower.value.midpoint(upper.value);
    Some(Value::between(lower.lower.try_into().ok()?, upper.upper.try_into().ok()?, middle))
}
