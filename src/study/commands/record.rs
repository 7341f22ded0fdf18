//! `solve`, `simulate` and `compare`: one record for one game.

use itertools::Itertools;

use super::{about_the_game, note_the_seed};
use crate::error::Result;
use crate::model::Outcome;
use crate::number::fraction::bits;
use crate::number::value::Value;
use crate::query::Summary::{Mean, SampleLower, SampleMean, SampleUpper};
use crate::query::{Command, Computed, Expression, Query, Source, headings};
use crate::study::record::Session;
use crate::study::words;
use crate::table::{ColumnType, Medium, Note, Role, Table};

/// People are shown the mean of a quantity as a fraction, unasked, if that fits a line.
const SHORT_BITS: usize = 256;

fn usual_columns(query: &Query, totals: &[Expression]) -> Result<Vec<Computed>> {
    let (games, game, command) = (&query.games, query.game()?, query.command);
    let wins: Vec<_> = game.wins().into_iter().map(Outcome::name).collect();
    let tie = Vec::from_iter(game.model().map(|_| "tie"));
    let solved = [&wins[..], &tie, &["never", "rounds"]].concat();
    let played = [&wins[..], &tie, &["rounds"]].concat();
    let mut columns = games.game_columns();
    if command != Command::Simulate {
        columns.extend(games.event_columns(&solved, "*"));
        columns.push(games.field_column("rounds_infinite"));
        columns.extend(games.event_columns(&solved, "*_lower *_upper"));
        let role = if query.solver.is_exact() { Role::Result } else { Role::Extra };
        let fractions = games.event_columns(&solved, "*_exact");
        columns.extend(fractions.into_iter().map(|fraction| fraction.with_role(role)));
        columns.extend(games.field_columns("method timed_out"));
    }
    if command != Command::Solve {
        columns.extend(games.field_columns("games seed confidence max_rounds"));
        columns.extend(games.event_columns(&wins, "*_wins"));
        columns.extend(games.event_columns(&tie, "*_games"));
        columns.push(games.field_column("unfinished"));
        columns.extend(games.event_columns(&played, "sim_*"));
        columns.extend(games.event_columns(&played, "sim_*_lower sim_*_upper"));
        columns.push(games.field_column("sim_rounds_sd"));
    }
    if command == Command::Compare {
        columns.extend(games.field_columns("p_value rounds_p_value consistent"));
        let bob = Vec::from_iter(game.model().map(|_| "bob"));
        columns.extend(games.event_columns(&bob, "*_can_win *_can_win_by_theorem"));
    }
    let summaries = match command {
        Command::Solve => &[Mean][..],
        Command::Simulate => &[SampleMean, SampleLower, SampleUpper],
        _ => &[Mean, SampleMean, SampleLower, SampleUpper],
    };
    for (total, &summary) in totals.iter().cartesian_product(summaries) {
        columns.push(games.column(Expression::summary(summary, total)));
    }
    columns.push(games.field_column("version"));
    Ok(columns)
}

/// Without chosen columns there are the usual ones, with just such fractions as come unasked.
fn with_columns(mut session: Session) -> Result<Session> {
    if session.query.columns.is_empty() {
        session.set_columns(usual_columns(&session.query, &session.record().totals()?)?);
        session.fractions_on_demand = false;
    }
    Ok(session)
}

pub fn explain(session: Session) -> Result<Note> {
    let Session { query, fractions_on_demand, .. } = with_columns(session)?;
    let is_exact = fractions_on_demand && query.columns.iter().any(Computed::names_a_fraction);
    let solver = if is_exact { query.solver.clone().exact() } else { query.solver.clone() };
    Ok(Note::new(query.game()?.plan(&solver)?.to_string()))
}

pub fn answer(session: Session) -> Result<Table> {
    let session = with_columns(session)?;
    let (query, are_chosen) = (&session.query, session.fractions_on_demand);
    let mut record = session.record();
    let values = record.values(None, &query.columns, query.digits(true))?.unwrap_or_default();
    let mut columns = headings(&query.columns);
    for (column, value) in columns.iter_mut().zip(&values) {
        if column.role == Role::Twofold && is_shown_as_a_fraction(value, query) {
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
    let note = if are_chosen { Note::new } else { Note::also_in_words };
    table.notes.extend(words::shortfall(&record).map(note));
    if are_chosen {
        if is_sampled {
            note_the_seed(&mut table, query);
        }
        let verdict = Note::new("the simulation and the chain are NOT consistent");
        table.notes.extend((!table.passed).then_some(verdict));
        return Ok(table);
    }
    table.drawn_seed = query.drawn_seed.filter(|_| is_sampled);
    table.description.preface.clear();
    // Long fractions take a while to write, so a program is spared the words.
    if query.may_be_for_people() {
        table.description.words = words::record(&mut record)?;
        words::summarize(&mut record, &mut table.description)?;
    }
    Ok(table)
}

fn is_shown_as_a_fraction(mean: &Value, Query { options, solver, .. }: &Query) -> bool {
    let is_short = mean.clone().into_number().is_some_and(|x| bits(&x.ratio()) <= SHORT_BITS);
    let is_due = solver.is_exact() || is_short && options.medium != Some(Medium::Spreadsheet);
    is_due && options.places.is_none()
}
