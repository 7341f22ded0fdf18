//! A figure's options: its size, scales and words, and a parser for each kind of value.

use super::label::{FONT_SIZE, Label, Style};
use crate::error::{Error, Result};

/// Points in each unit of length.
const UNITS: [(&str, f64); 4] =
    [("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54), ("in", 72.0), ("pt", 1.0)];
/// From 2 cm, which holds little more than the lettering, to 1 m, which is a PNG of 900 MB.
const LENGTHS: std::ops::RangeInclusive<f64> = 56.0..=2835.0;
/// From the smallest print to the heading of a poster, in points.
const FONT_SIZES: std::ops::RangeInclusive<f64> = 4.0..=72.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct FigureOptions {
    /// These three are in points.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub font_size: Option<f64>,
    /// Whether the width was given in `pt`, which TeX takes as 1/72.27 inch and not 1/72.
    pub is_in_tex_points: bool,
    pub title: Option<String>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    pub log_x: bool,
    pub log_y: bool,
    pub log_colour: bool,
    /// The values shown: up the side of curves and bars, or by the colours of a heat map.
    pub range: Option<(f64, f64)>,
    /// The values at which reference lines are drawn.
    pub lines: Vec<f64>,
    pub raw: bool,
    pub standalone: bool,
}

impl FigureOptions {
    pub fn set_width(&mut self, text: &str) -> Result<()> {
        self.width = Some(length("width", text)?);
        self.is_in_tex_points = text.trim().to_lowercase().ends_with("pt");
        Ok(())
    }

    /// How many times as large as it is laid out the figure will be.
    pub(super) fn zoom(&self) -> f64 {
        self.font_size.map_or(1.0, |size| size / FONT_SIZE)
    }

    /// The refusal of a figure that is too small on one side.
    pub(super) fn too_small(&self, fault: &str, side: &str, remedy: &str) -> Error {
        let smaller = if self.font_size.is_some() { ", lower `font-size`" } else { "" };
        Error::invalid(format!("{fault}; raise `{side}`{smaller}, or {remedy}"))
    }

    /// The user's own words.
    pub fn given(&self, text: &str) -> Label {
        Label::styled(if self.raw { Style::Raw } else { Style::Plain }, text)
    }

    /// Refuses the settings among `log=x`, `log=y`, `log=colour`, `range`, `line`, `x-label` and
    /// `y-label` that mean nothing in this figure.
    pub(super) fn refuse(&self, figure: &str, settings: &[&str]) -> Result<()> {
        let given = [
            ("log=x", self.log_x),
            ("log=y", self.log_y),
            ("log=colour", self.log_colour),
            ("range", self.range.is_some()),
            ("line", !self.lines.is_empty()),
            ("x-label", self.x_label.is_some()),
            ("y-label", self.y_label.is_some()),
        ];
        let idle = given.into_iter().find(|(name, is_given)| *is_given && settings.contains(name));
        let Some((name, _)) = idle else { return Ok(()) };
        Err(Error::invalid(format!("`{name}` does not apply to {figure}; leave it out")))
    }
}

fn in_points(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let (unit, points) = UNITS.iter().find(|(unit, _)| text.ends_with(unit))?;
    Some(points * text.strip_suffix(unit)?.trim().parse::<f64>().ok()?)
}

/// The value of `width` or `height`, as `name` says.
pub(crate) fn length(name: &str, text: &str) -> Result<f64> {
    let rule = "must be from 2cm to 100cm, with a unit, such as 8cm, 80mm, 3.5in or 240pt";
    let points = in_points(text).filter(|points| LENGTHS.contains(points));
    points.ok_or_else(|| Error::invalid(format!("`{name}` {rule}")))
}

/// Whether `log` names x, y and the colour.
pub(crate) fn log_scales(text: &str) -> Result<[bool; 3]> {
    let (text, scales) = (text.to_lowercase().replace("color", "colour"), ["x", "y", "colour"]);
    let named: Vec<_> = text.split(',').map(str::trim).collect();
    let are_known = named.iter().all(|name| scales.contains(name));
    let chosen = are_known.then(|| scales.map(|scale| named.contains(&scale)));
    chosen.ok_or_else(|| Error::invalid("`log` takes x, y, x,y or colour"))
}

pub(crate) fn font_size(text: &str) -> Result<f64> {
    let points = in_points(text).or(text.trim().parse().ok());
    let points = points.filter(|points| FONT_SIZES.contains(points));
    points.ok_or_else(|| Error::invalid("`font-size` must be from 4pt to 72pt, such as 20pt"))
}
