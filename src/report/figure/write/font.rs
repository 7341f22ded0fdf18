//! The embedded fonts, and labels as glyphs of them. PDF and PNG share this, so they look alike.

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::error::{Error, Result};
use crate::report::figure::Label;
use crate::report::figure::label::{BASELINE, EXPONENT_RISE, EXPONENT_SIZE, FONT_SIZE, Style};
use crate::report::figure::scene::{Anchor, Point};

/// Glyphs are measured in thousandths of an em, as PDF has it.
pub const EM: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Font {
    Upright,
    Oblique,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub character: char,
    pub id: GlyphId,
    pub advance: f32,
}

/// Glyphs of one font. Their size, and their rise above the baseline, are in points.
pub struct Run {
    pub font: Font,
    pub size: f64,
    pub rise: f64,
    pub glyphs: Vec<Glyph>,
}

impl Font {
    pub fn name(self) -> &'static str {
        ["DejaVuSans", "DejaVuSans-Oblique"][self as usize]
    }

    pub fn face(self) -> FontRef<'static> {
        let data = [dejavu::sans::regular(), dejavu::sans::oblique()][self as usize];
        FontRef::new(data).expect("the embedded font is valid")
    }

    /// Glyphs are set from left to right as they come, so the scripts that run the other way are
    /// refused even where the font has them.
    fn glyph(self, character: char) -> Result<Glyph> {
        let (face, code) = (self.face(), u32::from(character));
        let is_right_to_left = matches!(code, 0x590..=0x8ff | 0xfb1d..=0xfdff | 0xfe70..=0xfefc | 0x200f | 0x202b | 0x202e);
        let id = face.charmap().map(character).filter(|_| !is_right_to_left).ok_or_else(|| {
            Error::invalid(format!(
                "PDF and PNG cannot set '{character}' (U+{code:04X}); write SVG, which takes the \
                 viewer's fonts, or TikZ, which takes your document's"
            ))
        })?;
        let advance = face.glyph_metrics(Size::new(EM), LocationRef::default()).advance_width(id);
        Ok(Glyph { character, id, advance: advance.unwrap_or_default() })
    }
}

/// A label's runs, and the affine matrix that takes the start of their baseline to its place.
pub fn set(label: &Label, (x, y): Point, anchor: Anchor) -> Result<(Vec<Run>, [f64; 6])> {
    let (mut runs, mut width) = (Vec::new(), 0.0);
    for (style, text) in label.runs() {
        let font = if style == Style::Variable { Font::Oblique } else { Font::Upright };
        let is_raised = style == Style::Exponent;
        let (size, rise) =
            if is_raised { (EXPONENT_SIZE, EXPONENT_RISE) } else { (FONT_SIZE, 0.0) };
        let text = text.replace('\u{a0}', " ");
        let glyphs: Vec<_> = text.chars().map(|c| font.glyph(c)).collect::<Result<_>>()?;
        width += size * f64::from(glyphs.iter().map(|glyph| glyph.advance).sum::<f32>() / EM);
        runs.push(Run { font, size, rise, glyphs });
    }
    let matrix = match anchor {
        Anchor::Start => [1.0, 0.0, 0.0, 1.0, x, y - BASELINE],
        Anchor::Middle => [1.0, 0.0, 0.0, 1.0, x - width / 2.0, y - BASELINE],
        Anchor::End => [1.0, 0.0, 0.0, 1.0, x - width, y - BASELINE],
        Anchor::Upright => [0.0, 1.0, -1.0, 0.0, x + BASELINE, y - width / 2.0],
    };
    Ok((runs, matrix))
}
