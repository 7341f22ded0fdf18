//! Input as people really type it.

use super::*;

#[test]
fn a_number_can_be_an_expression_everywhere() {
    for (typed, p) in [
        ("10^-3", "1/1000"),
        ("1-1e-9", "999999999/1000000000"),
        ("1/n", "1/7"),
        ("'12.5 %'", "1/8"),
    ] {
        for command in ["solve", "simulate --games 10", "compare --games 10 --seed 1", "reach"] {
            assert_eq!(json(&format!("{command} -a 1 -b 2 -n 7 -p {typed}"))["p"], p);
        }
        assert_eq!(json(&format!("table -a 1 -b 2 -n 7 -p {typed}"))[0]["p"], p);
    }
    let played =
        json("simulate -a 1 -b n-1 -n 2^3 --games 2*10^3 --confidence 1-10^-2 --seed 2^60");
    assert_eq!([&played["b"], &played["games"], &played["seed"]], [7, 2000, 1u64 << 60]);
    assert_eq!(played["confidence"], 0.99);
    assert_eq!(json("solve -a 1 -b 2 -n 7 --tolerance 10^-6 --time-limit 10^3")["n"], 7);
}

#[test]
fn a_choice_can_be_typed_in_any_case() {
    let solved = json(
        "solve -a 1 -b 2 -n 7 --coins Independent --goal At_Least --method Front --ties FIRST",
    );
    assert_eq!(
        [&solved["coins"], &solved["goal"], &solved["method"]],
        ["independent", "at-least", "front"]
    );
    assert_eq!(json("verify Corollary --max 5")[0]["claim"], "corollary");
}

#[test]
fn a_confidence_is_read_exactly() {
    let play = "simulate -a 1 -b 3 -n 8 --games 1000 --confidence 0.9999999999999999";
    assert_contains(&text(play), "99.99999999999999% intervals");
    // Bob never wins, so his upper end is z^2 / (1000 + z^2). By mpmath z is 8.304785425194114.
    assert!((number(&json(play), "sim_bob_upper") - 0.06451958028).abs() < 1e-9);
}

#[test]
fn an_unknown_option_gets_a_documented_hint_or_none() {
    for option in ["--games", "--max", "--up-to", "--a-b"] {
        let ran = run(&format!("solve -a 1 -b 2 -n 7 {option} 3"));
        assert_eq!(ran.status, 2);
        assert!(
            ["a", "b", "m", "n", "p"].iter().all(|x| !ran.err.contains(&format!("'--{x}'"))),
            "{}",
            ran.err
        );
    }
    assert_contains(&run("solve -a 1 -b 2 -n 7 --exakt").err, "'--exact'");
}

#[test]
fn a_comma_separates_wherever_a_list_is_allowed() {
    let ran = run("table -a 1 -b 2 -n 12,345 --columns n --format csv");
    assert_eq!((&*ran.out, &*ran.err), ("n\n12\n345\n", ""));
    assert_eq!(json("simulate -a 1 -b 2 -n 12,345 --games 1")["n"], 12_345);
    let played = |options| rows(&format!("table -a 1 -b 2 -n 5 {options} --columns games,seed"));
    assert_eq!(played("--games 10,100 --seed 1"), "10,1 100,1");
    assert_eq!(played("--games 10 --seed 1,123"), "10,1 10,123");
    assert_eq!(played("--games 1,000,000 --seed 1,000"), "1000000,1000");
}

#[test]
fn short_help_shows_the_common_options_and_long_help_all() {
    let (short, long) = (text("solve -h"), text("solve --help"));
    for common in ["Game:", "--steps", "--exact", "Examples:"] {
        assert_contains(&short, common);
    }
    for rare in ["--tolerance", "--moves", "--explain", "--threads"] {
        assert!(long.contains(rare) && !short.contains(rare), "{rare}");
    }
}
