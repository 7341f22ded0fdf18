//! What every figure has: a title, a framed plot with labelled axes, and a legend below.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::scene::{Anchor, Colour, FONT_SIZE, INK, Label, PALE, Pen, Point, Scene, Shape, WHITE};
use crate::game::{Coins, Game, Goal};

/// The plot's size in points. With its margins it fits the text width of an article.
pub const WIDE: Point = (280.0, 180.0);
pub const SQUARE: Point = (240.0, 240.0);

const LINE_HEIGHT: f64 = 1.5 * FONT_SIZE;
const TICK: f64 = 3.0;
const GAP: f64 = 6.0;
const KEY_WIDTH: f64 = 18.0;
const FRAME: Pen = Pen::solid(INK, 0.5);
/// A curve of more points than this gets no markers.
const MOST_MARKED: usize = 60;

/// How a series looks.
#[derive(Clone, Copy)]
pub enum Key {
    Fill(Colour),
    Line(Pen),
    /// A line with a marker that has this many corners.
    Marked(Pen, u32),
}

impl Key {
    /// Series differ in dash and marker as well as colour, if they are sparse enough for markers.
    pub fn of_curve(index: usize, colour: Colour, points: usize) -> Self {
        let pen = Pen { colour, width: 1.1, dashed: index % 2 == 1 };
        if points > MOST_MARKED {
            Self::Line(pen)
        } else {
            Self::Marked(pen, [16, 4, 3, 5][index % 4])
        }
    }

    fn shapes(self, mut points: Vec<Point>, marked: &[Point]) -> Vec<Shape> {
        let marker = |(x, y): Point, corners: u32, colour| {
            let radius = if corners > 5 { 1.9 } else { 2.6 };
            let angles =
                (0..corners).map(|k| std::f64::consts::TAU * f64::from(k) / f64::from(corners));
            Shape::Area(
                angles.map(|at| (x + radius * at.sin(), y + radius * at.cos())).collect(),
                colour,
            )
        };
        // Points that print as one are drawn once, which keeps long curves within TeX's memory.
        points.dedup_by(|next, kept| (next.0 - kept.0).hypot(next.1 - kept.1) < 0.2);
        match self {
            Self::Fill(colour) => vec![Shape::Area(points, colour)],
            Self::Line(pen) => vec![Shape::Line(points, pen)],
            Self::Marked(pen, corners) => {
                let markers = marked.iter().map(|&point| marker(point, corners, pen.colour));
                [Shape::Line(points, pen)].into_iter().chain(markers).collect()
            }
        }
    }
}

/// Shapes are placed with the plot's lower left corner at (0, 0), and shifted at the end.
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    size: Point,
    shapes: Vec<Shape>,
    legend: Vec<(Key, Label)>,
    right_margin: f64,
}

impl Chart {
    pub fn new(size: Point, x: Axis, y: Axis) -> Self {
        let right_margin = GAP + x.widest_mark() / 2.0;
        Self { x, y, size, shapes: Vec::new(), legend: Vec::new(), right_margin }
    }

    pub fn with_guides(mut self) -> Self {
        for (value, _) in &self.y.marks {
            let y = self.y.share(*value) * self.size.1;
            self.shapes.push(Shape::Line(vec![(0.0, y), (self.size.0, y)], Pen::solid(PALE, 0.5)));
        }
        self
    }

    fn at(&self, (x, y): Point) -> Point {
        (self.x.share(x) * self.size.0, self.y.share(y) * self.size.1)
    }

    pub fn draw(&mut self, key: Key, values: impl IntoIterator<Item = Point>) {
        let points: Vec<_> = values.into_iter().map(|value| self.at(value)).collect();
        self.shapes.extend(key.shapes(points.clone(), &points));
    }

    /// Fills rectangles given in the axes' units. Neighbours of one colour in a column are joined.
    pub fn fill(&mut self, boxes: impl IntoIterator<Item = ([Point; 2], Colour)>) {
        let mut by_colour = BTreeMap::<_, Vec<[Point; 2]>>::new();
        for (corners, colour) in boxes {
            let ([low, high], boxes) =
                (corners.map(|corner| self.at(corner)), by_colour.entry(colour).or_default());
            match boxes.last_mut() {
                Some([start, end]) if start.0 == low.0 && (end.1 - low.1).abs() < 1e-6 => {
                    *end = high
                }
                _ => boxes.push([low, high]),
            }
        }
        self.shapes
            .extend(by_colour.into_iter().map(|(colour, boxes)| Shape::Boxes(boxes, colour)));
    }

    pub fn explain(&mut self, key: Key, label: Label) {
        self.legend.push((key, label));
    }

    /// Adds a bar to the right of the plot that explains `shades`, which span `scale` evenly.
    pub fn explain_shades(&mut self, scale: &Axis, shades: &[Colour]) {
        let (left, right, height) = (self.size.0 + 10.0, self.size.0 + 20.0, self.size.1);
        for (k, &shade) in shades.iter().enumerate() {
            let bottom = height * k as f64 / shades.len() as f64;
            self.shapes.push(Shape::Boxes(vec![[(left, bottom), (right, height)]], shade));
        }
        self.shapes.push(outline((left, 0.0), (right, height)));
        let extent = self.mark_upright(scale, right, 1.0);
        self.right_margin = right + extent - self.size.0;
    }

