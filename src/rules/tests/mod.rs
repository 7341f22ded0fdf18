//! Rules against values from elsewhere, against the built-in games, and on jumbled input.

mod errors;
mod jumbles;
mod odds;

use super::*;
use crate::process::CustomGame;
use crate::{Solution, SolveOptions};

fn game(text: &str) -> CustomGame {
    text.parse::<Rules>()
        .and_then(|rules| rules.game(&[]))
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
        .custom()
}

/// An example, with parameters such as `k=5 p=1/2`.
fn example(name: &str, parameters: &str) -> CustomGame {
    let text =
        std::fs::read_to_string(format!("{}/examples/rules/{name}", env!("CARGO_MANIFEST_DIR")));
    let pairs = parameters.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let values: Vec<_> = pairs.map(|(name, value)| (name, value.parse().unwrap())).collect();
    text.unwrap().parse::<Rules>().unwrap().game(&values).unwrap().custom()
}

fn exactly(text: &str) -> Solution {
    game(text)
        .solve(&SolveOptions::default().exact())
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// The chance of the first outcome.
fn chance(text: &str) -> String {
    exactly(text).wins[0].exact.as_ref().unwrap().to_string()
}
