//! The distribution of the game's length, split by winner.

use super::axis::Axis;
use super::chart::{self, Chart, Key, WIDE};
use super::scene::{ALICE, BOB, Label, Scene};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::progress::Progress;
use crate::solve::LengthOptions;

/// Without `--up-to`, the figure shows this share of the games, if they end within `MAX_ROUNDS`.
const SHOWN: f64 = 0.995;
const MAX_ROUNDS: u64 = 5_000_000;
/// With more rounds than this, a bar stands for several.
const MOST_BARS: usize = 140;

pub fn lengths(game: &Game, up_to: Option<u64>, progress: &Progress) -> Result<Scene> {
    if up_to.is_some_and(|rounds| rounds > MAX_ROUNDS) {
        return Err(Error::too_large("a figure shows up to 5 million rounds; lower --up-to"));
    }
    let (mut chances, mut ended) = (Vec::new(), 0.0);
    for round in
        crate::solve::lengths(game, up_to.unwrap_or(MAX_ROUNDS), &LengthOptions::default())?
    {
        chances.push([round.alice.value, round.bob.value]);
        ended += round.alice.value + round.bob.value;
        progress.report(up_to.map_or(ended, |rounds| round.round as f64 / rounds as f64))?;
        if up_to.is_none() && ended >= SHOWN {
            break;
        }
    }
    // Races are decided within a narrow band of rounds, so a long quiet start is left out.
    let quiet = chances.iter().position(|[alice, bob]| alice + bob > 1e-6).unwrap_or(0);
    let skipped = if quiet > MOST_BARS && 2 * quiet > chances.len() { quiet } else { 0 };
    let span = (chances.len() - skipped).div_ceil(MOST_BARS);
    let sum =
        |rounds: &[[f64; 2]]| [0, 1].map(|k| rounds.iter().map(|round| round[k]).sum::<f64>());
    let bars: Vec<_> = chances[skipped..].chunks(span).map(sum).collect();

    let edge = |bar: usize| (skipped + bar * span) as f64 + 0.5;
    let tallest = bars.iter().map(|[alice, bob]| alice + bob).fold(0.0, f64::max);
    let x = Axis::linear(
        Label::plain("length of the game in rounds"),
        (edge(0), edge(bars.len())),
        true,
    );
    let title = if span == 1 { "chance".into() } else { format!("chance in each {span} rounds") };
    let y = Axis::linear(
        Label::plain(title),
        (0.0, if tallest > 1e-200 { 1.05 * tallest } else { 1.0 }),
        false,
    );
    let mut chart = Chart::new(WIDE, x, y).with_guides();
    let gap = if bars.len() <= 50 { 0.1 * span as f64 } else { 0.0 };
    let boxes = bars.iter().enumerate().flat_map(|(bar, &[alice, bob])| {
        let (left, right) = (edge(bar) + gap, edge(bar + 1) - gap);
        [([(left, 0.0), (right, alice)], ALICE), ([(left, alice), (right, alice + bob)], BOB)]
    });
    chart.fill(boxes.filter(|([low, high], _)| high.1 - low.1 > 1e-5 * tallest));
    chart.explain(Key::Fill(ALICE), Label::plain("Alice wins"));
    chart.explain(Key::Fill(BOB), Label::plain("Bob wins (stacked on top)"));
    Ok(chart.finish(chart::title_of(game)))
}
