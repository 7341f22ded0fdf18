//! A scene as SVG.

use itertools::Itertools;

use crate::report::figure::label::{BASELINE, EXPONENT_RISE, EXPONENT_SIZE, FONT_SIZE, Style};
use crate::report::figure::scene::{Anchor, Element, Pen, Point, SEAM, in_hundredths};
use crate::report::figure::{Figure, Label};
use crate::report::markup::print::origin;

fn escape(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || "\u{a0}\u{fffe}\u{ffff}".contains(c);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_forbidden, " ")
}

fn spans(label: &Label) -> String {
    let (mut spans, mut was_raised) = (String::new(), false);
    for (style, text) in label.runs() {
        let attributes = match style {
            Style::Plain | Style::Raw => String::new(),
            Style::Variable => " font-style=\"italic\"".into(),
            Style::Exponent => format!(" font-size=\"{EXPONENT_SIZE}\" dy=\"-{EXPONENT_RISE}\""),
        };
        let lowered = if was_raised { format!(" dy=\"{EXPONENT_RISE}\"") } else { String::new() };
        was_raised = style == Style::Exponent;
        spans += &match &*(attributes + &lowered) {
            "" => escape(&text),
            attributes => format!("<tspan{attributes}>{}</tspan>", escape(&text)),
        };
    }
    spans
}

pub fn write(figure: &Figure) -> String {
    let [outer_width, outer_height] = <[_; 2]>::from(figure.size()).map(in_hundredths);
    let [width, height] = <[_; 2]>::from(figure.laid_out).map(in_hundredths);
    let at = |&(x, y): &Point| format!("{x:.2},{:.2}", height - y);
    let through = |points: &[Point]| points.iter().map(at).join(" ");
    // The white ground keeps the lettering readable on a dark web page.
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{outer_width}pt\" height=\"{outer_height}pt\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"DejaVu Sans, Verdana, sans-serif\" \
         font-size=\"{FONT_SIZE}\" stroke-linejoin=\"round\">\n<desc>{}</desc>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n",
        escape(&origin(&figure.command))
    );
    for element in &figure.elements {
        svg += &match element {
            Element::Boxes(boxes, colour) => {
                let path = |[low, high]: &[Point; 2]| {
                    format!("M{}H{:.2}V{:.2}H{:.2}z", at(low), high.0, height - high.1, low.0)
                };
                let paint = format!("fill=\"#{0:06x}\" stroke=\"#{0:06x}\"", colour.0);
                let path: String = boxes.iter().map(path).collect();
                format!("<path {paint} stroke-width=\"{SEAM}\" d=\"{path}\"/>\n")
            }
            Element::Area(points, colour) => {
                format!("<polygon fill=\"#{:06x}\" points=\"{}\"/>\n", colour.0, through(points))
            }
            Element::Line(points, Pen { colour, width, dashes }) => {
                let mut stroke =
                    format!("stroke=\"#{:06x}\" stroke-width=\"{width:.2}\"", colour.0);
                if !dashes.is_empty() {
                    stroke += &format!(" stroke-dasharray=\"{}\"", dashes.iter().join(" "));
                }
                format!("<polyline fill=\"none\" {stroke} points=\"{}\"/>\n", through(points))
            }
            Element::Text(point, anchor, label) => {
                let (side, turn) = match anchor {
                    Anchor::Start => ("start", ""),
                    Anchor::Middle => ("middle", ""),
                    Anchor::End => ("end", ""),
                    Anchor::Upright => ("middle", " rotate(-90)"),
                };
                let place =
                    format!("transform=\"translate({}){turn}\" y=\"{BASELINE}\"", at(point));
                format!("<text {place} text-anchor=\"{side}\">{}</text>\n", spans(label))
            }
        };
    }
    svg + "</svg>\n"
}
