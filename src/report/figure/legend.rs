//! How a series or an outcome looks, in a plot and in its legend.

use std::f64::consts::TAU;

use super::scene::{Colour, Element, Pen, Point, SERIES, WHITE};

const KEY_WIDTH: f64 = 20.0;
const DASHES: [&[f64]; 6] =
    [&[], &[4.0, 2.0], &[1.0, 1.5], &[5.0, 1.5, 1.0, 1.5], &[8.0, 2.0], &[2.0, 2.0]];
/// The corners of each marker, and the turns by which the first is off the top.
const MARKERS: [(u32, f64); 6] = [(16, 0.0), (4, 0.0), (3, 0.0), (4, 0.125), (3, 0.5), (5, 0.0)];

#[derive(Clone, Copy)]
pub(super) enum Key {
    Fill(Colour),
    Line(Pen),
    /// A line with the marker of this number.
    Marked(Pen, usize),
    /// Hollow markers alone, for simulated values.
    Points(Colour, usize),
}

/// The pen of one series among `count`. They differ in their dashes as well as their colour.
pub(super) fn pen(index: usize, count: usize) -> Pen {
    let on_scale = || Colour::on_scale(0.9 * index as f64 / (count - 1) as f64);
    let colour = if count <= SERIES.len() { SERIES[index] } else { on_scale() };
    Pen { colour, width: 1.1, dashes: DASHES[index % DASHES.len()] }
}

impl Key {
    pub fn marker(self, (x, y): Point) -> Vec<Element> {
        let polygon = |index: usize, size: f64, colour| {
            let (count, turn) = MARKERS[index % MARKERS.len()];
            let radius = size * if count > 5 { 1.8 } else { 2.4 };
            let angles = (0..count).map(|k| TAU * (turn + f64::from(k) / f64::from(count)));
            let corners = angles.map(|a| (x + radius * a.sin(), y + radius * a.cos()));
            Element::Area(corners.collect(), colour)
        };
        match self {
            Self::Marked(pen, index) => vec![polygon(index, 1.0, pen.colour)],
            Self::Points(colour, k) => vec![polygon(k, 1.1, colour), polygon(k, 0.65, WHITE)],
            Self::Fill(_) | Self::Line(_) => Vec::new(),
        }
    }

    pub fn width(self) -> f64 {
        if matches!(self, Self::Fill(_) | Self::Points(..)) { 8.0 } else { KEY_WIDTH }
    }

    pub fn sample(self, (x, y): Point) -> Vec<Element> {
        let square = [(x, y - 4.0), (x + 8.0, y + 4.0)];
        let line = vec![(x, y), (x + KEY_WIDTH, y)];
        let under = match self {
            Self::Fill(fill) => vec![Element::Boxes(vec![square], fill), Element::frame(square)],
            Self::Line(pen) | Self::Marked(pen, _) => vec![Element::Line(line, pen)],
            Self::Points(..) => Vec::new(),
        };
        [under, self.marker((x + self.width() / 2.0, y))].concat()
    }
}

/// A way for a game to end, as a figure shows it.
pub(crate) struct Ending {
    pub name: String,
    /// For a small oval.
    pub initial: String,
    /// For the legend.
    pub in_words: String,
    /// Its place among the colours, or none for a grey.
    pub series: Option<usize>,
}

impl Ending {
    pub(super) fn colour(&self) -> Colour {
        // Steps of the golden ratio keep neighbours apart, however many there are.
        let on_scale = |index: usize| Colour::on_scale((0.618 * index as f64).fract());
        self.series.map_or(Colour(0xdddddd), |k| SERIES.get(k).copied().unwrap_or(on_scale(k)))
    }
}
