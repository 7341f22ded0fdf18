//! Results as text for a person at a terminal.

pub mod findings;
pub mod odds;
pub mod theory;

use crate::game::{Coins, Game, Goal};

/// Text is wrapped to fit a terminal of 80 columns.
const WIDTH: usize = 79;

/// A paragraph, wrapped, with `indent` spaces before each line.
pub fn paragraph(indent: usize, text: &str) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(WIDTH).initial_indent(&indent).subsequent_indent(&indent);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// The game and its rules, with `coin` saying what `p` is.
pub fn heading(game: &Game, coin: &str) -> String {
    let [a, b, m, n] = game.numbers();
    let coins = if game.coins() == Coins::Shared { "One coin" } else { "A coin each" };
    let goal = if game.goal() == Goal::Multiple { "a multiple of" } else { "reaching" };
    let numbers = paragraph(0, &format!("Game: a = {a}, b = {b}, m = {m}, n = {n}, {coin}"));
    format!("{numbers}  {coins}; Alice wins on {goal} m, Bob on {goal} n.\n")
}

pub fn game(game: &Game) -> String {
    heading(game, &format!("p = {}", game.p()))
}

fn can_win(player: &str, can: bool) -> String {
    format!("{player} {} win", if can { "can" } else { "cannot" })
}
