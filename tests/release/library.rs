//! A program that uses the public Rust API.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::ControlFlow;
use std::str::FromStr;

use chipgame::results::{Estimate, Formula, Formulas, Quantity, Round};
use chipgame::theory::{Route, Statement, Verdict, VerifyOptions, verify};
use chipgame::{
    Bias, Coins, Comparison, Context, Die, Error, ErrorKind, Fraction, Game, GameBuilder, Goal,
    LengthOptions, Method, Moves, Process, Progress, Result, Rules, SimulateOptions, Simulation,
    Solution, SolveOptions,
};

/// Compiles only if each type has the bounds, beside those that all types have.
macro_rules! assert_bounds {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn has<T: Clone + Debug + Send + Sync + Unpin + 'static + $($bounds)+>() {}
        $(has::<$type>();)+
    }};
}

fn fraction(quantity: &Quantity) -> String {
    quantity.exact.as_ref().unwrap().to_string()
}

#[test]
fn types_keep_their_traits() {
    assert_bounds!(Game, Fraction => Eq + Hash + Display);
    assert_bounds!(Bias, Coins, Goal, Method, Statement => Copy + Eq + Hash + Display);
    assert_bounds!(GameBuilder, ErrorKind, Estimate => Copy);
    assert_bounds!(ErrorKind, Error, Formula, Formulas, Route, Verdict => Eq);
    assert_bounds!(Estimate, Solution, Simulation, Comparison, Round => PartialEq);
    assert_bounds!(Bias, Coins, Goal, Progress, Context => Default);
    assert_bounds!(SolveOptions, SimulateOptions, LengthOptions => Default);
    assert_bounds!(Bias, Fraction, Rules => FromStr<Err = Error>);
    assert_bounds!(Error => std::error::Error);
}

#[test]
fn errors_keep_their_kinds() -> Result<()> {
    let (game, huge) = (Game::new(2, 5, 11, 11)?, Game::new(2, 5, 999_999_937, 999_999_937)?);
    assert_eq!(Game::new(5, 2, 11, 11).unwrap_err().kind(), ErrorKind::Invalid);
    let too_large = huge.solve(&SolveOptions::default().exact()).unwrap_err();
    assert_eq!(too_large.kind(), ErrorKind::TooLarge);
    let impatient = Progress::new(|_done: f64| ControlFlow::Break(()));
    let cancelled = game.simulate(&SimulateOptions::default().progress(impatient)).unwrap_err();
    assert_eq!(cancelled.kind(), ErrorKind::Cancelled);
    let no_coin = Game::from_process(Race)?;
    assert_eq!(no_coin.reach(&Context::default()).unwrap_err().kind(), ErrorKind::Invalid);
    Ok(())
}

/// A race to 2, in which each player collects 1 or 2 by a fair coin of their own.
struct Race;

impl Process for Race {
    fn start(&self) -> Vec<i64> {
        vec![0, 0]
    }

    fn outcomes(&self) -> Vec<String> {
        vec!["alice".into(), "bob".into()]
    }

    fn moves(&self, from: &[i64], moves: &mut Moves) -> Result<()> {
        for [x, y] in [[1, 1], [1, 2], [2, 1], [2, 2]] {
            let to = [from[0] + x, from[1] + y];
            match to.iter().position(|&chips| chips >= 2) {
                Some(winner) => moves.end(1, winner, &to),
                None => moves.go(1, &to),
            }
        }
        Ok(())
    }
}

