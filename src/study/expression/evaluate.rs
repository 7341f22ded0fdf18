//! Evaluates an expression, asking for a field only when its value matters.

use super::{Node, arithmetic};
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::study::facts::field::Field;

/// The precision of real functions at first: far more than a double's, so that it seldom matters.
pub const USUAL_BITS: usize = 128;

/// What an expression needs to be told.
pub enum Question {
    Parameter(usize),
    Field(&'static Field),
    /// A field of the game with these other parameters.
    Neighbour(&'static Field, Vec<(usize, Number)>),
}

pub type Asker<'a> = dyn FnMut(Question) -> Result<Value> + 'a;

/// Why an expression has no value.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bounds are too wide to tell.
    Undecided,
    /// It uses a field that is null.
    Undefined,
    Failed(Error),
}

impl Node {
    /// The value in terms of the parameters alone, if it is an exact number.
    pub fn number(&self, parameters: &[Option<Number>]) -> Result<Option<Number>> {
        let mut ask = |question| match question {
            Question::Parameter(place) => Ok(parameters[place].as_ref().into()),
            _ => Ok(Value::Null),
        };
        match self.evaluate(USUAL_BITS, &mut ask) {
            Ok(value) => Ok(value.into_number()),
            Err(Fault::Failed(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }

    pub(super) fn evaluate(&self, bits: usize, ask: &mut Asker) -> Result<Value, Fault> {
        let question = match self {
            Self::Constant(value) => return Ok(value.clone()),
            Self::Named(node) => return node.evaluate(bits, ask),
            Self::Chain(first, links) => return first.compare(links, bits, ask).map(Value::Truth),
            Self::Apply(name, operands) => return Self::apply(name, operands, bits, ask),
            Self::Parameter(place) => Question::Parameter(*place),
            Self::Field(field) => Question::Field(field),
            Self::Neighbour(field, changes) => {
                let change = |(place, node): &(usize, Self)| {
                    Ok((*place, node.evaluate(bits, ask)?.into_number().ok_or(Fault::Undecided)?))
                };
                Question::Neighbour(field, changes.iter().map(change).collect::<Result<_, _>>()?)
            }
        };
        match ask(question).map_err(Fault::Failed)? {
            Value::Null => Err(Fault::Undefined),
            value => Ok(value),
        }
    }

    fn compare(&self, links: &[(&str, Self)], bits: usize, ask: &mut Asker) -> Result<bool, Fault> {
        let mut left = self.evaluate(bits, ask)?;
        for (symbol, node) in links {
            let right = node.evaluate(bits, ask)?;
            let holds = match (&left, &right) {
                (Value::Small(x), Value::Small(y)) => arithmetic::compare(symbol, (x, x), (y, y))?,
                _ => {
                    let [left, right] = [&left, &right].map(|value| value.clone().in_fractions());
                    arithmetic::compare(symbol, arithmetic::ends(&left), arithmetic::ends(&right))?
                }
            };
            if !holds {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn apply(name: &str, operands: &[Self], bits: usize, ask: &mut Asker) -> Result<Value, Fault> {
        let mut truth = |index: usize| Ok(operands[index].evaluate(bits, ask)? == true.into());
        Ok(Value::Truth(match name {
            "not" => !truth(0)?,
            "and" => truth(0)? && truth(1)?,
            "or" => truth(0)? || truth(1)?,
            "implies" => !truth(0)? || truth(1)?,
            "iff" | "==" => truth(0)? == truth(1)?,
            "!=" => truth(0)? != truth(1)?,
            _ => {
                let [first, rest @ ..] = operands else { return Ok(arithmetic::pi(bits)) };
                let first = first.evaluate(bits, ask)?;
                if rest.is_empty() {
                    return arithmetic::unary(name, &first.in_fractions(), bits);
                }
                return rest.iter().try_fold(first, |left, right| {
                    let right = right.evaluate(bits, ask)?;
                    if let (Value::Small(x), Value::Small(y)) = (&left, &right)
                        && let Some(value) = arithmetic::of_small(name, *x, *y)
                    {
                        return Ok(value);
                    }
                    arithmetic::binary(name, &left.in_fractions(), &right.in_fractions(), bits)
                });
            }
        }))
    }
}
