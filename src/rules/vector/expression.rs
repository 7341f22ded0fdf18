//! Expressions as vector instructions. What has no instruction of its own becomes a table, which the
//! general evaluator fills for all values that its inputs can have.

use itertools::Itertools;

use super::Vectorizer;
use super::builder::Operand;
use crate::expr::{Binary, Comparison, Form, Logic, Type, Unary};
use crate::number::arithmetic::checked_lcm;
use crate::number::exact::Number;
use crate::process::vector::Operation::{self, *};
use crate::rules::program::{Name, Node};
use crate::rules::quick::Quick;
use crate::rules::values::{Store, Values};

/// A table is filled in some milliseconds, if no more than the second number of its entries need
/// more than words.
const MOST_ENTRIES: usize = 1 << 18;
const MOST_SLOW_ENTRIES: usize = 10_000;

/// A fraction that need not be in lowest terms. Its denominator is above 0, and mostly the constant 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ratio {
    pub top: Operand,
    pub bottom: Operand,
}

/// An expression in which each input has become a register, for all values of those.
pub struct Cases {
    pub node: Node,
    pub registers: Vec<Vec<i64>>,
    /// The place of each game's case.
    pub key: Operand,
}

fn parts(number: &Number) -> Option<(i64, i64)> {
    let (top, bottom) = number.ratio().into_owned().into_parts();
    Some((top.try_into().ok()?, bottom.try_into().ok()?))
}

pub fn is_constant(node: &Node) -> bool {
    node.names().all(|name| name.register().is_none())
}

/// Whether vector instructions work out this node from those below it.
fn has_instructions(node: &Node) -> bool {
    use Binary as B;
    match &node.form {
        Form::Unary(unary, _) => {
            matches!(unary, Unary::Negate | Unary::Abs | Unary::Floor | Unary::Ceil)
        }
        Form::Binary(B::Power, pair) => matches!(pair[1].form, Form::Number(Number::Small(1..=8))),
        Form::Binary(binary, _) => !matches!(binary, B::Gcd | B::Lcm | B::Divides | B::Binomial),
        Form::Entry(pair) => pair[0].kind != Type::Table && !is_constant(&pair[0]),
        form => !matches!(form, Form::In(_) | Form::OfList(..)),
    }
}

