//! The rules seen one draw at a time.
//!
//! A die's faces, like a coin's two moves, lie on one line. After `t` rounds a player then holds
//! `start + t * base + j * gain` chips, for one whole number `j`: the *cell*. So each draw is a
//! walk on the cells. A shared coin is one walk with two finishes, and each die is a walk with one.

use std::ops::Range;

use super::{Draw, Finishers, Model, Player, Track};
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};

/// The period of a walk whose cells never repeat.
const NO_PERIOD: u64 = u64::MAX;

/// How one player's chips follow from the round and the cell.
#[derive(Clone, Debug)]
pub struct Finish {
    pub track: Track,
    pub base: i64,
    pub gain: i64,
}

#[derive(Clone, Debug)]
pub struct Walk {
    /// The cells by which a round moves on, from 0 up, and their weights.
    pub increments: Draw,
    pub finishes: Vec<Finish>,
    /// Cells this far apart are the same position.
    pub period: u64,
    /// The first player of each draw that makes this walk. Equal players share one.
    pub copies: Vec<usize>,
}

impl Model {
    /// The walks of the players who can finish, unless joint moves do not lie on a line.
    pub(crate) fn walks(&self) -> Option<Vec<Walk>> {
        let mut walks: Vec<Walk> = Vec::new();
        for draw in self.draws.iter().filter(|d| d.players.clone().any(|p| self.can_finish(p))) {
            let player = draw.players.start;
            let is_alike = |walk: &&mut Walk| {
                let other = walk.copies[0];
                self.tracks[other] == self.tracks[player]
                    && self.draw_of(other).moved_to(player) == *draw
            };
            match walks.iter_mut().find(is_alike) {
                Some(walk) => walk.copies.push(player),
                None => walks.push(self.walk(draw)?),
            }
        }
        Some(walks)
    }

    fn walk(&self, draw: &Draw) -> Option<Walk> {
        let mut tracks = self.tracks[draw.players.clone()].to_vec();
        for (player, track) in draw.players.clone().zip(&mut tracks) {
            track.floor = track.floor.filter(|_| draw.extremes(player).0 < 0);
        }
        let has_floor = tracks.iter().any(|track| track.floor.is_some());
        // Two faces are one cell apart whatever they are. More can be far apart for no purpose.
        let draw = match &tracks[..] {
            [track] if track.modulus.is_none() && (has_floor || draw.len() > 2) => {
                draw.mapped(|player, step| track.simplest(step, self.lowest[player]))
            }
            [_, _, ..] if has_floor => return None,
            _ => draw.clone(),
        };
        let (base, last) = (draw.outcome(0), draw.outcome(draw.len() - 1));
        let mut direction: Vec<i64> = last.iter().zip(base).map(|(x, y)| x - y).collect();
        let lead = direction.iter().position(|&entry| entry != 0).unwrap_or(0);
        direction[lead] = direction[lead].max(1);
        let length = direction.iter().map(|entry| entry.unsigned_abs()).fold(0, gcd) as i64;
        direction.iter_mut().for_each(|entry| *entry /= length);
        let along = |steps: &[i64]| {
            let distance = (steps[lead] - base[lead]) / direction[lead];
            (0..base.len())
                .all(|p| steps[p] == base[p] + distance * direction[p])
                .then_some(distance)
        };
        let distances = draw.outcomes().map(along).collect::<Option<Vec<i64>>>()?;
        // The floor must be a cell in every round.
        let to_floor =
            tracks[0].floor.into_iter().flat_map(|floor| [base[0], tracks[0].start - floor]);
        let unit =
            distances.iter().copied().chain(to_floor).map(i64::unsigned_abs).fold(0, gcd).max(1);

        let finish = |(p, track)| Finish { track, base: base[p], gain: direction[p] * unit as i64 };
        let finishes: Vec<_> = tracks.into_iter().enumerate().map(finish).collect();
        let period = lap(&finishes).map_or(NO_PERIOD, |lap| lap.period);
        let offsets: Vec<_> =
            distances.iter().map(|&d| (d as u64 / unit % period) as i64).collect();
        let increments = Draw::new(0..1, &offsets, &draw.weights);
        Some(Walk { increments, finishes, period, copies: vec![draw.players.start] })
    }
}

/// When positions repeat: cell `j + twist` after `rounds` more rounds is cell `j` again.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub rounds: u64,
    pub twist: u64,
    pub period: u64,
}

