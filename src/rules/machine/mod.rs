//! Runs a round's code.

mod ways;

use std::sync::Arc;

use dashu_base::BitTest;
use rustc_hash::FxHashMap;

use super::code::Step;
use super::compile::Compiled;
use super::program::Node;
use super::quick::Quick;
use super::rolls::Thrown;
use super::values::{Held, LEAST_WORD, Store, Values, in_position};
use crate::context::{Context, Reservation};
use crate::error::{Error, ErrorKind, Result};
use crate::expr::{Type, marked, no_entry};
use crate::number::exact::Number;
use crate::number::fraction::Fraction;
use crate::number::value::Value;
use crate::process::{Lottery, Machine, Moves, Pause, Variable, round_too_long, totals_but};

/// The most steps for all ways through one round: about a second. One that needs more than words
/// counts as many.
const MAX_WORK: usize = 50_000_000;
const SLOW_STEP: usize = 50;
pub const MAX_REPEATS: i64 = 1_000_000;
/// Beyond this the dice and the fractions that were met hardly recur, and are forgotten.
const MOST_KEPT_BYTES: usize = 50_000_000;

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
        let steps = compiled.code.steps.len();
        Self {
            totals: totals_but(&compiled.variables, &[]),
            ignored,
            compiled,
            context,
            store: Store::default(),
            dice: Vec::new(),
            fixed_dice: vec![None; steps],
            other_dice: FxHashMap::default(),
            key: Vec::new(),
            waiting: vec![Vec::new(); steps],
            busy_steps: Vec::new(),
            spare: Default::default(),
            from: Vec::new(),
            rolls: Vec::new(),
            work: 0,
            reserved: Reservation::default(),
        }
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
                if totals.bytes > 20 * MOST_KEPT_BYTES {
                    return Err(Error::too_large(
                        "the running totals are past the limit of about 4 million different \
                         fractions; round them, as with floor()",
                    ));
                }
            }
        }
        Ok(())
    }

    /// Sets to 0 the registers that no longer matter at a roll, so that more ways are equal.
    #[inline]
    fn forget_spent(&self, registers: &mut [i64], at: usize) {
        self.compiled.spent[at]
            .iter()
            .chain(&self.ignored)
            .for_each(|&register| registers[register] = 0);
    }

    fn values<'a>(&'a self, registers: &'a [i64]) -> Values<'a> {
        Values { parameters: &self.compiled.parameters, registers, store: &self.store }
    }

    /// Runs from a step to the next roll, or to the end of the round.
    #[inline]
    fn run(&mut self, compiled: &Compiled, registers: &mut [i64], mut at: usize) -> Result<Stop> {
        loop {
            let Some(step) = compiled.code.steps.get(at) else { return Ok(Stop::Over(None)) };
            let quick = &compiled.quick[at];
            (at, self.work) = (at + 1, self.work + 1);
            match step {
                Step::Set(to, node) => {
                    registers[*to] = self.word(&quick[0], node, Some(*to), registers)?;
                }
                Step::Put(list, index, value) => {
                    let word = self.word(&quick[0], index, None, registers)?;
                    let Some(to) =
                        usize::try_from(word).ok().and_then(|word| list.clone().nth(word))
                    else {
                        let shown =
                            self.store.value(word).number().cloned().unwrap_or(Number::Small(-1));
                        return Err(no_entry(&shown, list.len()).at(index.span.clone()));
                    };
                    registers[to] = self.word(&quick[1], value, Some(to), registers)?;
                }
                Step::Count(to, node) => match self.word(&quick[0], node, None, registers)? {
                    count @ 0..=MAX_REPEATS => registers[*to] = count,
                    _ => {
                        let fault = "the count must be a whole number from 0 to a million";
                        return Err(Error::invalid(fault).at(node.span.clone()));
                    }
                },
                Step::Unless(node, to) => {
                    let holds = self.word(&quick[0], node, None, registers)?;
                    at = if holds == 0 { *to } else { at };
                }
                Step::Jump(_) if self.work > MAX_WORK => return Err(round_too_long()),
                Step::Jump(to) => at = *to,
                Step::Roll(..) => return Ok(Stop::Roll(at - 1)),
                Step::End(outcome) => return Ok(Stop::Over(Some(*outcome))),
            }
        }
    }

    /// The value of a node, which may be meant for a register.
    #[inline(always)]
    fn word(
        &mut self,
        quick: &Quick,
        node: &Node,
        to: Option<usize>,
        registers: &[i64],
    ) -> Result<i64> {
        quick
            .get(registers)
            .filter(|&word| word >= LEAST_WORD)
            .map_or_else(|| self.slowly(node, to, registers), Ok)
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
    fn die(&mut self, compiled: &Compiled, at: usize, registers: &[i64]) -> Result<usize> {
        if let Some(die) = self.fixed_dice[at] {
            return Ok(die);
        }
        self.key.clear();
        self.key
            .extend(compiled.inputs[at].iter().map(|&input| registers[input]).chain([at as i64]));
        if let Some(&die) = self.other_dice.get(&self.key) {
            return Ok(die);
        }
        self.context.check()?;
        let (node, values) = (roll_at(compiled, at).1, self.values(registers));
        let thrown = self.context.building_dice(|| Thrown::of(node, values, compiled))?;
        let faces = thrown.lottery.faces.len();
        let bits = thrown.lottery.sums.last().map_or(0, BitTest::bit_len);
        self.keep(300 + faces * (40 + bits / 8))?;
        self.work += SLOW_STEP;
        self.fixed_dice[at] = compiled.inputs[at].is_empty().then_some(self.dice.len());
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
        let program = &self.compiled.program;
        let shown = |variable: &Variable| {
            let value =
                variable.value(|place| Ok(Value::Small(self.from[place]))).unwrap_or(Value::Null);
            format!("{} = {}", variable.name, value.in_words())
        };
        let position: Vec<_> = self
            .compiled
            .variables
            .iter()
            .filter(|variable| !variable.is_total)
            .map(shown)
            .collect();
        let rolls = std::iter::successors(self.rolls.get(last_roll), |roll| self.rolls.get(roll.2));
        let shown = |&(face, at, _): &(i64, usize, usize)| match roll_at(&self.compiled, at).1.kind
        {
            Type::Truth => (face != 0).to_string(),
            _ => face.to_string(),
        };
        let mut rolls: Vec<_> = rolls.map(shown).take(MOST_SHOWN + 1).collect();
        rolls.iter_mut().skip(MOST_SHOWN).for_each(|earlier| *earlier = "...".into());
        rolls.reverse();
        let from = match position.is_empty() {
            true => "in a round".into(),
            false => format!("in the round from {}", position.join(", ")),
        };
        let after =
            if rolls.is_empty() { "" } else { ", after rolling " }.to_owned() + &rolls.join(", ");
        marked(&program.text, error).followed_by(format_args!("\n    {from}{after}"))
    }

    /// Adds to the registers of a point its step, and each fraction in full. It can then outlive
    /// the store.
    fn pack(&self, point: &mut Vec<i64>, at: usize) {
        let registers = point.len();
        self.forget_spent(point, at);
        point.push(at as i64);
        for register in 0..registers {
            if let (..LEAST_WORD, Held::Number(number)) =
                (point[register], self.store.value(point[register]))
            {
                point[register] = i64::MIN;
                point.extend(format!("{number} ").bytes().map(i64::from));
            }
        }
    }

    fn unpack(&mut self, point: &mut Vec<i64>, registers: usize) -> usize {
        let text: String =
            point.drain(registers + 1..).map(|byte| char::from(byte as u8)).collect();
        for (word, number) in
            point.iter_mut().filter(|word| **word < LEAST_WORD).zip(text.split(' '))
        {
            let Fraction(number) = number.parse().expect("a fraction was packed");
            *word = self.store.word(Held::Number(Number::from(number)));
        }
        point.pop().expect("a step was packed") as usize
    }
}

