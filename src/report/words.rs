//! Sentences and formulas as text for a terminal.

use super::formula::rest_in;
use crate::number::shortest::Short;
use crate::report::markup::print::caption;
use crate::table::{FormulaGroup, Phrase, Table, paragraph};

/// It keeps an inline formula on one line while the text is wrapped.
const HARD_SPACE: &str = "\u{a0}";

pub fn of_phrases(phrases: &[Phrase]) -> String {
    let (mut text, mut sentence) = (String::new(), String::new());
    for phrase in phrases {
        match phrase {
            Phrase::Words(words) => sentence += words,
            Phrase::Marked(words) => {
                sentence += &caption::with_variables(words, str::to_owned, str::to_owned)
            }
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
pub fn of_formulas(table: &Table) -> String {
    let (mut parts, mut has_q) = (Vec::new(), false);
    for FormulaGroup { given, formulas, .. } in table.formulas() {
        let (mut part, indent) =
            if given.is_empty() { (String::new(), "") } else { (format!("{given}:\n"), "  ") };
        for (name, formula) in formulas {
            let short = Short::of(formula, rest_in(table));
            has_q |= short.has_q();
            part += &format!("{indent}{name} = {}\n", short.text());
        }
        parts.push(part);
    }
    parts.extend(has_q.then(|| "where q = 1 - p\n".into()));
    parts.join("\n")
}
