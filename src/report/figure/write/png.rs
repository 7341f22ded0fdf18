//! A scene as PNG, lettered with the embedded fonts.

use skrifa::MetadataProvider;
use skrifa::instance::Size;
use skrifa::outline::pen::PathElement;
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::font::{self, EM, Font, Glyph, Run};
use crate::error::{Error, Result};
use crate::report::figure::Figure;
use crate::report::figure::scene::{Colour, Element, Point, SEAM};

const PIXELS_AN_INCH: f64 = 384.0;
const PIXELS_A_POINT: f64 = PIXELS_AN_INCH / 72.0;
/// At four bytes each, 260 MB. It is a square of 53 cm.
const MOST_PIXELS: u64 = 1 << 26;

pub fn write(figure: &Figure) -> Result<Vec<u8>> {
    let [width, height] = <[_; 2]>::from(figure.size()).map(|side| (side * PIXELS_A_POINT) as u32);
    let is_bearable = u64::from(width) * u64::from(height) <= MOST_PIXELS;
    let Some(mut pixels) = is_bearable.then(|| Pixmap::new(width, height)).flatten() else {
        let message = "a PNG covers up to 50 x 50 cm; lower `width`, or write PDF or SVG";
        return Err(Error::too_large(message));
    };
    pixels.fill(tiny_skia::Color::WHITE);
    let scale = (figure.options.zoom() * PIXELS_A_POINT) as f32;
    let page = Transform::from_row(scale, 0.0, 0.0, -scale, 0.0, height as f32);
    figure.elements.iter().try_for_each(|element| draw(&mut pixels, page, element))?;
    encode(&pixels).map_err(|why| Error::invalid(format!("the PNG could not be written: {why}")))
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

fn draw(pixels: &mut Pixmap, page: Transform, element: &Element) -> Result<()> {
    let mut fill = |path: PathBuilder, colour, place| {
        if let Some(path) = path.finish() {
            pixels.fill_path(&path, &paint(colour), FillRule::Winding, place, None);
        }
    };
    match element {
        Element::Boxes(boxes, colour) => {
            let mut path = PathBuilder::new();
            for [low, high] in boxes {
                let (left, right) = (low.0 - SEAM / 2.0, high.0 + SEAM / 2.0);
                let (bottom, top) = (low.1 - SEAM / 2.0, high.1 + SEAM / 2.0);
                path = through(path, &[(left, bottom), (right, bottom), (right, top), (left, top)]);
            }
            fill(path, *colour, page);
        }
        Element::Area(points, colour) => fill(through(PathBuilder::new(), points), *colour, page),
        Element::Line(points, pen) => {
            let dash = StrokeDash::new(pen.dashes.iter().map(|&x| x as f32).collect(), 0.0);
            let (width, line_join) = (pen.width as f32, LineJoin::Round);
            let stroke = Stroke { width, line_join, dash, ..Stroke::default() };
            if let Some(path) = through(PathBuilder::new(), points).finish() {
                pixels.stroke_path(&path, &paint(pen.colour), &stroke, page, None);
            }
        }
        Element::Text(point, anchor, label) => {
            let (runs, matrix) = font::set(label, *point, *anchor)?;
            let [a, b, c, d, x, y] = matrix.map(|entry| entry as f32);
            let mut baseline = page.pre_concat(Transform::from_row(a, b, c, d, x, y));
            for Run { font, size, rise, glyphs } in runs {
                let scale = size as f32 / EM;
                for glyph in glyphs {
                    let place = baseline.pre_translate(0.0, rise as f32).pre_scale(scale, scale);
                    fill(outline(font, &glyph), Colour(0), place);
                    baseline = baseline.pre_translate(glyph.advance * scale, 0.0);
                }
            }
        }
    }
    Ok(())
}

fn paint(colour: Colour) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (colour.channels(), Paint::default());
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

fn through(mut path: PathBuilder, points: &[Point]) -> PathBuilder {
    for (k, &(x, y)) in points.iter().enumerate() {
        let to = if k == 0 { PathBuilder::move_to } else { PathBuilder::line_to };
        to(&mut path, x as f32, y as f32);
    }
    path
}

fn outline(font: Font, glyph: &Glyph) -> PathBuilder {
    let (mut path, mut parts) = (PathBuilder::new(), Vec::new());
    let outline = font.face().outline_glyphs().get(glyph.id).expect("the font has the glyph");
    outline.draw(Size::new(EM), &mut parts).expect("the embedded font is valid");
    for part in parts {
        match part {
            PathElement::MoveTo { x, y } => path.move_to(x, y),
            PathElement::LineTo { x, y } => path.line_to(x, y),
            PathElement::QuadTo { cx0, cy0, x, y } => path.quad_to(cx0, cy0, x, y),
            PathElement::CurveTo { .. } => unreachable!("TrueType has only quadratic curves"),
            PathElement::Close => path.close(),
        }
    }
    path
}
