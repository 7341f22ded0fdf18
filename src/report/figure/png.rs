//! A scene as PNG, lettered with the embedded fonts.

use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::font::{self, EM, Run};
use super::scene::{Colour, Pen, Point, SEAM, Scene, Shape};
use super::truetype::Knot;
use crate::error::{Error, Result};

const PIXELS_AN_INCH: f64 = 384.0;
const PIXELS_A_POINT: f64 = PIXELS_AN_INCH / 72.0;
/// At four bytes each, 260 MB. It is a square of 53 cm.
const MOST_PIXELS: u64 = 1 << 26;

pub(super) fn write(scene: &Scene) -> Result<Vec<u8>> {
    let [width, height] = [scene.size.0, scene.size.1].map(|side| (side * PIXELS_A_POINT) as u32);
    let is_bearable = u64::from(width) * u64::from(height) <= MOST_PIXELS;
    let pixels = is_bearable.then(|| Pixmap::new(width, height)).flatten().ok_or_else(|| {
        Error::too_large("a PNG covers up to 50 x 50 cm; lower `width`, or write PDF or SVG")
    })?;
    let scale = PIXELS_A_POINT as f32;
    let page = Transform::from_row(scale, 0.0, 0.0, -scale, 0.0, height as f32);
    let mut canvas = Canvas { pixels, page, scene };
    canvas.pixels.fill(tiny_skia::Color::WHITE);
    scene.shapes.iter().for_each(|shape| canvas.draw(shape));
    encode(&canvas.pixels)
        .map_err(|error| Error::invalid(format!("the PNG could not be written: {error}")))
}

fn encode(pixels: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let (mut bytes, a_metre) = (Vec::new(), (PIXELS_AN_INCH / 0.0254) as u32);
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgba);
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: a_metre, yppu: a_metre, unit }));
    encoder.write_header()?.write_image_data(pixels.data())?;
    Ok(bytes)
}

struct Canvas<'a> {
    pixels: Pixmap,
    /// From the scene's points to pixels.
    page: Transform,
    scene: &'a Scene,
}

impl Canvas<'_> {
    fn draw(&mut self, shape: &Shape) {
        match shape {
            Shape::Boxes(boxes, colour) => {
                let mut path = Trace::default();
                for [low, high] in boxes {
                    let (left, right) = (low.0 - SEAM / 2.0, high.0 + SEAM / 2.0);
                    let (bottom, top) = (low.1 - SEAM / 2.0, high.1 + SEAM / 2.0);
                    path =
                        path.through(&[(left, bottom), (right, bottom), (right, top), (left, top)]);
                }
                self.fill(path, *colour, self.page);
            }
            Shape::Area(points, colour) => {
                self.fill(Trace::default().through(points), *colour, self.page);
            }
            Shape::Line(points, pen) => self.stroke(Trace::default().through(points), pen),
            Shape::Text(point, anchor, label) => {
                let (runs, matrix) = font::set(label, *point, *anchor, self.scene.font_size());
                let [a, b, c, d, x, y] = matrix.map(|entry| entry as f32);
                self.letter(&runs, self.page.pre_concat(Transform::from_row(a, b, c, d, x, y)));
            }
        }
    }

    fn letter(&mut self, runs: &[Run], baseline: Transform) {
        let mut x = 0.0;
        for run in runs {
            let (scale, unit) = (run.size as f32 / EM, run.font.unit());
            for glyph in &run.glyphs {
                let contours = run.font.face().contours(glyph.id);
                let path = contours.iter().fold(Trace::default(), |path, knots| path.round(knots));
                let place = baseline.pre_translate(x, run.rise as f32);
                self.fill(path, Colour(0), place.pre_scale(scale * unit, scale * unit));
                x += glyph.advance * scale;
            }
        }
    }

    fn fill(&mut self, path: Trace, colour: Colour, place: Transform) {
        if let Some(path) = path.0.finish() {
            self.pixels.fill_path(&path, &paint(colour), FillRule::Winding, place, None);
        }
    }

    fn stroke(&mut self, path: Trace, pen: &Pen) {
        let stroke = Stroke {
            width: pen.width as f32,
            line_join: LineJoin::Round,
            dash: StrokeDash::new(self.scene.dashes(pen).map(|x| x as f32).collect(), 0.0),
            ..Stroke::default()
        };
        if let Some(path) = path.0.finish() {
            self.pixels.stroke_path(&path, &paint(pen.colour), &stroke, self.page, None);
        }
    }
}

fn paint(colour: Colour) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (colour.channels(), Paint::default());
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

#[derive(Default)]
struct Trace(PathBuilder);

impl Trace {
    fn through(mut self, points: &[Point]) -> Self {
        for (k, &(x, y)) in points.iter().enumerate() {
            let to = if k == 0 { PathBuilder::move_to } else { PathBuilder::line_to };
            to(&mut self.0, x as f32, y as f32);
        }
        self
    }

    /// A closed curve. Each knot off it bends one parabola, which ends at the next knot if that is
    /// on the curve, and otherwise halfway there.
    fn round(mut self, knots: &[Knot]) -> Self {
        let end = |k: usize| match (knots[k], knots[(k + 1) % knots.len()]) {
            ((on, true), _) | (_, (on, true)) => on,
            (((x, y), _), ((next_x, next_y), _)) => ((x + next_x) / 2.0, (y + next_y) / 2.0),
        };
        let start = end(knots.len() - 1);
        self.0.move_to(start.0, start.1);
        for (k, &((x, y), is_on)) in knots.iter().enumerate() {
            if is_on { self.0.line_to(x, y) } else { self.0.quad_to(x, y, end(k).0, end(k).1) }
        }
        self.0.close();
        self
    }
}
