//! Turns the statements of a round into flat code, once the parameters fix the length of each list.
//!
//! A list becomes a register for each entry, a call becomes its body, and a short `for` is unrolled.

mod expression;

use std::ops::Range;

use super::code::{Code, Step};
use super::program::{Name, Node, Program, Statement};
use super::values::{Held, Store, Values};
use crate::error::{Error, Result};
use crate::expr::{self, Binary, Comparison, Form, OfList, Span, Type};
use crate::number::exact::Number;

/// The numbers that a round holds at a time, and the parts of its expressions when written out.
const MAX_REGISTERS: usize = 2000;
const MAX_PARTS: usize = 2_000_000;

/// Loops over ranges are unrolled while all that enclose a statement repeat it at most this often.
const MOST_UNROLLED: usize = 256;
/// The same for `repeat`, which gains less by it.
const MOST_REPEATED: usize = 16;

struct Lowering<'a> {
    parameters: &'a [Held],
    steps: Vec<Step>,
    registers: usize,
    /// The registers of each variable, or the value of a `for`'s, once it has been set.
    variables: Vec<Option<Vec<Node>>>,
    locals: Vec<Vec<Node>>,
    /// The registers for intermediate results, and how many of them are in use.
    spare: Vec<usize>,
    used: usize,
    /// The variables that the statement at hand draws from.
    decks: Vec<usize>,
    unrolled: usize,
    parts: usize,
}

/// `start` has the registers of each variable in the position, which takes `width` of them.
pub fn code(
    program: &Program,
    parameters: &[Held],
    start: &[Range<usize>],
    width: usize,
) -> Result<Code> {
    let variable = |variable: usize| {
        let (registers, Node { kind, span, .. }) =
            (start.get(variable)?.clone(), &program.start[variable].value);
        Some(
            registers.map(|register| read(register, kind.entry().unwrap_or(*kind), span)).collect(),
        )
    };
    let mut lowering = Lowering {
        parameters,
        steps: Vec::new(),
        registers: width,
        variables: (0..program.variables).map(variable).collect(),
        locals: Vec::new(),
        spare: Vec::new(),
        used: 0,
        decks: Vec::new(),
        unrolled: 1,
        parts: 0,
    };
    lowering.block(&program.round)?;
    Ok(Code { steps: lowering.steps, registers: lowering.registers })
}

fn read(register: usize, kind: Type, span: &Span) -> Node {
    Node::new(Form::Name(Name::Register(register, kind), Vec::new()), kind, span.clone())
}

fn register_of(node: &Node) -> Option<usize> {
    if let Form::Name(name, _) = &node.form { name.register() } else { None }
}

fn number(number: i64, span: &Span) -> Node {
    Node::new(Form::Number(Number::Small(number)), Type::Number, span.clone())
}

fn binary(binary: Binary, pair: [Node; 2], span: &Span) -> Node {
    Node::new(Form::Binary(binary, pair.into()), Type::Number, span.clone())
}

