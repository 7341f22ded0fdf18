//! The state diagram.

use super::{endings_of, title};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::query::Query;
use crate::report::figure::diagram::{Diagram, Move};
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
        moves.extend(matrix.row(from).into_iter().map(|(to, chance)| {
            let (fraction, chance) = (chance.to_string(), chance.to_f64());
            let is_short = fraction.len() <= LONGEST_FRACTION;
            let name =
                Label::plain(if is_short { fraction } else { format!("about {chance:.2e}") });
            Move { from, to, probability: chance, name }
        }));
    }
    if moves.len() > MAX_ARROWS {
        return Err(too_large());
    }
    if let Some((rows, _)) = symbolic {
        for (step, (_, formula)) in moves.iter_mut().zip(rows.into_iter().flatten()) {
            step.name = Label::formula(&formula.shortest(false).0.replace(' ', ""));
        }
    }
    let name = |state| {
        let position = matrix.position(state);
        game.label(position).unwrap_or_else(|| game.state_in_words(position).replace('-', "−"))
    };
    let ovals = match game {
        Game::BuiltIn(model) => {
            let players: Vec<_> = model.players().iter().map(ToString::to_string).collect();
            let wrapped =
                if model.tracks()[0].modulus.is_some() { ", modulo the target" } else { "" };
            format!("chips of {}{wrapped}", players.join(", "))
        }
        _ if game.state_names().is_empty() => "the one position".into(),
        _ => game.state_names().replace(',', ", "),
    };
    let key = format!("ovals: {ovals}; play starts at the bold one");
    let diagram = Diagram {
        title: title(query, &[]),
        states: (0..matrix.states()).map(name).collect(),
        outcomes: endings_of(matrix.outcomes()),
        moves,
        remarks: vec![Label::plain(key)],
    };
    diagram.draw(&query.options.figure)
}
