//! Plays what has no vector code. It remembers where a uniform number led from each point, so that
//! most rolls are one look-up.
//!
//! A point's numbers are cut into equal cells. A cell is filled in only when the rules, rolled through
//! with a number from it, show that all of it does the same. So the memo changes no game.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::MOST_NUMBERS;
use super::lanes::{IDLE, Kernel, Round};
use super::stream::LANES;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::process::vector::{FAILED, FIRST_OUTCOME};
use crate::process::{CustomGame, Machine, Pause, round_too_long};
use crate::simulate::uniform::Uniform;

/// An entry is four times the number of a point, plus how play gets there.
const ROUND_OVER: u32 = 1;
const ENDED: u32 = 2;
const UNKNOWN: u32 = u32::MAX;

/// More cells would split fewer, and fit fewer points in the cache.
const MOST_CELLS: u32 = 512;
const MOST_BYTES: usize = 200_000_000;

pub struct Memo {
    machine: Box<dyn Machine>,
    places: Vec<usize>,
    /// The start comes first. A last position is followed by its outcome.
    points: Vec<Box<[i64]>>,
    numbers: FxHashMap<Box<[i64]>, u32>,
    /// For each point, the place of its first cell and their number, once it has been played from.
    cells: Vec<(u32, u32)>,
    entries: Vec<u32>,
    bytes: usize,
    /// The entry that each lane took last.
    at: Vec<u32>,
}

impl Memo {
    pub fn new(game: &CustomGame, places: &[usize], context: &Context) -> Self {
        let (machine, start) = (game.machine(places, context), game.start_with(places));
        let (points, numbers, cells) = Default::default();
        let (places, entries, at) = (places.into(), vec![UNKNOWN], vec![0; LANES]);
        let mut memo = Self { machine, places, points, numbers, cells, entries, bytes: 0, at };
        memo.number(&start);
        memo
    }

    fn number(&mut self, point: &[i64]) -> u32 {
        self.numbers.get(point).copied().unwrap_or_else(|| {
            self.numbers.insert(point.into(), self.points.len() as u32);
            self.points.push(point.into());
            self.cells.push((0, 0));
            self.bytes += 16 * point.len() + 80;
            self.points.len() as u32 - 1
        })
    }

    /// The point from which a lane goes on.
    fn from(&self, lane: usize) -> usize {
        if self.at[lane] & ENDED == 0 { self.at[lane] as usize / 4 } else { 0 }
    }

    /// Keeps only the start and the lanes' points.
    fn forget(&mut self) {
        let points = std::mem::take(&mut self.points);
        (self.numbers, self.cells, self.bytes) = Default::default();
        self.entries.truncate(1);
        self.number(&points[0]);
        for lane in 0..LANES {
            let entry = self.at[lane];
            self.at[lane] = 4 * self.number(&points[entry as usize / 4]) + entry % 4;
        }
    }

    /// Asks the rules where a number leads from a lane's point.
    #[inline(never)]
    fn follow(&mut self, lane: usize, uniform: Uniform<16>, context: &Context) -> Result<u32> {
        context.check()?;
        if self.bytes > MOST_BYTES {
            self.forget();
        }
        let (from, mut uniform) = (self.from(lane), Some(uniform));
        let (mut point, mut part) = (self.points[from].to_vec(), [0u8, 1, 1].map(UBig::from));
        let pause = self.machine.play(&mut point, &mut |lottery| {
            Some(uniform.take()?.side(lottery)).inspect(|&side| part = lottery.part(side))
        })?;
        let how = match pause {
            Pause::BeforeRoll => 0,
            Pause::RoundOver => ROUND_OVER,
            Pause::Ended(outcome) => {
                point.push(outcome as i64);
                ENDED
            }
        };
        let (entry, [before, after, total]) = (4 * self.number(&point) + how, part);
        if self.cells[from].1 == 0 {
            let count = u32::try_from(&total).map_or(MOST_CELLS, |total| total.min(MOST_CELLS));
            self.cells[from] = (self.entries.len() as u32, count);
            self.entries.resize(self.entries.len() + count as usize, UNKNOWN);
            self.bytes += 4 * count as usize;
        }
        let (first, count) = self.cells[from];
        let cell = |scaled: UBig| usize::try_from(scaled / &total + first).expect("cells are few");
        let whole_cells = cell(before * count + &total - 1u8)..cell(after * count);
        self.entries.get_mut(whole_cells).unwrap_or_default().fill(entry);
        Ok(entry)
    }
}

impl Kernel for Memo {
    fn round(&mut self, Round { streams, games, stops, context, .. }: Round) -> Result<bool> {
        for lane in (0..LANES).filter(|&lane| games[lane] != IDLE) {
            let mut stream = streams.get(lane);
            stream.next_word();
            for rolls in 0.. {
                let (first, count) = self.cells[self.from(lane)];
                let scaled = u32::from(stream.advance(rolls)) * count;
                let is_open = (scaled & 0xffff) + count > 1 << 16;
                let exactly = || stream.uniform().below(count.into()) as u32;
                let cell = if is_open { exactly() } else { scaled >> 16 };
                self.at[lane] = match self.entries[(first + cell) as usize] {
                    _ if rolls > MOST_NUMBERS => return Err(round_too_long()),
                    UNKNOWN => match self.follow(lane, stream.uniform(), context) {
                        // The game on its own knows all the rolls of the round, for the message.
                        Err(error) if error.kind() == ErrorKind::Invalid && rolls > 0 => {
                            stops.push((lane, FAILED));
                            return Ok(true);
                        }
                        entry => entry?,
                    },
                    entry => entry,
                };
                if self.at[lane] & (ROUND_OVER | ENDED) != 0 {
                    break;
                }
            }
            streams.set(lane, stream);
            if self.at[lane] & ENDED != 0 {
                let ending = &self.points[self.at[lane] as usize / 4];
                stops.push((lane, FIRST_OUTCOME + ending[ending.len() - 1]));
            }
        }
        Ok(true)
    }

    fn last(&self, lane: usize, place_in_focus: usize) -> i64 {
        self.points[self.at[lane] as usize / 4][self.places[place_in_focus]]
    }

    fn position(&self, lane: usize) -> Vec<i64> {
        self.points[self.from(lane)].to_vec()
    }

    fn restart(&mut self, lane: usize) {
        self.at[lane] = 0;
    }
}
