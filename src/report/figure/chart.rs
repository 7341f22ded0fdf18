//! A framed plot with labelled axes. The lettering keeps its size, and the plot takes what is left.

use std::collections::BTreeMap;

use super::axis::{Axis, Mark};
use super::label::{FONT_SIZE, LINE_HEIGHT, Label};
use super::legend::{Annotations, EDGE, Key};
use super::scene::{Anchor, Colour, Element, FRAME, PALE, Pen, Point, Scene};
use super::{Figure, FigureOptions};
use crate::error::Result;

/// 11.5 cm, which fits the text of `article`.
pub(super) const USUAL_WIDTH: f64 = 326.0;
/// The plot's height as a fraction of its width, unless its cells are meant to be square.
const USUAL_ASPECT: f64 = 0.62;
/// A plot with a shorter side shows nothing.
const SHORTEST_SIDE: f64 = 30.0;
const TICK: f64 = 3.0;
/// From an axis to its labels, and from those to its title.
const TO_LABELS: f64 = TICK + 2.0;
const TO_TITLE: f64 = 3.0;
/// Above the plot, where half of the top label may be.
const HEADROOM: f64 = 5.0;
/// The gap before the bar that explains the colours, and its width.
const SHADE_BAR: f64 = 8.0;
/// Turned names may stand this much closer than the labels of an upright axis.
const TURNED_DENSITY: f64 = 1.4;
/// A thinner bar would vanish in print.
const THINNEST_BAR: f64 = 0.3;
/// Points that are closer print as one. Dropping them keeps long curves within TeX's memory.
const CLOSEST_POINTS: f64 = 0.2;
/// Thinner and paler than any curve.
const REFERENCE: Pen = Pen { colour: Colour(0x666666), width: 0.6, dashes: &[3.0, 2.0] };

/// Something to draw, in the units of the axes.
pub(super) enum Layer {
    /// A point that an axis cannot show leaves a gap.
    Series(Key, Vec<Point>),
    Boxes(Vec<([Point; 2], Colour)>),
}

#[derive(Default)]
pub(super) struct Chart {
    x: Axis,
    y: Axis,
    pub layers: Vec<Layer>,
    annotations: Annotations,
    pub aspect: f64,
    pub has_guides: bool,
    /// The scale of a heat map, and the shades that span it evenly.
    pub shades: Option<(Axis, Vec<Colour>)>,
}

/// An axis as it is marked at one length.
struct Ticks {
    marks: Vec<Mark>,
    small_marks: Vec<f64>,
    title: Vec<Label>,
    /// The room that the labels take across the axis, and whether they run that way.
    depth: f64,
    is_turned: bool,
}

impl Ticks {
    fn new(axis: &Axis, length: f64, is_level: bool) -> Self {
        let mut marks = axis.marks(length, is_level);
        // Names that do not follow a scale are all worth showing, if need be turned.
        let turned = axis.marks(TURNED_DENSITY * length, false);
        let names = axis.names().len();
        let is_turned = is_level && marks.len() < names && turned.len() == names;
        marks = if is_turned { turned } else { marks };
        let widest = marks.iter().map(|mark| mark.1.width()).fold(0.0, f64::max);
        marks.iter_mut().for_each(|(at, _)| *at = axis.fraction(*at) * length);
        let small_marks = axis.small_marks(length).into_iter().map(|x| axis.fraction(x) * length);
        Self {
            marks,
            small_marks: small_marks.collect(),
            title: axis.measure.title.lines(length + 2.0 * HEADROOM),
            depth: if is_level && !is_turned { FONT_SIZE } else { widest },
            is_turned,
        }
    }

    fn breadth(&self) -> f64 {
        TO_LABELS + self.depth + TO_TITLE + LINE_HEIGHT * self.title.len() as f64
    }

    /// How far the labels of a level axis reach beyond its two ends.
    fn overhang(&self, length: f64) -> (f64, f64) {
        let half = |label: &Label| if self.is_turned { FONT_SIZE } else { label.width() } / 2.0;
        let reach = |(left, right): Point, (at, label): &Mark| {
            (left.max(half(label) - at), right.max(at + half(label) - length))
        };
        self.marks.iter().fold((0.0, 0.0), reach)
    }

