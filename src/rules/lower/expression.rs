//! Takes the rolls, the calls and the lists out of an expression, from left to right.

use itertools::Itertools;

use super::{Lowering, binary, ensure};
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, MAX_ENTRIES, OfList, Range, Span, Type};
use crate::number::value::Value;
use crate::rules::code::Step;
use crate::rules::program::{Name, Node};
use crate::rules::values::{Values, settled};

const NOT_FIXED: &str = "a list's length must be a whole number that the parameters fix; to do \
                         something a varying number of times, use 'repeat' or 'for'";

/// Whether a node may need steps of its own.
fn may_need_steps(node: &Node) -> bool {
    use Form::{Call, Each, Entry, OfList, Roll, Toss};
    let parts = &mut node.walk().map(|part| &part.form);
    parts.any(|form| matches!(form, Roll(_) | Toss(_) | Call(_) | Each(_) | OfList(..) | Entry(_)))
}

fn items(entries: Vec<Node>, span: &Span) -> Node {
    let items = entries.into_iter().map(|entry| Range::single(entry.into()));
    Node::new(Form::Items(items.collect()), Type::Numbers, span.clone())
}

fn check_length(entries: &[Node], span: &Span) -> Result<()> {
    let limit = "this is past the limit of 10,000 entries in a list";
    ensure(entries.len() <= MAX_ENTRIES, span, || Error::too_large(limit))
}

