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
            let key = [
                winner.unwrap_or(model.players().len()) as i64,
                if focus.rounds { rounds as i64 } else { 0 },
            ];
            *counts.endings.entry(key.into()).or_default() += games;
        }
        return Ok(counts);
    }
    let (streams, start) = (
        Streams::new(model, run.seed),
        Vec::from_iter(model.tracks().iter().map(|track| track.start)),
    );
    run.in_parts(run.games.div_ceil(CHUNK), |chunk, report| {
        let (mut stream, games) = (streams.of_chunk(chunk), CHUNK.min(run.games - chunk * CHUNK));
        let mut lanes: Vec<_> =
            (0..LANES).map(|lane| (start.clone(), 0, quota(games, lane))).collect();
        let (mut counts, mut key) = (Counts::default(), Vec::new());
        while lanes.iter().any(|lane| lane.2 > 0) {
            stream.next_block(crate::simd::level());
            for (lane, (position, rounds, left)) in lanes.iter_mut().enumerate() {
                for row in 0..BLOCK {
                    if *left == 0 {
                        break;
                    }
                    let steps = model
                        .draws()
                        .iter()
                        .zip(&stream.picks)
                        .flat_map(|(draw, picks)| draw.outcome(picks.get(row, lane)));
                    steps
                        .zip(model.tracks())
                        .zip(&mut *position)
                        .for_each(|((&step, track), chips)| *chips = track.land(*chips, step));
                    *rounds += 1;
                    match model.outcome_place(model.finishers(position)) {
                        Some(outcome) => counts.add_ending(
                            focus,
                            [outcome as u64, *rounds],
                            focus.places.iter().map(|&place| position[place]),
                            &mut key,
                        ),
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
