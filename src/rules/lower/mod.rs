//! Turns the statements of a round into flat code, once the parameters fix the length of each list.
//!
//! A list becomes a register for each entry, a call becomes its body, and a short `for` is unrolled.

mod expression;

use itertools::Itertools;

use super::code::{Code, Step};
use super::compile::Compiled;
use super::program::{Node, Statement};
use super::values::{Held, Values};
use crate::error::{Error, Result};
use crate::expr::{Binary, Comparison, Form, OfList, Range, Span, Type};

/// The numbers that a round holds at a time, and the parts of its expressions when written out.
const MAX_REGISTERS: usize = 2000;
const MAX_PARTS: usize = 2_000_000;

/// Loops over ranges are unrolled while all that enclose a statement repeat it at most this often.
const MOST_UNROLLED: usize = 256;
/// The same for `repeat`, which gains less by it.
const MOST_REPEATED: usize = 16;

#[derive(Default)]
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

/// The code for rules whose parameters and start are known.
pub fn code(Compiled { program, parameters, variables, width, .. }: &Compiled) -> Result<Code> {
    let mut this = Lowering { parameters, registers: *width, unrolled: 1, ..Default::default() };
    for variable in variables {
        let kind = variable.kind.entry().unwrap_or(variable.kind);
        let read = |register| Node::of_register(register, kind, &(0..0));
        this.variables.push(Some(variable.places.clone().map(read).collect()));
    }
    this.variables.resize(program.variables, None);
    this.block(&program.round)?;
    Ok(Code { steps: this.steps, registers: this.registers })
}

/// Fails with this error, pointing at `span`, unless a condition holds.
pub fn ensure(holds: bool, span: &Span, error: impl FnOnce() -> Error) -> Result<()> {
    if holds { Ok(()) } else { Err(error().at(span.clone())) }
}

fn binary(binary: Binary, pair: [Node; 2], span: &Span) -> Node {
    Node::new(Form::Binary(binary, pair.into()), Type::Number, span.clone())
}

