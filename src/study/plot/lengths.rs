//! The distribution of the game's length, split by the winner.

use super::{endings_of, page, samples_name};
use crate::error::{Error, Result};
use crate::model::{Model, Track};
use crate::report::figure::curves::Sample;
use crate::report::figure::{Figure, Measure, bars};
use crate::solve::LengthOptions;
use crate::study::commands::usual_last_round;
use crate::study::record::Session;

/// Without `up-to`, the figure shows this proportion of the games that end, if `MAX_ROUNDS` suffice.
const SHOWN: f64 = 0.995;
const MAX_ROUNDS: u64 = 5_000_000;
/// Where the variance is infinite, the tail is so long that more would hide the first rounds.
const SHOWN_OF_A_LONG_TAIL: f64 = 0.9;
/// Races end within a narrow band of rounds. A quiet start, in which this proportion of the games
/// ends, is left out if it is this long and most of the axis.
const QUIET_PROPORTION: f64 = 1e-5;
const QUIET_ROUNDS: i64 = 12;
/// With its probabilities, for two or three outcomes.
const BYTES_A_BAR: u64 = 64;
/// A report costs more than a round of a small game.
const ROUNDS_A_REPORT: i64 = 64;

pub(super) fn draw(Session { query, context, .. }: &Session) -> Result<Figure> {
    let (game, up_to) = (query.case().game()?, query.options.up_to);
    if up_to.is_some_and(|rounds| rounds > MAX_ROUNDS) {
        return Err(Error::too_large("a figure shows up to 5 million rounds; lower `up-to`"));
    }
    if up_to.is_none() && game.model().map(fewest_rounds) > Some(MAX_ROUNDS) {
        return Err(Error::too_large(
            "a figure shows up to 5 million rounds, and every game lasts longer; choose smaller \
             targets",
        ));
    }
    let never = if up_to.is_none() { game.most_never(context)? } else { 0.0 };
    let may_never_end = game.model().map_or(never > QUIET_PROPORTION, Model::may_never_end);
    let has_long_tail =
        game.model().is_some_and(|model| model.has_infinite_moment(2)) && !may_never_end;
    // Rules are searched as far as the rounds go, so those are counted first.
    let most_rounds = match game.model() {
        None if up_to.is_none() => usual_last_round(game, context)?.0,
        _ => up_to.unwrap_or(MAX_ROUNDS),
    };
    let enough = (1.0 - never) * if has_long_tail { SHOWN_OF_A_LONG_TAIL } else { SHOWN };

    let (outcomes, mut page) = (game.outcomes(), page(query, &[]));
    let (mut bars, mut ended, mut quiet, mut last) = (Vec::new(), 0.0, 0, 1);
    let options = LengthOptions::default().context(context.quiet());
    for round in game.lengths(most_rounds, &options)? {
        let round = round?;
        let stack = round.wins.iter().chain([&round.draw]).take(outcomes.len());
        let stack: Vec<_> = stack.map(|probability| probability.bounds.value).collect();
        (last, ended) = (round.round as i64, round.ended.bounds.value);
        quiet = if ended <= QUIET_PROPORTION * enough { last } else { quiet };
        bars.extend(stack.iter().any(|&height| height > 0.0).then_some((last, stack)));
        if bars.len() == bars.capacity() {
            context.reserve(2 * BYTES_A_BAR * bars.len() as u64)?;
        }
        if last % ROUNDS_A_REPORT == 0 {
            context.report(up_to.map_or(ended / enough, |rounds| last as f64 / rounds as f64))?;
        }
        if up_to.is_none() && ended >= enough && ended > 0.0 {
            break;
        }
    }
    let last = up_to.map_or(last, |rounds| rounds as i64);
    let skips = quiet >= QUIET_ROUNDS && 2 * quiet > last && quiet < last && !page.options.log_y;
    let first = if skips { quiet + 1 } else { 1 };
    bars.retain(|bar| bar.0 >= first);
    if ended < 0.99 {
        let or_endless = if may_never_end { ", or never end" } else { "" };
        let percent = 100.0 * (1.0 - ended);
        page.remark(format!("about {percent:.0}% of the games last longer{or_endless}"));
    }

    let mut samples = Vec::new();
    if query.is_played {
        let played = game.simulate(&query.simulator_for(query.case())?.with_lengths())?;
        // Of the rounds after games were cut off, the simulation knows nothing.
        let is_seen = |&round: &u64| played.unfinished == 0 || played.max_rounds >= Some(round);
        for round in bars.iter().map(|bar| bar.0 as u64).filter(is_seen) {
            let counts = outcomes.iter().filter_map(|&outcome| played.ended_in(round, outcome));
            let y = played.proportion_of(counts.map(|count| count.games).sum());
            samples.push(Sample { x: round as f64, y });
        }
        page.samples_name = samples_name(&played);
    }
    // Empty bars mark the ends of the axis.
    bars.insert(0, (first, Vec::new()));
    bars.push((last, Vec::new()));
    let across = Measure::of("length of the game in rounds").whole();
    bars::draw(page, across, &endings_of(&outcomes), bars, samples)
}

/// No game is shorter than this: the rounds that the quickest player needs with their longest step.
fn fewest_rounds(model: &Model) -> u64 {
    let rounds = |(player, track): (usize, &Track)| {
        let (least, most) = model.draw_of(player).extremes(player);
        let climbs = track.modulus.is_none() || least > 0;
        if climbs { (track.highest() + 1 - track.start) / most.max(1) } else { 1 }
    };
    model.tracks.iter().enumerate().map(rounds).min().unwrap_or(1) as u64
}
