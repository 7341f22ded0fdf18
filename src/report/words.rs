//! Answers that read better as sentences or formulas than as rows.

use super::markup::Document;
use super::markup::print::{caption, prose};
use crate::format::Format;
use crate::table::{Description, FormulaGroup, Phrase, Table, paragraph};

/// It keeps an inline formula on one line while the text is wrapped.
const HARD_SPACE: &str = "\u{a0}";

/// The answer in words or in mathematics, if this format prefers that to its rows.
pub fn in_place_of_rows(table: &Table, document: &Document) -> Option<String> {
    let Description { words, phrases, formulas, .. } = &table.description;
    let (is_text, is_typeset) = (document.format == Format::Text, document.format.is_typeset());
    // A parameter of the user's may have taken the name `q`.
    let names_q = table.columns.iter().all(|column| column.name != "q");
    Some(match (phrases.is_empty(), formulas.is_empty()) {
        _ if is_text && !words.is_empty() => words.clone(),
        (false, _) if is_text => of_phrases(phrases),
        (false, _) if is_typeset => prose::of_phrases(document, phrases),
        (_, false) if is_text => of_formulas(formulas, names_q),
        (_, false) if is_typeset => prose::of_formulas(document, table, names_q),
        _ => return None,
    })
}

fn of_phrases(phrases: &[Phrase]) -> String {
    let (mut text, mut sentence) = (String::new(), String::new());
    for phrase in phrases {
        match phrase {
            Phrase::Words(words) => sentence += words,
            Phrase::Marked(words) => sentence += &caption::words_and_variables(words).concat(),
            Phrase::Math(math) => sentence += &math.replace(' ', HARD_SPACE),
            Phrase::Break if sentence.is_empty() => text += "\n",
            _ if sentence.is_empty() => {}
            _ => text += &paragraph(0, &std::mem::take(&mut sentence)),
        }
        match phrase {
            // An equation is on one line, however long, so that it can be pasted.
            Phrase::Equation(line) | Phrase::Data(line) => text += &format!("  {line}\n"),
            Phrase::Aside(words) => text += &paragraph(0, words),
            _ => {}
        }
    }
    text.replace(HARD_SPACE, " ").trim_end().to_owned() + "\n"
}

/// Each formula is on one line, however long, so that it can be pasted.
fn of_formulas(groups: &[FormulaGroup], names_q: bool) -> String {
    let (mut parts, mut has_q) = (Vec::new(), false);
    for FormulaGroup { given, formulas, .. } in groups {
        let (mut part, indent) =
            if given.is_empty() { (String::new(), "") } else { (format!("{given}:\n"), "  ") };
        for (name, formula) in formulas {
            let short = formula.short(names_q);
            has_q |= short.contains('q');
            part += &format!("{indent}{name} = {short}\n");
        }
        parts.push(part);
    }
    parts.extend(has_q.then(|| "where q = 1 - p\n".into()));
    parts.join("\n")
}
