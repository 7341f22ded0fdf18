//! Which games an answer is about: for a heading, a caption or a title. `$x$` marks a variable.

use std::path::Path;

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
    match text.char_indices().nth(LONGEST_IN_A_CAPTION) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// These parts as sentences. Empty ones are left out.
pub fn sentences(parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts
        .map(|part| if part.ends_with('.') { part } else { part + "." })
        .collect::<Vec<_>>()
        .join(" ")
}

/// The values of these options, as they were typed.
fn written<'a>(games: &'a Games, options: &'a [&str]) -> impl Iterator<Item = (&'a str, String)> {
    let given = options
        .iter()
        .flat_map(|option| games.written.iter().filter(move |(name, _)| name == option));
    given.map(|(name, text)| match (*name, &**text) {
        ("rules", "-") => (*name, "from standard input".into()),
        ("rules", _) if text.contains('\n') || text.len() > LONGEST_IN_A_HEADING => {
            (*name, "as given".into())
        }
        _ if text.len() > LONGEST_IN_A_HEADING => (*name, shortened(text)),
        _ => (*name, text.clone()),
    })
}

/// The query's one game and its rules, for a terminal. `more` follows the parameters.
pub fn heading(query: &Query, more: Option<String>) -> String {
    let (games, case) = (&query.games, query.case());
    let values = games
        .listed()
        .into_iter()
        .filter_map(|p| Some((&*p.name, case.point[p.place].as_ref()?.to_string())));
    let settings = written(games, &["rules", "steps", "moves"])
        .chain(values)
        .map(|(name, value)| format!("{name} = {value}"));
    let settings: Vec<_> = settings.chain(more).collect();
    let rules = match (case.coin.filter(|_| games.template.is_coin()), case.model()) {
        (Some(coin), _) => rules::of_coin(&coin),
        (_, Some(model)) => rules::sentences(model, !games.use_the_unknown()),
        _ => games.template.rules().map(Rules::description).unwrap_or_default().replace('`', "'"),
    };
    let rules = if rules.is_empty() { rules } else { paragraph(2, &rules) };
    paragraph(0, &format!("Game: {}", settings.join(", "))) + &rules
}

/// The rules beside the parameters, a clause each, as far as they are not the paper's.
pub fn clauses(games: &Games) -> Vec<String> {
    let template = &games.template;
    let quoted = |option| {
        let texts: Vec<_> = written(games, &[option])
            .map(|(_, text)| shortened(&text).replace('@', " with weight "))
            .collect();
        Some(texts.join(" and ")).filter(|text| !text.is_empty())
    };
    if let Steps::Custom(custom) = &template.steps {
        let description = custom.rules().map(Rules::description).unwrap_or_default();
        let first = description
            .split(". ")
            .next()
            .filter(|first| (1..=LONGEST_IN_A_CAPTION).contains(&first.len()));
        // A paper's readers have no use for the folders of its author, or for rules that were typed out.
        let file = games.written.iter().find(|(name, text)| {
            *name == "rules" && text != "-" && !text.contains(['\n', ';', '{', '='])
        });
        let file = file
            .and_then(|(_, path)| Path::new(path).file_name())
            .map(|name| format!("the rules are those of {}", name.display()));
        return first
            .map(|first| first.trim_end_matches('.').into())
            .or(file)
            .into_iter()
            .collect();
    }
    let collections =
        games.written.iter().filter(|(name, text)| *name == "let" && text.contains('{'));
    let clauses = [
        quoted("steps").map(|steps| format!("the steps are {steps}")),
        quoted("moves").map(|moves| format!("the moves are {moves}")),
        matches!(template.steps, Steps::Coin(Coins::Independent))
            .then(|| "each player has a coin".into()),
        match template.goal {
            Goal::Multiple => (!template.is_coin()).then(|| "a multiple of the target wins".into()),
            _ => Some("reaching the target wins".into()),
        },
        quoted("targets").map(|targets| format!("the targets are {targets}")),
        quoted("start").map(|start| format!("the players start with {start}")),
        quoted("floor").map(|floor| format!("no total falls below {floor}")),
        (template.ties == [Ties::Last]).then(|| "the last player takes ties".into()),
        (template.ties == [Ties::Draw]).then(|| "a tie is a draw".into()),
    ];
    clauses
        .into_iter()
        .flatten()
        .chain(collections.map(|(_, text)| shortened(&text.replacen('=', " is ", 1))))
        .collect()
}

fn with_rules(games: &Games, values: Vec<String>) -> String {
    let mut rules = clauses(games).join("; ");
    if let Some(first) = rules.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentences([rules, values.join(", ")])
}

/// The rules, and the values of one game.
pub fn caption(games: &Games, case: Option<&Case>) -> String {
    let value = |parameter: &Parameter| {
        let number = case?.point[parameter.place].as_ref()?;
        let typed = parameter
            .typed_as
            .and_then(|kind| decimal::as_typed(&number.ratio(), kind == ColumnType::Percentage));
        Some(format!(
            "{} = {}",
            marked(&parameter.name),
            typed.unwrap_or_else(|| number.to_string())
        ))
    };
    with_rules(games, games.listed().into_iter().filter_map(value).collect())
}

fn constant_values(games: &Games) -> Vec<String> {
    let constants = games.listed().into_iter().filter(|parameter| !parameter.is_free);
    constants.map(|p| format!("{} = {}", marked(&p.name), marked(&p.shown))).collect()
}

/// The rules, and the parameters that do not range, as they were typed.
pub fn caption_of_constants(games: &Games) -> String {
    with_rules(games, constant_values(games))
}

/// The same as a list, for the end of a sentence.
pub fn constants(games: &Games) -> String {
    let options = ["rules", "steps", "moves", "coins", "goal", "targets", "start", "floor", "ties"];
    let rules = written(games, &options).map(|(name, text)| format!("{name} {text}"));
    constant_values(games).into_iter().chain(rules).collect::<Vec<_>>().join(", ")
}

/// How the games are played, as a sentence.
pub fn about_play(query: &Query) -> Result<String> {
    let shown = |place| query.games.ranges.get(place).map(|parameter| parameter.shown.clone());
    let games = shown(GAMES).unwrap_or(grouped(query.simulator.checked_games()?));
    let seed = shown(SEED).or(query.drawn_seed.map(|seed| seed.to_string())).unwrap_or_default();
    let confidence = query.simulator.confidence.as_ref().map(percent).unwrap_or_default();
    Ok(format!(
        "The simulation plays {games} games with seed {seed}, at a confidence of {confidence}"
    ))
}

/// Marks a lone letter as a variable.
fn marked(text: &str) -> String {
    let is_letter = matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    if is_letter { format!("${text}$") } else { text.into() }
}
