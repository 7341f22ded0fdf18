//! Means, variances and distributions of any quantity.

use super::*;

const EXPLODING: &str = "--rules examples/rules/exploding.rules";

fn fraction(game: &str, summary: &str) -> Value {
    json(&format!("solve {game} --columns '{summary} as m'"))["m_exact"].clone()
}

#[test]
fn the_reference_values_are_exact_and_simulation_agrees() {
    let mut reader = csv::Reader::from_path("data/reference/quantity-values.csv").unwrap();
    for row in reader.records().map(Result::unwrap) {
        let (of, lets) =
            (&row[2], row[1].split_whitespace().map(|given| format!(" --let {given}")));
        let game = format!("--rules examples/rules/{}{}", &row[0], lets.collect::<String>());
        let columns = format!(
            "expect({of}) as mean, sim_expect_lower({of}) as least, sim_expect_upper({of}) as most"
        );
        let found = json(&format!(
            "compare {game} --seed 1 --games 2e5 --confidence 0.9999 --columns '{columns}'"
        ));
        assert_eq!(found["mean_exact"], row[3], "{row:?}");
        assert!(
            (number(&found, "least")..=number(&found, "most")).contains(&exactly(&row[3]).to_f64()),
            "{row:?}"
        );
    }
}

/// The sixes are a geometric number with the variance 6/25, and the last face has the variance 2.
#[test]
fn a_running_total_stays_out_of_the_chain() {
    assert_eq!(fraction(EXPLODING, "variance(total)"), "266/25");
    assert_eq!(fraction(EXPLODING, "expect(total - 6*rounds)"), "-3");
    assert_eq!(rows(&format!("matrix {EXPLODING} --exact")).matches("1/6").count(), 1);
    let shown = text(&format!("compare {EXPLODING} --seed 1"));
    assert!(shown.contains("21/5") && !shown.contains("done"), "{shown}");
}

#[test]
fn a_distribution_lists_each_value_and_bounds_the_rest() {
    let two = "distribution --rules 'start x = 0; x = roll(2d6); end' --of 'x given x > 9'";
    let columns = "--columns value,chance_exact,at_most_exact,at_least_exact";
    assert_eq!(rows(&format!("{two} {columns}")), "10,1/2,1/2,1 11,1/3,5/6,1/2 12,1/6,1,1/6");
    assert_eq!(
        rows(&format!(
            "{two} --where 'value > 10' --sort chance --limit 1 --columns value,2*value --digits 1"
        )),
        "12,24.0"
    );
    let played = records(&format!("{two} --games 1e5 --seed 1"));
    assert!(
        played.iter().all(|row| (number(row, "sim_chance") - number(row, "chance")).abs() < 0.02)
    );

    let endless = run(&format!("distribution {EXPLODING} --of total --format json"));
    let listed: Vec<Value> = serde_json::from_str(&endless.out).unwrap();
    assert_eq!(listed[5]["value"], 7);
    assert!((number(&listed[5], "chance") - 1.0 / 36.0).abs() < 1e-15);
    assert_contains(&endless.err, "further rows, too rare to find, have a probability below");
}

#[test]
fn a_condition_may_be_impossible_and_play_may_never_end() {
    let lead = "--rules examples/rules/lead.rules";
    assert!(
        json(&format!("solve {lead} --columns 'expect(rounds given lead == 0) as m'"))["m"]
            .is_null()
    );
    // Play ends at once, or in the second round, or never.
    let trap = "--rules 'start x = 0; x += 1; if x <= 2 and toss(1/2) { end won }; x = min(x, 2)'";
    assert_eq!(fraction(trap, "expect(rounds given won)"), "4/3");
    assert_eq!(fraction(trap, "expect(won)"), "3/4");
}

