//! What `solve`, `simulate` and `compare` say.

use super::{can_win, counted, heading, percent, shortfall, theory};
use crate::compare::Comparison;
use crate::error::Result;
use crate::model::{Model, Ties};
use crate::number::decimal::grouped;
use crate::number::estimate::Estimate;
use crate::number::value::Value;
use crate::query::field::Statistic;
use crate::query::{Command, Event, Expression, Summary};
use crate::simulate::Simulation;
use crate::solve::{Method, Quantity, Solution};
use crate::study::record::{Record, values};
use crate::table::{ColumnType, Digits, WIDTH, paragraph};

/// A fraction with a longer part than this is shortened to this many digits at each end.
const LONGEST_PART: usize = 300;
/// Dice give long fractions as a rule, and several of them, so theirs are cut to fit the lines.
const LONGEST_PART_OF_MANY: usize = WIDTH - "    = ".len();
const ENDS: usize = 12;

/// A label, a value and a remark.
type Line = (String, String, String);

pub fn record(record: &mut Record) -> Result<String> {
    let (query, events) = (&record.session.query, events(record)?);
    let mut parts = vec![heading(query, None)];
    if query.command != Command::Simulate {
        let found = record.solution()?.clone();
        parts.push(solution(record, &found, &events)?);
    }
    if query.command != Command::Solve {
        parts.push(simulation(record, &events)?);
    }
    if query.command == Command::Compare {
        let (coin, first) = (record.case.coin, events.first().map(|&event| label(event, record)));
        parts.extend(coin.as_ref().map(theory::theorem_on_bob));
        parts.push(verdict(record.comparison()?, first, coin.is_some()));
    }
    Ok(parts.join("\n"))
}

fn is_plain_coin(record: &Record) -> bool {
    record.case.coin.is_some() && record.session.query.games.template.is_coin()
}

/// The events that are worth a line: the wins, and a tie or no end where the rules bring those up.
pub fn events(record: &Record) -> Result<Vec<Event>> {
    let model = record.case.model();
    let is_seen = record
        .known_solution()
        .is_some_and(|solution| solution.rounds_infinite || solution.is_wide);
    let (outcomes, has_unfinished) = (
        record.case.game()?.outcomes(),
        record.known_simulation().is_some_and(|played| played.unfinished > 0),
    );
    let is_certain =
        outcomes.len() == 1 && !model.map_or(is_seen, Model::may_never_end) && !has_unfinished;
    let is_told = |event: &Event| match event {
        Event::Win(_) => !is_certain,
        Event::Tie => {
            !is_plain_coin(record) && model.is_some_and(|model| model.players().len() > 1)
        }
        Event::Never => model.map_or(is_seen, Model::may_never_end),
    };
    Ok(Event::all(&outcomes).filter(is_told).collect())
}

/// A proportion of 10^k games has k places, and the interval is then worth no more.
pub fn simulated_places(simulation: &Simulation) -> usize {
    (simulation.games as f64).log10().ceil().clamp(6.0, 10.0) as usize
}

fn label(event: Event, record: &Record) -> String {
    match event {
        Event::Win(outcome) => outcome.title(),
        Event::Tie if record.case.ties == Ties::Draw => "draw".into(),
        // A tie that someone takes is no further outcome, so it must not read as a part of the sum.
        Event::Tie => "(by a tie)".into(),
        Event::Never => "never ends".into(),
    }
}

