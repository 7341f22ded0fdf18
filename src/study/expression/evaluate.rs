//! Evaluates an expression, reading a field only when its value matters.

use super::{Node, number};
use crate::error::{Error, Result};
use crate::study::field::Field;
use crate::study::value::Value;

pub type Reader<'a> = dyn FnMut(&'static Field) -> Result<Value> + 'a;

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
    pub(super) fn evaluate(&self, read: &mut Reader) -> Result<Value, Fault> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Field(field) => match read(field).map_err(Fault::Failed)? {
                Value::Null => Err(Fault::Undefined),
                value => Ok(value),
            },
            Self::Chain(first, links) => {
                let mut left = first.evaluate(read)?;
                for (symbol, node) in links {
                    let right = node.evaluate(read)?;
                    if !number::compare(symbol, &left, &right)? {
                        return Ok(Value::Truth(false));
                    }
                    left = right;
                }
                Ok(Value::Truth(true))
            }
            Self::Apply(name, operands) => {
                let mut truth =
                    |index: usize| Ok(operands[index].evaluate(read)? == Value::Truth(true));
                Ok(Value::Truth(match *name {
                    "not" => !truth(0)?,
                    "and" => truth(0)? && truth(1)?,
                    "or" => truth(0)? || truth(1)?,
                    "implies" => !truth(0)? || truth(1)?,
                    "iff" | "==" => truth(0)? == truth(1)?,
                    "!=" => truth(0)? != truth(1)?,
                    _ => return Self::calculate(name, operands, read),
                }))
            }
        }
    }

    fn calculate(name: &str, operands: &[Self], read: &mut Reader) -> Result<Value, Fault> {
        let first = operands[0].evaluate(read)?;
        if operands.len() == 1 {
            return number::unary(name, &first);
        }
        let mut rest = operands[1..].iter();
        rest.try_fold(first, |left, right| number::binary(name, &left, &right.evaluate(read)?))
    }
}
