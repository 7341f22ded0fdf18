//! Runs a round's code.

mod ways;

use std::sync::Arc;

use dashu_base::BitTest;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::code::Step;
use super::compile::Compiled;
use super::program::Node;
use super::quick::Quick;
use super::rolls::Thrown;
use super::values::{Held, LEAST_WORD, Store, Values, in_position};
use crate::context::{Context, Reservation};
use crate::error::{Error, ErrorKind, Result};
use crate::expr::{Type, check_limit, marked, no_entry};
use crate::number::fraction::Fraction;
use crate::number::value::Value;
use crate::process::{Machine, Moves, Pause, Roller, Variable, round_too_long, totals_but};

/// The most steps for all ways through one round: about a second. One that needs more than words
/// counts as many.
const MAX_WORK: usize = 50_000_000;
const SLOW_STEP: usize = 50;
pub const MAX_REPEATS: i64 = 1_000_000;
const BAD_COUNT: &str = "the count must be a whole number from 0 to a million";
/// Beyond this the dice and the fractions that were met hardly recur, and are forgotten.
const MOST_KEPT_BYTES: usize = 50_000_000;

#[derive(Default)]
pub struct Runner {
    compiled: Arc<Compiled>,
    context: Context,
    /// The places of the running totals, and of those among them that are left at 0.
    totals: Vec<usize>,
    ignored: Vec<usize>,
    store: Store,
    dice: Vec<Thrown>,
    /// The place in `dice` for each step whose die never changes, and for any other step and its
    /// inputs.
    fixed_dice: Vec<Option<usize>>,
    other_dice: FxHashMap<Vec<i64>, usize>,
    key: Vec<i64>,
    /// For each step, the ways that wait there: their registers, probability and last roll.
    waiting: Vec<Vec<i64>>,
    busy_steps: Vec<usize>,
    spare: [Vec<i64>; 2],
    /// For an error's sake: where the round began, and each roll with its step and the roll before
    /// it.
    from: Vec<i64>,
    rolls: Vec<(i64, usize, usize)>,
    work: usize,
    reserved: Reservation,
}

enum Stop {
    Roll(usize),
    Over(Option<usize>),
}

impl Runner {
    pub fn new(compiled: Arc<Compiled>, ignored: Vec<usize>, context: Context) -> Self {
        let (steps, totals) = (compiled.code.steps.len(), totals_but(&compiled.variables, &[]));
        let (fixed_dice, waiting) = (vec![None; steps], vec![Vec::new(); steps]);
        Self { compiled, context, totals, ignored, fixed_dice, waiting, ..Self::default() }
    }

    fn begin(&mut self, position: Option<&[i64]>) {
        if self.store.bytes > self.context.cache_bytes(MOST_KEPT_BYTES) {
            (self.store, self.dice, self.other_dice) = Default::default();
            self.fixed_dice.fill(None);
        }
        if let Some(position) = position {
            self.from.clear();
            position.iter().for_each(|&number| self.from.push(number));
            self.rolls.clear();
        }
        self.work = 0;
    }

    /// Moves the running totals that fit no word from the game's store to this one.
    fn import_totals(&mut self, registers: &mut [i64]) {
        for &place in &self.totals {
            if registers[place] < LEAST_WORD {
                registers[place] = self.store.word(self.compiled.totals().value(registers[place]));
            }
        }
    }

    /// The reverse, for a position that outlasts the round.
    #[inline]
    fn export_totals(&self, registers: &mut [i64]) -> Result<()> {
        self.ignored.iter().for_each(|&place| registers[place] = 0);
        for &place in &self.totals {
            if registers[place] < LEAST_WORD {
                let mut totals = self.compiled.totals();
                registers[place] = totals.word(self.store.value(registers[place]));
                let limit = "the running totals are past the limit of about 4 million different \
                             fractions; round them, as with floor()";
                check_limit(totals.bytes <= 20 * MOST_KEPT_BYTES, limit)?;
            }
        }
        Ok(())
    }

    /// Sets to 0 the registers that no longer matter at a roll, so that more ways are equal.
    #[inline]
    fn forget_spent(&self, registers: &mut [i64], at: usize) {
        let spent = self.compiled.spent[at].iter().chain(&self.ignored);
        spent.for_each(|&register| registers[register] = 0);
    }

