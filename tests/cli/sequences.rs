//! `root`, `guess`, quantiles and means at the last position.

use super::*;

const RACE: &str = "--steps 1,2 --goal at-least";
const SIXES: &str = "--steps 1@1,-n@5 --floor 0 --players 1 --goal at-least";
const LEAD: &str = "--rules examples/rules/lead.rules";

fn refusal(arguments: &str) -> String {
    let ran = run(arguments);
    assert_eq!(ran.status, 2, "{arguments}: {}", ran.out);
    ran.err
}

/// Checks that the roots are these, each in bounds no wider than 1e-12, and returns any notes.
#[track_caller]
fn assert_roots(arguments: &str, expected: &[f64], is_complete: bool) -> String {
    let found = records(&format!("root {arguments}"));
    assert_eq!(found.len(), expected.len(), "{arguments}: {found:?}");
    for (row, root) in found.iter().zip(expected) {
        let [lower, upper] = ["root_lower", "root_upper"].map(|end| number(row, end));
        assert!(
            lower - 1e-15 <= *root && *root <= upper + 1e-15 && upper - lower <= 1e-12,
            "{row}"
        );
        assert_eq!(row["complete"], is_complete, "{row}");
    }
    run(&format!("root {arguments}")).err
}

#[test]
fn both_fair_coins_are_found_by_formula_and_by_scan() {
    // From SymPy's real_roots, on the formula from its own linear solver.
    let coins = [0.570_205_557_671_268_4, 0.730_267_846_307_607_3];
    let fair = "-a 1 -b 2 -n 5 --equation 'alice == 1/2'";
    assert_eq!(assert_roots(fair, &coins, true), "");
    assert_roots(&format!("{fair} --between 0.6..1"), &coins[1..], true);
    let scanned = records(&format!("root {fair} --float"));
    assert_eq!(scanned.len(), 2);
    for (row, coin) in scanned.iter().zip(coins) {
        assert!(number(row, "root_lower") < coin && coin < number(row, "root_upper"));
        assert!(row["complete"] == false && (number(row, "root") - coin).abs() < 1e-11);
    }
}

#[test]
fn roots_have_their_closed_forms() {
    // A lead of k is won with odds of (p/q)^k.
    let odds = |k: f64| 9f64.powf(k.recip());
    let expected = [2.0, 3.0, 4.0, 5.0].map(|k| odds(k) / (1.0 + odds(k)));
    let nine_in_ten = "--equation 'alice == 0.9' --between 1/2..1";
    assert_roots(&format!("{LEAD} --let k=2..5 {nine_in_ten}"), &expected, true);
    let moves = "--moves '(1,-1)@w (-1,1)' --goal at-least -n 2..5 --for w --between 0..100";
    assert_roots(
        &format!("{moves} --equation 'alice == 0.9'"),
        &[2.0, 3.0, 4.0, 5.0].map(odds),
        true,
    );
    assert_eq!(rows(&format!("root {LEAD} {nine_in_ten} --columns root_exact")), "3/4");
    assert_eq!(
        rows(&format!("root {LEAD} --equation 'alice == 2/3' --columns root --digits 40")),
        "0.5857864376269049511983112757903019214303"
    );
    // The mean length is greatest at 1/2, so that is a double root, which no scan can find.
    assert_roots(&format!("{LEAD} --equation 'rounds == 4'"), &[0.5], true);
    assert_roots(&format!("{LEAD} --equation 'alice == alice(k = 3)'"), &[0.5], true);
    assert_roots(&format!("{LEAD} --equation 'alice == alice(k = 3)' --float"), &[0.5], false);
    assert_roots(&format!("{LEAD} --equation 'sqrt(alice) == 0.6'"), &[3.0 / 7.0], false);
    assert_roots(
        "-a 1 -b 2 -n 4 -p x^2 --for x --between 0..1 --equation 'alice == 1/2'",
        &[0.5f64.sqrt()],
        true,
    );
}

#[test]
fn a_game_past_the_reach_of_formulas_is_scanned() {
    let waiting = "--steps 0@1-p,1@p --players 1 --goal at-least -n 1200";
    let found = records(&format!("root {waiting} --equation 'rounds == 2000' --between 0.5..1"));
    assert!(found.len() == 1 && found[0]["complete"] == false);
    assert!(number(&found[0], "root_lower") <= 0.6 && 0.6 <= number(&found[0], "root_upper"));
}

