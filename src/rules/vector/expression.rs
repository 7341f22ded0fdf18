//! Expressions as vector instructions. What has no instruction of its own becomes a table, which the
//! general evaluator fills for all values that its inputs can have.

use itertools::Itertools;

use super::Vectorizer;
use super::builder::Operand;
use super::ratio::Ratio;
use crate::expr::{Binary, Comparison, Form, Type, Unary};
use crate::number::arithmetic::checked_lcm;
use crate::process::vector::Operation::*;
use crate::rules::program::Node;
use crate::rules::quick::Quick;
use crate::rules::values::Values;

/// A table is filled in some milliseconds, if no more than the second number of its entries need
/// more than words.
const MOST_ENTRIES: i64 = 1 << 18;
const MOST_SLOW_ENTRIES: usize = 10_000;

/// An expression in which each input has become a register, for all values of those.
pub struct Cases {
    pub node: Node,
    pub registers: Vec<Vec<i64>>,
    /// The place of each game's case.
    pub key: Operand,
}

/// Whether vector instructions work out this node from those below it.
fn has_instructions(node: &Node) -> bool {
    use {Binary as B, Unary as U};
    match &node.form {
        Form::Unary(unary, _) => matches!(unary, U::Negate | U::Abs | U::Floor | U::Ceil),
        Form::Binary(B::Power, pair) => matches!(pair[1].literal(), Some(1..=8)),
        Form::Binary(binary, _) => !matches!(binary, B::Gcd | B::Lcm | B::Divides | B::Binomial),
        Form::Entry(pair) => pair[0].kind != Type::Table && !pair[0].is_constant(),
        form => !matches!(form, Form::In(_) | Form::OfList(..)),
    }
}

/// The nodes directly below one that are not constant, the last first.
fn varying_parts(node: &mut Node) -> impl Iterator<Item = &mut Node> {
    node.children_mut().into_iter().rev().filter(|child| !child.is_constant())
}