impl Lowering<'_> {
    pub(super) fn single(&mut self, mut node: Node) -> Result<Node> {
        self.scalar(&mut node).map(|()| node)
    }

    /// Lowers a number or a condition in place.
    pub(super) fn scalar(&mut self, node: &mut Node) -> Result<()> {
        self.parts += 1;
        let is_plain = match &node.form {
            Form::Name(..) => node.variable().is_none(),
            Form::Local(_) | Form::Call(_) | Form::OfList(..) => false,
            Form::Entry(pair) => pair[0].kind == Type::Table,
            Form::If(parts) => !parts[1..].iter().any(may_need_steps),
            _ => true,
        };
        if is_plain {
            for child in node.children_mut() {
                self.scalar(child)?;
            }
        }
        if !is_plain || matches!(node.form, Form::Roll(_) | Form::Toss(_)) {
            self.replace(node)?;
        }
        Ok(())
    }

    // Inlined, its locals would be on the stack once for each term of a long sum.
    #[inline(never)]
    fn replace(&mut self, node: &mut Node) -> Result<()> {
        let (kind, span) = (node.kind, &node.span.clone());
        let here = |form| Node::new(form, kind, span.clone());
        *node = match std::mem::replace(&mut node.form, Form::Pi) {
            form @ (Form::Roll(_) | Form::Toss(_)) => self.roll(here(form))?,
            Form::Entry(pair) => {
                let [list, index] = *pair;
                let (list, index) = (self.entries(list)?, self.single(index)?);
                self.entry(list, index, kind, span)
            }
            Form::OfList(OfList::Draw, deck) => {
                let deck = deck.variable().expect("the parser checks a deck");
                let counts = items(self.variables[deck].clone().unwrap_or_default(), span);
                let card = self.roll(here(Form::OfList(OfList::Draw, counts.into())))?;
                self.change(deck, &card, true, Node::of_number(-1, span), span).map(|()| card)?
            }
            Form::OfList(OfList::Length, list) => {
                Node::of_number(self.entries(*list)?.len() as i64, span)
            }
            Form::OfList(fold @ OfList::Fold(operator), list) => {
                let entries = self.entries(*list)?.into_iter();
                let folded = entries.tree_reduce(|x, y| binary(operator, [x, y], span));
                folded.unwrap_or_else(|| here(Form::OfList(fold, items(Vec::new(), span).into())))
            }
            form => self.expanded(form, span)?.remove(0),
        };
        Ok(())
    }

    /// The entries of a list, or else the one value.
    pub(super) fn entries(&mut self, node: Node) -> Result<Vec<Node>> {
        match node.kind.entry() {
            Some(_) => self.expanded(node.form, &node.span),
            None => self.single(node).map(|single| vec![single]),
        }
    }

    fn expanded(&mut self, form: Form<Name>, span: &Span) -> Result<Vec<Node>> {
        let here = |nodes: &[Node]| {
            nodes.iter().map(|node| Node::new(node.form.clone(), node.kind, span.clone())).collect()
        };
        let mut entries = Vec::new();
        match form {
            Form::Name(Name::Variable(variable), _) => {
                let fault = "this is not set, since the loop that sets it never runs";
                ensure(self.variables[variable].is_some(), span, || Error::invalid(fault))?;
                entries = here(self.variables[variable].as_deref().unwrap_or_default());
                // A draw further to the right must not change what was read here.
                if self.decks.contains(&variable) {
                    entries = self.copies(entries)?;
                }
            }
            Form::Local(since) => entries = here(&self.locals[self.locals.len() - 1 - since]),
            Form::Alias(list) => entries = self.entries(Node::clone(&list))?,
            Form::If(parts) => entries = self.choice(*parts, span)?,
            Form::Call(mut nodes) => {
                let body = nodes.pop().expect("a call has a body");
                let arguments = nodes.into_iter().map(|node| self.atoms(node)).try_collect()?;
                entries = self.with_locals(arguments, body)?;
            }
            Form::Items(items) => {
                for item in items {
                    entries.extend(self.item(item, span)?);
                    check_length(&entries, span)?;
                }
            }
            Form::Each(pair) => {
                let [source, entry] = *pair;
                for local in self.atoms(source)? {
                    entries.extend(self.with_locals(vec![vec![local]], entry.clone())?);
                    self.spend(1, span)?;
                }
            }
            Form::Times(pair) => {
                let [list, count] = *pair;
                let count = self.single(count)?;
                let times = self.whole(&count).filter(|&times| times >= 0);
                for _ in 0..times.ok_or_else(|| count.invalid(NOT_FIXED))? {
                    entries.extend(self.entries(list.clone())?);
                    check_length(&entries, span)?;
                }
            }
            Form::OfList(OfList::Sorted, list) => entries = self.sorted(*list)?,
            _ => unreachable!("the parser gives no other form this type"),
        }
        self.spend(1 + entries.len(), span).map(|()| entries)
    }

    fn copies(&mut self, entries: Vec<Node>) -> Result<Vec<Node>> {
        entries.into_iter().map(|entry| self.copied(entry)).collect()
    }

    pub(super) fn atoms(&mut self, node: Node) -> Result<Vec<Node>> {
        self.entries(node)?.into_iter().map(|entry| self.atom(entry)).collect()
    }

    fn with_locals(&mut self, locals: Vec<Vec<Node>>, body: Node) -> Result<Vec<Node>> {
        let before = self.locals.len();
        self.locals.extend(locals);
        self.entries(body).inspect(|_| self.locals.truncate(before))
    }

    /// An entry, or those of a range.
    fn item(&mut self, item: Range<Box<Node>>, span: &Span) -> Result<Vec<Node>> {
        if item.last.is_none() {
            return self.entries(*item.first);
        }
        let range = self.single(Node::new(Form::Items(vec![item]), Type::Numbers, span.clone()))?;
        ensure(range.is_constant(), span, || Error::invalid(NOT_FIXED))?;
        let range = settled(&range, &mut Values::constants(self.parameters).lookup())?;
        let entry = |entry| Node::new(Form::Number(entry), Type::Number, span.clone());
        Ok(range.entries().iter().cloned().filter_map(Value::into_number).map(entry).collect())
    }

    /// An index that is fixed and within the list picks its entry now.
    pub(super) fn entry(&self, mut list: Vec<Node>, index: Node, kind: Type, span: &Span) -> Node {
        match self.whole(&index).filter(|index| (0..list.len() as i64).contains(index)) {
            Some(index) => list.swap_remove(index as usize),
            None => Node::new(Form::Entry([items(list, span), index].into()), kind, span.clone()),
        }
    }

    fn roll(&mut self, roll: Node) -> Result<Node> {
        let register = self.spare(&roll.span)?;
        let rolled = Node::of_register(register, roll.kind, &roll.span);
        self.steps.push(Step::Roll(register, roll));
        Ok(rolled)
    }

    /// A choice whose sides need steps becomes jumps, so that only one side's are taken.
    fn choice(&mut self, parts: [Node; 3], span: &Span) -> Result<Vec<Node>> {
        let [condition, chosen, otherwise] = parts;
        let condition = self.single(condition)?;
        let (used, skip) = (self.used, self.jump(Some(condition.clone())));
        let chosen = self.entries(chosen)?;
        let results = self.copies(chosen.clone())?;
        let done = self.jump(None);
        self.land(skip);
        let otherwise = self.entries(otherwise)?;
        let fault = "both sides of this must be lists of one length";
        ensure(chosen.len() == otherwise.len(), span, || Error::invalid(fault))?;
        if self.steps.len() == skip + results.len() + 2 {
            self.steps.truncate(skip);
            self.used = used;
            let condition = if chosen.len() > 1 { self.atom(condition)? } else { condition };
            let choice = |(x, y): (Node, Node)| {
                let kind = x.kind;
                Node::new(Form::If([condition.clone(), x, y].into()), kind, span.clone())
            };
            return Ok(chosen.into_iter().zip(otherwise).map(choice).collect());
        }
        results.iter().zip(otherwise).for_each(|(result, entry)| self.set(result, entry));
        self.land(done);
        Ok(results)
    }

    /// Insertion sort, as a network of comparisons.
    fn sorted(&mut self, list: Node) -> Result<Vec<Node>> {
        let span = &list.span.clone();
        let mut sorted = self.entries(list).and_then(|entries| self.copies(entries))?;
        let mut free = Node::of_register(self.spare(span)?, Type::Number, span);
        self.spend(3 * sorted.len().pow(2), span)?;
        for upper in (1..sorted.len()).flat_map(|next| (1..=next).rev()) {
            let pair = [sorted[upper - 1].clone(), sorted[upper].clone()];
            self.set(&free, binary(Binary::Min, pair.clone(), span));
            self.set(&sorted[upper], binary(Binary::Max, pair, span));
            std::mem::swap(&mut free, &mut sorted[upper - 1]);
        }
        Ok(sorted)
    }
}
