//! Turns a round's code into vector code, by running it on symbols.
//!
//! Both sides of an `if` run, each under its mask, and then each lane takes what its side set. A game that
//! has ended or failed runs on with the others, and only its fate is kept. Where this gives up, the
//! general machine plays the same games.

mod builder;
mod expression;
mod ratio;
mod roll;

use std::ops::Range;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use self::builder::{Builder, Operand};
use self::ratio::Ratio;
use super::code::Step;
use super::compile::Compiled;
use super::machine::MAX_REPEATS;
use super::program::Node;
use crate::number::arithmetic::checked_lcm;
use crate::process::totals_but;
use crate::process::vector::Operation::*;
use crate::process::vector::{Assumption, FIRST_OUTCOME, GOES_ON, VectorCode};

/// Past these, most of the work would be on games that are masked out.
const MOST_INSTRUCTIONS: usize = 20_000;
const MOST_NESTING: usize = 150;

struct Vectorizer<'a> {
    compiled: &'a Compiled,
    assumed: &'a mut [Assumption],
    live: &'a [FixedBitSet],
    ignored: &'a [usize],
    builder: Builder,
    /// The value of each register, then the fate, and then the halves that are left of the random word.
    values: Vec<Ratio>,
    mask: Operand,
    /// Each place in focus, with the row for its last value.
    lasts: Vec<(usize, Operand)>,
    nesting: usize,
}

/// The code, for these assumptions or for finer denominators.
pub fn code(
    compiled: &Compiled,
    places: &[usize],
    assumed: &mut Vec<Assumption>,
) -> Option<VectorCode> {
    if assumed.is_empty() {
        let fate = compiled.code.registers;
        assumed.resize(fate + 2, Assumption::SMALL);
        assumed[fate].widen(FIRST_OUTCOME + compiled.program.outcomes.len() as i64);
    }
    let live = compiled.code.live_registers(compiled.width);
    let ignored = totals_but(&compiled.variables, places);
    loop {
        let (before, mut builder) = (assumed.clone(), Builder::default());
        // The rows that the simulator reads come first.
        let rows = (0..=compiled.width + places.len()).map(|_| builder.lasting()).collect_vec();
        let vectorizer = Vectorizer {
            compiled,
            assumed,
            live: &live,
            ignored: &ignored,
            values: Vec::new(),
            mask: 1.into(),
            builder,
            lasts: places.iter().copied().zip(rows.into_iter().skip(compiled.width + 1)).collect(),
            nesting: 0,
        };
        let code = vectorizer.round()?;
        if before == *assumed {
            return Some(code);
        }
    }
}

