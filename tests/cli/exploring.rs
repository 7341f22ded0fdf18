//! Real functions, sorting, named columns, neighbouring games, and tables for print.

use super::*;

#[test]
fn real_functions_show_only_true_digits() {
    // By mpmath. Alice has 127/250.
    let columns = "--columns 'pi, sqrt(n), log(alice), exp(-alice), n^(1/3)'";
    assert_eq!(
        rows(&format!("table -a 1 -b 2 -n 7 {columns} --digits 40")),
        "3.1415926535897932384626433832795028841972,2.6457513110645905905016157536392604257103,-0.6772738314036551601720693134204470917784,0.6016977717621093615375639764108777342452,1.9129311827723891011991168395487602828624"
    );
    // All but the last digits of these two cancel.
    let tiny = json(
        "table -a 1 -b 2 -n 10 --columns 'sqrt(n^120+1) - n^60 as gap, exp(-1000) > 0 as sign'",
    );
    assert_eq!((&tiny[0]["gap"], &tiny[0]["sign"]), (&5e-61.into(), &true.into()));
    assert_eq!(rows("table -a 1 -b 2 -n 9 --columns 'floor(sqrt(n)), sqrt(n) == 3'"), "3,true");
    assert_eq!(
        run("verify -n 3..9 --claim 'pi - 1e-70 < 4*exp(log(pi/4)) < pi + 1e-70'").status,
        0
    );
}

#[test]
fn a_geometric_range_and_a_named_column_show_the_asymptotics() {
    let table = records(
        "table -a 2 -b 5 -n 10..1e4:*10 --columns 'n, alice-1/2 as edge, edge*sqrt(n) as scaled' --where 'edge > 0'",
    );
    assert_eq!(table.iter().map(|row| number(row, "n")).collect::<Vec<_>>(), [1e1, 1e2, 1e3, 1e4]);
    for row in &table {
        assert!(
            (number(row, "scaled") - number(row, "edge") * number(row, "n").sqrt()).abs() < 1e-12
        );
    }
    let doubling: Vec<_> = (1..60).map(|k| format!("x{0}+x{0} as x{k}", k - 1)).collect();
    assert_contains(
        &run(&format!("table -n 3 --columns 'n as x0,{}'", doubling.join(","))).err,
        "too long",
    );
}

#[test]
fn rows_are_sorted_and_limited() {
    let table = "table -n 12 --where bob_can_win --columns a,b";
    let mut all = records(&format!("{table},alice_exact"));
    // A stable sort by the fractions, since equal values keep the table's order.
    all.sort_by_key(|row| std::cmp::Reverse(exactly(row["alice_exact"].as_str().unwrap())));
    let expected: Vec<_> = all.iter().map(|row| format!("{},{}", row["a"], row["b"])).collect();
    assert_eq!(rows(&format!("{table} --sort alice --descending")), expected.join(" "));
    assert_eq!(rows(&format!("{table} --sort -alice --limit 5")), expected[..5].join(" "));
    assert_eq!(rows("table -n 3..1e9 --limit 2 --columns b,n,alice --digits 1"), "2,3,1.0 2,4,0.5");
    assert_eq!(
        rows("table -n 3..80 --sort n-b+a --descending --limit 1 --columns a,b,n"),
        "1,2,80"
    );
}

#[test]
fn a_neighbouring_game_has_fields() {
    assert_eq!(
        rows(
            "table -a 1 -b 2 -n 4 --columns 'alice_exact(n = n+1), alice_exact(n = 7, m = 5), m(n = 9)'"
        ),
        "33/62,41/50,9"
    );
    assert_eq!(rows("table -a 1 -b n-1 -n 3..4 --columns 'n, rounds_exact(n = n-1)'"), "3, 4,3");
    assert_eq!(run("verify -n 3..14 --claim 'alice == alice(a = n-b, b = n-a)'").status, 0);
    let ran = run("verify -a 1 -b 2 -n 4 --claim 'alice >= alice(n = n+1)'");
    assert_contains(&ran.out, "alice = 0.5000000000; alice(n = 5) = 0.5322580645");
}

#[test]
fn formulas_range_over_games() {
    let each = |n| json(&format!("formula -a 1 -b 2 -n {n}"))["alice_formula"].clone();
    let table = records("formula -a 1 -b 2 -n 3..5 --columns alice");
    assert_eq!(
        table.iter().map(|row| row["alice_formula"].clone()).collect::<Vec<_>>(),
        [3, 4, 5].map(each)
    );
    assert_contains(&text("formula -a 1 -b 2 -n 3..5"), "n = 4:\n  alice = q*(2*p^2 - p + 1)\n");
}

