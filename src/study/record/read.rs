//! The value of each field of a game's record.

use dashu_ratio::RBig;
use itertools::Itertools;

use super::Record;
use super::values::{fraction, mean_bounds, mean_played, p_value, standard_deviation, statistic};
use crate::error::Result;
use crate::model::Model;
use crate::number::value::Value;
use crate::query::games::Steps;
use crate::query::point::{A, B, GAMES, M, N, P, PLAYERS, SEED};
use crate::query::{Event, FieldId, Statistic};
use crate::solve::Solution;
use crate::theory::Statement::{Corollary, Theorem11};

impl Record<'_> {
    pub fn read(&mut self, field: FieldId) -> Result<Value> {
        use FieldId::*;
        let (games, coin) = (&self.query.games, self.case.coin);
        let of_model = |read: fn(&Model) -> Value| Value::from(self.case.model().map(read));
        Ok(match field {
            Parameter(place) | ExactParameter(place) => self.parameter(place)?,
            Event(event, statistic) => self.of_event(event, statistic)?,

            Coins => match games.template.steps {
                self::Steps::Coin(coins) => Value::text(coins),
                _ => coin.map(|coin| Value::text(coin.coins)).into(),
            },
            Goal => Value::text(games.template.goal),
            Steps => self.as_written("steps"),
            Moves => self.as_written("moves"),
            Rules => self.as_written("rules"),
            Targets => of_model(|model| Value::Text(model.targets.iter().join(","))),
            Start => of_model(|model| Value::Text(model.start.iter().join(","))),
            Floor => of_model(|model| model.floor().map(Value::whole).into()),
            Ties => Value::text(self.case.ties),
            Index => Value::whole(self.index),
            Reason => self.case.reason().map(Value::Text).into(),
            Version => Value::text(env!("CARGO_PKG_VERSION")),

            AllReachableByTheorem => coin.and_then(|x| Theorem11.says_all_reachable(&x)).into(),
            BobCanWinByTheorem => coin.and_then(|x| Corollary.says_bob_can_win(&x)).into(),
            Reachable => self.reachable()?.map(Value::whole).into(),
            Unreachable => self.unreachable()?.map(Value::whole).into(),
            AllReachable => self.survey()?.all_reachable.into(),
            Rounds if self.solution()?.rounds_infinite => Value::Infinite,
            Rounds => self.solution()?.rounds.as_ref().into(),
            RoundsLower => mean_bounds(self.solution()?)[0].clone(),
            RoundsUpper => mean_bounds(self.solution()?)[1].clone(),
            RoundsExact => self.exact_solution()?.rounds.as_ref().map(fraction).into(),
            RoundsInfinite => self.has_infinite_mean()?.into(),
            RoundsVariance => self.variance()?,
            RoundsVarianceExact => self.exact_solution()?.variance.as_ref().map(fraction).into(),
            RoundsSd => standard_deviation(self.variance()?, self.bits),
            RoundsMedian => self.quantile(&(RBig::ONE / RBig::from(2)))?,
            Method => Value::text(self.solution()?.method),
            TimedOut => (self.solution()?.timed_out || self.is_late()).into(),

            Confidence => self.simulation()?.confidence.0.clone().into(),
            MaxRounds => self.simulation()?.max_rounds.map(Value::whole).into(),
            Unfinished => Value::whole(self.simulation()?.unfinished),
            SimRounds => mean_played(self.simulation()?),
            SimRoundsLower => self.simulation()?.rounds.map(|mean| statistic(mean.lower)).into(),
            SimRoundsUpper => self.simulation()?.rounds.map(|mean| statistic(mean.upper)).into(),
            SimRoundsSd => self.simulation()?.rounds_sd.map(statistic).into(),

            PValue => p_value(self.comparison()?.p_value),
            RoundsPValue => self.comparison()?.rounds_p_value.map(p_value).into(),
            Consistent => self.comparison()?.consistent().into(),
        })
    }

    /// The parameter's value where it is set, and else what the game says of it.
    fn parameter(&self, place: usize) -> Result<Value> {
        if let Some(number) = &self.case.point[place] {
            return Ok(number.into());
        }
        let (coin, targets) =
            (self.case.coin, || self.case.model().map(|model| &model.targets[..]));
        // The target that all but Alice share, if there is one.
        let shared = |all: &[i64]| all.last().copied().filter(|_| all[1..].iter().all_equal());
        Ok(match place {
            A => coin.map(|coin| Value::whole(coin.a)).into(),
            B => coin.map(|coin| Value::whole(coin.b)).into(),
            P => coin.map(|coin| coin.p.ratio()).into(),
            M => targets().map(|targets| Value::whole(targets[0])).into(),
            N => targets().and_then(shared).map(Value::whole).into(),
            PLAYERS => targets().map(|targets| Value::whole(targets.len())).into(),
            GAMES => Value::whole(self.query.simulator.checked_games()?),
            SEED => Value::whole(self.query.seed_for(&self.case)?),
            _ => Value::Null,
        })
    }

    pub fn of_event(&mut self, event: Event, which: Statistic) -> Result<Value> {
        use Statistic::*;
        let value = match which {
            Probability => event.probability(self.solution()?).map(Value::from),
            Lower => event.probability(self.solution()?).map(|x| Value::double(x.bounds.lower)),
            Upper => event.probability(self.solution()?).map(|x| Value::double(x.bounds.upper)),
            Exact => event.probability(self.exact_solution()?).map(fraction),
            Count => event.count(self.simulation()?).map(|count| Value::whole(count.games)),
            IntervalLower => event.count(self.simulation()?).map(|x| statistic(x.share.lower)),
            IntervalUpper => event.count(self.simulation()?).map(|x| statistic(x.share.upper)),
            Proportion => {
                let count = event.count(self.simulation()?).copied();
                count.map(|count| self.proportion(count.games)).transpose()?
            }
            IsPossible => self.can_win(event)?.map(Value::Truth),
        };
        Ok(value.into())
    }

    fn as_written(&self, option: &str) -> Value {
        let written = self.query.games.written.iter().filter(|(name, _)| *name == option);
        written.map(|(_, text)| text.clone()).reduce(|x, y| x + "; " + &y).map(Value::Text).into()
    }

    /// It is not known where positions were left unexplored.
    fn has_infinite_mean(&mut self) -> Result<Option<bool>> {
        if let Some(model) = self.case.model() {
            return Ok(Some(model.has_infinite_moment(1)));
        }
        let solution = self.solution()?;
        let is_infinite = solution.rounds_infinite;
        Ok((is_infinite || solution.unexplored.is_none()).then_some(is_infinite))
    }

    fn variance(&mut self) -> Result<Value> {
        let is_heavy = self.case.model().is_some_and(|model| model.has_infinite_moment(2));
        let Solution { variance, rounds_infinite, .. } = &**self.solution()?;
        let is_infinite = variance.is_none() && (is_heavy || *rounds_infinite);
        Ok(if is_infinite { Value::Infinite } else { variance.as_ref().into() })
    }
}
