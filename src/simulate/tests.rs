//! The lanes against plain play, one lane and one round at a time.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::lanes::{BLOCK, LANES};
use super::*;
use crate::model::CoinGame;
use crate::testing::{game, random_games};
use crate::{Coins, Context, Die, ErrorKind, Fraction, Goal, Outcome, Player, Progress, Ties};

/// Counts chips as a person would, with its own statement of the rules.
fn play_plainly(model: &Model, games: u64, max_rounds: Option<u64>) -> Counts {
    let (wins, lane_rounds) = (vec![0; model.players().len()], vec![0; LANES]);
    let mut counts = Counts { wins, lane_rounds, ..Counts::default() };
    let streams = Streams::new(model, 7);
    for chunk in 0..games.div_ceil(CHUNK) {
        let (mut stream, mut left) = (streams.of_chunk(chunk), [0; LANES]);
        (0..CHUNK.min(games - chunk * CHUNK)).for_each(|game| left[game as usize % LANES] += 1);
        let mut lanes = vec![(model.start.to_vec(), 0); LANES];
        while left != [0; LANES] {
            stream.next_block(Level::fallback());
            for (lane, row) in (0..LANES).flat_map(|lane| (0..BLOCK).map(move |row| (lane, row))) {
                if left[lane] == 0 {
                    continue;
                }
                let (chips, age) = &mut lanes[lane];
                let draws = model.draws.iter().zip(&stream.picks);
                let steps = draws.flat_map(|(draw, picks)| draw.outcome(picks.get(row, lane)));
                for (chips, step) in chips.iter_mut().zip(steps) {
                    *chips = (*chips + step).max(model.floor().unwrap_or(i64::MIN));
                }
                *age += 1;
                let meets = |&player: &usize| match model.goal {
                    Goal::Multiple => chips[player] % model.targets[player] == 0,
                    Goal::AtLeast => chips[player] >= model.targets[player],
                };
                let finishers: Vec<_> = (0..chips.len()).filter(meets).collect();
                let winner = match (model.ties, &finishers[..]) {
                    (_, []) if Some(*age) != max_rounds => continue,
                    (_, &[one]) | (Ties::First, &[one, ..]) | (Ties::Last, &[.., one]) => Some(one),
                    _ => None,
                };
                winner.inspect(|&winner| counts.wins[winner] += 1);
                *counts.ties.get_or_insert(0) += u64::from(finishers.len() > 1);
                counts.rounds += u128::from(*age);
                counts.lane_rounds[lane] += u128::from(*age);
                counts.squares += u128::from(*age).pow(2);
                match finishers.len() {
                    0 => counts.unfinished += 1,
                    _ => *counts.lengths.entry((*age, winner)).or_default() += 1,
                }
                (left[lane], lanes[lane]) = (left[lane] - 1, (model.start.to_vec(), 0));
            }
        }
    }
    counts
}

fn assert_levels_match(model: &Model, games: u64, max_rounds: Option<u64>) {
    let expected = play_plainly(model, games, max_rounds);
    for (name, level) in crate::simd::available() {
        let counted = |lengths: bool| {
            let options = SimulateOptions::default().games(games).seed(7);
            let run = Run { lengths, ..Run::new(&options, max_rounds).unwrap() };
            count(level, model, &run).unwrap()
        };
        assert_eq!(counted(true), expected, "{model} on {name}");
        let without_lengths = Counts { lengths: Default::default(), ..expected.clone() };
        assert_eq!(counted(false), without_lengths, "{model} on {name}");
    }
}

fn race(dice: &[&[i64]], target: i64) -> crate::model::DiceBuilder {
    let dice = dice.iter().map(|faces| Die::fair(faces.iter().copied()).unwrap());
    Model::with_dice(dice).goal(Goal::AtLeast).targets(&[target])
}