    fn values<'a>(&'a self, registers: &'a [i64]) -> Values<'a> {
        Values { parameters: &self.compiled.parameters, registers, store: &self.store }
    }

    /// Runs from a step to the next roll, or to the end of the round. `words` are the registers.
    #[inline]
    fn run(&mut self, compiled: &Compiled, words: &mut [i64], mut at: usize) -> Result<Stop> {
        while let Some(step) = compiled.code.steps.get(at) {
            let quick = &compiled.quick[at];
            (at, self.work) = (at + 1, self.work + 1);
            match step {
                Step::Set(to, node) => words[*to] = self.word(&quick[0], node, Some(*to), words)?,
                Step::Put(list, index, value) => {
                    let word = self.word(&quick[0], index, None, words)?;
                    if !(0..list.len() as i64).contains(&word) {
                        let shown = index.as_exact(Ok(self.store.value(word).into()))?;
                        return Err(no_entry(&shown, list.len()).at(index.span.clone()));
                    }
                    let to = list.start + word as usize;
                    words[to] = self.word(&quick[1], value, Some(to), words)?;
                }
                Step::Count(to, node) => match self.word(&quick[0], node, None, words)? {
                    count @ 0..=MAX_REPEATS => words[*to] = count,
                    _ => return Err(node.invalid(BAD_COUNT)),
                },
                Step::Unless(node, to) => {
                    let holds = self.word(&quick[0], node, None, words)?;
                    at = if holds == 0 { *to } else { at };
                }
                Step::Jump(_) if self.work > MAX_WORK => return Err(round_too_long()),
                Step::Jump(to) => at = *to,
                Step::Roll(..) => return Ok(Stop::Roll(at - 1)),
                Step::End(outcome) => return Ok(Stop::Over(Some(*outcome))),
            }
        }
        Ok(Stop::Over(None))
    }

    /// The value of a node, which may be meant for a register.
    #[inline(always)]
    fn word(
        &mut self,
        quick: &Quick,
        node: &Node,
        to: Option<usize>,
        words: &[i64],
    ) -> Result<i64> {
        let word = quick.get(words).filter(|&word| word >= LEAST_WORD);
        word.map_or_else(|| self.slowly(node, to, words), Ok)
    }

    #[cold]
    fn slowly(&mut self, node: &Node, to: Option<usize>, registers: &[i64]) -> Result<i64> {
        self.work += SLOW_STEP;
        self.context.check()?;
        let value = self.values(registers).evaluate(node)?;
        if let Some(variable) = to.and_then(|to| self.compiled.whole_variable(to)) {
            return in_position(value, node, &variable.name);
        }
        self.keep(0).map(|()| self.store.word(value))
    }

    /// Counts memory, of which one round may not take far more than is kept between rounds.
    fn keep(&mut self, bytes: usize) -> Result<()> {
        self.store.bytes += bytes;
        if self.store.bytes > 10 * MOST_KEPT_BYTES {
            return Err(round_too_long());
        }
        self.reserved.grow_to(self.store.bytes, &self.context)
    }

    /// The place in `dice` of what a step rolls.
    #[inline]
    fn die(&mut self, at: usize, registers: &[i64]) -> Result<usize> {
        if let Some(die) = self.fixed_dice[at] {
            return Ok(die);
        }
        self.key.clear();
        self.key.extend(self.compiled.inputs[at].iter().map(|&input| registers[input]));
        self.key.push(at as i64);
        if let Some(&die) = self.other_dice.get(&self.key) {
            return Ok(die);
        }
        self.context.check()?;
        let (node, values) = (roll_at(&self.compiled, at).1, self.values(registers));
        let thrown = self.context.building_dice(|| Thrown::of(node, values, &self.compiled))?;
        let faces = thrown.lottery.faces.len();
        let bits = thrown.lottery.sums.last().map_or(0, BitTest::bit_len);
        self.keep(300 + faces * (40 + bits / 8))?;
        self.work += SLOW_STEP;
        self.fixed_dice[at] = self.compiled.inputs[at].is_empty().then_some(self.dice.len());
        self.other_dice.insert(self.key.clone(), self.dice.len());
        self.dice.push(thrown);
        Ok(self.dice.len() - 1)
    }

