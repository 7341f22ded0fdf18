//! A framed plot with labelled axes. The lettering keeps its size, and the plot takes what is left.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::axis::{Axis, Mark};
use super::label::{FONT_SIZE, LINE_HEIGHT, Label};
use super::legend::Key;
use super::page::{EDGE, USUAL_WIDTH};
use super::scene::{Anchor, Colour, Element, FRAME, PALE, Pen, Point};
use super::{Figure, Page};
use crate::error::Result;

/// The plot's height as a fraction of its width, unless it is a map.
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
const SHADES: usize = 64;
/// Turned names may stand this much closer than the labels of an upright axis.
const TURNED_DENSITY: f64 = 1.4;
/// A thinner bar would vanish in print.
const THINNEST_BAR: f64 = 0.3;
/// Points that are closer print as one. Dropping them keeps long curves within TeX's memory.
const CLOSEST_POINTS: f64 = 0.2;
/// Thinner and paler than any curve.
const REFERENCE: Pen = Pen { colour: Colour(0x666666), width: 0.6, dashes: &[3.0, 2.0] };

/// Points in the units of the axes. One that an axis cannot show leaves a gap.
pub(super) struct Series(pub Key, pub Vec<Point>);

pub(super) struct Chart {
    pub page: Page,
    pub x: Axis,
    pub y: Axis,
    /// The corners of rectangles, which lie under the series.
    pub boxes: Vec<([Point; 2], Colour)>,
    pub series: Vec<Series>,
    /// A map chooses its height as a fraction of its width, and has no guide lines.
    pub aspect: Option<f64>,
    /// The scale of a heat map.
    pub shades: Option<Axis>,
}

/// The shade of a value that lies this far along a heat map's scale.
pub(super) fn shade(fraction: f64) -> Colour {
    let step = ((fraction * SHADES as f64) as usize).min(SHADES - 1);
    Colour::on_scale((step as f64 + 0.5) / SHADES as f64)
}

/// An axis as it is marked at one length.
struct Ticks {
    length: f64,
    marks: Vec<Mark>,
    small_marks: Vec<f64>,
    title: Vec<Label>,
    /// The room that the labels take across the axis, and perhaps beyond its ends.
    depth: f64,
    overhang: f64,
    is_turned: bool,
}

impl Ticks {
    fn new(axis: &Axis, length: f64, is_level: bool) -> Self {
        let mut marks = axis.marks(length, is_level);
        // Names that do not follow a scale are all worth showing, if need be turned.
        let turned = axis.marks(TURNED_DENSITY * length, false);
        let names = axis.measure.names.len();
        let is_turned = is_level && marks.len() < names && turned.len() == names;
        marks = if is_turned { turned } else { marks };
        let widest = marks.iter().map(|mark| mark.1.width()).fold(0.0, f64::max);
        let place = |value| axis.fraction(value) * length;
        marks.iter_mut().for_each(|(at, _)| *at = place(*at));
        let small_marks = axis.small_marks(length).into_iter().map(place).collect();
        let title = axis.measure.title.lines(length + 2.0 * HEADROOM);
        let runs_along = is_level && !is_turned;
        let (depth, along) = if runs_along { (FONT_SIZE, widest) } else { (widest, FONT_SIZE) };
        let margin = marks.iter().map(|(at, _)| at.min(length - at)).fold(length, f64::min);
        Self { length, marks, small_marks, title, depth, overhang: along / 2.0 - margin, is_turned }
    }

    fn breadth(&self) -> f64 {
        TO_LABELS + self.depth + TO_TITLE + LINE_HEIGHT * self.title.len() as f64
    }

    /// `place` turns a distance along the axis and one away from the plot into a point.
    fn elements(self, side: Anchor, place: impl Fn(f64, f64) -> Point) -> Vec<Element> {
        let tick = |at, size| Element::Line(vec![place(at, 0.0), place(at, size)], FRAME);
        let mut elements = Vec::from_iter(self.small_marks.iter().map(|&at| tick(at, TICK / 2.0)));
        for (at, label) in self.marks {
            let (away, anchor) = match side {
                Anchor::Middle if self.is_turned => (label.width() / 2.0, Anchor::Upright),
                Anchor::Middle => (FONT_SIZE / 2.0, side),
                _ => (0.0, side),
            };
            elements.push(tick(at, TICK));
            elements.push(Element::Text(place(at, TO_LABELS + away), anchor, label));
        }
        let count = self.title.len();
        let anchor = if side == Anchor::Middle { side } else { Anchor::Upright };
        for (k, line) in self.title.into_iter().enumerate() {
            // On the left, the first line is the farthest from the plot.
            let k = if side == Anchor::End { count - 1 - k } else { k };
            let away = TO_LABELS + self.depth + TO_TITLE + LINE_HEIGHT * (k as f64 + 0.5);
            elements.push(Element::Text(place(self.length / 2.0, away), anchor, line));
        }
        elements
    }
}

impl Chart {
    pub fn new(page: Page, x: Axis, y: Axis) -> Self {
        Self { page, x, y, boxes: Vec::new(), series: Vec::new(), aspect: None, shades: None }
    }

