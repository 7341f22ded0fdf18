//! Sentences with mathematics in them.

use super::paragraph;
use crate::report::markup::print::caption;
use crate::study::story::Phrase;

/// It keeps an inline formula on one line while the text is wrapped.
const HARD_SPACE: &str = "\u{a0}";

pub(super) fn text(phrases: &[Phrase]) -> String {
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
