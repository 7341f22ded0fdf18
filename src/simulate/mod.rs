//! Odds from games that are really played.

mod interval;
mod lanes;
mod stream;

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;
use rayon::prelude::*;

use self::lanes::Counts;
use self::stream::Coin;
use crate::error::{Error, Result};
use crate::estimate::Estimate;
use crate::game::{Coins, Game};
use crate::progress::Progress;

/// Games that share a pair of generators. Like the lanes, it is part of what a seed means.
const CHUNK: u64 = 1 << 17;
/// Counts up to here are exact as doubles, and so in every JSON reader.
const MAX_GAMES: u64 = 1_000_000_000_000_000;
/// Games of this many rounds take about an hour, even if only one is played.
const MAX_WAIT: f64 = 1e11;

#[derive(Clone, Copy, Debug)]
enum Sample {
    Games(u64),
    Margin(f64),
}

/// How to [`simulate`]. The default is a million games, a fresh seed and 95% confidence.
#[derive(Clone, Debug)]
#[must_use]
pub struct SimulateOptions {
    sample: Sample,
    seed: Option<u64>,
    confidence: f64,
    progress: Progress,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        let sample = Sample::Games(1_000_000);
        Self { sample, seed: None, confidence: 0.95, progress: Progress::default() }
    }
}

impl SimulateOptions {
    /// Plays this many games, from 1 to 10^15.
    pub fn games(self, games: u64) -> Self {
        Self { sample: Sample::Games(games), ..self }
    }

    /// Plays enough games for half the interval's width to be at most `margin`.
    pub fn margin(self, margin: f64) -> Self {
        Self { sample: Sample::Margin(margin), ..self }
    }

    /// Fixes the tosses: a seed gives the same counts on every CPU, thread count and release.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets the intervals' confidence, strictly between 0 and 1.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Reports to `progress`.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// The number of games to play, or what is wrong with the options.
    pub(crate) fn checked_games(&self) -> Result<u64> {
        if !(self.confidence > 0.0 && self.confidence < 1.0) {
            let message = "--confidence must lie strictly between 0 and 1, such as 0.95 or 95%";
            return Err(Error::invalid(message));
        }
        match self.sample {
            Sample::Games(games @ 1..=MAX_GAMES) => Ok(games),
            Sample::Games(_) => Err(Error::invalid("--games must be from 1 to 10^15")),
            Sample::Margin(margin) if margin > 0.0 && margin < 1.0 => {
                let games = interval::games_for_margin(margin, self.confidence);
                let too_fine = "--margin is so small that it needs over 10^15 games; widen it";
                (games <= MAX_GAMES as f64)
                    .then_some(games as u64)
                    .ok_or(Error::too_large(too_fine))
            }
            Sample::Margin(_) => {
                Err(Error::invalid("--margin must lie strictly between 0 and 1, such as 1e-4"))
            }
        }
    }
}

/// What [`simulate`] counted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The number of games played. Each was played to its end.
    pub games: u64,
    /// The seed that repeats this run.
    pub seed: u64,
    /// The games that Alice won.
    pub alice_wins: u64,
    /// The games that Bob won.
    pub bob_wins: u64,
    /// The rounds of all games together.
    pub total_rounds: u128,
    /// Alice's share of the games, with its Wilson interval.
    pub alice: Estimate,
    /// Bob's share of the games, with its Wilson interval.
    pub bob: Estimate,
    /// The confidence of the two intervals.
    pub confidence: f64,
}

impl Simulation {
    /// The mean length of the games played.
    pub fn mean_rounds(&self) -> f64 {
        self.total_rounds as f64 / self.games as f64
    }
}

/// A seed below 2^53, which survives a trip through any JSON reader.
pub(crate) fn fresh_seed() -> u64 {
    rand::random::<u64>() >> 11
}

/// Plays games with an exact coin, on the vector lanes of all of rayon's threads.
///
/// ```
/// use chipgame::{Game, SimulateOptions, simulate};
///
/// let game = Game::new(1, 2, 7, 7)?;
/// let played = simulate(&game, &SimulateOptions::default().games(100_000).seed(1))?;
/// assert!(played.alice.contains(127.0 / 250.0));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn simulate(game: &Game, options: &SimulateOptions) -> Result<Simulation> {
    let games = options.checked_games()?;
    check_wait(game)?;
    let seed = options.seed.unwrap_or_else(fresh_seed);
    let counts = play(crate::simd::level(), game, games, seed, &options.progress)?;
    let (alice_wins, bob_wins) = (counts.alice_wins, counts.games - counts.alice_wins);
    Ok(Simulation {
        games: counts.games,
        seed,
        alice_wins,
        bob_wins,
        total_rounds: counts.rounds,
        alice: interval::wilson(alice_wins, games, options.confidence),
        bob: interval::wilson(bob_wins, games, options.confidence),
        confidence: options.confidence,
    })
}