    /// Marks an axis that runs up at `x`, on the side that `side` points to. Returns its breadth.
    fn mark_upright(&mut self, axis: &Axis, x: f64, side: f64) -> f64 {
        for (value, label) in &axis.marks {
            let y = axis.share(*value) * self.size.1;
            self.shapes.push(Shape::Line(vec![(x, y), (x + side * TICK, y)], FRAME));
            let anchor = if side > 0.0 { Anchor::Start } else { Anchor::End };
            self.shapes.push(Shape::Text((x + side * (TICK + 2.0), y), anchor, label.clone()));
        }
        let breadth = TICK + 2.0 + axis.widest_mark() + LINE_HEIGHT + GAP;
        let at = (x + side * (breadth - GAP - FONT_SIZE / 4.0), self.size.1 / 2.0);
        self.shapes.push(Shape::Text(at, Anchor::Upright, axis.title.clone()));
        breadth + GAP / 2.0
    }

    pub fn finish(mut self, title: Vec<Label>) -> Scene {
        let (width, height) = self.size;
        self.shapes.push(outline((0.0, 0.0), self.size));
        let left = self.mark_upright(&self.y.clone(), 0.0, -1.0);
        let spacing =
            (self.x.marks.len() as f64 * (self.x.widest_mark() + GAP) / width).ceil() as usize;
        for (k, (value, label)) in self.x.marks.iter().enumerate() {
            let x = self.x.share(*value) * width;
            self.shapes.push(Shape::Line(vec![(x, 0.0), (x, -TICK)], FRAME));
            let text = Shape::Text((x, -TICK - 0.85 * FONT_SIZE), Anchor::Middle, label.clone());
            self.shapes.extend((k % spacing == 0).then_some(text));
        }
        let mut bottom = -TICK - 0.85 * FONT_SIZE - LINE_HEIGHT;
        self.shapes.push(Shape::Text((width / 2.0, bottom), Anchor::Middle, self.x.title.clone()));

        let mut widest = width;
        for (entries, row_width) in
            rows(std::mem::take(&mut self.legend), width.max(SQUARE.0) + left / 2.0)
        {
            let mut x = (width - row_width) / 2.0;
            (bottom, widest) = (bottom - LINE_HEIGHT - 2.0, widest.max(row_width));
            for (key, label) in entries {
                let (end, middle) = (x + KEY_WIDTH, (x + KEY_WIDTH / 2.0, bottom));
                self.shapes.extend(match key {
                    Key::Fill(colour) => {
                        let (low, high) = ((end - 9.0, bottom - 4.5), (end, bottom + 4.5));
                        vec![Shape::Boxes(vec![[low, high]], colour), outline(low, high)]
                    }
                    _ => key.shapes(vec![(x, bottom), (end, bottom)], &[middle]),
                });
                x += entry_width(&label);
                self.shapes.push(Shape::Text((end + 4.0, bottom), Anchor::Start, label));
            }
        }
        let mut top = height - 2.0;
        for line in title.into_iter().rev() {
            (top, widest) = (top + LINE_HEIGHT, widest.max(line.width()));
            self.shapes.push(Shape::Text((width / 2.0, top), Anchor::Middle, line));
        }
        let overhang = (widest - width) / 2.0 + GAP;
        let low = (-left.max(overhang), bottom - LINE_HEIGHT * 0.75);
        shifted(
            self.shapes,
            low,
            (width + self.right_margin.max(overhang), top + LINE_HEIGHT * 0.75),
        )
    }
}

fn outline((left, bottom): Point, (right, top): Point) -> Shape {
    let corners = [(left, bottom), (right, bottom), (right, top), (left, top)];
    Shape::Line(corners.into_iter().cycle().take(6).collect(), FRAME)
}

fn entry_width(label: &Label) -> f64 {
    KEY_WIDTH + 4.0 + label.width() + GAP
}

/// The legend's entries in rows no wider than `width`, each with its width.
fn rows(entries: Vec<(Key, Label)>, width: f64) -> Vec<(Vec<(Key, Label)>, f64)> {
    let total: f64 = entries.iter().map(|(_, label)| entry_width(label)).sum();
    let per_row = entries.len().div_ceil((total / width).ceil().max(1.0) as usize).max(1);
    let measured = |row: &[(Key, Label)]| {
        (row.to_vec(), row.iter().map(|(_, label)| entry_width(label)).sum())
    };
    entries.chunks(per_row).map(measured).collect()
}

fn shifted(mut shapes: Vec<Shape>, low: Point, high: Point) -> Scene {
    for shape in &mut shapes {
        let points = match shape {
            Shape::Boxes(boxes, _) => boxes.as_flattened_mut(),
            Shape::Area(points, _) | Shape::Line(points, _) => points,
            Shape::Text(point, ..) => std::slice::from_mut(point),
        };
        points.iter_mut().for_each(|point| *point = (point.0 - low.0, point.1 - low.1));
    }
    let size = ((high.0 - low.0).ceil(), (high.1 - low.1).ceil());
    shapes.insert(0, Shape::Boxes(vec![[(0.0, 0.0), size]], WHITE));
    Scene { size, shapes }
}

/// The lines of a title: these settings, and the rules unless they are the paper's.
pub fn title(settings: &[String], game: &Game) -> Vec<Label> {
    let coins = if game.coins() == Coins::Shared { "one coin" } else { "a coin each" };
    let goal = if game.goal() == Goal::Multiple { "a multiple of" } else { "reaching" };
    let rules =
        (!game.has_paper_rules()).then(|| Label::plain(format!("{coins}; {goal} the target wins")));
    [Label::marked(&settings.join(", "))].into_iter().chain(rules).collect()
}

pub fn title_of(game: &Game) -> Vec<Label> {
    let [a, b, m, n] = game.numbers();
    title(&[format!("$a$ = {a}, $b$ = {b}, $m$ = {m}, $n$ = {n}, $p$ = {}", game.p())], game)
}
