//! The probability of each value of a quantity.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Record;
use super::expect::{any_share, too_close};
use super::joint::{Fate, Joint};
use crate::error::{Error, Result};
use crate::expr::Binary::{self, Add, Divide, Multiply, Subtract};
use crate::expr::{Comparison, Fault, Type, USUAL_BITS};
use crate::model::Outcome;
use crate::number::decimal::at_most;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::{Expression, Summary};

/// An endless list leaves out, at each end, values that have this probability together.
const NEGLIGIBLE: f64 = 1e-12;

pub struct Distribution {
    /// For each value, the weight of each outcome that it comes with.
    pub weights: BTreeMap<Number, BTreeMap<Outcome, Value>>,
    /// The weight of what never ends and has no finite value, or is not listed. Each comes with what
    /// is known of its value.
    never: (Value, Value),
    beyond: (Value, Value),
    /// What a weight is divided by to be a probability.
    pub total: Value,
    is_of_games: bool,
}

/// It holds whichever of the rows that were found are then chosen.
pub fn about_the_rest(probability: f64) -> String {
    format!(
        "further rows, too rare to find, have a probability below {} in all",
        at_most(probability)
    )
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
            return Err(self
                .case
                .game()?
                .check_finite("the distribution of a last position")
                .expect_err("only endless games have none"));
        };
        let mut distribution = self.distribution_in(&joint, quantity)?;
        let Some(given) = quantity.and_given().1 else {
            return Ok(Distribution { total: Value::Small(1), ..distribution });
        };
        // Where the rounds are endless, the condition's own probability may be known exactly even so.
        let condition = Expression::of(given.form.clone(), Type::Truth, &quantity.text);
        if matches!(distribution.beyond.0, Value::Between(_))
            && joint.is_exact()
            && let total @ Value::Exact(_) =
                self.summary(Summary::Mean, &condition)?.with_rational_ends()
        {
            let listed = sum(distribution
                .weights
                .values()
                .flat_map(BTreeMap::values)
                .chain([&distribution.never.0]));
            (distribution.beyond.0, distribution.total) = (apply(Subtract, &total, &listed), total);
        }
        if distribution.weights.is_empty() {
            return Err(Error::invalid(format!(
                "`of`: no game was found to meet the condition of '{}'; it is impossible, or too \
                 rare for the search",
                quantity.text
            )));
        }
        Ok(distribution)
    }

    pub fn played_distribution(&mut self, quantity: &Expression) -> Result<Distribution> {
        let simulation = self.simulation()?.clone();
        let joint = self.played(&simulation)?;
        Ok(Distribution { is_of_games: true, ..self.distribution_in(&joint, quantity)? })
    }

    fn distribution_in(&self, joint: &Joint, quantity: &Expression) -> Result<Distribution> {
        let (mut weights, none) =
            (BTreeMap::<_, BTreeMap<_, _>>::new(), (Value::Small(0), Value::Null));
        let (mut never, mut beyond, mut total) = (none.clone(), none, Value::Small(0));
        let failed = |fault| match fault {
            Fault::Failed(error) => error,
            Fault::Undecided => too_close(quantity),
            Fault::Undefined => {
                Error::invalid(format!("`of`: '{}' is undefined in some games", quantity.text))
            }
        };
        for ending in &joint.endings {
            self.session.context.check()?;
            let weight = apply(
                Multiply,
                &self.share(joint, quantity, ending).map_err(failed)?,
                &ending.moments[0],
            );
            if weight.clone().into_number() == Some(Number::Small(0)) {
                continue;
            }
            total = apply(Add, &total, &weight);
            let value = self.at_ending(joint, quantity.and_given().0, ending, &[]);
            let (number, outcome) =
                match (ending.fate, value.as_ref().ok().cloned().and_then(Value::into_number)) {
                    (Fate::Ended(outcome), Some(number)) => (number, outcome),
                    (Fate::Ended(_), None) => {
                        value.map_err(failed)?;
                        return Err(Error::invalid(
                            "`of` must be an exact number; round it with floor() or ceil()",
                        ));
                    }
                    (_, Some(number)) => (number, Outcome::Draw),
                    (fate, None) => {
                        *if fate == Fate::Never { &mut never } else { &mut beyond } =
                            (weight, value.unwrap_or(Value::Null));
                        continue;
                    }
                };
            let sum = weights.entry(number).or_default().entry(outcome).or_insert(Value::Small(0));
            *sum = apply(Add, sum, &weight);
        }
        Ok(Distribution { weights, never, beyond, total, is_of_games: false })
    }
}

