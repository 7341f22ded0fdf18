//! The usual title of a figure: its game, in words.

use super::{Job, SIMULATOR};
use crate::error::Result;
use crate::report::figure::Label;
use crate::report::prose;
use crate::rules::Rules;
use crate::study::games::parameter::Parameter;
use crate::study::request::Key;

/// A title quotes no more of an option than this many characters.
const LONGEST_QUOTED: usize = 70;
/// It gives the chances of no more outcomes than this.
const MOST_LISTED: usize = 4;

impl Job<'_> {
    /// The lines of a title: the numbers that are not on an axis, and any rules but the paper's.
    pub(super) fn title(&self, on_axes: &[&str]) -> Result<Vec<Label>> {
        let (mut numbers, mut rules) = (Vec::new(), Vec::new());
        let parameters = self.request.parameters()?;
        let has_one_target = parameters.iter().any(|p| p.name == "m" && p.text == "n");
        for Parameter { name, text, .. } in &parameters {
            let name = match name.as_str() {
                name if on_axes.contains(&name) || SIMULATOR.contains(&name) => continue,
                "p" if self.request.has(Key::Symbolic) => continue,
                "m" if has_one_target && !(self.is_coin() && on_axes.contains(&"n")) => continue,
                "n" if has_one_target && self.is_coin() => "m\u{a0}=\u{a0}n",
                name => name,
            };
            numbers.push(Label::expression(&format!("{name}\u{a0}=\u{a0}{}", quoted(text))));
        }
        for key in [Key::Rules].into_iter().chain(Key::OF_A_MODEL).chain([Key::Where]) {
            let name = key.name();
            let texts: Vec<_> = self.request.all(key).map(quoted).collect();
            let text = texts.join(" and ");
            rules.extend(match (name, text.to_lowercase().as_str()) {
                (_, "") | ("coins", "shared") | ("ties", "first") => None,
                ("rules", _) => {
                    let description =
                        self.request.rules().map(Rules::description).unwrap_or_default();
                    let first = description
                        .split(". ")
                        .next()
                        .filter(|first| (1..=LONGEST_QUOTED).contains(&first.len()));
                    Some(Label::plain(
                        first.unwrap_or(&text.replace(char::is_control, " ")).trim_end_matches('.'),
                    ))
                }
                ("goal", "multiple") if self.is_coin() => None,
                ("goal", "multiple") => Some(Label::plain("a multiple of the target wins")),
                ("goal", _) => Some(Label::plain("reaching the target wins")),
                ("coins", _) => Some(Label::plain("a coin each")),
                ("ties", "last") => Some(Label::plain("the last player takes ties")),
                ("ties", _) => Some(Label::plain("a tie is a draw")),
                ("start", _) => {
                    Some(Label::expression(&format!("starting with {}", listed(&text))))
                }
                ("moves" | "steps", _) if name == "moves" || text.contains('@') => {
                    let in_numbers = on_axes.is_empty().then(|| self.chances(name)).flatten();
                    let typed = format!("{name}\u{a0}{}", text.replace('@', " with weight "));
                    Some(in_numbers.unwrap_or_else(|| Label::expression(&typed)))
                }
                _ => Some(Label::expression(&format!("{name}\u{a0}{text}"))),
            });
        }
        let joined = |parts: Vec<Label>, between: &str| {
            parts.into_iter().reduce(|line, part| line.then(Label::plain(between)).then(part))
        };
        Ok(joined(numbers, ", ").into_iter().chain(joined(rules, "; ")).collect())
    }

    fn is_coin(&self) -> bool {
        ![Key::Steps, Key::Moves, Key::Rules].into_iter().any(|key| self.request.has(key))
    }

    /// The moves or the steps with their chances, if there are only a few.
    fn chances(&self, name: &str) -> Option<Label> {
        let model = self.request.model().ok()?;
        let (draw, is_open) = (&model.draws()[0], self.request.has(Key::Symbolic));
        if draw.len() > MOST_LISTED || model.draws().iter().any(|own| own.moved_to(0) != *draw) {
            return None;
        }
        let taking = |index| {
            let (taker, giver, chips) = match *draw.outcome(index) {
                [up, down] if up > 0 && up == -down => ("Alice", "Bob", up),
                [down, up] if up > 0 && up == -down => ("Bob", "Alice", up),
                _ => return None,
            };
            let chance = if is_open {
                String::new()
            } else {
                format!(" with chance {}", draw.chance(index))
            };
            Some(format!("{taker} takes {chips} from {giver}{chance}"))
        };
        let words = match (0..draw.len()).rev().map(taking).collect::<Option<Vec<_>>>() {
            Some(takings) => takings.join(", or "),
            None => format!("{name} {}", prose::rules::outcomes(draw, !is_open)),
        };
        (words.len() <= 2 * LONGEST_QUOTED).then(|| Label::plain(words.replace('-', "−")))
    }
}

/// `2,4` as `2 and 4`.
fn listed(text: &str) -> String {
    match text.rsplit_once(',').filter(|_| !text.contains('(')) {
        Some((first, last)) => format!("{} and {}", first.replace(',', ", "), last.trim()),
        None => text.into(),
    }
}

fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.trim().into(),
    }
}
