//! Vector code and the memo against games that are rolled through one by one.

use std::cell::Cell;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::*;
use crate::process::Focus;
use crate::testing::{DECLARATIONS, filled};
use crate::{Moves, Process, Rules, SolveOptions};

/// Long rounds, fractions within a round, odd totals, a trap, and a position that never recurs.
const GAMES: [&str; 8] = [
    include_str!("../../../examples/rules/craps.rules"),
    include_str!("../../../examples/rules/drift.rules"),
    include_str!("../../../examples/rules/ladders-for-two.rules"),
    include_str!("../../../examples/rules/trap.rules"),
    include_str!("../../../examples/rules/until-prime.rules"),
    "if toss(0.123456789) { end up }; if roll(d1000) <= 100 { end down }",
    "start x = 0; x += roll(1@1, -1@2^70 + 1, 2@2^70); if abs(x) > 5 { end }",
    "start x = 0; x = (x * 7 + roll(d20)) % 1000003; if toss(1/9) { end }",
];

fn game(text: &str) -> CustomGame {
    text.parse::<Rules>().unwrap().game(&[]).unwrap().custom()
}

/// Both kernels must count what single games give, or meet an error as one of those does.
fn assert_plays_as_single_games(text: &str, games: u64, max_rounds: u64) -> bool {
    let (game, focus) =
        (game(text), Focus { rounds: true, ..Focus::on(0..game(text).start.len()) });
    let mut options = SimulateOptions::default().games(games).seed(5);
    options.focus = Some(focus);
    let (run, mut endings) = (Run::new(&options, Some(max_rounds)).unwrap(), FxHashMap::default());
    let single = (0..games).try_for_each(|number| {
        let turns = game.turns(Stream::new(custom_key(&game, 5), number), &Context::default());
        let Turn { round, chips, outcome, .. } = turns.take(max_rounds as usize).last().unwrap()?;
        if let Some(outcome) = game.outcomes.iter().position(|&known| Some(known) == outcome) {
            *endings
                .entry([&[outcome as i64, round as i64], &chips[..]].concat().into())
                .or_default() += 1;
        }
        Ok::<_, crate::Error>(())
    });
    for has_vectors in [true, false] {
        let all = Cell::new(0..games);
        let counts = Lanes::new(&game, &run, &|| all.replace(0..0)).play(has_vectors, &|_| Ok(()));
        assert_eq!(counts.is_ok(), single.is_ok(), "{text}");
        let Ok(counts) = counts else { continue };
        assert_eq!(counts.endings, endings, "{text}");
        assert_eq!(counts.unfinished + endings.values().sum::<u64>(), games, "{text}");
    }
    single.is_ok() && game.source.vector_code(&[], &mut Vec::new()).is_some()
}

