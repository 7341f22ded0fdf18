//! A scene as a PDF of one page, with the glyphs that it uses embedded. Its text can be searched.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str, TextStr};
use subsetter::GlyphRemapper;

use super::font::{self, EM, Font, Glyph};
use super::scene::{Pen, Point, SEAM, Scene, Shape, in_hundredths};
use crate::error::{Error, Result};
use crate::report::markup::print::origin;

const COMPRESSION: u8 = 6;
const BY_GLYPH: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The glyphs of a font that are in use, by their new numbers.
#[derive(Default)]
struct Subset {
    numbers: GlyphRemapper,
    used: BTreeMap<u16, Glyph>,
}

impl Subset {
    fn encode(&mut self, glyph: Glyph) -> [u8; 2] {
        let number = self.numbers.remap(glyph.id);
        self.used.insert(number, glyph);
        number.to_be_bytes()
    }

    fn embed(&self, font: Font, pdf: &mut Pdf, id: Ref, next: &mut Ref) -> Result<()> {
        let [glyphs, descriptor, characters, file] = [(); 4].map(|()| next.bump());
        let subset = subsetter::subset(font.face().0, 0, &self.numbers).map_err(|error| {
            Error::invalid(format!("the PDF's font could not be made: {error}"))
        })?;
        // Different subsets need different names, or a paper with two figures may mix them up.
        let hash = rustc_hash::FxBuildHasher.hash_one(&subset);
        let tag: String =
            (0..6).map(|k| char::from(b'A' + (hash / 26u64.pow(k) % 26) as u8)).collect();
        let name = format!("{tag}+{}", font.name());
        let name = Name(name.as_bytes());

        pdf.type0_font(id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(characters);
        pdf.cid_font(glyphs)
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(BY_GLYPH)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(1, self.used.values().map(|glyph| glyph.advance));
        let [left, bottom, right, top] = font.face().bounds().map(|side| side * font.unit());
        let [ascent, descent] = font.face().ascent_and_descent().map(|side| side * font.unit());
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(font.face().italic_angle())
            .ascent(ascent)
            .descent(descent)
            .cap_height(ascent)
            .stem_v(0.08 * EM)
            .font_file2(file);
        let mut map = UnicodeCmap::new(Name(b"Custom"), BY_GLYPH);
        self.used.iter().for_each(|(&number, glyph)| map.pair(number, glyph.character));
        pdf.cmap(characters, &map.finish());
        pdf.stream(file, &compress_to_vec_zlib(&subset, COMPRESSION))
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), subset.len() as i32);
        Ok(())
    }
}

pub(super) fn write(scene: &Scene, command: &str) -> Result<Vec<u8>> {
    let mut fonts = BTreeMap::new();
    let mut content = Content::new();
    content.set_line_join(LineJoinStyle::RoundJoin);
    scene.shapes.iter().for_each(|shape| draw(&mut content, &mut fonts, scene, shape));

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    // pdflatex warns of any later version than its own.
    pdf.set_version(1, 4);
    let [catalog, pages, page, contents, about] = [(); 5].map(|()| next.bump());
    let fonts: Vec<_> = fonts.into_iter().map(|(font, used)| (font, used, next.bump())).collect();
    pdf.catalog(catalog).pages(pages);
    pdf.document_info(about).creator(TextStr(&origin(command)));
    pdf.pages(pages).kids([page]).count(1);
    pdf.page(page)
        .parent(pages)
        .media_box(Rect::new(0.0, 0.0, scene.size.0 as f32, scene.size.1 as f32))
        .contents(contents)
        .resources()
        .fonts()
        .pairs(fonts.iter().map(|(font, _, id)| (Name(font.name().as_bytes()), *id)));
    let content = compress_to_vec_zlib(&content.finish(), COMPRESSION);
    pdf.stream(contents, &content).filter(Filter::FlateDecode);
    fonts.iter().try_for_each(|(font, used, id)| used.embed(*font, &mut pdf, *id, &mut next))?;
    Ok(pdf.finish())
}

fn short(length: f64) -> f32 {
    in_hundredths(length) as f32
}

fn draw(content: &mut Content, fonts: &mut BTreeMap<Font, Subset>, scene: &Scene, shape: &Shape) {
    let paint = |content: &mut Content, pen: &Pen| {
        let [red, green, blue] = pen.colour.channels().map(|channel| f32::from(channel) / 255.0);
        content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        content
            .set_line_width(short(pen.width))
            .set_dash_pattern(scene.dashes(pen).map(short), 0.0);
    };
    let trace = |content: &mut Content, points: &[Point]| {
        for (k, &(x, y)) in points.iter().enumerate() {
            let to = if k == 0 { Content::move_to } else { Content::line_to };
            to(content, short(x), short(y));
        }
    };
    match shape {
        Shape::Boxes(boxes, colour) => {
            paint(content, &Pen::solid(*colour, SEAM));
            for [low, high] in boxes {
                content.rect(
                    short(low.0),
                    short(low.1),
                    short(high.0 - low.0),
                    short(high.1 - low.1),
                );
            }
            content.fill_nonzero_and_stroke();
        }
        Shape::Area(points, colour) => {
            paint(content, &Pen::solid(*colour, SEAM));
            trace(content, points);
            content.fill_nonzero();
        }
        Shape::Line(points, pen) => {
            paint(content, pen);
            trace(content, points);
            content.stroke();
        }
        Shape::Text(point, anchor, label) => {
            let (runs, matrix) = font::set(label, *point, *anchor, scene.font_size());
            content.set_fill_gray(0.0).begin_text().set_text_matrix(matrix.map(short));
            for run in runs {
                let subset = fonts.entry(run.font).or_default();
                let glyphs: Vec<_> = run.glyphs.iter().flat_map(|&g| subset.encode(g)).collect();
                content.set_font(Name(run.font.name().as_bytes()), short(run.size));
                content.set_rise(short(run.rise)).show(Str(&glyphs));
            }
            content.end_text();
        }
    }
}
