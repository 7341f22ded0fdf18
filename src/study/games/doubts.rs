//! Notes on input that can be read in two ways: how it was read, and how to write the other.

use dashu_base::Abs;
use dashu_ratio::RBig;

use super::Games;
use super::parameter::{KEYS, Point};
use super::range::Turn;
use super::rules::Chance;
use super::scope::at;
use crate::expr::{Dice, Kind, Node, Tokens};
use crate::number::decimal;
use crate::number::fraction::{parse_decimal, power_of_ten};
use crate::study::request::{Command, Key, Note, Request};

/// A longer text was made by a program, and reading it a second time would be felt.
const LONGEST: usize = 100_000;
/// Weights are added up for the games within this many turns of the loops.
const TURNS: usize = 64;
/// The settings beside the parameters that take whole numbers only.
const WHOLE: [Key; 7] =
    [Key::Targets, Key::Start, Key::Floor, Key::MaxRounds, Key::UpTo, Key::Max, Key::Limit];

/// The kind and the text of each token, and whether a space comes before it.
type Word<'a> = (Kind, &'a str, bool);

/// What the person who made the request should be told about it, whether or not it is answered.
pub fn doubts(command: Command, request: &Request) -> Vec<Note> {
    if request.iter().any(|(_, text)| text.len() > LONGEST) {
        return Vec::new();
    }
    let games = Games::many(request).ok();
    let is_roll = |text: &str| match games.as_ref().map(|games| &games.rules.chance) {
        Some(Chance::Dice(dice)) => {
            dice.iter().any(|die| die.text == text && matches!(die.dice, Dice::Roll(_)))
        }
        _ => false,
    };
    let mut notes = Vec::new();
    for key in KEYS.into_iter().chain([Key::Let, Key::Steps, Key::Moves]).chain(WHOLE) {
        let is_number = KEYS.contains(&key) || key == Key::Let;
        let is_list = matches!(key, Key::Steps | Key::Moves | Key::Targets | Key::Start);
        for text in request.all(key).filter(|text| !is_roll(text)) {
            let words = words(text);
            let found = [
                dash_for_a_range(&words).filter(|_| is_number || key == Key::Steps),
                space_for_a_comma(&words, is_list).filter(|_| is_number || is_list),
                decimal_comma(&words),
                point_for_thousands(text)
                    .filter(|_| WHOLE.contains(&key) || KEYS.contains(&key) && key != Key::P),
            ];
            notes.extend(found.into_iter().flatten().map(|doubt| format!("`{key}` {doubt}")));
        }
    }
    // A sum of weights that were misread would only distract.
    if notes.is_empty() {
        notes.extend(games.as_ref().and_then(weights_miss_one));
    }
    notes
        .extend(ends_of_p(request).filter(|_| matches!(command, Command::Table | Command::Verify)));
    notes.dedup();
    notes.into_iter().map(Note::new).collect()
}

fn words(text: &str) -> Vec<Word<'_>> {
    let (mut tokens, mut words) = (Tokens::new(text), vec![(Kind::End, "", false)]);
    loop {
        let (word, end, token) = (tokens.word(), tokens.span_from(0).end, tokens.take());
        words.push((token.kind, word, end < token.span.start));
        if token.kind == Kind::End {
            return words;
        }
    }
}

fn dash_for_a_range(words: &[Word]) -> Option<String> {
    words.windows(5).find_map(|window| {
        let is_edge = |word: &Word| matches!(word.0, Kind::End | Kind::Symbol("," | "=" | "@"));
        let [before, first, (Kind::Symbol("-"), ..), last, after] = window else { return None };
        let (first, last): (i64, i64) = (first.1.parse().ok()?, last.1.parse().ok()?);
        (first < last && is_edge(before) && before.1 != "@" && is_edge(after)).then(|| {
            format!(
                "reads {first}-{last} as the number {}; a range is {first}..{last}",
                first - last
            )
        })
    })
}

/// `2 -1` may be two numbers, and so may `k -k` where a list is expected.
fn space_for_a_comma(words: &[Word], is_list: bool) -> Option<String> {
    let is_value = |word: &Word| {
        word.0 == Kind::Number
            || is_list && word.0 == Kind::Name && !["if", "then", "else", "in"].contains(&word.1)
    };
    words.windows(3).find_map(|window| {
        let [left, (Kind::Symbol(sign @ ("-" | "+")), _, true), right @ (_, _, false)] = window else { return None };
        let reading = if *sign == "-" { "a subtraction" } else { "a sum" };
        (is_value(left) && is_value(right)).then(|| {
            let (left, right) = (left.1, right.1);
            format!("reads '{left} {sign}{right}' as {reading}; a list takes commas, as in {left},{sign}{right}")
        })
    })
}

fn decimal_comma(words: &[Word]) -> Option<String> {
    words.windows(5).find_map(|window| {
        let [(_, "@", _), (_, "0", _), (_, ",", _), (Kind::Number, digits, false), after] = window else { return None };
        (!matches!(after.0, Kind::Symbol("@" | ".."))).then(|| {
            format!("reads @0,{digits} as the weight 0 and then {digits}; a decimal takes a point, as in @0.{digits}")
        })
    })
}

