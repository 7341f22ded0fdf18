//! How a seed and a game become a key. Papers quote seeds, so nothing here may change.
//!
//! The game is mixed in, or else the rows of a table would share their errors and imitate a trend.

use rand::TryRng;
use rand::rngs::SysRng;

use crate::model::{CoinGame, Coins, Goal, Model};
use crate::process::CustomGame;

/// SplitMix64's step and output function.
#[inline]
pub fn mix(state: u64) -> u64 {
    let mut z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The endless words `mix(state)`, `mix(mix(state))` and so on.
pub fn words_after(state: u64) -> impl Iterator<Item = u64> + Clone {
    itertools::iterate(mix(state), |&word| mix(word))
}

fn key(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    words.fold(mix(seed), |state, word| mix(state ^ word))
}

pub fn coin_key(game: &CoinGame, seed: u64) -> u64 {
    let halves = [game.p.numerator(), game.p.denominator()].map(|x| [x as u64, (x >> 64) as u64]);
    let is_race = game.goal == Goal::AtLeast;
    let rules = [game.coins == Coins::Independent, is_race].map(u64::from);
    key(seed, game.numbers().into_iter().chain(halves.into_iter().flatten()).chain(rules))
}

pub fn dice_key(model: &Model, seed: u64) -> u64 {
    let rules = [
        model.players().len() as i64,
        model.tracks[0].modulus.is_none().into(),
        model.ties as i64,
        model.floor().is_some().into(),
        model.floor().unwrap_or(0),
    ];
    let numbers = rules.iter().chain(&model.targets).chain(&model.start).map(|&x| x as u64);
    let draws = model.draws.iter().flat_map(|draw| {
        let outcomes = draw.outcomes().zip(&*draw.weights).flat_map(|(steps, weight)| {
            steps.iter().map(|&step| step as u64).chain([weight & u64::MAX])
        });
        std::iter::once(draw.len() as u64).chain(outcomes)
    });
    key(seed, numbers.chain(draws))
}

pub fn custom_key(game: &CustomGame, seed: u64) -> u64 {
    key(seed, game.seed_words.iter().copied().chain(game.start.iter().map(|&x| x as u64)))
}

/// A seed below 2^53, which survives a trip through any JSON reader. It comes from the system
/// each time, since the child of a fork would repeat any generator that was kept here.
pub fn fresh_seed() -> u64 {
    SysRng.try_next_u64().expect("the system has random numbers") >> 11
}
