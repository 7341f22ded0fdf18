//! The grid of positions. A large one is drawn in blocks, so that no unreachable position is lost.

use super::axis::{Axis, Measure};
use super::chart::{Chart, Layer};
use super::legend::Key;
use super::scene::{Colour, INK, PALE, Pen, SERIES, WHITE};
use super::{Figure, FigureOptions, Label};
use crate::error::Result;

/// Blocks along a side. More would be too small to see in print.
const MOST_BLOCKS: u64 = 110;
/// Up to this many cells along a side, lines part them.
const MOST_RULED: u64 = 40;
const KINDS: [(Colour, &str); 4] = [
    (SERIES[0], "Alice wins"),
    (SERIES[1], "Bob wins"),
    (PALE, "other reachable"),
    (INK, "unreachable"),
];
const PARTLY: Colour = Colour(0x4d4d4d);

/// A side of the grid in blocks. Block 0 is position 0 alone, where the wins are.
struct Side {
    len: u64,
    block: u64,
}

impl Side {
    fn new(len: u64) -> Self {
        Self { len, block: (len - 1).div_ceil(MOST_BLOCKS) }
    }

    fn blocks(&self) -> impl Iterator<Item = std::ops::Range<u64>> + Clone {
        let rest = (1..self.len).step_by(self.block as usize);
        std::iter::once(0..1).chain(rest.map(|start| start..self.len.min(start + self.block)))
    }

    /// Where a block begins. In a large grid the wins are drawn wider than they are.
    fn edge(&self, start: u64) -> f64 {
        let is_widened = start == 0 && self.block > 1;
        if is_widened { 0.5 - 2.0 * self.block as f64 } else { start as f64 - 0.5 }
    }

    fn axis(&self, title: &str) -> Axis {
        Axis::linear(Measure::of(title).whole(), (self.edge(0), self.edge(self.len)))
    }
}

pub(crate) struct Grid {
    pub title: Vec<Label>,
    /// What is hard to make out if the grid is fine. It then follows the title.
    pub summary: String,
    pub size: [u64; 2],
}

impl Grid {
    /// `kind` gives each position's place in [`KINDS`], and `check` may stop the work.
    pub fn draw(
        mut self,
        kind: impl Fn(u64, u64) -> usize,
        check: impl Fn() -> Result<()>,
        options: &FigureOptions,
    ) -> Result<Figure> {
        options
            .refuse("a grid of positions", &["log=x", "log=y", "log=colour", "range", "line"])?;
        let ([m, n], [columns, rows]) = (self.size, self.size.map(Side::new));
        let is_ruled = m.max(n) <= MOST_RULED;
        self.title.extend((!is_ruled).then(|| Label::plain(self.summary)));
        let (x, y) =
            (columns.axis("Alice's chips modulo $m$"), rows.axis("Bob's chips modulo $n$"));
        let mut chart = Chart::new(x, y, self.title, Vec::new());
        (chart.aspect, chart.has_guides) = ((n as f64 / m as f64).clamp(0.4, 1.4), false);

        let (mut boxes, corner) = (Vec::new(), |x, y| (columns.edge(x), rows.edge(y)));
        for (xs, ys) in
            columns.blocks().flat_map(|xs| rows.blocks().map(move |ys| (xs.clone(), ys)))
        {
            check()?;
            let mut has = [false; KINDS.len()];
            xs.clone().for_each(|x| ys.clone().for_each(|y| has[kind(x, y)] = true));
            let first = KINDS[has.iter().position(|&has| has).unwrap_or(0)].0;
            let colour = if has == [false, false, true, true] { PARTLY } else { first };
            boxes.push(([corner(xs.start, ys.start), corner(xs.end, ys.end)], colour));
        }
        let partly = format!("{}×{} block, partly unreachable", columns.block, rows.block);
        for (colour, label) in KINDS.into_iter().chain([(PARTLY, &*partly)]) {
            if boxes.iter().any(|&(_, used)| used == colour) {
                chart.explain(Key::Fill(colour), Label::plain(label));
            }
        }
        chart.layers.push(Layer::Boxes(boxes));
        if is_ruled {
            let upright = (1..m).map(|x| vec![corner(x, 0), corner(x, n)]);
            let level = (1..n).map(|y| vec![corner(0, y), corner(m, y)]);
            let rule = |ends| Layer::Series(Key::Line(Pen::solid(WHITE, 0.5)), ends);
            chart.layers.extend(upright.chain(level).map(rule));
        }
        chart.finish(options)
    }
}
