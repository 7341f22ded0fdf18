//! Rules of your own, through each command.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use super::*;

fn example(name: &str) -> String {
    let path = format!("{}/examples/rules/{name}.rules", env!("CARGO_MANIFEST_DIR"));
    format!("--rules {}", shlex::try_quote(&path).unwrap())
}

#[test]
fn seeds_give_the_counts_of_a_second_simulator() {
    for line in include_str!("../../data/reference/seeded-rules.csv").lines().skip(1) {
        let [name, seed, games, outcome, wins, rounds] = line.split(',').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let columns = format!("{outcome}_wins,sim_rounds");
        let record = json(&format!(
            "simulate {} --seed {seed} --games {games} --columns {columns}",
            example(name)
        ));
        let played = (number(&record, "sim_rounds") * games.parse::<f64>().unwrap()).round();
        assert_eq!(record[format!("{outcome}_wins")].to_string(), wins, "{line}");
        assert_eq!(played.to_string(), rounds, "{line}");
    }
}

/// The values are those of the gambler's ruin, and of a geometric number of pairs of points.
#[test]
fn every_question_is_answered() {
    let lead = example("lead");
    let answers = [
        ("table --let k=1..3 -p 2/3 --columns k,alice_exact", "1,2/3 2,4/5 3,8/9"),
        ("lengths --up-to 4 --columns round,bob_exact", "1,0 2,4/25 3,0 4,48/625"),
        ("endings --columns lead,chance_exact", "-2,4/13 2,9/13"),
        ("positions -p 1/2 --columns lead,rounds_exact", "0,4 -1,3 1,3"),
        ("compare --seed 1 --games 1e4 --columns consistent", "true"),
    ];
    for (question, answer) in answers {
        assert_eq!(rows(&format!("{question} {lead}")), answer, "{question}");
    }
    assert_contains(&text(&format!("formula {lead}")), "alice = p^2/(p^2 + q^2)");
    let claim = format!("verify {lead} --let k=1..9 --claim 'alice == 3^k/(3^k + 2^k)'");
    assert_contains(&text(&claim), "no counterexample in 9 games");
    assert_contains(
        &text(&format!("table {lead} --let k=1..2 --format latex")),
        "Alice wins each point",
    );
    assert_contains(&text(&format!("matrix {lead} --symbolic")), "1 - p");
    assert_contains(&text(&format!("export {lead} --to dot")), "0 -> 2 [label=\"3/5\"]");
}

#[test]
fn large_games_are_swept() {
    let ruin = "--rules 'start x = 0, y = 0; x += roll(-1, 0, 1); y += roll(-1, 0, 1)
        if abs(x) == 60 { end alice }; if abs(y) == 60 { end bob }'";
    let walks = "--moves '(2,5) (5,2) (1,1)' --goal multiple -n 211";
    let record = json(&format!("solve {} -n 211", example("three-moves")));

    let built_in = number(&json(&format!("solve {walks}")), "alice");
    assert!((number(&record, "alice") - built_in).abs() < 1e-11);
    // By symmetry Alice leads by the chance of a tie, which is small.
    let alice = number(&json(&format!("solve {ruin} --method iterate")), "alice");
    assert!((0.5..0.501).contains(&alice));
}

#[test]
fn every_figure_that_suits_them_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    for figure in ["odds --let k=1..4", "chain", "lengths", "endings", "positions", "convergence"] {
        let ran = run_in(folder.path(), &format!("plot {figure} {} -o a.svg", example("lead")));
        assert_eq!(ran.status, 0, "{figure}: {}", ran.err);
        assert_contains(&fs::read_to_string(folder.path().join("a.svg")).unwrap(), "<svg");
    }
}

#[test]
fn rules_come_from_standard_input_as_windows_saves_them() {
    let mut solve = command("solve --rules - --columns rounds_exact --format csv");
    let mut child = solve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let rules = "\u{feff}start x = 0\r\nif roll(d6) == 6 { end }\r\n";
    child.stdin.take().unwrap().write_all(rules.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"rounds_exact\n6\n");
}

#[test]
fn endless_positions_give_only_what_is_proven() {
    let columns = "--columns rounds,rounds_lower,rounds_upper,done_lower";
    let record = json(&format!("solve {} {columns}", example("until-prime")));
    assert!(record["rounds"].is_null() && record["rounds_upper"].is_null(), "{record}");
    assert!((2.4284..2.4285).contains(&number(&record, "rounds_lower")));
    assert!((1.0 - 1e-12..1.0).contains(&number(&record, "done_lower")));
}

#[test]
fn refusals_name_their_cause() {
    let (lead, endless) = (example("lead"), example("until-prime"));
    let refusals = [
        ("solve --rules missing.rules".into(), "there is no file 'missing.rules'"),
        (format!("solve {lead} --steps d6"), "--steps cannot be used with --rules"),
        (format!("solve {lead} --method front"), "is for the built-in games"),
        (format!("solve {endless} --exact --max-positions 1000"), "perhaps endlessly many"),
        (format!("reach {lead}"), "the paper's rules alone"),
        ("solve --rules 'start x = 0; if toss(1/2) { end rounds }'".into(), "two meanings"),
    ];
    for (arguments, cause) in refusals {
        let ran = run(&arguments);
        assert_eq!(ran.status, 2, "{arguments}");
        assert_contains(&ran.err, cause);
    }
}

#[test]
fn text_that_ends_like_a_file_name_is_still_text() {
    assert_eq!(json("solve --rules 'start x = 0; end # unlike lead.rules'")["done_exact"], "1");
}

#[test]
fn a_field_of_the_built_in_games_is_not_taken_for_a_misspelling() {
    for field in ["sim_tie", "players"] {
        let ran = run(&format!("table --rules examples/rules/lead.rules --columns {field}"));
        assert_contains(&ran.err, "only the built-in games have this field");
    }
}