fn number(value: &Value, kind: ColumnType, digits: Digits) -> String {
    let unknown = if *value == Value::Infinite { "infinite" } else { "unknown" };
    digits.write(value, kind).map_or(unknown.into(), |text| text.replace('<', "below "))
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

/// The mean and the standard deviation of a quantity, as a paragraph.
pub fn moments(quantity: &str, mean: &Value, deviation: &Value, digits: Digits) -> String {
    let fraction =
        mean.clone().into_number().filter(|mean| !mean.is_whole()).map(|mean| format!(" = {mean}"));
    let fraction = fraction.filter(|text| text.len() <= WIDTH / 2).unwrap_or_default();
    let [mean, deviation] =
        [mean, deviation].map(|value| number(value, ColumnType::Decimal, digits));
    paragraph(0, &format!("{quantity}: mean {mean}{fraction}, standard deviation {deviation}"))
        + "\n"
}

fn solution(record: &mut Record, solution: &Solution, events: &[Event]) -> Result<String> {
    let mut totals = Vec::new();
    for total in record.totals()? {
        totals.push((record.value(&Expression::summary(Summary::Mean, &total))?, total.text));
    }
    let digits = record.session.query.digits_in_words();
    // Enough places to tell the bounds apart, and as many as a double has at most.
    let width =
        solution.wins.iter().map(|probability| probability.bounds.width()).fold(0.0, f64::max);
    let places = Digits::Usual((2.0 - width.log10()).clamp(3.0, 16.0) as usize);
    let bounds = |Estimate { lower, upper, .. }: Estimate| {
        let ends = [(lower, ColumnType::LowerBound), (upper, ColumnType::UpperBound)];
        let [from, to] = ends.map(|(end, kind)| number(&Value::double(end), kind, places));
        if lower == upper { "exactly".into() } else { format!("in [{from}, {to}]") }
    };
    let fraction = |quantity: &Quantity| fraction(quantity, is_plain_coin(record));
    let line = |event: Event| {
        let probability = event.probability(solution)?;
        let remark = fraction(probability).unwrap_or_else(|| bounds(probability.bounds));
        Some((
            label(event, record),
            number(&probability.into(), ColumnType::Decimal, digits),
            remark,
        ))
    };
    let mut lines: Vec<_> = events.iter().copied().filter_map(line).collect();
    let mean = number(&solution.rounds.as_ref().into(), ColumnType::Mean, digits);
    let mean = match solution.unexplored {
        _ if solution.rounds_infinite => "infinite".into(),
        Some(_) => {
            format!(
                "at least {}",
                number(&values::mean_bounds(solution)[0], ColumnType::LowerBound, digits)
            )
        }
        None => mean,
    };
    lines.push((
        "mean rounds".into(),
        mean,
        solution.rounds.as_ref().and_then(fraction).unwrap_or_default(),
    ));

    for (mean, total) in totals {
        let exact = mean
            .clone()
            .into_number()
            .and_then(|mean| fraction(&Quantity::exactly(mean.ratio().into_owned())));
        lines.push((
            format!("mean {total}"),
            number(&mean, ColumnType::Decimal, digits),
            exact.unwrap_or_default(),
        ));
    }
    let is_cut = lines.iter().any(|(.., remark)| remark.contains("..."));
    let cut = is_cut.then_some("The fractions are shortened; `format=json` gives all of them.");
    let notes: String = cut
        .map(String::from)
        .into_iter()
        .chain(shortfall::of_solver(record))
        .map(|note| paragraph(2, &note))
        .collect();
    let kind = if solution.method == Method::Exact { "" } else { ", with proven bounds" };
    Ok(format!("Markov chain (method: {}{kind})\n{}{notes}", solution.method, aligned(&lines)))
}

fn simulation(record: &mut Record, events: &[Event]) -> Result<String> {
    let simulation = &*record.simulation()?.clone();
    let digits =
        Digits::Usual(record.session.query.options.places.unwrap_or(simulated_places(simulation)));
    let decimal = |value: Value| number(&value, ColumnType::Decimal, digits);
    let interval = |ends: [Value; 2]| format!("in [{}]", ends.map(decimal).join(", "));
    let mut lines = Vec::new();
    for (&event, count) in events.iter().filter_map(|event| Some((event, event.count(simulation)?)))
    {
        let games = counted(count.games, if event == Event::Tie { "game" } else { "win" });
        let proportion = decimal(record.of_event(event, Statistic::Proportion)?);
        lines.push((
            label(event, record),
            proportion,
            format!("{}  {games}", interval(values::ends_of(count.share))),
        ));
    }
    let mut notes = Vec::new();
    if let Some(max_rounds) = simulation.max_rounds.filter(|_| simulation.unfinished > 0) {
        let proportion = decimal(values::per_game(simulation.unfinished, simulation));
        lines.push(("unfinished".into(), proportion, counted(simulation.unfinished, "game")));
        notes.push(format!(
            "A game is cut off after {} (`max-rounds`). The intervals allow for any end of those \
             games, and the mean length is not known.",
            counted(max_rounds, "round")
        ));
    } else {
        let remark = simulation.rounds.map(values::ends_of).map(interval).unwrap_or_default();
        lines.push(("mean rounds".into(), decimal(values::mean_played(simulation)), remark));
        let is_infinite = record.case.model().is_some_and(|model| model.has_infinite_moment(1));
        notes.extend(is_infinite.then(|| {
            "The true mean is infinite, so this one tends to grow with the games.".into()
        }));
    }
    for total in record.totals()? {
        let (mean, ends) =
            record.sample(&total)?.map(|sample| (sample.mean, sample.interval)).unzip();
        lines.push((
            format!("mean {}", total.text),
            decimal(mean.into()),
            ends.flatten().map(interval).unwrap_or_default(),
        ));
    }
    let (games, confidence) = (counted(simulation.games, "game"), percent(&simulation.confidence));
    let title = paragraph(
        0,
        &format!("Simulation ({games}, seed {}, {confidence} intervals)", simulation.seed),
    );
    Ok(title + &aligned(&lines) + &notes.iter().map(|note| paragraph(2, note)).collect::<String>())
}

fn verdict(comparison: &Comparison, first: Option<String>, is_coin_game: bool) -> String {
    let test = |what: &str, fits: bool, p_value: f64| {
        let p_value = number(&values::p_value(p_value), ColumnType::Decimal, Digits::Usual(3));
        format!(
            "  {what} {} the chain (p-value {p_value}).\n",
            if fits { "fits" } else { "contradicts" }
        )
    };
    let word = if comparison.consistent() { "consistent" } else { "NOT consistent" };
    let mut text = format!("Verdict: {word}\n");
    let is_news = first.is_some() || !comparison.outcomes_fit();
    text.extend(
        is_news.then(|| test("The simulation", comparison.outcomes_fit(), comparison.p_value)),
    );
    let mean = if is_news { "Its mean" } else { "The simulated mean" };
    text.extend(
        comparison
            .rounds_p_value
            .map(|p| test(&format!("{mean} length"), comparison.lengths_fit(), p)),
    );
    text.extend(
        comparison
            .totals
            .iter()
            .map(|(total, p)| test(&format!("{mean} {total}"), comparison.total_fits(*p), *p)),
    );
    text.extend(comparison.by_lu.as_ref().map(|lu| {
        let value = if first.is_some() { Some(&lu.wins[0]) } else { lu.rounds.as_ref() };
        let (first, value) = (
            first.as_deref().unwrap_or("mean rounds"),
            number(&value.into(), ColumnType::Decimal, Digits::Usual(10)),
        );
        let relation = if comparison.lu_fits() { "fits" } else { "contradicts" };
        format!("  nalgebra's LU {relation} the chain ({first} {value}).\n")
    }));
    let bob = match (comparison.bob_can_win, comparison.bob_can_win_by_theorem) {
        (None, _) => "Whether Bob can win is not checked: the chain is too large to search.".into(),
        (Some(can), None) => format!("The chain shows that {}.", can_win("Bob", can)),
        (Some(can), Some(said)) => {
            let relation = if can == said { "as the theorem says" } else { "against the theorem" };
            format!("The chain shows that {}, {relation}.", can_win("Bob", can))
        }
    };
    text.extend(is_coin_game.then(|| format!("  {bob}\n")));
    if comparison.bob_can_win_by_theorem == Some(false) && comparison.simulation.wins[1].games > 0 {
        text += "  Bob won simulated games, against the theorem.\n";
    }
    text
}
