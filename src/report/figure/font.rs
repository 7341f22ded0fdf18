//! The embedded fonts, and labels as glyphs of them. PDF and PNG share this, so they look alike.

use super::label::{EXPONENT_RISE, EXPONENT_SIZE, Label, Style};
use super::scene::{Anchor, BASELINE, Point, Scene, Shape};
use super::truetype::Face;

/// Glyphs are measured in thousandths of an em, as PDF has it.
pub(super) const EM: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Font {
    Upright,
    Oblique,
}

impl Font {
    pub fn name(self) -> &'static str {
        ["DejaVuSans", "DejaVuSans-Oblique"][self as usize]
    }

    pub fn face(self) -> Face {
        Face([dejavu::sans::regular(), dejavu::sans::oblique()][self as usize])
    }

    /// What one unit of the face is, in thousandths of an em.
    pub fn unit(self) -> f32 {
        EM / self.face().units_an_em()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Glyph {
    pub character: char,
    pub id: u16,
    pub advance: f32,
}

/// Glyphs of one font. Their size, and their rise above the baseline, are in points.
pub(super) struct Run {
    pub font: Font,
    pub size: f64,
    pub rise: f64,
    pub glyphs: Vec<Glyph>,
}

impl Run {
    fn new(style: Style, text: &str, font_size: f64) -> Self {
        let font = if style == Style::Variable { Font::Oblique } else { Font::Upright };
        let (size, rise) =
            if style == Style::Exponent { (EXPONENT_SIZE, EXPONENT_RISE) } else { (1.0, 0.0) };
        let face = font.face();
        let glyph = |character| {
            let character =
                face.glyph(character).map_or(char::REPLACEMENT_CHARACTER, |_| character);
            let id = face.glyph(character).unwrap_or_default();
            Glyph { character, id, advance: font.unit() * face.advance(id) }
        };
        let glyphs = text.replace('\u{a0}', " ").chars().map(glyph).collect();
        Self { font, size: size * font_size, rise: rise * font_size, glyphs }
    }

    fn width(&self) -> f64 {
        self.size * f64::from(self.glyphs.iter().map(|glyph| glyph.advance).sum::<f32>() / EM)
    }
}

/// A label's runs, and the affine matrix that takes the start of their baseline to its place.
pub(super) fn set(label: &Label, (x, y): Point, anchor: Anchor, size: f64) -> (Vec<Run>, [f64; 6]) {
    let parts = label.clone().tidied().0;
    let runs: Vec<_> = parts.iter().map(|(style, text)| Run::new(*style, text, size)).collect();
    let (width, drop) = (runs.iter().map(Run::width).sum::<f64>(), BASELINE * size);
    let matrix = match anchor {
        Anchor::Start => [1.0, 0.0, 0.0, 1.0, x, y - drop],
        Anchor::Middle => [1.0, 0.0, 0.0, 1.0, x - width / 2.0, y - drop],
        Anchor::End => [1.0, 0.0, 0.0, 1.0, x - width, y - drop],
        Anchor::Upright => [0.0, 1.0, -1.0, 0.0, x + drop, y - width / 2.0],
    };
    (runs, matrix)
}

/// A note for the user if the fonts lack some character of the scene.
pub(super) fn complaint(scene: &Scene) -> Option<String> {
    let labels = scene.shapes.iter().filter_map(|shape| match shape {
        Shape::Text(.., label) => Some(&label.0),
        _ => None,
    });
    let mut characters = labels.flatten().flat_map(|(_, text)| text.chars());
    let missing = characters.find(|&character| Font::Upright.face().glyph(character).is_none())?;
    Some(format!(
        "the font of PDF and PNG has no '{missing}' (U+{:04X}), and shows a mark in its place; SVG \
         takes the viewer's fonts, and TikZ your document's",
        u32::from(missing)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `tests/consumers` compares the outlines with those that Poppler draws.
    #[test]
    fn every_glyph_can_be_read_and_lies_within_the_fonts_bounds() {
        for face in [Font::Upright.face(), Font::Oblique.face()] {
            let [left, bottom, right, top] = face.bounds();
            let glyphs: Vec<_> = ('\0'..'\u{2e00}').filter_map(|c| face.glyph(c)).collect();
            assert!(glyphs.len() > 2000);
            for ((x, y), _) in glyphs.into_iter().flat_map(|glyph| face.contours(glyph).concat()) {
                assert!((left..=right).contains(&x) && (bottom..=top).contains(&y));
            }
        }
    }
}