fn point_for_thousands(text: &str) -> Option<String> {
    let numbers = text.split("..").flat_map(|part| part.split([',', ':', '(', ')'])).map(str::trim);
    let is_digits = |group: &str| group.bytes().all(|c| c.is_ascii_digit());
    let is_grouped = |number: &&str| {
        number.split_once('.').is_some_and(|(first, rest)| {
            let is_lead =
                (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
            is_lead && rest.split('.').all(|group| group.len() == 3 && is_digits(group))
        })
    };
    let number = numbers.into_iter().find(is_grouped)?;
    let reading = parse_decimal(number).ok().and_then(|number| decimal::as_typed(&number, false));
    let reading = reading
        .map_or("takes a point for decimals".into(), |value| format!("reads {number} as {value}"));
    Some(format!("{reading}; for thousands write {}", number.replace('.', "_")))
}

fn ends_of_p(request: &Request) -> Option<String> {
    let numbers =
        request.text(Key::P)?.split_once("..").map(|(first, last)| [first, last].map(str::trim))?;
    let is_equation = |text: &str| words(text).iter().any(|word| matches!(word.1, "=" | "=="));
    let pointer = match request.text(Key::Where).is_some_and(is_equation) {
        true => ". 'root' finds the p at which an equation holds",
        false => "",
    };
    (numbers.map(|number| parse_decimal(number).ok()) == [Some(RBig::ZERO), Some(RBig::ONE)]).then(|| {
        format!("`p=0..1` goes in steps of 1, so it tries only 0 and 1; give a step, as in `p=0..1:0.1`{pointer}")
    })
}

/// A weight as written, if one is, and the number of outcomes that have it.
type Weight<'a> = (Option<&'a Node<usize>>, usize);

fn weights_miss_one(games: &Games) -> Option<String> {
    let mut loops = games.ranges.loops();
    for _ in 0..TURNS {
        match loops.turn().ok()? {
            Turn::Finished => break,
            Turn::Partial => continue,
            Turn::Complete => {}
        }
        let point = &loops.point;
        let (key, sum) = match &games.rules.chance {
            Chance::Coin(_) | Chance::Own(_) => return None,
            Chance::Dice(dice) => {
                let sum = dice.iter().find_map(|die| {
                    let weights = die.dice.listed().iter().map(|faces| {
                        Some((
                            faces.weight.as_deref(),
                            faces.steps(&mut at(point)).ok()?.size_hint().0,
                        ))
                    });
                    sum_if_odd(&die.text, &weights.collect::<Option<Vec<_>>>()?, point)
                });
                (Key::Steps, sum)
            }
            Chance::Moves(moves) => {
                let weights: Vec<_> =
                    moves.moves.iter().map(|one| (one.weight.as_deref(), 1)).collect();
                (Key::Moves, sum_if_odd(&moves.text, &weights, point))
            }
        };
        if let Some(sum) = sum {
            let sum = decimal::as_typed(&sum, false).unwrap_or_else(|| sum.to_string());
            let values =
                games.ranges.describe(point, |p| games.rules.in_weights.contains(&p.place));
            let place = if values.is_empty() { "" } else { " at " };
            return Some(format!(
                "the weights in `{key}` add up to {sum}{place}{values}, and are scaled to 1; a weight that is left out is 1"
            ));
        }
    }
    None
}

/// The sum of weights that look like chances, if it misses 1 by more than their rounding.
fn sum_if_odd(text: &str, weights: &[Weight], point: &Point) -> Option<RBig> {
    let (mut sum, mut rounding, mut has_fraction) = (RBig::ZERO, RBig::ZERO, false);
    for &(node, count) in weights {
        let weight = node.map_or(Some(RBig::ONE), |node| {
            Some(node.exact(&mut at(point)).ok()?.ratio().into_owned())
        });
        let weight = weight.filter(|weight| (RBig::ZERO..=RBig::ONE).contains(weight))?;
        has_fraction |= !weight.is_int();
        sum += weight * RBig::from(count);
        rounding += node
            .map_or(RBig::ZERO, |node| half_of_the_last_place(&text[node.span.clone()]))
            * RBig::from(count);
    }
    // The doubles of a program come as long decimals or fractions, and miss by about this much.
    let rounding = rounding.max(power_of_ten(-6));
    (has_fraction && (&sum - RBig::ONE).abs() >= rounding).then_some(sum)
}

/// How far a decimal or a percentage may have been rounded. One place is taken to be exact.
fn half_of_the_last_place(weight: &str) -> RBig {
    let number = weight.trim_end_matches('%').trim();
    let places = number.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let places = places + if weight.ends_with('%') { 2 } else { 0 };
    if places < 2 || parse_decimal(number).is_err() {
        return RBig::ZERO;
    }
    power_of_ten(-(places as isize)) / RBig::from(2)
}
