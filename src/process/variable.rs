//! The named parts of a position, and which of them a question is about.

use std::ops::Range;

use crate::error::Result;
use crate::expr::Type;
use crate::number::value::Value;

/// A number, a condition or a list in a position.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub places: Range<usize>,
    /// Whether it is a running total, which cannot affect play.
    pub is_total: bool,
}

impl Variable {
    pub fn number(name: String, place: usize) -> Self {
        Self { name, kind: Type::Number, places: place..place + 1, is_total: false }
    }

    /// Its value in a position, for a message or a label. It must be no running total.
    pub fn in_words(&self, position: &[i64]) -> String {
        self.value(|place| Ok(Value::Small(position[place]))).unwrap_or(Value::Null).in_words()
    }

    /// Its value, from the number in each place.
    pub fn value(&self, number: impl Fn(usize) -> Result<Value>) -> Result<Value> {
        let is_truth = matches!(self.kind, Type::Truth | Type::Truths);
        let typed = |number| if is_truth { (number != Value::Small(0)).into() } else { number };
        let entry = |place| number(place).map(typed);
        match self.kind.entry() {
            Some(_) => self.places.clone().map(entry).collect::<Result<_>>().map(Value::List),
            None => entry(self.places.start),
        }
    }
}

/// The places of the running totals that are not among these.
pub fn totals_but(variables: &[Variable], places: &[usize]) -> Vec<usize> {
    let totals = variables.iter().filter(|variable| variable.is_total);
    totals.flat_map(|total| total.places.clone()).filter(|place| !places.contains(place)).collect()
}

/// What a question needs to know of how a game ends, beside the outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// The places of the last position that tell endings apart. Running totals among them are part
    /// of the chain's states.
    pub places: Vec<usize>,
    /// The places of running totals that are only rewards on the chain's moves.
    pub rewards: Vec<usize>,
    /// Whether the length matters. The solver then takes it for one more reward.
    pub rounds: bool,
}

impl Focus {
    pub fn on(places: impl IntoIterator<Item = usize>) -> Self {
        Self { places: places.into_iter().collect(), ..Self::default() }
    }
}
