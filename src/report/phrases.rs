//! Sentences with mathematics in them, as part of a paper.

use super::formula;
use super::markup::Document;
use super::markup::print::{self, Typesetter, caption};
use crate::format::Format;
use crate::lexer::{Kind, Piece, Tokens};
use crate::table::Phrase;

/// The phrases in LaTeX or Typst.
pub(super) fn page(document: &Document, phrases: &[Phrase]) -> String {
    let syntax = print::typesetter(document.format);
    let mut page = print::opening(document, "");
    let writer = Writer { syntax, is_typst: document.format == Format::Typst };
    for (place, phrase) in phrases.iter().enumerate() {
        page += &match phrase {
            Phrase::Words(words) => syntax.text(words),
            Phrase::Marked(words) => caption::marked(syntax, words),
            Phrase::Math(math) => format!("${}$", writer.math(math)),
            Phrase::Equation(equation) => {
                let goes_on = matches!(phrases.get(place + 1), Some(Phrase::Equation(_)));
                let mark = if goes_on { "," } else { "." };
                let (left, right) = equation.split_once(" = ").unwrap_or((equation, "0"));
                let (top, bottom) = as_fraction(right);
                let sides = (writer.math(top), bottom.map(|part| writer.math(part)));
                let line = if page.ends_with('\n') { "" } else { "\n" };
                line.to_owned() + &formula::equation(document, &writer.math(left), sides, mark)
            }
            Phrase::Break if !page.ends_with("\n\n") => "\n\n".into(),
            Phrase::Break | Phrase::Aside(_) | Phrase::Data(_) => String::new(),
        };
    }
    page.trim_end().to_owned() + "\n" + syntax.foot(document)
}

/// The places in a text that lie outside all brackets, each with its character.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, c)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })
}

/// The two sides of a product's one division, without brackets that enclose a whole side.
fn as_fraction(text: &str) -> (&str, Option<&str>) {
    fn bare(part: &str) -> &str {
        let is_enclosed = part.starts_with('(') && outermost(part).count() == 1;
        if is_enclosed { &part[1..part.len() - 1] } else { part }
    }
    match outermost(text).find(|&(_, c)| c == '/') {
        Some((place, _)) => (bare(&text[..place]), Some(bare(&text[place + 1..]))),
        None => (text, None),
    }
}

struct Writer {
    syntax: &'static dyn Typesetter,
    is_typst: bool,
}

impl Writer {
    fn math(&self, text: &str) -> String {
        self.up_to_bracket(&mut Tokens::new(text))
    }

    /// Everything before the next closing bracket that is not matched, which is also taken.
    fn up_to_bracket(&self, tokens: &mut Tokens) -> String {
        let mut parts = Vec::new();
        while tokens.peek().kind != Kind::End && !tokens.eat(")") {
            let is_long_name =
                |tokens: &Tokens| tokens.peek().kind == Kind::Name && tokens.word().len() > 1;
            let (was_long, is_sign) = (is_long_name(tokens), parts.is_empty());
            parts.push(match tokens.peek().kind {
                Kind::Symbol(sign @ ("+" | "-")) if !is_sign && !self.is_typst => {
                    tokens.take();
                    format!(" {sign} ")
                }
                _ => self.operand(tokens),
            });
            // A product needs no dot, but before a digit or beside a name of several letters.
            let next = tokens.ahead();
            let needs_dot = next.peek().kind == Kind::Number
                || next.sees("-")
                || was_long
                || is_long_name(&next) && !next.sees("sqrt");
            if !needs_dot {
                tokens.eat("*");
            }
        }
        parts.join(if self.is_typst { " " } else { "" }).replace(" ^", "^")
    }

    fn operand(&self, tokens: &mut Tokens) -> String {
        let word = tokens.word();
        match tokens.take().kind {
            Kind::Symbol("(") => format!("({})", self.up_to_bracket(tokens)),
            Kind::Symbol("^") => {
                let sign = if tokens.eat("-") { "-" } else { "" };
                let exponent =
                    if tokens.eat("(") { self.up_to_bracket(tokens) } else { self.operand(tokens) };
                let [start, end] = [Piece::ExponentStart, Piece::ExponentEnd]
                    .map(|piece| self.syntax.math(&[piece]));
                format!("{start}{sign}{exponent}{end}")
            }
            Kind::Name if word == "sqrt" && tokens.eat("(") => match self.up_to_bracket(tokens) {
                inside if self.is_typst => format!("sqrt({inside})"),
                inside => format!("\\sqrt{{{inside}}}"),
            },
            Kind::Symbol("=") => self.syntax.symbol("=="),
            Kind::Symbol(symbol) => self.syntax.symbol(symbol),
            Kind::Number => print::number(self.syntax, word, usize::MAX),
            _ => self.syntax.math(&[Piece::Word(word.into())]),
        }
    }
}