impl Lowering<'_> {
    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        let used = self.used;
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement).map(|()| self.used = used))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Set { variable, span, index, adds, value } => {
                self.find_decks(index.iter().chain([value]));
                let index = index
                    .as_ref()
                    .map(|index| self.single(index.clone()).and_then(|index| self.atom(index)))
                    .transpose()?;
                let values = self.entries(value.clone())?;
                let span = span.start..value.span.end;
                match index {
                    None if !adds => self.assign(*variable, values, &span)?,
                    index => self.change(*variable, index, *adds, values[0].clone(), &span)?,
                }
            }
            Statement::If(branches, otherwise) => {
                let (used, mut jumps_to_end) = (self.used, Vec::new());
                for (place, (condition, block)) in branches.iter().enumerate() {
                    self.find_decks([condition]);
                    let condition = self.single(condition.clone())?;
                    let skip = self.jump(Some(condition));
                    self.used = used;
                    self.block(block)?;
                    jumps_to_end.extend(
                        (place + 1 < branches.len() || !otherwise.is_empty())
                            .then(|| self.jump(None)),
                    );
                    self.land(skip);
                }
                self.block(otherwise)?;
                jumps_to_end.into_iter().for_each(|jump| self.land(jump));
            }
            Statement::Repeat(count, block) => {
                self.find_decks([count]);
                let count = self.single(count.clone())?;
                let outer = self.unrolled;
                match self.whole(&count).and_then(|times| usize::try_from(times).ok()) {
                    Some(times @ 1..) if times <= MOST_REPEATED / outer => {
                        self.unrolled *= times;
                        (0..times).try_for_each(|_| self.block(block))?;
                        self.unrolled = outer;
                    }
                    _ => self.repeat(count, |this| this.block(block))?,
                }
            }
            Statement::For(variable, source, block) => self.for_each(*variable, source, block)?,
            Statement::End(outcome) => self.steps.push(Step::End(*outcome)),
        }
        Ok(())
    }

    fn find_decks<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) {
        let deck = |node: &Node| match &node.form {
            Form::OfList(OfList::Draw, deck) => deck.names().next().copied(),
            _ => None,
        };
        let decks = nodes.into_iter().flat_map(Node::walk).filter_map(deck);
        self.decks = decks
            .filter_map(|name| if let Name::Variable(deck, _) = name { Some(deck) } else { None })
            .collect();
    }

    fn assign(&mut self, variable: usize, mut values: Vec<Node>, span: &Span) -> Result<()> {
        if self.variables[variable].is_none() {
            let fresh = values.iter().map(|value| Ok(read(self.register(span)?, value.kind, span)));
            self.variables[variable] = Some(fresh.collect::<Result<_>>()?);
        }
        let targets: Vec<_> =
            self.variables[variable].iter().flatten().filter_map(register_of).collect();
        if targets.len() != values.len() {
            let message = format!(
                "this list has {} entries and is given {}; a list keeps its length",
                targets.len(),
                values.len()
            );
            return Err(Error::invalid(message).at(span.clone()));
        }
        // All entries are worked out from the old list, which is overwritten from its first entry on.
        for (value, &target) in values.iter_mut().zip(&targets) {
            if value
                .names()
                .filter_map(Name::register)
                .any(|input| (targets[0]..target).contains(&input))
            {
                *value = self.copied(value.clone())?;
            }
        }
        self.steps.extend(
            targets.into_iter().zip(values).map(|(target, value)| Step::Set(target, value)),
        );
        Ok(())
    }

    /// Sets or adds to an entry, or adds to a number.
    fn change(
        &mut self,
        variable: usize,
        index: Option<Node>,
        adds: bool,
        value: Node,
        span: &Span,
    ) -> Result<()> {
        let list = self.variables[variable].clone().unwrap_or_default();
        let first = list.first().and_then(register_of).unwrap_or(0);
        let (registers, index) =
            (first..first + list.len(), index.unwrap_or_else(|| number(0, span)));
        let old = self.entry(list, index.clone(), value.kind, span);
        let target = register_of(&old);
        let value = if adds { binary(Binary::Add, [old, value], span) } else { value };
        let step = match target {
            Some(target) => Step::Set(target, value),
            None => Step::Put(registers, index, self.atom(value)?),
        };
        self.steps.push(step);
        Ok(())
    }

    fn repeat(&mut self, count: Node, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (span, counter) = (&count.span.clone(), self.spare(&count.span)?);
        let left = || read(counter, Type::Number, span);
        self.steps.push(Step::Count(counter, count));
        let has_more = Form::Compare(left().into(), vec![(Comparison::Greater, number(0, span))]);
        let test = self.jump(Some(Node::new(has_more, Type::Truth, span.clone())));
        self.steps
            .push(Step::Set(counter, binary(Binary::Subtract, [left(), number(1, span)], span)));
        body(self)?;
        self.steps.push(Step::Jump(test));
        self.land(test);
        Ok(())
    }

    fn for_each(&mut self, variable: usize, source: &Node, block: &[Statement]) -> Result<()> {
        self.find_decks([source]);
        let (mut source, span) = (source.clone(), &source.span);
        if let Form::Items(items) = &mut source.form
            && let [expr::Range { first, last: Some(last), step, .. }] = &mut items[..]
        {
            [&mut *first, &mut *last]
                .into_iter()
                .chain(&mut *step)
                .try_for_each(|part| self.scalar(part))?;
            let by = step.as_ref().map_or(Some(1), |step| self.whole(step)).filter(|&by| by > 0);
            let by = by.ok_or_else(|| {
                Error::invalid("a step must be positive and fixed by the parameters, as in 1..k:2")
                    .at(span.clone())
            })?;
            let length = self
                .whole(last)
                .zip(self.whole(first))
                .map(|(last, first)| last.saturating_sub(first) / by);
            if length.is_none_or(|length| length >= (MOST_UNROLLED / self.unrolled) as i64) {
                return self.count_through(
                    variable,
                    [*first.clone(), *last.clone()],
                    by,
                    block,
                    span,
                );
            }
        }
        // The block may change the list, and still runs through the old one.
        let entries = self.entries(source)?.into_iter();
        let entries = entries
            .map(|entry| if self.whole(&entry).is_some() { Ok(entry) } else { self.copied(entry) });
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let outer = self.unrolled;
        self.unrolled = outer.saturating_mul(entries.len());
        for entry in entries {
            self.variables[variable] = Some(vec![entry]);
            self.spend(1 + block.len(), span)?;
            self.block(block)?;
        }
        self.unrolled = outer;
        Ok(())
    }

    fn count_through(
        &mut self,
        variable: usize,
        [first, last]: [Node; 2],
        by: i64,
        block: &[Statement],
        span: &Span,
    ) -> Result<()> {
        let current = self.copied(first)?;
        let with = |operator, left, right| binary(operator, [left, number(right, span)], span);
        let distance = binary(Binary::Subtract, [last, current.clone()], span);
        let count =
            with(Binary::Max, with(Binary::Add, with(Binary::FloorDivide, distance, by), 1), 0);
        self.variables[variable] = Some(vec![current.clone()]);
        self.repeat(count, |this| {
            this.block(block)?;
            this.steps.extend(
                register_of(&current)
                    .map(|register| Step::Set(register, with(Binary::Add, current.clone(), by))),
            );
            Ok(())
        })
    }

    /// The value, if the parameters make it a whole number.
    fn whole(&self, node: &Node) -> Option<i64> {
        let values =
            Values { parameters: self.parameters, registers: &[], store: &Store::default() };
        values.constant(node).filter(|_| node.kind == Type::Number)
    }

    /// Adds a step that jumps, and gives its place for [`land`](Self::land).
    fn jump(&mut self, unless: Option<Node>) -> usize {
        self.steps.push(unless.map_or(Step::Jump(0), |condition| Step::Unless(condition, 0)));
        self.steps.len() - 1
    }

    /// Makes an earlier jump go to the step that is added next.
    fn land(&mut self, jump: usize) {
        let here = self.steps.len();
        if let Step::Unless(_, to) | Step::Jump(to) = &mut self.steps[jump] {
            *to = here;
        }
    }

    fn register(&mut self, span: &Span) -> Result<usize> {
        if self.registers == MAX_REGISTERS {
            let limit = "this is past the limit of 2,000 numbers that a round holds at a time; \
                         use shorter lists, or 'repeat'";
            return Err(Error::too_large(limit).at(span.clone()));
        }
        self.registers += 1;
        Ok(self.registers - 1)
    }

    /// A register that is free until the statement is over.
    fn spare(&mut self, span: &Span) -> Result<usize> {
        if self.used == self.spare.len() {
            let register = self.register(span)?;
            self.spare.push(register);
        }
        self.used += 1;
        Ok(self.spare[self.used - 1])
    }

    /// The value as it is now, in a spare register.
    fn copied(&mut self, node: Node) -> Result<Node> {
        let register = self.spare(&node.span)?;
        let copy = read(register, node.kind, &node.span);
        self.steps.push(Step::Set(register, node));
        Ok(copy)
    }

    /// The same value as a name or a number, which can be used several times at no cost.
    fn atom(&mut self, node: Node) -> Result<Node> {
        match node.form {
            Form::Name(..) | Form::Number(_) | Form::Truth(_) => Ok(node),
            _ => self
                .whole(&node)
                .map(|whole| number(whole, &node.span))
                .map_or_else(|| self.copied(node), Ok),
        }
    }

    fn spend(&mut self, parts: usize, span: &Span) -> Result<()> {
        self.parts += parts;
        if self.parts > MAX_PARTS {
            let limit = "with its lists and calls written out, the round is past the limit of 2 \
                         million parts; use shorter lists";
            return Err(Error::too_large(limit).at(span.clone()));
        }
        Ok(())
    }
}
