//! Random games of every kind.

use dashu_ratio::RBig;
use rayon::prelude::*;

use super::*;
use crate::testing::{model, random_models, small_games};
use crate::{Fraction, Outcome};

fn with_references(seed: u64, count: usize) -> Vec<(Model, reference::Reference)> {
    let models: Vec<_> = random_models(seed)
        .filter(Model::is_finite)
        .take(count)
        .chain(small_games(4, &["1/3"]).map(Model::from))
        .collect();
    let solved: Vec<_> = models
        .into_par_iter()
        .filter_map(|model| reference::solve(&model, 30).map(|truth| (model, truth)))
        .collect();
    assert!(solved.len() > count / 2);
    solved
}

#[track_caller]
fn assert_is(model: &Model, found: &Quantity, truth: &RBig, width: f64) {
    let truth = Quantity::exactly(truth.clone());
    assert!(
        holds(found.bounds, truth.bounds)
            && found.bounds.width() <= width * truth.bounds.value.max(1.0),
        "{model}: {found:?} for {truth:?}"
    );
    assert!(
        found.exact.is_none() || found.exact == truth.exact,
        "{model}: {found:?} for {truth:?}"
    );
}

/// A wide chain cannot be shot, and forward propagation in doubles rounds too much in a long game.
fn may_give_up(cost: &Cost, error: &crate::Error, truth: &Solution) -> bool {
    let is_long = truth.rounds.as_ref().unwrap().bounds.value > 50.0;
    let is_coarse = cost.method == Method::Front && cost.detail != "in pairs of doubles";
    error.kind() == ErrorKind::TooLarge && (cost.detail == "by shooting" || is_coarse && is_long)
}

#[test]
fn every_technique_matches_the_plain_reference() {
    let check = |(model, truth): &(Model, reference::Reference)| {
        let exact = model.solve(&everything()).unwrap();
        let expected =
            truth.from[0].iter().chain([&truth.variance]).map(|x| Some(Fraction(x.clone())));
        assert!(
            quantities(&exact).into_iter().map(|x| x.unwrap().exact.clone()).eq(expected),
            "{model}: {exact:?}"
        );
        assert!(truth.states.len() as f64 <= model.most_positions(), "{model}");
        let mut used = Vec::new();
        for options in [everything(), SolveOptions::default()] {
            assert_as_promised(model, &model.solve(&options.clone().float()).unwrap(), &exact);
            assert_as_promised(
                model,
                &model.solve(&options.clone().float().sharp()).unwrap(),
                &exact,
            );
            for cost in techniques(model, &options).into_iter().filter(|cost| cost.seconds < 0.05) {
                let technique = cost.name();
                match by(&technique, model, &options, 1.0) {
                    Ok(found) => {
                        assert_as_promised(model, &found, &exact);
                        assert_complete(model, &found, &exact, &options);
                    }
                    Err(error) if may_give_up(&cost, &error, &exact) => continue,
                    Err(error) => panic!("{model} by {technique:?}: {error}"),
                }
                used.push(technique);
            }
        }
        used
    };
    let used: Vec<_> = with_references(5, 1200).par_iter().flat_map(check).collect();
    let names: std::collections::BTreeSet<_> = used.iter().collect();
    assert_eq!(names.len(), 15, "{names:?}");
}

#[test]
fn techniques_agree_on_larger_games() {
    let named = [
        "1..6 1..6; at-least 700",
        "1..40 1..70; at-least 300,500",
        "1..70 1..70 1..70; multiple 9; ties draw",
        "1,2,4; at-least 3000",
        "0,1@2,5@3 7,9,13; at-least 300,1100; start 11,0",
        "-1,2 -1,2; at-least 25; floor 0",
        "-1,3@20,4; at-least 2500; floor 0",
        "-1@3,1 -1@3,1; at-least 14; floor 0; start 0,5",
        "1..6; multiple 500",
        "1..6 1..4; multiple 23,31; start 5,0; ties last",
        "0..3 0,2; at-least 30,25",
        "(1,2) (2,1); at-least 2000; start 7,0; ties draw",
        "(1,2,3) (3,2,1); multiple 11,13,17",
        "(1,49) (49,1); multiple 400,200",
        "(1,49)@2 (49,1); multiple 200; start 3,0",
        "(2,5) (5,2); multiple 40; start 3,3; ties last",
        "(2,5) (5,2)@1e9; multiple 40; start 1,0",
        "(2,5) (5,2) (1,1); multiple 31",
        "(1,-1) (-1,1); at-least 150,200",
        "(2,-1,-1) (-1,2,-1) (-1,-1,2); at-least 12",
        "(1,0,0) (0,1,0) (0,0,1); at-least 12",
        "(6,1) (6,4) (5,3) (-2,6); at-least 60; floor 0",
    ];
    let random =
        random_models(6).filter(|model| (31.0..400.0).contains(&model.most_positions())).take(100);
    named.map(model).into_iter().chain(random).par_bridge().for_each(|model| {
        let exact = model.solve(&everything().exact()).unwrap();
        assert_as_promised(&model, &model.solve(&everything().float()).unwrap(), &exact);
        let quick = techniques(&model, &everything()).into_iter().filter(|cost| cost.seconds < 0.2);
        let answer = |cost: Cost| match by(&cost.name(), &model, &everything(), 1.0) {
            Err(error) if may_give_up(&cost, &error, &exact) => None,
            found => {
                Some(found.unwrap_or_else(|error| panic!("{model} by {}: {error}", cost.name())))
            }
        };
        let found: Vec<_> = quick.filter_map(answer).collect();
        assert!(found.len() >= 2, "{model}");
        for found in &found {
            assert_holds(&model, found, &exact);
            assert_complete(&model, found, &exact, &everything());
        }
    });
}

