//! The grid of the paper's game: which positions can occur, and who wins there.

use super::title;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::number::decimal::grouped;
use crate::query::Query;
use crate::report::figure::Figure;
use crate::report::figure::grid::Grid;
use crate::study::words::grid;

/// Each position is looked at, which takes seconds at this limit.
const MAX_POSITIONS: u64 = 400_000_000;

pub(super) fn draw(query: &Query, context: &Context) -> Result<Figure> {
    let game = &query.case().coin.ok_or_else(|| {
        Error::invalid("'plot reach' belongs to the paper's game; 'plot positions' takes any")
    })?;
    if game.m().saturating_mul(game.n()) > MAX_POSITIONS {
        return Err(Error::too_large(
            "a figure shows up to 4*10^8 positions; choose smaller `m` and `n`",
        ));
    }
    let (reach, title, options) = (&game.reach(context)?, title(query, &[]), &query.options.figure);
    let summary = match grid::few_unreachable(game, reach) {
        Some(few) if (1..=4).contains(&few.len()) => {
            let names: Vec<_> = few.iter().map(|(x, y)| format!("({x}, {y})")).collect();
            format!("unreachable: {}", names.join(", "))
        }
        _ => {
            format!("{} of {} reachable", grouped(reach.reachable()), grouped(game.m() * game.n()))
        }
    };
    let model = Model::from(game);
    let kind = |x, y| grid::kind(&model, reach, x, y) as usize;
    Grid { title, summary, size: [game.m(), game.n()] }.draw(kind, || context.check(), options)
}
