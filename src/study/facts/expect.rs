//! The mean of an expression at the last position.

use std::sync::Arc;

use super::{Effort, Facts};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::expr::{Binary, Fault};
use crate::solve::{LastPosition, SolveOptions};
use crate::study::games::scope::Expression;

/// A game's last positions, and how far they have been refined.
pub(super) struct Endings {
    list: Arc<[LastPosition]>,
    effort: Effort,
}

impl Endings {
    pub(super) fn are_exact(&self) -> bool {
        self.list.iter().all(|ending| ending.chance.exact.is_some())
    }
}

impl Facts<'_> {
    /// The names of `argument` are the parameters, and after them the parts of a position.
    pub fn expect(&mut self, argument: &Expression) -> Result<Value> {
        if self.case.any().check_finite("").is_err() {
            return Ok(Value::Null);
        }
        let odds = self.odds()?;
        if odds.unexplored.is_some() || odds.never.bounds.upper > 0.0 {
            return Ok(Value::Null);
        }
        let list = match &self.endings {
            Some(endings) => endings.list.clone(),
            None => self.find_endings(&self.inquiry.solver, Effort::SharperBounds)?,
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
        let (point, mut sum) = (&self.case.point, Value::Small(0));
        for LastPosition { position, chance, .. } in list {
            self.inquiry.context.check().map_err(Fault::Failed)?;
            let value = argument.root.evaluate(self.bits, &mut |&place, _| {
                Ok(match point.get(place) {
                    Some(parameter) => parameter.as_ref().into(),
                    None => position.get(place - point.len()).copied().map(Value::Small).into(),
                })
            })?;
            let value =
                if let Value::Truth(truth) = value { Value::Small(truth.into()) } else { value };
            sum = Binary::Add.apply(
                sum,
                Binary::Multiply.apply(value, chance.into(), self.bits)?,
                self.bits,
            )?;
        }
        Ok(sum)
    }

    fn find_endings(
        &mut self,
        options: &SolveOptions,
        effort: Effort,
    ) -> Result<Arc<[LastPosition]>> {
        let list = self.case.any().endings(options)?.0.into();
        Ok(self.endings.insert(Endings { list, effort }).list.clone())
    }

    /// Finds the endings again, if they are in use and `effort` might make them exact.
    pub(super) fn refine_endings(&mut self, effort: Effort) -> Result<()> {
        if self.endings.as_ref().is_some_and(|known| known.effort < effort && !known.are_exact()) {
            let options = SolveOptions::default().context(self.inquiry.context.clone());
            self.find_endings(
                &if effort == Effort::Fractions { options.exact() } else { options },
                effort,
            )?;
            self.revision += 1;
        }
        Ok(())
    }
}
