//! The grid of positions. A large one is drawn in blocks, so that no unreachable position is lost.

use itertools::Itertools;

use super::axis::{Axis, Measure};
use super::chart::{Chart, Series};
use super::legend::Key;
use super::scene::{Colour, INK, PALE, Pen, SERIES, WHITE};
use super::{Figure, Label, Page};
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

    fn axis(&self, player: &str, target: &str) -> Axis {
        let title = Label::from(player).then("'s chips modulo ").then(Label::expression(target));
        Axis::linear(Measure::of(title).whole(), (self.edge(0), self.edge(self.len)))
    }
}

/// `kind` gives each position's place in [`KINDS`], and `check` may stop the work. If the grid is
/// too fine to be read, the `summary` follows the title.
pub(crate) fn draw(
    page: Page,
    [m, n]: [u64; 2],
    summary: &str,
    kind: impl Fn(u64, u64) -> usize,
    check: impl Fn() -> Result<()>,
) -> Result<Figure> {
    let scales = ["log=x", "log=y", "log=colour", "range", "line"];
    page.options.refuse("a grid of positions", &scales)?;
    let [columns, rows] = [m, n].map(Side::new);
    let mut chart = Chart::new(page, columns.axis("Alice", "m"), rows.axis("Bob", "n"));
    let corner = |x, y| (columns.edge(x), rows.edge(y));
    for (xs, ys) in columns.blocks().cartesian_product(rows.blocks()) {
        check()?;
        let mut has = [false; KINDS.len()];
        xs.clone().for_each(|x| ys.clone().for_each(|y| has[kind(x, y)] = true));
        let first = KINDS[has.iter().position(|&has| has).unwrap_or(0)].0;
        let colour = if has == [false, false, true, true] { PARTLY } else { first };
        chart.boxes.push(([corner(xs.start, ys.start), corner(xs.end, ys.end)], colour));
    }
    let partly = format!("{}×{} block, partly unreachable", columns.block, rows.block);
    for (colour, label) in KINDS.into_iter().chain([(PARTLY, &*partly)]) {
        chart.explain_boxes(colour, label);
    }
    chart.aspect = Some((n as f64 / m as f64).clamp(0.4, 1.4));

    if m.max(n) <= MOST_RULED {
        let upright = (1..m).map(|x| vec![corner(x, 0), corner(x, n)]);
        let level = (1..n).map(|y| vec![corner(0, y), corner(m, y)]);
        let rule = |ends| Series(Key::Line(Pen::solid(WHITE, 0.5)), ends);
        chart.series.extend(upright.chain(level).map(rule));
    } else {
        chart.page.title.push(summary.into());
    }
    chart.finish()
}
