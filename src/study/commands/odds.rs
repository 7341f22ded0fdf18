//! `solve`, `simulate` and `compare`: one record for one game.

use crate::context::Context;
use crate::error::Result;
use crate::solve::{Method, Odds};
use crate::study::facts::Facts;
use crate::study::facts::digits::Reader;
use crate::study::facts::field::{Event, Need, Source};
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::games::parameter::BUILT_IN;
use crate::study::request::{Command, Key, Note, Request};
use crate::study::table::Table;
use crate::study::table::column::{self, Computed};
use crate::study::table::story::{Story, Voices};

/// Bounds are usually narrower than this, so a wider pair is worth a word.
const NOTABLE_WIDTH: f64 = 2e-12;

/// The fields that name a game. A plain coin game has just those that it has always had.
pub fn game_columns(games: &Games, is_plain: bool) -> Vec<Computed> {
    let usual = ["a", "b", "m", "n", "p", "coins", "goal"];
    let further = ["players", "steps", "moves", "targets", "start", "floor", "ties"];
    let mut fields: Vec<_> =
        usual.into_iter().chain(further.into_iter().filter(|_| !is_plain)).collect();
    if games.rules.own().is_some() {
        fields = vec!["rules"];
    }
    let own = (BUILT_IN.len()..games.scope.parameters.len())
        .map(|place| Computed::of_parameter(games, place));
    let mut columns: Vec<_> = fields.into_iter().map(Computed::of_field).chain(own).collect();
    columns.iter_mut().for_each(|computed| computed.follow_typing(games));
    columns
}

fn usual_columns(command: Command, games: &Games, case: &Case) -> Vec<Computed> {
    let is_plain = case.game.is_some();
    let is_own = games.rules.own().is_some();
    let events =
        Event::all(case.any().wins()).filter(|event| !is_plain || matches!(event, Event::Win(_)));
    let counted = events.clone().filter(|event| event.count_name().is_some()).map(Event::name);
    let chances = events.clone().map(Event::name);
    let ends = |name: String| [format!("{name}_lower"), format!("{name}_upper")];
    let mut names = Vec::<String>::new();
    let words = |usual: &str, further: &str| {
        let all = format!("{usual} {}", if is_plain { "" } else { further });
        all.split_whitespace().map(String::from).collect::<Vec<_>>()
    };
    if command != Command::Simulate {
        names.extend(chances.clone().map(String::from).chain(words("rounds", "rounds_infinite")));
        names.extend(chances.clone().map(String::from).flat_map(ends));
        names.extend(ends("rounds".into()).into_iter().filter(|_| is_own));
        names.extend(chances.map(|name| format!("{name}_exact")));
        names.extend(words("rounds_exact method timed_out", ""));
    }
    if command != Command::Solve {
        names.extend(words("games seed confidence", "max_rounds"));
        names.extend(events.filter_map(Event::count_name).chain(words("", "unfinished")));
        names.extend(
            counted.clone().map(|name| format!("sim_{name}")).chain(words("sim_rounds", "")),
        );
        names.extend(counted.flat_map(|name| ends(format!("sim_{name}"))));
        names.extend(words("", "sim_rounds_lower sim_rounds_upper sim_rounds_sd"));
    }
    if is_plain && games.request.has(Key::MaxRounds) {
        names.extend(words("max_rounds unfinished", ""));
    }
    if command == Command::Compare {
        names.extend(words("p_value", "rounds_p_value"));
        names.extend(words(
            if is_own { "consistent" } else { "consistent bob_can_win bob_can_win_by_theorem" },
            "",
        ));
    }
    let fields = names
        .iter()
        .map(String::as_str)
        .chain(["version"])
        .map(|name| Computed::of_field_in(games, name));
    game_columns(games, is_plain).into_iter().chain(fields).collect()
}

fn prepare(
    command: Command,
    request: &Request,
    context: &Context,
) -> Result<(Inquiry, Case, Vec<Computed>)> {
    let (mut inquiry, case) = Inquiry::of_one(request, context)?;
    let chosen = request.read(Key::Columns, |text| {
        Computed::list(text, &inquiry.games, &mut inquiry.games.scope.with_fields())
    })?;
    inquiry.fractions_on_demand = chosen.is_some();
    let columns = chosen.unwrap_or_else(|| usual_columns(command, &inquiry.games, &case));
    inquiry.games.check_all_used(columns.iter().map(|computed| &computed.expression))?;
    inquiry.provide_for(columns.iter().map(|computed| &computed.expression));
    if command == Command::Compare {
        inquiry.provide_for([&Computed::of_field("consistent").expression]);
    }
    // The spread makes short coin games slower to play, so it is seldom a default.
    if command == Command::Simulate && inquiry.reader == Reader::Page {
        inquiry.provide(Need::Spread);
    }
    inquiry.simulator_for(&case).map(drop)?;
    Ok((inquiry, case, columns))
}

pub fn explain(command: Command, request: &Request, context: &Context) -> Result<Note> {
    let (inquiry, case, columns) = prepare(command, request, context)?;
    let is_exact = inquiry.fractions_on_demand && columns.iter().any(Computed::names_a_fraction);
    let solver = if is_exact { inquiry.solver.exact() } else { inquiry.solver };
    Ok(Note::new(case.any().plan(&solver)?.to_string()))
}

