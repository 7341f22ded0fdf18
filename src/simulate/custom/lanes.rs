//! Plays many games side by side, so that no look-up waits for the one before it.
//!
//! ```text
//! start a game in each idle lane, and draw each lane's next word
//! four times, for each lane:  entry = memo[row of entry + cell of the next 16 bits]
//!                             if that is an outcome or unknown, resolve the lane alone
//! ```

use std::ops::Range;

use fearless_simd::dispatch;

use super::MOST_NUMBERS;
use super::memo::{IDLE, Memo, STOP, TRAPPED, UNKNOWN};
use super::stream::{NUMBERS_A_WORD, STEP, Stream, Uniform};
use crate::error::{Error, ErrorKind, Result};
use crate::process::{CustomGame, Machine, round_too_long};
use crate::simulate::counts::Counts;
use crate::simulate::lanes::{LANES, lanes_in};
use crate::simulate::run::{Report, Run};
use crate::simulate::seed::{custom_key, mix};

/// The words between two checks of the games' ages and of the context.
const WORDS_A_CHECK: u64 = 64;

pub struct Lanes<'a> {
    game: &'a CustomGame,
    run: &'a Run<'a>,
    machine: Box<dyn Machine>,
    memo: Memo,
    start: Vec<i64>,
    ending: Vec<i64>,
    key: u64,
    max_rounds: u64,
    counts: Counts,
    /// The games that have stopped since the last report, and the lanes that have none.
    stopped: u64,
    idle: Vec<usize>,
    /// For each lane: its game, its stream's state, and the entry that led to its point.
    games: [u64; LANES],
    states: [u64; LANES],
    at: [u32; LANES],
    /// Its rounds up to the last check and since then, and the checks since a round last ended.
    old_rounds: [u64; LANES],
    new_rounds: [u32; LANES],
    stalled: [u64; LANES],
}

impl<'a> Lanes<'a> {
    pub fn new(game: &'a CustomGame, run: &'a Run) -> Self {
        let places = run.focus.map_or(&[][..], |focus| &focus.places);
        let (wins, lane_rounds) = (vec![0; game.outcomes().len()], vec![0; LANES]);
        Self {
            game,
            run,
            machine: game.machine(places, run.context),
            start: game.start_with(places),
            ending: Vec::new(),
            memo: Memo::new(1),
            key: custom_key(game, run.seed),
            max_rounds: run.max_rounds.unwrap_or(u64::MAX),
            counts: Counts { wins, lane_rounds, ..Counts::default() },
            stopped: 0,
            idle: (0..LANES).collect(),
            games: [0; LANES],
            states: [0; LANES],
            at: [IDLE; LANES],
            old_rounds: [0; LANES],
            new_rounds: [0; LANES],
            stalled: [0; LANES],
        }
    }

    /// Plays the games that `take` gives, until it gives none.
    pub fn play(mut self, take: &dyn Fn() -> Range<u64>, report: Report) -> Result<Counts> {
        let (mut games, mut start) = (take(), self.memo.entry_for(&self.start));
        for words in 1.. {
            while let Some(lane) = self.idle.pop_if(|_| !games.is_empty()) {
                let game = games.start;
                (self.games[lane], self.at[lane]) = (game, start);
                self.states[lane] = Stream::new(self.key, game).state;
                games = if game + 1 == games.end { take() } else { game + 1..games.end };
            }
            if self.idle.len() == LANES {
                break;
            }
            dispatch!(crate::simd::level(), _ => self.play_word())?;
            if let Some(mut memo) = self.memo.successor() {
                self.at = self.at.map(|entry| {
                    if entry == IDLE { IDLE } else { memo.entry_for(self.memo.point(entry)) }
                });
                (start, self.memo) = (memo.entry_for(&self.start), memo);
            }
            if words % WORDS_A_CHECK == 0 {
                self.check_ages().and(self.counts.check_endings())?;
                report(std::mem::take(&mut self.stopped))?;
            }
        }
        report(self.stopped).map(|()| self.counts)
    }

