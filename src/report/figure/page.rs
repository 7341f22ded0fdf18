//! What surrounds a plot: the title above it, and the legend and the remarks below it.

use super::axis::Axis;
use super::label::{LINE_HEIGHT, Label};
use super::legend::Key;
use super::scene::{Anchor, Element, Point};
use super::{Figure, FigureOptions};

/// 11.5 cm, which fits the text of `article`.
pub(super) const USUAL_WIDTH: f64 = 326.0;
/// The clear space round a figure.
pub(super) const EDGE: f64 = 2.0;
const KEY_GAP: f64 = 4.0;
const ENTRY_GAP: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Page {
    pub options: FigureOptions,
    /// Its lines. They give way to a title among the options.
    pub title: Vec<Label>,
    /// What the legend calls any simulated values.
    pub samples_name: Label,
    legend: Vec<(Key, Label)>,
    pub(super) remarks: Vec<Label>,
}

impl Page {
    pub fn new(options: &FigureOptions, title: Vec<Label>) -> Self {
        Self { options: options.clone(), title, ..Self::default() }
    }

    pub fn remark(&mut self, text: impl Into<Label>) {
        self.remarks.push(text.into());
    }

    /// Adds an entry to the legend.
    pub(super) fn explain(&mut self, key: Key, label: impl Into<Label>) {
        self.legend.push((key, label.into()));
    }

    /// Says how many values an axis leaves out, so that nobody takes them for absent.
    pub(super) fn count_omissions(&mut self, axis: &Axis, values: impl Iterator<Item = f64>) {
        let (shown, unplaced): (Vec<_>, Vec<_>) =
            values.filter(|value| value.is_finite()).partition(|&value| axis.can_show(value));
        let mut tell = |count, fate| match count {
            0 => {}
            1 => self.remark(format!("1 value is {fate}")),
            _ => self.remark(format!("{count} values are {fate}")),
        };
        tell(unplaced.len(), "not above 0, and left out");
        tell(shown.iter().filter(|&&x| !axis.contains(x)).count(), "out of range, and clipped");
    }

    /// The width to lay out, and the height that the words leave to the plot if one was given.
    pub(super) fn room(&self, usual_width: f64) -> (f64, Option<f64>) {
        let zoom = self.options.zoom();
        let width = self.options.width.map_or(usual_width, |width| width / zoom);
        let words = || self.around(Vec::new(), (width, 0.0), width / 2.0).laid_out.1;
        (width, self.options.height.map(|height| height / zoom - words()))
    }

    /// The whole figure. Each line is centred on `middle`, as far as the edges let it be.
    pub(super) fn around(&self, plot: Vec<Element>, (width, height): Point, middle: f64) -> Figure {
        let room = width - 2.0 * EDGE;
        let start = |length: f64| (middle - length / 2.0).min(width - EDGE - length).max(EDGE);
        let write = |labels: &[Label], top: f64| -> Vec<Element> {
            let lines: Vec<_> = labels.iter().flat_map(|label| label.lines(room)).collect();
            let longest = lines.iter().map(Label::width).fold(0.0, f64::max).min(room);
            below(lines, (start(longest) + longest / 2.0, top), Anchor::Middle)
        };
        let own = |title: &String| title.lines().map(|line| self.options.given(line)).collect();
        // The page is filled downwards from 0, and lifted at the end.
        let mut elements =
            write(&self.options.title.as_ref().map_or(self.title.clone(), own), -EDGE);
        let mut y = -EDGE - LINE_HEIGHT * elements.len() as f64 - height;
        elements.extend(plot.into_iter().map(|element| element.shifted((0.0, y))));
        y -= if self.legend.is_empty() { 0.0 } else { 2.0 };
        for row in self.rows(room) {
            let (mut x, top) = (start(row_width(row)), y - 1.0);
            for (key, label) in row {
                let indent = key.width() + KEY_GAP;
                let lines = label.lines(room - indent);
                y = y.min(top - LINE_HEIGHT * lines.len() as f64);
                elements.extend(key.sample((x, top - LINE_HEIGHT / 2.0)));
                elements.extend(below(lines, (x + indent, top), Anchor::Start));
                x += indent + label.width() + ENTRY_GAP;
            }
        }
        let remarks = write(&self.remarks, y);
        let height = EDGE - y + LINE_HEIGHT * remarks.len() as f64;
        let elements = elements.into_iter().chain(remarks).map(|part| part.shifted((0.0, height)));
        let (elements, options) = (elements.collect(), self.options.clone());
        Figure { laid_out: (width, height), elements, options, command: "".into(), notes: vec![] }
    }

    /// The legend in the fewest equal rows that fit.
    fn rows(&self, room: f64) -> impl Iterator<Item = &[(Key, Label)]> {
        let mut lengths = (1..=self.legend.len()).map(|rows| self.legend.len().div_ceil(rows));
        let fits = |&length: &usize| self.legend.chunks(length).all(|row| row_width(row) <= room);
        self.legend.chunks(lengths.find(fits).unwrap_or(1))
    }
}

fn row_width(row: &[(Key, Label)]) -> f64 {
    let entry = |(key, label): &(Key, Label)| key.width() + KEY_GAP + label.width() + ENTRY_GAP;
    row.iter().map(entry).sum::<f64>() - ENTRY_GAP
}

/// Lines of text, one under the other.
fn below(lines: Vec<Label>, (x, top): Point, anchor: Anchor) -> Vec<Element> {
    let at = |k: usize| (x, top - LINE_HEIGHT * (k as f64 + 0.5));
    lines.into_iter().enumerate().map(|(k, line)| Element::Text(at(k), anchor, line)).collect()
}
