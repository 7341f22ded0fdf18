use std::ops::ControlFlow;
use std::time::Duration;

use super::*;
use crate::model::Model;
use crate::number::formula::Formula;
use crate::results::Quantity;
use crate::testing::{random_models, small_games};
use crate::{Context, ErrorKind, LengthOptions, Method, Outcome, Progress, Ties};

fn field<'a>(game: &CustomGame, odds: &'a Solution, name: &str) -> Option<&'a Quantity> {
    match game.outcomes.iter().position(|outcome| outcome.name() == name) {
        Some(place) => Some(&odds.wins[place]),
        None if name == "never" => Some(&odds.never),
        None => odds.rounds.as_ref(),
    }
}

fn holds(found: &Quantity, truth: &Fraction) -> bool {
    let end = |end: f64| Fraction(end.try_into().unwrap());
    (end(found.bounds.lower)..=end(found.bounds.upper)).contains(truth)
}

#[test]
fn every_example_gives_the_values_of_a_separate_interpreter() {
    let rows: Vec<Vec<_>> = include_str!("../../../data/reference/rules-values.csv")
        .lines()
        .skip(1)
        .map(|row| row.split(',').collect())
        .collect();
    assert!(rows.len() > 60);
    for rows in rows.chunk_by(|x, y| x[..2] == y[..2]) {
        let game = example(rows[0][0], rows[0][1]);
        let [usual, float] = [SolveOptions::default(), SolveOptions::default().float()]
            .map(|options| game.solve(&options).unwrap());
        for row in rows {
            let (name, truth) = (row[2], row[3].parse::<Fraction>().unwrap());
            if row[3].contains('.') {
                let at_least = usual.unexplored.as_ref().map(|rest| rest.rounds_lower);
                let found = field(&game, &usual, name)
                    .map(|found| found.bounds.value)
                    .or(at_least)
                    .unwrap();
                assert!((found - truth.to_f64()).abs() < 1e-11, "{row:?}: {found}");
            } else {
                assert_eq!(
                    field(&game, &usual, name).unwrap().exact.as_ref(),
                    Some(&truth),
                    "{row:?}"
                );
                let found = field(&game, &float, name).unwrap();
                assert!(
                    holds(found, &truth) && found.bounds.width() <= 1e-9 * truth.to_f64(),
                    "{row:?}: {found:?}"
                );
            }
        }
    }
}

/// A built-in game in the language. All its outcomes come first, so that they keep their order.
fn written(model: &Model) -> String {
    let (players, mut text) = (model.players().len(), String::new());
    model.outcomes().iter().for_each(|outcome| text += &format!("if false {{ end {outcome} }}\n"));
    for draw in &model.draws {
        let faces: Vec<_> =
            draw.weights.iter().enumerate().map(|(k, weight)| format!("{k}@{weight}")).collect();
        text += &format!("k = roll({})\n", faces.join(", "));
        for p in draw.players.clone() {
            let steps: Vec<_> =
                draw.steps_of(p).enumerate().map(|(k, step)| format!("{k}: {step}")).collect();
            let (track, sum) = (&model.tracks[p], format!("x{p} + {{{}}}[k]", steps.join(", ")));
            let (total, target) = (
                model.floor().map_or(sum.clone(), |floor| format!("max({sum}, {floor})")),
                model.targets[p],
            );
            text += &format!("start x{p} = {}\n", track.start);
            text += &match track.modulus {
                Some(_) => format!("x{p} = ({total}) % {target}; f{p} = x{p} == 0\n"),
                None => format!("x{p} = {total}; f{p} = x{p} >= {target}\n"),
            };
        }
    }
    if model.outcomes().contains(&Outcome::Draw) {
        let count: Vec<_> = (0..players).map(|p| format!("(if f{p} then 1 else 0)")).collect();
        text += &format!("if {} > 1 {{ end draw }}\n", count.join(" + "));
    }
    for p in (0..players).map(|p| if model.ties == Ties::Last { players - 1 - p } else { p }) {
        text += &format!("if f{p} {{ end {} }}\n", model.players()[p].name());
    }
    text
}

