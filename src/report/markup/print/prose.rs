//! Sentences with mathematics in them, and formulas in `p`, as part of a paper.

use super::fit::STANDALONE_WIDTH;
use super::{Document, Piece, Typesetter, caption, cells, measure, typesetter};
use crate::format::Format;
use crate::number::formula::Formula;
use crate::number::terms::sides;
use crate::table::{FormulaGroup, Phrase, Table};

/// The ems that `=` and a fraction's margins take.
const AROUND_SIDES: f64 = 1.7;
/// A coefficient of more digits might not fit in a column.
const LONGEST_UNBROKEN: usize = 30;

impl Formula {
    /// The formula as people would write it, in text and in LaTeX. With `names_q`, `1 - p` is
    /// written as `q` where that is shorter.
    ///
    /// ```
    /// use chipgame::results::Formula;
    ///
    /// let ruin: Formula = "p^2/(2*p^2 - 2*p + 1)".parse()?;
    /// assert_eq!(ruin.shortest(true).0, "p^2/(p^2 + q^2)");
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn shortest(&self, names_q: bool) -> (String, String) {
        let text = self.short(names_q);
        (text.clone(), as_fraction(typesetter(Format::Latex), &text))
    }
}

pub fn of_phrases(document: &Document, phrases: &[Phrase]) -> String {
    let (syntax, mut page) = (typesetter(document.format), opening(document, ""));
    for (place, phrase) in phrases.iter().enumerate() {
        page += &match phrase {
            Phrase::Words(words) => syntax.text(words),
            Phrase::Marked(words) => caption::marked(syntax, words),
            Phrase::Math(math) => format!("${}$", syntax.typed(math)),
            Phrase::Equation(text) => {
                let goes_on = matches!(phrases.get(place + 1), Some(Phrase::Equation(_)));
                let mark = if goes_on { "," } else { "." };
                let (left, right) = text.split_once(" = ").unwrap_or((text, "0"));
                let line = if page.ends_with('\n') { "" } else { "\n" };
                line.to_owned() + &equation(document, &syntax.typed(left), right, mark)
            }
            Phrase::Break if !page.ends_with("\n\n") => "\n\n".into(),
            Phrase::Break | Phrase::Aside(_) | Phrase::Data(_) => String::new(),
        };
    }
    page.trim_end().to_owned() + "\n" + syntax.foot(document)
}

pub fn of_formulas(document: &Document, table: &Table, names_q: bool) -> String {
    // A lone game is introduced by the text that includes its formulas, but their range must be said.
    let is_restricted = table.formulas().iter().any(|group| group.domain != [[0.into(), 1.into()]]);
    let is_introduced = table.is_record && !is_restricted && !document.standalone;
    let mut page = opening(document, if is_introduced { "" } else { &document.about });
    let (syntax, mut has_q) = (typesetter(document.format), false);
    for FormulaGroup { given, formulas, .. } in table.formulas() {
        if !given.is_empty() {
            page += &format!("\n{}:\n", caption::marked(syntax, given));
        }
        for (name, formula) in formulas {
            let (name, right) = (syntax.math(&[Piece::Word(name.into())]), formula.short(names_q));
            has_q |= right.contains('q');
            page += &equation(document, &format!("{name}(p)"), &right, "");
        }
    }
    page + if has_q { "where $q = 1 - p$.\n" } else { "" } + syntax.foot(document)
}

/// The start of a page that has no table: its head, and any caption with the sentence `about`.
fn opening(document: &Document, about: &str) -> String {
    let caption = caption::write(document, about, &[]).map(|caption| caption + "\n\n");
    typesetter(document.format).head(document, "") + &caption.unwrap_or_default()
}

fn as_fraction(syntax: &dyn Typesetter, text: &str) -> String {
    match sides(text) {
        (top, Some(bottom)) => syntax.fraction(&syntax.typed(top), &syntax.typed(bottom)),
        (whole, None) => syntax.typed(whole),
    }
}

/// Markup on the left, a typed quotient on the right, and a `mark` of punctuation. It is displayed
/// if it fits the line, and else runs as text.
fn equation(document: &Document, left: &str, right: &str, mark: &str) -> String {
    let (syntax, (top, bottom)) = (typesetter(document.format), sides(right));
    let longest = measure::formula(top).max(bottom.map_or(0.0, measure::formula));
    let width = measure::formula(&left.replace("\\mathrm", "")) + AROUND_SIDES + longest;
    let ratio = format!("${left} = N {} D$, where", syntax.symbol("/"));
    let fallback = syntax.paragraphs(&match bottom {
        Some(bottom) => vec![ratio, running(syntax, "N", top), running(syntax, "D", bottom) + mark],
        None => vec![running(syntax, left, top) + mark],
    });
    if width > STANDALONE_WIDTH {
        return fallback;
    }
    let fallback = if width <= document.column_width() { "" } else { &fallback };
    let math = format!("{left} = {}{mark}", as_fraction(syntax, right));
    syntax.displayed(&math, width.ceil(), fallback)
}

/// An equation that may break between its terms, and within a long coefficient.
fn running(syntax: &dyn Typesetter, left: &str, polynomial: &str) -> String {
    let (mut text, mut math) = (String::new(), String::new());
    let equation = format!("{left} = {}", syntax.typed(polynomial));
    for run in equation.as_bytes().chunk_by(|x, y| x.is_ascii_digit() == y.is_ascii_digit()) {
        let run = str::from_utf8(run).expect("runs are cut between characters");
        if run.len() > LONGEST_UNBROKEN && run.starts_with(|c: char| c.is_ascii_digit()) {
            text += &format!("${}$ {}", math.trim(), cells::running(syntax, run));
            math.clear();
        } else {
            // TeX reads a line of its input whole, so the terms get one each.
            math += &run.replace(" + ", "\n+ ").replace(" - ", "\n- ");
        }
    }
    if math.is_empty() { text } else { format!("{text}${}$", math.trim()) }
}