/// Seeded models of every kind. `scale` stretches all their numbers, to reach the wider lanes.
fn random_models(seed: u64, scale: i64) -> impl Iterator<Item = Model> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let attempts = std::iter::repeat_with(move || {
        let (players, is_joint) = (random.random_range(1..=6), random.random_bool(0.3));
        let (most, is_fair) = ([3, 8, 70][random.random_range(0..3)], random.random_bool(0.5));
        let mut draw = |players: usize| -> Vec<(Vec<i64>, Fraction)> {
            let outcomes = random.random_range(1..=most);
            let outcome = |_| {
                let steps =
                    (0..players).map(|_| random.random_range(-most / 2..=most) * scale).collect();
                (steps, Fraction(if is_fair { 1 } else { random.random_range(1..1000) }.into()))
            };
            (0..outcomes).map(outcome).collect()
        };
        let builder = if is_joint {
            Model::with_moves(draw(players))
        } else {
            let die =
                |_| Die::weighted(draw(1).into_iter().map(|(steps, w)| (steps[0], w))).unwrap();
            Model::with_dice((0..players).map(die).collect::<Vec<_>>())
        };
        let mut each = |from, to| {
            (0..players).map(|_| random.random_range(from..to) * scale).collect::<Vec<_>>()
        };
        let builder = builder.targets(&each(1, 5 * most)).start(&each(-2, 3));
        let builder =
            builder.ties([Ties::First, Ties::Last, Ties::Draw][random.random_range(0..3)]);
        match random.random_range(0..3) {
            0 => builder.goal(Goal::Multiple),
            1 => builder.goal(Goal::AtLeast),
            _ => builder.goal(Goal::AtLeast).floor(-2 * scale),
        }
        .model()
    });
    attempts.flatten()
}

#[test]
fn every_level_counts_coin_games_like_plain_play() {
    let sizes = [1, 127, 129, 5_000, 40_000, CHUNK + 3];
    let games = random_games(1, 30, &["1/2", "1/3", "3/8", "0", "1", "0.9"]);
    for (game, &size) in games.zip(sizes.iter().cycle()).take(36) {
        assert_levels_match(&game.into(), size, None);
    }
}

/// Multiples are reduced once in as many rounds as the larger step takes to come just short of one.
#[test]
fn every_level_sees_each_multiple_of_the_larger_step() {
    for target in [6, 10, 11, 15, 16, 125, 126, 128, 130, 635, 640, 641, 645, 646] {
        for (p, coins) in [("0", Coins::Shared), ("1", Coins::Shared), ("1/2", Coins::Independent)]
        {
            let laps = game([2, 5, target, target], p, (coins, Goal::Multiple));
            assert_levels_match(&laps.unwrap().into(), 128 * 2000 / target, None);
        }
    }
}

#[test]
fn every_level_counts_any_game_like_plain_play() {
    let sizes = [1, 127, 129, 700, 3_000].into_iter().cycle();
    let limits = [1, 2, 7, 24, 240, 241, 1000].into_iter().cycle();
    let models = [1, 1_000, 2_000_000]
        .into_iter()
        .flat_map(|scale| random_models(scale as u64, scale).take(70));
    for ((model, size), limit) in models.zip(sizes).zip(limits) {
        assert_levels_match(&model, size, Some(limit));
    }
    assert_levels_match(&race(&[&[1, 2, 3], &[0, 4]], 5).model().unwrap(), 2 * CHUNK + 3, None);
    assert_levels_match(&race(&[&[1, 2, 3], &[0, 4]], 3000).model().unwrap(), 300, None);
}

#[test]
fn every_level_is_right_at_the_edges_of_the_lane_widths() {
    for target in [126, 127, 128, 129, 32_766, 32_767, 32_768, 32_769, 65_536, 1_000_000_000] {
        for coins in [Coins::Shared, Coins::Independent] {
            let sprint = game([1, target - 1, target, target], "1/3", (coins, Goal::AtLeast));
            assert_levels_match(&sprint.unwrap().into(), 300, None);
            let even = target / 8 * 8;
            let laps = game([even / 8, even / 8 * 6, even, even], "1/2", (coins, Goal::Multiple));
            assert_levels_match(&laps.unwrap().into(), 300, None);
        }
        let far = target as i64;
        let floored = race(&[&[-far / 2, 1, far]], far / 2).floor(0).model().unwrap();
        assert_levels_match(&floored, 300, Some(50));
        assert_levels_match(&race(&[&[-far, -1, far]], 1).model().unwrap(), 300, Some(50));
    }
    for target in [32_767, 32_768, 32_769] {
        assert_levels_match(
            &CoinGame::new(3, target - 1, target, target).unwrap().into(),
            130,
            None,
        );
    }
}

