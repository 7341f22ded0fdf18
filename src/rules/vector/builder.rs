//! Writes vector instructions, each to a fresh row. It knows the range of each result, folds what is
//! constant, and writes nothing twice. At the end it drops what is unused, and lets rows be reused.

use std::array::from_fn;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::process::vector::Operation::{self, *};
use crate::process::vector::{Instruction, VectorCode};

/// Up to here, running a block's instructions is no slower than finding out whether to skip them.
const SHORT_BLOCK: usize = 5;

/// In place of the row of a constant, which gets one when an instruction first reads it.
const CONSTANT: usize = usize::MAX;

/// A row, and its range in the games to which it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub row: usize,
    pub least: i64,
    pub most: i64,
}

impl Operand {
    pub fn constant(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    /// The same row, where other instructions have made sure of this range. A constant outside it
    /// matters to no game.
    pub fn within(self, least: i64, most: i64) -> Self {
        Self { least: self.least.clamp(least, most), most: self.most.clamp(least, most), ..self }
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Self {
        Self { row: CONSTANT, least: value, most: value }
    }
}

#[derive(Default)]
pub struct Builder {
    pub code: VectorCode,
    /// For each row: its first value if it lasts throughout, and how far it gets from 0.
    rows: Vec<(Option<i64>, i64)>,
    constants: FxHashMap<i64, usize>,
    /// The results that are at hand wherever the next instruction runs.
    known: FxHashMap<(Operation, [usize; 4]), usize>,
    /// For each row that is a condition: its comparison, and whether it is the opposite of that.
    tests: FxHashMap<usize, (Operation, [Operand; 2], bool)>,
    /// Whether some range is too wide for 64 bits.
    pub has_overflow: bool,
}

impl Builder {
    /// A row that lasts throughout, and is 0 at first.
    pub fn lasting(&mut self) -> Operand {
        self.row(Some(0), [0, 0])
    }

    fn row(&mut self, first: Option<i64>, [least, most]: [i64; 2]) -> Operand {
        let extent = most.max(least.saturating_neg());
        self.has_overflow |= extent >= 1 << 62;
        self.rows.push((first, extent));
        Operand { row: self.rows.len() - 1, least, most }
    }

    fn row_of(&mut self, Operand { row, least: value, .. }: Operand) -> usize {
        if row != CONSTANT {
            return row;
        }
        let known = self.constants.get(&value).copied();
        let row = known.unwrap_or_else(|| self.row(Some(value), [value; 2]).row);
        *self.constants.entry(value).or_insert(row)
    }

    fn write(&mut self, to: usize, operation: Operation, inputs: &[Operand]) {
        let inputs = from_fn(|k| self.row_of(inputs[k % inputs.len()]));
        self.code.instructions.push(Instruction { operation, to, inputs });
    }

    /// An instruction with no result.
    pub fn effect(&mut self, operation: Operation, input: impl Into<Operand>) {
        let row = self.row_of(input.into());
        self.code.instructions.push(Instruction { operation, to: row, inputs: [row; 4] });
    }

    /// An instruction whose result is new each time.
    pub fn fresh(&mut self, operation: Operation, inputs: &[Operand], range: [i64; 2]) -> Operand {
        let result = self.row(None, range);
        self.write(result.row, operation, inputs);
        result
    }

    fn pure(&mut self, operation: Operation, inputs: [Operand; 4], ends: &[i128]) -> Operand {
        let ends = ends.iter().map(|&end| end.clamp(-(1 << 62), 1 << 62) as i64);
        let (least, most) = ends.minmax().into_option().expect("a range has ends");
        self.has_overflow |= most.max(-least) == 1 << 62;
        if least == most {
            return least.into();
        }
        let key = (operation, inputs.map(|input| self.row_of(input)));
        let known = self.known.get(&key).copied();
        let row = known.unwrap_or_else(|| self.fresh(operation, &inputs, [least, most]).row);
        self.known.insert(key, row);
        self.rows[row].1 = self.rows[row].1.max(most).max(-least);
        Operand { row, least, most }
    }

    /// A divisor must be above 0.
    pub fn binary(&mut self, operation: Operation, x: Operand, y: impl Into<Operand>) -> Operand {
        let y = y.into();
        let apply = |x: i64, y: i64| match (operation, i128::from(x), i128::from(y)) {
            (Add, x, y) => x + y,
            (Subtract, x, y) => x - y,
            (Multiply, x, y) => x * y,
            (FloorDivide, x, y) => x.div_euclid(y.max(1)),
            (Min, x, y) => x.min(y),
            (Max, x, y) => x.max(y),
            (Less, x, y) => (x < y).into(),
            (_, x, y) => (x == y).into(),
        };
        let overlap = x.least <= y.most && y.least <= x.most;
        let ends = match (operation, x.constant(), y.constant()) {
            (Add | Subtract, _, Some(0)) | (Multiply | FloorDivide, _, Some(1)) => return x,
            (Add, Some(0), _) | (Multiply, Some(1), _) => return y,
            (Equal, _, Some(1)) if (x.least, x.most) == (0, 1) => return x,
            (Equal, None, _) | (Equal, _, None) if overlap => [0, 1, 0, 1],
            // All others are monotone in each input.
            _ => from_fn(|k| apply([x.least, x.most][k / 2], [y.least, y.most][k % 2])),
        };
        if !matches!(operation, Less | Equal) {
            return self.pure(operation, [x, y, x, x], &ends);
        }
        let is_negation = operation == Equal && y.constant() == Some(0);
        let test @ (operation, [x, y], is_opposite) = match self.tests.get(&x.row) {
            Some(&(test, pair, is_opposite)) if is_negation => (test, pair, !is_opposite),
            _ => (operation, [x, y], false),
        };
        let [yes, no] = [!is_opposite, is_opposite].map(|truth| i64::from(truth).into());
        let holds = self.pure(operation, [x, y, yes, no], &ends);
        self.tests.extend(holds.constant().is_none().then_some((holds.row, test)));
        holds
    }

    pub fn not(&mut self, condition: Operand) -> Operand {
        self.binary(Equal, condition, 0)
    }

    pub fn select(&mut self, mask: Operand, x: Operand, y: Operand) -> Operand {
        match (mask.least, mask.most) {
            (0, 0) => y,
            (1.., _) => x,
            (0, 1) if (x.constant(), y.constant()) == (Some(1), Some(0)) => mask,
            (0, 1) if (x.constant(), y.constant()) == (Some(0), Some(1)) => self.not(mask),
            _ if x == y => x,
            _ => {
                let is_not_zero = (Equal, [mask, 0.into()], true);
                let (test, [left, right], is_opposite) =
                    self.tests.get(&mask.row).copied().unwrap_or(is_not_zero);
                let inputs = if is_opposite { [left, right, y, x] } else { [left, right, x, y] };
                self.pure(test, inputs, &[x.least, x.most, y.least, y.most].map(i128::from))
            }
        }
    }

    /// `entries` has one for each number in the key's range.
    pub fn lookup(&mut self, key: Operand, entries: Vec<i64>) -> Operand {
        let stride = entries.get(1).map_or(0, |second| second.saturating_sub(entries[0]));
        if entries.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(stride)) {
            let steps = self.binary(Subtract, key, key.least);
            let distance = self.binary(Multiply, steps, stride);
            return self.binary(Add, distance, entries[0]);
        }
        let ends = Vec::from_iter(entries.iter().map(|&entry| entry.into()));
        self.code.tables.push((key.least, entries));
        self.pure(Lookup(self.code.tables.len() - 1), [key; 4], &ends)
    }

    /// Sets lasting rows all at once, each as [`select`](Self::select) would.
    pub fn assign(&mut self, mut all: Vec<(usize, [Operand; 3])>) {
        all.retain(|(to, [_, x, y])| (x.row, y.row) != (*to, *to));
        let targets = Vec::from_iter(all.iter().map(|(to, _)| *to));
        for (to, inputs) in &mut all {
            let is_overwritten = |row| row != *to && targets.contains(&row);
            for input in inputs.iter_mut().filter(|input| is_overwritten(input.row)) {
                *input = self.fresh(Max, &[*input; 2], [input.least, input.most]);
            }
        }
        for (to, [mask, x, y]) in all {
            self.write(to, Equal, &[mask, 0.into(), y, x]);
        }
    }

    /// A label, and the rows so far.
    pub fn label(&mut self) -> (usize, usize) {
        self.code.labels.push(0);
        (self.code.labels.len() - 1, self.rows.len())
    }

    /// Puts a label here. What was worked out since it was made may have been skipped.
    pub fn land(&mut self, (label, rows): (usize, usize)) {
        self.effect(Label(label), 1);
        self.known.retain(|_, row| *row < rows);
    }

    /// The instructions that matter.
    fn needed(&self) -> Vec<Instruction> {
        let mut is_needed = Vec::from_iter(self.rows.iter().map(|(first, _)| first.is_some()));
        let mut work_after = vec![0; self.code.labels.len()];
        let (mut needed, mut work) = (Vec::new(), 0);
        for &instruction in self.code.instructions.iter().rev() {
            match instruction.operation {
                Label(label) => work_after[label] = work,
                Skip(label) if work <= work_after[label] + SHORT_BLOCK => continue,
                Jump(_) | NextWord => work += SHORT_BLOCK + 1,
                NextHalf | Guard(_) | Skip(_) => work += 1,
                _ if !is_needed[instruction.to] => continue,
                Below | Roll(_) | Lookup(_) | FloorDivide => work += SHORT_BLOCK,
                _ => work += 1,
            }
            instruction.inputs.iter().for_each(|&input| is_needed[input] = true);
            needed.push(instruction);
        }
        needed.into_iter().rev().collect()
    }

    /// Going backwards, a row gets a place at its last use and gives it up where it is written. Within
    /// a loop it gets a new place, since it may be written before the loop and read in each turn.
    pub fn finish(mut self) -> VectorCode {
        let (all, mut instructions) = (self.row_of(1.into()), self.needed());
        let (mut code, mut places) = (self.code, vec![None; self.rows.len()]);
        for (place, &(first, _)) in places.iter_mut().zip(&self.rows) {
            *place = first.map(|_| code.rows.len());
            code.rows.extend(first);
        }
        let (mut free, mut loops) = (Vec::new(), Vec::new());
        for (at, Instruction { operation, to, inputs }) in instructions.iter_mut().enumerate().rev()
        {
            match *operation {
                Jump(head) => loops.push(head),
                Label(label) => {
                    code.labels[label] = at;
                    loops.pop_if(|head| *head == label);
                }
                _ => {}
            }
            let is_written = !inputs.contains(to) && self.rows[*to].0.is_none();
            free.extend(places[*to].filter(|_| is_written));
            for row in inputs.iter_mut().chain([to]) {
                code.extent = code.extent.max(self.rows[*row].1);
                let unused = || free.pop_if(|_| loops.is_empty()).unwrap_or(code.rows.len());
                *row = *places[*row].get_or_insert_with(unused);
                code.rows.resize(code.rows.len().max(*row + 1), 0);
            }
        }
        VectorCode { instructions, all: places[all].expect("a constant lasts"), ..code }
    }
}
