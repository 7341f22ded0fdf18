//! `solve`, `simulate`, `compare`, `lengths` and `formula`.

use super::*;

#[test]
fn compare_has_every_promised_field() {
    let all = json("compare -a 2 -b 5 -n 11");
    let promised = "a b m n p coins goal alice bob rounds alice_lower alice_upper bob_lower bob_upper \
        alice_exact bob_exact rounds_exact method games seed alice_wins bob_wins sim_alice sim_bob \
        sim_rounds sim_alice_lower sim_alice_upper sim_bob_lower sim_bob_upper p_value consistent \
        bob_can_win bob_can_win_by_theorem version";
    assert!(promised.split(' ').all(|field| !all[field].is_null()), "{all}");
    assert_eq!(all["alice_exact"], "263147325727/524679394454");

    let seed = all["seed"].as_u64().unwrap();
    assert!(seed < 1 << 53);
    assert_eq!(
        json(&format!("simulate -a 2 -b 5 -n 11 --seed {seed}"))["alice_wins"],
        all["alice_wins"]
    );
}

/// One run in a million contradicts the chain by chance. A search of seeds found this one.
#[test]
fn compare_fails_on_an_unlucky_seed() {
    let ran = run("compare -a 1 -b 2 -n 4 --games 22 --seed 549085");
    assert_eq!(ran.status, 1);
    assert_contains(&ran.out, "NOT consistent");
}

#[test]
fn compare_says_where_the_printed_corollary_is_wrong() {
    assert_contains(
        &text("compare -a 2 -b 4 -m 12 -n 6 --seed 1"),
        "corollary as printed is wrong",
    );
    assert!(!text("compare -a 2 -b 4 -n 14 --seed 1").contains("corollary"));
}

#[test]
fn only_the_chain_says_whether_bob_can_win() {
    let voices = |game: &str| {
        let all = json(&format!("compare {game} --games 100 --seed 1"));
        format!("{} {}", all["bob_can_win"], all["bob_can_win_by_theorem"])
    };
    assert_eq!(voices("-a 1 -b 3 -n 8 --float"), "false false");
    assert_eq!(voices("-a 1 -b 2 -m 7 -n 5 -p 1"), "true null");
    assert_eq!(voices("-a 1 -b 2 -m 3 -n 9 --goal at-least --float"), "false null");
    // Bob's chance is far below the bounds' width, and there are 10^11 positions.
    let vast = "-a 2 -b 5 -m 101 -n 999999937";
    assert_eq!(voices(vast), "null true");
    assert_contains(&text(&format!("compare {vast} --games 100 --seed 1")), "not checked");
}

#[test]
fn small_games_are_exact_and_large_ones_bounded() {
    for game in ["-a 2 -b 5 -n 211", "-a 2 -b 5 -m 101 -n 103"] {
        assert!(json(&format!("solve {game}"))["alice_exact"].is_string(), "{game}");
    }
    // The second is the gambler's ruin from 1, whose mean length is n.
    for (game, field, truth) in [
        ("-a 1 -b 2 -n 7 --float", "alice", 0.508),
        ("-a 1 -b 100002 -n 100003", "rounds", 100_003.0),
    ] {
        let solved = json(&format!("solve {game}"));
        assert!(solved["alice_exact"].is_null(), "{game}");
        assert!((number(&solved, field) / truth - 1.0).abs() < 1e-12, "{game}: {solved}");
    }
}

#[test]
fn long_fractions_are_shortened_in_text_alone() {
    let shown = text("solve -a 2 -b 5 -n 101");
    assert!(shown.lines().all(|line| line.len() < 80));
    assert_contains(&shown, "(1,476 digits)");
    assert_contains(&shown, "--format json");
    assert_eq!(json("solve -a 2 -b 5 -n 101")["alice_exact"].as_str().unwrap().len(), 2 * 1476 + 1);
}

#[test]
fn tolerance_sets_the_width() {
    let width = |tolerance| {
        let solved = json(&format!("solve -a 2 -b 5 -n 1009 --tolerance {tolerance}"));
        number(&solved, "alice_upper") - number(&solved, "alice_lower")
    };
    assert!((1e-12..=1e-4).contains(&width("1e-4")));
    assert!(width("8e-13") <= 8e-13);
    assert_contains(&run("solve -a 2 -b 5 -n 100003 --tolerance 1e-14").err, "use --exact");
}