#[test]
fn endings_and_positions_match_the_plain_reference() {
    with_references(7, 400).par_iter().for_each(|(model, truth)| {
        let players = model.players().len();
        for method in
            [Method::Exact, Method::Dense, Method::Iterate, Method::Eliminate, Method::Front]
        {
            let options = SolveOptions::default().method(method);
            if method != Method::Eliminate
                && method != Method::Exact
                && techniques(model, &options)
                    .iter()
                    .all(|c| c.method != method || c.seconds > 0.05)
            {
                continue;
            }
            if method == Method::Front && model.draws.len() < players {
                continue;
            }
            let endings = model.endings(&options).unwrap().0;
            assert!(
                endings.iter().map(|ending| &ending.position).eq(truth.endings.keys()),
                "{model}"
            );
            for (ending, probability) in endings.iter().zip(truth.endings.values()) {
                assert_is(model, &ending.chance, probability, 1e-12);
                let part =
                    reference::round(model, &ending.position, &vec![0; players]).1.unwrap()[0];
                assert_eq!(
                    ending.outcome,
                    model.players().get(part).map_or(Outcome::Draw, |&winner| Outcome::Win(winner))
                );
            }
            let positions = model.positions(&options).unwrap();
            assert_eq!(
                (positions.states(), positions.position(0)),
                (truth.states.len(), &truth.states[0][..])
            );
            for state in 0..positions.states() {
                let known = truth
                    .states
                    .iter()
                    .position(|known| known == positions.position(state))
                    .unwrap();
                positions
                    .wins(state)
                    .iter()
                    .zip(&truth.from[known])
                    .for_each(|(found, truth)| assert_is(model, found, truth, 1e-12));
                assert_is(model, &positions.rounds(state), &truth.from[known][players + 1], 1e-9);
                assert_is(model, &positions.visits(state), &truth.visits[known], 1e-9);
            }
        }
    });
}

#[test]
fn lengths_match_every_position_followed() {
    for model in random_models(8).take(500).chain(small_games(5, &["1/3"]).map(Model::from)) {
        let mut ended = RBig::ZERO;
        let rounds =
            model.lengths(4, &LengthOptions::default().exact()).unwrap().map(Result::unwrap);
        for (found, truth) in rounds.zip(reference::lengths(&model, 4)) {
            for (found, truth) in
                found.wins.iter().chain([&found.draw]).zip(&truth).take(model.outcomes().len())
            {
                assert_eq!(&found.exact.as_ref().unwrap().0, truth, "{model}");
                ended += truth;
            }
            assert_eq!(found.ended.exact.unwrap().0, ended, "{model}");
        }
    }
}

#[test]
fn endless_games_hold_what_their_first_rounds_show() {
    let models: Vec<_> = random_models(9)
        .filter(|model| !model.is_finite() && model.players().len() < 4)
        .take(50)
        .collect();
    models.par_iter().for_each(|model| {
        let loose = model.solve(&SolveOptions::default().with_tie().tolerance(3e-2)).unwrap();
        let usual = model
            .solve(&everything().tolerance(
                if model.has_infinite_moment(3) && !model.may_never_end() { 3e-3 } else { 1e-12 },
            ))
            .unwrap();
        let rounds: Vec<_> =
            model.lengths(1500, &LengthOptions::default()).unwrap().map(Result::unwrap).collect();
        let left = 1.0 - rounds[rounds.len() - 1].ended.bounds.lower;
        for (player, (loose, usual)) in loose.wins.iter().zip(&usual.wins).enumerate() {
            let won: f64 = rounds.iter().map(|round| round.wins[player].bounds.value).sum();
            assert!(
                loose.bounds.lower <= usual.bounds.upper
                    && usual.bounds.lower <= loose.bounds.upper,
                "{model}: {loose:?} {usual:?}"
            );
            assert!(
                won - 1e-12 <= usual.bounds.upper && usual.bounds.lower <= won + left + 1e-12,
                "{model}: {usual:?}"
            );
        }
        assert!(!usual.is_wide && usual.never.bounds.lower <= left + 1e-12, "{model}: {usual:?}");
        if left < 1e-11 {
            let moment = |power| {
                rounds
                    .iter()
                    .map(|r| {
                        (r.round as f64).powi(power)
                            * r.wins.iter().chain([&r.draw]).map(|q| q.bounds.value).sum::<f64>()
                    })
                    .sum::<f64>()
            };
            assert!((usual.rounds.unwrap().bounds.value - moment(1)).abs() < 1e-7, "{model}");
            assert!(
                (usual.variance.unwrap().bounds.value - (moment(2) - moment(1).powi(2))).abs()
                    < 1e-4,
                "{model}"
            );
        }
    });
}

