//! How far down play can go, and so whether its positions are finite.

use dashu_ratio::RBig;
use rustc_hash::FxHashSet;

use super::{Draw, Track};
use crate::error::{Error, Result};

/// Moves that could lead down for ever are searched this far, in case wins bar the way. It is
/// the positions times the moves, and takes some milliseconds.
const MAX_SEARCH: usize = 200_000;

/// For each player a total that they never fall below while in play, or `None` if there is none.
pub fn lowest(draws: &[Draw], tracks: &[Track]) -> Result<Vec<Option<i64>>> {
    let least_steps =
        draws.iter().flat_map(|draw| draw.players.clone().map(|p| draw.extremes(p).0));
    let players: Vec<_> = tracks.iter().zip(least_steps).collect();
    let racing = players.iter().filter(|(track, _)| track.modulus.is_none());
    let longest = racing.filter_map(|(track, least)| track.rounds_repeating(*least)).min();
    let alone = players.iter().map(|&(track, least)| match track.modulus {
        Some(_) => Some(0),
        None if least >= 0 => Some(track.start),
        None => track.floor.max(longest.map(|rounds| track.start + (rounds as i64 - 1) * least)),
    });
    let alone: Vec<_> = alone.collect();
    if draws[0].players.len() == 1 || alone.iter().all(Option::is_some) {
        return Ok(alone);
    }
    let together = by_weighting(&draws[0], tracks).or_else(|| by_search(&draws[0], tracks));
    let together = together.ok_or_else(|| {
        Error::unsolvable(
            "`moves` can take players down without limit, so the positions are endless; give a \
             `floor`, or give each player a die with `steps`, or state the game in `rules`",
        )
    })?;
    Ok(alone.into_iter().zip(together).map(|(alone, together)| alone.max(Some(together))).collect())
}

/// If no move lowers some positively weighted sum of the totals, a player falls only as far as
/// the others can rise.
fn by_weighting(draw: &Draw, tracks: &[Track]) -> Option<Vec<i64>> {
    let weights = weights_never_lowered(draw)?;
    let slack = |player: usize| {
        &weights[player] * RBig::from(tracks[player].highest() - tracks[player].start)
    };
    let all_slack = (0..tracks.len()).fold(RBig::ZERO, |sum, player| sum + slack(player));
    let lowest = |player: usize| {
        let fall = i64::try_from(((&all_slack - slack(player)) / &weights[player]).floor()).ok()?;
        (fall < i64::MAX / 2).then(|| tracks[player].start - fall)
    };
    (0..tracks.len()).map(lowest).collect()
}

/// The simplex method with Bland's rule, on: mix moves so that every player loses, by as much as
/// possible. Either that is unbounded, or the dual solution is the weights, each at least 1.
fn weights_never_lowered(draw: &Draw) -> Option<Vec<RBig>> {
    let players = draw.players.len();
    let unit = |row: usize| (0..players).map(|k| RBig::from(u8::from(k == row))).collect();
    let dot = |row: &[RBig], steps: &[i64]| {
        row.iter().zip(steps).fold(RBig::ZERO, |sum, (entry, &step)| sum + entry * RBig::from(step))
    };
    // A column is a player's loss, which gains 1, or a move, which gains nothing.
    let losses: Vec<Vec<i64>> =
        (0..players).map(|row| (0..players).map(|k| i64::from(k == row)).collect()).collect();
    let columns =
        || losses.iter().map(|loss| (&loss[..], 1)).chain(draw.outcomes().map(|m| (m, 0)));
    let (mut weights, mut basis) = (vec![RBig::ONE; players], (0..players).collect::<Vec<_>>());
    let mut inverse: Vec<Vec<RBig>> = (0..players).map(unit).collect();
    loop {
        let profits =
            columns().map(|(column, gain)| (column, RBig::from(gain) - dot(&weights, column)));
        let Some((entering, (column, profit))) =
            profits.enumerate().find(|(_, (_, p))| *p > RBig::ZERO)
        else {
            return Some(weights);
        };
        let entries: Vec<_> = inverse.iter().map(|row| dot(row, column)).collect();
        let leaving =
            (0..players).filter(|&row| entries[row] > RBig::ZERO).min_by_key(|&row| basis[row])?;
        let pivot: Vec<_> =
            inverse[leaving].iter().map(|entry| entry / &entries[leaving]).collect();
        for (row, factor) in inverse.iter_mut().zip(&entries).chain([(&mut weights, &-profit)]) {
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= pivot * factor);
        }
        (inverse[leaving], basis[leaving]) = (pivot, entering);
    }
}

fn by_search(draw: &Draw, tracks: &[Track]) -> Option<Vec<i64>> {
    let start: Vec<_> = tracks.iter().map(|track| track.start).collect();
    let (mut seen, mut waiting) = (FxHashSet::from_iter([start.clone()]), vec![start]);
    while let Some(position) = waiting.pop() {
        for steps in draw.outcomes() {
            let next: Vec<_> =
                (0..tracks.len()).map(|p| tracks[p].land(position[p], steps[p])).collect();
            let is_over = tracks.iter().zip(&next).any(|(track, &chips)| track.has_finished(chips));
            if !is_over && seen.insert(next.clone()) {
                waiting.push(next);
            }
        }
        if seen.len() * draw.len() > MAX_SEARCH {
            return None;
        }
    }
    (0..tracks.len()).map(|player| seen.iter().map(|position| position[player]).min()).collect()
}
