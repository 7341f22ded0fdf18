//! The probability of each value of a quantity.

use std::collections::BTreeMap;

use super::Record;
use super::expect::{any_share, too_close};
use super::joint::{Fate, Joint};
use crate::error::{Error, Result};
use crate::expr::Binary::{self, Add, Divide, Min, Multiply, Subtract};
use crate::expr::{Comparison, Fault, Type, USUAL_BITS};
use crate::model::Outcome;
use crate::number::decimal::at_most;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::{Expression, Summary};

/// An endless list leaves out, at each end, values that have this probability together.
const NEGLIGIBLE: f64 = 1e-12;

const NO_NUMBER: &str = "`of` must be an exact number; round it with floor() or ceil()";
const NEVER: &str = "games that never end have no value here, so the chances add up to less than 1";

pub struct Distribution {
    /// For each value, the weight of each outcome that it comes with.
    pub weights: BTreeMap<Number, BTreeMap<Outcome, Value>>,
    /// What never ends and has no finite value, and what is not listed.
    never: Rest,
    beyond: Rest,
    /// What a weight is divided by to be a probability.
    pub total: Value,
    is_of_games: bool,
}

/// Some games without one number for their value, and what is known of that.
#[derive(Clone)]
struct Rest {
    weight: Value,
    value: Value,
}

/// It holds whichever of the rows that were found are then chosen.
pub fn about_the_rest(probability: f64) -> String {
    let bound = at_most(probability);
    format!("further rows, too rare to find, have a probability below {bound} in all")
}

fn apply(binary: Binary, left: &Value, right: &Value) -> Value {
    binary.apply(left.clone(), right.clone(), USUAL_BITS).unwrap_or(Value::Null)
}

fn sum<'a>(terms: impl IntoIterator<Item = &'a Value>) -> Value {
    terms.into_iter().fold(Value::Small(0), |sum, term| apply(Add, &sum, term))
}

impl Record<'_> {
    pub fn distribution(&mut self, quantity: &Expression) -> Result<Distribution> {
        let Some(joint) = self.joint(quantity, 0)? else {
            let refusal = self.case.game()?.check_finite("the distribution of a last position");
            return Err(refusal.expect_err("only endless games have none"));
        };
        let mut found = self.distribution_in(&joint, quantity)?;
        let Some(given) = quantity.and_given().1 else {
            return Ok(Distribution { total: Value::Small(1), ..found });
        };
        // Where the rounds are endless, the condition's own probability may be known exactly even so.
        let condition = Expression::of(given.form.clone(), Type::Truth, &quantity.text);
        if matches!(found.beyond.weight, Value::Between(_)) && joint.is_exact() {
            let total = self.summary(Summary::Mean, &condition)?.with_rational_ends();
            if let Value::Exact(_) = total {
                let listed = found.weights.values().flat_map(BTreeMap::values);
                let known = sum(listed.chain([&found.never.weight]));
                (found.beyond.weight, found.total) = (apply(Subtract, &total, &known), total);
            }
        }
        if found.weights.is_empty() {
            return Err(Error::invalid(format!(
                "`of`: no game was found to meet the condition of '{}'; it is impossible, or too \
                 rare for the search",
                quantity.text
            )));
        }
        Ok(found)
    }

    pub fn played_distribution(&mut self, quantity: &Expression) -> Result<Distribution> {
        let joint = self.simulation().cloned().and_then(|simulation| self.played(&simulation))?;
        self.distribution_in(&joint, quantity)
    }

    fn distribution_in(&self, joint: &Joint, of: &Expression) -> Result<Distribution> {
        let mut weights = BTreeMap::<_, BTreeMap<_, _>>::new();
        let none = Rest { weight: Value::Small(0), value: Value::Null };
        let (mut never, mut beyond, mut total) = (none.clone(), none, Value::Small(0));
        let undefined =
            || Error::invalid(format!("`of`: '{}' is undefined in some games", of.text));
        let failed = |fault| match fault {
            Fault::Failed(error) => error,
            Fault::Undecided => too_close(of),
            Fault::Undefined => undefined(),
        };
        for ending in &joint.endings {
            self.session.context.check()?;
            let share = self.share(joint, of, ending).map_err(failed)?;
            let weight = apply(Multiply, &share, &ending.moments[0]);
            if weight.clone().into_number() == Some(Number::Small(0)) {
                continue;
            }
            total = apply(Add, &total, &weight);
            let value = self.at_ending(joint, of.and_given().0, ending, &[]);
            let (value, outcome) = match ending.fate {
                Fate::Ended(outcome) => (value.map_err(failed)?, outcome),
                _ => (value.unwrap_or(Value::Null), Outcome::Draw),
            };
            match (value.clone().into_number(), ending.fate) {
                (Some(number), _) => {
                    let own = weights.entry(number).or_default().entry(outcome);
                    let sum = own.or_insert(Value::Small(0));
                    *sum = apply(Add, sum, &weight);
                }
                (None, Fate::Never) => never = Rest { weight, value },
                (None, Fate::Beyond(_)) => beyond = Rest { weight, value },
                (None, Fate::Ended(_)) => return Err(Error::invalid(NO_NUMBER)),
            }
        }
        Ok(Distribution { weights, never, beyond, total, is_of_games: joint.is_of_games })
    }
}

