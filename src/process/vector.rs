//! A round as code in which each instruction works on many games at once.
//!
//! A *row* has one whole number for each game, and a *mask* is a row that is 0 for the games that it
//! leaves out. No instruction checks for overflow. The code is instead made for assumed ranges of
//! the registers, from which all other ranges follow, and it tests only those assumptions.

use super::Lottery;

/// In the row of fates: play goes on, the round met an error, and the first outcome.
pub const GOES_ON: i64 = 0;
pub const FAILED: i64 = 1;
pub const FIRST_OUTCOME: i64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    Min,
    Max,
    /// The third input where the first two compare so, and else the fourth.
    Less,
    Equal,
    /// The entry of one of the tables.
    Lookup(usize),
    /// Under a mask: goes on to the generator's next word, or to the second half of the last one.
    NextWord,
    NextHalf,
    /// Under a mask: the whole part of the uniform number times the second input.
    Below,
    /// Under a mask: rolls the die that the second input picks from one of the lists. The sides of
    /// all its dice are counted through.
    Roll(usize),
    /// Tests one of the assumptions.
    Guard(usize),
    /// Goes to a label if a mask is empty, or in any case.
    Skip(usize),
    Jump(usize),
    Label(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub to: usize,
    pub inputs: [usize; 4],
}

/// The first rows are the position, which goes back to the start when a game stops. Then come the
/// fates, and the places of the last position that are in focus.
#[derive(Default)]
pub struct VectorCode {
    pub instructions: Vec<Instruction>,
    /// The instruction at each label.
    pub labels: Vec<usize>,
    /// The first value of each row.
    pub rows: Vec<i64>,
    /// A row that is always 1.
    pub all: usize,
    /// No number that matters is further from 0.
    pub extent: i64,
    /// The first key, and the entries from there on.
    pub tables: Vec<(i64, Vec<i64>)>,
    pub dice: Vec<Vec<Die>>,
    /// The denominator of each place in focus.
    pub scales: Vec<i64>,
}

/// A die, with the first 16 bits of each cut between its sides, and the sides of the dice before it.
pub struct Die {
    pub lottery: Lottery,
    pub cuts: Vec<u16>,
    pub before: usize,
}

/// What a register is taken to hold between rounds and between the turns of a loop: a fraction with
/// this denominator, and a numerator in this range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumption {
    pub least: i64,
    pub most: i64,
    pub scale: i64,
}

impl Assumption {
    pub const SMALL: Self = Self { least: 0, most: 15, scale: 1 };

    /// Takes in a numerator. The range goes up to a power of two, so that it seldom grows again.
    pub fn widen(&mut self, seen: i64) {
        let ones = i64::MAX >> ((seen.saturating_abs() | 15).leading_zeros() - 1);
        self.least = if seen < self.least { -ones } else { self.least };
        self.most = if seen > self.most { ones } else { self.most };
    }
}