    /// Adds a colour to the legend, if any box has it.
    pub fn explain_boxes(&mut self, colour: Colour, label: impl Into<Label>) {
        if self.boxes.iter().any(|&(_, used)| used == colour) {
            self.page.explain(Key::Fill(colour), label);
        }
    }

    pub fn finish(mut self) -> Result<Figure> {
        let (options, (width, height)) = (&self.page.options, self.page.room(USUAL_WIDTH));
        for (axis, given) in [(&mut self.x, &options.x_label), (&mut self.y, &options.y_label)] {
            if let Some(text) = given {
                axis.measure.title = options.given(text);
            }
        }
        let level = |&y: &f64| Series(Key::Line(REFERENCE), vec![(self.x.from, y), (self.x.to, y)]);
        self.series.extend(options.lines.iter().map(level));

        // The margins depend on the labels, and those on the room that the margins leave. Margins
        // only ever grow, so this settles.
        let mut margins = [0.0; 3];
        let (x, y, shades) = loop {
            let [left, right, bottom] = margins;
            let across = width - left - right;
            let usual = across * self.aspect.unwrap_or(USUAL_ASPECT);
            let up = height.map_or(usual, |height| height - bottom - HEADROOM);
            if across.min(up) < SHORTEST_SIDE {
                let side =
                    if across >= SHORTEST_SIDE && height.is_some() { "height" } else { "width" };
                let fault = "the lettering leaves no room for the plot";
                return Err(options.too_small(fault, side, "shorten the labels"));
            }
            let (x, y) = (Ticks::new(&self.x, across, true), Ticks::new(&self.y, up, false));
            let shades = self.shades.as_ref().map(|scale| Ticks::new(scale, up, false));
            let bar = shades.as_ref().map_or(0.0, |shades| 2.0 * SHADE_BAR + shades.breadth());
            let [left, right] = [y.breadth(), bar].map(|side| EDGE + side.max(x.overhang));
            let needed = [left, right, x.breadth()];
            if needed.iter().zip(margins).all(|(needed, margin)| *needed <= margin) {
                break (x, y, shades);
            }
            margins = [0, 1, 2].map(|k| needed[k].ceil().max(margins[k]));
        };

        let (size, [left, _, bottom]) = ((x.length, y.length), margins);
        let guides = y.marks.iter().filter(|_| self.aspect.is_none());
        let guide =
            |&(y, _): &Mark| Element::Line(vec![(0.0, y), (size.0, y)], Pen::solid(PALE, 0.5));
        let mut elements: Vec<_> = guides.map(guide).collect();
        elements.extend(self.contents(size));
        elements.push(Element::frame([(0.0, 0.0), size]));
        elements.extend(x.elements(Anchor::Middle, |along, away| (along, -away)));
        elements.extend(y.elements(Anchor::End, |along, away| (-away, along)));
        if let Some(shades) = shades {
            let (left, right) = (size.0 + SHADE_BAR, size.0 + 2.0 * SHADE_BAR);
            let steps = (0..=SHADES).map(|k| k as f64 / SHADES as f64).tuple_windows();
            elements.extend(steps.map(|(low, high)| {
                Element::Boxes(vec![[(left, low * size.1), (right, high * size.1)]], shade(low))
            }));
            elements.push(Element::frame([(left, 0.0), (right, size.1)]));
            elements.extend(shades.elements(Anchor::Start, |along, away| (right + away, along)));
        }
        let plot = elements.into_iter().map(|element| element.shifted((left, bottom))).collect();
        Ok(self.page.around(plot, (width, bottom + size.1 + HEADROOM), left + size.0 / 2.0))
    }

    /// The boxes and the series, in a plot of this size.
    fn contents(&self, size: Point) -> Vec<Element> {
        let at = |&(x, y): &Point| (self.x.fraction(x) * size.0, self.y.fraction(y) * size.1);
        let within = |(x, y): Point| (x.clamp(0.0, size.0), y.clamp(0.0, size.1));
        let can_show = |&(x, y): &Point| self.x.can_show(x) && self.y.can_show(y);
        let mut elements = joined(&self.boxes, |corner| within(at(&corner)));
        for Series(key, points) in &self.series {
            if let Key::Fill(fill) = *key {
                elements.push(Element::Area(points.iter().map(at).map(within).collect(), fill));
            } else if let Key::Line(pen) | Key::Marked(pen, _) = *key {
                let runs = points.split(|point| !can_show(point));
                let lines = runs.flat_map(|run| clipped(run.iter().map(at).collect(), size.1));
                elements.extend(lines.map(|line| Element::Line(line, pen)));
            }
            let shown = points.iter().filter(|point| can_show(point) && self.y.contains(point.1));
            elements.extend(shown.flat_map(|point| key.marker(at(point))));
        }
        elements
    }
}

/// One element for each colour. Neighbours of one colour in a column are joined.
fn joined(boxes: &[([Point; 2], Colour)], place: impl Fn(Point) -> Point) -> Vec<Element> {
    let mut by_colour = BTreeMap::<_, Vec<[Point; 2]>>::new();
    let boxes = boxes.iter().map(|&(corners, colour)| (corners.map(&place), colour));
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
    for (from, to) in points.into_iter().tuple_windows() {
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