    /// Shows the line of an error, the position, and the rolls that led to it.
    #[cold]
    fn in_play(&self, error: Error, last_roll: usize) -> Error {
        const MOST_SHOWN: usize = 20;
        if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut) {
            return error;
        }
        let variables = self.compiled.variables.iter().filter(|variable| !variable.is_total);
        let shown =
            |variable: &Variable| format!("{} = {}", variable.name, variable.in_words(&self.from));
        let position = variables.map(shown).join(", ");
        let from = if position.is_empty() { "in a round" } else { "in the round from " };
        let rolls = std::iter::successors(self.rolls.get(last_roll), |roll| self.rolls.get(roll.2));
        let shown = |(later, &(face, at, _))| match roll_at(&self.compiled, at).1.kind {
            _ if later == MOST_SHOWN => "...".into(),
            Type::Truth => (face != 0).to_string(),
            _ => i64::to_string(&face),
        };
        let rolls: Vec<_> = (0..=MOST_SHOWN).zip(rolls).map(shown).collect();
        let after = if rolls.is_empty() { "" } else { ", after rolling " };
        let rolls = rolls.iter().rev().join(", ");
        let place = format!("\n    {from}{position}{after}{rolls}");
        marked(&self.compiled.program.text, error).followed_by(place)
    }

    /// Adds to the registers of a point its step, and each fraction in full. It can then outlive
    /// the store.
    fn pack(&self, point: &mut Vec<i64>, at: usize) {
        let registers = point.len();
        self.forget_spent(point, at);
        point.push(at as i64);
        for register in 0..registers {
            if point[register] < LEAST_WORD {
                let number = self.store.value(std::mem::replace(&mut point[register], i64::MIN));
                point.extend(Value::from(number).in_words().bytes().chain(*b" ").map(i64::from));
            }
        }
    }

    fn unpack(&mut self, point: &mut Vec<i64>, registers: usize) -> usize {
        let text = String::from_iter(point.drain(registers + 1..).map(|byte| byte as u8 as char));
        let fractions = point.iter_mut().filter(|word| **word < LEAST_WORD);
        for (word, number) in fractions.zip(text.split(' ')) {
            let Fraction(number) = number.parse().expect("a fraction was packed");
            *word = self.store.word(Held::Number(number.into()));
        }
        point.pop().expect("a step was packed") as usize
    }
}

fn roll_at(compiled: &Compiled, at: usize) -> (usize, &Node) {
    let Step::Roll(to, node) = &compiled.code.steps[at] else { unreachable!("ways stop at rolls") };
    (*to, node)
}

impl Machine for Runner {
    fn moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()> {
        self.list_moves(from, moves)
    }

    fn play(&mut self, point: &mut Vec<i64>, roll: Roller) -> Result<Pause> {
        let (compiled, registers) = (self.compiled.clone(), self.compiled.code.registers);
        let is_position = point.len() == compiled.width;
        self.begin(is_position.then_some(point));
        let mut at = if is_position { 0 } else { self.unpack(point, registers) };
        if is_position {
            self.import_totals(point);
        }
        point.resize(registers, 0);
        loop {
            let last_roll = self.rolls.len().wrapping_sub(1);
            let stop = self.run(&compiled, point, at);
            at = match stop.map_err(|error| self.in_play(error, last_roll))? {
                Stop::Roll(at) => at,
                Stop::Over(outcome) => {
                    self.export_totals(point)?;
                    point.truncate(compiled.width);
                    return Ok(outcome.map_or(Pause::RoundOver, Pause::Ended));
                }
            };
            let die = self.die(at, point).map_err(|error| self.in_play(error, last_roll))?;
            let Some(side) = roll(&self.dice[die].lottery) else {
                self.pack(point, at);
                return Ok(Pause::BeforeRoll);
            };
            let face = self.dice[die].lottery.faces[side];
            if self.rolls.len() == 1 << 16 {
                self.rolls.clear();
            }
            self.rolls.push((face, at, self.rolls.len().wrapping_sub(1)));
            (point[roll_at(&compiled, at).0], at) = (face, at + 1);
        }
    }
}
