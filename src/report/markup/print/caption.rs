//! Captions, and the constant columns that they stand in for.

use itertools::Itertools;

use super::cells::number;
use super::{Cell, Column, Document, Piece, Title, Typesetter, typesetter};
use crate::table::Role;

/// A longer value stays in its column, since it could not break in a caption.
pub(super) const LONGEST_VALUE: usize = 24;

/// Whether anything may be added to the caption. The user's own markup stands alone.
fn takes_additions(document: &Document) -> bool {
    !(document.bare || document.raw && document.caption.is_some())
}

/// Takes out the settings that every row shares, and returns them as equations such as `$a = 2$`.
pub(super) fn take_constants(
    document: &Document,
    columns: &mut Vec<Column>,
    rows: &mut [Vec<Cell>],
) -> Vec<String> {
    let (mut equations, mut k, syntax) = (Vec::new(), 0, typesetter(document.format));
    while takes_additions(document) && !rows.is_empty() && k < columns.len() && columns.len() > 1 {
        let is_setting = columns[k].role == Role::Parameter;
        let is_constant = is_setting && rows.iter().map(|row| &row[k]).all_equal();
        let are_targets =
            is_setting && columns[k..].iter().take(2).map(Column::name).eq(["m", "n"]);
        match (is_constant, &columns[k].title, &rows[0][k]) {
            (true, _, Cell::Null) => {}
            (true, Title::Math(name), Cell::Number(text) | Cell::Fraction(text))
                if text.len() <= LONGEST_VALUE =>
            {
                let mut parts = text.split('/').map(|part| number(syntax, part, usize::MAX));
                let value = parts.join(&syntax.symbol("/"));
                equations.push(format!("${} = {value}$", syntax.math(name)));
            }
            (false, ..) if are_targets && rows.iter().all(|row| row[k] == row[k + 1]) => {
                equations.push("$m = n$".into());
            }
            _ => {
                k += 1;
                continue;
            }
        }
        columns.remove(k);
        rows.iter_mut().for_each(|row| drop(row.remove(k)));
    }
    equations
}

/// The user's caption, what the table is about and its settings, each as a sentence.
pub(super) fn write(document: &Document, about: &str, equations: &[String]) -> Option<String> {
    let syntax = typesetter(document.format);
    let typed = document.caption.as_deref().unwrap_or_default();
    let given = if document.raw { typed.to_owned() } else { syntax.text(typed) };
    let added = [marked(syntax, about), equations.join(", ")];
    if !takes_additions(document) || added.iter().all(String::is_empty) {
        // A label needs a caption to take its number from.
        let is_wanted = document.caption.is_some() || document.label.is_some();
        return (is_wanted && !document.bare).then_some(given);
    }
    // The end is judged before it is escaped, which in Typst may put code after it.
    let stop = |text: &str| if text.trim_end().ends_with(['.', '?', '!', ':']) { "" } else { "." };
    let parts = [given].into_iter().chain(added).zip([typed, about, ""].map(stop));
    let parts = parts.filter(|(part, _)| !part.trim().is_empty());
    Some(parts.map(|(part, stop)| part.trim_end().to_owned() + stop).join(" "))
}

/// A text with variables between dollar signs, typeset.
pub(crate) fn marked(syntax: &dyn Typesetter, text: &str) -> String {
    let variable = |name| format!("${}$", syntax.math(&[Piece::Word(name)]));
    let parts = words_and_variables(text).into_iter().enumerate();
    parts.map(|(k, part)| if k % 2 == 0 { syntax.text(&part) } else { variable(part) }).collect()
}

/// The words of a text and its variables, in turn. A variable is a name between dollar signs. Any
/// other such sign is the user's, and is a word.
pub(crate) fn words_and_variables(text: &str) -> Vec<String> {
    // No line breaks at the equals sign of a setting.
    let text = text.replace(" = ", "\u{a0}=\u{a0}");
    let is_name = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let (mut rest, mut parts) = (text.as_str(), Vec::new());
    while let Some((at, (name, after))) = rest.match_indices('$').find_map(|(at, _)| {
        Some((at, rest[at + 1..].split_once('$').filter(|(name, _)| is_name(name))?))
    }) {
        parts.extend([&rest[..at], name]);
        rest = after;
    }
    parts.into_iter().chain([rest]).map(String::from).collect()
}
