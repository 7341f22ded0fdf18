//! The coin games as models, and back.

use std::sync::Arc;

use dashu_int::UBig;

use super::{Bias, CoinGame, Coins, Draw, Model, Rules, Ties, Track};

impl From<CoinGame> for Model {
    fn from(game: CoinGame) -> Self {
        let ([a, b, m, n], goal) = (game.numbers().map(|number| number as i64), game.goal);
        let weights = game.p.weights().map(UBig::from);
        let draws = match game.coins {
            Coins::Shared => vec![Draw::new(0..2, &[a, b, b, a], &weights)],
            Coins::Independent => {
                let die = Draw::new(0..1, &[a, b], &weights);
                vec![die.clone(), die.moved_to(1)]
            }
        };
        Self(Arc::new(Rules {
            draws,
            tracks: [m, n].map(|target| Track::new(goal, target, 0, None)).into(),
            goal,
            targets: vec![m, n],
            start: vec![0; 2],
            ties: Ties::First,
            lowest: vec![Some(0); 2],
            coin: Some(game),
        }))
    }
}

/// The coin game that has just these rules, if there is one.
pub fn recognised(rules: &Rules) -> Option<CoinGame> {
    let first = Some(&rules.draws[0]).filter(|draw| draw.len() == 2)?;
    let has_extras = rules.tracks[0].floor.is_some() || rules.ties != Ties::First;
    if has_extras || rules.start != [0, 0] {
        return None;
    }
    let numbers = [first.outcome(0)[0], first.outcome(1)[0], rules.targets[0], rules.targets[1]];
    let [a, b, m, n] = numbers.map(|number| u64::try_from(number).ok());
    let [heads, all] = [&first.weights[0], &first.total].map(|weight| u128::try_from(weight).ok());
    let coins = if rules.draws.len() == 1 { Coins::Shared } else { Coins::Independent };
    let game = CoinGame::builder(a?, b?, m?, n?).bias(Bias::new(heads?, all?).ok()?);
    let game = game.coins(coins).goal(rules.goal).coin_game().ok()?;
    (Model::from(game).draws == rules.draws).then_some(game)
}
