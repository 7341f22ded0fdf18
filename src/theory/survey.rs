//! What a search finds, without the positions, as fast as sweeps over many games need it.

use std::collections::hash_map::Entry;
use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use super::grid::{Grid, Position, START, winner};
use super::reach::check_rules;
use crate::context::Context;
use crate::error::Result;
use crate::model::{CoinGame, Player};
use crate::number::arithmetic::{gcd, inverse_mod};

/// With more columns than this, passing over all of them is slower than a plain search.
const MAX_COLUMNS: u64 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub reachable: u64,
    pub all_reachable: bool,
    pub alice_can_win: bool,
    pub bob_can_win: bool,
    /// Whether (a,a) or (b,b) is reachable.
    pub reaches_diagonal: bool,
}

impl Survey {
    pub(super) fn new(
        game: &CoinGame,
        reachable: u64,
        [alice_can_win, bob_can_win]: [bool; 2],
        contains: impl Fn(Position) -> bool,
    ) -> Self {
        let diagonal = [game.a as u32, game.b as u32].into_iter();
        let excused = diagonal.filter(|&amount| !contains((amount, amount))).count() as u64;
        let all_reachable = reachable + excused == game.m * game.n;
        Self { reachable, all_reachable, alice_can_win, bob_can_win, reaches_diagonal: excused < 2 }
    }

    /// Whether the game's columns fit machine words.
    pub fn is_quick(game: &CoinGame) -> bool {
        game.has_paper_rules() && game.n <= u128::BITS.into() && game.m <= MAX_COLUMNS
    }

    /// Holds each column of the grid in one word, and moves whole columns until nothing is new.
    fn by_words(game: &CoinGame) -> Self {
        let (m, n, moves) = (game.m as usize, game.n as u32, paper_moves(game));
        let (mut landed, mut fresh) = (vec![0u128; m], vec![0u128; m]);
        fresh[0] = 1;
        let (stride, mut changed) = (moves[0].0 as usize, true);
        let cycles = gcd(m as u64, stride as u64) as usize;
        let onwards = |x: usize, by: usize| (x + by).min((x + by).wrapping_sub(m));
        while take(&mut changed) {
            // Going round by the first move carries a run of it to its end in one pass.
            for mut x in 0..cycles {
                for _ in 0..m / cycles {
                    let moving = take(&mut fresh[x]);
                    for step in moves.iter().filter(|_| moving != 0) {
                        let to = onwards(x, step.0 as usize);
                        let turned = moving << step.1 | moving >> (n - step.1);
                        let new = turned & u128::MAX >> (u128::BITS - n) & !landed[to];
                        landed[to] |= new;
                        fresh[to] |= if to == 0 { 0 } else { new & !1 };
                        changed = true;
                    }
                    x = onwards(x, stride);
                }
            }
        }
        let reachable = landed.iter().map(|column| u64::from(column.count_ones())).sum();
        let can_win = [landed[0] != 0, landed[1..].iter().any(|column| column & 1 == 1)];
        Self::new(game, reachable, can_win, |(x, y)| landed[x as usize] >> y & 1 == 1)
    }
}

/// The moves under the paper's rules. A coin that always falls one way makes one move twice.
fn paper_moves(game: &CoinGame) -> [Position; 2] {
    let (a, b) = (game.a as u32, game.b as u32);
    match game.p.weights() {
        [0, _] => [(b, a); 2],
        [_, 0] => [(a, b); 2],
        _ => [(a, b), (b, a)],
    }
}

impl CoinGame {
    pub(crate) fn survey(&self, context: &Context) -> Result<Survey> {
        check_rules(self)?;
        Ok(if Survey::is_quick(self) {
            Survey::by_words(self)
        } else {
            self.reach(context)?.survey
        })
    }
}

/// Looks for a win of Bob's in one game after another on the same grid, depth first.
///
/// It stops at the first, and most games have one within a few laps of a single move.
pub struct DepthFirst {
    grid: Grid,
    /// The number of the last search that landed on each position, so that none has to be cleared.
    seen_by: Vec<u32>,
    searches: u32,
    waiting: Vec<Position>,
}

