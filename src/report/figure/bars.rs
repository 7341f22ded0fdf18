//! Bars, each stacked from the probabilities of the outcomes.

use super::axis::{Axis, Measure, extent};
use super::chart::{self, Chart, Layer};
use super::curves::{self, Sample};
use super::legend::{Ending, Key};
use super::scene::{INK, Pen};
use super::{Figure, FigureOptions, Label};
use crate::error::Result;

/// More bars than this could not be told apart, and would exhaust TeX's memory.
const MOST_BARS: usize = 1500;
/// Up to this many places on the axis, a gap parts the bars.
const MOST_PARTED: f64 = 60.0;
/// The share of the axis that a bar takes at least, if its neighbours leave room.
const THINNEST: f64 = 0.005;
/// More markers than this would hide the bars.
const MOST_SAMPLES: usize = 100;
/// A bar that is this much lower than the tallest is not seen on a linear axis.
const UNSEEN: f64 = 1e-4;
/// A logarithmic axis reaches no further than this below the tallest bar, unless it is asked to.
const DEEPEST: f64 = 1e-12;

pub(crate) enum Places {
    Numbers(Measure),
    /// A title, and a name for the bar at each of 0, 1, 2 and so on.
    Names(Label, Vec<Label>),
}

pub(crate) struct Bars {
    pub title: Vec<Label>,
    pub places: Places,
    /// The first and the last place on the axis.
    pub span: (i64, i64),
    pub outcomes: Vec<Ending>,
    /// The places in rising order, each with a probability for every outcome.
    pub bars: Vec<(i64, Vec<f64>)>,
    pub samples: Vec<Sample>,
    pub samples_name: Label,
    pub remarks: Vec<Label>,
}

impl Bars {
    pub fn draw(mut self, options: &FigureOptions) -> Result<Figure> {
        options.refuse("bars", &["log=colour"])?;
        let height = |bar: &(i64, Vec<f64>)| bar.1.iter().sum::<f64>();
        let tallest = extent(self.bars.iter().map(height)).1;
        let least = match options.range {
            Some(_) => 0.0,
            None => tallest * if options.log_y { DEEPEST } else { UNSEEN },
        };
        self.bars.retain(|bar| height(bar) > least);
        self.samples.retain(|sample| sample.value > 0.0);

        // Adding neighbours up would make even spikes uneven, so the tallest stands for them.
        let places = (self.span.1 - self.span.0 + 1) as usize;
        let stretch = if self.bars.len() > MOST_BARS { places.div_ceil(MOST_BARS) } else { 1 };
        let group = |bar: &(i64, _)| (bar.0 - self.span.0) / stretch as i64;
        let groups = self.bars.chunk_by(|x, y| group(x) == group(y));
        let tallest =
            groups.filter_map(|bars| bars.iter().min_by(|x, y| height(y).total_cmp(&height(x))));
        self.bars = tallest.cloned().collect();
        if stretch > 1 {
            self.remarks.push(Label::plain(format!("each bar is the tallest of {stretch}")));
        }
        if self.samples.len() > MOST_SAMPLES {
            let step = self.samples.len().div_ceil(MOST_SAMPLES);
            self.samples = self.samples.into_iter().step_by(step).collect();
            self.remarks.push(Label::plain(format!("one in {step} simulated points is shown")));
        }

        // Bars that lie far apart are widened, so that they show.
        let nearest = self.bars.windows(2).map(|pair| pair[1].0 - pair[0].0).min().unwrap_or(1);
        let reach = match options.log_x {
            true => 0.5,
            false => (places as f64 * THINNEST).min(nearest as f64).max(1.0) / 2.0,
        };
        let (first, last) = (self.span.0 as f64 - reach, self.span.1 as f64 + reach);
        let (x, shift) = match self.places {
            Places::Numbers(measure) => {
                let ends = [first, last, first.max(0.5)].into_iter().filter(|&end| end <= last);
                (Axis::over(measure, ends, options.log_x.then_some("log=x"), None)?, 0.0)
            }
            Places::Names(title, names) => {
                options.refuse("named bars", &["log=x"])?;
                (Axis::listed(title, names), 0.5)
            }
        };
        let highest = self.samples.iter().map(|s| s.interval.map_or(s.value, |ends| ends.1));
        let heights =
            self.bars.iter().map(height).chain(highest).flat_map(|h| [0.0, h / 2.0, 1.05 * h]);
        let heights = heights.chain([0.0]).chain(options.lines.iter().map(|line| 1.05 * line));
        let measure = Measure::of("chance").probability();
        let y = Axis::over(measure, heights, options.log_y.then_some("log=y"), options.range)?;
        self.remarks.extend(chart::omissions(&x, self.bars.iter().map(|bar| bar.0 as f64 + shift)));
        self.remarks.extend(chart::omissions(&y, self.bars.iter().map(height)));
        self.bars.retain(|bar| x.can_show(bar.0 as f64 + shift));
        let mut chart = Chart::new(x, y, self.title, self.remarks);

        let half = if last - first <= MOST_PARTED { 0.4 } else { reach.max(0.5 * stretch as f64) };
        let mut boxes = Vec::new();
        for (place, probabilities) in &self.bars {
            let (middle, mut bottom) = (*place as f64 + shift, 0.0);
            for (probability, outcome) in probabilities.iter().zip(&self.outcomes) {
                let corners = [(middle - half, bottom), (middle + half, bottom + probability)];
                boxes.push((corners, outcome.colour()));
                bottom += probability;
            }
        }
        chart.layers.push(Layer::Boxes(boxes));
        if self.outcomes.len() > 1 {
            for (key, label) in self.outcomes.iter().map(|outcome| outcome.entry(0.0)) {
                chart.explain(key, label);
            }
        }
        if !self.samples.is_empty() {
            let key = Key::Points(INK, 0);
            chart.layers.extend(curves::whiskers(&self.samples, key, Pen::solid(INK, 0.6)));
            chart.explain(key, self.samples_name);
        }
        chart.finish(options)
    }
}
