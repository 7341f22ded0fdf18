//! Where the games of a built-in model end. The kernels keep no positions, so the same games are
//! played again from the same draws, one lane at a time.

use super::CHUNK;
use super::counts::Counts;
use super::lanes::{BLOCK, LANES, quota};
use super::random::Streams;
use super::run::Run;
use crate::error::Result;
use crate::model::Model;
use crate::process::Focus;

/// `counted` has the games of each length, if no place of the position matters.
pub fn count(model: &Model, focus: &Focus, counted: &Counts, run: &Run) -> Result<Counts> {
    if focus.places.is_empty() {
        let mut counts = Counts::default();
        for (&(rounds, winner), games) in &counted.lengths {
            let outcome = winner.unwrap_or(model.players().len());
            let key = [outcome as i64, if focus.rounds { rounds as i64 } else { 0 }];
            *counts.endings.entry(key.into()).or_default() += games;
        }
        return Ok(counts);
    }
    let (streams, start) = (Streams::new(model, run.seed), model.first_position());
    run.in_parts(run.games.div_ceil(CHUNK), |chunk, report| {
        let (mut stream, games) = (streams.of_chunk(chunk), CHUNK.min(run.games - chunk * CHUNK));
        let mut lanes = Vec::from_iter((0..LANES).map(|k| (start.clone(), 0, quota(games, k))));
        let (mut counts, mut key) = (Counts::default(), Vec::new());
        while lanes.iter().any(|lane| lane.2 > 0) {
            stream.next_block(crate::simd::level());
            for (lane, (position, rounds, left)) in lanes.iter_mut().enumerate() {
                for row in 0..BLOCK {
                    if *left == 0 {
                        break;
                    }
                    let finishers = model.advance(position, stream.steps(model, row, lane));
                    let last = focus.places.iter().map(|&place| position[place]);
                    *rounds += 1;
                    match model.outcome_place(finishers) {
                        Some(k) => counts.add_ending(focus, [k as u64, *rounds], last, &mut key),
                        None if Some(*rounds) == run.max_rounds => {}
                        None => continue,
                    }
                    position.copy_from_slice(&start);
                    (*rounds, *left) = (0, *left - 1);
                }
            }
            run.context.check()?;
        }
        report(games).map(|()| counts)
    })
}
