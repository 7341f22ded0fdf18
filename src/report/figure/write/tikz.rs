//! A scene as a TikZ picture with no background, lettered in the document's own font.

use itertools::Itertools;

use crate::report::figure::Figure;
use crate::report::figure::label::{FONT_SIZE, Style};
use crate::report::figure::scene::{Anchor, Colour, Element, Pen, Point, SEAM, in_hundredths};
use crate::report::markup::print::latex_text::escape;
use crate::report::markup::print::origin;

/// TeX holds a path in memory and slows down on long ones, so they are split.
const POINTS_A_PATH: usize = 200;

fn rgb(colour: Colour) -> String {
    let [red, green, blue] = colour.channels();
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn span((style, text): (Style, String)) -> String {
    match style {
        Style::Plain => escape(&text),
        Style::Variable if text.len() == 1 => format!("${text}$"),
        Style::Variable => format!("\\textit{{{}}}", escape(&text)),
        Style::Exponent => format!("$^{{{}}}$", text.replace('−', "-")),
        Style::Raw => text,
    }
}

pub fn write(figure: &Figure) -> String {
    let (options, zoom) = (&figure.options, figure.options.zoom());
    let at = |&(x, y): &Point| format!("({:.2},{:.2})", zoom * x, zoom * y);
    let line = |points: &[Point]| points.iter().map(at).join(" -- ");
    let through = |points: &[Point]| points.chunks(5).map(line).join(" --\n  ");
    // TeX's point is 0.4% less than the others', so a figure of `\columnwidth` points just fits.
    let unit = if options.is_in_tex_points { "pt" } else { "bp" };
    let (width, height) = (figure.size().0 + 0.02, figure.size().1 + 0.02);
    let (font_size, leading) = (in_hundredths(zoom * FONT_SIZE), (1.25 * zoom * FONT_SIZE).round());
    let mut tex = format!("% {}\n", origin(&figure.command));
    tex += &match options.standalone {
        true => format!(
            "\\RequirePackage{{fix-cm}}\n\\documentclass{{article}}\n\
             \\usepackage[papersize={{{width:.2}{unit},{height:.2}{unit}}},margin=0pt]{{geometry}}\n\
             \\usepackage{{amssymb,tikz}}\n\\pagestyle{{empty}}\n\\begin{{document}}\n\\noindent\n"
        ),
        false => "% Needs \\usepackage{tikz}.\n".into(),
    };
    tex += &format!(
        "\\begin{{tikzpicture}}[x=1{unit}, y=1{unit}, line join=round, inner sep=0pt, \
         text height=1.5ex,\n  text depth=0.1ex, font=\\fontsize{{{font_size}}}{{{leading}}}\\selectfont]\n\
         \\useasboundingbox (0,0) rectangle {};\n",
        at(&figure.laid_out)
    );
    for element in &figure.elements {
        match element {
            Element::Boxes(boxes, colour) => {
                let style = format!("color={}, line width={SEAM}pt", rgb(*colour));
                let rectangle = |ends: &[Point; 2]| ends.iter().map(at).join(" rectangle ");
                for part in boxes.chunks(POINTS_A_PATH / 4) {
                    let part = part.iter().map(rectangle).join("\n  ");
                    tex += &format!("\\filldraw[{style}]\n  {part};\n");
                }
            }
            Element::Area(points, colour) => {
                tex += &format!("\\fill[fill={}] {} -- cycle;\n", rgb(*colour), through(points))
            }
            Element::Line(points, Pen { colour, width, dashes }) => {
                let mut style = format!("draw={}, line width={:.2}pt", rgb(*colour), zoom * width);
                for (k, length) in dashes.iter().enumerate() {
                    let lead = if k == 0 { ", dash pattern=" } else { " " };
                    style += &format!("{lead}{} {:.2}pt", ["on", "off"][k % 2], zoom * length);
                }
                for start in (0..points.len() - 1).step_by(POINTS_A_PATH) {
                    let part = through(&points[start..points.len().min(start + POINTS_A_PATH + 1)]);
                    tex += &format!("\\draw[{style}] {part};\n");
                }
            }
            Element::Text(point, anchor, label) => {
                let options = match anchor {
                    Anchor::Start => "[anchor=west]",
                    Anchor::Middle => "",
                    Anchor::End => "[anchor=east]",
                    Anchor::Upright => "[rotate=90]",
                };
                let text: String = label.runs().map(span).collect();
                tex += &format!("\\node{options} at {} {{{text}}};\n", at(point));
            }
        }
    }
    tex + "\\end{tikzpicture}%\n" + if options.standalone { "\\end{document}\n" } else { "" }
}