impl Vectorizer<'_> {
    /// Lets the games fail in which the first number is less than the second.
    fn fail_if_less(&mut self, x: Operand, y: impl Into<Operand>) {
        let fails = self.builder.binary(Less, x, y);
        self.stop(fails);
    }

    /// Lets the games fail in which a number is below `least`.
    pub fn at_least(&mut self, number: Operand, least: i64) -> Operand {
        self.fail_if_less(number, least);
        number.within(least, i64::MAX)
    }

    /// Lets the games fail in which a number is not whole.
    pub fn whole(&mut self, Ratio { top, bottom }: Ratio) -> Operand {
        let whole = self.builder.binary(FloorDivide, top, bottom);
        if bottom.constant() != Some(1) {
            let product = self.builder.binary(Multiply, whole, bottom);
            self.fail_if_less(product, top);
        }
        whole
    }

    /// A whole number from 0 to `most`, or else the game fails.
    pub fn index(&mut self, node: &Node, most: i64) -> Option<Operand> {
        let index = self.value(node).map(|index| self.whole(index))?;
        self.fail_if_less(most.into(), index);
        Some(self.at_least(index, 0).within(0, most.max(0)))
    }

    fn binary(&mut self, binary: Binary, x: Ratio, y: Ratio) -> Ratio {
        let operation = match binary {
            Binary::Add => Add,
            Binary::Subtract => Subtract,
            Binary::Multiply => Multiply,
            Binary::Min => Min,
            Binary::Max => Max,
            Binary::Iff => Equal,
            Binary::Power => {
                return (1..y.top.least).fold(x, |all, _| self.builder.combine(Multiply, all, x));
            }
            _ => return self.divide(binary, x, y),
        };
        self.builder.combine(operation, x, y)
    }

    /// A quotient, its floor or a remainder.
    fn divide(&mut self, binary: Binary, x: Ratio, y: Ratio) -> Ratio {
        let size = self.builder.unary(Unary::Abs, y);
        let size = Ratio { top: self.at_least(size.top, 1), ..size };
        let builder = &mut self.builder;
        if binary == Binary::Remainder {
            let [x, modulus, bottom] = builder.in_common(x, size);
            let times = builder.binary(FloorDivide, x, modulus);
            let multiple = builder.binary(Multiply, times, modulus);
            let top = builder.binary(Subtract, x, multiple).within(0, modulus.most - 1);
            return Ratio { top, bottom };
        }
        let is_negative = builder.binary(Less, y.top, 0);
        let negated = builder.unary(Unary::Negate, x);
        let signed = builder.either(is_negative, negated, x);
        let quotient = builder.combine(Multiply, signed, Ratio { top: y.bottom, bottom: size.top });
        if binary == Binary::Divide { quotient } else { builder.unary(Unary::Floor, quotient) }
    }

    fn compare(&mut self, comparison: Comparison, x: Ratio, y: Ratio) -> Operand {
        use Comparison::{AtLeast, AtMost, Greater, Unequal};
        let holds = match comparison {
            Comparison::Less | AtLeast => self.builder.combine(Less, x, y).top,
            Greater | AtMost => self.builder.combine(Less, y, x).top,
            Comparison::Equal | Unequal => self.builder.combine(Equal, x, y).top,
        };
        let is_opposite = matches!(comparison, AtLeast | AtMost | Unequal);
        if is_opposite { self.builder.not(holds) } else { holds }
    }

    /// The value where a condition holds. It lets no other game fail.
    fn value_if(&mut self, holds: Operand, node: &Node) -> Option<Ratio> {
        let (before, value) = (self.fate(), self.value(node)?);
        self.choose_fate(holds, self.fate(), before);
        Some(value)
    }

    pub fn value(&mut self, node: &Node) -> Option<Ratio> {
        let registers = node.inputs().dedup().take(2).count();
        let needs_table = |part: &Node| !has_instructions(part) && !part.is_constant();
        // A table of the whole expression does in one look-up what would take several.
        let is_worth_a_table = registers == 0 || registers == 1 && node.walk().any(needs_table);
        if let Some(entry) = is_worth_a_table.then(|| self.table(node, false)).flatten() {
            return Some(entry);
        }
        Some(match &node.form {
            _ if registers == 0 || !has_instructions(node) => self.table(node, true)?,
            Form::Unary(unary, x) => self.value(x).map(|x| self.builder.unary(*unary, x))?,
            Form::Binary(binary, pair) => {
                let (x, y) = (self.value(&pair[0])?, self.value(&pair[1])?);
                self.binary(*binary, x, y)
            }
            Form::Entry(pair) => {
                let entries = pair[0].children();
                let index = self.index(&pair[1], entries.len() as i64 - 1)?;
                let mut value = 0.into();
                for (k, entry) in (0..).zip(entries) {
                    let is_here = self.builder.binary(Equal, index, k);
                    let entry = self.value_if(is_here, entry)?;
                    value = self.builder.either(is_here, entry, value);
                }
                value
            }
            Form::If(parts) => {
                let holds = self.value(&parts[0])?.top;
                let fails = self.builder.not(holds);
                let (x, y) = (self.value_if(holds, &parts[1])?, self.value_if(fails, &parts[2])?);
                self.builder.either(holds, x, y)
            }
            Form::Compare(first, links) => {
                let (mut x, mut all) = (self.value(first)?, 1.into());
                for (comparison, next) in links {
                    let y = self.value_if(all, next)?;
                    let holds = self.compare(*comparison, x, y);
                    (x, all) = (y, self.builder.binary(Multiply, all, holds));
                }
                all.into()
            }
            _ => self.values[node.register()?],
        })
    }

    /// All cases of a node, unless they are more than `most`. Its inputs are the names in it, or
    /// else its whole operands.
    pub fn cases(&mut self, node: &Node, are_operands: bool, most: i64) -> Option<Cases> {
        let (mut node, mut inputs) = (node.clone(), Vec::new());
        let mut waiting = varying_parts(&mut node).collect_vec();
        while let Some(part) = waiting.pop() {
            let is_operand = are_operands && matches!(part.kind, Type::Number | Type::Truth);
            if !is_operand && part.register().is_none() {
                waiting.extend(varying_parts(part));
                continue;
            }
            let input = self.value(part).filter(|value| value.bottom.constant() == Some(1))?.top;
            let register = inputs.iter().position(|known| *known == input).unwrap_or(inputs.len());
            inputs.extend((register == inputs.len()).then_some(input));
            *part = Node::of_register(register, part.kind, &part.span);
        }
        let (mut count, mut key) = (1, 0.into());
        for input in &inputs {
            let size = input.most.saturating_sub(input.least).saturating_add(1);
            count = size.checked_mul(count).filter(|&count| count <= most)?;
            let shifted = self.builder.binary(Multiply, key, size);
            key = self.builder.binary(Add, shifted, *input);
        }
        let ranges = inputs.iter().map(|input| input.least..=input.most);
        Some(Cases { node, registers: ranges.multi_cartesian_product().collect(), key })
    }

    fn table(&mut self, node: &Node, are_operands: bool) -> Option<Ratio> {
        let Cases { node, registers, key } = self.cases(node, are_operands, MOST_ENTRIES)?;
        let constants = self.compiled.constants();
        let (quick, mut slow, mut entries) = (Quick::of(&node, constants), 0, Vec::new());
        // Where a table of whole numbers has no entry, there is no need to search it again.
        let is_sparse = matches!(node.form, Form::Entry(_))
            && !node.has_fractions(&|name| name.register().is_none());
        for registers in &registers {
            let mut entry = quick.get(registers).map(|word| [word, 1]);
            if entry.is_none() && !is_sparse {
                slow = Some(slow + 1).filter(|&slow| slow <= MOST_SLOW_ENTRIES)?;
                if let Ok(value) = (Values { registers, ..constants }).evaluate(&node) {
                    let Ratio { top, bottom } = Ratio::of(value.number()?)?;
                    entry = Some([top.least, bottom.least]);
                }
            }
            entries.push(entry);
        }
        let scale = entries.iter().flatten().map(|&[_, bottom]| bottom).try_fold(1, checked_lcm)?;
        for [top, bottom] in entries.iter_mut().flatten() {
            *top = top.checked_mul(scale / *bottom)?;
        }
        // An error is the number just below all entries.
        let least = entries.iter().flatten().map(|&[top, _]| top).min().unwrap_or(0);
        let error = least.checked_sub(1)?;
        let tops = entries.iter().map(|entry| entry.map_or(error, |[top, _]| top));
        let top = self.builder.lookup(key, tops.collect());
        Some(Ratio { top: self.at_least(top, least), bottom: scale.into() })
    }
}
