//! Runs vector code. Choosing an instruction costs once for all lanes, and the compiler turns the loop
//! of each into vector instructions. The lanes are the narrowest that hold every number.

use fearless_simd::{dispatch, prelude::*};

use super::MOST_NUMBERS;
use super::lanes::{Kernel, Round};
use super::stream::{LANES, Streams};
use crate::error::Result;
use crate::process::Lottery;
use crate::process::vector::{Instruction, Operation, VectorCode};
use crate::simulate::lanes::lanes_in;

/// Up to here, comparing with each cut on vectors is faster than searching for each lane.
const FEW_CUTS: usize = 64;
/// The turns of loops between two checks of the context.
const TURNS_A_CHECK: u64 = 1 << 10;

trait Word: Copy + Ord + Into<i64> + 'static {
    /// The low bits of a number.
    fn of(number: i64) -> Self;
    fn floor_divide(self, divisor: Self) -> Self;
    /// The whole part of this total times a uniform number, and whether further bits may change it.
    fn below(self, leading: u16) -> (Self, bool);
}

macro_rules! word {
    ($word:ty, $unsigned:ty, $product:ty, $floor_divide:expr) => {
        impl Word for $word {
            #[inline(always)]
            fn of(number: i64) -> Self {
                number as Self
            }

            #[inline(always)]
            fn floor_divide(self, divisor: Self) -> Self {
                $floor_divide(self, divisor) as Self
            }

            #[inline(always)]
            fn below(self, leading: u16) -> (Self, bool) {
                let total = self as $unsigned;
                let whole = <$product>::from(leading).wrapping_mul(total.into()) >> 16;
                let room = <$unsigned>::from(!leading.wrapping_mul(total as u16));
                (whole as Self, total.wrapping_sub(1) > room)
            }
        }
    };
}

// Vectors divide only floats. Their quotient has the right floor, which the addition moves to the low bits.
word!(i16, u16, u32, |x, y| ((f32::from(x) / f32::from(y)).floor() + 3.0 * 4_194_304.0).to_bits());
word!(i32, u32, u32, |x, y| ((f64::from(x) / f64::from(y)).floor() + 3.0 * (1u64 << 51) as f64)
    .to_bits());
word!(i64, u64, u64, |x: i64, y| x.checked_div_euclid(y).unwrap_or(0));

#[derive(Clone)]
#[repr(align(64))]
struct Row<T>([T; LANES]);

/// A die, with the first 16 bits of each cut between its sides, and the sides of the dice before it.
struct Die {
    lottery: Lottery,
    cuts: Vec<u16>,
    before: usize,
}

struct Interpreter<T> {
    code: VectorCode,
    width: usize,
    /// An instruction writes to the spare row, which then changes places with its target.
    rows: Vec<Box<Row<T>>>,
    spare: Option<Box<Row<T>>>,
    tables: Vec<Table<T>>,
    dice: Vec<Vec<Die>>,
}

struct Table<T> {
    first_key: i64,
    /// Their number is a power of two, so that any key can be made to fit.
    entries: Vec<T>,
    /// The least entry, and how far each lies above it, if keys and those are bytes.
    bytes: Option<(i64, Vec<u8>)>,
}

pub fn kernel(code: VectorCode, width: usize) -> Box<dyn Kernel> {
    match code.extent {
        ..=0x7fff => Box::new(Interpreter::<i16>::new(code, width)),
        ..=0x7fff_ffff => Box::new(Interpreter::<i32>::new(code, width)),
        _ => Box::new(Interpreter::<i64>::new(code, width)),
    }
}

fn dice_of(lotteries: Vec<Lottery>) -> Vec<Die> {
    let die = |sides: &mut usize, lottery: Lottery| {
        let (total, sums) = lottery.sums.split_last()?;
        let cuts = sums.iter().filter_map(|sum| u16::try_from((sum << 16) / total).ok()).collect();
        let before = std::mem::replace(sides, *sides + lottery.sums.len());
        Some(Die { lottery, cuts, before })
    };
    lotteries.into_iter().scan(0, die).collect()
}

/// Sets each lane of a row.
#[inline(always)]
fn fill<T>(to: &mut [T; LANES], value: impl Fn(usize) -> T) {
    for lane in 0..LANES {
        to[lane] = value(lane);
    }
}