fn roll_at(compiled: &Compiled, at: usize) -> (usize, &Node) {
    let Step::Roll(to, node) = &compiled.code.steps[at] else {
        unreachable!("only a roll stops a way")
    };
    (*to, node)
}

impl Machine for Runner {
    fn moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()> {
        self.list_moves(from, moves)
    }

    fn play(
        &mut self,
        point: &mut Vec<i64>,
        roll: &mut dyn FnMut(&Lottery) -> Option<usize>,
    ) -> Result<Pause> {
        let (compiled, registers) = (self.compiled.clone(), self.compiled.code.registers);
        let is_position = point.len() == compiled.width;
        self.begin(is_position.then_some(point));
        let mut at = if is_position {
            self.import_totals(point);
            0
        } else {
            self.unpack(point, registers)
        };
        point.resize(registers, 0);
        loop {
            let last_roll = self.rolls.len().wrapping_sub(1);
            at = match self
                .run(&compiled, point, at)
                .map_err(|error| self.in_play(error, last_roll))?
            {
                Stop::Roll(at) => at,
                Stop::Over(outcome) => {
                    self.export_totals(point)?;
                    point.truncate(compiled.width);
                    return Ok(outcome.map_or(Pause::RoundOver, Pause::Ended));
                }
            };
            let die =
                self.die(&compiled, at, point).map_err(|error| self.in_play(error, last_roll))?;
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
