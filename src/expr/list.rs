//! Lists: how they are written, their functions, and their values.

use std::sync::Arc;

use itertools::Itertools;

use super::arithmetic::{check_limit, invalid};
use super::call::Definition;
use super::evaluate::{Evaluator, Outcome};
use super::parse::{Parsed, Parser, SUM, Tree};
use super::{Binary, Comparison, Fault, Form, Kind, Node, OfList, Range, Scope, Tokens, Type};
use crate::error::{Error, Result};
use crate::number::exact::Number;
use crate::number::value::Value;

pub const MAX_ENTRIES: usize = 10_000;

/// The entries of all the lists in one evaluation. They take about a second.
const MAX_ALL_ENTRIES: usize = 10_000_000;

/// The functions that take only lists. `min` and `max` take them too.
pub const OF_LISTS: [&str; 7] = ["len", "sum", "any", "all", "sorted", "count", "draw"];

/// The error for an index that a list of this length does not have.
pub fn no_entry(index: &Number, length: usize) -> Error {
    Error::invalid(match length {
        0 => format!("the list is empty, and has no entry {index}"),
        _ => format!("the list has no entry {index}; its indices run from 0 to {}", length - 1),
    })
}

impl Tokens<'_> {
    /// Reads the range or the list after `for NAME in`.
    pub fn source<S: Scope>(&mut self, scope: &S) -> Result<Node<S::Name>> {
        Parser::new(self, scope).source()
    }

    /// Whether `for NAME in` comes next.
    pub fn sees_for(&self) -> bool {
        let at_name = self.sees("for").then(|| self.ahead());
        at_name.is_some_and(|mut ahead| ahead.name().is_some() && ahead.sees("in"))
    }

    /// The place of the `for` that ends the first entry of a list, if one does.
    fn at_for(&self) -> Option<Self> {
        let (mut ahead, mut depth) = (self.clone(), 0);
        while depth > 0 || !ahead.sees_for() {
            match ahead.take().kind {
                Kind::Symbol("(" | "[" | "{") => depth += 1,
                Kind::Symbol("," | ")" | "]" | "}") if depth == 0 => return None,
                Kind::Symbol(")" | "]" | "}") => depth -= 1,
                Kind::End => return None,
                _ => {}
            }
        }
        Some(ahead)
    }
}