/// Hermite's form of the rounds and cells that change no total, one player at a time.
fn lap(finishes: &[Finish]) -> Option<Lap> {
    finishes.iter().try_fold(Lap { rounds: 1, twist: 0, period: 1 }, |lap, finish| {
        let modulus = finish.track.modulus? as u64;
        let [base, gain] = [finish.base, finish.gain].map(|x| x.rem_euclid(modulus as i64) as u64);
        let by_lap =
            (mul_mod(lap.rounds, base, modulus) + mul_mod(lap.twist, gain, modulus)) % modulus;
        let by_period = mul_mod(lap.period, gain, modulus);
        let common = gcd(by_period, modulus);
        let (laps, stride) = (common / gcd(common, by_lap), modulus / common);
        let missing = (stride - laps * by_lap / common % stride) % stride;
        let periods = mul_mod(missing, inverse_mod(by_period / common, stride)?, stride);
        let period = lap.period.checked_mul(stride).filter(|&period| period < 1 << 62)?;
        let twist = (mul_mod(laps, lap.twist, period) + periods * lap.period) % period;
        Some(Lap { rounds: lap.rounds.checked_mul(laps)?, twist, period })
    })
}

impl Walk {
    pub fn lap(&self) -> Option<Lap> {
        lap(&self.finishes)
    }

    /// The most cells by which a round moves on.
    pub fn span(&self) -> usize {
        self.increments.outcome(self.increments.len() - 1)[0] as usize
    }

    /// The most cells that can be in play at once.
    pub fn most_cells(&self) -> f64 {
        let Finish { track, base, gain } = &self.finishes[0];
        let lowest = track.floor.or((*base >= 0 && *gain > 0).then_some(track.start));
        let totals =
            lowest.map_or(f64::MAX, |lowest| ((track.highest() - lowest) / gain + 1) as f64);
        if track.modulus.is_some() { self.period as f64 } else { totals }
    }

    /// Whether a round moves on by one cell or none, with no floor in the way.
    pub fn is_coin(&self) -> bool {
        self.span() == 1 && self.finishes[0].track.floor.is_none()
    }

    /// The cell to which the floor lifts all lower ones in a round.
    pub fn floor_cell(&self, round: u64) -> u64 {
        let Finish { track, base, gain } = &self.finishes[0];
        track
            .floor
            .map_or(0, |floor| ((floor - track.start - round as i64 * base) / gain).max(0) as u64)
    }

    /// The rounds up to which a double counts them exactly, and chips and cells fit 63 bits.
    pub fn most_rounds(&self) -> u64 {
        let step = |finish: &Finish| {
            finish.base.unsigned_abs() + finish.gain.unsigned_abs() * self.span() as u64
        };
        (1 << 61) / self.finishes.iter().map(step).fold(1 << 8, u64::max)
    }

    /// The winning cells, ready to be read from round 1 on.
    pub fn lines(&self) -> FinishLines {
        let line = |player| self.finishes.get(player).map_or(FinishLine::Never, Finish::line);
        FinishLines { lines: std::array::from_fn(line), count: self.finishes.len() }
    }
}

impl Finish {
    fn line(&self) -> FinishLine {
        let Self { ref track, base, gain } = *self;
        let Some(modulus) = track.modulus else {
            let missing = track.highest() + 1 - track.start;
            return FinishLine::Threshold { missing, base, gain };
        };
        // `start + t * base + j * gain = 0` can be solved for j when `common` divides the rest.
        let common = gcd(modulus as u64, gain.unsigned_abs()) as i64;
        let coarse = Track { start: track.start % common, modulus: Some(common), ..track.clone() };
        let Some(wait) = coarse.rounds_repeating(base) else { return FinishLine::Never };
        let stride = modulus / common;
        let every = common as u64 / gcd(common as u64, base.unsigned_abs());
        let inverse = inverse_mod((-gain / common).rem_euclid(stride) as u64, stride as u64);
        let inverse = inverse.expect("the common factor is divided out");
        let cell = |chips: i64| {
            mul_mod((chips / common).rem_euclid(stride) as u64, inverse, stride as u64)
        };
        let shift = every as i64 * base;
        let before = track.start + (wait as i64 - every as i64) * base;
        let (shift, cell) = (cell(shift), cell(before));
        FinishLine::Multiples { every, wait, shift, stride: stride as u64, cell }
    }
}

/// A cursor over the rounds that tells one player's winning cells in each.
#[derive(Clone, Copy, Debug)]
enum FinishLine {
    /// In every `every`-th round the cells `cell` modulo `stride` win, and `cell` moves by `shift`.
    Multiples {
        every: u64,
        wait: u64,
        shift: u64,
        stride: u64,
        cell: u64,
    },
    /// The cells with `j * gain >= missing` win, and `missing` falls by `base` a round.
    Threshold {
        missing: i64,
        base: i64,
        gain: i64,
    },
    Never,
}

