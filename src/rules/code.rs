//! A round as flat code. No expression in it has a roll, since each roll is a step of its own.

use fixedbitset::FixedBitSet;

use crate::expr::{self, Binary, Comparison, Form, Logic, Span, Type};
use crate::model::Outcome;
use crate::number::exact::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Parameter(usize),
    /// A number or a condition in a register. The first registers are the position.
    Register(usize, Type),
}

impl Name {
    pub fn register(&self) -> Option<usize> {
        if let Self::Register(register, _) = self { Some(*register) } else { None }
    }
}

pub type Node = expr::Node<Name>;

pub enum Step {
    Set(usize, Node),
    /// Sets a register to the count of a `repeat`.
    Count(usize, Node),
    /// Sets a register to a `roll` or a `toss`.
    Roll(usize, Node),
    /// Goes on at this step unless the condition holds.
    Unless(Node, usize),
    Jump(usize),
    End(usize),
}

/// A parameter with its default, or a number of the position with its first value.
pub struct Declared {
    pub name: String,
    pub value: Node,
}

#[derive(Default)]
pub struct Program {
    pub text: String,
    pub parameters: Vec<Declared>,
    /// The sets, tables and conditions that `let` names.
    pub aliases: Vec<Declared>,
    pub start: Vec<Declared>,
    pub outcomes: Vec<Outcome>,
    pub steps: Vec<Step>,
    pub registers: usize,
    /// For each step that rolls, the registers whose values will not be read again.
    pub spent: Vec<Vec<usize>>,
}

pub fn read(register: usize, kind: Type, span: &Span) -> Node {
    Node::new(Form::Name(Name::Register(register, kind), Vec::new()), kind, span.clone())
}

pub fn binary(binary: Binary, pair: [Node; 2], span: Span) -> Node {
    Node::new(Form::Binary(binary, pair.into()), Type::Number, span)
}

impl Program {
    /// The numbers in a position. Rules without `start` have one, which stays 0.
    pub fn width(&self) -> usize {
        self.start.len().max(1)
    }

    /// Adds a step that jumps, and gives its place for [`land`](Self::land).
    pub fn jump(&mut self, unless: Option<Node>) -> usize {
        self.steps.push(unless.map_or(Step::Jump(0), |condition| Step::Unless(condition, 0)));
        self.steps.len() - 1
    }

    /// Makes an earlier jump go to the step that is added next.
    pub fn land(&mut self, jump: usize) {
        let here = self.steps.len();
        if let Step::Unless(_, to) | Step::Jump(to) = &mut self.steps[jump] {
            *to = here;
        }
    }

    /// Begins a loop, and gives the place of its test.
    pub fn begin_repeat(&mut self, counter: usize, count: Node) -> usize {
        let span = count.span.clone();
        let number =
            |number| Node::new(Form::Number(Number::Small(number)), Type::Number, span.clone());
        let left = || read(counter, Type::Number, &span);
        self.steps.push(Step::Count(counter, count));
        let has_more = Form::Compare(left().into(), vec![(Comparison::Greater, number(0))]);
        let test = self.jump(Some(Node::new(has_more, Type::Truth, span.clone())));
        self.steps
            .push(Step::Set(counter, binary(Binary::Subtract, [left(), number(1)], span.clone())));
        test
    }

    pub fn end_repeat(&mut self, test: usize) {
        self.steps.push(Step::Jump(test));
        self.land(test);
    }

    /// Moves the rolls of an expression into steps before it, from left to right. `spare` gives a
    /// register for each.
    pub fn take_out_rolls(&mut self, node: &mut Node, spare: &mut dyn FnMut() -> usize) {
        if self.branch_around_rolls(node, spare) {
            return;
        }
        for child in node.children_mut() {
            self.take_out_rolls(child, spare);
        }
        if let Form::Roll(_) | Form::Toss(_) = node.form {
            let result = spare();
            let rolled = read(result, node.kind, &node.span);
            self.steps.push(Step::Roll(result, std::mem::replace(node, rolled)));
        }
    }

    /// Makes jumps of a choice that rolls only on one of its sides, and says whether this is one.
    // Inlined, its locals would be on the stack once for each term of a long sum.
    #[inline(never)]
    fn branch_around_rolls(&mut self, node: &mut Node, spare: &mut dyn FnMut() -> usize) -> bool {
        let has_rolls = |node: &Node| {
            node.walk().any(|part| matches!(part.form, Form::Roll(_) | Form::Toss(_)))
        };
        let truth = |truth| Node::new(Form::Truth(truth), Type::Truth, node.span.clone());
        let choice = match &node.form {
            Form::If(parts) if parts[1..].iter().any(has_rolls) => Some((**parts).clone()),
            Form::Logic(logic, pair) if has_rolls(&pair[1]) => match (logic, (**pair).clone()) {
                (Logic::And, [left, right]) => Some([left, right, truth(false)]),
                (Logic::Or, [left, right]) => Some([left, truth(true), right]),
                (Logic::Implies, [left, right]) => Some([left, right, truth(true)]),
                (Logic::Iff, _) => None,
            },
            _ => None,
        };
        let Some([mut condition, mut chosen, mut otherwise]) = choice else { return false };
        let result = spare();
        self.take_out_rolls(&mut condition, spare);
        let skip = self.jump(Some(condition));
        self.take_out_rolls(&mut chosen, spare);
        self.steps.push(Step::Set(result, chosen));
        let done = self.jump(None);
        self.land(skip);
        self.take_out_rolls(&mut otherwise, spare);
        self.steps.push(Step::Set(result, otherwise));
        self.land(done);
        *node = read(result, node.kind, &node.span);
        true
    }

    /// Fills in `spent`. Ways through a round that differ only in those registers can be merged.
    pub fn find_spent_registers(&mut self) {
        let mut position = FixedBitSet::with_capacity(self.registers);
        position.insert_range(..self.start.len());
        // What may be read from each step on. The position is read when the round is over.
        let mut needed = vec![FixedBitSet::with_capacity(self.registers); self.steps.len()];
        needed.push(position.clone());
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (place, step) in self.steps.iter().enumerate().rev() {
                let (mut here, node) = match step {
                    Step::Set(to, node) | Step::Count(to, node) | Step::Roll(to, node) => {
                        let mut after = needed[place + 1].clone();
                        after.remove(*to);
                        (after, Some(node))
                    }
                    Step::Unless(node, to) => (&needed[place + 1] | &needed[*to], Some(node)),
                    Step::Jump(to) => (needed[*to].clone(), None),
                    Step::End(_) => (position.clone(), None),
                };
                here.extend(node.into_iter().flat_map(Node::names).filter_map(Name::register));
                has_changed |= here != needed[place];
                needed[place] = here;
            }
        }
        let spent = |(step, needed): (&Step, FixedBitSet)| {
            needed.zeroes().filter(|_| matches!(step, Step::Roll(..))).collect()
        };
        self.spent = self.steps.iter().zip(needed).map(spent).collect();
    }
}
