//! Places the ovals of a diagram on a staggered grid, by simulated annealing.
//!
//! An arrangement costs the length of its arrows, and more for each crossing and for each arrow
//! through an oval. The random numbers are seeded, so a diagram is always drawn the same way.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};

use super::arrow::{self, Oval};
use super::{Graph, Layout, widest};
use crate::error::Result;
use crate::report::figure::axis::extent;
use crate::report::figure::page::{Page, USUAL_WIDTH};
use crate::report::figure::scene::Point;

/// With more ovals than this, the usual size suits a slide, and not the text of a page.
const MOST_IN_TEXT: usize = 30;
const SLIDE_ASPECT: f64 = 1.9;
/// Free places let the ovals move, and let arrows pass between them.
const PLACES_A_NODE: f64 = 1.9;
/// The costs of a crossing and of an arrow through an oval, in lengths of one step of the grid.
const CROSSING: f64 = 1.0;
const COLLISION: f64 = 5.0;
/// The pairs of arrows that are compared in all, which takes about a third of a second.
const EFFORT: usize = 60_000_000;
const MOST_TRIES_A_NODE: usize = 4000;
/// The temperature at the start and at the end, in the units of the costs.
const HOT: f64 = 3.0;
const COLD: f64 = 0.08;
/// Room round the grid for loops and curved arrows.
const BORDER: f64 = 16.0;

pub(super) fn lay_out(graph: &Graph, is_labelled: bool, page: &Page) -> Result<Layout> {
    let (count, widest) = (graph.radii.len(), widest(&graph.radii));
    // The distances between places that leave room for an arrow, and perhaps for its label.
    let pitch = if is_labelled { (widest + 46.0, 50.0) } else { (widest + 20.0, 31.0) };
    let wanted = PLACES_A_NODE * count as f64;
    let of_a_slide = (wanted * pitch.0 * pitch.1 * SLIDE_ASPECT).sqrt().round();
    let (width, height) = page.room(if count > MOST_IN_TEXT { of_a_slide } else { USUAL_WIDTH });
    let (across, bottom) = (width - widest - BORDER, Oval::HALF_HEIGHT + BORDER);
    let most = (wanted.ceil().sqrt() * 1.5).ceil();
    let columns = (across / pitch.0 + 0.5).round().min(most).max(2.0);
    let rows = (wanted / columns).ceil().max(2.0);
    let rise = height.map_or(pitch.1, |height| (height - 2.0 * bottom) / (rows - 1.0));
    let pitch = (across / (columns - 0.5), rise);
    if pitch.0 < widest + 8.0 || pitch.1 < 2.0 * Oval::HALF_HEIGHT + 6.0 {
        let side = if pitch.0 < widest + 8.0 { "width" } else { "height" };
        return Err(page.options.too_small("the states do not fit", side, "leave it out"));
    }
    let grid = (0..rows as u32).cartesian_product(0..columns as u32);
    let places = grid.map(|(y, x)| (f64::from(x) + 0.5 * f64::from(y % 2), f64::from(y)));
    let reach = ((widest / 2.0 + 2.0) / pitch.0, (Oval::HALF_HEIGHT + 3.0) / pitch.1);
    let at = anneal(places.collect(), graph, reach);

    // The ovals are centred and stretched into unused columns, and unused rows are dropped.
    let (left, right) = extent(at.iter().map(|place| place.0));
    let (low, high) = extent(at.iter().map(|place| place.1));
    let size = (width, height.unwrap_or((high - low) * pitch.1 + 2.0 * bottom));
    let step = (across / (right - left)).min(1.4 * pitch.0);
    let oval = |(&(x, y), &radius): (&Point, _)| {
        let (x, y) = (x - (left + right) / 2.0, y - (low + high) / 2.0);
        Oval { centre: (size.0 / 2.0 + step * x, size.1 / 2.0 + pitch.1 * y), radius }
    };
    let ovals: Vec<_> = at.iter().zip(&graph.radii).map(oval).collect();
    let arrows = arrow::route(&ovals, &graph.links, size);
    // Each label goes to the point of its arrow that is clearest of everything else.
    let mut taken = ovals.clone();
    for (k, &radius) in graph.label_radii.iter().enumerate().filter(|_| is_labelled) {
        taken.push(Oval { centre: arrow::clearest_point(&arrows, k, &taken, radius), radius });
    }
    let labels = taken[count..].iter().map(|label| label.centre).collect();
    Ok(Layout { size, ovals, arrows, labels })
}

/// A place for each node. Lengths are in steps of the grid, and an oval has the half-axes `reach`.
fn anneal(mut at: Vec<Point>, graph: &Graph, reach: Point) -> Vec<Point> {
    let links = graph.links.iter().filter(|[x, y]| x != y).map(|&[x, y]| [x.min(y), x.max(y)]);
    let (links, nodes) = (Vec::from_iter(links.sorted().dedup()), graph.radii.len());
    let work_a_try = 8 * (links.len() + nodes) * (links.len() / nodes + 1);
    let tries = (EFFORT / work_a_try).min(MOST_TRIES_A_NODE * nodes);
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    for k in 0..tries {
        let temperature = HOT * (COLD / HOT).powf(k as f64 / tries as f64);
        // The first `nodes` places are taken, so a swap either moves a node or exchanges two.
        let moved = [nodes, at.len()].map(|count| random.random::<u32>() as usize % count);
        let before = cost(&at[..nodes], &links, moved, reach);
        at.swap(moved[0], moved[1]);
        let rise = cost(&at[..nodes], &links, moved, reach) - before;
        if rise > -temperature * random.random::<f64>().ln() {
            at.swap(moved[0], moved[1]);
        }
    }
    at[..nodes].into()
}

/// The part of the cost that depends on where the `moved` nodes are.
fn cost(at: &[Point], links: &[[usize; 2]], moved: [usize; 2], reach: Point) -> f64 {
    let is_moved = |link: &[usize; 2]| link.iter().any(|end| moved.contains(end));
    // The start is drawn to the left.
    let mut cost = 0.7 * at[0].0;
    for link in links {
        let [from, to] = link.map(|end| at[end]);
        let hits =
            |&k: &usize| !link.contains(&k) && k < at.len() && passes([from, to], at[k], reach);
        if !is_moved(link) {
            cost += COLLISION * moved.into_iter().filter(hits).count() as f64;
            continue;
        }
        cost += ((to.0 - from.0).powi(2) + 0.75 * (to.1 - from.1).powi(2)).sqrt();
        cost += COLLISION * (0..at.len()).filter(hits).count() as f64;
        for other in links.iter().filter(|other| cross([from, to], other.map(|end| at[end]))) {
            cost += if is_moved(other) { CROSSING / 2.0 } else { CROSSING };
        }
    }
    cost
}

/// Whether a line passes through an oval.
fn passes(line: [Point; 2], centre: Point, reach: Point) -> bool {
    let [from, to] = line.map(|(x, y)| ((x - centre.0) / reach.0, (y - centre.1) / reach.1));
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let fraction = (-(from.0 * dx + from.1 * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    (from.0 + fraction * dx).powi(2) + (from.1 + fraction * dy).powi(2) < 1.0
}

/// Whether two lines cross between their ends.
fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let parts = |[from, to]: [Point; 2], ends: [Point; 2]| {
        let side = |(x, y): Point| (to.0 - from.0) * (y - from.1) - (to.1 - from.1) * (x - from.0);
        side(ends[0]) * side(ends[1]) < -1e-6
    };
    parts(one, other) && parts(other, one)
}