#[test]
fn built_in_games_written_as_rules_give_the_same_fractions() {
    let (options, rounds) =
        (SolveOptions::default().exact().with_variance(), LengthOptions::default().exact());
    let models = random_models(21).filter(|model| model.most_positions() <= 150.0).take(300);
    for model in models.chain(small_games(5, &["2/7"]).map(Model::from)) {
        let game = game(&written(&model));
        let (own, found) = (model.solve(&options).unwrap(), game.solve(&options).unwrap());
        assert!(own.wins.iter().chain(&own.tie).eq(&found.wins), "{model}");
        assert_eq!(
            (&own.rounds, &own.variance, &own.never),
            (&found.rounds, &found.variance, &found.never),
            "{model}"
        );
        for (own, found) in
            model.lengths(4, &rounds).unwrap().zip(game.lengths(4, &rounds).unwrap())
        {
            let (own, found) = (own.unwrap(), found.unwrap());
            assert_eq!((own.ended, &own.wins[0]), (found.ended, &found.wins[0]), "{model}");
        }
        let [own, found] = [model.endings(&options).unwrap().0, game.endings(&options).unwrap().0]
            .map(|endings| {
                endings
                    .into_iter()
                    .map(|end| (end.position, end.outcome.name(), end.chance))
                    .collect::<Vec<_>>()
            });
        assert_eq!(own, found, "{model}");
        let [own, found] = [model.positions(&options).unwrap(), game.positions(&options).unwrap()]
            .map(|all| {
                (0..all.states())
                    .map(|k| {
                        (
                            all.position(k).to_vec(),
                            all.wins(k).swap_remove(0),
                            all.rounds(k),
                            all.visits(k),
                        )
                    })
                    .collect::<Vec<_>>()
            });
        assert_eq!(own, found, "{model}");
    }
}

#[test]
fn endless_built_in_games_written_as_rules_have_bounds_that_overlap() {
    let models = random_models(22).filter(|model| !model.is_finite() && model.players().len() < 3);
    for model in
        models.filter(|model| !model.has_infinite_moment(3) || model.may_never_end()).take(40)
    {
        let own = model.solve(&SolveOptions::default()).unwrap();
        let found =
            game(&written(&model)).solve(&SolveOptions::default().max_positions(1000)).unwrap();
        for (x, y) in own.wins.iter().zip(&found.wins).chain([(&own.never, &found.never)]) {
            assert!(
                x.bounds.lower <= y.bounds.upper && y.bounds.lower <= x.bounds.upper,
                "{model}: {x:?} {y:?}"
            );
        }
        let at_least = found.unexplored.map_or(0.0, |rest| rest.rounds_lower);
        assert!(own.rounds.is_none_or(|mean| at_least <= mean.bounds.upper), "{model}");
    }
}

#[test]
fn each_method_takes_weights_that_depend_on_the_position() {
    let (urn, mean) = (example("urn.rules", ""), "74752/63".parse().unwrap());
    for method in [Method::Dense, Method::Iterate, Method::Eliminate] {
        let odds = urn.solve(&SolveOptions::default().method(method)).unwrap();
        assert!(odds.method == method && holds(&odds.rounds.unwrap(), &mean), "{method}");
    }
    let error = urn.solve(&SolveOptions::default().method(Method::Front)).unwrap_err();
    assert!(error.to_string().contains("built-in games"), "{error}");
    // The carriers are a martingale, so they take over with the chance k/n.
    assert_eq!(
        example("drift.rules", "n=30 k=7").solve(&SolveOptions::default()).unwrap().wins[0].exact,
        "7/30".parse().ok()
    );
}

#[test]
fn play_that_cannot_end_is_never_and_has_no_mean() {
    let trap = example("trap.rules", "");
    for options in [SolveOptions::default().with_variance(), SolveOptions::default().float()] {
        let odds = trap.solve(&options).unwrap();
        assert!(odds.rounds_infinite && odds.rounds.is_none() && odds.variance.is_none());
        let positions = trap.positions(&options).unwrap();
        let caught =
            (0..positions.states()).find(|&state| positions.position(state) == [6, 1]).unwrap();
        assert_eq!(
            (positions.wins(caught)[0].bounds.lower, positions.visits(caught).bounds.upper),
            (0.0, f64::INFINITY)
        );
        assert_eq!(positions.rounds(0).bounds.lower, f64::INFINITY);
    }
    assert_eq!(exactly("start x = 0; if x == 1 { end }").never.exact, Some(1.into()));
}

