//! Places the ovals of a diagram on a staggered grid, by simulated annealing.
//!
//! An arrangement costs the length of its arrows, and more for each crossing and for each arrow
//! through an oval. The random numbers are seeded, so a diagram is always drawn the same way.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};

use super::arrow::Oval;
use crate::report::figure::axis::extent;
use crate::report::figure::scene::Point;

/// Free places let the ovals move, and let arrows pass between them.
const PLACES_A_NODE: f64 = 1.9;
/// The costs of a crossing and of an arrow through an oval, in lengths of one step of the grid.
const CROSSING: f64 = 1.0;
const COLLISION: f64 = 5.0;
/// The pairs of arrows that are compared in all, which takes about a third of a second.
const EFFORT: usize = 60_000_000;
const MOST_TRIES_A_NODE: usize = 4000;
/// The temperature at the start and at the end, in the units of the costs.
const TEMPERATURE: (f64, f64) = (3.0, 0.08);
/// Room round the grid for loops and curved arrows.
const BORDER: f64 = 16.0;

pub(super) struct Lattice {
    places: Vec<Point>,
    pitch: Point,
    widest: f64,
    size: Point,
    is_height_fixed: bool,
}

impl Lattice {
    /// The width at which the grid has about the shape of a slide.
    pub fn good_width(nodes: usize, pitch: Point) -> f64 {
        (PLACES_A_NODE * nodes as f64 * pitch.0 * pitch.1 * 1.9).sqrt().round()
    }

    /// The error is the side that is too short.
    pub fn new(
        nodes: usize,
        widest: f64,
        pitch: Point,
        (width, height): (f64, Option<f64>),
    ) -> Result<Self, &'static str> {
        let wanted = (PLACES_A_NODE * nodes as f64).ceil();
        let (left, bottom) = (widest / 2.0 + BORDER / 2.0, Oval::HALF_HEIGHT + BORDER);
        let across = width - 2.0 * left;
        let most = (wanted.sqrt() * 1.5).ceil();
        let columns = (across / pitch.0 + 0.5).round().clamp(2.0, most.max(2.0));
        let rows = (wanted / columns).ceil().max(2.0);
        let up = height.map_or((rows - 1.0) * pitch.1, |height| height - 2.0 * bottom);
        let pitch = (across / (columns - 0.5), up / (rows - 1.0));
        if pitch.0 < widest + 8.0 || pitch.1 < 2.0 * Oval::HALF_HEIGHT + 6.0 {
            return Err(if pitch.0 < widest + 8.0 { "width" } else { "height" });
        }
        let place = |k: usize| {
            let (row, column) = (k / columns as usize, k % columns as usize);
            let staggered = column as f64 + 0.5 * (row % 2) as f64;
            (left + pitch.0 * staggered, bottom + pitch.1 * row as f64)
        };
        let places = (0..(rows * columns) as usize).map(place).collect();
        let size = (width, up + 2.0 * bottom);
        Ok(Self { places, pitch, widest, size, is_height_fixed: height.is_some() })
    }

    /// The centre of each node, and the height that they need.
    pub fn arrange(&self, nodes: usize, links: &[[usize; 2]]) -> (Vec<Point>, f64) {
        let links = links.iter().filter(|[x, y]| x != y).map(|&[x, y]| [x.min(y), x.max(y)]);
        let links: Vec<_> = links.sorted().dedup().collect();
        // The first `nodes` of these are taken, so a swap either moves a node or exchanges two.
        let mut at = self.places.clone();
        let work_a_try = 8 * (links.len() + nodes) * (links.len() / nodes + 1);
        let tries = (EFFORT / work_a_try).min(MOST_TRIES_A_NODE * nodes);
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for k in 0..tries {
            let temperature =
                TEMPERATURE.0 * (TEMPERATURE.1 / TEMPERATURE.0).powf(k as f64 / tries as f64);
            let moved = [nodes, at.len()].map(|count| random.random::<u32>() as usize % count);
            let before = self.cost(&at[..nodes], &links, moved);
            at.swap(moved[0], moved[1]);
            let rise = self.cost(&at[..nodes], &links, moved) - before;
            if rise > -temperature * random.random::<f64>().ln() {
                at.swap(moved[0], moved[1]);
            }
        }
        at.truncate(nodes);
        self.centred(at)
    }

    /// The part of the cost that depends on where the `moved` nodes are.
    fn cost(&self, at: &[Point], links: &[[usize; 2]], moved: [usize; 2]) -> f64 {
        let is_moved = |link: &[usize; 2]| link.iter().any(|end| moved.contains(end));
        // The start is drawn to the left.
        let mut cost = 0.7 * at[0].0 / self.pitch.0;
        for link in links {
            let (from, to) = (at[link[0]], at[link[1]]);
            let hits = |node: &usize| {
                !link.contains(node) && *node < at.len() && self.passes(from, to, at[*node])
            };
            if !is_moved(link) {
                cost += COLLISION * moved.into_iter().filter(hits).count() as f64;
                continue;
            }
            let steps = ((to.0 - from.0) / self.pitch.0, (to.1 - from.1) / self.pitch.1);
            cost += (steps.0 * steps.0 + 0.75 * steps.1 * steps.1).sqrt();
            cost += COLLISION * (0..at.len()).filter(hits).count() as f64;
            for other in links.iter().filter(|other| cross([from, to], other.map(|end| at[end]))) {
                cost += if is_moved(other) { CROSSING / 2.0 } else { CROSSING };
            }
        }
        cost
    }

    /// Whether the line between two points passes through an oval at `centre`.
    fn passes(&self, from: Point, to: Point, centre: Point) -> bool {
        let scaled = |(x, y): Point| {
            ((x - centre.0) / (self.widest / 2.0 + 2.0), (y - centre.1) / (Oval::HALF_HEIGHT + 3.0))
        };
        let (from, to) = (scaled(from), scaled(to));
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let fraction = (-(from.0 * dx + from.1 * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        (from.0 + fraction * dx).powi(2) + (from.1 + fraction * dy).powi(2) < 1.0
    }

    /// Centres the nodes, stretches them into unused columns, and drops unused rows.
    fn centred(&self, at: Vec<Point>) -> (Vec<Point>, f64) {
        let span = |points: &[Point], side: fn(&Point) -> f64| extent(points.iter().map(side));
        let ((left, right), (low, high)) = (span(&at, |p| p.0), span(&at, |p| p.1));
        let (all_across, all_up) = (span(&self.places, |p| p.0), span(&self.places, |p| p.1));
        let stretch = ((all_across.1 - all_across.0) / (right - left)).min(1.4);
        let height = if self.is_height_fixed { self.size.1 } else { high - low + 2.0 * all_up.0 };
        let (middle, rise) = ((left + right) / 2.0, (height - low - high) / 2.0);
        let centred = |(x, y): Point| (self.size.0 / 2.0 + stretch * (x - middle), y + rise);
        (at.into_iter().map(centred).collect(), height)
    }
}

/// Whether two lines cross between their ends.
fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let parts = |[from, to]: [Point; 2], ends: [Point; 2]| {
        let side = |(x, y): Point| (to.0 - from.0) * (y - from.1) - (to.1 - from.1) * (x - from.0);
        side(ends[0]) * side(ends[1]) < -1e-6
    };
    parts(one, other) && parts(other, one)
}
