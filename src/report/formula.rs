//! Formulas in `p`, typeset.

use super::markup::Document;
use super::markup::print::fit::{COLUMN_WIDTH, STANDALONE_WIDTH};
use super::markup::print::{self, Typesetter, caption};
use crate::format::Format;
use crate::lexer::Piece;
use crate::number::shortest::{Notation, Rest, Short};
use crate::table::{FormulaGroup, Table};

/// The ems that `=` and a fraction's margins take.
const AROUND_SIDES: f64 = 1.7;
/// A coefficient of more digits might not fit in a column.
const LONGEST_UNBROKEN: usize = 30;

/// How a table's formulas write `1 - p`. A parameter of the user's may have taken the name `q`.
pub(crate) fn rest_in(table: &Table) -> Rest {
    if table.columns.iter().any(|column| column.name == "q") { Rest::InFull } else { Rest::Named }
}

/// The formulas in LaTeX or Typst. Each is displayed if it fits the line, and else runs as text.
pub(crate) fn page(table: &Table, document: &Document) -> String {
    let (syntax, rest) = (print::typesetter(document.format), rest_in(table));
    // A lone game is introduced by the text that includes its formulas, but their range must be said.
    let is_restricted = table.formulas().iter().any(|group| group.domain != [[0.into(), 1.into()]]);
    let is_introduced = table.is_record && !is_restricted && !document.standalone;
    let mut page = print::opening(document, if is_introduced { "" } else { &document.about });
    let mut has_q = false;
    let notation = if document.format == Format::Typst { Notation::TYPST } else { Notation::LATEX };
    for FormulaGroup { given, formulas, .. } in table.formulas() {
        if !given.is_empty() {
            page += &format!("\n{}:\n", caption::marked(syntax, given));
        }
        for (name, formula) in formulas {
            let short = Short::of(formula, rest);
            has_q |= short.has_q();
            let left = syntax.math(&[Piece::Word(name.into())]) + "(p)";
            page += &equation(document, &left, short.parts(notation), "");
        }
    }
    page += if has_q { "where $q = 1 - p$.\n" } else { "" };
    page + syntax.foot(document)
}

/// `left = top / bottom` and a `mark` of punctuation. It is displayed if it fits the line.
pub(super) fn equation(
    document: &Document,
    left: &str,
    (top, bottom): (String, Option<String>),
    mark: &str,
) -> String {
    let syntax = print::typesetter(document.format);
    let longest = width(&top).max(bottom.as_deref().map_or(0.0, width));
    let width = width(&left.replace("\\mathrm", "")) + AROUND_SIDES + longest;
    let (right, paragraphs) = match &bottom {
        None => (top.clone(), vec![running(syntax, left, &top) + mark]),
        Some(bottom) => {
            let ratio = format!("${left} = N {} D$, where", syntax.symbol("/"));
            let parts =
                vec![ratio, running(syntax, "N", &top), running(syntax, "D", bottom) + mark];
            (syntax.fraction(&top, bottom), parts)
        }
    };
    let surely_fits = if document.standalone { STANDALONE_WIDTH } else { COLUMN_WIDTH };
    let fallback =
        if width <= surely_fits { String::new() } else { syntax.paragraphs(&paragraphs) };
    match width <= STANDALONE_WIDTH {
        true => syntax.displayed(&format!("{left} = {right}{mark}"), width.ceil(), &fallback),
        false => fallback,
    }
}

/// The width of a polynomial in ems, or a little more.
fn width(polynomial: &str) -> f64 {
    let character = |c| match c {
        '+' | '-' => 1.25,
        ' ' | '^' | '{' | '}' => 0.0,
        _ => 0.52,
    };
    polynomial.chars().map(character).sum()
}

/// An equation that may break between its terms, and within a long coefficient.
fn running(syntax: &dyn Typesetter, left: &str, polynomial: &str) -> String {
    let (mut text, mut math) = (String::new(), String::new());
    let equation = format!("{left} = {polynomial}");
    let is_digit = |c: &u8| c.is_ascii_digit();
    for run in equation.as_bytes().chunk_by(|x, y| is_digit(x) == is_digit(y)) {
        let run = str::from_utf8(run).expect("runs are cut between characters");
        if run.len() > LONGEST_UNBROKEN {
            text += &format!("${}$ {}", math.trim(), print::running(syntax, run));
            math.clear();
        } else {
            // TeX reads a line of its input whole, so the terms get one each.
            math += &run.replace(" + ", "\n+ ").replace(" - ", "\n- ");
        }
    }
    if math.is_empty() { text } else { format!("{text}${}$", math.trim()) }
}
