//! Figures from plain numbers. Each is described once, as a scene of elements, which SVG, PNG, PDF
//! and TikZ then write. Nothing here computes odds.

mod axis;
pub(crate) mod bars;
mod chart;
pub(crate) mod curves;
pub(crate) mod diagram;
pub(crate) mod grid;
pub(crate) mod heat;
mod label;
mod legend;
pub(crate) mod options;
mod page;
mod scene;
mod write;

use std::io::{self, Write};
use std::path::Path;

use strum::{Display, EnumMessage, EnumString, VariantArray};

pub(crate) use self::axis::Measure;
pub(crate) use self::label::Label;
pub(crate) use self::legend::Ending;
pub(crate) use self::options::FigureOptions;
pub(crate) use self::page::Page;
use self::scene::{Element, Point};
use self::write::{svg, tikz};
use super::markup::print::latex_text;
use super::whole_file::WholeFile;
use crate::error::{Error, Result};
use crate::format::Choice;
use crate::table::Note;

/// A format for figures. It is read from its name or from a file ending, in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Self::unknown)]
#[non_exhaustive]
pub enum Picture {
    /// Vectors for the web and for notebooks.
    Svg,
    /// Pixels, 384 to the inch. It needs the feature `pictures`.
    Png,
    /// Vectors with their fonts. It needs the feature `pictures`.
    Pdf,
    /// A picture for LaTeX, lettered in the document's own font.
    #[strum(to_string = "tikz", serialize = "tex", serialize = "latex")]
    Tikz,
}

impl Choice for Picture {}

/// A finished figure, which can be written in any [`Picture`] format.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Everything is laid out for one size of lettering, and the writers enlarge it to any other.
    laid_out: Point,
    elements: Vec<Element>,
    options: FigureOptions,
    /// What made it, for a comment in the file.
    pub command: String,
    pub(crate) notes: Vec<Note>,
}

impl Figure {
    /// The width and the height in points, of which 72 make an inch.
    pub fn size(&self) -> (f64, f64) {
        (self.options.zoom() * self.laid_out.0, self.options.zoom() * self.laid_out.1)
    }

    /// What the person who asked should also be told, such as a seed that was drawn.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The bytes of a file in this format. Those of SVG and TikZ are UTF-8. Words that the format
    /// cannot show as they were meant are refused.
    pub fn render(&self, picture: Picture) -> Result<Vec<u8>> {
        match picture {
            _ if self.options.raw && picture != Picture::Tikz => Err(Error::invalid(
                "`raw` words are typeset only in TikZ; write a .tex file, or leave it out",
            )),
            Picture::Svg => Ok(svg::write(self).into()),
            Picture::Tikz => Ok(tikz::write(self).into()),
            #[cfg(feature = "pictures")]
            Picture::Png => write::png::write(self),
            #[cfg(feature = "pictures")]
            Picture::Pdf => write::pdf::write(self),
            #[cfg(not(feature = "pictures"))]
            Picture::Png | Picture::Pdf => Err(Error::invalid(
                "this build has no PNG or PDF; use SVG or TikZ, or build with the feature \
                 'pictures'",
            )),
        }
    }

    /// What may not look as it should in this format: a character that LaTeX needs a package for.
    pub fn warning(&self, picture: Picture) -> Option<Note> {
        let tex = (picture == Picture::Tikz).then(|| tikz::write(self))?;
        latex_text::complaint(&tex).map(Note::new)
    }

    /// Writes a file in the format that its ending names: `.svg`, `.png`, `.pdf` or `.tex`. An old
    /// file stays until the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let unknown = || Error::invalid("a figure's file must end in .svg, .png, .pdf or .tex");
        let bytes = Picture::by_ending(path).ok_or_else(unknown).and_then(|to| self.render(to));
        let bytes = bytes.map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        let mut file = WholeFile::open(path)?;
        file.write_all(&bytes)?;
        file.finish()
    }
}
