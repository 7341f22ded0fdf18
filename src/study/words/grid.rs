//! The m x n grid of positions, sorted into kinds, for the terminal and for figures.

use itertools::Itertools;

use crate::model::{CoinGame, Model, Outcome, Player};
use crate::theory::Reach;

/// A grid with more columns or rows than this does not fit a terminal.
const MOST_COLUMNS: u64 = 72;
const MOST_ROWS: u64 = 60;
/// Unreachable positions are named if there are no more than this.
const MOST_NAMED: u64 = 12;

pub enum Kind {
    AliceWins,
    BobWins,
    Reachable,
    Unreachable,
}

pub fn kind(model: &Model, reach: &Reach, x: u64, y: u64) -> Kind {
    match model.outcome(model.finishers(&[x as i64, y as i64])) {
        _ if !reach.contains(x, y) => Kind::Unreachable,
        Some(Outcome::Win(Player::Alice)) => Kind::AliceWins,
        Some(_) => Kind::BobWins,
        None => Kind::Reachable,
    }
}

/// The names of the unreachable positions, or none unless they are few.
pub fn few_unreachable(game: &CoinGame, reach: &Reach) -> Vec<String> {
    let count = if reach.unreachable() <= MOST_NAMED { reach.unreachable() } else { 0 };
    let all = (0..game.m).cartesian_product(0..game.n);
    let missing = all.filter(|&(x, y)| !reach.contains(x, y)).take(count as usize);
    missing.map(|(x, y)| format!("({x},{y})")).collect()
}

/// The grid in characters, if it fits.
pub fn drawing(game: &CoinGame, reach: &Reach) -> Option<String> {
    let (m, n, model) = (game.m, game.n, Model::from(*game));
    if m > MOST_COLUMNS || n > MOST_ROWS {
        return None;
    }
    let width = if 2 * m <= MOST_COLUMNS { 2 } else { 1 };
    let mut text = "   y\n".to_owned();
    for y in (0..n).rev() {
        let marks = (0..m).map(|x| ['A', 'B', '.', '#'][kind(&model, reach, x, y) as usize]);
        text += &format!("{y:>4}  {}\n", marks.format(&" ".repeat(width - 1)));
    }
    let ticks: String = (0..m).step_by(5).map(|x| format!("{x:<0$}", 5 * width)).collect();
    let key = "A Alice wins   B Bob wins   . reachable   # unreachable";
    Some(format!("{text}   x  {}\n\n  {key}\n", ticks.trim_end()))
}
