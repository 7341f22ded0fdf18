//! Plays many games side by side, a round at a time. A lane whose game stops begins the next.

use std::ops::Range;

use super::memo::Memo;
use super::stream::{LANES, Stream, Streams};
use super::traps::Traps;
use super::vector;
use crate::context::Context;
use crate::error::Result;
use crate::process::CustomGame;
use crate::process::vector::{Assumption, FAILED, FIRST_OUTCOME};
use crate::simulate::counts::Counts;
use crate::simulate::lanes::LANES as GROUPS;
use crate::simulate::run::{Report, Run};
use crate::simulate::seed::custom_key;

/// The game of a lane that has none.
pub const IDLE: u64 = u64::MAX;
/// The rounds between two checks of the games' ages and of the context.
const ROUNDS_A_CHECK: u64 = 64;
/// From this age on, the oldest game's position is searched for a trap each time that the age doubles.
const SUSPECT_AGE: u64 = 512;

/// What a kernel plays a round with.
pub struct Round<'a> {
    pub streams: &'a mut Streams,
    pub games: &'a [u64; LANES],
    pub assumed: &'a mut [Assumption],
    /// It receives each lane whose game stops, with its fate. Such a lane goes back to the start.
    pub stops: &'a mut Vec<(usize, i64)>,
    pub context: &'a Context,
}

pub trait Kernel {
    /// Plays a round in each lane, and says whether it could. If not, all its games are spoilt.
    fn round(&mut self, round: Round) -> Result<bool>;

    /// A number of the position on which a lane's game has just ended, times any scale that its
    /// code has for it.
    fn last(&self, lane: usize, place_in_focus: usize) -> i64;

    fn position(&self, lane: usize) -> Vec<i64>;

    fn restart(&mut self, lane: usize);
}

pub struct Lanes<'a> {
    game: &'a CustomGame,
    run: &'a Run<'a>,
    take: &'a dyn Fn() -> Range<u64>,
    key: u64,
    max_rounds: u64,
    /// The games that were taken and have not begun, and the number of those that are under way.
    waiting: Range<u64>,
    playing: usize,
    reported: u64,
    /// The rounds that the lanes have played.
    now: u64,
    /// For each lane: its game, when that began, and its stream.
    games: [u64; LANES],
    began: [u64; LANES],
    streams: Streams,
    assumed: Vec<Assumption>,
    traps: Traps,
    suspect_age: u64,
    counts: Counts,
}

impl<'a> Lanes<'a> {
    /// Lanes for the games that `take` gives, until it gives none.
    pub fn new(game: &'a CustomGame, run: &'a Run, take: &'a dyn Fn() -> Range<u64>) -> Self {
        let (wins, lane_rounds) = (vec![0; game.outcomes.len()], vec![0; GROUPS]);
        Self {
            game,
            run,
            take,
            key: custom_key(game, run.seed),
            max_rounds: run.max_rounds.unwrap_or(u64::MAX),
            waiting: 0..0,
            playing: LANES,
            reported: 0,
            now: 0,
            games: [IDLE; LANES],
            began: [0; LANES],
            streams: Streams::IDLE,
            assumed: Vec::new(),
            traps: Traps::new(game, run.context),
            suspect_age: SUSPECT_AGE,
            counts: Counts { wins, lane_rounds, ..Counts::default() },
        }
    }

    /// Vector code is made anew whenever it finds one of its assumptions wrong, and the memo takes
    /// over if it fails for another reason. The games that were under way then begin again.
    pub fn play(mut self, mut has_vectors: bool, report: Report) -> Result<Counts> {
        let (game, places) = (self.game, self.run.focus.map_or(&[][..], |focus| &focus.places));
        let mut all = Counts::default();
        (0..LANES).for_each(|lane| self.begin_next(lane));
        while self.playing > 0 {
            let code = has_vectors.then(|| game.source.vector_code(places, &mut self.assumed));
            let (scales, mut kernel) = match code.flatten() {
                Some(code) => (code.scales.clone(), vector::kernel(code, game.start.len())),
                None => (Vec::new(), Box::new(Memo::new(game, places, self.run.context)) as _),
            };
            (0..LANES).for_each(|lane| self.begin(lane, self.games[lane]));
            let assumed = self.assumed.clone();
            self.play_on(&mut *kernel, report)?;
            has_vectors = assumed != self.assumed;
            for (mut ending, games) in self.counts.endings.drain() {
                for (number, &scale) in ending[2..].iter_mut().zip(&scales) {
                    *number = game.source.word(*number, scale);
                }
                *all.endings.entry(ending).or_default() += games;
            }
        }
        self.counts.rounds = self.counts.lane_rounds.iter().sum();
        self.report(report).map(|()| all + self.counts)
    }