/// With a coin each and a = 0 a round can change nothing, and a rare `b` makes every game endless.
fn check_wait(game: &Game) -> Result<()> {
    let [heads, tails] = game.p().weights().map(|weight| weight as f64);
    let needed = game.m().min(game.n()).div_ceil(game.b()) as f64;
    let can_wait = game.a() == 0 && game.coins() == Coins::Independent;
    if can_wait && needed * (heads + tails) / tails > MAX_WAIT {
        return Err(Error::too_large(
            "a player needs over 10^11 rounds on average, which is too long to play; lower -p, or \
             use 'solve'",
        ));
    }
    Ok(())
}

fn play(level: Level, game: &Game, games: u64, seed: u64, progress: &Progress) -> Result<Counts> {
    let ended = AtomicU64::new(0);
    let report = |more: u64| {
        progress.report((ended.fetch_add(more, Ordering::Relaxed) + more) as f64 / games as f64)
    };
    let play_chunk = |chunk: u64| {
        let coin = Coin::new(game.p(), stream::generators(game, seed, chunk));
        lanes::play(level, game, coin, CHUNK.min(games - chunk * CHUNK), &report)
    };
    let chunks = (0..games.div_ceil(CHUNK)).into_par_iter();
    chunks.map(play_chunk).try_reduce(Counts::default, |left, right| Ok(left + right))
}

#[cfg(test)]
mod tests {
    use super::stream::LANES;
    use super::*;
    use crate::game::{Coins, Goal};
    use crate::testing::{game, random_games};

    /// One lane and one toss at a time, counting chips as a person would.
    fn play_plainly(game: &Game, games: u64, seed: u64) -> Counts {
        let mut counts = Counts::default();
        let [a, b, m, n] = game.numbers();
        let meets = |chips: u64, target| match game.goal() {
            Goal::Multiple => chips.is_multiple_of(target),
            Goal::AtLeast => chips >= target,
        };
        for chunk in 0..games.div_ceil(CHUNK) {
            let mut coin = Coin::new(game.p(), stream::generators(game, seed, chunk));
            let mut left = [0; LANES];
            (0..CHUNK.min(games - chunk * CHUNK)).for_each(|game| left[game as usize % LANES] += 1);
            let mut chips = [(0, 0); LANES];
            while left != [0; LANES] {
                let mut tosses = vec![[0; 2]; game.tosses_a_round() as usize];
                coin.fill(fearless_simd::Fallback::new(), &mut tosses);
                for (lane, (x, y)) in chips.iter_mut().enumerate() {
                    if left[lane] == 0 {
                        continue;
                    }
                    let amount =
                        |coin: usize| [b, a][(tosses[coin][lane / 64] >> (lane % 64) & 1) as usize];
                    *x += amount(0);
                    *y += if game.coins() == Coins::Shared { a + b - amount(0) } else { amount(1) };
                    counts.rounds += 1;
                    if meets(*x, m) || meets(*y, n) {
                        counts.games += 1;
                        counts.alice_wins += u64::from(meets(*x, m));
                        (left[lane], *x, *y) = (left[lane] - 1, 0, 0);
                    }
                }
            }
        }
        counts
    }

    fn assert_levels_match(game: &Game, games: u64) {
        let expected = play_plainly(game, games, 7);
        for (name, level) in crate::simd::available() {
            let counts = play(level, game, games, 7, &Progress::default()).unwrap();
            assert_eq!(counts, expected, "{game} on {name}");
        }
    }

    #[test]
    fn every_level_counts_like_plain_play() {
        let sizes = [1, 127, 129, 5_000, 40_000, CHUNK + 3];
        let games = random_games(1, 30, &["1/2", "1/3", "3/8", "0", "1", "0.999"]);
        games
            .zip(sizes.iter().cycle())
            .take(90)
            .for_each(|(game, &n)| assert_levels_match(&game, n));
    }

    #[test]
    fn every_level_is_right_at_the_edges_of_the_lane_widths() {
        for target in [32_767, 32_768, 32_769, 65_536, 1_000_000_000] {
            for coins in [Coins::Shared, Coins::Independent] {
                let race = game([1, target - 1, target, target], "1/3", (coins, Goal::AtLeast));
                assert_levels_match(&race.unwrap(), 300);
                let even = target / 8 * 8;
                let laps =
                    game([even / 8, even / 8 * 6, even, even], "1/2", (coins, Goal::Multiple));
                assert_levels_match(&laps.unwrap(), 300);
            }
        }
        for target in [32_768, 32_769] {
            assert_levels_match(&Game::new(3, target - 1, target, target).unwrap(), 130);
        }
    }
}
