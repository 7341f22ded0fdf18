//! The values that fit no register, and the evaluation of expressions that meet them.

use rustc_hash::FxHashMap;

use super::program::{Name, Node};
use crate::error::{Error, Result};
use crate::expr::{Fault, Type, USUAL_BITS};
use crate::number::exact::Number;
use crate::number::polynomial::Quotient;
use crate::number::value::Value;

/// A register with less than this holds no number, but the place of a value in a [`Store`].
pub const LEAST_WORD: i64 = i64::MIN + (1 << 32);
/// A real function that leaves a question open is tried once more, with this precision.
const MOST_BITS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    Number(Number),
    /// A function of the parameter that a formula leaves open.
    Formula(Quotient),
}

impl Held {
    pub fn number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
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
            self.bytes += 200
                + value
                    .number()
                    .map_or(1000, |number| crate::number::fraction::bits(&number.ratio()) / 4);
            self.values.push(value.clone());
            i64::MIN + self.values.len() as i64 - 1
        })
    }

    pub fn value(&self, word: i64) -> Held {
        if word >= LEAST_WORD {
            Held::Number(Number::Small(word))
        } else {
            self.values[(word - i64::MIN) as usize].clone()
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

impl Values<'_> {
    fn held(&self, name: &Name) -> Held {
        match *name {
            Name::Parameter(place) => self.parameters[place].clone(),
            Name::Register(register, _) => self.store.value(self.registers[register]),
            Name::Variable(..) => unreachable!("code has only registers"),
        }
    }

    pub fn lookup(&self, name: &Name) -> Result<Value> {
        match (name, self.held(name)) {
            (Name::Register(_, Type::Truth), held) => {
                Ok((held != Held::Number(Number::Small(0))).into())
            }
            (_, Held::Number(number)) => Ok((&number).into()),
            _ => Err(Error::invalid(
                "a formula needs its parameter to be in probabilities only, as in toss(p) or \
                 roll(1@p, 2@1-p)",
            )),
        }
    }

    pub fn has_formula(&self, node: &Node) -> bool {
        node.names().any(|name| self.held(name).number().is_none())
    }

    pub fn formula(&self, node: &Node) -> Result<Quotient> {
        let symbol = |name: &Name| {
            Ok(if let Held::Formula(formula) = self.held(name) { Some(formula) } else { None })
        };
        node.formula(&symbol, &mut |name, _| self.lookup(name))
    }

    /// An exact number, a formula, or 0 or 1 for a condition.
    pub fn evaluate(&self, node: &Node) -> Result<Held> {
        let has_formulas = self.parameters.iter().any(|value| value.number().is_none());
        if has_formulas && node.kind == Type::Number && self.has_formula(node) {
            return self.formula(node).map(Held::Formula);
        }
        match settled(node, &|name| self.lookup(name))? {
            Value::Truth(truth) => Ok(Held::Number(Number::Small(truth.into()))),
            value => exact(value, node).map(Held::Number),
        }
    }

    /// The value as a word, if the parameters alone make it one.
    pub fn constant(&self, node: &Node) -> Option<i64> {
        match node.names().all(|name| name.register().is_none()).then(|| self.evaluate(node))? {
            Ok(Held::Number(Number::Small(word))) => Some(word),
            _ => None,
        }
    }
}

/// The value, with as much precision in real functions as it needs.
pub fn settled(node: &Node, lookup: &dyn Fn(&Name) -> Result<Value>) -> Result<Value> {
    let at = |bits| node.evaluate(bits, &mut |name, _| lookup(name));
    let value = at(USUAL_BITS)
        .or_else(|fault| if fault == Fault::Undecided { at(MOST_BITS) } else { Err(fault) });
    value.map_err(|fault| match fault {
        Fault::Failed(error) => error,
        _ => Error::invalid(
            "roots and logarithms are not exact enough to settle this; write it with whole powers",
        )
        .at(node.span.clone()),
    })
}

pub fn exact(value: Value, node: &Node) -> Result<Number> {
    let inexact = || {
        Error::invalid("this must be an exact number; round it with floor() or ceil()")
            .at(node.span.clone())
    };
    value.into_number().ok_or_else(inexact)
}

/// The word for a value of `node` in the position, where `name` is no running total.
pub fn in_position(value: Held, node: &Node, name: &str) -> Result<i64> {
    let message = match value {
        Held::Number(Number::Small(word @ LEAST_WORD..)) => return Ok(word),
        Held::Number(number) if number.is_whole() => format!(
            "overflow: '{name}' is part of the position, and is past the limit of ±9.2*10^18; \
             keep it smaller, as with % or min()"
        ),
        Held::Number(number) => {
            let shown = if crate::number::fraction::bits(&number.ratio()) > 128 {
                String::new()
            } else {
                format!(", not {number}")
            };
            format!(
                "'{name}' is part of the position, and must be whole{shown}; use // or floor(), or make it a running total, which is only added to"
            )
        }
        Held::Formula(_) => "a formula needs its parameter to be in probabilities only, or added \
                             to a running total, and not in the rest of the position"
            .into(),
    };
    Err(Error::invalid(message).at(node.span.clone()))
}