/// Alice's first roll ends the game unless it is a 1, and so on.
#[test]
fn built_in_games_have_quantities_too() {
    let race = "--steps d2 --players 1 --goal at-least -n 2";
    assert_eq!(fraction(race, "expect(alice_chips given rounds == 2)"), "5/2");
    assert_eq!(fraction(race, "variance(alice_chips)"), "3/16");
    let played =
        json(&format!("simulate {race} --seed 1 --columns 'sim_expect(alice_chips) as m'"));
    assert!((number(&played, "m") - 2.25).abs() < 0.002);
}

#[test]
fn quantities_work_in_claims_roots_guesses_and_formulas() {
    let bet =
        "--rules 'let p = 1/2, k = 2; start profit = 0; profit += if toss(p) then k else -1; end'";
    assert_contains(&text(&format!("formula {bet} --columns 'expect(profit)'")), "3*p - 1");
    let claim = format!("verify {bet} --let k=1..9 --claim 'variance(profit) == (k+1)^2/4'");
    assert_contains(&text(&claim), "no counterexample in 9 games");
    let roots = records(&format!("root {bet} --let k=3 --equation 'expect(profit) == 0'"));
    assert!((number(&roots[0], "root") - 0.25).abs() < 1e-12);
    assert_contains(
        &text(&format!("guess {bet} --let k=1..20 --of 'expect(profit)'")),
        "(k - 1)/2",
    );
}

/// Bob cannot win the paper's game (1,3,8,8).
#[test]
fn the_theorems_fields_work_for_any_finite_game() {
    let columns = "-a 1 -b 3 -n 8 --columns alice_can_win,bob_can_win,reachable";
    let written = rows(&format!("table --rules examples/rules/paper.rules {columns}"));
    assert!(written.starts_with("true,false,"));
    assert_eq!(written, rows(&format!("table {columns}")));
}

#[test]
fn a_list_is_one_column_and_new_words_are_not_reserved() {
    let game = "--rules 'start sum = [0, 5]; for = roll(0, 1); sum[for] = 1; end draw'";
    assert_eq!(records(&format!("endings {game}"))[0]["sum"], serde_json::json!([0, 1]));
    assert_contains(&text(&format!("endings {game}")), "[1, 5]");
}

const UNTIL_HEADS: &str = "--rules 'if toss(1/2) { end }'";

/// The sums of 2^-k/k, which is log 2, and of 2^-k (k mod 3), which is 8/7.
#[test]
fn a_bounded_function_of_an_endless_length_has_a_mean() {
    let columns = "--columns 'expect(1/rounds), expect(rounds%3)' --digits 8";
    assert_eq!(rows(&format!("table {UNTIL_HEADS} {columns}")), "0.69314718,1.14285714");
}

#[test]
fn a_missing_mean_comes_with_its_cause() {
    let may_not_end = "--rules 'start x = 0; if x == 0 { x = roll(d3) }; if x == 1 { end }'";
    assert_contains(&run(&format!("table {may_not_end} --columns 'expect(x)'")).err, "'given'");
    let cut = format!("distribution {UNTIL_HEADS} --of rounds --max-rounds 2 --games 100 --seed 1");
    assert_contains(&run(&cut).err, "cut off");
    let misplaced = run(&format!("table {UNTIL_HEADS} --columns 'expect(rounds) given done'"));
    assert_contains(&misplaced.err, "inside its brackets");
}

/// The total has the variance 1, so the margin is 1.96 over the root of the games.
#[test]
fn a_large_mean_keeps_its_small_margin() {
    let game = "--rules 'start s = 10^15; s += roll(-1, 1); end' --games 1e4 --seed 1";
    let width = "sim_expect_upper(s) - sim_expect_lower(s)";
    assert_eq!(rows(&format!("table {game} --columns '{width}' --digits 3")), "0.039");
}

#[test]
fn a_spreadsheet_gets_fractional_values_only_on_request() {
    let halves = "distribution --rules 'start s = 0; s += roll(d2)/2; end' --of s --columns value";
    assert_eq!([rows(halves), rows(&format!("{halves} --exact"))], ["0.5 1", "1/2 1"]);
}
