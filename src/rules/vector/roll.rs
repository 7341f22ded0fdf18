//! Rolls as vector instructions. Each gives the face that the general machine's die would give for
//! the same uniform number.

use super::Vectorizer;
use super::builder::Operand;
use super::expression::{Cases, Ratio, is_constant};
use crate::expr::{Dice, Faces, Form, Weighting};
use crate::model::MAX_CHIPS;
use crate::process::Lottery;
use crate::process::vector::Operation::*;
use crate::rules::program::{Name, Node};
use crate::rules::rolls::Thrown;
use crate::rules::values::{Store, Values};

/// The most dice that one roll may come to, and their faces together.
const MOST_DICE: usize = 1 << 10;
const MOST_FACES: usize = 1 << 20;
/// The most faces whose weights change in play. Each takes some instructions.
const MOST_WEIGHTS: usize = 2000;

impl Vectorizer<'_> {
    pub fn roll(&mut self, node: &Node) -> Option<Operand> {
        self.next_number();
        match &node.form {
            _ if is_constant(node) => self.listed(node),
            Form::Toss(p) => {
                let (p, one) = (self.value(p)?, self.whole_number(1));
                let q = self.combine(Subtract, one, p);
                Some(self.weighted(vec![(0, q), (1, p)]))
            }
            Form::OfList(_, deck) => {
                let count = |count| {
                    self.value(count).map(|count| self.whole(count)).map(|count| self.ratio(count))
                };
                let counts = deck.children().into_iter().map(count).collect::<Option<Vec<_>>>()?;
                Some(self.weighted((0..).zip(counts).collect()))
            }
            Form::Roll(dice) => match &**dice {
                Dice::Faces(faces, Weighting::Relative) if dice.faces().all(is_constant) => {
                    self.with_weights(faces)
                }
                Dice::Faces(faces, _)
                    if faces.len() == 1
                        && faces[0].weight.is_none()
                        && faces[0].range.step.is_none() =>
                {
                    let range = &faces[0].range;
                    self.between(&range.first, range.last.as_ref().unwrap_or(&range.first))
                }
                _ => self.listed(node),
            },
            _ => None,
        }
    }

    /// A word serves two rolls.
    fn next_number(&mut self) {
        let register = self.compiled.code.registers + 1;
        let left = self.values[register].top;
        for (operation, halves) in [(NextWord, 0), (NextHalf, 1)] {
            let is_due = self.builder.with(Equal, left, halves);
            let mask = self.builder.binary(Multiply, self.mask, is_due);
            if mask.constant() != Some(0) {
                self.builder.effect(operation, mask);
            }
        }
        let was_last = self.builder.with(Equal, left, 1);
        self.values[register].top = self.builder.with(Equal, was_last, 0);
    }

    fn below(&mut self, total: Operand) -> Operand {
        match self.at_least(total, 1) {
            Operand { most: 1, .. } => self.builder.constant(0),
            total => self.builder.fresh(Below, &[self.mask, total], 0, total.most - 1),
        }
    }

    fn between(&mut self, first: &Node, last: &Node) -> Option<Operand> {
        let [first, last] = [self.value(first)?, self.value(last)?].map(|end| self.whole(end));
        if last.most.checked_sub(first.least)? >= MOST_FACES as i64 / 2
            || last.most.max(-first.least) > MAX_CHIPS as i64
        {
            return None;
        }
        let distance = self.builder.binary(Subtract, last, first);
        let faces = self.builder.with(Add, distance, 1);
        let side = self.below(faces);
        Some(self.builder.binary(Add, first, side))
    }

    fn with_weights(&mut self, faces: &[Faces<Name>]) -> Option<Operand> {
        let values = Values {
            parameters: &self.compiled.parameters,
            registers: &[],
            store: &Store::default(),
        };
        let (mut sides, one) = (Vec::new(), self.whole_number(1));
        for faces in faces {
            let weight = faces.weight.as_ref().map_or(Some(one), |weight| self.value(weight))?;
            let steps = faces.steps(&mut |name, _| values.lookup(name)).ok()?;
            sides.extend(steps.take(MOST_WEIGHTS + 1).map(|face| (face, weight)));
        }
        sides.sort_by_key(|&(face, _)| face);
        let is_valid = sides.len() <= MOST_WEIGHTS
            && sides.iter().all(|side| side.0.unsigned_abs() <= MAX_CHIPS);
        is_valid.then(|| self.weighted(sides))
    }

    /// The faces are in rising order.
    fn weighted(&mut self, sides: Vec<(i64, Ratio)>) -> Operand {
        let (mut total, mut sums) = (self.whole_number(0), Vec::new());
        for (face, weight) in sides {
            let top = self.at_least(weight.top, 0);
            total = self.combine(Add, total, Ratio { top, ..weight });
            sums.push((self.builder.constant(face), total));
        }
        let place = Ratio { top: self.below(total.top), ..total };
        let last = sums.pop().map_or(place.top, |(face, _)| face);
        sums.into_iter().rfold(last, |later, (face, sum)| {
            let is_before = self.combine(Less, place, sum).top;
            self.builder.select(is_before, face, later)
        })
    }

    /// Builds the die for each case of what it depends on.
    fn listed(&mut self, node: &Node) -> Option<Operand> {
        let Cases { node, registers, key } = self.cases(node, true, MOST_DICE)?;
        let (compiled, store) = (self.compiled, &Store::default());
        let (mut dice, mut faces, mut are_invalid) = (Vec::new(), Vec::new(), Vec::new());
        for registers in &registers {
            let thrown = Thrown::of(
                &node,
                Values { parameters: &compiled.parameters, registers, store },
                compiled,
            );
            are_invalid.push(thrown.is_err().into());
            let die = thrown
                .map_or_else(|_| Lottery::new(vec![0], &[1u8.into()]), |thrown| thrown.lottery);
            faces.extend(&die.faces);
            dice.push(Some(die).filter(|die| !die.sums.is_empty() && faces.len() <= MOST_FACES)?);
        }
        let fails = self.builder.lookup(key, are_invalid);
        self.stop(fails);
        let sides = self.builder.constant(faces.len() as i64);
        let side = match &dice[..] {
            [fair] if fair.sums.last() == Some(&faces.len().into()) => self.below(sides),
            _ => {
                let die = self.builder.with(Subtract, key, key.least);
                self.builder.code.dice.push(dice);
                self.builder.fresh(
                    Roll(self.builder.code.dice.len() - 1),
                    &[self.mask, die],
                    0,
                    sides.most - 1,
                )
            }
        };
        Some(self.builder.lookup(side, faces))
    }
}
