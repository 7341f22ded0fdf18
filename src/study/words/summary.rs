//! One game's results as a small table for a paper: the chain's beside the simulation's.

use super::record::{p_value, simulated_digits};
use super::{Subject, counted, percent, sentences};
use crate::error::Result;
use crate::query::Command;
use crate::query::field::Statistic::{self, Exact, Lower, Probability, Upper};
use crate::solve::Method;
use crate::study::record::Record;
use crate::table::{Cell, Description};

/// Beside a simulation, longer fractions would crowd the table, and are left out unless asked for.
const LONGEST_FRACTION: usize = 40;
/// The solver's columns.
const EXACT: [(&str, Statistic); 2] = [("Exact", Probability), ("Fraction", Exact)];
const BOUNDED: [(&str, Statistic); 3] =
    [("Markov chain", Probability), ("Lower bound", Lower), ("Upper bound", Upper)];

/// Gives the description its summary, and says in the caption how the games were played.
pub fn summarize(record: &mut Record, description: &mut Description) -> Result<()> {
    let (query, subjects) = (&record.session.query, Subject::all(record)?);
    let Description { caption, summary, .. } = description;
    let labels = subjects.iter().map(|subject| match subject {
        Subject::Event(event) => Cell::Text(event.title()),
        Subject::Rounds => Cell::text("Mean rounds"),
        Subject::Mean(total) => Cell::Text(format!("Mean {}", total.text)),
    });
    summary.push((String::new(), labels.collect()));
    let is_played = query.command != Command::Solve;
    let digits = if is_played { simulated_digits(record)? } else { query.digits_in_words() };
    let solved = match record.known_solution().filter(|_| query.command != Command::Simulate) {
        None => &[][..],
        Some(found) if found.method == Method::Exact => &EXACT,
        Some(found) if is_played && !found.is_wide && found.unexplored.is_none() => &BOUNDED[..1],
        Some(_) => &BOUNDED,
    };
    for &(title, statistic) in solved {
        let cells = subjects.iter().map(|subject| subject.cell(record, statistic, digits));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        let is_long = cells.iter().any(|cell| cell.plain().len() > LONGEST_FRACTION);
        if !(statistic == Exact && is_long && is_played && !query.solver.is_exact()) {
            summary.push((title.into(), cells));
        }
    }
    let mut parts = vec![caption.clone()];
    if is_played {
        let rows = subjects.iter().map(|subject| subject.played(record, digits));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        for (k, title) in ["Simulated", "CI from", "CI to"].into_iter().enumerate() {
            summary.push((title.into(), rows.iter().map(|row| row[k].clone()).collect()));
        }
        let played = record.simulation()?;
        let (games, level) = (counted(played.games, "game"), percent(&played.confidence));
        let plays = format!("The simulation plays {games} with seed {}", played.seed);
        parts.push(format!("{plays}, and gives {level} intervals"));
        if played.unfinished > 0 {
            parts.push(format!("It leaves {} unfinished", counted(played.unfinished, "game")));
        }
    }
    if query.command == Command::Compare {
        parts.push(format!("The p-value is {}", p_value(record.comparison()?.p_value)));
    }
    *caption = sentences(parts);
    Ok(())
}
