//! A scene as a TikZ picture with no background, lettered in the document's own font.

use crate::report::figure::FigureOptions;
use crate::report::figure::label::{Label, Style};
use crate::report::figure::scene::{Anchor, Colour, Element, Point, SEAM, Scene};
use crate::report::markup::print::latex_text::escape;
use crate::report::markup::print::origin;

/// TeX holds a path in memory and slows down on long ones, so they are split.
const POINTS_A_PATH: usize = 200;

fn rgb(colour: Colour) -> String {
    let [red, green, blue] = colour.channels();
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn at((x, y): Point) -> String {
    format!("({x:.2},{y:.2})")
}

fn through(points: &[Point]) -> String {
    let line = |points: &[Point]| points.iter().map(|&p| at(p)).collect::<Vec<_>>().join(" -- ");
    points.chunks(5).map(line).collect::<Vec<_>>().join(" --\n  ")
}

fn spans(label: &Label) -> String {
    let span = |(style, text): (Style, String)| match style {
        Style::Plain => escape(&text),
        Style::Variable if text.len() == 1 => format!("${text}$"),
        Style::Variable => format!("\\textit{{{}}}", escape(&text)),
        Style::Exponent => format!("$^{{{}}}$", text.replace('−', "-")),
        Style::Raw => text,
    };
    label.clone().tidied().0.into_iter().map(span).collect()
}

pub fn write(scene: &Scene, command: &str, options: &FigureOptions) -> String {
    let unit = if options.width.is_some_and(|width| width.is_in_points) { "pt" } else { "bp" };
    let (width, height) = (scene.size.0 + 0.02, scene.size.1 + 0.02);
    let (font_size, line) = (scene.font_size(), (1.25 * scene.font_size()).round());
    let mut tex = format!("% {}\n", origin(command));
    tex += &match options.standalone {
        true => format!(
            "\\RequirePackage{{fix-cm}}\n\\documentclass{{article}}\n\
             \\usepackage[papersize={{{width:.2}{unit},{height:.2}{unit}}},margin=0pt]{{geometry}}\n\
             \\usepackage{{amssymb,tikz}}\n\\pagestyle{{empty}}\n\\begin{{document}}\n\\noindent\n"
        ),
        false => "% Needs \\usepackage{tikz}.\n".into(),
    };
    tex += &format!(
        "\\begin{{tikzpicture}}[x=1{unit}, y=1{unit}, line join=round, inner sep=0pt, text height=1.5ex,\n  \
         text depth=0.1ex, font=\\fontsize{{{font_size}}}{{{line}}}\\selectfont]\n\
         \\useasboundingbox (0,0) rectangle {};\n",
        at(scene.size)
    );
    for element in &scene.elements {
        match element {
            Element::Boxes(boxes, colour) => {
                let rectangle =
                    |&[low, high]: &[Point; 2]| format!("\n  {} rectangle {}", at(low), at(high));
                for boxes in boxes.chunks(POINTS_A_PATH / 4) {
                    let (colour, boxes) =
                        (rgb(*colour), boxes.iter().map(rectangle).collect::<String>());
                    tex += &format!("\\filldraw[color={colour}, line width={SEAM}pt]{boxes};\n");
                }
            }
            Element::Area(points, colour) => {
                tex += &format!("\\fill[fill={}] {} -- cycle;\n", rgb(*colour), through(points))
            }
            Element::Line(points, pen) => {
                let mut style = format!("draw={}, line width={:.2}pt", rgb(pen.colour), pen.width);
                for (k, length) in scene.dashes(pen).enumerate() {
                    let lead = if k == 0 { ", dash pattern=" } else { " " };
                    style += &format!("{lead}{} {length}pt", ["on", "off"][k % 2]);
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
                tex += &format!("\\node{options} at {} {{{}}};\n", at(*point), spans(label));
            }
        }
    }
    tex + "\\end{tikzpicture}%\n" + if options.standalone { "\\end{document}\n" } else { "" }
}