impl<'a, S: Scope> Parser<'_, 'a, S> {
    /// Reads `[4, 48]`, `[1..6]` or `[f(i) for i in 0..n-1]`.
    pub fn list(&mut self) -> Parsed<S> {
        let start = self.take().span.start;
        self.lacks_notation = true;
        if let Some(at_for) = self.tokens.at_for() {
            return self.each(at_for, start);
        }
        let (mut items, mut kind) = (Vec::new(), None);
        while (items.is_empty() || self.eat(",")) && !self.tokens.sees("]") {
            let entry = self.entry(kind)?;
            kind = Some(entry.kind);
            items.push(match entry.kind {
                Type::Truth => Range::single(entry.into()),
                _ => self.range_from(entry)?,
            });
        }
        self.close("]")?;
        self.node(Form::Items(items), kind.unwrap_or(Type::Number).list(), start)
    }

    /// Reads a number or a condition, like any entries before it.
    fn entry(&mut self, before: Option<Type>) -> Parsed<S> {
        let entry = self.binding(0)?;
        let fault = "a list cannot hold lists; lay a grid out as one list, as in x[row*n + column]";
        let is_list = matches!(entry.kind, Type::Numbers | Type::Truths);
        self.tokens.ensure(!is_list, &entry.span, fault)?;
        let own = if entry.kind == Type::Truth { Type::Truth } else { Type::Number };
        self.checked(entry, before.unwrap_or(own))
    }

    /// The source is read first, since it says what the variable is.
    fn each(&mut self, at_for: Tokens<'a>, start: usize) -> Parsed<S> {
        let at_entry = std::mem::replace(self.tokens, at_for.ahead().ahead().ahead());
        let source = self.source()?;
        let fault = "a list's length is fixed, so no entry can be left out; write [if C then x \
                     else 0 for ...]";
        self.tokens.forbid("if", fault)?;
        self.close("]")?;
        let after = std::mem::replace(self.tokens, at_entry);
        self.locals.push((at_for.ahead().word(), source.kind.entry().unwrap_or(Type::Any)));
        let entry = self.entry(None)?;
        self.locals.pop();
        if self.tokens.peek().span != at_for.peek().span {
            return Err(self.tokens.unexpected("'for' should come here"));
        }
        *self.tokens = after;
        let kind = entry.kind.list();
        self.node(Form::Each([source, entry].into()), kind, start)
    }

    fn source(&mut self) -> Parsed<S> {
        let first = self.binding(SUM)?;
        match first.kind.entry() {
            _ if self.tokens.sees("..") => self.bare_range(first, Type::Numbers),
            Some(_) => Ok(first),
            None => self.fail(&first.span, "'for' takes a range such as 0..n-1, or a list"),
        }
    }

    /// A function or an operator on lists. Most are written in terms of the others, with the
    /// arguments `x` and `y`.
    pub fn built_in(&mut self, name: &str, mut arguments: Vec<Tree<S>>, start: usize) -> Parsed<S> {
        use Type::{Any, Number, Numbers, Truth, Truths};
        let kinds: Vec<_> = arguments.iter().map(|argument| argument.kind).collect();
        let is_deck = self.may_roll && matches!(arguments[..], [Node { form: Form::Name(..), .. }]);
        let mut of_list = |function, kind| {
            self.node(Form::OfList(function, arguments.remove(0).into()), kind, start)
        };
        let body = match (name, &kinds[..]) {
            ("draw", [Numbers]) if is_deck => return of_list(OfList::Draw, Number),
            _ if kinds.contains(&Any) && name != "draw" => {
                return self.node(Form::Call(arguments), Any, start);
            }
            ("len", [Numbers | Truths]) => return of_list(OfList::Length, Number),
            ("sum", [Numbers]) => return of_list(OfList::Fold(Binary::Add), Number),
            ("min", [Numbers]) => return of_list(OfList::Fold(Binary::Min), Number),
            ("max", [Numbers]) => return of_list(OfList::Fold(Binary::Max), Number),
            ("sorted", [Numbers]) => return of_list(OfList::Sorted, Numbers),
            ("sum", [Truths]) => "sum([if e then 1 else 0 for e in x])",
            ("any", [Truths]) => "sum(x) > 0",
            ("all", [Truths]) => "sum(x) == len(x)",
            ("any", [Numbers]) => "count(x, 0) < len(x)",
            ("all", [Numbers]) => "count(x, 0) == 0",
            ("count", [Numbers, Number] | [Truths, Truth]) => {
                "sum([if e == y then 1 else 0 for e in x])"
            }
            ("in", _) => "count(x, y) > 0",
            ("==", _) => "len(x) == len(y) and all([x[i] == y[i] for i in 0..len(x)-1])",
            ("+", [x, y]) if x == y => {
                "[if i < len(x) then x[i] else y[i - len(x)] for i in 0..len(x)+len(y)-1]"
            }
            _ => return self.fail(&self.tokens.span_from(start), usage(name)),
        };
        let (names, text) = (vec!["x".into(), "y".into()], body.into());
        self.inlined(&Definition { names, text, start: 0, is_built_in: true }, arguments, start)
    }
}

/// What a function or an operator on lists takes.
fn usage(name: &str) -> String {
    let takes = match name {
        "+" => return "a list holds either numbers or conditions".into(),
        "draw" => {
            "belongs in a round, and takes the name of a list of counts that 'start' or the round \
             sets"
        }
        "count" => "takes a list and a value like its entries, as in count(x, 6)",
        "min" | "max" | "sorted" => &format!("takes a list of numbers, as in {name}([3, 1, 2])"),
        _ => &format!("takes one list, as in {name}([3, 1, 2])"),
    };
    format!("{name} {takes}")
}