#[test]
fn verify_says_how_to_list_all_counterexamples() {
    for verify in [
        "verify -n 3..12 --where 'a < 4' --claim 'alice > 1/2'",
        "verify corollary-as-printed --max 24",
    ] {
        let said = run(verify).out;
        let listing = said.lines().find_map(|line| line.trim().strip_prefix("chipgame ")).unwrap();
        let count = records(&format!("{listing} --columns n")).len();
        assert_contains(&said, &format!("with {count} counterexamples"));
    }
}

#[test]
fn a_value_does_not_change_within_a_claim_or_a_row() {
    assert_eq!(
        run("verify -a 1 -b 2 -n 7 --claim 'alice_lower + 0*alice_exact == alice_lower'").status,
        0
    );
    let row = rows(
        "table -a 1 -b 2 -n 7 --columns 'alice_upper, 0*alice_exact, alice_upper as again' --digits 20",
    );
    assert_eq!(row.split(',').next(), row.split(',').next_back());
}

#[test]
fn a_bound_holds_when_it_is_read_as_a_decimal() {
    let games = "table -a 0 -b 3 -m 40..60 -n 64 --goal at-least --format json";
    let truths = records("table -a 0 -b 3 -m 40..60 -n 64 --goal at-least --columns alice_exact");
    for way in ["--exact", "--float"] {
        let table = text(&format!("{games} {way} --columns alice_lower,alice_upper"));
        let ends = table.lines().filter(|line| line.contains('{')).map(|line| {
            let mut numbers = line
                .split(": ")
                .skip(1)
                .map(|rest| exactly(rest.split([',', '}']).next().unwrap()));
            numbers.next().unwrap()..=numbers.next().unwrap()
        });
        let held = ends.zip(&truths).filter(|(ends, truth)| {
            ends.contains(&exactly(truth["alice_exact"].as_str().unwrap()))
        });
        assert_eq!(held.count(), 21);
    }
}

#[test]
fn equivalent_games_share_a_solution_but_not_their_differences() {
    let fields = "alice_exact,bob_exact,tie_exact,rounds_variance_exact";
    for rules in
        ["-p 1/3", "-p 1/3 --coins independent", "-p 1/3 --ties last", "-p 1/3 --start 1,0"]
    {
        for row in
            records(&format!("table -n 6,7 {rules} --columns a,b,n,{fields}")).iter().step_by(2)
        {
            let game = format!("-a {} -b {} -n {} {rules}", row["a"], row["b"], row["n"]);
            let alone = json(&format!("solve {game} --columns a,b,n,{fields}"));
            assert_eq!(*row, alone, "{game}");
        }
    }
    // A row does not depend on the games that came before it, to its last bit.
    let table = "table -n 31 -p 0.3 --columns a,b,alice,alice_lower";
    assert_eq!(records(table).last(), records(&format!("{table} -a 29")).last());
}

#[test]
fn print_leaves_constants_to_the_caption_and_p_as_it_was_typed() {
    let table = text("table -a 2 -b 5 -n 11,13 -p 0.3 --format latex");
    let (caption, body) = table.split_once("\\toprule").unwrap();
    assert_contains(caption, "$p = 0.3$");
    assert!(body.trim_start().starts_with("$n$ & Alice & Bob & Mean rounds"), "{body}");
    assert_contains(&text("table -a 2 -b 5 -n 11 -p 10%,20% --format latex"), "20\\%");
    let grid = text("table -n 5 -p 0.3 --pivot a,b --format latex").replace('~', " ");
    assert_contains(&grid, "Alice. $m$ = $n$, $n$ = 5, $p$ = 0.3");
    assert_contains(&text("table -n 3 --games 50 --seed 7 --format latex"), "50 games with seed 7");
    assert_contains(&text("table -a 2 -b 5 -n 11 -p 0.3 --format csv"), ",0.3,");
}

#[test]
fn a_comparison_in_print_is_a_small_table() {
    let table = text("compare -a 1 -b 2 -n 7 --games 1000 --seed 1 --format latex");
    let played = number(&json("simulate -a 1 -b 2 -n 7 --games 1000 --seed 1"), "sim_alice");
    assert_contains(&table, &format!(r"Alice & 0.508000 & $\frac{{127}}{{250}}$ & {played:.6} &"));
    assert_contains(&table, "1,000 games with seed 1");
    assert_eq!(table.matches(r"\\").count(), 4);
}
