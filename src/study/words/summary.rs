//! One game's results as a small table for a paper: the chain's beside the simulation's.

use super::record::{events, simulated_places};
use super::{counted, percent, sentences};
use crate::error::Result;
use crate::number::value::Value;
use crate::query::{Command, Expression, Summary};
use crate::solve::Method;
use crate::study::record::Record;
use crate::study::record::values::p_value;
use crate::table::ColumnType::{Decimal, LowerBound};
use crate::table::{Cell, ColumnType, Description, Digits, Style};

/// Beside a simulation, longer fractions would crowd the table, and are left out unless asked for.
const LONGEST_FRACTION: usize = 40;

/// Gives the description its summary, and says in the caption how the games were played.
pub fn summarize(record: &mut Record, description: &mut Description) -> Result<()> {
    let (query, events) = (&record.session.query, events(record)?);
    let solution = record.known_solution().filter(|_| query.command != Command::Simulate).cloned();
    let simulation =
        (query.command != Command::Solve).then(|| record.simulation().cloned()).transpose()?;
    let digits = match &simulation {
        Some(simulation) => {
            Digits::Usual(query.options.places.unwrap_or(simulated_places(simulation)))
        }
        None => query.digits_in_words(),
    };
    let cell = |value: Value, kind| {
        Cell::of(&value, kind, Style { digits, is_for_people: true, ..Style::default() })
    };
    let totals = record.totals()?;
    let mut column = |title: &str, before: &str, after: &str| {
        let (summary, kind) = match (before, after) {
            ("", "") => (Some(Summary::Mean), Decimal),
            ("", "_exact") => (Some(Summary::Mean), ColumnType::Fraction),
            ("", _) => (None, Decimal),
            (_, "") => (Some(Summary::SampleMean), Decimal),
            (_, end) => (
                Some(if end == "_lower" { Summary::SampleLower } else { Summary::SampleUpper }),
                Decimal,
            ),
        };
        let mean = |total| {
            Ok(cell(
                summary
                    .map(|summary| record.value(&Expression::summary(summary, total)))
                    .transpose()?
                    .into(),
                kind,
            ))
        };
        let means = totals.iter().map(mean).collect::<Result<Vec<_>>>()?;
        let cells = events.iter().map(|event| event.name()).chain(["rounds"]).map(|name| {
            Ok(match query.games.scope.field(&format!("{before}{name}{after}")) {
                Some(field) => cell(record.read(field.id)?, field.column.kind),
                None => cell(Value::Null, Decimal),
            })
        });
        cells.collect::<Result<Vec<_>>>().map(|cells| (title.to_owned(), [cells, means].concat()))
    };
    let labels = events
        .iter()
        .map(|event| Cell::text(event.title()))
        .chain([Cell::text("Mean rounds")])
        .chain(totals.iter().map(|total| Cell::Text(format!("Mean {}", total.text))));
    let mut columns = vec![(String::new(), labels.collect::<Vec<_>>())];
    if let Some(solution) = &solution {
        let is_exact = solution.method == Method::Exact;
        columns.push(column(if is_exact { "Exact" } else { "Markov chain" }, "", "")?);
        if let Some(rest) = solution.unexplored.as_ref().filter(|_| !solution.rounds_infinite) {
            let lower = cell(Value::double(rest.rounds_lower), LowerBound);
            columns[1].1[events.len()] = Cell::text(format!("at least {}", lower.plain()));
        }
        if is_exact {
            let fractions = column("Fraction", "", "_exact")?;
            let are_short = fractions.1.iter().all(|cell| cell.plain().len() <= LONGEST_FRACTION);
            columns.extend(
                (simulation.is_none() || are_short || query.solver.is_exact()).then_some(fractions),
            );
        } else if simulation.is_none() || solution.is_wide || solution.unexplored.is_some() {
            columns.push(column("Lower bound", "", "_lower")?);
            columns.push(column("Upper bound", "", "_upper")?);
        }
    }
    let mut caption = vec![description.caption.clone()];
    if let Some(simulation) = &simulation {
        columns.push(column("Simulated", "sim_", "")?);
        columns.push(column("CI from", "sim_", "_lower")?);
        columns.push(column("CI to", "sim_", "_upper")?);
        let (games, confidence) =
            (counted(simulation.games, "game"), percent(&simulation.confidence));
        caption.push(format!(
            "The simulation plays {games} with seed {}, and gives {confidence} intervals",
            simulation.seed
        ));
        caption.extend(
            (simulation.unfinished > 0).then(|| {
                format!("It leaves {} unfinished", counted(simulation.unfinished, "game"))
            }),
        );
    }
    if query.command == Command::Compare {
        let p_value = Digits::Usual(3).write(&p_value(record.comparison()?.p_value), Decimal);
        caption
            .push(format!("The p-value is {}", p_value.unwrap_or_default().replace('<', "below ")));
    }
    (description.summary, description.caption) = (columns, sentences(caption));
    Ok(())
}
