//! The state diagram.

use itertools::Itertools;

use super::{endings_of, modulo, page};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::query::Query;
use crate::report::figure::diagram::{self, Move};
use crate::report::figure::{Figure, Label};
use crate::study::commands::Transitions;

/// More states or arrows than these cannot be followed on a slide.
const MAX_STATES: usize = 36;
const MAX_ARROWS: usize = 700;
/// A longer fraction is shown as a rounded decimal.
const LONGEST_FRACTION: usize = 24;

pub(super) fn draw(query: &Query, context: &Context) -> Result<Figure> {
    let game = query.case().game()?;
    game.check_finite("a state diagram")?;
    let too_large = || {
        Error::too_large(format!(
            "a state diagram has up to {MAX_STATES} states and {MAX_ARROWS} arrows, and this game \
             has more; 'export' with `to=dot` gives its chain to Graphviz"
        ))
    };
    let Transitions { matrix, symbolic } =
        Transitions::of(query, MAX_STATES, context)?.ok_or_else(too_large)?;
    let mut moves = Vec::new();
    for from in 0..matrix.states() {
        for (to, fraction) in matrix.row(from) {
            let (name, probability) = (fraction.to_string(), fraction.to_f64());
            let is_short = name.len() <= LONGEST_FRACTION;
            let name = if is_short { name } else { format!("about {probability:.2e}") };
            moves.push(Move { from, to, probability, name: name.into() });
        }
    }
    if moves.len() > MAX_ARROWS {
        return Err(too_large());
    }
    let formulas = symbolic.into_iter().flat_map(|(rows, _)| rows).flatten();
    for (step, (_, formula)) in moves.iter_mut().zip(formulas) {
        step.name = Label::formula(&formula.short(false));
    }
    let ovals = match game.model() {
        Some(model) => {
            let comma = if modulo(model).is_empty() { "" } else { "," };
            format!("chips of {}{comma}{}", model.players().iter().join(", "), modulo(model))
        }
        None if game.state_names().is_empty() => "the one position".into(),
        None => game.state_names().replace(',', ", "),
    };
    let mut page = page(query, &[]);
    page.remark(format!("ovals: {ovals}; play starts at the bold one"));
    let name = |position| match game.label(position) {
        Some(label) => label.into(),
        None => Label::signed(game.state_in_words(position)),
    };
    let states = (0..matrix.states()).map(|state| name(matrix.position(state))).collect();
    diagram::draw(page, states, &endings_of(matrix.outcomes()), moves)
}
