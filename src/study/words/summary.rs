//! One game's results as a small table for a paper: the chain's beside the simulation's.

use super::record::{p_value, simulated_digits};
use super::{Subject, counted, percent, sentences};
use crate::error::Result;
use crate::query::Command;
use crate::query::field::Statistic::{Exact, IntervalLower, IntervalUpper};
use crate::query::field::Statistic::{Lower, Probability, Proportion, Upper};
use crate::solve::Method;
use crate::study::record::Record;
use crate::table::{Cell, Description};

/// Beside a simulation, longer fractions would crowd the table, and are left out unless asked for.
const LONGEST_FRACTION: usize = 40;

/// Gives the description its summary, and says in the caption how the games were played.
pub fn summarize(record: &mut Record, description: &mut Description) -> Result<()> {
    let (query, subjects) = (&record.session.query, Subject::all(record)?);
    let is_played = query.command != Command::Solve;
    let (mut caption, mut columns) = (vec![description.caption.clone()], Vec::new());
    if let Some(solution) = record.known_solution().filter(|_| query.command != Command::Simulate) {
        if solution.method == Method::Exact {
            columns.extend([("Exact", Probability), ("Fraction", Exact)]);
        } else {
            columns.push(("Markov chain", Probability));
            if !is_played || solution.is_wide || solution.unexplored.is_some() {
                columns.extend([("Lower bound", Lower), ("Upper bound", Upper)]);
            }
        }
    }
    if is_played {
        columns.push(("Simulated", Proportion));
        columns.extend([("CI from", IntervalLower), ("CI to", IntervalUpper)]);
        let played = record.simulation()?;
        let (games, level) = (counted(played.games, "game"), percent(&played.confidence));
        let plays = format!("The simulation plays {games} with seed {}", played.seed);
        caption.push(format!("{plays}, and gives {level} intervals"));
        if played.unfinished > 0 {
            caption.push(format!("It leaves {} unfinished", counted(played.unfinished, "game")));
        }
    }
    if query.command == Command::Compare {
        caption.push(format!("The p-value is {}", p_value(record.comparison()?.p_value)));
    }
    let labels = subjects.iter().map(|subject| match subject {
        Subject::Event(event) => Cell::Text(event.title()),
        Subject::Rounds => Cell::text("Mean rounds"),
        Subject::Mean(total) => Cell::Text(format!("Mean {}", total.text)),
    });
    description.summary = vec![(String::new(), labels.collect())];
    let digits = if is_played { simulated_digits(record)? } else { query.digits_in_words() };
    for (title, statistic) in columns {
        let cells = subjects.iter().map(|subject| subject.cell(record, statistic, digits));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        let is_long = cells.iter().any(|cell| cell.plain().len() > LONGEST_FRACTION);
        if !(statistic == Exact && is_long && is_played && !query.solver.is_exact()) {
            description.summary.push((title.into(), cells));
        }
    }
    description.caption = sentences(caption);
    Ok(())
}
