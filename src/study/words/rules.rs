//! A game's rules in plain words, so that a wrong option is seen at once.

use crate::game::Game;
use crate::model::{CoinGame, Coins, Goal};
use crate::model::{Draw, Model, Player, Ties, in_words};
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
    let coins = if game.coins() == Coins::Shared { "One coin" } else { "A coin each" };
    let goal = if game.goal() == Goal::Multiple { "a multiple of" } else { "reaching" };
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
    let likelihood =
        if is_fair && with_probabilities && draw.len() > 1 { ", equally likely" } else { "" };
    let is_run = first.len() == 1 && last[0] - first[0] + 1 == draw.len() as i64;
    let is_short = |number: &String| number.len() <= LONGEST_FRACTION;
    if is_run && is_fair && draw.len() > 2 {
        return format!("a number from {from} to {to}{likelihood}");
    }
    if draw.len() > MOST_LISTED {
        let mean = (first.len() == 1 && with_probabilities)
            .then(|| draw.drift(draw.players.start).to_string());
        let mean = mean.filter(is_short).map(|mean| format!(", with the mean {mean}"));
        return format!(
            "one of {count} outcomes from {from} to {to}{likelihood}{}",
            mean.unwrap_or_default()
        );
    }
    let outcome = |index| {
        let probability = (with_probabilities && !is_fair)
            .then(|| draw.probability(index).to_string())
            .filter(is_short);
        in_words(draw.outcome(index))
            + &probability.map(|x| format!(" with chance {x}")).unwrap_or_default()
    };
    listed((0..draw.len()).map(outcome), "or") + likelihood
}

fn collecting(model: &Model, with_probabilities: bool) -> String {
    let (players, draws) = (listed(model.players(), "and"), model.draws());
    let each: Vec<_> = draws.iter().map(|draw| outcomes(draw, with_probabilities)).collect();
    match draws {
        [_] if model.players().len() == 1 => format!("In each round Alice collects {}.", each[0]),
        [_] => format!("In each round one move gives {players} their steps: {}.", each[0]),
        _ if draws.iter().all(|draw| draw.moved_to(0) == draws[0]) => {
            format!("In each round {players} each roll for {}.", each[0])
        }
        _ => {
            let rolls = model
                .players()
                .iter()
                .zip(each)
                .map(|(player, die)| format!("{player} rolls for {die}"));
            format!("In each round {}.", rolls.collect::<Vec<_>>().join("; "))
        }
    }
}

/// One number if all share it, and otherwise `3 for Alice and 4 for Bob`.
fn for_each(numbers: &[i64]) -> String {
    if numbers.iter().all(|&number| number == numbers[0]) {
        return numbers[0].to_string();
    }
    listed(
        numbers.iter().zip(Player::ALL).map(|(number, player)| format!("{number} for {player}")),
        "and",
    )
}

/// Without `with_probabilities` the weights are left open, as they are in a formula.
pub fn sentences(model: &Model, with_probabilities: bool) -> String {
    let mut sentences = vec![collecting(model, with_probabilities)];
    if model.start().iter().any(|&chips| chips != 0) {
        sentences.push(format!("The totals start at {}.", for_each(model.start())));
    }
    sentences.extend(model.floor().map(|floor| format!("No total falls below {floor}.")));
    let goal = if model.goal() == Goal::Multiple { "A multiple of" } else { "A total of at least" };
    sentences.push(format!("{goal} {} wins.", for_each(model.targets())));
    let tie = match model.ties() {
        Ties::Draw => "A tie is a draw.".into(),
        _ if model.players().len() > 2 => {
            format!("A tie goes to the {} of the tied players in this order.", model.ties())
        }
        Ties::First => "Alice takes a tie.".into(),
        Ties::Last => "Bob takes a tie.".into(),
    };
    sentences.extend((model.players().len() > 1).then_some(tie));
    sentences.join(" ")
}