impl Vectorizer<'_> {
    pub fn ratio(&mut self, top: Operand) -> Ratio {
        Ratio { top, bottom: self.builder.constant(1) }
    }

    pub fn whole_number(&mut self, number: i64) -> Ratio {
        let top = self.builder.constant(number);
        self.ratio(top)
    }

    pub fn number(&mut self, number: &Number) -> Option<Ratio> {
        let (top, bottom) = parts(number)?;
        Some(Ratio { top: self.builder.constant(top), bottom: self.builder.constant(bottom) })
    }

    /// The numerators over one denominator, and that.
    pub fn in_common(&mut self, x: Ratio, y: Ratio) -> [Operand; 3] {
        let (for_x, for_y) = match x.bottom.constant().zip(y.bottom.constant()) {
            _ if x.bottom == y.bottom => return [x.top, y.top, x.bottom],
            Some((b, d)) => {
                [d, b].map(|part| self.builder.constant(part / num_integer::gcd(b, d))).into()
            }
            None => (y.bottom, x.bottom),
        };
        [(x.top, for_x), (y.top, for_y), (x.bottom, for_x)]
            .map(|(x, y)| self.builder.binary(Multiply, x, y))
    }

    pub fn either(&mut self, mask: Operand, x: Ratio, y: Ratio) -> Ratio {
        let [x, y, bottom] = self.in_common(x, y);
        Ratio { top: self.builder.select(mask, x, y), bottom }
    }

    pub fn combine(&mut self, operation: Operation, x: Ratio, y: Ratio) -> Ratio {
        if operation == Multiply {
            let (top, bottom) = ((x.top, y.top), (x.bottom, y.bottom));
            let [top, bottom] = [top, bottom].map(|(x, y)| self.builder.binary(Multiply, x, y));
            return Ratio { top, bottom };
        }
        let [x, y, bottom] = self.in_common(x, y);
        let top = self.builder.binary(operation, x, y);
        if matches!(operation, Less | Equal) { self.ratio(top) } else { Ratio { top, bottom } }
    }

    /// Lets the games fail in which a number is below `least`.
    pub fn at_least(&mut self, number: Operand, least: i64) -> Operand {
        let fails = self.builder.with(Less, number, least);
        self.stop(fails);
        number.within(least, i64::MAX)
    }

    /// Lets the games fail in which a number is not whole.
    pub fn whole(&mut self, Ratio { top, bottom }: Ratio) -> Operand {
        let whole = self.builder.binary(FloorDivide, top, bottom);
        if bottom.constant() != Some(1) {
            let product = self.builder.binary(Multiply, whole, bottom);
            let fails = self.builder.binary(Less, product, top);
            self.stop(fails);
        }
        whole
    }

    /// A whole number from 0 to `most`, or else the game fails.
    pub fn index(&mut self, node: &Node, most: i64) -> Option<Operand> {
        let (index, limit) =
            (self.value(node).map(|index| self.whole(index))?, self.builder.constant(most));
        let fails = self.builder.binary(Less, limit, index);
        self.stop(fails);
        Some(self.at_least(index, 0).within(0, most.max(0)))
    }

    fn unary(&mut self, unary: Unary, x: Ratio) -> Ratio {
        let zero = self.builder.constant(0);
        let negated = Ratio { top: self.builder.binary(Subtract, zero, x.top), ..x };
        match unary {
            Unary::Negate => negated,
            Unary::Abs => {
                Ratio { top: self.builder.binary(Max, x.top, negated.top).within(0, i64::MAX), ..x }
            }
            Unary::Floor => {
                Ratio { top: self.builder.binary(FloorDivide, x.top, x.bottom), ..self.ratio(zero) }
            }
            _ => [Unary::Floor, Unary::Negate]
                .into_iter()
                .fold(negated, |x, unary| self.unary(unary, x)),
        }
    }

    fn divide(&mut self, x: Ratio, y: Ratio) -> Ratio {
        let (size, is_negative) =
            (self.unary(Unary::Abs, y).top, self.builder.with(Less, y.top, 0));
        let (inverse, negated) =
            (Ratio { top: y.bottom, bottom: self.at_least(size, 1) }, self.unary(Unary::Negate, x));
        let signed = self.either(is_negative, negated, x);
        self.combine(Multiply, signed, inverse)
    }

    fn binary(&mut self, binary: Binary, x: Ratio, y: Ratio) -> Ratio {
        match binary {
            Binary::Add => self.combine(Add, x, y),
            Binary::Subtract => self.combine(Subtract, x, y),
            Binary::Multiply => self.combine(Multiply, x, y),
            Binary::Min => self.combine(Min, x, y),
            Binary::Max => self.combine(Max, x, y),
            Binary::Power => (1..y.top.least).fold(x, |power, _| self.combine(Multiply, power, x)),
            Binary::Divide => self.divide(x, y),
            Binary::FloorDivide => {
                let quotient = self.divide(x, y);
                self.unary(Unary::Floor, quotient)
            }
            _ => {
                let modulus = self.unary(Unary::Abs, y);
                let [x, modulus, bottom] = self.in_common(x, modulus);
                let modulus = self.at_least(modulus, 1);
                let times = self.builder.binary(FloorDivide, x, modulus);
                let multiple = self.builder.binary(Multiply, times, modulus);
                Ratio {
                    top: self.builder.binary(Subtract, x, multiple).within(0, modulus.most - 1),
                    bottom,
                }
            }
        }
    }

    fn compare(&mut self, comparison: Comparison, x: Ratio, y: Ratio) -> Operand {
        let (operation, x, y, is_negated) = match comparison {
            Comparison::Less | Comparison::AtLeast => (Less, x, y, comparison != Comparison::Less),
            Comparison::Greater | Comparison::AtMost => {
                (Less, y, x, comparison != Comparison::Greater)
            }
            Comparison::Equal | Comparison::Unequal => {
                (Equal, x, y, comparison != Comparison::Equal)
            }
        };
        let holds = self.combine(operation, x, y).top;
        self.builder.with(Equal, holds, (!is_negated).into())
    }

    /// The value where a condition holds. It lets no other game fail.
    fn value_if(&mut self, holds: Operand, node: &Node) -> Option<Ratio> {
        let (before, value) = (self.fate(), self.value(node)?);
        self.values[self.compiled.code.registers].top =
            self.builder.select(holds, self.fate(), before);
        Some(value)
    }

    pub fn value(&mut self, node: &Node) -> Option<Ratio> {
        let registers = node.names().filter_map(Name::register).dedup().take(2).count();
        let needs_table = |part: &Node| !has_instructions(part) && !is_constant(part);
        // A table of the whole expression does in one look-up what would take several.
        let is_worth_a_table = registers == 0 || registers == 1 && node.walk().any(needs_table);
        if let Some(entry) = is_worth_a_table.then(|| self.table(node, false)).flatten() {
            return Some(entry);
        }
        Some(match &node.form {
            _ if registers == 0 || !has_instructions(node) => self.table(node, true)?,
            Form::Name(name, _) => self.values[name.register()?],
            Form::Unary(unary, x) => self.value(x).map(|x| self.unary(*unary, x))?,
            Form::Binary(binary, pair) => {
                let (x, y) = (self.value(&pair[0])?, self.value(&pair[1])?);
                self.binary(*binary, x, y)
            }
            Form::Entry(pair) => {
                let entries = pair[0].children();
                let (index, mut value) =
                    (self.index(&pair[1], entries.len() as i64 - 1)?, self.whole_number(0));
                for (k, entry) in (0..).zip(entries) {
                    let is_here = self.builder.with(Equal, index, k);
                    value = self
                        .value_if(is_here, entry)
                        .map(|entry| self.either(is_here, entry, value))?;
                }
                value
            }
            Form::If(parts) => {
                let holds = self.value(&parts[0])?.top;
                let fails = self.builder.with(Equal, holds, 0);
                let (x, y) = (self.value_if(holds, &parts[1])?, self.value_if(fails, &parts[2])?);
                self.either(holds, x, y)
            }
            _ => self.truth(node).map(|truth| self.ratio(truth))?,
        })
    }

    fn truth(&mut self, node: &Node) -> Option<Operand> {
        Some(match &node.form {
            Form::Not(x) => self.value(x).map(|x| self.builder.with(Equal, x.top, 0))?,
            Form::Logic(logic, pair) => {
                let x = self.value(&pair[0])?.top;
                let (not_x, all) = (self.builder.with(Equal, x, 0), self.builder.constant(1));
                let (matters, operation, left) = match logic {
                    Logic::And => (x, Min, x),
                    Logic::Or => (not_x, Max, x),
                    Logic::Implies => (x, Max, not_x),
                    Logic::Iff => (all, Equal, x),
                };
                self.value_if(matters, &pair[1])
                    .map(|y| self.builder.binary(operation, left, y.top))?
            }
            Form::Compare(first, links) => {
                let (mut x, mut all) = (self.value(first)?, self.builder.constant(1));
                for (comparison, next) in links {
                    let y = self.value_if(all, next)?;
                    let holds = self.compare(*comparison, x, y);
                    (x, all) = (y, self.builder.binary(Multiply, all, holds));
                }
                all
            }
            _ => return None,
        })
    }

    /// Makes a register of each input below a node: of each name, or else of each whole operand.
    fn take_inputs(
        &mut self,
        node: &mut Node,
        are_operands: bool,
        inputs: &mut Vec<Operand>,
    ) -> Option<()> {
        for child in node.children_mut().into_iter().filter(|child| !is_constant(child)) {
            let is_operand = are_operands && matches!(child.kind, Type::Number | Type::Truth);
            if !is_operand && !matches!(child.form, Form::Name(..)) {
                self.take_inputs(child, are_operands, inputs)?;
                continue;
            }
            let value =
                Some(self.value(child)?).filter(|value| value.bottom.constant() == Some(1))?;
            inputs.extend((!inputs.contains(&value.top)).then_some(value.top));
            let register = inputs.iter().position(|input| *input == value.top)?;
            *child = Node::new(
                Form::Name(Name::Register(register, child.kind), Vec::new()),
                child.kind,
                child.span.clone(),
            );
        }
        Some(())
    }

    /// All cases of a node, unless they are more than `most`.
    pub fn cases(&mut self, node: &Node, are_operands: bool, most: usize) -> Option<Cases> {
        let (mut node, mut inputs) = (node.clone(), Vec::new());
        self.take_inputs(&mut node, are_operands, &mut inputs)?;
        let size = |input: &Operand| input.most.saturating_sub(input.least).saturating_add(1);
        inputs
            .iter()
            .map(size)
            .try_fold(1, i64::checked_mul)
            .filter(|&count| count <= most as i64)?;
        let key = inputs.iter().fold(self.builder.constant(0), |key, input| {
            let shifted = self.builder.with(Multiply, key, size(input));
            self.builder.binary(Add, shifted, *input)
        });
        let registers =
            inputs.iter().map(|input| input.least..=input.most).multi_cartesian_product().collect();
        Some(Cases { node, registers, key })
    }

    fn table(&mut self, node: &Node, are_operands: bool) -> Option<Ratio> {
        let Cases { node, registers, key } = self.cases(node, are_operands, MOST_ENTRIES)?;
        let values = Values {
            parameters: &self.compiled.parameters,
            registers: &[],
            store: &Store::default(),
        };
        let (quick, mut slow, mut entries) = (Quick::of(&node, values), 0, Vec::new());
        // Where a table of whole numbers has no entry, there is no need to search it again.
        let is_sparse = matches!(node.form, Form::Entry(_))
            && !node.has_fractions(&|name| name.register().is_none());
        for registers in &registers {
            entries.push(match quick.get(registers) {
                None if !is_sparse => {
                    slow = Some(slow + 1).filter(|&slow| slow <= MOST_SLOW_ENTRIES)?;
                    match (Values { registers, ..values }).evaluate(&node) {
                        Ok(value) => Some(parts(value.number()?)?),
                        Err(_) => None,
                    }
                }
                word => word.map(|word| (word, 1)),
            });
        }
        let scale = entries.iter().flatten().map(|&(_, bottom)| bottom).try_fold(1, checked_lcm)?;
        let tops = entries.iter().flatten().map(|&(top, bottom)| top.checked_mul(scale / bottom));
        let tops = tops.collect::<Option<Vec<_>>>()?;
        // An error is the number just below all entries.
        let (least, mut tops) = (tops.iter().copied().min().unwrap_or(0), tops.into_iter());
        let error = least.checked_sub(1)?;
        let top = self.builder.lookup(
            key,
            entries.iter().map(|entry| entry.and_then(|_| tops.next()).unwrap_or(error)).collect(),
        );
        Some(Ratio { top: self.at_least(top, least), bottom: self.builder.constant(scale) })
    }
}
