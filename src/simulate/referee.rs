//! Plays one chunk of any game: the stream draws, the board moves, and the ledger counts.

use fearless_simd::Level;

use super::board::{self, Course, Shape, Stretch};
use super::cutoff::DEEPEST;
use super::ledger::{Counts, Ledger, Scoring};
use super::rows::{BATCH, BLOCK, History, Lanes};
use super::source::Stream;
use crate::error::Result;
use crate::model::{Finishers, Model, Outcome};

/// Batches between two reports of progress. The slowest dice take some milliseconds for each.
const REPORT_EVERY: u64 = 8;

/// A model's rules, in the form that the lanes use.
pub struct Referee {
    courses: Vec<Course>,
    scoring: Scoring,
}

impl Referee {
    pub fn new(model: &Model, max_rounds: Option<u64>, keeps_lengths: bool) -> Self {
        let (players, max_rounds) = (model.players().len(), max_rounds.unwrap_or(u64::MAX));
        let (mut precedence, mut rest) = (Vec::new(), (1 << players) - 1);
        while let Some(outcome) = model.outcome(Finishers(rest)) {
            let next = outcome.place().unwrap_or(rest.trailing_zeros() as usize);
            precedence.push(next);
            rest &= !(1 << next);
        }
        let ties_are_draws = model.outcomes().contains(&Outcome::Draw);
        Self {
            courses: (0..players).map(|player| course(model, player, max_rounds)).collect(),
            scoring: Scoring { precedence, ties_are_draws, max_rounds, keeps_lengths },
        }
    }

    /// Plays `games` games. `report` hears how many more have ended since its last call.
    pub fn play(
        &self,
        level: Level,
        mut stream: Stream,
        games: u64,
        report: &dyn Fn(u64) -> Result<()>,
    ) -> Result<Counts> {
        let (mut board, mut ledger) =
            (board::new(&self.courses), Ledger::new(&self.scoring, games));
        let mut finishes: Vec<History> = vec![[Default::default(); BATCH]; self.courses.len()];
        let (mut fresh, mut row, mut batches, mut unreported) = (Lanes::MAX, BLOCK, 0, games);
        while let Some(rounds) = ledger.next_batch() {
            let mut done = 0;
            while done < rounds {
                if row == BLOCK {
                    stream.next_block(level);
                    board.load(level, &stream.picks);
                    row = 0;
                }
                let in_block = row..BLOCK.min(row + rounds - done);
                let next = (in_block.end, done + in_block.len());
                board.advance(
                    level,
                    Stretch { in_block, in_batch: done, fresh, finishes: &mut finishes },
                );
                (row, done) = next;
                fresh = finishes
                    .iter()
                    .fold(0, |over, each| over | Lanes::from_le_bytes(each[done - 1]));
            }
            fresh |= ledger.enter(level, &finishes, rounds);
            batches += 1;
            if batches % REPORT_EVERY == 0 {
                report(std::mem::replace(&mut unreported, ledger.games_left()) - unreported)?;
            }
        }
        report(unreported).map(|()| ledger.counts)
    }
}

fn course(model: &Model, player: usize, max_rounds: u64) -> Course {
    let (track, draw) = (&model.tracks()[player], model.draw_of(player));
    let (start, shape) = match track.modulus {
        Some(length) => (track.start, Shape::Circle { length }),
        None => {
            // A floor that no game can fall through changes nothing, and lets the lanes be narrow.
            let fall = draw.extremes(player).0.min(0).unsigned_abs().saturating_mul(max_rounds);
            let by_the_end = track.start - fall.min(DEEPEST) as i64;
            let floor = model.lowest(player).map_or(by_the_end, |lowest| lowest.max(by_the_end));
            let target = track.highest() + 1;
            (track.start - target, Shape::Line { floor: floor - target })
        }
    };
    Course::new(player.min(model.draws().len() - 1), draw.steps_of(player).collect(), start, shape)
}
