// TEMPORARY: this file is the only part of `figure` that knows a game. Move it into `plot`.

use super::grid::Grid;
use super::{Figure, FigureOptions, Label};
use crate::context::Context;
use crate::error::Result;
use crate::model::{CoinGame, Model};
use crate::number::decimal::grouped;
use crate::report::grid;
use crate::theory::Reach;

pub(crate) fn draw(
    game: &CoinGame,
    reach: &Reach,
    title: Vec<Label>,
    options: &FigureOptions,
    context: &Context,
) -> Result<Figure> {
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