#[test]
fn only_true_roots_are_reported() {
    assert_contains(
        &assert_roots("-a 1 -b 2 -n 3 --equation 'alice == 1/2'", &[], true),
        "no root",
    );
    // The interval is open, a pole is no root, and neither is a place with a negative weight.
    assert_roots(&format!("{LEAD} --equation 'alice == 1/2' --between 1/2..1"), &[], true);
    let capped =
        "--steps 0@p,1@1-3*p,2@2*p --players 1 --goal at-least -n 1 --equation 'rounds == 1/2'";
    for question in [&format!("{LEAD} --equation '1/(alice - 1/3) == 0'"), capped] {
        assert_roots(question, &[], true);
        assert_eq!(rows(&format!("root {question} --float --columns root,complete")), ",false");
    }
    assert_roots(&format!("{LEAD} --equation '(alice - 1/2)^2/(p - 1/2) == 0'"), &[], true);
    // At p = 1/2 nobody moves, although the formula has 1/2 there.
    let stuck = "--rules 'let p = 1/3; start x = 0; if toss((2*p-1)^2) { if toss(p) { end alice } else { end bob } }'";
    assert_roots(&format!("{stuck} --equation 'alice == 1/2'"), &[], true);
    assert_roots(&format!("{stuck} --equation 'alice == 0'"), &[0.5], true);
    assert_roots(&format!("{stuck} --equation 'never == 1'"), &[0.5], true);
}

#[test]
fn a_neighbour_may_have_another_coin() {
    let moved = rows("table -a 1 -b 2 -n 5 --columns 'alice_exact(p = 1/3)'");
    assert_eq!(moved, rows("table -a 1 -b 2 -n 5 -p 1/3 --columns alice_exact"));
}

#[test]
fn what_is_no_equation_is_refused() {
    for (arguments, advice) in [
        ("-a 1 -b 2 -n 5", "--equation is missing"),
        ("-a 1 -b 2 -n 5 --equation 'alice > 1/2'", "two sides with =="),
        ("-a 1 -b 2 -n 5 --equation 'sim_alice == 1/2'", "simulated"),
        ("-a 1 -b 2 -n 5 --equation 'rounds_median == 3'", "continuous"),
        ("-a 1 -b 2 -n 5 --equation 'floor(rounds) == 3'", "continuous"),
        ("-a 1 -b 2 -n 5 --equation 'carol == 1/2'", "undefined"),
        ("-a 1 -b 2 --equation 'alice == 1/2' --for n --between 3..9", "probabilities depend on"),
        ("-a 1 -b 2 -n 5 --equation 'alice == 1/2' --for n --between 3..9", "depend on"),
        ("-a 1 -b 2 -n 5 --equation 'alice == 1/2' --between 1..0", "lower end comes first"),
        ("-a 1 -b 2 -n 5 --equation 'alice == 1/2' --between 0..2", "within 0..1"),
        ("--steps d6 --goal at-least -n 5 --equation 'alice == 1/2'", "probabilities depend on"),
        (
            "--rules examples/rules/lead.rules --equation 'alice == 1/2' --for k --between 1..5",
            "probabilities depend on",
        ),
    ] {
        assert_contains(&refusal(&format!("root {arguments}")), advice);
    }
}

#[test]
fn classic_laws_are_guessed() {
    let ruin = "--moves '(1,-1) (-1,1)' --goal at-least -n 20,30 --start k,n-k --let k=1..n-1";
    let found = records(&format!("guess {ruin} --in k --of rounds"));
    assert_eq!([0, 1].map(|k| &found[k]["closed_form"]), ["k*(20 - k)", "k*(30 - k)"]);
    let sixes = text(&format!("guess {SIXES} -n 1..20 --of rounds"));
    for part in
        ["Conjecture", "f(n) = 6*(6^n - 1)/5", "f(n+2) - 7*f(n+1) + 6*f(n) = 0", "6, 42, 258, 1554"]
    {
        assert_contains(&sixes, part);
    }
    let deuce = &records(&format!("guess {LEAD} --let k=1..20 --of alice"))[0];
    assert_eq!((&deuce["closed_form"], number(deuce, "limit")), (&"1/(1 + (2/3)^k)".into(), 1.0));
}

