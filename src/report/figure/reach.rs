//! The grid of positions. A large one is drawn in blocks, so that no unreachable position is lost.

use super::axis::{Axis, Measure};
use super::chart::{Chart, Layer};
use super::key::Key;
use super::scene::{Colour, INK, PALE, Pen, SERIES, WHITE};
use super::{Figure, Label, Look};
use crate::context::Context;
use crate::error::Result;
use crate::model::CoinGame;
use crate::model::Model;
use crate::number::decimal::grouped;
use crate::report::grid::{self, Kind};
use crate::theory::Reach;

/// Blocks along a side. More would be too small to see in print.
const MOST_BLOCKS: u64 = 110;
/// Up to this many cells along a side, lines part them.
const MOST_RULED: u64 = 40;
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
        if start == 0 && self.block > 1 {
            0.5 - 2.0 * self.block as f64
        } else {
            start as f64 - 0.5
        }
    }

    fn axis(&self, title: &str) -> Axis {
        Axis::linear(Measure::of(title).whole(), (self.edge(0), self.edge(self.len)))
    }
}

pub(crate) fn draw(
    game: &CoinGame,
    reach: &Reach,
    mut title: Vec<Label>,
    look: &Look,
    context: &Context,
) -> Result<Figure> {
    look.refuse("a grid of positions", &["log=x", "log=y", "log=colour", "range", "line"])?;
    let is_fine = game.m().max(game.n()) > MOST_RULED;
    title.extend(is_fine.then(|| Label::plain(in_words(game, reach))));
    let (columns, rows) = (Side::new(game.m()), Side::new(game.n()));
    let (x, y) = (columns.axis("Alice's chips modulo $m$"), rows.axis("Bob's chips modulo $n$"));
    let mut chart = Chart::new(x, y, title);
    (chart.aspect, chart.has_guides) = ((game.n() as f64 / game.m() as f64).clamp(0.4, 1.4), false);

    let (mut boxes, model) = (Vec::new(), Model::from(game));
    for (xs, ys) in columns.blocks().flat_map(|xs| rows.blocks().map(move |ys| (xs.clone(), ys))) {
        context.check()?;
        let mut has = [false; 4];
        for (x, y) in xs.clone().flat_map(|x| ys.clone().map(move |y| (x, y))) {
            has[grid::kind(&model, reach, x, y) as usize] = true;
        }
        let colour = match (has.iter().position(|&has| has), has[Kind::Unreachable as usize]) {
            (Some(kind), true) if kind == Kind::Reachable as usize => PARTLY,
            (kind, _) => [SERIES[0], SERIES[1], PALE, INK][kind.unwrap_or(0)],
        };
        let corner = |x, y| (columns.edge(x), rows.edge(y));
        boxes.push(([corner(xs.start, ys.start), corner(xs.end, ys.end)], colour));
    }
    let is_used = |colour| boxes.iter().any(|&(_, used)| used == colour);
    let partly = format!("{}×{} block, partly unreachable", columns.block, rows.block);
    let keys = [
        (SERIES[0], "Alice wins"),
        (SERIES[1], "Bob wins"),
        (PALE, "other reachable"),
        (INK, "unreachable"),
        (PARTLY, &partly),
    ];
    for (colour, label) in keys.into_iter().filter(|&(colour, _)| is_used(colour)) {
        chart.words.legend.push((Key::Fill(colour), Label::plain(label)));
    }
    chart.layers.push(Layer::Boxes(boxes));

    if !is_fine {
        let ends = [(-0.5, game.n() as f64 - 0.5), (-0.5, game.m() as f64 - 0.5)];
        let upright =
            (1..game.m()).map(|x| columns.edge(x)).map(|x| [(x, ends[0].0), (x, ends[0].1)]);
        let level = (1..game.n()).map(|y| rows.edge(y)).map(|y| [(ends[1].0, y), (ends[1].1, y)]);
        let rule = |ends: [_; 2]| Layer::Series(Key::Line(Pen::solid(WHITE, 0.5)), ends.into());
        chart.layers.extend(upright.chain(level).map(rule));
    }
    chart.finish(look)
}

/// What is hard to make out in a fine grid.
fn in_words(game: &CoinGame, reach: &Reach) -> String {
    match grid::few_unreachable(game, reach).filter(|few| (1..=4).contains(&few.len())) {
        Some(few) => {
            let names: Vec<_> = few.iter().map(|(x, y)| format!("({x}, {y})")).collect();
            format!("unreachable: {}", names.join(", "))
        }
        None => {
            format!("{} of {} reachable", grouped(reach.reachable()), grouped(game.m() * game.n()))
        }
    }
}
