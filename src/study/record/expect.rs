//! The mean of an expression at the last position.

use std::sync::Arc;

use super::Record;
use crate::error::{Error, Result};
use crate::expr::{Binary, Fault};
use crate::number::value::Value;
use crate::query::{Expression, Name};
use crate::solve::{LastPosition, SolveOptions};
use crate::table::Effort;

/// A game's last positions, and how far they have been refined.
pub(super) struct Endings {
    /// There is none if the search left some out.
    list: Option<Arc<[LastPosition]>>,
    effort: Effort,
}

impl Endings {
    pub(super) fn are_exact(&self) -> bool {
        self.list.iter().flat_map(|list| list.iter()).all(|ending| ending.chance.exact.is_some())
    }
}

impl Record<'_> {
    pub fn expect(&mut self, argument: &Expression) -> Result<Value> {
        if self.case.game()?.check_finite("").is_err() {
            return Ok(Value::Null);
        }
        let solution = self.solution()?;
        if solution.unexplored.is_some() || solution.never.bounds.upper > 0.0 {
            return Ok(Value::Null);
        }
        if self.endings.is_none() {
            self.find_endings(&self.session.query.solver, Effort::SharperBounds)?;
        }
        let Some(list) = self.endings.as_ref().and_then(|endings| endings.list.clone()) else {
            return Ok(Value::Null);
        };
        loop {
            return match self.mean(&list, argument) {
                Ok(mean) => Ok(mean),
                Err(Fault::Undefined) => Ok(Value::Null),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided) if self.add_bits() => continue,
                Err(Fault::Undecided) => Err(Error::imprecise(format!(
                    "'{}' is too close to call at some last position",
                    argument.text
                ))),
            };
        }
    }

    fn mean(&self, list: &[LastPosition], argument: &Expression) -> Result<Value, Fault> {
        let mut sum = Value::Small(0);
        for LastPosition { position, chance, .. } in list {
            self.session.context.check().map_err(Fault::Failed)?;
            let value = self.at_position(argument, position)?;
            sum = Binary::Add.apply(
                sum,
                Binary::Multiply.apply(value, chance.into(), self.bits)?,
                self.bits,
            )?;
        }
        Ok(sum)
    }

    /// An expression in the parameters and a position. A condition is 1 or 0.
    pub fn at_position(&self, expression: &Expression, position: &[i64]) -> Result<Value, Fault> {
        let value = expression.root.evaluate(self.bits, &mut |name, _| match *name {
            Name::Position(place) => match self.case.game()?.process() {
                Some(process) => process.value(position, place).map(|value| value.0.into()),
                None => Ok(position.get(place).copied().map(Value::Small).into()),
            },
            _ => Ok(name.parameter().and_then(|place| self.case.point[place].as_ref()).into()),
        })?;
        Ok(if let Value::Truth(truth) = value { Value::Small(truth.into()) } else { value })
    }

    fn find_endings(&mut self, options: &SolveOptions, effort: Effort) -> Result<()> {
        let (list, rest) = self.case.game()?.endings(options)?;
        let known = self.endings.take().and_then(|known| known.list);
        let list = if rest.is_none() { Some(list.into()) } else { known };
        self.endings = Some(Endings { list, effort });
        Ok(())
    }

    /// Finds the endings again, if they are in use and `effort` might make them exact.
    pub(super) fn refine_endings(&mut self, effort: Effort) -> Result<()> {
        if self.endings.as_ref().is_some_and(|known| known.effort < effort && !known.are_exact()) {
            let options = SolveOptions::default().context(self.session.context.clone());
            self.find_endings(
                &if effort == Effort::Fractions { options.exact() } else { options },
                effort,
            )?;
            self.revision += 1;
        }
        Ok(())
    }
}
