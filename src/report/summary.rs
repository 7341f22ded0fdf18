//! One game's odds as a small table for a paper: the chain's beside the simulation's.

use std::io::{self, Write};

use super::cell::{Cell, Style};
use super::markup::{Document, Heading, Sheet};
use super::prose::odds::{events, simulated_places};
use super::{counted, percent};
use crate::expr::value::Value;
use crate::solve::{Method, Quantity};
use crate::study::Table;
use crate::study::digits::{Digits, Reader};
use crate::study::field::{self, Shape};
use crate::study::story::{Story, Summary, Voices};

/// Beside a simulation, longer fractions would crowd the table, and are left out unless asked for.
const LONGEST_FRACTION: usize = 40;

const FRACTION: &str = "Fraction";

pub fn write(
    summary: &Summary,
    mut document: Document,
    out: &mut dyn Write,
) -> io::Result<Option<String>> {
    let (columns, count) =
        (&summary.columns, summary.columns.first().map_or(0, |first| first.1.len()));
    let cell = |title: &str, text: Option<&String>| match text.cloned().unwrap_or_default() {
        text if text.is_empty() => Cell::Null,
        text if title.is_empty() || text.starts_with(char::is_alphabetic) => Cell::Text(text),
        text if title == FRACTION => Cell::Fraction(text),
        text => Cell::Number(text),
    };
    let row = |row| columns.iter().map(|(title, texts)| cell(title, texts.get(row))).collect();
    let headings = columns.iter().map(|(title, _)| Heading::titled(title, title)).collect();
    document.about += &summary.about;
    Sheet::new(out, &document, headings, None).finish((0..count).map(row))
}

pub fn of_table(table: &Table) -> Option<Summary> {
    match &table.story {
        Story::Odds(voices) => Some(of(voices, table.places)),
        Story::Told(told) => told.summary.clone(),
        _ => None,
    }
}

fn of(voices: &Voices, places: Option<usize>) -> Summary {
    let mut about = String::new();
    let Voices { odds, tally, agreement, .. } = voices;
    let digits = match tally {
        Some(tally) => Digits::Usual(places.unwrap_or(simulated_places(tally))),
        None => Reader::Page.digits_alone(places),
    };
    let cell = |value: Value, shape| {
        Cell::of(&value, shape, Style { digits, keeps_typing: false, is_for_people: false })
    };
    let events = events(voices);
    let labels =
        events.iter().map(|event| Cell::text(event.title())).chain([Cell::text("Mean rounds")]);
    let mut columns: Vec<(String, Vec<Cell>)> = vec![(String::new(), labels.collect())];

    if let Some(odds) = odds {
        let chances = events.iter().map(|event| (event.chance(odds), Shape::Decimal));
        let quantities: Vec<_> = chances.chain([(odds.rounds.as_ref(), Shape::Mean)]).collect();
        let column = |value: fn(&Quantity) -> Value, shape: Option<Shape>| -> Vec<_> {
            let cell = |&(quantity, own): &(Option<_>, _)| {
                cell(quantity.map(value).into(), shape.unwrap_or(own))
            };
            quantities.iter().map(cell).collect()
        };
        let mut values = column(|quantity| quantity.into(), None);
        if odds.rounds_infinite {
            values[events.len()] = Cell::text("infinite");
        } else if odds.unexplored.is_some() {
            let lower = cell(field::mean_bounds(odds)[0].clone(), Shape::LowerBound);
            values[events.len()] = Cell::text(format!("at least {}", lower.plain()));
        }
        let is_exact = odds.method == Method::Exact;
        columns.push((if is_exact { "Exact" } else { "Markov chain" }.into(), values));
        let fractions = column(field::fraction, Some(Shape::Fraction));
        let are_short = fractions.iter().all(|cell| cell.plain().len() <= LONGEST_FRACTION);
        if is_exact && (tally.is_none() || are_short || voices.wants_fractions) {
            columns.push((FRACTION.into(), fractions));
        } else if !is_exact && (tally.is_none() || voices.shortfall.is_some()) {
            columns.push((
                "Lower bound".into(),
                column(|q| Value::double(q.bounds.lower), Some(Shape::LowerBound)),
            ));
            columns.push((
                "Upper bound".into(),
                column(|q| Value::double(q.bounds.upper), Some(Shape::UpperBound)),
            ));
        }
    }
    if let Some(tally) = tally {
        let counts = events.iter().map(|event| event.count(tally));
        let shares = counts
            .clone()
            .map(|count| count.map(|count| field::per_game(count.games, tally)).into());
        let shares =
            shares.chain([field::mean_played(tally)]).map(|value| cell(value, Shape::Decimal));
        columns.push(("Simulated".into(), shares.collect()));
        let intervals = counts.map(|count| count.map(|count| count.share)).chain([tally.rounds]);
        for (is_upper, title) in [(false, "CI from"), (true, "CI to")] {
            let ends = intervals.clone().map(|ends| {
                ends.map(|e| field::statistic(if is_upper { e.upper } else { e.lower }))
            });
            columns
                .push((title.into(), ends.map(|end| cell(end.into(), Shape::Decimal)).collect()));
        }
        let (games, confidence) = (counted(tally.games, "game"), percent(&tally.confidence));
        about += &format!("; {games} with seed {}, {confidence} intervals", tally.seed);
        if tally.unfinished > 0 {
            about += &format!("; {} unfinished", crate::number::decimal::grouped(tally.unfinished));
        }
    }
    if let Some(agreement) = agreement {
        let p_value = Digits::Usual(3).write(&field::p_value(agreement.p_value), Shape::Decimal);
        about += &format!("; p-value {}", p_value.unwrap_or_default().replace('<', "below "));
    }
    let texts = |cells: Vec<Cell>| cells.iter().map(|cell| cell.plain().into()).collect();
    Summary {
        about,
        columns: columns.into_iter().map(|(title, cells)| (title, texts(cells))).collect(),
    }
}
