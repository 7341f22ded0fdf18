//! What can happen in a game at all.

use super::Record;
use crate::error::Result;
use crate::model::{CoinGame, Goal, Outcome, Player};
use crate::query::Event;
use crate::theory::Survey;

impl Record<'_> {
    pub fn survey(&mut self) -> Result<Survey> {
        let search = || self.case.paper_game()?.survey(&self.session.context);
        Ok(*self.survey.insert(self.survey.map_or_else(search, Ok)?))
    }

    /// The number of positions that play can land on, unless they are too many to tell.
    pub fn reachable(&mut self) -> Result<Option<u64>> {
        if self.case.coin.as_ref().is_some_and(CoinGame::has_paper_rules) {
            return Ok(Some(self.survey()?.reachable));
        }
        let most = self.query.solver.most_positions();
        Ok(self.case.game()?.reachable(most, &self.session.context)?.map(|count| count as u64))
    }

    /// The same for those that it cannot, if the chips are counted modulo the targets.
    pub fn unreachable(&mut self) -> Result<Option<u128>> {
        let model = self.case.model().filter(|model| model.goal == Goal::Multiple);
        let times = |all: u128, &target| all.checked_mul(target as u128);
        let all = model.and_then(|model| model.targets.iter().try_fold(1, times));
        let Some(all) = all else { return Ok(None) };
        Ok(self.reachable()?.map(|reachable| all - u128::from(reachable)))
    }

    /// Whether any play at all has this outcome, unless the game is too large to tell.
    pub fn can_win(&mut self, event: Event) -> Result<Option<bool>> {
        let place = self.case.game()?.wins().iter().position(|&win| Event::Win(win) == event);
        let (Some(place), context) = (place, &self.session.context) else { return Ok(None) };
        if let (Some(game), Event::Win(Outcome::Win(player))) = (self.case.coin, event) {
            return Ok(match (&self.comparison, self.survey) {
                (Some(comparison), _) if player == Player::Bob => comparison.bob_can_win,
                (_, Some(survey)) => Some([survey.alice_can_win, survey.bob_can_win][place]),
                _ => Some(game.can_win(player, context)?),
            });
        }
        // A built-in game may be solved though it is far too large to search.
        if let Some(may_win) = self.case.model().map(|model| model.may_win(place))
            && (!may_win || self.solution()?.wins[place].bounds.lower > 0.0)
        {
            return Ok(Some(may_win));
        }
        self.case.game()?.can_end_with(place, self.query.solver.most_positions(), context)
    }
}