    /// `place` turns a distance along the axis and one away from the plot into a point.
    fn elements(
        self,
        length: f64,
        side: Anchor,
        place: impl Fn(f64, f64) -> Point,
    ) -> Vec<Element> {
        let tick = |at, size| Element::Line(vec![place(at, 0.0), place(at, size)], FRAME);
        let mut elements: Vec<_> =
            self.small_marks.iter().map(|&at| tick(at, TICK / 2.0)).collect();
        for (at, label) in self.marks {
            let (away, anchor) = match side {
                Anchor::Middle if self.is_turned => (label.width() / 2.0, Anchor::Upright),
                Anchor::Middle => (FONT_SIZE / 2.0, side),
                _ => (0.0, side),
            };
            elements.push(tick(at, TICK));
            elements.push(Element::Text(place(at, TO_LABELS + away), anchor, label));
        }
        let (count, anchor) =
            (self.title.len(), if side == Anchor::Middle { side } else { Anchor::Upright });
        for (k, line) in self.title.into_iter().enumerate() {
            // On the left, the first line is the farthest from the plot.
            let k = if side == Anchor::End { count - 1 - k } else { k };
            let away = TO_LABELS + self.depth + TO_TITLE + LINE_HEIGHT * (k as f64 + 0.5);
            elements.push(Element::Text(place(length / 2.0, away), anchor, line));
        }
        elements
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis, title: Vec<Label>, remarks: Vec<Label>) -> Self {
        let annotations = Annotations { title, legend: Vec::new(), remarks };
        Self { x, y, annotations, aspect: USUAL_ASPECT, has_guides: true, ..Self::default() }
    }

    /// Adds an entry to the legend.
    pub fn explain(&mut self, key: Key, label: Label) {
        self.annotations.legend.push((key, label));
    }

    pub fn finish(mut self, options: &FigureOptions) -> Result<Figure> {
        self.annotations.title = options.title_or(std::mem::take(&mut self.annotations.title));
        for (axis, given) in [(&mut self.x, &options.x_label), (&mut self.y, &options.y_label)] {
            if let Some(text) = given {
                axis.measure.title = options.given(text);
            }
        }
        let level = |&y: &f64| vec![(self.x.from, y), (self.x.to, y)];
        let lines = options.lines.iter().map(|y| Layer::Series(Key::Line(REFERENCE), level(y)));
        self.layers.extend(lines);
        let width = options.width().unwrap_or(USUAL_WIDTH);

        // The margins depend on the labels, and those on the room that the margins leave. Margins
        // only ever grow, so this settles.
        let mut margins = [0.0; 3];
        let (size, (x, y, shades)) = loop {
            let [left, right, bottom] = margins;
            let across = width - left - right;
            let free = |height| height - self.annotations.height(width) - bottom - HEADROOM;
            let size = (across, options.height().map_or(across * self.aspect, free));
            if size.0.min(size.1) < SHORTEST_SIDE {
                let is_low = across >= SHORTEST_SIDE && options.height.is_some();
                let side = if is_low { "height" } else { "width" };
                let fault = "the lettering leaves no room for the plot";
                return Err(options.too_small(fault, side, "shorten the labels"));
            }
            let (x, y) = (Ticks::new(&self.x, across, true), Ticks::new(&self.y, size.1, false));
            let shades = self.shades.as_ref().map(|(scale, _)| Ticks::new(scale, size.1, false));
            let overhang = x.overhang(across);
            let bar = shades.as_ref().map_or(0.0, |shades| 2.0 * SHADE_BAR + shades.breadth());
            let needed =
                [EDGE + y.breadth().max(overhang.0), EDGE + bar.max(overhang.1), x.breadth()];
            if needed.iter().zip(margins).all(|(needed, margin)| *needed <= margin) {
                break (size, (x, y, shades));
            }
            margins = [0, 1, 2].map(|k| needed[k].ceil().max(margins[k]));
        };

        let guide =
            |(at, _): &Mark| Element::Line(vec![(0.0, *at), (size.0, *at)], Pen::solid(PALE, 0.5));
        let mut elements: Vec<_> = y.marks.iter().filter(|_| self.has_guides).map(guide).collect();
        elements.extend(self.layers.iter().flat_map(|layer| self.draw(layer, size)));
        elements.push(Element::frame([(0.0, 0.0), size]));
        elements.extend(x.elements(size.0, Anchor::Middle, |along, away| (along, -away)));
        elements.extend(y.elements(size.1, Anchor::End, |along, away| (-away, along)));
        if let Some((marked, (_, shades))) = shades.zip(self.shades.as_ref()) {
            let (left, right) = (size.0 + SHADE_BAR, size.0 + 2.0 * SHADE_BAR);
            let level = |k: usize| size.1 * k as f64 / shades.len() as f64;
            let band =
                |k| Element::Boxes(vec![[(left, level(k)), (right, level(k + 1))]], shades[k]);
            elements.extend((0..shades.len()).map(band));
            elements.push(Element::frame([(left, 0.0), (right, size.1)]));
            let place = |along, away| (right + away, along);
            elements.extend(marked.elements(size.1, Anchor::Start, place));
        }
        let [left, _, bottom] = margins;
        let elements =
            elements.into_iter().map(|element| element.shifted((left, bottom))).collect();
        let plot = Scene::new((width, bottom + size.1 + HEADROOM), elements);
        Ok(Figure::new(self.annotations.around(plot, left + size.0 / 2.0), options))
    }

