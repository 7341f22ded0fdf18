//! Evaluates a tree, asking for a name only when its value matters.

use itertools::Itertools;

use super::arithmetic::{self, invalid};
use super::formula::{self, MAX_DEGREE, UNFIT};
use super::{Binary, Comparison, Form, Node, Range, no_entry};
use crate::error::{Error, Result};
use crate::number::exact::Number;
use crate::number::value::Value;

/// The precision of real functions at first: far more than a double's, so that it seldom matters.
pub const USUAL_BITS: usize = 128;

/// Gives the value of a name, with the values of any changes that follow it.
pub type Lookup<'a, N> = dyn FnMut(&N, &[Number]) -> Result<Value> + 'a;

/// Why an expression has no value.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bounds are too wide to tell.
    Undecided,
    /// It uses a value that is null.
    Undefined,
    Failed(Error),
}

pub(super) type Outcome<T = Value> = Result<T, Fault>;

impl<N> Node<N> {
    /// The value. Real functions have `bits` of precision.
    pub fn evaluate(&self, bits: usize, lookup: &mut Lookup<N>) -> Outcome {
        Evaluator::new(bits, lookup).value(self)
    }

    /// The value, which must be an exact number.
    pub fn exact(&self, lookup: &mut Lookup<N>) -> Result<Number> {
        self.as_exact(self.evaluate(USUAL_BITS, lookup))
    }

    /// What it was evaluated to, which must be an exact number.
    pub fn as_exact(&self, value: Outcome) -> Result<Number> {
        match value.and_then(number) {
            Ok(number) => Ok(number),
            Err(Fault::Failed(error)) => Err(self.placed(error)),
            _ => Err(self.invalid("it must be an exact number; round it with floor() or ceil()")),
        }
    }

    /// Points an error at this node, unless it already points within it.
    pub(super) fn placed(&self, error: Error) -> Error {
        if error.span().is_some() { error } else { error.at(self.span.clone()) }
    }

    /// The value, which must be a whole number of 64 bits.
    pub fn whole(&self, lookup: &mut Lookup<N>) -> Result<i64> {
        self.exact(lookup)?.to_i64().map_err(|error| error.at(self.span.clone()))
    }
}

pub(super) struct Evaluator<'e, 'a, N> {
    pub bits: usize,
    /// The highest degree of a formula.
    pub max_degree: usize,
    pub lookup: &'e mut Lookup<'a, N>,
    pub locals: Vec<Value>,
    /// The entries of all the lists that have been made.
    pub entries: usize,
}

impl<'e, 'a, N> Evaluator<'e, 'a, N> {
    pub fn new(bits: usize, lookup: &'e mut Lookup<'a, N>) -> Self {
        Self { bits, max_degree: MAX_DEGREE, lookup, locals: Vec::new(), entries: 0 }
    }

    pub fn value(&mut self, node: &Node<N>) -> Outcome {
        // The spans within an alias belong to another text.
        let placed = |node: &Node<N>, fault| match (fault, &node.form) {
            (Fault::Failed(error), Form::Alias(_)) => Fault::Failed(error.at(node.span.clone())),
            (Fault::Failed(error), _) => Fault::Failed(node.placed(error)),
            (fault, _) => fault,
        };
        // A long sum leans left. Following it in a loop keeps it off the stack.
        let (mut first, mut operations) = (node, Vec::new());
        while let Form::Binary(binary, pair) = &first.form {
            operations.push((first, binary, &pair[1]));
            first = &pair[0];
        }
        let mut value = self.other(first).map_err(|fault| placed(first, fault))?;
        for (node, binary, right) in operations.into_iter().rev() {
            let right = self.value(right)?;
            value = self.apply(*binary, value, right).map_err(|fault| placed(node, fault))?;
        }
        Ok(value)
    }

    pub fn apply(&self, binary: Binary, left: Value, right: Value) -> Outcome {
        if matches!(left, Value::Formula(_)) || matches!(right, Value::Formula(_)) {
            return formula::apply(binary, left, right, self.max_degree);
        }
        binary.apply(left, right, self.bits)
    }

