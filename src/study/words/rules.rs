//! A game's rules in plain words, so that a wrong option is seen at once.

use itertools::Itertools;

use crate::game::Game;
use crate::model::{CoinGame, Coins, Draw, Goal, Model, Player, Ties, in_words};
use crate::number::decimal::grouped;
use crate::table::paragraph;

/// A draw with more outcomes than this is summed up, and not listed.
const MOST_LISTED: usize = 8;
/// A longer fraction would hide the sentence that it is in.
const LONGEST_FRACTION: usize = 30;

/// A built-in game's rules in plain words, as a paragraph.
pub fn rules(game: &Game) -> Option<String> {
    game.model().map(|model| paragraph(0, &sentences(model, true)))
}

pub fn of_coin(game: &CoinGame) -> String {
    let coins = if game.coins == Coins::Shared { "One coin" } else { "A coin each" };
    let goal = if game.goal == Goal::Multiple { "a multiple of" } else { "reaching" };
    format!("{coins}; Alice wins on {goal} m, Bob on {goal} n.")
}

/// `x, y and z`, with this word for `and`.
fn listed(items: impl IntoIterator<Item = impl ToString>, and: &str) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {and} {last}", items.join(", ")) }
}

pub fn outcomes(draw: &Draw, with_probabilities: bool) -> String {
    let (first, last) = (draw.outcome(0), draw.outcome(draw.len() - 1));
    let (from, to, count) = (in_words(first), in_words(last), grouped(draw.len() as u64));
    let is_fair = draw.total == draw.len().into();
    let are_equal = is_fair && with_probabilities && draw.len() > 1;
    let likelihood = if are_equal { ", equally likely" } else { "" };
    let is_run = first.len() == 1 && last[0] - first[0] + 1 == draw.len() as i64;
    let if_short = |words: &str, number: String| match number.len() {
        ..=LONGEST_FRACTION if with_probabilities => format!("{words} {number}"),
        _ => String::new(),
    };
    if is_run && is_fair && draw.len() > 2 {
        return format!("a number from {from} to {to}{likelihood}");
    }
    if draw.len() > MOST_LISTED {
        let mean = || if_short(", with the mean", draw.drift(draw.players.start).to_string());
        let mean = if first.len() == 1 { mean() } else { String::new() };
        return format!("one of {count} outcomes from {from} to {to}{likelihood}{mean}");
    }
    let outcome = |index| match in_words(draw.outcome(index)) {
        steps if is_fair => steps,
        steps => steps + &if_short(" with chance", draw.probability(index).to_string()),
    };
    listed((0..draw.len()).map(outcome), "or") + likelihood
}

/// What happens in each round.
fn collecting(model: &Model, with_probabilities: bool) -> String {
    let (players, draws) = (listed(model.players(), "and"), &model.draws[..]);
    let die = |k: usize| outcomes(&draws[k], with_probabilities);
    let roll = |(k, player)| format!("{player} rolls for {}", die(k));
    match draws {
        [_] if model.players().len() == 1 => format!("Alice collects {}", die(0)),
        [_] => format!("one move gives {players} their steps: {}", die(0)),
        _ if draws.iter().map(|draw| draw.moved_to(0)).all_equal() => {
            format!("{players} each roll for {}", die(0))
        }
        _ => model.players().iter().enumerate().map(roll).join("; "),
    }
}

/// One number if all share it, and otherwise `3 for Alice and 4 for Bob`.
fn for_each(numbers: &[i64]) -> String {
    let each = numbers.iter().zip(Player::ALL).map(|(number, who)| format!("{number} for {who}"));
    if numbers.iter().all_equal() { numbers[0].to_string() } else { listed(each, "and") }
}

/// Without `with_probabilities` the weights are left open, as they are in a formula.
pub fn sentences(model: &Model, with_probabilities: bool) -> String {
    let mut sentences = vec![format!("In each round {}.", collecting(model, with_probabilities))];
    if model.start.iter().any(|&chips| chips != 0) {
        sentences.push(format!("The totals start at {}.", for_each(&model.start)));
    }
    sentences.extend(model.floor().map(|floor| format!("No total falls below {floor}.")));
    let goal = if model.goal == Goal::Multiple { "A multiple of" } else { "A total of at least" };
    sentences.push(format!("{goal} {} wins.", for_each(&model.targets)));
    let tie = match model.ties {
        Ties::Draw => "A tie is a draw.".into(),
        _ if model.players().len() > 2 => {
            format!("A tie goes to the {} of the tied players in this order.", model.ties)
        }
        Ties::First => "Alice takes a tie.".into(),
        Ties::Last => "Bob takes a tie.".into(),
    };
    sentences.extend((model.players().len() > 1).then_some(tie));
    sentences.join(" ")
}