#[test]
fn the_game_that_is_shown_is_the_first_that_is_simulated() {
    let coins = random_games(2, 30, &["1/2", "1/3", "0", "1"]).map(Model::from);
    for (seed, model) in (0..).zip(random_models(3, 1).take(100).chain(coins.take(100))) {
        let options = SimulateOptions::default().games(1).seed(seed).max_rounds(500).with_lengths();
        let (played, last) = (
            model.simulate(&options).unwrap(),
            model.play(seed).take(500).last().unwrap().unwrap(),
        );
        assert_eq!(played.total_rounds, last.round.into(), "{model}");
        match last.outcome {
            Some(outcome) => assert_eq!(played.ended_in(last.round, outcome).unwrap().games, 1),
            None => assert_eq!(played.unfinished, 1),
        }
    }
}

#[test]
fn unfinished_games_are_kept_and_widen_the_intervals() {
    // Each player finishes with probability 1/2.
    let model = race(&[&[-1, -1, 1][..]; 2], 1).model().unwrap();
    let played = model.simulate(&SimulateOptions::default().games(20_000).seed(1)).unwrap();
    assert_eq!(played.max_rounds, Some(10_000));
    assert!(played.unfinished.abs_diff(5_000) < 300);
    assert_eq!(played.wins[0].games + played.wins[1].games + played.unfinished, 20_000);
    assert!(played.wins.iter().all(|count| count.share.upper > count.share.value + 0.24));
    assert_eq!((played.mean_rounds(), played.rounds, played.rounds_sd), (None, None, None));
}

#[test]
fn a_mean_that_may_be_infinite_has_no_interval() {
    let model = race(&[&[-1, 1][..]; 2], 1).model().unwrap();
    let played = model.simulate(&SimulateOptions::default().games(100).seed(1)).unwrap();
    assert!(played.unfinished == 0 && played.rounds_sd.is_some() && played.rounds.is_none());
}

#[test]
fn a_best_of_seven_series_has_its_known_lengths() {
    let model = Model::from(game([0, 1, 4, 4], "1/2", (Coins::Shared, Goal::AtLeast)).unwrap());
    let options = SimulateOptions::default().seed(1).confidence(0.99999);
    let played = model.simulate(&options.with_lengths()).unwrap();
    assert!(played.rounds.unwrap().contains(93.0 / 16.0));
    assert!((played.rounds_sd.unwrap().powi(2) - 263.0 / 256.0).abs() < 0.005);
    assert_eq!((played.tie.unwrap().games, played.longest()), (0, Some(7)));
    for (round, probability) in [(3, 0.0), (4, 2.0), (5, 4.0), (6, 5.0), (7, 5.0)] {
        assert!(
            played
                .ended_in(round, Outcome::Win(Player::Bob))
                .unwrap()
                .share
                .contains(probability / 32.0)
        );
    }
}

#[test]
fn the_default_limit_follows_the_typical_length() {
    let limit = |builder: crate::model::DiceBuilder| builder.model().unwrap().default_max_rounds();
    assert_eq!(limit(race(&[&[1, 2, 3], &[-1, 1]], 1000)), None);
    assert_eq!(limit(race(&[&[-1, 2]], 20).floor(0)), Some(100_000));
    assert_eq!(limit(race(&[&[-1, 2]], 1_000_000)), Some(1_000_000_000));
    assert_eq!(limit(race(&[&[-1, 1]], 100)), Some(1_000_000));
    assert_eq!(limit(race(&[&[-1, -1, 1]], 1000).floor(0)), Some(100_000));
    assert_eq!(limit(race(&[&[-1, -1, 1]], 1000)), Some(10_000));
    assert_eq!(limit(race(&[&[-1, 1]], 1000).goal(Goal::Multiple)), Some(100_000_000));
}

