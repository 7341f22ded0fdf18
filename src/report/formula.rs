//! Formulas in `p`, as text and typeset.

use super::cell::Cell;
use super::markup::{Document, Heading, latex, typst};
use super::prose;
use crate::game::Game;
use crate::solve::{Formula, Formulas};

/// A part that is longer than this is set as running text, which can break across lines.
const LONGEST_DISPLAYED: usize = 110;

fn named(formulas: &Formulas) -> [(&'static str, &Formula); 3] {
    [("alice", &formulas.alice), ("bob", &formulas.bob), ("rounds", &formulas.rounds)]
}

pub fn fields(formulas: &Formulas) -> impl Iterator<Item = (Heading, Cell)> {
    let field = |(name, formula)| {
        let name = format!("{name}_formula");
        (Heading::titled(&name, &name), Cell::Fraction(Formula::to_string(formula)))
    };
    named(formulas).into_iter().map(field)
}

/// Each formula on one line, however long, so that it can be pasted.
pub fn text(game: &Game, formulas: &Formulas) -> String {
    let lines = named(formulas).map(|(name, formula)| format!("{name} = {formula}\n"));
    format!("{}\n{}", prose::heading(game, "0 < p < 1"), lines.concat())
}

pub fn to_latex(document: &Document, formulas: &Formulas) -> String {
    let paragraphs =
        named(formulas).map(|(name, formula)| match formula.parts("", |k| format!("p^{{{k}}}")) {
            parts if is_short(&parts) => {
                format!("\\[ \\mathrm{{{name}}}(p) = {} \\]\n", formula.to_latex())
            }
            // TeX reads a line whole, so the terms get one each.
            parts => format!(
                "{{\\raggedright\\small {}\\par}}\\medskip\n",
                running(&format!("\\mathrm{{{name}}}"), parts)
            )
            .replace(" + ", "\n+ ")
            .replace(" - ", "\n- "),
        });
    latex::head(document, "", 0) + &paragraphs.concat() + latex::foot(document)
}

pub fn to_typst(document: &Document, formulas: &Formulas) -> String {
    let paragraphs =
        named(formulas).map(|(name, formula)| match formula.parts(" ", |k| format!("p^{k}")) {
            parts if !is_short(&parts) => running(&format!("\"{name}\""), parts) + "\n\n",
            (top, None) => format!("$ \"{name}\"(p) = {top} $\n"),
            (top, Some(bottom)) => format!("$ \"{name}\"(p) = frac({top}, {bottom}) $\n"),
        });
    typst::head(document, 0) + &paragraphs.concat()
}

fn is_short((top, bottom): &(String, Option<String>)) -> bool {
    top.len().max(bottom.as_ref().map_or(0, String::len)) <= LONGEST_DISPLAYED
}

fn running(name: &str, parts: (String, Option<String>)) -> String {
    match parts {
        (top, None) => format!("${name}(p) = {top}$."),
        (top, Some(bottom)) => {
            format!("${name}(p)$ is $N$ over $D$, where\n\n$N = {top}$\n\nand\n\n$D = {bottom}$.")
        }
    }
}