pub fn record(command: Command, request: &Request, context: &Context) -> Result<Table> {
    let (inquiry, case, columns) = prepare(command, request, context)?;
    let is_chosen = inquiry.fractions_on_demand;
    let mut facts = Facts::new(case, 1, &inquiry);
    let digits = inquiry.reader.digits_alone(inquiry.places);
    let values = column::row(&mut facts, None, &columns, digits)?.unwrap_or_default();
    let agreement =
        (command == Command::Compare).then(|| facts.agreement().cloned()).transpose()?;
    let passed = agreement.as_ref().is_none_or(|agreement| agreement.consistent());
    let odds = facts.known_odds().cloned();
    let shortfall = shortfall(&facts);
    let is_in_prose = inquiry.reader == Reader::Terminal && !is_chosen;
    let mut notes: Vec<_> = shortfall.iter().filter(|_| !is_in_prose).map(Note::new).collect();
    let is_sampled = columns.iter().any(|computed| computed.expression.needs(Source::Simulator));
    let drawn_seed = inquiry.drawn_seed.filter(|_| is_sampled || command == Command::Compare);
    if is_sampled && !is_in_prose {
        notes.extend(facts.tally()?.skew_warning().map(Note::new));
    }
    let subject = inquiry.games.subject(&facts.case);
    let story = if is_chosen {
        notes.extend(drawn_seed.map(Note::of_seed));
        notes.extend(
            (!passed).then(|| Note::new("the simulation and the chain are NOT consistent")),
        );
        Story::RowsOf(subject)
    } else {
        let tally = (command != Command::Solve).then(|| facts.tally().cloned()).transpose()?;
        Story::Odds(Box::new(Voices {
            subject,
            odds,
            tally,
            agreement,
            wants_fractions: inquiry.solver.is_exact(),
            shortfall,
        }))
    };
    let about = inquiry.games.about(Some(&facts.case), true);
    let columns = columns.into_iter().map(|computed| computed.column).collect();
    Ok(Table { passed, notes, about, drawn_seed, story, ..Table::record(columns, values) })
}

/// A chance to one digit, rounded up.
pub fn at_most(chance: f64) -> String {
    let power = chance.log10().floor();
    let rounded = ((chance / 10f64.powf(power) * 1.001).ceil() * 10f64.powf(power)).min(1.0);
    if power < -3.0 { format!("{rounded:.0e}") } else { format!("{rounded:.*}", -power as usize) }
}

/// How a game's results fall short of what was asked, if they do.
pub fn shortfall(facts: &Facts) -> Option<String> {
    let cut = "The time limit left a quantile or an expectation undefined.";
    let odds = facts.known_odds().and_then(|odds| of_odds(odds, facts.inquiry, &facts.case));
    let of_neighbour = facts.neighbours.iter().find_map(|other| {
        let shortfall = shortfall(other)?;
        Some(format!("It draws on {}. {shortfall}", other.inquiry.games.name(&other.case)))
    });
    let sentences = [facts.is_cut_short.then(|| cut.to_owned()), odds, of_neighbour];
    sentences.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

fn of_odds(odds: &Odds, inquiry: &Inquiry, case: &Case) -> Option<String> {
    let lacks_mean = odds.rounds.is_none() && !odds.rounds_infinite;
    let width = odds.wins.iter().map(|chance| chance.bounds.width()).fold(0.0, f64::max);
    if odds.timed_out {
        let wanted_fractions = inquiry.solver.is_exact() || !(odds.is_wide || lacks_mean);
        let is_other_method =
            !wanted_fractions && inquiry.solver.forced().is_some_and(|asked| asked != odds.method);
        let sentences = [
            (true, "Stopped at the time limit."),
            (wanted_fractions, "There are no fractions."),
            (is_other_method, "The method that was asked for had nothing to show yet."),
            (odds.is_wide, "The bounds hold, but are wider than was asked."),
            (!odds.is_wide, "The bounds hold."),
            (lacks_mean && odds.unexplored.is_none(), "The mean length is not known."),
            (lacks_mean && odds.unexplored.is_some(), "The mean has only a lower bound."),
        ];
        let said = sentences.into_iter().filter_map(|(applies, text)| applies.then_some(text));
        return Some(said.collect::<Vec<_>>().join(" "));
    }
    if let Some(rest) = &odds.unexplored {
        let mean = if lacks_mean { ", and the mean has only a lower bound" } else { "" };
        return Some(format!(
            "The search stopped at {} positions. Play goes beyond them with a chance below {}. The bounds allow for \
             that{mean}. Give `max-positions` to search further.",
            crate::number::decimal::grouped(rest.positions),
            at_most(rest.chance.upper)
        ));
    }
    let is_endless = case.model().is_some_and(|model| !model.is_finite());
    let mean = lacks_mean.then(|| match is_endless {
        true => "The mean length is finite, but no bound on it is known.".to_owned(),
        false if odds.method == Method::Waves => {
            "The mean length is too large to bound.".to_owned()
        }
        false => "The mean length would take hours or more to settle, as a few games last very \
                  long."
            .to_owned(),
    });
    let bounds = (width > NOTABLE_WIDTH && is_endless).then(|| {
        format!(
            "The positions are endless, and the bounds are {width:.1e} wide. A smaller \
             `tolerance` works harder."
        )
    });
    bounds.into_iter().chain(mean).reduce(|first, second| format!("{first} {second}"))
}
