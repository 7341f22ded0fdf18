//! Captions, and the constant columns that they stand in for.

use super::{Cell, Document, Heading, Piece, Title, Typesetter, number};
use crate::expr::is_name;

/// A longer value stays in its column, since it could not break in a caption.
pub(super) const LONGEST_VALUE: usize = 24;

/// Takes out the settings that every row shares, and returns them in words, such as `$a = 2$`.
pub(super) fn take_constants(
    syntax: &dyn Typesetter,
    headings: &mut Vec<Heading>,
    rows: &mut [Vec<Cell>],
) -> Vec<String> {
    let mut settings = Vec::new();
    let mut k = 0;
    while k < headings.len() {
        match in_words(syntax, headings, rows, k).filter(|_| headings.len() > 1) {
            Some(words) => {
                settings.extend((!words.is_empty()).then_some(words));
                headings.remove(k);
                rows.iter_mut().for_each(|row| drop(row.remove(k)));
            }
            None => k += 1,
        }
    }
    settings
}

fn in_words(
    syntax: &dyn Typesetter,
    headings: &[Heading],
    rows: &[Vec<Cell>],
    column: usize,
) -> Option<String> {
    let (heading, value) = (&headings[column], &rows.first()?[column]);
    if !heading.is_setting {
        return None;
    }
    if rows.iter().any(|row| row[column] != *value) {
        let is_target = |k: usize, name| headings.get(k).is_some_and(|next| next.name == name);
        let is_m_equal_to_n = is_target(column, "m")
            && is_target(column + 1, "n")
            && rows.iter().all(|row| row[column] == row[column + 1]);
        return is_m_equal_to_n.then(|| "$m = n$".into());
    }
    let text = value.plain();
    let value = match (value, text.split_once('/')) {
        (Cell::Null, _) => return Some(String::new()),
        _ if text.len() > LONGEST_VALUE => return None,
        (Cell::Text(_) | Cell::Truth(_), _) => syntax.text(text),
        (_, Some((top, bottom))) => {
            format!("${top}{}{bottom}$", syntax.math(&[Piece::Symbol("/")]))
        }
        _ => format!("${}$", number(syntax, text, usize::MAX)),
    };
    Some(match (&heading.title, value.strip_prefix('$')) {
        (Title::Math(name), Some(rest)) => format!("${} = {rest}", syntax.math(name)),
        _ => format!("{} = {value}", syntax.text(&heading.name)),
    })
}

/// The user's caption, what the table is about and its settings, each as a sentence.
pub(crate) fn write(
    syntax: &dyn Typesetter,
    document: &Document,
    settings: &[String],
) -> Option<String> {
    let given = document.caption.as_deref().unwrap_or_default();
    let given = if document.raw { given.to_owned() } else { syntax.text(given) };
    let added = [marked(syntax, &document.about), settings.join(", ")];
    if document.bare {
        None
    } else if added.iter().all(String::is_empty) {
        // A label needs a caption to take its number from.
        (document.caption.is_some() || document.label.is_some()).then_some(given)
    } else {
        let parts = [given].into_iter().chain(added).filter(|part| !part.trim().is_empty());
        let sentences = parts.map(|part| match part.trim_end() {
            part if part.ends_with(['.', '?', '!', ':']) => part.to_owned(),
            part => format!("{part}."),
        });
        Some(sentences.collect::<Vec<_>>().join(" "))
    }
}

/// A text with variables between dollar signs, typeset.
pub(crate) fn marked(syntax: &dyn Typesetter, text: &str) -> String {
    let variable = |name: &str| format!("${}$", syntax.math(&[Piece::Word(name.into())]));
    with_variables(text, |words| syntax.text(words), variable)
}

/// A variable is a name between dollar signs. Any other such sign is the user's, and is a word.
pub(crate) fn with_variables(
    text: &str,
    words: impl Fn(&str) -> String,
    variable: impl Fn(&str) -> String,
) -> String {
    // No line breaks at the equals sign of a setting.
    let text = text.replace(" = ", "\u{a0}=\u{a0}");
    let (mut rest, mut written) = (text.as_str(), String::new());
    while let Some((at, (name, after))) = rest.match_indices('$').find_map(|(at, _)| {
        Some((at, rest[at + 1..].split_once('$').filter(|(name, _)| is_name(name))?))
    }) {
        written += &(words(&rest[..at]) + &variable(name));
        rest = after;
    }
    written + &words(rest)
}
