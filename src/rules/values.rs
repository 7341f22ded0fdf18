//! The values that fit no register, and the evaluation of expressions that meet them.

use std::sync::LazyLock;

use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::program::{Name, Node};
use crate::error::Result;
use crate::expr::{Fault, Lookup, Type, USUAL_BITS};
use crate::number::exact::Number;
use crate::number::formula::Formula;
use crate::number::fraction::bits;
use crate::number::value::Value;

/// A register with less than this holds no number, but the place of a value in a [`Store`].
pub const LEAST_WORD: i64 = i64::MIN + (1 << 32);
/// A real function that leaves a question open is tried once more, with this precision.
const MOST_BITS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    Number(Number),
    /// A function of the parameter that a formula leaves open.
    Formula(Formula),
}

impl Held {
    pub fn number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

impl From<Held> for Value {
    fn from(held: Held) -> Self {
        match held {
            Held::Number(number) => (&number).into(),
            Held::Formula(formula) => formula.into(),
        }
    }
}

/// Equal values get one place, so registers can be compared as they are.
#[derive(Default)]
pub struct Store {
    values: Vec<Held>,
    words: FxHashMap<Held, i64>,
    /// An estimate of the memory that is held.
    pub bytes: usize,
}

impl Store {
    pub fn word(&mut self, value: Held) -> i64 {
        if let Held::Number(Number::Small(word @ LEAST_WORD..)) = value {
            return word;
        }
        *self.words.entry(value).or_insert_with_key(|value| {
            self.bytes += 200 + value.number().map_or(1000, |number| bits(&number.ratio()) / 4);
            self.values.push(value.clone());
            i64::MIN + self.values.len() as i64 - 1
        })
    }

    pub fn value(&self, word: i64) -> Held {
        match word {
            LEAST_WORD.. => Held::Number(Number::Small(word)),
            _ => self.values[(word - i64::MIN) as usize].clone(),
        }
    }
}

/// What the names are worth at one point of a round.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub parameters: &'a [Held],
    pub registers: &'a [i64],
    pub store: &'a Store,
}

impl<'a> Values<'a> {
    /// The parameters alone.
    pub fn constants(parameters: &'a [Held]) -> Self {
        static EMPTY: LazyLock<Store> = LazyLock::new(Store::default);
        Self { parameters, registers: &[], store: &EMPTY }
    }

    pub fn get(&self, name: &Name) -> Value {
        match *name {
            Name::Parameter(place) => self.parameters[place].clone().into(),
            Name::Register(register, Type::Truth) => Value::Truth(self.registers[register] != 0),
            Name::Register(register, _) => self.store.value(self.registers[register]).into(),
            Name::Variable(_) => unreachable!("code has only registers"),
        }
    }

    pub fn lookup(self) -> impl FnMut(&Name, &[Number]) -> Result<Value> {
        move |name, _| Ok(self.get(name))
    }

    /// An exact number, a formula, or 0 or 1 for a condition.
    pub fn evaluate(&self, node: &Node) -> Result<Held> {
        match settled(node, &mut self.lookup())? {
            Value::Formula(formula) => Ok(Held::Formula(*formula)),
            value => exact(value, node),
        }
    }

    /// The value as a word, if the parameters alone make it one.
    pub fn constant(&self, node: &Node) -> Option<i64> {
        let value = node.is_constant().then(|| self.evaluate(node))?.ok()?;
        if let Held::Number(Number::Small(word)) = value { Some(word) } else { None }
    }
}

/// The value, with as much precision in real functions as it needs.
pub fn settled(node: &Node, lookup: &mut Lookup<Name>) -> Result<Value> {
    for bits in [USUAL_BITS, MOST_BITS] {
        match node.evaluate(bits, lookup) {
            Ok(value) => return Ok(value),
            Err(Fault::Failed(error)) => return Err(error),
            Err(Fault::Undecided | Fault::Undefined) => {}
        }
    }
    let fault = "roots and logarithms are not exact enough to settle this";
    Err(node.invalid(format!("{fault}; write it with whole powers")))
}

/// A value of `node` as an exact number, with 0 or 1 for a condition.
pub fn exact(value: Value, node: &Node) -> Result<Held> {
    match value {
        Value::Truth(truth) => Ok(Held::Number(Number::Small(truth.into()))),
        value => node.as_exact(Ok(value)).map(Held::Number),
    }
}

/// The word for a value of `node` in the position, where `name` is no running total.
pub fn in_position(value: Held, node: &Node, name: &str) -> Result<i64> {
    Err(node.invalid(match value {
        Held::Number(Number::Small(word @ LEAST_WORD..)) => return Ok(word),
        Held::Number(number) if number.is_whole() => format!(
            "overflow: '{name}' is part of the position, and is past the limit of ±9.2*10^18; \
             keep it smaller, as with % or min()"
        ),
        Held::Number(number) => format!(
            "'{name}' is part of the position, and must be whole{}; use // or floor(), or make it \
             a running total, which is only added to",
            if_short(", not", &number.ratio())
        ),
        Held::Formula(_) => "a formula needs its parameter to be in probabilities only, or added \
                             to a running total, and not in the rest of the position"
            .into(),
    }))
}

/// Some words and a number for a message, unless the number is too long to show.
pub fn if_short(words: &str, number: &RBig) -> String {
    if bits(number) <= 128 { format!("{words} {number}") } else { String::new() }
}