/// Calls `visit` on the lanes for which a condition holds, which are expected to be few.
#[inline(always)]
fn each_where<S: Simd>(simd: S, holds: impl Fn(usize) -> bool, mut visit: impl FnMut(usize)) {
    let mut flags = [0u8; LANES];
    fill(&mut flags, |lane| holds(lane).into());
    for (part, flags) in flags.chunks_exact(128).enumerate() {
        let mut set = 0;
        for (i, flags) in flags.chunks_exact(S::u8s::LEN).enumerate() {
            set |= u128::from(S::u8s::from_slice(simd, flags).simd_eq(1).to_bitmask())
                << (i * S::u8s::LEN);
        }
        for lane in lanes_in(set) {
            visit(128 * part + lane);
        }
    }
}

impl<T: Word> Table<T> {
    fn new((first_key, mut entries): (i64, Vec<i64>)) -> Self {
        let least = entries.iter().copied().min().unwrap_or(0);
        let bytes = entries
            .iter()
            .map(|entry| u8::try_from(entry.abs_diff(least)).ok())
            .collect::<Option<Vec<_>>>();
        let bytes = bytes
            .filter(|bytes| bytes.len() <= 256)
            .map(|bytes| (least, [bytes, vec![0; 63]].concat()));
        entries.resize(entries.len().next_power_of_two(), least);
        Self { first_key, entries: entries.into_iter().map(T::of).collect(), bytes }
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, to: &mut [T; LANES], keys: &[T; LANES]) {
        let place = |lane: usize| keys[lane].into().wrapping_sub(self.first_key);
        let Some((least, table)) = &self.bytes else {
            let last = self.entries.len().checked_sub(1).expect("a table has an entry");
            return fill(to, |lane| self.entries[place(lane) as usize & last]);
        };
        let mut bytes = [0u8; LANES];
        fill(&mut bytes, |lane| place(lane) as u8);
        for bytes in bytes.chunks_exact_mut(S::u8s::LEN) {
            let (mut places, mut entries) =
                (S::u8s::from_slice(simd, bytes), S::u8s::splat(simd, 0));
            for part in table.chunks_exact(S::u8s::LEN).take(256 / S::u8s::LEN) {
                entries |= S::u8s::from_slice(simd, part).swizzle_dyn_precise(places);
                places -= S::u8s::LEN as u8;
            }
            entries.store_slice(bytes);
        }
        fill(to, |lane| T::of(least.wrapping_add(bytes[lane].into())));
    }
}

#[inline(always)]
fn below<S: Simd, T: Word>(
    simd: S,
    to: &mut [T; LANES],
    mask: &[T; LANES],
    totals: &[T; LANES],
    streams: &Streams,
) {
    let (mut leading, mut is_open) = ([0; LANES], [false; LANES]);
    fill(&mut leading, |lane| streams.words[lane] as u16);
    for lane in 0..LANES {
        (to[lane], is_open[lane]) = totals[lane].below(leading[lane]);
    }
    each_where(
        simd,
        |lane| is_open[lane],
        |lane| {
            if mask[lane] != T::of(0) && totals[lane] > T::of(0) {
                to[lane] =
                    T::of(streams.get(lane).uniform(0).below(totals[lane].into() as u64) as i64);
            }
        },
    );
}

#[inline(always)]
fn roll<S: Simd, T: Word>(
    simd: S,
    to: &mut [T; LANES],
    [mask, picks]: [&[T; LANES]; 2],
    dice: &[Die],
    streams: &Streams,
) {
    let (mut leading, mut is_open) = ([0; LANES], [0u16; LANES]);
    fill(&mut leading, |lane| streams.words[lane] as u16);
    let die = |lane: usize| dice.get(picks[lane].into() as usize).unwrap_or(&dice[0]);
    if dice.len() == 1 && dice[0].cuts.len() <= FEW_CUTS {
        let mut sides = [0u16; LANES];
        for &cut in &dice[0].cuts {
            for lane in 0..LANES {
                sides[lane] = sides[lane].wrapping_add((leading[lane] > cut).into());
                is_open[lane] |= u16::from(leading[lane] == cut);
            }
        }
        fill(to, |lane| T::of(sides[lane].into()));
    } else {
        for lane in 0..LANES {
            let Die { cuts, before, .. } = die(lane);
            let side = cuts.partition_point(|&cut| cut < leading[lane]);
            (to[lane], is_open[lane]) =
                (T::of((before + side) as i64), (cuts.get(side) == Some(&leading[lane])).into());
        }
    }
    each_where(
        simd,
        |lane| (is_open[lane] != 0) & (mask[lane] != T::of(0)),
        |lane| {
            to[lane] = T::of(
                (die(lane).before + streams.get(lane).uniform(0).side(&die(lane).lottery)) as i64,
            );
        },
    );
}

