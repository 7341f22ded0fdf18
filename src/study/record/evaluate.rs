//! Expressions on a record, which is refined until their values are settled.

use super::values::is_rough;
use super::{Record, unless_cancelled};
use crate::error::{Error, Result};
use crate::expr::Fault;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::{Computed, Expression, Name, Source};
use crate::solve::Method;
use crate::table::{Digits, Effort};

/// The precision of real functions is doubled up to this many bits beyond what was asked for.
const MOST_EXTRA_BITS: usize = 4096;

impl Record<'_> {
    /// Whether only its real functions keep an expression from being exact.
    pub fn is_exact_for(&self, expression: &Expression) -> bool {
        let is_exact = |record: &Self| {
            record.solution.iter().all(|solution| solution.method == Method::Exact)
                && !record.has_rough_rounds
                && record.joints.iter().all(|joint| joint.is_exact())
        };
        let are_exact = || is_exact(self) && self.neighbours.iter().all(is_exact);
        !expression.is_sampled() && (!expression.needs(Source::Solver) || are_exact())
    }

    /// Doubles the precision of real functions, unless it is at its limit.
    pub fn add_bits(&mut self) -> bool {
        let before = self.bits;
        self.bits = (2 * before).min(self.session.bits + MOST_EXTRA_BITS);
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.bits = self.bits);
        self.bits > before
    }

    pub fn look_up(&mut self, name: &Name, values: &[Number]) -> Result<Value> {
        let value = match name {
            Name::Parameter(place) => Ok(self.case.point[*place].as_ref().into()),
            Name::Row(place, _) => Ok(self.row[*place].clone()),
            Name::Quantile(level) => self.quantile(&level.number(&self.case.point)?.ratio()),
            Name::Summary(summary, of) => self.unless_late(|record| record.summary(*summary, of)),
            Name::Field(field, _) if values.is_empty() => self.read(field.id),
            Name::Field(field, _) => {
                let other = self.neighbour(&name.changes(values))?;
                other.map_or(Ok(Value::Null), |other| other.read(field.id))
            }
            _ => unreachable!("only a quantity has the other names"),
        };
        value.or_else(|error| if error.is_unsolvable() { Ok(Value::Null) } else { Err(error) })
    }

    fn neighbour(&mut self, changes: &[(usize, Number)]) -> Result<Option<&mut Self>> {
        let Some(case) = self.query.games.neighbour(&self.case, changes)? else { return Ok(None) };
        let place = self.neighbours.iter().take_while(|x| x.case.point != case.point).count();
        if place == self.neighbours.len() {
            let record = Self::new(case, self.index, self.session);
            self.neighbours.push(Self { bits: self.bits, ..record });
        }
        Ok(self.neighbours.get_mut(place))
    }

    /// An expression's value. Solutions are refined for as long as their bounds leave it open.
    pub fn value(&mut self, expression: &Expression) -> Result<Value> {
        if let Some(Name::Row(place, _)) = expression.as_name() {
            return Ok(self.row[*place].clone());
        }
        if let Some(number) = expression.as_parameter().and_then(|k| self.case.point[k].as_ref()) {
            return Ok(number.into());
        }
        let remedy = "compare with room to spare, as in abs(x - y) < 1e-9";
        let is_solved = || expression.needs(Source::Solver) || expression.is_sampled();
        loop {
            let (before, root) = (self.revision(), &expression.root);
            match root.evaluate(self.bits, &mut |name, values| self.look_up(name, values)) {
                // A field that was read early on came from a solution that is now out of date.
                _ if self.revision() != before => {}
                Ok(value) => return Ok(value),
                Err(Fault::Undefined) => return Ok(Value::Null),
                Err(Fault::Failed(error)) => return Err(error),
                Err(Fault::Undecided)
                    if is_solved() && self.refine(Effort::Fractions, remedy)? => {}
                Err(Fault::Undecided) if self.add_bits() => {}
                Err(Fault::Undecided) => break,
            }
        }
        let cause = "is too close to call from the digits that are known";
        Err(Error::imprecise(format!("'{}' {cause}; {remedy}", expression.text)))
    }

    pub fn holds(&mut self, condition: &Expression) -> Result<bool> {
        let text = &condition.text;
        Err(Error::invalid(match self.value(condition)? {
            Value::Truth(truth) => return Ok(truth),
            _ if self.case.flaw().is_some() => return self.case.game().map(|_| false),
            _ if self.is_late() => {
                format!("the time ran out before '{text}' was settled; raise `time-limit`")
            }
            _ => format!(
                "'{text}' uses a field that is undefined here; leave such games out with `where`"
            ),
        }))
    }

    /// An expression's value, as narrowly as this effort can bound it.
    pub fn narrowest(&mut self, expression: &Expression, effort: Effort) -> Result<Value> {
        loop {
            let value = self.value(expression)?;
            let can_narrow = is_rough(&value) && expression.needs(Source::Solver);
            if !can_narrow || unless_cancelled(self.refine(effort, ""))? != Some(true) {
                return Ok(value);
            }
        }
    }

    /// The values of the columns, unless the filter drops the row. The solution is refined, as far as
    /// `digits` allows, until every value is settled and all of them come from the same solution.
    pub fn values(
        &mut self,
        filter: Option<&Expression>,
        columns: &[Computed],
        digits: Digits,
    ) -> Result<Option<Vec<Value>>> {
        let remedy = "ask for fewer `digits`, or leave it out to get those that are known";
        loop {
            let (before, mut wanted, mut lacks_bits) = (self.revision(), None, false);
            if !filter.map_or(Ok(true), |filter| self.holds(filter))? {
                return Ok(None);
            }
            let mut values = Vec::with_capacity(columns.len());
            for Computed { column, expression } in columns {
                let value = self.value(expression)?;
                if is_rough(&value) && !expression.is_of_row() {
                    let effort = digits.effort_for(&value, column.kind);
                    wanted = wanted.max(effort.filter(|_| expression.needs(Source::Solver)));
                    let is_open = effort.is_some() || !fills_a_double(&value);
                    lacks_bits |=
                        is_open && self.is_exact_for(expression) && expression.has_reals();
                }
                values.push(value);
            }
            let is_improved = self.revision() != before
                || wanted.map_or(Ok(false), |effort| self.refine(effort, remedy))?
                || lacks_bits && self.add_bits();
            if !is_improved {
                return Ok(Some(values));
            }
        }
    }
}

/// Whether the ends of a value round to the same double.
fn fills_a_double(value: &Value) -> bool {
    value.ends().is_none_or(|(lower, upper)| lower.to_f64().value() == upper.to_f64().value())
}