impl<N> Evaluator<'_, '_, N> {
    pub fn list(&mut self, node: &Node<N>) -> Outcome<Arc<[Value]>> {
        let Value::List(entries) = self.value(node)? else { return Err(Fault::Undecided) };
        Ok(entries)
    }

    /// The value of a call, a list or a function of one.
    pub fn of_lists(&mut self, node: &Node<N>) -> Outcome {
        let mut entries = Vec::new();
        match &node.form {
            Form::Call(nodes) => {
                let (body, arguments) = nodes.split_last().expect("a call has a body");
                let arguments = arguments.iter().map(|node| self.value(node)).try_collect()?;
                return self.with_locals(arguments, body);
            }
            Form::Items(items) if node.kind != Type::Set => {
                items.iter().try_for_each(|item| self.add_item(item, &mut entries))?;
            }
            Form::Each(pair) => {
                for local in self.list(&pair[0])?.iter() {
                    let entry = self.with_locals(vec![local.clone()], &pair[1])?;
                    self.add(entry, &mut entries)?;
                }
            }
            Form::Times(pair) => {
                let Number::Small(count @ 0..) = self.number(&pair[1])? else {
                    return Err(invalid("a list is repeated a whole number of times, 0 or more"));
                };
                let once = self.list(&pair[0])?;
                let mut all = once.iter().cycle().take(once.len().saturating_mul(count as usize));
                all.try_for_each(|entry| self.add(entry.clone(), &mut entries))?;
            }
            Form::OfList(OfList::Length, list) => return Ok(Value::whole(self.list(list)?.len())),
            Form::OfList(OfList::Fold(binary), list) => {
                let list = self.list(list)?;
                let zero = (*binary == Binary::Add).then_some(Value::Small(0));
                self.entries += list.len();
                let mut terms = zero.into_iter().chain(list.iter().cloned());
                let first = terms.next().ok_or_else(|| invalid("the list is empty"))?;
                return terms.try_fold(first, |all, term| self.apply(*binary, all, term));
            }
            Form::OfList(OfList::Sorted, list) => {
                for entry in self.list(list)?.iter() {
                    let mut doubt = Ok(());
                    let place = entries.partition_point(|other| {
                        let is_before = Comparison::AtMost.holds(other, entry);
                        is_before.map_err(|fault| doubt = Err(fault)) == Ok(true)
                    });
                    doubt?;
                    self.add(entry.clone(), &mut entries)?;
                    entries[place..].rotate_right(1);
                }
            }
            _ => return Err(invalid("this has no single value")),
        }
        Ok(Value::List(entries.into()))
    }

    /// A fault ends the whole evaluation, so the locals are then left as they are.
    fn with_locals(&mut self, locals: Vec<Value>, body: &Node<N>) -> Outcome {
        let before = self.locals.len();
        self.locals.extend(locals);
        self.value(body).inspect(|_| self.locals.truncate(before))
    }

    fn add_item(&mut self, item: &Range<Box<Node<N>>>, entries: &mut Vec<Value>) -> Outcome<()> {
        let Some(last) = &item.last else {
            return self.value(&item.first).and_then(|entry| self.add(entry, entries));
        };
        let step = item.step.as_ref().map_or(Ok(Number::Small(1)), |step| self.number(step))?;
        match [self.number(&item.first)?, self.number(last)?, step] {
            [Number::Small(first), Number::Small(last), Number::Small(step @ 1..)] => {
                let mut range = (first..=last).step_by(step as usize);
                range.try_for_each(|entry| self.add(Value::Small(entry), entries))
            }
            _ => Err(invalid("this range needs whole numbers and a positive step, as in 1..9:2")),
        }
    }

    fn add(&mut self, entry: Value, entries: &mut Vec<Value>) -> Outcome<()> {
        self.entries += 1;
        let fits = entries.len() < MAX_ENTRIES && self.entries <= MAX_ALL_ENTRIES;
        let limit = "this is past the limit of 10,000 entries in a list, or 10 million in all of \
                     an expression's";
        check_limit(fits, limit).map_err(Fault::Failed)?;
        entries.push(entry);
        Ok(())
    }
}
