//! Typst tables, with rules in the manner of booktabs.

use itertools::Itertools;

use super::cells::is_decimal;
use super::fit::USUAL_GAP;
use super::math::in_latex_and_typst;
use super::{Document, Panel, Piece, Typesetter, origin};

/// On a page of several columns a wide table floats across them, and a long one gets whole pages.
const ACROSS_COLUMNS: &str = "place(top + center, float: true, scope: \"parent\", body)";
const ON_WHOLE_PAGES: &str = "page(columns: 1, body)";

pub(super) struct Typst;

/// A string literal, in which nothing is markup.
fn string(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
    format!("\"{text}\"")
}

/// Markup as an argument.
fn content(markup: &str) -> String {
    let literal = markup.strip_prefix("#(\"").and_then(|rest| rest.strip_suffix("\");"));
    let literal = literal.filter(|inside| !inside.contains("\");"));
    literal.map_or_else(|| format!("[{markup}]"), |inside| format!("\"{inside}\""))
}

impl Typesetter for Typst {
    fn head(&self, document: &Document, _: &str) -> String {
        let page = "#set page(paper: \"a4\", margin: 2cm)\n#set text(size: 10pt)\n";
        format!("// {}\n{}", origin(&document.command), if document.standalone { page } else { "" })
    }

    fn foot(&self, _: &Document) -> &'static str {
        ""
    }

    fn text(&self, text: &str) -> String {
        let is_safe = |c: char| c.is_alphabetic() || " ,.():=\u{a0}".contains(c);
        let opens_markup = text.trim_start().starts_with(['=', '.']) || text.contains("..");
        let is_plain = text.chars().all(is_safe) && !opens_markup;
        if is_plain { text.into() } else { format!("#({});", string(text)) }
    }

    fn breakable(&self, texts: &[&str]) -> String {
        format!("#({},).map(box).join();", texts.iter().map(|text| string(text)).join(", "))
    }

    fn blank(&self, digits: &str) -> String {
        format!("#hide({})", string(digits))
    }

    fn math(&self, pieces: &[Piece]) -> String {
        pieces.iter().map(math).join(" ").replace(" ^", "^").replace("( ", "(").replace(" )", ")")
    }

    fn fraction(&self, top: &str, bottom: &str) -> String {
        format!("frac({top}, {bottom})")
    }

    fn stack(&self, lines: &[&str]) -> String {
        format!("#digits({})", string(&lines.join(" ")))
    }

    fn wrapped(&self, markup: &str, width: f64, flush_left: bool, _: bool) -> String {
        let side = if flush_left { "left" } else { "right" };
        format!("#box(width: {width:.1}em, align({side}, {}))", content(markup))
    }

    fn table(&self, document: &Document, panel: &Panel) -> String {
        let line = |cells: &[String]| cells.iter().map(|cell| content(cell)).join(", ");
        let sides = panel.flush_left.iter().map(|&left| if left { "left," } else { "right," });
        let rows = panel.rows.iter().map(|(row, _)| format!("  {},\n", line(row))).join("");
        let table = format!(
            "table(\n  columns: {}, stroke: none, inset: (x: {}em, y: 0.4em),\n  \
             align: ({}).map(side => side + horizon),\n  \
             table.header(table.hline(), {}, table.hline(stroke: 0.5pt)),\n{rows}  table.hline(),\n)",
            panel.titles.len(),
            panel.gap,
            sides.format(" "),
            line(&panel.titles),
        );

        let mut rules = String::from(
            "#show math.equation: set text(top-edge: \"bounds\", bottom-edge: \"bounds\")\n\
             #set par(justify: false)\n#set table.cell(breakable: false)\n",
        );
        if panel.gap < USUAL_GAP {
            rules += "#show table: set text(0.9em)\n";
        }
        if table.contains("#digits(") {
            rules += "#let digits(lines) = box(inset: (y: 0.1em), stack(spacing: 0.25em, ..lines.split().map(\n  \
                      line => align(left, $script(#line)$))))\n";
        }
        if document.bare {
            return format!("#[\n{rules}#{table}\n]\n");
        }
        if panel.is_wide {
            let placed = if panel.is_long { ON_WHOLE_PAGES } else { ACROSS_COLUMNS };
            let rule = format!("context if page.columns > 1 {{ {placed} }} else {{ body }}");
            rules = format!("#show: body => {rule}\n{rules}");
        }
        let (caption, label) = match &panel.caption {
            None => ("none, numbering: none".into(), None),
            _ if panel.is_continued => {
                ("[Continued.], numbering: none, outlined: false".into(), None)
            }
            Some(caption) => (content(caption), document.label.as_ref()),
        };
        let label = label.map(|label| format!(" <{label}>")).unwrap_or_default();
        // A figure that cannot break runs off a page that floats have shortened.
        format!(
            "#[\n{rules}#show figure: set block(breakable: true)\n#set figure.caption(position: top)\n\
             #figure(caption: {caption}, {table}){label}\n]\n"
        )
    }

    fn paragraphs(&self, paragraphs: &[String]) -> String {
        let style = "#set text(0.9em)\n#set par(justify: false, first-line-indent: 0pt)";
        format!("#block[\n{style}\n{}\n]\n", paragraphs.join("\n\n"))
    }

    fn displayed(&self, math: &str, width: f64, fallback: &str) -> String {
        match fallback {
            "" => format!("$ {math} $\n"),
            _ => format!(
                "#layout(room => if room.width > {width:.0}em.to-absolute() [\n\
                 #block(width: 100%, $ {math} $)\n] else [\n{fallback}])\n"
            ),
        }
    }

    fn last_table(&self) -> &'static str {
        "the table"
    }
}

fn math(piece: &Piece) -> String {
    match piece {
        Piece::Word(word) if word.len() == 1 || word == "pi" || is_decimal(word) => word.clone(),
        Piece::Word(word) => string(word),
        Piece::ExponentStart => "^(".into(),
        Piece::ExponentEnd => ")".into(),
        Piece::Symbol(symbol) => in_latex_and_typst(symbol).1.into(),
    }
}