#[test]
fn lanes_play_the_games_that_are_rolled_one_by_one() {
    let folders = ["examples/rules", "benches/rules"]
        .map(|folder| format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
    let files = folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    for text in texts.chain(GAMES.map(String::from)) {
        assert!(assert_plays_as_single_games(&text, 1100, 3), "{text} should have vector code");
        assert_plays_as_single_games(&text, 40, 700);
    }
}

#[test]
fn a_simulation_has_the_lengths_of_its_games_and_play_shows_the_first() {
    for (text, max_rounds) in GAMES.into_iter().flat_map(|text| [(text, 3), (text, 700)]) {
        let (game, options) =
            (game(text), SimulateOptions::default().games(600).seed(5).max_rounds(max_rounds));
        let played = game.simulate(&options.with_lengths()).unwrap();
        let last_turn = |number| {
            let turns = game.turns(Stream::new(custom_key(&game, 5), number), &Context::default());
            turns.take(max_rounds as usize).last().unwrap().unwrap()
        };
        let ends: Vec<_> = (0..600).map(last_turn).collect();
        let rounds: u128 = ends.iter().map(|end| u128::from(end.round)).sum();
        assert_eq!(played.total_rounds, rounds, "{text}");
        let unfinished = ends.iter().filter(|end| end.outcome.is_none()).count();
        assert_eq!(played.unfinished as usize, unfinished, "{text}");
        for end in ends.iter().filter(|end| end.outcome.is_some()) {
            let alike = ends
                .iter()
                .filter(|other| (other.round, other.outcome) == (end.round, end.outcome));
            let counted = played.ended_in(end.round, end.outcome.unwrap()).unwrap();
            assert_eq!(counted.games as usize, alike.count(), "{text}");
        }
        assert_eq!(game.play(5).take(max_rounds as usize).last().unwrap().unwrap(), ends[0]);
    }
}

#[test]
fn vector_code_plays_random_rules_as_the_general_machine_does() {
    let (random, mut compared) = (&mut Pcg64Mcg::seed_from_u64(1), 0);
    for _ in 0..2500 {
        let round = filled("t = 1/2; S; S; S; if C { end down }", 3, random);
        compared +=
            usize::from(assert_plays_as_single_games(&format!("{DECLARATIONS}; {round}"), 12, 4));
    }
    assert!(compared > 500, "{compared}");
}

/// With so many sides, the first 16 bits leave most rolls open.
#[test]
fn further_bits_settle_the_same_rolls_in_lanes_of_each_width() {
    for sides in ["30011", "65536", "100003", "10^12"] {
        let text = format!(
            "start x = 1; if toss((x + 2^14)/{sides}) {{ x += 1 }}; x = x % 7 - 7 // (abs(x) + \
             1); if x == 0 or roll(1@1, 0@{sides}/9001) == 1 {{ end }}"
        );
        assert!(assert_plays_as_single_games(&text, 2000, 50));
    }
    assert!(assert_plays_as_single_games(
        "start x = 3; x = roll(x d6) % 5 + roll(100d6) % 2; if x == 0 { end }",
        2000,
        50
    ));
}

#[test]
fn play_fits_the_chain_on_any_number_of_threads() {
    for text in &GAMES[..7] {
        let options = |threads| {
            SimulateOptions::default()
                .games(300_000)
                .seed(1)
                .context(Context::default().threads(threads))
        };
        let all = game(text).compare(&SolveOptions::default(), &options(1)).unwrap();
        assert!(all.consistent(), "{text}: {all:?}");
        assert_eq!(all.simulation, game(text).simulate(&options(3)).unwrap(), "{text}");
    }
}

#[test]
fn an_error_gives_all_the_rolls_of_its_round() {
    let game = game(
        "start x = 0; x += 1; y = roll(d300) * 0 + roll(7@1, 8@0) / (roll(d2) - 1 + 3 - x); if x \
         > 5 { end }",
    );
    let error = game.simulate(&SimulateOptions::default().seed(1)).unwrap_err().to_string();
    assert!(
        error.contains("in the round from x = 2, after rolling ") && error.ends_with(", 7, 1"),
        "{error}"
    );
}

/// It lists other moves to the solver than to the simulator, which asks second.
struct TwoFaced(AtomicU64);

impl Process for TwoFaced {
    fn start(&self) -> Vec<i64> {
        vec![0]
    }

    fn outcomes(&self) -> Vec<String> {
        vec!["up".into(), "down".into()]
    }

    fn moves(&self, from: &[i64], moves: &mut Moves) -> Result<()> {
        moves.end(50 + self.0.swap(1, Ordering::Relaxed), 0, from);
        moves.end(50, 1, from);
        Ok(())
    }
}

#[test]
fn the_simulator_asks_the_process_and_not_the_chain() {
    let game = CustomGame::new(TwoFaced(0.into())).unwrap();
    assert!(
        !game
            .compare(&SolveOptions::default(), &SimulateOptions::default().seed(1))
            .unwrap()
            .outcomes_fit()
    );
}
