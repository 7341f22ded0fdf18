//! A heat map: one value over two others.

use super::axis::{Axis, Measure, extent};
use super::chart::{self, Chart, Layer};
use super::legend::Key;
use super::scene::Colour;
use super::{Figure, FigureOptions, Label};
use crate::error::Result;

const SHADES: usize = 64;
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

pub(crate) struct HeatMap {
    pub title: Vec<Label>,
    pub sides: [Side; 2],
    pub measure: Measure,
    /// Each cell's step on each side, and its value.
    pub cells: Vec<([usize; 2], f64)>,
    pub remarks: Vec<Label>,
}

impl Side {
    /// All cells are equally wide.
    fn axis(self) -> Axis {
        let (first, last) = (self.steps[0].0, self.steps[self.steps.len() - 1].0);
        let gap = (last - first) / (self.steps.len() - 1) as f64;
        let is_even =
            self.steps.windows(2).all(|pair| (pair[1].0 - pair[0].0 - gap).abs() < 1e-6 * gap);
        // Round numbers on a sparse or uneven axis would name games that were never solved.
        if is_even && self.steps.len() > MOST_NAMED {
            return Axis::linear(self.measure, (first - gap / 2.0, last + gap / 2.0));
        }
        let name = |(_, name): &(f64, String)| Label::plain(name.replace('-', "−"));
        Axis::listed(self.measure.title, self.steps.iter().map(name).collect())
    }
}

impl HeatMap {
    pub fn draw(mut self, options: &FigureOptions) -> Result<Figure> {
        options.refuse("a heat map, whose cells are equal", &["log=x", "log=y"])?;
        options.refuse("a heat map", &["line"])?;
        self.cells.retain(|cell| cell.1.is_finite());
        self.cells.sort_by_key(|cell| cell.0);
        let values = || self.cells.iter().map(|cell| cell.1);
        let (low, high) = match options.log_colour {
            true => extent(values()),
            false => without_outliers(values().collect()),
        };
        let usual = values().filter(|value| (low..=high).contains(value));
        let log = options.log_colour.then_some("log=colour");
        let scale = Axis::over(self.measure, usual, log, options.range)?;
        let shades: Vec<_> =
            (0..SHADES).map(|k| Colour::on_scale((k as f64 + 0.5) / SHADES as f64)).collect();

        let counts = self.sides.each_ref().map(|side| side.steps.len() as f64);
        let [x, y] = self.sides.map(Side::axis);
        let edge = |axis: &Axis, side: usize, k: usize| {
            axis.from + (axis.to - axis.from) * k as f64 / counts[side]
        };
        let shown = self.cells.iter().filter(|cell| scale.can_show(cell.1));
        let boxes = shown.map(|&([across, up], value)| {
            let fraction = scale.fraction(value);
            let shade = shades[((fraction * SHADES as f64) as usize).min(SHADES - 1)];
            let beyond = if fraction < 0.0 { BELOW } else { ABOVE };
            let colour = if scale.contains(value) { shade } else { beyond };
            ([0, 1].map(|k| (edge(&x, 0, across + k), edge(&y, 1, up + k))), colour)
        });
        let boxes: Vec<_> = boxes.collect();

        self.remarks.extend(chart::omissions(&scale, values().filter(|&x| !scale.can_show(x))));
        let mut chart = Chart::new(x, y, self.title, self.remarks);
        let (least, most) = extent(values().filter(|&value| scale.can_show(value)));
        let below = (BELOW, "clipped: below ", scale.from, ", down to ", least);
        let above = (ABOVE, "clipped: above ", scale.to, ", up to ", most);
        for (colour, beyond, end, as_far_as, extreme) in [below, above] {
            if boxes.iter().any(|(_, used)| *used == colour) {
                let label = Label::plain(beyond).then(scale.roughly(end));
                let label = label.then(Label::plain(as_far_as)).then(scale.roughly(extreme));
                chart.explain(Key::Fill(colour), label);
            }
        }
        chart.layers.push(Layer::Boxes(boxes));
        (chart.has_guides, chart.aspect) = (false, (counts[1] / counts[0]).clamp(0.7, 1.0));
        chart.shades = Some((scale, shades));
        chart.finish(options)
    }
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
