//! What `solve`, `simulate` and `compare` say.

use super::subject::{Subject, is_plain_coin};
use super::{can_win, counted, heading, percent, shortfall, theory};
use crate::compare::Comparison;
use crate::error::Result;
use crate::model::Ties;
use crate::number::decimal::grouped;
use crate::number::value::Value;
use crate::query::field::Statistic;
use crate::query::{Command, Event};
use crate::solve::Method;
use crate::study::record::{Record, values};
use crate::table::{Cell, ColumnType, Digits, WIDTH, paragraph};

/// A fraction with a longer part than this is shortened to this many digits at each end.
const LONGEST_PART: usize = 300;
/// Dice give long fractions as a rule, and several of them, so theirs are cut to fit the lines.
const LONGEST_PART_OF_MANY: usize = WIDTH - "    = ".len();
const ENDS: usize = 12;

struct Line {
    label: String,
    value: String,
    remark: String,
}

pub fn record(record: &mut Record) -> Result<String> {
    let (query, subjects) = (&record.session.query, Subject::all(record)?);
    let mut parts = vec![heading(query, None)];
    if query.command != Command::Simulate {
        parts.push(solution(record, &subjects)?);
    }
    if query.command != Command::Solve {
        parts.push(simulation(record, &subjects)?);
    }
    if query.command == Command::Compare {
        let (coin, label) = (record.case.coin, label(&subjects[0], record));
        parts.extend(coin.as_ref().map(theory::theorem_on_bob));
        parts.push(verdict(record.comparison()?, &subjects[0], &label, coin.is_some()));
    }
    Ok(parts.join("\n"))
}

/// A proportion of 10^k games has k places, and the interval is then worth no more.
pub fn simulated_digits(record: &mut Record) -> Result<Digits> {
    let places = (record.simulation()?.games as f64).log10().ceil().clamp(6.0, 10.0) as usize;
    Ok(Digits::Usual(record.session.query.options.places.unwrap_or(places)))
}

fn label(subject: &Subject, record: &Record) -> String {
    match subject {
        Subject::Event(Event::Win(outcome)) => outcome.title(),
        Subject::Event(Event::Tie) if record.case.ties == Ties::Draw => "draw".into(),
        // A tie that someone takes is no further outcome, so it must not read as a part of the sum.
        Subject::Event(Event::Tie) => "(by a tie)".into(),
        Subject::Event(Event::Never) => "never ends".into(),
        Subject::Rounds => "mean rounds".into(),
        Subject::Mean(total) => format!("mean {}", total.text),
    }
}

fn in_words(cell: Cell) -> String {
    if cell == Cell::Null { "unknown".into() } else { cell.plain().replace('<', "below ") }
}

fn decimal(value: &Value, digits: Digits) -> String {
    in_words(Cell::for_people(value, ColumnType::Decimal, digits))
}

pub fn p_value(p_value: f64) -> String {
    decimal(&values::p_value(p_value), Digits::Usual(3))
}

/// Lines in columns. A remark moves to the next line if it does not fit.
fn aligned(lines: &[Line]) -> String {
    let numbers = lines.iter().filter(|line| !line.value.starts_with("at least"));
    let width = numbers.map(|line| line.value.len()).fold(0, usize::max);
    let labels = lines.iter().map(|line| line.label.chars().count() + 2).fold(13, usize::max);
    let line = |Line { label, value, remark }: &Line| {
        let start = format!("  {label:<labels$}{value:<width$}");
        match start.len() + 2 + remark.len() <= WIDTH || remark.is_empty() {
            true => format!("{}\n", format!("{start}  {remark}").trim_end()),
            false => format!("{}\n    {remark}\n", start.trim_end()),
        }
    };
    lines.iter().map(line).collect()
}

fn fraction(whole: &str, is_plain_coin: bool) -> String {
    let longest = if is_plain_coin { LONGEST_PART } else { LONGEST_PART_OF_MANY };
    let shortened = |part: &str| match (part.len(), grouped(part.len() as u64)) {
        (len, _) if len <= longest => part.into(),
        (len, count) => format!("{}...{} ({count} digits)", &part[..ENDS], &part[len - ENDS..]),
    };
    let parts: Vec<_> = whole.split('/').map(shortened).collect();
    let has_two_lines = parts.concat().contains("...") || !is_plain_coin && whole.len() > longest;
    format!("= {}", parts.join(if has_two_lines { "\n    / " } else { "/" }))
}

/// The mean and the standard deviation of a quantity, as a paragraph.
pub fn moments(quantity: &str, mean: &Value, deviation: &Value, digits: Digits) -> String {
    let exact = mean.clone().into_number().filter(|mean| !mean.is_whole());
    let exact = exact.map(|mean| format!(" = {mean}")).filter(|text| text.len() <= WIDTH / 2);
    let mean = decimal(mean, digits) + &exact.unwrap_or_default();
    let deviation = decimal(deviation, digits);
    paragraph(0, &format!("{quantity}: mean {mean}, standard deviation {deviation}")) + "\n"
}

