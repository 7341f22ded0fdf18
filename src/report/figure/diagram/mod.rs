//! A state diagram: an oval for each state, and an arrow for each move.

mod arrow;
mod layout;

use self::arrow::{Arrow, Oval};
use self::layout::Board;
use super::chart::USUAL_WIDTH;
use super::key::{self, Key, Words};
use super::label::FONT_SIZE;
use super::scene::{Anchor, Colour, INK, Pen, SERIES, Scene, Shape, WHITE};
use super::{Figure, Label, Look};
use crate::error::Result;
use crate::model::Outcome;

/// With more arrows than this, their chances would hide them, and the legend gives them instead.
const MOST_LABELLED: usize = 24;
/// So it does if a chance has more characters than this.
const LONGEST_LABEL: usize = 9;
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
    pub chance_in_words: String,
}

pub(crate) struct Diagram {
    pub title: Vec<Label>,
    /// The name of each state. The first is the start.
    pub states: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub moves: Vec<Move>,
    pub remarks: Vec<Label>,
}

impl Diagram {
    pub fn draw(mut self, look: &Look) -> Result<Figure> {
        let scales = ["log=x", "log=y", "log=colour", "range", "line", "x-label", "y-label"];
        look.refuse("a state diagram", &scales)?;
        let title = look.title_or(std::mem::take(&mut self.title));
        let mut words = Words { title, ..Words::default() };
        let nodes = self.nodes(&mut words);
        let is_labelled = self.moves.len() <= MOST_LABELLED
            && self.moves.iter().all(|step| step.chance_in_words.len() <= LONGEST_LABEL);
        let pens = if is_labelled {
            vec![Pen::solid(INK, 0.6); self.moves.len()]
        } else {
            self.pens(&mut words)
        };
        words.remarks.append(&mut self.remarks);

        let radius = |label: &Label| (label.width() / 2.0 + 4.5).max(Oval::HALF_HEIGHT);
        let widest = nodes.iter().map(|node| 2.0 * radius(&node.0)).fold(0.0, f64::max);
        let pitch = Board::pitch(widest, is_labelled);
        let usual = if nodes.len() <= MOST_IN_TEXT {
            USUAL_WIDTH
        } else {
            Board::good_width(nodes.len(), pitch)
        };
        let width = look.width().unwrap_or(usual);
        let height = look.height().map(|height| height - words.height(width));
        let board = Board::new(nodes.len(), widest, pitch, width, height)?;
        let links: Vec<_> = self.moves.iter().map(|step| [step.from, step.to]).collect();
        let (centres, height) = board.arrange(nodes.len(), &links);
        let ovals = centres.into_iter().zip(&nodes);
        let ovals: Vec<_> =
            ovals.map(|(centre, node)| Oval { centre, radius: radius(&node.0) }).collect();

        let arrows = arrow::route(&ovals, &links, (width, height));
        let mut shapes: Vec<_> =
            arrows.iter().zip(pens).flat_map(|(arrow, pen)| arrow.shapes(pen)).collect();
        if is_labelled {
            shapes.extend(self.labels(&arrows, &ovals));
        }
        for (k, (oval, (label, fill))) in ovals.iter().zip(nodes).enumerate() {
            let is_special = k == 0 || k >= self.states.len();
            let pen = Pen::solid(
                if k < self.states.len() { INK } else { fill },
                if is_special { 1.4 } else { 0.6 },
            );
            shapes.push(Shape::Area(oval.outline(), fill.towards(WHITE, 0.72)));
            shapes.push(Shape::ring(&oval.outline(), pen));
            shapes.push(Shape::Text(oval.centre, Anchor::Middle, label));
        }
        Ok(Figure::new(words.around(Scene::new((width, height), shapes), width / 2.0), look))
    }

    /// The name and the colour of each oval. The moves are made to point at them.
    fn nodes(&mut self, words: &mut Words) -> Vec<(Label, Colour)> {
        let state = |name: &String| (Label::plain(name.replace('-', "−")), WHITE);
        let mut nodes: Vec<_> = self.states.iter().map(state).collect();
        let first = nodes.len();
        let are_own =
            OWN_ENDINGS.contains(&self.moves.iter().filter(|step| step.to >= first).count());
        let mut places = vec![None; self.outcomes.len()];
        for step in self.moves.iter_mut().filter(|step| step.to >= first) {
            let (outcome, place) = (self.outcomes[step.to - first], &mut places[step.to - first]);
            if are_own || place.is_none() {
                *place = Some(nodes.len());
                let name = match outcome {
                    Outcome::Win(player) if are_own => player.to_string()[..1].to_owned(),
                    Outcome::Win(player) => player.to_string(),
                    Outcome::Named(..) => outcome.title(),
                    Outcome::Draw => if are_own { "=" } else { "draw" }.into(),
                };
                nodes.push((Label::plain(name), Colour::of(outcome)));
            }
            step.to = place.unwrap_or_default();
        }
        let reached = self.outcomes.iter().zip(places).filter(|(_, place)| place.is_some());
        words.legend.extend(reached.map(|(&outcome, _)| {
            (
                Key::Fill(Colour::of(outcome).towards(WHITE, 0.55)),
                Label::plain(key::in_words(outcome)),
            )
        }));
        nodes
    }

    /// A pen for each move that tells its chance.
    fn pens(&self, words: &mut Words) -> Vec<Pen> {
        let mut kinds: Vec<_> =
            self.moves.iter().map(|step| (step.chance, &step.chance_in_words)).collect();
        kinds.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.cmp(y.1)));
        kinds.dedup();
        if kinds.len() <= MOST_PENS {
            // The commonest chance gets the plainest pen.
            let uses =
                |words: &String| self.moves.iter().filter(|m| m.chance_in_words == *words).count();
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
        let entry =
            |kind: usize| (Key::Line(pen(kind)), Label::plain(format!("chance {}", kinds[kind].1)));
        if kinds.len() <= MOST_PENS {
            words.legend.extend((0..kinds.len()).map(entry));
        } else {
            words.legend.extend([0, kinds.len() - 1].map(entry));
            words.remarks.push(Label::plain("a likelier move has a thicker arrow"));
        }
        let kind = |step: &Move| kinds.iter().position(|kind| *kind.1 == step.chance_in_words);
        self.moves.iter().map(|step| pen(kind(step).unwrap_or(0))).collect()
    }

    /// Each move's chance, on its arrow where that is clearest of everything else.
    fn labels(&self, arrows: &[Arrow], ovals: &[Oval]) -> Vec<Shape> {
        let (mut taken, mut shapes) = (ovals.to_vec(), Vec::new());
        for (k, step) in self.moves.iter().enumerate() {
            let label = Label::plain(&step.chance_in_words);
            let radius = label.width() / 2.0 + 1.0;
            let (x, y) = arrow::clearest_point(arrows, k, &taken, radius);
            let corners = [(x - radius, y - FONT_SIZE / 2.0), (x + radius, y + FONT_SIZE / 2.0)];
            shapes.extend([
                Shape::Boxes(vec![corners], WHITE),
                Shape::Text((x, y), Anchor::Middle, label),
            ]);
            taken.push(Oval { centre: (x, y), radius });
        }
        shapes
    }
}
