//! Curves, with simulated points or a band around them.

use super::axis::{Axis, Measure};
use super::chart::{Chart, Series};
use super::legend::{self, Key};
use super::scene::{Colour, INK, Pen, Point, WHITE};
use super::{Figure, Label, Page};
use crate::error::Result;
use crate::number::estimate::Estimate;

/// A curve of more points than this gets no markers, and simulated points no longer stand alone.
const MOST_MARKED: usize = 60;

/// A simulated value. If it has no interval, its ends are not numbers.
pub(crate) struct Sample {
    pub x: f64,
    pub y: Estimate,
}

#[derive(Default)]
pub(crate) struct Curve {
    pub name: Label,
    /// In order of x. A value that is not a number leaves a gap.
    pub points: Vec<Point>,
    pub samples: Vec<Sample>,
}

/// An empty chart whose axes span the curves, and any `more` values up the side.
fn spanning(mut page: Page, axes: [Measure; 2], curves: &[Curve], more: &[f64]) -> Result<Chart> {
    let (options, [x, y]) = (&page.options, axes);
    options.refuse("curves", &["log=colour"])?;
    let samples = curves.iter().flat_map(|curve| &curve.samples);
    let points = curves.iter().flat_map(|curve| curve.points.iter().copied());
    let (xs, ys): (Vec<_>, Vec<_>) =
        points.chain(samples.clone().map(|s| (s.x, s.y.value))).unzip();
    let x = Axis::over(x, xs.iter().copied(), options.log_x.then_some("log=x"), None)?;
    let ends = samples.flat_map(|sample| [sample.y.lower, sample.y.upper]);
    let values = ys.iter().chain(&options.lines).chain(more).copied().chain(ends);
    let y = Axis::over(y, values, options.log_y.then_some("log=y"), options.range)?;
    let y = if options.range.is_some() { y } else { y.padded() };

    page.count_omissions(&x, xs.into_iter());
    page.count_omissions(&y, ys.into_iter());
    Ok(Chart::new(page, x.padded(), y))
}

pub(crate) fn draw(page: Page, axes: [Measure; 2], curves: &[Curve]) -> Result<Figure> {
    let mut chart = spanning(page, axes, curves, &[])?;
    for (index, curve) in curves.iter().enumerate() {
        let pen = legend::pen(index, curves.len());
        let is_marked = curve.points.len() <= MOST_MARKED && curve.samples.is_empty();
        let key = if is_marked { Key::Marked(pen, index) } else { Key::Line(pen) };
        chart.series.push(Series(key, curve.points.clone()));
        // A point between two gaps has no line to show it.
        let runs = curve.points.split(|point| point.1.is_nan());
        let lone = runs.filter(|run| run.len() == 1 && !is_marked);
        chart.series.extend(lone.map(|run| Series(Key::Marked(pen, index), run.into())));
        add_whiskers(&mut chart, &curve.samples, pen.colour, index);
        if curves.len() > 1 {
            chart.page.explain(key, curve.name.clone());
        }
    }
    if curves.iter().any(|curve| !curve.samples.is_empty()) {
        let colour = if curves.len() > 1 { INK } else { legend::pen(0, 1).colour };
        chart.page.explain(Key::Points(colour, 0), chart.page.samples_name.clone());
    }
    chart.finish()
}

/// The marker of this number for each sample, on a line that spans its interval.
pub(super) fn add_whiskers(chart: &mut Chart, samples: &[Sample], colour: Colour, marker: usize) {
    for &Sample { x, y } in samples {
        // On a logarithmic axis an interval from 0 runs off the bottom.
        let low = if y.lower == 0.0 { 1e-299 } else { y.lower };
        chart.series.push(Series(Key::Line(Pen::solid(colour, 0.6)), vec![(x, low), (x, y.upper)]));
    }
    let points = samples.iter().map(|sample| (sample.x, sample.y.value)).collect();
    chart.series.push(Series(Key::Points(colour, marker), points));
}

/// A curve's samples as a line within a band, closing in on the `truth` that the curve names.
pub(crate) fn convergence(mut page: Page, y: Measure, curve: Curve, truth: f64) -> Result<Figure> {
    page.options.log_x = true;
    let axes = [Measure::of("games played").whole(), y];
    let mut chart = spanning(page, axes, std::slice::from_ref(&curve), &[truth])?;
    let pen = legend::pen(0, 1);
    let (estimate, band) = (Key::Line(pen), Key::Fill(pen.colour.towards(WHITE, 0.78)));
    let exact = Key::Line(Pen { colour: INK, width: 0.8, ..legend::pen(1, 2) });
    // The band has a gap wherever there is no interval.
    for run in curve.samples.split(|sample| sample.y.lower.is_nan()).filter(|run| run.len() > 1) {
        let lower = run.iter().map(|sample| (sample.x, sample.y.lower));
        let upper = run.iter().map(|sample| (sample.x, sample.y.upper));
        chart.series.push(Series(band, lower.chain(upper.rev()).collect()));
    }
    chart.page.explain(estimate, "simulated");
    if !chart.series.is_empty() {
        chart.page.explain(band, chart.page.samples_name.clone());
    }
    chart.page.explain(exact, curve.name);
    let values = curve.samples.iter().map(|sample| (sample.x, sample.y.value)).collect();
    let level = vec![(chart.x.from, truth), (chart.x.to, truth)];
    chart.series.extend([Series(estimate, values), Series(exact, level)]);
    chart.finish()
}
