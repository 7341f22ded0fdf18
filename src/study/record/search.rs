//! What can happen in a game at all.

use super::{Record, cached};
use crate::error::Result;
use crate::model::{CoinGame, Goal, Outcome, Player};
use crate::theory::Survey;

impl Record<'_> {
    pub fn survey(&mut self) -> Result<&Survey> {
        cached(&mut self.survey, || self.case.paper_game()?.survey(&self.session.context))
    }

    /// The number of positions that play can land on, unless they are too many to tell.
    pub fn reachable(&mut self) -> Result<Option<u64>> {
        if self.case.coin.as_ref().is_some_and(CoinGame::has_paper_rules) {
            return Ok(Some(self.survey()?.reachable));
        }
        let most = self.session.query.solver.most_positions();
        Ok(self.case.game()?.reachable(most, &self.session.context)?.map(|count| count as u64))
    }

    /// The same for those that it cannot, if the chips are counted modulo the targets.
    pub fn unreachable(&mut self) -> Result<Option<u128>> {
        let model = self.case.model().filter(|model| model.goal() == Goal::Multiple);
        let all = model.and_then(|model| {
            model.targets().iter().try_fold(1u128, |all, &target| all.checked_mul(target as u128))
        });
        let Some(all) = all else { return Ok(None) };
        Ok(self.reachable()?.map(|reachable| all - u128::from(reachable)))
    }

    /// Whether any play at all has this outcome, unless the game is too large to tell.
    pub fn can_win(&mut self, outcome: Outcome) -> Result<Option<bool>> {
        let Some(place) = self.case.game()?.wins().iter().position(|&win| win == outcome) else {
            return Ok(None);
        };
        match (self.case.coin, outcome, &self.comparison, &self.survey) {
            (Some(_), Outcome::Win(Player::Bob), Some(comparison), _) => {
                return Ok(comparison.bob_can_win);
            }
            (Some(_), _, _, Some(survey)) => {
                return Ok(Some([survey.alice_can_win, survey.bob_can_win][place]));
            }
            (Some(game), Outcome::Win(player), ..) => {
                return game.can_win(player, &self.session.context).map(Some);
            }
            _ => {}
        }
        // A built-in game may be solved though it is far too large to search.
        if let Some(model) = self.case.model() {
            let may_win = model.may_win(place);
            if !may_win || self.solution()?.wins[place].bounds.lower > 0.0 {
                return Ok(Some(may_win));
            }
        }
        self.case.game()?.can_end_with(
            place,
            self.session.query.solver.most_positions(),
            &self.session.context,
        )
    }
}
