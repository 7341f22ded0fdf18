//! Curves, with simulated points or a band around them.

use super::axis::{Axis, Measure};
use super::chart::{self, Chart, Layer};
use super::legend::{self, Key};
use super::scene::{INK, Pen, Point, WHITE};
use super::{Figure, FigureOptions, Label};
use crate::error::Result;

/// A curve of more points than this gets no markers, and simulated points no longer stand alone.
const MOST_MARKED: usize = 60;

/// A simulated value, and the ends of its interval if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub x: f64,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

#[derive(Default)]
pub(crate) struct Curve {
    pub name: Label,
    /// In order of x. A value that is not a number leaves a gap.
    pub points: Vec<Point>,
    pub samples: Vec<Sample>,
}

pub(crate) struct Curves {
    pub title: Vec<Label>,
    pub x: Measure,
    pub y: Measure,
    pub curves: Vec<Curve>,
    /// What the samples are, for the legend.
    pub samples_name: Label,
}

/// The value and the ends of its interval, which the axis must span.
fn ends(sample: &Sample) -> [f64; 3] {
    let (low, high) = sample.interval.unwrap_or((sample.value, sample.value));
    [sample.value, low, high]
}

fn value_axis(
    measure: Measure,
    values: impl Iterator<Item = f64>,
    options: &FigureOptions,
) -> Result<Axis> {
    options.refuse("curves", &["log=colour"])?;
    let values = values.chain(options.lines.iter().copied());
    let axis = Axis::over(measure, values, options.log_y.then_some("log=y"), options.range)?;
    Ok(if options.range.is_some() { axis } else { axis.padded() })
}

impl Curves {
    pub fn draw(self, options: &FigureOptions) -> Result<Figure> {
        let samples = || self.curves.iter().flat_map(|curve| &curve.samples);
        let points = || {
            let exact = self.curves.iter().flat_map(|curve| curve.points.iter().copied());
            exact.chain(samples().map(|sample| (sample.x, sample.value)))
        };
        let x = Axis::over(self.x, points().map(|p| p.0), options.log_x.then_some("log=x"), None)?;
        let y = value_axis(self.y, points().map(|p| p.1).chain(samples().flat_map(ends)), options)?;
        let mut remarks = chart::omissions(&x, points().map(|p| p.0));
        remarks.extend(chart::omissions(&y, points().map(|p| p.1)));
        let mut chart = Chart::new(x.padded(), y, self.title, remarks);

        for (index, curve) in self.curves.iter().enumerate() {
            let pen = legend::pen(index, self.curves.len());
            let hollow = Key::Points(pen.colour, index);
            let key = match (curve.points.len(), curve.samples.len()) {
                (0, _) => hollow,
                (..=MOST_MARKED, 0) => Key::Marked(pen, index),
                _ => Key::Line(pen),
            };
            chart.layers.push(Layer::Series(key, curve.points.clone()));
            // A point between two gaps has no line to show it.
            for run in curve.points.split(|point| point.1.is_nan()) {
                if let (Key::Line(_), [alone]) = (key, run) {
                    chart.layers.push(Layer::Series(Key::Marked(pen, index), vec![*alone]));
                }
            }
            chart.layers.extend(whiskers(&curve.samples, hollow, Pen::solid(pen.colour, 0.6)));
            if self.curves.len() > 1 {
                chart.explain(key, curve.name.clone());
            }
        }
        if samples().next().is_some() {
            let colour = if self.curves.len() > 1 { INK } else { legend::pen(0, 1).colour };
            chart.explain(Key::Points(colour, 0), self.samples_name);
        }
        chart.finish(options)
    }
}

/// A marker for each sample, on a line that spans its interval.
pub(super) fn whiskers(samples: &[Sample], key: Key, pen: Pen) -> Vec<Layer> {
    let line = |sample: &Sample| {
        // On a logarithmic axis an interval from 0 runs off the bottom.
        let (low, high) = sample.interval?;
        let low = if low == 0.0 { 1e-299 } else { low };
        Some(Layer::Series(Key::Line(pen), vec![(sample.x, low), (sample.x, high)]))
    };
    let markers = samples.iter().map(|sample| (sample.x, sample.value)).collect();
    samples.iter().filter_map(line).chain([Layer::Series(key, markers)]).collect()
}

/// A simulated value and its interval closing in on the true one.
pub(crate) struct Convergence {
    pub title: Vec<Label>,
    pub y: Measure,
    /// Their x is the number of games.
    pub samples: Vec<Sample>,
    pub interval_name: Label,
    pub truth: f64,
    pub truth_name: Label,
}

impl Convergence {
    pub fn draw(self, options: &FigureOptions) -> Result<Figure> {
        let games = self.samples.iter().map(|sample| sample.x);
        let x = Axis::over(Measure::of("games played").whole(), games, Some("log=x"), None)?;
        let y =
            value_axis(self.y, self.samples.iter().flat_map(ends).chain([self.truth]), options)?;
        let remarks = chart::omissions(&y, self.samples.iter().map(|sample| sample.value));
        let truth = vec![(x.from, self.truth), (x.to, self.truth)];
        let mut chart = Chart::new(x, y, self.title, remarks);
        chart.has_guides = false;

        let pen = legend::pen(0, 1);
        let (estimate, band) = (Key::Line(pen), Key::Fill(pen.colour.towards(WHITE, 0.78)));
        let exact = Key::Line(Pen { colour: INK, width: 0.8, ..legend::pen(1, 2) });
        let values = self.samples.iter().map(|sample| (sample.x, sample.value)).collect();
        // The band has a gap wherever there is no interval.
        for run in self.samples.split(|sample| sample.interval.is_none()) {
            let lower = run.iter().filter_map(|sample| Some((sample.x, sample.interval?.0)));
            let upper = run.iter().filter_map(|sample| Some((sample.x, sample.interval?.1)));
            let outline = lower.chain(upper.rev()).collect();
            chart.layers.extend((run.len() > 1).then_some(Layer::Series(band, outline)));
        }
        chart.explain(estimate, Label::plain("simulated"));
        if !chart.layers.is_empty() {
            chart.explain(band, self.interval_name);
        }
        chart.layers.extend([Layer::Series(estimate, values), Layer::Series(exact, truth)]);
        chart.explain(exact, self.truth_name);
        chart.finish(options)
    }
}
