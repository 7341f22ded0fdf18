//! The state diagram.

use super::Job;
use crate::error::{Error, Result};
use crate::report::figure::diagram::{Diagram, Move};
use crate::report::figure::{Figure, Label};

/// More states or arrows than these cannot be followed on a slide.
const MAX_STATES: usize = 36;
const MAX_ARROWS: usize = 700;
/// A longer fraction is shown as a rounded decimal.
const LONGEST_FRACTION: usize = 24;

pub(super) fn draw(job: &Job) -> Result<Figure> {
    let model = job.request.model()?;
    model.check_finite("a state diagram")?;
    let too_large = || {
        Error::too_large(format!(
            "a state diagram has up to {MAX_STATES} states and {MAX_ARROWS} arrows, and this game \
             has more; 'export' with `to=dot` gives its chain to Graphviz"
        ))
    };
    let matrix = model.matrix_up_to(MAX_STATES, job.context)?.ok_or_else(too_large)?;
    let row = |from: usize| {
        matrix.row(from).into_iter().map(move |(to, chance)| {
            let (fraction, chance) = (chance.to_string(), chance.to_f64());
            let is_short = fraction.len() <= LONGEST_FRACTION;
            let chance_in_words = if is_short { fraction } else { format!("about {chance:.2e}") };
            Move { from, to, chance, chance_in_words }
        })
    };
    let moves: Vec<_> = (0..matrix.states()).flat_map(row).collect();
    if moves.len() > MAX_ARROWS {
        return Err(too_large());
    }
    let name =
        |state| matrix.position(state).iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let players: Vec<_> = model.players().iter().map(ToString::to_string).collect();
    let wrapped = if model.tracks()[0].modulus.is_some() { ", modulo the target" } else { "" };
    let key =
        format!("ovals: chips of {}{wrapped}; play starts at the bold one", players.join(", "));
    let diagram = Diagram {
        title: job.title(&[])?,
        states: (0..matrix.states()).map(name).collect(),
        outcomes: matrix.outcomes().into(),
        moves,
        remarks: vec![Label::plain(key)],
    };
    diagram.draw(&job.look)
}
