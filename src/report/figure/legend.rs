//! How a series looks, and the words above and below a plot that explain it.

use std::f64::consts::TAU;

use super::label::{LINE_HEIGHT, Label};
use super::scene::{Anchor, Colour, Element, Pen, Point, SERIES, Scene, WHITE};

/// The clear space round a figure.
pub(super) const EDGE: f64 = 2.0;
const KEY_WIDTH: f64 = 20.0;
const KEY_GAP: f64 = 4.0;
const ENTRY_GAP: f64 = 10.0;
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

    fn width(self) -> f64 {
        if matches!(self, Self::Fill(_) | Self::Points(..)) { 8.0 } else { KEY_WIDTH }
    }

    fn sample(self, (x, y): Point) -> Vec<Element> {
        let line = match self {
            Self::Fill(colour) => {
                let corners = [(x, y - 4.0), (x + 8.0, y + 4.0)];
                vec![Element::Boxes(vec![corners], colour), Element::frame(corners)]
            }
            Self::Line(pen) | Self::Marked(pen, _) => {
                vec![Element::Line(vec![(x, y), (x + KEY_WIDTH, y)], pen)]
            }
            Self::Points(..) => Vec::new(),
        };
        [line, self.marker((x + self.width() / 2.0, y))].concat()
    }
}

/// A way for a game to end, as a figure shows it.
#[derive(Clone)]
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

    /// Its entry in the legend, with its colour paled by this much.
    pub(super) fn entry(&self, paleness: f64) -> (Key, Label) {
        (Key::Fill(self.colour().towards(WHITE, paleness)), Label::plain(&self.in_words))
    }
}

/// The title above a plot, and the legend and the remarks below it.
#[derive(Default)]
pub(super) struct Annotations {
    pub title: Vec<Label>,
    pub legend: Vec<(Key, Label)>,
    pub remarks: Vec<Label>,
}

impl Annotations {
    /// The height that they take in a figure of this width, with its edges.
    pub fn height(&self, width: f64) -> f64 {
        self.around(Scene::new((width, 0.0), Vec::new()), width / 2.0).size.1
    }

    /// The whole figure. Each line is centred on `middle`, as far as the edges let it be.
    pub fn around(&self, plot: Scene, middle: f64) -> Scene {
        let (width, room) = (plot.size.0, plot.size.0 - 2.0 * EDGE);
        let start = |length: f64| (middle - length / 2.0).min(width - EDGE - length).max(EDGE);
        // The page is filled downwards from 0, and lifted at the end.
        let (mut elements, mut y) = (Vec::new(), -EDGE);
        let write = |labels: &[Label], y: &mut f64| -> Vec<Element> {
            let lines: Vec<_> = labels.iter().flat_map(|label| label.lines(room)).collect();
            let longest = lines.iter().map(Label::width).fold(0.0, f64::max).min(room);
            let place = |line| {
                *y -= LINE_HEIGHT;
                let at = (start(longest) + longest / 2.0, *y + LINE_HEIGHT / 2.0);
                Element::Text(at, Anchor::Middle, line)
            };
            lines.into_iter().map(place).collect()
        };
        elements.extend(write(&self.title, &mut y));
        y -= plot.size.1;
        elements.extend(plot.elements.into_iter().map(|element| element.shifted((0.0, y))));
        y -= if self.legend.is_empty() { 0.0 } else { 2.0 };
        for row in self.rows(room) {
            let (mut x, top) = (start(row_width(row)), y - 1.0 - LINE_HEIGHT / 2.0);
            for (key, label) in row {
                elements.extend(key.sample((x, top)));
                x += key.width() + KEY_GAP;
                for (k, line) in label.lines(room - key.width() - KEY_GAP).into_iter().enumerate() {
                    let level = top - k as f64 * LINE_HEIGHT;
                    elements.push(Element::Text((x, level), Anchor::Start, line));
                    y = y.min(level - LINE_HEIGHT / 2.0);
                }
                x += label.width() + ENTRY_GAP;
            }
        }
        elements.extend(write(&self.remarks, &mut y));
        let height = EDGE - y;
        let elements = elements.into_iter().map(|element| element.shifted((0.0, height))).collect();
        Scene::new((width, height), elements)
    }

    /// The legend in the fewest equal rows that fit.
    fn rows(&self, room: f64) -> impl Iterator<Item = &[(Key, Label)]> {
        let mut lengths = (1..=self.legend.len()).map(|rows| self.legend.len().div_ceil(rows));
        let fits = |&length: &usize| self.legend.chunks(length).all(|row| row_width(row) <= room);
        self.legend.chunks(lengths.find(fits).unwrap_or(1))
    }
}

fn row_width(row: &[(Key, Label)]) -> f64 {
    let entry = |(key, label): &(Key, Label)| key.width() + KEY_GAP + label.width() + ENTRY_GAP;
    row.iter().map(entry).sum::<f64>() - ENTRY_GAP
}
