//! Which games an answer is about: for a heading, a caption or a title. `$x$` marks a variable.

use std::path::Path;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{percent, rules};
use crate::error::Result;
use crate::model::{Coins, Goal, Ties};
use crate::number::decimal::{self, grouped};
use crate::query::Query;
use crate::query::games::{Case, Games, Parameter, Steps};
use crate::query::point::{GAMES, SEED};
use crate::rules::Rules;
use crate::table::{ColumnType, paragraph};

/// A heading quotes no more of an option than this many characters, and a caption than that.
const LONGEST_IN_A_HEADING: usize = 2000;
const LONGEST_IN_A_CAPTION: usize = 70;

/// The text, or its beginning if it is too long for a caption.
pub fn shortened(text: &str) -> String {
    let end = text.char_indices().nth(LONGEST_IN_A_CAPTION);
    end.map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// These parts as sentences. Empty ones are left out.
pub fn sentences(parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.map(|part| if part.ends_with('.') { part } else { part + "." }).join(" ")
}

/// The values of an option, as they were typed.
fn typed<'a>(games: &'a Games, option: &'a str) -> impl Iterator<Item = &'a str> {
    games.written.iter().filter(move |(name, _)| *name == option).map(|(_, text)| &**text)
}

/// Each of these options that was given, with `between` after its name.
fn quoted(games: &Games, options: &[&str], between: &str) -> Vec<String> {
    let value = |option: &str, text: &str| match (option, text.len() > LONGEST_IN_A_HEADING) {
        ("rules", _) if text == "-" => "from standard input".into(),
        ("rules", is_long) if is_long || text.contains('\n') => "as given".into(),
        (_, true) => shortened(text),
        _ => text.to_owned(),
    };
    let given = options.iter().flat_map(|&name| typed(games, name).map(move |text| (name, text)));
    given.map(|(name, text)| format!("{name}{between}{}", value(name, text))).collect()
}

/// The query's one game and its rules, for a terminal. `more` follows the parameters.
pub fn heading(query: &Query, more: Option<String>) -> String {
    let (games, case) = (&query.games, query.case());
    let value = |p: &Parameter| Some(format!("{} = {}", p.name, case.point[p.place].as_ref()?));
    let mut settings = quoted(games, &["rules", "steps", "moves"], " = ");
    settings.extend(games.listed().into_iter().filter_map(value).chain(more));
    let rules = match (case.coin.filter(|_| games.template.is_coin()), case.model()) {
        (Some(coin), _) => rules::of_coin(&coin),
        (_, Some(model)) => rules::sentences(model, !games.use_the_unknown()),
        _ => games.template.rules().map(Rules::description).unwrap_or_default().replace('`', "'"),
    };
    let rules = if rules.is_empty() { rules } else { paragraph(2, &rules) };
    paragraph(0, &format!("Game: {}", settings.join(", "))) + &rules
}

/// Rules go by the first sentence of their description if that is short, or else by their file. A
/// paper's readers have no use for the folders of its author, or for rules that were typed out.
fn name_of_rules(games: &Games) -> Option<String> {
    let description = games.template.rules().map(Rules::description).unwrap_or_default();
    let first = description.split(". ").next().unwrap_or_default();
    if (1..=LONGEST_IN_A_CAPTION).contains(&first.len()) {
        return Some(first.trim_end_matches('.').into());
    }
    let path = typed(games, "rules").find(|&x| x != "-" && !x.contains(['\n', ';', '{', '=']))?;
    Some(format!("the rules are those of {}", Path::new(path).file_name()?.display()))
}

/// The rules beside the parameters, a clause each, as far as they are not the paper's.
pub fn clauses(games: &Games) -> Vec<String> {
    let template = &games.template;
    if template.custom().is_some() {
        return Vec::from_iter(name_of_rules(games));
    }
    let given = |words: &str, option| {
        let texts = typed(games, option).map(shortened).join(" and ").replace('@', " with weight ");
        (!texts.is_empty()).then(|| format!("{words} {texts}"))
    };
    let has_own_coins = matches!(template.steps, Steps::Coin(Coins::Independent));
    let clauses = [
        given("the steps are", "steps"),
        given("the moves are", "moves"),
        has_own_coins.then(|| "each player has a coin".into()),
        match template.goal {
            Goal::Multiple => (!template.is_coin()).then(|| "a multiple of the target wins".into()),
            _ => Some("reaching the target wins".into()),
        },
        given("the targets are", "targets"),
        given("the players start with", "start"),
        given("no total falls below", "floor"),
        (template.ties == [Ties::Last]).then(|| "the last player takes ties".into()),
        (template.ties == [Ties::Draw]).then(|| "a tie is a draw".into()),
    ];
    let collections = typed(games, "let").filter(|text| text.contains('{'));
    let collections = collections.map(|text| shortened(&text.replacen('=', " is ", 1)));
    clauses.into_iter().flatten().chain(collections).collect()
}

fn with_rules(games: &Games, mut values: impl Iterator<Item = String>) -> String {
    let mut rules = clauses(games).join("; ");
    if let Some(first) = rules.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentences([rules, values.join(", ")])
}

/// A parameter's value in the form in which it was typed: a decimal, a percentage or a fraction.
pub fn as_typed(parameter: &Parameter, value: &RBig) -> String {
    let is_percentage = parameter.typed_as.map(|kind| kind == ColumnType::Percentage);
    let typed = is_percentage.and_then(|is_percentage| decimal::as_typed(value, is_percentage));
    typed.unwrap_or_else(|| value.to_string())
}

/// The rules, and the values of one game.
pub fn caption(games: &Games, case: Option<&Case>) -> String {
    let value = |parameter: &Parameter| {
        let value = as_typed(parameter, &case?.point[parameter.place].as_ref()?.ratio());
        Some(format!("{} = {value}", marked(&parameter.name)))
    };
    with_rules(games, games.listed().into_iter().filter_map(value))
}

fn constant_values(games: &Games) -> impl Iterator<Item = String> {
    let constants = games.listed().into_iter().filter(|parameter| !parameter.is_free);
    constants.map(|p| format!("{} = {}", marked(&p.name), marked(&p.shown)))
}

/// The rules, and the parameters that do not range, as they were typed.
pub fn caption_of_constants(games: &Games) -> String {
    with_rules(games, constant_values(games))
}

/// The same as a list, for the end of a sentence.
pub fn constants(games: &Games) -> String {
    let options = ["rules", "steps", "moves", "coins", "goal", "targets", "start", "floor", "ties"];
    constant_values(games).chain(quoted(games, &options, " ")).join(", ")
}

/// How the games are played, as a sentence.
pub fn about_play(query: &Query) -> Result<String> {
    let shown = |place| query.games.ranges.get(place).map(|parameter| parameter.shown.clone());
    let games = shown(GAMES).unwrap_or(grouped(query.simulator.checked_games()?));
    let seed = shown(SEED).or(query.drawn_seed.map(|seed| seed.to_string())).unwrap_or_default();
    let level = query.simulator.confidence.as_ref().map(percent).unwrap_or_default();
    Ok(format!("The simulation plays {games} games with seed {seed}, at a confidence of {level}"))
}

/// Marks a lone letter as a variable.
fn marked(text: &str) -> String {
    let is_letter = matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    if is_letter { format!("${text}$") } else { text.into() }
}