impl Distribution {
    fn roughly<'a>(&self, weights: impl IntoIterator<Item = &'a Value>) -> f64 {
        apply(Divide, &sum(weights), &self.total).bounds().map_or(1.0, |bounds| bounds.upper)
    }

    pub fn is_endless(&self) -> bool {
        self.beyond.0 != Value::Small(0) && !self.is_of_games
    }

    /// How many of the least values are left out, how many of the greatest, and a bound on the
    /// probability of all that is not listed.
    fn left_out(&self) -> (usize, usize, f64) {
        let probabilities: Vec<_> = self
            .weights
            .values()
            .take_while(|_| self.is_endless())
            .map(|weights| self.roughly(weights.values()))
            .collect();
        let tail = |probabilities: &mut dyn Iterator<Item = &f64>| {
            let sums = probabilities.scan(0.0, |sum, p| {
                *sum += p;
                Some(*sum)
            });
            sums.take_while(|&sum| sum < NEGLIGIBLE)
                .fold((0, 0.0), |(count, _), sum| (count + 1, sum))
        };
        let [(least, below), (greatest, above)] =
            [tail(&mut probabilities.iter()), tail(&mut probabilities.iter().rev())];
        (least, greatest, below + above + self.roughly([&self.beyond.0]))
    }

    /// The values in rising order, but for the negligible ends of an endless list.
    pub fn likely(&self) -> impl Iterator<Item = &Number> {
        let (least, greatest, _) = self.left_out();
        self.weights.keys().rev().skip(greatest).rev().skip(least)
    }

    /// What the listed values leave over.
    pub fn remarks(&self) -> Vec<String> {
        let (rest, never) = (self.left_out().2, self.roughly([&self.never.0]));
        let rest = match self.is_of_games {
            _ if self.beyond.0 == Value::Small(0) => None,
            true => Some("some games were cut off; raise `max-rounds`".into()),
            false => Some(about_the_rest(rest)),
        };
        rest.into_iter()
            .chain((self.never.0 != Value::Small(0) && never > 0.0).then(|| {
                "games that never end have no value here, so the chances add up to less than 1"
                    .into()
            }))
            .collect()
    }

    /// For each of some rising values, the probability of it, of at most it, and of at least it.
    pub fn cumulative<'a>(&'a self, values: &[Number]) -> Vec<[Value; 3]> {
        let own: BTreeMap<_, _> =
            self.weights.iter().map(|(value, weights)| (value, sum(weights.values()))).collect();
        let running = |sum: &mut Value, (&value, weight): (&&'a Number, &Value)| {
            *sum = apply(Add, sum, weight);
            Some((value, sum.clone()))
        };
        let up_to: BTreeMap<_, _> = own.iter().scan(Value::Small(0), running).collect();
        let from: BTreeMap<_, _> = own.iter().rev().scan(Value::Small(0), running).collect();
        let row = |value: &Number| {
            let listed = [
                own.get(&value),
                up_to.range::<Number, _>(..=value).next_back().map(|sum| sum.1),
                from.range::<Number, _>(value..).next().map(|sum| sum.1),
            ];
            [Comparison::Equal, Comparison::AtMost, Comparison::AtLeast]
                .into_iter()
                .zip(listed)
                .map(|(comparison, listed)| {
                    let share = |of: &Value| match (of != &Value::Null)
                        .then(|| comparison.holds(of, &value.into()))
                    {
                        Some(Ok(holds)) => Value::Small(holds.into()),
                        _ => any_share(),
                    };
                    let never = apply(
                        Multiply,
                        &self.never.0,
                        &if self.never.1 == Value::Null {
                            Value::Small(0)
                        } else {
                            share(&self.never.1)
                        },
                    );
                    let beyond = apply(Multiply, &self.beyond.0, &share(&self.beyond.1));
                    match apply(
                        Divide,
                        &sum(listed.into_iter().chain([&never, &beyond])),
                        &self.total,
                    ) {
                        Value::Between(_) if self.is_of_games => Value::Null,
                        probability => apply(Binary::Min, &probability, &Value::Small(1))
                            .without_a_loose_estimate(),
                    }
                })
                .collect_array()
                .expect("there are three")
        };
        values.iter().map(row).collect()
    }
}
