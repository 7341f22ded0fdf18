//! What `verify` says.

use super::paragraph;
use crate::expr::value::Value;
use crate::report::cell::{Cell, Style};
use crate::report::counted;
use crate::study::digits::Digits;
use crate::study::field::Shape;
use crate::study::story::{Counterexample, Finding};

/// A value that is a shorter fraction than this is shown as one.
const LONGEST_FRACTION: usize = 24;
/// A longer claim has a line to itself.
const LONGEST_BESIDE: usize = 24;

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
                let settings: String =
                    listing.iter().map(|(name, value)| format!(" `{name}={value}`")).collect();
                text += &format!("  To list them all:\n    chipgame table{settings}\n");
            }
        }
    }
    text
}

fn counterexample(Counterexample { name, values, .. }: &Counterexample, digits: Digits) -> String {
    let values = values.iter().map(|(name, field, value)| {
        let is_short =
            matches!(value.clone().in_fractions(), Value::Exact(number) if number.to_string().len() <= LONGEST_FRACTION);
        let shape = if is_short { Shape::Fraction } else { field.shape };
        format!(
            "; {name} = {}",
            Cell::of(value, shape, Style { digits, keeps_typing: false, is_for_people: true }).plain()
        )
    });
    name.clone() + &values.collect::<String>()
}
