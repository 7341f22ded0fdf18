//! What `verify` says.

use super::paragraph;
use crate::report::cell::{Cell, Digits};
use crate::report::counted;
use crate::study::claim::{Counterexample, Finding};
use crate::study::field::Shape;
use crate::study::value::Value;

/// A value that is a shorter fraction than this is shown as one.
const LONGEST_FRACTION: usize = 24;

pub const AS_PRINTED: &str = "The paper's corollary as printed is false: it drops the hypothesis \
    gcd(a,b,m,n) = 1. 'corollary' is its corrected form, on the game divided by that gcd. To see \
    the counterexamples, run 'chipgame verify corollary-as-printed --max 60'.";

pub fn findings(findings: &[Finding], digits: Digits) -> String {
    let width = findings.iter().map(|finding| finding.claim.len() + 1).fold(0, usize::max);
    let mut text = String::new();
    for Finding { claim, games, counterexamples, first } in findings {
        let games = counted(*games, "game");
        let outcome = match counterexamples {
            0 => format!("no counterexample in {games}"),
            &count => format!("FALSE, with {} in {games}", counted(count, "counterexample")),
        };
        text += &match format!("{claim}:") {
            claim if width > 24 => paragraph(0, &claim) + &paragraph(2, &outcome),
            claim => format!("{claim:<width$} {outcome}\n"),
        };
        text.extend(first.iter().map(|found| paragraph(4, &counterexample(found, digits))));
        if *counterexamples > first.len() as u64 {
            text += "    ...\n";
        }
    }
    text
}

fn counterexample(Counterexample { game, values }: &Counterexample, digits: Digits) -> String {
    let values = values.iter().map(|(field, value)| {
        let is_short =
            matches!(value, Value::Exact(number) if number.to_string().len() <= LONGEST_FRACTION);
        let cell = Cell::of(value, if is_short { Shape::Fraction } else { field.shape }, digits).0;
        format!("; {} = {}", field.name, cell.plain())
    });
    game.to_string() + &values.collect::<String>()
}