#[test]
fn a_game_too_long_for_a_double_still_gets_narrow_odds() {
    for game in [
        "-1@3,1 -1@3,1; at-least 60; floor 0; start 0,57",
        "-1@1e9,1 -1@1e9,1; at-least 40,41; floor 0",
        "-1@9,1 -1@9,1 -1@9,1; at-least 9; floor 0",
    ] {
        let solution = model(game).solve(&SolveOptions::default().float()).unwrap();
        assert!(
            solution.wins.iter().all(|probability| probability.bounds.width() <= 1e-12)
                && solution.rounds.is_some(),
            "{game}: {solution:?}"
        );
    }
}

#[test]
fn formulas_give_the_fractions_at_a_value_that_they_did_not_use() {
    let p = Fraction(RBig::from_parts(2.into(), 7u8.into()));
    with_references(10, 150).par_iter().filter(|(_, truth)| truth.states.len() <= 12).for_each(
        |(model, truth)| {
            // The first outcome's weight is a line through its own value at p = 2/7.
            let in_p = |draw: &crate::model::Draw| {
                let weight = |k: usize| {
                    if k == 0 {
                        vec![Fraction(draw.probability(k) - &p.0), Fraction(RBig::ONE)]
                    } else {
                        vec![Fraction(draw.probability(k))]
                    }
                };
                (0..draw.len()).map(|k| (draw.outcome(k).to_vec(), weight(k))).collect()
            };
            let (formulas, _) = GameInP {
                game: &Game::BuiltIn(model.clone()),
                draws: model.draws.iter().map(in_p).collect(),
            }
            .odds(&everything())
            .unwrap();
            let all = formulas
                .wins
                .iter()
                .chain(&formulas.tie)
                .chain([&formulas.rounds])
                .chain(&formulas.variance);
            let values = all.map(|formula| formula.at(crate::Bias::new(2, 7).unwrap()).unwrap().0);
            assert!(values.eq(truth.from[0].iter().chain([&truth.variance]).cloned()), "{model}");
        },
    );
}

#[test]
fn a_variance_that_rests_on_rare_games_is_right_or_missing() {
    for game in [
        "30,1@1e-30 30,1@1e-30; multiple 60",
        "1,2@1e-30 1,2@1e-30; at-least 1000",
        "5,6 5,6; at-least 9",
    ] {
        let model = model(game);
        let truth = model.solve(&everything().exact()).unwrap().variance.unwrap().bounds.value;
        let is_right = |found: Quantity| (found.bounds.value - truth).abs() <= 1e-6 * truth;
        assert!(is_right(model.solve(&everything().float()).unwrap().variance.unwrap()), "{game}");
        let by_propagation = by("front, round by round", &model, &everything(), 1e-3);
        assert!(by_propagation.unwrap().variance.is_none_or(is_right), "{game}");
    }
}

#[test]
fn a_variance_has_six_digits_whatever_the_tolerance_or_the_method() {
    let game = model("1..6 1..6; multiple 30");
    let truth = game.solve(&everything().exact()).unwrap().variance.unwrap().bounds.value;
    let loose = game.solve(&everything().float().tolerance(1e-2)).unwrap().variance.unwrap();
    assert!((loose.bounds.value / truth - 1.0).abs() < 1e-6, "{loose:?}");
    let fixed = model("1 1; at-least 5").solve(&everything().method(Method::Dense)).unwrap();
    assert_eq!(
        (fixed.method, fixed.variance.unwrap().bounds),
        (Method::Dense, Estimate::certain(0.0))
    );
}

#[test]
fn each_kind_of_game_gets_the_method_that_suits_it() {
    for (game, method) in [
        ("(1,2) (2,1); multiple 7", Some(Method::Dense)),
        ("(2,5) (5,2); multiple 100003", Some(Method::Front)),
        ("(2,49999) (49999,2); multiple 100002", Some(Method::Eliminate)),
        ("(3,1997) (1997,3); multiple 100000", Some(Method::Laps)),
        ("(2,5) (5,2)@1e20; multiple 200", Some(Method::Cycles)),
        ("(2,5) (5,2) (1,1); multiple 1009", Some(Method::Iterate)),
        ("0@9999,1 0@9999,1; at-least 1095", Some(Method::Exact)),
        ("1..6 1..6 1..6 1..6 1..6 1..6; at-least 1000", Some(Method::Front)),
        ("-1@3,1 -1@3,1; at-least 20; floor 0", Some(Method::Eliminate)),
        ("-1@3,1 -1@3,1; at-least 40; floor 0", Some(Method::Waves)),
        ("-1,1 -1,1 -1,1; at-least 20", Some(Method::Waves)),
        ("(2,5) (5,2); multiple 1000000000", None),
    ] {
        let plan = model(game).plan(&SolveOptions::default().float()).unwrap();
        assert_eq!(plan.method(), method, "{game}: {plan}");
    }
}
