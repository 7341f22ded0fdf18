//! What may yet become of the mass in play, where games are endless and it never dies away.
//!
//! - A player who drifts down finishes from `d` below the target with a chance of at most
//!   `exp(-rate * d)`, for any rate at which `exp(rate * chips)` is not expected to grow.
//! - Players with one die soon lie at nearly the same distances from their targets. But for that
//!   difference, they share the mass evenly unless two finish within a few rounds of each other,
//!   and no round is likelier than the fullest cell allows.

use dashu_ratio::RBig;

use super::field::Field;
use super::window::Window;
use crate::model::{Finish, Model, Walk};
use crate::number::arithmetic::gcd;
use crate::solve::numeric::pair::Pair;
use crate::solve::walks::downward_rate;

/// Bringing two players onto the same cells is tried for this many rounds times faces.
const MOST_ALIGNING: usize = 64;

/// Shares of the mass in play.
#[derive(Clone, Debug)]
pub struct Outlook {
    /// The least and the most that each player can win, and then that can end in a tie.
    pub parts: Vec<[f64; 2]>,
    /// The least and the most that can play on for ever.
    pub never: [f64; 2],
}

impl Outlook {
    /// Anything can happen.
    pub fn open(model: &Model) -> Self {
        let never = [0.0, f64::from(model.may_never_end())];
        Self { parts: vec![[0.0, 1.0]; model.players().len() + 1], never }
    }

    /// The widest that a chance stays, given that they add up to 1.
    pub fn width(&self) -> f64 {
        let (tie, wins) = self.parts.split_last().expect("the tie is a part");
        let widths = || wins.iter().chain([&self.never]).map(|[least, most]| most - least);
        let widest = widths().fold(0.0, f64::max);
        widest.min(widths().sum::<f64>() - widest).max(tie[1] - tie[0])
    }
}

/// What the rules say of each walk of an endless game.
pub struct Forecaster<'a> {
    model: &'a Model,
    walks: &'a [Walk],
    rates: Vec<f64>,
}

impl<'a> Forecaster<'a> {
    pub fn new(model: &'a Model, walks: &'a [Walk]) -> Self {
        Self { model, walks, rates: walks.iter().map(|walk| rate(model, walk.copies[0])).collect() }
    }

    pub fn outlook(&self, field: &Field) -> Outlook {
        // It covers the rounding of the cells and of these sums, and the error of `exp`.
        let margin = 1.001 * (1.0 + field.error_of_mass()).powi(2);
        let mut outlook = Outlook::open(self.model);
        let (tie, wins) = outlook.parts.split_last_mut().expect("the tie is a part");
        wins.fill([0.0; 2]);
        for ((walk, window), &rate) in self.walks.iter().zip(field.windows()).zip(&self.rates) {
            let finishing = (may_finish(walk, window, rate, field.round) * margin).min(1.0);
            walk.copies.iter().for_each(|&player| wins[player][1] = finishing);
        }
        let finishing: f64 = wins.iter().map(|[_, most]| most).sum();
        outlook.never[0] = (1.0 - finishing * margin).max(0.0) * outlook.never[1];
        // A tie takes somebody besides the likeliest player.
        let mut chances: Vec<f64> = wins.iter().map(|[_, most]| *most).collect();
        chances.sort_by(f64::total_cmp);
        tie[1] = (chances[..chances.len() - 1].iter().sum::<f64>() * margin).min(1.0);

        if let Some([close, unlike]) = self.departures_from_evenness(field) {
            let (close, players) =
                (close * margin, self.walks.iter().flat_map(|walk| &walk.copies));
            let alone = (1.0 - close) / players.clone().count() as f64;
            // The last term is for the roundings in this line.
            let [least, most] = [alone - unlike - 1e-15, alone + close + unlike + 1e-15];
            players.for_each(|&player| wins[player] = [least.max(0.0), most.min(1.0)]);
            tie[1] = tie[1].min(close + unlike);
        }
        outlook
    }

    /// For players with one die who all finish: the chance that two would finish close together if
    /// all were like the first, and the chance that they cannot be taken to be.
    fn departures_from_evenness(&self, field: &Field) -> Option<[f64; 2]> {
        if self.model.may_never_end() || !have_one_die(self.walks) {
            return None;
        }
        let (walk, first) = (&self.walks[0], field.windows().next()?);
        let (mut unlike, mut lag) = (0.0, 0);
        for (other, window) in self.walks.iter().zip(field.windows()).skip(1) {
            let [own, theirs] = [(walk, first), (other, window)]
                .map(|(w, window)| Distances::of(w, window, field.round));
            let (rounds, common) = own.in_common(&theirs, walk)?;
            // Each share is a ratio of two masses, and aligning adds a few roundings.
            let error = 4.0 * field.error_of_mass()
                + (theirs.shares.len() + 4 * MOST_ALIGNING) as f64 * f64::EPSILON;
            (unlike, lag) =
                (unlike + other.copies.len() as f64 * (1.0 - common + error), lag.max(rounds));
        }
        let players = self.walks.iter().map(|walk| walk.copies.len()).sum::<usize>() as f64;
        let pairs = players * (players - 1.0) / 2.0;
        Some([pairs * (2 * lag + 1) as f64 * likeliest_round(walk, first), unlike])
    }
}

