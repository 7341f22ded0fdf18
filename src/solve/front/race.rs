//! The rounds in which the game ends, from the window of each coin.

use super::Leaps;
use super::window::{Win, Window};
use crate::game::Game;
use crate::solve::double::{Double, ROUNDING};

pub struct Race {
    windows: Vec<Window>,
    wins: Vec<Win>,
    pub round: u64,
}

impl Race {
    pub fn new(game: &Game, leaps: Leaps) -> Self {
        let windows = game.walks().iter().map(|walk| Window::new(walk, game.p(), leaps)).collect();
        Self { windows, wins: Vec::new(), round: 0 }
    }

    /// Plays on to round `end`, by when up to `may_trim` in all may have been dropped.
    pub fn advance(&mut self, end: u64, may_trim: f64) {
        self.wins.clear();
        let share = may_trim / self.windows.len() as f64;
        self.windows.iter_mut().for_each(|window| window.advance(end, share, &mut self.wins));
        self.round = end;
        if let [alice, bob] = &self.windows[..] {
            // With a coin each, a win counts if the other player finishes later. Adding up the
            // later finishes, and not taking the earlier ones from 1, keeps small chances accurate.
            self.wins.sort_by_key(|win| win.round);
            let mut later = [alice.mass, bob.mass].map(Double::from);
            for win in self.wins.iter_mut().rev() {
                later[win.player as usize] += win.mass.into();
                win.mass *= later[1 - win.player as usize].high;
            }
        }
    }

    /// The chances that the game ends in the rounds of the last advance, in order of round.
    pub fn wins(&self) -> &[Win] {
        &self.wins
    }

    pub fn in_play(&self) -> f64 {
        self.windows.iter().map(|window| window.mass).product()
    }

    /// The relative error of `wins` and `in_play`, with room for the caller's few roundings.
    pub fn relative_error(&self) -> f64 {
        let of_sums = self.windows.iter().map(Window::error_of_sum).fold(0.0, f64::max);
        let of_sums = if self.windows.len() > 1 { of_sums } else { 0.0 };
        ((self.total(Window::error_of_wins) + of_sums + 6.0 * ROUNDING) * 1.001).exp_m1()
    }

    /// The absolute error of all wins so far and the mass in play together.
    pub fn noise(&self) -> f64 {
        self.total(|window| window.noise)
    }

    pub fn trimmed(&self) -> f64 {
        self.total(|window| window.trimmed)
    }

    pub fn seconds(&self) -> f64 {
        self.total(|window| window.seconds)
    }

    fn total(&self, part: impl Fn(&Window) -> f64) -> f64 {
        self.windows.iter().map(part).sum()
    }
}
