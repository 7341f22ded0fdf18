//! Plays one chunk of any built-in game: it draws, moves the players and counts, a batch at a time.

use fearless_simd::Level;

use super::Chunk;
use super::counter::{Counter, Scoring};
use super::positions::{self, Rounds, Walk};
use crate::error::Result;
use crate::model::{Finishers, Model, Outcome};
use crate::simulate::counts::Counts;
use crate::simulate::lanes::{BATCH, BLOCK, History, Lanes};
use crate::simulate::run::Run;

/// Batches between two reports of progress. The slowest dice take some milliseconds for each.
const REPORT_EVERY: u64 = 8;

/// A model's rules, in the form that the lanes use.
pub struct Rules {
    walks: Vec<Walk>,
    scoring: Scoring,
}

impl Rules {
    pub fn new(model: &Model, run: &Run) -> Self {
        let (players, max_rounds) = (model.players().len(), run.max_rounds.unwrap_or(u64::MAX));
        let (mut precedence, mut rest) = (Vec::new(), (1 << players) - 1);
        while let Some(outcome) = model.outcome(Finishers(rest)) {
            let next = outcome.place().unwrap_or(rest.trailing_zeros() as usize);
            precedence.push(next);
            rest &= !(1 << next);
        }
        let ties_are_draws = model.outcomes().contains(&Outcome::Draw);
        Self {
            walks: (0..players).map(|player| Walk::new(model, player, max_rounds)).collect(),
            scoring: Scoring { precedence, ties_are_draws, max_rounds, keeps_lengths: run.lengths },
        }
    }

    pub fn play(&self, level: Level, Chunk { games, mut stream, report }: Chunk) -> Result<Counts> {
        let mut positions = positions::new(&self.walks);
        let mut counter = Counter::new(&self.scoring, games);
        let finishes: &mut [History] = &mut vec![[Default::default(); BATCH]; self.walks.len()];
        let (mut fresh, mut row, mut batches, mut unreported) = (Lanes::MAX, BLOCK, 0, games);
        while let Some(rounds) = counter.next_batch() {
            let mut done = 0;
            while done < rounds {
                if row == BLOCK {
                    stream.next_block(level);
                    positions.load(level, &stream.picks);
                    row = 0;
                }
                let (in_block, in_batch) = (row..BLOCK.min(row + rounds - done), done);
                (row, done) = (in_block.end, done + in_block.len());
                positions.advance(level, Rounds { in_block, in_batch, fresh, finishes });
                let last_round = finishes.iter().map(|each| Lanes::from_le_bytes(each[done - 1]));
                fresh = last_round.fold(0, |over, lanes| over | lanes);
            }
            fresh |= counter.count(level, finishes, rounds);
            batches += 1;
            if batches % REPORT_EVERY == 0 {
                let left = counter.totals.games_left();
                report(std::mem::replace(&mut unreported, left) - left)?;
            }
        }
        report(unreported).map(|()| counter.totals.finish(counter.counts))
    }
}