    fn other(&mut self, node: &Node<N>) -> Outcome {
        match &node.form {
            Form::Number(number) => Ok(number.into()),
            Form::Truth(truth) => Ok(Value::Truth(*truth)),
            Form::Pi => Ok(arithmetic::pi(self.bits)),
            Form::Name(name, changes) => self.name(name, changes),
            Form::Alias(node) => self.value(node),
            Form::Unary(unary, operand) => unary.apply(self.value(operand)?, self.bits),
            Form::Compare(first, links) => self.compare(first, links).map(Value::Truth),
            Form::If(parts) => match self.value(&parts[0])? {
                Value::Truth(true) => self.value(&parts[1]),
                _ => self.value(&parts[2]),
            },
            Form::In(pair) => self.is_in(pair).map(Value::Truth),
            Form::Entry(pair) => self.entry(pair),
            Form::Local(since) => Ok(self.locals[self.locals.len() - 1 - since].clone()),
            _ => self.of_lists(node),
        }
    }

    pub fn number(&mut self, node: &Node<N>) -> Outcome<Number> {
        number(self.value(node)?)
    }

    fn name(&mut self, name: &N, changes: &[Node<N>]) -> Outcome {
        let changes: Vec<_> = changes.iter().map(|change| self.number(change)).try_collect()?;
        match (self.lookup)(name, &changes).map_err(Fault::Failed)? {
            Value::Null => Err(Fault::Undefined),
            value => Ok(value),
        }
    }

    fn compare(&mut self, first: &Node<N>, links: &[(Comparison, Node<N>)]) -> Outcome<bool> {
        let mut left = self.value(first)?;
        for (comparison, node) in links {
            let right = self.value(node)?;
            if !comparison.holds(&left, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn is_in(&mut self, [member, collection]: &[Node<N>; 2]) -> Outcome<bool> {
        let member = self.value(member)?;
        let Form::Items(ranges) = &collection.resolved().form else {
            return Ok(self.find(collection, &member)?.is_some());
        };
        let answers = ranges.iter().map(|range| self.is_in_range(&member, range));
        answers.process_results(|mut answers| answers.contains(&true))
    }

    fn is_in_range(&mut self, member: &Value, range: &Range<Box<Node<N>>>) -> Outcome<bool> {
        let Some(last) = &range.last else {
            return Comparison::Equal.holds(member, &self.value(&range.first)?);
        };
        let (first, last) = (self.number(&range.first)?, self.number(last)?);
        let fractions = "a range of fractions needs a step; for an interval write 0.2 <= x <= 0.5";
        let step = match range.step.as_ref().map(|step| self.number(step)).transpose()? {
            Some(step) if step > Number::Small(0) => step,
            Some(_) => return Err(invalid("a step must be positive, as in 1..9:2")),
            None if first.is_whole() && last.is_whole() => Number::Small(1),
            None => return Err(invalid(fractions)),
        };
        let at_most = |x: &Value, y: &Value| Comparison::AtMost.holds(x, y);
        if !(at_most(&(&first).into(), member)? && at_most(member, &(&last).into())?) {
            return Ok(false);
        }
        let member = member.clone().into_number().ok_or(Fault::Undecided)?;
        Ok(((&*member.ratio() - &*first.ratio()) / &*step.ratio()).is_int())
    }

    fn find<'n>(&mut self, table: &'n Node<N>, wanted: &Value) -> Outcome<Option<&'n Node<N>>> {
        let Form::Table(entries) = &table.resolved().form else { return Ok(None) };
        for [key, entry] in entries {
            if Comparison::Equal.holds(wanted, &self.value(key)?)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Of a table, or of a list that is written out, only the one entry is evaluated.
    fn entry(&mut self, [whole, key]: &[Node<N>; 2]) -> Outcome {
        let entry = match &whole.resolved().form {
            Form::Table(_) => {
                let key = self.number(key)?;
                let missing = || format!("the table has no key {key}; test for it with 'in'");
                self.find(whole, &(&key).into())?.ok_or_else(|| invalid(missing()))?
            }
            Form::Items(items) if items.iter().all(|item| item.last.is_none()) => {
                &at_index(items, &self.number(key)?)?.first
            }
            _ => return at_index(&self.list(whole)?, &self.number(key)?).cloned(),
        };
        self.value(entry)
    }
}

fn number(value: Value) -> Outcome<Number> {
    match value {
        Value::Infinite => Err(Fault::Undefined),
        Value::Formula(_) => Err(invalid(UNFIT)),
        value => value.into_number().ok_or(Fault::Undecided),
    }
}

fn at_index<'l, T>(list: &'l [T], index: &Number) -> Outcome<&'l T> {
    let entry = index.to_i64().ok().and_then(|index| list.get(usize::try_from(index).ok()?));
    entry.ok_or_else(|| Fault::Failed(no_entry(index, list.len())))
}
