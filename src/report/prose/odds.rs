//! What `solve`, `simulate` and `compare` say.

use super::{WIDTH, can_win, paragraph};
use crate::compare::SMALLEST_P_VALUE;
use crate::error::Result;
use crate::report::cell::{self, Cell, Digits, Style};
use crate::report::{counted, grouped, percent};
use crate::solve::{Method, Solution};
use crate::study::column::Column;
use crate::study::facts::Facts;
use crate::study::field;

/// A fraction with a longer part than this is shortened to this many digits at each end.
const LONGEST_PART: usize = 300;
const ENDS: usize = 12;
const LABELS: [&str; 3] = ["Alice", "Bob", "mean rounds"];

fn texts<const N: usize>(
    facts: &mut Facts,
    names: [&str; N],
    digits: Digits,
) -> Result<[String; N]> {
    let columns = names.map(|name| Column::of(field::named(name)));
    let cells = cell::row(facts, &columns, Style { digits, fractions: false })?;
    Ok(std::array::from_fn(|k| match &cells[k] {
        Cell::Null => "unknown".into(),
        cell => cell.plain().replace('<', "below "),
    }))
}

/// A label, a value and a remark, which moves to the next line if it does not fit.
fn line(label: &str, value: &str, width: usize, remark: &str) -> String {
    let start = format!("  {label:<13}{value:<width$}");
    match start.len() + 2 + remark.len() <= WIDTH {
        true => format!("{}\n", format!("{start}  {remark}").trim_end()),
        false => format!("{}\n    {remark}\n", start.trim_end()),
    }
}

fn widest(texts: &[String]) -> usize {
    texts.iter().map(String::len).fold(0, usize::max)
}

fn shortened(digits: &str) -> String {
    match digits.len() {
        ..=LONGEST_PART => digits.into(),
        len => format!(
            "{}...{} ({} digits)",
            &digits[..ENDS],
            &digits[len - ENDS..],
            grouped(len as u64)
        ),
    }
}

/// How a solution falls short of what was asked, if it does.
pub fn shortfall(solution: &Solution) -> Option<&'static str> {
    match (solution.timed_out, solution.rounds) {
        (true, _) => {
            Some("Stopped at the time limit. The bounds hold, but are wider than was asked.")
        }
        (_, None) => Some(
            "The mean length would take hours or more to settle, as a few games last very long.",
        ),
        _ => None,
    }
}

pub fn solution(facts: &mut Facts, digits: Digits) -> Result<String> {
    let values = texts(facts, ["alice", "bob", "rounds"], digits)?;
    let solution = facts.solution()?.clone();
    let (mut remarks, mut notes) = (Vec::new(), Vec::new());
    if let Some(exact) = &solution.exact {
        for fraction in [&exact.alice, &exact.bob, &exact.rounds].map(ToString::to_string) {
            let parts: Vec<_> = fraction.split('/').map(shortened).collect();
            remarks.push(format!(
                "= {}",
                parts.join(if parts.concat().contains("...") { "\n    / " } else { "/" })
            ));
        }
        let is_cut = remarks.iter().any(|remark| remark.contains("..."));
        notes.extend(is_cut.then_some(
            "The fractions are shortened; --format json or --format csv gives all of them.",
        ));
    } else {
        // Enough places to tell the bounds apart, and as many as a double has at most.
        let places =
            (2.0 - solution.alice.width().max(solution.bob.width()).log10()).clamp(3.0, 16.0);
        let names = ["alice_lower", "alice_upper", "bob_lower", "bob_upper"];
        let ends = texts(facts, names, Digits::Usual(places as usize))?;
        let remark = |ends: &[String]| format!("in [{}, {}]", ends[0], ends[1]);
        let is_certain = solution.alice.width() == 0.0;
        remarks.extend(
            ends.chunks(2).map(|ends| if is_certain { "exactly".into() } else { remark(ends) }),
        );
        notes.extend(shortfall(&solution));
    }
    let kind = if solution.method == Method::Exact { "" } else { ", with proven bounds" };
    let mut text = format!("Markov chain (method: {}{kind})\n", solution.method);
    for (k, label) in LABELS.into_iter().enumerate() {
        text +=
            &line(label, &values[k], widest(&values), remarks.get(k).map_or("", |remark| remark));
    }
    Ok(text + &notes.into_iter().map(|note| paragraph(2, note)).collect::<String>())
}

pub fn simulation(facts: &mut Facts, asked: Option<usize>) -> Result<String> {
    let played = facts.simulation()?.clone();
    // A share of 10^k games has k places, and the interval is then worth no more.
    let digits = Digits::Usual(
        asked.unwrap_or((played.games as f64).log10().ceil().clamp(6.0, 10.0) as usize),
    );
    let values = texts(facts, ["sim_alice", "sim_bob", "sim_rounds"], digits)?;
    let ends = texts(
        facts,
        ["sim_alice_lower", "sim_alice_upper", "sim_bob_lower", "sim_bob_upper"],
        digits,
    )?;
    let mut text = paragraph(
        0,
        &format!(
            "Simulation ({}, seed {}, {} intervals)",
            counted(played.games, "game"),
            played.seed,
            percent(played.confidence),
        ),
    );
    for (k, wins) in [played.alice_wins, played.bob_wins].into_iter().enumerate() {
        let remark = format!("in [{}, {}]  {}", ends[2 * k], ends[2 * k + 1], counted(wins, "win"));
        text += &line(LABELS[k], &values[k], widest(&values), &remark);
    }
    Ok(text + &line(LABELS[2], &values[2], 0, ""))
}

pub fn verdict(facts: &mut Facts) -> Result<String> {
    let [p_value] = texts(facts, ["p_value"], Digits::Usual(3))?;
    let comparison = facts.comparison()?;
    let fit = if comparison.p_value < SMALLEST_P_VALUE { "contradicts" } else { "fits" };
    let bob = match (comparison.bob_can_win, comparison.bob_can_win_by_theorem) {
        (None, _) => "Whether Bob can win is not checked: the chain is too large to search.".into(),
        (Some(can), None) => format!("The chain shows that {}.", can_win("Bob", can)),
        (Some(can), Some(said)) => {
            let relation = if can == said { "as the theorem says" } else { "against the theorem" };
            format!("The chain shows that {}, {relation}.", can_win("Bob", can))
        }
    };
    let word = if comparison.consistent() { "consistent" } else { "NOT consistent" };
    let mut text = format!(
        "Verdict: {word}\n  The simulation {fit} the chain (p-value {p_value}).\n  {bob}\n"
    );
    if comparison.bob_can_win_by_theorem == Some(false) && comparison.simulation.bob_wins > 0 {
        text += "  Bob won simulated games, against the theorem.\n";
    }
    Ok(text)
}
