//! Expressions on a record, which is refined until their values are settled.

use super::{Record, class};
use crate::error::{Error, ErrorKind, Result};
use crate::expr::Fault;
use crate::model::CoinGame;
use crate::number::exact::Number;
use crate::number::value::Value;
use crate::query::field::Source;
use crate::query::games::Case;
use crate::query::{Computed, Expression, Name};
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
        !expression.is_sampled()
            && (!expression.needs(Source::Solver)
                || is_exact(self) && self.neighbours.iter().all(is_exact))
    }

    /// Doubles the precision of real functions, unless it is at its limit.
    pub fn add_bits(&mut self) -> bool {
        let most = self.session.bits + MOST_EXTRA_BITS;
        let before = std::mem::replace(&mut self.bits, most);
        self.bits = most.min(2 * before);
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.bits = self.bits);
        self.bits > before
    }

    pub fn look_up(&mut self, name: &Name, values: &[Number]) -> Result<Value> {
        let value = match name {
            Name::Parameter(place) => Ok(self.case.point[*place].as_ref().into()),
            Name::Position(..) | Name::Outcome(_) | Name::Rounds => {
                unreachable!("only a quantity has these")
            }
            Name::Row(place, _) => Ok(self.row[*place].clone()),
            Name::Quantile(probability) => {
                self.quantile(&probability.number(&self.case.point)?.ratio())
            }
            Name::Summary(summary, quantity) => {
                let mean = self.summary(*summary, quantity);
                self.unless_late(mean)
            }
            Name::Field(field, _) if values.is_empty() => self.read(field.id),
            Name::Field(field, _) => self
                .neighbour(&name.changes(values))?
                .map_or(Ok(Value::Null), |other| other.read(field.id)),
        };
        value.or_else(|error| if error.is_unsolvable() { Ok(Value::Null) } else { Err(error) })
    }

    fn neighbour(&mut self, changes: &[(usize, Number)]) -> Result<Option<&mut Self>> {
        let Some(case) = self.session.query.games.neighbour(&self.case, changes)? else {
            return Ok(None);
        };
        let known = self.neighbours.iter().position(|known| known.case.point == case.point);
        let place = known.unwrap_or_else(|| {
            let record = Self::new(case, self.index, self.session);
            self.neighbours.push(Self { bits: self.bits, ..record });
            self.neighbours.len() - 1
        });
        Ok(Some(&mut self.neighbours[place]))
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
        loop {
            let before = self.revision();
            let outcome =
                expression.root.evaluate(self.bits, &mut |name, values| self.look_up(name, values));
            return match outcome {
                // A field that was read early on came from a solution that is now out of date.
                _ if self.revision() != before => continue,
                Ok(value) => Ok(value),
                Err(Fault::Undefined) => Ok(Value::Null),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided) => {
                    let is_solved = expression.needs(Source::Solver) || expression.is_sampled();
                    if is_solved && self.refine(Effort::Fractions, remedy)? || self.add_bits() {
                        continue;
                    }
                    Err(Error::imprecise(format!(
                        "'{}' is too close to call from the digits that are known; {remedy}",
                        expression.text
                    )))
                }
            };
        }
    }

    pub fn holds(&mut self, condition: &Expression) -> Result<bool> {
        match self.value(condition)? {
            Value::Truth(truth) => Ok(truth),
            _ if self.case.flaw().is_some() => self.case.game().map(|_| false),
            _ if self.is_late() => Err(Error::invalid(format!(
                "the time ran out before '{}' was settled; raise `time-limit`",
                condition.text
            ))),
            _ => Err(Error::invalid(format!(
                "'{}' uses a field that is undefined here; leave such games out with `where`",
                condition.text
            ))),
        }
    }

    /// An expression's value, as narrowly as this effort can bound it.
    pub fn narrowest(&mut self, expression: &Expression, effort: Effort) -> Result<Value> {
        loop {
            let value = self.value(expression)?;
            let is_rough = matches!(value, Value::Bounded(_) | Value::Between(_));
            let is_refined = is_rough
                && expression.needs(Source::Solver)
                && match self.refine(effort, "") {
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    refined => refined.unwrap_or(false),
                };
            if !is_refined {
                return Ok(value);
            }
        }
    }

    /// The game that stands for this one, if the expression is the same for their whole class.
    pub fn class_for(case: &Case, expression: &Expression) -> Option<CoinGame> {
        let is_shared = |name: &Name| matches!(name, Name::Field(field, changed) if field.source == Source::Solver && changed.is_empty());
        case.coin.filter(|_| expression.names.iter().all(is_shared)).map(class::representative)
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
                let is_of_row =
                    || expression.names.iter().any(|name| matches!(name, Name::Row(..)));
                if matches!(value, Value::Bounded(_) | Value::Between(_)) && !is_of_row() {
                    let effort = digits.effort_for(&value, column.kind);
                    wanted = wanted.max(effort.filter(|_| expression.needs(Source::Solver)));
                    let is_rough = effort.is_some() || !fills_a_double(&value);
                    lacks_bits |=
                        is_rough && self.is_exact_for(expression) && expression.has_reals();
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
