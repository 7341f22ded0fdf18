//! Which fields each command prints, and the records of `lengths` and `verify`.

use super::cell::{Cell, Digits};
use super::markup::Heading;
use crate::fraction::Fraction;
use crate::solve::Round;
use crate::study::claim::Finding;
use crate::study::column::Column;
use crate::study::facts::Effort;
use crate::study::field::{self, FIELDS, Shape, Source};
use crate::study::value::Value;

/// The game's fields, those from `sources`, some more by name, and the version.
pub fn columns(sources: &[Source], more: &[&str]) -> Vec<Column> {
    let computed = FIELDS.iter().filter(|field| sources.contains(&field.source));
    let named = more.iter().chain(&["version"]).map(|name| field::named(name));
    field::of_game().iter().chain(computed).chain(named).map(Column::of).collect()
}

pub fn round_headings(with_fractions: bool) -> Vec<Heading> {
    let names = ["alice", "bob", "alice_exact", "bob_exact"].into_iter();
    let chances = names.take(if with_fractions { 4 } else { 2 });
    let chances = chances.map(|name| Heading::of(&Column::of(field::named(name))));
    [Heading::titled("round", "Round")].into_iter().chain(chances).collect()
}

fn chances(round: &Round, digits: Digits) -> [(Cell, Option<Effort>); 2] {
    let chances = [(&round.alice_exact, round.alice), (&round.bob_exact, round.bob)];
    let values = chances.map(|(fraction, bounds)| Value::solved(fraction.as_ref(), Some(bounds)));
    values.map(|value| Cell::of(&value, Shape::Decimal, digits))
}

/// Whether the round's bounds settle all the places.
pub fn is_settled(round: &Round, digits: Digits) -> bool {
    chances(round, digits).iter().all(|(_, effort)| *effort != Some(Effort::Fractions))
}

pub fn round_cells(round: &Round, digits: Digits, with_fractions: bool) -> Vec<Cell> {
    let fraction = |exact: &Option<_>| {
        exact.as_ref().map_or(Cell::Null, |f: &Fraction| Cell::Fraction(f.to_string()))
    };
    let fractions = [&round.alice_exact, &round.bob_exact].into_iter().filter(|_| with_fractions);
    let decimals = chances(round, digits).map(|(cell, _)| cell);
    [Cell::whole(round.round)].into_iter().chain(decimals).chain(fractions.map(fraction)).collect()
}

pub fn finding_headings() -> Vec<Heading> {
    let first = ["a", "b", "m", "n", "p"]
        .map(|name| Heading::titled(&format!("first_{name}"), &format!("First {name}")));
    let counts = [("claim", "Claim"), ("games", "Games"), ("counterexamples", "Counterexamples")];
    counts.into_iter().map(|(name, title)| Heading::titled(name, title)).chain(first).collect()
}

pub fn finding_cells(finding: &Finding) -> Vec<Cell> {
    let mut cells = vec![
        Cell::text(&finding.claim),
        Cell::whole(finding.games),
        Cell::whole(finding.counterexamples),
    ];
    if let Some(first) = finding.first.first() {
        cells.extend(first.game.numbers().map(Cell::whole));
        cells.push(Cell::Fraction(first.game.p().to_string()));
    }
    cells.resize(finding_headings().len(), Cell::Null);
    cells
}
