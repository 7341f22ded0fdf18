//! The verdict holds for right answers, and each kind of wrong answer breaks it.

use super::*;
use crate::model::{CoinGame, DiceBuilder, Model};
use crate::results::{Estimate, Quantity};
use crate::testing::random_games;
use crate::{Context, Die, Goal, Solution, Ties};

fn race(die: &[i64], players: usize, target: i64) -> DiceBuilder {
    let die = Die::fair(die.iter().copied()).unwrap();
    Model::with_dice(vec![die; players]).goal(Goal::AtLeast).targets(&[target])
}

fn honestly(model: &Model) -> Comparison {
    Game::BuiltIn(model.clone())
        .compare(&SolveOptions::default(), &SimulateOptions::default().games(200_000).seed(1))
        .unwrap()
}

fn tampered(model: &Model, change: impl FnOnce(&mut Solution)) -> Comparison {
    let Comparison { mut solution, simulation, .. } = honestly(model);
    change(&mut solution);
    Comparison::of(&Game::BuiltIn(model.clone()), solution, simulation, &Context::default())
        .unwrap()
}

fn shift(quantity: &mut Quantity, by: f64) {
    *quantity = Estimate::certain(quantity.bounds.value + by).into();
}

fn mixed(told: [u64; 4], solved: [u64; 4], played: [u64; 4]) -> Comparison {
    let [told, solved, played] =
        [told, solved, played].map(|[a, b, m, n]| Model::from(CoinGame::new(a, b, m, n).unwrap()));
    let solution = solved.solve(&SolveOptions::default()).unwrap();
    let simulation = played.simulate(&SimulateOptions::default().seed(1)).unwrap();
    Comparison::of(&Game::BuiltIn(told), solution, simulation, &Context::default()).unwrap()
}

#[test]
fn fails_when_another_game_was_played() {
    // Alice has 0.5080 in one and 0.5015 in the other.
    let all = mixed([1, 2, 7, 7], [1, 2, 7, 7], [2, 5, 11, 11]);
    assert!(!all.consistent() && !all.outcomes_fit() && !all.contradicts_theorem());
}

#[test]
fn fails_when_the_theorem_is_contradicted_either_way() {
    let (hopeless, open) = ([1, 3, 8, 8], [1, 2, 7, 7]);
    for all in [mixed(hopeless, open, open), mixed(open, hopeless, hopeless)] {
        assert!(!all.consistent() && all.outcomes_fit());
    }
    assert!(mixed(hopeless, hopeless, hopeless).consistent());
}

#[test]
fn fails_when_any_one_outcome_is_wrong() {
    let three = race(&[1, 2, 3], 3, 9).model().unwrap();
    let swapped = tampered(&three, |solution| solution.wins.swap(1, 2));
    let too_many_ties = tampered(&three, |solution| shift(solution.tie.as_mut().unwrap(), 0.01));
    let endless = race(&[-9, 1], 1, 1).model().unwrap();
    let too_often_endless = tampered(&endless, |solution| shift(&mut solution.never, 0.01));
    for all in [swapped, too_many_ties, too_often_endless] {
        assert!(!all.consistent() && !all.outcomes_fit() && all.lengths_fit());
    }
}

#[test]
fn fails_when_only_the_mean_length_is_wrong() {
    for model in
        [race(&[1, 2, 3], 3, 9).model().unwrap(), CoinGame::new(1, 2, 7, 7).unwrap().into()]
    {
        for by in [-0.1, 0.1] {
            let all = tampered(&model, |solution| shift(solution.rounds.as_mut().unwrap(), by));
            assert!(!all.consistent() && all.outcomes_fit(), "{model}");
        }
    }
}

#[test]
fn all_three_agree_on_coin_games() {
    let play = SimulateOptions::default().games(50_000).seed(2);
    let games = random_games(12, 60, &["1/2", "1/3", "0.98", "1e-4", "0"]).take(400);
    for game in games.filter(|game| game.a > 0) {
        let all =
            Game::BuiltIn(game.into()).compare(&SolveOptions::default().float(), &play).unwrap();
        assert!(all.consistent(), "{game}: {all:?}");
    }
}

#[test]
fn all_three_agree_on_games_with_dice() {
    let d6 = [1, 2, 3, 4, 5, 6];
    let with_a_mean = [
        race(&d6, 6, 30).ties(Ties::Last),
        race(&d6, 3, 7).goal(Goal::Multiple).ties(Ties::Draw),
        race(&[-1, 2], 2, 10).floor(0).start(&[3, 0]),
        race(&[-1, 2], 2, 2),
        race(&[3], 2, 10),
        race(&d6, 1, 100),
    ];
    for model in with_a_mean.map(|builder| builder.model().unwrap()) {
        let all = honestly(&model);
        assert!(all.consistent() && all.rounds_p_value.is_some(), "{model}: {all:?}");
        assert_eq!((all.bob_can_win, all.bob_can_win_by_theorem), (None, None));
    }
    for model in
        [race(&[-1, 1], 2, 1), race(&[-9, 1], 2, 1)].map(|builder| builder.model().unwrap())
    {
        let all = honestly(&model);
        assert!(all.consistent() && all.rounds_p_value.is_none(), "{model}: {all:?}");
    }
}

#[test]
fn lu_catches_an_error_far_too_small_for_the_simulation() {
    let model = Model::from(CoinGame::new(2, 5, 11, 11).unwrap());
    let honest = honestly(&model);
    assert!(honest.consistent() && honest.by_lu.unwrap().method == crate::Method::Dense);
    let all = tampered(&model, |solution| shift(&mut solution.wins[0], 1e-9));
    assert!(all.outcomes_fit() && !all.lu_fits() && !all.consistent());
    assert_eq!(honestly(&CoinGame::new(2, 5, 101, 101).unwrap().into()).by_lu, None);
}