impl FinishLine {
    /// Moves on one round, and gives its winning cells within `window`, and their stride.
    ///
    /// A multiple needs no division while the window moves by less than a stride between calls.
    #[inline(always)]
    fn next_round(&mut self, window: &Range<u64>) -> (Range<u64>, u64) {
        match self {
            Self::Multiples { every, wait, shift, stride, cell } => {
                *wait -= 1;
                if *wait > 0 {
                    return (0..0, 1);
                }
                *wait = *every;
                let moved = (*cell + *shift).wrapping_sub(window.start);
                let mut offset = moved.min(moved.wrapping_sub(*stride));
                if offset >= *stride {
                    offset = (moved as i64).rem_euclid(*stride as i64) as u64;
                }
                *cell = window.start + offset;
                (*cell..window.end, *stride)
            }
            Self::Threshold { missing, base, gain } => {
                *missing -= *base;
                // The threshold lies at `missing / gain`; rounding is towards the winning side.
                let rounded = -(-*missing).div_euclid(gain.abs().max(1));
                let cells = match *gain {
                    1.. => window.start.max(rounded.max(0) as u64)..window.end,
                    0 if *missing <= 0 => window.clone(),
                    _ => window.start..window.end.min((1 - rounded).max(0) as u64),
                };
                (cells, 1)
            }
            Self::Never => (0..0, 1),
        }
    }

    fn skip(&mut self, rounds: u64) {
        match self {
            Self::Multiples { every, wait, shift, stride, cell } => {
                let since_last = *every - *wait + rounds;
                *wait = *every - since_last % *every;
                *cell += mul_mod(since_last / *every, *shift, *stride);
            }
            Self::Threshold { missing, base, .. } => *missing -= rounds as i64 * *base,
            Self::Never => {}
        }
    }
}

/// A cursor over the rounds that tells who finishes on which cell.
#[derive(Clone, Copy, Debug)]
pub struct FinishLines {
    lines: [FinishLine; Player::ALL.len()],
    count: usize,
}

impl FinishLines {
    /// Moves on one round, and calls `hit` with each winning cell in `window`, from the lowest.
    #[inline(always)]
    pub fn next_round(&mut self, window: Range<u64>, mut hit: impl FnMut(u64, Finishers)) {
        // A known number of lines stays in registers.
        match self.count {
            ..=2 => self.merge::<2>(&window, &mut hit),
            _ => self.merge_all(&window, &mut hit),
        }
    }

    #[inline(never)]
    fn merge_all(&mut self, window: &Range<u64>, mut hit: &mut dyn FnMut(u64, Finishers)) {
        self.merge::<{ Player::ALL.len() }>(window, &mut hit);
    }

    #[inline(always)]
    fn merge<const N: usize>(&mut self, window: &Range<u64>, hit: &mut impl FnMut(u64, Finishers)) {
        let (mut next, mut ends, mut strides) = ([u64::MAX; N], [0; N], [0; N]);
        for player in 0..N {
            let (cells, stride) = self.lines[player].next_round(window);
            let first = if cells.is_empty() { u64::MAX } else { cells.start };
            (next[player], ends[player], strides[player]) = (first, cells.end, stride);
        }
        while let cell = next.into_iter().fold(u64::MAX, u64::min)
            && cell < u64::MAX
        {
            let mut finishers = 0;
            for player in 0..N {
                if next[player] == cell {
                    finishers |= 1 << player;
                    let after = cell + strides[player];
                    next[player] = if after < ends[player] { after } else { u64::MAX };
                }
            }
            hit(cell, Finishers(finishers));
        }
    }

    /// Moves on one round, and gives the players who have a winning cell in `window`.
    pub fn next_players(&mut self, window: Range<u64>) -> Finishers {
        let wins =
            self.lines[..self.count].iter_mut().map(|line| !line.next_round(&window).0.is_empty());
        Finishers::of(wins)
    }

    /// Moves on without looking.
    pub fn skip(&mut self, rounds: u64) {
        self.lines.iter_mut().for_each(|line| line.skip(rounds));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::random_models;

    #[test]
    fn lines_and_laps_match_the_chips_in_each_cell() {
        for walk in random_models(1).take(3000).filter_map(|model| model.walks()).flatten() {
            let position = |round: u64, cell: u64| {
                let land = |Finish { track, base, gain }: &Finish| {
                    track.land(track.start, round as i64 * base + cell as i64 * gain)
                };
                walk.finishes.iter().map(land).collect::<Vec<_>>()
            };
            let mut lines = walk.lines();
            for round in (1..20).chain(31..50) {
                lines.skip(if round == 31 { 11 } else { 0 });
                let (window, mut found) = (round * 7 % (round + 1)..round + 9, Vec::new());
                lines.next_round(window.clone(), |cell, finishers| found.push((cell, finishers.0)));
                let finishers = |cell| {
                    let players = walk.finishes.iter().zip(position(round, cell)).enumerate();
                    players.map(|(p, (f, chips))| u8::from(f.track.has_finished(chips)) << p).sum()
                };
                let expected = window.map(|cell| (cell, finishers(cell))).filter(|hit| hit.1 != 0);
                assert_eq!(found, expected.collect::<Vec<_>>(), "{walk:?} in round {round}");
            }
            if let Some(Lap { rounds, twist, period }) = walk.lap() {
                assert!(
                    [position(rounds, twist), position(0, period)]
                        == [0, 0].map(|j| position(0, j))
                );
            }
        }
    }
}
