//! `solve`, `simulate` and `compare`: one record for one game.

use super::{about_the_game, note_the_seed};
use crate::context::Context;
use crate::error::Result;
use crate::number::fraction::bits;
use crate::number::value::Value;
use crate::query::Summary::{Mean, SampleLower, SampleMean, SampleUpper};
use crate::query::field::Source;
use crate::query::games::Games;
use crate::query::point::BUILT_IN;
use crate::query::{Command, Computed, Event, Expression, Query};
use crate::study::record::{Record, Session};
use crate::study::words;
use crate::table::{ColumnType, Medium, Note, Role, Table};

/// People are shown the mean of a quantity as a fraction, unasked, if that fits a line.
const SHORT_BITS: usize = 256;

/// The fields that name a game.
pub fn game_columns(games: &Games) -> Vec<Computed> {
    let names = match games.template.custom() {
        Some(_) => "rules",
        None => "a b m n p coins goal players steps moves targets start floor ties",
    };
    let own =
        (BUILT_IN.len()..games.scope.parameters.len()).map(|place| games.parameter_column(place));
    names.split(' ').map(|name| games.field_column(name)).chain(own).collect()
}

fn usual_columns(query: &Query) -> Result<Vec<Computed>> {
    let (games, command) = (&query.games, query.command);
    let events = Event::all(&query.case().game()?.outcomes());
    let solved = events.clone().map(Event::name).chain(["rounds"]);
    let played = events
        .clone()
        .filter(|event| event.count_name().is_some())
        .map(Event::name)
        .chain(["rounds"]);
    let ends = |name: String| [format!("{name}_lower"), format!("{name}_upper")];
    let each = |names: &'static str| names.split(' ').map(String::from);
    let mut names = Vec::new();
    if command != Command::Simulate {
        names.extend(solved.clone().map(String::from).chain(each("rounds_infinite")));
        names.extend(solved.clone().map(String::from).flat_map(ends));
        names.extend(solved.map(|name| format!("{name}_exact")).chain(each("method timed_out")));
    }
    if command != Command::Solve {
        names.extend(
            each("games seed confidence max_rounds").chain(events.filter_map(Event::count_name)),
        );
        names.extend(each("unfinished").chain(played.clone().map(|name| format!("sim_{name}"))));
        names.extend(
            played.flat_map(|name| ends(format!("sim_{name}"))).chain(each("sim_rounds_sd")),
        );
    }
    if command == Command::Compare {
        names.extend(each("p_value rounds_p_value consistent"));
        names.extend(
            each("bob_can_win bob_can_win_by_theorem")
                .filter(|_| games.template.custom().is_none()),
        );
    }
    let fields = names.iter().map(String::as_str).chain(["version"]).map(|name| {
        let computed = games.field_column(name);
        let is_extra = computed.column.kind == ColumnType::Fraction && !query.solver.is_exact();
        if is_extra { computed.with_role(Role::Extra) } else { computed }
    });
    Ok(game_columns(games).into_iter().chain(fields).collect())
}

fn session(mut query: Query, context: &Context) -> Result<Session> {
    let are_chosen = !query.columns.is_empty();
    if !are_chosen {
        query.columns = usual_columns(&query)?;
    }
    let mut session = Session { fractions_on_demand: are_chosen, ..Session::new(query, context) };
    if !are_chosen {
        let totals = Record::new(session.query.case().clone(), 1, &session).totals()?;
        let Query { command, columns, games, .. } = &mut session.query;
        let summaries = match command {
            Command::Solve => &[Mean][..],
            Command::Simulate => &[SampleMean, SampleLower, SampleUpper],
            _ => &[Mean, SampleMean, SampleLower, SampleUpper],
        };
        let means = totals.iter().flat_map(|total| {
            summaries.iter().map(|&summary| games.column(Expression::summary(summary, total)))
        });
        columns.splice(columns.len() - 1..columns.len() - 1, means);
    }
    if session.query.command == Command::Compare {
        let verdict = session.query.games.field_column("consistent").expression;
        verdict.fields().flat_map(|field| field.needs).for_each(|&need| session.provide(need));
    }
    Ok(session)
}

pub fn explain(query: Query, context: &Context) -> Result<Note> {
    let Session { query, fractions_on_demand, .. } = session(query, context)?;
    let is_exact = fractions_on_demand && query.columns.iter().any(Computed::names_a_fraction);
    let solver = if is_exact { query.solver.clone().exact() } else { query.solver.clone() };
    Ok(Note::new(query.case().game()?.plan(&solver)?.to_string()))
}

pub fn answer(query: Query, context: &Context) -> Result<Table> {
    let session = session(query, context)?;
    let (query, are_chosen) = (&session.query, session.fractions_on_demand);
    let mut record = Record::new(query.case().clone(), 1, &session);
    let values = record.values(None, &query.columns, query.digits(true))?.unwrap_or_default();
    let mut columns: Vec<_> =
        query.columns.iter().map(|computed| computed.column.clone()).collect();
    for (column, value) in
        columns.iter_mut().zip(&values).filter(|(column, _)| column.role == Role::Twofold)
    {
        let is_short = matches!(value.clone().with_rational_ends(), Value::Exact(mean) if bits(&mean) <= SHORT_BITS);
        let is_due = query.solver.is_exact()
            || is_short && query.options.medium != Some(Medium::Spreadsheet);
        if is_due && query.options.places.is_none() {
            column.kind = ColumnType::Fraction;
        }
    }
    let mut table =
        Table { columns, values: vec![values], is_record: true, ..about_the_game(query) };
    if query.command == Command::Compare {
        table.passed = record.comparison()?.consistent();
    }
    let is_sampled = query.command == Command::Compare
        || query.expressions().any(|e| e.needs(Source::Simulator));
    let shortfall = words::shortfall(&record);
    if are_chosen {
        table.notes.extend(shortfall.map(Note::new));
        if is_sampled {
            note_the_seed(&mut table, query);
        }
        table.notes.extend(
            (!table.passed).then(|| Note::new("the simulation and the chain are NOT consistent")),
        );
        return Ok(table);
    }
    table.notes.extend(shortfall.map(Note::also_in_words));
    table.drawn_seed = query.drawn_seed.filter(|_| is_sampled);
    table.description.preface.clear();
    // Long fractions take a while to write, so a program is spared the words.
    if query.options.medium.is_none_or(|medium| medium == Medium::People) {
        table.description.words = words::record(&mut record)?;
        words::summarize(&mut record, &mut table.description)?;
    }
    Ok(table)
}
