//! A state diagram: an oval for each state, and an arrow for each move.

mod arrow;
mod layout;
mod line;

use self::arrow::{Arrow, Oval};
use self::layout::Board;
use super::chart::USUAL_WIDTH;
use super::key::{self, Ending, Key, Words};
use super::label::FONT_SIZE;
use super::scene::{Anchor, Colour, INK, Pen, Point, SERIES, Scene, Shape, WHITE};
use super::{Figure, Label, Look};
use crate::error::Result;

/// With more arrows than this, their chances would hide them, and the legend gives them instead.
const MOST_LABELLED: usize = 24;
/// So it does if a chance is wider than this many points, which hold nine digits.
const WIDEST_LABEL: f64 = 48.0;
/// The legend tells this many chances apart by their pens. Beyond that, likelier is thicker.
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
    pub chance: f64,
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
struct Plan {
    size: Point,
    ovals: Vec<Oval>,
    arrows: Vec<Arrow>,
    /// The places of the arrows' labels, unless the legend is to give their chances.
    labels: Option<Vec<Point>>,
}

impl Diagram {
    pub fn draw(mut self, look: &Look) -> Result<Figure> {
        let scales = ["log=x", "log=y", "log=colour", "range", "line", "x-label", "y-label"];
        look.refuse("a state diagram", &scales)?;
        let title = look.title_or(std::mem::take(&mut self.title));
        let mut words = Words { title, ..Words::default() };
        let nodes = self.nodes(&mut words);
        words.remarks.append(&mut self.remarks);
        let (plan, pens) = match self.in_line(&nodes, &words, look) {
            Some(plan) => (plan, vec![Pen::solid(INK, 0.8); self.moves.len()]),
            None => self.on_board(&nodes, &mut words, look)?,
        };

        let mut shapes: Vec<_> =
            plan.arrows.iter().zip(pens).flat_map(|(arrow, pen)| arrow.shapes(pen)).collect();
        for (step, (x, y)) in self.moves.iter().zip(plan.labels.unwrap_or_default()) {
            let half = (step.name.width() / 2.0 + 1.0, FONT_SIZE / 2.0);
            shapes.push(Shape::Boxes(
                vec![[(x - half.0, y - half.1), (x + half.0, y + half.1)]],
                WHITE,
            ));
            shapes.push(Shape::Text((x, y), Anchor::Middle, step.name.clone()));
        }
        for (k, (oval, node)) in plan.ovals.iter().zip(nodes).enumerate() {
            let colour = node.outcome.map(|outcome| self.outcomes[outcome].colour());
            let pen = Pen::solid(
                colour.unwrap_or(INK),
                if k == 0 || colour.is_some() { 1.4 } else { 0.6 },
            );
            shapes.push(Shape::Area(oval.outline(), colour.unwrap_or(WHITE).towards(WHITE, 0.72)));
            shapes.push(Shape::ring(&oval.outline(), pen));
            shapes.push(Shape::Text(oval.centre, Anchor::Middle, node.name));
        }
        Ok(Figure::new(words.around(Scene::new(plan.size, shapes), plan.size.0 / 2.0), look))
    }

    /// The ovals. The moves are made to point at them.
    fn nodes(&mut self, words: &mut Words) -> Vec<Node> {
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
        words.legend.extend(reached.map(|(outcome, _)| {
            (Key::Fill(outcome.colour().towards(WHITE, 0.55)), Label::plain(&outcome.in_words))
        }));
        nodes
    }

    fn links(&self) -> Vec<[usize; 2]> {
        self.moves.iter().map(|step| [step.from, step.to]).collect()
    }

    fn widest_label(&self) -> f64 {
        self.moves.iter().map(|step| step.name.width()).fold(0.0, f64::max)
    }

    /// A straight line, with the first outcome on the right.
    fn in_line(&self, nodes: &[Node], words: &Words, look: &Look) -> Option<Plan> {
        let mut path = line::path(nodes.len(), &self.links())?;
        let [left, right] = [path[0], path[path.len() - 1]].map(|end| nodes[end].outcome);
        if left.is_some_and(|left| right.is_none_or(|right| left < right)) {
            path.reverse();
        }
        let size = |usual| size(look, words, usual);
        line::plan(&path, &radii(nodes), &self.links(), self.widest_label(), size)
    }

    fn on_board(&self, nodes: &[Node], words: &mut Words, look: &Look) -> Result<(Plan, Vec<Pen>)> {
        let is_labelled = self.moves.len() <= MOST_LABELLED && self.widest_label() <= WIDEST_LABEL;
        let pens = if is_labelled {
            vec![Pen::solid(INK, 0.6); self.moves.len()]
        } else {
            self.pens(words)
        };
        let (radii, links) = (radii(nodes), self.links());
        let widest = 2.0 * radii.iter().copied().fold(0.0, f64::max);
        let pitch = Board::pitch(widest, is_labelled);
        let usual = if nodes.len() <= MOST_IN_TEXT {
            USUAL_WIDTH
        } else {
            Board::good_width(nodes.len(), pitch)
        };
        let (width, height) = size(look, words, usual);
        let board = Board::new(nodes.len(), widest, pitch, width, height)
            .map_err(|side| look.too_small("the states do not fit", side, "leave it out"))?;
        let (centres, height) = board.arrange(nodes.len(), &links);
        let ovals: Vec<_> = centres
            .into_iter()
            .zip(radii)
            .map(|(centre, radius)| Oval { centre, radius })
            .collect();
        let arrows = arrow::route(&ovals, &links, (width, height));
        let labels = is_labelled.then(|| self.clearest_points(&arrows, &ovals));
        Ok((Plan { size: (width, height), ovals, arrows, labels }, pens))
    }

    /// A pen for each move that tells its chance.
    fn pens(&self, words: &mut Words) -> Vec<Pen> {
        let mut kinds: Vec<_> = self.moves.iter().map(|step| (step.chance, &step.name)).collect();
        kinds.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.cmp(y.1)));
        kinds.dedup();
        if kinds.len() <= MOST_PENS {
            // The commonest chance gets the plainest pen.
            let uses = |name: &Label| self.moves.iter().filter(|step| step.name == *name).count();
            kinds.sort_by_key(|kind| std::cmp::Reverse(uses(kind.1)));
        }
        let pen = |kind: usize| match kinds.len() {
            ..=MOST_PENS => {
                let (colour, width) =
                    (ARROWS[kind % ARROWS.len()], if kind == 0 { 0.6 } else { 0.9 });
                Pen { colour, width, ..key::pen(kind, kinds.len()) }
            }
            _ => {
                let share = kinds[kind].0 / kinds[0].0;
                Pen::solid(INK.towards(WHITE, 0.5 * (1.0 - share.sqrt())), 0.2 + 1.4 * share)
            }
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

    /// For each move's chance, the point of its arrow that is clearest of everything else.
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
fn size(look: &Look, words: &Words, usual_width: f64) -> (f64, Option<f64>) {
    let width = look.width().unwrap_or(usual_width);
    (width, look.height().map(|height| height - words.height(width)))
}
