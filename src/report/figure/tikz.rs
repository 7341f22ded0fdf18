//! A scene as a TikZ picture with no background, lettered in the document's own font.

use super::Look;
use super::label::{Label, Style};
use super::scene::{Anchor, Colour, Point, SEAM, Scene, Shape};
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

pub(super) fn write(scene: &Scene, command: &str, look: &Look) -> String {
    let ((width, height), unit) = (scene.size, if look.is_in_points { "pt" } else { "bp" });
    let (font_size, line) = (scene.font_size(), (1.25 * scene.font_size()).round());
    let mut tex = format!("% {}\n", origin(command));
    tex += &match look.standalone {
        true => format!(
            "\\RequirePackage{{fix-cm}}\n\\documentclass{{article}}\n\
             \\usepackage[papersize={{{:.2}{unit},{:.2}{unit}}},margin=0pt]{{geometry}}\n\
             \\usepackage{{amssymb,tikz}}\n\\pagestyle{{empty}}\n\\begin{{document}}\n\\noindent\n",
            width + 0.02,
            height + 0.02
        ),
        false => "% Needs \\usepackage{tikz}.\n".into(),
    };
    tex += &format!(
        "\\begin{{tikzpicture}}[x=1{unit}, y=1{unit}, line join=round, inner sep=0pt, text height=1.5ex,\n  \
         text depth=0.1ex, font=\\fontsize{{{font_size}}}{{{line}}}\\selectfont]\n\
         \\useasboundingbox (0,0) rectangle {};\n",
        at(scene.size)
    );
    for shape in &scene.shapes {
        match shape {
            Shape::Boxes(boxes, colour) => {
                let rectangle =
                    |&[low, high]: &[Point; 2]| format!("\n  {} rectangle {}", at(low), at(high));
                tex.extend(boxes.chunks(POINTS_A_PATH / 4).map(|boxes| {
                    let boxes: String = boxes.iter().map(rectangle).collect();
                    format!("\\filldraw[color={}, line width={SEAM}pt]{boxes};\n", rgb(*colour))
                }))
            }
            Shape::Area(points, colour) => {
                tex += &format!("\\fill[fill={}] {} -- cycle;\n", rgb(*colour), through(points))
            }
            Shape::Line(points, pen) => {
                let dash = |pair: &[f64]| format!(" on {}pt off {}pt", pair[0], pair[1]);
                let dashes: Vec<_> = scene.dashes(pen).collect();
                let dashes: String = dashes.chunks(2).map(dash).collect();
                let dashes =
                    dashes.strip_prefix(' ').map(|dashes| format!(", dash pattern={dashes}"));
                let (colour, dashes) = (rgb(pen.colour), dashes.unwrap_or_default());
                tex.extend((0..points.len() - 1).step_by(POINTS_A_PATH).map(|start| {
                    let part = through(&points[start..points.len().min(start + POINTS_A_PATH + 1)]);
                    format!(
                        "\\draw[draw={colour}, line width={:.2}pt{dashes}] {part};\n",
                        pen.width
                    )
                }))
            }
            Shape::Text(point, anchor, label) => {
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
    tex + "\\end{tikzpicture}%\n" + if look.standalone { "\\end{document}\n" } else { "" }
}