fn solution(record: &mut Record, subjects: &[Subject]) -> Result<String> {
    let (solution, digits) = (record.solution()?.clone(), record.session.query.digits_in_words());
    // Enough places to tell the bounds apart, and as many as a double has at most.
    let width = solution.wins.iter().map(|win| win.bounds.width()).fold(0.0, f64::max);
    let places = Digits::Usual((2.0 - width.log10()).clamp(3.0, 16.0) as usize);
    let mut lines = Vec::new();
    for subject in subjects {
        let value = in_words(subject.cell(record, Statistic::Probability, digits)?);
        let mut end = |end| subject.cell(record, end, places).map(in_words);
        let bounds = format!("in [{}, {}]", end(Statistic::Lower)?, end(Statistic::Upper)?);
        let remark = match (subject.solved(record, Statistic::Exact)?.into_number(), subject) {
            (Some(exact), _) => fraction(&exact.to_string(), is_plain_coin(record)),
            (None, Subject::Event(event)) => match event.probability(&solution) {
                Some(probability) if probability.bounds.width() == 0.0 => "exactly".into(),
                Some(_) => bounds,
                None => continue,
            },
            _ => String::new(),
        };
        lines.push(Line { label: label(subject, record), value, remark });
    }
    let kind = if solution.method == Method::Exact { "" } else { ", with proven bounds" };
    let mut text = format!("Markov chain (method: {}{kind})\n{}", solution.method, aligned(&lines));
    if lines.iter().any(|line| line.remark.contains("...")) {
        text += &paragraph(2, "The fractions are shortened; `format=json` gives all of them.");
    }
    text.extend(shortfall::of_solver(record).map(|note| paragraph(2, &note)));
    Ok(text)
}

fn simulation(record: &mut Record, subjects: &[Subject]) -> Result<String> {
    let (played, digits) = (record.simulation()?.clone(), simulated_digits(record)?);
    let cut_off = played.max_rounds.filter(|_| played.unfinished > 0);
    let mut lines = Vec::new();
    for subject in subjects {
        let [value, from, to] = subject.played(record, digits)?;
        let interval = (from != Cell::Null).then(|| [from, to].map(in_words).join(", "));
        let remark = interval.map(|ends| format!("in [{ends}]")).unwrap_or_default();
        let mut line = Line { label: label(subject, record), value: in_words(value), remark };
        if let Subject::Event(event) = subject {
            let Some(count) = event.count(&played) else { continue };
            let noun = if *event == Event::Tie { "game" } else { "win" };
            line.remark += &format!("  {}", counted(count.games, noun));
        } else if matches!(subject, Subject::Rounds) && cut_off.is_some() {
            let value = decimal(&values::per_game(played.unfinished, &played), digits);
            let remark = counted(played.unfinished, "game");
            line = Line { label: "unfinished".into(), value, remark };
        }
        lines.push(line);
    }
    let (games, level) = (counted(played.games, "game"), percent(&played.confidence));
    let title = format!("Simulation ({games}, seed {}, {level} intervals)", played.seed);
    let mut text = paragraph(0, &title) + &aligned(&lines);
    if let Some(rounds) = cut_off.map(|rounds| counted(rounds, "round")) {
        let rest =
            "The intervals allow for any end of those games, and the mean length is not known.";
        text += &paragraph(2, &format!("A game is cut off after {rounds} (`max-rounds`). {rest}"));
    } else if record.case.model().is_some_and(|model| model.has_infinite_moment(1)) {
        text += "  The true mean is infinite, so this one tends to grow with the games.\n";
    }
    Ok(text)
}

/// The second solver's value is given for the `first` subject, which has this label.
fn verdict(comparison: &Comparison, first: &Subject, label: &str, is_coin_game: bool) -> String {
    let word = if comparison.consistent() { "consistent" } else { "NOT consistent" };
    let mut text = format!("Verdict: {word}\n");
    let mut test = |what: &str, fits: bool, measure: &str, value: String| {
        let relation = if fits { "fits" } else { "contradicts" };
        text += &format!("  {what} {relation} the chain ({measure} {value}).\n");
    };
    let (has_events, mut mean) = (matches!(first, Subject::Event(_)), "The simulated mean");
    if has_events || !comparison.outcomes_fit() {
        test("The simulation", comparison.outcomes_fit(), "p-value", p_value(comparison.p_value));
        mean = "Its mean";
    }
    if let Some(p) = comparison.rounds_p_value {
        test(&format!("{mean} length"), comparison.lengths_fit(), "p-value", p_value(p));
    }
    for (total, p) in &comparison.totals {
        test(&format!("{mean} {total}"), comparison.total_fits(*p), "p-value", p_value(*p));
    }
    if let Some(lu) = &comparison.by_lu {
        let value = if has_events { Some(&lu.wins[0]) } else { lu.rounds.as_ref() };
        let value = decimal(&value.into(), Digits::Usual(10));
        test("nalgebra's LU", comparison.lu_fits(), label, value);
    }
    if is_coin_game {
        let shows = |can| format!("The chain shows that {}", can_win("Bob", can));
        let bob = match (comparison.bob_can_win, comparison.bob_can_win_by_theorem) {
            (None, _) => {
                "Whether Bob can win is not checked: the chain is too large to search".into()
            }
            (Some(can), None) => shows(can),
            (Some(can), Some(said)) if can == said => shows(can) + ", as the theorem says",
            (Some(can), _) => shows(can) + ", against the theorem",
        };
        text += &format!("  {bob}.\n");
    }
    if comparison.bob_can_win_by_theorem == Some(false) && comparison.simulation.wins[1].games > 0 {
        text += "  Bob won simulated games, against the theorem.\n";
    }
    text
}
