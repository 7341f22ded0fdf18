//! A state diagram: an oval for each state, and an arrow for each move.

mod arrow;
mod lattice;
mod line;

use itertools::Itertools;

use self::arrow::{Arrow, Oval};
use super::label::FONT_SIZE;
use super::legend::{self, Ending, Key};
use super::scene::{Anchor, Colour, Element, INK, Pen, Point, SERIES, WHITE};
use super::{Figure, Label, Page};
use crate::error::Result;

/// With more arrows than this, their probabilities would hide them, and go in the legend.
const MOST_LABELLED: usize = 24;
/// So it does if a probability is wider than this many points, which hold nine digits.
const WIDEST_LABEL: f64 = 50.0;
/// The legend tells this many probabilities apart by their pens. Beyond that, likelier is thicker.
const MOST_PENS: usize = 6;
/// The colours of those pens, which leave out Alice's and Bob's.
const ARROWS: [Colour; 3] = [INK, SERIES[4], SERIES[3]];
/// If the arrows to the outcomes number in this range, each gets a small oval of its own. Shared
/// ovals would draw them across the whole diagram.
const OWN_ENDINGS: std::ops::RangeInclusive<usize> = 7..=26;

pub(crate) struct Move {
    pub from: usize,
    /// The outcomes are numbered after the states.
    pub to: usize,
    pub probability: f64,
    pub name: Label,
}

/// An oval: a state, or the outcome of this number.
struct Node {
    name: Label,
    outcome: Option<usize>,
}

/// What the layout depends on.
struct Graph {
    /// Half of each oval's width.
    radii: Vec<f64>,
    /// The ends of each arrow, and half the width of its label.
    links: Vec<[usize; 2]>,
    label_radii: Vec<f64>,
}

/// Where everything is.
struct Layout {
    size: Point,
    ovals: Vec<Oval>,
    arrows: Vec<Arrow>,
    /// The places of the arrows' labels. There are none if the legend gives their probabilities.
    labels: Vec<Point>,
}

/// The first state is the start.
pub(crate) fn draw(
    mut page: Page,
    states: Vec<Label>,
    outcomes: &[Ending],
    mut moves: Vec<Move>,
) -> Result<Figure> {
    let scales = ["log=x", "log=y", "log=colour", "range", "line", "x-label", "y-label"];
    page.options.refuse("a state diagram", &scales)?;
    let nodes = nodes(states, outcomes, &mut moves);
    for outcome in nodes.iter().filter_map(|node| node.outcome).sorted().dedup() {
        let pale = outcomes[outcome].colour().towards(WHITE, 0.55);
        page.explain(Key::Fill(pale), &outcomes[outcome].in_words);
    }
    let radius = |node: &Node| (node.name.width() / 2.0 + 4.5).max(Oval::HALF_HEIGHT);
    let graph = Graph {
        radii: nodes.iter().map(radius).collect(),
        links: moves.iter().map(|step| [step.from, step.to]).collect(),
        label_radii: moves.iter().map(|step| step.name.width() / 2.0 + 1.0).collect(),
    };
    let is_labelled = moves.len() <= MOST_LABELLED && widest(&graph.label_radii) <= WIDEST_LABEL;
    let plain = |width| vec![Pen::solid(INK, width); moves.len()];
    let (pens, layout) = match line::lay_out(&graph, &nodes, &page) {
        Some(layout) => (plain(0.8), layout),
        None if is_labelled => (plain(0.6), lattice::lay_out(&graph, true, &page)?),
        None => (pens(&moves, &mut page), lattice::lay_out(&graph, false, &page)?),
    };

    let arrows = layout.arrows.iter().zip(pens);
    let mut elements: Vec<_> = arrows.flat_map(|(arrow, pen)| arrow.elements(pen)).collect();
    for ((step, half), (x, y)) in moves.into_iter().zip(graph.label_radii).zip(layout.labels) {
        let ground = [(x - half, y - FONT_SIZE / 2.0), (x + half, y + FONT_SIZE / 2.0)];
        elements.push(Element::Boxes(vec![ground], WHITE));
        elements.push(Element::Text((x, y), Anchor::Middle, step.name));
    }
    for (k, (oval, node)) in layout.ovals.iter().zip(nodes).enumerate() {
        let colour = node.outcome.map(|outcome| outcomes[outcome].colour());
        let width = if k == 0 || colour.is_some() { 1.4 } else { 0.6 };
        elements.push(Element::Area(oval.outline(), colour.unwrap_or(WHITE).towards(WHITE, 0.72)));
        elements.push(Element::ring(&oval.outline(), Pen::solid(colour.unwrap_or(INK), width)));
        elements.push(Element::Text(oval.centre, Anchor::Middle, node.name));
    }
    Ok(page.around(elements, layout.size, layout.size.0 / 2.0))
}

fn widest(radii: &[f64]) -> f64 {
    2.0 * radii.iter().copied().fold(0.0, f64::max)
}

/// The ovals. The moves are made to point at them.
fn nodes(states: Vec<Label>, outcomes: &[Ending], moves: &mut [Move]) -> Vec<Node> {
    let mut nodes: Vec<_> = states.into_iter().map(|name| Node { name, outcome: None }).collect();
    let first = nodes.len();
    let are_own = OWN_ENDINGS.contains(&moves.iter().filter(|step| step.to >= first).count());
    for step in moves.iter_mut().filter(|step| step.to >= first) {
        let (outcome, Ending { name, initial, .. }) = (step.to - first, &outcomes[step.to - first]);
        if are_own || nodes.iter().all(|node| node.outcome != Some(outcome)) {
            let name = if are_own { initial } else { name };
            nodes.push(Node { name: name.into(), outcome: Some(outcome) });
        }
        step.to = nodes.iter().rposition(|node| node.outcome == Some(outcome)).unwrap_or_default();
    }
    nodes
}

/// A pen for each move that tells its probability, as the legend then explains.
fn pens(moves: &[Move], page: &mut Page) -> Vec<Pen> {
    let likelier_first = moves.iter().sorted_by(|x, y| y.probability.total_cmp(&x.probability));
    let mut kinds: Vec<_> = likelier_first.unique_by(|step| &step.name).collect();
    let (are_few, likeliest) = (kinds.len() <= MOST_PENS, kinds[0].probability);
    if are_few {
        // The commonest probability gets the plainest pen.
        kinds.sort_by_key(|kind| moves.iter().filter(|step| step.name != kind.name).count());
    } else {
        kinds.drain(1..kinds.len() - 1);
        page.remarks.insert(0, "a likelier move has a thicker arrow".into());
    }
    let pen = |step: &Move| match kinds.iter().position(|kind| kind.name == step.name) {
        Some(kind) if are_few => {
            let (colour, width) = (ARROWS[kind % ARROWS.len()], if kind == 0 { 0.6 } else { 0.9 });
            Pen { colour, width, ..legend::pen(kind, kinds.len()) }
        }
        _ => {
            let ratio = step.probability / likeliest;
            Pen::solid(INK.towards(WHITE, 0.5 * (1.0 - ratio.sqrt())), 0.2 + 1.4 * ratio)
        }
    };
    for kind in &kinds {
        page.explain(Key::Line(pen(kind)), Label::from("chance ").then(kind.name.clone()));
    }
    moves.iter().map(pen).collect()
}
