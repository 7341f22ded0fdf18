//! A heat map: one value over two others.

use std::collections::BTreeMap;

use super::axis::{Axis, Measure, extent};
use super::chart::{self, Chart};
use super::scene::Colour;
use super::{Figure, Label, Page};
use crate::error::Result;

/// A side with no more values than this names each of them.
const MOST_NAMED: usize = 12;
/// Tukey's rule: a value this many interquartile ranges outside the middle half is far out.
const FAR_OUT: f64 = 3.0;
/// Such values are clipped if the others would be left less than this fraction of the scale.
const FLATTENED: f64 = 0.2;
/// Darker and lighter than the whole scale, so that they read rightly in grey too.
const BELOW: Colour = Colour(0x000000);
const ABOVE: Colour = Colour(0xffdcec);

/// One side of the map: its values in rising order, each with its name.
pub(crate) struct Side {
    pub measure: Measure,
    pub steps: Vec<(f64, String)>,
}

impl Side {
    /// All cells are equally wide.
    fn axis(self) -> Axis {
        let (first, last) = (self.steps[0].0, self.steps[self.steps.len() - 1].0);
        let gap = (last - first) / (self.steps.len() - 1) as f64;
        let is_even =
            self.steps.windows(2).all(|pair| (pair[1].0 - pair[0].0 - gap).abs() < 1e-6 * gap);
        // Round numbers on a sparse or uneven axis would name games that were never solved.
        let names = self.steps.iter().filter(|_| !is_even || self.steps.len() <= MOST_NAMED);
        let names = names.map(|(_, name)| Label::signed(name)).collect();
        Axis::linear(Measure { names, ..self.measure }, (first - gap / 2.0, last + gap / 2.0))
    }
}

/// Each cell has its step on each side, and its value.
pub(crate) fn draw(
    page: Page,
    sides: [Side; 2],
    measure: Measure,
    cells: BTreeMap<[usize; 2], f64>,
) -> Result<Figure> {
    let options = &page.options;
    options.refuse("a heat map, whose cells are equal", &["log=x", "log=y"])?;
    options.refuse("a heat map", &["line"])?;
    let values = || cells.values().copied().filter(|value| value.is_finite());
    let log = options.log_colour.then_some("log=colour");
    let (low, high) =
        if log.is_some() { extent(values()) } else { without_outliers(values().collect()) };
    let usual = values().filter(|value| (low..=high).contains(value));
    let scale = Axis::over(measure, usual, log, options.range)?;

    let counts = sides.each_ref().map(|side| side.steps.len() as f64);
    let [x, y] = sides.map(Side::axis);
    let mut chart = Chart::new(page, x, y);
    let edge = |axis: &Axis, count, k: usize| axis.from + (axis.to - axis.from) * k as f64 / count;
    let corner = |across, up| (edge(&chart.x, counts[0], across), edge(&chart.y, counts[1], up));
    for (&[across, up], &value) in cells.iter().filter(|(_, value)| scale.can_show(**value)) {
        let beyond = if value < scale.from { BELOW } else { ABOVE };
        let colour =
            if scale.contains(value) { chart::shade(scale.fraction(value)) } else { beyond };
        chart.boxes.push(([corner(across, up), corner(across + 1, up + 1)], colour));
    }

    chart.page.count_omissions(&scale, values().filter(|&value| !scale.can_show(value)));
    let (least, most) = extent(values().filter(|&value| scale.can_show(value)));
    let below = Label::from("clipped: below ").then(scale.roughly(scale.from));
    let above = Label::from("clipped: above ").then(scale.roughly(scale.to));
    chart.explain_boxes(BELOW, below.then(", down to ").then(scale.roughly(least)));
    chart.explain_boxes(ABOVE, above.then(", up to ").then(scale.roughly(most)));
    (chart.aspect, chart.shades) = (Some((counts[1] / counts[0]).clamp(0.7, 1.0)), Some(scale));
    chart.finish()
}

/// The range of the values, without those so far out that they would flatten the rest.
fn without_outliers(mut values: Vec<f64>) -> (f64, f64) {
    values.sort_by(f64::total_cmp);
    let whole = extent(values.iter().copied());
    let rounding = 1e-9 * whole.0.abs().max(whole.1.abs());
    let inner = |values: &[f64]| {
        let quartile = |k: usize| values.get(values.len().saturating_sub(1) * k / 4).copied();
        let (first, third) = (quartile(1)?, quartile(3)?);
        let fence = first - FAR_OUT * (third - first)..=third + FAR_OUT * (third - first);
        let (low, high) = extent(values.iter().copied().filter(|value| fence.contains(value)));
        (high - low > 1e-9 * low.abs().max(high.abs())).then_some((low, high))
    };
    // Where most cells share one value, the others are judged among themselves.
    let mut distinct = values.clone();
    distinct.dedup_by(|next, kept| *next - *kept <= rounding);
    let inner = inner(&values).or_else(|| inner(&distinct));
    inner.filter(|(low, high)| high - low < FLATTENED * (whole.1 - whole.0)).unwrap_or(whole)
}
