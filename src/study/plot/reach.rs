//! The grid of the paper's game: which positions can occur, and who wins there.

use super::page;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::number::decimal::grouped;
use crate::query::Query;
use crate::report::figure::{Figure, grid};
use crate::study::words::grid::{few_unreachable, kind};

/// Each position is looked at, which takes seconds at this limit.
const MAX_POSITIONS: u64 = 400_000_000;

pub(super) fn draw(query: &Query, context: &Context) -> Result<Figure> {
    let game = &query.case().coin.ok_or_else(|| {
        Error::invalid("'plot reach' belongs to the paper's game; 'plot positions' takes any")
    })?;
    let positions = game.m.saturating_mul(game.n);
    if positions > MAX_POSITIONS {
        let message = "a figure shows up to 4*10^8 positions; choose smaller `m` and `n`";
        return Err(Error::too_large(message));
    }
    let (reach, model) = (game.reach(context)?, Model::from(*game));
    let few = few_unreachable(game, &reach);
    let summary = match few.len() {
        1..=4 => format!("unreachable: {}", few.join(", ")),
        _ => format!("{} of {} reachable", grouped(reach.reachable()), grouped(positions)),
    };
    let kind = |x, y| kind(&model, &reach, x, y) as usize;
    grid::draw(page(query, &[]), [game.m, game.n], &summary, kind, || context.check())
}
