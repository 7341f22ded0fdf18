//! A scene as SVG.

use crate::report::figure::label::{EXPONENT_RISE, EXPONENT_SIZE, Label, Style};
use crate::report::figure::scene::{
    Anchor, BASELINE, Colour, Element, Point, SEAM, Scene, in_hundredths,
};
use crate::report::markup::print::origin;

fn escape(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || "\u{a0}\u{fffe}\u{ffff}".contains(c);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_forbidden, " ")
}

fn hex(Colour(colour): Colour) -> String {
    format!("#{colour:06x}")
}

fn spans(label: &Label, font_size: f64) -> String {
    let (mut spans, mut is_raised) = (String::new(), false);
    for (style, text) in label.clone().tidied().0 {
        let mut attributes = match style {
            Style::Plain | Style::Raw => String::new(),
            Style::Variable => " font-style=\"italic\"".into(),
            Style::Exponent => {
                format!(" font-size=\"{}\"", in_hundredths(EXPONENT_SIZE * font_size))
            }
        };
        if is_raised != (style == Style::Exponent) {
            let drop = EXPONENT_RISE * if is_raised { font_size } else { -font_size };
            attributes += &format!(" dy=\"{drop:.1}\"");
            is_raised = !is_raised;
        }
        spans += &match attributes.is_empty() {
            true => escape(&text),
            false => format!("<tspan{attributes}>{}</tspan>", escape(&text)),
        };
    }
    spans
}

pub fn write(scene: &Scene, command: &str) -> String {
    let [width, height] = [scene.size.0, scene.size.1].map(in_hundredths);
    let font_size = scene.font_size();
    let at = |(x, y): Point| format!("{x:.2},{:.2}", height - y);
    let through =
        |points: &[Point]| points.iter().map(|&point| at(point)).collect::<Vec<_>>().join(" ");
    // The white ground keeps the lettering readable on a dark web page.
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}pt\" height=\"{height}pt\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"DejaVu Sans, Verdana, sans-serif\" \
         font-size=\"{font_size}\" stroke-linejoin=\"round\">\n<desc>{}</desc>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n",
        escape(&origin(command))
    );
    for element in &scene.elements {
        svg += &match element {
            Element::Boxes(boxes, colour) => {
                let path = |&[low, high]: &[Point; 2]| {
                    format!("M{}H{:.2}V{:.2}H{:.2}z", at(low), high.0, height - high.1, low.0)
                };
                let (path, colour) = (boxes.iter().map(path).collect::<String>(), hex(*colour));
                format!(
                    "<path fill=\"{colour}\" stroke=\"{colour}\" stroke-width=\"{SEAM}\" d=\"{path}\"/>\n"
                )
            }
            Element::Area(points, colour) => {
                format!("<polygon fill=\"{}\" points=\"{}\"/>\n", hex(*colour), through(points))
            }
            Element::Line(points, pen) => {
                let mut stroke =
                    format!("stroke=\"{}\" stroke-width=\"{:.2}\"", hex(pen.colour), pen.width);
                let dashes: Vec<_> = scene.dashes(pen).map(|length| length.to_string()).collect();
                if !dashes.is_empty() {
                    stroke += &format!(" stroke-dasharray=\"{}\"", dashes.join(" "));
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
                let (at, drop) = (at(*point), BASELINE * font_size);
                format!(
                    "<text transform=\"translate({at}){turn}\" y=\"{drop:.1}\" text-anchor=\"{side}\">{}</text>\n",
                    spans(label, font_size)
                )
            }
        };
    }
    svg + "</svg>\n"
}
