//! Limits on memory and time hold, and whatever stops the work is named.

use std::time::Duration;

use chipgame::results::Stop;
use chipgame::{Context, Die, ErrorKind, Game, Goal, Rules, SolveOptions};

use super::*;

const RACE: &str = "start x = 0, y = 0; x += roll(d6); y += roll(d6)
    if x >= 1000 { end alice }; if y >= 1000 { end bob }";

fn game(rules: &str) -> Game {
    rules.parse::<Rules>().unwrap().game(&[]).unwrap()
}

fn within(megabytes: u64) -> SolveOptions {
    SolveOptions::default().context(Context::default().memory(megabytes * 1_000_000))
}

/// The system stops the program far below what these would take unchecked.
#[cfg(target_os = "linux")]
#[test]
fn one_large_round_or_die_keeps_to_the_memory() {
    for round in [
        "x = roll(d2000); y = roll(d2000); end",
        "x = roll(d2000); y = roll(d2000); if toss(1/2) { end }",
        "x = roll(d4000000); end",
        "x = roll(1..4000000); end",
    ] {
        for question in ["solve", "endings", "positions", "lengths --up-to 2"] {
            let mut capped = Command::new("sh");
            capped.args([
                "-c",
                "ulimit -d 100000; exec \"$@\"",
                "sh",
                env!("CARGO_BIN_EXE_chipgame"),
            ]);
            capped.args(question.split(' ')).args([
                "--threads",
                "1",
                "--memory",
                "50MB",
                "--rules",
            ]);
            let ran = finish(capped.arg(format!("start x = 0, y = 0; {round}")));
            assert_eq!(ran.status, 2, "{question} {round}: {}", ran.err);
            assert_contains(&ran.err, "--memory allows 50 MB");
        }
    }
    let modest =
        "solve --rules 'start x = 0, y = 0; x = roll(d200); y = roll(d200); end' --memory 50MB";
    assert_eq!(json(modest)["done_exact"], "1");
}

#[test]
fn a_search_that_memory_leaves_with_nothing_to_say_is_refused() {
    for question in ["solve", "endings"] {
        let ran = run(&format!("{question} --rules '{RACE}' --memory 20MB"));
        assert_eq!(ran.status, 2, "{}", ran.out);
        assert_contains(&ran.err, "ran out of memory");
        assert_contains(&ran.err, "raise --memory");
    }
}

#[test]
fn a_stopped_search_carries_its_cause() {
    let walk = "start x = 0; x += roll(-1, 1); if x == 1 { end }";
    let plane = "start x = 0, y = 0; x += roll(-1, 1); y += roll(-1, 1); if x + y == 9999 { end }";
    let hurried = || SolveOptions::default().time_limit(Duration::from_millis(100));
    for (rules, options, cause) in [
        (plane, hurried(), Stop::TimeLimit),
        (RACE, SolveOptions::default().max_positions(1000), Stop::MaxPositions),
        (RACE, within(5).time_limit(Duration::from_secs(600)), Stop::Memory),
        (walk, within(4), Stop::Memory),
        (
            "start x = 0; x += 1; if toss(1/2) and x > 0 { end }",
            SolveOptions::default(),
            Stop::Negligible,
        ),
    ] {
        let solution = game(rules).solve(&options).unwrap();
        assert_eq!(solution.unexplored.unwrap().cause, cause, "{rules}");
        assert_eq!(solution.timed_out, cause == Stop::TimeLimit, "{rules}");
    }
}

#[test]
fn a_mean_that_is_missing_for_lack_of_memory_says_so() {
    let lap = Game::with_dice(Die::sum(1, 6)).goal(Goal::Multiple).targets(&[10_000_003]);
    let solution = lap.build().unwrap().solve(&within(50)).unwrap();
    let refusal = solution.rounds_refusal.unwrap();
    assert!(solution.rounds.is_none() && refusal.kind() == ErrorKind::TooLarge);
    assert_contains(&refusal.to_string(), "`memory` allows 50 MB");
}

/// An exploding d6 ends on 6k + r, for r from 1 to 5, with the probability 6^-(k + 1).
#[test]
fn endless_endings_are_listed_as_far_as_they_are_established() {
    let exploding = game("start t = 0; x = roll(d6); t += x; if x < 6 { end }");
    for options in
        [SolveOptions::default(), SolveOptions::default().float(), within(900).max_positions(99)]
    {
        let (endings, rest) = exploding.endings(&options).unwrap();
        for ending in &endings {
            let truth =
                exactly(&format!("1/{}", power_of_six(ending.position[0] / 6 + 1))).to_f64();
            let bounds = ending.chance.bounds;
            assert!(bounds.contains(truth) && bounds.lower > 0.999 * truth, "{ending:?}");
        }
        // Whole groups of five are listed, and what is left is the chance of that many sixes.
        assert!(endings.len() >= 90 && endings.len() % 5 == 0);
        let left = exactly(&format!("1/{}", power_of_six(endings.len() as i64 / 5))).to_f64();
        assert!((left..1.1 * left + 1e-240).contains(&rest.unwrap()), "{rest:?} for {left}");
    }
}

fn power_of_six(exponent: i64) -> dashu_int::UBig {
    dashu_int::UBig::from(6u8).pow(exponent as usize)
}

#[test]
fn a_die_of_the_options_keeps_to_the_memory() {
    let game = "--goal at-least -n 5 --memory 50MB";
    for question in [
        "solve --steps d4000000",
        "export --to prism --steps d4000000",
        "table --steps dk --let k=6,4000000",
        "solve --steps dk --let k=6 --columns 'alice(k = 4000000)'",
    ] {
        let ran = run(&format!("{question} {game}"));
        assert_eq!(ran.status, 2, "{question}: {}", ran.out);
        assert_contains(&ran.err, "--memory allows 50 MB");
    }
}

#[test]
fn the_note_on_a_missing_mean_names_the_memory() {
    let ran = run("solve --steps d6 --players 1 --goal multiple -n 10000003 --memory 50MB");
    assert_contains(&ran.out.replace("\n ", "").replace("  ", " "), "--memory allows 50 MB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_matrix_of_millions_of_entries_keeps_to_the_memory() {
    let matrix = "matrix -a 2 -b 5 -n 43 --memory 50MB --threads 1";
    for format in ["csv", "json"] {
        let script = format!("ulimit -d 100000; exec \"$0\" {matrix} --format {format}");
        let ran = finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chipgame")]));
        assert_eq!(ran.status, 0, "{}", ran.err);
    }
    assert_refused(matrix, "--memory allows 50 MB");
}