#[test]
fn a_wait_that_is_too_long_is_refused_unless_it_is_limited() {
    let waiting =
        |coins| Model::from(game([0, 1, 3, 3], "0.999999999999", (coins, Goal::AtLeast)).unwrap());
    let options = SimulateOptions::default().games(10).seed(1);
    assert_eq!(waiting(Coins::Shared).simulate(&options).unwrap().wins[1].games, 10);
    let model = waiting(Coins::Independent);
    assert_eq!(model.simulate(&options).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(model.simulate(&options.max_rounds(99)).unwrap().unfinished, 10);
}

#[test]
fn one_long_game_can_be_cancelled() {
    let long = [
        race(&[&[-1, -1, 1]], 99).model().unwrap(),
        CoinGame::new(2, 5, 999_999_937, 999_999_937).unwrap().into(),
    ];
    for (model, limit) in long.iter().zip([Some(1 << 49), None]) {
        let calls = AtomicU64::new(0);
        let impatient = Progress::new(move |_| match calls.fetch_add(1, Ordering::Relaxed) {
            ..3 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        let options = SimulateOptions::default().games(1).seed(1).progress(impatient);
        let options = if let Some(limit) = limit { options.max_rounds(limit) } else { options };
        assert_eq!(model.simulate(&options).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

/// Reads a sum of dice such as `2d6`, or outcomes such as `-1 2@1/3` or `1,2 2,1@3`.
fn outcomes(text: &str) -> Vec<(Vec<i64>, Fraction)> {
    if let Some((count, sides)) = text.split_once('d') {
        let die = Die::sum(count.parse().unwrap(), sides.parse().unwrap()).unwrap();
        return die.faces().map(|(face, probability)| (vec![face], probability)).collect();
    }
    let parts = text.split(' ').map(|part| part.split_once('@').unwrap_or((part, "1")));
    parts.map(|(steps, weight)| (numbers(steps), weight.parse().unwrap())).collect()
}

fn numbers(text: &str) -> Vec<i64> {
    text.split([' ', ',']).map(|number| number.parse().unwrap()).collect()
}

/// The counts come from the Python simulator that follows the manual.
#[test]
fn seeds_give_the_pinned_counts_of_dice() {
    let pinned = include_str!("../../data/reference/seeded-dice.csv");
    for row in csv::Reader::from_reader(pinned.as_bytes()).records().map(Result::unwrap) {
        let [draws, goal, targets, start, floor, ties, seed, games, max_rounds] =
            std::array::from_fn(|column| &row[column]);
        let die = |text| {
            Die::weighted(outcomes(text).into_iter().map(|(steps, w)| (steps[0], w))).unwrap()
        };
        let builder = match draws.contains(';') {
            true => Model::with_dice(draws.split(';').map(die)),
            false => Model::with_moves(outcomes(draws)),
        };
        let builder = if let Ok(floor) = floor.parse() { builder.floor(floor) } else { builder };
        let builder = builder.goal(if goal == "multiple" { Goal::Multiple } else { Goal::AtLeast });
        let ties =
            [Ties::First, Ties::Last, Ties::Draw].into_iter().find(|rule| rule.to_string() == ties);
        let model = builder.ties(ties.unwrap()).targets(&numbers(targets)).start(&numbers(start));
        let model = model.model().unwrap();
        let [seed, games, max_rounds] = [seed, games, max_rounds].map(|text| text.parse().unwrap());
        let options = SimulateOptions::default().seed(seed).games(games).max_rounds(max_rounds);
        for threads in [1, 3] {
            let played = model
                .simulate(&options.clone().context(Context::default().threads(threads)))
                .unwrap();
            let counts = played.wins.iter().chain(&played.tie).map(|count| count.games);
            let found =
                counts.chain([played.unfinished, played.total_rounds as u64]).map(|n| n as i64);
            let expected = row.iter().skip(9).flat_map(numbers);
            assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{model}");
        }
    }
}