    fn draw(&self, layer: &Layer, size: Point) -> Vec<Element> {
        let at = |&(x, y): &Point| (self.x.fraction(x) * size.0, self.y.fraction(y) * size.1);
        let within = |(x, y): Point| (x.clamp(0.0, size.0), y.clamp(0.0, size.1));
        let can_show = |&(x, y): &Point| self.x.can_show(x) && self.y.can_show(y);
        match layer {
            Layer::Boxes(boxes) => {
                let place = |corner| within(at(&corner));
                joined(boxes.iter().map(|(corners, colour)| (corners.map(place), *colour)))
            }
            Layer::Series(Key::Fill(colour), points) => {
                vec![Element::Area(points.iter().map(at).map(within).collect(), *colour)]
            }
            Layer::Series(key, points) => {
                let mut elements = Vec::new();
                if let Key::Line(pen) | Key::Marked(pen, _) = key {
                    let runs = points.split(|point| !can_show(point));
                    let lines = runs.flat_map(|run| clipped(run.iter().map(at).collect(), size.1));
                    elements.extend(lines.map(|line| Element::Line(line, *pen)));
                }
                let shown =
                    points.iter().filter(|point| can_show(point) && self.y.contains(point.1));
                elements.extend(shown.flat_map(|point| key.marker(at(point))));
                elements
            }
        }
    }
}

/// One element for each colour. Neighbours of one colour in a column are joined.
fn joined(boxes: impl Iterator<Item = ([Point; 2], Colour)>) -> Vec<Element> {
    let mut by_colour = BTreeMap::<_, Vec<[Point; 2]>>::new();
    for ([mut low, mut high], colour) in boxes.filter(|([low, high], _)| high.1 - low.1 > 0.01) {
        let missing = (THINNEST_BAR - (high.0 - low.0)).max(0.0);
        (low.0, high.0) = (low.0 - missing / 2.0, high.0 + missing / 2.0);
        let boxes = by_colour.entry(colour).or_default();
        match boxes.last_mut() {
            Some([start, end]) if start.0 == low.0 && (end.1 - low.1).abs() < 1e-6 => *end = high,
            _ => boxes.push([low, high]),
        }
    }
    by_colour.into_iter().map(|(colour, boxes)| Element::Boxes(boxes, colour)).collect()
}

/// The parts of a line that lie between the heights 0 and `top`.
fn clipped(mut points: Vec<Point>, top: f64) -> Vec<Vec<Point>> {
    points.dedup_by(|next, kept| (next.0 - kept.0).hypot(next.1 - kept.1) < CLOSEST_POINTS);
    let (low, high) = (-0.01, top + 0.01);
    let mut lines = Vec::<Vec<Point>>::new();
    for pair in points.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        if from.1.max(to.1) < low || from.1.min(to.1) > high {
            continue;
        }
        let cut = |end: Point| match end.1.clamp(low, high) {
            y if y == end.1 => end,
            y => (from.0 + (to.0 - from.0) * (y - from.1) / (to.1 - from.1), y),
        };
        match lines.last_mut() {
            Some(line) if line.last() == Some(&cut(from)) => line.push(cut(to)),
            _ => lines.push(vec![cut(from), cut(to)]),
        }
    }
    lines
}

/// Says how many values an axis leaves out, so that nobody takes them for absent.
pub(super) fn omissions(axis: &Axis, values: impl Iterator<Item = f64>) -> Vec<Label> {
    let (mut unplaced, mut outside) = (0, 0);
    for value in values.filter(|value| value.is_finite()) {
        unplaced += u64::from(!axis.can_show(value));
        outside += u64::from(axis.can_show(value) && !axis.contains(value));
    }
    let remarks = [(unplaced, "not above 0, and left out"), (outside, "out of range, and clipped")];
    let remark = |(count, fate): (u64, &str)| match count {
        0 => None,
        1 => Some(Label::plain(format!("1 value is {fate}"))),
        _ => Some(Label::plain(format!("{count} values are {fate}"))),
    };
    remarks.into_iter().filter_map(remark).collect()
}
