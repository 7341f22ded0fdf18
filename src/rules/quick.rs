//! Expressions compiled for 64-bit integers, with 0 and 1 for conditions.
//!
//! They give up wherever that is not enough: at a fraction, an overflow or any error. The general
//! evaluator then takes the whole expression, so these decide nothing on their own.

use rustc_hash::FxHashMap;

use super::program::{Name, Node};
use super::values::{LEAST_WORD, Values};
use crate::expr::{Binary, Comparison, Form, Logic, Type, Unary};
use crate::number::value::Value;

type Function = dyn Fn(&[i64]) -> Option<i64> + Send + Sync;

pub enum Quick {
    Constant(i64),
    Register(usize),
    Function(Box<Function>),
}

fn function(function: impl Fn(&[i64]) -> Option<i64> + Send + Sync + 'static) -> Quick {
    Quick::Function(Box::new(function))
}

impl Quick {
    #[inline(always)]
    pub fn get(&self, registers: &[i64]) -> Option<i64> {
        match self {
            Self::Constant(word) => Some(*word),
            Self::Register(register) => {
                Some(registers[*register]).filter(|&word| word >= LEAST_WORD)
            }
            Self::Function(function) => function(registers),
        }
    }

    /// `constants` knows the parameters.
    pub fn of(node: &Node, constants: Values) -> Self {
        Self::try_of(node, constants).unwrap_or_else(|| function(|_| None))
    }

    fn try_of(node: &Node, constants: Values) -> Option<Self> {
        if node.names().all(|name| name.register().is_none()) {
            return constants.constant(node).map(Self::Constant);
        }
        let of = |node| Self::of(node, constants);
        Some(match &node.form {
            Form::Name(Name::Register(register, _), _) => Self::Register(*register),
            Form::Unary(Unary::Floor, inner) => match &inner.form {
                Form::Binary(Binary::Divide, pair) => {
                    binary(Binary::FloorDivide, pair.each_ref().map(of))
                }
                _ => of(inner),
            },
            Form::Unary(unary, operand) => {
                let (unary, x) = (*unary, of(operand));
                function(move |registers| unary.on_word(x.get(registers)?))
            }
            Form::Binary(operator, pair) => binary(*operator, pair.each_ref().map(of)),
            Form::Not(operand) => choice([of(operand), Self::Constant(0), Self::Constant(1)]),
            Form::Logic(logic, pair) => match (logic, pair.each_ref().map(of)) {
                (Logic::And, [x, y]) => choice([x, y, Self::Constant(0)]),
                (Logic::Or, [x, y]) => choice([x, Self::Constant(1), y]),
                (Logic::Implies, [x, y]) => choice([x, y, Self::Constant(1)]),
                (Logic::Iff, [x, y]) => chain(x, vec![(Comparison::Equal, y)]),
            },
            Form::Compare(first, links) => chain(
                of(first),
                links.iter().map(|(comparison, node)| (*comparison, of(node))).collect(),
            ),
            Form::If(parts) => choice(parts.each_ref().map(of)),
            Form::In(pair) => {
                let (x, (entries, runs)) = (of(&pair[0]), collection(&pair[1], constants)?);
                let is_in =
                    move |x| entries.contains_key(&x) || runs.iter().any(|run| run.contains(&x));
                function(move |registers| Some(is_in(x.get(registers)?).into()))
            }
            Form::Entry(pair) if pair[0].kind != Type::Table => {
                let (x, entries) =
                    (of(&pair[1]), pair[0].children().into_iter().map(of).collect::<Vec<_>>());
                function(move |registers| {
                    entries.get(usize::try_from(x.get(registers)?).ok()?)?.get(registers)
                })
            }
            Form::Entry(pair) => {
                let (x, (entries, _)) = (of(&pair[1]), collection(&pair[0], constants)?);
                function(move |registers| *entries.get(&x.get(registers)?)?)
            }
            _ => return None,
        })
    }
}

fn binary(operator: Binary, [x, y]: [Quick; 2]) -> Quick {
    match operator {
        Binary::Add => function(move |registers| x.get(registers)?.checked_add(y.get(registers)?)),
        Binary::Subtract => {
            function(move |registers| x.get(registers)?.checked_sub(y.get(registers)?))
        }
        _ => function(move |registers| operator.on_words(x.get(registers)?, y.get(registers)?)),
    }
}

fn choice([condition, chosen, otherwise]: [Quick; 3]) -> Quick {
    if let Quick::Constant(holds) = condition {
        return if holds != 0 { chosen } else { otherwise };
    }
    function(move |registers| {
        if condition.get(registers)? != 0 {
            chosen.get(registers)
        } else {
            otherwise.get(registers)
        }
    })
}

fn chain(first: Quick, links: Vec<(Comparison, Quick)>) -> Quick {
    // Whether each comparison holds of a less, an equal and a greater number.
    let holds = |comparison: Comparison| {
        [0, 1, 2].map(|x| comparison.holds(&Value::Small(x), &Value::Small(1)) == Ok(true))
    };
    let links: Vec<_> =
        links.into_iter().map(|(comparison, next)| (holds(comparison), next)).collect();
    function(move |registers| {
        let mut left = first.get(registers)?;
        for (holds, next) in &links {
            let right = next.get(registers)?;
            if !holds[(left.cmp(&right) as i8 + 1) as usize] {
                return Some(0);
            }
            left = right;
        }
        Some(1)
    })
}

type Collection = (FxHashMap<i64, Option<i64>>, Vec<std::ops::RangeInclusive<i64>>);

/// The keys with any entries, and the ranges, if all are whole constants.
fn collection(node: &Node, constants: Values) -> Option<Collection> {
    let (mut entries, mut runs) = Collection::default();
    match &node.resolved().form {
        Form::Table(pairs) => {
            for [key, entry] in pairs {
                entries.entry(constants.constant(key)?).or_insert(constants.constant(entry));
            }
        }
        Form::Items(ranges) if ranges.iter().all(|range| range.step.is_none()) => {
            for range in ranges {
                match (constants.constant(&range.first)?, &range.last) {
                    (first, Some(last)) => runs.push(first..=constants.constant(last)?),
                    (member, None) => drop(entries.insert(member, None)),
                }
            }
        }
        _ => return None,
    }
    Some((entries, runs))
}