    #[inline(always)]
    fn play_word(&mut self) -> Result<()> {
        let (mut words, cells) = ([0; LANES], self.memo.cells);
        for (word, state) in words.iter_mut().zip(&mut self.states) {
            (*word, *state) = (mix(*state), state.wrapping_add(STEP));
        }
        for part in 0..NUMBERS_A_WORD {
            let mut next = [0; LANES];
            for ((next, &word), &at) in next.iter_mut().zip(&words).zip(&self.at) {
                // Where 16 bits leave the cell open, the place is past the memo's end.
                let scaled = u32::from((word >> (16 * part)) as u16) * cells;
                let is_open = (scaled & 0xffff) + cells > 1 << 16;
                *next = if is_open { u32::MAX } else { at / 2 + (scaled >> 16) };
            }
            for next in &mut next {
                *next = self.memo.entries.get(*next as usize).copied().unwrap_or(UNKNOWN);
            }
            let add_stop =
                |set: u64, (bit, entry): (usize, &u32)| set | u64::from(entry >> 31) << bit;
            let stops = |half: &[u32]| u128::from(half.iter().enumerate().fold(0, add_stop));
            for lane in lanes_in(stops(&next[..64]) | stops(&next[64..]) << 64) {
                next[lane] = self.resolve(lane, next[lane], || Uniform::new(words[lane], part))?;
            }
            self.new_rounds.iter_mut().zip(&next).for_each(|(rounds, entry)| *rounds += entry & 1);
            self.at = next;
        }
        Ok(())
    }

    /// The entry with which a lane goes on, where its look-up gave no point.
    #[inline(always)]
    fn resolve(
        &mut self,
        lane: usize,
        mut entry: u32,
        uniform: impl FnOnce() -> Uniform,
    ) -> Result<u32> {
        let rounds = self.old_rounds[lane] + u64::from(self.new_rounds[lane]);
        if entry == UNKNOWN && rounds < self.max_rounds {
            entry = self.roll(lane, uniform())?;
            if entry < STOP {
                return Ok(entry);
            }
        }
        let outcome =
            (entry != TRAPPED && rounds < self.max_rounds).then_some((entry ^ STOP) as usize);
        let ending = outcome.map(|ending| &self.memo.endings[ending]);
        if let Some(((outcome, position), focus)) = ending.zip(self.run.focus) {
            self.counts.add_ending(
                focus,
                [*outcome as u64, rounds + 1],
                |place| position[place],
                &mut self.ending,
            );
        }
        self.stop(lane, ending.map(|(outcome, _)| (*outcome, rounds + 1)));
        Ok(IDLE)
    }

    #[inline(never)]
    fn roll(&mut self, lane: usize, uniform: Uniform) -> Result<u32> {
        self.run.context.check()?;
        let entry = self.memo.follow(self.at[lane], uniform, &mut *self.machine);
        entry.map_err(|error| self.in_full(lane, error))
    }

    /// The same error from the lane's game played on its own, which knows all the round's rolls.
    fn in_full(&self, lane: usize, error: Error) -> Error {
        let turns = self.game.turns(Stream::new(self.key, self.games[lane]), self.run.context);
        let rounds = if error.kind() == ErrorKind::Invalid { self.max_rounds } else { 0 };
        turns.take(rounds as usize).find_map(Result::err).unwrap_or(error)
    }

    /// Counts a lane's game, which has an outcome and a length unless it is cut off.
    #[inline(always)]
    fn stop(&mut self, lane: usize, ending: Option<(usize, u64)>) {
        let length = u128::from(ending.map_or(self.max_rounds, |(_, length)| length));
        self.counts.rounds += length;
        self.counts.lane_rounds[self.games[lane] as usize % LANES] += length;
        self.counts.squares = self.counts.squares.wrapping_add(length * length);
        match ending {
            Some((outcome, _)) => self.counts.wins[outcome] += 1,
            None => self.counts.unfinished += 1,
        }
        if let Some((outcome, length)) = ending.filter(|_| self.run.lengths) {
            *self.counts.lengths.entry((length, Some(outcome))).or_default() += 1;
        }
        (self.old_rounds[lane], self.new_rounds[lane], self.stalled[lane]) = (0, 0, 0);
        self.stopped += 1;
        self.idle.push(lane);
    }

    /// Cuts off the games that are too old, and looks for a trap where one has doubled its age.
    fn check_ages(&mut self) -> Result<()> {
        for lane in 0..LANES {
            let (before, more) =
                (self.old_rounds[lane], u64::from(std::mem::take(&mut self.new_rounds[lane])));
            self.old_rounds[lane] += more;
            self.stalled[lane] =
                if more == 0 && self.at[lane] != IDLE { self.stalled[lane] + 1 } else { 0 };
            if self.stalled[lane] * WORDS_A_CHECK * NUMBERS_A_WORD as u64 > MOST_NUMBERS {
                return Err(round_too_long());
            }
            if before + more >= self.max_rounds {
                self.stop(lane, None);
                self.at[lane] = IDLE;
            } else if before > 0 && (before + more).ilog2() > before.ilog2() {
                self.memo.mark_trap(self.at[lane], (before / 64).min(1 << 16) as usize);
            }
        }
        Ok(())
    }
}
