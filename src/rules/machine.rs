//! Runs a round's code.
//!
//! For the solver, all ways through a round go together. Each waits at its next roll, where equal
//! ones are merged, so `repeat 100` costs thousands of steps and not 2^100.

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
use crate::process::{Lottery, Machine, Moves, Pause, ProbabilityId, Variable, round_too_long};

/// The most steps for all ways through one round: about a second. One that needs more than words
/// counts as many.
const MAX_WORK: usize = 50_000_000;
const SLOW_STEP: usize = 50;
pub const MAX_REPEATS: i64 = 1_000_000;
/// Fewer ways than this are not worth merging.
const FEW_WAYS: usize = 8;
/// Beyond this the dice and the fractions that were met hardly recur, and are forgotten.
const MOST_KEPT_BYTES: usize = 50_000_000;
/// What a move takes beside its position, here and in the search that asked for it.
const BYTES_A_MOVE: usize = 250;
const NO_ROLL: usize = usize::MAX;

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
        let totals = compiled.variables.iter().filter(|variable| variable.is_total);
        Self {
            totals: totals.flat_map(|total| total.places.clone()).collect(),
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

    /// Runs one way on, and lists its move or lets it wait at its next roll.
    #[inline]
    fn follow(
        &mut self,
        compiled: &Compiled,
        registers: &mut [i64],
        at: usize,
        probability: ProbabilityId,
        last_roll: usize,
        moves: &mut Moves,
    ) -> Result<()> {
        match self.run(compiled, registers, at).map_err(|error| self.in_play(error, last_roll))? {
            Stop::Over(outcome) => {
                self.export_totals(registers)?;
                moves.push(probability, outcome, &registers[..compiled.width]);
                moves.positions.resize(moves.list.len() * compiled.start.len(), 0);
            }
            Stop::Roll(at) => {
                self.forget_spent(registers, at);
                if let Some(Some(live)) = compiled.cuts.get(at).filter(|_| last_roll != NO_ROLL)
                    && live.iter().all(|&register| registers[register] >= LEAST_WORD)
                {
                    moves.push(probability, None, &[]);
                    moves.positions.extend(live.iter().map(|&register| registers[register]));
                    moves.positions.resize(moves.list.len() * compiled.start.len() - 1, 0);
                    moves.positions.push(at as i64 + 1);
                    return Ok(());
                }

                self.busy_steps.extend(self.waiting[at].is_empty().then_some(at));
                self.waiting[at].extend(
                    registers.iter().copied().chain([probability.into(), last_roll as i64]),
                );
            }
        }
        Ok(())
    }

    /// Lets each of the ways that wait at a step roll each face.
    fn branch(
        &mut self,
        compiled: &Compiled,
        at: usize,
        ways: &[i64],
        registers: &mut [i64],
        moves: &mut Moves,
    ) -> Result<()> {
        let (to, _) = roll_at(compiled, at);
        for way in ways.chunks_exact(registers.len() + 2) {
            let probability = way[registers.len()] as ProbabilityId;
            let last_roll = way[registers.len() + 1] as usize;
            let die =
                self.die(compiled, at, way).map_err(|error| self.in_play(error, last_roll))?;
            self.dice[die].number_probabilities(&mut moves.probabilities);
            // Each way holds its registers, its roll and perhaps a long probability.
            let before = self.work;
            self.work += self.dice[die].ids.len() * (4 + registers.len());
            if self.work > MAX_WORK || moves.probabilities.bytes > 20 * MOST_KEPT_BYTES {
                return Err(self.in_play(round_too_long(), NO_ROLL));
            }
            if self.work >> 12 != before >> 12 {
                let bytes = self.bytes_after(self.dice[die].ids.len(), registers.len(), moves);
                self.reserved.grow_to(bytes + size_of_val(ways), &self.context)?;
                self.context.check()?;
            }
            for side in 0..self.dice[die].ids.len() {
                let face = self.dice[die].lottery.faces[side];
                let probability =
                    moves.probabilities.times(probability, self.dice[die].ids[side])?;
                registers.iter_mut().zip(way).for_each(|(register, &word)| *register = word);
                registers[to] = face;
                self.rolls.push((face, at, last_roll));
                self.follow(compiled, registers, at + 1, probability, self.rolls.len() - 1, moves)?;
            }
        }
        Ok(())
    }

    /// The memory that the round will hold after so many more ways. Merging copies those that wait.
    fn bytes_after(&self, more: usize, registers: usize, moves: &Moves) -> usize {
        let waiting: usize =
            self.busy_steps.iter().map(|&at| size_of_val(&*self.waiting[at])).sum();
        let listed = (moves.list.len() + more) * (BYTES_A_MOVE + 24 * registers);
        listed
            + 3 * waiting
            + size_of_val(&*self.rolls)
            + 2 * moves.probabilities.bytes
            + self.store.bytes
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

/// Joins the ways whose registers are equal.
fn merge(ways: &mut Vec<i64>, registers: usize, moves: &mut Moves) {
    let mut sorted: Vec<_> = ways.chunks_exact(registers + 2).collect();
    sorted.sort_unstable();
    let mut merged = Vec::with_capacity(ways.len());
    for equal in sorted.chunk_by(|x, y| x[..registers] == y[..registers]) {
        let probability = moves.probabilities.sum(equal, |way| way[registers] as ProbabilityId);
        merged.extend(&equal[0][..registers]);
        merged.extend([probability.into(), equal[0][registers + 1]]);
    }
    *ways = merged;
}

impl Machine for Runner {
    fn moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()> {
        let compiled = self.compiled.clone();
        let [mut registers, mut ways] = std::mem::take(&mut self.spare);
        self.begin(Some(from));
        self.busy_steps.drain(..).for_each(|at| self.waiting[at].clear());
        registers.clear();
        registers.resize(compiled.code.registers, 0);
        let cut = from[compiled.width..].last().and_then(|&after| (after as usize).checked_sub(1));
        match cut.and_then(|at| compiled.cuts[at].as_ref()) {
            Some(live) => {
                live.iter().zip(from).for_each(|(&register, &word)| registers[register] = word)
            }
            None => registers
                .iter_mut()
                .zip(&from[..compiled.width])
                .for_each(|(register, &word)| *register = word),
        }

        self.import_totals(&mut registers);
        let (certain, bytes) = (moves.probabilities.certain(), moves.probabilities.bytes);
        self.follow(&compiled, &mut registers, cut.unwrap_or(0), certain, NO_ROLL, moves)?;
        // Going round the steps in order keeps the ways of a loop together.
        let mut at = 0;
        while let Some(next) = (0..self.busy_steps.len())
            .min_by_key(|&k| (self.busy_steps[k] <= at, self.busy_steps[k]))
        {
            at = self.busy_steps.swap_remove(next);
            ways.clear();
            std::mem::swap(&mut ways, &mut self.waiting[at]);
            if ways.len() >= FEW_WAYS * (registers.len() + 2) {
                merge(&mut ways, registers.len(), moves);
            }
            self.branch(&compiled, at, &ways, &mut registers, moves)?;
        }
        // A new probability takes about as long as a step for each of its bytes.
        moves.work += (self.work + moves.probabilities.bytes - bytes) as u64;
        self.spare = [registers, ways];
        Ok(())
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