impl<T: Word> Interpreter<T> {
    fn new(mut code: VectorCode, width: usize) -> Self {
        let row = |&first: &i64| Box::new(Row([T::of(first); LANES]));
        let (rows, spare) = (code.rows.iter().map(row).collect(), Some(row(&0)));
        let (tables, dice) = (
            code.tables.drain(..).map(Table::new).collect(),
            code.dice.drain(..).map(dice_of).collect(),
        );
        Self { code, width, rows, spare, tables, dice }
    }

    /// Carries out an instruction that has a result.
    #[inline(always)]
    fn compute<S: Simd>(
        &self,
        simd: S,
        operation: Operation,
        to: &mut [T; LANES],
        x: &[T; LANES],
        y: &[T; LANES],
        z: &[T; LANES],
        streams: &Streams,
    ) {
        let wide = |lane: usize| -> (i64, i64) { (x[lane].into(), y[lane].into()) };
        match operation {
            Operation::Add => fill(to, |lane| T::of(wide(lane).0.wrapping_add(wide(lane).1))),
            Operation::Subtract => fill(to, |lane| T::of(wide(lane).0.wrapping_sub(wide(lane).1))),
            Operation::Multiply => fill(to, |lane| T::of(wide(lane).0.wrapping_mul(wide(lane).1))),
            Operation::FloorDivide => fill(to, |lane| x[lane].floor_divide(y[lane])),
            Operation::Min => fill(to, |lane| x[lane].min(y[lane])),
            Operation::Max => fill(to, |lane| x[lane].max(y[lane])),
            Operation::Less => fill(to, |lane| T::of((x[lane] < y[lane]).into())),
            Operation::Equal => fill(to, |lane| T::of((x[lane] == y[lane]).into())),
            Operation::Lookup(table) => self.tables[table].look_up(simd, to, x),
            Operation::Below => below(simd, to, x, y, streams),
            Operation::Roll(dice) => roll(simd, to, [x, y], &self.dice[dice], streams),
            _ => fill(to, |lane| {
                let mask = -i64::from(x[lane] == T::of(0));
                T::of(y[lane].into() & !mask | z[lane].into() & mask)
            }),
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        Round { streams, assumed, stops, context, .. }: Round,
    ) -> Result<bool> {
        let (mut at, mut turns, mut holds, zero) = (0, 0, true, T::of(0));
        while let Some(&Instruction { operation, to, inputs }) = self.code.instructions.get(at) {
            let x = &self.rows[inputs[0]].0;
            at += 1;
            match operation {
                Operation::NextWord if inputs[0] == self.code.all => streams.next_words(|_| true),
                Operation::NextWord => streams.next_words(|lane| x[lane] != zero),
                Operation::NextHalf => {
                    for (word, &mask) in streams.words.iter_mut().zip(x) {
                        *word >>= 16 * u32::from(mask != zero);
                    }
                }
                Operation::Guard(place) => {
                    let (before, mut least, mut most) = (assumed[place], x[0], x[0]);
                    for &number in x {
                        (least, most) = (least.min(number), most.max(number));
                    }
                    assumed[place].widen(least.into());
                    assumed[place].widen(most.into());
                    holds &= assumed[place] == before;
                }
                Operation::Skip(label)
                    if x.iter().fold(zero, |most, &mask| most.max(mask)) == zero =>
                {
                    at = self.code.labels[label]
                }
                Operation::Jump(_) if !holds || turns == MOST_NUMBERS => return Ok(false),
                Operation::Jump(label) => {
                    (at, turns) = (self.code.labels[label], turns + 1);
                    (turns % TURNS_A_CHECK == 0).then(|| context.check()).transpose()?;
                }
                Operation::Skip(_) | Operation::Label(_) => {}
                _ => {
                    let mut spare = self.spare.take().expect("there is a spare row");
                    self.compute(
                        simd,
                        operation,
                        &mut spare.0,
                        x,
                        &self.rows[inputs[1]].0,
                        &self.rows[inputs[2]].0,
                        streams,
                    );
                    self.spare = Some(std::mem::replace(&mut self.rows[to], spare));
                }
            }
        }
        let fates = &self.rows[self.width].0;
        each_where(simd, |lane| fates[lane] != zero, |lane| stops.push((lane, fates[lane].into())));
        Ok(holds)
    }
}

impl<T: Word> Kernel for Interpreter<T> {
    fn round(&mut self, round: Round) -> Result<bool> {
        dispatch!(crate::simd::level(), simd => self.run(simd, round))
    }

    fn last(&self, lane: usize, place_in_focus: usize) -> i64 {
        self.rows[self.width + 1 + place_in_focus].0[lane].into()
    }

    fn scales(&self) -> &[i64] {
        &self.code.scales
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
