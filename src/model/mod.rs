//! The rules of any game: the one place that says where a move lands and who has won.
//!
//! The simulator, the solvers and the theorems share this module and no answers.

mod bias;
mod builder;
mod coin;
mod coin_game;
mod die;
mod draw;
mod extent;
mod lattice;
mod long_run;
mod player;
mod track;
mod walk;

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

pub use self::bias::Bias;
pub use self::builder::DiceBuilder;
pub(crate) use self::coin_game::MAX_TARGET;
pub use self::coin_game::{CoinGame, Coins, GameBuilder, Goal};
pub use self::die::Die;
pub(crate) use self::draw::{Draw, check_count, in_words};
pub(crate) use self::lattice::Axis;
pub(crate) use self::player::Finishers;
pub use self::player::{Outcome, Player, Ties};
pub(crate) use self::track::Track;
pub(crate) use self::walk::{Finish, FinishLines, Lap, Walk};

/// The largest size of a step, a target, a start or a floor.
pub(crate) const MAX_CHIPS: u64 = 1_000_000_000;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The independent draws of a round, in the players' order: a die each, or one for all.
    pub draws: Vec<Draw>,
    pub tracks: Vec<Track>,
    pub goal: Goal,
    /// Each player's target, and their chips at first.
    pub targets: Vec<i64>,
    pub start: Vec<i64>,
    pub ties: Ties,
    /// For each player a total that they never fall below in play, if there is one.
    pub lowest: Vec<Option<i64>>,
    /// The coin game with just these rules, if there is one, however they were written.
    pub coin: Option<CoinGame>,
}

/// A built-in game: one to six players, with a die each or with joint moves.
///
/// In a round everyone collects, then the floor applies, and then the goal is checked. A model
/// is valid, can end, never changes, and is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Deref)]
#[deref(forward)]
pub struct Model(Arc<Rules>);

impl Model {
    /// The players, in order.
    pub fn players(&self) -> &'static [Player] {
        &Player::ALL[..self.tracks.len()]
    }

    /// The total below which nobody falls.
    pub fn floor(&self) -> Option<i64> {
        self.tracks[0].floor
    }

    /// The ways in which a game can end: a win for each player, and perhaps a draw.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let draw = self.outcome(Finishers(0b11)).filter(|&outcome| outcome == Outcome::Draw);
        let wins = self.players().iter().map(|&player| Outcome::Win(player));
        wins.chain(draw.filter(|_| self.players().len() > 1)).collect()
    }

    /// The number of ways in which a round can go.
    pub(crate) fn joint_moves(&self) -> f64 {
        self.draws.iter().map(|draw| draw.len() as f64).product()
    }

    /// The draw that moves a player.
    pub(crate) fn draw_of(&self, player: usize) -> &Draw {
        &self.draws[player.min(self.draws.len() - 1)]
    }

    /// The draws with the steps merged that differ only in how far they overshoot or wrap round.
    pub(crate) fn simplest_draws(&self) -> Vec<Draw> {
        let simplest = |p: usize, step| self.tracks[p].simplest(step, self.lowest[p]);
        let merged = |draw: &Draw| Some(draw.mapped(simplest)).filter(|new| new.len() < draw.len());
        self.draws.iter().map(|draw| merged(draw).unwrap_or_else(|| draw.clone())).collect()
    }

    /// The chips at first, as the tracks count them.
    pub(crate) fn first_position(&self) -> Vec<i64> {
        self.tracks.iter().map(|track| track.start).collect()
    }

    /// Moves each player by their step, and says who has finished.
    #[inline]
    pub(crate) fn advance(
        &self,
        position: &mut [i64],
        steps: impl Iterator<Item = i64>,
    ) -> Finishers {
        let players = steps.zip(&self.tracks).zip(&mut *position);
        players.for_each(|((step, track), chips)| *chips = track.land(*chips, step));
        self.finishers(position)
    }

    /// Who has finished at a position that was landed on.
    #[inline]
    pub(crate) fn finishers(&self, position: &[i64]) -> Finishers {
        Finishers::of(self.tracks.iter().zip(position).map(|(track, &x)| track.has_finished(x)))
    }

    /// The outcome when these players finish, or `None` if nobody does.
    #[inline]
    pub(crate) fn outcome(&self, finishers: Finishers) -> Option<Outcome> {
        let winner = match self.ties {
            _ if finishers.0 == 0 => return None,
            Ties::Draw if finishers.is_tie() => return Some(Outcome::Draw),
            Ties::First | Ties::Draw => finishers.0.trailing_zeros(),
            Ties::Last => finishers.0.ilog2(),
        };
        Some(Outcome::Win(Player::ALL[winner as usize]))
    }

    /// The place of that outcome in [`outcomes`](Self::outcomes).
    pub(crate) fn outcome_place(&self, finishers: Finishers) -> Option<usize> {
        self.outcome(finishers).map(|outcome| outcome.place().unwrap_or(self.players().len()))
    }
}

impl fmt::Display for Model {
    /// On one line, as `steps 1..6; at-least 100,100`, or as a coin game if it is one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(game) = self.coin {
            return game.fmt(f);
        }
        let list = |values: &[i64]| values.iter().join(",");
        let mut draws: Vec<_> = self.draws.iter().map(outcomes_in_words).collect();
        if draws.iter().all_equal() {
            draws.truncate(1);
        }
        let kind = if self.draws[0].players.len() == 1 { "steps" } else { "moves" };
        write!(f, "{kind} {}; {} {}", draws.join(" and "), self.goal, list(&self.targets))?;
        if self.start.iter().any(|&chips| chips != 0) {
            write!(f, "; start {}", list(&self.start))?;
        }
        if let Some(floor) = self.floor() {
            write!(f, "; floor {floor}")?;
        }
        if self.ties != Ties::First {
            write!(f, "; ties {}", self.ties)?;
        }
        Ok(())
    }
}

/// A draw as it would be typed, or by its ends if it has many outcomes.
fn outcomes_in_words(draw: &Draw) -> String {
    const MOST_LISTED: usize = 12;
    let (first, last) = (draw.outcome(0), draw.outcome(draw.len() - 1));
    let is_fair = draw.total == draw.len().into();
    let (from, to) = (in_words(first), in_words(last));
    if first.len() == 1 && is_fair && draw.len() > 2 && last[0] - first[0] + 1 == draw.len() as i64
    {
        return format!("{from}..{to}");
    }
    if draw.len() > MOST_LISTED {
        return format!("{from} to {to} ({} outcomes)", draw.len());
    }
    let weighted = |(steps, weight): (&[i64], &dashu_int::UBig)| {
        in_words(steps) + &if weight.is_one() { String::new() } else { format!("@{weight}") }
    };
    draw.outcomes().zip(&*draw.weights).map(weighted).join(if first.len() == 1 { "," } else { " " })
}
