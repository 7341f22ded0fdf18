//! Cancellation, time limits and memory, on every technique.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::Progress;
use crate::testing::model;

/// For each technique, a game on which it would work for seconds or far more.
fn long_work() -> Vec<(&'static str, Model)> {
    let games = [
        ("exact, by counting paths", "1..6 1..6; at-least 20000"),
        ("exact, by a closed recurrence", "0,1 0,1; at-least 1000000"),
        ("exact, by recurrences", "1..6 1..6; multiple 700"),
        ("exact, by shooting", "(1,149998)@2 (149998,1); multiple 149999"),
        ("exact, by lifting", "(2,5) (5,2); multiple 701"),
        ("dense", "(2,5) (5,2); multiple 53"),
        ("iterate", "(1,-1) (-1,1); at-least 100000"),
        ("eliminate", "(2,5) (5,2); multiple 701"),
        ("cycles", "(2,5)@999 (5,2); multiple 1000003"),
        ("laps", "(2,5) (5,2); multiple 100003"),
        ("waves", "-50..50 -40..41; at-least 10000; floor 0"),
        ("front", "(1,100002) (100002,1); multiple 100003"),
        ("front, round by round", "1..6 1..6; multiple 100000"),
        ("front, in pairs of doubles", "1..6 1..6; at-least 100000000"),
    ];
    games.map(|(technique, game)| (technique, model(game))).into()
}

/// A callback that does `act` at its `nth` call, and the count of its calls.
fn at_call(nth: usize, act: fn() -> ControlFlow<()>) -> (Progress, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let callback = move |_| {
        if counter.fetch_add(1, Ordering::Relaxed) + 1 == nth {
            act()
        } else {
            ControlFlow::Continue(())
        }
    };
    (Progress::new(callback), calls)
}

fn on_one_thread(progress: Progress) -> SolveOptions {
    SolveOptions::default().context(Context::from(progress).threads(1))
}

#[test]
fn every_technique_stops_at_the_call_that_cancels() {
    for ((technique, model), nth) in
        long_work().into_iter().flat_map(|work| [(work.clone(), 1), (work, 20)])
    {
        let (progress, calls) = at_call(nth, || ControlFlow::Break(()));
        let error = by(technique, &model, &on_one_thread(progress), f64::INFINITY).unwrap_err();
        assert_eq!(
            (error.kind(), calls.load(Ordering::Relaxed)),
            (ErrorKind::Cancelled, nth),
            "{technique:?}"
        );
    }
}

/// The callback stands in for slow work: the deadline passes while it sleeps.
#[test]
fn every_technique_gives_bounds_at_its_time_limit() {
    const LIMIT: Duration = Duration::from_millis(60);
    for (technique, model) in long_work() {
        let (progress, _) = at_call(3, || {
            std::thread::sleep(LIMIT);
            ControlFlow::Continue(())
        });
        let solution =
            by(technique, &model, &on_one_thread(progress).time_limit(LIMIT), f64::INFINITY)
                .unwrap();
        let [lower, upper] = [|b: Estimate| b.lower, |b: Estimate| b.upper]
            .map(|end| solution.wins.iter().map(|win| end(win.bounds)).sum::<f64>());
        assert!(
            solution.method != Method::Exact && lower <= 1.0 && 1.0 <= upper,
            "{technique:?}: {solution:?}"
        );
        // Forward propagation may finish in the moment that it gets afterwards, and then nothing is
        // lost.
        assert_eq!(
            solution.timed_out,
            solution.is_wide || solution.rounds.is_none(),
            "{technique:?}: {solution:?}"
        );
    }
}

#[test]
fn fractions_that_run_out_of_time_are_timed_out_however_narrow_the_bounds() {
    let limited = SolveOptions::default().exact().time_limit(Duration::from_nanos(1));
    let solution = model("(2,5) (5,2); multiple 301").solve(&limited).unwrap();
    assert!(solution.timed_out && solution.wins[0].exact.is_none());
}

#[test]
fn the_other_answers_can_be_cancelled() {
    let cancelled = || Context::from(at_call(5, || ControlFlow::Break(())).0).threads(1);
    for game in [model("(2,5) (5,2); multiple 701"), model("(2,5) (5,2) (1,1); multiple 701")] {
        let endings = game.endings(&SolveOptions::default().context(cancelled()));
        assert_eq!(endings.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(
            game.positions(&SolveOptions::default().context(cancelled())).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
        assert_eq!(game.matrix(&cancelled()).unwrap_err().kind(), ErrorKind::Cancelled);
        let rounds = game.lengths(10_000, &LengthOptions::default().context(cancelled()));
        assert_eq!(
            rounds.and_then(Iterator::collect::<Result<Vec<_>>>).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    }
    let fractions = model("(2,5) (5,2); multiple 61")
        .endings(&SolveOptions::default().exact().context(cancelled()));
    assert_eq!(fractions.unwrap_err().kind(), ErrorKind::Cancelled);
    let formulas =
        Game::new(2, 5, 29, 29).unwrap().formulas(&SolveOptions::default().context(cancelled()));
    assert_eq!(formulas.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_method_without_its_memory_says_how_much_it_needs() {
    let frugal = || SolveOptions::default().context(Context::default().memory(2_000_000));
    let game = model("(2,5) (5,2); multiple 701");
    for method in [Method::Exact, Method::Eliminate, Method::Iterate] {
        let error = game.solve(&frugal().method(method)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::TooLarge && error.to_string().contains(" MB of memory"),
            "{error}"
        );
    }
    assert_eq!(game.solve(&frugal()).unwrap().method, Method::Front);
}

#[test]
fn a_time_limit_is_never_a_reason_to_refuse() {
    let limited = SolveOptions::default().time_limit(Duration::from_millis(200));
    // Alice wins in the first round with at least the first probability, and Bob with the second.
    for (game, alice, bob) in [
        ("-1,1,100000 -1,1,100000; at-least 3", 0.333, 0.222),
        ("-1,1@1.000000000001 -1,1@1.000000000001; at-least 1", 0.499, 0.249),
    ] {
        let solution = model(game).solve(&limited).unwrap();
        let Estimate { lower, upper, .. } = solution.wins[0].bounds;
        assert!(
            alice < lower && upper < 1.0 - bob && (solution.timed_out || !solution.is_wide),
            "{game}: {solution:?}"
        );
    }
    // A joint chain shows nothing until it is solved, and the answer says so.
    let hurried = SolveOptions::default().time_limit(Duration::from_nanos(1));
    let solution = model("(1,2) (2,1) (3,3); multiple 2000").solve(&hurried).unwrap();
    assert!(solution.timed_out && solution.is_wide && solution.rounds.is_none(), "{solution:?}");
}

#[test]
fn a_game_that_no_method_takes_is_told_the_real_limit() {
    let limited = SolveOptions::default().time_limit(Duration::from_secs(1));
    let error =
        model("(1,0,0) (0,1,0) (0,0,1); at-least 1000").solve(&limited).unwrap_err().to_string();
    assert!(error.contains("30 million positions") && !error.contains("time-limit"), "{error}");
}
