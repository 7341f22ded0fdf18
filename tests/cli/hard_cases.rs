//! Inputs that Markov-chain, statistics and table tools are known to get wrong.
//!
//! The binomial tails at large counts and the streams of neighbouring seeds cannot be reached from
//! the command line, and are tested beside their code. Captions are compiled in tests/consumers.

use super::*;

#[test]
fn fractions_are_not_rounded_iterations() {
    let solved = json("solve -a 1 -b 2 -n 7");
    assert_eq!(
        (&solved["alice_exact"], &solved["rounds_exact"]),
        (&"127/250".into(), &"2403/500".into())
    );
}

#[test]
fn the_players_are_not_swapped() {
    assert_eq!(json("solve -a 1 -b 2 -m 5 -n 7")["alice_exact"], "41/50");
    assert_eq!(json("solve -a 1 -b 2 -m 7 -n 5")["alice_exact"], "41/90");
}

#[test]
fn a_decimal_bias_is_read_exactly() {
    for p in ["0.1", "1/10", "10%", "1e-1", ".10"] {
        assert_eq!(
            json(&format!("solve -a 1 -b 2 -m 5 -n 7 -p {p}"))["alice_exact"],
            "4254182609/4991004050"
        );
    }
}

#[test]
fn a_tiny_weight_keeps_its_size() {
    for way in ["", "--float"] {
        let bob = number(&json(&format!("solve -a 1 -b 2 -m 5 -n 7 -p 1e-20 {way}")), "bob");
        assert!((bob / 2e-20 - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_rare_long_lived_cycle_is_not_lost() {
    let solved = json("solve -a 2 -b 3 -n 6 -p 1e-20 --float");
    assert!(
        (number(&solved, "alice") - 1.0).abs() < 1e-12
            && (number(&solved, "rounds") - 4.0).abs() < 1e-9
    );
    for method in ["dense", "front"] {
        let ran = run(&format!("solve -a 2 -b 3 -n 6 -p 1e-20 --method {method}"));
        assert_eq!(ran.status, 2);
        assert_contains(&ran.err, "cannot be trusted");
    }
}

#[test]
fn a_long_lived_cycle_in_a_wide_chain_is_not_lost() {
    // The mean is from a recursion over the rare tosses, in Python's fractions. Without the cycles
    // it would be 40.
    for way in ["--float", "--method eliminate", "--method cycles"] {
        let solved = json(&format!("solve -a 2 -b 5 -n 200 -p 1e-20 {way}"));
        assert!((number(&solved, "rounds") - 80.0).abs() < 1e-11, "{way}: {solved}");
    }
}

#[test]
fn tiny_numbers_show_in_every_format() {
    for format in chipgame::report::Format::ALL {
        for command in ["solve", "table", "table --digits 3"] {
            let shown = text(&format!("{command} -a 1 -b 2 -n 5 -p 1e-7 --format {format}"));
            let lines = shown.lines().filter(|line| !line.contains("chipgame"));
            let (naming_p, others): (Vec<_>, Vec<_>) = lines
                .map(|line| line.replace([' ', '~', '$'], ""))
                .partition(|line| line.contains("p=1") || line.contains("caption"));
            let has = |lines: &[String], forms: &[&str]| {
                lines.iter().any(|line| forms.iter().any(|form| line.contains(form)))
            };
            let tiny = ["e-7", "10^{-7}", "10^(-7)", "0.0000001"];
            assert!(
                shown.contains("1/10000000")
                    || shown.contains(",0.0000001,")
                    || has(&naming_p, &tiny),
                "{shown}"
            );
            assert!(has(&others, &tiny), "{shown}");
        }
    }
}

#[test]
fn unlikely_is_not_printed_as_impossible() {
    let game = "-a 4 -b 9 -m 997 -n 13 -p 9/10";
    assert_contains(&text(&format!("solve {game} --float")), "Alice        4.05");
    assert_eq!(rows(&format!("table {game} --columns alice --digits 2")), "4.05e-34");
    let timed = number(&json(&format!("table {game} --method front --time-limit 900"))[0], "alice");
    assert!((timed / 4.0524538436e-34 - 1.0).abs() < 1e-9);
    assert_contains(
        &text("solve --goal at-least -a 0 -b 1 -m 1 -n 1999 -p 0.1 --method front"),
        "Bob          below ",
    );
    // Bob needs all of 1,999 tosses to be rare, which is beyond a double's range.
    let beyond = text("solve --goal at-least -a 0 -b 1 -m 1 -n 1999 -p 0.1 --exact --format json");
    assert_contains(&beyond, "\"bob\": 1.0000000000000000e-1999");
}

#[test]
fn a_huge_fraction_still_has_its_double() {
    assert_eq!(json("solve -a 2 -b 5 -n 101 --exact")["alice"], 0.5004052546488986);
}

#[test]
fn a_slow_chain_is_followed_to_its_end() {
    for way in ["", "--float", "--method front"] {
        let rounds = number(&json(&format!("solve -a 1 -b 1008 -n 1009 {way}")), "rounds");
        assert!((rounds / 1009.0 - 1.0).abs() < 1e-9);
    }
}

#[test]
fn rounds_are_counted_from_one() {
    let counted = rows("lengths -a 1 -b 2 -n 4 --up-to 3 --exact --digits 2");
    assert_eq!(
        counted,
        "1,0.00,0.00,0.00,0,0,0 2,0.25,0.25,0.50,1/4,1/4,1/2 3,0.25,0.25,1.00,1/4,1/4,1"
    );
}

#[test]
fn a_game_that_never_ends_is_refused() {
    for command in ["solve", "simulate", "compare", "lengths --up-to 3", "export --to prism"] {
        let ran =
            run(&format!("{command} -a 0 -b 1 -n 3 --coins independent --goal at-least -p 1"));
        assert_eq!(ran.status, 2);
        assert_contains(&ran.err, "never ends");
    }
}

#[test]
fn intervals_stay_within_zero_and_one() {
    let few = json("simulate -a 1 -b 3 -n 8 --games 38");
    assert_eq!([number(&few, "sim_bob_lower"), number(&few, "sim_alice_upper")], [0.0, 1.0]);
    assert!((number(&few, "sim_bob_upper") - 0.0918099).abs() < 5e-8);
    let far = json("simulate -a 1 -b 3 -n 8 --games 500 --confidence 0.999998");
    assert!((number(&far, "sim_bob_upper") - 0.0432362).abs() < 5e-8);
}

#[test]
fn counts_do_not_depend_on_threads_or_vector_width() {
    let play = "simulate -a 1 -b 2 -n 7 --games 1000003 --seed 5";
    let expected = text(&format!("{play} --threads 1"));
    assert_eq!(text(&format!("{play} --threads 2")), expected);
    assert_eq!(text(&format!("{play} --threads 7")), expected);
    assert_eq!(finish(command(play).env("CHIPGAME_SIMD", "portable")).out, expected);
    assert_ne!(json(play)["alice_wins"], json(&play.replace("seed 5", "seed 6"))["alice_wins"]);
}

#[test]
fn captions_stay_text() {
    let table =
        |format| text(&format!("table -n 5 --caption '[50% of a_1 & \"b\"' --format {format}"));
    assert_contains(&table("latex"), r"\caption{{[}50\% of a\_1 \& ");
    assert_contains(&table("typst"), r#""[50% of a_1 & \"b\"""#);
    assert_contains(&table("markdown"), r"\[50% of a_1 \& ");
}