impl DepthFirst {
    pub fn new(m: u64, n: u64, context: &Context) -> Result<Self> {
        context.reserve(m * n * size_of::<u32>() as u64)?;
        let grid = Grid { m: m as u32, n: n as u32, moves: Vec::new() };
        Ok(Self { grid, seen_by: vec![0; (m * n) as usize], searches: 0, waiting: Vec::new() })
    }

    pub fn bob_can_win(&mut self, game: &CoinGame) -> bool {
        let Self { grid, seen_by, searches, waiting } = self;
        let moves = paper_moves(game);
        *searches += 1;
        waiting.clear();
        waiting.push(START);
        while let Some(from) = waiting.pop() {
            for step in moves {
                let (x, y) = grid.after(from, step);
                let seen_by = &mut seen_by[(x * grid.n + y) as usize];
                match winner((x, y)) {
                    Some(Player::Bob) => return true,
                    None if replace(seen_by, *searches) != *searches => waiting.push((x, y)),
                    _ => {}
                }
            }
        }
        false
    }
}

/// Surveys of the fair games with m = n for one n, each class of them searched once.
///
/// Multiplying by a unit maps the grid, the axes and the diagonal to themselves, so (ua, ub) is
/// the same game as (a, b). Every pair is such a multiple of one whose first amount divides n.
pub struct Classes {
    n: u64,
    /// For each amount, a unit that takes it to its gcd with n.
    units: Vec<u64>,
    known: FxHashMap<(u64, u64), Survey>,
}

impl Classes {
    pub fn new(n: u64) -> Self {
        let unit = |amount: u64| {
            let common = gcd(amount, n);
            let first = inverse_mod(amount / common, n / common).expect("the gcd is divided out");
            let mut candidates = (first..).step_by((n / common) as usize);
            candidates.find(|&unit| gcd(unit, n) == 1).expect("units reduce onto all units")
        };
        Self { n, units: (0..n).map(unit).collect(), known: FxHashMap::default() }
    }

    pub fn survey(&mut self, game: &CoinGame, context: &Context) -> Result<Survey> {
        let scaled = |x: u64, y: u64| [x, y].map(|z| z * self.units[x as usize] % self.n).into();
        let class = Ord::min(scaled(game.a, game.b), scaled(game.b, game.a));
        Ok(match self.known.entry(class) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(game.survey(context)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_games, small_games};

    fn plainly(game: &CoinGame) -> Survey {
        game.reach(&Context::default()).unwrap().survey
    }

    #[test]
    fn words_find_what_a_plain_search_finds() {
        let games =
            small_games(16, &["1/2", "1"]).chain(random_games(11, 128, &["1/2"]).take(3000));
        for game in games.filter(CoinGame::has_paper_rules).chain(CoinGame::new(1, 127, 128, 128)) {
            assert_eq!(Survey::by_words(&game), plainly(&game), "{game}");
        }
    }

    #[test]
    fn depth_first_finds_what_a_plain_search_finds() {
        for (m, n) in (3..=24).flat_map(|m| (3..=24).map(move |n| (m, n))) {
            let mut searcher = DepthFirst::new(m, n, &Context::default()).unwrap();
            for (a, b) in (2..m.min(n)).flat_map(|b| (1..b).map(move |a| (a, b))) {
                let game = CoinGame::new(a, b, m, n).unwrap();
                assert_eq!(searcher.bob_can_win(&game), plainly(&game).bob_can_win, "{game}");
            }
        }
    }

    #[test]
    fn classes_find_what_a_plain_search_finds() {
        for n in (3..=48).chain([60, 72]) {
            let mut classes = Classes::new(n);
            for (a, b) in (2..n).flat_map(|b| (1..b).map(move |a| (a, b))) {
                let game = CoinGame::new(a, b, n, n).unwrap();
                assert_eq!(
                    classes.survey(&game, &Context::default()).unwrap(),
                    plainly(&game),
                    "{game}"
                );
            }
        }
    }
}