/// Neither game could be finished within the limit on any machine.
#[test]
fn the_time_limit_gives_the_bounds_so_far_and_says_what_is_missing() {
    let vast = "solve -a 2 -b 5 -n 999999937 --time-limit 0.05";
    let solved = json(vast);
    assert!(solved["timed_out"] == true && solved["rounds"].is_null());
    // Alice's edge falls as 0.005 / sqrt(n).
    assert!((number(&solved, "alice_lower")..number(&solved, "alice_upper")).contains(&0.50000016));
    let said = text(vast).replace("\n ", "");
    assert_contains(
        &said,
        "time limit. The bounds hold, but are wider than was asked. The mean length is not known.",
    );

    let ran = run("solve -a 2 -b 5 -n 2003 --exact --time-limit 1 --format json");
    let (stopped, full): (Value, _) =
        (serde_json::from_str(&ran.out).unwrap(), json("solve -a 2 -b 5 -n 2003"));
    assert!(ran.status == 0 && stopped["timed_out"] == true && stopped["alice_exact"].is_null());
    assert_contains(&ran.err, "There are no fractions.");
    let bounds = number(&stopped, "alice_lower")..number(&stopped, "alice_upper");
    assert!(bounds.contains(&number(&full, "alice")), "{stopped}");
    // How far the last moment gets depends on the machine's load, and the note must say just that.
    let lacks_mean = ran.err.contains("The mean length is not known");
    assert_eq!(lacks_mean, stopped["rounds"].is_null(), "{}", ran.err);
    assert!(ran.err.contains("wider") || bounds.end - bounds.start < 1e-6, "{stopped}");
}

#[test]
fn margin_sets_the_number_of_games_beforehand() {
    let played = json("simulate -a 1 -b 2 -n 4 --margin 1e-3");
    // (1.959964 / 0.002)^2, rounded up.
    assert_eq!(played["games"], 960_365);
    assert!(number(&played, "sim_alice_upper") - number(&played, "sim_alice_lower") <= 2e-3);
}

#[test]
fn whole_numbers_can_be_typed_in_many_ways() {
    for games in ["1000", "1_000", "1,000", "1e3", "1E3", "10^3", "0.1e4", "' 1000 '"] {
        assert_eq!(json(&format!("simulate -a 1 -b 2 -n 4 --games {games}"))["games"], 1000);
    }
}

#[test]
fn a_best_of_seven_series() {
    let series = "--goal at-least -a 0 -b 1 -n 4";
    assert_eq!(json(&format!("solve {series}"))["rounds_exact"], "93/16");
    assert_eq!(json(&format!("lengths {series} --up-to 7 --exact"))[6]["bob_exact"], "5/32");
}

#[test]
fn large_games_are_solved_under_every_rule_set() {
    for rules in ["--coins independent", "--goal at-least", "--coins independent --goal at-least"] {
        let solved = json(&format!("compare -a 2 -b 5 -n 100003 {rules} --games 2000 --seed 1"));
        let width = number(&solved, "alice_upper") - number(&solved, "alice_lower");
        assert!(width <= 2e-15 * number(&solved, "rounds"), "{solved}");
        assert!((number(&solved, "sim_rounds") / number(&solved, "rounds") - 1.0).abs() < 0.1);
    }
}

#[test]
fn long_lengths_add_up_to_the_odds() {
    let rounds = json("lengths -a 2 -b 5 -n 503 -p 3/10 --up-to 12000");
    let alice: f64 = rounds.as_array().unwrap().iter().map(|round| number(round, "alice")).sum();
    assert!((alice - 0.52195390318).abs() < 1e-10);
}

#[test]
fn formulas_are_printed_as_text_and_latex() {
    let race = "formula --coins independent --goal at-least -a 1 -b 2 -n 2";
    assert_eq!(json(race)["alice_formula"], "p^2 - p + 1");
    assert_eq!(json(race)["bob_formula"], "-p^2 + p");
    assert_contains(&text(&format!("{race} --format latex")), "= 1 - pq");
    // Alice needs one tails in a run of tosses, and takes ties: (1 - p) / (1 - p^2).
    assert_eq!(
        json("formula --coins independent --goal at-least -a 0 -b 1 -n 1")["alice_formula"],
        "1/(p + 1)"
    );
}

#[test]
fn every_command_prints_its_answer_in_every_format() {
    for (command, answer) in [
        ("solve", "0.508"),
        ("simulate --games 4321", "4321"),
        ("compare --seed 1", "0.508"),
        ("reach --to 3,3", "44"),
        ("formula", "19"),
        ("table", "0.508"),
        ("lengths --up-to 4", "0.25"),
        ("endings", "0.0"),
        ("positions", "0.508"),
        ("matrix", "(2,1)"),
        ("play --seed 1", "hips"),
    ] {
        let shown = |format| text(&format!("{command} -a 1 -b 2 -n 7 --format {format}"));
        let marks = [("markdown", "| "), ("latex", "% chipgame "), ("typst", "// chipgame ")];
        for (format, mark) in marks {
            let shown = shown(format);
            assert!(shown.starts_with(mark), "{shown}");
            // The first line of print repeats the command, which must not count as the answer.
            let body =
                if format == "markdown" { &shown } else { shown.split_once('\n').unwrap().1 };
            assert_contains(&body.replace("4,321", "4321"), answer);
        }
        let (in_csv, in_json) =
            (shown("csv"), serde_json::from_str::<Value>(&shown("json")).unwrap());
        let first = in_json.get(0).unwrap_or(&in_json);
        let mut reader = csv::Reader::from_reader(in_csv.as_bytes());
        assert!(reader.headers().unwrap().iter().all(|name| first.get(name).is_some()), "{in_csv}");
        assert_eq!(
            reader.records().map(Result::unwrap).count(),
            in_json.as_array().map_or(1, Vec::len)
        );
        assert_contains(&in_csv, answer);
    }
}
