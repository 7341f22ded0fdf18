//! Rolls as vector instructions. Each gives the face that the general machine's die would give for
//! the same uniform number.

use super::Vectorizer;
use super::builder::Operand;
use super::expression::Cases;
use super::ratio::Ratio;
use crate::expr::Weighting::Relative;
use crate::expr::{Dice, Faces, Form, Range};
use crate::model::MAX_CHIPS;
use crate::process::Lottery;
use crate::process::vector::Die;
use crate::process::vector::Operation::*;
use crate::rules::program::{Name, Node};
use crate::rules::rolls::Thrown;
use crate::rules::values::Values;

/// The most dice that one roll may come to, and their faces together.
const MOST_DICE: i64 = 1 << 10;
const MOST_FACES: usize = 1 << 20;
/// The most faces whose weights change in play. Each takes some instructions.
const MOST_WEIGHTS: usize = 2000;

impl Vectorizer<'_> {
    pub fn roll(&mut self, node: &Node) -> Option<Operand> {
        self.next_number();
        match &node.form {
            _ if node.is_constant() => self.listed(node),
            Form::Toss(p) => {
                let p = self.value(p)?;
                let q = self.builder.combine(Subtract, 1.into(), p);
                Some(self.weighted(vec![(0, q), (1, p)]))
            }
            Form::OfList(_, deck) => {
                let count = |count| self.value(count).map(|count| self.whole(count).into());
                let counts = deck.children().into_iter().map(count).collect::<Option<Vec<_>>>()?;
                Some(self.weighted((0..).zip(counts).collect()))
            }
            Form::Roll(dice) => match (&**dice, dice.listed()) {
                (Dice::Faces(_, Relative), faces) if dice.faces().all(Node::is_constant) => {
                    self.with_weights(faces)
                }
                (_, [Faces { range: Range { first, last, step: None, .. }, weight: None }]) => {
                    self.between(first, last.as_ref().unwrap_or(first))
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
            let is_due = self.builder.binary(Equal, left, halves);
            let mask = self.builder.binary(Multiply, self.mask, is_due);
            if mask.constant() != Some(0) {
                self.builder.effect(operation, mask);
            }
        }
        let was_last = self.builder.binary(Equal, left, 1);
        self.values[register].top = self.builder.not(was_last);
    }

    fn below(&mut self, total: Operand) -> Operand {
        match self.at_least(total, 1) {
            Operand { most: 1, .. } => 0.into(),
            total => self.builder.fresh(Below, &[self.mask, total], [0, total.most - 1]),
        }
    }

    fn between(&mut self, first: &Node, last: &Node) -> Option<Operand> {
        let [first, last] = [self.value(first)?, self.value(last)?].map(|end| self.whole(end));
        let has_many_faces = last.most.checked_sub(first.least)? >= MOST_FACES as i64 / 2;
        if has_many_faces || last.most.max(-first.least) > MAX_CHIPS as i64 {
            return None;
        }
        let distance = self.builder.binary(Subtract, last, first);
        let faces = self.builder.binary(Add, distance, 1);
        let side = self.below(faces);
        Some(self.builder.binary(Add, first, side))
    }

    fn with_weights(&mut self, faces: &[Faces<Name>]) -> Option<Operand> {
        let mut sides = Vec::new();
        for faces in faces {
            let weight = faces.weight.as_ref().map_or(Some(1.into()), |node| self.value(node))?;
            let steps = faces.steps(&mut self.compiled.constants().lookup()).ok()?;
            sides.extend(steps.take(MOST_WEIGHTS + 1).map(|face| (face, weight)));
        }
        sides.sort_by_key(|&(face, _)| face);
        let are_small = sides.iter().all(|(face, _)| face.unsigned_abs() <= MAX_CHIPS);
        (are_small && sides.len() <= MOST_WEIGHTS).then(|| self.weighted(sides))
    }

    /// The faces are in rising order.
    fn weighted(&mut self, sides: Vec<(i64, Ratio)>) -> Operand {
        let (mut total, mut sums) = (Ratio::from(0), Vec::new());
        for (face, weight) in sides {
            let top = self.at_least(weight.top, 0);
            total = self.builder.combine(Add, total, Ratio { top, ..weight });
            sums.push((face.into(), total));
        }
        let place = Ratio { top: self.below(total.top), ..total };
        let last = sums.pop().map_or(place.top, |(face, _)| face);
        sums.into_iter().rfold(last, |later, (face, sum)| {
            let is_before = self.builder.combine(Less, place, sum).top;
            self.builder.select(is_before, face, later)
        })
    }

    /// Builds the die for each case of what it depends on.
    fn listed(&mut self, node: &Node) -> Option<Operand> {
        let Cases { node, registers, key } = self.cases(node, true, MOST_DICE)?;
        let (mut dice, mut faces, mut are_invalid) = (Vec::new(), Vec::new(), Vec::new());
        for registers in &registers {
            let values = Values { registers, ..self.compiled.constants() };
            let die = Thrown::of(&node, values, self.compiled).map(|thrown| thrown.lottery);
            are_invalid.push(die.is_err().into());
            let lottery = die.unwrap_or_else(|_| Lottery::new(vec![0], &[1u8.into()]));
            let before = faces.len();
            faces.extend(&lottery.faces);
            if lottery.sums.is_empty() || faces.len() > MOST_FACES {
                return None;
            }
            dice.push(Die { cuts: lottery.cuts(16), lottery, before });
        }
        let (fails, sides) = (self.builder.lookup(key, are_invalid), faces.len() as i64);
        self.stop(fails);
        let side = match &dice[..] {
            [fair] if *fair.lottery.total() == faces.len().into() => self.below(sides.into()),
            _ => {
                let roll = Roll(self.builder.code.dice.len());
                let die = self.builder.binary(Subtract, key, key.least);
                self.builder.code.dice.push(dice);
                self.builder.fresh(roll, &[self.mask, die], [0, sides - 1])
            }
        };
        Some(self.builder.lookup(side, faces))
    }
}