#[test]
fn endless_positions_show_only_what_is_proven() {
    let odds = example("match-the-run.rules", "").solve(&SolveOptions::default()).unwrap();
    assert!(odds.rounds.is_none() && !odds.is_wide && odds.unexplored.unwrap().rounds_lower > 50.0);
    // A walk that steps up with chance 1/3 ever gets one up with chance 1/2.
    let walk = game("start x = 0; x += roll(1, -1@2); if x == 1 { end }");
    let odds = walk.solve(&SolveOptions::default().max_positions(500)).unwrap();
    assert!(
        odds.is_wide
            && holds(&odds.wins[0], &"1/2".parse().unwrap())
            && holds(&odds.never, &"1/2".parse().unwrap())
    );
    let error = walk.solve(&SolveOptions::default().exact().max_positions(500)).unwrap_err();
    assert!(
        error.kind() == ErrorKind::TooLarge && error.to_string().contains("endlessly"),
        "{error}"
    );
    let third = walk.lengths(3, &LengthOptions::default()).unwrap().last().unwrap().unwrap();
    assert_eq!(third.wins[0].exact, "2/27".parse().ok());
    let (endings, rest) =
        example("until-prime.rules", "").endings(&SolveOptions::default()).unwrap();
    assert!(
        endings[0].position == [2]
            && holds(&endings[0].chance, &"7/36".parse().unwrap())
            && rest.unwrap() < 1e-20
    );
}

#[test]
fn the_search_stops_for_a_cancellation_a_time_limit_or_memory() {
    let walk = game(
        "start x = 0, y = 0; x += roll(-1, 1); y += roll(-1, 1); if x == 1 and y == 1 { end }",
    );
    let cancelled = SolveOptions::default().progress(Progress::new(|_| ControlFlow::Break(())));
    assert_eq!(walk.solve(&cancelled).unwrap_err().kind(), ErrorKind::Cancelled);
    let odds = walk.solve(&SolveOptions::default().time_limit(Duration::from_millis(100))).unwrap();
    assert!(odds.timed_out && odds.is_wide && odds.wins[0].bounds.upper == 1.0);
    let line = game("start x = 0; x += roll(-1, 1); if x == 1 { end }");
    let odds =
        line.solve(&SolveOptions::default().context(Context::default().memory(4_000_000))).unwrap();
    assert!(odds.wins[0].bounds.lower > 0.999 && odds.unexplored.unwrap().positions < 100_000);
}

#[test]
fn formulas_follow_the_parameter_through_names_and_dice() {
    let formula = |text: &str| {
        let rules: Rules = text.parse().unwrap();
        let given = rules
            .parameters()
            .map(|name| (name == "p").then(|| Held::Formula(Formula::variable())));
        crate::solve::GameInP { game: &rules.game_of(given.collect())?, draws: Vec::new() }
            .odds(&SolveOptions::default())
            .map(|(all, _)| all.wins[0].to_string())
    };
    for round in [
        "if toss(p) { x += 1 } else { x -= 1 }",
        "x += roll(1@p, -1@q)",
        "odds = p / q; x += roll(1@odds, -1)",
    ] {
        let text = format!(
            "let p = 0.3, q = 1 - p; start x = 0; {round}; if x == 2 {{ end up }}; if x == -2 {{ \
             end down }}"
        );
        assert_eq!(formula(&text).unwrap(), "p^2/(2*p^2 - 2*p + 1)", "{round}");
    }
    for text in [
        "let p = 1; if p > 0 { end }",
        "let p = 1; start x = 0; x = p; end",
        "let p = 1; x = roll(p, 2); end",
    ] {
        assert!(formula(text).unwrap_err().to_string().contains("in probabilities only"), "{text}");
    }
}

