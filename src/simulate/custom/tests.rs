//! The lanes and their memo against games that are rolled through one by one.

use super::*;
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

#[test]
fn lanes_play_the_games_that_are_rolled_one_by_one() {
    for (text, max_rounds) in GAMES.into_iter().flat_map(|text| [(text, 3), (text, 700)]) {
        let (game, options) =
            (game(text), SimulateOptions::default().games(600).seed(5).max_rounds(max_rounds));
        let played = game.simulate(&options.with_lengths()).unwrap();
        let last_turn = |number| {
            let turns = game.turns(Stream::new(custom_key(&game, 5), number), &Context::default());
            turns.take(max_rounds as usize).last().unwrap().unwrap()
        };
        let ends: Vec<_> = (0..600).map(last_turn).collect();
        assert_eq!(
            played.total_rounds,
            ends.iter().map(|end| u128::from(end.round)).sum(),
            "{text}"
        );
        assert_eq!(
            played.unfinished as usize,
            ends.iter().filter(|end| end.outcome.is_none()).count(),
            "{text}"
        );
        for end in ends.iter().filter(|end| end.outcome.is_some()) {
            let alike = ends
                .iter()
                .filter(|other| (other.round, other.outcome) == (end.round, end.outcome));
            assert_eq!(
                played.ended_in(end.round, end.outcome.unwrap()).unwrap().games as usize,
                alike.count(),
                "{text}"
            );
        }
        assert_eq!(game.play(5).take(max_rounds as usize).last().unwrap().unwrap(), ends[0]);
    }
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
        "start x = 0; x += 1; y = roll(d300) * 0 + roll(7@1, 8@0) / (roll(d2) - 1 + 3 - x); if x > 5 { end }",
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