impl Distribution {
    fn roughly<'a>(&self, weights: impl IntoIterator<Item = &'a Value>) -> f64 {
        apply(Divide, &sum(weights), &self.total).bounds().map_or(1.0, |bounds| bounds.upper)
    }

    pub fn is_endless(&self) -> bool {
        self.beyond.weight != Value::Small(0) && !self.is_of_games
    }

    /// How many of the first of these values are left out, and a bound on their probability.
    fn left_out<'a>(&self, values: impl Iterator<Item = &'a Number>) -> (usize, f64) {
        let sums = values.take_while(|_| self.is_endless()).scan(0.0, |sum, value| {
            *sum += self.roughly(self.weights[value].values());
            (*sum < NEGLIGIBLE).then_some(*sum)
        });
        (1..).zip(sums).last().unwrap_or_default()
    }

    /// The values in rising order, but for the negligible ends of an endless list.
    pub fn likely(&self) -> impl Iterator<Item = &Number> {
        let (rising, falling) = (self.weights.keys(), self.weights.keys().rev());
        falling.clone().skip(self.left_out(falling).0).rev().skip(self.left_out(rising).0)
    }

    /// What the listed values leave over.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.is_endless() {
            let (rising, falling) = (self.weights.keys(), self.weights.keys().rev());
            let ends = self.left_out(rising).1 + self.left_out(falling).1;
            remarks.push(about_the_rest(ends + self.roughly([&self.beyond.weight])));
        } else if self.beyond.weight != Value::Small(0) {
            remarks.push("some games were cut off; raise `max-rounds`".into());
        }
        if self.never.weight != Value::Small(0) && self.roughly([&self.never.weight]) > 0.0 {
            remarks.push(NEVER.into());
        }
        remarks
    }

    /// For each of some values, the probability of it, of at most it, and of at least it.
    pub fn cumulative(&self, values: &[Number]) -> Vec<[Value; 3]> {
        let listed: Vec<_> = self.weights.keys().collect();
        let own: Vec<_> = self.weights.values().map(|weights| sum(weights.values())).collect();
        let (of_least, of_greatest) = (running_sums(own.iter()), running_sums(own.iter().rev()));
        let row = |value: &Number| {
            let less = listed.partition_point(|other| *other < value);
            let no_more = listed.partition_point(|other| *other <= value);
            [
                self.probability(Comparison::Equal, value, &sum(&own[less..no_more])),
                self.probability(Comparison::AtMost, value, &of_least[no_more]),
                self.probability(Comparison::AtLeast, value, &of_greatest[own.len() - less]),
            ]
        };
        values.iter().map(row).collect()
    }

    /// The probability of a comparison with `value`, for which the `listed` values have this weight.
    fn probability(&self, comparison: Comparison, value: &Number, listed: &Value) -> Value {
        let as_number = |holds: bool| Value::Small(holds.into());
        let part = |rest: &Rest, if_undefined| {
            let share = match rest.value {
                Value::Null => if_undefined,
                ref own => comparison.holds(own, &value.into()).map_or(any_share(), as_number),
            };
            apply(Multiply, &rest.weight, &share)
        };
        let (never, beyond) = (part(&self.never, Value::Small(0)), part(&self.beyond, any_share()));
        match apply(Divide, &sum([listed, &never, &beyond]), &self.total) {
            Value::Between(_) if self.is_of_games => Value::Null,
            probability => apply(Min, &probability, &Value::Small(1)).without_a_loose_estimate(),
        }
    }
}

/// The sums of none of the terms, of the first, of the first two, and so on.
fn running_sums<'a>(terms: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let mut sums = vec![Value::Small(0)];
    terms.for_each(|term| sums.push(apply(Add, &sums[sums.len() - 1], term)));
    sums
}
