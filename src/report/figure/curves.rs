//! Curves, with simulated points or a band around them.

use super::axis::{Axis, Measure};
use super::chart::{self, Chart, Layer};
use super::key::{self, Key};
use super::scene::{INK, Pen, Point, WHITE};
use super::{Figure, Label, Look};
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

fn ends(sample: &Sample) -> impl Iterator<Item = f64> + use<> {
    [sample.value].into_iter().chain(sample.interval.into_iter().flat_map(<[f64; 2]>::from))
}

fn value_axis(measure: Measure, values: impl Iterator<Item = f64>, look: &Look) -> Result<Axis> {
    look.refuse("curves", &["log=colour"])?;
    let values = values.chain(look.lines.iter().copied());
    let axis = Axis::over(measure, values, look.log_y.then_some("log=y"), look.range)?;
    Ok(if look.range.is_some() { axis } else { axis.padded() })
}

impl Curves {
    pub fn draw(self, look: &Look) -> Result<Figure> {
        let samples = || self.curves.iter().flat_map(|curve| &curve.samples);
        let points = || {
            let exact = self.curves.iter().flat_map(|curve| curve.points.iter().copied());
            exact.chain(samples().map(|sample| (sample.x, sample.value)))
        };
        let x = Axis::over(self.x, points().map(|p| p.0), look.log_x.then_some("log=x"), None)?;
        let y = value_axis(self.y, points().map(|p| p.1).chain(samples().flat_map(ends)), look)?;
        let remarks = [
            chart::omissions(&x, points().map(|p| p.0)),
            chart::omissions(&y, points().map(|p| p.1)),
        ];
        let mut chart = Chart::new(x.padded(), y, self.title);
        chart.words.remarks = remarks.concat();

        for (index, curve) in self.curves.iter().enumerate() {
            let pen = key::pen(index, self.curves.len());
            let hollow = Key::Points(pen.colour, index);
            let key = match (curve.points.len(), curve.samples.len()) {
                (0, _) => hollow,
                (..=MOST_MARKED, 0) => Key::Marked(pen, index),
                _ => Key::Line(pen),
            };
            chart.layers.push(Layer::Series(key, curve.points.clone()));
            // A point between two gaps has no line to show it.
            let alone = curve.points.split(|point| point.1.is_nan()).filter(|run| run.len() == 1);
            let alone = alone.filter(|_| matches!(key, Key::Line(_)));
            chart
                .layers
                .extend(alone.map(|run| Layer::Series(Key::Marked(pen, index), run.into())));
            chart.layers.extend(whiskers(&curve.samples, hollow, Pen::solid(pen.colour, 0.6)));
            chart.words.legend.extend((self.curves.len() > 1).then(|| (key, curve.name.clone())));
        }
        if samples().next().is_some() {
            let colour = if self.curves.len() > 1 { INK } else { key::pen(0, 1).colour };
            chart.words.legend.push((Key::Points(colour, 0), self.samples_name));
        }
        chart.finish(look)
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
    pub fn draw(self, look: &Look) -> Result<Figure> {
        let games = self.samples.iter().map(|sample| sample.x);
        let x = Axis::over(Measure::of("games played").whole(), games, Some("log=x"), None)?;
        let y = value_axis(self.y, self.samples.iter().flat_map(ends).chain([self.truth]), look)?;
        let remarks = chart::omissions(&y, self.samples.iter().map(|sample| sample.value));
        let truth = vec![(x.from, self.truth), (x.to, self.truth)];
        let mut chart = Chart::new(x, y, self.title);
        (chart.has_guides, chart.words.remarks) = (false, remarks);

        let pen = key::pen(0, 1);
        let (estimate, band) = (Key::Line(pen), Key::Fill(pen.colour.towards(WHITE, 0.78)));
        let exact = Key::Line(Pen { colour: INK, width: 0.8, ..key::pen(1, 2) });
        let intervals = self.samples.iter().filter_map(|sample| Some((sample.x, sample.interval?)));
        let (lower, upper): (Vec<_>, Vec<_>) =
            intervals.map(|(x, (low, high))| ((x, low), (x, high))).unzip();
        let values = self.samples.iter().map(|sample| (sample.x, sample.value)).collect();
        chart.words.legend.push((estimate, Label::plain("simulated")));
        if !lower.is_empty() {
            let outline = lower.into_iter().chain(upper.into_iter().rev()).collect();
            chart.layers.push(Layer::Series(band, outline));
            chart.words.legend.push((band, self.interval_name));
        }
        chart.layers.extend([Layer::Series(estimate, values), Layer::Series(exact, truth)]);
        chart.words.legend.push((exact, self.truth_name));
        chart.finish(look)
    }
}
