//! A state diagram: an oval for each state, and an arrow for each move.

mod arrow;
mod layout;
mod line;

use self::arrow::{Arrow, Oval};
use self::layout::Lattice;
use super::chart::USUAL_WIDTH;
use super::label::FONT_SIZE;
use super::legend::{self, Annotations, Ending, Key};
use super::scene::{Anchor, Colour, Element, INK, Pen, Point, SERIES, Scene, WHITE};
use super::{Figure, FigureOptions, Label};
use crate::error::Result;

/// With more arrows than this, their probabilities would hide them, and go in the legend.
const MOST_LABELLED: usize = 24;
/// So it does if a probability is wider than this many points, which hold nine digits.
const WIDEST_LABEL: f64 = 48.0;
/// The legend tells this many probabilities apart by their pens. Beyond that, likelier is thicker.
const MOST_PENS: usize = 6;
/// The colours of those pens, which leave out Alice's and Bob's.
const ARROWS: [Colour; 3] = [INK, SERIES[4], SERIES[3]];
/// If the arrows to the outcomes number in this range, each gets a small oval of its own. Shared
/// ovals would draw them across the whole diagram.
const OWN_ENDINGS: std::ops::RangeInclusive<usize> = 7..=26;

/// With more ovals than this, the default size suits a slide, and not the text of a page.
const MOST_IN_TEXT: usize = 30;

pub(crate) struct Move {
    pub from: usize,
    /// The outcomes are numbered after the states.
    pub to: usize,
    pub probability: f64,
    pub name: Label,
}

pub(crate) struct Diagram {
    pub title: Vec<Label>,
    /// The name of each state. The first is the start.
    pub states: Vec<String>,
    pub outcomes: Vec<Ending>,
    pub moves: Vec<Move>,
    pub remarks: Vec<Label>,
}

/// An oval: a state, or the outcome of this number.
struct Node {
    name: Label,
    outcome: Option<usize>,
}

/// Where everything is.
struct Layout {
    size: Point,
    ovals: Vec<Oval>,
    arrows: Vec<Arrow>,
    /// The places of the arrows' labels, unless the legend is to give their probabilities.
    labels: Option<Vec<Point>>,
}

impl Diagram {
    pub fn draw(mut self, options: &FigureOptions) -> Result<Figure> {
        let scales = ["log=x", "log=y", "log=colour", "range", "line", "x-label", "y-label"];
        options.refuse("a state diagram", &scales)?;
        let title = options.title_or(std::mem::take(&mut self.title));
        let mut words = Annotations { title, ..Annotations::default() };
        let nodes = self.nodes(&mut words);
        words.remarks.append(&mut self.remarks);
        let (layout, pens) = match self.in_line(&nodes, &words, options) {
            Some(layout) => (layout, vec![Pen::solid(INK, 0.8); self.moves.len()]),
            None => self.on_lattice(&nodes, &mut words, options)?,
        };

        let mut elements: Vec<_> =
            layout.arrows.iter().zip(pens).flat_map(|(arrow, pen)| arrow.elements(pen)).collect();
        for (step, (x, y)) in self.moves.iter().zip(layout.labels.unwrap_or_default()) {
            let half = (step.name.width() / 2.0 + 1.0, FONT_SIZE / 2.0);
            let ground = [(x - half.0, y - half.1), (x + half.0, y + half.1)];
            elements.push(Element::Boxes(vec![ground], WHITE));
            elements.push(Element::Text((x, y), Anchor::Middle, step.name.clone()));
        }
        for (k, (oval, node)) in layout.ovals.iter().zip(nodes).enumerate() {
            let colour = node.outcome.map(|outcome| self.outcomes[outcome].colour());
            let width = if k == 0 || colour.is_some() { 1.4 } else { 0.6 };
            elements
                .push(Element::Area(oval.outline(), colour.unwrap_or(WHITE).towards(WHITE, 0.72)));
            elements.push(Element::ring(&oval.outline(), Pen::solid(colour.unwrap_or(INK), width)));
            elements.push(Element::Text(oval.centre, Anchor::Middle, node.name));
        }
        let plot = Scene::new(layout.size, elements);
        Ok(Figure::new(words.around(plot, layout.size.0 / 2.0), options))
    }

    /// The ovals. The moves are made to point at them.
    fn nodes(&mut self, words: &mut Annotations) -> Vec<Node> {
        let state = |name: &String| Node { name: Label::plain(name), outcome: None };
        let mut nodes: Vec<_> = self.states.iter().map(state).collect();
        let first = nodes.len();
        let are_own =
            OWN_ENDINGS.contains(&self.moves.iter().filter(|step| step.to >= first).count());
        let mut places = vec![None; self.outcomes.len()];
        for step in self.moves.iter_mut().filter(|step| step.to >= first) {
            let (outcome, place) = (step.to - first, &mut places[step.to - first]);
            if are_own || place.is_none() {
                *place = Some(nodes.len());
                let Ending { name, initial, .. } = &self.outcomes[outcome];
                let name = Label::plain(if are_own { initial } else { name });
                nodes.push(Node { name, outcome: Some(outcome) });
            }
            step.to = place.unwrap_or_default();
        }
        let reached = self.outcomes.iter().zip(places).filter(|(_, place)| place.is_some());
        words.legend.extend(reached.map(|(outcome, _)| outcome.entry(0.55)));
        nodes
    }

