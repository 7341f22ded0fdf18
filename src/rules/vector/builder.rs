//! Writes vector instructions, each to a fresh row. It knows the range of each result, folds what is
//! constant, and writes nothing twice. At the end it drops what is unused, and lets rows be reused.

use rustc_hash::FxHashMap;

use crate::process::vector::Operation::{self, *};
use crate::process::vector::{Instruction, VectorCode};

/// Up to here, running a block's instructions is no slower than finding out whether to skip them.
const SHORT_BLOCK: usize = 5;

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

    /// The same row, where other instructions have made sure of this range.
    pub fn within(self, least: i64, most: i64) -> Self {
        Self { least: self.least.clamp(least, most), most: self.most.clamp(least, most), ..self }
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
    /// A row that lasts throughout.
    pub fn lasting(&mut self, first: i64, least: i64, most: i64) -> Operand {
        self.row(Some(first), least, most)
    }

    fn row(&mut self, first: Option<i64>, least: i64, most: i64) -> Operand {
        let extent = most.max(least.saturating_neg());
        self.has_overflow |= extent >= 1 << 62;
        self.rows.push((first, extent));
        Operand { row: self.rows.len() - 1, least, most }
    }

    pub fn constant(&mut self, value: i64) -> Operand {
        let known = self.constants.get(&value).copied();
        let row = known.unwrap_or_else(|| self.lasting(value, value, value).row);
        self.constants.insert(value, row);
        Operand { row, least: value, most: value }
    }

    /// An instruction whose result goes to a lasting row.
    pub fn write(&mut self, to: usize, operation: Operation, inputs: &[Operand]) {
        let inputs =
            [0, 1, 2, 3].map(|k| inputs.get(k).or(inputs.first()).map_or(to, |input| input.row));
        self.code.instructions.push(Instruction { operation, to, inputs });
    }

    /// An instruction with no result.
    pub fn effect(&mut self, operation: Operation, input: Operand) {
        self.write(input.row, operation, &[]);
    }

    /// An instruction whose result is new each time.
    pub fn fresh(
        &mut self,
        operation: Operation,
        inputs: &[Operand],
        least: i64,
        most: i64,
    ) -> Operand {
        let result = self.row(None, least, most);
        self.write(result.row, operation, inputs);
        result
    }

    fn pure(&mut self, operation: Operation, inputs: [Operand; 4], ends: &[i128]) -> Operand {
        let end = |end: Option<&i128>| {
            i64::try_from(*end?).ok().filter(|end| end.unsigned_abs() < 1 << 62)
        };
        let Some((least, most)) = end(ends.iter().min()).zip(end(ends.iter().max())) else {
            self.has_overflow = true;
            return self.constant(1);
        };
        if least == most {
            return self.constant(least);
        }
        let key = (operation, inputs.map(|input| input.row));
        let known = self.known.get(&key).copied();
        let row = known.unwrap_or_else(|| self.fresh(operation, &inputs, least, most).row);
        self.known.insert(key, row);
        self.rows[row].1 = self.rows[row].1.max(most).max(-least);
        Operand { row, least, most }
    }

    /// A divisor must be above 0.
    pub fn binary(&mut self, operation: Operation, x: Operand, y: Operand) -> Operand {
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
        let ends = match (operation, x.constant(), y.constant()) {
            (Add | Subtract, _, Some(0)) | (Multiply | FloorDivide, _, Some(1)) => return x,
            (Add, Some(0), _) | (Multiply, Some(1), _) => return y,
            (Equal, _, Some(1)) if (x.least, x.most) == (0, 1) => return x,
            (Equal, None, _) | (Equal, _, None) if x.least <= y.most && y.least <= x.most => {
                [0, 1, 0, 1]
            }
            // All others are monotone in each input.
            _ => [
                apply(x.least, y.least),
                apply(x.least, y.most),
                apply(x.most, y.least),
                apply(x.most, y.most),
            ],
        };
        if !matches!(operation, Less | Equal) {
            return self.pure(operation, [x, y, x, x], &ends);
        }
        let opposite =
            self.tests.get(&x.row).filter(|_| operation == Equal && y.constant() == Some(0));
        let test @ (operation, [x, y], is_opposite) =
            opposite.map_or((operation, [x, y], false), |test| (test.0, test.1, !test.2));
        let [yes, no] = [!is_opposite, is_opposite].map(|truth| self.constant(truth.into()));
        let holds = self.pure(operation, [x, y, yes, no], &ends);
        self.tests.extend(holds.constant().is_none().then_some((holds.row, test)));
        holds
    }

    pub fn with(&mut self, operation: Operation, x: Operand, y: i64) -> Operand {
        let y = self.constant(y);
        self.binary(operation, x, y)
    }

    pub fn select(&mut self, mask: Operand, x: Operand, y: Operand) -> Operand {
        match (mask.least, mask.most) {
            (0, 0) => y,
            (1.., _) => x,
            (0, 1) if (x.constant(), y.constant()) == (Some(1), Some(0)) => mask,
            _ if x == y => x,
            _ => {
                let is_not_zero = (Equal, [mask, self.constant(0)], true);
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
            let steps = self.with(Subtract, key, key.least);
            let distance = self.with(Multiply, steps, stride);
            return self.with(Add, distance, entries[0]);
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
            for input in
                inputs.iter_mut().filter(|input| input.row != *to && targets.contains(&input.row))
            {
                *input = self.fresh(Max, &[*input; 2], input.least, input.most);
            }
        }
        let zero = self.constant(0);
        all.into_iter().for_each(|(to, [mask, x, y])| self.write(to, Equal, &[mask, zero, y, x]));
    }

    /// A label, and the rows so far.
    pub fn label(&mut self) -> (usize, usize) {
        self.code.labels.push(0);
        (self.code.labels.len() - 1, self.rows.len())
    }

    /// Puts a label here. What was worked out since it was made may have been skipped.
    pub fn land(&mut self, (label, rows): (usize, usize)) {
        self.write(0, Label(label), &[]);
        self.known.retain(|_, row| *row < rows);
    }

    /// The instructions that matter, from the last to the first.
    fn needed(&self) -> Vec<Instruction> {
        let mut is_needed = Vec::from_iter(self.rows.iter().map(|(first, _)| first.is_some()));
        let (mut needed, mut work, mut work_after) =
            (Vec::new(), 0, vec![0; self.code.labels.len()]);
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
        needed
    }

    /// Going backwards, a row gets a place at its last use and gives it up where it is written. Within
    /// a loop it gets a new place, since it may be written before the loop and read in each turn.
    pub fn finish(mut self) -> VectorCode {
        let (all, mut instructions) = (self.constant(1).row, self.needed());
        let (mut code, mut places) = (self.code, vec![None; self.rows.len()]);
        for (row, first) in
            self.rows.iter().enumerate().filter_map(|(row, info)| Some((row, info.0?)))
        {
            places[row] = Some(code.rows.len());
            code.rows.push(first);
        }
        let is_label = |instruction: &Instruction| matches!(instruction.operation, Label(_));
        let mut before = instructions.iter().filter(|instruction| !is_label(instruction)).count();
        let (mut free, mut loops) = (Vec::new(), Vec::new());
        for Instruction { operation, to, inputs } in &mut instructions {
            match *operation {
                Jump(head) => loops.push(head),
                Label(label) => {
                    code.labels[label] = before;
                    loops.pop_if(|head| *head == label);
                    continue;
                }
                _ => {}
            }
            before -= 1;
            let is_written = !inputs.contains(to) && self.rows[*to].0.is_none();
            free.extend(places[*to].filter(|_| is_written));
            for row in inputs.iter_mut().chain([to]) {
                code.extent = code.extent.max(self.rows[*row].1);
                *row = *places[*row].get_or_insert_with(|| {
                    free.pop_if(|_| loops.is_empty()).unwrap_or_else(|| {
                        code.rows.push(0);
                        code.rows.len() - 1
                    })
                });
            }
        }
        instructions.retain(|instruction| !is_label(instruction));
        instructions.reverse();
        VectorCode { instructions, all: places[all].expect("a constant lasts"), ..code }
    }
}
