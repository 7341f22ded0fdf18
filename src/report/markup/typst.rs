//! Typst tables, with rules in the manner of booktabs.

use super::{Document, Opening, Outline, Syntax, Title, latex, lines_of_digits};
use crate::report::MAKER;
use crate::report::cell::Cell;
use crate::study::expression::Piece;

/// A string literal, in which nothing is markup.
fn string(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
    format!("\"{text}\"")
}

/// The comment that says where a file came from, and the page if a whole document is wanted.
pub fn head(document: &Document, points: usize) -> String {
    let width = (points * 11 / 10).max(latex::TEXT_WIDTH) + 115;
    let page =
        format!("#set page(width: {width}pt, height: 297mm, margin: 2cm)\n#set text(size: 10pt)\n");
    format!("// {MAKER}: {}\n{}", document.command, if document.standalone { &page } else { "" })
}

struct Typst {
    foot: String,
}

pub(super) fn open(outline: &Outline) -> Opening {
    let Document { caption, label, .. } = outline.document;
    let caption = caption.as_ref().map_or("none".into(), |caption| string(caption));
    let sides: String =
        outline.flush_left().map(|left| if left { "left, " } else { "right, " }).collect();
    let titles = outline.headings.iter().map(|heading| match &heading.title {
        Title::Cell(title) => cell(title),
        Title::Math(pieces) => format!(
            "${}$",
            pieces.iter().map(math).collect::<Vec<_>>().join(" ").replace(" ^", "^")
        ),
    });
    let opening = format!(
        "#[\n#show figure: set block(breakable: true)\n#set figure.caption(position: top)\n\
         #show math.equation: set text(top-edge: \"bounds\", bottom-edge: \"bounds\")\n\
         #figure(caption: {caption}, table(\n  columns: {}, stroke: none, inset: (x: 6pt, y: 4pt),\n  \
         align: ({}).map(side => side + horizon),\n  \
         table.header(table.hline(), {}, table.hline(stroke: 0.5pt)),\n",
        outline.headings.len(),
        sides.trim_end(),
        titles.collect::<Vec<_>>().join(", "),
    );
    let label = label.as_ref().map(|label| format!(" <{label}>")).unwrap_or_default();
    let foot = format!("  table.hline(),\n)){label}\n]\n");
    (head(outline.document, outline.points()) + &opening, Box::new(Typst { foot }))
}

impl Syntax for Typst {
    fn row(&mut self, cells: &[Cell]) -> String {
        format!("  {},\n", cells.iter().map(cell).collect::<Vec<_>>().join(", "))
    }

    fn foot(&self) -> String {
        self.foot.clone()
    }
}

fn cell(cell: &Cell) -> String {
    let digits = |digits: &str| match &lines_of_digits(digits)[..] {
        [_] => digits.to_owned(),
        lines => format!("#box(align(left, text(7pt, \"{}\")))", lines.join("\\n")),
    };
    match cell {
        Cell::Null => "[]".into(),
        Cell::Truth(truth) => ["[no]", "[yes]"][usize::from(*truth)].into(),
        Cell::Text(text) => string(text),
        Cell::Fraction(text) => {
            let (sign, size) = text.split_at(usize::from(text.starts_with('-')));
            match size.split_once('/') {
                Some((top, bottom)) => format!("${sign}frac({}, {})$", digits(top), digits(bottom)),
                None => format!("${sign}{}$", digits(size)),
            }
        }
        Cell::Number(text) => match text.replace("+-", "plus.minus ").split_once('e') {
            Some((digits, exponent)) => format!("${digits} times 10^({exponent})$"),
            None => format!("${text}$"),
        },
    }
}

fn math(piece: &Piece) -> String {
    match piece {
        Piece::Word(word) if word.len() == 1 => word.clone(),
        Piece::Word(word) => string(word),
        Piece::ExponentStart => "^(".into(),
        Piece::ExponentEnd => ")".into(),
        Piece::Symbol(symbol) => match *symbol {
            "*" => "dot",
            "/" => "\\/",
            "%" => "mod",
            "percent" => "%",
            "==" => "=",
            "implies" => "=>",
            "iff" => "<=>",
            other => other,
        }
        .into(),
    }
}
