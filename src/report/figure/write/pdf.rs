//! A scene as a PDF of one page, with the glyphs that it uses embedded. Its text can be searched.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str, TextStr};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use subsetter::GlyphRemapper;

use super::font::{self, EM, Font, Glyph};
use crate::error::{Error, Result};
use crate::report::figure::Figure;
use crate::report::figure::scene::{Element, Pen, Point, SEAM, in_hundredths};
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

type Fonts = BTreeMap<Font, Subset>;

impl Subset {
    fn encode(&mut self, glyph: Glyph) -> [u8; 2] {
        let number = self.numbers.remap(glyph.id.to_u32() as u16);
        self.used.insert(number, glyph);
        number.to_be_bytes()
    }

    fn embed(&self, font: Font, pdf: &mut Pdf, id: Ref, next: &mut Ref) -> Result<()> {
        let [glyphs, descriptor, characters, file] = [(); 4].map(|()| next.bump());
        let subset = subsetter::subset(font.face().data().as_bytes(), 0, &self.numbers)
            .map_err(|why| Error::invalid(format!("the PDF's font could not be made: {why}")))?;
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
        let metrics = font.face().metrics(Size::new(EM), LocationRef::default());
        let bounds = metrics.bounds.unwrap_or_default();
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
            .italic_angle(metrics.italic_angle)
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.ascent)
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

pub fn write(figure: &Figure) -> Result<Vec<u8>> {
    let (mut fonts, mut content) = (Fonts::new(), Content::new());
    let ((width, height), zoom) = (figure.size(), figure.options.zoom() as f32);
    content.transform([zoom, 0.0, 0.0, zoom, 0.0, 0.0]).set_line_join(LineJoinStyle::RoundJoin);
    figure.elements.iter().try_for_each(|element| draw(&mut content, &mut fonts, element))?;

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    // pdflatex warns of any later version than its own.
    pdf.set_version(1, 4);
    let [catalog, pages, page, contents, about] = [(); 5].map(|()| next.bump());
    let fonts: Vec<_> = fonts.into_iter().map(|(font, used)| (font, used, next.bump())).collect();
    pdf.catalog(catalog).pages(pages);
    pdf.document_info(about).creator(TextStr(&origin(&figure.command)));
    pdf.pages(pages).kids([page]).count(1);
    pdf.page(page)
        .parent(pages)
        .media_box(Rect::new(0.0, 0.0, width as f32, height as f32))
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

fn draw(content: &mut Content, fonts: &mut Fonts, element: &Element) -> Result<()> {
    let mut trace = |points: &[Point], pen: &Pen| {
        let [red, green, blue] = pen.colour.channels().map(|channel| f32::from(channel) / 255.0);
        content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        content.set_line_width(short(pen.width));
        content.set_dash_pattern(pen.dashes.iter().copied().map(short), 0.0);
        for (k, &(x, y)) in points.iter().enumerate() {
            let to = if k == 0 { Content::move_to } else { Content::line_to };
            to(content, short(x), short(y));
        }
    };
    match element {
        Element::Boxes(boxes, colour) => {
            trace(&[], &Pen::solid(*colour, SEAM));
            for &[(x, y), (right, top)] in boxes {
                content.rect(short(x), short(y), short(right - x), short(top - y));
            }
            content.fill_nonzero_and_stroke();
        }
        Element::Area(points, colour) => {
            trace(points, &Pen::solid(*colour, SEAM));
            content.fill_nonzero();
        }
        Element::Line(points, pen) => {
            trace(points, pen);
            content.stroke();
        }
        Element::Text(point, anchor, label) => {
            let (runs, matrix) = font::set(label, *point, *anchor)?;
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
    Ok(())
}
