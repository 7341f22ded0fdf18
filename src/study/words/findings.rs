//! What `verify` says.

use itertools::Itertools;

use super::counted;
use crate::number::value::Value;
use crate::table::{Cell, ColumnType, Digits, paragraph};

/// A value that is a shorter fraction than this is shown as one.
const LONGEST_FRACTION: usize = 24;
/// A longer claim has a line to itself.
const LONGEST_BESIDE: usize = 24;

/// How a claim, or one of the paper's statements, fared.
pub struct Finding {
    pub claim: String,
    pub games: u64,
    pub counterexamples: u64,
    pub first: Vec<Counterexample>,
    /// The settings of a table that lists all the counterexamples.
    pub listing: Vec<(&'static str, String)>,
}

pub struct Counterexample {
    pub name: String,
    /// The values of the parameters, as the columns `first_a` and so on give them.
    pub parameters: Vec<Value>,
    /// What deciding the claim read, other than the game's own numbers.
    pub values: Vec<(String, ColumnType, Value)>,
}

pub fn findings(findings: &[Finding], digits: Digits) -> String {
    let width = findings.iter().map(|finding| finding.claim.len() + 1).fold(0, usize::max);
    let mut text = String::new();
    for Finding { claim, games, counterexamples, first, listing } in findings {
        let games = counted(*games, "game");
        let outcome = match counterexamples {
            0 => format!("no counterexample in {games}"),
            &count => format!("FALSE, with {} in {games}", counted(count, "counterexample")),
        };
        text += &match format!("{claim}:") {
            claim if width > LONGEST_BESIDE => paragraph(0, &claim) + &paragraph(2, &outcome),
            claim => format!("{claim:<width$} {outcome}\n"),
        };
        text.extend(first.iter().map(|found| paragraph(4, &counterexample(found, digits))));
        if *counterexamples > first.len() as u64 {
            text += "    ...\n";
            if !listing.is_empty() {
                let settings = listing.iter().map(|(name, x)| format!("`{name}={x}`")).join(" ");
                text += &format!("  To list them all:\n    chipgame table {settings}\n");
            }
        }
    }
    text
}

fn counterexample(Counterexample { name, values, .. }: &Counterexample, digits: Digits) -> String {
    let values = values.iter().map(|(name, kind, value)| {
        let exact = value.clone().into_number().map(|number| number.to_string());
        let exact = exact.filter(|text| text.len() <= LONGEST_FRACTION);
        let rounded = Cell::for_people(value, *kind, digits);
        format!("; {name} = {}", exact.as_deref().unwrap_or(rounded.plain()))
    });
    name.clone() + &values.collect::<String>()
}
