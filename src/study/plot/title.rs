//! The usual title of a figure: its game, in words.

use crate::query::Query;
use crate::query::games::{Parameter, Steps};
use crate::query::point::{GAMES, M, N, SEED};
use crate::report::figure::Label;
use crate::study::words;

/// A title gives the probabilities of no more outcomes than this, in no more characters than that.
const MOST_LISTED: usize = 4;
const LONGEST_LIST: usize = 140;

/// The lines of a title: the numbers that are not on an axis, and any rules but the paper's.
pub fn title(query: &Query, on_axes: &[usize]) -> Vec<Label> {
    let (games, mut numbers) = (&query.games, Vec::new());
    let (has_one_target, is_coin) =
        (games.ranges.get(M).is_some_and(|m| m.shown == "n"), games.template.is_coin());
    let mut parameters: Vec<_> = games.ranges.parameters.iter().collect();
    parameters.sort_by_key(|parameter| parameter.place);
    for Parameter { name, place, shown, .. } in parameters {
        let name = match *place {
            place
                if on_axes.contains(&place)
                    || [GAMES, SEED].contains(&place)
                    || games.follows_the_unknown(place) =>
            {
                continue;
            }
            M if has_one_target && !(is_coin && on_axes.contains(&N)) => continue,
            N if has_one_target && is_coin => "m\u{a0}=\u{a0}n",
            _ => name,
        };
        numbers.push(Label::expression(&format!("{name}\u{a0}=\u{a0}{}", words::shortened(shown))));
    }
    let label = if games.template.custom().is_some() {
        |text: &str| Label::plain(text)
    } else {
        Label::expression
    };
    let mut rules: Vec<_> = words::clauses(games).iter().map(|clause| label(clause)).collect();
    if let Some(outcomes) = few_outcomes(query) {
        rules[0] = outcomes;
    }
    rules.extend(query.filter.as_ref().map(|filter| {
        Label::expression(&format!("where\u{a0}{}", words::shortened(&filter.text)))
    }));
    let joined = |parts: Vec<Label>, between: &str| {
        parts.into_iter().reduce(|line, part| line.then(Label::plain(between)).then(part))
    };
    joined(numbers, ", ").into_iter().chain(joined(rules, "; ")).collect()
}

/// The moves or the weighted steps of one game with their probabilities, if there are only a few.
fn few_outcomes(query: &Query) -> Option<Label> {
    let (model, is_open) = (query.case.as_ref()?.model()?, query.options.symbolic);
    let name = match &query.games.template.steps {
        Steps::Moves(_) => "moves",
        steps if !steps.weights().is_empty() => "steps",
        _ => return None,
    };
    let draw = &model.draws()[0];
    if draw.len() > MOST_LISTED || model.draws().iter().any(|own| own.moved_to(0) != *draw) {
        return None;
    }
    let taking = |index| {
        let (taker, giver, chips) = match *draw.outcome(index) {
            [up, down] if up > 0 && up == -down => ("Alice", "Bob", up),
            [down, up] if up > 0 && up == -down => ("Bob", "Alice", up),
            _ => return None,
        };
        let probability = if is_open {
            String::new()
        } else {
            format!(" with chance {}", draw.probability(index))
        };
        Some(format!("{taker} takes {chips} from {giver}{probability}"))
    };
    let text = match (0..draw.len()).rev().map(taking).collect::<Option<Vec<_>>>() {
        Some(takings) => takings.join(", or "),
        None => format!("{name} {}", words::outcomes(draw, !is_open)),
    };
    (text.len() <= LONGEST_LIST).then(|| Label::plain(text.replace('-', "−")))
}
