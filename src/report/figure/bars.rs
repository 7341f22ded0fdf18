//! Bars, each stacked from the probabilities of the outcomes.

use super::axis::{Axis, Measure, extent};
use super::chart::Chart;
use super::curves::{self, Sample};
use super::legend::{Ending, Key};
use super::scene::INK;
use super::{Figure, Page};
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

/// A place on the axis, and a probability for each outcome.
pub(crate) type Bar = (i64, Vec<f64>);

/// The bars are in rising order. The axis spans the first and the last, even if those are empty.
pub(crate) fn draw(
    mut page: Page,
    across: Measure,
    outcomes: &[Ending],
    mut bars: Vec<Bar>,
    mut samples: Vec<Sample>,
) -> Result<Figure> {
    let options = &page.options.clone();
    options.refuse("bars", &["log=colour"])?;
    options.refuse("named bars", if across.names.is_empty() { &[] } else { &["log=x"] })?;
    let (first, last) = (bars[0].0, bars[bars.len() - 1].0);
    let height = |bar: &Bar| bar.1.iter().sum::<f64>();
    let least = extent(bars.iter().map(height)).1 * if options.log_y { DEEPEST } else { UNSEEN };
    bars.retain(|bar| height(bar) > if options.range.is_some() { 0.0 } else { least });
    samples.retain(|sample| sample.y.value > 0.0);

    // Adding neighbours up would make even spikes uneven, so the tallest stands for them.
    let places = (last - first + 1) as usize;
    let stretch = if bars.len() > MOST_BARS { places.div_ceil(MOST_BARS) } else { 1 };
    if stretch > 1 {
        let group = |bar: &Bar| (bar.0 - first) / stretch as i64;
        let taller_first = |x: &&Bar, y: &&Bar| height(y).total_cmp(&height(x));
        let groups = bars.chunk_by(|x, y| group(x) == group(y));
        bars = groups.filter_map(|bars| bars.iter().min_by(taller_first)).cloned().collect();
        page.remark(format!("each bar is the tallest of {stretch}"));
    }
    if let step @ 2.. = samples.len().div_ceil(MOST_SAMPLES) {
        samples = samples.into_iter().step_by(step).collect();
        page.remark(format!("one in {step} simulated points is shown"));
    }

    // Bars that lie far apart are widened, so that they show.
    let nearest = bars.windows(2).map(|pair| pair[1].0 - pair[0].0).min().unwrap_or(1);
    let widened = (places as f64 * THINNEST).min(nearest as f64).max(1.0);
    let reach = if options.log_x { 0.5 } else { widened / 2.0 };
    let (first, last) = (first as f64 - reach, last as f64 + reach);
    let ends = [first, last, first.max(0.5)].into_iter().filter(|&end| end <= last);
    let x = Axis::over(across, ends, options.log_x.then_some("log=x"), None)?;
    let heights = bars.iter().map(height).chain(samples.iter().map(|sample| sample.y.upper));
    let heights = heights.flat_map(|height| [height / 2.0, 1.05 * height]);
    let heights = heights.chain([0.0]).chain(options.lines.iter().map(|line| 1.05 * line));
    let measure = Measure::of("chance").probability();
    let y = Axis::over(measure, heights, options.log_y.then_some("log=y"), options.range)?;
    page.count_omissions(&x, bars.iter().map(|bar| bar.0 as f64));
    page.count_omissions(&y, bars.iter().map(height));

    let half = if last - first <= MOST_PARTED { 0.4 } else { reach.max(0.5 * stretch as f64) };
    let mut chart = Chart::new(page, x, y);
    for (place, probabilities) in bars.iter().filter(|bar| chart.x.can_show(bar.0 as f64)) {
        let (middle, mut bottom) = (*place as f64, 0.0);
        for (probability, outcome) in probabilities.iter().zip(outcomes) {
            let corners = [(middle - half, bottom), (middle + half, bottom + probability)];
            chart.boxes.push((corners, outcome.colour()));
            bottom += probability;
        }
    }

    for outcome in outcomes.iter().filter(|_| outcomes.len() > 1) {
        chart.page.explain(Key::Fill(outcome.colour()), &outcome.in_words);
    }
    if !samples.is_empty() {
        curves::add_whiskers(&mut chart, &samples, INK, 0);
        chart.page.explain(Key::Points(INK, 0), chart.page.samples_name.clone());
    }
    chart.finish()
}
