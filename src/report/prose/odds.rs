//! What `solve`, `simulate` and `compare` say.

use std::sync::Arc;

use super::{WIDTH, can_win, game, paragraph, theory};
use crate::compare::Agreement;
use crate::expr::value::Value;
use crate::model::{Model, Ties};
use crate::number::decimal::grouped;
use crate::number::estimate::Estimate;
use crate::report::{counted, percent};
use crate::simulate::Tally;
use crate::solve::{Method, Odds, Quantity};
use crate::study::digits::Digits;
use crate::study::field::{self, Event, Shape};
use crate::study::story::Voices;

/// A fraction with a longer part than this is shortened to this many digits at each end.
const LONGEST_PART: usize = 300;
/// Dice give long fractions as a rule, and several of them, so theirs are cut to fit the lines.
const LONGEST_PART_OF_MANY: usize = WIDTH - "    = ".len();
const ENDS: usize = 12;

/// A label, a value and a remark.
type Line = (String, String, String);

pub fn parts(voices: &Voices, digits: Digits, places: Option<usize>) -> Vec<String> {
    let Voices { subject, odds, tally, agreement, .. } = voices;
    let mut parts = vec![game(subject)];
    parts.extend(odds.as_ref().map(|odds| solution(voices, odds, digits)));
    parts.extend(tally.as_ref().map(|tally| simulation(voices, tally, places)));
    if let Some(agreement) = agreement {
        let game = subject.case.as_game();
        parts.extend(game.as_ref().map(theory::theorem_on_bob));
        parts.push(verdict(agreement, &label(events(voices)[0], voices), game.is_some()));
    }
    parts
}

/// The events that are worth a line: the wins, and a tie or no end where the rules bring those up.
pub fn events(Voices { subject, odds, .. }: &Voices) -> Vec<Event> {
    let model = subject.case.model();
    let is_seen = |odds: &Arc<Odds>| odds.rounds_infinite || odds.is_wide;
    let is_told = |event: &Event| match event {
        Event::Win(_) => true,
        Event::Tie => {
            subject.case.game.is_none() && model.is_some_and(|model| model.players().len() > 1)
        }
        Event::Never => model.map_or(odds.as_ref().is_some_and(is_seen), Model::may_never_end),
    };
    Event::all(subject.case.any().wins()).filter(is_told).collect()
}

/// A share of 10^k games has k places, and the interval is then worth no more.
pub fn simulated_places(tally: &Tally) -> usize {
    (tally.games as f64).log10().ceil().clamp(6.0, 10.0) as usize
}

fn label(event: Event, voices: &Voices) -> String {
    match event {
        Event::Win(outcome) => outcome.title(),
        Event::Tie if voices.subject.case.ties == Ties::Draw => "draw".into(),
        // A tie that someone takes is no further outcome, so it must not read as a part of the sum.
        Event::Tie => "(by a tie)".into(),
        Event::Never => "never ends".into(),
    }
}

fn number(value: &Value, shape: Shape, digits: Digits) -> String {
    digits.write(value, shape).map_or("unknown".into(), |text| text.replace('<', "below "))
}

/// Lines in columns. A remark moves to the next line if it does not fit.
fn aligned(lines: &[Line]) -> String {
    let is_number = |value: &&String| !value.starts_with("at least");
    let width = lines
        .iter()
        .map(|(_, value, _)| value)
        .filter(is_number)
        .map(String::len)
        .fold(0, usize::max);
    let labels = lines.iter().map(|(label, ..)| label.chars().count() + 2).fold(13, usize::max);
    let line = |(label, value, remark): &Line| {
        let start = format!("  {label:<labels$}{value:<width$}");
        match start.len() + 2 + remark.len() <= WIDTH || remark.is_empty() {
            true => format!("{}\n", format!("{start}  {remark}").trim_end()),
            false => format!("{}\n    {remark}\n", start.trim_end()),
        }
    };
    lines.iter().map(line).collect()
}

fn shortened(digits: &str, longest: usize) -> String {
    match digits.len() {
        len if len <= longest => digits.into(),
        len => format!(
            "{}...{} ({} digits)",
            &digits[..ENDS],
            &digits[len - ENDS..],
            grouped(len as u64)
        ),
    }
}

fn fraction(quantity: &Quantity, is_plain_coin: bool) -> Option<String> {
    let longest = if is_plain_coin { LONGEST_PART } else { LONGEST_PART_OF_MANY };
    let whole = quantity.exact.as_ref()?.to_string();
    let parts: Vec<_> = whole.split('/').map(|part| shortened(part, longest)).collect();
    let has_two_lines = parts.concat().contains("...") || !is_plain_coin && whole.len() > longest;
    Some(format!("= {}", parts.join(if has_two_lines { "\n    / " } else { "/" })))
}

