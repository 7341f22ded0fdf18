//! Who wins in each round, by plain rounds of forward propagation with next to nothing trimmed.

use super::{JointDistribution, Style, cost};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Model, Walk};
use crate::number::estimate::Estimate;
use crate::solve::numeric::double_double::{DoubleDouble, UNDERFLOW};
use crate::solve::problem::parts_of;

/// What is trimmed in this many rounds stays below `UNDERFLOW`.
pub const MAX_ROUNDS: u64 = 100_000_000;
/// Rounds that forward propagation plays at a time, if they take at most the time after it.
const STRETCH: u64 = 256;
const STRETCH_SECONDS: f64 = 0.02;
/// Trimming next to nothing makes a window this many times as wide as when solving.
const UNTRIMMED: f64 = 6.0;

/// The seconds and the bytes for this many rounds.
pub fn cost(walks: &[Walk], rounds: f64) -> (f64, f64) {
    let (seconds, bytes) = cost::of_walks(walks, rounds, Style::Plain);
    (seconds * UNTRIMMED, bytes * UNTRIMMED)
}

/// Each call gives the parts of the next round.
pub fn each(model: Model, walks: &[Walk]) -> impl FnMut(&Context) -> Result<Vec<Estimate>> + use<> {
    let (players, mut joint) = (model.players().len(), JointDistribution::new(walks, Style::Plain));
    let may_win: Vec<_> = (0..players).map(|player| model.may_win(player)).collect();
    let last_round = model.most_rounds().unwrap_or(u64::MAX);
    let mut lines: Vec<_> =
        walks.iter().map(|walk| (walk.lines(), walk.span() as u64, walk.copies.clone())).collect();
    let (mut round, mut stretch, mut ahead) = (0, 1, Vec::<Vec<DoubleDouble>>::new());
    move |context| {
        round += 1;
        if round > last_round {
            return Ok(vec![Estimate::certain(0.0); players + 1]);
        }
        if ahead.is_empty() {
            let (end, before) = (joint.round + stretch, joint.status.seconds);
            joint.advance(end, UNDERFLOW * end as f64 / MAX_ROUNDS as f64 / 2.0, context)?;
            // The last round comes first, so that the next can be popped.
            ahead = vec![vec![DoubleDouble::ZERO; players + 1]; stretch as usize];
            for win in &joint.wins {
                parts_of(&model, win.finishers)
                    .for_each(|part| ahead[(end - win.round) as usize][part] += win.mass.into());
            }
            let is_quick = joint.status.seconds - before < STRETCH_SECONDS;
            stretch = if is_quick { STRETCH.min(2 * stretch) } else { stretch.div_ceil(2) };
        }
        // Where no cell wins, the probability is exactly 0.
        let finishers = lines.iter_mut().fold(0, |all, (lines, span, copies)| {
            let own = lines.next_players(0..round * *span + 1).0;
            copies.iter().fold(all, |all, first| all | own << first)
        });
        let estimate = |(part, DoubleDouble { high, .. }): (usize, DoubleDouble)| {
            let can_finish = |&may_win: &bool| may_win && finishers >> part & 1 == 1;
            let is_possible = may_win.get(part).map_or(finishers.count_ones() > 1, can_finish);
            let error = high * joint.status.error_of_wins + 2.0 * UNDERFLOW;
            if is_possible { Estimate::around(high, error) } else { Estimate::certain(0.0) }
        };
        let parts = ahead.pop().expect("a stretch has rounds");
        Ok(parts.into_iter().enumerate().map(estimate).collect())
    }
}
