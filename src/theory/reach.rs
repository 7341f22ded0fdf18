//! The positions that can occur in one game, and the shortest way to each.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::grid::{Grid, START, Subgroup, winner};
use super::search::{Positions, search};
use super::survey::Survey;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::CoinGame;

/// The positions that play can land on. Winning ones count, and (0,0) only if it is landed on.
#[derive(Clone, derive_more::Debug)]
pub struct Reach {
    game: CoinGame,
    #[debug(skip)]
    landed: Positions,
    pub(crate) survey: Survey,
}

impl Reach {
    /// The number of positions that can occur.
    pub fn reachable(&self) -> u64 {
        self.survey.reachable
    }

    /// The rest of the `m * n` positions.
    pub fn unreachable(&self) -> u64 {
        self.game.m * self.game.n - self.reachable()
    }

    /// Whether no position is missing other than (a,a) and (b,b).
    pub fn all_reachable(&self) -> bool {
        self.survey.all_reachable
    }

    /// Whether some sequence of tosses wins for Alice.
    pub fn alice_can_win(&self) -> bool {
        self.survey.alice_can_win
    }

    /// Whether some sequence of tosses wins for Bob.
    pub fn bob_can_win(&self) -> bool {
        self.survey.bob_can_win
    }

    /// Whether play can land where Alice holds `x` modulo `m`, and Bob `y` modulo `n`.
    pub fn contains(&self, x: u64, y: u64) -> bool {
        self.landed.contains(((x % self.game.m) as u32, (y % self.game.n) as u32))
    }

    /// The positions that can occur, in order of `x` and then `y`.
    pub fn positions(&self) -> impl Iterator<Item = (u64, u64)> {
        self.landed.iter().map(|(x, y)| (x.into(), y.into()))
    }
}

pub(super) fn check_rules(game: &CoinGame) -> Result<()> {
    let refusal =
        "reachable positions belong to the paper's rules alone; leave out `coins` and `goal`";
    if game.has_paper_rules() { Ok(()) } else { Err(Error::invalid(refusal)) }
}

/// How play gets to a position, or why it does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// A shortest sequence of Alice's amounts, such as `"aab"`.
    Path(String),
    /// No sum of moves leads there: it is outside the subgroup that they generate.
    OutsideSubgroup,
    /// Every way in passes a winning or unreachable position, as the text explains.
    Blocked(String),
}

impl Game {
    /// Searches a game with the paper's rules and up to 2 * 10^9 positions.
    ///
    /// ```
    /// use chipgame::{Context, Game};
    ///
    /// let found = Game::new(2, 5, 11, 11)?.reach(&Context::default())?;
    /// assert_eq!(found.unreachable(), 2);
    /// assert!(!found.contains(2, 2) && !found.contains(5, 5));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn reach(&self, context: &Context) -> Result<Reach> {
        self.coin_for("a search of the grid")?.reach(context)
    }

    /// Finds a shortest way to the position `(x, y)` of such a game, with `x < m` and `y < n`.
    pub fn route(&self, x: u64, y: u64, context: &Context) -> Result<Route> {
        self.coin_for("a search of the grid")?.route(x, y, context)
    }
}

impl CoinGame {
    pub(crate) fn reach(&self, context: &Context) -> Result<Reach> {
        check_rules(self)?;
        let (mut reachable, mut can_win) = (0, [false; 2]);
        let landed = search(&Grid::of(self), context, |position, _| {
            reachable += 1;
            if let Some(player) = winner(position) {
                can_win[player.index()] = true;
            }
            ControlFlow::Continue(())
        })?;
        let survey = Survey::new(self, reachable, can_win, |position| landed.contains(position));
        Ok(Reach { game: *self, landed, survey })
    }