fn solution(voices: &Voices, odds: &Odds, digits: Digits) -> String {
    // Enough places to tell the bounds apart, and as many as a double has at most.
    let width = odds.wins.iter().map(|chance| chance.bounds.width()).fold(0.0, f64::max);
    let places = Digits::Usual((2.0 - width.log10()).clamp(3.0, 16.0) as usize);
    let bounds = |Estimate { lower, upper, .. }: Estimate| {
        let ends = [(lower, Shape::LowerBound), (upper, Shape::UpperBound)];
        let [from, to] = ends.map(|(end, shape)| number(&Value::double(end), shape, places));
        if lower == upper { "exactly".into() } else { format!("in [{from}, {to}]") }
    };
    let fraction = |quantity| fraction(quantity, voices.subject.case.game.is_some());
    let line = |event: Event| {
        let chance = event.chance(odds)?;
        let remark = fraction(chance).unwrap_or_else(|| bounds(chance.bounds));
        Some((label(event, voices), number(&chance.into(), Shape::Decimal, digits), remark))
    };
    let mut lines: Vec<_> = events(voices).into_iter().filter_map(line).collect();
    let mean = number(&odds.rounds.as_ref().into(), Shape::Mean, digits);
    let mean = match odds.unexplored {
        _ if odds.rounds_infinite => "infinite".into(),
        Some(_) => {
            format!("at least {}", number(&field::mean_bounds(odds)[0], Shape::LowerBound, digits))
        }
        None => mean,
    };
    lines.push((
        "mean rounds".into(),
        mean,
        odds.rounds.as_ref().and_then(fraction).unwrap_or_default(),
    ));

    let is_cut = lines.iter().any(|(.., remark)| remark.contains("..."));
    let cut = is_cut
        .then_some("The fractions are shortened; `format=json` or `format=csv` gives all of them.");
    let notes: String =
        cut.into_iter().chain(voices.shortfall.as_deref()).map(|note| paragraph(2, note)).collect();
    let kind = if odds.method == Method::Exact { "" } else { ", with proven bounds" };
    format!("Markov chain (method: {}{kind})\n{}{notes}", odds.method, aligned(&lines))
}

fn simulation(voices: &Voices, tally: &Tally, places: Option<usize>) -> String {
    let digits = Digits::Usual(places.unwrap_or(simulated_places(tally)));
    let decimal = |value: Value| number(&value, Shape::Decimal, digits);
    let interval = |Estimate { lower, upper, .. }: Estimate| {
        format!("in [{}, {}]", decimal(field::statistic(lower)), decimal(field::statistic(upper)))
    };
    let line = |event: Event| {
        let count = event.count(tally)?;
        let games = counted(count.games, if event == Event::Tie { "game" } else { "win" });
        let remark = format!("{}  {games}", interval(count.share));
        Some((label(event, voices), decimal(field::per_game(count.games, tally)), remark))
    };
    let mut lines: Vec<_> = events(voices).into_iter().filter_map(line).collect();
    let mut notes = Vec::new();
    if let Some(max_rounds) = tally.max_rounds.filter(|_| tally.unfinished > 0) {
        let share = decimal(field::per_game(tally.unfinished, tally));
        lines.push(("unfinished".into(), share, counted(tally.unfinished, "game")));
        notes.push(format!(
            "A game is cut off after {} (`max-rounds`). The intervals allow for any end of those \
             games, and the mean length is not known.",
            counted(max_rounds, "round")
        ));
    } else {
        let remark = tally.rounds.map(interval).unwrap_or_default();
        lines.push(("mean rounds".into(), decimal(field::mean_played(tally)), remark));
        notes.extend(tally.skew_warning().map(String::from));
        let is_infinite =
            voices.subject.case.model().is_some_and(|model| model.has_infinite_moment(1));
        notes.extend(is_infinite.then(|| {
            "The true mean is infinite, so this one tends to grow with the games.".into()
        }));
    }
    let (games, confidence) = (counted(tally.games, "game"), percent(&tally.confidence));
    let title =
        paragraph(0, &format!("Simulation ({games}, seed {}, {confidence} intervals)", tally.seed));
    title + &aligned(&lines) + &notes.iter().map(|note| paragraph(2, note)).collect::<String>()
}

fn verdict(agreement: &Agreement, first: &str, is_coin_game: bool) -> String {
    let test = |what: &str, fits: bool, p_value: f64| {
        let p_value = number(&field::p_value(p_value), Shape::Decimal, Digits::Usual(3));
        format!(
            "  {what} {} the chain (p-value {p_value}).\n",
            if fits { "fits" } else { "contradicts" }
        )
    };
    let word = if agreement.consistent() { "consistent" } else { "NOT consistent" };
    let mut text = format!("Verdict: {word}\n")
        + &test("The simulation", agreement.outcomes_fit(), agreement.p_value);
    text.extend(
        agreement.rounds_p_value.map(|p| test("Its mean length", agreement.lengths_fit(), p)),
    );
    text.extend(agreement.by_lu.as_ref().map(|lu| {
        let chance = number(&(&lu.wins[0]).into(), Shape::Decimal, Digits::Usual(10));
        let relation = if agreement.lu_fits() { "fits" } else { "contradicts" };
        format!("  nalgebra's LU {relation} the chain ({first} {chance}).\n")
    }));
    let bob = match (agreement.bob_can_win, agreement.bob_can_win_by_theorem) {
        (None, _) => "Whether Bob can win is not checked: the chain is too large to search.".into(),
        (Some(can), None) => format!("The chain shows that {}.", can_win("Bob", can)),
        (Some(can), Some(said)) => {
            let relation = if can == said { "as the theorem says" } else { "against the theorem" };
            format!("The chain shows that {}, {relation}.", can_win("Bob", can))
        }
    };
    text.extend(is_coin_game.then(|| format!("  {bob}\n")));
    if agreement.bob_can_win_by_theorem == Some(false) && agreement.tally.wins[1].games > 0 {
        text += "  Bob won simulated games, against the theorem.\n";
    }
    text
}