/// The largest rate that is proven to serve, or 0 for a player who does not drift down.
fn rate(model: &Model, player: usize) -> f64 {
    let draw = model.draw_of(player);
    if draw.drift(player) >= RBig::ZERO {
        return 0.0;
    }
    let chances = Pair::chances(&draw.weights, &draw.total);
    downward_rate(draw.steps_of(player), &chances)
}

/// The share of a window's mass that can ever finish.
fn may_finish(walk: &Walk, window: &dyn Window, rate: f64, round: u64) -> f64 {
    let (Finish { track, base, gain }, (first, cells)) = (&walk.finishes[0], window.cells());
    let missing =
        |cell: u64| track.highest() + 1 - (track.start + round as i64 * base + cell as i64 * gain);
    let terms =
        cells.zip(first..).map(|(mass, cell)| mass * (-rate * missing(cell).max(0) as f64).exp());
    if rate == 0.0 { 1.0 } else { terms.sum::<f64>() / window.status().mass }
}

/// The largest share of a window's mass that can finish in any one round. No cell ever becomes
/// fuller than the fullest is now, and a step finishes from as many cells as it is long.
fn likeliest_round(walk: &Walk, window: &dyn Window) -> f64 {
    let Finish { base, gain, .. } = walk.finishes[0];
    let chances = Pair::chances(&walk.law.weights, &walk.law.total);
    let cells = |offset: i64| ((base + offset * gain).max(0) as u64).div_ceil(gain as u64) as f64;
    let exposed: f64 =
        walk.law.steps_of(0).zip(chances).map(|(k, chance)| cells(k) * chance.high).sum();
    exposed * window.cells().1.fold(0.0, f64::max) / window.status().mass
}

pub fn have_one_die(walks: &[Walk]) -> bool {
    let steps = |walk: &Walk| (walk.finishes[0].base, walk.finishes[0].gain);
    walks.iter().all(|walk| walk.law == walks[0].law && steps(walk) == steps(&walks[0]))
}

/// How far a player in play is from the target, in units that divide every step.
struct Distances {
    /// The distance of the first share. Each further one is a cell nearer.
    farthest: i64,
    shares: Vec<f64>,
}

impl Distances {
    fn unit(Finish { base, gain, .. }: &Finish) -> i64 {
        gcd(base.unsigned_abs(), gain.unsigned_abs()) as i64
    }

    fn of(walk: &Walk, window: &dyn Window, round: u64) -> Self {
        let (finish @ Finish { track, base, gain }, (first, cells)) =
            (&walk.finishes[0], window.cells());
        let spare = track.highest() - (track.start + round as i64 * base + first as i64 * gain);
        let mass = window.status().mass;
        Self {
            farthest: spare.div_euclid(Self::unit(finish)) + 1,
            shares: cells.map(|cell| cell / mass).collect(),
        }
    }

    /// Plays on until this player is on the other's cells. Gives the rounds that this takes, and
    /// the share of their distances that the two then have in common.
    fn in_common(mut self, other: &Self, walk: &Walk) -> Option<(usize, f64)> {
        let finish = &walk.finishes[0];
        let (base, stride) = (finish.base / Self::unit(finish), finish.gain / Self::unit(finish));
        let rounds = (0..=MOST_ALIGNING / walk.law.len())
            .find(|&k| (self.farthest - k as i64 * base - other.farthest) % stride == 0)?;
        for _ in 0..rounds {
            let mut next = vec![0.0; self.shares.len() + walk.span()];
            for (offset, chance) in
                walk.law.steps_of(0).zip(Pair::chances(&walk.law.weights, &walk.law.total))
            {
                next[offset as usize..]
                    .iter_mut()
                    .zip(&self.shares)
                    .for_each(|(next, share)| *next += share * chance.high);
            }
            self.farthest -= base;
            next.truncate((self.farthest.max(0) as u64).div_ceil(stride as u64) as usize);
            self.shares = next;
        }
        let ahead = (self.farthest - other.farthest) / stride;
        let pairs = self
            .shares
            .iter()
            .skip(ahead.max(0) as usize)
            .zip(other.shares.iter().skip((-ahead).max(0) as usize));
        Some((rounds, pairs.map(|(own, theirs)| own.min(*theirs)).sum()))
    }
}
