//! Expressions compiled for 64-bit integers, with 0 and 1 for conditions.
//!
//! They give up wherever that is not enough: at a fraction, an overflow or any error. The general
//! evaluator then takes the whole expression, so these decide nothing on their own.

use rustc_hash::FxHashMap;

use super::program::Node;
use super::values::{LEAST_WORD, Values};
use crate::expr::{Binary, Comparison, Form, Type, Unary};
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
    /// `words` are those in the registers.
    #[inline(always)]
    pub fn get(&self, words: &[i64]) -> Option<i64> {
        match self {
            Self::Constant(word) => Some(*word),
            Self::Register(register) => Some(words[*register]).filter(|&word| word >= LEAST_WORD),
            Self::Function(function) => function(words),
        }
    }

    /// `constants` knows the parameters.
    pub fn of(node: &Node, constants: Values) -> Self {
        Self::try_of(node, constants).unwrap_or_else(|| function(|_| None))
    }

    fn try_of(node: &Node, constants: Values) -> Option<Self> {
        if node.is_constant() {
            return constants.constant(node).map(Self::Constant);
        }
        let of = |node| Self::of(node, constants);
        Some(match &node.form {
            Form::Name(name, _) => Self::Register(name.register()?),
            Form::Unary(Unary::Floor, inner) => match &inner.form {
                Form::Binary(Binary::Divide, pair) => binary(Binary::FloorDivide, pair, constants),
                _ => of(inner),
            },
            Form::Unary(unary, operand) => {
                let (unary, x) = (*unary, of(operand));
                function(move |words| unary.on_word(x.get(words)?))
            }
            Form::Binary(operator, pair) => binary(*operator, pair, constants),
            Form::Compare(first, links) => chain(of(first), links, constants),
            Form::If(parts) => choice(parts.each_ref().map(of)),
            Form::In(pair) => {
                let (x, (entries, runs)) = (of(&pair[0]), collection(&pair[1], constants)?);
                let is_in =
                    move |x| entries.contains_key(&x) || runs.iter().any(|run| run.contains(&x));
                function(move |words| Some(is_in(x.get(words)?).into()))
            }
            Form::Entry(pair) if pair[0].kind != Type::Table => {
                let list: Vec<_> = pair[0].children().into_iter().map(of).collect();
                let x = of(&pair[1]);
                function(move |words| list.get(usize::try_from(x.get(words)?).ok()?)?.get(words))
            }
            Form::Entry(pair) => {
                let (x, (entries, _)) = (of(&pair[1]), collection(&pair[0], constants)?);
                function(move |words| *entries.get(&x.get(words)?)?)
            }
            _ => return None,
        })
    }
}

fn binary(operator: Binary, pair: &[Node; 2], constants: Values) -> Quick {
    let [x, y] = pair.each_ref().map(|node| Quick::of(node, constants));
    match operator {
        Binary::Add => function(move |words| x.get(words)?.checked_add(y.get(words)?)),
        Binary::Subtract => function(move |words| x.get(words)?.checked_sub(y.get(words)?)),
        _ => function(move |words| operator.on_words(x.get(words)?, y.get(words)?)),
    }
}

fn choice([test, x, y]: [Quick; 3]) -> Quick {
    match test {
        Quick::Constant(0) => y,
        Quick::Constant(_) => x,
        _ => function(move |words| if test.get(words)? != 0 { x.get(words) } else { y.get(words) }),
    }
}

fn chain(first: Quick, links: &[(Comparison, Node)], constants: Values) -> Quick {
    // Whether each comparison holds of a less, an equal and a greater number.
    let holds = |comparison: Comparison| {
        [0, 1, 2].map(|x| comparison.holds(&Value::Small(x), &Value::Small(1)) == Ok(true))
    };
    let link = |(comparison, next): &(_, _)| (holds(*comparison), Quick::of(next, constants));
    let links: Vec<_> = links.iter().map(link).collect();
    function(move |words| {
        let mut left = first.get(words)?;
        for (holds, next) in &links {
            let right = next.get(words)?;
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