    pub(crate) fn route(&self, x: u64, y: u64, context: &Context) -> Result<Route> {
        check_rules(self)?;
        let (m, n) = (self.m, self.n);
        if x >= m || y >= n {
            let limits = format!("X must be below {m} and Y below {n}, as in {},{}", x % m, y % n);
            return Err(Error::invalid(format!("`to={x},{y}` is off the grid; {limits}")));
        }
        let (goal, grid) = ((x as u32, y as u32), Grid::of(self));
        if !Subgroup::of(&grid).contains(goal) {
            return Ok(Route::OutsideSubgroup);
        }
        // This set and that of the search are held together.
        let mut by_second_move = Positions::new(&grid, 2, context)?;
        let landed = search(&grid, context, |position, step| {
            if step == 1 {
                by_second_move.insert(position);
            }
            if position == goal { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;

        if !landed.contains(goal) {
            let way_in = |(x, y)| match winner((x, y)) {
                Some(player) => format!("({x},{y}) wins for {player}"),
                None => format!("({x},{y}) is unreachable"),
            };
            let mut ways_in = grid.moves.iter().map(|&step| way_in(grid.before(goal, step)));
            return Ok(Route::Blocked(ways_in.join(" and ")));
        }
        let (mut position, mut backwards) = (goal, Vec::new());
        while position != START || backwards.is_empty() {
            let step = grid.moves[usize::from(by_second_move.contains(position))];
            backwards.push(if u64::from(step.0) == self.a { b'a' } else { b'b' });
            position = grid.before(position, step);
        }
        Ok(Route::Path(backwards.into_iter().rev().map(char::from).collect()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;
    use crate::testing::small_games;

    #[test]
    fn a_search_stops_when_told_and_says_what_memory_it_needs() {
        let game = CoinGame::new(2, 5, 40_009, 40_009).unwrap();
        let frugal = Context::default().memory(150_000_000);
        assert!(game.reach(&frugal).unwrap_err().to_string().contains("201 MB"));
        assert!(game.route(2, 2, &frugal).unwrap_err().to_string().contains("401 MB"));
        let impatient = crate::Progress::new(|_| ControlFlow::Break(())).into();
        assert_eq!(game.reach(&impatient).unwrap_err().kind(), crate::ErrorKind::Cancelled);
    }

    #[test]
    fn paths_land_on_their_goal_and_are_shortest() {
        let quiet = Context::default();
        for game in small_games(9, &["1/2", "0"]).filter(CoinGame::has_paper_rules) {
            let [a, b, m, n] = game.numbers();
            let step = |(x, y): (u64, u64), alice| ((x + alice) % m, (y + a + b - alice) % n);
            let amounts = if game.p.is_certain() { vec![b] } else { vec![a, b] };
            let (mut first_round, mut in_play) = (HashMap::new(), HashSet::from([(0, 0)]));
            for round in 1..=(m * n) as usize {
                in_play = amounts
                    .iter()
                    .flat_map(|&k| in_play.iter().map(move |&at| step(at, k)))
                    .collect();
                in_play.iter().for_each(|&at| _ = first_round.entry(at).or_insert(round));
                in_play.retain(|&(x, y)| x != 0 && y != 0);
            }
            let found = game.reach(&quiet).unwrap();
            assert_eq!(found.reachable(), first_round.len() as u64);
            let mut expected: Vec<_> = first_round.keys().copied().collect();
            expected.sort_unstable();
            assert!(found.positions().eq(expected), "{game}");
            for (x, y) in (0..m).flat_map(|x| (0..n).map(move |y| (x, y))) {
                assert_eq!(found.contains(x, y), first_round.contains_key(&(x, y)));
                let Route::Path(path) = game.route(x, y, &quiet).unwrap() else {
                    assert!(!found.contains(x, y), "{game}");
                    continue;
                };
                assert_eq!(path.len(), first_round[&(x, y)]);
                let mut at = (0, 0);
                for (round, toss) in path.chars().enumerate() {
                    assert!(round == 0 || at.0 != 0 && at.1 != 0, "{game}: {path} passes a win");
                    at = step(at, if toss == 'a' { a } else { b });
                }
                assert_eq!(at, (x, y));
            }
        }
    }
}