impl Vectorizer<'_> {
    fn round(mut self) -> Option<VectorCode> {
        let Compiled { code, width, start, .. } = self.compiled;
        let (mut starts, mut resets) = (Vec::new(), Vec::new());
        self.values = vec![0.into(); code.registers + 2];
        self.values[code.registers + 1] = 2.into();
        for place in (0..*width).filter(|place| !self.ignored.contains(place)) {
            let first = Ratio::of(self.compiled.totals().value(start[place]).number()?)?;
            let (first, group) = (self.scaled(place, first)?, self.group(place));
            self.assumed[group].widen(first.least);
            self.values[place] = self.held(place, place);
            starts.push((place, first));
        }
        self.builder.effect(NextWord, self.mask);
        self.block(0..code.steps.len())?;

        let fate = self.fate();
        for &(place, first) in &starts {
            resets.push((place, [fate, first, self.scaled(place, self.values[place])?]));
        }
        self.builder.assign([&resets[..], &[(*width, [fate; 3])]].concat());
        for (place, [.., value]) in resets {
            self.guard(place, Operand { row: place, ..value });
        }
        let scale = |&(place, _): &_| self.assumed[self.group(place)].scale;
        self.builder.code.scales = self.lasts.iter().map(scale).collect();
        let mut code = Some(self.builder).filter(|builder| !builder.has_overflow)?.finish();
        starts.into_iter().for_each(|(place, first)| code.rows[place] = first.least);
        Some(code)
    }

    fn block(&mut self, Range { start: mut at, end }: Range<usize>) -> Option<()> {
        let steps = &self.compiled.code.steps;
        while at < end {
            let (here, instructions) = (at, self.builder.code.instructions.len());
            at = Some(at + 1).filter(|_| instructions < MOST_INSTRUCTIONS)?;
            match &steps[here] {
                Step::Set(to, node) => self.value(node).map(|value| self.set(*to, value))?,
                Step::Count(to, node) => self.values[*to] = self.index(node, MAX_REPEATS)?.into(),
                Step::Roll(to, node) => self.values[*to] = self.roll(node)?.into(),
                Step::Put(list, index, value) => {
                    let index = self.index(index, list.len() as i64 - 1)?;
                    let value = self.value(value)?;
                    for (k, register) in (0..).zip(list.clone()) {
                        let is_here = self.builder.binary(Equal, index, k);
                        let entry = self.builder.either(is_here, value, self.values[register]);
                        self.set(register, entry);
                    }
                }
                Step::Unless(condition, to) => {
                    let mut to = end.min(*to);
                    match steps[to - 1] {
                        Step::Jump(back) if back == here => self.repeat(condition, at..to - 1)?,
                        Step::Jump(after) if after >= to => {
                            self.branch(condition, [at..to - 1, to..after.min(end)])?;
                            to = after;
                        }
                        _ => self.branch(condition, [at..to, to..to])?,
                    }
                    at = to;
                }
                Step::Jump(_) => {}
                Step::End(outcome) => self.end(*outcome)?,
            }
        }
        Some(())
    }

    fn set(&mut self, register: usize, value: Ratio) {
        if self.compiled.whole_variable(register).is_some() {
            self.values[register] = self.whole(value).into();
        } else if !self.ignored.contains(&register) {
            self.values[register] = value;
        }
    }

    fn fate(&self) -> Operand {
        self.values[self.compiled.code.registers].top
    }

    /// Gives this fate to the games that have none yet. A condition that holds is a failure.
    fn stop(&mut self, fate: Operand) {
        if fate.constant() != Some(GOES_ON) {
            self.choose_fate(self.fate(), self.fate(), fate);
        }
    }

    /// Gives the games under a mask the first fate, and the others the second.
    fn choose_fate(&mut self, mask: Operand, x: Operand, y: Operand) {
        self.values[self.compiled.code.registers].top = self.builder.select(mask, x, y);
    }

    /// The games under the mask that have no fate yet.
    fn playing(&mut self) -> Operand {
        let goes_on = self.builder.binary(Equal, self.fate(), GOES_ON);
        self.builder.binary(Multiply, self.mask, goes_on)
    }

    fn end(&mut self, outcome: usize) -> Option<()> {
        for (place, last) in self.lasts.clone() {
            let (value, playing) = (self.scaled(place, self.values[place])?, self.playing());
            self.builder.assign(vec![(last.row, [playing, value, last])]);
        }
        self.stop((FIRST_OUTCOME + outcome as i64).into());
        Some(())
    }

    fn branch(&mut self, condition: &Node, [chosen, otherwise]: [Range<usize>; 2]) -> Option<()> {
        let holds = self.value(condition)?.top;
        let fails = self.builder.not(holds);
        let (before, outer) = (self.values.clone(), self.mask);
        self.nesting = Some(self.nesting + 1).filter(|&nesting| nesting <= MOST_NESTING)?;
        let mut side = |holds: Operand, steps| {
            self.mask = self.builder.binary(Multiply, outer, holds);
            let label = self.builder.label();
            self.builder.effect(Skip(label.0), self.mask);
            self.block(if holds.constant() == Some(0) { 0..0 } else { steps })?;
            self.builder.land(label);
            Some(std::mem::replace(&mut self.values, before.clone()))
        };
        let sides = side(holds, chosen)?.into_iter().zip(side(fails, otherwise)?);
        self.values = sides.map(|(x, y)| self.builder.either(holds, x, y)).collect();
        (self.mask, self.nesting) = (outer, self.nesting - 1);
        Some(())
    }

    /// The registers that one turn leaves to the next get lasting rows.
    fn repeat(&mut self, condition: &Node, body: Range<usize>) -> Option<()> {
        let (code, outer) = (&self.compiled.code, self.mask);
        let changed = code.steps[body.clone()].iter().flat_map(Step::outputs).sorted().dedup();
        let live = &self.live[body.start - 1];
        let kept = changed.filter(|&register| live[register] && !self.ignored.contains(&register));
        let kept = kept.chain(code.registers..code.registers + 2);
        let rows = kept.map(|register| (register, self.builder.lasting())).collect_vec();
        self.carry(&rows)?;

        let (head, exit) = (self.builder.label(), self.builder.label());
        let before = self.values.clone();
        self.builder.land(head);
        let (holds, playing) = (self.value(condition)?.top, self.playing());
        self.mask = self.builder.binary(Multiply, playing, holds);
        self.builder.effect(Skip(exit.0), self.mask);
        self.block(body)?;
        self.carry(&rows)?;
        self.builder.effect(Jump(head.0), 1);
        self.builder.land(exit);
        (self.values, self.mask) = (before, outer);
        Some(())
    }

    /// Puts registers in their lasting rows, under the mask.
    fn carry(&mut self, rows: &[(usize, Operand)]) -> Option<()> {
        let (playing, mut all) = (self.playing(), Vec::new());
        for &(register, row) in rows {
            let value = self.scaled(register, self.values[register])?;
            let tested = self.builder.select(playing, value, 0.into());
            self.guard(register, tested);
            self.values[register] = self.held(register, row.row);
            all.push((row.row, [self.mask, value, row]));
        }
        self.builder.assign(all);
        Some(())
    }

    /// The place of a register's assumption. The entries of a list in the position share one.
    fn group(&self, register: usize) -> usize {
        self.compiled.variable_at(register).map_or(register, |variable| variable.places.start)
    }

    /// What a register is assumed to be in a lasting row.
    fn held(&mut self, register: usize, row: usize) -> Ratio {
        let Assumption { least, most, scale } = self.assumed[self.group(register)];
        self.builder.code.extent = self.builder.code.extent.max(most).max(-least);
        Ratio { top: Operand { row, least, most }, bottom: scale.into() }
    }

    /// The numerator over the register's assumed denominator, which is made finer if it must be.
    fn scaled(&mut self, register: usize, Ratio { top, bottom }: Ratio) -> Option<Operand> {
        let (bottom, group) = (bottom.constant()?, self.group(register));
        let scale = &mut self.assumed[group].scale;
        *scale = checked_lcm(*scale, bottom)?;
        Some(self.builder.binary(Multiply, top, *scale / bottom))
    }

    fn guard(&mut self, register: usize, value: Operand) {
        let group = self.group(register);
        if value.least < self.assumed[group].least || value.most > self.assumed[group].most {
            self.builder.effect(Guard(group), value);
        }
    }
}
