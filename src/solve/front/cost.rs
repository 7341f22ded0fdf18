//! A model of the front's time, in seconds. It chooses between rounds and leaps, and between the
//! front and other methods, so that no choice depends on a clock. The constants are measured.

use super::binomial::{RAREST, reach};
use crate::arithmetic::gcd;
use crate::game::{Game, Goal};
use crate::solve::double::Double;
use crate::solve::horizon::Horizon;

const A_ROUND: f64 = 2e-8;
const A_CELL: f64 = 1.3e-10;
const A_ROUND_LOOKED_OVER: f64 = 3e-9;
const A_PRODUCT: f64 = 4.5e-11;
const A_HIT_AND_TAP: f64 = 2e-10;
const A_PAIR_OF_HITS: f64 = 1.2e-9;
const A_LEAP_AND_CELL: f64 = 2e-9;

/// The binomial factors for a leap this long take about 12 MB.
pub const LONGEST_LEAP: u64 = 1 << 18;
/// A narrower front is advanced faster round by round.
pub const NARROWEST_TO_LEAP: usize = 256;

pub fn of_rounds(rounds: f64, width: f64) -> f64 {
    rounds * (A_ROUND + A_CELL * width)
}

pub fn of_leap(rounds: f64, width: f64, taps: f64, hits: f64) -> f64 {
    let on_hits = hits * (A_HIT_AND_TAP * taps + A_PAIR_OF_HITS * hits / 2.0);
    A_ROUND_LOOKED_OVER * rounds + (A_PRODUCT * taps + A_LEAP_AND_CELL) * width + on_hits
}

/// Whether the hits so far would make a longer leap dearer by the round.
///
/// The convolution grows as the root of the length, and the pairs as its square.
#[inline(always)]
pub fn leap_is_full(width: f64, taps: f64, hits: f64) -> bool {
    hits * (A_HIT_AND_TAP * taps + A_PAIR_OF_HITS * hits) > A_PRODUCT * taps * width
}

pub fn of_game(game: &Game, horizon: &Horizon, leaps: bool) -> f64 {
    let [heads, tails] = Double::chances(game.p()).map(|chance| chance.high);
    let mut seconds = 0.0;
    for walk in game.walks() {
        let width = (8.0 * (horizon.rounds * heads * tails).sqrt() + 2.0).min(walk.period as f64);
        let mut a_round = of_rounds(1.0, width);
        if leaps && heads.min(tails) >= RAREST && width >= NARROWEST_TO_LEAP as f64 {
            let laps = walk.finishes.iter().filter(|finish| finish.goal == Goal::Multiple);
            let hits_a_cell: f64 = laps
                .map(|lap| {
                    gcd(lap.target, gcd(lap.on_heads, lap.on_tails)) as f64 / lap.target as f64
                })
                .sum();
            for length in (6..=LONGEST_LEAP.ilog2()).map(|power| f64::from(1 << power)) {
                let (taps, hits) =
                    (2.0 * reach(length, heads * tails), hits_a_cell * width * length);
                a_round = a_round.min(of_leap(length, width, taps, hits) / length);
            }
        }
        seconds += a_round * horizon.rounds;
    }
    seconds
}
