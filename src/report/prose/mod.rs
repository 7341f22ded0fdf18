//! Results as text for a person at a terminal. Settings are named in backticks, as in an error.

mod findings;
pub mod odds;
mod phrases;
pub(crate) mod rules;
mod theory;

use super::shortest::Short;
use crate::study::Table;
use crate::study::digits::Digits;
use crate::study::story::{Story, Subject};

/// Text is wrapped to fit a terminal of 80 columns.
const WIDTH: usize = 79;

/// A paragraph, wrapped, with `indent` spaces before each line.
pub fn paragraph(indent: usize, text: &str) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(WIDTH).initial_indent(&indent).subsequent_indent(&indent);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// The whole answer in words, unless it is better read as rows.
pub fn tell(table: &Table, digits: Digits) -> Option<String> {
    let parts = match &table.story {
        Story::Rows | Story::RowsOf(_) => return None,
        Story::Told(told) if told.has_rows => return None,
        Story::Told(told) => vec![told.text.clone()],
        Story::Findings(found, remark) => [findings::findings(found, digits)]
            .into_iter()
            .chain(remark.map(|remark| paragraph(0, remark)))
            .collect(),
        Story::Phrases(phrases) => vec![phrases::text(phrases)],
        Story::Odds(voices) => odds::parts(voices, digits, table.places),
        Story::Reach { subject, game, reach, route } => {
            let found = [
                theory::positions(game, reach),
                theory::theorem_on_positions(game),
                theory::theorem_on_bob(game),
            ];
            let way = route.as_ref().map(|(to, route)| theory::way(*to, route));
            [self::game(subject)].into_iter().chain(found).chain(way).collect()
        }
        Story::Formulas { subject, groups } => {
            let mut parts: Vec<_> = subject.iter().map(game).collect();
            let (rest, mut has_q) = (super::formula::rest_in(table), false);
            for (given, formulas) in groups {
                let (mut part, indent) = if given.is_empty() {
                    (String::new(), "")
                } else {
                    (format!("{given}:\n"), "  ")
                };
                // Each formula is on one line, however long, so that it can be pasted.
                for (name, formula) in formulas {
                    let short = Short::of(formula, rest);
                    has_q |= short.has_q();
                    part += &format!("{indent}{name} = {}\n", short.text());
                }
                parts.push(part);
            }
            parts.extend(has_q.then(|| "where q = 1 - p\n".into()));
            parts
        }
    };
    Some(parts.join("\n"))
}

/// A game's rules in plain words, as a paragraph.
pub fn rules(model: &crate::model::Model) -> String {
    paragraph(0, &rules::sentences(model, true))
}

/// The game and its rules.
pub fn game(Subject { case, settings, description, is_p_open }: &Subject) -> String {
    let settings = settings.iter().map(|(name, value)| format!("{name} = {value}"));
    let settings: Vec<_> = settings.chain(is_p_open.then(|| "0 < p < 1".into())).collect();
    let rules = match (case.game, case.model()) {
        (Some(game), _) => rules::of_coin(&game),
        (_, Some(model)) => rules::sentences(model, !is_p_open),
        _ => description.replace('`', "'"),
    };
    let unnamed = case.model().filter(|_| settings.is_empty());
    let settings = unnamed.map_or_else(|| settings.join(", "), ToString::to_string);
    let rules = if rules.is_empty() { rules } else { paragraph(2, &rules) };
    paragraph(0, &format!("Game: {settings}")) + &rules
}

fn can_win(player: &str, can: bool) -> String {
    format!("{player} {} win", if can { "can" } else { "cannot" })
}