#[test]
fn the_language_means_what_the_manual_says() {
    for (round, truth) in [
        ("if roll(d6) + roll(d6) == 7 { end yes }", "1/6"),
        ("x = roll(d6); if x + x == 7 { end yes }", "0"),
        ("if roll(1..roll(d2)) == 1 { end yes }", "3/4"),
        ("if toss(1/2) or 1 / roll(1, 2) == 1 { end yes }", "3/4"),
        ("x = roll(0, 1); if x != 0 and 1 / x == 1 and toss(50%) { end yes }", "1/4"),
        ("x = roll(0, 1); if (if x == 0 then roll(d3) else 6 / x) >= 3 { end yes }", "2/3"),
        ("n = 3; s = 0; repeat n { n += 1; s += 1 }; if s == 3 { end yes }", "1"),
        (
            "s = 0; repeat 100 { s += roll(0, 1) }; if s < 100 { } else { end yes }",
            "1/1267650600228229401496703205376",
        ),
        (
            "s = 0; repeat roll(0..2) { repeat 2 { if toss(1/2) { s += 1 } } }; if s == 0 { end \
             yes }",
            "7/16",
        ),
        ("if -7 // 2 == -4 and -7 % 2 == 1 and 2 ** 100 % 7 == 2 { end yes }", "1"),
        ("x = roll(d6) / 4; if toss(min(x, 1)) { end yes }", "3/4"),
        ("x = roll(d20); if floor(sqrt(x)) ^ 2 == x { end yes }", "1/5"),
        (
            "let T = {1: 1/2, 2: 1}, S = {1, 3..4}\nx = roll(d6); if x in T and toss(T[x]) or x \
             not in S and x == 6 { end yes }",
            "5/12",
        ),
        (
            "x = roll(1@0, 2@3, 3)\nif x == 1 { end yes }\nelif x == 2 { end no }\n\nelse\n{ end \
             yes }",
            "1/4",
        ),
        ("\u{feff}# first\r\nif k == x { end yes }\r\nstart x = k; let k = (1 +\r\n 2)", "1"),
        ("let max = 3; if max(max, 2) == roll(4d6kh3) { end yes }", "1/1296"),
    ] {
        assert_eq!(chance(&format!("{round}\nend no")), truth, "{round}");
    }
}

/// A limit on the positions keeps the rounds whole.
#[test]
fn rounds_that_are_cut_into_steps_give_the_same_odds() {
    for (game, is_small) in [
        (example("herman.rules", "n=9"), true),
        (example("ladders-for-two.rules", ""), false),
        (
            game(
                "start x = 0, y = 0; x += roll(d6); if x > 120 { end a }; y += roll(2d4) / 2 // \
                 1; if y > 80 { end b }",
            ),
            true,
        ),
    ] {
        let whole = game.solve(&SolveOptions::default().float().max_positions(100_000)).unwrap();
        let plan = |options| Game::Custom(game.clone()).plan(&options).unwrap().size;
        assert!(
            plan(SolveOptions::default().float())[1]
                < plan(SolveOptions::default().max_positions(100_000))[1] / 3.0
        );
        let methods = [SolveOptions::default().float(), SolveOptions::default()];
        for options in methods.iter().take(1 + usize::from(is_small)) {
            let cut = game.solve(options).unwrap();
            for (x, y) in
                cut.wins.iter().chain(&cut.rounds).zip(whole.wins.iter().chain(&whole.rounds))
            {
                assert!(
                    x.bounds.lower <= y.bounds.upper && y.bounds.lower <= x.bounds.upper,
                    "{x:?} {y:?}"
                );
            }
            assert!(cut.rounds.is_some());
        }
    }
}

/// The mean is that of SciPy's sparse LU.
#[test]
fn a_walk_in_a_square_is_solved_by_nested_dissection() {
    let odds = example("square.rules", "").solve(&SolveOptions::default()).unwrap();
    assert!(odds.method == Method::Dense && holds(&odds.wins[0], &"1/2".parse().unwrap()));
    assert!((odds.rounds.unwrap().bounds.value - 11_787.184_332_129_5).abs() < 1e-8);
}

#[test]
fn a_search_whose_rounds_grow_stops_by_its_work() {
    let growing = game(
        "start k = 0; k += 1; heads = 0; repeat k { heads += roll(0, 1) }; if 2*heads > k { end }",
    );
    let rest = growing.solve(&SolveOptions::default()).unwrap().unexplored.unwrap();
    assert!(rest.positions < 1000 && rest.chance.upper < 1e-20, "{rest:?}");
}