#[test]
fn the_race_has_a_recurrence_and_a_limit_and_the_papers_game_has_no_recurrence() {
    let bob = &records(&format!("guess {RACE} -n 1..50 --of bob"))[0];
    assert!(
        bob["recurrence"].is_string()
            && bob["closed_form"].is_null()
            && number(bob, "spare_terms") >= 10.0
    );
    // The normal approximation to a tie gives this constant.
    let constant = (27.0 / (32.0 * std::f64::consts::PI)).sqrt();
    for (method, widest) in [("", 1e-9), ("--float", 1e-5)] {
        let edge =
            &records(&format!("guess {RACE} -n 1..200 --of '(alice-1/2)*sqrt(n)' {method}"))[0];
        let error = number(edge, "limit_error");
        assert!((number(edge, "limit") - constant).abs() <= error && error < widest, "{edge}");
    }
    let ran = run("guess -a 1 -b 2 -n 3..50 --of alice --format json");
    assert_contains(&ran.out, r#""closed_form": null, "recurrence": null"#);
    assert_contains(&ran.err, "no closed form or recurrence was found in 48 terms");
}

#[test]
fn a_guess_says_what_it_needs() {
    for (arguments, advice) in [
        ("-n 1..30", "--of is missing"),
        ("-n 1..8 --of bob", "at least 11 terms"),
        ("-n 9 --of bob", "give a range"),
        ("-n 1..59:2 --of bob", "gap at n = 2"),
        ("-n 1..30 --where 'n != 7' --of bob", "gap at n = 7"),
        ("-n 1..30 --players 2..3 --of bob", "say which one grows"),
        ("-n 1..30 --in k --of bob", "here n"),
        ("-n 1..30 --of sim_bob", "simulated"),
        ("-n 1..1e6 --of bob", "100,000 terms"),
    ] {
        assert_contains(&refusal(&format!("guess {RACE} {arguments}")), advice);
    }
    for inexact in ["--of 'sqrt(bob)'", "--of bob --float"] {
        assert_contains(&text(&format!("guess {RACE} -n 1..30 {inexact}")), "needs exact values");
    }
}

#[test]
fn quantiles_are_exact() {
    assert_eq!(rows(&format!("table {SIXES} -n 5 --columns rounds_median")), "6468");
    // After t tosses the chance of a head is 1 - 2^-t, so these shares are met exactly.
    let shares = "rounds_median, rounds_quantile(3/4), rounds_quantile(0.7501), rounds_quantile(1 - 2^-200), rounds_quantile(1)";
    let head = "--steps 0,1 --players 1 --goal at-least -n 1";
    assert_eq!(rows(&format!("table {head} --columns '{shares}'")), "1,2,3,200,");
    assert_eq!(
        rows("table --steps d2 --players 1 --goal at-least -n 300 --columns 'rounds_quantile(1)'"),
        "300"
    );
    // Half of these games end, all in round 200.
    let trap = "start t = 0; t = if t == 0 then roll(-1, 1) else if t > 0 then t + 1 else t; if t == 200 { end }";
    assert_eq!(
        rows(&format!("table --rules '{trap}' --columns 'rounds_median, rounds_quantile(0.51)'")),
        "200,"
    );
    // A walk with odds of 2 to 1 against it ever rises with chance 1/2, which no round reaches.
    assert_eq!(
        rows(
            "table --steps -1@2,1 --players 1 --goal at-least -n 1 --columns 'rounds_quantile(1/3), rounds_quantile(0.6)'"
        ),
        "1,"
    );
    assert_contains(&refusal(&format!("table {head} --columns 'rounds_quantile(90)'")), "0.9");
}

#[test]
fn means_at_the_last_position_obey_walds_identity() {
    let claim = "--claim 'expect(alice_chips) == 7/2*rounds and expect(alice_chips >= n) == 1'";
    text(&format!("verify --steps d6 --players 1 --goal at-least -n 1..12 {claim}"));
    text(&format!(
        "verify {LEAD} --let k=1..5 --claim 'expect(lead) == (2*p - 1)*rounds and expect(lead == k) == alice'"
    ));
    assert_eq!(
        rows(
            "table --steps d2 --players 1 --goal at-least -n 2 --exact --columns 'expect(alice_chips^2)' --digits 30"
        ),
        format!("5.25{}", "0".repeat(28))
    );
    let overshoot = records(
        "guess --steps d2 --players 1 --goal at-least -n 1..20 --of 'expect(alice_chips - n)'",
    );
    assert_eq!(overshoot[0]["closed_form"], "(1 - (-1/2)^n)/3");
}

#[test]
fn a_recurrence_is_not_bent_to_fit_the_last_terms() {
    // The mean is (21/20)^(n-1) until n = 21, and then follows another law.
    let die = "guess --steps d20 --players 1 --goal at-least";
    assert_eq!(
        json(&format!("{die} -n 1..21 --of rounds"))[0]["closed_form"]
            .as_str()
            .map(|form| form.contains("21")),
        Some(true)
    );
    for last in 22..=26 {
        for of in ["rounds", "'if n == 21 then 5 else 77'", "'if n < 21 then 77 else n^3'"] {
            let found = &json(&format!("{die} -n 1..{last} --of {of}"))[0];
            assert!(found["recurrence"].is_null(), "{of} to {last}: {found}");
        }
    }
}

#[test]
fn a_quotient_may_have_three_or_four_bases() {
    // The gambler's ruin with odds of 3 to 2, and n chips to win against 2n or 3n to lose.
    for (lose, law) in [
        (2, "(9^n + 6^n)/(9^n + 6^n + 4^n)"),
        (3, "(27^n + 18^n + 12^n)/(27^n + 18^n + 12^n + 8^n)"),
    ] {
        let rules = format!(
            "let n = 1; start x = 0; x += roll(1@3, -1@2); if x == n {{ end won }}; if x == -{lose}*n {{ end lost }}"
        );
        assert_eq!(
            json(&format!("guess --rules '{rules}' -n 1..40 --of won"))[0]["closed_form"],
            law
        );
    }
    for law in ["(2^n - 1)/(3^n - 1)", "(6^n + 3)/(8^n + 5)"] {
        assert_eq!(json(&format!("guess {RACE} -n 1..40 --of '{law}'"))[0]["closed_form"], law);
    }
}