/// Of the four ways in which the first round can go, two win for Alice and one for Bob. After the
/// fourth both finish in the second round, and she takes the tie.
#[test]
fn one_race_has_the_same_answers_however_it_is_stated() -> Result<()> {
    let moves = [[1, 1], [1, 2], [2, 1], [2, 2]].map(|steps| (steps.into(), 1.into()));
    let rules: Rules = "start x = 0, y = 0; x += roll(1, 2); y += roll(1, 2)
        if x >= 2 { end alice }; if y >= 2 { end bob }"
        .parse()?;
    let games: [Game; 5] = [
        Game::builder(1, 2, 2, 2).coins(Coins::Independent).goal(Goal::AtLeast).build()?,
        Game::with_dice(vec![Die::fair([1, 2])?; 2]).goal(Goal::AtLeast).targets(&[2]).build()?,
        Game::with_moves(moves).goal(Goal::AtLeast).targets(&[2]).build()?,
        Game::from_process(Race)?,
        rules.game(&[])?,
    ];
    let options = &SolveOptions::default().with_variance();
    for game in &games {
        assert!(game.outcomes().iter().map(|outcome| outcome.name()).eq(["alice", "bob"]));
        let Solution { wins, never, rounds, variance, .. } = game.solve(options)?;
        let all = [&wins[0], &wins[1], &never, &rounds.unwrap(), &variance.unwrap()];
        assert_eq!(all.map(fraction), ["3/4", "1/4", "0", "5/4", "3/16"], "{game}");
        assert!(game.solve(&options.clone().float())?.wins[0].bounds.contains(0.75));
        assert_eq!(game.plan(options)?.method(), Some(Method::Exact));

        let second = game.lengths(2, &LengthOptions::default())?.last().unwrap()?;
        assert_eq!([&second.wins[0], &second.ended].map(fraction), ["1/4", "1"]);
        let (endings, rest) = game.endings(options)?;
        assert_eq!((endings.len(), &endings[0].position[..], rest), (6, &[1, 2][..], None));
        assert_eq!(
            (endings[0].outcome.name(), fraction(&endings[0].chance)),
            ("bob", "1/4".into())
        );
        let positions = game.positions(options)?;
        assert_eq!([&positions.wins(1)[0], &positions.visits(1)].map(fraction), ["1", "1/4"]);
        assert_eq!(game.matrix(&Context::default())?.row(1), [(2, 1.into())]);

        assert!(
            game.compare(options, &SimulateOptions::default().games(9999).seed(1))?.consistent()
        );
        assert!(game.play(1).last().unwrap()?.outcome.is_some());
    }
    for game in &games[..3] {
        assert_eq!(game, &games[0]);
        assert_eq!(fraction(&game.solve(&options.clone().with_tie())?.tie.unwrap()), "1/2");
        let alice = &game.formulas(options)?.wins[0];
        assert_eq!(
            (alice.to_string(), alice.at(Bias::FAIR)),
            ("p^2 - p + 1".into(), "3/4".parse().ok())
        );
    }
    Ok(())
}

#[test]
fn simulating_and_comparing() -> Result<()> {
    let game = Game::new(2, 5, 11, 11)?;
    let options = SimulateOptions::default().games(300_000).seed(1).confidence(0.99);
    let played = game.simulate(&options)?;
    assert_eq!([played.wins[0].games, played.wins[1].games], [150_300, 149_700]);
    assert_eq!((played.games, played.seed, played.total_rounds), (300_000, 1, 2_074_184));

    let all = game.compare(&SolveOptions::default(), &options)?;
    assert_eq!(fraction(&all.solution.wins[0]), "263147325727/524679394454");
    assert!(all.consistent() && (all.p_value - 0.555908358877623).abs() < 1e-9);
    assert_eq!([all.bob_can_win, all.bob_can_win_by_theorem], [Some(true); 2]);
    Ok(())
}

#[test]
fn searching_and_verifying() -> Result<()> {
    let (game, context) = (Game::new(2, 5, 11, 11)?, &Context::default());
    let found = game.reach(context)?;
    assert_eq!([found.reachable(), found.unreachable()], [119, 2]);
    assert!(found.all_reachable() && found.alice_can_win() && found.bob_can_win());
    assert!(found.contains(4, 10) && !found.contains(2, 2));
    assert_eq!(game.route(4, 10, context)?, Route::Path("aa".into()));
    assert!(matches!(game.route(2, 2, context)?, Route::Blocked(_)));
    assert_eq!(Game::new(2, 4, 12, 6)?.route(1, 1, context)?, Route::OutsideSubgroup);

    let last = verify(Statement::ALL, &VerifyOptions::up_to(12).shard(1, 1))?.remove(5);
    assert_eq!(last.statement.name(), "corollary-as-printed");
    assert_eq!((last.games, last.counterexamples, last.first()[0]), (1210, 7, [2, 4, 12, 6]));
    Ok(())
}