    fn links(&self) -> Vec<[usize; 2]> {
        self.moves.iter().map(|step| [step.from, step.to]).collect()
    }

    fn widest_label(&self) -> f64 {
        self.moves.iter().map(|step| step.name.width()).fold(0.0, f64::max)
    }

    /// A straight line, with the first outcome on the right.
    fn in_line(
        &self,
        nodes: &[Node],
        words: &Annotations,
        options: &FigureOptions,
    ) -> Option<Layout> {
        let mut path = line::path(nodes.len(), &self.links())?;
        let [left, right] = [path[0], path[path.len() - 1]].map(|end| nodes[end].outcome);
        if left.is_some_and(|left| right.is_none_or(|right| left < right)) {
            path.reverse();
        }
        let size = |usual| size(options, words, usual);
        line::lay_out(&path, &radii(nodes), &self.links(), self.widest_label(), size)
    }

    fn on_lattice(
        &self,
        nodes: &[Node],
        words: &mut Annotations,
        options: &FigureOptions,
    ) -> Result<(Layout, Vec<Pen>)> {
        let is_labelled = self.moves.len() <= MOST_LABELLED && self.widest_label() <= WIDEST_LABEL;
        let plain = || vec![Pen::solid(INK, 0.6); self.moves.len()];
        let pens = if is_labelled { plain() } else { self.pens(words) };
        let (radii, links) = (radii(nodes), self.links());
        let widest = 2.0 * radii.iter().copied().fold(0.0, f64::max);
        let pitch = Lattice::pitch(widest, is_labelled);
        let is_large = nodes.len() > MOST_IN_TEXT;
        let usual = if is_large { Lattice::good_width(nodes.len(), pitch) } else { USUAL_WIDTH };
        let (width, height) = size(options, words, usual);
        let lattice = Lattice::new(nodes.len(), widest, pitch, width, height)
            .map_err(|side| options.too_small("the states do not fit", side, "leave it out"))?;
        let (centres, height) = lattice.arrange(nodes.len(), &links);
        let oval = |(centre, radius)| Oval { centre, radius };
        let ovals: Vec<_> = centres.into_iter().zip(radii).map(oval).collect();
        let arrows = arrow::route(&ovals, &links, (width, height));
        let labels = is_labelled.then(|| self.clearest_points(&arrows, &ovals));
        Ok((Layout { size: (width, height), ovals, arrows, labels }, pens))
    }

    /// A pen for each move that tells its probability.
    fn pens(&self, words: &mut Annotations) -> Vec<Pen> {
        let mut kinds: Vec<_> =
            self.moves.iter().map(|step| (step.probability, &step.name)).collect();
        kinds.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.cmp(y.1)));
        kinds.dedup();
        if kinds.len() <= MOST_PENS {
            // The commonest probability gets the plainest pen.
            let uses = |name: &Label| self.moves.iter().filter(|step| step.name == *name).count();
            kinds.sort_by_key(|kind| std::cmp::Reverse(uses(kind.1)));
        }
        let pen = |kind: usize| {
            if kinds.len() <= MOST_PENS {
                let (colour, width) =
                    (ARROWS[kind % ARROWS.len()], if kind == 0 { 0.6 } else { 0.9 });
                return Pen { colour, width, ..legend::pen(kind, kinds.len()) };
            }
            let ratio = kinds[kind].0 / kinds[0].0;
            Pen::solid(INK.towards(WHITE, 0.5 * (1.0 - ratio.sqrt())), 0.2 + 1.4 * ratio)
        };
        let entry = |kind: usize| {
            (Key::Line(pen(kind)), Label::plain("chance ").then(kinds[kind].1.clone()))
        };
        if kinds.len() <= MOST_PENS {
            words.legend.extend((0..kinds.len()).map(entry));
        } else {
            words.legend.extend([0, kinds.len() - 1].map(entry));
            words.remarks.insert(0, Label::plain("a likelier move has a thicker arrow"));
        }
        let kind = |step: &Move| kinds.iter().position(|kind| *kind.1 == step.name);
        self.moves.iter().map(|step| pen(kind(step).unwrap_or(0))).collect()
    }

    /// For each move's probability, the point of its arrow that is clearest of everything else.
    fn clearest_points(&self, arrows: &[Arrow], ovals: &[Oval]) -> Vec<Point> {
        let mut taken = ovals.to_vec();
        for (k, step) in self.moves.iter().enumerate() {
            let radius = step.name.width() / 2.0 + 1.0;
            taken.push(Oval { centre: arrow::clearest_point(arrows, k, &taken, radius), radius });
        }
        taken[ovals.len()..].iter().map(|label| label.centre).collect()
    }
}

fn radii(nodes: &[Node]) -> Vec<f64> {
    nodes.iter().map(|node| (node.name.width() / 2.0 + 4.5).max(Oval::HALF_HEIGHT)).collect()
}

/// The width of the figure, and the height that its words leave if one was given.
fn size(options: &FigureOptions, words: &Annotations, usual_width: f64) -> (f64, Option<f64>) {
    let width = options.width().unwrap_or(usual_width);
    (width, options.height().map(|height| height - words.height(width)))
}
