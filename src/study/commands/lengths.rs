//! `lengths`: who wins in which round.

use super::about_game;
use crate::any_game::AnyGame;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::expr::value::Value;
use crate::model::Outcome;
use crate::solve::{LengthOptions, Quantity, RoundOdds};
use crate::study::facts::Effort;
use crate::study::facts::digits::{Digits, Reader};
use crate::study::facts::field::{self, Shape};
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::case::Case;
use crate::study::request::{Key, Note, typed};
use crate::study::table::Rows;
use crate::study::table::column::Column;
use crate::study::table::story::Story;

/// Without `up-to`, the rows go on until this share of the games that end have ended.
const SHOWN: f64 = 0.995;
/// That round is looked for within each of these in turn, as a method is chosen for its length.
const HORIZONS: [u64; 4] = [128, 4096, 65_536, 1_000_000];
/// Rows of doubles between two looks at the context.
const ROUNDS_A_CHECK: u64 = 64;

/// The chances of a round: each outcome's, and that of an end so far.
fn chances(round: &RoundOdds, outcomes: usize) -> impl Iterator<Item = &Quantity> + Clone {
    round.wins.iter().chain([&round.draw]).take(outcomes).chain([&round.ended])
}

/// The last round to show, and whether the usual share of the games has ended by then.
pub(crate) fn usual_last_round(game: &AnyGame, context: &Context) -> Result<(u64, bool)> {
    let never = game.most_never(context)?;
    let mut last = 0;
    for horizon in HORIZONS {
        let rounds = match game.lengths(horizon, &LengthOptions::default().context(context.quiet()))
        {
            Err(error) if error.kind() == ErrorKind::TooLarge && last > 0 => break,
            rounds => rounds?,
        };
        for round in rounds {
            let round = round?;
            if round.ended.bounds.value >= SHOWN * (1.0 - never) && round.ended.bounds.value > 0.0 {
                return Ok((round.round, true));
            }
        }
        last = horizon;
    }
    Ok((last, false))
}

/// Whether bounds leave open some of the places that were asked for.
pub fn is_unsettled(quantity: &Quantity, shape: Shape, digits: Digits) -> bool {
    matches!(digits, Digits::Asked(_))
        && quantity.exact.is_none()
        && quantity.bounds.upper.is_finite()
        && digits.effort_for(&quantity.into(), shape) == Some(Effort::Fractions)
}

pub fn start(inquiry: Inquiry, case: Case) -> Result<Rows> {
    let (request, game, context) = (&inquiry.games.request, case.any(), &inquiry.context);
    let given = request.read(Key::UpTo, typed::whole)?;
    let (up_to, is_enough) =
        given.map_or_else(|| usual_last_round(game, context), |last| Ok((last, true)))?;
    let (outcomes, digits) = (game.outcomes(), inquiry.reader.digits_in_table(inquiry.places));
    let options = LengthOptions::default().context(context.quiet());
    let mut is_exact = request.has(Key::Exact);
    if !is_exact && matches!(digits, Digits::Asked(_)) {
        // Digits that were asked for must all be known, which a first pass finds out.
        for round in game.lengths(up_to, &options)? {
            is_exact =
                chances(&round?, outcomes.len()).any(|q| is_unsettled(q, Shape::Decimal, digits));
            if is_exact {
                break;
            }
        }
    }
    let rounds = game.lengths(up_to, &if is_exact { options.exact() } else { options });
    let rounds = rounds.map_err(|error| match is_exact && !request.has(Key::Exact) {
        true => error.within("`digits` needs fractions here"),
        false => error,
    })?;
    let is_played = request.has(Key::Games) || request.has(Key::Seed);
    let simulate = || game.simulate(&inquiry.simulator_for(&case)?.with_lengths());
    let tally = is_played.then(simulate).transpose()?;

    // Each outcome's column, and then that of the games that have ended.
    let named = outcomes.iter().map(|outcome| match outcome {
        Outcome::Draw => ("tie", "Draw".into()),
        _ => (outcome.name(), outcome.title()),
    });
    let named: Vec<_> = named.chain([("ended", "Ended so far".into())]).collect();
    let is_chosen = request.has(Key::Columns);
    let with_fractions = request.has(Key::Exact)
        || is_chosen
        || matches!(inquiry.reader, Reader::Json | Reader::Library);
    let mut columns = vec![Column::new("round", "Round", Shape::Whole)];
    columns.extend(named.iter().map(|(name, title)| Column::new(*name, title, Shape::Decimal)));
    for (name, title) in named.iter().filter(|_| with_fractions) {
        columns.push(Column::new(
            format!("{name}_exact"),
            format!("{title}, exact"),
            Shape::Fraction,
        ));
    }
    for (name, title) in named.iter().filter(|_| is_played) {
        columns.push(Column::new(format!("sim_{name}"), format!("{title}, sim."), Shape::Decimal));
    }
    let mut table = about_game(&inquiry, &case, columns);
    if let Some(tally) = &tally {
        table.about += &format!(", {} games, seed {}", tally.games, tally.seed);
        table.drawn_seed = inquiry.drawn_seed;
        table.notes.extend(table.drawn_seed.map(Note::of_seed));
    }
    table.notes.extend((!is_enough).then(|| {
        Note::new(format!("many games last beyond these {up_to} rounds; `up-to` sets the last"))
    }));
    // Scripts rely on what the first release wrote for such a request.
    let keeps_its_first_form = case.game.is_some() && given.is_some() && !is_played && !is_chosen;
    if keeps_its_first_form {
        table.story = Story::Rows;
    }

    let context = context.clone();
    let rows = Rows::streamed(table, Some(up_to), move |deliver| {
        let mut games_ended = 0;
        for round in rounds {
            let round = round?;
            let chances = chances(&round, outcomes.len());
            let mut values = vec![Value::whole(round.round)];
            values.extend(chances.clone().map(Value::from));
            values.extend(chances.filter(|_| with_fractions).map(field::fraction));
            if let Some(tally) = &tally {
                let counts =
                    outcomes.iter().flat_map(|&outcome| tally.ended_in(round.round, outcome));
                let mut counts: Vec<_> = counts.map(|count| count.games).collect();
                games_ended += counts.iter().sum::<u64>();
                counts.push(games_ended);
                // Of the rounds after games were cut off, the simulation knows nothing.
                let is_seen = tally.unfinished == 0 || tally.max_rounds >= Some(round.round);
                let share = |games| Value::from(is_seen.then(|| field::per_game(games, tally)));
                values.extend(counts.into_iter().map(share));
            }
            deliver(Some(values))?;
            if round.ended.exact.is_some() || round.round.is_multiple_of(ROUNDS_A_CHECK) {
                context.report(round.round as f64 / up_to as f64).and_then(|()| deliver(None))?;
            }
        }
        Ok(Vec::new())
    });
    // Programs may count on the columns that this CSV has always had.
    let is_kept = |column: &Column| !column.name.starts_with("ended");
    let kept = (0..rows.columns().len()).filter(|&k| is_kept(&rows.columns()[k])).collect();
    Ok(if keeps_its_first_form && inquiry.reader == Reader::Csv {
        rows.with_only(kept)
    } else {
        rows
    })
}
