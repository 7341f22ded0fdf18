//! A chain whose states form a path, as the gambler's ruin does, is drawn in a straight line.
//! Arrows to the right arch above it, and those to the left below it.

use std::f64::consts::FRAC_PI_2;

use super::arrow::{Arrow, Oval};
use super::{Graph, Layout, Node, widest};
use crate::report::figure::page::{EDGE, Page, USUAL_WIDTH};

/// The room between two ovals: the least, the least that is chosen unasked, and the most.
const GAPS: [f64; 3] = [7.0, 15.0, 45.0];
/// How far an arrow arches, and how far its label is from it.
const BOW: f64 = 11.0;
const TO_LABEL: f64 = 7.0;
/// What arrows with their labels take on one side of the line, and what loops take.
const HALF_HEIGHT: f64 = 27.0;
const LOOP_HEIGHT: f64 = 36.0;
/// The room between two labels, and with a loop between them.
const BETWEEN_LABELS: [f64; 2] = [3.0, 18.0];

/// The nodes from one end to the other, if the links join them in a path.
fn path(nodes: usize, links: &[[usize; 2]]) -> Option<Vec<usize>> {
    let is_linked = |x, y| x != y && (links.contains(&[x, y]) || links.contains(&[y, x]));
    let neighbours = |node| (0..nodes).filter(move |&other| is_linked(node, other));
    let mut path = vec![(0..nodes).find(|&node| neighbours(node).count() == 1)?];
    while let Some(next) = neighbours(path[path.len() - 1]).find(|next| !path.contains(next)) {
        path.push(next);
    }
    let pairs = (0..nodes).map(|node| neighbours(node).count()).sum::<usize>() / 2;
    (path.len() == nodes && pairs == nodes - 1).then_some(path)
}

/// The layout with the first outcome on the right, unless there is no path or it does not fit.
pub(super) fn lay_out(graph: &Graph, nodes: &[Node], page: &Page) -> Option<Layout> {
    let Graph { radii, links, label_radii } = graph;
    let mut path = path(nodes.len(), links)?;
    let [left, right] = [path[0], path[path.len() - 1]].map(|end| nodes[end].outcome);
    if left.is_some_and(|left| right.is_none_or(|right| left < right)) {
        path.reverse();
    }
    let (count, widest, widest_label) = (path.len() as f64, widest(radii), widest(label_radii));
    let has_loops = links.iter().any(|[from, to]| from == to);
    let [least, usual, most] =
        GAPS.map(|gap| (widest + gap).max(widest_label + BETWEEN_LABELS[usize::from(has_loops)]));
    let ends = 2.0 * EDGE + widest.max(if has_loops { widest_label } else { 0.0 });
    let (width, height) = page.room(USUAL_WIDTH.max((ends + usual * (count - 1.0)).ceil()));
    let pitch = most.min((width - ends) / (count - 1.0));

    let place = |node| path.iter().position(|&other| other == node).unwrap_or(0);
    let has_returns = links.iter().any(|&[from, to]| place(to) < place(from))
        && links.iter().any(|&[from, to]| place(to) > place(from));
    let (bow, below) = if has_returns { (BOW, HALF_HEIGHT) } else { (0.0, HALF_HEIGHT - BOW) };
    let needed = below + if has_loops { LOOP_HEIGHT } else { below };
    let height = height.unwrap_or(needed);
    if pitch < least || height < needed {
        return None;
    }
    let level = below + (height - needed) / 2.0;
    let oval = |(node, &radius)| {
        let across = width / 2.0 + pitch * (place(node) as f64 - (count - 1.0) / 2.0);
        Oval { centre: (across, level), radius }
    };
    let ovals: Vec<_> = radii.iter().enumerate().map(oval).collect();
    let arrow = |&[from, to]: &[usize; 2]| match from == to {
        true => Arrow::looped(&ovals[from], FRAC_PI_2),
        false => Arrow::bowed(&ovals[from], &ovals[to], bow),
    };
    let arrows: Vec<_> = links.iter().map(arrow).collect();
    let label = |(arrow, &[from, to]): (&Arrow, &[usize; 2])| {
        // A straight arrow's label must clear the ovals as well.
        let away = TO_LABEL + if bow == 0.0 && from != to { Oval::HALF_HEIGHT / 2.0 } else { 0.0 };
        let up = arrow.middle().1;
        let across = (ovals[from].centre.0 + ovals[to].centre.0) / 2.0;
        (across, if up < level - 1.0 { up - away } else { up + away })
    };
    let labels = arrows.iter().zip(links).map(label).collect();
    Some(Layout { size: (width, height), ovals, arrows, labels })
}
