//! A run over the games of some ranges that pass a filter and belong to a shard.

use super::expression::Expression;
use super::facts::{Facts, Settings};
use super::ordered;
use super::range::Ranges;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::progress::Progress;
use crate::shard::Shard;

/// Games that are looked over before the work starts: about a second's worth.
const PREVIEWED: usize = 2_000_000;

pub struct Sweep {
    pub ranges: Ranges,
    pub filter: Option<Expression>,
    pub shard: Shard,
    pub settings: Settings,
}

impl Sweep {
    /// Runs a cheap `check` on the first games, so that a refusal comes before any result.
    /// Returns the most games that the sweep can have, if it saw them all.
    pub fn preview(&self, mut check: impl FnMut(&mut Facts) -> Result<()>) -> Result<Option<u64>> {
        let (mut seen, mut numbered, mut count) = (0, 0, 0);
        for item in self.numbered(self.ranges.games().take(PREVIEWED).inspect(|_| seen += 1)) {
            let (index, game) = item?;
            numbered += 1;
            if self.shard.takes(index) {
                count += 1;
                if self.costly_filter().is_none() {
                    check(&mut self.facts(index, game)).map_err(|error| error.within(game))?;
                }
            }
        }
        match (seen, numbered) {
            (PREVIEWED, _) => Ok(None),
            (0, _) => Err(Error::invalid(
                "the ranges hold no game; games need a < b, and 0 < a and b < min(m, n) as well \
                 unless --goal is at-least",
            )),
            (_, 0) => Err(none_passes()),
            _ => Ok(Some(count)),
        }
    }

    /// Gives `work` each game on all cores, and `deliver` the results in order. `None` means
    /// that it has caught up. `count` is the preview's.
    pub fn run<R: Send, E: From<Error>>(
        &self,
        count: Option<u64>,
        progress: &Progress,
        work: impl Fn(&mut Facts) -> Result<R> + Sync,
        mut deliver: impl FnMut(Option<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        let games = self.numbered(self.ranges.games());
        let games =
            games.filter(|item| item.as_ref().map_or(true, |&(index, _)| self.shard.takes(index)));
        let work_on = |item: &Result<(u64, Game)>| {
            let (index, game) = item.clone()?;
            let mut facts = self.facts(index, game);
            let passes = self.costly_filter().map_or(Ok(true), |filter| filter.holds(&mut facts));
            let result = passes.and_then(|passes| passes.then(|| work(&mut facts)).transpose());
            result.map_err(|error| error.within(game))
        };
        let (mut done, mut passed) = (0.0, false);
        ordered::map(games, work_on, |result| {
            let Some(result) = result else {
                progress.report(count.map_or(0.0, |count| done / count as f64))?;
                return deliver(None);
            };
            done += 1.0;
            result?.map_or(Ok(()), |result| {
                passed = true;
                deliver(Some(result))
            })
        })?;
        // One shard of many may be empty without the whole being so.
        if passed || self.shard != Shard::WHOLE { Ok(()) } else { Err(none_passes().into()) }
    }

    fn facts(&self, index: u64, game: Game) -> Facts<'_> {
        Facts::new(game, index + 1, &self.settings)
    }

    fn costly_filter(&self) -> Option<&Expression> {
        self.filter.as_ref().filter(|filter| !filter.is_cheap())
    }

    /// A cheap filter is applied before the games are numbered, which keeps the shards even.
    fn numbered(
        &self,
        games: impl Iterator<Item = Result<Game>>,
    ) -> impl Iterator<Item = Result<(u64, Game)>> {
        let filter = self.filter.as_ref().filter(|filter| filter.is_cheap());
        let passing = move |game: Game| {
            let passes = filter.map_or(Ok(true), |filter| filter.holds(&mut self.facts(0, game)));
            Ok(passes.map_err(|error| error.within(game))?.then_some(game))
        };
        let games = games.filter_map(move |game| game.and_then(passing).transpose());
        (0..).zip(games).map(|(index, game)| Ok((index, game?)))
    }
}

fn none_passes() -> Error {
    Error::invalid("no game in the ranges passes --where; widen the ranges or loosen it")
}
