//! The usual title of a figure: its game, in words.

use itertools::Itertools;

use crate::query::Query;
use crate::query::games::{Parameter, Steps};
use crate::query::point::{GAMES, M, N, SEED};
use crate::report::figure::{Label, Page};
use crate::study::words;

/// A title gives the probabilities of no more outcomes than this, in no more characters than that.
const MOST_LISTED: usize = 4;
const LONGEST_LIST: usize = 140;

/// A page whose title has the numbers that are not on an axis, and any rules but the paper's.
pub fn page(query: &Query, on_axes: &[usize]) -> Page {
    let (games, is_coin) = (&query.games, query.games.template.is_coin());
    let has_one_target = games.ranges.get(M).is_some_and(|m| m.shown == "n");
    let number = |Parameter { name, place, shown, .. }: &Parameter| {
        let name = match *place {
            GAMES | SEED => return None,
            _ if on_axes.contains(place) || games.follows_the_unknown(*place) => return None,
            M if has_one_target && !(is_coin && on_axes.contains(&N)) => return None,
            N if has_one_target && is_coin => "m\u{a0}=\u{a0}n",
            _ => name,
        };
        Some(Label::expression(format!("{name}\u{a0}=\u{a0}{}", words::shortened(shown))))
    };
    let parameters = games.ranges.parameters.iter().sorted_by_key(|parameter| parameter.place);
    let label = if games.template.custom().is_some() { Label::from } else { Label::expression };
    let mut rules: Vec<Label> = words::clauses(games).into_iter().map(label).collect();
    if let Some(outcomes) = few_outcomes(query) {
        rules[0] = outcomes;
    }
    let filter = query.filter.as_ref().map(|filter| words::shortened(&filter.text));
    rules.extend(filter.map(|filter| Label::expression(format!("where\u{a0}{filter}"))));
    let numbers = parameters.filter_map(number).reduce(|line, part| line.then(", ").then(part));
    let rules = rules.into_iter().reduce(|line, part| line.then("; ").then(part));
    Page::new(&query.options.figure, numbers.into_iter().chain(rules).collect())
}

/// The moves or the weighted steps of one game with their probabilities, if there are only a few.
fn few_outcomes(query: &Query) -> Option<Label> {
    let (model, is_open) = (query.case.as_ref()?.model()?, query.options.symbolic);
    let name = match &query.games.template.steps {
        Steps::Moves(_) => "moves",
        steps if !steps.weights().is_empty() => "steps",
        _ => return None,
    };
    let draw = &model.draws[0];
    if draw.len() > MOST_LISTED || model.draws.iter().any(|own| own.moved_to(0) != *draw) {
        return None;
    }
    let taking = |index| {
        let (taker, giver, chips) = match *draw.outcome(index) {
            [up, down] if up > 0 && up == -down => ("Alice", "Bob", up),
            [down, up] if up > 0 && up == -down => ("Bob", "Alice", up),
            _ => return None,
        };
        let chance = (!is_open).then(|| format!(" with chance {}", draw.probability(index)));
        Some(format!("{taker} takes {chips} from {giver}{}", chance.unwrap_or_default()))
    };
    let text = match (0..draw.len()).rev().map(taking).collect::<Option<Vec<_>>>() {
        Some(takings) => takings.join(", or "),
        None => format!("{name} {}", words::outcomes(draw, !is_open)),
    };
    (text.len() <= LONGEST_LIST).then(|| Label::signed(text))
}