    fn play_on(&mut self, kernel: &mut dyn Kernel, report: Report) -> Result<()> {
        let (mut stops, mut key, mut next_check) = (Vec::new(), Vec::new(), self.now + 1);
        while self.playing > 0 {
            let Self { streams, games, assumed, run: Run { context, .. }, .. } = self;
            if !kernel.round(Round { streams, games, assumed, stops: &mut stops, context })? {
                return Ok(());
            }
            self.now += 1;
            for (lane, fate) in stops.drain(..) {
                let outcome = (fate - FIRST_OUTCOME) as usize;
                let rounds = self.now - self.began[lane];
                match (self.games[lane], self.run.focus) {
                    (IDLE, _) => continue,
                    (game, _) if fate == FAILED => {
                        let turns = self.game.turns(Stream::new(self.key, game), self.run.context);
                        return turns.take(rounds as usize).try_for_each(|turn| turn.map(drop));
                    }
                    (_, Some(focus)) => {
                        let last = (0..focus.places.len()).map(|place| kernel.last(lane, place));
                        self.counts.add_ending(focus, [outcome as u64, rounds], last, &mut key);
                    }
                    (_, None) => {}
                }
                self.counts.wins[outcome] += 1;
                if self.run.lengths {
                    *self.counts.lengths.entry((rounds, Some(outcome))).or_default() += 1;
                }
                self.stop(lane, rounds);
            }
            if self.now == next_check {
                next_check = self.now + ROUNDS_A_CHECK.min(self.max_rounds - self.cut_off(kernel));
                self.counts.check_endings().and(self.report(report))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, lane: usize, game: u64) {
        (self.games[lane], self.began[lane]) = (game, self.now);
        self.streams.set(lane, Stream::new(self.key, game));
    }

    #[inline(always)]
    fn begin_next(&mut self, lane: usize) {
        let game = self.waiting.next().or_else(|| self.take_more());
        self.begin(lane, game.unwrap_or(IDLE));
    }

    #[cold]
    fn take_more(&mut self) -> Option<u64> {
        self.waiting = (self.take)();
        self.playing -= usize::from(self.waiting.is_empty());
        self.waiting.next()
    }

    fn report(&mut self, report: Report) -> Result<()> {
        let stopped = self.counts.wins.iter().sum::<u64>() + self.counts.unfinished;
        report(stopped - std::mem::replace(&mut self.reported, stopped))
    }

    #[inline(always)]
    fn stop(&mut self, lane: usize, rounds: u64) {
        let rounds = u128::from(rounds);
        self.counts.lane_rounds[self.games[lane] as usize % GROUPS] += rounds;
        self.counts.squares = self.counts.squares.wrapping_add(rounds * rounds);
        self.begin_next(lane);
    }

    /// Cuts off the games that are too old or in a trap, and gives the greatest age that is left.
    fn cut_off(&mut self, kernel: &mut dyn Kernel) -> u64 {
        let mut oldest = 0;
        for lane in 0..LANES {
            let age = if self.games[lane] == IDLE { 0 } else { self.now - self.began[lane] };
            let search = if age >= self.suspect_age { age / 2 } else { 0 };
            let is_suspect = search > 0 || age > 0 && !self.traps.points.is_empty();
            if age == self.max_rounds
                || is_suspect && self.traps.holds(kernel.position(lane), search)
            {
                self.counts.unfinished += 1;
                self.stop(lane, self.max_rounds);
                kernel.restart(lane);
            } else {
                (oldest, self.suspect_age) = (oldest.max(age), self.suspect_age.max(4 * search));
            }
        }
        oldest
    }
}
