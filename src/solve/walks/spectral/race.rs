//! The players' distributions put together: sums over the rounds of products of their
//! probabilities.
//!
//! On a stretch of rounds each probability is a polynomial in the round, and so is each product. A
//! stretch can be a fixed proportion of all the rounds before it, so 10^30 rounds take a few
//! hundred.
//!
//! A win is the sum over the rounds of one player's probability of finishing, times the others'
//! probabilities of still playing. Each polynomial has an error term, which takes in the δ of
//! `hitting_time`, the tail of the Taylor series and all rounding. The others' product only falls
//! with the rounds. So by summation by parts, the error in the finisher's own distribution moves
//! the sum by at most 4δ.

use super::hitting_time::HittingTime;
use super::series::{Points, Series, Total};
use super::sum::{MOST_STRETCHES, NEGLIGIBLE, Stretch};
use crate::context::Context;
use crate::error::Result;
use crate::model::Ties;
use crate::solve::numeric::double_double::DoubleDouble;

/// One player's probabilities of playing before a round and after it, and of finishing in it.
struct Probabilities {
    before: Series,
    after: Series,
    finishing: Series,
}

impl Probabilities {
    fn in_burn_in(time: &HittingTime, round: usize) -> Self {
        let [before, after] = [time.burn_in[round - 1], time.burn_in[round]];
        let less = |x: DoubleDouble, y| Series::rounded(vec![x.minus(y)]).widened(1e-30);
        let playing = |finished| less(DoubleDouble::ONE, finished).widened(time.error);
        Self { before: playing(before), after: playing(after), finishing: less(after, before) }
    }

    /// The polynomials that hold at a round of the stretch, and a whole number of periods from it.
    fn on_stretch(time: &HittingTime, stretch: Stretch, radius: i128) -> impl Fn(i128) -> Self {
        let playing = time.playing.expand(&stretch, NEGLIGIBLE);
        // The probability of finishing is summed over the stretch, so less of it may be dropped.
        let finishing = time.finishing.expand(&stretch, NEGLIGIBLE / radius as f64);
        move |round| {
            let (after, finishing) = (playing.at(round).widened(time.error), finishing.at(round));
            Self { before: after.plus(&finishing), after, finishing }
        }
    }
}

/// What has happened by some round.
pub struct Race<'a> {
    /// The distribution that each player has.
    seats: &'a [usize],
    ties: Ties,
    pub round: i128,
    /// For each player who can finish, the probability of a win, and of a win with nobody beside
    /// them.
    pub wins: Vec<Total>,
    pub alone: Vec<Total>,
    /// The mean of the rounds played so far, and of their square.
    pub rounds: Total,
    pub squares: Total,
    /// The probability that nobody has finished, as a constant.
    pub in_play: Series,
}

impl<'a> Race<'a> {
    pub fn at_start(seats: &'a [usize], ties: Ties) -> Self {
        let [wins, alone] = [(); 2].map(|()| vec![Total::default(); seats.len()]);
        let (rounds, squares) = Default::default();
        Self { seats, ties, round: 0, wins, alone, rounds, squares, in_play: Series::one() }
    }

    /// Plays on until `is_over`. All distributions repeat their turns after `period` rounds. No
    /// stretch is longer than the rounds before it.
    pub fn play(
        &mut self,
        times: &[HittingTime],
        period: i128,
        is_over: impl Fn(&Self) -> bool,
        context: &Context,
    ) -> Result<()> {
        let single = Points::even(0);
        for round in 1..times[0].burn_in.len() {
            let probabilities = times.iter().map(|time| Probabilities::in_burn_in(time, round));
            let weight = Series::rounded(vec![(2 * round - 1) as f64]);
            self.add(probabilities.collect(), &weight, &single);
            context.check()?;
        }
        self.round = times[0].burn_in.len() as i128 - 1;
        let mut doublings = 1;
        for _ in 0..MOST_STRETCHES {
            let (round, from) = (self.round, self.round + 1);
            let playing = |time: &HittingTime| {
                time.playing.expand(&(round..=round), NEGLIGIBLE).at(round).widened(time.error)
            };
            let playing: Vec<_> = times.iter().map(playing).collect();
            self.in_play =
                self.seats.iter().fold(Series::one(), |all, &seat| &all * &playing[seat]);
            if is_over(self) {
                break;
            }
            context.check()?;
            let stretch = |doublings: u32| from..=from + (period << doublings);
            let fits = |&doublings: &u32| {
                period << doublings <= round
                    && times.iter().all(|time| time.playing.fits(&stretch(doublings)))
            };
            doublings = (2..=doublings + 1).rfind(fits).unwrap_or(1);
            let (radius, points) = (period << (doublings - 1), Points::even(doublings));
            let expand = |time| Probabilities::on_stretch(time, stretch(doublings), radius);
            let expansions: Vec<_> = times.iter().map(expand).collect();
            let weight =
                Series::rounded(vec![(2 * (from + radius) - 1) as f64, (2 * radius) as f64]);
            for offset in 0..period {
                let points = points.moved((2 * offset - period) as f64 / (2 * radius) as f64);
                self.add(expansions.iter().map(|at| at(from + offset)).collect(), &weight, &points);
            }
            self.round += 2 * radius;
            // It holds only until it is worked out again, should the stretches run out first.
            self.in_play = Series { terms: vec![0.5], error: 0.5 };
        }
        // The others' probability of still playing only falls. So by summation by parts, a
        // distribution's error moves its player's sum by twice itself in the burn-in, and as much
        // in the exponentials.
        for (player, &seat) in self.seats.iter().enumerate() {
            self.wins[player].error += 4.0 * times[seat].error;
            self.alone[player].error += 4.0 * times[seat].error;
        }
        Ok(())
    }

    /// Adds the rounds at these points. `weight` is what a round adds to the square of the length.
    fn add(&mut self, probabilities: Vec<Probabilities>, weight: &Series, points: &Points) {
        let seats = self.seats;
        // For each player, the product over the earlier ones and that over the later ones.
        let products = |of: fn(&Probabilities) -> &Series| {
            let (mut earlier, mut later) = (vec![Series::one()], vec![Series::one()]);
            for (count, (&first, &last)) in seats.iter().zip(seats.iter().rev()).enumerate() {
                earlier.push(&earlier[count] * of(&probabilities[first]));
                later.push(&later[count] * of(&probabilities[last]));
            }
            (earlier, later)
        };
        let (before, after) = (products(|own| &own.before), products(|own| &own.after));
        for (player, &seat) in seats.iter().enumerate() {
            let later = seats.len() - 1 - player;
            let beside = |earlier: &[Series], others: &[Series]| {
                &(&earlier[player] * &others[later]) * &probabilities[seat].finishing
            };
            let alone = beside(&after.0, &after.1);
            self.alone[player].add(&alone, points);
            let wins = match self.ties {
                Ties::First => beside(&after.0, &before.1),
                Ties::Last => beside(&before.0, &after.1),
                Ties::Draw => alone,
            };
            self.wins[player].add(&wins, points);
        }
        self.rounds.add(&before.0[seats.len()], points);
        self.squares.add(&(&before.0[seats.len()] * weight), points);
    }
}
