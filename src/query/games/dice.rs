//! Reads the values of `steps`, `moves`, `targets` and `start`.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::expr::{Dice, Faces, JointMove, JointMoves, Piece, Range, Tokens, Type, Weighting};
use crate::query::{Expression, Input, Name, Node, Scope};

/// Reads a number for each player, as `1,0` or `(1,0)`.
pub fn numbers(input: &Input, scope: &Scope) -> Result<Vec<Expression>> {
    let number = |tokens: &mut Tokens| {
        let number = tokens.expression(scope, Some(Type::Number))?;
        tokens.check_item(&number.root, true).and(tokens.check_count(&number.root)).map(|()| number)
    };
    input.list(number, Some(Input::constant)).or_else(|error| {
        let text = input.text().unwrap_or_default().trim();
        let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        inside.map_or(Err(error), |inside| Tokens::new(inside).list(number))
    })
}

pub fn die(input: &Input, scope: &Scope) -> Result<Dice<Name>> {
    if let Input::Text(_) = input {
        return input.parse(|tokens| tokens.dice(scope));
    }
    let (outcomes, weighting) = weighted(input, scope)?;
    let mut faces = Vec::with_capacity(outcomes.len());
    for (outcome, weight) in outcomes {
        for Range { first, last, step, is_geometric } in outcome.ranges(scope, true)? {
            let (first, last, step) = (node(first), last.map(node), step.map(node));
            let range = Range { first, last, step, is_geometric };
            faces.push(Faces { range, weight: weight.clone() });
        }
    }
    Ok(Dice::Faces(faces, weighting))
}

pub fn moves(input: &Input, scope: &Scope) -> Result<JointMoves<Name>> {
    if let Input::Text(_) = input {
        return input.parse(|tokens| tokens.joint_moves(scope));
    }
    let ((outcomes, weighting), mut moves) = (weighted(input, scope)?, Vec::new());
    for (steps, weight) in outcomes {
        if !matches!(steps, Input::List(_) | Input::Text(_)) {
            return Err(Error::invalid("a move is a step for each player, as in (1,2)"));
        }
        let steps = numbers(steps, scope)?.into_iter().map(|step| *node(step)).collect();
        moves.push(JointMove { steps, weight });
    }
    Ok(JointMoves { moves, weighting })
}

type Weighted<'a> = (&'a Input, Option<Box<Node>>);

/// The outcomes of a draw that was given as values, each with any weight.
fn weighted<'a>(input: &'a Input, scope: &Scope) -> Result<(Vec<Weighted<'a>>, Weighting)> {
    let (mut outcomes, mut has_percentage) = (Vec::new(), false);
    if let Input::Pairs(pairs) = input {
        for (outcome, weight) in pairs {
            let weight = weight.expression(scope, Type::Number)?;
            has_percentage |= weight.pieces.contains(&Piece::Symbol("percent"));
            outcomes.push((outcome, Some(node(weight))));
        }
    } else {
        outcomes.extend(input.items().iter().map(|outcome| (outcome, None)));
    }
    if outcomes.is_empty() {
        return Err(Error::invalid("give at least one outcome"));
    }
    let weights = outcomes.iter().map(|(_, weight)| (weight.as_deref(), false));
    let weighting = Weighting::of(weights, has_percentage, scope);
    Ok((outcomes, weighting))
}

fn node(expression: Expression) -> Box<Node> {
    Arc::unwrap_or_clone(expression.root).into()
}