impl Lowering<'_> {
    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        let used = self.used;
        statements.iter().try_for_each(|each| self.statement(each).map(|()| self.used = used))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Set { variable, span, index, adds, value } => {
                self.find_decks(index.iter().chain([value]));
                let index = index.clone().map(|index| self.atoms(index)).transpose()?;
                let mut values = self.entries(value.clone())?;
                let span = &(span.start..value.span.end);
                // To add to a number is to add to its only entry.
                match index.or_else(|| adds.then(|| vec![Node::of_number(0, span)])) {
                    Some(at) => self.change(*variable, &at[0], *adds, values.remove(0), span)?,
                    None => self.assign(*variable, values, span)?,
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
                    let has_more = place + 1 < branches.len() || !otherwise.is_empty();
                    jumps_to_end.extend(has_more.then(|| self.jump(None)));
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
            Form::OfList(OfList::Draw, deck) => deck.variable(),
            _ => None,
        };
        self.decks = nodes.into_iter().flat_map(Node::walk).filter_map(deck).collect();
    }

    fn assign(&mut self, variable: usize, mut values: Vec<Node>, span: &Span) -> Result<()> {
        if self.variables[variable].is_none() {
            let first = self.registers(values.len(), span)?;
            let fresh = (first..).zip(&values).map(|(k, new)| Node::of_register(k, new.kind, span));
            self.variables[variable] = Some(fresh.collect());
        }
        let targets = self.registers_of(variable);
        let (length, given) = (targets.len(), values.len());
        let fault = format_args!("this list has {length} entries and is given {given}");
        let error = || Error::invalid(format!("{fault}; a list keeps its length"));
        ensure(length == given, span, error)?;
        // All entries are worked out from the old list, which is overwritten from its first entry on.
        for (value, target) in values.iter_mut().zip(targets.clone()) {
            if value.inputs().any(|input| (targets.start..target).contains(&input)) {
                *value = self.copied(value.clone())?;
            }
        }
        self.steps.extend(targets.zip(values).map(|(to, value)| Step::Set(to, value)));
        Ok(())
    }

    fn registers_of(&self, variable: usize) -> std::ops::Range<usize> {
        let entries = self.variables[variable].as_deref().unwrap_or_default();
        let first = entries.first().and_then(Node::register).unwrap_or(0);
        first..first + entries.len()
    }

    /// Sets an entry of a variable, or adds to it.
    fn change(&mut self, list: usize, at: &Node, adds: bool, new: Node, span: &Span) -> Result<()> {
        let entries = self.variables[list].clone().unwrap_or_default();
        let old = self.entry(entries, at.clone(), new.kind, span);
        let target = old.register();
        let value = if adds { binary(Binary::Add, [old, new], span) } else { new };
        let step = match target {
            Some(target) => Step::Set(target, value),
            None => Step::Put(self.registers_of(list), at.clone(), self.atom(value)?),
        };
        self.steps.push(step);
        Ok(())
    }

    /// Sets a register that [`copied`](Self::copied) gave.
    fn set(&mut self, copy: &Node, value: Node) {
        self.steps.push(Step::Set(copy.register().expect("a copy is in a register"), value));
    }

    fn repeat(&mut self, count: Node, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (span, counter) = (&count.span.clone(), self.spare(&count.span)?);
        let left = Node::of_register(counter, Type::Number, span);
        self.steps.push(Step::Count(counter, count));
        let [zero, one] = [0, 1].map(|number| Node::of_number(number, span));
        let more = Form::Compare(left.clone().into(), vec![(Comparison::Greater, zero)]);
        let test = self.jump(Some(Node::new(more, Type::Truth, span.clone())));
        self.set(&left, binary(Binary::Subtract, [left.clone(), one], span));
        body(self)?;
        self.steps.push(Step::Jump(test));
        self.land(test);
        Ok(())
    }

    fn for_each(&mut self, variable: usize, list: &Node, block: &[Statement]) -> Result<()> {
        self.find_decks([list]);
        let (mut source, span) = (list.clone(), &list.span);
        if let Form::Items(items) = &mut source.form
            && let [range @ Range { last: Some(_), .. }] = &mut items[..]
        {
            range.nodes_mut().try_for_each(|part| self.scalar(part))?;
            let (first, last) = (&*range.first, range.last.as_deref().expect("it is a range"));
            let by = range.step.as_ref().map_or(Some(1), |step| self.whole(step));
            let bad_step = "a step must be positive and fixed by the parameters, as in 1..k:2";
            let by = by.filter(|&by| by > 0).ok_or_else(|| list.invalid(bad_step))?;
            let ends = self.whole(first).zip(self.whole(last));
            let longest = (MOST_UNROLLED / self.unrolled) as i64;
            if ends.is_none_or(|(first, last)| last.saturating_sub(first) / by >= longest) {
                // A variable of its own counts through the range.
                let current = self.copied(first.clone())?;
                let with = |operator, x, y| binary(operator, [x, Node::of_number(y, span)], span);
                let distance = binary(Binary::Subtract, [last.clone(), current.clone()], span);
                let count = with(Binary::Add, with(Binary::FloorDivide, distance, by), 1);
                let next = with(Binary::Add, current.clone(), by);
                self.variables[variable] = Some(vec![current.clone()]);
                let body = |this: &mut Self| this.block(block).map(|()| this.set(&current, next));
                return self.repeat(with(Binary::Max, count, 0), body);
            }
        }
        // The block may change the list, and still runs through the old one.
        let entries = self.entries(source)?.into_iter();
        let fixed =
            |entry| if self.whole(&entry).is_some() { Ok(entry) } else { self.copied(entry) };
        let entries: Vec<_> = entries.map(fixed).try_collect()?;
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

    /// The value, if the parameters make it a whole number.
    fn whole(&self, node: &Node) -> Option<i64> {
        Values::constants(self.parameters).constant(node).filter(|_| node.kind == Type::Number)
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

    /// Makes so many new registers, and gives the first.
    fn registers(&mut self, count: usize, span: &Span) -> Result<usize> {
        self.registers += count;
        let limit = "this is past the limit of 2,000 numbers that a round holds at a time; use \
                     shorter lists, or 'repeat'";
        ensure(self.registers <= MAX_REGISTERS, span, || Error::too_large(limit))?;
        Ok(self.registers - count)
    }

    /// A register that is free until the statement is over.
    fn spare(&mut self, span: &Span) -> Result<usize> {
        if self.used == self.spare.len() {
            let register = self.registers(1, span)?;
            self.spare.push(register);
        }
        self.used += 1;
        Ok(self.spare[self.used - 1])
    }

    /// The value as it is now, in a spare register.
    fn copied(&mut self, node: Node) -> Result<Node> {
        let register = self.spare(&node.span)?;
        let copy = Node::of_register(register, node.kind, &node.span);
        self.steps.push(Step::Set(register, node));
        Ok(copy)
    }

    /// The same value as a name or a number, which can be used several times at no cost.
    fn atom(&mut self, node: Node) -> Result<Node> {
        match (&node.form, self.whole(&node)) {
            (Form::Name(..) | Form::Number(_) | Form::Truth(_), _) => Ok(node),
            (_, Some(whole)) => Ok(Node::of_number(whole, &node.span)),
            (_, None) => self.copied(node),
        }
    }

    fn spend(&mut self, parts: usize, span: &Span) -> Result<()> {
        self.parts += parts;
        let limit = "with its lists and calls written out, the round is past the limit of 2 \
                     million parts; use shorter lists";
        ensure(self.parts <= MAX_PARTS, span, || Error::too_large(limit))
    }
}
