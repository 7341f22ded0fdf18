//! Runs vector code. Choosing an instruction costs once for all lanes, which are the narrowest that
//! hold every number.

use fearless_simd::{dispatch, prelude::*};

use super::MOST_NUMBERS;
use super::lanes::{Kernel, Round};
use super::row::{self, Aligned, Row, Table, each_above_zero, extremes};
use super::stream::{LANES, Streams};
use crate::error::Result;
use crate::process::vector::{Instruction, Operation, VectorCode};
use crate::simulate::lanes::{Width, fill};

/// The turns of loops between two checks of the context.
const TURNS_A_CHECK: u64 = 1 << 10;

struct Interpreter<T> {
    code: VectorCode,
    width: usize,
    /// An instruction writes to the spare row, which then changes places with its target.
    rows: Vec<Box<Aligned<T>>>,
    spare: Option<Box<Aligned<T>>>,
    tables: Vec<Table<T>>,
}

pub fn kernel(code: VectorCode, width: usize) -> Box<dyn Kernel> {
    match code.extent {
        ..=0x7fff => Box::new(Interpreter::<i16>::new(code, width)),
        0x8000..=0x7fff_ffff => Box::new(Interpreter::<i32>::new(code, width)),
        _ => Box::new(Interpreter::<i64>::new(code, width)),
    }
}

impl<T: Width> Interpreter<T> {
    fn new(mut code: VectorCode, width: usize) -> Self {
        let row = |&first: &i64| Box::new(Aligned([T::of(first); LANES]));
        let (rows, spare) = (code.rows.iter().map(row).collect(), Some(row(&0)));
        let tables = code.tables.drain(..).map(Table::new).collect();
        Self { code, width, rows, spare, tables }
    }

    /// Carries out an instruction that has a result.
    #[inline(always)]
    fn compute<S: Simd>(&self, simd: S, step: Instruction, to: &mut Row<T>, streams: &Streams) {
        let row = |input: usize| &self.rows[step.inputs[input]].0;
        let [x, y, yes, no] = [row(0), row(1), row(2), row(3)];
        macro_rules! on_vectors {
            (|$($input:ident),+| $result:expr) => {
                for lane in (0..LANES).step_by(T::Native::<S>::LEN) {
                    $(let $input = T::Native::<S>::from_slice(simd, &$input[lane..][..T::Native::<S>::LEN]);)+
                    $result.store_slice(&mut to[lane..][..T::Native::<S>::LEN]);
                }
            };
        }
        match step.operation {
            Operation::Add => on_vectors!(|x, y| x + y),
            Operation::Subtract => on_vectors!(|x, y| x - y),
            Operation::Multiply => on_vectors!(|x, y| x * y),
            Operation::Min => on_vectors!(|x, y| x.min(y)),
            Operation::Max => on_vectors!(|x, y| x.max(y)),
            Operation::Less => on_vectors!(|x, y, yes, no| x.simd_lt(y).select(yes, no)),

            Operation::FloorDivide => fill(to, |lane| row::floor_divide(x[lane], y[lane])),
            Operation::Lookup(table) => self.tables[table].look_up(simd, to, x),
            Operation::Below => row::below(simd, to, [x, y], streams),
            Operation::Roll(dice) => row::roll(simd, to, [x, y], &self.code.dice[dice], streams),
            _ => on_vectors!(|x, y, yes, no| x.simd_eq(y).select(yes, no)),
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, round: Round) -> Result<bool> {
        let Round { streams, assumed, stops, context, .. } = round;
        let (mut at, mut turns, mut holds, zero) = (0, 0, true, T::of(0));
        while let Some(&step @ Instruction { operation, to, inputs }) =
            self.code.instructions.get(at)
        {
            let x = &self.rows[inputs[0]].0;
            at += 1;
            match operation {
                Operation::NextWord if inputs[0] == self.code.all => streams.next_words(|_| true),
                Operation::NextWord if extremes(simd, x)[1] == 0 => {}
                Operation::NextWord => streams.next_words(|lane| x[lane] != zero),
                Operation::NextHalf => streams.next_halves(|lane| x[lane] != zero),
                Operation::Guard(place) => {
                    let before = assumed[place];
                    extremes(simd, x).into_iter().for_each(|seen| assumed[place].widen(seen));
                    holds &= assumed[place] == before;
                }
                Operation::Skip(label) if extremes(simd, x)[1] == 0 => at = self.code.labels[label],
                Operation::Jump(_) if !holds || turns == MOST_NUMBERS => return Ok(false),
                Operation::Jump(label) => {
                    (at, turns) = (self.code.labels[label], turns + 1);
                    (turns % TURNS_A_CHECK == 0).then(|| context.check()).transpose()?;
                }
                Operation::Skip(_) | Operation::Label(_) => {}
                _ => {
                    let mut spare = self.spare.take().expect("there is a spare row");
                    self.compute(simd, step, &mut spare.0, streams);
                    self.spare = Some(std::mem::replace(&mut self.rows[to], spare));
                }
            }
        }
        let fates = &self.rows[self.width].0;
        each_above_zero(simd, fates, |lane| stops.push((lane, fates[lane].into())));
        Ok(holds)
    }
}

impl<T: Width> Kernel for Interpreter<T> {
    fn round(&mut self, round: Round) -> Result<bool> {
        dispatch!(crate::simd::level(), simd => self.run(simd, round))
    }

    fn last(&self, lane: usize, place_in_focus: usize) -> i64 {
        self.rows[self.width + 1 + place_in_focus].0[lane].into()
    }

    fn position(&self, lane: usize) -> Vec<i64> {
        self.rows[..self.width].iter().map(|row| row.0[lane].into()).collect()
    }

    fn restart(&mut self, lane: usize) {
        for (row, &first) in self.rows[..self.width].iter_mut().zip(&self.code.rows) {
            row.0[lane] = T::of(first);
        }
    }
}
